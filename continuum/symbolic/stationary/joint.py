"""A directed model in which the degree asked for does not evolve by itself.

Each of the two degrees has the rates of `site`, with the other as a parameter. Where each feeds
the other in proportion, a hub's degrees grow together, at the largest eigenvalue β of

    d(k_in, k_out)/dτ = A · (k_in, k_out),     A = the slopes of the gains, less the losses.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import sympy
from sympy import Basic, Expr, S, Symbol

from continuum.model import K_IN, K_OUT, Distribution, K, Model
from continuum.support.errors import Unsupported
from continuum.symbolic.algebra import at_value, factored, is_zero
from continuum.symbolic.flows import FAR_END, Birth
from continuum.symbolic.growth import CONSTANT, PROPORTIONAL, Growth, growth
from continuum.symbolic.parameters.ranges import as_ranges
from continuum.symbolic.stationary.births import birth_support
from continuum.symbolic.stationary.gain import Gain
from continuum.symbolic.stationary.settled import settled_terms
from continuum.symbolic.stationary.site import SiteRates, own_rates, rates_from

# So many values of a degree that is set at birth are taken one by one.
_MAX_CLASSES = 16
_LARGE = S(1000)
# Factoring would multiply out a formula of more operations than this.
_SHORT = 20


@dataclass(frozen=True, eq=False)
class JointRates:
    """The rates of both degrees. Each side calls its own degree k, and the other by its name."""

    model: Model
    of: Symbol
    births: tuple[Birth, ...]
    sides: Mapping[Symbol, SiteRates]

    @property
    def fields(self) -> tuple[Symbol, ...]:
        """The degrees that add up to the one asked for."""
        return (K_IN, K_OUT) if self.of == K else (self.of,)

    @cached_property
    def weights(self) -> list[tuple[Symbol, tuple[Gain, ...]]]:
        """The products of each weight, with the degree that it raises."""
        return [(field, x) for field, side in self.sides.items() for x in side.sums.values()]

    @cached_property
    def ageless_weights(self) -> list[Expr]:
        """Each weight in k_in and k_out, without its age factor."""
        return [
            sympy.Add(*(x.parts.degree * x.parts.fitness for x in gains)).xreplace({K: field})
            for field, gains in self.weights
        ]

    @property
    def fitness(self) -> Distribution | None:
        """The law of the fitness, if a weight uses it."""
        return self.model.fitness if any(x.has_fitness for x in self.sides.values()) else None

    @property
    def own_births(self) -> tuple[Birth, ...]:
        """The births, in the degree asked for."""
        return self.births if self.of == K else self.sides[self.of].births

    @property
    def mean_only(self) -> str | None:
        """Why the rates give the mean degrees of a site but not their law, if that is so."""
        return self.sides[K_IN].mean_only

    def mean_degree(self, field: Symbol) -> Expr:
        """Return the mean of one degree. Each link has one end of either kind."""
        return self.sides[K_IN].mean_degree * (2 if field == K else 1)

    def set_at_birth(self, field: Symbol) -> list[Expr] | None:
        """Return the values of a degree that never changes, if they are few."""
        side, values = self.sides[field], []
        for low, high in map(birth_support, side.births):
            if side.gains or side.loses or high - low >= _MAX_CLASSES:
                return None
            values += [low + extra for extra in range(high - low + 1)]
        return list(dict.fromkeys(values)) if len(set(values)) <= _MAX_CLASSES else None

    def drivers(self, field: Symbol) -> list[tuple[Gain, Growth]]:
        """Return each gain that depends on the other degree, with its order in that degree."""
        other = FAR_END[field]
        if self.set_at_birth(other):
            return []
        gains = [gain for gain in self.sides[field].gains if gain.weight.has(other)]
        return [(gain, _order_in(other, gain, field)) for gain in gains]

    def views(self, field: Symbol) -> list[SiteRates]:
        """Return one degree's rates at values of the other that stand for all, the least first."""
        other, side = FAR_END[field], self.sides[field]
        if side.other is None:
            return [side]
        least = self.sides[other].least_degree
        (feedback, given), trapped = self._feedback, self._is_trapped(field)
        side = replace(side, feedback=feedback, trapped=trapped, given=side.given & given)
        return [held(side, value) for value in self.set_at_birth(other) or (least, least + _LARGE)]

    def classes(self) -> list[SiteRates] | None:
        """Return the rates of each kind of birth, if the birth sets a degree for good."""
        fixed = [field for field in self.sides if self.set_at_birth(field) and field != self.of]
        if not fixed or any(birth.law for birth in self.births):
            return None
        side, found = self.sides[FAR_END[fixed[0]]], []
        if self.of == K and side.loses:
            return None
        for birth, own, far in zip(
            self.births, side.births, self.sides[fixed[0]].births, strict=True
        ):
            shift = far.degree if self.of == K else 0
            rates = held(side, far.degree, shift)
            found.append(
                replace(rates, births=(Birth(birth.share, own.degree + shift),), trapped=False)
            )
        return found

    @cached_property
    def _feedback(self) -> tuple[Expr | None, Basic]:
        """The eigenvalue β if each degree feeds the other, and what that assumes."""
        across = [
            sympy.Add(*(_slope(gain, order) for gain, order in self.drivers(field)))
            for field in self.sides
        ]
        if 0 in across:
            return None, S.true
        # A power that is a parameter, as in k**a, is taken to be below the one that is linear.
        sides = [held(side, _LARGE) for side in self.sides.values()]
        slopes = sympy.Tuple(*across, *(side.beta_by_fitness for side in sides))
        nested = slopes.atoms(sympy.Piecewise)
        cases = [x for x in nested if not any(x != y and y.has(x) for y in nested)]
        given = sympy.And(*(as_ranges(~case.args[0].cond) for case in cases))
        into, out_of, first, second = slopes.xreplace({x: x.args[-1].expr for x in cases})
        if (product := into * out_of) == 0:
            return None, given
        # Weights of the total degree make a matrix of rank one, which needs no root.
        if is_zero((first + sides[0].loss) * (second + sides[0].loss) - product):
            return factored(first + second + sides[0].loss), given
        half = [
            x if x.count_ops() > _SHORT else factored(x)
            for x in ((first + second) / 2, (first - second) / 2)
        ]
        return half[0] + sympy.sqrt(half[1] ** 2 + product), given

    def _is_trapped(self, field: Symbol) -> bool:
        """Return whether no newborn site can come to gain in one degree."""

        def is_idle(name: Symbol, grown: Expr) -> bool:
            side, far = self.sides[name], self.sides[FAR_END[name]]
            return not side.loses and all(
                at_value(gain.whole, K, own.degree).xreplace({FAR_END[name]: x.degree + grown}) == 0
                for gain in side.gains
                for own, x in zip(side.births, far.births, strict=True)
            )

        return is_idle(field, S.Zero) and (
            is_idle(FAR_END[field], S.Zero) or is_idle(field, _LARGE)
        )


@lru_cache(maxsize=256)
def limit_rates(model: Model, of: str | None = None) -> SiteRates | JointRates:
    """Return the rates of one degree if it evolves by itself, and otherwise those of both.

    >>> from continuum import models
    >>> limit_rates(models.bollobas(), "k").fields
    (k_in, k_out)
    """
    name = Symbol(model.degree_name(of))
    if (rates := own_rates(model, name)) is not None:
        return rates
    terms, given = settled_terms(model)
    if any(flow.link_weight.xreplace(terms.shared_degrees).free_symbols for flow in terms.losses):
        raise Unsupported(
            "a link is taken by a weight of the degrees at its ends, and no closure here follows "
            "pairs of sites with two degrees each; simulate the model instead"
        )
    sides = {
        field: own_rates(model, field)
        or rates_from(
            model, terms.written_in(field, terms.shared_degrees), given, field, FAR_END[field]
        )
        for field in (K_IN, K_OUT)
    }
    return JointRates(model, name, terms.births, sides)


def held(side: SiteRates, value: Expr, shift: Expr | int = 0) -> SiteRates:
    """Return a side at one value of the other degree, and with `shift` added to its own."""

    def fixed(weight: Expr) -> Expr:
        weight = weight if side.other is None else at_value(weight, side.other, value)
        return weight.xreplace({K: K - shift})

    gains = (
        replace(x, parts=replace(x.parts, degree=fixed(x.parts.degree)), whole=fixed(x.whole))
        for x in side.gains
    )
    return replace(side, gains=tuple(gain for gain in gains if gain.weight != 0))


def _order_in(other: Symbol, gain: Gain, field: Symbol) -> Growth:
    """Return the leading term in the other degree, if at large degrees the two only add up."""
    factor = gain.parts.degree
    own, far = growth(factor, K), growth(factor, other)
    both = growth(factor.xreplace({other: K}), K)
    slopes = [x.coefficient for x in (own, far) if x.matches(PROPORTIONAL) == S.true]
    if (
        any(x.coefficient.has(K, other) and x.exceeds(CONSTANT) != S.false for x in (own, far))
        or any(x.power.has(K, other) for x in (own, far))
        or (both.exceeds(own) & both.exceeds(far)) == S.true
        or (both.matches(PROPORTIONAL) == S.true and factored(both.coefficient - sum(slopes)) != 0)
    ):
        raise Unsupported(
            f"in the weight {gain.whole.xreplace({K: field})} one degree scales the effect of the "
            "other, and both vary widely, so the hubs have no single rate of growth; simulate"
        )
    return far


def _slope(gain: Gain, order: Growth) -> Expr:
    """Return the rate at which an old hub gains, per link of its other degree."""
    linear = order.matches(PROPORTIONAL) & gain.lasts & gain.acts_on_old_sites
    slope = order.coefficient * gain.parts.fitness / gain.constant
    return sympy.Piecewise((slope, linear), (0, True))
