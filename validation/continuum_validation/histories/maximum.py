"""The maximum of a log-likelihood, and the limits at which its profile has fallen by so much.

A function may be −∞ where its arguments are impossible.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import Floats

Function: TypeAlias = Callable[[Floats], float]

_GAIN = 1e-5  # of the logarithm, below which a further step is not worth taking
_MOST_STEPS = 100
_FARTHEST = 1e6  # in units of a value, beyond which a limit counts as infinite


@dataclass(frozen=True)
class Maximum:
    """A best point. `information` is minus the Hessian there, unless the point is on an edge."""

    point: Floats
    height: float
    information: Floats | None
    converged: bool = True

    @property
    def covariance(self) -> Floats | None:
        return None if self.information is None else _inverse(self.information)

    @property
    def flat(self) -> NDArray[np.bool_]:
        """For each argument, whether doubling it would seem to cost next to nothing."""
        if self.information is None:
            return np.zeros(len(self.point), bool)
        flat: NDArray[np.bool_] = np.diag(self.information) * np.maximum(self.point**2, 1) < 1
        return flat

    @property
    def steps(self) -> Floats:
        """Steps for finite differences, well within a standard error."""
        steps = 1e-4 * np.maximum(abs(self.point), 1e-2)
        if self.information is None:
            return steps
        errors = np.maximum(abs(np.diag(self.information)), 1e-300) ** -0.5
        return np.minimum(0.01 * errors, 1e-3 * np.maximum(abs(self.point), 1))


def derivatives(function: Function, point: Floats, steps: Floats) -> tuple[Floats, Floats] | None:
    """Return the gradient and minus the Hessian, or None beside an edge."""
    here, shifts = function(point), np.diag(steps)
    up, down = (np.array([function(point + sign * shift) for shift in shifts]) for sign in (1, -1))
    if not np.isfinite(up + down).all():
        return None
    hessian = np.diag(up + down - 2 * here)
    for i, j in combinations(range(len(point)), 2):
        both = sum(function(point + sign * (shifts[i] + shifts[j])) for sign in (1, -1))
        hessian[i, j] = hessian[j, i] = (both - 2 * here - hessian[i, i] - hessian[j, j]) / 2
    if not np.isfinite(hessian).all():
        return None
    return (up - down) / (2 * steps), -hessian / np.outer(steps, steps)


def _inverse(information: Floats) -> Floats:
    """Invert a matrix as if it were positive, so that a Newton step always climbs."""
    units = np.maximum(abs(np.diag(information)), 1e-30) ** -0.5
    roots, axes = np.linalg.eigh(information * np.outer(units, units))
    inverse: Floats = axes / np.maximum(abs(roots), 1e-9) @ axes.T * np.outer(units, units)
    return inverse


def maximise(function: Function, start: Floats, information: Floats | None = None) -> Maximum:
    """Climb by Newton's method, and by the simplex method at an edge or a corner."""
    best = Maximum(start, function(start), information)
    for _ in range(_MOST_STEPS if start.size else 0):
        point = best.point
        if (found := derivatives(function, point, best.steps)) is None:
            break
        gradient, information = found
        step = _inverse(information) @ gradient
        if step @ gradient < 2 * _GAIN:
            final = max(point, point + step, key=function)
            return Maximum(final, function(final), information)
        step /= max(1, (abs(step) / (2 * np.maximum(abs(point), 1))).max())
        trials = (point + step / 2**halvings for halvings in range(12))
        better = next((trial for trial in trials if function(trial) > best.height), None)
        if better is None:
            break
        best = Maximum(better, function(better), information)
    return _by_simplex(function, best) if start.size else best


def _by_simplex(function: Function, best: Maximum) -> Maximum:
    from scipy.optimize import minimize

    point, height = best.point, best.height
    for attempt in range(6):  # a simplex can flatten against an edge, so it starts afresh
        sizes = (-1) ** attempt * 0.02 * np.maximum(abs(point), 0.1)
        options = {"initial_simplex": point + np.vstack([0 * sizes, np.diag(sizes)])}
        options |= {"xatol": np.float64(np.inf), "fatol": np.float64(_GAIN / 10)}
        found = minimize(  # type: ignore[call-overload]
            lambda x: min(-function(x), 1e300), point, method="Nelder-Mead", options=options
        )
        gain = -found.fun - height
        point, height = (found.x, -found.fun) if gain > 0 else (point, height)
        if attempt and not gain > 10 * _GAIN:
            curved = derivatives(function, point, Maximum(point, height, None).steps)
            return Maximum(point, height, curved and curved[1])
    return Maximum(point, height, None, converged=False)


def profile_limit(function: Function, best: Maximum, index: int, sigmas: float) -> float:
    """Return where the best over the other arguments is `sigmas`²/2 lower, on the side of its sign.

    The result is the edge of the possible values, or infinite, if it never falls so far.
    """
    point, target, side = best.point, abs(sigmas), math.copysign(1, sigmas)
    others, unit = np.arange(len(point)) != index, max(abs(point[index]), 1)
    slope, distance, information = np.zeros(others.sum()), 0.01 * unit, None
    if (covariance := best.covariance) is not None and best.information is not None:
        distance = min(target * math.sqrt(covariance[index, index]), unit)
        slope = side * covariance[others, index] / covariance[index, index]
        information = best.information[np.ix_(others, others)]
    inside, outside, anchor = 0.0, math.inf, point[others]
    for _ in range(_MOST_STEPS):
        value = point[index] + side * distance

        def held(rest: Floats, value: float = value) -> float:
            return function(np.insert(rest, index, value))

        start = max(anchor + slope * (distance - inside), anchor, key=held)
        found = maximise(held, start, information) if held(start) > -math.inf else None
        root = math.inf if found is None else math.sqrt(2 * max(best.height - found.height, 0))
        if abs(root - target) < 2e-3:
            return float(point[index] + side * distance * target / root)
        if found is not None and root < target:
            slope = (found.point - anchor) / (distance - inside)
            inside, anchor = distance, found.point
        else:
            outside = distance
        if inside > _FARTHEST * unit:
            return side * math.inf
        if outside - inside < max(1e-4 * inside, 1e-10):
            break
        distance *= min(target / max(root, 1e-9), 8) ** (1.5 if 2 * root < target else 1)
        margin = 0.05 * (outside - inside) if outside < math.inf else 0
        if not inside + margin < distance < outside - margin / 100:
            distance = (inside + outside) / 2
    return float(point[index] + side * inside)
