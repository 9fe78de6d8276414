"""The rate terms of each rule, from which every solver takes its right-hand side.

Per birth, a flow brings `rate` link ends to the old sites, or takes them away, and shares them in
proportion to its weight w:

    ∂k/∂t = Σ_gains rate · w/W − Σ_losses rate · w/W,     W = the sum of w over the living sites.

A weight is an expression in k, mean_k, age and fitness. Sites die at `deaths` per birth, uniformly.
"""

from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property, lru_cache, singledispatch

import sympy
from sympy import Expr

from continuum.model import (
    AGE,
    FITNESS,
    K1,
    MEAN_K,
    AddLinks,
    Grow,
    K,
    Model,
    RemoveLinks,
    RemoveSites,
    Rewire,
    Rule,
)
from continuum.model.expressions import substitute
from continuum.model.file import to_document
from continuum.support.errors import Unsupported
from continuum.symbolic.algebra import factored

HAS_LINKS = sympy.Min(K, 1)
"""The weight of a uniform choice among the sites that have links."""


class Channel(Enum):
    """What happens at the far end of a link when a flow makes or takes the near end."""

    BIRTH = "it is the newborn site"
    PAIR = "it is made, or cut, in the same event"
    MOVE = "it stays where it is"
    DEATH = "its site is removed"


@dataclass(frozen=True)
class Flow:
    """Link ends that arrive at old sites, or leave them.

    A new link between old sites is two flows of the `PAIR` channel, one for each end, and each
    holds the weight of the other as `partner`. A loss whose `link_weight` is not 1 takes each link
    in proportion to that function of the degrees k1 and k2 at its ends.
    """

    rate: Expr
    weight: Expr
    channel: Channel
    partner: Expr = sympy.S.One
    link_weight: Expr = sympy.S.One


@dataclass(frozen=True)
class Birth:
    """A share of the newborn sites, and the degree that they start with."""

    share: Expr
    degree: Expr


@dataclass(frozen=True)
class RateTerms:
    """All that the theory knows of a model's rules. Flows of rate 0 are left out."""

    births: tuple[Birth, ...] = ()
    gains: tuple[Flow, ...] = ()
    losses: tuple[Flow, ...] = ()
    deaths: Expr = sympy.S.Zero

    @property
    def birth_degree(self) -> Expr:
        """The mean degree of a newborn site, k(t,t)."""
        return sympy.Add(*(birth.share * birth.degree for birth in self.births))

    @property
    def net_ends(self) -> Expr:
        """The growth of the sum of all degrees per birth. Removals of sites bring in `mean_k`."""
        gained = sympy.Add(*(flow.rate for flow in self.gains))
        lost = sympy.Add(*(flow.rate for flow in self.losses))
        return self.birth_degree + gained - lost - self.deaths * MEAN_K

    @cached_property
    def mean_degree(self) -> Expr:
        """The long-time mean degree, from the sum rule net_ends = mean_k · (1 − deaths)."""
        balance = self.net_ends - MEAN_K * (1 - self.deaths)
        return factored(-balance.subs(MEAN_K, 0) / balance.diff(MEAN_K))

    def in_the_long_run(self, weight: Expr) -> Expr:
        """Return a weight with the long-time mean degree in the place of `mean_k`."""
        if not weight.has(MEAN_K) or self.mean_degree == 0:  # then there is no link to share out
            return weight
        return substitute(weight, {MEAN_K.name: self.mean_degree})


@lru_cache(maxsize=256)
def rate_terms(model: Model) -> RateTerms:
    """Return the rate terms of a model, per birth.

    >>> from continuum import models
    >>> rate_terms(models.developing()).mean_degree
    2*(c + 1)
    """
    if to_document(model)["format"] > 1:
        raise Unsupported("the theory does not serve these rules yet; simulate the model instead")
    parts = [rule_terms(rule) for rule in model.rules]
    births = [birth for part in parts for birth in part.births]

    def per_birth(flows: list[Flow]) -> tuple[Flow, ...]:
        return tuple(
            replace(flow, rate=flow.rate / len(births)) for flow in flows if flow.rate != 0
        )

    terms = RateTerms(
        births=tuple(replace(birth, share=birth.share / len(births)) for birth in births),
        gains=per_birth([flow for part in parts for flow in part.gains]),
        losses=per_birth([flow for part in parts for flow in part.losses]),
        deaths=sympy.Add(*(part.deaths for part in parts)) / len(births),
    )
    by_link = any(flow.link_weight != 1 for flow in terms.losses)
    if by_link and any(flow.weight.has(AGE, FITNESS) for flow in terms.gains):
        raise Unsupported(
            "the theory of removal by a link weight follows pairs of degrees, and does not extend "
            "to weights in age or fitness; simulate the model instead"
        )
    return terms


def _effective(weight: Expr) -> Expr:
    """Return a weight; one that is zero everywhere makes the choice uniform."""
    return sympy.S.One if weight == 0 else weight


@singledispatch
def rule_terms(rule: Rule) -> RateTerms:
    """Return the rate terms of one rule, per step."""
    raise NotImplementedError(f"{type(rule).__name__} has no rate terms")


@rule_terms.register
def _grow(rule: Grow) -> RateTerms:
    return RateTerms(
        births=(Birth(sympy.S.One, rule.links),),
        gains=(Flow(rule.links, _effective(rule.weight), Channel.BIRTH),),
    )


@rule_terms.register
def _add_links(rule: AddLinks) -> RateTerms:
    first, second = (sympy.S.One, sympy.S.One) if 0 in rule.ends else rule.ends
    return RateTerms(
        gains=(
            Flow(rule.rate, first, Channel.PAIR, partner=second),
            Flow(rule.rate, second, Channel.PAIR, partner=first),
        )
    )


@rule_terms.register
def _remove_links(rule: RemoveLinks) -> RateTerms:
    link_weight = rule.link_weight if rule.link_weight.has(K1) else sympy.S.One
    return RateTerms(losses=(Flow(2 * rule.rate, K, Channel.PAIR, link_weight=link_weight),))


@rule_terms.register
def _remove_sites(rule: RemoveSites) -> RateTerms:
    # The dying site has mean_k links on average, and each neighbour loses one end.
    return RateTerms(losses=(Flow(rule.rate * MEAN_K, K, Channel.DEATH),), deaths=rule.rate)


@rule_terms.register
def _rewire(rule: Rewire) -> RateTerms:
    loser = K if rule.loser == "link" else HAS_LINKS
    return RateTerms(
        gains=(Flow(rule.rate, _effective(rule.weight), Channel.MOVE),),
        losses=(Flow(rule.rate, loser, Channel.MOVE),),
    )
