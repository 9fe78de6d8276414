"""The theory beyond the mean, against closed forms, an enumeration and the simulator."""

import itertools
import math

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

from continuum import (
    Grow,
    Model,
    ModelError,
    RateEquation,
    Unsupported,
    degree_distribution,
    derive,
    models,
)
from continuum.numeric.fluctuations.finite import link_ends
from continuum_validation import simulate
from tests.studies.fluctuations import errors

BA = models.barabasi_albert()


@pytest.mark.parametrize("share", [1e-4, 0.01, 0.3, 0.9, 0.999])
def test_one_site_of_ba_has_the_geometric_law(share):
    t, root = 10**8, math.sqrt(share)
    p, k = degree_distribution(BA, t), np.arange(1, 2 + 3 / root).astype(int)
    assert p.pmf(k[:-2], s=share * t) == pytest.approx(root * (1 - root) ** (k[:-2] - 1), rel=0.01)
    assert p.var(share * t) == pytest.approx((1 - root) / share, rel=0.005)


def test_the_links_of_ba_have_the_published_joint_law():
    k, older = np.arange(1.0, 9)[:, None], np.arange(1.0, 9)
    both = k + older
    shares = 4 * (older - 1) / (k * (k + 1) * both * (both + 1) * (both + 2))
    shares += 12 * (older - 1) / (k * (both - 1) * both * (both + 1) * (both + 2))
    ends = link_ends(BA, 10**8, "k").ends[1:9, 1:9]
    assert ends == pytest.approx((shares + shares.T) / 2, rel=0.005, abs=1e-6)
    # The tail 4/(k(k+1) l²) of that law, cut off at √t, makes knn grow with ln t.
    small, large = (degree_distribution(BA, t).knn(k) for t in (10**6, 10**8))
    assert large - small == pytest.approx((k + 2) / k * math.log(100) / 2, rel=0.02)


def test_a_tiny_network_matches_an_enumeration():
    t, laws = 7, np.zeros((7, 7))
    for targets in itertools.product(*(range(n) for n in range(2, t))):
        degrees, chance = [1, 1], 1.0
        for target in targets:
            chance *= degrees[target] / sum(degrees)
            degrees[target] += 1
            degrees.append(1)
        laws[np.arange(t), degrees] += chance
    p, k, s = degree_distribution(BA, t), np.arange(7), np.arange(1, 8)
    assert p.pmf(k, s[:, None]) == pytest.approx(laws, abs=1e-9)
    assert p.var(s) == pytest.approx(laws @ k**2 - (laws @ k) ** 2, abs=1e-9)
    assert p.moment(3) == pytest.approx(laws.mean(axis=0) @ k**3)


@settings(max_examples=6, deadline=None, derandomize=True)
@given(
    st.sampled_from(
        [
            (models.developing(1), "k"),
            (models.aging(0.5, 2), "k"),
            (models.fitness(2), "k"),
            (Model(Grow(1), Grow(3)), "k"),
            (models.price(1, 2), "k"),
            (models.price(1, 2), "k_in"),
        ]
    ),
    st.integers(300, 400),
)
def test_the_laws_of_the_sites_add_up_to_the_network(case, t):
    p, s = degree_distribution(case[0], t, of=case[1]), np.arange(1, t + 1)
    k = np.arange(2 * t)
    laws = p.pmf(k, s[:, None])
    assert laws.sum(axis=1) == pytest.approx(1, abs=1e-6)
    assert laws.mean(axis=0) == pytest.approx(p.pmf(k), abs=0.002)
    assert laws @ k == pytest.approx(p.mean_degree(s), rel=0.02, abs=0.02)
    assert laws @ k**2 - (laws @ k) ** 2 == pytest.approx(p.var(s), rel=0.02, abs=1e-6)


@pytest.mark.parametrize(
    "model", [BA, models.developing(0.5), models.decaying(-0.25), models.site_removal(0.3, 2)]
)
def test_the_bounds_hold_against_simulation(model):
    ensemble = simulate(model, 1000, runs=2000, rng=1, correlations=True)
    cells, kept = errors(degree_distribution(model, 1000), ensemble)
    assert kept
    assert "refused" not in cells


def test_the_largest_degree_knows_that_the_first_sites_share_one_total():
    # Independent sites would give 0.73 t for the condensate, and 9% too little for the urn.
    assert degree_distribution(models.nonlinear(2), 2000).expected_max() > 0.97 * 2000
    urn = models.attractiveness(-0.5)
    measured = simulate(urn, 1000, runs=10_000, rng=1).expected_max()
    assert degree_distribution(urn, 1000).expected_max() == pytest.approx(measured, rel=0.04)


def test_a_site_that_rarely_keeps_a_link_has_the_right_variance():
    # The mean number of links alone would give these sites half as much.
    model, s = models.decaying(-0.75), np.arange(1, 4)
    measured, errors = simulate(model, 300, runs=30_000, rng=1).var(s, stderr=True)
    assert degree_distribution(model, 300).var(s).sum() == pytest.approx(
        measured.sum(), abs=2 * errors.sum()
    )


@pytest.mark.parametrize("A", [0.05, 0.5, 4])
def test_the_limit_of_attractiveness_follows_its_moment_equations(A):
    p, rate = degree_distribution(models.attractiveness(A)), 1 / (2 + A)
    second = (1 + rate * (2 + 5 * A)) / (1 - 2 * rate)
    assert p.moment(2) == pytest.approx(second, rel=1e-6)
    # A leaf's target is drawn by weight, and grows for as long as the leaf stays one.
    at_birth, leaving = rate * (second + 4 * A + A**2) + 1, 1 + (1 + A) * rate
    assert p.knn(1) == pytest.approx(at_birth * leaving / (leaving - rate) - A, rel=0.02)


def test_the_limits_that_diverge_or_vanish():
    p = degree_distribution(BA)
    assert (p.moment(0), p.moment(2), p.knn(3), p.expected_max()) == (1, *[math.inf] * 3)
    assert p.assortativity() == 0
    assert degree_distribution(models.nonlinear(2)).moment(1.5) == math.inf
    # The ends of a uniform link share the time since it was made, which gives δ/(1 + 2δ).
    assert degree_distribution(models.callaway(1)).assortativity() == pytest.approx(
        1 / 3, abs=0.003
    )


@pytest.mark.parametrize(
    ("model", "t", "view", "cause"),
    [
        (BA, math.inf, lambda p: p.var(3), "give a finite t"),
        (models.mixed(1), math.inf, lambda p: p.knn(500), "too rare"),
        (models.nonlinear(2), math.inf, lambda p: p.assortativity(), "finite share"),
        (models.nonlinear(2), 1000, lambda p: p.var(20), "much of the weight"),
        (models.attractiveness(-0.9), 1000, lambda p: p.knn(1), "much of the weight"),
        (models.aging(1.5, 2), 1000, lambda p: p.expected_max(), "last few sites"),
        (models.developing(5), 1000, lambda p: p.pmf(3, s=20), "nearly complete"),
        (models.price(1), 100, lambda p: p.knn(1), "four pairs"),
    ],
)
def test_what_cannot_be_vouched_for_is_refused(model, t, view, cause):
    with pytest.raises(Unsupported, match=cause):
        view(degree_distribution(model, t))


@pytest.mark.parametrize(
    "view",
    [
        lambda p: p.var(0),
        lambda p: p.var(1.5),
        lambda p: p.pmf(1, s=101),
        lambda p: p.pmf([1, 2], s=[1, 2, 3]),
        lambda p: p.moment(-1),
        lambda p: p.knn("k"),
    ],
)
def test_bad_arguments_are_named(view):
    for result in degree_distribution(BA, 100), simulate(BA, 100, runs=2, correlations=True):
        with pytest.raises(ModelError):
            view(result)


def test_a_degree_that_no_site_has_has_no_neighbours():
    assert np.isnan(degree_distribution(models.barabasi_albert(2), 100).knn([-1, 0, 1, 100])).all()


@pytest.mark.parametrize(
    ("subject", "exponent"),
    [
        (BA, "1/2"),
        (models.developing(1), "3/4"),
        (models.decaying(-0.25), "1/3"),
        (models.decaying(-0.75), "0"),
        (models.nonlinear(2), "1"),
        (models.site_removal(0.2), "2/5"),
        (models.accelerated(0.5), "3/4"),
        (models.price(2), "1/3"),
        (RateEquation("k / total(k)"), "1/2"),
    ],
)
def test_the_exponent_of_the_cut_off(subject, exponent):
    assert derive(subject).cutoff == sympy.Rational(exponent)


def test_the_largest_degree_grows_with_the_derived_exponent():
    family = derive(models.decaying())
    assert family.cutoff.subs("c", -0.6) == 0
    small, large = (degree_distribution(models.decaying(-0.1), t) for t in (1e9, 1e11))
    slope = math.log(large.expected_max() / small.expected_max(), 100)
    assert slope == pytest.approx(float(family.cutoff.subs("c", -0.1)), abs=0.005)


def test_a_plot_names_the_model_and_shows_the_limit():
    ax = degree_distribution(BA, 1000).plot(Figure().subplots())
    assert "Grow" in ax.get_title()
    assert "1,000" in ax.get_title()
    k, limit = ax.lines[1].get_data()
    assert limit == pytest.approx(4 / (k * (k + 1) * (k + 2)))


def test_the_variance_of_a_site_is_that_of_its_distribution():
    p, k = degree_distribution(models.barabasi_albert(8), 10**6), np.arange(5000)
    for s in 3000, 40_000, 500_000:
        chances = p.pmf(k, s=s)
        assert p.var(s) == pytest.approx(chances @ k**2 - (chances @ k) ** 2, rel=1e-3)
