"""The master equation at the edges of its range: tiny and huge sizes, odd starts, large rates."""

import numpy as np
import pytest
from scipy import stats

from continuum import (
    AddLinks,
    Grow,
    Model,
    RemoveLinks,
    Rewire,
    SolverError,
    integrate,
    integrate_links,
)

LINKLESS = {"sites": 5, "links": []}


def sites(t):
    return np.arange(1.0, t + 1)


@pytest.mark.parametrize("t", [3, 12])
def test_a_rule_that_removes_most_links_keeps_their_count(t):
    model = Model(AddLinks(20), RemoveLinks(20), Grow(1), multilinks=True)
    ends = integrate(model, t, closure="master").k(sites(t)).sum()
    assert ends == pytest.approx(2 * (t - 1), rel=0.02)


def test_links_of_a_network_that_fills_and_empties_add_up_to_its_degrees():
    links, s = integrate_links(Model(AddLinks(5), RemoveLinks(5), Grow(1)), 30), sites(30)
    n = links.n(s[:, None], s)
    assert n.sum() - n.trace() == pytest.approx(links.k(s).sum(), rel=0.05)


def test_a_weight_over_the_mean_degree_may_start_without_links():
    scaled, plain = (
        integrate(Model(AddLinks(1, (weight, weight)), Grow(1), initial=LINKLESS), 20)
        for weight in ("k/mean_k", "k")
    )
    assert scaled.k(sites(20)) == pytest.approx(plain.k(sites(20)), rel=1e-3)


def test_the_heaviest_site_is_found_among_countless_equals():
    capped = integrate(Model(Grow(2, "max(5-k,0)")), 1e30)
    assert capped.k([1, 1e10]) == pytest.approx(5, rel=1e-3)


def test_births_alternate_beyond_the_last_odd_float():
    solution = integrate(Model(Grow(0), Grow(3)), 1e16)
    assert solution.k(1e16) == pytest.approx(solution.k(1000, t=1000)) == pytest.approx(3)


def test_links_under_two_grow_rules_add_up_to_the_degrees():
    links, s = integrate_links(Model(AddLinks(1), Grow(1), Grow(5)), 300), sites(300)
    n = links.n(s[:, None], s)
    ends = (n.sum(axis=1) - n.diagonal()).reshape(-1, 50).sum(axis=1)
    assert ends == pytest.approx(links.k(s).reshape(-1, 50).sum(axis=1), rel=0.04)


def test_a_solution_that_floats_cannot_hold_is_an_error():
    model = Model(Grow(2, "fitness"), fitness=stats.pareto(0.8))
    with pytest.raises(SolverError, match="less steep weights or a smaller t"):
        integrate(model, 1e30)


def test_many_events_on_the_newest_site_keep_the_count_of_links():
    solution = integrate(Model(Rewire(3, "link", "exp(-age)"), Grow(2)), 100)
    assert solution.k(sites(100)).sum() == pytest.approx(2 * (3 + 2 * 97), rel=0.01)
