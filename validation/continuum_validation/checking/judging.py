"""The test of a model from any of several initial networks.

The model is rejected only if it is rejected from each. Runs are spent in stages, and only the last
stage, with 1/alpha runs, can reject, so stopping early never adds a false alarm.
"""

import math
from collections.abc import Iterable, Iterator

from continuum.model import Grow, Model
from continuum_validation.checking.comparison import Comparison, Evidence
from continuum_validation.checking.measures import LINKS
from continuum_validation.checking.starts import only_grows

SCREEN_RUNS, PILOT_RUNS, FULL_RUNS = 25, 100, 1000  # runs
# Beside a nearer initial network, one this many standard deviations off needs no exact test.
FAR_SIGMAS = 10.0


def full_runs(alpha: float) -> int:
    """Return the runs with which a p-value can fall below `alpha`."""
    return max(FULL_RUNS, math.ceil(1 / alpha))


def compare_from_starts(
    evidence: Evidence, models: Iterable[Model], alpha: float, start_is_open: bool
) -> Comparison:
    """Return a comparison that the data pass, or else the one that they come nearest to passing."""
    pilots: list[Comparison] = []
    for model in _in_either_order(models, pilots) if start_is_open else models:
        if pilots:
            glance = Comparison(evidence, model, SCREEN_RUNS)
            if glance.distance > 2 * FAR_SIGMAS:
                pilots.append(glance)
                continue
        pilots.append(Comparison(evidence, model, PILOT_RUNS))
        if pilots[-1].p_value > max(alpha, 0.03):
            return pilots[-1]
    tests: list[Comparison] = []
    for pilot in sorted(pilots, key=lambda pilot: min(pilot.distance, FAR_SIGMAS)):
        if tests and (tests[-1].p_value > alpha or pilot.distance > FAR_SIGMAS):
            break
        # Twice the runs keep a single freak run from saving data that are only fairly far out.
        runs = full_runs(alpha) if pilot.distance > FAR_SIGMAS else full_runs(alpha / 2)
        tests.append(Comparison(evidence, pilot.model, runs))
    return max(tests, key=lambda test: test.p_value)


def _in_either_order(models: Iterable[Model], pilots: list[Comparison]) -> Iterator[Model]:
    """Yield each model, then the same with growth at the other end of a step if that may help.

    The order acts like another start: it changes only the first steps and the last.
    `pilots` must end with the comparison for the model last yielded.
    """
    for model in models:
        yield model
        if not only_grows(model) and _order_may_matter(pilots[-1]):
            grew_first = isinstance(model.rules[0], Grow)
            rules = sorted(model.rules, key=lambda rule: isinstance(rule, Grow) == grew_first)
            yield Model(*rules, **model.options)


def _order_may_matter(pilot: Comparison) -> bool:
    """An ensemble adds up its effects. One network shows it only in a nearly certain link count."""
    if pilot.evidence.networks[1:]:
        return True
    events = sum(float(getattr(rule, "rate", 0)) for rule in pilot.model.rules)
    off, noise = abs(pilot.observed[LINKS] - pilot.expected[LINKS]), pilot.totals[:, LINKS].std()
    mended = pilot.observed.copy()
    mended[LINKS] = pilot.expected[LINKS]
    rest_fits = pilot.scores.distances(mended) < FAR_SIGMAS / 2
    return bool(rest_fits and noise < min(off / 2, events) and off <= 2 * events + 4 * noise)
