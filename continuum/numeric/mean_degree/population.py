"""The living sites: one is born in a unit of time, and `deaths` are removed uniformly.

dN/dt = 1 − deaths,     the site born at s lives at t with the chance exp(−∫ₛᵗ deaths/N).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sympy import Expr

from continuum.model import evaluate
from continuum.numeric.grids.panels import Mesh, clock
from continuum.support.arguments import Floats
from continuum.support.errors import SolverError

_PANELS = 1000


@dataclass(frozen=True)
class Population:
    """The sites from the time `start` on, for a `duration`. Times are counted from the start."""

    start: float
    duration: float
    deaths: Expr

    def living(self, elapsed: Floats) -> Floats:
        """Return the number of living sites."""
        if self._steady is not None:
            return self.start + (1 - self._steady) * elapsed
        mesh, living, _ = self._history
        return mesh.interpolate(living, clock(elapsed))

    def survival(self, born: Floats, elapsed: Floats) -> Floats | float:
        """Return the share of the sites born at one time that live at another."""
        if self._steady == 0:
            return 1.0
        if self._steady is not None:
            ratio = self.living(np.maximum(born, 0)) / self.living(elapsed)
            return ratio ** (self._steady / (1 - self._steady))
        mesh, _, hazard = self._history
        early, late = (mesh.interpolate(hazard, clock(times)) for times in (born, elapsed))
        return np.exp(early - late)

    @cached_property
    def _steady(self) -> float | None:
        return float(self.deaths) if self.deaths.is_number else None

    @cached_property
    def _history(self) -> tuple[Mesh, Floats, Floats]:
        """A mesh far finer than any solver's, with N and ∫ deaths/N on it."""
        edges = Mesh.logarithmic(self.duration, self.start).edges
        mesh = Mesh(np.linspace(edges[0], edges[-1], _PANELS + 1))
        elapsed = np.exp(mesh.nodes)
        deaths = evaluate(self.deaths, t=self.start + elapsed)
        living = self.start + mesh.integral((1 - deaths) * elapsed)
        for fault, where in (
            ("deaths is negative", ~(deaths >= 0)),
            ("no site is left", living <= 0),
        ):
            if where.any():
                raise SolverError(f"{fault} near t={self.start + elapsed[where][0]:.4g}")
        return mesh, living, mesh.integral(deaths * elapsed / living)
