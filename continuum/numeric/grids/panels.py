"""Piecewise polynomials on Radau nodes: interpolation, integrals and error estimates.

A function is held as its values at the `ORDER` nodes of each panel. The last node is the panel's
right end, which makes collocation on these nodes L-stable.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
from numpy.polynomial import chebyshev, legendre
from numpy.typing import NDArray

from continuum.support.arguments import Floats, Integers

Mask: TypeAlias = NDArray[np.bool_]

ORDER = 12
NODES: Floats = np.append(np.sort(legendre.legroots([0] * (ORDER - 1) + [-1, 1]).real)[:-1], 1.0)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(NODES, ORDER - 1))
_TO_POWERS = np.array(
    [np.pad(chebyshev.cheb2poly([0] * n + [1]), (0, ORDER - 1 - n)) for n in range(ORDER)]
)
# INTEGRAL @ values integrates from the left end, at −1, to each node.
INTEGRAL: Floats = np.asarray(
    chebyshev.chebvander(NODES, ORDER) @ chebyshev.chebint(_TO_SERIES, lbnd=-1), float
)
WEIGHTS: Floats = INTEGRAL[-1]

WIDTH = 2.0
# In the logarithm of a time that tends to 0 all change dies away, so panels can widen.
_EARLY_EDGES = np.array([-37.0, -23.0, -13.0, -7.0, -3.5])


def basis(places: Floats) -> Floats:
    """Return the rows that interpolate a panel's values at places from −1 to 1."""
    return np.asarray(chebyshev.chebvander(places, ORDER - 1) @ _TO_SERIES)


def tail(values: Floats, axis: int = -1) -> Floats:
    """Return the size of the last two Chebyshev terms: an estimate of a panel's error."""
    last = np.abs(np.swapaxes(values, axis, -1) @ _TO_SERIES[-2:].T)
    return np.swapaxes(last[..., :1] + last[..., 1:], axis, -1).squeeze(axis)


@dataclass(frozen=True, eq=False)
class Mesh:
    """Panels between ascending edges. Values on it have the shape (panels, ORDER)."""

    edges: Floats

    @classmethod
    def even(cls, start: float, end: float) -> Self:
        """Return equal panels no wider than `WIDTH`."""
        return cls(np.linspace(start, end, int(np.ceil((end - start) / WIDTH)) + 1))

    @classmethod
    def logarithmic(cls, length: float) -> Self:
        """Return panels in ln x for 0 < x ≤ length. A length below 1 counts as 1."""
        later = cls.even(_EARLY_EDGES[-1], np.log(max(length, 1.0)))
        return cls(np.concatenate([_EARLY_EDGES[:-1], later.edges]))

    def __len__(self) -> int:
        return len(self.edges) - 1

    @cached_property
    def halves(self) -> Floats:
        """Half the width of each panel, as a column."""
        return (self.edges[1:] - self.edges[:-1])[:, None] / 2

    @cached_property
    def nodes(self) -> Floats:
        return self.edges[:-1, None] + self.halves * (NODES + 1)

    def split(self, panels: Mask) -> Self:
        """Return the mesh with some panels halved."""
        middles = (self.edges[:-1] + self.halves[:, 0])[panels]
        return type(self)(np.sort(np.concatenate([self.edges, middles])))

    def locate(self, points: Floats) -> tuple[Integers, Floats]:
        """Return the panel of each point and its place there. Points outside move to the ends."""
        panels = self.edges[1:-1].searchsorted(points)
        places = (points - self.edges.take(panels)) / self.halves.take(panels) - 1
        return panels, np.minimum(np.maximum(places, -1.0), 1.0)

    def interpolate(self, values: Floats, points: Floats) -> Floats:
        """Return values at points. Axes before the last two of `values` stay in front."""
        panels, places = self.locate(points)
        # By way of the Chebyshev series, whose high terms are small, the powers lose no digits.
        powers = values @ _TO_SERIES.T @ _TO_POWERS
        found = powers[..., -1].take(panels, axis=-1)
        for power in range(ORDER - 2, -1, -1):
            found *= places
            found += powers[..., power].take(panels, axis=-1, mode="clip")
        return np.asarray(found)

    def change(self, values: Floats, start: Floats, end: Floats) -> Floats:
        """Return how much values change from one flat array of points to another."""
        end = end[:1] if (end == end[0]).all() else end
        return self.interpolate(values, end) - self.interpolate(values, start)

    def integral(self, values: Floats) -> Floats:
        """Return the integral from the first edge to each node."""
        within = self.halves * (values @ INTEGRAL.T)
        within[1:] += within[:-1, -1:].cumsum(axis=0)
        return within

    def remainder(self, values: Floats) -> Floats:
        """Return the integral from each node to the last edge."""
        within = self.halves * (values @ INTEGRAL.T)
        return np.asarray(within[::-1, -1:].cumsum(axis=0)[::-1] - within)
