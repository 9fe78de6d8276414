"""A rate equation, solved to a tolerance by the fastest method that its form allows.

Time is ln(t − t₀), in panels that each hold a polynomial on 12 Radau nodes. A panel whose last two
Chebyshev terms exceed the tolerance is halved. `linear` solves Eqs. 1 and 2 and their like by
integrals in time. `marching` takes any other form: with `young` where age matters or the newborn
sites change fast, and with `stiff` where a field relaxes much faster than the network grows.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from continuum.model import FITNESS, RateEquation, Total
from continuum.model.expressions import evaluate
from continuum.numeric.grids.panels import Mesh
from continuum.numeric.mean_degree.equations import Equations
from continuum.numeric.mean_degree.history import CohortProfile
from continuum.numeric.mean_degree.linear import solve_linear
from continuum.numeric.mean_degree.marching import CornerCrossed, March
from continuum.numeric.mean_degree.population import Population
from continuum.numeric.mean_degree.profile import Profile
from continuum.numeric.prediction import MeanDegrees
from continuum.support.arguments import Floats
from continuum.support.errors import SolverError

RTOL = 1e-8
# Polynomials converge slowly where a min or a max turns its corner.
_CORNER_RTOL = 1e-4
_SHORTEST = 1e-12


@dataclass(frozen=True, eq=False)
class FieldSolution(MeanDegrees):
    """One field of a solution up to the time `t`, or the sum of some."""

    profile: Profile
    t: float
    rtol: float
    fields: tuple[int, ...]
    closure: str = "equation"

    @property
    def error(self) -> float:
        return self.profile.error

    def __call__(self, s: Floats, t: Floats) -> Floats:
        equation, start = self.profile.equations.equation, self.profile.equations.start
        k = np.maximum(sum(self.profile.field(x, s - start, t - s) for x in self.fields), 0)
        if (newborn := (s == t) & (s > start)).any():
            births = [equation.births[field] for field in self.fields]
            if all(x.is_Number or not x.has(Total, FITNESS) for x in births):
                k[newborn] = sum(evaluate(birth, s=s[newborn]) for birth in births)
        return k

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(self.profile.notes())

    def of_fitness(self, fitness: float) -> Callable[[Floats, Floats], Floats]:
        if not (isinstance(self.profile, CohortProfile) and self.profile.equations.uses_fitness):
            return self
        return replace(self, profile=_traced(self.profile.equations, self.t, self.rtol, fitness))

    def links(self) -> Callable[[Floats, Floats, Floats], Floats]:
        raise SolverError("a rate equation says nothing of the links between two sites")


def solve_equation(equation: RateEquation, t: float, rtol: float | None, of: str) -> FieldSolution:
    """Return the solution of an equation as it stands."""
    equations, field = _compiled(equation), (equation.fields.index(of),)
    try:
        return FieldSolution(solve(equations, t, rtol or RTOL), t, rtol or RTOL, field)
    except CornerCrossed:
        remedy = f"sites pass the corner of a min or a max, so use an rtol near {_CORNER_RTOL:g}"
        equations = replace(equations, stops_at_corners=False, remedy=remedy)
        rtol = rtol or _CORNER_RTOL
        return FieldSolution(solve(equations, t, rtol), t, rtol, field)


def solve(equations: Equations, t: float, rtol: float, tracer: float | None = None) -> Profile:
    """Return the solution up to the time t. With a tracer, its fields are for that fitness."""
    start = equations.start
    population = Population(start, max(t - start, _SHORTEST * start), equations.equation.deaths)
    # A trial step may leave the range of floats; it then fails its error test.
    with np.errstate(all="ignore"):
        mesh = _first_mesh(equations, population.duration, rtol)
        linear = solve_linear(equations, population, mesh, rtol)
        return linear or March(equations, population, rtol / equations.margin, tracer).solve(mesh)


_compiled = lru_cache(maxsize=256)(Equations)
_traced = lru_cache(maxsize=4)(solve)


def _first_mesh(equations: Equations, duration: float, rtol: float) -> Mesh:
    """Return panels in ln(t − t₀), with an edge wherever a min or a max of t alone turns."""
    mesh = Mesh.logarithmic(duration, equations.start)
    if equations.starts_undefined:  # rounding errors would swamp both terms at earlier times
        first = np.log(rtol / 1e3 * min(1, equations.start, duration))
        mesh = Mesh(np.append(first, mesh.edges[mesh.edges > first + 1]))
    turns = equations.turns(mesh)
    apart = np.abs(mesh.edges[:, None] - turns).min(axis=1, initial=1) > 1e-9
    return Mesh(np.union1d(mesh.edges[apart], turns)) if len(turns) else mesh
