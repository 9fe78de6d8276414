"""Runs every cell of the manual's table of models and views."""

import re
from pathlib import Path

import numpy as np
import pytest
import scipy.stats

from continuum import Model, Unsupported, degree_distribution, derive, integrate, integrate_links
from continuum.model.rules import RULES
from continuum.numeric.prediction import DEGREE_SHARE, PMF_ERROR
from continuum_validation import simulate, validate

PAGE = Path(__file__).parents[2] / "docs" / "support.md"
ROWS = re.findall(r"^\| `(.+?)` \| (.+) \|$", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
SITES = 300
OLDER, YOUNGER = np.arange(11, 101), np.arange(101, SITES + 1)


def exponents(model, ensemble):
    derivation = derive(model)
    if model.depends_on_time:
        k = integrate(model, 1e12, closure="asymptotic").k([1e6, 1e7])
        assert np.log10(k[0] / k[1]) == pytest.approx(float(derivation.beta), abs=1e-3)
        return
    near, far = degree_distribution(model).pmf([10**5, 2 * 10**5])
    if derivation.gamma is None:
        assert far <= 1e-6 * near
    else:  # a continuous fitness adds 1/ln k
        assert np.log2(near / far) == pytest.approx(float(derivation.gamma), abs=0.2)


def mean_degrees(model, ensemble):
    predicted = integrate(model, SITES).k(YOUNGER).mean()
    assert predicted == pytest.approx(ensemble.mean_degree[YOUNGER - 1].mean(), rel=DEGREE_SHARE)


def links(model, ensemble):
    predicted = integrate_links(model, SITES).n(OLDER[:, None], YOUNGER).sum()
    assert predicted == pytest.approx(ensemble.band_links[0, 1], rel=DEGREE_SHARE)


def limit(model, ensemble):
    k = np.arange(4)
    predicted = degree_distribution(model).pmf(k)
    assert predicted == pytest.approx(simulate(model, 10**5, rng=3).pmf(k), abs=PMF_ERROR)


def finite_size(model, ensemble):
    assert validate(model, SITES, rng=1).verdict == "agrees"


def test_the_table_holds_every_rule():
    assert all(any(name in rules for rules, _ in ROWS) for name in RULES)


@pytest.mark.parametrize(("rules", "cells"), ROWS, ids=[rules for rules, _ in ROWS])
def test_a_row(rules, cells):
    model = eval(
        f"Model({rules}, fitness=law)", {"Model": Model, "law": scipy.stats.uniform(), **RULES}
    )
    ensemble = simulate(model, SITES, runs=500, bands=[10, 100, SITES], band_links=True, rng=2)
    views = exponents, mean_degrees, links, limit, finite_size
    for view, cell in zip(views, cells.split(" | "), strict=True):
        if cell == "yes":
            view(model, ensemble)
        else:
            with pytest.raises(Unsupported):
                view(model, ensemble)
