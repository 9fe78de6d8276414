"""Estimates of a model's free parameters, and a verdict on the fitted model."""

import math
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np
from sympy import S

from continuum import ModelError
from continuum.model import Grow, Model
from continuum.model.expressions import K
from continuum.model.model import SCHEDULES, require_model
from continuum_validation.checking.checks import SEED, gather, report_on, require_alpha
from continuum_validation.checking.diagnosis.trial import fits
from continuum_validation.checking.fitting.belt import LowerMisfit, NeymanBelt, walk
from continuum_validation.checking.fitting.descent import (
    STEP_RUNS,
    Minimum,
    minimise,
    sizes_matched,
    visit,
)
from continuum_validation.checking.fitting.family import Family
from continuum_validation.checking.fitting.result import Fit
from continuum_validation.checking.fitting.search import OtherStart, best_start, search
from continuum_validation.checking.fitting.symmetry import symmetries
from continuum_validation.checking.invariants import possible_models
from continuum_validation.checking.judging import NEAR_SIGMAS, pilot
from continuum_validation.checking.report import CheckReport
from continuum_validation.checking.starts import only_grows

MAX_PARAMETERS = 4
# Its events scatter most, so an interval that holds under it holds under the others.
_WIDEST_SCHEDULE = "geometric"
_MOST_ATTEMPTS = 4
_DOUBTFUL = 0.03  # p-value
# A fitted weight may come out uniform, which the data can then tell only from k.
_RIVAL_WEIGHTS = [S.One, K]


def fit(
    data: Any,
    model: Model,
    *,
    alpha: float = 1e-3,
    sites: Any = None,
    births: Any = None,
    kind: str | None = None,
    merge: bool = False,
    columns: Any = None,
    rng: Any = SEED,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Fit:
    """Estimate a model's free parameters from one network or an ensemble.

    The arguments are those of `check`, except that `model` has one to four free parameters.
    Unless it declares a `schedule`, the intervals and the verdict allow for any.

    Returns
    -------
    Fit
        With `.values`, `.interval(name)`, `.undetermined`, and the `.verdict` on the fitted model.

    Examples
    --------
    >>> from continuum import models
    >>> from continuum_validation import fit, sample
    >>> result = fit(sample(models.developing(c=0.5), 3000, rng=1), models.developing())
    >>> round(result.values["c"], 1), result.verdict
    (0.5, 'agrees')
    """
    _require_free(require_model(model))
    alpha = require_alpha(alpha)
    evidence = gather(data, model, sites, births, kind, merge, columns, rng, workers, executor)
    widest = model.replace(schedule=_WIDEST_SCHEDULE) if _is_open(model) else model
    family = Family(evidence, widest)
    # Several weights can give the same degrees, and only the wiring tells them apart. Where no
    # values mend the wiring, those that fit the degrees show the fault more plainly.
    wired = _search_with_wiring(family) if model.parameters[1:] else None
    best, belts = _with_belts(widest, *(wired or search(family)))
    default = _under(model.schedule, best)
    if (
        not model.parameters[1:]
        and _is_in_doubt(default)
        and (wired := _search_with_wiring(family))
    ):
        best, belts = _with_belts(widest, *wired)
        default = _under(model.schedule, best)
    values, report = _judged(model, default, best, alpha)
    images = list(symmetries(best.family, best.point.values)) if belts else []
    equals = {
        name: [(belts[source], sign) for source, sign in dict.fromkeys(i[index] for i in images)]
        for index, name in enumerate(model.parameters)
    }
    return Fit(values, report.model, report, best.converged, model, equals)


def _is_open(model: Model) -> bool:
    """Whether the schedule matters and is not declared."""
    return model.declared_schedule is None and not only_grows(model)


def _require_free(model: Model) -> None:
    for rule in model.rules_of(Grow):
        if rule.mean_links.free_symbols:
            raise ModelError(f"fit cannot vary the whole number {rule.links}; give it a value")
    if not model.parameters:
        raise ModelError(
            "the model has no free parameter; leave one out, as in models.developing(), "
            "or use check"
        )
    if len(model.parameters) > MAX_PARAMETERS:
        raise ModelError(
            f"fit takes at most {MAX_PARAMETERS} free parameters; "
            f"give values to some of {', '.join(model.parameters)}"
        )


def _search_with_wiring(family: Family) -> tuple[Minimum, list[OtherStart]] | None:
    """Return what `search` finds with the measures of wiring, if it is a good fit."""
    if not family.evidence.has_links:
        return None
    best, others = search(replace(family, wiring=True))
    return (best, others) if best.converged and not best.is_poor else None


def _is_in_doubt(best: Minimum) -> bool:
    """Whether a short test with the wiring fails, as it does from a clique of the wrong size."""
    model, evidence = best.family.at(best.point.values), best.family.evidence
    if not model or not evidence.has_links:
        return False
    found = pilot(evidence, model, _DOUBTFUL)
    return found.p_value <= _DOUBTFUL or found.distance > NEAR_SIGMAS


def _with_belts(
    stated: Model, best: Minimum, others: list[OtherStart]
) -> tuple[Minimum, list[NeymanBelt]]:
    """Return the best fit and a belt for each parameter, or no belts if the search fails."""
    for _ in range(_MOST_ATTEMPTS):
        if not best.converged:
            break
        try:
            return best, [
                NeymanBelt(
                    float(value),
                    (walk(best, index, -1), walk(best, index, 1)),
                    [(other.shift[index], max(other.misfit - best.misfit, 0)) for other in others],
                )
                for index, value in enumerate(best.point.values)
            ]
        except LowerMisfit as lower:
            best, others = best_start(stated, minimise(best.family, lower.point))
    return replace(best, converged=False), []


def _judged(
    stated: Model, default: Minimum, best: Minimum, alpha: float
) -> tuple[dict[str, float], CheckReport]:
    """Return the values and the report under the first schedule that passes, or the default."""
    evidence = best.family.evidence
    values = _chosen(default)
    report = report_on(evidence, stated.bind(**values), alpha, _RIVAL_WEIGHTS)
    may_fit = _is_open(stated) and any(possible_models(report.model, evidence.networks))
    if may_fit and report.verdict == "disagrees":
        for schedule in (name for name in SCHEDULES if name != stated.schedule):
            found = _under(schedule, best)
            other = _chosen(found)
            if fits(evidence, found.family.model.bind(**other)):
                model = stated.replace(schedule=schedule).bind(**other)
                passed = report_on(evidence, model, alpha, _RIVAL_WEIGHTS)
                if passed.verdict != "disagrees":
                    return other, passed
    return values, report


def _under(schedule: str, best: Minimum) -> Minimum:
    """Return the best fit under a schedule, which may fix the rates more closely."""
    if schedule == best.family.model.schedule:
        return best
    family = best.family.of(best.family.model.replace(schedule=schedule))
    point = visit(family, best.point.values, STEP_RUNS, best.point)
    return minimise(family, point) if point else best


def _chosen(best: Minimum) -> dict[str, float]:
    """Return the values to report, to three digits past the least standard error."""
    family = best.family
    has_rates = not only_grows(family.model)
    values = sizes_matched(best) if best.is_poor and has_rates else best.point.values
    # At a rate of exactly 0 the model has invariants that it has at no other.
    inside = [values + sign * nudge for nudge in np.diag(best.errors / 2) for sign in (1, -1)]
    digits = 3 - math.floor(math.log10(best.errors.min()))
    options = [np.round(values, digits), values, *np.round(inside, digits)]
    models = [(option, model) for option in options if (model := family.at(option))]
    legal = (v for v, model in models if any(possible_models(model, family.evidence.networks)))
    return family.named(next(legal, models[0][0]))
