"""The test of a model from any of several initial networks.

The data pass if they pass from one. Runs are spent in stages, and only the last stage, with 1/alpha
fresh runs, can reject, so stopping early never adds a false alarm.
"""

import math
from collections.abc import Iterable

import numpy as np

from continuum.model import Grow, Model
from continuum_validation.checking.comparison import Comparison
from continuum_validation.checking.evidence import Evidence
from continuum_validation.checking.measures import LINKS
from continuum_validation.checking.starts import only_grows

MEAN_RUNS, SCREEN_RUNS, PILOT_RUNS, FULL_RUNS = 4, 25, 100, 1000
NEAR_SIGMAS = 3.0  # data within this need no more runs to pass
FAR_SIGMAS = 10.0  # data past this are not saved by more runs
_CHEAP_SITES = 1000  # up to here a pilot costs little more than a screen
_PILOTS, _FULL_TESTS = 6, 3  # the nearest starts that get each


def full_runs(alpha: float) -> int:
    """Return the runs with which a p-value can fall below `alpha`."""
    return max(FULL_RUNS, math.ceil(1 / alpha))


def compare_from_starts(
    evidence: Evidence, first: Model, others: Iterable[Model], alpha: float, order_is_open: bool
) -> Comparison:
    """Return a comparison that the data pass, or else the one that they come nearest to passing."""
    pilots = [pilot(evidence, first, alpha)]
    if _passes(pilots[0], alpha):
        return pilots[0]
    others = list(others)
    if order_is_open and _order_may_matter(pilots[0]):
        others += map(reordered, [first, *others])
    for model in _nearest(_telling(pilots[0]), others):
        pilots.append(pilot(evidence, model, alpha))
        if _passes(pilots[-1], alpha):
            return pilots[-1]
    tests: list[Comparison] = []
    for near in sorted(pilots, key=lambda near: min(near.distance, FAR_SIGMAS))[:_FULL_TESTS]:
        if tests and (tests[-1].p_value > alpha or near.distance > FAR_SIGMAS):
            break
        # Twice the runs keep one freak from saving the data: a run, if they are only fairly far
        # out, or a choice from the pool that holds some of an ensemble's own networks.
        unrivalled = near.distance > FAR_SIGMAS and not evidence.networks[1:]
        runs = full_runs(alpha if unrivalled else alpha / 2)
        tests.append(Comparison(evidence, near.model, runs, wiring=_telling(near) is near))
    return max(tests, key=lambda test: test.p_value)


def pilot(evidence: Evidence, model: Model, alpha: float) -> Comparison:
    """Return a comparison with as few runs as show that the data pass or lie far out."""
    stages = SCREEN_RUNS, 2 * SCREEN_RUNS, PILOT_RUNS
    found = None
    for runs in stages if evidence.sites > _CHEAP_SITES else stages[-1:]:
        found = Comparison(evidence, model, runs, wiring=True, earlier=found)
        if found.distance > FAR_SIGMAS or _passes(found, alpha):
            break
    assert found is not None
    return found


def _nearest(scale: Comparison, models: list[Model]) -> list[Model]:
    """Return the models whose mean measures lie nearest to the data, the nearest first."""
    wiring = scale.measures.wiring is not None

    def misfit(model: Model) -> float:
        mean = Comparison(scale.evidence, model, MEAN_RUNS, wiring).expected
        return float(np.sum(scale.beside(scale.observed, mean) ** 2))

    return sorted(models, key=misfit)[:_PILOTS] if models[1:] else models


def _passes(found: Comparison, alpha: float) -> bool:
    # Among few runs, data that are far out widen the scale on which their rank is taken.
    settled = found.runs >= PILOT_RUNS or found.distance < NEAR_SIGMAS
    return settled and found.p_value > max(alpha, 0.03)


def _telling(found: Comparison) -> Comparison:
    """Spare the cost of the wiring where the degrees alone are far out."""
    return found.without_wiring if found.without_wiring.distance > FAR_SIGMAS else found


def reordered(model: Model) -> Model:
    """Return the model with growth at the other end of a step, which acts like another start."""
    grew_first = isinstance(model.rules[0], Grow)
    rules = sorted(model.rules, key=lambda rule: isinstance(rule, Grow) == grew_first)
    return Model(*rules, **model.options)


def _order_may_matter(found: Comparison) -> bool:
    """An ensemble adds up its effects. One network shows it only in a nearly certain link count."""
    events = sum(float(getattr(rule, "rate", 0)) for rule in found.model.rules)
    certain = found.totals[:, LINKS].std() < events
    return not only_grows(found.model) and bool(found.evidence.networks[1:] or certain)
