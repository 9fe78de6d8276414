"""The rate terms of a model as numbers and functions of arrays. Every solver starts here.

    ∂k/∂t = Σ_flows sign · rate(t) · w/W,     W = the sum of the weight w over the living sites.

`Rates.flows` counts per birth, for the continuum equations. `Rates.events` holds the same flows
rule by rule, per event and in firing order, for the solvers that follow the steps.
"""

import math
from dataclasses import dataclass, replace
from enum import Enum
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np
import sympy
from numpy.typing import ArrayLike
from sympy import Expr

from continuum.model import MEAN_K, K, Model, factors, linear_form
from continuum.numeric.formula import Formula
from continuum.support.arguments import Floats
from continuum.symbolic import rates as terms
from continuum.symbolic.rates import Channel, rate_terms, rule_terms

_TINY_AGES = np.array([1e-80, 1e-60])
_YOUNG_AGES = np.geomspace(1e-20, 1, 41)


@dataclass(frozen=True)
class Weight:
    """The weight of a site: a product of functions of its degree, its age and its fitness."""

    degree: Formula
    age: Formula
    fitness: Formula

    @classmethod
    def of(cls, expression: Expr) -> "Weight":
        """Return a weight in its factors, or raise `Unsupported` if it has none."""
        parts = factors(expression)
        return cls(Formula(parts.degree), Formula(parts.age), Formula(parts.fitness))

    def __call__(
        self, k: ArrayLike, age: ArrayLike = 1, fitness: ArrayLike = 1, mean_k: ArrayLike = 1
    ) -> Floats:
        return self.degree(k=k, mean_k=mean_k) * self.age(age=age) * self.fitness(fitness=fitness)

    def __str__(self) -> str:
        return str(self.degree.expression * self.age.expression * self.fitness.expression)

    @cached_property
    def is_linear(self) -> bool:
        """Whether it is linear in the degree and has no other factor, so the sum rule gives W."""
        return self.degree.slope is not None and self.age.is_one and self.fitness.is_one

    @cached_property
    def coefficients(self) -> tuple[float, float, float] | None:
        """The (α, β, γ) with which it is proportional to α·k + β + γ·mean_k, if there are any."""
        weight = self.degree.expression
        if not self.is_linear or linear_form(weight) is None:
            return None
        if weight.has(MEAN_K):
            weight, denominator = sympy.fraction(sympy.together(weight))
            if not (denominator.is_number or (denominator / MEAN_K).is_number):
                return None
        parts = (weight.diff(K), weight.subs({K: 0, MEAN_K: 0}), weight.diff(MEAN_K))
        if not all(part.is_number and part.is_finite for part in parts):
            return None
        return float(parts[0]), float(parts[1]), float(parts[2])

    @cached_property
    def age_power(self) -> float:
        """The α with which the age factor grows as age^−α towards age 0; infinite if it fails."""
        young = self.age(age=_YOUNG_AGES)
        if not (np.isfinite(young) & (young >= 0)).all():
            return np.inf
        first, second = self.age(age=_TINY_AGES)
        if first <= 2 * second:
            return 0.0
        return float(np.log(first / second) / np.log(_TINY_AGES[1] / _TINY_AGES[0]))


def or_uniform(weights: Floats, axis: tuple[int, ...] | None = None) -> Floats:
    """Return weights, with 1 for every site where none has any: the choice is then uniform."""
    empty = ~weights.any(axis=axis, keepdims=True)
    return weights + empty if empty.any() else weights


@dataclass(frozen=True)
class Flow:
    """Link ends that arrive at old sites (`sign` 1) or leave them (−1), shared by a weight.

    `partner` is the weight of the other end of a new link between old sites. A loss with a
    `link_weight` takes each link in proportion to that function of `k1` and `k2`.
    """

    sign: int
    channel: Channel
    ends: Formula
    weight: Weight
    partner: Weight | None = None
    link_weight: Formula | None = None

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


@dataclass(frozen=True)
class Event:
    """One rule's turn in a step: `count` events on average, each of which makes these flows."""

    kind: Kind
    count: Fraction
    gains: tuple[Flow, ...]
    losses: tuple[Flow, ...]
    birth_degree: int = 0

    def draws(self, model: Model) -> int:
        """Return how often one event can fall on the same site."""
        if self.kind is Kind.LINK:
            return 1 + model.loops
        return max(self.birth_degree, 1) if model.multilinks else 1

    def variance(self, schedule: str) -> float:
        """Return the variance of the number of events in a step."""
        rate = float(self.count) * (self.kind is not Kind.BIRTH)
        by_coin = rate % 1 * (1 - rate % 1)
        return {"poisson": rate, "geometric": rate * (1 + rate)}.get(schedule, by_coin)

    def regularity(self, model: Model) -> float:
        """Return 1/n if a step's hits on one site vary as those of n independent draws do."""
        draws = self.draws(model)
        return (
            1 / draws / float(self.count) - self.variance(model.schedule) / float(self.count) ** 2
        )

    def chances(self, schedule: str, step: int) -> Floats:
        """Return the chances of 0, 1, 2, ... events in a step. The steps count from 0."""
        if schedule == "even":
            fired = (step + 1) * self.count // 1 - step * self.count // 1
            return np.eye(1, math.ceil(self.count) + 1, fired).ravel()
        return _count_law(float(self.count), "bernoulli" if self.kind is Kind.BIRTH else schedule)


@lru_cache(maxsize=256)
def _count_law(rate: float, schedule: str) -> Floats:
    if schedule == "bernoulli":
        return np.asarray(np.maximum(1 - np.abs(np.arange(math.ceil(rate) + 1) - rate), 0))
    events = np.arange(1, 40 * (1 + rate))
    ratios = rate / (events if schedule == "poisson" else np.full_like(events, 1 + rate))
    logs = np.cumsum(np.log(np.append(1, ratios)))
    law = np.exp(logs - logs.max())
    return np.trim_zeros(np.where(law > 1e-17, law / law.sum(), 0), "b")


@dataclass(frozen=True)
class Rates:
    """All that the solvers know of a model's rules.

    Attributes
    ----------
    flows : tuple of Flow
        Per birth: the gains, with the two ends of a new link side by side, and then the losses.
    events : tuple of Event
        The rules that do anything, in firing order.
    birth_degrees : tuple of int
        The degree of a newborn site. The births of a step take these in turn.
    deaths : float
        The sites removed per birth.
    mean_degree : float
        Its long-time value.
    """

    flows: tuple[Flow, ...]
    events: tuple[Event, ...]
    birth_degrees: tuple[int, ...]
    deaths: float
    mean_degree: float

    @cached_property
    def gains(self) -> tuple[Flow, ...]:
        """The flows that bring link ends."""
        return tuple(flow for flow in self.flows if flow.sign > 0)

    @cached_property
    def losses(self) -> tuple[Flow, ...]:
        """The flows that take link ends."""
        return tuple(flow for flow in self.flows if flow.sign < 0)

    @cached_property
    def uses_age(self) -> bool:
        """Whether a weight depends on age."""
        return any(not flow.weight.age.is_one for flow in self.gains)

    @cached_property
    def uses_fitness(self) -> bool:
        """Whether a weight depends on fitness."""
        return any(not flow.weight.fitness.is_one for flow in self.gains)

    @cached_property
    def uses_link_weight(self) -> bool:
        """Whether links are removed by a weight of the degrees at their ends."""
        return any(flow.link_weight is not None for flow in self.losses)

    @cached_property
    def net_ends(self) -> float:
        """The link ends by which the network grows per birth, kept above 0 to be divided by."""
        return max(self.mean_degree * (1 - self.deaths), 1e-9)

    def has(self, *kinds: Kind) -> bool:
        """Return whether events of any of these kinds take place."""
        return any(event.kind in kinds for event in self.events)

    def link_variance(self, schedule: str) -> float:
        """Return the variance of the number of links that are added and removed, per birth."""
        events = [event for event in self.events if event.kind in (Kind.LINK, Kind.CUT)]
        return sum(event.variance(schedule) for event in events) / len(self.birth_degrees)

    def moved_ends(self, t: float, mean_k: float) -> tuple[float, float]:
        """Return the link ends per birth that old sites gain, and that they lose."""
        rates = [flow.sign * flow.ends.at(t=t, mean_k=mean_k) for flow in self.flows]
        return sum(rate for rate in rates if rate > 0), -sum(rate for rate in rates if rate < 0)

    def turns_until(self, births: int) -> int:
        """Return the turns that rules take for so many births: a birth beyond them ends the run."""
        places = [place for place, event in enumerate(self.events) if event.kind is Kind.BIRTH]
        steps, rest = divmod(births, len(places))
        return steps * len(self.events) + (places[rest] if rest else 0)


@lru_cache(maxsize=256)
def rates_of(model: Model) -> Rates:
    """Return the rates of a model whose parameters all have values.

    >>> from continuum import models
    >>> birth = rates_of(models.attractiveness(1, m=2)).flows[0]
    >>> float(birth.rate(t=10)), birth.weight(k=[1, 2])
    (2.0, array([2., 3.]))
    """
    whole = rate_terms(model)
    turns = [(rule_terms(rule), getattr(rule, "rate", sympy.S.One)) for rule in model.rules]
    return Rates(
        flows=(*_flows(1, whole.gains), *_flows(-1, whole.losses)),
        events=tuple(_event(part, count) for part, count in turns if count != 0),
        birth_degrees=tuple(int(birth.degree) for birth in whole.births),
        deaths=float(whole.deaths),
        mean_degree=float(whole.mean_degree),
    )


def _flows(sign: int, flows: tuple[terms.Flow, ...]) -> tuple[Flow, ...]:
    return tuple(
        Flow(
            sign,
            flow.channel,
            Formula(flow.rate),
            Weight.of(flow.weight),
            Weight.of(flow.partner) if sign > 0 and flow.channel is Channel.PAIR else None,
            None if flow.link_weight == 1 else Formula(flow.link_weight),
        )
        for flow in flows
        if flow.rate != 0
    )


def _event(part: terms.RateTerms, count: Expr) -> Event:
    gains, losses = (
        _flows(sign, tuple(replace(flow, rate=flow.rate / count) for flow in flows))
        for sign, flows in ((1, part.gains), (-1, part.losses))
    )
    exact = Fraction(count.p, count.q) if count.is_Rational else Fraction(float(count))
    if part.births:
        return Event(Kind.BIRTH, exact, gains, losses, int(part.birth_degree))
    flow = (*losses, *gains)[0]
    by_pair = Kind.LINK if gains else Kind.CUT
    kinds = {Channel.PAIR: by_pair, Channel.DEATH: Kind.DEATH, Channel.MOVE: Kind.MOVE}
    return Event(kinds[flow.channel], exact, gains, losses)
