"""Estimates of a model's free parameters, and a verdict on the fitted model."""

import math
from collections.abc import Iterator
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
from continuum_validation.checking.fitting.search import best_start, search
from continuum_validation.checking.fitting.symmetry import symmetries
from continuum_validation.checking.report import CheckReport
from continuum_validation.checking.starts import only_grows

MAX_PARAMETERS = 4
# Its events scatter most, so an interval that holds under it holds under the others.
_WIDEST_SCHEDULE = "geometric"
_MOST_ATTEMPTS = 4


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
    is_open = model.declared_schedule is None and not only_grows(model)
    widest = model.replace(schedule=_WIDEST_SCHEDULE) if is_open else model
    best, belts = _estimated(Family(evidence, widest))
    values, report = _judged(model, _under_each_schedule(best) if is_open else iter([best]), alpha)
    images = list(symmetries(best.family, best.point.values)) if belts else []
    equals = {
        name: [(belts[source], sign) for source, sign in dict.fromkeys(i[index] for i in images)]
        for index, name in enumerate(model.parameters)
    }
    return Fit(values, report.model, report, best.converged, model, equals)


def _require_free(model: Model) -> None:
    for rule in model.rules_of(Grow):
        if rule.links.free_symbols:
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


def _estimated(family: Family) -> tuple[Minimum, list[NeymanBelt]]:
    """Return the best fit and a belt for each parameter, or no belts if the search fails."""
    best, others = search(family)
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
            best, others = best_start(family.model, minimise(best.family, lower.point))
    return replace(best, converged=False), []


def _under_each_schedule(best: Minimum) -> Iterator[Minimum]:
    """Yield the best fit under each schedule, the default first."""
    for schedule in SCHEDULES:
        family = Family(best.family.evidence, best.family.model.replace(schedule=schedule))
        point = visit(family, best.point.values, STEP_RUNS, best.point)
        yield minimise(family, point) if point else best


def _judged(
    stated: Model, minima: Iterator[Minimum], alpha: float
) -> tuple[dict[str, float], CheckReport]:
    """Return the values and the report of the first fit that is not rejected, or of the first."""

    def judged(best: Minimum, values: dict[str, float], model: Model) -> tuple[Any, CheckReport]:
        # A fitted weight may come out uniform, which the data can then tell only from k.
        return values, report_on(best.family.evidence, model, alpha, rivals=[S.One, K])

    best = next(minima)
    values = _rounded(best)
    first = judged(best, values, stated.bind(**values))
    if first[1].verdict == "disagrees" and first[1].p_value > 0:
        for best in minima:
            values = _rounded(best)
            model = stated.replace(schedule=best.family.model.schedule).bind(**values)
            if fits(best.family.evidence, model):
                other = judged(best, values, model)
                if other[1].verdict != "disagrees":
                    return other
    return first


def _rounded(best: Minimum) -> dict[str, float]:
    """Three digits past the least standard error keep the fitted model readable."""
    has_rates = not only_grows(best.family.model)
    values = sizes_matched(best) if best.is_poor and has_rates else best.point.values
    rounded = np.round(values, 3 - math.floor(math.log10(best.errors.min())))
    return best.family.named(rounded if best.family.at(rounded) else values)
