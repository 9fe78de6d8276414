"""The form of a rate equation, from which a solver knows what method applies."""

import math
from collections.abc import Collection

import sympy
from sympy import Expr, Symbol

from continuum.model import AGE, FITNESS, RateEquation, S, T, Total
from continuum.symbolic.algebra import factored

LIVING, MEAN, SQUARE = map(Symbol, ("living sites", "mean field", "mean square"))
"""The number of sites, and the means of a field and of its square. No user can write these."""


def degree_in(expression: Expr, variables: Collection[Symbol]) -> float:
    """Return the degree of a polynomial, or infinity for any other function. Totals are constants.

    >>> k = Symbol("k")
    >>> degree_in(k * (Total(k**3) - k), [k]), degree_in(1 / k, [k])
    (2, inf)
    """
    if expression.is_Atom or expression.func == Total:
        return int(expression in variables)
    degrees = [degree_in(part, variables) for part in expression.args]
    if expression.is_Add or not any(degrees):
        return max(degrees)
    if expression.is_Mul:
        return sum(degrees)
    whole_power = expression.is_Pow and expression.exp.is_Integer and expression.exp > 0
    return degrees[0] * int(expression.exp) if whole_power else math.inf


def with_ages(expression: Expr) -> Expr:
    """Write t − s as the age, which keeps its digits when both times are large.

    >>> with_ages(sympy.sqrt(1 - S / T) + S)
    s + sqrt(age/t)
    """

    def rewritten(total: Expr) -> Expr:
        timed = [term for term in total.args if term.free_symbols <= {S, T}]
        times = sympy.Add(*timed)
        if not times.has(S) or degree_in(times, [S]) != 1:
            return total
        aged = sympy.expand_mul(times.xreplace({S: T - AGE}))
        shorter = len(sympy.Add.make_args(aged)) < len(timed)
        return total - times + aged if shorter else total

    return expression.replace(lambda node: node.is_Add and node.has(S) and node.has(T), rewritten)


def sum_rule(equation: RateEquation) -> tuple[Expr, Expr] | None:
    """Return a and b of the sum rule  living · d⟨k⟩/dt = a ⟨k⟩ + b,  if the totals close so.

    It takes one field, of degree 2 at most in the rate and in each total, and sites that differ in
    nothing else. a and b hold t and `LIVING`.

    >>> sum_rule(RateEquation("3*k/total(k)"))
    (-1, 4)
    """
    field, (rate, *_), (birth, *_) = equation.symbols[0], equation.rates, equation.births
    integrands = [rate, *(x.args[0] for x in rate.atoms(Total) | birth.atoms(Total))]
    if len(equation.fields) > 1 or any(x.has(FITNESS) for x in (birth, *equation.initial)):
        return None
    if equation.initial[0].has(S) or any(
        x.has(S, AGE, FITNESS) or degree_in(x, [field]) > 2 for x in integrands
    ):
        return None

    def mean(integrand: Expr) -> Expr:
        if degree_in(integrand, [field]) < 2:
            return integrand.xreplace({field: MEAN})
        below, zero, above = (integrand.xreplace({field: sympy.S(x)}) for x in (-1, 0, 1))
        return zero + (above - below) / 2 * MEAN + ((above + below) / 2 - zero) * SQUARE

    def closed(expression: Expr) -> Expr:
        return expression.replace(Total, lambda integrand: LIVING * mean(integrand))

    growth = closed(birth).xreplace({S: T}) + LIVING * mean(closed(rate))
    if growth.has(SQUARE) or degree_in(growth, [MEAN]) > 1:
        terms = sympy.Add.make_args(closed(rate))
        parts = (factored(LIVING * mean(term)) for term in terms)
        growth = sympy.Add(closed(birth).xreplace({S: T}), *parts)
    if growth.has(SQUARE, sympy.nan, sympy.zoo) or degree_in(growth, [MEAN]) > 1:
        return None
    constant = growth.xreplace({MEAN: sympy.S.Zero})
    return growth.diff(MEAN) - 1, constant
