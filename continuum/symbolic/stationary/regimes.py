"""Which tail P(k) has, as conditions on the parameters.

A hub that gains links at the rate g(k) and loses them at l(k) has a power law if (g − l)/k → β > 0,
an exponential tail if β < 0, and exp(−√k) between them. A slower gain, g ∝ k^a, leaves
exp(−k^(1−a)) without losses, and less than any exponential against them; g ∝ k/ln k leaves
exp(−ln²k). An unbounded fitness lends P(k) a tail of its own kind; with k/ln k, a heavier one.
"""

from collections.abc import Mapping, Sequence

from sympy import And, Basic, Eq, Expr, Min, Not, Or, S, Symbol

from continuum.model import AGE, FITNESS, K1, MEAN_K, K, Model, T, linear_form
from continuum.model.expressions import VARIABLES
from continuum.symbolic.algebra import factored
from continuum.symbolic.flows import DEGREES
from continuum.symbolic.growth import CONSTANT, PROPORTIONAL, growth
from continuum.symbolic.parameters.ranges import as_ranges
from continuum.symbolic.rates import RateTerms, rate_terms
from continuum.symbolic.stationary.births import birth_support
from continuum.symbolic.stationary.gain import Gain
from continuum.symbolic.stationary.site import SiteRates

POWER_LAW, LOGNORMAL, STRETCHED = "power law", "lognormal", "stretched exponential"
EXPONENTIAL, CUT_OFF, CONDENSATE = "exponential", "cut off", "condensate"
TAILS = (POWER_LAW, LOGNORMAL, STRETCHED, EXPONENTIAL, CUT_OFF)


def tail_conditions(
    rates: SiteRates, beta: Expr, condensed: Basic, saturated: Basic, domain: list[Basic]
) -> dict[str, Basic]:
    """Return the tails that can occur, each with its condition wherever `domain` holds."""
    linear = has_linear_gain(rates)
    causes = [
        {CONDENSATE: Or(condensed, runs_away(rates)), CUT_OFF: S.true},
        {POWER_LAW: hubs_grow(rates, beta), EXPONENTIAL: linear},
        {STRETCHED: And(linear, bool(rates.hub_losses), Eq(beta, 0))},
        # Full sites share their links uniformly.
        {EXPONENTIAL: And(saturated, rates.outgrows_losses(CONSTANT))},
        *(slow_tails(gain, rates) for gain in rates.gains),
    ]
    return prevailing(causes, domain)


def prevailing(causes: Sequence[Mapping[str, Basic]], domain: list[Basic]) -> dict[str, Basic]:
    """Return when each tail is the heaviest that any of the causes makes."""
    conditions, lighter = {}, S.true
    for tail in (CONDENSATE, *TAILS):
        condition = Or(*(cause.get(tail, S.false) for cause in causes))
        conditions[tail] = as_ranges(And(lighter, condition), domain)
        lighter = And(lighter, Not(condition))
    return {x: conditions[x] for x in (*TAILS, CONDENSATE) if conditions[x] != S.false}


def runs_away(rates: SiteRates) -> Basic:
    """Return when a few sites take all the ends of some gain."""
    checked = Not(rates.keeps_up(PROPORTIONAL))
    return Or(
        rates.stuck,
        *(
            And(gain.acts, gain.runaway, Or(~checked, rates.outgrows_losses(gain.growth)))
            for gain in rates.gains
        ),
    )


def has_linear_gain(rates: SiteRates) -> Basic:
    """Return when an old hub gains in proportion to its degree, and loses no faster."""
    slopes = (And(gain.acts, _has_slope(gain)) for gain in rates.gains)
    return And(Or(rates.feedback is not None, *slopes), rates.keeps_up(PROPORTIONAL))


def hubs_grow(rates: SiteRates, beta: Expr) -> Basic:
    """Return when the degree of a hub grows as a power of t."""
    return And(has_linear_gain(rates), beta > 0 if rates.hub_losses else True)


def slow_tails(gain: Gain, rates: SiteRates) -> dict[str, Basic]:
    """Return when a gain without a slope makes each tail."""
    order, spread = CONSTANT if gain.known else gain.growth, gain.spread
    if order.power == S.NegativeInfinity:
        return {}
    young = And(~gain.acts_on_old_sites, order.power >= 1, rates.keeps_up(PROPORTIONAL))
    slow = And(gain.acts, gain.acts_on_old_sites, gain.known or ~gain.linear)
    unchecked = rates.outgrows_losses(order)
    # The degree goes as (hτ)^(1/(1−a)), or h^(1/(1−a)) against losses, and ln P as −τ − h^(1/logs).
    stretch, rare = order.power + spread.logs, spread.logs > 0
    return {
        POWER_LAW: slow & ((spread.power > 0) | is_borderline(gain)),
        LOGNORMAL: slow & ((spread.lognormal > 0) | ((unchecked | rare) & Eq(order.power, 1))),
        STRETCHED: slow
        & Or(
            unchecked & order.exceeds(CONSTANT), rare & ((stretch > 1) | unchecked & (stretch > 0))
        ),
        EXPONENTIAL: Or(
            slow & unchecked & order.matches(CONSTANT),
            slow & rates.keeps_up(order) & ~unchecked,
            slow & rare & ((stretch >= 1) | unchecked & (stretch >= 0)),
            gain.acts & young,
        ),
    }


def is_borderline(gain: Gain) -> Basic:
    """Return when a rare fitness makes up for just the logarithms that a gain lacks."""
    order, logs = CONSTANT if gain.known else gain.growth, gain.spread.logs
    return And(logs > 0, Eq(order.power, 1), Eq(order.logs + logs, 0))


def assumptions(rates: SiteRates) -> list[Basic]:
    """Return what the leading terms assume of the parameters, and that the rules do anything."""
    assumed = [birth.degree > 0 for birth in rates.births if birth.degree.free_symbols]
    if all(birth.degree == 0 for birth in rates.births) and rates.gains:
        assumed.append(rates.mean_degree > 0)
    for gain in rates.gains:
        if (form := linear_form(gain.weight)) is None:
            assumed += [gain.growth.given, growth(gain.parts.age, AGE).given, gain.spread.given]
        elif form[0].free_symbols or form[0] == 0:  # a weight of zero makes the choice uniform
            assumed.append(factored(gain.weight.xreplace({K: rates.mean_degree})) > 0)
    assumed += [growth(flow.link_weight, K1).given for flow in rates.by_link]
    parts = [x for x in And.make_args(And(*assumed)) if not x.free_symbols & VARIABLES]
    if not rates.stuck:
        parts += And.make_args(as_ranges(rates.can_gain, parts))
    return [part for part in parts if part != S.true]


def model_conditions(model: Model) -> list[Basic]:
    """Return what makes the rates and the linear weights possible."""
    terms = rate_terms(model)
    conditions = list(model.constraints)
    least = {field: _least(terms, field) for field in DEGREES}
    for flow in terms.gains:
        weight = flow.weight if terms.varies else terms.in_the_long_run(flow.weight)
        if not weight.has(*map(Symbol, model.parameters)) or weight.has(AGE, FITNESS, MEAN_K):
            continue
        slopes = [weight.diff(field) for field in least]
        if weight.is_polynomial(*least) and not any(slope.has(*least) for slope in slopes):
            conditions += [factored(x) >= 0 for x in (*slopes, weight.xreplace(least))]
    return conditions


def _least(terms: RateTerms, field: Symbol) -> Expr:
    """Return a degree below which no site falls."""
    if terms.losses or any(birth.degree.has(T) for birth in terms.births):
        return S.Zero
    return Min(*(birth_support(x)[0] if field in (K, x.field) else 0 for x in terms.births))


def _has_slope(gain: Gain) -> Basic:
    form = linear_form(gain.weight)
    if form is None or not form[0].free_symbols or form[1] == 0:
        return gain.linear
    return form[0] > 0
