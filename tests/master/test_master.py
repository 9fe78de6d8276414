"""The master equation against the exact chain, published limits and simulation."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from continuum import (
    AddLinks,
    Grow,
    Model,
    RemoveLinks,
    RemoveSites,
    Rewire,
    degree_distribution,
    models,
)
from continuum.numeric.master.solution import solve_master
from continuum.numeric.methods import finite_size
from continuum.support.errors import ModelError, SolverError, Unsupported
from continuum_validation import simulate
from tests.master.errors import misses


def mean_field(model, t):
    return solve_master(model, t).prediction()


def mean_of(pmf):
    return pmf @ np.arange(len(pmf))


@pytest.mark.parametrize(
    "model",
    [
        models.barabasi_albert(),
        models.attractiveness(2, m=3, multilinks=True),
        models.developing(1, multilinks=True, loops=True),
        Model(Grow(1), Grow(3), multilinks=True),
    ],
    ids=str,
)
def test_the_grids_cost_under_one_percent_against_the_exact_chain(model):
    t, births = 10_000, np.array([1, 5, 50, 301, 302, 5000, 5001])
    exact, rough = finite_size(model, t), mean_field(model, t)
    assert exact.method == "exact"
    assert rough.mean_degree(births) == pytest.approx(exact.mean_degree(births), rel=3e-3)
    assert rough.pmf[:150] == pytest.approx(exact.pmf[:150], rel=1e-2)


@pytest.mark.parametrize("schedule", ["bernoulli", "poisson", "geometric"])
def test_removals_that_find_no_link_are_skipped_as_in_the_exact_chain(schedule):
    model, t = models.decaying(-1.8, m=2, multilinks=True, schedule=schedule), 300
    exact, closed = finite_size(model, t), mean_field(model, t)
    assert exact.method == "exact"
    assert mean_of(closed.pmf) == pytest.approx(mean_of(exact.pmf), rel=2e-3)


@pytest.mark.parametrize(
    "model",
    [
        models.barabasi_albert(2),
        *(models.developing(c) for c in (0.5, 1)),
        *(models.decaying(c) for c in (-0.25, -0.5, -0.75)),
    ],
    ids=str,
)
def test_the_papers_models_reach_their_limit_degree_by_degree(model):
    k = np.arange(min(model.start.degrees), 201)
    limit = degree_distribution(model).pmf(k)
    assert degree_distribution(model, 10**12).pmf(k) == pytest.approx(limit, rel=0.01, abs=0)


@pytest.mark.parametrize("model", [models.nonlinear(2), models.nonlinear(2.5, m=3)], ids=str)
def test_no_site_has_more_links_than_there_are_sites(model):
    t = 10**4
    distribution = degree_distribution(model, t)
    assert distribution.sf(t - 1) == 0
    assert distribution.mean() == pytest.approx(2 * model.start.degrees[0], rel=0.01)


@pytest.mark.parametrize(
    ("weight", "law"), [("k/fitness", stats.pareto(0.3)), ("k/fitness", stats.zipf(1.3))]
)
def test_a_fitness_counts_by_its_factor_in_the_weight(weight, law):
    model = Model(Grow(1, weight), fitness=law)
    simulated = simulate(model, 1000, runs=300, rng=1, workers=1).pmf(1)
    assert finite_size(model, 1000).pmf[1] == pytest.approx(simulated, abs=0.005)


@pytest.mark.parametrize(
    ("model", "published"),
    [
        (models.barabasi_albert(3), {3: 0.4, 200: 24 / (200 * 201 * 202)}),
        (models.decaying(-0.25), {0: 0.182233833281, 10: 2.07016939134e-3}),
        (models.attractiveness(1, m=2), {2: 0.4545455, 3: 0.2097902}),
        (models.nonlinear(0.5), {1: 0.5703081}),
        (models.aging(0.5), {1: 0.5794216}),
        (models.fitness(), {1: 0.7354482}),
        (models.site_removal(0.5, m=2), {0: 0.0864345, 2: 0.3889552}),
        (models.albert_barabasi(0.3, 0, m=2, multilinks=True), {2: 0.3191077}),
        (models.callaway(0.1, multilinks=True), {0: 0.8333333}),
    ],
    ids=str,
)
def test_a_large_network_reaches_the_published_limit(model, published):
    pmf = finite_size(model, 10**7).pmf
    assert {k: pmf[k] for k in published} == pytest.approx(published, rel=2e-3)


def test_an_age_factor_of_no_effect_gives_the_same_network():
    t, births = 20_000, np.array([1, 4, 100, 101, 7000, 19_990, 20_000])
    pooled, by_age = (
        finite_size(Model(RemoveSites(0.4), Grow(1, weight), Grow(3, "sqrt(k)")), t)
        for weight in ("k", "k * age**1e-9")
    )
    assert by_age.mean_degree(births) == pytest.approx(pooled.mean_degree(births), rel=0.01)
    assert by_age.pmf[:40] == pytest.approx(pooled.pmf[:40], rel=0.01)


def test_attachment_to_the_newest_site_makes_a_path():
    t = 10**5
    prediction = finite_size(models.aging(100), t)
    assert t * prediction.pmf[:3] == pytest.approx([0, 2, t - 2], abs=1e-3)
    assert prediction.mean_degree(np.array([1, 500, t - 1, t])) == pytest.approx([1, 2, 2, 1])


def test_a_condensate_is_one_site_with_nearly_all_the_links():
    t = 10**4
    counts = t * finite_size(Model(Grow(1, "exp(k)")), t).pmf
    assert counts[t // 2 :].sum() == pytest.approx(1, abs=0.01)
    assert counts[1] > t - 3


def test_a_site_that_lives_against_all_odds_keeps_growing():
    # Under weight k a survivor has k = m √(t/s), whatever the rate of removal.
    t = 10**8
    degree = finite_size(models.site_removal(0.8, m=3), t).mean_degree(np.array([t / 10**4]))
    assert degree == pytest.approx([300], rel=0.03)


def test_hubs_beyond_the_array_of_degrees_are_kept():
    t = 10**9
    p = degree_distribution(models.nonlinear(2), t)
    assert (p.mean(), p.logpmf(0)) == (pytest.approx(2, rel=1e-3), -np.inf)
    assert t * p.sf([t // 100, 10 * t]) == pytest.approx([1, 0], abs=0.01)
    assert p.moment(2) == pytest.approx(t, rel=0.02)


# Each bound is the closure's own error, which comes on top of four standard errors.
@pytest.mark.parametrize(
    ("model", "beta", "bands", "pmf"),
    [
        (models.barabasi_albert(4), 0.002, 0.01, 3e-4),
        (models.developing(2, multilinks=True), 0.002, 0.01, 3e-4),
        (models.decaying(-1, m=2), 0.002, 0.01, 3e-4),
        (Model(Rewire(0.5, "site", "k + 1"), Grow(2), multilinks=True), 0.003, 0.02, 1e-3),
        (models.site_removal(0.4, m=2), 0.01, 0.03, 2e-3),
        (Model(Grow(2, "k * exp(-age/50)")), 0.003, 0.01, 3e-3),
        (models.fitness(2, fitness=stats.uniform(1, 1)), 0.007, 0.04, 2e-3),
    ],
    ids=str,
)
def test_it_agrees_with_simulation(model, beta, bands, pmf):
    found = misses(finite_size(model, 1000), simulate(model, 1000, runs=2000, rng=1, workers=1))
    assert found.beta.beyond_noise(4) < beta
    assert found.bands.beyond_noise(4) < bands
    assert found.pmf.beyond_noise(4) < pmf


@pytest.mark.parametrize(
    ("model", "few"),
    [(models.nonlinear(1.5), True), (models.aging(2), True), (models.aging(0.5), False)],
    ids=str,
)
def test_the_method_tells_when_few_sites_hold_the_weight(model, few):
    assert finite_size(model, 200).method == "master equation" + few * ", few sites"


def test_a_hub_cannot_gain_twice_from_one_birth():
    t = 12
    prediction = finite_size(Model(Grow(3, "k**4")), t)
    assert prediction.pmf[t:].sum() == 0
    assert mean_of(prediction.pmf) == pytest.approx(2 * (6 + 3 * 8) / t)


RATES = st.integers(0, 8).map(lambda tenths: tenths / 10)
WEIGHTS = st.sampled_from(["k", "k + 1", "sqrt(k + 1)", 1, "k**2", "(k + 1)/age", "k/mean_k + 1"])


@settings(max_examples=5)
@given(RATES, RATES, RATES, st.integers(2, 3), WEIGHTS, WEIGHTS, st.sampled_from(["link", "site"]))
def test_both_views_hold_the_links_that_the_rules_make(added, cut, moved, m, first, second, loser):
    rules = AddLinks(added, (first, second)), RemoveLinks(cut), Rewire(moved, loser, second)
    model, t = Model(*rules, Grow(m, first), multilinks=True), 400
    prediction = finite_size(model, t)
    mean_k = 2 * (len(model.start.links) + (m + added - cut) * (t - m - 1)) / t
    assert prediction.pmf.min() >= 0
    assert prediction.pmf.sum() == pytest.approx(1)
    assert mean_of(prediction.pmf) == pytest.approx(mean_k, rel=5e-3)
    assert prediction.mean_degree(np.arange(1, t + 1)).mean() == pytest.approx(mean_k, rel=5e-3)


@pytest.mark.parametrize("model", [models.nonlinear(0.5, m=2), models.aging(0.5, m=2)], ids=str)
def test_the_initial_network_is_its_own_prediction(model):
    prediction = finite_size(model, 3)
    assert prediction.pmf == pytest.approx([0, 0, 1])
    assert prediction.mean_degree(np.array([1, 3])) == pytest.approx([2, 2])


@pytest.mark.parametrize("t", [float("nan"), float("inf"), 0, -5, 2, 10.5, 1e13, "100", None])
def test_a_bad_size_is_refused(t):
    with pytest.raises(ModelError, match=r"^t"):
        finite_size(models.barabasi_albert(2), t)


def test_a_parameter_needs_a_value():
    with pytest.raises(ModelError, match="c must have a value"):
        finite_size(models.decaying(), 100)


def test_a_weight_must_be_a_sum_of_products():
    with pytest.raises(Unsupported, match="no sum of products"):
        finite_size(Model(Grow(1, "sqrt(k + age)")), 100)


@pytest.mark.parametrize(
    "model",
    [models.decaying(-0.999999), Model(Rewire(10**6, "link"), Grow(1), multilinks=True)],
    ids=str,
)
def test_a_turnover_beyond_reach_is_refused(model):
    with pytest.raises(SolverError, match="turn over"):
        finite_size(model, 10**9)


def test_a_first_site_that_survives_has_the_simulated_degree():
    # Its links outlive the others', so it competes against more weight than the average site.
    model, t = models.site_removal(0.3), 50
    batches = simulate(model, t, runs=50_000, rng=1, workers=1, bands=[0, 1, t]).batches
    simulated = batches.band_degrees[:, 0].sum() / batches.band_sites[:, 0].sum()
    assert finite_size(model, t).mean_degree(np.array([1])) == pytest.approx(simulated, rel=0.05)
