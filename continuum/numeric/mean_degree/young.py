"""The youngest sites, on a grid that stays with their age instead of following them.

A rate may be singular at age 0, or change within a few steps of a birth while t is 10¹². With
x = ln(t − t₀), z = ln(age/(s − t₀)) and φ = age/(t − t₀) = 1/(1 + e^−z), all of that is smooth:

    φ ∂k/∂x + ∂k/∂z = age · ∂k/∂t,     k = k(t,t) at z = −∞.

Each rectangle of a panel in x and one in z is solved by collocation, from the youngest upwards.
At the last edge in z a cohort leaves the grid, and is followed from then on.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from continuum.numeric.grids.panels import INTEGRAL, NODES, ORDER, WEIGHTS, Mask, Mesh
from continuum.support.arguments import Floats

# The first panel stands for all ages below its right edge.
_EDGES = np.array([-201.0, -200, -100, -50, -25, -14, -8, -4, -2, 0, 2, 4])
# A cohort leaves at x = ln(s − t₀) + LAG. This exceeds the widest panel in time, so that the
# cohorts which leave within a panel were all born well before it.
LAG = float(np.logaddexp(0, _EDGES[-1]))
# The first cohorts start this far behind the initial sites, or rounding errors would decide which
# of them a superlinear weight condenses on.
HANDICAP = 1e-12
_WIDEST_MERGED = 16
_DERIVATIVE = np.linalg.inv(INTEGRAL)
_ENTRY = _DERIVATIVE.sum(axis=1)


def logistic(z: Floats) -> Floats:
    """Return 1/(1 + e^−z), the part of a span that lies below the place z = ln(below/above)."""
    return np.asarray(1 / (1 + np.exp(-np.maximum(z, _EDGES[1]))))


def transport(low: float, high: float, half_step: float) -> Floats:
    """Return the matrix of φ ∂/∂x + ∂/∂z in a rectangle, for values with the axes (x, z)."""
    half, nodes = (high - low) / 2, np.arange(ORDER)
    shares, matrix = logistic(low + half * (NODES + 1)), np.zeros((ORDER,) * 4)
    matrix[:, nodes, :, nodes] = shares[:, None, None] * (_DERIVATIVE / half_step)
    matrix[nodes, :, nodes] += _DERIVATIVE / half
    return matrix.reshape(ORDER**2, -1)


@lru_cache(maxsize=256)
def _response(low: float, high: float, half_step: float) -> Floats:
    """Return the matrix that turns the sources in a rectangle into its solution."""
    return np.asarray(np.linalg.inv(transport(low, high, half_step)), dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Layer:
    """The fields at one time, by field, kind and z."""

    mesh: Mesh
    k: Floats

    @classmethod
    def newborn(cls, births: Floats) -> Self:
        """Return the layer just after the start, from a column of birth values."""
        mesh = Mesh(_EDGES)
        return cls(mesh, births * np.full(mesh.nodes.size, 1 - HANDICAP))

    @cached_property
    def age_shares(self) -> Floats:
        """φ at the nodes."""
        return logistic(self.mesh.nodes.ravel())

    def split(self, panels: Mask) -> Self:
        """Return the same state with some panels halved."""
        return self._on(self.mesh.split(panels & (np.arange(len(panels)) > 0)))

    def merged(self, idle: Mask, allowed: Floats) -> Self:
        """Return the state with idle neighbours joined, where it errs by no more than allowed."""
        halves = self.mesh.halves.ravel()
        twins = idle[:-1] & idle[1:] & (halves[:-1] + halves[1:] <= _WIDEST_MERGED / 2)
        twins[1:] &= ~twins[:-1]
        while twins.any():
            layer = self._on(Mesh(np.delete(self.mesh.edges, 1 + np.flatnonzero(twins))))
            excess = np.abs(layer.on(self.mesh, layer.k) - self.k) - allowed
            lost = excess.reshape(-1, len(halves), ORDER).max(axis=(0, 2)) > 0
            if not (failed := twins & (lost[:-1] | lost[1:])).any():
                return layer
            twins &= ~failed
        return self

    def on(self, mesh: Mesh, values: Floats) -> Floats:
        """Return values at its nodes, which are the last axis, at those of another mesh."""
        by_panel = values.reshape(*values.shape[:-1], -1, ORDER)
        return self.mesh.interpolate(by_panel, mesh.nodes.ravel())

    def _on(self, mesh: Mesh) -> Self:
        return type(self)(mesh, self.on(mesh, self.k))

    def cohorts(self, elapsed: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the birth times, ages and quadrature weights of the nodes, a row for each time."""
        ages, older = elapsed[:, None] * self.age_shares, logistic(-self.mesh.nodes.ravel())
        return elapsed[:, None] * older, ages, ages * older * (self.mesh.halves * WEIGHTS).ravel()

    def advanced(
        self,
        slopes: Floats,
        births: Floats,
        half_step: float,
        stiff: Mapping[int, Callable[[Floats], Floats]],
    ) -> Floats:
        """Return the fields over a panel in time, from ∂k/∂x along the cohorts.

        `stiff` holds, for some rectangles, their own way from the sources to the solution.
        """
        # Working with the gain since birth keeps rounding errors out of sites that gain little.
        base = 0 * births[0] if stiff else births[0]
        earlier = _ENTRY[:, None, None, None] / half_step * (self.k - base)
        sources = (slopes + earlier) * self.age_shares
        # Rectangles, each with the axes (x, z, field, kind).
        blocks = sources.reshape(*sources.shape[:-1], -1, ORDER).transpose(3, 0, 4, 1, 2).copy()
        inflow, edges = (births - base).transpose(0, 3, 1, 2), self.mesh.edges.tolist()
        entries = (_ENTRY / self.mesh.halves)[:, :, None, None]
        half_step = round(half_step, 14)
        for panel, block in enumerate(blocks):
            block += inflow * entries[panel]
            if panel in stiff:
                block[:] = stiff[panel](block)
            else:
                response = _response(edges[panel], edges[panel + 1], half_step)
                block[:] = (response @ block.reshape(ORDER**2, -1)).reshape(block.shape)
            inflow = block[:, -1:]
        return np.asarray(blocks.transpose(1, 3, 4, 0, 2).reshape(slopes.shape) + base)
