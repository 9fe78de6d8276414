"""Models without a closed form, against plain solvers that know nothing of the rate terms."""

import itertools

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, linalg, stats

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
from continuum.model import Distribution
from continuum.numeric.grids.fitness import fitness_nodes
from continuum.numeric.stationary import long_time

k = np.arange(400.0)
WEIGHTS = {
    "1": np.ones_like(k),
    "sqrt(k + 1)": np.sqrt(k + 1),
    "log(2 + k)": np.log(2 + k),
    "min(k + 1, 4)": np.minimum(k + 1, 4),
    "1/(k + 1)": 1 / (k + 1),
}
weights, tenths = st.sampled_from(sorted(WEIGHTS)), st.integers(0, 8).map(lambda n: n / 10)


def net_flow(pmf, gain, loss):
    return -np.diff(gain * pmf - np.append((loss * pmf)[1:], 0), prepend=0)


@settings(max_examples=12)
@given(weights, weights, weights, tenths, tenths, tenths, tenths)
def test_any_mixture_balances(grown, added, moved, add, cut, kill, rewire):
    rules = [AddLinks(add, (added, 1)), RemoveLinks(cut), RemoveSites(kill)]
    model = Model(*rules, Rewire(rewire, "site", moved), Grow(2, grown))
    p = degree_distribution(model)
    pmf = p.pmf(k)
    shares = [(2, grown), (add, added), (add, "1"), (rewire, moved)]
    gain = sum(rate * WEIGHTS[name] / (WEIGHTS[name] @ pmf) for rate, name in shares)
    loss = 2 * cut * k / (k @ pmf) + kill * k + rewire * (k > 0) / (1 - pmf[0])
    np.testing.assert_allclose(net_flow(pmf, gain, loss) + (k == 2), pmf, atol=1e-9)
    assert k @ pmf == pytest.approx(p.mean(), rel=1e-8)


@pytest.mark.parametrize("weight", ["k + sqrt(k)", "min(k, 5000)", "k**0.99"])
def test_slow_tails_keep_the_sum_rule(weight):
    p, last = degree_distribution(Model(Grow(1, weight))), 10**5
    beyond = integrate.quad(lambda x: np.exp(x) * p.sf(round(np.exp(x))), np.log(last), 35)[0]
    assert p.sf(np.arange(last)).sum() + beyond == pytest.approx(2, abs=1e-7)


@pytest.mark.parametrize(("alpha", "far_error"), [(0.5, 1e-7), (-1, 1e-4)])
def test_aging_is_a_mixture_of_geometric_laws(alpha, far_error):
    beta = float(long_time(models.aging(alpha)).beta)

    def pmf(tau, degree):
        young = -mpmath.expm1(-tau)
        clock = tau + 2 * mpmath.log1p(mpmath.sqrt(young)) if alpha == 0.5 else tau - young
        stay = mpmath.exp(-beta * clock)
        return mpmath.exp(-tau) * stay * (1 - stay) ** (degree - 1)

    for degree, error in [(1, 1e-8), (30, 1e-8), (2000, 1e-8), (10**9, far_error)]:
        peak = np.log(degree + 1) / beta
        cuts = [0, *np.linspace(max(peak - 15, 0.5), peak + 40, 20)]
        found = degree_distribution(models.aging(alpha)).pmf(degree)
        ratio = mpmath.quad(lambda tau, degree=degree, unit=found: pmf(tau, degree) / unit, cuts)
        assert float(ratio) == pytest.approx(1, abs=error)


def test_aging_as_one_over_age_is_geometric():
    degrees = np.array([1, 2, 20])
    for model in (models.aging(1), models.aging("1 - 1e-9")):
        found = degree_distribution(model).logpmf(degrees)
        np.testing.assert_allclose(found, -degrees * np.log(2), rtol=1e-6)


def test_age_with_fitness_losses_and_a_nonlinear_weight():
    law = {"values": [1, 3], "probabilities": [0.75, 0.25]}
    rules = [RemoveSites(0.2), RemoveLinks(0.3), Grow(2, "fitness*sqrt(k + 1)*age")]
    model = Model(*rules, fitness=law)
    constant, degrees = float(long_time(model).constants["C"]), k[:150]
    renewal, loss = 1.25, (0.25 + 0.3 / 0.8 * 2 / (3.4 / 1.2)) * degrees

    def average(fitness):
        def change(tau, state):
            gain = fitness * np.sqrt(degrees + 1) * -np.expm1(-tau) / constant
            cohort = state[:150]
            return np.append(
                net_flow(cohort, gain, loss), renewal * np.exp(-renewal * tau) * cohort
            )

        start = np.append(degrees == 2, 0 * degrees)
        return integrate.solve_ivp(change, (0, 20), start, rtol=1e-9, atol=1e-12).y[150:, -1]

    expected = 0.75 * average(1) + 0.25 * average(3)
    np.testing.assert_allclose(degree_distribution(model).pmf(degrees), expected, atol=1e-8)
    assert degrees @ expected == pytest.approx(3.4 / 1.2, rel=1e-7)


def test_fitness_with_site_removal():
    model = Model(RemoveSites(0.5), Grow(2, "k*fitness"), fitness=stats.uniform())
    constant = float(long_time(model).constants["C"])
    # Each link is lost at the rate 1, sites are renewed at the rate 2, and 4 ends are shared out.
    mean_weight = integrate.quad(lambda eta: eta * 4 / (3 - eta / constant), 0, 1)[0]
    assert mean_weight / constant == pytest.approx(4, rel=1e-8)
    assert float(long_time(model).gamma) == pytest.approx(1 + 2 / (1 / constant - 1))

    def isolated(eta, degrees=np.arange(40000.0)):  # noqa: B008
        gain = eta * degrees / constant
        bands = [-degrees, 2 + gain + degrees, -gain]
        return linalg.solve_banded((1, 1), bands, 2.0 * (degrees == 2))[0]

    nodes, spans = np.polynomial.legendre.leggauss(20)
    expected = spans @ [isolated(eta) for eta in (nodes + 1) / 2] / 2
    assert degree_distribution(model).pmf(0) == pytest.approx(expected, rel=1e-8)


def test_a_weight_of_age_alone_gives_independent_draws():
    pmf = np.array([0, 1.0])
    for chance in np.arange(4, 0, -1) / 10:
        pmf = np.convolve(pmf, [1 - chance, chance])
    found = degree_distribution(Model(Grow(1, "max(5 - age, 0)"))).pmf(np.arange(8))
    np.testing.assert_allclose(found, [*pmf, 0, 0], atol=1e-11)


def test_distinct_targets_of_unequal_weight_follow_an_enumeration():
    # Two draws without repeats among the weights 3, 2 and 1 leave out one site.
    left_out = np.zeros(3)
    for first, second, last in itertools.permutations([3, 2, 1]):
        left_out[last - 1] += first / 6 * second / (6 - first)
    pmf = np.array([0, 0, 1.0])
    for chance in left_out:
        pmf = np.convolve(pmf, [chance, 1 - chance])
    found = degree_distribution(Model(Grow(2, "max(4 - age, 0)"))).pmf(np.arange(6))
    np.testing.assert_allclose(found, pmf, atol=1e-9)


def test_distinct_targets_take_every_site_that_has_weight():
    assert degree_distribution(Model(Grow(3, "max(4 - age, 0)"))).pmf(6) == pytest.approx(1)
    assert degree_distribution(models.aging(100, m=2)).pmf(4) == pytest.approx(1)


def test_full_sites_leave_the_rest_to_a_uniform_choice():
    # Every site soon has 10 links, and then gains the other 2 of its mean 12 at a constant rate.
    p = degree_distribution(Model(Grow(6, "max(10 - k, 0)")))
    np.testing.assert_allclose(p.pmf([9, 10, 11]), [0, 1 / 3, 2 / 9], atol=1e-11)
    assert degree_distribution(Model(Grow(2, "max(10 - k, 0)"))).sf(10) == 0


def test_sites_that_fill_up_at_once_pass_through_their_first_degrees_with_age():
    pmf = degree_distribution(Model(Grow(6, "max(10 - k, 0)/sqrt(age)"))).pmf(k)
    assert [pmf[10:].sum(), pmf @ k] == pytest.approx([1, 12])


@pytest.mark.parametrize(
    "law", [stats.uniform(1, 2), stats.beta(0.5, 3), stats.lognorm(0.5), stats.poisson(3)]
)
def test_fitness_nodes_give_the_moments(law):
    values, chances = fitness_nodes(Distribution.of(law))
    assert [chances @ values**n for n in range(3)] == pytest.approx([1, law.mean(), law.moment(2)])
