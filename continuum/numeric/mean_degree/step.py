"""One panel in time for all cohorts together, by collocation and fixed-point iteration.

The cohorts born in a panel are those born at its nodes. Each is also continued back to the start
of the panel, which makes k smooth over the whole square of birth times and times.
"""

from dataclasses import dataclass

import numpy as np

from continuum.numeric.grids.panels import INTEGRAL, NODES, ORDER, WEIGHTS, tail
from continuum.numeric.mean_degree.cohorts import CohortRates, Kinds
from continuum.numeric.mean_degree.equations import Equations
from continuum.numeric.mean_degree.profile import SMALL_DEGREE
from continuum.numeric.mean_degree.young import LAG, Layer
from continuum.support.arguments import Floats

_MAX_ITERATIONS = 50
# A cohort that is born within this time of the start, and the solution until then, have little
# bearing on the rest; the tolerance widens in proportion.
_EARLY = 1e-2


@dataclass(frozen=True, eq=False)
class CohortState:
    """The cohorts at one time, in panels. `density` is their sites per unit of a panel."""

    born: Floats
    density: Floats
    k: Floats
    layer: Layer | None


class PanelStep:
    """The solution over one panel of ln(t − t₀), and its errors.

    The last axis of `k` holds the earlier cohorts, the `new` ones, and then the young layer.
    """

    def __init__(
        self, equations: Equations, kinds: Kinds, state: CohortState, start: float, end: float
    ) -> None:
        self.kinds, self.state, self.half = kinds, state, (end - start) / 2
        self.elapsed = np.exp(start + self.half * (NODES + 1))
        self.new = slice(len(state.born), len(state.born) + ORDER)
        fresh = self.elapsed * (np.exp(-LAG) if state.layer else 1)
        self.born = np.append(state.born, fresh)
        self.density = np.append(state.density, self.half * fresh)

        times = self.elapsed[:, None]
        living = self.density * equations.survival(self.born, times)
        shares = np.hstack([np.tile(WEIGHTS, (ORDER, len(state.born) // ORDER)), INTEGRAL])
        ages, sites = times - self.born, living * shares
        # What turns a value into the integrand of its panel.
        self.measure = living
        if state.layer:
            born, young_ages, widths = state.layer.cohorts(self.elapsed)
            young = widths * equations.survival(born, times)
            ages, sites = np.hstack([ages, young_ages]), np.hstack([sites, young])
            self.measure = np.hstack([living, young / np.tile(WEIGHTS, len(state.layer.mesh))])
        lumped = slice(self.new.stop, self.new.stop + ORDER)
        self.cohorts = CohortRates(equations, kinds, self.elapsed, ages, sites, lumped)
        self.iterations = 0
        self.k = self._advanced(np.zeros(self.cohorts.masses.shape))

    def converge(self, rtol: float) -> bool:
        """Iterate the degrees, and return whether they settled."""
        while self.iterations < _MAX_ITERATIONS:
            self.iterations += 1
            self.weights = self.cohorts.weights(
                np.maximum(self.k, 0) if self.state.layer else self.k
            )
            self.flows, self.scales = self.cohorts.flows(self.weights)
            drift = np.zeros_like(self.k)
            for flow, ends in zip(self.cohorts.equations.flows, self.flows, strict=True):
                drift += flow.sign * ends
            before, self.k = self.k, self._advanced(self.elapsed[:, None, None] * drift)
            change = np.max(np.abs(self.k - before) / (np.abs(self.k) + SMALL_DEGREE))
            if not change > rtol / 100:
                return bool(np.isfinite(change))
        return False

    def _advanced(self, slopes: Floats) -> Floats:
        """Return the degrees that have these derivatives in ln(t − t₀)."""
        followed, young = slopes[..., : self.new.stop], slopes[..., self.new.stop :]
        k = (self.half * INTEGRAL @ followed.reshape(ORDER, -1)).reshape(followed.shape)
        k[..., : self.new.start] += self.state.k
        if not self.cohorts.equations.rates.uses_age:
            # The initial sites are alike; a superlinear weight would blow up their rounding errors.
            k[..., :ORDER] = k[..., :1]
        first = self.kinds.degrees[:, None]
        k[..., self.new] += first - np.diagonal(k[..., self.new], axis1=0, axis2=2)
        if not self.state.layer:
            return k
        gained = self.state.layer.advanced(young, self.half)
        k[..., self.new] += gained[..., -1].T
        return np.concatenate([k, first + gained], axis=-1)

    def time_error(self) -> float:
        """Return the relative error of the polynomials in time."""
        errors = tail(self.k, axis=0) / (np.abs(self.k).max(axis=0) + SMALL_DEGREE)
        return float(errors.max() * min(1, self.elapsed[-1] / _EARLY))

    def cohort_errors(self) -> Floats:
        """Return, for each panel of cohorts, the relative error of k and of the sums over it."""
        k = self.k[-1].reshape(len(self.k[-1]), -1, ORDER)
        errors = (tail(k) / (np.abs(k).max(axis=-1) + SMALL_DEGREE)).max(axis=0)
        offsets = np.abs(self.elapsed[-1] - self.cohorts.ages[-1]).reshape(-1, ORDER).max(axis=1)
        errors *= np.minimum(1, offsets / _EARLY)
        for flow, rate in zip(self.flows, self.cohorts.rates, strict=True):
            share = (self.kinds.chances @ flow[-1]) * self.measure[-1] / rate[-1, 0]
            # Whole panels are summed at twice the order of the polynomials.
            missed = tail(share.reshape(-1, ORDER)) / 100
            errors = np.maximum(errors, missed * min(1, self.elapsed[-1] / _EARLY))
        return np.asarray(errors)

    def fitness_error(self) -> float:
        """Return the error of the sums over fitness. Halving its nodes about halves its digits."""
        lack = self.kinds.chances - self.kinds.coarse
        misses = (
            lack @ flow[-1] @ self.cohorts.sites[-1, 0] / rate[-1, 0, 0]
            for flow, rate in zip(self.flows, self.cohorts.rates, strict=True)
        )
        return float(max((abs(miss) ** 1.5 for miss in misses), default=0))

    def final(self) -> CohortState:
        """Return the state at the end of the panel."""
        k, layer = self.k[-1], self.state.layer
        if layer:
            layer = Layer(layer.mesh, k[:, self.new.stop :] - self.kinds.degrees[:, None])
        return CohortState(self.born, self.density, k[:, : self.new.stop], layer)
