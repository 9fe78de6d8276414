"""What the rules see of the expected network, and what they do to it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from continuum.numeric.rates import Event, Weight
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


class MidpointState:
    """The expected numbers of living sites that the events of a span find, by node and kind.

    A kind is a fitness, and a cohort too where age matters. `log_weights` gives the logarithms of
    a weight's factors by node and by kind, for a mean degree.
    """

    def __init__(
        self,
        nodes: Floats,
        counts: Floats,
        log_weights: Callable[[Weight, float], tuple[Floats, Floats]],
    ) -> None:
        self.nodes, self.counts, self.log_weights = nodes, counts, log_weights
        self.by_degree: Floats = counts.sum(axis=1)
        self.sites = float(self.by_degree.sum())
        self.ends = float(self.by_degree @ nodes)
        self.mean_k = self.ends / self.sites

    def mean_by_node(self, values: Floats) -> Floats:
        """Return the mean over the kinds at each node, also at those that hold no site."""
        if values.shape[1] == 1:
            return values[:, 0]
        counts = self.counts + 1e-100
        return np.asarray(np.vecdot(counts, values) / counts.sum(axis=1))


@dataclass(frozen=True, eq=False)
class Outcome:
    """What so many events of one rule do to a site: the ends that it gains and loses.

    `gains` has an array by node and kind for each of the event's gains, and `loss` is by node.
    `pairs` is what the pair table needs: the links made, or the chance of each to be cut.
    """

    event: Event
    count: float
    gains: tuple[Floats, ...] = ()
    loss: Floats | None = None
    pairs: Floats | None = None


@dataclass(eq=False)
class Hazards:
    """The outcomes of the rules of a span, and their sums. `death` is a site's chance to go."""

    gain: Floats
    loss: Floats
    death: float = 0.0
    outcomes: list[Outcome] = field(default_factory=list)

    def add(self, outcome: Outcome) -> None:
        """Include one rule."""
        self.outcomes.append(outcome)
        for gained in outcome.gains:
            self.gain += gained
        if outcome.loss is not None:
            self.loss += outcome.loss
