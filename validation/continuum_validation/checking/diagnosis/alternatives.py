"""Other models that rejected data may follow, each put to the same test."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

import numpy as np
from sympy import Expr, S, Symbol

from continuum import ModelError, Unsupported
from continuum.model import AddLinks, Grow, Model, RemoveLinks
from continuum.model.expressions import AGE, K1, K2, K, decimal_text
from continuum.model.model import SCHEDULES
from continuum_validation.checking.comparison import Comparison, Evidence
from continuum_validation.checking.fitting.family import Family
from continuum_validation.checking.fitting.search import minimum_from
from continuum_validation.checking.judging import FAR_SIGMAS, PILOT_RUNS, SCREEN_RUNS
from continuum_validation.checking.measures import LINKS, SUM_K_LN_K
from continuum_validation.checking.starts import only_grows, possible_starts, started
from continuum_validation.checking.variants import (
    is_uniform,
    reweighted,
    site_weights,
    weight_text,
    with_rule,
    with_weight,
)

_FITS, _FITS_WELL = 0.01, 0.1  # p-values
_NEAR = 3.8  # standard deviations
_STARTS_TRIED = 4
_USUAL_WEIGHTS = (K + 1, K, S.One)
# Tried on growth alone: a condensate has few legal pairs left, and finding them is slow.
_CONDENSING_WEIGHTS = (K**3, K**2)
_FREE = Symbol("x")


def fits(evidence: Evidence, model: Model) -> Comparison | None:
    """Return a comparison in which the data fit the model, if a short test finds one."""
    models = started(model, possible_starts(model, evidence.networks))
    for candidate in islice(models, _STARTS_TRIED):
        distance = Comparison(evidence, candidate, SCREEN_RUNS).distance
        if distance > FAR_SIGMAS:
            break
        if distance < FAR_SIGMAS / 2:
            pilot = Comparison(evidence, candidate, PILOT_RUNS)
            # So few runs give no p-value below 0.01; the distance reaches further.
            if pilot.p_value > _FITS or (not evidence.networks[1:] and pilot.distance < _NEAR):
                return pilot
    return None


def other_schedule(evidence: Evidence, model: Model) -> str | None:
    """Return the schedules under which the data fit the model, if there are any."""
    others = [] if only_grows(model) else [name for name in SCHEDULES if name != model.schedule]
    fitting = [repr(name) for name in others if fits(evidence, model.replace(schedule=name))]
    if not fitting:
        return None
    doubt = (
        "" if evidence.networks[1:] else " (in one network a slightly wrong rate looks the same)"
    )
    return (
        f"only the schedule differs: the data fit schedule={' or '.join(fitting)}, "
        f"not {model.schedule!r}{doubt}"
    )


def named_alternative(evidence: Evidence, model: Model) -> str | None:
    """Return the usual mistake that fits the data best, if any fits."""
    best, best_p_value = None, 0.0
    for build, words in _usual_mistakes(evidence, model):
        with suppress(ModelError, Unsupported):  # not every change leaves a possible model
            other = build()
            found = other != model and fits(evidence, other)
            if found and found.p_value > best_p_value:
                best, best_p_value = words or _weight_change(model, other), found.p_value
        if best_p_value > _FITS_WELL:
            break
    return best


def fitted_alternatives(rejected: Comparison) -> str | None:
    """Return the changes of one number that fit the data, the best first."""
    evidence, model = rejected.evidence, rejected.model
    found = []
    for build, guess, describe in _families(rejected):
        with suppress(ModelError, Unsupported):
            family = Family(evidence, build())
            if family.at(np.array([guess])) is None:
                continue
            minimum = minimum_from(family, np.array([guess]))
            values, errors = minimum.point.values, minimum.errors
            rounded = _simplest(values[0], errors[0])
            other = family.at(np.array([rounded])) or family.at(values)
            if other and other != model and (comparison := fits(evidence, other)):
                found.append((comparison.distance, describe(other)))
    if not found:
        return None
    best, *others = (words for _, words in sorted(found))
    also = [words.replace("the data fit", "they also fit").partition(",")[0] for words in others]
    return "; ".join([best, *also])


def _usual_mistakes(evidence: Evidence, model: Model) -> Iterator[tuple[Callable[[], Model], str]]:
    """Yield a way to build each other model, and its description unless its weight says it all."""
    network = evidence.networks[0]
    for index, rule in enumerate(model.rules):
        if isinstance(rule, Grow) and len(model.rules) == 1:
            links = round(network.links / network.sites)
            words = f"the data fit m={links} links for each new site, not {rule.links}"
            yield partial(with_rule, model, index, links=links), words
    for weight in _USUAL_WEIGHTS + _CONDENSING_WEIGHTS * only_grows(model):
        yield partial(with_weight, model, weight), ""
    for index, rule in enumerate(model.rules):
        if isinstance(rule, AddLinks):
            for ends in (S.One, S.One), (S.One, K), (K, K):
                words = f"the data fit AddLinks with {ends=}, not {rule.ends}"
                yield partial(with_rule, model, index, ends=ends), words
        if isinstance(rule, RemoveLinks):
            for weight in S.One, K1 * K2, (1 / K1 + 1 / K2):
                words = f"the data fit links removed by weight {weight}, not {rule.link_weight}"
                yield partial(with_rule, model, index, link_weight=weight), words


def _families(
    rejected: Comparison,
) -> Iterator[tuple[Callable[[], Model], float, Callable[[Model], str]]]:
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


def _weight_change(model: Model, other: Model) -> str:
    new = site_weights(other)[0]
    old = " and ".join(map(weight_text, site_weights(model)))
    words = f"the data fit weight {weight_text(new)}, not {old}"
    if new == 1:
        return f"{words}: uniform attachment, as when the weights are never updated"
    if new.is_Pow and new.base == K and new.exp > 1.5:
        return f"{words}: a condensate, in which the largest hubs take nearly every link"
    return words


def _rate_change(model: Model, index: int, other: Model) -> str:
    old, new = (decimal_text(each.rules[index].rate) for each in (model, other))  # type: ignore[attr-defined]
    return f"the data fit {type(model.rules[index]).__name__} at rate {new}, not {old}"


def _simplest(value: float, error: float) -> float:
    """Return the shortest decimal within two standard errors of a value."""
    last = max(1 - math.floor(math.log10(error)), 0)
    decimals = (round(float(value), digits) for digits in range(last + 1))
    return next(decimal for decimal in decimals if abs(decimal - value) <= 2 * error)
