"""`fit` recovers the parameters of networks that plain Python made."""

import json
import math

import numpy as np
import pytest
from scipy import stats

from continuum import AddLinks, Grow, Model, ModelError, Rewire, models
from continuum.model import SCHEDULES
from continuum_validation import fit, history, sample
from continuum_validation.checking.evidence import Evidence
from continuum_validation.checking.fitting import descent
from continuum_validation.checking.fitting.family import Family
from continuum_validation.reading import read_networks
from tests.checking import generators as made
from tests.checking.scheduled import evolving

N = 2000


def assert_recovers(result, name, truth, width):
    low, high = result.interval(name)
    assert low <= result.values[name] <= high < low + width
    assert abs(result.values[name] - truth) <= high - low  # about four standard errors
    assert result
    assert name not in result.undetermined


@pytest.mark.parametrize(
    ("generator", "model", "c"),
    [(made.developing, models.developing(), 1.5), (made.decaying, models.decaying(), -0.5)],
)
def test_c_is_known_as_well_as_its_coin_flips_allow(generator, model, c):
    model = model.replace(schedule="bernoulli", initial=[(0, 1)])
    result = fit(generator(N, c, 1), model, sites=N)
    binomial = 2 * 1.96 * math.sqrt(0.25 / N)
    assert_recovers(result, "c", c, 1.3 * binomial)
    low, high = result.interval("c")
    assert high - low > 0.7 * binomial
    assert result.interval("c", 0.99)[0] < low < result.interval("c", 0.5)[0]
    assert result.model == model.bind(**result.values)


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_an_interval_allows_for_any_schedule_unless_one_is_declared(schedule):
    c, links = 1.5, evolving(N, 1, 1.5, schedule=schedule)
    variances = {"bernoulli": 0.25, "even": 0.001, "poisson": c, "geometric": c * (1 + c)}
    widths = {name: 2 * 1.96 * math.sqrt(variance / N) for name, variance in variances.items()}
    declared = fit(links, models.developing(schedule=schedule, initial=[(0, 1)]))
    assert_recovers(declared, "c", c, 1.3 * widths[schedule])
    assert f"declared schedule, {schedule!r}" in str(declared)
    undeclared = fit(links, models.developing())
    assert_recovers(undeclared, "c", c, 1.6 * widths["geometric"])
    assert np.diff(undeclared.interval("c")) > 0.75 * widths["geometric"]
    assert "allow for any schedule" in str(undeclared)


@pytest.mark.parametrize(("schedule", "c"), [("even", 0.37), ("poisson", 1)])
def test_an_ensemble_is_not_rejected_for_a_schedule_that_was_never_declared(schedule, c):
    networks = [evolving(100, seed, c, schedule=schedule) for seed in range(50)]
    result = fit(networks, models.developing())
    assert_recovers(result, "c", c, 0.2)
    if c == 1:  # the default schedule would give every network the same link count
        assert result.model.schedule == "poisson"
        assert "reject 'bernoulli', but not 'poisson'" in str(result)


def test_a_fixed_rate_leaves_the_schedule_open_too():
    links, model = (
        evolving(N, 1, 1, a=0.5, schedule="geometric"),
        Model(AddLinks(1), Grow(1, "k**a")),
    )
    assert_recovers(fit(links, model), "a", 0.5, 0.4)


def test_weights():
    offset = fit(made.weighted(N, 2, 1, lambda k: k + 2), models.attractiveness(m=2))
    assert_recovers(offset, "A", 2, 2.5)
    assert_recovers(fit(made.weighted(N, 1, 1, np.sqrt), models.nonlinear()), "a", 0.5, 0.2)


def test_large_data_get_an_interval_of_the_right_width_from_few_runs(monkeypatch):
    sites, runs, simulated = 20_000, [], Evidence.simulated

    def counted(evidence, model, measures, count, *earlier):
        runs.append(count)
        return simulated(evidence, model, measures, count, *earlier)

    monkeypatch.setattr(Evidence, "simulated", counted)
    model = models.decaying(schedule="bernoulli", initial=[(0, 1)])
    result = fit(made.decaying(sites, -0.5, 1), model, sites=sites)
    binomial = 2 * 1.96 * math.sqrt(0.25 / sites)
    assert_recovers(result, "c", -0.5, 1.3 * binomial)
    assert np.diff(result.interval("c")) > 0.7 * binomial
    assert runs.count(168) < 3  # else the minimum and both ends each had 200 runs


def test_two_parameters():
    network = sample(models.albert_barabasi(0.3, 0.2), 1000, rng=1)
    result = fit(network, models.albert_barabasi())
    assert_recovers(result, "p", 0.3, 0.1)
    assert_recovers(result, "q", 0.2, 0.2)


def test_three_parameters_of_which_one_hardly_moves_the_degrees():
    truths = {"a": 1, "b": 0.7, "c": 6.3}
    model = Model(AddLinks("c", ("k**b", "k**b")), Grow(1, "k**a"))
    result = fit(sample(model.bind(**truths), 500, rng=1), model)
    assert_recovers(result, "b", 0.7, 0.6)
    assert_recovers(result, "c", 6.3, 2)
    assert_recovers(result, "a", 1, 0.8)


@pytest.mark.parametrize(("weight", "truth"), [("k*exp(-x*age)", 0.005), ("k + x/1000", 1000)])
def test_a_parameter_far_from_the_first_guesses(weight, truth):
    model = Model(Grow(1, weight))
    assert_recovers(fit(sample(model.bind(x=truth), N, rng=1), model), "x", truth, truth)


@pytest.mark.parametrize(
    ("rules", "truths", "undetermined"),
    [
        ([Grow(1, "a * k**b")], {"a": 7, "b": 0.5}, "a"),
        ([Grow(1, "a*k + b")], {"a": 30, "b": 30}, "ab"),
        ([Grow(1, "k**(a + b)")], {"a": 9, "b": -8.5}, "ab"),
        ([Grow(1, "k**(a*a)")], {"a": -0.9}, "a"),
        ([AddLinks("a*b"), Grow(1)], {"a": 10, "b": 0.05}, "ab"),
        ([AddLinks("a"), AddLinks("b"), Grow(1)], {"a": 1.2, "b": 0.1}, "ab"),
        ([AddLinks("a", ("k**b", "k**b")), Grow(1)], {"a": 0, "b": 0.5}, "b"),
        ([AddLinks(1, ("k**a", "k**b")), Grow(1)], {"a": 1, "b": -0.5}, "ab"),
    ],
)
def test_a_parameter_that_the_data_cannot_fix_is_named(rules, truths, undetermined):
    result = fit(sample(Model(*rules).bind(**truths), 600, rng=1), Model(*rules))
    assert (result.verdict, result.undetermined) == ("agrees", tuple(undetermined))
    assert result.to_dict()["undetermined"] == list(undetermined)
    for name in undetermined:
        low, high = result.interval(name, 0.99)
        assert low <= truths[name] <= high
        assert f"{name} undetermined" in str(result).splitlines()[0]


def test_a_search_that_is_cut_short_says_so_and_rejects_nothing(monkeypatch):
    monkeypatch.setattr(descent, "_MOST_STEPS", 0)
    result = fit(sample(models.attractiveness(10), N, rng=1), models.attractiveness())
    assert (result.report.verdict, result.converged) == ("disagrees", False)
    assert result.verdict == result.to_dict()["verdict"] == "inconclusive"
    assert result.interval("A") == (-math.inf, math.inf)
    assert "did not converge" in result.hint
    assert str(result).startswith("Fit: inconclusive\n\nThe search did not converge")


def test_intervals_cover():
    trials, model = 24, models.decaying(schedule="bernoulli", initial=[(0, 1)])
    results = [fit(made.decaying(200, -0.3, s), model, sites=200) for s in range(trials)]
    for level in 0.5, 0.95:
        intervals = [result.interval("c", level) for result in results]
        least, most = stats.binom.interval(0.9999, trials, level)
        assert least <= sum(low <= -0.3 <= high for low, high in intervals) <= most


def test_an_interval_stops_at_the_edge_of_the_possible():
    low, high = fit(made.growing(N, 1, 1), models.developing()).interval("c")
    assert low == 0 < high < 0.01


@pytest.mark.parametrize("seed", range(4))
def test_a_rate_near_zero_is_not_held_to_the_invariants_of_zero(seed):
    model = Model(Rewire("q", "link"), Grow(2))
    assert fit(sample(model.bind(q=0.004), 600, rng=seed), model).verdict == "agrees"


def test_a_whole_rate_is_covered_from_another_start():
    links = made.developing(N, 1, 1, start=made.clique(4))
    low, high = fit(links, models.developing(schedule="bernoulli")).interval("c")
    # A clique of 15 sites, which the hubs rule out, brings 80 links more, and a path 20 fewer.
    assert 1 - 80 / N < low < 1 < high < 1 + 2 * 20 / N


@pytest.mark.parametrize("start", [made.ring(20), made.clique(20), made.star(20)])
def test_a_large_start_is_not_taken_for_another_rate_or_weight(start):
    links = evolving(N, 1, 0.5, start=start)
    assert_recovers(fit(links, models.developing(schedule="bernoulli")), "c", 0.5, 0.08)
    assert_recovers(fit(made.growing(N, 1, 1, start), models.nonlinear()), "a", 1, 0.15)


@pytest.mark.parametrize("seed", [0, 1, 29, 94])  # the last two first look like smaller cliques
def test_the_links_of_a_first_clique_are_not_counted_as_events(seed):
    links = evolving(1000, seed, 0.5, start=made.clique(20))
    bias = (190 - 20 * 1.5) / 1000  # of c, if the clique's links were events
    assert_recovers(fit(links, models.developing(schedule="bernoulli")), "c", 0.5, bias)


def test_tied_births():
    links = sample(models.aging(0.5, m=2), N, rng=1).edges
    links, years = made.relabelled(links, made.years(N), 1)
    assert_recovers(fit(links, models.aging(m=2), births=years), "alpha", 0.5, 0.15)


def test_a_wrong_wiring_is_rejected_though_the_degrees_fit():
    result = fit(made.triadic(1000, 2, 1, chance=0.3), models.attractiveness(m=2))
    assert (result.verdict, result.converged) == ("disagrees", True)
    assert "triangles" in result.hint


def test_an_interval_is_open_where_the_data_set_no_limit():
    low, high = fit([1] * 500 + [500], models.nonlinear()).interval("a", 0.99)
    assert low > 1.5
    assert high == math.inf


def test_a_wrong_family_disagrees():
    result = fit(made.developing(1000, 1, 1, uniform=True), models.developing())
    assert (result.verdict, bool(result)) == ("disagrees", False)
    assert "ends=(1, 1)" in result.hint
    assert str(result).startswith("Fit: disagrees")
    assert str(result).index("ends=(1, 1)") < str(result).index("95% from")
    assert set(json.loads(json.dumps(result.to_dict()))) >= {"values", "intervals", "verdict"}
    with pytest.raises(ModelError, match="unknown parameter 'C'"):
        result.interval("C")


def test_the_search_stays_away_from_rates_of_unbounded_cost():
    evidence = Evidence(read_networks([1] * 60), np.random.default_rng(1), 1, None)
    family = Family(evidence, models.site_removal())
    assert 0.9 < family.towards(np.array([0.8]), np.array([0.99999]))[0] < 0.995


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (models.barabasi_albert(), "no free parameter"),
        (models.dual(m1="m1", p=0.5), "whole number m1"),
        (Model(Grow(1, "a + b*k + c*k**2 + d*k**3 + e*k**4")), "at most 4"),
        (Model(Grow(1, "k + A - 100")), "no possible values of A"),
        (models.decaying(), "sites="),
    ],
)
def test_what_cannot_be_fitted(model, message):
    with pytest.raises(ModelError, match=message):
        fit(made.growing(100, 1, 1), model)


@pytest.mark.parametrize("links", ["m", {1: "p", 2: "1 - p"}])
def test_a_history_has_its_own_number_of_sites_whatever_links_are_free(links):
    with pytest.raises(ModelError, match="the history has 100 sites"):
        fit(history(made.growing(100, 2, 1)), Model(Grow(links)), sites=300)


def test_the_interval_allows_for_a_clique_of_each_size():
    model = models.developing(schedule="bernoulli")
    networks = (made.developing(1000, 1, seed, start=made.clique(14)) for seed in range(6))
    intervals = [fit(links, model).interval("c") for links in networks]
    assert sum(low <= 1 <= high for low, high in intervals) >= 4
