"""Piecewise polynomials: interpolation, integrals and error estimates.

A function is held as its values at the nodes of each panel, by default `ORDER` Radau nodes.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self, TypeAlias

import numpy as np
from numpy.polynomial import chebyshev, legendre
from numpy.typing import NDArray

from continuum.support.arguments import Floats, Integers

Mask: TypeAlias = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Nodes:
    """Places from −1 to 1, and the matrices that act on a polynomial's values there."""

    places: Floats

    def __len__(self) -> int:
        return len(self.places)

    @cached_property
    def to_series(self) -> Floats:
        """Gives the coefficients of the Chebyshev series."""
        return np.linalg.inv(chebyshev.chebvander(self.places, len(self) - 1)).astype(float)

    @cached_property
    def series_to_powers(self) -> Floats:
        """Turns a row of Chebyshev coefficients into those of the powers."""
        rows = (chebyshev.cheb2poly([0] * n + [1]) for n in range(len(self)))
        return np.array([np.pad(row, (0, len(self) - len(row))) for row in rows])

    @cached_property
    def integral(self) -> Floats:
        """Integrates from the left end, at −1, to each node."""
        return self._at_places(chebyshev.chebint(self.to_series, lbnd=-1))

    @cached_property
    def derivative(self) -> Floats:
        """Differentiates at each node."""
        return self._at_places(chebyshev.chebder(self.to_series))

    def basis(self, places: Floats) -> Floats:
        """Return the rows that interpolate a panel's values at places from −1 to 1."""
        return np.asarray(chebyshev.chebvander(places, len(self) - 1) @ self.to_series)

    def tail(self, values: Floats, axis: int = -1) -> Floats:
        """Return the size of the last two Chebyshev terms: an estimate of a panel's error."""
        last = np.abs(np.swapaxes(values, axis, -1) @ self.to_series[-2:].T)
        return np.swapaxes(last[..., :1] + last[..., 1:], axis, -1).squeeze(axis)

    def _at_places(self, series: NDArray[np.floating]) -> Floats:
        return np.asarray(chebyshev.chebvander(self.places, len(series) - 1) @ series, float)


@cache
def radau(order: int) -> Nodes:
    """Return nodes of which the last is the right end, which makes collocation L-stable."""
    inner = np.sort(legendre.legroots([0] * (order - 1) + [-1, 1]).real)[:-1]
    return Nodes(np.append(inner, 1.0))


ORDER = 12
_RADAU = radau(ORDER)
NODES, INTEGRAL, WEIGHTS = _RADAU.places, _RADAU.integral, _RADAU.integral[-1]
basis, tail = _RADAU.basis, _RADAU.tail

WIDTH = 2.0
# In the logarithm of a time that tends to 0 all change dies away, so panels can widen.
_EARLY_EDGES = np.array([-37.0, -23.0, -13.0, -7.0, -3.5])


def clock(elapsed: Floats) -> Floats:
    """Return ln(t − t₀), the variable in which the continuum equations are integrated."""
    return np.log(np.maximum(elapsed, 1e-300))


@dataclass(frozen=True, eq=False)
class Mesh:
    """Panels between ascending edges. Values on it have the shape (panels, nodes)."""

    edges: Floats
    rule: Nodes = _RADAU

    @classmethod
    def even(cls, start: float, end: float) -> Self:
        """Return equal panels no wider than `WIDTH`."""
        return cls(np.linspace(start, end, int(np.ceil((end - start) / WIDTH)) + 1))

    @classmethod
    def logarithmic(cls, length: float, unit: float = 1.0) -> Self:
        """Return panels in ln x for 0 < x ≤ length. They widen far below 1 and below the `unit`."""
        early = _EARLY_EDGES + np.log(min(1.0, unit, length))
        return cls(np.concatenate([early[:-1], cls.even(early[-1], np.log(length)).edges]))

    def __len__(self) -> int:
        return len(self.edges) - 1

    @cached_property
    def halves(self) -> Floats:
        """Half the width of each panel, as a column."""
        return (self.edges[1:] - self.edges[:-1])[:, None] / 2

    @cached_property
    def nodes(self) -> Floats:
        return self.edges[:-1, None] + self.halves * (self.rule.places + 1)

    def split(self, panels: Mask) -> Self:
        """Return the mesh with some panels halved."""
        middles = (self.edges[:-1] + self.halves[:, 0])[panels]
        return type(self)(np.sort(np.concatenate([self.edges, middles])), self.rule)

    def locate(self, points: Floats) -> tuple[Integers, Floats]:
        """Return the panel of each point and its place there. Points outside move to the ends."""
        panels = self.edges[1:-1].searchsorted(points)
        places = (points - self.edges.take(panels)) / self.halves.take(panels) - 1
        return panels, np.minimum(np.maximum(places, -1.0), 1.0)

    def interpolate(self, values: Floats, points: Floats) -> Floats:
        """Return values at points. Axes before the last two of `values` stay in front."""
        panels, places = self.locate(points)
        # By way of the Chebyshev series, whose high terms are small, the powers lose no digits.
        powers = values @ self.rule.to_series.T @ self.rule.series_to_powers
        found = powers[..., -1].take(panels, axis=-1)
        for power in range(len(self.rule) - 2, -1, -1):
            found *= places
            found += powers[..., power].take(panels, axis=-1, mode="clip")
        return np.asarray(found)

    def change(self, values: Floats, start: Floats, end: Floats) -> Floats:
        """Return how much values change from one flat array of points to another."""
        end = end[:1] if (end == end[0]).all() else end
        return self.interpolate(values, end) - self.interpolate(values, start)

    def integral(self, values: Floats) -> Floats:
        """Return the integral from the first edge to each node."""
        within = self.halves * (values @ self.rule.integral.T)
        within[1:] += within[:-1, -1:].cumsum(axis=0)
        return within

    def remainder(self, values: Floats) -> Floats:
        """Return the integral from each node to the last edge."""
        within = self.halves * (values @ self.rule.integral.T)
        return np.asarray(within[::-1, -1:].cumsum(axis=0)[::-1] - within)
