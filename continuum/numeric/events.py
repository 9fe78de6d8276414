"""One rule's turn in a step, as numbers: how many events it has, and the flows that each makes."""

import math
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike

from continuum.model import Model, evaluate
from continuum.model.counts import LinkLaw, scheduled_chances
from continuum.numeric.formula import Formula
from continuum.numeric.weight import Weight
from continuum.support.arguments import Floats
from continuum.symbolic.rates import Birth, Channel, RateTerms

_LISTED_MEAN = 256


@dataclass(frozen=True)
class Flow:
    """Link ends that arrive at old sites (`sign` 1) or leave them (−1), shared by a weight.

    `partner` is the weight of the other end of a new link between old sites. The fields after it
    are those of the symbolic flow, with None for a link weight of 1.
    """

    sign: int
    channel: Channel
    ends: Formula
    weight: Weight
    partner: Weight | None = None
    link_weight: Formula | None = None
    field: str = "k"
    redirect: float = 0
    triads: float = 0
    mean_only: str | None = None

    def rate(self, t: ArrayLike, mean_k: ArrayLike = 0) -> Floats:
        """Return the link ends that it moves. Those of a removed site depend on `mean_k`."""
        return self.ends(t=t, mean_k=mean_k)


class Kind(Enum):
    """What one event does."""

    BIRTH = "a site is born"
    LINK = "two old sites are linked"
    CUT = "a link is removed"
    DEATH = "a site is removed"
    MOVE = "one end of a link moves"


@dataclass(frozen=True, eq=False)
class Event:
    """One rule's turn in a step: a random number of events, each of which makes these flows.

    The `schedule` draws a number around `rate`, and each of those is a `batch` of events. A birth
    has the law `links`, whose near ends add to the degree `fills` if that is among those followed.
    """

    kind: Kind
    rate: Formula
    schedule: str
    batch: int
    gains: tuple[Flow, ...]
    losses: tuple[Flow, ...]
    links: tuple[Birth, ...] = ()
    fills: str | None = None

    @cached_property
    def fixed_links(self) -> int | None:
        """The links of a newborn site, if all have the same."""
        first, *others = self.links
        return None if others or first.law or self.links_vary else int(first.degree)

    def mean(self, t: float) -> float:
        """Return the mean number of events in a step."""
        return self.batch * max(self.rate.at(t=t), 0)

    def mean_links(self, t: float) -> float:
        """Return the mean number of links that site t is born with."""
        return max(self._mean_links.at(t=t), 0)

    def link_chances(self, t: float) -> tuple[Floats, Floats]:
        """Return the numbers of links that site t can be born with, and their chances."""
        return _link_chances(self.links, t if self.links_vary else 1)

    def link_law(self, t: float) -> Floats:
        """Return the chances that site t is born with 0, 1, 2, ... links."""
        numbers, chances = self.link_chances(t)
        return np.bincount(numbers.astype(np.int64), chances).astype(np.float64)

    def draws(self, model: Model, t: float) -> float:
        """Return how often one event can fall on the same site."""
        if self.kind is Kind.LINK:
            return len(self.gains) if model.loops else 1
        if self.kind is not Kind.BIRTH or not (model.multilinks and self.gains):
            return 1
        return max(self.mean_links(t), 1)

    def variance(self, t: float) -> float:
        """Return the variance of the number of events in a step."""
        rate = self.mean(t) / self.batch * (self.kind is not Kind.BIRTH)
        drawn = {"poisson": rate, "geometric": rate * (1 + rate)}
        return self.batch**2 * drawn.get(self.schedule, rate % 1 * (1 - rate % 1))

    def regularity(self, model: Model, t: float) -> float:
        """Return 1/n if a step's hits on one site vary as those of n independent draws do."""
        count = max(self.mean(t), 1e-100)
        return min(1 / self.draws(model, t) / count - self.variance(t) / count**2, 1e100)

    def chances(self, step: int, t: float) -> Floats:
        """Return the chances of 0, 1, 2, ... events in a step. The steps count from 0."""
        if self.schedule == "even" and not self.rate.variables:
            rate = self._fraction
            fired = (step + 1) * rate // 1 - step * rate // 1
            return np.eye(1, math.ceil(rate) * self.batch + 1, fired * self.batch).ravel()
        return _count_law(self.mean(t) / self.batch, self.schedule, self.batch)

    @cached_property
    def links_vary(self) -> bool:
        """Whether the law of a newborn site's links depends on t."""
        return bool(self._mean_links.variables)

    @cached_property
    def _fraction(self) -> Fraction:
        """A constant rate, without rounding."""
        rate = self.rate.expression
        return Fraction(rate.p, rate.q) if rate.is_Rational else Fraction(float(rate))

    @cached_property
    def _mean_links(self) -> Formula:
        return Formula(RateTerms(self.links).birth_degree)


@lru_cache(maxsize=256)
def _count_law(rate: float, schedule: str, batch: int) -> Floats:
    numbers, chances = scheduled_chances(rate, schedule)
    return np.bincount(numbers * batch, chances).astype(np.float64)


@lru_cache(maxsize=32)
def _link_chances(births: tuple[Birth, ...], t: float) -> tuple[Floats, Floats]:
    numbers, chances = [], []
    for birth in births:
        mean = max(float(evaluate(birth.degree, t=t)), 0)
        if isinstance(birth.law, LinkLaw):
            own, law = birth.law.chances
            numbers.append(own.astype(np.float64))
        else:
            # Around a large mean, a schedule's law is that around a smaller one, stretched.
            listed = min(mean, _LISTED_MEAN + mean % 1)
            own, law = scheduled_chances(listed, birth.law or "even")
            stretch = {"poisson": 0.5, "geometric": 1}.get(birth.law or "even", 0)
            spread = (own - listed) * (mean / listed if listed else 1) ** stretch
            numbers.append(np.maximum(np.round(mean + spread), 0))
        chances.append(float(birth.share) * law)
    return np.concatenate(numbers), np.concatenate(chances)
