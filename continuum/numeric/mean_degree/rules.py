"""The rate equation of a model's rules, with the choices that the rules leave open to it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import sympy
from sympy import Expr

from continuum.model import (
    AGE,
    FITNESS,
    K_IN,
    K_OUT,
    MEAN_K,
    K,
    Model,
    RateEquation,
    Total,
    evaluate,
)
from continuum.model.weights import products
from continuum.numeric.mean_degree.equations import Equations, age_power
from continuum.numeric.mean_degree.history import CohortProfile
from continuum.numeric.mean_degree.marching import CornerCrossed
from continuum.numeric.mean_degree.solver import RTOL, FieldSolution, solve
from continuum.support.arguments import Floats
from continuum.symbolic import corners
from continuum.symbolic.equation import equation_of, pair_total, without_scale
from continuum.symbolic.forms import degree_in
from continuum.symbolic.rates import Channel, Flow, RateTerms, rate_terms

LINK_RTOL = 1e-6
_DEGREES = (K, K_IN, K_OUT)
_MOST_BIRTH_DEGREES = 8
# Makes the choice uniform while a weight such as max(k − 5, 0) is 0 for every site.
_NEXT_TO_NOTHING = sympy.Rational(1, 10**80)
_REMEDY = "use a larger rtol or a smaller t, or leave closure out"


@dataclass(frozen=True)
class ModelEquations:
    """A model under a closure, for the degree `of`. With `links`, it records each flow's scale."""

    model: Model
    closure: str
    of: str
    links: bool = False
    smoothed: bool = False

    @property
    def distinct(self) -> bool:
        return self.closure == "distinct"

    @cached_property
    def discrete_age(self) -> bool:
        """Whether an integral diverges at age 0. A pair of ends would square the age factor."""
        return any(
            age_power(flow.weight) > (0 if flow.channel is Channel.PAIR else 1 - 1e-9)
            for flow in rate_terms(self.model).gains
        )

    @cached_property
    def terms(self) -> RateTerms:
        """The rate terms, with weights that the equation can take."""

        def usable(weight: Expr) -> Expr:
            weight = without_scale(weight)
            weight = weight.xreplace({AGE: AGE + 1}) if self.discrete_age else weight
            if self.smoothed:
                return corners.rounded(weight)
            return weight + _NEXT_TO_NOTHING if weight.has(sympy.Max) else weight

        terms = rate_terms(self.model)
        gains, losses = (
            tuple(replace(x, weight=usable(x.weight), partner=usable(x.partner)) for x in flows)
            for flows in (terms.gains, terms.losses)
        )
        return replace(terms, gains=gains, losses=losses)

    @cached_property
    def flows(self) -> tuple[Flow, ...]:
        """The gains, with the two ends of a new link side by side, and then the losses."""
        return self.terms.gains + self.terms.losses

    @cached_property
    def equations(self) -> Equations:
        equation = equation_of(self.model, self.terms, self.distinct)
        return Equations(
            _alone(equation, self.of),
            observed=(*map(self._scale, self.flows), Total(K) / Total(1)) if self.links else (),
            birth_law=self._birth_law,
            cuts_fitness=self._cuts_fitness,
            stops_at_corners=not (self.smoothed and self.terms.varies),
            remedy=_REMEDY,
        )

    @cached_property
    def is_linear(self) -> bool:
        """Whether all weights are linear in the degrees, whatever their other factors."""
        return all(degree_in(flow.weight, _DEGREES) <= 1 for flow in self.flows)

    def opening(self, t: Floats) -> Floats:
        """Return the share of the first mean degree that exists at t: 1, unless t is earlier."""
        network, first = self.model.start, self.equations.equation.initial[0]
        degree = 2 * len(network.links) / network.sites / len(self.terms.fields)
        return np.interp(t, [network.sites, self.equations.start], [degree / float(first or 1), 1])

    def notes(self) -> Iterator[str]:
        """Yield what the equation assumes, beyond the continuum limit and the closure."""
        model = self.model
        if not self.is_linear:
            yield (
                "The weights are applied to the mean degree, which is an approximation where they "
                "are not linear; the default closure resolves the fluctuations."
            )
        if np.ptp(model.start.degrees_of(self.of)):
            yield (
                "Every initial site starts with their mean degree here; "
                "the default closure keeps their own."
            )
        if not model.multilinks and any(flow.channel is Channel.MOVE for flow in self.flows):
            yield (
                "A rewired link may repeat another here, so under fast rewiring the hubs come out "
                "too large; the default closure forbids that."
            )
        if self.smoothed:
            yield "The solution passes through a min or a max of a weight; that corner is rounded."
        if self.discrete_age:
            yield "An age factor diverges at age 0, so age is t + 1 − s, as in the discrete steps."
        if self.equations.start > model.start.sites:
            yield (
                "A rule has no choice of positive weight in the initial network, so the equations "
                f"start after one uniform step, at t = {self.equations.start:g}."
            )
        if self._cuts_fitness:
            yield (
                "The fitness is unbounded, so ever rarer sites would take all links; its law is "
                "cut off at the fittest share 1/t."
            )

    def _scale(self, flow: Flow) -> Expr:
        """Return the rate of a flow over the sum of its weights."""
        paired = flow.channel is Channel.PAIR and flow in self.terms.gains
        total = pair_total(flow, self.distinct) if paired else Total(without_scale(flow.weight))
        return (flow.rate / total).xreplace({MEAN_K: Total(K) / Total(1)})

    @property
    def _birth_law(self) -> tuple[tuple[float, float], ...]:
        """A few degrees at birth stay apart where a weight is not linear; otherwise their mean."""
        births, mean = self.terms.births, self.terms.birth_degree
        few = len(births) <= _MOST_BIRTH_DEGREES and len({birth.field for birth in births}) == 1
        if self.is_linear or self.terms.varies or mean == 0 or not few:
            return ((1.0, 1.0),)
        return tuple((float(birth.degree / mean), float(birth.share)) for birth in births)

    @cached_property
    def _cuts_fitness(self) -> bool:
        """Whether ever rarer and fitter sites would take all links, unless the law is cut off."""
        law = self.model.fitness
        if law is None or law.atoms is not None or np.isfinite(law.distribution.support()[1]):
            return False
        probes = (
            evaluate(part.fitness, fitness=[1e6, 1e12])
            for flow in self.terms.gains
            for part in products(flow.weight)
            if part.degree.has(*_DEGREES) and part.fitness.has(FITNESS)
        )
        return any(np.isinf(far) or far > 1.5 * near for near, far in probes)


@dataclass(frozen=True, eq=False, kw_only=True)
class ContinuumSolution(FieldSolution):
    """The solution for a model. With links, its degrees are held to a quarter of `rtol`."""

    rules: ModelEquations

    @property
    def error(self) -> float:
        return self.rtol if self.rules.links else self.profile.error

    def __call__(self, s: Floats, t: Floats) -> Floats:
        k = super().__call__(s, t)
        if (early := t <= self.profile.equations.start).any():
            first = float(self.profile.equations.equation.initial[0]) * len(self.fields)
            k[early] = first * self.rules.opening(t[early])
        return k

    @property
    def notes(self) -> tuple[str, ...]:
        notes, profile = [*self.rules.notes()], self.profile
        if isinstance(profile, CohortProfile) and profile.hub_share > 1:
            notes.append(
                "Some cohorts of far less than one site have more links than the whole network. "
                "A real network condenses on other sites, so trust k(s) only for young ones."
            )
        return (*notes, *super().notes)

    def links(self) -> Callable[[Floats, Floats, Floats], Floats]:
        from continuum.numeric.links.flows import SolvedFlows
        from continuum.numeric.links.pairs import PairHistories

        return PairHistories(SolvedFlows(self.rules, self.profile), self.rtol)


def solve_continuum(
    model: Model, t: float, closure: str, rtol: float | None, links: bool, of: str | None = None
) -> ContinuumSolution:
    """Return the solution of a model's rate equation under a closure."""
    rtol, of = rtol or (LINK_RTOL if links else RTOL), model.degree_name(of)
    # n holds a product of two degrees and a normalisation, and its own quadrature stops at rtol.
    tolerance = rtol / 4 if links else rtol
    try:
        rules = _model_equations(model, closure, of, links)
        profile = solve(rules.equations, t, tolerance)
    except CornerCrossed:
        rules = _model_equations(model, closure, of, links, smoothed=True)
        profile = solve(rules.equations, t, tolerance)
    fields = rules.equations.equation.fields
    chosen = (fields.index(of),) if of in fields else (0, 1)
    return ContinuumSolution(profile, t, rtol, chosen, closure, rules=rules)


_model_equations = lru_cache(maxsize=256)(ModelEquations)


def _alone(equation: RateEquation, field: str) -> RateEquation:
    """Return the equation of one field, if that needs no other."""
    if field not in equation.fields or len(equation.fields) == 1:
        return equation
    index = equation.fields.index(field)
    if equation.rates[index].has(equation.symbols[1 - index]):
        return equation
    return RateEquation(
        {field: equation.rates[index]},
        equation.births[index],
        start=equation.start,
        initial=equation.initial[index],
        deaths=equation.deaths,
        fitness=equation.fitness,
    )
