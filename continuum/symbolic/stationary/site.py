"""The rates of one site in the infinite network, per unit of ln t.

    gain = Σ weight/constant,     loss = loss·k + flat_loss/(1 − P(0)) if it has links.

A constant is the mean of its weight over the living sites, divided by the link ends that the weight
shares out per living site. The sum rule gives it for a linear weight; any other is an unknown.
The logarithmic age τ = ln(t/s) of a living site is exponential, with the rate `renewal`.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import sympy
from sympy import Basic, Expr, S, Symbol

from continuum.model import AGE, FITNESS, K1, MEAN_K, Factors, K, Model, factors, linear_form
from continuum.model.expressions import evaluate
from continuum.symbolic.algebra import at_value, factored
from continuum.symbolic.notation import Notation
from continuum.symbolic.rates import Birth, Channel, Flow, rate_terms, require_first_rules
from continuum.symbolic.stationary.fittest import Spread, spread
from continuum.symbolic.stationary.growth import CONSTANT, PROPORTIONAL, Growth, growth, nonzero

_MAX_CEILING = 4096


@dataclass(frozen=True)
class Gain:
    """All the link ends that are shared out by one weight."""

    weight: Expr
    rate: Expr
    constant: Expr
    spread: Spread
    flows: tuple[Flow, ...]

    @property
    def parts(self) -> Factors:
        return factors(self.weight)

    @cached_property
    def acts(self) -> Basic:
        """When the weight has ends to share out."""
        return _any_rate(self.flows)

    @property
    def only_births(self) -> bool:
        return all(flow.channel is Channel.BIRTH for flow in self.flows)

    @cached_property
    def known(self) -> bool:
        """Whether the sum rule gives the constant."""
        return linear_form(self.weight) is not None

    @property
    def growth(self) -> Growth:
        """The leading term of the weight in the degree."""
        return growth(self.parts.degree, K)

    @property
    def alpha(self) -> Expr:
        """The power of the age with which the weight fades."""
        return -growth(self.parts.age, AGE).power

    @property
    def acts_on_old_sites(self) -> Basic:
        """Whether the ends go to sites of an age that grows in proportion to t."""
        return self.alpha < 1

    @property
    def age_factor_summable(self) -> bool:
        """Whether the age factor has a finite sum, so that the ends go to sites of finite age."""
        fading = growth(self.parts.age, AGE)
        return S.true in (self.alpha > 1, sympy.And(sympy.Eq(self.alpha, 1), fading.logs < -1))

    @cached_property
    def linear(self) -> Basic:
        """Whether an old hub's weight is in proportion to its degree."""
        proportional = self.growth.matches(PROPORTIONAL)
        return sympy.And(proportional, self.acts_on_old_sites, self.spread.bounded)

    @cached_property
    def slope(self) -> Expr:
        """The weight per link of an old hub, apart from its fitness."""
        return sympy.Piecewise((self.growth.coefficient, self.linear), (0, True))

    @cached_property
    def runaway(self) -> Basic:
        """Whether a vanishing share of the sites ends up with all of this weight."""
        power = self.growth.power
        if power == S.Infinity or self.alpha == S.NegativeInfinity:
            return S.true
        logs = self.growth.logs
        marginal = (logs > 0) | (~self.spread.bounded & (logs >= 0))
        rare = (self.spread.lognormal > 0) | (self.spread.logs + logs > 0)
        marginal |= sympy.Eq(power, 1) & rare
        reach = power + sympy.Max(self.spread.power, 0)
        steep = sympy.Or(reach > 1, sympy.And(sympy.Eq(reach, 1), marginal))
        return sympy.Or(
            sympy.And(steep, self.acts_on_old_sites), sympy.And(power > 1, power > self.alpha)
        )


@dataclass(frozen=True)
class SiteRates:
    """The rates of one site. `by_link` holds the losses that depend on its neighbours' degrees."""

    model: Model
    births: tuple[Birth, ...]
    gains: tuple[Gain, ...]
    loss: Expr
    flat_loss: Expr
    by_link: tuple[Flow, ...]
    renewal: Expr
    mean_degree: Expr

    def symbol(self, name: str) -> Symbol:
        """Return a symbol that is not a parameter of the model."""
        return Notation(self.model.parameters)(name)

    @property
    def unknown(self) -> tuple[Gain, ...]:
        """The gains whose constants need a self-consistency equation."""
        return tuple(gain for gain in self.gains if not gain.known)

    @property
    def loses(self) -> bool:
        """Whether a degree can fall."""
        return bool(self.loss != 0 or self.flat_loss != 0 or self.by_link)

    @property
    def ages(self) -> bool:
        """Whether a rate depends on the age in the long run."""
        return any(gain.alpha != 0 for gain in self.gains)

    @property
    def has_fitness(self) -> bool:
        return any(gain.weight.has(FITNESS) for gain in self.gains)

    @property
    def linear_in_degree(self) -> bool:
        """Whether the mean degree at each age and fitness obeys a closed equation."""
        forms = [linear_form(gain.parts.degree) for gain in self.gains]
        young = any(gain.age_factor_summable for gain in self.gains)
        return None not in forms and self.flat_loss == 0 and not self.by_link and not young

    @cached_property
    def can_gain(self) -> Basic:
        """When a newborn site can come to gain a link."""
        degrees = [birth.degree for birth in self.births]
        ways = [
            gain.acts & nonzero(factored(at_value(gain.parts.degree, K, degree)))
            for gain in self.gains
            for degree in degrees
        ]
        falls = _any_rate(rate_terms(self.model).losses) & any(degree != 0 for degree in degrees)
        fills = [gain.acts for gain in self.gains if gain.growth.coefficient == 0]
        return sympy.Or(not self.gains, falls, *fills, *ways)

    @property
    def stuck(self) -> bool:
        """Whether a newborn site can never gain a link, so that the first sites take them all."""
        return bool(self.can_gain == S.false)

    @cached_property
    def hub_losses(self) -> list[tuple[Basic, Growth]]:
        """For each loss but the flat one: when it acts, and how it grows with a hub's degree."""
        per_link = [x for x in rate_terms(self.model).losses if x.weight == K and self.loses]
        return [(_any_rate([flow]), growth(K1 * flow.link_weight, K1)) for flow in per_link]

    def outgrows_losses(self, gain: Growth) -> Basic:
        """Return when a gain of this order leaves a hub's losses behind."""
        return sympy.And(*(~acts | gain.exceeds(loss) for acts, loss in self.hub_losses))

    def keeps_up(self, gain: Growth) -> Basic:
        """Return when no loss of a hub leaves a gain of this order behind."""
        return sympy.And(*(~acts | ~loss.exceeds(gain) for acts, loss in self.hub_losses))

    @cached_property
    def beta_by_fitness(self) -> Expr:
        """The rate at which the degree of an old hub grows, in the constants and its fitness."""
        slopes = [gain.slope * gain.parts.fitness / gain.constant for gain in self.gains]
        beta = sympy.Add(*slopes) - self.loss
        # A link weight that levels off costs a hub each link at an unknown rate d.
        level = sympy.Or(*(growth(x.link_weight, K1).matches(CONSTANT) for x in self.by_link))
        by_link = sympy.Piecewise((self.symbol("d"), level), (0, True))
        return (beta if self.unknown else factored(beta)) - by_link


def _any_rate(flows: Iterable[Flow]) -> Basic:
    return sympy.Or(*(flow.rate.xreplace({MEAN_K: S.One}) > 0 for flow in flows))


@lru_cache(maxsize=256)
def site_rates(model: Model) -> SiteRates:
    """Return the long-time rates of a model, from its rate terms.

    >>> from continuum import models
    >>> site_rates(models.fitness()).beta_by_fitness
    fitness/C
    """
    terms = rate_terms(require_first_rules(model))
    renewal, mean = factored(1 / (1 - terms.deaths)), terms.mean_degree

    def per_site(flows: list[Flow]) -> Expr:
        total = sympy.Add(*(flow.rate for flow in flows)).xreplace({MEAN_K: mean})
        return factored(total * renewal)

    by_weight: dict[Expr, list[Flow]] = {}
    # Without new links, rewiring has nothing to move.
    for flow in terms.gains if mean != 0 else ():
        weight = terms.in_the_long_run(flow.weight)
        # Where no site has any weight, the choice is uniform.
        void = linear_form(weight) is not None and factored(weight.xreplace({K: mean})) == 0
        by_weight.setdefault(S.One if void else weight, []).append(flow)
    uniform = [flow for flow in terms.losses if flow.link_weight == 1]
    lost_ends = per_site([flow for flow in uniform if flow.weight == K])
    notation = Notation(model.parameters)
    rates = SiteRates(
        model=model,
        births=terms.births,
        gains=tuple(
            Gain(
                weight=weight,
                rate=per_site(flows),
                constant=S.One,
                spread=spread(factors(weight).fitness, model.fitness, notation(f"theta{index}")),
                flows=tuple(flows),
            )
            for index, (weight, flows) in enumerate(by_weight.items(), 1)
        ),
        loss=factored(lost_ends / mean) if mean != 0 else S.Zero,
        flat_loss=per_site([flow for flow in uniform if flow.weight != K and mean != 0]),
        by_link=tuple(flow for flow in terms.losses if flow.link_weight != 1),
        renewal=renewal,
        mean_degree=mean,
    )
    if (ceiling := _ceiling(rates)) is not None:
        below = sympy.Min(1, sympy.Max(ceiling - K, 0))
        capped = (replace(gain, weight=gain.weight * below) for gain in rates.gains)
        rates = replace(rates, gains=tuple(capped))
    gains = (replace(gain, constant=_constant(gain, rates)) for gain in rates.gains)
    return replace(rates, gains=tuple(gains))


def _ceiling(rates: SiteRates) -> int | None:
    """Return a degree that no site passes, because every weight has an isolated zero there."""
    model, gains = rates.model, rates.gains
    if model.parameters or any(gain.known for gain in gains):
        return None
    if all(gain.growth.coefficient == 0 for gain in gains):
        return None
    born = max(int(birth.degree) for birth in rates.births)
    by_loop = model.loops and not all(gain.only_births for gain in gains)
    if by_loop or (model.multilinks and born > 1):  # two ends at once can jump the zero
        return None
    first = model.initial.degrees.max() if model.initial else 0
    degrees = np.arange(max(born + 1, first, int(rates.mean_degree) + 1), _MAX_CEILING)
    closed = np.all([evaluate(gain.parts.degree, k=degrees) == 0 for gain in gains], axis=0)
    reopening = degrees[:-1][closed[:-1] & ~closed[-1:]]
    return int(reopening[0]) if reopening.size else None


def _constant(gain: Gain, rates: SiteRates) -> Expr:
    """Return a gain's constant, or if that is unknown a symbol for it, named as is customary."""
    if gain.known:
        return factored(gain.weight.xreplace({K: rates.mean_degree}) / gain.rate)
    aging = rates.gains == (gain,) and gain.weight / K == gain.parts.age
    if aging and rates.loss == 0 and gain.acts_on_old_sites != S.false:
        return 1 / rates.symbol("beta")
    number = str(rates.unknown.index(gain) + 1) if len(rates.unknown) > 1 else ""
    return rates.symbol(("C" if gain.weight.has(FITNESS) else "mu") + number)
