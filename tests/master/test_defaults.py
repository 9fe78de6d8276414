"""Default views keep their promise, on models for which the continuum equation does not."""

import pickle

import networkx as nx
import numpy as np
import pytest
from scipy import stats

from continuum import (
    AddLinks,
    Grow,
    Model,
    RemoveLinks,
    RemoveSites,
    Rewire,
    Unsupported,
    degree_distribution,
    derive,
    integrate,
    integrate_links,
    models,
)
from continuum_validation import simulate, validate
from tests.master.promise import decades, used_by_degrees, used_by_pmf

FADING = "k*exp(-age/3)"
ANY_LINK = {"multilinks": True, "loops": True}


@pytest.mark.parametrize(
    ("model", "t", "runs"),
    [
        (models.fitness(2, fitness=stats.expon()), 2000, 500),
        (models.nonlinear(1.5, 3, initial=nx.star_graph(3)), 2000, 200),
        (Model(Rewire(2, "link"), Grow(1)), 2000, 300),
        (models.barabasi_albert(initial=nx.star_graph(49)), 10_000, 300),
        (models.attractiveness(-2.5, 3), 2000, 500),
        (Model(AddLinks(20), RemoveLinks(20), Grow(1), multilinks=True), 2000, 300),
        (
            Model(RemoveSites(0.3), Grow(1, "k*fitness"), fitness=stats.uniform(), **ANY_LINK),
            1000,
            2000,
        ),
    ],
    ids=lambda value: str(value)[:60],
)
def test_the_default_is_close_where_the_continuum_equation_is_not(model, t, runs):
    ensemble = simulate(model, t, runs=runs, rng=1, workers=1, bands=decades(t))
    assert used_by_degrees(integrate(model, t).k, ensemble, decades(t)) < 1
    assert used_by_pmf(degree_distribution(model, t).pmf, ensemble) < 1
    textbook = integrate(model, t, closure="asymptotic", rtol=1e-4)
    assert used_by_degrees(textbook.k, ensemble, decades(t)) > 1


def test_initial_sites_of_one_degree_keep_their_peak():
    model = models.nonlinear(0.5, 2, initial=nx.complete_graph(100))
    ensemble = simulate(model, 400, runs=500, rng=1, workers=1)
    assert used_by_pmf(degree_distribution(model, 400).pmf, ensemble) < 0.2


def test_rewiring_that_strips_aging_sites_is_a_condensate():
    weight = "k*age**0.2"
    model = Model(Rewire(1.8, "site", weight), RemoveSites(0.29), Grow(1, weight))
    assert derive(model).tail == "condensate"


def test_a_network_that_single_events_shape_has_no_distribution():
    with pytest.raises(Unsupported, match="so small"):
        degree_distribution(models.site_removal(0.95, 3), 12)
    assert degree_distribution(models.nonlinear(0.5), 12).pmf(1) > 0.4


def test_hubs_that_soon_die_have_a_mean_degree_but_no_distribution():
    model, t = Model(RemoveSites(0.5), Grow(2, "k**1.5")), 2000
    ensemble = simulate(model, t, runs=500, rng=1, workers=1, bands=decades(t))
    assert used_by_degrees(integrate(model, t).k, ensemble, decades(t)) < 1
    with pytest.raises(Unsupported, match=r"overthrow.*simulate"):
        degree_distribution(model, t)


def test_a_mean_degree_that_rests_on_a_rare_late_hub_is_refused():
    with pytest.raises(Unsupported, match="rare chance"):
        integrate(models.nonlinear(1.5), 10**6)
    assert degree_distribution(models.nonlinear(1.5), 10**6).pmf(1) > 0.99


def test_each_grow_rule_has_its_own_curve():
    model, s = Model(AddLinks(1), Grow(1), Grow(5)), np.array([300, 301])
    simulated = simulate(model, 2000, runs=2000, rng=1, workers=1).mean_degree[s - 1]
    assert integrate(model, 2000).k(s) == pytest.approx(simulated, rel=0.1)


def test_each_initial_site_keeps_its_own_degree():
    start = nx.barabasi_albert_graph(500, 1, seed=1)
    model, hubs = models.developing(1, initial=start), slice(10)
    simulated = simulate(model, 2000, runs=500, rng=1, workers=1).mean_degree[hubs]
    assert integrate(model, 2000).k(np.arange(1, 11)) == pytest.approx(simulated, rel=0.15)


@pytest.mark.parametrize(
    ("model", "view", "cause"),
    [
        (Model(Grow(3, FADING), AddLinks(1, (FADING, FADING))), degree_distribution, "already"),
        (Model(Grow(3, FADING), AddLinks(1, (FADING, FADING))), integrate_links, "same age"),
        (Model(RemoveSites(0.2), Grow(2, "k**1.5")), integrate, "overthrow"),
        (Model(AddLinks(1, (1, "k**2")), Grow(3, "k**2")), degree_distribution, "the grids"),
        (Model(Grow(1, FADING), Grow(4, FADING)), degree_distribution, "several Grow rules"),
        (
            Model(RemoveSites(0.14), Grow(3, "fitness*k"), fitness=stats.expon(), **ANY_LINK),
            degree_distribution,
            "loses all at once",
        ),
        (Model(Grow(1, "max(k - 5, 0)")), degree_distribution, "no weight"),
        (Model(AddLinks(1), Grow(0)), integrate, "never gain"),
        (Model(RemoveLinks(0.4), Grow(1, "k**1.7")), integrate, "overthrow"),
        (Model(RemoveLinks(3, "1/(k1*k2)"), Grow(5)), integrate, "link weight"),
        (Model(Grow(1, "fitness*k**1.5"), fitness=stats.expon()), integrate, "head start"),
        (
            Model(Grow(1, "fitness*k/age**2"), fitness=stats.expon()),
            degree_distribution,
            "last few",
        ),
    ],
)
def test_what_no_method_can_vouch_for_is_refused(model, view, cause):
    with pytest.raises(Unsupported, match=f"{cause}.*simulate"):
        view(model, 2000)
    assert integrate(model, 2000, closure="master").k(100) > 0


@pytest.mark.parametrize(
    "model",
    [
        Model(Rewire(3, "link"), Grow(1)),
        Model(RemoveLinks(1, "k1*k2"), AddLinks(1), Grow(1)),
        Model(RemoveLinks(5), AddLinks(5), Grow(1)),
        Model(RemoveSites(0.2), Grow(2, "k**1.5")),
        models.decaying(-1.9, 2, schedule="geometric"),
        models.developing(1, initial=nx.barabasi_albert_graph(500, 1, seed=1)),
        Model(RemoveLinks(0.3, "1/k1 + 1/k2"), Grow(2)),
        Model(RemoveLinks(0.3, "min(k1, k2)"), Grow(2)),
    ],
    ids=lambda model: str(model)[:60],
)
def test_a_model_does_not_disagree_with_itself(model):
    assert validate(model, 2000, runs=500, rng=1).verdict != "disagrees"


def test_a_strained_theory_excuses_only_what_is_within_its_promise():
    model = Model(RemoveSites(0.2), Grow(2, "k**1.5"))
    own = validate(model, 2000, runs=3000, rng=1)
    assert own.verdict == "inconclusive"
    assert own.excuse in str(own)
    other = validate(models.site_removal(0.2, 2), 2000, theory=models.site_removal(0.5, 2), rng=1)
    assert (other.verdict, other.excuse) == ("disagrees", None)


@pytest.mark.parametrize("model", [models.nonlinear(0.5, 2), models.developing(1)], ids=str)
def test_integrate_gives_the_curve_that_validate_judges(model):
    s = np.arange(1, 501)
    assert integrate(model, 500).k(s) == pytest.approx(
        degree_distribution(model, 500).mean_degree(s)
    )
    assert "integrate(model, 500) gives the same" in str(validate(model, 500, runs=20, rng=1))


def test_a_site_of_a_given_fitness_follows_the_master_equation():
    model = models.fitness(fitness=stats.bernoulli(0.25, loc=1))
    solution = integrate(model, 1000)
    low, high = (solution.k(30, fitness=value) for value in (1, 2))
    assert high > 2 * low
    assert 0.75 * low + 0.25 * high == pytest.approx(solution.k(30), rel=1e-3)


def test_a_link_weight_that_levels_off_leaves_a_power_law_without_end():
    model = Model(RemoveLinks(0.3, "1/k1 + 1/k2"), Grow(2))
    near, middle, far = degree_distribution(model).logpmf([10**5, 10**7, 10**9])
    assert near - middle == pytest.approx(middle - far, rel=1e-3)


@pytest.mark.parametrize(
    "model",
    [
        models.decaying(-0.25),
        models.developing(1),
        models.developing(1, multilinks=True),
        models.barabasi_albert(initial=[(0, 1), (0, 2)]),
        models.product_removal(-0.25),
        models.aging(0.5),
        models.fitness(),
    ],
    ids=str,
)
def test_results_pickle(model):
    questions = {
        integrate: lambda result: [result.k(5), result.k(5, 20), result.error],
        integrate_links: lambda result: [result.n(5, 9)],
        degree_distribution: lambda result: [result.pmf(2), result.mean_degree(5)],
        lambda model, _: degree_distribution(model): lambda result: [result.pmf(2)],
    }
    for view, ask in questions.items():
        result = view(model, 50)
        fresh, answer = pickle.dumps(result), ask(result)
        for data in fresh, pickle.dumps(result):
            assert ask(pickle.loads(data)) == answer
