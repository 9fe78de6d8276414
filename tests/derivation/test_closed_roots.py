"""Self-consistency equations in closed form, against published roots and the numeric solver."""

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from continuum import AddLinks, Grow, Model, RemoveLinks, RemoveSites, derive, models
from continuum.derivation.tails import closed_limit
from continuum.numeric.stationary import long_time

a, A, T = sympy.symbols("a A T")
COIN = stats.bernoulli(0.5)


@pytest.mark.parametrize(
    "weight",
    ["k + (a - 1)*max(2 - k, 0)", "k*a**max(2 - k, 0)", "a + (k - a)*min(k - 1, 1)"],
)
def test_a_changed_first_weight(weight):
    model = Model(Grow(1, weight))
    assert sympy.expand(derive(model).gamma - (3 + sympy.sqrt(1 + 8 * a)) / 2) == 0
    assert derive(model.bind(a=3)).gamma == 4
    assert sympy.expand(derive(model.bind(a=2)).gamma - (3 + sympy.sqrt(17)) / 2) == 0
    assert derive(model).conditions["gamma"] == (a > 0)


@pytest.mark.parametrize(
    ("weight", "law"),
    [
        ("k*(1 + (a - 1)*fitness)", COIN),
        ("k*a**fitness", COIN),
        ("k*a**(fitness - 1)", stats.randint(1, 3)),
    ],
)
def test_two_fitnesses(weight, law):
    derivation = derive(Model(Grow("m", weight), fitness=law))
    # ⟨η/(C − η)⟩ = 1 is 2C² − 3(1 + a)C + 4a = 0.
    constant = sympy.Max(1, a) / derivation.beta
    for value in (sympy.Rational(1, 3), 2, 7):
        residual = (2 * constant**2 - 3 * (1 + a) * constant + 4 * a).subs(a, value)
        assert sympy.simplify(residual) == 0
    assert float(derivation.gamma.subs(a, 2)) == pytest.approx(2.6403882, abs=5e-8)
    assert not derive(derivation.model.bind(a=2, m=1)).gamma.has(sympy.Float)


def test_a_uniform_fitness_has_its_root_by_lambert():
    beta = derive(models.fitness()).beta
    assert beta.has(sympy.LambertW)
    assert 1 / float(beta) == pytest.approx(1.255001, abs=5e-7)


@pytest.mark.parametrize("law", [stats.beta(2, 1), stats.triang(1)])
def test_the_temperature_of_the_bose_gas(law):
    derivation = derive(Model(Grow(1, "k*exp(-fitness/T)"), fitness=law))
    (boundary,) = derivation.boundaries
    assert (boundary.equation.lhs, boundary.tails) == (T, ("condensate", "power law"))
    assert float(boundary.equation.rhs) == pytest.approx(0.7117163, abs=5e-8)
    assert [dict(derivation.regimes)["condensate"].subs(T, x) for x in (0.71, 0.72)] == [
        True,
        False,
    ]


def test_a_threshold_with_unbounded_energies():
    model = Model(Grow(1, "k*exp(-fitness/T)"), fitness=stats.gamma(2))
    # ∫ ε e^−ε/(e^(ε/T) − 1) dε = T² ψ′(1 + T).
    expected = mpmath.findroot(lambda x: x**2 * mpmath.psi(1, 1 + x) - 1, 1.4)
    assert float(derive(model).boundaries[0].equation.rhs) == pytest.approx(float(expected), 1e-7)


def test_a_threshold_in_closed_form():
    # At C = 1 the finite degrees take (1 + A) ∫ 3(1 − η) η dη = (1 + A)/2 of the ends.
    derivation = derive(Model(Grow(1, "(k + A)*fitness"), fitness=stats.beta(1, 3)))
    assert dict(derivation.regimes)["power law"] == (A > 1)


@pytest.mark.parametrize("weight", ["k*exp(-fitness/a)", "k*fitness**a"])
def test_sites_that_crowd_at_the_top_never_condense(weight):
    regimes = derive(Model(Grow(1, weight), fitness=stats.uniform())).regimes
    assert all(dict(regimes)["power law"].subs(a, x) for x in (1e-3, 1, 1e3))


FAMILIES = [
    Model(Grow("m", "k + (a - m)*max(m + 1 - k, 0)")),
    Model(Grow(1, "k + a*max(3 - k, 0)")),
    Model(AddLinks("r"), Grow(1, "k + (a - 1)*max(2 - k, 0)")),
    Model(Grow(1, "k + (a - 1)*max(2 - k, 0)"), Grow(2, "k + (a - 1)*max(2 - k, 0)")),
    Model(RemoveLinks("r"), Grow("m", "k*a**fitness"), fitness=stats.bernoulli(0.25)),
    Model(RemoveSites("r"), Grow(2, "(k + a)*(1 + fitness)"), fitness=COIN),
    Model(Grow("m", "k*(1 + a*fitness)"), fitness=stats.binom(2, 0.5)),
    Model(AddLinks("r", ("1 + fitness", 1)), Grow(1, "k*(1 + fitness)"), fitness=COIN),
    Model(Grow("m", "k*fitness"), fitness=stats.uniform(0, 3)),
]


@pytest.mark.parametrize("family", FAMILIES, ids=repr)
@settings(max_examples=3)
@given(st.integers(1, 400), st.integers(1, 90), st.integers(1, 4))
def test_the_closed_root_is_the_numeric_one(family, a, r, m):
    values = {"a": sympy.Rational(a, 40), "r": sympy.Rational(r, 100), "m": m}
    point = {name: values[name] for name in family.parameters}
    general, numeric = closed_limit(family, "k"), long_time(family.bind(**point))
    assert general.gamma.free_symbols <= set(map(sympy.Symbol, point))
    tails = [tail for tail, when in general.regimes if when.subs(point)] or [general.tail]
    assert tails == [numeric.tail]
    assert float(general.beta.subs(point)) == pytest.approx(float(numeric.beta), abs=1e-8)


def test_a_root_beyond_radicals_keeps_its_polynomial():
    model = Model(Grow(1, "k + 2*max(5 - k, 0)"))
    (polynomial,) = (step.equation.lhs for step in derive(model).steps if step.name == "polynomial")
    largest = sympy.Poly(polynomial).real_roots()[-1]
    assert float(derive(model).gamma) == pytest.approx(1 + float(largest), rel=1e-9)
