"""Other models that rejected data may follow, each put to the same test."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np
from sympy import Expr, S, Symbol

from continuum import ModelError, Unsupported
from continuum.model import AddLinks, Grow, Model, RemoveLinks
from continuum.model.expressions import AGE, K1, K2, K, decimal_text
from continuum.model.model import SCHEDULES
from continuum_validation.checking.comparison import Comparison
from continuum_validation.checking.diagnosis.causes import Cause, Kind
from continuum_validation.checking.diagnosis.trial import fits
from continuum_validation.checking.evidence import Evidence
from continuum_validation.checking.fitting.family import Family
from continuum_validation.checking.fitting.search import minimum_from
from continuum_validation.checking.invariants import possible_models
from continuum_validation.checking.judging import FAR_SIGMAS
from continuum_validation.checking.measures import LINKS, SUM_K_LN_K
from continuum_validation.checking.starts import only_grows
from continuum_validation.checking.variants import (
    is_uniform,
    reweighted,
    site_weights,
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


def illegal_links_allowed(rejected: Comparison, model: Model) -> Iterator[Cause]:
    networks = rejected.evidence.networks
    seen = {
        "multilinks": any(n.repeated for n in networks),
        "loops": any(n.loops for n in networks),
    }
    if names := [name for name in seen if seen[name] and not getattr(model, name)]:
        yield from _allowing(rejected.evidence, model, names)


def unseen_repeats(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """Bare degrees show links repeated between old sites only as larger hubs."""
    if not (rejected.evidence.has_links or model.multilinks) and model.rules_of(AddLinks):
        yield from _allowing(rejected.evidence, model, ["multilinks"])


def _allowing(evidence: Evidence, model: Model, names: list[str]) -> Iterator[Cause]:
    if fits(evidence, other := model.replace(**dict.fromkeys(names, True))):
        finding = f"the data fit the model with {' and '.join(f'{name}=True' for name in names)}"
        yield Cause("illegal links", finding, "such links are never redrawn", model=other)


def other_schedule(rejected: Comparison, model: Model) -> Iterator[Cause]:
    evidence = rejected.evidence
    others = [] if only_grows(model) else [name for name in SCHEDULES if name != model.schedule]
    if fitting := [name for name in others if fits(evidence, model.replace(schedule=name))]:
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
    """Yield the changes of one number that fit the data, the best first."""
    evidence, found = rejected.evidence, []
    # No weight or rate mends an invariant, and the search needs a start that is possible.
    possible = next(possible_models(model, evidence.networks), None)
    for build, guess, describe in _families(rejected) if possible else ():
        with suppress(ModelError, Unsupported):
            family = Family(evidence, build())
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
            links = round(network.links / network.sites)
            words = f"m={links} links for each new site, not {rule.links}"
            yield partial(with_rule, model, index, links=links), partial(_fit, "links", words)
    for weight in _USUAL_WEIGHTS + _CONDENSING_WEIGHTS * only_grows(model):
        yield partial(with_weight, model, weight), partial(_weight_change, model)
    for index, rule in enumerate(model.rules):
        if isinstance(rule, AddLinks):
            for ends in (S.One, S.One), (S.One, K), (K, K):
                words = f"AddLinks with {ends=}, not {rule.ends}"
                yield partial(with_rule, model, index, ends=ends), partial(_fit, "weight", words)
        if isinstance(rule, RemoveLinks):
            for weight in S.One, K1 * K2, (1 / K1 + 1 / K2):
                words = f"links removed by weight {weight}, not {rule.link_weight}"
                build = partial(with_rule, model, index, link_weight=weight)
                yield build, partial(_fit, "weight", words)


def _families(rejected: Comparison) -> Iterator[tuple[Build, float, Describe]]:
    """Yield a way to build each model with one free number, its first guess, and its describer."""
    model = rejected.model
    for index, rule in enumerate(model.rules):
        if rate := getattr(rule, "rate", None):
            describe = partial(_rate_change, model, index)
            yield partial(with_rule, model, index, rate=_FREE), float(rate), describe
    scores = rejected.scores.of(rejected.observed)
    if abs(scores[LINKS]) > FAR_SIGMAS:
        return  # weights hardly move the link count
    changes: list[tuple[Callable[[Expr], Expr], float]]
    if is_uniform(model):
        changes = [(lambda _: K + _FREE, 5.0), (lambda _: K**_FREE, 0.2)]
    else:
        changes = [(lambda w: w.subs(K, K + _FREE), 0.0), (lambda w: w.subs(K, K**_FREE), 1.0)]
    if scores[SUM_K_LN_K] > 0 and not only_grows(model):
        changes.pop()  # the power could lead to a condensate
    if rejected.evidence.has_births or any(weight.has(AGE) for weight in site_weights(model)):
        changes.append((lambda weight: weight * AGE**_FREE, 0.0))
    for change, guess in changes:
        if change(site_weights(model)[0]).has(_FREE):
            yield partial(reweighted, model, change), guess, partial(_weight_change, model)


def _fit(kind: Kind, words: str, other: Model, suspect: str = "") -> Cause:
    return Cause(kind, f"the data fit {words}", suspect, model=other)


def _weight_change(model: Model, other: Model) -> Cause:
    new = site_weights(other)[0]
    words = f"weight {weight_text(new)}, not {' and '.join(map(weight_text, site_weights(model)))}"
    if new == 1:
        return _fit(
            "weight", f"{words}: uniform attachment", other, "the weights are never updated"
        )
    if new.is_Pow and new.base == K and new.exp > 1.5:
        words += ": a condensate, in which the largest hubs take nearly every link"
    return _fit("weight", words, other)


def _rate_change(model: Model, index: int, other: Model) -> Cause:
    old, new = (decimal_text(each.rules[index].rate) for each in (model, other))
    return _fit("rate", f"{type(model.rules[index]).__name__} at rate {new}, not {old}", other)


def _simplest(value: float, error: float) -> float:
    """Return the shortest decimal within two standard errors of a value."""
    last = max(1 - math.floor(math.log10(error)), 0)
    decimals = (round(float(value), digits) for digits in range(last + 1))
    return next(decimal for decimal in decimals if abs(decimal - value) <= 2 * error)
