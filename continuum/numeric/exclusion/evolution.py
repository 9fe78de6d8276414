"""The steps of the closure, from the initial network to t births.

The first steps are taken one by one, rule by rule. Later ones are taken in blocks of

    1 + stride · ⌊tempo · births⌋

steps, each rule firing all its events of the block at once. The error is linear in the stride,
and stride 0 is the step-by-step recursion itself, which strides 1 and 2 extrapolate to.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from continuum.model import Model, evaluate, factors
from continuum.numeric.exclusion.events import Events
from continuum.numeric.exclusion.links import ClassLinks
from continuum.numeric.exclusion.network import Network
from continuum.numeric.exclusion.weights import Weight
from continuum.numeric.grids.fitness import fitness_classes
from continuum.support.errors import SolverError
from continuum.support.progress import tracking
from continuum.symbolic.rates import RateTerms, rate_terms, rule_terms

_FITNESS_CLASSES = 24
_MOST_CROWDING = 8
_MOST_SATURATED_STEPS = 2000
_MOST_BLOCKS = 10**5


@dataclass(frozen=True)
class Resolution:
    """The relative length of a block, spacing of large degrees, and width of an age class."""

    block: float
    spacing: float
    width: float = 0.2

    @classmethod
    def at(cls, t: int, loose: bool = False) -> Self:
        """Return one that needs about as many blocks at every size up to 10⁸, or 10¹² if loose."""
        span = min(max(math.log(t), 5), 28 if loose else 18)
        return cls(block=span / 300, spacing=span / 90)


class Evolution:
    """One run of the closure at one stride."""

    def __init__(
        self, model: Model, t: int, resolution: Resolution, stride: int, links: bool = False
    ) -> None:
        terms = rate_terms(model)
        self._rules = [rule_terms(rule) for rule in model.rules]
        self._t, self._resolution, self.stride = t, resolution, stride
        self._births = model.start.sites
        self._births_a_step = len(terms.births)
        self._tempo = resolution.block / _pace(terms) / self._births_a_step
        self._mean_degree = float(terms.mean_degree)
        self._check_work()
        fitness, chances = fitness_classes(model, t, _FITNESS_CLASSES)
        flows = [flow for rule in self._rules for flow in rule.gains]
        self.weights = {flow.weight: Weight(flow.weight, fitness, t) for flow in flows}
        degrees = [float(birth.degree) for birth in terms.births]
        self.network = Network(model, chances, degrees, resolution.spacing)
        self.links = ClassLinks(model.start, self.network.edges, model.loops) if links else None
        self._events = Events(
            self.network, self.weights, 3 * max(stride, 1) * resolution.block, self.links
        )

    def __iter__(self) -> Iterator[Network]:
        """Yield the network at the start and after each block."""
        yield self.network
        with tracking("exclusion closure", self._blocks_left()) as advance:
            while self._births < self._t:
                left = self._blocks_left()
                self._advance()
                advance(left - self._blocks_left())
                yield self.network

    def _blocks_left(self) -> float:
        rate = self.stride * self._tempo
        steps = self._t - self._births
        return math.log1p(rate * steps / (1 + rate * self._births)) / rate if rate else steps

    def _check_work(self) -> None:
        if self.stride and (blocks := self._blocks_left()) > _MOST_BLOCKS:
            raise SolverError(
                f"links or sites turn over so fast that the exclusion closure needs {blocks:.1e} "
                f"blocks of steps for t={self._t:g}, and it takes {_MOST_BLOCKS}; use a smaller t "
                "or lower rates"
            )

    def _advance(self) -> None:
        """Take one block, and merge the classes that have become narrow."""
        steps, before = self._block_length(), self.network.living.size
        self._block(min(steps, max((self._t - self._births) // self._births_a_step, 1)))
        merged = self.network.merge_newest(self.network.living.size - before) if steps > 1 else []
        merged += self.network.merge_classes(self._resolution.width)
        if self.links:
            self.links.merge(merged)

    def _block_length(self) -> int:
        # Near saturation a newborn site gains links much faster than it does later.
        if self._births < min(self._mean_degree / 2, _MOST_SATURATED_STEPS):
            return 1
        crowding = min(max(4 * self._mean_degree / self._births, 1), _MOST_CROWDING)
        return 1 + self.stride * math.floor(self._tempo * self._births / crowding)

    def _block(self, steps: int) -> None:
        for rule in self._rules:
            if rule.births:
                if self._births == self._t:
                    return
                self._births += steps
            self._events.fire(rule, float(steps))


def _pace(terms: RateTerms) -> float:
    """Return by how much blocks must be shorter than in a network that grows by one link."""
    mean, living = float(terms.mean_degree), 1 - float(terms.deaths)
    degree = max(float(birth.degree) for birth in terms.births)
    newborn_gain = 0.0
    for flow in terms.gains:
        newborn, typical = evaluate(factors(flow.weight).degree, k=[degree, mean], mean_k=mean)
        newborn_gain += float(flow.rate) * (newborn / typical if 0 <= newborn < typical else 1)
    cuts = sum(float(evaluate(flow.rate, mean_k=mean)) for flow in terms.losses)
    turnover = (cuts / mean if mean else 0) + float(terms.deaths)
    return max(1, turnover / living / 2, min(newborn_gain / living / 4, 8))
