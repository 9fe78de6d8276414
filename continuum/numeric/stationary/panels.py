"""Smooth functions of large degrees, as polynomials in ln k on panels of Chebyshev nodes.

An array of values has the panels on its last axis but one, and their nodes on the last. Sums over
whole degrees become integrals by the Euler–Maclaurin formula.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from continuum.support.arguments import Floats

NODES = 20
_POINTS = chebyshev.chebpts2(NODES)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_POINTS, NODES - 1))
_DERIVATIVE = chebyshev.chebval(_POINTS, chebyshev.chebder(_TO_SERIES)).T
_INTEGRAL = chebyshev.chebval(_POINTS, chebyshev.chebint(_TO_SERIES, lbnd=-1)).T
_EDGES = np.concatenate([[0, 0.5], np.arange(1, 41, 1.5)])
_HALF_WIDTHS = np.diff(_EDGES)[:, None] / 2
_TAYLOR_ORDER = 5
_ROUGH = 1e-7


@dataclass(frozen=True)
class Panels:
    """The degrees from `start` to far beyond 2**53."""

    start: int

    @cached_property
    def degrees(self) -> Floats:
        return np.asarray(self.start * np.exp(_EDGES[:-1, None] + _HALF_WIDTHS * (_POINTS + 1)))

    @cached_property
    def difference(self) -> Floats:
        """For each panel, the matrix that turns f(k) into f(k+1) − f(k)."""
        step = (np.log1p(1 / self.degrees) / _HALF_WIDTHS)[..., None]
        terms = [
            step**order / math.factorial(order) * np.linalg.matrix_power(_DERIVATIVE, order)
            for order in range(1, _TAYLOR_ORDER + 1)
        ]
        return np.asarray(np.sum(terms, axis=0))

    @cached_property
    def weights(self) -> Floats:
        """The weights that sum a decaying function over the whole degrees above `start`."""
        weights = _HALF_WIDTHS * _INTEGRAL[-1] * self.degrees
        weights[0] -= _DERIVATIVE[0] / (12 * _HALF_WIDTHS[0] * self.start)
        weights[0, 0] -= 1 / 2
        return np.asarray(weights)

    def running_sum(self, values: Floats, rough: NDArray[np.bool_]) -> Floats:
        """Return the sum of positive values over the whole degrees from `start` + 1 to each node.

        Rough panels take the trapezoidal rule, which cannot make the sum fall.
        """
        ends = values / 2 + values @ _DERIVATIVE.T / (12 * _HALF_WIDTHS * self.degrees)
        within = (values * self.degrees) @ _INTEGRAL.T * _HALF_WIDTHS + ends - ends[..., :1]
        strips = (values[..., 1:] + values[..., :-1]) / 2 * np.diff(self.degrees)
        within[..., 1:] = np.where(rough[..., None], strips.cumsum(axis=-1), within[..., 1:])
        within[..., 0] = 0
        within[..., 1:, :] += within[..., :-1, -1:].cumsum(axis=-2)
        return np.asarray(within)

    def interpolate(self, values: Floats, degrees: Floats) -> Floats:
        """Return one function at the given degrees; on a rough panel, by straight lines."""
        position = np.log(degrees / self.start)
        panel = np.searchsorted(_EDGES[1:], position).astype(np.uint8)
        result, rough = np.empty_like(position), is_rough(values)
        for index in np.flatnonzero(np.bincount(panel)):
            inside = np.flatnonzero(panel == index)
            x = (position[inside] - _EDGES[index]) / _HALF_WIDTHS[index] - 1
            if rough[index]:
                result[inside] = np.interp(x, _POINTS, values[index])
            else:
                result[inside] = chebyshev.chebval(x, _TO_SERIES @ values[index])
        return result


def is_rough(logarithms: Floats) -> NDArray[np.bool_]:
    """Return which panels hold a kink, or a turn too sharp for their nodes."""
    series = np.abs(logarithms @ _TO_SERIES.T)
    return np.asarray(series[..., -2:].max(axis=-1) > _ROUGH + 1e-12 * series[..., 0])
