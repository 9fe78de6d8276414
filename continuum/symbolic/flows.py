"""Rate terms as data: the births, the deaths and the flows of link ends.

Per birth, a flow brings `rate` link ends to the old sites, or takes them away, and shares them in
proportion to its weight w:

    ∂k/∂t = Σ_gains rate · w/W − Σ_losses rate · w/W,     W = the sum of w over the living sites.

A weight is an expression in the degrees, mean_k, age and fitness. In a directed network k_in and
k_out each have such an equation. Sites die at `deaths` per birth, uniformly. Rates may hold t.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import Self

import sympy
from sympy import Expr, S, Symbol

from continuum.model import AGE, FITNESS, K1, K2, K_IN, K_OUT, MEAN_K, K, T, evaluate
from continuum.model.counts import LinkLaw, scheduled_chances
from continuum.model.expressions import substitute
from continuum.support.arguments import Floats, Integers
from continuum.support.errors import Unsupported
from continuum.symbolic.algebra import factored

DEGREES = (K, K_IN, K_OUT)
OF_A_SITE = (*DEGREES, AGE, FITNESS)
"""What a weight may know of one site."""
HAS_LINKS = sympy.Min(K, 1)
"""The weight of a uniform choice among the sites that have links."""
FAR_END = {K: K, K_IN: K_OUT, K_OUT: K_IN}
"""The degree that a link adds to at its other end."""


class Channel(Enum):
    """What happens at the far end of a link when a flow makes or takes the near end."""

    BIRTH = "it is the newborn site"
    PAIR = "it is made, or cut, in the same event"
    MOVE = "it stays where it is"
    DEATH = "its site is removed"


@dataclass(frozen=True)
class Flow:
    """Link ends that arrive at old sites, or leave them, and so change the degree `field`.

    A new link between old sites is two flows of the `PAIR` channel, one for each end, and each
    holds the weight of the other as `partner`. A loss whose `link_weight` is not 1 takes each link
    in proportion to that function of the degree k1 at this end, and of k2 or k_out at the far one.

    The share `redirect` of a flow comes by way of the sites that link to this one. Its weight
    takes those for later sites, and the initial ones may differ. With the chance `triads` a link
    goes beside the last one. `mean_only` says why the flow gives the mean degree but not its exact
    law, if that is so.
    """

    rate: Expr
    weight: Expr
    channel: Channel
    partner: Expr = S.One
    link_weight: Expr = S.One
    field: Symbol = K
    redirect: Expr = S.Zero
    triads: Expr = S.Zero
    mean_only: str | None = None


@dataclass(frozen=True)
class Birth:
    """A share of the newborn sites, which start with `degree` link ends in `field`.

    With a `law`, that degree is a mean. The law is SciPy's, or the schedule that draws around it.
    """

    share: Expr
    degree: Expr
    field: Symbol = K
    law: LinkLaw | str | None = None

    def chances(self, t: float = 1) -> tuple[Integers, Floats]:
        """Return the degrees that site t can be born with, and their chances."""
        if isinstance(self.law, LinkLaw):
            return self.law.chances
        return scheduled_chances(float(evaluate(self.degree, t=t)), self.law or "even")

    def as_whole_degrees(self) -> tuple["Birth", ...]:
        """Return births at the two whole degrees around a mean, which they keep."""
        whole = sympy.floor(self.degree)
        shares = {whole: whole + 1 - self.degree, whole + 1: self.degree - whole}
        return tuple(
            Birth(self.share * x, degree, self.field) for degree, x in shares.items() if x != 0
        )


@dataclass(frozen=True)
class RateTerms:
    """All that the theory knows of a model's rules. Flows of rate 0 are left out."""

    births: tuple[Birth, ...] = ()
    gains: tuple[Flow, ...] = ()
    losses: tuple[Flow, ...] = ()
    deaths: Expr = S.Zero

    def __add__(self, other: Self) -> Self:
        flows = self.gains + other.gains, self.losses + other.losses
        return type(self)(self.births + other.births, *flows, self.deaths + other.deaths)

    @property
    def fields(self) -> tuple[Symbol, ...]:
        """The degrees that have an equation."""
        named = {x.field for x in self.births} | {x.field for x in self.gains + self.losses}
        return (K,) if named <= {K} else (K_IN, K_OUT)

    @cached_property
    def varies(self) -> bool:
        """Whether a rate, a share or a degree at birth depends on t."""
        return self.at(S.One) != self

    @property
    def birth_degree(self) -> Expr:
        """The mean degree of a newborn site, k(t,t)."""
        return self.at_birth(K)

    def at_birth(self, field: Symbol) -> Expr:
        """Return the mean of one degree of a newborn site."""
        births = [birth for birth in self.births if field in (K, birth.field)]
        return sympy.Add(*(birth.share * birth.degree for birth in births))

    @property
    def net_ends(self) -> Expr:
        """The growth of the sum of all degrees per birth. Removals of sites bring in `mean_k`."""
        gained = sympy.Add(*(flow.rate for flow in self.gains))
        lost = sympy.Add(*(flow.rate for flow in self.losses))
        return self.birth_degree + gained - lost - self.deaths * MEAN_K

    @cached_property
    def mean_degree(self) -> Expr:
        """The long-time mean degree, from the sum rule net_ends = mean_k · (1 − deaths)."""
        if self.varies:
            raise Unsupported("the rates depend on t, so the mean degree has no constant value")
        balance = self.net_ends - MEAN_K * (1 - self.deaths)
        return factored(-balance.subs(MEAN_K, 0) / balance.diff(MEAN_K))

    @cached_property
    def shared_degrees(self) -> dict[Symbol, Expr]:
        """The in-degree or the out-degree, if every later site is born with it and keeps it."""
        shared = {}
        for field in {K_IN, K_OUT} - {flow.field for flow in (*self.gains, *self.losses)}:
            born = {(x.degree, x.law) if x.field == field else (S.Zero, None) for x in self.births}
            (degree, law), *others = born
            if self.fields != (K,) and not others and law is None:
                shared[field] = degree
        return shared

    def in_the_long_run(self, weight: Expr) -> Expr:
        """Return a weight with the long-time mean degree in the place of `mean_k`."""
        if not weight.has(MEAN_K) or self.mean_degree == 0:  # then there is no link to share out
            return weight
        return substitute(weight, {MEAN_K.name: self.mean_degree})

    def at(self, t: Expr) -> Self:
        """Return the terms with their rates held at those of one time."""
        held = self.with_amounts(lambda amount: amount.xreplace({T: t}))
        births = (replace(birth, degree=birth.degree.xreplace({T: t})) for birth in held.births)
        return replace(held, births=tuple(births))

    def times(self, count: Expr) -> Self:
        """Return the terms of so many repeats."""
        return self.with_amounts(lambda amount: amount * count)

    def onto(self, field: Symbol, shared: Mapping[Symbol, Expr]) -> Self | None:
        """Return the terms of one degree, written in k, or None if they need the other degree.

        `shared` gives the other degree, if it is to be taken as the same for all sites.
        """
        if self.fields == (K,):
            return self
        terms = self.written_in(field, shared)
        if any(flow.weight.has(K_IN, K_OUT) for flow in terms.gains) or not all(
            flow.weight in (K, HAS_LINKS)
            and (flow.link_weight == 1 or (field == K and flow.channel is Channel.PAIR))
            for flow in terms.losses
        ):
            return None
        return terms

    def written_in(self, field: Symbol, shared: Mapping[Symbol, Expr]) -> Self:
        """Return the terms of one degree of a directed network, in k and the other degree."""
        other = FAR_END[field] if field != K else next(iter(shared), K_OUT)
        value = shared.get(other, other)
        names = {other: value, FAR_END[other]: K - value}
        if field != K:
            names = {other: value, field: K, K: K + value, MEAN_K: 2 * MEAN_K}

        def written(flow: Flow) -> Flow:
            partner, link_weight = flow.partner.xreplace(names), flow.link_weight.xreplace(shared)
            return replace(
                flow,
                rate=flow.rate.xreplace(names),
                weight=flow.weight.xreplace(names),
                partner=S.One if partner.has(other) else partner,
                link_weight=link_weight if link_weight.has(K1, K2, K_OUT) else S.One,
                field=K,
            )

        gains, losses = (
            tuple(written(flow) for flow in flows if field in (K, flow.field))
            for flows in (self.gains, _undirected(self.losses) if field == K else self.losses)
        )
        births = (
            replace(birth, field=K) if field in (K, birth.field) else Birth(birth.share, S.Zero)
            for birth in self.births
        )
        return type(self)(tuple(births), gains, losses, self.deaths)

    def with_amounts(self, change: Callable[[Expr], Expr]) -> Self:
        """Return the terms with a function applied to each rate and share."""
        gains, losses = (
            tuple(replace(flow, rate=rate) for flow in flows if (rate := change(flow.rate)) != 0)
            for flows in (self.gains, self.losses)
        )
        births = (replace(x, share=share) for x in self.births if (share := change(x.share)) != 0)
        return type(self)(tuple(births), gains, losses, change(self.deaths))


def _undirected(losses: tuple[Flow, ...]) -> tuple[Flow, ...]:
    """Join the two flows of each loss that takes sources and targets alike."""

    def twin(flow: Flow) -> Flow:
        return replace(flow, weight=FAR_END[flow.field], field=FAR_END[flow.field])

    return tuple(
        replace(flow, rate=2 * flow.rate, weight=K) if twin(flow) in losses else flow
        for flow in losses
        if flow.field == K_IN or twin(flow) not in losses
    )
