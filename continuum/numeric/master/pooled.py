"""The expected network where age plays no part.

All cohorts then obey one equation: the rules see their sum, and each cohort follows with the same
jumps.
"""

from collections.abc import Callable

import numpy as np

from continuum.numeric.coordinates import Coordinates
from continuum.numeric.master.jumps import NO_SOURCE, advanced_both, jumps_of
from continuum.numeric.master.network import Classes, ExpectedNetwork
from continuum.numeric.master.resolution import Resolution
from continuum.numeric.master.state import Hazards, MidpointState, Span
from continuum.numeric.master.turns import Turn
from continuum.numeric.rates import Kind
from continuum.support.arguments import Floats

_STEEP_FRONT = 1e-6
_UNCHECKED_SPANS = 8
# In a network of so few times its mean degree, the newest sites differ much from each other.
_DENSE = 2


class PooledNetwork(ExpectedNetwork):
    """A network in which age plays no part. `counts` is the sum over the cohorts."""

    def __init__(self, coordinates: Coordinates, classes: Classes, grids: Resolution) -> None:
        super().__init__(coordinates, classes, grids)
        self.counts = self._pooled()
        self._slope: Floats | None = None
        self._spans = 0

    def by_cell(self) -> Floats:
        return self.counts[..., 0]

    def guess(self, span: Span) -> Floats:
        if not span.births:
            return self.counts[..., 0]
        self._arrivals = self._newborn(self._births)
        if self._slope is None:
            return self.counts[..., 0] * (1 + span.theta * span.births / self.born)
        return np.maximum(self.counts + span.theta * span.births * self._slope, 0)[..., 0]

    def attempt(self, span: Span, state: MidpointState, hazards: Hazards) -> Floats:
        theta, self._seen = span.theta, state.counts[..., None]
        self._steps = jumps = self._jumps(hazards, self._seen, theta)
        if span.births:
            source = self._arrivals.mean(axis=-1) * (span.births * self.chances)
            self._end = advanced_both(self.counts, *jumps, theta, hazards.death, source)
        else:
            self._end = advanced_both(self.counts, *jumps, theta, 0.0, NO_SOURCE)
            self._end *= span.survival(hazards.death)
        self._dips = self._fill(self._end)
        return np.asarray(self.counts + jumps[0][2] * (self._end - self.counts))[..., 0]

    def accept(self, span: Span, hazards: Hazards, cohort_loss: Floats | None) -> None:
        cohorts, theta, (jumps, across) = self.cohorts, span.theta, self._steps
        if cohort_loss is not None:
            shared = hazards.gain[..., None], self._seen
            gain, seen = (array.repeat(cohort_loss.shape[1], axis=-1) for array in shared)
            jumps = jumps_of(self.nodes, self._first.lift, gain, cohort_loss, seen, theta)
        cohorts.laws = advanced_both(cohorts.laws, jumps, across, theta, 0.0, NO_SOURCE)
        # A few dips do no harm to a mean. Behind a condensate they would grow without bound.
        self._spans += bool(span.births)
        due = self._dips > _STEEP_FRONT or (span.births and self._spans % _UNCHECKED_SPANS == 0)
        steep = due and self._fill(cohorts.laws) > _STEEP_FRONT
        living = self._pass(span, hazards)
        if span.births:
            self._slope = (self._end - self.counts) / span.births
            # A source that arrives within the span is the same as one θ of the way through it.
            newest, born = np.ascontiguousarray(jumps[..., -1:]), self._arrivals
            laws = born + theta * (
                advanced_both(born, newest, across, theta, 0.0, NO_SOURCE) - born
            )
            rules, size = cohorts.rules, float(span.births)
            places = (size + 1) / 2 + np.arange(rules) - (rules - 1) / 2
            cohorts.absorb(laws, np.full(rules, living / rules), size, places)
        self.counts = self._pooled() if steep and cohort_loss is None else self._end

    def add_site(self, turns: list[Turn]) -> None:
        laws, living = self._single_birth(turns)
        self.counts = self.counts + laws[..., :1] * self.chances[:, None]
        if self.rates.has(Kind.LINK) and self.born < _DENSE * self.usual_degree():
            self.cohorts.append(laws, living, np.ones(1), np.ones_like(living))
            self.cohorts.merge()
        else:
            self.cohorts.absorb(laws, living, 1.0, np.ones_like(living))

    def by_cohort(self, values: Floats) -> Floats:
        return np.tensordot(values * self.chances, self.cohorts.laws, 2)

    def _pooled(self) -> Floats:
        counts = self.cohorts.laws @ self.cohorts.living * self.chances
        return np.maximum(counts, 0).reshape(*counts.shape, 1)

    def _remap(self, change: Callable[[Floats], Floats]) -> None:
        super()._remap(change)
        self.counts = change(self.counts)
        self._slope = None if self._slope is None else change(self._slope)
