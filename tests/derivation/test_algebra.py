"""Factors, ranges and signs, against SymPy's own factoring and against values at points."""

import itertools
import operator

import pytest
import sympy
from hypothesis import example, given, settings
from hypothesis import strategies as st

from continuum import SolverError
from continuum.symbolic.budget import TooLong, within
from continuum.symbolic.derivation.step import prove
from continuum.symbolic.parameters.ranges import as_ranges
from continuum.symbolic.parameters.signs import sign_of
from continuum.symbolic.polynomials import factors

a, b, c = sympy.symbols("a b c")
HALVES = [sympy.Rational(n, 2) for n in range(-3, 4)]
POINTS = [{a: x, b: y} for x, y in itertools.product(HALVES, repeat=2)]

atoms = st.sampled_from([a, b, c, a - b, 1 + a * b, a**2 + b**2, 1 - c, *HALVES[:3]])
fractions = st.recursive(
    atoms,
    lambda parts: (
        st.builds(operator.add, parts, parts)
        | st.builds(operator.mul, parts, parts).map(sympy.expand)
        | st.builds(operator.truediv, parts, atoms)
    ),
    max_leaves=6,
)


@settings(max_examples=60)
@given(fractions)
@example(sympy.expand((a - b) ** 2 * (a + b) * (a * c + 1) * (c**2 + 1) * 6 * c))
@example(1 / (a - b) - (a + b) / (a**2 - b**2))
def test_the_factors_are_those_of_sympy(fraction):
    number, powers = factors(fraction)
    assert sympy.cancel(number * sympy.Mul(*(x**n for x, n in powers)) - fraction) == 0
    theirs = (sympy.factor_list(x)[1] for x in sympy.cancel(fraction).as_numer_denom())
    assert sorted(abs(n) for _, n in powers) == sorted(n for part in theirs for _, n in part)


def test_a_wrong_solution_is_not_proved():
    prove("equation", 1 / (c + sympy.sqrt(2)) - (c - sympy.sqrt(2)) / (c**2 - 2))
    with pytest.raises(SolverError, match="does not satisfy"):
        prove("equation", 1 / (c + sympy.sqrt(2)) - (c - sympy.sqrt(2)) / (c**2 - 3))


sides = [a, b, a**2, a + b, -a - b, a * b, sympy.Max(a, -a / 2), (a - 1) / (a**2 + 1)]
relations = st.builds(
    lambda kind, side, bound: kind(side, bound),
    st.sampled_from([sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge, sympy.Eq, sympy.Ne]),
    st.sampled_from([*sides, sympy.Piecewise((b, a > 0), (1 - a, True))]),
    st.integers(-1, 1),
)
conditions = st.recursive(
    relations,
    lambda parts: st.builds(sympy.And, parts, parts, parts) | st.builds(sympy.Or, parts, parts),
    max_leaves=8,
)


@given(conditions, st.lists(relations, max_size=2))
@example((a > 0) & (b > 0) | (a < 0) & (b < 0) | sympy.Eq(a, 1) & (a + b > 0), [])
def test_ranges_agree_with_their_condition_even_on_its_edges(condition, domain):
    ranges = as_ranges(condition, domain)
    for point in POINTS:
        if sympy.And(*domain).xreplace(point):
            assert ranges.xreplace(point) == condition.xreplace(point), point


@given(st.sampled_from(sides), st.integers(-1, 1), st.lists(relations, max_size=3), st.booleans())
@example(a, 0, [a >= 0], False)
def test_a_sign_holds_wherever_its_facts_do(side, shift, facts, weak):
    if (sign := sign_of(side + shift, facts, weak)) is not None:
        inside = [point for point in POINTS if sympy.And(*facts).xreplace(point)]
        signs = {sympy.sign((side + shift).xreplace(point)) for point in inside}
        assert signs <= {sign, 0 if weak else sign}


def test_endless_algebra_is_stopped():
    with pytest.raises(TooLong):
        within(0.01, lambda: [sympy.expand((a + n) ** 3) for n in itertools.count()])
    for base in (24, sympy.Rational(1, 24), 24 * a):
        with pytest.raises(TooLong):
            within(1, lambda base=base: base ** sympy.Rational("0.987654321"))
