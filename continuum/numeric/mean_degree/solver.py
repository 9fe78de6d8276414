"""The continuum equation for k(s,t), solved to a tolerance by the fastest method that applies."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from continuum.model import Model
from continuum.numeric.mean_degree.equations import Equations, equations_of
from continuum.numeric.mean_degree.linear import linear_method, solve_linear
from continuum.numeric.mean_degree.profile import DegreeProfile
from continuum.numeric.prediction import MeanDegrees
from continuum.support.arguments import Floats
from continuum.support.errors import SolverError

DEGREE_RTOL, LINK_RTOL = 1e-8, 1e-6


@dataclass(frozen=True, eq=False)
class ContinuumSolution(MeanDegrees):
    """A solution up to the time `t`. With links, its degrees are held to a quarter of `rtol`."""

    profile: DegreeProfile
    t: float
    closure: str
    rtol: float
    error: float

    def __call__(self, s: Floats, t: Floats) -> Floats:
        equations = self.profile.equations
        start = equations.start
        k = np.maximum(self.profile.degree(s - start, t - s), 0)
        k[(s == t) & (s > start)] = equations.birth_degrees.mean()
        if (early := t <= start).any():
            k[early] = equations.start_degree * equations.opening(t[early])
        return k

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(self.profile.notes())

    def of_fitness(self, fitness: float) -> Callable[[Floats, Floats], Floats]:
        profile = _traced(self.profile.equations.model, self.closure, self.t, self.rtol, fitness)
        return ContinuumSolution(profile, self.t, self.closure, self.rtol, profile.error)

    def links(self) -> Callable[[Floats, Floats, Floats], Floats]:
        from continuum.numeric.links.pairs import PairHistories

        return PairHistories(self.profile, self.rtol)


def solve_continuum(
    model: Model, t: float, closure: str, rtol: float | None, links: bool
) -> ContinuumSolution:
    """Return the solution of the continuum equation under a closure."""
    rtol = rtol or (LINK_RTOL if links else DEGREE_RTOL)
    # n holds a product of two degrees and a normalisation, and its own quadrature stops at rtol.
    profile = _solve(equations_of(model, closure), t, rtol / 4 if links else rtol)
    return ContinuumSolution(profile, t, closure, rtol, rtol if links else profile.error)


@lru_cache(maxsize=4)
def _traced(model: Model, closure: str, t: float, rtol: float, fitness: float) -> DegreeProfile:
    return _solve(equations_of(model, closure), t, rtol, fitness)


def _solve(
    equations: Equations, t: float, rtol: float, tracer: float | None = None
) -> DegreeProfile:
    duration = t - equations.start
    # A trial step may leave the range of floats; it then fails its error test.
    with np.errstate(all="ignore"):
        if method := linear_method(equations):
            try:
                return solve_linear(method, equations, duration, rtol)
            except SolverError:
                # The iteration for Eq. 1 spans all times at once, and fails at very large rates.
                if not equations.distinct:
                    raise
        from continuum.numeric.mean_degree.marching import solve_cohorts

        return solve_cohorts(equations, duration, rtol, tracer)
