"""The expected network N[degree, fitness, cohort], and how a span carries it forward.

Where age plays no part, all cohorts obey one equation: the rules see their sum, and each cohort
follows with the same jumps.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from continuum.model import Model
from continuum.numeric.formula import Formula
from continuum.numeric.grids.cohorts import Cohorts
from continuum.numeric.grids.degrees import degree_nodes, placed
from continuum.numeric.master.jumps import NO_SOURCE, advanced, fill_dips, jumps_of
from continuum.numeric.master.resolution import Resolution
from continuum.numeric.master.state import Hazards, MidpointState, Span
from continuum.numeric.rates import Kind, Weight, rates_of
from continuum.support.arguments import Floats

_MARGIN = 8
_STEEP_FRONT = 1e-6
_UNCHECKED_SPANS = 8
# In a network of so few times its mean degree, the newest sites differ much from each other.
_DENSE = 2
_NEGLIGIBLE = 1e-13


@dataclass(frozen=True, eq=False)
class Classes:
    """The values of the fitness, their chances, and the share that each has in the results."""

    fitness: Floats
    chances: Floats
    shown: Floats


class ExpectedNetwork(ABC):
    """The state of the master equation. A span is attempted until it settles, and then accepted.

    The last node never lies above the largest possible degree. Where that holds it back, it rises
    with the network, so that a condensate stays below it.
    """

    def __init__(self, model: Model, classes: Classes, grids: Resolution) -> None:
        self.rates = rates = rates_of(model)
        self.classes, self.born = classes, model.start.sites
        self._model, self._whole = model, grids.whole_degrees
        self._all_nodes = degree_nodes(grids.whole_degrees, grids.spacing)
        self._largest_at_start = float(model.start.degrees.max())
        largest = max(self._largest_at_start, *rates.birth_degrees, grids.least_degrees)
        self.nodes = self._all_nodes[: self._all_nodes.searchsorted(largest) + _MARGIN].copy()
        self.cohorts = Cohorts(
            model.start, self.nodes, len(classes.fitness), len(rates.birth_degrees), grids.width
        )
        self._at_ceiling, self._lift = False, 0.0
        self._log_nodes: dict[Formula, Floats] = {}
        self._log_fitness = {
            flow.weight.fitness: flow.weight.fitness.log(fitness=classes.fitness)
            for flow in rates.flows
        }

    @abstractmethod
    def by_degree(self) -> Floats:
        """Return the living sites on each node."""

    @abstractmethod
    def guess(self, span: Span) -> Floats:
        """Return a first guess at the counts that the events of a span find."""

    @abstractmethod
    def attempt(self, span: Span, state: MidpointState, hazards: Hazards) -> Floats:
        """Work out the end of the span, and return the counts that its events then find."""

    @abstractmethod
    def accept(self, span: Span, hazards: Hazards, cohort_loss: Floats | None) -> None:
        """Move to the end of the span as last attempted. Cohorts may have losses of their own."""

    @abstractmethod
    def add_site(self, degree: float) -> None:
        """Let one site be born."""

    @abstractmethod
    def by_cohort(self, values: Floats) -> Floats:
        """Return the mean in each cohort of values by node and kind of the last state."""

    @property
    def end_nodes(self) -> Floats:
        """The nodes at the end of the span for which room was made."""
        return np.append(self.nodes[:-1], self.nodes[-1] + self._lift) if self._lift else self.nodes

    def totals(self) -> tuple[float, float]:
        """Return the living sites, and the sum of their degrees."""
        by_degree = self.by_degree()
        return float(by_degree.sum()), float(by_degree @ self.nodes)

    def cohort_ends(self) -> float:
        """Return the sum of all degrees, as the cohorts have it."""
        return float(self.nodes @ (self.cohorts.laws @ self.cohorts.living) @ self.classes.chances)

    def mean_degrees(self) -> Floats:
        """Return the mean degree in each cohort."""
        laws = self.cohorts.laws
        by_class = (self.nodes @ laws.reshape(len(laws), -1)).reshape(laws.shape[1:])
        return np.asarray(self.classes.shown @ by_class)

    def state(self, span: Span, counts: Floats) -> MidpointState:
        """Return what the events of a span see, if they find these counts."""
        nodes = self.nodes
        if self._lift:
            nodes = np.append(nodes[:-1], nodes[-1] + span.theta * self._lift)

        def log_weights(weight: Weight, mean_k: float) -> tuple[Floats, Floats]:
            return self._log_degree(weight.degree, nodes, mean_k), self._log_kind(weight)

        return MidpointState(nodes, counts, log_weights)

    def ceiling(self, born: int) -> float:
        """Return the largest degree that a site can have after so many births."""
        model, births = self._model, born - self._model.start.sites
        bound = math.inf if model.multilinks else born - 1.0 + 2 * model.loops
        if self.rates.has(Kind.LINK, Kind.MOVE):
            return bound
        links = max(self.rates.birth_degrees)
        gained = births * (links if model.multilinks else 1)
        return min(bound, max(self._largest_at_start, links) + gained)

    def make_room(self, births: int) -> None:
        """Lay the nodes that a span with so many births may need."""
        before, after = self.ceiling(self.born), self.ceiling(self.born + births)
        size, homes = len(self.nodes), self._all_nodes
        if self._at_ceiling:
            size -= 1
            while homes[size] + homes[size + 1] < 2 * before:
                size += 1
            size += 1
        elif np.abs(self.cohorts.laws[-_MARGIN // 2 :]).max() > _NEGLIGIBLE:
            size += _MARGIN
        if not self._at_ceiling and self._whole < after < homes[size - 1]:
            # Sites on the nodes above the ceiling, if any, came there by rounding alone.
            self._at_ceiling, top = True, max(before, self._whole)
            size = int(homes.searchsorted(top - 0.5)) + 1
            size -= homes[size - 1] - top > top - homes[size - 2]
            self._resize(size)
            self.nodes[-1] = top
        elif size > len(self.nodes):
            self._resize(size)
        self._lift = after - self.nodes[-1] if self._at_ceiling else 0.0

    def complete(self) -> None:
        """Link every pair of sites that can be."""
        self.make_room(0)
        law = placed(self.nodes, self.ceiling(self.born))[..., None]
        self._remap(lambda counts: law * counts.sum(axis=0))

    def _resize(self, size: int) -> None:
        def resized(counts: Floats) -> Floats:
            kept = min(size, len(counts)) - 1
            result = np.zeros((size, *counts.shape[1:]))
            result[:kept] = counts[:kept]
            result[-1 if self._at_ceiling else kept] = counts[kept:].sum(axis=0)
            return result

        top = self.nodes[-1]
        self._remap(resized)
        self.nodes = self._all_nodes[:size].copy()
        if self._at_ceiling:
            self.nodes[-1] = top

    def _remap(self, change: Callable[[Floats], Floats]) -> None:
        self.cohorts.laws = change(self.cohorts.laws)

    def _log_degree(self, factor: Formula, nodes: Floats, mean_k: float) -> Floats:
        if "mean_k" in factor.variables:
            return factor.log(k=nodes, mean_k=mean_k)
        if factor not in self._log_nodes:
            self._log_nodes[factor] = factor.log(k=self._all_nodes)
        logs = self._log_nodes[factor][: len(nodes)]
        return np.append(logs[:-1], factor.log(k=nodes[-1])) if self._at_ceiling else logs

    def _log_kind(self, weight: Weight) -> Floats:
        return self._log_fitness[weight.fitness]

    def _newborn(self, degrees: ArrayLike) -> Floats:
        """Return the laws of new sites, a column for each degree."""
        return np.repeat(placed(self.nodes, degrees)[:, None], len(self.classes.fitness), axis=1)

    def _single_birth(self, degree: float) -> tuple[Floats, Floats]:
        """Count one birth, and return the laws and the living sites of its run."""
        rules = self.cohorts.rules
        living = np.eye(rules)[(self.born - self._model.start.sites) % rules]
        self.born += 1
        return self._newborn([degree] * rules), living

    def _places(self, sizes: Floats) -> Floats:
        """Return the mean position of each rule's sites in runs of these sizes."""
        rules = self.cohorts.rules
        shift = np.arange(rules) - (rules - 1) / 2
        return np.asarray((sizes[:, None] + 1) / 2 + shift * (sizes[:, None] >= rules))

    def _pass(self, span: Span, hazards: Hazards) -> float:
        """Let the time of a span pass, and return the newborn sites that outlive it."""
        self.cohorts.living = self.cohorts.living * span.survival(hazards.death)
        self.born += span.births
        self.nodes, self._lift = self.end_nodes, 0.0
        return span.births / (1 + span.theta * hazards.death)


class PooledNetwork(ExpectedNetwork):
    """A network in which age plays no part. `counts` is the sum over the cohorts."""

    def __init__(self, model: Model, classes: Classes, grids: Resolution) -> None:
        super().__init__(model, classes, grids)
        self.counts = self._pooled()
        self._slope: Floats | None = None
        self._spans = 0
        self._births = np.empty((0, 0, 0))

    def by_degree(self) -> Floats:
        return np.asarray(self.counts.sum(axis=(1, 2)))

    def guess(self, span: Span) -> Floats:
        if not span.births:
            return self.counts[..., 0]
        if self._slope is None:
            return self.counts[..., 0] * (1 + span.theta * span.births / self.born)
        return np.maximum(self.counts + span.theta * span.births * self._slope, 0)[..., 0]

    def attempt(self, span: Span, state: MidpointState, hazards: Hazards) -> Floats:
        theta, source = span.theta, NO_SOURCE
        gain, self._seen = hazards.gain[..., None], state.counts[..., None]
        self._jumps = jumps_of(
            self.nodes, self._lift, gain, hazards.loss[:, None], self._seen, theta
        )
        if span.births:
            if len(self._births) != len(self.nodes):
                self._births = self._newborn(self.rates.birth_degrees)
            source = self._births.mean(axis=-1) * (span.births * self.classes.chances)
            self._end = advanced(self.counts, self._jumps, theta, hazards.death, source)
        else:
            self._end = advanced(self.counts, self._jumps, theta, 0.0, source)
            self._end *= span.survival(hazards.death)
        self._dips = fill_dips(self._end, self.end_nodes)
        return np.asarray(self.counts + self._jumps[2] * (self._end - self.counts))[..., 0]

    def accept(self, span: Span, hazards: Hazards, cohort_loss: Floats | None) -> None:
        cohorts, theta, jumps = self.cohorts, span.theta, self._jumps
        if cohort_loss is not None:
            shared = hazards.gain[..., None], self._seen
            gain, seen = (array.repeat(cohort_loss.shape[1], axis=-1) for array in shared)
            jumps = jumps_of(self.nodes, self._lift, gain, cohort_loss, seen, theta)
        cohorts.laws = advanced(cohorts.laws, jumps, theta, 0.0, NO_SOURCE)
        # A few dips do no harm to a mean. Behind a condensate they would grow without bound.
        self._spans += bool(span.births)
        due = self._dips > _STEEP_FRONT or (span.births and self._spans % _UNCHECKED_SPANS == 0)
        steep = due and fill_dips(cohorts.laws, self.end_nodes) > _STEEP_FRONT
        living = self._pass(span, hazards)
        if span.births:
            self._slope = (self._end - self.counts) / span.births
            # A source that arrives within the span is the same as one θ of the way through it.
            newest = np.ascontiguousarray(jumps[..., -1:])
            laws = self._births + theta * (
                advanced(self._births, newest, theta, 0.0, NO_SOURCE) - self._births
            )
            size = float(span.births)
            places = self._places(np.array([size]))[0]
            cohorts.absorb(laws, np.full(cohorts.rules, living / cohorts.rules), size, places)
        self.counts = self._pooled() if steep and cohort_loss is None else self._end

    def add_site(self, degree: float) -> None:
        laws, living = self._single_birth(degree)
        self.counts = self.counts + laws[..., :1] * self.classes.chances[:, None]
        if self.born < _DENSE * self.rates.mean_degree and self.rates.has(Kind.LINK):
            self.cohorts.append(laws, living, np.ones(1), np.ones_like(living))
            self.cohorts.merge()
        else:
            self.cohorts.absorb(laws, living, 1.0, np.ones_like(living))

    def by_cohort(self, values: Floats) -> Floats:
        return np.tensordot(values * self.classes.chances, self.cohorts.laws, 2)

    def _pooled(self) -> Floats:
        counts = self.cohorts.laws @ self.cohorts.living * self.classes.chances
        return np.maximum(counts, 0).reshape(*counts.shape, 1)

    def _remap(self, change: Callable[[Floats], Floats]) -> None:
        super()._remap(change)
        self.counts = change(self.counts)
        self._slope = None if self._slope is None else change(self._slope)
