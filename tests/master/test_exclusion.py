"""The exclusion closure against closed forms, its own sum rules, and its limits."""

from functools import partial

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.special import gammaln

from continuum import (
    AddLinks,
    Grow,
    Model,
    RemoveLinks,
    RemoveSites,
    Rewire,
    SolverError,
    Unsupported,
    integrate,
    integrate_links,
    models,
)
from continuum.numeric.coordinates import coordinates_of
from continuum.numeric.master.solution import _solve
from continuum.numeric.methods import finite_size


def births(t):
    return np.arange(1.0, t + 1)


def growth_alone(s, t):
    """The exact mean degree of the BA tree, ∏ (1 + 1/2L) over the links L that a site has seen."""
    s = np.fmax(s, 2)
    return np.exp(gammaln(t - 0.5) - gammaln(t - 1) - gammaln(s - 0.5) + gammaln(s - 1))


def test_the_first_steps_are_those_counted_by_hand():
    # Site 3 makes a path, the next link a triangle, and site 4 picks one of its corners.
    solved = integrate_links(models.developing(1), 4, closure="master")
    assert solved.k(births(3), 3) == pytest.approx([1.5, 1.5, 1])
    assert solved.k(births(4), 4) == pytest.approx([7 / 3, 7 / 3, 7 / 3, 1])
    assert solved.n(np.array([1.0, 1, 2]), np.array([2.0, 3, 4]), 4) == pytest.approx([1, 1, 1 / 3])


def test_rules_fire_in_their_order():
    assert finite_size(Model(AddLinks(1), Grow(1)), 3).pmf == pytest.approx([0, 2 / 3, 1 / 3])
    assert finite_size(Model(Grow(1), AddLinks(1)), 3).pmf == pytest.approx([0, 0, 1])


@pytest.mark.parametrize("loser", ["link", "site"])
def test_rewiring_keeps_the_links_of_a_full_network(loser):
    prediction = finite_size(Model(Rewire(3, loser, "k + 1"), Grow(2)), 5)
    assert prediction.mean_degree(births(5)).sum() == pytest.approx(2 * 7, rel=0.01)


def test_links_start_from_a_lone_site():
    lone = models.developing(1, initial={"sites": 1, "links": []})
    assert integrate_links(lone, 3, closure="master").n(
        np.array([1.0, 1]), np.array([2.0, 3]), 3
    ) == pytest.approx([1, 0.5])


def test_a_loop_is_a_legal_pair_once():
    prediction = finite_size(models.developing(5, loops=True), 3)
    assert prediction.mean_degree(births(3)) == pytest.approx([3.5, 3.5, 1])
    later = finite_size(models.developing(50, loops=True), 6)
    assert later.mean_degree(births(6)) == pytest.approx([6.2] * 5 + [1])


def test_growth_alone_matches_its_exact_solution_at_every_time():
    solved = integrate_links(models.barabasi_albert(), 1e5, closure="master")
    for t in (77, 4321, 1e5):
        s = np.rint(np.geomspace(1, t, 40))
        assert solved.k(s, t) == pytest.approx(growth_alone(s, t), rel=4e-3)


def test_the_grids_converge_at_second_order_and_know_their_error():
    s, t = np.geomspace(1, 1e9, 40).round(), np.full(40, 1e9)
    coarse, fine = (
        _solve(coordinates_of(models.barabasi_albert(), "k"), 10**9, fineness)
        for fineness in (0.5, 1)
    )
    errors = [np.abs(solved(s, t) / growth_alone(s, t) - 1).max() for solved in (coarse, fine)]
    assert 3 < errors[0] / errors[1] < 5
    assert 0.5 < fine.error / errors[1] < 2


def test_uniform_links_between_isolated_newborns_give_a_geometric_law():
    k, delta = np.arange(8), 0.4
    exact = (2 * delta) ** k / (1 + 2 * delta) ** (k + 1)
    assert finite_size(models.callaway(delta), 10**6).pmf[k] == pytest.approx(exact, rel=0.02)


@pytest.mark.parametrize(
    ("model", "t", "beta"),
    [
        (models.developing(1), 1e30, 3 / 4),
        (Model(AddLinks(1), RemoveLinks(0.8), Grow(1)), 1e12, 7 / 12),
    ],
)
def test_the_exponent_reaches_its_limit(model, t, beta):
    older, younger = integrate_links(model, t, closure="master").k(t * np.array([1e-4, 1e-2]), t)
    assert np.log(older / younger) / np.log(100) == pytest.approx(beta, abs=0.003)


def test_a_saturated_network_is_complete_but_for_its_newest_site():
    t = 200
    prediction = finite_size(models.developing(1000), t)
    assert prediction.mean_degree(births(t))[:-1] == pytest.approx(t - 2 + 1 / (t - 1))
    assert prediction.pmf[[1, t - 2, t - 1]] == pytest.approx(np.array([1, t - 2, 1]) / t)


def test_the_sum_rule_leaves_out_the_skipped_links():
    # Up to 22 sites the events complete the graph; from then on all 20 of them find a pair.
    links = 22 * 21 / 2 + 1 + (500 - 23) * 21
    prediction = finite_size(models.developing(20), 500)
    assert prediction.mean_degree(births(500)).sum() == pytest.approx(2 * links, rel=5e-3)
    assert prediction.pmf @ np.arange(prediction.pmf.size) == pytest.approx(links / 250, rel=5e-3)


@pytest.mark.parametrize(
    "model",
    [
        models.developing(2),
        Model(AddLinks(2, (1, "k")), RemoveLinks(1), Grow(2)),
        models.product_removal(-0.5),
    ],
)
def test_summing_n_gives_k(model):
    solved, s = integrate_links(model, 600, closure="master"), births(400)
    chances = solved.n(s[:, None], s, 400)
    assert chances == pytest.approx(chances.T)
    ratios = (chances.sum(axis=1) - chances.diagonal()) / solved.k(s, 400)
    assert ratios[:-20] == pytest.approx(1, abs=0.02)
    # The newest class is level beyond its centre.
    assert ratios[-20:] == pytest.approx(1, abs=0.04)


@pytest.mark.parametrize("sites", [5, 400])
def test_any_initial_network_is_the_solution_at_its_own_size(sites):
    star = models.developing(1, initial=[(0, leaf) for leaf in range(1, sites)])
    solved = integrate_links(star, sites + 20, closure="master")
    assert solved.k(births(sites), sites) == pytest.approx([sites - 1] + [1] * (sites - 1))
    assert solved.n(np.array([1.0, 2]), np.array([4.0, 4]), sites) == pytest.approx([1, 0])


WEIGHTS = st.sampled_from(["k", 1, "k + 2", "k**2", "sqrt(k)", "k / age", "k / mean_k + 1"])
RATES = st.sampled_from([0.01, 0.5, 1, 2.5, 40])
OTHER_RULES = st.one_of(
    st.builds(Grow, st.integers(0, 4), WEIGHTS),
    st.builds(RemoveLinks, st.just(0.3), st.sampled_from([1, "k1*k2"])),
    st.builds(RemoveSites, st.just(0.3)),
    st.builds(Rewire, st.sampled_from([0.5, 3]), st.sampled_from(["link", "site"]), WEIGHTS),
)


@settings(max_examples=15)
@given(
    st.builds(AddLinks, RATES, st.tuples(WEIGHTS, WEIGHTS)),
    st.lists(OTHER_RULES, max_size=2),
    st.builds(Grow, st.integers(1, 3), WEIGHTS),
    st.booleans(),
    st.integers(5, 120),
)
def test_the_two_views_of_any_model_agree(adding, others, growing, loops, t):
    model = Model(adding, *others, growing, loops=loops)
    assume(not ("k1" in str(model) and "age" in str(model)))  # the theory refuses that mixture
    prediction = finite_size(model, t)
    degrees = prediction.mean_degree(births(t))
    assert prediction.pmf.min() >= 0
    assert prediction.pmf.sum() == pytest.approx(1)
    assert prediction.pmf.size <= t + 2 * loops
    assert np.isfinite(degrees).all()
    if not model.rules_of(RemoveSites):
        mean = prediction.pmf @ np.arange(prediction.pmf.size)
        assert degrees.mean() == pytest.approx(mean, rel=0.03)


def test_a_tolerance_is_met_on_finer_grids_or_refused():
    solve, s = partial(integrate, models.barabasi_albert(), 1e4, closure="master"), births(1e4)
    usual, finer = (
        np.abs(solve(rtol=x).k(s) / growth_alone(s, 1e4) - 1).max() for x in (None, 1e-4)
    )
    assert finer < 1e-4 < usual
    with pytest.raises(SolverError, match="rtol=1e-08"):
        solve(rtol=1e-8)


@pytest.mark.parametrize(
    ("model", "t", "error", "words"),
    [
        (models.developing(1, multilinks=True), 100, Unsupported, "repeated links"),
        (Model(AddLinks(1e5), RemoveLinks(1e5), Grow(1)), 1e9, SolverError, "turn over"),
    ],
)
def test_what_is_out_of_reach_is_refused(model, t, error, words):
    with pytest.raises(error, match=words):
        integrate(model, t, closure="exclusion")
