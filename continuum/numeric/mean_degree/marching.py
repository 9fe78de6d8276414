"""Any equation: follow cohorts through panels of ln(t − t₀), and refine until the errors are small.

A panel in time is halved at once if it fails. So is a panel of the young layer. Whether the cohorts
of a panel are enough shows only later; those that were not are halved for a new pass.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from continuum.numeric.grids.panels import ORDER, WEIGHTS, Mesh
from continuum.numeric.mean_degree import faults
from continuum.numeric.mean_degree.cohorts import Kinds
from continuum.numeric.mean_degree.equations import Equations
from continuum.numeric.mean_degree.history import CohortProfile, Slab
from continuum.numeric.mean_degree.population import Population
from continuum.numeric.mean_degree.profile import Profile
from continuum.numeric.mean_degree.step import CohortState, GrowingSites, PanelStep
from continuum.numeric.mean_degree.stiff import ImplicitStep, is_stiff, relaxes
from continuum.numeric.mean_degree.young import Layer, logistic
from continuum.support.arguments import Floats
from continuum.support.errors import SolverError
from continuum.support.progress import tracking

_MAX_FITNESS_NODES = 520
_MAX_LAYER_PANELS = 200
_NARROW, _NARROWEST = 0.6, 1e-4
_EARLIEST = -80.0
# Panels in ln((t₀ − s)/s). Towards s = 0 they reach further if the equation depends on s.
_INITIAL_EDGES = np.array([-37.0, -23, -13, -7, -3.5, -1.5, 0, 1.5, 3.5, 7, 13, 23, 37])
_TOWARDS_ZERO = np.arange(52.0, 200, 15)
# Limits on the numbers in one step, and on those updated in all iterations together.
_MAX_STEP_SIZE = 4 * 10**6
_MAX_WORK = 5 * 10**8
_ITERATION_OVERHEAD = 10**4
# A newborn site whose fields change this many times over in a unit of ln t needs the layer.
_FAST_YOUTH = 30
_TOO_SHARP = "the fields change too sharply, as they do in a condensate or under fast removal,"


class CornerCrossed(Exception):
    """The solution lies on both sides of a min or a max."""


@dataclass(frozen=True)
class _Grid:
    """Panels in time and for the initial sites, the nodes in fitness, and if there is a layer."""

    times: Mesh
    initial: Mesh
    layered: bool
    fitness_nodes: int = 65


@dataclass
class March:
    """The general method. With a `tracer`, the fields of its solution are for that fitness."""

    equations: Equations
    population: Population
    rtol: float
    tracer: float | None = None
    work: int = 0
    reach: float = np.inf
    furthest: float = 0
    last: PanelStep | None = None

    def solve(self, times: Mesh) -> Profile:
        """Return the solution, from these panels in time."""
        if self.rtol < 1e-13:
            raise self._out_of_reach("rounding errors are larger")
        faults.check_integrable(self.equations)
        grid = self._first_grid(
            times, layered=self.equations.uses_age or bool(self.equations.site_gaps)
        )
        while True:
            with tracking("integrating", float(np.ptp(grid.times.edges))) as advance:
                outcome = self._run(grid, advance)
            if isinstance(outcome, Profile):
                return outcome
            grid = outcome

    def _first_grid(self, times: Mesh, layered: bool) -> _Grid:
        equations = self.equations
        # The last initial site gains (t − t₀)^(1−α) before the first panel, which goes uncounted.
        first = max(np.log(self.rtol / 100) / (1 - equations.age_power), _EARLIEST)
        if layered:
            if equations.stops_at_corners and len(equations.turns(times)):
                raise CornerCrossed
            unit = np.log(min(1, equations.start, self.population.duration))
            later = times.edges[times.edges > unit - 4]
            early = Mesh.even(unit + min(first, np.log(self.rtol / 1e4)), later[0])
            times = Mesh(np.append(early.edges[:-1], later))
        if equations.starts_alike:
            return _Grid(times, Mesh(np.array([-1.0, 1.0])), layered)
        edges = [*np.arange(first, _INITIAL_EDGES[0] - 1, 12), *_INITIAL_EDGES]
        edges += [*_TOWARDS_ZERO] if equations.uses_s else []
        return _Grid(times, Mesh(np.array(edges)), layered)

    def _run(self, grid: _Grid, advance: Callable[[float], None]) -> Profile | _Grid:
        """Make one pass, and return the solution or else a finer grid."""
        size = self.equations.start + max(self.population.duration, 1)
        kinds = Kinds.of(self.equations, size, grid.fitness_nodes, self.tracer)
        network = GrowingSites(self.equations, self.population, kinds)
        state = self._first_state(network, grid)
        edges, pending = [grid.times.edges[0]], grid.times.edges[:0:-1].tolist()
        slabs, observed, errors = [], [], np.zeros(len(grid.initial))
        self.reach, self.last, worst = np.inf, None, 0.0
        while pending:
            found = self._step(network, state, edges[-1], pending)
            if found is None or (not grid.layered and _has_fast_youth(found[0])):
                return self._first_grid(grid.times, layered=True)
            step, cohort_errors = found
            if step.fitness_error() > self.rtol:
                if 2 * grid.fitness_nodes > _MAX_FITNESS_NODES:
                    raise self._stuck("the fields gather on too few fitness values", step)
                return replace(grid, fitness_nodes=2 * grid.fitness_nodes - 1)
            faults.check_fields(step, self.rtol)
            worst = max(worst, min(step.time_error(), self.rtol), step.fitness_error())
            advance(pending[-1] - edges[-1])
            edges.append(pending.pop())
            self.last, state = step, step.final()
            self.furthest = max(self.furthest, step.elapsed[-1])
            followed, young = np.split(cohort_errors, [step.new.stop // ORDER])
            errors = np.maximum(np.append(errors, 0), followed)
            slabs.append(Slab(step.k, state.layer.mesh if state.layer else None))
            if state.layer:
                allowed = self.rtol / 30 * (np.abs(state.layer.k) + step.floor)
                state = replace(state, layer=state.layer.merged(young < 1e-4 * self.rtol, allowed))
            observed.append([np.broadcast_to(x, (ORDER, 1, 1)) for x in step.cohorts.observed])
        times = Mesh(np.array(edges))
        if errors.max() <= self.rtol:
            seen = np.reshape(observed, (len(slabs), -1, ORDER)).swapaxes(0, 1)
            k, sites = step.k[-1].sum(axis=0), step.cohorts.sites[-1, 0]
            error = max(worst, errors.max()) * self.equations.margin
            hub_share = k.max() / (kinds.chances @ (k + 1) @ sites)
            held = kinds, grid.initial, slabs, hub_share
            return CohortProfile(self.equations, times, seen, error, *held)
        initial, later = np.split(errors > self.rtol, [len(grid.initial)])
        return replace(grid, times=times.split(later), initial=grid.initial.split(initial))

    def _first_state(self, network: GrowingSites, grid: _Grid) -> CohortState:
        start, z = self.equations.start, grid.initial.nodes
        s, born = start * logistic(-z).ravel(), -start * logistic(z).ravel()
        density = (grid.initial.halves * start * logistic(z) * logistic(-z)).ravel()
        if self.equations.starts_alike:
            density = np.full(ORDER, start / WEIGHTS.sum())
        k = self.equations.initial(s, network.kinds.fitness)
        state = CohortState(s, born, density, k, None)
        if not grid.layered:
            return state
        probe = PanelStep(network, state, grid.times.edges[0] - 1, grid.times.edges[0])
        probe.cohorts.slopes(probe.k)
        return replace(state, layer=Layer.newborn(probe.cohorts.births[-1]))

    def _step(
        self, network: GrowingSites, state: CohortState, start: float, pending: list[float]
    ) -> tuple[PanelStep, Floats] | None:
        """Return a step that meets the tolerance, and the errors of its panels of cohorts.

        It ends at the last of the pending edges, to which it may add nearer ones. None means that
        the layer is needed.
        """
        while pending[-1] - start > self.reach:
            pending.append((start + pending[-1]) / 2)
        implicit = isinstance(self.last, ImplicitStep)
        strained = self.last and (self.last.half < 0.2 or self.last.iterations > 30)
        if not implicit and state.layer and strained:
            implicit = is_stiff(PanelStep(network, state, start, pending[-1]))
        like = self.last
        while True:
            width = pending[-1] - start
            step = (ImplicitStep if implicit else PanelStep)(network, state, start, pending[-1])
            if like:
                step.start_like(like)
            settled = step.converge(self.rtol)
            self._charge(step)
            if settled:
                if self.equations.stops_at_corners and step.cohorts.crosses_corner:
                    raise CornerCrossed
                errors, error = step.cohort_errors(), step.time_error()
                young = errors[step.new.stop // ORDER :]
                if state.layer and young[1:].max() > max(self.rtol, error / 10):
                    state = replace(state, layer=state.layer.split(young > self.rtol))
                    like = step
                    continue
                # A corner leaves jumps between panels of the layer, which no narrower step mends.
                if error <= self.rtol * (self.equations.margin if width < 0.1 else 1):
                    easy = error < self.rtol / 100 and step.iterations < 25
                    self.reach = max(width * (4.1 if easy else 1.1), _NARROWEST)
                    return step, errors
            if width < _NARROW and not state.layer and self._needs_layer():
                return None
            if width < 2 * _NARROWEST:
                raise self._stuck("the solution is singular", step)
            pending.append((start + pending[-1]) / 2)

    def _needs_layer(self) -> bool:
        """Whether cohorts that are continued back leave the domain of a rate, or blow up."""
        return self.equations.degree > 2 or (self.last is not None and relaxes(self.last))

    def _charge(self, step: PanelStep) -> None:
        size = step.k.size
        self.work += (size + _ITERATION_OVERHEAD) * step.iterations * step.cost
        crowded = step.state.layer is not None and len(step.state.layer.mesh) > _MAX_LAYER_PANELS
        if crowded or size > _MAX_STEP_SIZE or self.work > _MAX_WORK:
            raise self._stuck(_TOO_SHARP, step)

    def _stuck(self, reason: str, step: PanelStep) -> SolverError:
        time = self.equations.start + max(step.elapsed[0], self.furthest)
        fault = faults.diagnosis(self.last, step)
        return fault or self._out_of_reach(f"{reason} near t={time:.4g}")

    def _out_of_reach(self, reason: str) -> SolverError:
        asked = self.rtol * self.equations.margin
        return SolverError(f"cannot reach rtol={asked:g}: {reason}; {self.equations.remedy}")


def _has_fast_youth(step: PanelStep) -> bool:
    newest = step.new.stop - 1
    k = np.abs(step.k[-1, ..., newest : newest + 1]) + 1e3 * step.floor
    return bool((np.abs(step.slopes[-1, ..., newest : newest + 1]) > _FAST_YOUTH * k).any())
