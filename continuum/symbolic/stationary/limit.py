"""The exponents and the tail of the infinite network, for any model.

A hub's degree grows as (s/t)^−β, and a share (s/t)^ν of the living sites is older, so γ = 1 + ν/β.
That is Eq. 6 only where no site is removed and ν = 1.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import sympy
from sympy import Basic, Expr, S

from continuum.model import FITNESS, Model, evaluate
from continuum.model.expressions import VARIABLES
from continuum.symbolic.algebra import at_value, factored
from continuum.symbolic.stationary.equations import equations
from continuum.symbolic.stationary.ranges import as_ranges
from continuum.symbolic.stationary.regimes import (
    CONDENSATE,
    CUT_OFF,
    EXPONENTIAL,
    POWER_LAW,
    fitness_gamma,
    has_linear_gain,
    runs_away,
    tail_conditions,
)
from continuum.symbolic.stationary.site import SiteRates, site_rates

_DIGITS = 11


@dataclass(frozen=True)
class Roots:
    """What the self-consistency equations of a bound model give.

    Attributes
    ----------
    constants : mapping
        The value of each unknown.
    beta : float
        The rate at which the fittest hubs grow.
    condensed : float
        The share of all link ends that a condensate holds.
    saturated : bool
        Whether the sites fill up to a weight of zero.
    """

    constants: Mapping[Expr, Expr]
    beta: float
    condensed: float
    saturated: bool


Solver = Callable[[SiteRates], Roots]


@dataclass(frozen=True)
class LongTime:
    """What the rates say about the infinite network.

    Attributes
    ----------
    equations : tuple of (name, relation)
        The rates of a site, and the equations for their unknown constants.
    constants : mapping
        The roots by name, once the parameters are numbers.
    beta, gamma : expression
        With fitness, `beta` is that of the fittest sites. `gamma` is None without a power law.
    beta_by_fitness : expression or None
        β as a function of `fitness`, if it depends on it.
    tail : str or None
        None while it depends on a symbol; `regimes` then holds each tail with its condition.
    """

    equations: tuple[tuple[str, Basic], ...]
    constants: Mapping[str, Expr]
    beta: Expr
    gamma: Expr | None
    beta_by_fitness: Expr | None
    tail: str | None
    regimes: tuple[tuple[str, Basic], ...]
    notes: tuple[str, ...]


def limit_of(model: Model, solve: Solver) -> LongTime:
    """Return the exponents and the tail. `solve` is asked for the roots of a bound model."""
    rates = site_rates(model)
    roots = solve(rates) if _has_roots(rates) else None
    constants = roots.constants if roots else {}
    by_fitness = rates.beta_by_fitness.xreplace(constants)
    beta = _of_the_fittest(by_fitness, rates, roots)
    conditions = tail_conditions(rates, beta, _condensed(rates, beta, roots))
    if roots and roots.saturated and CUT_OFF in conditions and rates.loss == 0:
        conditions = {EXPONENTIAL: S.true}
    tail = next(iter(conditions)) if len(conditions) == 1 else None
    if beta.is_number and beta.has(sympy.Float):
        beta = trusted(float(beta))
    beta, gamma = _exponents(rates, beta, conditions, solve)
    return LongTime(
        equations=tuple(equations(rates)),
        constants={symbol.name: value for symbol, value in constants.items()},
        beta=beta,
        gamma=gamma,
        beta_by_fitness=by_fitness if by_fitness.has(FITNESS) else None,
        tail=tail,
        regimes=() if tail else tuple(conditions.items()),
        notes=tuple(_notes(rates, roots, tail)),
    )


def _has_roots(rates: SiteRates) -> bool:
    """Whether the roots can be found here. Those of the young sites alone change no exponent."""
    young = [S.false == gain.lasting == gain.runaway for gain in rates.unknown]
    idle = bool(young) and all(young) and rates.flat_loss == 0 and not rates.stuck
    return not (rates.model.parameters or rates.by_link or idle)


def trusted(value: float) -> Expr:
    """Return a root with the digits that can be trusted."""
    digits = f"{value:.{_DIGITS}g}"
    return sympy.Float(digits, _DIGITS) if np.isfinite(value) else S.Infinity


def _of_the_fittest(beta: Expr, rates: SiteRates, roots: Roots | None) -> Expr:
    if not beta.has(FITNESS):
        return beta
    if roots:
        return trusted(roots.beta)
    law = rates.model.fitness
    assert law is not None
    quantiles = law.distribution.ppf(np.linspace(1, 0, 1025)).clip(-1e100, 1e100)
    values = law.atoms[0] if law.atoms else quantiles
    total = sympy.Add(*(gain.parts.fitness for gain in rates.gains))
    heights = evaluate(total, **dict.fromkeys(rates.model.parameters, 1), fitness=values)
    return at_value(beta, FITNESS, sympy.Rational(f"{values[np.nanargmax(heights)]:.9g}"))


def _condensed(rates: SiteRates, beta: Expr, roots: Roots | None) -> Basic:
    if roots:
        return S(bool(roots.condensed > 0))
    at_risk = rates.flat_loss != 0 or rates.beta_by_fitness.has(FITNESS)
    return beta >= rates.renewal if at_risk else S.false


def _exponents(
    rates: SiteRates, beta: Expr, conditions: dict[str, Basic], solve: Solver
) -> tuple[Expr, Expr | None]:
    """Return β, and the γ that holds where the tail is a power law."""
    power_law = conditions.get(POWER_LAW, S.false)
    runaway = as_ranges(runs_away(rates))
    if isinstance(power_law, sympy.Eq) and str(power_law.lhs) in rates.model.parameters:
        # A weight such as k**a has a power law at one value only, where the roots are known.
        single = limit_of(rates.model.bind(**{power_law.lhs.name: power_law.rhs}), solve)
        return sympy.Piecewise((single.beta, power_law), (1, runaway), (0, True)), single.gamma
    gammas = [fitness_gamma(gain) for gain in rates.gains if gain.spread.power != 0]
    if (beta > 0) != S.false:
        gamma = 1 + rates.renewal / _given(beta, power_law)
        gammas.append(gamma if rates.unknown else factored(gamma))
    if set(conditions) == {CONDENSATE}:
        beta = rates.renewal
    elif rates.unknown or rates.by_link:
        # Without a linear gain, or against a faster loss, no degree is a power of s/t.
        linear = as_ranges(has_linear_gain(rates))
        beta = sympy.Piecewise((_given(beta, linear), linear), (0, True))
    beta = sympy.Piecewise((1, runaway), (beta, True))
    return beta, None if power_law == S.false else sympy.Min(*gammas)


def _given(expression: Expr, condition: Basic) -> Expr:
    """Return an expression with the branches that a condition settles."""
    return expression.xreplace(dict.fromkeys(sympy.And.make_args(condition), S.true))


def _notes(rates: SiteRates, roots: Roots | None, tail: str | None) -> list[str]:
    gains, law = rates.gains, rates.model.fitness
    notes = []
    if roots and roots.condensed > 0:
        notes.append(f"A condensate holds {100 * roots.condensed:.4g}% of all link ends.")
        if rates.unknown:
            notes.append("Its weight adds to that of the finite degrees in the self-consistency.")
        if not rates.model.multilinks:
            notes.append("That share lets links repeat; a simple graph spreads it over more hubs.")
    if roots and roots.saturated:
        notes.append("The sites fill up to a weight of zero, and the other links land uniformly.")
    if tail == POWER_LAW and rates.beta_by_fitness.has(FITNESS) and law and law.atoms is None:
        notes.append("The power law is that of the fittest sites, divided by a power of ln k.")
    if tail == POWER_LAW and not rates.linear_in_degree and rates.unknown:
        notes.append("Weights that are not linear can bend the power law by a slower factor.")
    if any(gain.growth.power == 1 and (gain.growth.logs < 0) == S.true for gain in gains):
        notes.append("A weight just short of linear gives a tail just below every power law.")
    if any(gain.brief for gain in gains):
        notes.append(
            "Links go to the last few sites, so the tail is exponential at most, and the sum of "
            "their weights fluctuates; P(k) rests on a mean field for that sum."
        )
    if any(gain.alpha == 1 and not gain.brief for gain in gains):
        notes.append("With a weight that fades as 1/age, the limit is approached as 1/ln t.")
    if any(gain.alpha.free_symbols for gain in gains):
        notes.append("The equations hold while the weight fades more slowly than 1/age.")
    in_weights = {name for gain in rates.unknown for name in gain.weight.free_symbols}
    in_powers = {name for x in gains for name in x.growth.power.free_symbols | x.alpha.free_symbols}
    if signed := sorted(map(str, in_weights - in_powers - VARIABLES)):
        notes.append(f"The exponents and the tail are told for positive {', '.join(signed)}.")
    if rates.by_link:
        notes.append("The loss depends on the neighbours' degrees, so P(k) needs the pair closure.")
    if rates.beta_by_fitness.has(rates.symbol("d")):
        notes.append(
            f"{rates.symbol('d')} is the rate at which a hub loses each link by its weight."
        )
    return notes
