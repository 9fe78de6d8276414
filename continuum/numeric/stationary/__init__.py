"""The infinite network in numbers: the roots of its self-consistency equations, and its P(k)."""

from functools import partial

import numpy as np
from sympy import Expr, S

from continuum.model import K_IN, Distribution, Model, evaluate, require_model
from continuum.numeric.stationary.consistency import FixedPoint, candidates, solve
from continuum.numeric.stationary.rates import long_time_rates, require_pair_closure
from continuum.symbolic.stationary.coupled import joint_limit
from continuum.symbolic.stationary.joint import JointRates, limit_rates
from continuum.symbolic.stationary.limit import LongTime, Roots, limit_of, trusted
from continuum.symbolic.stationary.site import SiteRates

__all__ = ["long_time"]


def long_time(model: Model, of: str | None = None) -> LongTime:
    """Return the exponents and the tail of a model, whose parameters may be symbolic.

    `of` names the degree of a directed model. Rates that do not settle raise `Unsupported`.

    >>> from continuum import models
    >>> long_time(models.decaying()).regimes
    (('power law', c > -1/2), ('stretched exponential', Eq(c, -1/2)), ('exponential', c < -1/2))
    >>> long_time(models.nonlinear(a=0.5)).constants
    {'mu': 1.3272488347}
    """
    rates = limit_rates(require_model(model), of)
    if isinstance(rates, SiteRates):
        return limit_of(rates, _roots)
    return joint_limit(rates, _roots, None if model.parameters else _joint_roots(rates))


def _roots(rates: SiteRates) -> Roots:
    if rates.by_link:
        return Roots(_by_pair_closure(rates), float, condensed=0.0, saturated=False)
    solution = solve(long_time_rates(rates))
    saturated = bool(solution.kinetics.floors.any())
    largest = partial(_largest, rates.model.fitness)
    return Roots(_constants(rates, solution), largest, solution.condensed, saturated)


def _largest(law: Distribution | None, rate: Expr) -> float:
    return float(np.nanmax(evaluate(rate, fitness=candidates(law))))


def _joint_roots(joint: JointRates) -> Roots:
    """Return the roots that the weights in both degrees need."""
    constants, side = {}, joint.sides[K_IN]
    if any(x.other and (x.unknown or x.flat_loss != 0) for x in joint.sides.values()):
        from continuum.numeric.stationary.joint_roots import joint_roots

        *strengths, flat = joint_roots(joint)
        for (_, (gain, *_)), strength in zip(joint.weights, strengths, strict=True):
            if not gain.known and gain.acts_on_old_sites:
                constants[gain.constant] = trusted(1 / strength if strength else np.inf)
        if side.flat_loss != 0:
            constants[side.symbol("P_0")] = trusted(1 - float(side.flat_loss) / flat)
    return Roots(constants, partial(_largest, joint.fitness), condensed=0.0, saturated=False)


def _by_pair_closure(rates: SiteRates) -> dict[Expr, Expr]:
    """Return the unknowns in β under removal by a link weight."""
    from continuum.numeric.master.limit import settled_rates

    require_pair_closure(rates)
    settled, shared = settled_rates(rates.model), long_time_rates(rates).gains
    values = {rates.symbol("d"): settled.hub_loss}
    for (gain, *_), numbers in zip(rates.sums.values(), shared, strict=True):
        flows = zip(settled.flows, settled.strengths, strict=True)
        strength = sum(
            x for flow, x in flows if flow.sign > 0 and flow.weight.expression in numbers.stands_for
        )
        values[gain.constant] = 1 / strength
    unknowns = rates.beta_by_fitness.free_symbols
    return {name: trusted(value) for name, value in values.items() if name in unknowns}


def _constants(rates: SiteRates, solution: FixedPoint) -> dict[Expr, Expr]:
    kinetics, constants = solution.kinetics, {}
    for (gain, *_), strength in zip(rates.sums.values(), kinetics.strengths, strict=True):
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
