"""The exponents and the tail of the infinite network, for any model.

A hub's degree grows as (s/t)^−β, and a share (s/t)^ν of the living sites is older, so γ = 1 + ν/β.
That is Eq. 6 only where no site is removed and ν = 1.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import sympy
from sympy import Basic, Expr, S

from continuum.model import AGE, FITNESS, K, linear_form
from continuum.symbolic.algebra import READABLE, at_value, shortest
from continuum.symbolic.growth import CONSTANT, growth
from continuum.symbolic.parameters.ranges import as_ranges
from continuum.symbolic.stationary.borderline import borderline_gamma
from continuum.symbolic.stationary.equations import equations
from continuum.symbolic.stationary.fittest import peaks
from continuum.symbolic.stationary.regimes import (
    POWER_LAW,
    assumptions,
    has_linear_gain,
    hubs_grow,
    is_borderline,
    runs_away,
    slow_tails,
    tail_conditions,
)
from continuum.symbolic.stationary.site import SiteRates, site_rates
from continuum.symbolic.stationary.tails import Tail, assuming, heaviest, least_gamma, of_births

_DIGITS = 11
_FITTEST, _OVERFLOW = "eta_max", "overflow"


@dataclass(frozen=True)
class Roots:
    """What the self-consistency equations of a bound model give.

    Attributes
    ----------
    constants : mapping
        The value of each unknown.
    largest : callable
        The largest value that an expression in `fitness` takes on any site.
    condensed : float
        The share of all link ends that a condensate holds.
    saturated : bool
        Whether the sites fill up to a weight of zero.
    """

    constants: Mapping[Expr, Expr]
    largest: Callable[[Expr], float]
    condensed: float
    saturated: bool


Solver = Callable[[SiteRates], Roots]


@dataclass(frozen=True)
class LongTime:
    """What the rates say about the infinite network.

    Attributes
    ----------
    equations : tuple of (name, relation)
        The rates of a site, and the equations for their unknown constants.
    constants : mapping
        The roots by name, once the parameters are numbers.
    beta, gamma : expression
        With fitness, `beta` is that of the fittest sites. `gamma` is None without a power law.
    beta_by_fitness : expression or None
        β as a function of `fitness`, if it depends on it.
    tail : str or None
        None while it depends on a symbol; `regimes` then holds each tail with its condition.
    given : tuple of conditions
        What all of this assumes of the parameters, beyond that the model is possible.
    """

    equations: tuple[tuple[str, Basic], ...]
    constants: Mapping[str, Expr]
    beta: Expr
    gamma: Expr | None
    beta_by_fitness: Expr | None
    tail: str | None
    regimes: tuple[tuple[str, Basic], ...]
    given: tuple[Basic, ...]
    notes: tuple[str, ...]


def limit_of(rates: SiteRates, solve: Solver) -> LongTime:
    """Return the exponents and the tail. `solve` is asked for the roots of a bound model."""
    model = rates.model
    roots = solve(rates) if _has_roots(rates) else None
    constants = roots.constants if roots else {}
    by_fitness = rates.beta_by_fitness.xreplace(constants)
    hubs = of_the_fittest(by_fitness, rates, roots)
    faded, signs = _without_growth(rates, roots) if hubs_grow(rates, hubs) != S.true else (0, [])
    lasting = [x for x in sympy.And.make_args(rates.given) if x != S.true]
    given = [*assumptions(rates), *signs, *lasting] if model.parameters else []
    domain = [*model.constraints, *given, *_possible(rates)]
    condensed = _condensed(rates, hubs, roots)
    conditions = tail_conditions(rates, hubs, condensed, _saturated(rates, roots), domain)
    power_law, growing = conditions.get(POWER_LAW, S.false), hubs_grow(rates, hubs)
    growing = as_ranges(growing, domain)
    if isinstance(growing, sympy.Eq) and str(growing.lhs) in model.parameters and not rates.other:
        # A weight such as k**a is linear at one value only, where the roots may be known.
        bound = model.bind(**{growing.lhs.name: growing.rhs})
        single = limit_of(site_rates(bound, rates.of.name), solve)
        hubs = single.beta if single.beta.is_number else hubs
    beta = sympy.Piecewise(
        (1, as_ranges(runs_away(rates), domain)),
        (rates.renewal, as_ranges(condensed, domain)),
        (assuming(hubs, growing), growing),
        (faded, True),
    )
    gamma = _gamma(rates, hubs, growing, power_law, domain, constants)
    attached = Tail(conditions, beta, gamma)
    whole = heaviest([attached, *(of_births(x) for x in rates.births if x.law)], domain)
    tail = next(iter(whole.conditions)) if len(whole.conditions) == 1 else None
    notes = _notes(rates, roots, tail, beta)
    if (whole.conditions, whole.gamma) != (attached.conditions, attached.gamma):
        notes.append("The law of a new site's links makes the tail where it is the heavier one.")
    return LongTime(
        equations=tuple(equations(rates)),
        constants={symbol.name: value for symbol, value in constants.items()},
        beta=beta,
        gamma=whole.gamma,
        beta_by_fitness=by_fitness if by_fitness.has(FITNESS) else None,
        tail=tail,
        regimes=() if tail else tuple(whole.conditions.items()),
        given=tuple(given),
        notes=tuple(notes),
    )


def trusted(value: float) -> Expr:
    """Return a root with the digits that can be trusted."""
    return sympy.Float(f"{value:.{_DIGITS}g}", _DIGITS) if np.isfinite(value) else S(value)


def _has_roots(rates: SiteRates) -> bool:
    """Whether the roots can be found here. Those of the young sites alone change no exponent."""
    if rates.model.parameters:
        return False
    if rates.by_link:
        return bool(rates.beta_by_fitness.free_symbols and has_linear_gain(rates))
    young = [S.false == gain.acts_on_old_sites == gain.runaway for gain in rates.unknown]
    return not (young and all(young) and rates.flat_loss == 0 and not rates.stuck)


def of_the_fittest(rate: Expr, rates: SiteRates, roots: Roots | None) -> Expr:
    """Return the largest value of a rate that rises with each gain's fitness factor."""
    law = rates.model.fitness
    if law is None or not rate.has(FITNESS):
        return trusted(float(rate)) if rate.is_number and rate.has(sympy.Float) else rate
    if roots:
        return trusted(roots.largest(rate))
    unknown = rate.xreplace({FITNESS: rates.symbol(_FITTEST)})
    shapes = {gain.parts.fitness for gain in rates.gains if gain.parts.fitness.has(FITNESS)}
    if any(gain.growth.coefficient.could_extract_minus_sign() for gain in rates.gains):
        # A product that is subtracted falls as its factor rises, so the rate is taken whole.
        top = peaks(rate + rates.loss, law)
        return _largest(top.values(), rates) - rates.loss if top else unknown
    tops = {shape: peaks(shape, law) for shape in shapes if rate.has(shape)}
    places = {place for top in tops.values() for place in top or [None]}
    if None in places or rates.feedback is not None or (len(tops) > 1 and len(places) > 1):
        return unknown
    return rate.subs({shape: sympy.Max(*top.values()) for shape, top in tops.items() if top})


def _largest(values: Iterable[Expr], rates: SiteRates) -> Expr:
    """Return the largest of some values, given that the unknown constants are positive."""
    signs = {x.constant: sympy.Dummy(positive=True) for x in rates.unknown if x.constant.is_Symbol}
    largest = sympy.Max(*(value.xreplace(signs) for value in values))
    return largest.xreplace({dummy: name for name, dummy in signs.items()})


def _without_growth(rates: SiteRates, roots: Roots | None) -> tuple[Expr, list[Basic]]:
    """Return β where no hub grows as a power of t, and what that assumes.

    The oldest sites then stay on a plateau, or follow a logarithm, and β = 0. They fade as a power
    only if the losses prevail all the way down to k = 0.
    """
    if rates.by_link or not rates.loses or (roots and roots.condensed >= 1):
        return S.Zero, []
    held, slopes, given = [], [], []
    for gain in rates.gains:
        acts = gain.acts & gain.acts_on_old_sites
        if form := linear_form(gain.weight):
            held.append(acts & (form[1] > 0))
            slopes.append(sympy.Piecewise((form[0] / gain.constant, gain.lasts), (0, True)))
        elif acts == S.false:
            continue
        elif at_value(gain.parts.degree, K, S.Zero).is_positive:
            held.append(acts)
        else:
            small = growth(gain.parts.degree.xreplace({K: 1 / K}) * K, K)
            held.append(acts & (small.exceeds(CONSTANT) | ~gain.spread.bounded))
            linear = gain.lasts & gain.acts_on_old_sites & small.matches(CONSTANT)
            slope = small.coefficient * gain.parts.fitness / gain.constant
            slopes.append(sympy.Piecewise((slope, linear), (0, True)))
            given.append(small.given)
    if (plateau := as_ranges(sympy.Or(*held))) == S.true:
        return S.Zero, given
    rate = sympy.Add(*slopes) - rates.loss - rates.flat_loss / (1 - rates.symbol("P_0"))
    rate = of_the_fittest(rate.xreplace(roots.constants if roots else {}), rates, roots)
    return sympy.Piecewise((0, plateau), (sympy.Min(rate, 0), True)), given


def _condensed(rates: SiteRates, beta: Expr, roots: Roots | None) -> Basic:
    """Return when hubs with a linear gain would outgrow the network."""
    if roots and not rates.by_link:
        return S(bool(roots.condensed > 0))
    law = rates.model.fitness
    few_values = law and law.atoms and np.isfinite(law.distribution.support()).all()
    by_fitness = rates.beta_by_fitness.has(FITNESS) and not few_values
    at_risk = rates.flat_loss != 0 or bool(rates.by_link or by_fitness)
    # Once rewiring has stripped the sites, the unknown constants say nothing of the hubs.
    stripped = rates.symbol("P_0") >= 1 if rates.flat_loss != 0 and rates.unknown else S.false
    outgrown = sympy.And(at_risk, has_linear_gain(rates), beta >= rates.renewal)
    return outgrown if rates.by_link else outgrown | stripped


def _saturated(rates: SiteRates, roots: Roots | None) -> Basic:
    """Return when the sites fill up to a weight of zero, and some links find all of them full."""
    if roots:
        return S(roots.saturated)
    fills = any(gain.fills for gain in rates.unknown)
    return rates.symbol(_OVERFLOW) > 0 if fills and rates.model.parameters else S.false


def _possible(rates: SiteRates) -> list[Basic]:
    """Return the signs that the slopes of linear weights and the unknowns must have."""
    slopes = [form[0] >= 0 for gain in rates.gains if (form := linear_form(gain.whole))]
    return [*slopes, *(gain.constant > 0 for gain in rates.unknown), rates.symbol(_OVERFLOW) >= 0]


def _gamma(
    rates: SiteRates,
    beta: Expr,
    growing: Basic,
    power_law: Basic,
    domain: list[Basic],
    constants: Mapping[Expr, Expr],
) -> Expr | None:
    """Return γ of the heaviest power law: that of the hubs, or one that a fitness gives."""
    if power_law == S.false:
        return None
    gammas = []
    if growing != S.false:
        gamma = 1 + rates.renewal / assuming(beta, growing)
        if rates.feedback is not None and any(x.exp == S.Half for x in beta.atoms(sympy.Pow)):
            gamma = sympy.radsimp(gamma) if gamma.is_number else gamma
        elif not (rates.unknown or rates.by_link):
            gamma = shortest(gamma, READABLE)
        gammas.append((gamma, growing))
    for gain in rates.gains:
        heavy = slow_tails(gain, rates).get(POWER_LAW, S.false)
        if (edge := as_ranges(heavy & is_borderline(gain), domain)) != S.false:
            constant = gain.constant.xreplace(constants)
            gammas.append((borderline_gamma(gain, rates, constant, beta), edge))
        if (heavy := as_ranges(heavy & (gain.spread.power > 0), domain)) != S.false:
            # A weight h·k^a leads to degrees with k^(1−a) ∝ h.
            gammas.append((1 + (1 - gain.growth.power) / gain.spread.power, heavy))
    return least_gamma(gammas, power_law)


def _notes(rates: SiteRates, roots: Roots | None, tail: str | None, beta: Expr) -> list[str]:
    gains, law = rates.gains, rates.model.fitness
    notes = []
    if roots and roots.condensed > 0:
        ends = "all link ends" if rates.of == K else f"the link ends in {rates.of}"
        notes.append(f"A condensate holds {100 * roots.condensed:.4g}% of {ends}.")
        if rates.unknown:
            notes.append("Its weight adds to that of the finite degrees in the self-consistency.")
        if not rates.model.multilinks:
            notes.append("That share lets links repeat; a simple graph spreads it over more hubs.")
    if roots and roots.saturated:
        notes.append("The sites fill up to a weight of zero, and the other links land uniformly.")
    if tail == POWER_LAW and rates.beta_by_fitness.has(FITNESS) and law and law.atoms is None:
        notes.append("The power law is that of the fittest sites, divided by a power of ln k.")
    if tail == POWER_LAW and not rates.linear_in_degree and rates.unknown:
        notes.append("Weights that are not linear can bend the power law by a slower factor.")
    if any(gain.age_factor_summable for gain in gains):
        notes.append(
            "Links go to the last few sites, so the tail is exponential at most, and the sum of "
            "their weights fluctuates; P(k) rests on a mean field for that sum."
        )
    if any(gain.alpha == 1 and not gain.age_factor_summable for gain in gains):
        notes.append("With a weight that fades as 1/age, the limit is approached as 1/ln t.")
    if any(gain.whole.has(AGE) < flow.weight.has(AGE) for gain in gains for flow in gain.flows):
        notes.append("The part of a weight that fades with age loses its share of the links.")
    if any(gain.alpha.free_symbols for gain in gains):
        notes.append("The equations hold while the weight fades more slowly than 1/age.")
    if beta.has(fittest := rates.symbol(_FITTEST)):
        notes.append(f"{fittest} is the fitness, among those of the law, that makes β largest.")
    if _saturated(rates, roots).free_symbols:
        notes.append(f"{rates.symbol(_OVERFLOW)} is the share of links that find every site full.")
    for index in (gain.spread.power for gain in gains if gain.spread.power.is_Symbol):
        if index.name not in rates.model.parameters:
            notes.append(f"A share u of the sites has a fitness factor above u^(-{index}).")
    if rates.mean_only:
        notes.append(f"The rates hold for the mean degree only, as {rates.mean_only}.")
    if rates.by_link:
        notes.append("The loss depends on the neighbours' degrees, so P(k) needs the pair closure.")
        if roots:
            notes.append("The roots and the exponents rest on it too, and share its error.")
    if rates.beta_by_fitness.has(rates.symbol("d")):
        notes.append(
            f"{rates.symbol('d')} is the rate at which a hub loses each link by its weight."
        )
    return notes
