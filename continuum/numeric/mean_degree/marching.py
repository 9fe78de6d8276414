"""Any model: follow cohorts through panels of ln(t − t₀), and refine until the errors are small.

A panel in time is halved at once if it fails. So is a panel of the young layer. Whether the cohorts
of a panel are enough shows only later; those that were not are halved for a new pass.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from continuum.numeric.grids.panels import ORDER, WEIGHTS, Mesh
from continuum.numeric.mean_degree.cohorts import CornerCrossed, Kinds
from continuum.numeric.mean_degree.equations import Equations
from continuum.numeric.mean_degree.history import CohortProfile, Slab
from continuum.numeric.mean_degree.profile import DegreeProfile, out_of_reach
from continuum.numeric.mean_degree.step import CohortState, PanelStep
from continuum.numeric.mean_degree.young import Layer
from continuum.support.arguments import Floats
from continuum.support.errors import SolverError
from continuum.support.progress import tracking

_MAX_FITNESS_NODES = 520
_MAX_LAYER_PANELS = 200
_NARROWEST = 1e-4
_EARLIEST = -80.0
# Limits on the numbers in one step, and on those updated in all iterations together.
_MAX_STEP_SIZE = 4 * 10**6
_MAX_WORK = 5 * 10**8
_ITERATION_OVERHEAD = 10**4
_TOO_SHARP = "the degrees change too sharply, as they do in a condensate or under fast removal,"


@dataclass(frozen=True)
class _Grid:
    """Panels in time, panels in ln(t₀ − s) for the initial sites, and the nodes in fitness."""

    times: Mesh
    initial: Mesh
    fitness_nodes: int = 65


def solve_cohorts(
    equations: Equations, duration: float, rtol: float, tracer: float | None
) -> DegreeProfile:
    """Return the solution over a duration. With a tracer, its degrees are for that fitness."""
    if rtol < 1e-13:
        raise out_of_reach(rtol, "rounding errors are larger")
    try:
        return _March(equations, duration, rtol, tracer).solve()
    except CornerCrossed:
        return _March(equations.with_rounded_corners(), duration, rtol, tracer).solve()


@dataclass
class _March:
    equations: Equations
    duration: float
    rtol: float
    tracer: float | None
    work: int = 0
    reach: float = np.inf

    @property
    def layered(self) -> bool:
        """Whether a weight may be singular for the newborn, or for cohorts continued back."""
        return self.equations.rates.uses_age or not self.equations.linear

    def solve(self) -> DegreeProfile:
        grid = self._first_grid()
        while True:
            with tracking("integrating", float(np.ptp(grid.times.edges))) as advance:
                outcome = self._run(grid, advance)
            if isinstance(outcome, DegreeProfile):
                return outcome
            grid = outcome

    def _first_grid(self) -> _Grid:
        times, initial = Mesh.logarithmic(self.duration), Mesh.logarithmic(self.equations.start)
        # The last initial site gains (t − t₀)^(1−α) before the first panel, which goes uncounted.
        first = max(np.log(self.rtol / 100) / (1 - self.equations.age_power), _EARLIEST)
        if self.layered:
            times = Mesh.even(min(first, np.log(self.rtol / 1e4)), times.edges[-1])
        if not self.equations.rates.uses_age:
            return _Grid(times, Mesh(initial.edges[-2:]))
        return _Grid(times, Mesh(np.union1d(np.arange(first, initial.edges[0], 12), initial.edges)))

    def _run(self, grid: _Grid, advance: Callable[[float], None]) -> DegreeProfile | _Grid:
        """Make one pass, and return the solution or else a finer grid."""
        equations = self.equations
        sites = equations.start + max(self.duration, 1)
        kinds = Kinds.of(equations, sites, grid.fitness_nodes, self.tracer)
        state = self._first_state(kinds, grid.initial)
        edges, pending = [grid.times.edges[0]], grid.times.edges[:0:-1].tolist()
        slabs, scales, errors = [], [], np.zeros(len(grid.initial))
        self.reach, worst = np.inf, 0.0
        while pending:
            step, cohort_errors = self._step(kinds, state, edges[-1], pending)
            if step.fitness_error() > self.rtol:
                if 2 * grid.fitness_nodes > _MAX_FITNESS_NODES:
                    raise out_of_reach(self.rtol, "the links condense on too few fitness values")
                return replace(grid, fitness_nodes=2 * grid.fitness_nodes - 1)
            worst = max(worst, step.time_error(), step.fitness_error())
            advance(pending[-1] - edges[-1])
            edges.append(pending.pop())
            state = step.final()
            errors = np.maximum(np.append(errors, 0), cohort_errors)
            slabs.append(Slab(step.k, state.layer.mesh if state.layer else None))
            scales.append(np.reshape(step.scales, (-1, ORDER)))
        times = Mesh(np.array(edges))
        if errors.max() <= self.rtol:
            return CohortProfile(
                equations,
                times,
                np.stack(scales, 1),
                max(worst, errors.max()),
                kinds,
                grid.initial,
                slabs,
            )
        initial, later = np.split(errors > self.rtol, [len(grid.initial)])
        return replace(grid, times=times.split(later), initial=grid.initial.split(initial))

    def _first_state(self, kinds: Kinds, initial: Mesh) -> CohortState:
        equations = self.equations
        density = initial.halves * np.exp(initial.nodes)
        if not equations.rates.uses_age:
            density = np.full((1, ORDER), equations.start / WEIGHTS.sum())
        k = np.full((len(kinds.degrees), density.size), equations.start_degree)
        layer = Layer.newborn(kinds.degrees) if self.layered else None
        return CohortState(-np.exp(initial.nodes).ravel(), density.ravel(), k, layer)

    def _step(
        self, kinds: Kinds, state: CohortState, start: float, pending: list[float]
    ) -> tuple[PanelStep, Floats]:
        """Return a step that meets the tolerance, and the errors of the cohorts that it follows.

        It ends at the last of the pending edges, to which it may add nearer ones.
        """
        while pending[-1] - start > self.reach:
            pending.append((start + pending[-1]) / 2)
        while (width := pending[-1] - start) > _NARROWEST:
            step = PanelStep(self.equations, kinds, state, start, pending[-1])
            settled = step.converge(self.rtol)
            self._charge(step, start)
            if settled:
                step.cohorts.check_corners(step.k)
                followed, young = np.split(step.cohort_errors(), [step.new.stop // ORDER])
                error = step.time_error()
                if state.layer and young[1:].max() > max(self.rtol, error / 10):
                    state = replace(state, layer=state.layer.split(young > self.rtol))
                    continue
                if error <= self.rtol:
                    easy = error < self.rtol / 100 and step.iterations < 25
                    self.reach = width * (4.1 if easy else 1.1)
                    return step, followed
            pending.append((start + pending[-1]) / 2)
        raise self._stuck("the solution is singular", start)

    def _charge(self, step: PanelStep, start: float) -> None:
        size = step.k.size
        self.work += (size + _ITERATION_OVERHEAD) * step.iterations
        crowded = step.state.layer is not None and len(step.state.layer.mesh) > _MAX_LAYER_PANELS
        if crowded or size > _MAX_STEP_SIZE or self.work > _MAX_WORK:
            raise self._stuck(_TOO_SHARP, start)

    def _stuck(self, reason: str, start: float) -> SolverError:
        return SolverError(
            f"cannot reach rtol={self.rtol:g}: {reason} near "
            f"t={self.equations.start + np.exp(start):.6g}; use a larger rtol or a smaller t, or "
            "leave closure out"
        )
