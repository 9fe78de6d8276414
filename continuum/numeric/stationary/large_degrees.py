"""Smooth functions of large degrees, as polynomials in ln k on panels of Chebyshev nodes.

An array of values has the panels on its last axis but one, and their nodes on the last. Sums over
whole degrees become integrals by the Euler–Maclaurin formula.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev

from continuum.numeric.grids.panels import Mask, Mesh, Nodes
from continuum.support.arguments import Floats

NODES = 20
# Both ends of a panel are nodes, so that a recurrence can pass from one panel to the next.
_RULE = Nodes(chebyshev.chebpts2(NODES))
_MESH = Mesh(np.concatenate([[0, 0.5], np.arange(1, 41, 1.5)]), _RULE)
_TAYLOR_ORDER = 5
_ROUGH = 1e-7


@dataclass(frozen=True)
class LargeDegrees:
    """The degrees from `start` to far beyond 2**53."""

    start: int

    @cached_property
    def degrees(self) -> Floats:
        return np.asarray(self.start * np.exp(_MESH.nodes))

    @cached_property
    def difference(self) -> Floats:
        """For each panel, the matrix that turns f(k) into f(k+1) − f(k)."""
        step = (np.log1p(1 / self.degrees) / _MESH.halves)[..., None]
        terms = [
            step**order / math.factorial(order) * np.linalg.matrix_power(_RULE.derivative, order)
            for order in range(1, _TAYLOR_ORDER + 1)
        ]
        return np.asarray(np.sum(terms, axis=0))

    def step(self, values: Floats) -> Floats:
        """Return f(k+1) − f(k)."""
        return np.asarray((self.difference @ (values - values[..., :1])[..., None])[..., 0])

    @cached_property
    def weights(self) -> Floats:
        """The weights that sum a decaying function over the whole degrees above `start`."""
        weights = _MESH.halves * _RULE.integral[-1] * self.degrees
        weights[0] -= _RULE.derivative[0] / (12 * _MESH.halves[0] * self.start)
        weights[0, 0] -= 1 / 2
        return np.asarray(weights)

    def running_sum(self, values: Floats, rough: Mask) -> Floats:
        """Return the sum of positive values over the whole degrees from `start` + 1 to each node.

        Rough panels take the trapezoidal rule, which cannot make the sum fall.
        """
        ends = values / 2 + values @ _RULE.derivative.T / (12 * _MESH.halves * self.degrees)
        within = (values * self.degrees) @ _RULE.integral.T * _MESH.halves + ends - ends[..., :1]
        strips = (values[..., 1:] + values[..., :-1]) / 2 * np.diff(self.degrees)
        within[..., 1:] = np.where(rough[..., None], strips.cumsum(axis=-1), within[..., 1:])
        within[..., 0] = 0
        within[..., 1:, :] += within[..., :-1, -1:].cumsum(axis=-2)
        return np.asarray(within)

    def interpolate(self, values: Floats, degrees: Floats) -> Floats:
        """Return one function at the given degrees; on a rough panel, by straight lines."""
        position = np.log(degrees / self.start)
        found = _MESH.interpolate(values, position)
        if (rough := is_rough(values)).any():
            inside = rough[_MESH.locate(position)[0]]
            found[inside] = np.interp(position[inside], _MESH.nodes.ravel(), values.ravel())
        return found


def is_rough(logarithms: Floats) -> Mask:
    """Return which panels hold a kink, or a turn too sharp for their nodes."""
    return np.asarray(_RULE.tail(logarithms) > _ROUGH + 1e-12 * np.abs(logarithms.mean(axis=-1)))
