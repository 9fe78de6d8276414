"""The infinite network in numbers: the roots of its self-consistency equations, and its P(k)."""

import numpy as np
from sympy import Expr, S

from continuum.model import Model, evaluate, require_model
from continuum.numeric.stationary.consistency import FixedPoint, candidates, solve
from continuum.numeric.stationary.rates import long_time_rates
from continuum.symbolic.stationary.limit import LongTime, Roots, limit_of, trusted
from continuum.symbolic.stationary.site import SiteRates

__all__ = ["long_time"]


def long_time(model: Model) -> LongTime:
    """Return the exponents and the tail of a model, whose parameters may be symbolic.

    >>> from continuum import models
    >>> long_time(models.decaying()).regimes
    (('power law', c > -1/2), ('stretched exponential', Eq(c, -1/2)), ('exponential', c < -1/2))
    >>> long_time(models.nonlinear(a=0.5)).constants
    {'mu': 1.3272488347}
    """
    return limit_of(require_model(model), _roots)


def _roots(rates: SiteRates) -> Roots:
    if rates.by_link:  # then no weight has a fitness
        return Roots(_by_pair_closure(rates), float, condensed=0.0, saturated=False)
    solution = solve(long_time_rates(rates.model))
    saturated = bool(solution.kinetics.floors.any())

    def largest(rate: Expr) -> float:
        return float(np.nanmax(evaluate(rate, fitness=candidates(rates.model.fitness))))

    return Roots(_constants(rates, solution), largest, solution.condensed, saturated)


def _by_pair_closure(rates: SiteRates) -> dict[Expr, Expr]:
    """Return the unknowns in β under removal by a link weight."""
    from continuum.numeric.master.limit import settled_rates

    settled, shared = settled_rates(rates.model), long_time_rates(rates.model).gains
    values = {rates.symbol("d"): settled.hub_loss}
    for gain, numbers in zip(rates.gains, shared, strict=True):
        flows = zip(settled.flows, settled.strengths, strict=True)
        strength = sum(
            x for flow, x in flows if flow.sign > 0 and flow.weight in numbers.stands_for
        )
        values[gain.constant] = 1 / strength
    unknowns = rates.beta_by_fitness.free_symbols
    return {name: trusted(value) for name, value in values.items() if name in unknowns}


def _constants(rates: SiteRates, solution: FixedPoint) -> dict[Expr, Expr]:
    kinetics, constants = solution.kinetics, {}
    for gain, strength in zip(rates.gains, kinetics.strengths, strict=True):
        if gain.known or gain.acts_on_old_sites == S.false:
            continue
        if gain.constant.is_Symbol:
            constants[gain.constant] = trusted(1 / strength if strength else np.inf)
        else:
            constants[1 / gain.constant] = trusted(strength)
    if rates.flat_loss != 0:
        linked = float(rates.flat_loss) / kinetics.flat if kinetics.flat else 0
        constants[rates.symbol("P_0")] = trusted(1 - linked)
    return constants
