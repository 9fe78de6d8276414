"""The finite-size theory of directed, accelerating and one-event models."""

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
    SolverError,
    Unsupported,
    degree_distribution,
    integrate,
    integrate_links,
    models,
)
from continuum.numeric.master.solution import solve_master
from continuum_validation import simulate
from tests.master.promise import decades, used_by_degrees, used_by_pmf

WEB = models.bollobas(0.41, 0.54, 0.05, 0.2, 0)
MULTI = {"directed": True, "multilinks": True}
FANS = [(site, 0) for site in range(1, 40)] + [(0, 1), (2, 1), (3, 1)]


@pytest.mark.parametrize(
    ("model", "of", "first", "published"),
    [
        (models.price(1, 3), "k_in", 0, [0.5714286, 0.1714286, 0.0791209]),
        (WEB, "k_in", 0, [0.7592078, 0.1178070]),
        (WEB, "k_out", 0, [0.1086957, 0.5605688]),
        (models.redirection(0.4), "k_in", 0, [0.625, 0.1875, 0.078125]),
        (models.dual(1, 3, 0.5), "k", 1, [1 / 3, 1 / 12, 7 / 30]),
        (models.barabasi_albert(2, directed=True), "k_in", 0, [1 / 2, 1 / 5, 1 / 10]),
    ],
    ids=str,
)
def test_a_large_network_has_the_published_distribution(model, of, first, published):
    pmf = degree_distribution(model, 10**9, of=of).pmf(first + np.arange(len(published)))
    assert pmf == pytest.approx(published, abs=1e-5)  # the tolerance of the stepper's iteration


def test_both_degrees_together_give_what_their_sum_does_alone():
    """Splitting the weight k between two rules changes nothing, but hides that k is closed."""
    options = {"directed": True, "multilinks": True, "loops": True}
    alone = solve_master(Model(AddLinks(1), Grow(1), **options), 3000, of="k")
    both = Model(AddLinks(1, ("k", "k + k_in/10**9")), Grow(1), **options)
    joint = solve_master(both, 3000, of="k")
    s = np.array([1.0, 10, 100, 2500])

    assert (alone.coordinates.joint, joint.coordinates.joint) == (False, True)
    assert joint.prediction().mean_degree(s) == pytest.approx(
        alone.prediction().mean_degree(s), rel=0.005
    )
    errors = np.abs(joint.prediction().pmf[1:500] / alone.prediction().pmf[1:500] - 1)
    assert errors[:20].max() < 0.005
    assert errors.max() < 0.04  # the manual's figure for the sum of two degrees on wide nodes


def test_the_three_degrees_add_up():
    s = [30, 100, 500]
    k_in, k_out, k = (integrate(WEB, 500, of=of).k(s) for of in WEB.degree_names)
    assert k_in + k_out == pytest.approx(k, rel=0.005)


def test_the_accelerated_network_approaches_its_closed_form():
    t, s = 1e8, np.array([1e4, 1e6, 9e7])
    found = integrate(models.accelerated(0.5), t, closure="master").k(s)
    assert found == pytest.approx(s**0.5 * (t / s) ** 0.75, rel=0.005)


def test_the_word_web_approaches_its_closed_form():
    t, s, c = 1e7, np.array([1e3, 1e4, 1e6]), 1e-4
    found = integrate(models.word_web(c), t, closure="master").k(s)
    assert found == pytest.approx((t / s) ** 0.5 * ((2 + c * t) / (2 + c * s)) ** 1.5, rel=0.005)


def test_the_site_without_a_target_keeps_the_links_redirected_to_it():
    """Its mean in-degree gains (1 + r k)/n from a birth among n sites."""
    k = 1.0
    for sites in range(2, 100):
        k += (1 + 0.6 * k) / sites
    assert degree_distribution(models.redirection(0.6), 100).mean_degree(1) == pytest.approx(k)


@pytest.mark.parametrize(
    ("model", "of"),
    [
        (WEB.replace(multilinks=False, loops=False), "k_in"),
        (Model(RemoveSites(0.2), Rewire(1, "site", "k_in + 1"), Grow(2), directed=True), "k"),
        (Model(AddLinks(0.5), RemoveLinks(0.3), Grow(1, "k/age**0.5"), directed=True), "k_out"),
        (Model(Grow(4, 1, redirect=0.8), directed=True, initial=FANS), "k_in"),
        (models.holme_kim(0.8, 3), "k"),
        (models.accelerated(0.6), "k"),
        (Model(Grow(stats.poisson(2), "k + fitness"), fitness=stats.expon(scale=3)), "k"),
        (Model(Grow(2, "k/age + 0.05")), "k"),
        (Model(Rewire(1, "neighbour", links=2), Grow(2), schedule="single"), "k"),
        (Model(RemoveSites(0.4), RemoveLinks(0.4), AddLinks(0.2), Grow(), schedule="single"), "k"),
    ],
    ids=str,
)
def test_the_promise_holds(model, of):
    t = 300
    ensemble = simulate(model, t, of=of, runs=1000, rng=1, workers=1, bands=decades(t))
    p = degree_distribution(model, t, of=of)
    assert used_by_degrees(p.mean_degree, ensemble, decades(t)) < 1
    assert used_by_pmf(p.pmf, ensemble) < 1


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (models.holme_kim(1, 6, multilinks=True), "same neighbour"),
        (Model(Grow({1: 0.5, 10: 0.5}, 1, redirect=0.8), directed=True), "fewer links"),
        (Model(RemoveSites(0.5), Grow(5, "k_out + 0.5", direction="in"), **MULTI), "at once"),
        (Model(RemoveLinks(0.02, links=50), Grow(2)), "bursts"),
        (Model(RemoveLinks(50), Grow(1, rate=100)), "born in one step"),
        (Model(Rewire(3, "neighbour"), Grow(2, "k/age")), "depend on age"),
        (Model(Rewire(2, "neighbour", 1), AddLinks(2), Grow(1), directed=True), "young targets"),
        (models.product_removal(-0.25, directed=True), "both degrees of its neighbours"),
    ],
    ids=str,
)
def test_a_refusal_names_its_cause(model, cause):
    with pytest.raises(Unsupported, match=cause):
        degree_distribution(model, 300)


@pytest.mark.parametrize(
    "model",
    [
        models.accelerated(0.3),
        Model(AddLinks("t/300"), Grow(1, rate=0.7), Grow(3, 1, rate=0.3), schedule="single"),
    ],
    ids=str,
)
def test_the_links_of_a_site_add_up_to_its_degree(model):
    links, s = integrate_links(model, 300), np.array([1.0, 10, 100])
    ends = links.n(s[:, None], np.arange(1.0, 301)).sum(axis=1)
    assert ends == pytest.approx(links.k(s), rel=0.04)


def test_a_finite_network_prints_without_an_infinite_one():
    p = degree_distribution(models.accelerated(0.5, directed=True), 400, of="k_out")
    assert p.tail is None
    assert "Degrees k_out" in str(p)
    assert p.plot().get_xlabel() == r"out-degree $k_\mathrm{out}$"


def test_newborn_sites_may_lie_beyond_the_listed_degrees():
    p = degree_distribution(models.accelerated(0.8), 10**9)
    assert p.mean() == pytest.approx(2 * 1e9**0.8 / 1.8, rel=0.01)
    assert (p.pmf(100), p.sf(100)) == pytest.approx((0, 1))


def test_a_newborn_site_cannot_link_to_more_sites_than_there_are():
    assert integrate(models.accelerated(1.5), 100).k([1, 50, 100]) == pytest.approx(99, rel=0.01)


def test_rates_beyond_the_grid_of_degrees_are_an_error():
    with pytest.raises(SolverError, match="more links than"):
        degree_distribution(Model(Grow("exp(t/10)"), multilinks=True), 10_000)


def test_sites_that_gain_many_links_within_one_span_keep_their_peak():
    # At this size a span is a few times the age at which the weight fades.
    model, k = Model(Grow(19, "exp(-age/30)")), np.arange(80)
    simulated, errors = simulate(model, 1500, runs=30, rng=1, workers=1).pmf(k, stderr=True)
    assert (np.abs(degree_distribution(model, 1500).pmf(k) - simulated) < 0.003 + 4 * errors).all()


def test_an_out_degree_that_loses_repeated_links_at_once_is_refused():
    model = Model(RemoveSites(0.03), Grow(5, "k_in + 2"), directed=True, multilinks=True)
    with pytest.raises(Unsupported, match="all at once"):
        degree_distribution(model, 300, of="k_out")
