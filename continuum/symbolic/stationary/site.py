"""The rates of one site in the infinite network, per unit of ln t.

    gain = Σ weight/constant,     loss = loss·k + flat_loss/(1 − P(0)) if it has links.

A constant is the mean of its weight over the living sites, divided by the link ends that the weight
shares out per living site. The sum rule gives it for a linear weight; any other is an unknown.
The products of a weight that is a sum share its constant.
The logarithmic age τ = ln(t/s) of a living site is exponential, with the rate `renewal`.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import count

import numpy as np
import sympy
from sympy import Basic, Expr, S, Symbol

from continuum.model import FITNESS, K1, MEAN_K, Distribution, K, Model, linear_form
from continuum.model.expressions import evaluate
from continuum.support.errors import Unsupported
from continuum.symbolic.algebra import READABLE, at_value, factored, shortest
from continuum.symbolic.flows import DEGREES, FAR_END, Birth, Flow, RateTerms
from continuum.symbolic.growth import CONSTANT, Growth, growth, nonzero
from continuum.symbolic.notation import Notation
from continuum.symbolic.stationary.births import birth_support
from continuum.symbolic.stationary.fittest import spread
from continuum.symbolic.stationary.gain import Gain
from continuum.symbolic.stationary.settled import settled_terms
from continuum.symbolic.stationary.sums import LastingWeight, averaged, lasting

_MAX_CEILING = 4096


@dataclass(frozen=True)
class SiteRates:
    """The rates of one site. `by_link` holds the losses that depend on its neighbours' degrees.

    They are those of the degree `of`, which they call k, and hold where the parameters meet
    `given`. If they depend on the `other` degree, `joint` sets what only both can tell: the rate
    β of hubs whose degrees feed each other, and whether newborn sites are `trapped`.
    """

    model: Model
    of: Symbol
    terms: RateTerms
    births: tuple[Birth, ...]
    gains: tuple[Gain, ...]
    loss: Expr
    flat_loss: Expr
    by_link: tuple[Flow, ...]
    renewal: Expr
    mean_degree: Expr
    given: Basic
    other: Symbol | None
    feedback: Expr | None = None
    trapped: bool | None = None

    def symbol(self, name: str) -> Symbol:
        """Return a symbol that is not a parameter of the model."""
        return Notation(self.model.parameters)(name)

    @cached_property
    def sums(self) -> dict[Expr, tuple[Gain, ...]]:
        """The products of each weight."""
        wholes = dict.fromkeys(gain.whole for gain in self.gains)
        return {whole: tuple(x for x in self.gains if x.whole == whole) for whole in wholes}

    @property
    def unknown(self) -> tuple[Gain, ...]:
        """The gains whose constants need a self-consistency equation."""
        return tuple(gain for gain in self.gains if not gain.known)

    @property
    def loses(self) -> bool:
        """Whether a degree can fall."""
        return bool(self.loss != 0 or self.flat_loss != 0 or self.by_link)

    @property
    def least_degree(self) -> Expr:
        """A degree below which no site falls."""
        return S.Zero if self.loses else sympy.Min(*(birth_support(x)[0] for x in self.births))

    @property
    def mean_only(self) -> str | None:
        """Why the rates give the mean degree of a site but not its law, if that is so."""
        return next(filter(None, (flow.mean_only for flow in self.terms.gains)), None)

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
        if self.trapped is not None:
            return S(not self.trapped)
        degrees = [birth_support(x)[0] + n for x in self.births for n in range(2 if x.law else 1)]
        ways = [
            gain.acts & nonzero(factored(at_value(gain.parts.degree, K, degree)))
            for gain in self.gains
            for degree in degrees
        ]
        falls = _any_rate(self.terms.losses) & any(degree != 0 for degree in degrees)
        fills = [gain.acts for gain in self.gains if gain.fills]
        return sympy.Or(not self.gains, falls, *fills, *ways)

    @property
    def stuck(self) -> bool:
        """Whether a newborn site can never gain a link, so that the first sites take them all."""
        return bool(self.can_gain == S.false)

    @cached_property
    def hub_losses(self) -> list[tuple[Basic, Growth]]:
        """For each loss but the flat one: when it acts, and how it grows with a hub's degree."""
        per_link = [x for x in self.terms.losses if x.weight == K and self.loses]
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
        if self.feedback is not None:
            return self.feedback
        rates = [gain.slope * gain.parts.fitness / gain.constant for gain in self.gains]
        unknown = {x for gain in self.unknown for x in gain.constant.free_symbols}
        known, rest = (sympy.Add(*rates) - self.loss).as_independent(
            *unknown, sympy.Piecewise, as_Add=True
        )
        beta = shortest(known) + rest
        # A link weight that levels off costs a hub each link at an unknown rate d.
        level = sympy.Or(*(growth(x.link_weight, K1).matches(CONSTANT) for x in self.by_link))
        by_link = sympy.Piecewise((self.symbol("d"), level), (0, True))
        return (beta if self.unknown else shortest(beta, READABLE)) - by_link


def _any_rate(flows: Iterable[Flow]) -> Basic:
    return sympy.Or(*(flow.rate.xreplace({MEAN_K: S.One}) > 0 for flow in flows))


def site_rates(model: Model, of: str | None = None) -> SiteRates:
    """Return the long-time rates of a degree that evolves by itself.

    >>> from continuum import models
    >>> site_rates(models.fitness()).beta_by_fitness
    fitness/C
    """
    name = model.degree_name(of)
    if (rates := own_rates(model, Symbol(name))) is None:
        raise Unsupported(f"{name} has no rates of its own here, as they depend on both degrees")
    return rates


@lru_cache(maxsize=256)
def own_rates(model: Model, of: Symbol) -> SiteRates | None:
    """Return the rates of one degree, or None if it does not evolve by itself."""
    joint, given = settled_terms(model)
    terms = joint.onto(of, joint.shared_degrees)
    return None if terms is None else rates_from(model, terms, given, of)


def rates_from(
    model: Model, terms: RateTerms, assumed: Basic, of: Symbol, other: Symbol | None = None
) -> SiteRates:
    """Return the long-time rates that constant terms lead to."""
    renewal, mean = factored(1 / (1 - terms.deaths)), terms.mean_degree

    def per_site(flows: list[Flow]) -> Expr:
        total = sympy.Add(*(flow.rate for flow in flows)).xreplace({MEAN_K: mean})
        return factored(total * renewal)

    by_weight: dict[LastingWeight, list[Flow]] = {}
    given = [assumed]
    # Without new links, rewiring has nothing to move.
    for flow in terms.gains if mean != 0 else ():
        weight = lasting(terms.in_the_long_run(flow.weight), model.fitness)
        given.append(weight.given)
        # Where no site has any weight, the choice is uniform.
        void = _mean(weight.whole, model.fitness, mean) == 0
        weight = lasting(S.One, None) if void else replace(weight, given=S.true)
        by_weight.setdefault(weight, []).append(flow)
    # Under rates such as α/(α + γ), a lone weight is taken to have some ends to share out.
    if sole := len(by_weight) == 1 and any(len(x.share.free_symbols) > 1 for x in terms.births):
        given.append(per_site(list(terms.gains)) > 0)
    uniform = [flow for flow in terms.losses if flow.link_weight == 1]
    lost_ends = per_site([flow for flow in uniform if flow.weight == K])
    notation, numbers = Notation(model.parameters), count(1)
    rates = SiteRates(
        model=model,
        of=of,
        terms=terms,
        other=other,
        births=terms.births,
        gains=tuple(
            Gain(
                parts=parts,
                whole=weight.whole,
                fed=S.true if sole else _any_rate(flows),
                lasts=lasts,
                rate=per_site(flows),
                mean=_mean(weight.whole, model.fitness, mean),
                spread=spread(parts.fitness, model.fitness, notation(f"theta{next(numbers)}")),
                flows=tuple(flows),
            )
            for weight, flows in by_weight.items()
            for parts, lasts in weight.products
        ),
        loss=factored(lost_ends / mean) if mean != 0 else S.Zero,
        flat_loss=per_site([flow for flow in uniform if flow.weight != K and mean != 0]),
        by_link=tuple(flow for flow in terms.losses if flow.link_weight != 1),
        renewal=renewal,
        mean_degree=mean,
        given=sympy.And(*given),
    )
    if (ceiling := _ceiling(rates)) is not None:
        below = sympy.Min(1, sympy.Max(ceiling - K, 0))
        capped = (
            replace(x, parts=replace(x.parts, degree=x.parts.degree * below), whole=x.whole * below)
            for x in rates.gains
        )
        rates = replace(rates, gains=tuple(capped))
    gains = (replace(gain, constant=_constant(gain, rates)) for gain in rates.gains)
    return replace(rates, gains=tuple(gains))


@lru_cache(maxsize=256)
def _mean(weight: Expr, law: Distribution | None, mean_degree: Expr) -> Expr | None:
    """Return the mean of a weight by the sum rule. Both degrees of a site have the same mean."""
    linear = averaged(weight, law)
    return (
        None if linear is None else factored(linear.xreplace(dict.fromkeys(DEGREES, mean_degree)))
    )


def _ceiling(rates: SiteRates) -> int | None:
    """Return a degree that no site passes, because every weight has an isolated zero there."""
    model, gains = rates.model, rates.gains
    born = sympy.Max(*(birth_support(birth)[1] for birth in rates.births))
    if model.parameters or rates.other or born.is_infinite or any(gain.known for gain in gains):
        return None
    if all(gain.fills for gain in gains):
        return None
    by_loop = model.loops and not all(gain.only_births for gain in gains)
    if by_loop or (model.multilinks and born > 1):  # two ends at once can jump the zero
        return None
    first = model.initial.degrees_of(rates.of.name).max() if model.initial else 0
    degrees = np.arange(max(int(born) + 1, first, int(rates.mean_degree) + 1), _MAX_CEILING)
    closed = np.all([evaluate(gain.parts.degree, k=degrees) == 0 for gain in gains], axis=0)
    reopening = degrees[:-1][closed[:-1] & ~closed[-1:]]
    return int(reopening[0]) if reopening.size else None


def _constant(gain: Gain, rates: SiteRates) -> Expr:
    """Return a gain's constant, or if that is unknown a symbol for it, named as is customary."""
    if gain.mean is not None:
        return factored(gain.mean / gain.rate)
    aging = rates.gains == (gain,) and gain.weight / K == gain.parts.age
    # The constants of the two degrees must differ in name.
    both = rates.of != K and any(
        x.field == FAR_END[rates.of] for x in settled_terms(rates.model)[0].gains
    )
    if (
        aging
        and not (both or rates.other)
        and rates.loss == 0
        and gain.acts_on_old_sites != S.false
    ):
        return 1 / rates.symbol("beta")
    unknown = list(dict.fromkeys(other.whole for other in rates.unknown))
    number = str(unknown.index(gain.whole) + 1) if len(unknown) > 1 else ""
    return rates.symbol(
        ("C" if gain.whole.has(FITNESS) else "mu") + number + rates.of.name[1:] * both
    )
