"""Each symbolic exponent and tail, inside its printed condition, against the bound model."""

import numpy as np
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats

from continuum import (
    AddLinks,
    Grow,
    Model,
    ModelError,
    RemoveLinks,
    RemoveSites,
    Rewire,
    SolverError,
    derive,
    integrate,
    models,
)
from continuum.model import FITNESS, evaluate, parse
from continuum.model.expressions import substitute
from continuum.numeric.stationary import long_time
from continuum.symbolic.stationary.site import site_rates

a, c, C = sympy.symbols("a c C")
DEGREE_FACTORS = [
    *("k", "k", "1", "k + 1", "sqrt(k)", "k + sqrt(k)", "k/log(2 + k)", "k**2"),
    *("k + a", "a*k + 1", "k**a", "(k + 1)**a", "k + (k + 1)**a", "a*k + sqrt(k)", "k/(1 + a*k)"),
    *("min(k, a)", "min(2*(k + 1)**a, 3*k)", "max(4*a - k, 0)", "k + (a - 1)*max(2 - k, 0)"),
]
AGE_FACTORS = ["age**-b", "(age + 1)**b", "exp(-b*age)", "1/sqrt(age)"]
FITNESS_FACTORS = [
    *("fitness", "fitness**b", "1 + (b - 1)*fitness", "exp(-b*fitness)", "1/(b + fitness)"),
    *("(fitness - b)**2", "fitness/(1 + fitness**2)", "log(1 + fitness)**b"),
]
LAWS = [
    stats.uniform(),
    stats.beta(1, 3),
    stats.bernoulli(0.5),
    {"values": [1, 2, 4], "probabilities": [0.5, 0.25, 0.25]},
    stats.pareto(6),
    stats.expon(),
    stats.lognorm(0.5),
]
halves = st.sampled_from(["-1", "-1/2", "0", "1/3", "1/2", "1", "3/2", "2", "3"])
points = st.fixed_dictionaries(
    {
        "a": halves,
        "b": halves,
        "c": st.sampled_from(["0", "1/3", "2"]),
        "r": st.sampled_from(["0", "1/5", "4/5"]),
        "m": st.sampled_from(["0", "1", "2", "3"]),
    }
)


@st.composite
def families(draw):
    degree, other = st.sampled_from(DEGREE_FACTORS), st.sampled_from(AGE_FACTORS + FITNESS_FACTORS)
    weights = degree | st.builds("({})*({})".format, degree, other)
    gains = [
        st.builds(AddLinks, st.just("c"), st.tuples(degree, st.sampled_from(["k", "1"]))),
        st.builds(Rewire, st.just("c"), st.sampled_from(["link", "site"]), degree),
        st.builds(Grow, st.sampled_from([0, 2]), degree),
    ]
    losses = [RemoveLinks("r"), RemoveSites("r"), RemoveSites(0.3), RemoveLinks(0.75)]
    rules = [
        *draw(st.lists(st.one_of(gains), max_size=1)),
        *draw(st.lists(st.sampled_from(losses), max_size=1)),
        Grow(draw(st.sampled_from([1, 2, "m"])), draw(weights)),
    ]
    uses_fitness = any(FITNESS in rule.symbols for rule in rules)
    try:
        return Model(*rules, fitness=draw(st.sampled_from(LAWS)) if uses_fitness else None)
    except ModelError:
        assume(False)


def unknowns(family, model, point):
    """Return the values that the bound model gives to the unknowns of a symbolic one."""
    roots = {sympy.Symbol(name): root for name, root in long_time(model).constants.items()}
    bound = {gain.weight: gain for gain in site_rates(model).gains}
    values = {sympy.Symbol("P_0"): roots.get(sympy.Symbol("P_0"), sympy.S.Zero)}
    values[sympy.Symbol("overflow")] = sympy.S(int("fill up" in str(long_time(model).notes)))
    for gain in site_rates(family).unknown:
        rate, same = gain.rate.subs(point), bound.get(substitute(gain.weight, point))
        # A gain that no hub shares in has no finite constant.
        value = same.constant.subs(roots) * same.rate / rate if same and rate else sympy.oo
        (name,) = gain.constant.free_symbols
        values[name] = value if gain.constant == name else 1 / value
    if (by_fitness := long_time(model).beta_by_fitness) is not None:
        law = model.fitness
        fitnesses = law.atoms[0] if law.atoms else law.distribution.ppf(np.linspace(0, 1, 10**5))
        best = np.nanargmax(evaluate(by_fitness, fitness=fitnesses.clip(max=1e100)))
        values[sympy.Symbol("eta_max")] = sympy.Float(fitnesses.clip(max=1e100)[best])
    return values


def check(family, point):
    """Hold a family's derivation to that of one member, and return whether it claimed anything."""
    point = {name: parse(point[name]) for name in family.parameters}
    try:
        bound = derive(model := family.bind(**point))
    except (ModelError, SolverError):
        return False
    general = derive(family)
    roots = unknowns(family, model, point)

    def at(expression):
        return expression.subs(point).subs(roots)

    def holds(condition):
        return at(condition.replace(lambda x: x.is_Relational, decided)) == sympy.true

    def decided(relation):
        """Return a relation's truth. The roots have 11 digits, so 9 equal ones are a tie."""
        gap = at(relation.lhs - relation.rhs)
        gap = gap.evalf(12) if gap.has(sympy.Integral) else gap
        if gap.has(sympy.nan, sympy.zoo):
            return sympy.false
        return relation.func(0 if gap.is_Float and abs(gap) < 1e-9 else gap, 0)

    tails = [tail for tail, condition in general.regimes if holds(condition)]
    assert tails in ([], [bound.tail])
    claimed = [name for name, condition in general.conditions.items() if holds(condition)]
    for name in claimed:
        assert tails
        assert float(at(getattr(general, name))) == pytest.approx(
            float(getattr(bound, name)), rel=1e-6, abs=1e-8
        )
    assert ("gamma" in claimed) == (tails == ["power law"])
    return bool(claimed)


@settings(max_examples=25)
@given(families(), st.lists(points, min_size=3, max_size=3))
def test_symbolic_results_hold_for_the_bound_model(family, some_points):
    assume(family.parameters and sum(check(family, point) for point in some_points))


@pytest.mark.parametrize(
    ("family", "name", "values"),
    [
        (Model(Grow(1, "k*(1 + (a - 1)*fitness)"), fitness=LAWS[2]), "a", ["1/2", 1, 2]),
        (Model(Grow(1, "sqrt(k)*fitness**a"), fitness=stats.pareto(6)), "a", [-1, 0, 1, 2, 3]),
        (Model(Grow(1, "sqrt(k)*fitness**a"), fitness=stats.lognorm(1)), "a", [-1, 0, 1]),
        (Model(Grow(1, "k*fitness**a"), fitness=stats.uniform()), "a", [-1, 0, 2]),
        (Model(Grow(1, "k*exp(-fitness/a)"), fitness=stats.expon()), "a", ["1/2", 3]),
        (Model(AddLinks("c"), Grow(1, "sqrt(k)")), "c", [0, 1]),
        (Model(AddLinks("c", ("k**2", 1)), Grow(1)), "c", [0, 1]),
        (Model(AddLinks("c", (1, 1)), AddLinks(1), Grow(0)), "c", [1]),
        (Model(RemoveLinks("r"), Grow(2, "sqrt(k)")), "r", [0, 1]),
        (Model(RemoveLinks("r"), Grow(2, "k + 1")), "r", [0, "1/2"]),
        (Model(RemoveLinks("r", "k1*k2"), Grow(2)), "r", [0, 1]),
        (Model(Rewire("c", "site", "k + sqrt(k)"), Grow(1)), "c", [0, "1/3", 3]),
        (Model(Grow(2, "max(a - k, 0)")), "a", [3, 4, 9]),
        (models.aging(), "alpha", [-1, 0, "1/2", 1, 2]),
    ],
    ids=repr,
)
def test_a_parameter_decides(family, name, values):
    assert all(check(family, {name: value}) for value in values)


def test_a_condition_holds_where_its_constant_is_infinite():
    family = Model(AddLinks("c", ("k + (k + 1)**a", 1)), RemoveLinks("r"), Grow(2))
    assert check(family, {"a": "1/3", "c": 0, "r": 0})


def test_the_fittest_sites_depend_on_the_parameter():
    assert long_time(Model(Grow(1, "k*(1 + (a - 1)*fitness)"), fitness=LAWS[2])).gamma == (
        1 + C / sympy.Max(1, a)
    )
    assert derive(Model(Grow(1, "sqrt(k)*fitness**a"), fitness=stats.pareto(6))).gamma == 1 + 3 / a
    unknown = derive(Model(Grow(1, "k/(1 + (fitness - a)**2)"), fitness=stats.uniform()))
    assert unknown.gamma.has(sympy.Symbol("eta_max"))
    assert any(note.startswith("eta_max is") for note in unknown.notes)


def test_a_rate_of_zero_has_its_own_regime():
    regimes = derive(Model(AddLinks("c"), Grow(1, "sqrt(k)"))).regimes
    assert dict(regimes) == {"power law": c > 0, "stretched exponential": sympy.Eq(c, 0)}


def test_each_case_keeps_only_the_conditions_that_it_needs():
    text = " ".join(str(derive(Model(AddLinks("c"), Grow(1, "k**a")))).split())
    assert "β = c/(1+c) for a < 1, c > 0 β = 0 for a < 1, c = 0 γ" in text


@pytest.mark.parametrize(
    ("rules", "fades"),
    [
        ([RemoveSites(0.3), Grow(2, 1)], False),
        ([RemoveLinks(1.5), Grow(2, "k + 1")], False),
        ([RemoveLinks(1.5), Grow(2, "k + sqrt(k)")], False),
        ([RemoveLinks(1.5), Grow(2)], True),
        ([RemoveLinks(0.5), Grow(2, "k/age**2")], True),
    ],
    ids=repr,
)
def test_beta_is_the_slope_of_the_oldest_degrees(rules, fades):
    beta = float(derive(model := Model(*rules)).beta)
    older, younger = integrate(model, 1e16, closure="asymptotic").k([1e5, 1e6])
    assert np.log10(older / younger) == pytest.approx(beta, abs=1e-3)
    assert (beta < 0) == fades
