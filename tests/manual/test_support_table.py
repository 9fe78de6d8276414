"""Runs every cell of the manual's table of rule × weight × view."""

import re
from pathlib import Path

import pytest
import scipy.stats

from continuum import Model, Unsupported, degree_distribution, derive, integrate, integrate_links
from continuum.model.rules import RULES
from continuum_validation import simulate, validate

PAGE = Path(__file__).parents[2] / "docs" / "support.md"
ROWS = re.findall(r"^\| `(.+?)` \| (.+) \|$", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
SITES = 300


def links_give_the_degree(model):
    from_links = integrate_links(model, SITES).k(30)
    return from_links == pytest.approx(integrate(model, SITES).k(30), rel=0.02)


VIEWS = [
    lambda model: derive(model).tail is not None,
    lambda model: integrate(model, SITES).k(30) > 0,
    links_give_the_degree,
    lambda model: 0 < degree_distribution(model).pmf(3) < 1,
    lambda model: degree_distribution(model, SITES).sf(-1) == pytest.approx(1),
    lambda model: simulate(model, SITES, rng=1).pmf(3) > 0,
    lambda model: validate(model, SITES, rng=1).verdict == "agrees",
]


def test_the_table_holds_every_rule():
    assert all(any(name in rules for rules, _ in ROWS) for name in RULES)


@pytest.mark.parametrize(("rules", "cells"), ROWS, ids=[rules for rules, _ in ROWS])
def test_a_row(rules, cells):
    model = Model(*eval(f"[{rules}]", dict(RULES)), fitness=scipy.stats.uniform())
    for view, cell in zip(VIEWS, cells.split(" | "), strict=True):
        if cell == "yes":
            assert view(model)
        else:
            with pytest.raises(Unsupported):
                view(model)
