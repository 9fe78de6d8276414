"""The confidence interval of one parameter θ, by Neyman's construction on the misfit's profile.

At each of several values of θ the other parameters are fitted again, and the data then lie

    deviation = √(Q(θ) − least Q)

from the model. Fresh runs at that θ show how far chance carries data in the same direction, and the
interval holds the θ at which the deviation is not in that tail. So it rests neither on normal noise
nor on measures that are linear in θ, and it stays open where θ makes no difference. In large data,
where a few runs at θ show that only their mean has moved, the runs at the minimum give the tail.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist

import numpy as np

from continuum.support.arguments import Floats
from continuum_validation.checking.fitting.descent import (
    STEP_RUNS,
    Minimum,
    Objective,
    Point,
    descend,
    filled,
    visit,
)
from continuum_validation.checking.fitting.family import scale

HIGHEST_LEVEL = 0.99
_Z95 = 1.96
_AIM = 3.1  # standard deviations, a little past the end at the highest level
# Standard deviations across which a straight line is trusted: more where the slopes foretold them.
_GAP, _LINEAR_GAP = 2.7, 4.0
_MOST_TRIALS, _MOST_REFINEMENTS, _MOST_BLOCKS = 18, 8, 3
# In units of the parameter's scale. An edge that is far out comes from overflow or cost.
_FARTHEST, _FARTHEST_EDGE = 1000, 20


class LowerMisfit(Exception):
    """A trial fits the data clearly better than the minimum does."""

    def __init__(self, point: Point) -> None:
        self.point = point


@dataclass(frozen=True, eq=False)
class Trial:
    """The data's deviation from one value of θ, and the runs' scatter in that direction."""

    point: Point
    deviation: float
    scatter: Floats

    def excess(self, level: float) -> float:
        """Return how far the data lie beyond the runs; positive if this θ is excluded."""
        quantile = float(np.quantile(self.scatter, (1 - level) / 2, method="weibull"))
        return self.deviation + min(quantile, -0.05)  # runs equal to the data are not beyond them

    @cached_property
    def sigmas(self) -> float:
        return _Z95 * self.deviation / (self.deviation - self.excess(0.95))

    def past(self, inner: "Trial") -> float:
        """Return the standard deviations from another trial, of the runs here or at the minimum."""
        return max(self.sigmas - inner.sigmas, self.deviation - inner.deviation)


@dataclass(frozen=True, eq=False)
class Side:
    """Trials from the estimate outwards, and the `limit` of θ if they do not exclude it."""

    index: int
    trials: list[Trial]
    limit: float

    def end(self, level: float) -> float:
        inner, outer = _bracket(self.trials, level)
        if outer is None:
            return self.limit
        near, far = (float(trial.point.values[self.index]) for trial in (inner, outer))
        if outer.past(inner) > _LINEAR_GAP:  # a step that no refinement resolves
            return far
        return float(np.interp(0, [inner.excess(level), outer.excess(level)], [near, far]))


@dataclass(frozen=True, eq=False)
class NeymanBelt:
    """The intervals of one parameter at all levels.

    `rivals` holds, for each other account of the data, the shift of θ and the misfit that it adds.
    """

    estimate: float
    sides: tuple[Side, Side]
    rivals: list[tuple[float, float]]

    @property
    def limits(self) -> tuple[float, float]:
        """The ends of the possible values, as far as the trials met them."""
        return self.sides[0].limit, self.sides[1].limit

    def interval(self, level: float) -> tuple[float, float]:
        own = np.array([side.end(level) for side in self.sides])
        threshold = NormalDist().inv_cdf((1 + level) / 2) ** 2
        ends = [own] + [
            self.estimate + shift + (own - self.estimate) * math.sqrt(1 - added / threshold)
            for shift, added in self.rivals
            if added < threshold
        ]
        return max(float(np.min(ends)), self.limits[0]), min(float(np.max(ends)), self.limits[1])


def walk(best: Minimum, index: int, sign: int) -> Side:
    """Try values on one side of the estimate, until the end of the interval is known well."""
    family, centre = best.family, best.point.values
    unit, limit = scale(centre)[index], sign * math.inf
    # At first the other parameters follow as they do in the estimates' own scatter.
    stride = sign * _AIM * best.objective.covariance(best.point)[index] / best.errors[index]
    overreach = max(1, 2 * np.abs(stride / scale(centre)).max())
    stride /= overreach
    trials = [_trial(best, best.point, best.point.mean + best.point.slopes @ stride, 0.0)]
    refinements = blocks = 0
    for _ in range(_MOST_TRIALS):
        inner, outer = _bracket(trials, 0.95)
        gap = _LINEAR_GAP if len(trials) == 2 and overreach == 1 else _GAP
        if outer and outer.past(inner) > gap and refinements < _MOST_REFINEMENTS:
            refinements += 1
            near = inner.point
            goal = (near.values + outer.point.values) / 2
        elif trials[-1].excess(HIGHEST_LEVEL) > 0 or blocks == _MOST_BLOCKS:
            break
        else:
            near = trials[-1].point
            goal = _further(trials, index, best.objective) if trials[1:] else centre + stride
            if abs(goal[index]) > _FARTHEST * unit:
                break
        values = family.towards(near.values, goal)
        if values[index] != goal[index]:
            alone = np.where(np.arange(len(goal)) == index, goal, near.values)
            edge = family.edge(near.values, goal if family.at(alone) else alone)[index]
            limit, blocks = float(edge) if abs(edge) < _FARTHEST_EDGE * unit else limit, blocks + 1
        moved = values[index] != near.values[index]
        if not (point := moved and visit(family, values, STEP_RUNS, near)):
            break
        trials.append(_profiled(best, point, index))
        trials.sort(key=lambda trial: sign * trial.point.values[index])
    # An edge that depends on the other parameters may have been passed since.
    passed = sign * (trials[-1].point.values[index] - limit) > 0
    return Side(index, trials, sign * math.inf if passed else limit)


def _bracket(trials: list[Trial], level: float) -> tuple[Trial, Trial | None]:
    """Return the farthest trial that is not excluded, and the next."""
    last = max(place for place, trial in enumerate(trials) if trial.excess(level) <= 0)
    return trials[last], trials[last + 1] if trials[last + 1 :] else None


def _further(trials: list[Trial], index: int, objective: Objective) -> Floats:
    """Return the values past the last trial, along the line of the last two."""
    first, before, last = (trials[place].point.values for place in (0, -2, -1))
    growth = np.clip(1.2 * _AIM / max(trials[-1].sigmas, 0.1), 1.3, 4) - 1
    move = (last - before) * growth * (last - first)[index] / (last - before)[index]
    # Others with no effect of their own would run away on their noise.
    effects = np.linalg.norm(objective.whitening @ trials[-1].point.slopes, axis=0) * scale(last)
    idle = (effects < _AIM) & (np.arange(len(last)) != index)
    goal: Floats = last + np.where(idle, np.clip(move, -scale(last), scale(last)), move)
    return goal


def _profiled(best: Minimum, point: Point, index: int) -> Trial:
    """Return the trial at a point, with the other parameters fitted again.

    Runs are spent only while they can change the interval.
    """
    objective, others = best.objective, np.arange(len(point.values)) != index
    rested = True
    linear = best.point.mean + best.point.slopes @ (point.values - best.point.values)
    rise = objective.misfit(point.mean) - best.misfit
    foretold = objective.misfit(point.mean - linear) < 2 and rise < _LINEAR_GAP**2
    if others.any() and rise > 1 and not foretold:
        point, rested = descend(best.family, point, others, objective)

    def assessed(point: Point) -> Trial:
        _, residual = objective.step(point, others)
        # The mean of fewer runs has more misfit by chance.
        chance = objective.noise(point) - objective.noise(best.point)
        rise = objective.misfit(residual) - chance - best.misfit
        return _trial(best, point, residual, math.sqrt(max(rise, 0)) * rested)

    trial = assessed(point)
    if _is_like_the_minimum(best, point):
        linear = best.point.mean + best.point.slopes @ (point.values - best.point.values)
        trial = assessed(replace(point, residuals=best.scatter + (linear + point.mean) / 2))
    elif 0.7 < trial.sigmas < 3 * _AIM or best.is_beaten_by(objective.misfit(point.mean)):
        trial = assessed(filled(best.family, point))
    if best.is_beaten_by(objective.misfit(trial.point.mean)):
        raise LowerMisfit(trial.point)
    return trial


def _is_like_the_minimum(best: Minimum, point: Point) -> bool:
    """Whether the runs at a near point are those of the minimum, moved as its slopes foretell."""
    move, whitening = point.values - best.point.values, best.objective.whitening
    if np.abs(move / scale(best.point.values)).max() > best.family.linear_reach:
        return False
    effect = best.point.slopes @ move
    axis = whitening.T @ whitening @ effect / (math.sqrt(best.objective.misfit(effect)) or 1)
    found, usual = (point.residuals - best.point.mean - effect) @ axis, (best.scatter @ axis).std()
    return bool(abs(found.mean()) < usual / 2 and 0.75 * usual < found.std(ddof=1) < usual / 0.75)


def _trial(best: Minimum, point: Point, residual: Floats, deviation: float) -> Trial:
    whitening = best.objective.whitening
    direction = whitening @ (residual - best.point.mean)
    direction /= np.linalg.norm(direction) or 1
    return Trial(point, deviation, (point.residuals - point.mean) @ whitening.T @ direction)
