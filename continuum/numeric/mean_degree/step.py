"""One panel in time for all cohorts together, by collocation and fixed-point iteration.

The cohorts born in a panel are those born at its nodes. Each is also continued back to the start
of the panel, which makes k smooth over the whole square of birth times and times.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from continuum.numeric.grids.panels import INTEGRAL, NODES, ORDER, WEIGHTS, tail
from continuum.numeric.mean_degree.cohorts import CohortRates, Kinds
from continuum.numeric.mean_degree.equations import Equations
from continuum.numeric.mean_degree.population import Population
from continuum.numeric.mean_degree.profile import SMALL
from continuum.numeric.mean_degree.young import HANDICAP, LAG, Layer
from continuum.support.arguments import Floats

_MAX_ITERATIONS = 50
# A cohort that is born within this time of the start or of 0, and the solution so soon after the
# start, have little bearing on the rest; the tolerance widens in proportion.
_EARLY = 1e-2


@dataclass(frozen=True, eq=False)
class CohortState:
    """The cohorts at one time, in panels. `density` is their sites per unit of a panel."""

    s: Floats
    born: Floats
    density: Floats
    k: Floats
    layer: Layer | None


@dataclass(frozen=True, eq=False)
class GrowingSites:
    """What stays the same from one panel to the next."""

    equations: Equations
    population: Population
    kinds: Kinds

    @property
    def early(self) -> float:
        return _EARLY * min(1, self.equations.start, 10 * self.population.duration)


class PanelStep:
    """The solution over one panel of ln(t − t₀), and its errors.

    The last axis of `k` holds the earlier cohorts, the `new` ones, and then the young layer.
    """

    cost = 1

    def __init__(self, network: GrowingSites, state: CohortState, start: float, end: float) -> None:
        equations, population = network.equations, network.population
        self.network, self.state, self.half = network, state, float(end - start) / 2
        self.elapsed = np.exp(start + self.half * (NODES + 1))
        self.new = slice(len(state.born), len(state.born) + ORDER)
        fresh = self.elapsed * (np.exp(-LAG) if state.layer else 1)
        self.born = np.append(state.born, fresh)
        self.s = np.append(state.s, equations.start + fresh)
        self.density = np.append(state.density, self.half * fresh)

        times = self.elapsed[:, None]
        living = self.density * population.survival(self.born, times) + 0 * times
        shares = np.hstack([np.tile(WEIGHTS, (ORDER, len(state.born) // ORDER)), INTEGRAL])
        cohorts = self.s + 0 * times, times - self.born, living * shares
        # What turns a value at the last time into the integrand of its panel.
        self.measure = living[-1]
        if state.layer:
            born, ages, widths = state.layer.cohorts(self.elapsed)
            young = widths * population.survival(born, times)
            layer = equations.start + born, ages, young
            s, ages, sites = (np.hstack(parts) for parts in zip(cohorts, layer, strict=True))
            cohorts = s, ages, sites
            self.measure = np.append(living[-1], young[-1].reshape(-1, ORDER) / WEIGHTS)
        self.ages, self.birth_times = cohorts[1][-1], cohorts[0][-1]
        lumped = slice(self.new.stop, self.new.stop + ORDER)
        clocks = self.elapsed, population.living(self.elapsed)
        self.cohorts = CohortRates(equations, network.kinds, clocks, cohorts, lumped)
        self.iterations = 0
        # At first all stay as they are, and the new cohorts are like the last of the others.
        last = state.layer.k if state.layer else state.k
        held = [
            state.k,
            np.repeat(last[..., -1:], ORDER, axis=-1),
            *([last] if state.layer else []),
        ]
        self._held = np.concatenate(held, axis=-1)
        self.k = np.repeat(self._held[None], ORDER, axis=0)

    def start_like(self, other: "PanelStep") -> None:
        """Take the first iterate from a finished step of the same width: this one, or the last."""
        layer, theirs, stop = self.state.layer, other.state.layer, other.new.stop
        if abs(other.half - self.half) > 1e-9:
            return
        if layer and theirs and other.new == self.new:
            young = theirs.on(layer.mesh, other.k[..., stop:])
            self.k = np.concatenate([other.k[..., :stop], young], axis=-1)
        elif other.elapsed[-1] > self.network.equations.start:
            # In a scaling solution k(s/t), a cohort grows as the one a panel older did a panel ago.
            alike = slice(None if layer and theirs and layer.mesh is theirs.mesh else stop)
            k, held = other.k[..., alike], other._held[..., alike]
            growth = np.divide(k, held, out=np.ones_like(k), where=held > other.floor)
            self.k[..., :ORDER] *= growth[..., :ORDER]
            self.k[..., ORDER : ORDER + growth.shape[-1]] *= growth

    def converge(self, rtol: float) -> bool:
        """Iterate the fields, and return whether they settled."""
        # With fitness and the layer, fresh arrays would cost more than the arithmetic.
        sizes, changes = np.empty((2, *self.k.shape))
        while self.iterations < _MAX_ITERATIONS:
            self.iterations += 1
            before, self.k = self.k, self._improved()
            np.add(np.abs(self.k, out=sizes), self.floor, out=sizes)
            np.divide(np.subtract(self.k, before, out=changes), sizes, out=changes)
            change = max(changes.max(), -changes.min())
            if not change > max(rtol / 100, 2e-15):
                return bool(np.isfinite(change))
        return False

    def _improved(self) -> Floats:
        self.slopes = self.cohorts.slopes(self.k)
        young = self.slopes[..., self.new.stop :]
        if layer := self.state.layer:
            young = layer.advanced(young, self.cohorts.births, self.half, {})
        return np.concatenate([self._followed(self.slopes, young), young], axis=-1)

    def _followed(self, slopes: Floats, young: Floats) -> Floats:
        """Return the fields of the cohorts outside the layer that have these derivatives."""
        slopes = slopes[..., : self.new.stop]
        k = (self.half * INTEGRAL @ slopes.reshape(ORDER, -1)).reshape(slopes.shape)
        k[..., : self.new.start] += self.state.k
        if self.network.equations.starts_alike:
            # A superlinear weight would blow up the rounding errors between the initial sites.
            k[..., :ORDER] = k[..., :1]
        entering = young[..., -1] if self.state.layer else self.cohorts.births[..., -1]
        if not self.state.layer and self.elapsed[0] < 10 * HANDICAP * self.network.equations.start:
            entering = entering * (1 - HANDICAP)
        k[..., self.new] -= np.diagonal(k[..., self.new], axis1=0, axis2=3).copy()
        k[..., self.new] += entering.transpose(1, 2, 0)
        return k

    @cached_property
    def floor(self) -> Floats:
        """The size below which the errors of a field count as absolute, from the first iterate."""
        largest = np.minimum(np.abs(self.k[-1]).max(axis=(1, 2), keepdims=True), 1)
        return np.asarray(SMALL * np.maximum(largest, 1e-6 * largest.max()) + 1e-300)

    def time_error(self) -> float:
        """Return the relative error of the polynomials in time."""
        errors = tail(self.k, axis=0) / (np.abs(self.k).max(axis=0) + self.floor)
        return float(errors.max() * min(1, self.elapsed[-1] / self.network.early))

    def cohort_errors(self) -> Floats:
        """Return, for each panel of cohorts, the relative error of k and of the sums over it."""
        k, early = self.k[-1].reshape(*self.k.shape[1:3], -1, ORDER), self.network.early
        errors = (tail(k) / (np.abs(k).max(axis=-1) + self.floor)).max(axis=(0, 1))
        offsets = np.minimum(np.abs(self.elapsed[-1] - self.ages), self.birth_times)
        errors *= np.minimum(1, offsets.reshape(-1, ORDER).max(axis=1) / early)
        for index, size in self.sizes.items():
            share = (self.network.kinds.chances @ self.cohorts.last(index)) * self.measure / size
            # Whole panels are summed at twice the order of the polynomials.
            missed = tail(share.reshape(-1, ORDER)) / 100
            errors = np.maximum(errors, missed * min(1, self.elapsed[-1] / early))
        return np.asarray(errors)

    def fitness_error(self) -> float:
        """Return the error of the sums over fitness. Halving its nodes about halves its digits."""
        kinds, sites = self.network.kinds, self.cohorts.sites[-1, 0]
        if not (lack := kinds.chances - kinds.coarse).any():
            return 0.0
        misses = [lack @ self.cohorts.last(i) @ sites / size for i, size in self.sizes.items()]
        means = kinds.chances @ np.abs(self.k[-1]) + self.floor[:, 0]
        misses.append(np.abs(lack @ self.k[-1] / means).max())
        return float(np.abs(misses).max() ** 1.5)

    @cached_property
    def sizes(self) -> dict[int, float]:
        """Each total at the last time, as it would be if its terms did not cancel."""
        chances, sites = self.network.kinds.chances, self.cohorts.sites[-1, 0]
        return {
            index: float(chances @ np.abs(self.cohorts.last(index)) @ sites) + 1e-300
            for index in self.cohorts.totals
        }

    def final(self) -> CohortState:
        """Return the state at the end of the panel."""
        k, layer = self.k[-1], self.state.layer
        if layer:
            layer = Layer(layer.mesh, k[..., self.new.stop :])
        return CohortState(self.s, self.born, self.density, k[..., : self.new.stop], layer)
