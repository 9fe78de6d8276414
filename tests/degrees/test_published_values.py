"""Published numbers and self-consistency equations, each from the rules alone."""

import mpmath
import pytest
import sympy
from scipy import integrate, stats

from continuum import AddLinks, Grow, Model, RemoveLinks, RemoveSites, degree_distribution, models
from continuum.numeric.stationary import long_time

SEVEN_DIGITS = {"abs": 5e-8}


@pytest.mark.parametrize(
    ("model", "degree", "expected"),
    [
        (models.attractiveness(1, 2), 2, 0.4545455),
        (models.attractiveness(1, 2), 3, 0.2097902),
        (models.nonlinear(0.5), 1, 0.5703081),
        (models.aging(0.5), 1, 0.5794216),
        (models.fitness(), 1, 0.7354482),
        (models.mixed(0.5), 1, 0.5714286),
        (models.site_removal(0.5, 2), 0, 0.0864345),
        (models.site_removal(0.5, 2), 2, 0.3889552),
        (models.albert_barabasi(0.3, 0, 2), 2, 0.3191077),
        (models.callaway(0.1), 0, 0.8333333),
    ],
    ids=repr,
)
def test_probabilities(model, degree, expected):
    assert degree_distribution(model).pmf(degree) == pytest.approx(expected, **SEVEN_DIGITS)


@pytest.mark.parametrize(
    ("model", "name", "expected"),
    [
        (models.nonlinear(0.5), "mu", 1.327249),
        (models.aging(0.5), "beta", 0.3036718),
        (models.aging(-0.5), "beta", 0.6231509),
        (models.fitness(), "C", 1.255001),
        (models.fitness(3), "C", 1.255001),
    ],
    ids=repr,
)
def test_roots(model, name, expected):
    digits = 5e-7 if expected > 1 else 5e-8
    assert float(long_time(model).constants[name]) == pytest.approx(expected, abs=digits)


@pytest.mark.parametrize(
    ("model", "gamma"),
    [
        (models.albert_barabasi(0.3, 0, 2), "3.35"),
        (models.albert_barabasi(0, 0.4, 2, "site"), "2.5"),
        (models.albert_barabasi(0, 0.4, 2, "link"), "4"),
        (models.chung_lu(0.5, 0.3, 0.1, 0.1), "2.75"),
        (models.site_removal(0.5, 2), "5"),
    ],
    ids=repr,
)
def test_gamma_is_also_the_slope_of_the_distribution(model, gamma):
    assert long_time(model).gamma == sympy.Rational(gamma)
    near, far = degree_distribution(model).logpmf([10**8, 10**9])
    assert (near - far) / mpmath.log(10) == pytest.approx(float(gamma), abs=1e-6)


def test_one_event_a_step_has_the_same_limit():
    rules = AddLinks(0.3, (1, "k + 1"), links=2), Grow(2, "k + 1", rate=0.7)
    extended = Model(*rules, schedule="single")
    assert long_time(extended).gamma == sympy.Rational("3.35")
    assert degree_distribution(extended).pmf(2) == pytest.approx(0.3191077, **SEVEN_DIGITS)
    rules = AddLinks(0.3, links=3), RemoveSites(0.1), RemoveLinks(0.1, links=3), Grow(3, rate=0.5)
    assert long_time(Model(*rules, schedule="single")).gamma == sympy.Rational("2.75")


def test_the_root_solves_the_equation_that_is_shown():
    limit = long_time(Model(RemoveSites(0.2), Grow(2, "k*age")))
    shown = dict(limit.equations)["self-consistency"]
    integrand = sympy.lambdify(sympy.Symbol("x"), shown.lhs.function.subs(limit.constants).doit())
    assert integrate.quad(integrand, 0, 1)[0] == pytest.approx(float(shown.rhs), rel=1e-6)


def test_the_equations_are_the_published_ones():
    k, a, mu, j, x, z, alpha, beta, eta, C = sympy.symbols("k a mu j x z alpha beta fitness C")
    growth = sympy.exp(beta * sympy.Integral(1 / (z * (1 - z) ** alpha), (z, x, 1)))
    aging = dict(long_time(models.aging()).equations)["self-consistency"]
    assert aging.args == (sympy.Integral(growth, (x, 0, 1)), 2)
    fitness = long_time(models.fitness())
    expected = (sympy.Integral(eta / (C - eta), (eta, 0, 1)), 1)
    assert dict(fitness.equations)["self-consistency"].args == expected
    assert fitness.beta_by_fitness.subs(eta, 0.5) == pytest.approx(0.5 / 1.255001)
    published = mu / k**a * sympy.Product(1 / (1 + mu / j**a), (j, 1, k))
    difference = degree_distribution(models.nonlinear()).expr - published
    assert sympy.factor(difference.subs(k, 3).doit().subs(a, 2)) == 0


def test_the_product_form_takes_its_root():
    p = degree_distribution(Model(Grow(2, "log(1 + k)"), Grow(1, "sqrt(k)")))
    for degree in (1, 2, 9):
        assert float(p.expr.subs("k", degree).doit()) == pytest.approx(p.pmf(degree), rel=1e-9)


def test_two_fitnesses_have_a_quadratic_root():
    limit = long_time(models.fitness(fitness={"values": [1, 2], "probabilities": [0.5, 0.5]}))
    root = (9 + 17**0.5) / 4
    assert float(limit.constants["C"]) == pytest.approx(root, rel=1e-10)
    assert float(limit.gamma) == pytest.approx(1 + root / 2, rel=1e-10)


@pytest.mark.parametrize("theta", [1.1, 2, 5])
def test_condensate_of_the_fittest(theta):
    # With the density (θ+1)(1−η)^θ, the finite degrees take ⟨η/(1−η)⟩ = 1/θ of the new links.
    p = degree_distribution(models.fitness(fitness=stats.beta(1, theta + 1)))
    assert p.tail == "condensate"
    assert p.mean() == pytest.approx(1 + 1 / theta, abs=1e-9)
    assert f"{50 * (1 - 1 / theta):.4g}%" in repr(p)
    assert "finite degrees" in repr(p)


def test_no_condensate_just_short_of_the_threshold():
    limit = long_time(models.fitness(fitness=stats.beta(1, 1.9)))
    assert limit.tail == "power law"
    assert 2 < limit.gamma < 2.05
