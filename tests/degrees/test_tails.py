"""The kind of tail, for numbers and as conditions on parameters."""

import math

import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import Eq, oo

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
from continuum.model import K, parse
from continuum.numeric.stationary import long_time
from continuum.symbolic.growth import Growth, growth

POWER, STRETCHED, EXPONENTIAL = "power law", "stretched exponential", "exponential"
CUT_OFF, CONDENSATE = "cut off", "condensate"
a, alpha, c, u = sympy.symbols("a alpha c u")
half = sympy.S.Half


@pytest.mark.parametrize(
    ("weight", "term"),
    [
        ("k + 5*sqrt(k)", (1, 1, 0)),
        ("3*k/log(2 + k)**2", (3, 1, -2)),
        ("k/(1 + k/50)", (50, 0, 0)),
        ("min(k, 7)", (7, 0, 0)),
        ("max(10 - k, 0)", (0, -oo, 0)),
        ("max(10 - k, 1/k)", (1, -1, 0)),
        ("k*atan(k)", (sympy.pi / 2, 1, 0)),
        ("k**2*atan(3/k)", (3, 1, 0)),
        ("k**5*exp(-k/9)", (1, -oo, 0)),
        ("2**k", (1, oo, 0)),
        ("k*exp(1/k)", (1, 1, 0)),
        ("sqrt(k + 1) - sqrt(k)", (half, -half, 0)),
        ("log(1 + exp(k))", (1, 1, 0)),
        ("k - min(k, 3) - max(k - 5, 0)", (2, 0, 0)),
    ],
)
def test_leading_terms(weight, term):
    assert growth(parse(weight), K) == Growth(*term)


@pytest.mark.parametrize(
    ("model", "regimes"),
    [
        (models.decaying(), {POWER: c > -half, STRETCHED: Eq(c, -half), EXPONENTIAL: c < -half}),
        (models.mixed(), {POWER: u < 1, EXPONENTIAL: Eq(u, 1)}),
        (models.aging(), {POWER: alpha < 1, EXPONENTIAL: alpha >= 1}),
        (
            models.nonlinear(),
            {
                POWER: Eq(a, 1),
                STRETCHED: (a > 0) & (a < 1),
                EXPONENTIAL: Eq(a, 0),
                CUT_OFF: a < 0,
                CONDENSATE: a > 1,
            },
        ),
    ],
    ids=["decaying", "mixed", "aging", "nonlinear"],
)
def test_regimes(model, regimes):
    assert long_time(model).tail is None
    assert dict(long_time(model).regimes) == regimes


@pytest.mark.parametrize(
    ("model", "grid"),
    [
        (Model(Grow(1, "k**a * age**-alpha")), {"a": [-1, 0, 0.5, 1, 2], "alpha": [-1, 1, 3]}),
        (models.albert_barabasi(0, m=2, loser="site"), {"q": [0.2, 0.6, 0.7]}),
        (models.decaying(m="m"), {"c": [-0.5, -1, -1.5], "m": [2, 3]}),
        (Model(Grow(1, "k**a * fitness"), fitness=stats.pareto(2)), {"a": [0, 0.5, 1]}),
    ],
)
def test_regimes_agree_with_numbers(model, grid):
    regimes = long_time(model).regimes
    for values in np.stack(np.meshgrid(*grid.values()), axis=-1).reshape(-1, len(grid)):
        point = dict(zip(grid, map(parse, values.tolist()), strict=True))
        holding = [tail for tail, condition in regimes if condition.subs(point)]
        assert holding == [long_time(model.bind(**point)).tail]


@pytest.mark.parametrize(
    ("rules", "tail"),
    [
        ([Grow(1, "k + sqrt(k)")], POWER),
        ([AddLinks(0.5, ("sqrt(k)", 1)), Grow(1)], POWER),
        ([RemoveSites(0.1), Grow(2, "k*sqrt(age)")], POWER),
        ([Grow(1, "sqrt(k)")], STRETCHED),
        ([Grow(1, "sqrt(k/age)")], STRETCHED),
        ([RemoveLinks(0.5), Grow(1)], STRETCHED),
        ([Rewire(1, "site", "sqrt(k)"), Grow(2, 1)], STRETCHED),
        ([Grow(1, "k/(1 + k/50)")], EXPONENTIAL),
        ([Grow(1, "k/age")], EXPONENTIAL),
        ([Grow(6, "max(10 - k, 0)")], EXPONENTIAL),
        ([RemoveLinks(1.5), Grow(2, "k + sqrt(k)")], EXPONENTIAL),
        ([Grow(1, "1/k")], CUT_OFF),
        ([RemoveLinks(0.5), Grow(2, "sqrt(k)")], CUT_OFF),
        ([RemoveSites(0.5), Grow(2, 1)], CUT_OFF),
    ],
    ids=repr,
)
def test_the_distribution_has_the_tail_that_is_named(rules, tail):
    limit = long_time(model := Model(*rules))
    near, far = degree_distribution(model).logpmf([10**8, 10**9])
    assert limit.tail == tail
    if tail == POWER:
        assert (near - far) / math.log(10) == pytest.approx(float(limit.gamma), abs=2e-3)
        return
    assert limit.gamma is None
    stretch = math.log10(far / near)
    low, high = {STRETCHED: (0.49, 0.51), EXPONENTIAL: (0.999, 1.001), CUT_OFF: (1.01, 2)}[tail]
    assert low < stretch < high


@pytest.mark.parametrize(
    ("model", "share"),
    [
        (models.nonlinear(1.5), 1 / 2),
        (models.attractiveness(-2, 2), 1 / 2),
        (Model(Grow(1, "k*log(1 + k)")), 1 / 2),
        (Model(Grow(1, "exp(age)")), 1 / 2),
        (models.fitness(fitness=stats.expon()), 1 / 2),
        (Model(Grow(1, "fitness"), fitness=stats.pareto(0.5)), 1 / 2),
        (Model(AddLinks(1), Grow(0)), 1),
        (models.albert_barabasi(0, 0.7, 2, "site"), 1),
        # The hub gets 0.1 ends a step, and its share of Grow: h = 0.1 + h/2.2, of 2.2 in all.
        (Model(AddLinks(0.1, ("k**2", 1)), Grow(1)), 1 / 12),
    ],
    ids=repr,
)
def test_condensates(model, share):
    limit, p = long_time(model), degree_distribution(model)
    assert (limit.tail, limit.gamma, limit.beta) == (CONDENSATE, None, 1)
    assert f"{100 * share:.4g}%" in limit.notes[0]
    degrees = np.arange(10**5)
    assert p.pmf(degrees) @ degrees == pytest.approx(p.mean(), abs=1e-4)


def test_a_condensate_takes_its_share_of_an_almost_linear_weight():
    model = Model(AddLinks(0.1, ("k**2", 1)), Grow(1, "k + sqrt(k)"))
    p, degrees = degree_distribution(model), np.arange(10**5)
    hub = 2.2 - p.pmf(degrees) @ degrees
    mean_weight = p.pmf(degrees) @ (degrees + np.sqrt(degrees)) + hub
    assert float(long_time(model).constants["mu2"]) == pytest.approx(mean_weight, rel=1e-8)
    assert hub == pytest.approx(0.1 + hub / mean_weight, rel=1e-7)


@pytest.mark.parametrize(
    ("law", "tail"),
    [
        (stats.lognorm(1), "lognormal"),
        (stats.lognorm(0.1, loc=5), "lognormal"),
        (stats.weibull_min(0.3), STRETCHED),
        (stats.gamma(100), STRETCHED),
        (stats.halfnorm(100), STRETCHED),
        (stats.lomax(30), POWER),
        (stats.invgamma(3), POWER),
    ],
)
def test_an_unbounded_fitness_lends_its_tail(law, tail):
    assert long_time(Model(Grow(1, "fitness"), fitness=law)).tail == tail


def test_a_weight_just_short_of_linear_has_a_lognormal_tail():
    # ln P(K > k) = −Σ μ ln(j)/j, which tends to −μ ln²(k)/2.
    p = degree_distribution(model := Model(Grow(1, "k/log(1 + k)")))
    far, near = np.log(p.sf([10**7, 10**6]))
    expected = float(long_time(model).constants["mu"]) / 2 * (49 - 36) * math.log(10) ** 2
    assert (p.tail, near - far) == ("lognormal", pytest.approx(expected, rel=1e-4))
    assert long_time(Model(RemoveLinks(0.5), Grow(1, "k/log(2 + k)"))).tail == CUT_OFF


@pytest.mark.parametrize(
    ("law", "tail"),
    [
        (stats.uniform(), "lognormal"),
        (stats.halfnorm(), "lognormal"),
        (stats.poisson(2, loc=1), "lognormal"),
        (stats.geom(0.5), POWER),
        (stats.weibull_min(0.5), CONDENSATE),
        (stats.lognorm(0.5), CONDENSATE),
    ],
)
def test_a_fitness_can_make_up_for_a_logarithm(law, tail):
    assert long_time(Model(Grow(2, "k*fitness/log(k)"), fitness=law)).tail == tail


@pytest.mark.parametrize("rules", [[], [AddLinks(0.3)], [RemoveLinks(0.3)]], ids=repr)
def test_the_power_law_of_an_exponential_fitness_against_a_logarithm(rules):
    model = Model(*rules, Grow(1, "k*fitness/log(k + 2)"), fitness=stats.expon())
    logs = np.log(degrees := [10**8, 10**11, 10**14])
    # The saddle over the fitness leaves a power of ln k beside the power of k.
    design = np.transpose([-logs, np.log(logs), logs**0])
    gamma = np.linalg.solve(design, degree_distribution(model).logpmf(degrees))[0]
    assert float(long_time(model).gamma) == pytest.approx(gamma, abs=0.01)


def test_a_power_law_from_the_fitness_alone():
    model = Model(Grow(1, "fitness*sqrt(k)"), fitness=stats.pareto(4))
    assert long_time(model).gamma == 3
    near, far = degree_distribution(model).logpmf([10**8, 10**9])
    assert (near - far) / math.log(10) == pytest.approx(3, abs=1e-3)


@pytest.mark.parametrize(("weight", "index"), [("fitness", 1.05), ("fitness*sqrt(k)", 2.2)])
def test_a_fitness_just_short_of_condensing(weight, index):
    model = Model(Grow(1, weight), fitness=stats.pareto(index))
    constant = float(long_time(model).constants["C"])
    if weight == "fitness":
        assert constant == pytest.approx(index / (index - 1), rel=1e-8)
    # The share above k is a pure power by k = 10⁹, so the rest of the mean is one integral.
    p, degrees = degree_distribution(model), np.geomspace(1000, 10**9, 2000).round()
    rest = 10**9 * p.sf(10**9) / (float(long_time(model).gamma) - 2)
    mean = p.sf(np.arange(1000)).sum() + np.trapezoid(p.sf(degrees), degrees) + rest
    assert mean == pytest.approx(2, abs=1e-3)


def test_no_site_passes_an_isolated_zero():
    p = degree_distribution(model := Model(Grow(1, "(k - 3)**2")))
    # P(1) = μ/(μ + 4) and P(3) = P(2)/μ, and the mean is 2 at P(1) = P(3), or μ² + μ = 4.
    mu = (math.sqrt(17) - 1) / 2
    end = mu / (mu + 4)
    assert p.tail == CUT_OFF
    assert p.pmf([1, 2, 3, 4]) == pytest.approx([end, 1 - 2 * end, end, 0], abs=1e-10)
    assert long_time(model.replace(initial=[(0, x) for x in range(1, 5)])).tail == CONDENSATE
    assert long_time(Model(Grow(2, "(k - 9)**2"), multilinks=True)).tail == CONDENSATE


def test_at_the_threshold_nothing_condenses():
    # With the density 2(1 − η), the mean of η/(1 − η) is exactly 1.
    limit = long_time(models.fitness(fitness=stats.beta(1, 2)))
    assert (limit.tail, float(limit.gamma)) == (POWER, pytest.approx(2))


def test_an_assumed_sign_is_named():
    assert [str(given) for given in long_time(Model(Grow(1, "exp(a*k)"))).given] == ["a > 0"]
    assert not long_time(models.nonlinear()).given


def test_rewiring_without_links():
    p = degree_distribution(Model(Rewire(1, "site"), Grow(0)))
    assert (p.pmf(0), p.tail, p.expr.subs(K, 0)) == (1, CUT_OFF, 1)


def test_the_fittest_site_need_not_have_the_largest_fitness():
    limit = long_time(Model(Grow(1, "k*fitness*(1 - fitness)"), fitness=stats.uniform()))
    assert float(limit.beta) == pytest.approx(float(1 / (4 * limit.constants["C"])), rel=1e-7)


@pytest.mark.parametrize(
    ("weight", "tail", "gamma"),
    [("k1*k2", CUT_OFF, None), ("k1 + k2", CUT_OFF, None), ("1/(k1*k2)", POWER, 2.5)],
)
def test_removal_by_a_link_weight(weight, tail, gamma):
    limit = long_time(Model(RemoveLinks(0.5, weight), Grow(2)))
    assert limit.tail == tail
    assert limit.gamma == (gamma and sympy.Rational(gamma))


@pytest.mark.parametrize(
    "rules",
    [
        [RemoveLinks(0.3, "1/k1 + 1/k2"), Grow(2)],
        [RemoveLinks(0.3, "min(k1, k2)"), Grow(2, "k + sqrt(k)")],
    ],
    ids=repr,
)
def test_a_link_weight_that_levels_off_gives_numbers(rules):
    limit = long_time(model := Model(*rules, multilinks=True))
    near, far = degree_distribution(model).logpmf([10**8, 10**9])
    assert limit.tail == POWER
    assert (near - far) / math.log(10) == pytest.approx(float(limit.gamma), abs=0.01)


def test_constants_avoid_the_names_of_parameters():
    limit = long_time(Model(Grow(1, "k*age**-beta")))
    assert limit.gamma == 1 + 1 / sympy.Symbol("beta_0")
