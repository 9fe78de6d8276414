"""k(s,t) for weights that are not linear, or that depend on age or fitness."""

from functools import partial

import numpy as np
import pytest
from scipy import optimize, special, stats
from scipy.integrate import quad

import continuum
from continuum import (
    AddLinks,
    Grow,
    Model,
    RemoveLinks,
    RemoveSites,
    Rewire,
    Unsupported,
    integrate_links,
    models,
)
from continuum.support.errors import SolverError
from tests.integrators import lines
from tests.integrators.quadrature import over_births

LATE = 1e24

integrate = partial(continuum.integrate, closure="asymptotic")


def mean_degree(solution, t):
    s, weights = over_births(solution.model.start.sites, t / 2, t)
    return weights @ solution.k(s, t) / t


def share(weight, masses):
    return weight / (masses @ weight)


def test_a_square_root_weight_has_its_closed_form():
    # √k = 1 + ln(t/s)/(2μ) and μ = ⟨√k⟩ give 2μ² = 2μ + 1.
    mu, s = (1 + 3**0.5) / 2, np.geomspace(1e14, LATE, 40)
    solution = integrate(models.nonlinear(0.5), LATE)
    np.testing.assert_allclose(solution.k(s), (1 + np.log(LATE / s) / (2 * mu)) ** 2, rtol=1e-8)
    assert "applied to the mean degree" in str(solution)


def test_several_nonlinear_rules_match_a_plain_solver():
    def gain(k, masses):
        first, second = np.sqrt(k), k + 1
        pairs = first * (masses @ second - second) + second * (masses @ first - first)
        return share(np.log(1 + k), masses) + share(pairs, masses) - share(k, masses) / 2

    model = Model(AddLinks(0.5, ("sqrt(k)", "k + 1")), RemoveLinks(0.25), Grow(1, "log(1 + k)"))
    s, plain = lines.extrapolated(lines.degrees_by_lines, gain, 1e3, 200)
    np.testing.assert_allclose(integrate(model, 1e3, closure="distinct").k(s), plain, rtol=1e-6)


def test_each_kind_of_birth_keeps_its_own_degree():
    # Only the half of the sites that are born with links can gain any, and they get all.
    s = np.geomspace(1e14, LATE, 20)
    k = integrate(Model(Grow(0), Grow(1, "sqrt(k)")), LATE).k(s)
    np.testing.assert_allclose(2 * k, integrate(models.nonlinear(0.5), LATE).k(s), rtol=1e-8)


def test_site_removal_weighs_the_survivors():
    r, t = 0.5, 1e12
    s, weights = over_births(t / 2, t)
    k = integrate(Model(RemoveSites(r), Grow(2, "sqrt(k)")), t).k(s)
    assert (weights * (s / t) ** (r / (1 - r))) @ k == pytest.approx(4 * (1 - r) / (1 + r) * t)


@pytest.mark.parametrize("a", [1.5, 3])
def test_a_superlinear_weight_condenses_on_the_initial_sites(a):
    solution = integrate(models.nonlinear(a), 1e12)
    assert solution.k([1, 1e9]) == pytest.approx([5e11, 1], rel=1e-4)


@pytest.mark.parametrize(("a", "rtol"), [(2, 1e-8), (2, 1e-10), (3, 1e-10)])
def test_rounding_never_lets_a_later_site_overtake_the_initial_ones(a, rtol):
    equation = continuum.RateEquation(f"k**{a}/total(k**{a})")
    assert continuum.integrate(equation, 1e30, rtol=rtol).k(0.5) == pytest.approx(1e30)


def test_a_condensate_that_cannot_be_resolved_is_refused():
    with pytest.raises(SolverError, match="leave closure out"):
        integrate(Model(Grow(1, "exp(k)")), 1e6)


def aging_exponent(alpha, x):
    """∫ₓ¹ dz / (z (1 − z)^α)."""
    return (1 - x) ** (1 - alpha) / (1 - alpha) * special.hyp2f1(1, 1 - alpha, 2 - alpha, 1 - x)


@pytest.mark.parametrize(
    ("alpha", "published"), [(0.5, 0.3036718), (-0.5, 0.6231509), (0.9, None), (0.99, None)]
)
def test_aging_keeps_its_accuracy_down_to_age_zero(alpha, published):
    def excess(beta):
        def integrand(y):
            x = np.exp(-y)
            if y < 1:
                return x * np.exp(beta * aging_exponent(alpha, x))
            rest = quad(lambda z: np.expm1(-alpha * np.log1p(-z)) / z, x, np.exp(-1))[0]
            return np.exp(beta * (aging_exponent(alpha, np.exp(-1)) + y - 1 + rest) - y)

        return quad(integrand, 0, 1, epsabs=1e-12, epsrel=1e-12)[0] + quad(integrand, 1, 200)[0] - 2

    beta = optimize.brentq(excess, 1e-3, 0.7 * min(1, 2 - 2 * alpha), xtol=1e-13)
    assert published is None or beta == pytest.approx(published, abs=1e-7)
    t, x = 2.0**80, np.concatenate([[1 / 64, 1 / 8], 1 - 2.0 ** -np.arange(1, 50, 4)])
    k = integrate(models.aging(alpha), t).k(x * t)
    np.testing.assert_allclose(k, np.exp(beta * aging_exponent(alpha, x)), rtol=1e-8)


def test_a_weight_of_age_alone_is_exact_at_all_times():
    # The weights sum to 2√t, so k = k(s,s) + ∫ dt′ / (2√(t′(t′ − s))).
    def primitive(s, t):
        return np.log(np.sqrt(t) + np.sqrt(t - s))

    solution = integrate(Model(Grow(1, "age**-0.5")), 1e6)
    for t in 2.5, 40, 1e6:
        s = np.concatenate([[0, 1, 1.999, 2, 2.001], np.geomspace(2.1, t, 20)])
        exact = 1 + primitive(s, t) - primitive(s, np.maximum(s, 2))
        np.testing.assert_allclose(solution.k(s, t), exact, rtol=1e-8)


def test_an_age_factor_that_diverges_starts_at_age_one():
    # The weights (age + 1)⁻² sum to t/(t + 1), which is 1 for these sites.
    solution = integrate(Model(Grow(1, "age**-2")), 1e12)
    ages = np.array([0.5, 1, 10, 1e4, 1e9])
    np.testing.assert_allclose(solution.k(1e12 - ages), 2 - 1 / (ages + 1), rtol=1e-8)
    assert "t + 1 − s" in solution.notes[0]


def test_a_short_memory_is_resolved_in_a_large_network():
    # The weight of a site integrates to its gain of one link, so ln k = ln 2 · (1 − e^(−age/5)).
    ages = np.array([0.25, 1, 5, 20, 1e6])
    k = integrate(Model(Grow(1, "k * exp(-age/5)")), 1e9).k(1e9 - ages)
    np.testing.assert_allclose(k, 2 ** -np.expm1(-ages / 5), rtol=1e-8)


def test_fitness_sets_the_exponent_of_each_site():
    constant = optimize.brentq(lambda c: c * np.log(c / (c - 1)) - 2, 1.1, 2, xtol=1e-14)
    assert constant == pytest.approx(1.255001, abs=1e-6)
    solution, growth = (
        integrate(models.fitness(), 1e30, rtol=1e-7),
        np.log([2, 10, 1000]) / constant,
    )
    s = 1e30 / np.array([2, 10, 1000])
    # The approach to the limit is as slow as t^(1/C − 1).
    np.testing.assert_allclose(solution.k(s), np.expm1(growth) / growth, rtol=1e-6)
    np.testing.assert_allclose(solution.k(s, fitness=0.7), np.exp(0.7 * growth), rtol=1e-6)


@pytest.mark.parametrize("law", [stats.expon(), stats.binom(3, 0.5, loc=1), stats.beta(2, 3)])
def test_a_weight_of_fitness_alone_is_exact_at_all_times(law):
    solution, s = integrate(Model(Grow(1, "fitness"), fitness=law), 1e6), np.geomspace(2, 1e6, 9)
    np.testing.assert_allclose(solution.k(s), 1 + np.log(1e6 / s), rtol=1e-8)
    exact = 1 + np.log(1e6 / s) / law.mean()
    np.testing.assert_allclose(solution.k(s, fitness=1), exact, rtol=1e-8)


@pytest.mark.parametrize(
    "model",
    [
        models.fitness(fitness=stats.beta(1, 4)),
        models.fitness(fitness=stats.expon()),
        Model(Grow(1, "k * fitness * age**-0.25"), fitness=stats.bernoulli(0.5, loc=1)),
        Model(Grow(1, "min(k, 4)")),
        Model(Rewire(1, "site", "k + 1"), AddLinks(1, (1, 1)), Grow(0)),
        Model(AddLinks(1, (1, "sqrt(k)")), Grow(0)),
        Model(AddLinks(0.5, ("age**-0.5", "k")), RemoveLinks(0.5), Grow(1)),
        Model(AddLinks(0.5), Rewire(0.25, "link"), RemoveLinks(0.5), Grow(1, "sqrt(k)")),
    ],
)
def test_the_sum_rule_holds_for_any_weights(model):
    links = 1 + (300 - 2) * sum(float(rule.links_made) for rule in model.rules)
    solution = integrate(model, 300, closure="distinct")
    assert mean_degree(solution, 300) == pytest.approx(2 * links / 300, rel=1e-7)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (models.fitness(), []),
        (models.fitness(fitness=stats.expon()), ["cut off", "condenses"]),
        (Model(Grow(1, "k * fitness / (1 + fitness)"), fitness=stats.expon()), []),
        (models.aging(0.9), ["s = 2 exactly"]),
    ],
)
def test_a_result_says_where_its_equations_are_weak(model, words):
    notes = integrate(model, 1e4, rtol=1e-4).notes
    assert all(word in note for word, note in zip(words, notes, strict=True))


@pytest.mark.parametrize("closure", ["asymptotic", "distinct"])
def test_a_link_weight_has_no_continuum_equation(closure):
    with pytest.raises(Unsupported, match="neighbours"):
        integrate(models.product_removal(-0.25), 50, closure=closure)


def test_a_corner_is_rounded_only_if_it_is_crossed():
    s = np.geomspace(1, 1e3, 20)
    unreached = integrate(Model(Grow(1, "min(k, 1000)")), 1e3)
    np.testing.assert_allclose(unreached.k(s), integrate(Model(Grow(1)), 1e3).k(s), rtol=1e-8)
    crossed = integrate(Model(Grow(1, "min(k, 4)")), 1e3)
    s, plain = lines.degrees_by_lines(lambda k, masses: share(np.minimum(k, 4), masses), 1e3, 300)
    np.testing.assert_allclose(crossed.k(s), plain, rtol=0.02)
    assert ["corner" in str(solution) for solution in (unreached, crossed)] == [False, True]


def test_a_site_without_links_loses_none():
    model = Model(Rewire(5, "site", "age**-2"), Grow(1, "age**-2"))
    k = integrate(model, 1e3, closure="asymptotic", rtol=1e-6).k(np.geomspace(1, 500, 20))
    assert 0 < k.min() < 0.01


def test_a_weight_of_zero_for_all_sites_makes_the_choice_uniform():
    s = np.geomspace(4, 50, 9)
    k = integrate(Model(Grow(1, "max(k - 20, 0)")), 50).k(s)
    np.testing.assert_allclose(k, 1 + np.log(50 / s), rtol=1e-8)


def test_a_lone_first_site_gets_the_first_link():
    lone = integrate_links(
        models.barabasi_albert(initial={"sites": 1, "links": []}), 101, closure="asymptotic"
    )
    assert lone.k(1, [1, 2, 101]) == pytest.approx([0, 1, 10], rel=1e-6)
    assert lone.n(1, 1, [1, 2]) == pytest.approx([0, 0.5])


def test_newborn_sites_of_zero_weight_never_gain():
    solution = integrate(Model(AddLinks(1), Grow(0)), 1e6, closure="distinct")
    assert solution.k([1, 3, 1e5]) == pytest.approx([1e6 - 1, 0, 0], rel=1e-8)
