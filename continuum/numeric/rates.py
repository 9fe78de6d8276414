"""The rate terms of a model as numbers and functions of arrays. Every solver starts here.

    ∂k/∂t = Σ_flows sign · rate(t) · w/W,     W = the sum of the weight w over the living sites.

`Rates.flows` counts per birth, for the continuum equations. `Rates.events` holds the same flows
rule by rule, per event and in firing order, for the solvers that follow the steps. A time t is
the number of the next site to be born.
"""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import sympy
from sympy import Expr, Symbol

from continuum.model import Model, Rule, T
from continuum.numeric.events import Event, Flow, Kind
from continuum.numeric.formula import Formula
from continuum.numeric.weight import Weight
from continuum.support.errors import Unsupported
from continuum.symbolic import rates as symbolic
from continuum.symbolic.rates import Channel, RateTerms, rate_terms, rule_terms

__all__ = ["Event", "Flow", "Kind", "Rates", "Weight", "rates_of"]

# Up to so many births of one Grow rule in a step take a turn each.
_MOST_TURNS = 8


@dataclass(frozen=True)
class Rates:
    """All that the solvers know of a model's rules.

    Attributes
    ----------
    terms : RateTerms
    events : tuple of Event
        The rules that do anything, in firing order.
    period : int
        The births of a step, which take turns. Where their number is random, a step here is what
        leads up to one birth, and the `Grow` rules come last and share it by their rates.
    """

    terms: RateTerms
    events: tuple[Event, ...]
    period: int

    @cached_property
    def flows(self) -> tuple[Flow, ...]:
        """Per birth: the gains, with the two ends of a new link side by side, then the losses."""
        return (*self.gains, *self.losses)

    @cached_property
    def gains(self) -> tuple[Flow, ...]:
        """The flows that bring link ends."""
        return _flows(1, self.terms.gains)

    @cached_property
    def losses(self) -> tuple[Flow, ...]:
        """The flows that take link ends."""
        return _flows(-1, self.terms.losses)

    @cached_property
    def births(self) -> tuple[Event, ...]:
        """The events that give birth."""
        return tuple(event for event in self.events if event.kind is Kind.BIRTH)

    @cached_property
    def turns(self) -> tuple[tuple[int, ...], ...]:
        """The indices of the events that act together, in firing order."""
        alone = len(self.events) - len(self.births) * (len(self.births) > self.period)
        shared = tuple(range(alone, len(self.events)))
        return (*((index,) for index in range(alone)), *filter(None, [shared]))

    @cached_property
    def deaths(self) -> float:
        """The sites removed per birth, if that is constant."""
        if self.terms.deaths.has(T):
            raise Unsupported("the removal of sites depends on t; simulate the model instead")
        return float(self.terms.deaths)

    @cached_property
    def mean_degree(self) -> float:
        """Its long-time value, if the rates are constant."""
        return float(self.terms.mean_degree)

    @cached_property
    def products(self) -> tuple[Weight, ...]:
        """The single products in the weights of the gains."""
        return tuple(part for flow in self.gains for part in flow.weight.products)

    @cached_property
    def uses_age(self) -> bool:
        """Whether a weight depends on age."""
        return any(not weight.age.is_one for weight in self.products)

    @cached_property
    def uses_fitness(self) -> bool:
        """Whether a weight depends on fitness."""
        return any(not weight.fitness.is_one for weight in self.products)

    @cached_property
    def uses_link_weight(self) -> bool:
        """Whether links are removed or moved by a weight of the degrees at their ends."""
        return any(flow.link_weight is not None for flow in self.losses)

    @cached_property
    def net_ends(self) -> float:
        """The link ends by which the network grows per birth, kept above 0 to be divided by."""
        return max(self.mean_degree * (1 - self.deaths), 1e-9)

    def at(self, t: float) -> "Rates":
        """Return the rates with their terms held at those of one time, and so constant."""
        return replace(self, terms=self.terms.at(sympy.S(t))) if self.terms.varies else self

    def has(self, *kinds: Kind) -> bool:
        """Return whether events of any of these kinds take place."""
        return any(event.kind in kinds for event in self.events)

    def link_variance(self, t: float) -> float:
        """Return the variance of the number of links that are added and removed, per birth."""
        events = [event for event in self.events if event.kind in (Kind.LINK, Kind.CUT)]
        variance = sum(event.variance(t) for event in events)
        laws = [event.link_chances(t) for event in self.births]
        shares = np.array([event.mean(t) for event in self.births])
        means, squares = ([chances @ links**n for links, chances in laws] for n in (1, 2))
        # Rules that take turns do not vary by their differences.
        steady = shares @ np.square(means) if self.period > 1 else (shares @ means) ** 2
        return max(float(variance + (shares @ squares - steady)), 0) / self.period

    def deaths_at(self, t: float) -> float:
        """Return the sites removed per birth."""
        return sum(x.mean(t) for x in self.events if x.kind is Kind.DEATH) / self.period

    def moved_ends(self, t: float, mean_k: float, field: str | None = None) -> tuple[float, float]:
        """Return the link ends per birth that old sites gain and lose, in all degrees or in one."""
        flows = (flow for flow in self.flows if field in (None, flow.field))
        rates = [flow.sign * flow.ends.at(t=t, mean_k=mean_k) for flow in flows]
        return sum(rate for rate in rates if rate > 0), -sum(rate for rate in rates if rate < 0)

    def turns_until(self, births: int) -> int:
        """Return the turns that rules take for so many births: a birth beyond them ends the run."""
        places = [place for place, event in enumerate(self.events) if event.kind is Kind.BIRTH]
        steps, rest = divmod(births, self.period)
        return steps * len(self.events) + (places[rest] if rest else 0)


@lru_cache(maxsize=256)
def rates_of(model: Model, of: str | None = None) -> Rates:
    """Return the rates of a model whose parameters all have values.

    With `of` they are those of `degree_terms`, for a degree that evolves by itself.

    >>> from continuum import models
    >>> birth = rates_of(models.attractiveness(1, m=2)).flows[0]
    >>> float(birth.rate(t=10)), birth.weight(k=[1, 2])
    (2.0, array([2., 3.]))
    """
    whole = rate_terms(model)

    def followed(terms: RateTerms) -> RateTerms:
        own = terms if of is None else terms.onto(Symbol(of), whole.shared_degrees)
        if own is None:
            raise Unsupported(f"{of} does not evolve by itself under these rules")
        return own

    turns, period = _turns(model)
    events = []
    for rule, rate, schedule, batch in turns:
        joint = rule_terms(rule, model)
        own = followed(joint)
        flows = _flows(1, own.gains), _flows(-1, own.losses)
        fills = next((birth.field.name for birth in own.births if birth.degree != 0), None)
        if any(flows) or joint.births:
            timing = Formula(rate), schedule, batch
            events.append(Event(_kind(joint), *timing, *flows, joint.births, fills))
    return Rates(followed(whole), tuple(events), period)


def _kind(terms: RateTerms) -> Kind:
    if terms.births:
        return Kind.BIRTH
    by_pair = Kind.LINK if terms.gains else Kind.CUT
    kinds = {Channel.PAIR: by_pair, Channel.DEATH: Kind.DEATH, Channel.MOVE: Kind.MOVE}
    return kinds[(*terms.losses, *terms.gains)[0].channel]


def _turns(model: Model) -> tuple[list[tuple[Rule, Expr, str, int]], int]:
    """Return the rules in firing order, each with its rate, schedule and batch, and the period."""
    rules, schedule = model.active_rules, model.schedule
    most = 0 if schedule == "single" else _MOST_TURNS
    in_turn = all(rule.births.is_Integer and rule.births <= most for rule in rules)
    if not in_turn:
        rules = tuple(sorted(rules, key=lambda rule: rule.births != 0))
        # The steps between two births are then geometric in number.
        if schedule == "single" or (schedule != "even" and (model.births - 1).is_negative):
            schedule = "geometric"
    turns: list[tuple[Rule, Expr, str, int]] = []
    for rule in rules:
        rate = rule.rate if in_turn else model.per_birth(rule.rate)
        if rule.births == 0:
            turns.append((rule, rate, schedule, max(int(rule.mean_links), 1)))
        elif in_turn:
            turns += [(rule, sympy.S.One, "even", 1)] * int(rate)
        else:
            turns.append((rule, rate, "bernoulli", 1))
    return turns, int(model.births) if in_turn else 1


def _flows(sign: int, flows: tuple[symbolic.Flow, ...]) -> tuple[Flow, ...]:
    return tuple(
        Flow(
            sign,
            flow.channel,
            Formula(flow.rate),
            Weight.of(flow.weight),
            Weight.of(flow.partner) if sign > 0 and flow.channel is Channel.PAIR else None,
            None if flow.link_weight == 1 else Formula(flow.link_weight),
            flow.field.name,
            float(flow.redirect),
            float(flow.triads),
            flow.mean_only,
        )
        for flow in flows
    )
