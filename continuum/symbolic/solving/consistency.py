"""Totals that obey no sum rule. If the equation has no scale of time, each is C·t^p.

The site's equation is solved with C unknown, and the total of that solution must return C:

    C = ⟨ ∫₀¹ D(ξ) g(k(ξ, 1)) dξ ⟩,     with ξ = s/t and the survival D.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import sympy
from sympy import Add, Basic, Expr, Symbol

from continuum.model import AGE, FITNESS, Distribution, S, T, Total
from continuum.symbolic.algebra import factored
from continuum.symbolic.solving.integrals import integral
from continuum.symbolic.solving.powers import NoClosedForm, powers_of, simple, tidy
from continuum.symbolic.solving.signs import Signs
from continuum.symbolic.solving.sum_rules import Totals, mean_over

RootFinder = Callable[[Symbol, Expr, list[Basic], Distribution | None], Expr]
"""Takes C, a function of it to average over s in (0, 1) and the fitness, and bounds on C."""


@dataclass
class Unknown:
    """A total that equals `constant` · t^`power`.

    `mean` is what the constant must equal. It still has to be averaged over s in (0, 1) and over
    the fitness, if it holds them, and it converges within `bounds`.
    """

    total: Expr
    constant: Symbol
    power: Expr
    mean: Expr | None = None
    bounds: tuple[Basic, ...] = ()
    root: Expr | None = None


def scaling_power(node: Expr, growth: Expr, fields: list[Symbol]) -> Expr:
    """Return the power of λ by which an expression grows with times of λ and fields of λ^growth."""
    if not node.has(S, T, AGE, Total, *fields):
        return sympy.S.Zero
    if node.is_Symbol:
        return growth if node in fields else sympy.S.One
    powers = [scaling_power(argument, growth, fields) for argument in node.args]
    if node.func == Total:
        return powers[0] + 1
    if node.is_Mul:
        return simple(Add(*powers))
    if node.is_Pow and not node.exp.has(S, T, AGE, Total, *fields):
        return simple(powers[0] * node.exp)
    if set(powers) == {0} or (node.func in (Add, sympy.Min, sympy.Max) and len(set(powers)) == 1):
        return powers[0]
    raise NoClosedForm("its totals obey no sum rule, and it has a scale of time")


def mean_of(
    unknown: Unknown, unknowns: list[Unknown], values: Mapping[Symbol, Expr], totals: Totals
) -> Expr:
    """Return what the site born at s adds to an unknown total at t = 1."""
    sizes = {x.total: x.constant * T**x.power for x in unknowns}
    summand = totals.inserted(unknown.total.args[0].xreplace(sizes))
    return (summand.xreplace({AGE: T - S, **values}) * totals.survival).xreplace({T: 1})


def make_consistent(
    unknowns: list[Unknown], values: Mapping[Symbol, Expr], totals: Totals, find: RootFinder
) -> None:
    """Write down the equation of each constant, and solve it if there is only one."""
    law, signs = totals.equation.fitness, totals.signs
    for unknown in unknowns:
        mean = mean_of(unknown, unknowns, values, totals)
        trial = Signs((*signs.given, *signs.assumed))
        try:
            mean = simple(integral(_multiplied_out(mean), S, sympy.S.Zero, sympy.S.One, trial))
            unknown.bounds = tuple(trial.assumed)
            mean = mean_over(mean, law)
        except NoClosedForm:
            pass
        unknown.mean = mean
    if len(unknowns) == 1:
        unknowns[0].root = _root(unknowns[0], totals, find)
    elif not totals.equation.parameters:
        raise NoClosedForm("it has several self-consistency equations")


def _multiplied_out(mean: Expr) -> Expr:
    return sympy.expand_multinomial(tidy(mean, [S]))


def _root(unknown: Unknown, totals: Totals, find: RootFinder) -> Expr | None:
    constant, mean, law = unknown.constant, unknown.mean, totals.equation.fitness
    assert mean is not None
    rational = not mean.has(S, FITNESS) and mean.is_rational_function(constant)
    parts = powers_of(factored(mean - constant).as_numer_denom()[0]) if rational else {}
    factors = [sympy.Poly(x, constant) for x in parts if x.has(constant) and x != constant]
    if totals.equation.parameters:
        if len(factors) != 1 or factors[0].degree() != 1:
            return None
        slope, offset = factors[0].all_coeffs()
        root = simple(-offset / slope)
        stable = 1 - mean.diff(constant).xreplace({constant: root})
        totals.signs.require(stable, "its scaling solution is unstable")
        return root
    number = find(constant, mean, list(unknown.bounds), law)
    exact = (root for factor in factors if factor.degree() <= 2 for root in sympy.roots(factor))
    return next((x for x in exact if abs(complex(x) - float(number)) < 1e-8 * number), number)
