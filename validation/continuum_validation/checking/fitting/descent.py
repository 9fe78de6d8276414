"""The nearest parameters at which a model's measures match the data's.

This is the method of simulated moments. It minimises the misfit

    Q(θ) = rᵀ C⁻¹ r,     r = mean of the measures in runs at θ − measures of the data,

by Levenberg–Marquardt steps, with the covariance C and the slopes ∂r/∂θ taken from runs. A step is
kept only if fresh runs bear it out. Where the model holds, Q is about χ².
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from continuum import ModelError
from continuum.support.arguments import Floats
from continuum_validation.checking.fitting.family import Family, scale
from continuum_validation.checking.measures import LINKS
from continuum_validation.checking.scores import RESOLUTION

Mask = NDArray[np.bool_]

_FEW_RUNS, _SLOPE_RUNS, STEP_RUNS, _FULL_RUNS = 4, 16, 32, 200
_MOST_STEPS, _MOST_ROUNDS, _MOST_SPANS = 30, 4, 8
_SPAN, _LINEAR_SPAN = 4.0, 10.0  # standard errors on each side of a difference
_LONGEST_SPAN = 0.4  # of a parameter's scale
# Holds a parameter of which the data say nothing, as would a prior twice its scale wide.
_LEAST_DAMPING = 0.25


@dataclass(frozen=True, eq=False)
class Point:
    """Parameters, the residuals of runs there (run, measure), and slopes (measure, parameter)."""

    values: Floats
    residuals: Floats
    slopes: Floats

    @cached_property
    def mean(self) -> Floats:
        mean: Floats = self.residuals.mean(axis=0)
        return mean


@dataclass(frozen=True, eq=False)
class Objective:
    """The misfit of a family, with C⁻¹ = `whitening`ᵀ `whitening` held fixed."""

    family: Family
    whitening: Floats

    @classmethod
    def at(cls, family: Family, point: Point, cautious: bool = False) -> "Objective":
        """Take C from the runs at a point.

        Far from the data the misfit is a narrow, curved valley. A `cautious` C adds to each measure
        the typical relative error that noise does not explain, which widens the valley.
        """
        covariance = np.cov(point.residuals.T)
        variances = np.diag(covariance)
        # The fewer the runs, the less their correlations are trusted.
        added = variances * (len(variances) / len(point.residuals)) ** 2 + RESOLUTION**2
        if family.model.schedule == "even":  # all networks then gain their next event at once
            added[: LINKS + 1] += RESOLUTION**2 * (len(family.evidence.networks) ** 2 - 1)
        if cautious:
            sizes = 10 + np.abs(family.observed + point.mean / 2)
            unexplained = np.maximum(np.abs(point.mean) - 3 * np.sqrt(variances), 0)
            added += np.mean((unexplained / sizes) ** 2) * sizes**2 / 10
        return cls(family, np.linalg.inv(np.linalg.cholesky(covariance + np.diag(added))))

    def misfit(self, residual: Floats) -> float:
        return float(np.sum((self.whitening @ residual) ** 2))

    def noise(self, point: Point) -> float:
        """Return the misfit that the mean of the runs at a point has by chance alone."""
        whitened = point.residuals @ self.whitening.T
        return float(np.var(whitened, axis=0).sum()) / (len(whitened) - 1)

    def covariance(self, point: Point) -> Floats:
        """Return the covariance of the estimates, were the measures linear in the parameters."""
        slopes = self.whitening @ point.slopes
        damping = np.diag(_LEAST_DAMPING / scale(point.values) ** 2)
        return np.linalg.inv(slopes.T @ slopes + damping).astype(np.float64)

    def step(self, point: Point, free: Mask, reach: float = 0.5) -> tuple[Floats, Floats]:
        """Return the best possible values within reach, and the residual that the slopes expect."""
        values, residual, free = point.values, point.mean, free.copy()
        units = scale(values)
        while free.any():
            slopes = self.whitening @ point.slopes[:, free] * units[free]
            left, singular, right = np.linalg.svd(slopes, full_matrices=False)
            pull = -singular * (left.T @ self.whitening @ residual)
            damping = _LEAST_DAMPING
            while np.abs(move := pull / (singular**2 + damping) @ right).max() > reach:
                damping *= 2
            goal = values.copy()
            goal[free] += move * units[free]
            reached = self.family.towards(values, goal)
            stopped = reached != goal
            if not stopped.any():
                values, free = goal, stopped
            else:  # the others are solved again, with these held where their edge stopped them
                held = np.where(stopped, reached, values)
                values, free = held if self.family.at(held) else values, free & ~stopped
            residual = point.mean + point.slopes @ (values - point.values)
        return values, residual

    def sloped(self, point: Point, free: Mask) -> Point:
        """Return the point with the slopes of the free parameters measured anew.

        They are taken along the axes of the error ellipsoid, since noise would hide a combination
        of parameters that has little effect from differences in one parameter at a time.
        """
        units = scale(point.values)[free]
        known = self.whitening @ point.slopes[:, free] * units
        _, singular, axes = np.linalg.svd(known, full_matrices=False)
        directions = np.zeros((len(axes), len(free)))
        directions[:, free] = axes * units
        least = _SPAN / _LONGEST_SPAN * (1 if point.slopes.any() else 4)
        spans = map(self._span, np.maximum(singular, least))
        moves, changes = zip(*map(partial(self._difference, point), directions, spans), strict=True)
        slopes = point.slopes.copy()
        slopes[:, free] = np.linalg.lstsq(np.array(moves)[:, free] / units, changes)[0].T / units
        return replace(point, slopes=slopes)

    def _span(self, slope: float) -> float:
        """Return how far to move a parameter whose scale is `slope` standard errors."""
        return max(_SPAN / slope, min(_LINEAR_SPAN / slope, self.family.linear_reach))

    def _difference(self, point: Point, direction: Floats, span: float) -> tuple[Floats, Floats]:
        """Return a move across the point and its effect, long enough to show but still local."""
        grown = False
        for _ in range(_MOST_SPANS):
            low, high = (self._beside(point, sign * span * direction) for sign in (-1, 1))
            for count in _FEW_RUNS, _SLOPE_RUNS:
                low, high = (filled(self.family, end, count) for end in (low, high))
                change, noise = high.mean - low.mean, self.noise(low) + self.noise(high)
                if (signal := self.misfit(change)) > 25 * noise:
                    break
            if signal > (8 * _SPAN) ** 2 + 10 * noise and not grown:
                span = max(self._span(math.sqrt(signal) / (2 * span)), span / 10)
            elif signal < _SPAN**2 / 2 + noise and span < _LONGEST_SPAN / 2:
                span, grown = min(4 * span, _LONGEST_SPAN), True
            else:
                break
        # Noise must not pass for an effect of the parameters.
        return high.values - low.values, change * (1 - noise / signal if signal > noise else 0)

    def _beside(self, point: Point, offset: Floats) -> Point:
        goal = point.values + offset
        values = self.family.towards(point.values, goal)
        # The edge itself may be another model, as a*k is at a = 0.
        values = np.where(values == goal, goal, (point.values + values) / 2)
        if np.array_equal(values, point.values):
            return point
        return visit(self.family, values, _FEW_RUNS, point) or point


def visit(family: Family, values: Floats, count: int, near: Point | None = None) -> Point | None:
    """Return a point with the slopes of a near one, or None if no run can be made there."""
    try:
        residuals = family.residuals(values, count)
    except ModelError:
        return None
    slopes = near.slopes if near else np.zeros((residuals.shape[1], len(values)))
    return Point(values, residuals, slopes)


def filled(family: Family, point: Point, count: int = _FULL_RUNS) -> Point:
    """Return the point with so many runs: by default, enough for a covariance or a tail."""
    missing = count - len(point.residuals)
    more = visit(family, point.values, missing) if missing > 0 else None
    return replace(point, residuals=np.vstack([point.residuals, more.residuals])) if more else point


def descend(
    family: Family, point: Point, free: Mask, fixed: Objective | None = None
) -> tuple[Point, bool]:
    """Move the free parameters downhill, and say whether they came to rest.

    Without a `fixed` objective, each step takes a cautious one at its own point.
    """
    reach = 0.5
    for _ in range(_MOST_STEPS):
        objective = fixed or Objective.at(family, point, cautious=True)
        point = objective.sloped(point, free)
        misfit = objective.misfit(point.mean)
        # Gains below this cannot be told from the noise of the runs, or do not matter.
        small = 1 + 0.02 * misfit + objective.noise(point) / 2
        while True:
            values, expected = objective.step(point, free, reach)
            promised = misfit - objective.misfit(expected)
            if promised < small:
                return point, True
            trial = visit(family, values, STEP_RUNS, point)
            gained = misfit - objective.misfit(trial.mean) if trial else 0
            length = float(np.abs((values - point.values) / scale(point.values)).max())
            if trial and gained > 0:
                point, reach = trial, min(2 * reach, 1) if gained > promised / 3 else length / 2
                break
            reach = length / 3
    return point, False


@dataclass(frozen=True, eq=False)
class Minimum:
    """The end of a descent: the best values, and the objective as it is there.

    `scatter` shows how the measures of further runs would lie about their mean; (run, measure).
    """

    objective: Objective
    point: Point
    converged: bool
    scatter: Floats

    @property
    def family(self) -> Family:
        return self.objective.family

    @cached_property
    def misfit(self) -> float:
        return self.objective.misfit(self.point.mean)

    @property
    def errors(self) -> Floats:
        """Rough standard errors of the values."""
        return np.sqrt(np.diag(self.objective.covariance(self.point)))

    @cached_property
    def is_poor(self) -> bool:
        """Whether the data lie further from the mean than nearly all runs do."""
        misfits = [self.objective.misfit(row) for row in self.point.residuals - self.point.mean]
        return bool(self.misfit > 1 + np.quantile(misfits, 0.99))

    def is_beaten_by(self, misfit: float) -> bool:
        """Whether another misfit is lower by more than chance and matters."""
        return misfit < 0.85 * self.misfit - 5


def minimise(family: Family, point: Point) -> Minimum:
    """Descend from a point until the covariance is that of the values at which the descent ends."""
    free = np.ones(len(point.values), bool)
    point, _ = descend(family, point, free)
    for _ in range(_MOST_ROUNDS):
        centre = filled(family, point)
        objective = Objective.at(family, centre)
        point, rested = descend(family, centre, free, objective)
        moved = objective.misfit(point.mean - centre.mean)
        if converged := rested and moved < 3 + 0.1 * objective.misfit(point.mean):
            break
    # The runs that gave C look too typical under it, by their own share in it: leave that out.
    scatter = centre.residuals - centre.mean
    leverage = np.sum((scatter @ objective.whitening.T) ** 2, axis=1) / len(scatter)
    scatter /= 1 - leverage[:, None]
    return Minimum(objective, _last_step(objective, filled(family, point)), converged, scatter)


def sizes_matched(best: Minimum) -> Floats:
    """Return values near a poor fit at which the numbers of sites and links are the data's.

    Otherwise the rates make up for the real fault a little, and the report blames them.
    """
    whitening = best.objective.whitening.copy()
    whitening[LINKS + 1 :] /= np.sqrt(1 + best.misfit)
    objective, free = Objective(best.family, whitening), np.ones(len(best.point.values), bool)
    point, _ = descend(best.family, best.point, free, objective)
    return _last_step(objective, point).values


def _last_step(objective: Objective, point: Point) -> Point:
    """Return the point after a step whose gain is too small to test, with its runs moved along."""
    slopes = objective.whitening @ point.slopes * scale(point.values)
    reach = _SPAN / max(float(np.linalg.norm(slopes, 2)), _SPAN / _LONGEST_SPAN)
    values, expected = objective.step(point, np.ones(len(point.values), bool), reach)
    trial = visit(objective.family, values, _SLOPE_RUNS)
    if not trial or objective.misfit(trial.mean - expected) > 2 + 3 * objective.noise(trial):
        return point  # the slopes do not hold that far
    return Point(values, point.residuals - point.mean + expected, point.slopes)
