"""Runs every cell of the manual's table of what the theory covers."""

import re
from functools import partial

import numpy as np
import pytest
import scipy.stats

from continuum import Model, Unsupported, degree_distribution, derive, integrate, integrate_links
from continuum.model.rules import RULES
from continuum_validation import simulate, validate
from tests.manual.examples import DOCS

TEXT = (DOCS / "methods.md").read_text(encoding="utf-8")
ROWS = re.findall(r"^\| [\w ,]+ \| `(.+?)` \| ((?:yes|no).+) \|$", TEXT, re.MULTILINE)
# The bounds that the same page states.
DEGREE_SHARE, PMF_ERROR = 0.1, 0.015
SITES = 300
OLDER, YOUNGER = np.arange(11, 101), np.arange(101, SITES + 1)


def exponents(derivation, model, ensemble):
    if model.depends_on_time:
        k = integrate(model, 1e12, closure="asymptotic").k([1e6, 1e7])
        assert np.log10(k[0] / k[1]) == pytest.approx(float(derivation.beta), abs=1e-3)
        return
    near, far = degree_distribution(model).pmf([10**5, 2 * 10**5])
    if derivation.gamma is None:
        assert far <= 1e-6 * near
    else:  # a continuous fitness adds 1/ln k
        assert np.log2(near / far) == pytest.approx(float(derivation.gamma), abs=0.2)


def mean_degrees(solution, model, ensemble):
    for births in OLDER, YOUNGER:
        simulated = ensemble.mean_degree[births - 1].mean()
        assert solution.k(births).mean() == pytest.approx(simulated, rel=DEGREE_SHARE)


def links(solution, model, ensemble):
    predicted = solution.n(OLDER[:, None], YOUNGER).sum()
    assert predicted == pytest.approx(ensemble.band_links[0, 1], rel=DEGREE_SHARE)


def limit(distribution, model, ensemble):
    k = np.arange(4)
    simulated = simulate(model, 10**5, rng=3).pmf(k)
    assert distribution.pmf(k) == pytest.approx(simulated, abs=PMF_ERROR)


def verdict(report, model, ensemble):
    assert report.verdict == "agrees"


# Each column's call, and the check of its answer.
COLUMNS = [
    (derive, exponents),
    (partial(integrate, t=SITES), mean_degrees),
    (partial(integrate_links, t=SITES), links),
    (degree_distribution, limit),
    (partial(validate, t=SITES, rng=1), verdict),
]


def test_the_table_holds_every_rule():
    assert all(any(name in rules for rules, _ in ROWS) for name in RULES)


@pytest.mark.parametrize(("rules", "cells"), ROWS, ids=[rules for rules, _ in ROWS])
def test_a_row(rules, cells):
    model = eval(
        f"Model({rules}, fitness=law)", {"Model": Model, "law": scipy.stats.uniform(), **RULES}
    )
    ensemble = None
    if "yes" in cells:
        ensemble = simulate(model, SITES, runs=500, bands=[10, 100, SITES], band_links=True, rng=2)
    for (call, holds), cell in zip(COLUMNS, cells.split(" | "), strict=True):
        if cell == "yes":
            holds(call(model), model, ensemble)
        else:
            with pytest.raises(Unsupported):
                call(model)
