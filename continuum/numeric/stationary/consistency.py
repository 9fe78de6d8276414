"""The roots of the self-consistency equations: each gain must deliver the ends that its rules make.

No hub can outgrow the network, so β ≤ ν. If the finite degrees take too few ends even at β = ν, the
rest condense on the fittest hubs. A runaway weight gives all of its ends to a condensate.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import mpmath
import numpy as np

from continuum.model import Distribution
from continuum.numeric.grids.fitness import fitness_nodes
from continuum.numeric.grids.panels import Mask
from continuum.numeric.mixing import AndersonMixing
from continuum.numeric.stationary.births import UNLINKED
from continuum.numeric.stationary.chain import Chain
from continuum.numeric.stationary.cohort import follow_cohorts, last_degree, linear_means
from continuum.numeric.stationary.kinetics import Kinetics
from continuum.numeric.stationary.rates import LongTimeRates
from continuum.support.arguments import Floats
from continuum.support.errors import SolverError

COHORT_NODES = 36
_TOLERANCE = 1e-12
_LOG_LEAST_GAP = -30.0
_LEAST_CONDENSED = 1e-10
_MAX_SWEEPS = 100
_MAX_CELLS = 2**19


@dataclass(frozen=True, eq=False)
class FixedPoint:
    """The rates at the roots, and the share of all link ends that a condensate holds."""

    kinetics: Kinetics
    condensed: float


@dataclass(frozen=True, eq=False)
class _Trial:
    """What some values of the constants lead to, per living site."""

    kinetics: Kinetics
    delivered: Floats
    mean_degree: float
    linked: float
    hub_ends: float = 0.0


@lru_cache(maxsize=64)
def solve(rates: LongTimeRates) -> FixedPoint:
    """Return the roots for a model whose parameters are numbers.

    >>> from continuum import models
    >>> from continuum.numeric.stationary.rates import long_time_rates
    >>> from continuum.symbolic.stationary.site import site_rates
    >>> solve(long_time_rates(site_rates(models.aging(0.5)))).kinetics.strengths.round(7)
    array([0.3036718])
    """
    kinetics = Kinetics.of(rates)
    if rates.ages and not rates.linear_in_degree:
        kinetics = replace(kinetics, nodes=COHORT_NODES)
    beta = _hub_growth(kinetics)
    if rates.stuck:
        kept = rates.born.mean / rates.mean_degree
        return FixedPoint(replace(kinetics, strengths=0 * kinetics.strengths), float(1 - kept))
    if rates.flat_loss != 0 and beta >= kinetics.rates.renewal * (1 - 1e-14):
        return _drained(kinetics)
    if all(gain.strength is not None for gain in rates.gains) and rates.flat_loss == 0:
        return FixedPoint(kinetics, 0.0)
    while trial := _with_flat_loss(kinetics):
        if rates.linear_in_degree or (kinetics := resolved(trial.kinetics)[0]) is trial.kinetics:
            break
    else:
        return _drained(kinetics)
    found = trial.kinetics
    found = replace(found, floors=found.floors * (found.strengths * found.floors > _TOLERANCE))
    condensed = 1 - trial.mean_degree / rates.mean_degree if trial.hub_ends else 0.0
    # At the very threshold, the share is only the error of the root.
    return FixedPoint(found, condensed if condensed > _LEAST_CONDENSED else 0.0)


def resolved(kinetics: Kinetics) -> tuple[Kinetics, Chain]:
    """Return the rates and their chain, with the panels moved past any kink that sites reach."""
    while True:
        chain, shares = kinetics.chain(), kinetics.fitness[1]
        missed, wider = shares @ chain.unresolved, 4 * kinetics.panels.start
        if missed < 1e-14 or (wider * len(shares) > _MAX_CELLS and missed < 1e-4):
            return kinetics, chain
        if wider * len(shares) > 4 * _MAX_CELLS:
            raise SolverError(
                f"the rates turn sharply at degrees beyond {kinetics.panels.start}, which a share "
                f"{missed:.2g} of the sites reach; use a smoother weight or lower rates"
            )
        kinetics = kinetics.with_head(wider)


def _drained(kinetics: Kinetics) -> FixedPoint:
    """Return the state in which rewiring strips almost every site of all its links."""
    bare = replace(kinetics, strengths=0 * kinetics.strengths, flat=0.0, born=UNLINKED)
    return FixedPoint(bare, 1.0)


@lru_cache(maxsize=32)
def candidates(law: Distribution | None) -> Floats:
    """Return values of the fitness, dense enough that the best of them is the best of all."""
    values, _ = fitness_nodes(law)
    if law is None or law.atoms is not None:
        return values
    ends = np.clip(law.distribution.support(), -1e100, 1e100)
    dense = np.interp(np.arange(0, len(values) - 1, 2**-9), np.arange(len(values)), values)
    return np.concatenate([ends[::-1], dense])


def _hub_slopes(kinetics: Kinetics) -> Floats:
    """Return the rate per link at which each gain feeds an old hub, for each possible fitness."""
    return kinetics.hub_slopes(candidates(kinetics.rates.law))


def _hub_growth(kinetics: Kinetics) -> float:
    return float(_hub_slopes(kinetics).sum(axis=0).max() - kinetics.rates.loss)


def _try(kinetics: Kinetics) -> _Trial:
    rates, shares = kinetics.rates, kinetics.fitness[1]
    if rates.linear_in_degree:
        means = linear_means(kinetics)
        return _Trial(kinetics, means[:-1] @ shares, float(means[-1] @ shares), math.nan)
    if not rates.ages:
        means = kinetics.chain_means(chain := kinetics.chain())
        linked = np.exp(chain.log_sf[:, 0])
        return _Trial(kinetics, means[:-1] @ shares, means[-1] @ shares, float(linked @ shares))
    last = last_degree(kinetics, 512 if len(shares) == 1 else 96)
    wide = kinetics.with_head(last + 1)
    cohorts = follow_cohorts(wide, chain := wide.chain(), last)
    # The sites beyond the last degree are old, so they are spread as in the chain.
    beyond = np.exp(chain.log_sf[:, last])
    means = wide.chain_means(chain, last) * cohorts.escaped / np.maximum(beyond, 1e-300)
    delivered = cohorts.delivered + kinetics.acts_on_old_sites[:, None] * means[:-1]
    mean_degree = cohorts.pmf @ np.arange(last + 1) + means[-1]
    linked = cohorts.pmf[:, 1:].sum(axis=1) + cohorts.escaped
    return _Trial(kinetics, delivered @ shares, mean_degree @ shares, linked @ shares)


def _root(excess: Callable[[float], float], highest: float) -> float | None:
    """Return where a rising ratio passes 1, searching from 0, or None if not by `highest`."""

    @lru_cache
    def residual(x: float) -> float:
        return 1 - 2 / (1 + max(excess(x), 0.0))

    near = min(0.0, highest)
    if abs(residual(near)) < _TOLERANCE:
        return near
    step = -math.copysign(min(0.5, 8 * abs(residual(near))), residual(near))
    while residual(far := min(near + step, highest)) * step < 0:
        if far == highest:
            return None
        if far < -600:
            raise SolverError("a weight spans too many orders of magnitude; flatten it")
        near, step = far, 3 * step
    search = {"solver": "pegasus", "tol": _TOLERANCE / 10, "maxsteps": 200, "verify": False}
    root = float(mpmath.fp.findroot(residual, (near, far), **search))
    if not abs(residual(root)) < 1e-4:
        raise SolverError("the self-consistency equation did not converge; flatten the weight")
    return root


def _with_flat_loss(kinetics: Kinetics) -> _Trial | None:
    """Solve for all constants. Return None if the sites hold too few links for the flat loss."""
    flat_loss, first = kinetics.rates.flat_loss, kinetics.flat
    if flat_loss == 0:
        return _with_gains(kinetics)
    trials: list[_Trial] = []

    def excess(x: float) -> float:
        start = trials[-1].kinetics if trials else kinetics
        trials.append(_with_gains(replace(start, flat=first * math.exp(x))))
        return first * math.exp(x) * trials[-1].linked / flat_loss

    if (root := _root(excess, highest=18)) is None:
        return None
    excess(root)
    return trials[-1]


def _with_gains(kinetics: Kinetics) -> _Trial:
    """Solve for the constants of the gains: their common scale by bracketing, then their ratios."""
    gains = kinetics.rates.gains
    runaway = np.array([gain.runaway for gain in gains])
    free = ~runaway & [gain.strength is None and not gain.age_factor_summable for gain in gains]
    wanted = np.array([gain.rate for gain in gains])
    source = float(wanted[runaway].sum())
    if not free.any():
        return replace(_try(kinetics), hub_ends=source)
    if not kinetics.strengths[free].all():
        kinetics = _first_guess(kinetics, free, wanted)
    mixing = AndersonMixing(int(free.sum()) - 1)
    for _ in range(_MAX_SWEEPS):
        trial = _with_scale(kinetics, free, wanted[free].sum(), source)
        logs = np.log(trial.kinetics.strengths[free])
        errors = np.log(wanted[free] / np.maximum(trial.delivered[free], 1e-300))
        if np.ptp(errors) < 100 * _TOLERANCE:
            return trial
        errors = errors.clip(-50, 50)
        logs += errors
        strengths = trial.kinetics.strengths.copy()
        strengths[free] = np.exp(logs - mixing.correction(logs, errors).clip(-5, 5))
        kinetics = replace(kinetics, strengths=strengths)
    raise SolverError("the self-consistency equations did not converge; use fewer distinct weights")


def _first_guess(kinetics: Kinetics, free: Mask, wanted: Floats) -> Kinetics:
    """Return strengths that would be right if the degrees were spread around their mean."""
    rates = kinetics.rates
    unit = replace(kinetics, strengths=np.where(free, 1.0, kinetics.strengths))
    degrees = np.round(np.linspace(kinetics.born.bulk(0.1), rates.mean_degree, 4))
    means = unit.gains(degrees).mean(axis=2) @ kinetics.fitness[1]
    course = rates.life(4)
    means *= course.measures.sum(axis=(0, 2))[:-1] + course.older * kinetics.acts_on_old_sites
    guess = wanted / np.maximum(means, 1e-100)
    return replace(kinetics, strengths=np.where(free, guess, kinetics.strengths))


def _with_scale(kinetics: Kinetics, free: Mask, wanted: float, source: float) -> _Trial:
    """Scale the free gains together, until they deliver their sum or the hubs reach β = ν."""
    slopes = _hub_slopes(kinetics)
    room = kinetics.rates.renewal + kinetics.rates.loss - slopes[~free].sum(axis=0)
    loads = slopes[free].sum(axis=0) / room
    top = loads.argmax()
    load = loads[top]
    # The scale is 1/(load + slack·e^−x), which keeps β below ν and is 1 at x = 0 where it may be.
    slack = 1 - load if load < 1 - 1e-14 else load

    @lru_cache
    def trial_at(x: float, overflow: float = 0.0) -> _Trial:
        scale = 1 / (load + slack * math.exp(-x))
        scales = np.where(free, scale, 1)
        trial = _try(replace(kinetics, strengths=kinetics.strengths * scales))
        hub_ends = overflow + source / (room[top] * slack * math.exp(-x) * scale)
        delivered = trial.delivered + hub_ends * slopes[:, top] * scales
        return replace(trial, delivered=delivered, hub_ends=hub_ends)

    highest = math.log(slack / load) - _LOG_LEAST_GAP if load > 0 else 250.0
    root = _root(lambda x: trial_at(x).delivered[free].sum() / wanted, highest)
    if root is not None:
        return trial_at(root)
    if load == 0:
        raise SolverError(
            "the sites that have any weight cannot take all the new links; "
            "let the weight reach more ages, or set multilinks=True"
        )
    return trial_at(highest, (wanted - trial_at(highest).delivered[free].sum()) / room[top])
