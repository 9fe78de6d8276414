"""Other models that rejected data may follow, each put to the same test."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, combinations

import numpy as np
from sympy import Expr, S, Symbol

from continuum import ModelError, Unsupported
from continuum.model import AddLinks, Grow, Model, RemoveLinks, Rewire
from continuum.model.counts import LinkLaw
from continuum.model.expressions import AGE, K1, K2, K_IN, K, T
from continuum.model.model import SCHEDULES
from continuum.model.rules import LOSERS
from continuum_validation.checking.comparison import Comparison
from continuum_validation.checking.diagnosis.causes import Cause, Kind
from continuum_validation.checking.diagnosis.trial import fits
from continuum_validation.checking.evidence import Evidence
from continuum_validation.checking.fitting.family import Family, needs_wiring
from continuum_validation.checking.fitting.search import minimum_from
from continuum_validation.checking.growth import is_fixed_growth, schedule_matters
from continuum_validation.checking.invariants import may_repeat, possible_models
from continuum_validation.checking.judging import FAR_SIGMAS, NEAR_SIGMAS
from continuum_validation.checking.measures import LINKS, SUM_K_LN_K, TRIANGLES
from continuum_validation.checking.report import measure_named
from continuum_validation.checking.variants import (
    first_change,
    is_uniform,
    reweighted,
    shifted,
    site_weights,
    weighed_degrees,
    weight_text,
    with_rule,
    with_weight,
)

_FITS_WELL = 0.1  # p-value
_USUAL_WEIGHTS = (K + 1, K, S.One)
# Tried on growth alone: a condensate has few legal pairs left, and finding them is slow.
_CONDENSING_WEIGHTS = (K**3, K**2)
_FREE = Symbol("x")

Build = Callable[[], Model]
Describe = Callable[[Model], Cause]
# A way to build a model with one free number, its first guess, and a way to describe the result.
Freed = tuple[Build, float, Describe]


def illegal_links_allowed(rejected: Comparison, model: Model) -> Iterator[Cause]:
    networks = rejected.evidence.networks
    seen = {
        "multilinks": any(n.repeated and not may_repeat(model, n) for n in networks),
        "loops": any(n.loops for n in networks),
    }
    if names := [name for name in seen if seen[name] and not getattr(model, name)]:
        yield from _allowing(rejected.evidence, model, names)


def unseen_repeats(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """Bare degrees show links repeated between old sites only as larger hubs."""
    if not (rejected.evidence.has_links or model.multilinks) and model.links_old_sites:
        yield from _allowing(rejected.evidence, model, ["multilinks"])


def _allowing(evidence: Evidence, model: Model, names: list[str]) -> Iterator[Cause]:
    if fits(evidence, other := model.replace(**dict.fromkeys(names, True))):
        finding = f"the data fit the model with {' and '.join(f'{name}=True' for name in names)}"
        yield Cause("illegal links", finding, "such links are never redrawn", model=other)


def other_schedule(rejected: Comparison, model: Model) -> Iterator[Cause]:
    evidence = rejected.evidence

    def passes(name: str) -> bool:
        with suppress(ModelError):  # it may bear sites without links, whose weight is negative
            return name != model.schedule and bool(fits(evidence, model.replace(schedule=name)))
        return False

    if not schedule_matters(model):
        return
    if fitting := list(filter(passes, SCHEDULES)) or list(filter(passes, ["single"])):
        doubt = " (in one network a slightly wrong rate looks the same)"
        finding = (
            f"only the schedule differs: the data fit schedule={' or '.join(map(repr, fitting))}, "
            f"not {model.schedule!r}{'' if evidence.networks[1:] else doubt}"
        )
        yield Cause("schedule", finding, model=model.replace(schedule=fitting[0]))


def usual_mistake(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """Yield the usual mistakes that fit the data, up to the first that fits well."""
    for build, describe in _usual_mistakes(rejected.evidence, model):
        with suppress(ModelError, Unsupported):  # not every change leaves a possible model
            other = build()
            if found := other != model and fits(rejected.evidence, other):
                yield describe(other)
                if found.p_value > _FITS_WELL:
                    return


def fitted_numbers(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """Yield the changes of one amount, or of one number in the weights, that fit the data."""
    yield from _fitted(rejected, model, chain(_amounts(rejected.model), _weights(rejected)))


def other_chance(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """Yield the changes of one chance in a rule of growth that fit the data."""
    yield from _fitted(rejected, model, _chances(rejected))


def _fitted(rejected: Comparison, model: Model, families: Iterator[Freed]) -> Iterator[Cause]:
    """Yield the best member of each family if it fits the data, the nearest first."""
    evidence, found = rejected.evidence, []
    # No weight or rate mends an invariant, and the search needs a start that is possible.
    possible = next(possible_models(model, evidence.networks), None)
    for build, guess, describe in families if possible else ():
        with suppress(ModelError, Unsupported):
            free = build()
            family = Family(evidence, free, wiring=needs_wiring(free))
            if family.at(np.array([guess])) is None:
                continue
            minimum = minimum_from(family, np.array([guess]))
            values, errors = minimum.point.values, minimum.errors
            rounded = _simplest(values[0], errors[0])
            other = family.at(np.array([rounded])) or family.at(values)
            if other and other != rejected.model and (comparison := fits(evidence, other)):
                found.append((comparison.distance, describe(other)))
    yield from (cause for _, cause in sorted(found, key=lambda pair: pair[0]))


def _usual_mistakes(evidence: Evidence, model: Model) -> Iterator[tuple[Build, Describe]]:
    """Yield a way to build each other model, and a way to describe it."""
    network = evidence.networks[0]
    for index, rule in enumerate(model.rules):
        if isinstance(rule, Grow) and len(model.rules) == 1:
            mean = network.links / network.sites
            noise = 0.5 / math.sqrt(network.sites)
            for links in dict.fromkeys([round(mean), _simplest(mean, noise / 2)]):
                words = f"m={links:g} links for each new site{' on average' * (links % 1 > 0)}, "
                words += "not the stated law" if rule.law else f"not {weight_text(rule.mean_links)}"
                yield partial(with_rule, model, index, links=links), partial(_fit, "links", words)
        if isinstance(rule, Rewire):
            for loser in LOSERS:
                words = f"Rewire with {loser=}, not {rule.loser!r}"
                yield partial(with_rule, model, index, loser=loser), partial(_fit, "loser", words)
    usual = (K_IN + 1,) * model.directed + _USUAL_WEIGHTS
    for weight in usual + _CONDENSING_WEIGHTS * is_fixed_growth(model):
        yield partial(with_weight, model, weight), partial(_weight_change, model)
    for index, rule in enumerate(model.rules):
        if isinstance(rule, AddLinks):
            for ends in [(S.One, S.One), (S.One, K), (K, K)] + [rule.ends[::-1]] * model.directed:
                words = f"AddLinks with {ends=}, not {rule.ends}"
                yield partial(with_rule, model, index, ends=ends), partial(_fit, "weight", words)
        if isinstance(rule, RemoveLinks):
            for weight in S.One, K1 * K2, (1 / K1 + 1 / K2):
                words = f"links removed by weight {weight}, not {rule.link_weight}"
                build = partial(with_rule, model, index, link_weight=weight)
                yield build, partial(_fit, "weight", words)


def _freed(model: Model, index: int, name: Kind, value: object, guess: Expr | float) -> Freed:
    describe = partial(_setting_change, model, index, name)
    return partial(with_rule, model, index, **{name: value}), float(guess), describe


def _amounts(model: Model) -> Iterator[Freed]:
    """Free each rate, and the factor and the power of each amount that depends on time."""
    for index, rule in enumerate(model.rules):
        amounts: dict[Kind, Expr] = {"rate": rule.rate, "links": rule.mean_links}
        for name, amount in amounts.items():
            if amount.has(T):
                yield _freed(model, index, name, amount * T**_FREE, 0)
                yield _freed(model, index, name, amount * _FREE, 1)
        # Births set the clock, unless several rules share them.
        if rule.rate.is_number and rule.rate != 0 and rule.births != model.births:
            yield _freed(model, index, "rate", _FREE, rule.rate)
    # Chances add up to 1, so that a wrong one seldom comes alone.
    if model.schedule == "single" and model.rules[2:] and not model.depends_on_time:
        for pair in combinations(range(len(model.rules)), 2):
            yield partial(_traded, model, *pair), 0.0, partial(_rates_change, model)


def _traded(model: Model, first: int, second: int) -> Model:
    rules = model.rules
    more = with_rule(model, first, rate=rules[first].rate + _FREE)
    return with_rule(more, second, rate=rules[second].rate - _FREE)


def _chances(rejected: Comparison) -> Iterator[Freed]:
    model, closed = rejected.model, measure_named(rejected, TRIANGLES)
    for index, rule in enumerate(model.rules):
        if not isinstance(rule, Grow):
            continue
        # Without triads, only a great excess of triangles is worth the search.
        if closed and (
            abs(closed.score) > NEAR_SIGMAS if rule.triads else closed.score > FAR_SIGMAS
        ):
            yield _freed(model, index, "triads", _FREE, rule.triads or 0.3)
        if rule.redirect:
            yield _freed(model, index, "redirect", _FREE, rule.redirect)
        if rule.law and len(rule.law.outcomes) == 2:
            (first, chance), (second, _) = rule.law.outcomes
            yield _freed(model, index, "links", {first: _FREE, second: 1 - _FREE}, chance)


def _weights(rejected: Comparison) -> Iterator[Freed]:
    model, scores = rejected.model, rejected.scores.of(rejected.observed)
    if abs(scores[LINKS]) > FAR_SIGMAS:
        return  # weights hardly move the link count
    describe, degrees = partial(_weight_change, model), weighed_degrees(model)
    powers = scores[SUM_K_LN_K] <= 0 or is_fixed_growth(model)  # else it may lead to a condensate
    if is_uniform(model):
        yield partial(with_weight, model, K + _FREE), 5.0, describe
        if powers:
            yield partial(with_weight, model, K**_FREE), 0.2, describe
    for degree in degrees:
        yield partial(shifted, model, degree, _FREE), 0.0, describe
        if powers:
            yield partial(shifted, model, degree, degree**_FREE - degree), 1.0, describe
    if rejected.evidence.has_births or any(weight.has(AGE) for weight in site_weights(model)):
        yield partial(reweighted, model, lambda weight: weight * AGE**_FREE), 0.0, describe


def _fit(kind: Kind, words: str, other: Model, suspect: str = "") -> Cause:
    return Cause(kind, f"the data fit {words}", suspect, model=other)


def _weight_change(model: Model, other: Model) -> Cause:
    _, new = first_change(model, other)
    old = [weight for weight in site_weights(model) if weight not in site_weights(other)]
    words = f"weight {weight_text(new)}, not {' and '.join(map(weight_text, old))}"
    if new == 1:
        return _fit(
            "weight", f"{words}: uniform attachment", other, "the weights are never updated"
        )
    if new.is_Pow and new.base == K and new.exp > 1.5:
        words += ": a condensate, in which the largest hubs take nearly every link"
    return _fit("weight", words, other)


def _setting_change(model: Model, index: int, name: Kind, other: Model) -> Cause:
    rule = model.rules[index]
    old, new = (_setting_text(getattr(each.rules[index], name)) for each in (model, other))
    is_rival = len(model.rules_of(type(rule))) > 1
    words = f"{type(rule).__name__}{f' (rule {index + 1})' * is_rival} "
    words += f"at rate {new}, not {old}" if name == "rate" else f"with {name}={new}, not {old}"
    unforeseen = name == "triads" and old == "0"
    return _fit(name, words, other, "a new link often goes to a neighbour's neighbour" * unforeseen)


def _rates_change(model: Model, other: Model) -> Cause:
    old, new = (", ".join(weight_text(rule.rate) for rule in each.rules) for each in (model, other))
    return _fit("rate", f"the rules at the rates {new}, not {old}", other)


def _setting_text(value: Expr | LinkLaw) -> str:
    if not isinstance(value, LinkLaw):
        return weight_text(value)
    return "{" + ", ".join(f"{n}: {weight_text(chance)}" for n, chance in value.outcomes) + "}"


def _simplest(value: float, error: float) -> float:
    """Return the shortest decimal within two standard errors of a value."""
    last = max(1 - math.floor(math.log10(error)), 0)
    decimals = (round(float(value), digits) for digits in range(last + 1))
    return next(decimal for decimal in decimals if abs(decimal - value) <= 2 * error)
