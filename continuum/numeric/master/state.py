"""What the rules see of the expected network, and what they do to it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from continuum.numeric.master.turns import Turn
from continuum.numeric.rates import Weight
from continuum.support.arguments import Floats


@dataclass(frozen=True)
class Span:
    """A step in time: so many repeats of its events, and the sites born in its course."""

    repeats: float
    births: int = 0

    @property
    def theta(self) -> float:
        """How far along the span, on average, its events find the network."""
        return max(self.repeats - 1, 0) / (2 * self.repeats)

    def survival(self, death: float) -> float:
        """Return the share of the sites that outlive it, at this hazard of death."""
        # A trace is kept of an emptied network, so that averages over survivors stay defined.
        return max(1 - death / (1 + self.theta * death), 1e-6)


class LogWeights(NamedTuple):
    """The logarithms of a weight's two factors, whose outer product has the order of the counts."""

    slow: Floats
    fast: Floats


class MidpointState:
    """The expected numbers of living sites that the events of a span find, by node and kind.

    The nodes are those of the first of the `degrees`. A kind is a value of each further
    coordinate and of the fitness, and a cohort too where age matters. `ends` sums all the degrees.
    """

    def __init__(
        self,
        t: float,
        degrees: dict[str, Floats],
        ends_per_link: int,
        counts: Floats,
        log_weights: Callable[[Weight, float], LogWeights],
    ) -> None:
        self.t, self.degrees, self.counts, self.log_weights = t, degrees, counts, log_weights
        self.field, self.nodes = next(iter(degrees.items()))
        self.by_degree: Floats = counts.sum(axis=1)
        self.sites = float(self.by_degree.sum())
        self.ends = sum(float(self.sites_by(field) @ nodes) for field, nodes in degrees.items())
        self.links, self.mean_k = self.ends / ends_per_link, self.ends / self.sites

    def sites_by(self, field: str) -> Floats:
        """Return the sites on each node of one degree."""
        return self.by_degree if field == self.field else self.summed(self.counts, field)

    def summed(self, values: Floats, field: str) -> Floats:
        """Return the sums of values by node and kind, for each node of one degree."""
        if field == self.field:
            return np.asarray(values.sum(axis=1))
        return np.asarray(values.sum(axis=0).reshape(len(self.degrees[field]), -1).sum(axis=1))

    def by_cell(self, values: Floats, field: str) -> Floats:
        """Return values by the nodes of one degree, in a shape that broadcasts with the counts."""
        if field == self.field:
            return values[:, None]
        return np.repeat(values, self.counts.shape[1] // len(values))[None]

    def weighed_degree(self, weight: Weight) -> tuple[str | None, Floats]:
        """Return the degree that a weight depends on, or None for their sum, and its values."""
        named = weight.whole.variables & {"k", *self.degrees}
        field = next((name for name in self.degrees if named == {name}), None)
        parts = [self.by_cell(x, name) for name, x in self.degrees.items() if field in (name, None)]
        return field, sum(parts[1:], parts[0])

    def mean_by_node(self, values: Floats) -> Floats:
        """Return the mean over the kinds at each node, also at those that hold no site."""
        if values.shape[1] == 1:
            return values[:, 0]
        counts = self.counts + 1e-100
        return np.asarray(np.vecdot(counts, values) / counts.sum(axis=1))


@dataclass(frozen=True, eq=False)
class Outcome:
    """What the events of one turn do to a site: the ends that it gains and loses.

    For each flow of the event, `gains` has an array by node and kind, and `losses` one by the
    nodes of its degree. The pair table needs the links `made`, and under a link weight the
    `hazard` that the near end of a link is lost, both by near and far node.
    """

    turn: Turn
    gains: tuple[Floats, ...] = ()
    losses: tuple[Floats, ...] = ()
    made: Floats | None = None
    hazard: Floats | None = None


class Hazards:
    """The outcomes of the rules of a span, and their sums for each degree.

    `gain` and `loss` are those of the first degree, and `death` is a site's chance to go.
    """

    def __init__(self, state: MidpointState) -> None:
        self._state, self.death = state, 0.0
        self.gains = {field: np.zeros_like(state.counts) for field in state.degrees}
        self.losses = {field: np.zeros_like(nodes) for field, nodes in state.degrees.items()}
        self.gain, self.loss = self.gains[state.field], self.losses[state.field]
        self.outcomes: list[Outcome] = []

    def add(self, outcome: Outcome) -> None:
        """Include one rule."""
        self.outcomes.append(outcome)
        event = outcome.turn.event
        for flow, gained in zip(event.gains, outcome.gains, strict=True):
            self.gains[flow.field] += gained
        for flow, lost in zip(event.losses, outcome.losses, strict=True):
            self.losses[flow.field] += lost

    def ends(self, counts: Floats) -> tuple[float, float]:
        """Return the link ends that so many sites gain, and that they lose."""
        gained = sum(np.vdot(gain, counts) for gain in self.gains.values())
        lost = sum(loss @ self._state.summed(counts, field) for field, loss in self.losses.items())
        return float(gained), float(lost)
