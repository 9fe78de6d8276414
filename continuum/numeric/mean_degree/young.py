"""The youngest sites, on a grid that stays with their age instead of following them.

A weight may be singular at age 0, or change within a few steps of a birth while t is 10¹². With
x = ln(t − t₀), z = ln(age/(s − t₀)) and φ = age/(t − t₀) = 1/(1 + e^−z), all of that is smooth:

    φ ∂k/∂x + ∂k/∂z = age · ∂k/∂t,     k = k(t,t) at z = −∞.

Each rectangle of a panel in x and one in z is solved by collocation, from the youngest upwards.
At the last edge in z a cohort leaves the grid, and is followed from then on.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from continuum.numeric.grids.panels import INTEGRAL, ORDER, WEIGHTS, Mask, Mesh
from continuum.support.arguments import Floats

# The first panel stands for all ages below its right edge.
_EDGES = np.array([-201.0, -200, -100, -50, -25, -14, -8, -4, -2, 0, 2, 4])
# A cohort leaves at x = ln(s − t₀) + LAG. This exceeds the widest panel in time, so that the
# cohorts which leave within a panel were all born well before it.
LAG = float(np.logaddexp(0, _EDGES[-1]))
# The first cohorts start this far behind the initial sites, or rounding errors would decide which
# of them a superlinear weight condenses on.
_HANDICAP = 1e-12
_DERIVATIVE = np.linalg.inv(INTEGRAL)


def _age_share(z: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.maximum(z, _EDGES[1]))))


@lru_cache(maxsize=256)
def _response(low: float, high: float, half_step: float) -> Floats:
    """Return the matrix that turns the sources in a rectangle into its solution."""
    panel = Mesh(np.array([low, high]))
    along_x = np.kron(_DERIVATIVE / half_step, np.diag(_age_share(panel.nodes[0])))
    along_z = np.kron(np.eye(ORDER), _DERIVATIVE / panel.halves[0, 0])
    return np.asarray(np.linalg.inv(along_x + along_z), dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Layer:
    """The degree gained since birth, by kind and z, at one time."""

    mesh: Mesh
    gained: Floats

    @classmethod
    def newborn(cls, degrees: Floats) -> Self:
        """Return the layer just after the start, for kinds with these degrees at birth."""
        mesh = Mesh(_EDGES)
        return cls(mesh, np.outer(degrees, np.full(mesh.nodes.size, -_HANDICAP)))

    def split(self, panels: Mask) -> Self:
        """Return the same state with some panels halved."""
        mesh = self.mesh.split(panels & (np.arange(len(panels)) > 0))
        values = self.mesh.interpolate(self.gained.reshape(len(self.gained), -1, ORDER), mesh.nodes)
        return type(self)(mesh, values.reshape(len(values), -1))

    def cohorts(self, elapsed: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the birth times, ages and quadrature weights of the nodes, a row for each time."""
        z = self.mesh.nodes.ravel()
        ages, older = elapsed[:, None] * _age_share(z), _age_share(-z)
        return elapsed[:, None] * older, ages, ages * older * (self.mesh.halves * WEIGHTS).ravel()

    def advanced(self, slopes: Floats, half_step: float) -> Floats:
        """Return the gains over a panel in time, from ∂k/∂x along the cohorts."""
        entry = _DERIVATIVE.sum(axis=1)
        earlier = entry[:, None, None] / half_step * self.gained
        sources = (slopes + earlier) * _age_share(self.mesh.nodes.ravel())
        # Rectangles, each with the axes (x, z, kind).
        blocks = sources.reshape(ORDER, len(self.gained), -1, ORDER).transpose(2, 0, 3, 1).copy()
        edges = self.mesh.edges.tolist()
        for panel, block in enumerate(blocks):
            if panel:
                block += blocks[panel - 1, :, -1:] * (entry / self.mesh.halves[panel])[:, None]
            response = _response(edges[panel], edges[panel + 1], round(half_step, 14))
            block[:] = (response @ block.reshape(ORDER**2, -1)).reshape(block.shape)
        return np.asarray(blocks.transpose(1, 3, 0, 2).reshape(slopes.shape))
