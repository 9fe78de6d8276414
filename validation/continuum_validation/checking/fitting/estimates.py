"""Estimates of a model's free parameters, and a verdict on the fitted model.

With no schedule declared, the intervals are those of the schedule whose counts scatter most, and
the values those of the first schedule that the data pass. The costly measures of the wiring enter
with several parameters, and with one only if a short test fails without them.
"""

import math
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np
from sympy import S

from continuum import ModelError
from continuum.model import Model
from continuum.model.expressions import K
from continuum.model.model import SCHEDULES, require_model
from continuum.support.arguments import Floats
from continuum_validation.checking.checks import SEED, require_alpha
from continuum_validation.checking.diagnosis.trial import fits
from continuum_validation.checking.evidence import Evidence
from continuum_validation.checking.fitting.belt import LowerMisfit, NeymanBelt, walk
from continuum_validation.checking.fitting.descent import (
    STEP_RUNS,
    Minimum,
    Objective,
    Point,
    minimise,
    sizes_matched,
    visit,
)
from continuum_validation.checking.fitting.family import Family, free_chances, needs_wiring
from continuum_validation.checking.fitting.result import Fit
from continuum_validation.checking.fitting.search import OtherStart, best_start, search
from continuum_validation.checking.fitting.symmetry import symmetries
from continuum_validation.checking.gathering import gather, require_all_sites
from continuum_validation.checking.growth import (
    growth,
    is_fixed_growth,
    schedule_matters,
    schedule_shapes_births,
)
from continuum_validation.checking.invariants import possible_models
from continuum_validation.checking.judging import NEAR_SIGMAS, pilot
from continuum_validation.checking.report import CheckReport
from continuum_validation.checking.timed import as_history
from continuum_validation.checking.verdict import report_on
from continuum_validation.histories import HistoryFit, fit_history

MAX_PARAMETERS = 4
# Its events scatter most, so an interval that holds under it holds under the others.
_WIDEST_SCHEDULE = "geometric"
_DRAWING = ("poisson", "geometric")  # data under "even" pass as under the default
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
    of: str | None = None,
    rng: Any = SEED,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Fit | HistoryFit:
    """Estimate a model's free parameters from one network or an ensemble.

    The arguments are those of `check`, except that `model` has one to four free parameters.
    Unless it declares a `schedule`, the intervals and the verdict allow for any. If the rates of
    single events are all free, they are taken for chances that add up to 1: one parameter less.

    A `History`, or data with a time among their `columns`, is fitted by maximum likelihood over its
    events, with up to twelve free parameters or none.

    Returns
    -------
    Fit or HistoryFit
        With `.values`, `.interval(name)`, `.undetermined`, and the `.verdict` on the fitted model.

    Examples
    --------
    >>> from continuum import models
    >>> from continuum_validation import fit, sample
    >>> result = fit(sample(models.developing(c=0.5), 3000, rng=1), models.developing())
    >>> round(result.values["c"], 1), result.verdict
    (0.5, 'agrees')
    """
    model, alpha = require_model(model), require_alpha(alpha)
    reading = {"sites": sites, "births": births, "kind": kind, "merge": merge, "columns": columns}
    if (history := as_history(data, model, reading, of)) is not None:
        return fit_history(history, model, alpha)
    _require_free(model)
    evidence = gather(data, model, reading, of, rng, workers, executor)
    result = _fitted(evidence, model, alpha)
    # A schedule that shapes the births moves the estimates too, so each needs a fit of its own.
    if result.verdict == "disagrees" and _is_open(model) and schedule_shapes_births(model):
        others = (_fitted(evidence, model.replace(schedule=name), alpha) for name in _DRAWING)
        result = next((replace(o, _stated=model) for o in others if o.verdict == "agrees"), result)
    if result.verdict == "disagrees":  # only now may it be known that the model isolates sites
        require_all_sites(evidence.networks, result.model)
    return result


def _fitted(evidence: Evidence, model: Model, alpha: float) -> Fit:
    widest = model.replace(schedule=_WIDEST_SCHEDULE) if _only_scatters(model) else model
    family = Family(evidence, widest, needs_wiring(model), free_chances(model))
    # Several weights can give the same degrees, and only the wiring tells them apart. Where no
    # values mend the wiring, those that fit the degrees show the fault more plainly.
    wired = _search_with_wiring(family) if family.names[1:] else None
    best, belts = _with_belts(widest, *(wired or search(family)))
    default = _under(model.schedule, best)
    if not family.names[1:] and _is_in_doubt(default) and (wired := _search_with_wiring(family)):
        best, belts = _with_belts(widest, *wired)
        default = _under(model.schedule, best)
    values, report = _judged(model, default, best, alpha)
    images = list(symmetries(best.family, best.point.values)) if belts else []
    equals = {
        name: [(belts[source], sign) for source, sign in dict.fromkeys(i[index] for i in images)]
        for index, name in enumerate(family.names)
    }
    equals |= {name: [(belt, 1) for belt in belts[-1:]] for name in family.chances[-1:]}
    return Fit(values, report.model, report, best.converged, model, equals)


def _is_open(model: Model) -> bool:
    """Whether the schedule matters and is not declared."""
    return model.declared_schedule is None and schedule_matters(model)


def _only_scatters(model: Model) -> bool:
    """Whether the schedule is open, and shows only in how the numbers of events scatter."""
    return _is_open(model) and not schedule_shapes_births(model)


def _require_free(model: Model) -> None:
    whole = [rule.mean_links for rule in model.rules if rule.births == 0]
    whole += [n for rule in growth(model) if rule.law for n, _ in rule.law.outcomes]
    for links in whole:
        if links.free_symbols:
            raise ModelError(f"fit cannot vary the whole number {links}; give it a value")
    if not model.parameters:
        raise ModelError(
            "the model has no free parameter; leave one out, as in models.developing(), "
            "or use check"
        )
    if len(model.parameters) - bool(free_chances(model)) > MAX_PARAMETERS:
        raise ModelError(
            f"fit takes at most {MAX_PARAMETERS} free parameters; "
            f"give values to some of {', '.join(model.parameters)}"
        )


def _search_with_wiring(family: Family) -> tuple[Minimum, list[OtherStart]] | None:
    """Return what `search` finds with the measures of wiring, if it is a good fit."""
    if family.wiring or not family.evidence.has_links:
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
            rivals = [(other.shift, other.added_to(best.misfit)) for other in others]
            belts = [_belt(best, index, rivals) for index in range(len(best.point.values))]
            return best, belts + [_last_belt(best, rivals) for _ in best.family.chances[-1:]]
        except LowerMisfit as lower:
            best, others = best_start(stated, minimise(best.family, lower.point))
    return replace(best, converged=False), []


def _belt(best: Minimum, index: int, rivals: list[tuple[Floats, float]]) -> NeymanBelt:
    sides = walk(best, index, -1), walk(best, index, 1)
    shifts = [(shift[index], added) for shift, added in rivals]
    return NeymanBelt(float(best.point.values[index]), sides, shifts)


def _last_belt(best: Minimum, rivals: list[tuple[Floats, float]]) -> NeymanBelt:
    """Return the belt of the chance that is 1 less the others, by letting the first one be that."""
    family = best.family
    turned = replace(family, chances=family.chances[::-1])

    def moved(values: Floats, old: Family = family, new: Family = turned) -> Floats:
        return np.array([old.named(values)[name] for name in new.names])

    def converted(point: Point, old: Family, new: Family) -> Point:
        origin, *units = (moved(v, new, old) for v in np.eye(count + 1, count, -1))
        slopes = point.slopes @ (np.array(units) - origin).T
        return Point(moved(point.values, old, new), point.residuals, slopes)

    count, values = len(family.names), best.point.values
    objective = Objective(turned, best.objective.whitening)
    rivals = [(moved(values + shift) - moved(values), added) for shift, added in rivals]
    try:
        same = replace(best, objective=objective, point=converted(best.point, family, turned))
        return _belt(same, turned.names.index(family.chances[-1]), rivals)
    except LowerMisfit as lower:
        raise LowerMisfit(converted(lower.point, turned, family)) from None


def _judged(
    stated: Model, default: Minimum, best: Minimum, alpha: float
) -> tuple[dict[str, float], CheckReport]:
    """Return the values and the report under the first schedule that passes, or the default."""
    evidence = best.family.evidence
    values = _chosen(default)
    report = report_on(evidence, stated.bind(**values), alpha, _RIVAL_WEIGHTS)
    may_fit = _only_scatters(stated) and any(possible_models(report.model, evidence.networks))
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
    has_rates = not is_fixed_growth(family.model)
    values = sizes_matched(best) if best.is_poor and has_rates else best.point.values
    # At a rate of exactly 0 the model has invariants that it has at no other.
    inside = [values + sign * nudge for nudge in np.diag(best.errors / 2) for sign in (1, -1)]
    digits = 3 - math.floor(math.log10(best.errors.min()))
    options = [np.round(values, digits), values, *np.round(inside, digits)]
    models = [(option, model) for option in options if (model := family.at(option))]
    legal = (v for v, model in models if any(possible_models(model, family.evidence.networks)))
    return family.named(next(legal, models[0][0]))
