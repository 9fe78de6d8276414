"""A tail with several causes: attachment, the law of the births, and a site's other degree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sympy
from sympy import And, Basic, Expr, Or, S

from continuum.symbolic.flows import Birth
from continuum.symbolic.growth import CONSTANT, Growth
from continuum.symbolic.stationary.births import birth_tail
from continuum.symbolic.stationary.regimes import (
    CONDENSATE,
    CUT_OFF,
    EXPONENTIAL,
    LOGNORMAL,
    POWER_LAW,
    STRETCHED,
    prevailing,
)

_SHORT = 30


@dataclass(frozen=True)
class Tail:
    """When each kind of tail occurs, with the exponents. `beta` is −∞ if it moves no old site."""

    conditions: Mapping[str, Basic]
    beta: Expr = S.NegativeInfinity
    gamma: Expr | None = None

    def when(self, kind: str) -> Basic:
        return self.conditions.get(kind, S.false)


def heaviest(tails: Sequence[Tail], domain: list[Basic]) -> Tail:
    """Return the tail of a sum, or of a mixture, wherever `domain` holds."""
    first, *others = tails = [x for index, x in enumerate(tails) if x not in tails[:index]]
    if not others:
        return first
    conditions = prevailing([tail.conditions for tail in tails], domain)
    powers = [(x.gamma, x.when(POWER_LAW)) for x in tails if x.gamma is not None]
    return Tail(
        conditions,
        beta=_extreme(sympy.Max, [tail.beta for tail in tails]),
        gamma=least_gamma(powers, conditions.get(POWER_LAW, S.false)),
    )


def least_gamma(gammas: Sequence[tuple[Expr, Basic]], power_law: Basic) -> Expr | None:
    """Return γ wherever there is a power law, given that of each cause with its condition."""
    if power_law == S.false:
        return None
    if len(gammas) == 1:
        return gammas[0][0]
    branches = ((gamma, assuming(when, power_law)) for gamma, when in gammas)
    return _extreme(sympy.Min, [sympy.Piecewise(x, (S.Infinity, True)) for x in branches])


def _extreme(function: type[sympy.Min | sympy.Max], values: list[Expr]) -> Expr:
    """Return a minimum or a maximum. SymPy takes minutes to compare long formulas."""
    flat = {x for value in values for x in (value.args if value.func is function else [value])}
    numbers = function(*(x for x in flat if x.is_number))
    found = {numbers, *(x for x in flat if not x.is_number)} - {function.identity}
    return function(*found, evaluate=len(found) < 2 or sum(map(sympy.count_ops, found)) < _SHORT)


def assuming(expression: Expr, condition: Basic) -> Expr:
    """Return an expression with the branches that a condition settles."""
    return expression.xreplace(dict.fromkeys(And.make_args(condition), S.true))


def of_births(birth: Birth) -> Tail:
    """Return the tail of the degrees at birth, which gains and losses per link only stretch."""
    spread = birth_tail(birth)
    if spread.power > 0:
        return Tail({POWER_LAW: S.true}, gamma=1 + 1 / spread.power)
    heavy = {LOGNORMAL: spread.lognormal > 0, STRETCHED: spread.logs > 1}
    return Tail(heavy | {EXPONENTIAL: spread.logs >= 1, CUT_OFF: S.true})


def inherited(other: Tail, order: Growth, acts: Basic, loses: bool) -> Tail:
    """Return the tail that a gain lends, if it has this order in a degree that is unbounded.

    A power of that degree has a tail of the same kind. Without losses the gain adds up over an
    exponential age, which stretches every lighter tail.
    """
    power, weak = order.power, sympy.Eq(order.power, 0)
    if (acts := acts & order.exceeds(CONSTANT)) == S.false:
        return Tail({})
    gamma = None if other.gamma is None or power == 0 else 1 + (other.gamma - 1) / power
    steep = power > 1
    endless = steep != S.false and gamma is not None and steep & (gamma <= 2)
    conditions = {
        CONDENSATE: (~weak & other.when(CONDENSATE)) | (other.when(POWER_LAW) & endless),
        POWER_LAW: ~weak & other.when(POWER_LAW),
        LOGNORMAL: ~weak & other.when(LOGNORMAL),
        STRETCHED: Or(not loses, ~weak & other.when(STRETCHED), steep & ~other.when(CUT_OFF)),
        EXPONENTIAL: ~other.when(CUT_OFF),
    }
    beta = power * other.beta if steep == S.false else sympy.Min(power * other.beta, 1)
    return Tail(
        {kind: acts & condition for kind, condition in conditions.items()},
        beta=sympy.Piecewise((beta, acts), (S.NegativeInfinity, True)),
        gamma=gamma,
    )
