"""The test of a model from any of several initial networks.

The data pass if they pass from one. Runs are spent in stages, and only the last stage, with 1/alpha
fresh runs, can reject, so stopping early never adds a false alarm. If a short `pilot` from
the first possible start fails, the others are ranked on a few runs each. The nearest six get a
pilot, and the nearest three of those the full test.
"""

import math
from collections.abc import Iterable
from functools import cache

import numpy as np

from continuum.model import Model
from continuum.model.expressions import evaluate
from continuum_validation.checking.comparison import Comparison
from continuum_validation.checking.evidence import Evidence
from continuum_validation.checking.growth import fixes_link_count, is_fixed_growth, link_count
from continuum_validation.checking.measures import LINKS
from continuum_validation.checking.scores import RESOLUTION
from continuum_validation.checking.starts import other_clocks, reordered, shape_of, usual_size

_MEAN_RUNS, SCREEN_RUNS, PILOT_RUNS, FULL_RUNS = 4, 25, 100, 1000
NEAR_SIGMAS = 3.0  # data within this need no more runs to pass
FAR_SIGMAS = 10.0  # data past this are not saved by more runs
_CHEAP_SITES = 1000  # up to here a pilot costs little more than a screen
_PILOTS, _FULL_TESTS = 6, 3  # the nearest starts that get each


def full_runs(alpha: float) -> int:
    """Return the runs with which a p-value can fall below `alpha`."""
    return max(FULL_RUNS, math.ceil(1 / alpha))


def compare_from_starts(
    opening: Comparison, others: Iterable[Model], alpha: float, stated: Model
) -> Comparison:
    """Return a comparison that the data pass, or else the one that they come nearest to passing.

    `opening` is the pilot from the first possible start, and `others` have the other starts.
    """
    evidence, first = opening.evidence, opening.model
    pilots = [] if unexplained_links(opening, stated) else [opening]
    if pilots and _passes(opening, alpha):
        return opening
    others = list(others)
    if stated.initial is None:
        others += other_clocks(first).values()
        if _order_may_matter(opening):
            others += map(reordered, [first, *others])
    for model in _nearest(_telling(opening), others, stated):
        pilots.append(pilot(evidence, model, alpha, stated))
        if _passes(pilots[-1], alpha):
            return pilots[-1]
    tests: list[Comparison] = []
    for near in sorted(pilots, key=lambda near: min(near.distance, FAR_SIGMAS))[:_FULL_TESTS]:
        if tests and (tests[-1].p_value > alpha or near.distance > FAR_SIGMAS):
            break
        # Twice the runs keep one freak from saving the data: a run, if they are only fairly far
        # out, or a choice from the pool that holds some of an ensemble's own networks. The marks
        # of a start have freaks of their own.
        unrivalled = near.distance > FAR_SIGMAS and not evidence.networks[1:]
        runs = full_runs(alpha / (1 if unrivalled else 2 if near.usual is None else 4))
        tests.append(
            Comparison(evidence, near.model, runs, _telling(near) is near, usual=near.usual)
        )
    return max(tests, key=lambda test: test.p_value, default=opening)


def pilot(
    evidence: Evidence, model: Model, alpha: float, stated: Model | None = None
) -> Comparison:
    """Return a comparison with as few runs as show that the data pass or lie far out.

    If the model is the `stated` one from a large start, the data must bear that start's marks.
    """
    usual = stated if stated and _needs_marks(model, stated) else None
    screens = [SCREEN_RUNS, 2 * SCREEN_RUNS] if evidence.sites > _CHEAP_SITES else []
    found = None
    for runs in *screens, PILOT_RUNS, *[4 * PILOT_RUNS] * (usual is not None):
        found = Comparison(evidence, model, runs, wiring=True, earlier=found, usual=usual)
        if found.distance > FAR_SIGMAS or _passes(found, alpha):
            break
    assert found is not None
    return found


def unexplained_links(found: Comparison, stated: Model) -> int:
    """Return the links of the data less those from an open start, where that number is certain.

    The runs give it: while the network is small, events that find no legal pair are skipped.
    """
    certain = fixes_link_count(stated) and np.ptp(found.totals[:, LINKS]) < RESOLUTION
    excess = found.observed[LINKS] - found.expected[LINKS]
    return round(excess) if certain and stated.initial is None else 0


def _needs_marks(model: Model, stated: Model) -> bool:
    """Whether the start is a large one that was chosen for its number of links."""
    if stated.initial or model.start.sites <= usual_size(model) or not fixes_link_count(model):
        return False
    usual_links = link_count(model, stated.start, model.start.sites)
    return not is_fixed_growth(model) or len(model.start.links) != usual_links


def _nearest(scale: Comparison, models: list[Model], stated: Model) -> list[Model]:
    """Return the models whose mean measures lie nearest to the data, the nearest first.

    None is returned if the data lie far outside of what the smallest and largest starts span.
    """

    @cache
    def briefly(model: Model) -> Comparison:
        wiring = scale.measures.wiring is not None
        return Comparison(
            scale.evidence, model, _MEAN_RUNS, wiring, usual=scale.usual, like=scale.model
        )

    def misfit(model: Model) -> float:
        return float(np.sum(scale.beside(scale.observed, briefly(model).expected) ** 2))

    means = np.array([found.expected for found in (scale, *map(briefly, _extremes(models)))])
    outside = np.abs(scale.observed - scale.observed.clip(means.min(axis=0), means.max(axis=0)))
    if np.any(outside > np.ptp(means, axis=0) + FAR_SIGMAS * (scale.totals.std(axis=0) + 1)):
        return []
    possible = (model for model in models if not unexplained_links(briefly(model), stated))
    return sorted(possible, key=misfit)[:_PILOTS]


def _extremes(models: list[Model]) -> list[Model]:
    """Return the models with the smallest start, and with the largest of each shape."""
    starts = sorted((model.start for model in models), key=lambda start: start.sites)
    largest = {shape_of(start): start.sites for start in starts}
    return [m for m in models if m.start.sites in (starts[0].sites, largest[shape_of(m.start)])]


def _passes(found: Comparison, alpha: float) -> bool:
    # Among few runs, data that are far out widen the scale on which their rank is taken.
    settled = found.runs >= PILOT_RUNS or found.distance < NEAR_SIGMAS
    least = 0 if found.usual is None else 4 / found.runs  # the marks give no less
    return settled and found.p_value > max(alpha, 0.03, least)


def _telling(found: Comparison) -> Comparison:
    """Spare the cost of the wiring where the degrees alone are far out."""
    return found.without_wiring if found.without_wiring.distance > FAR_SIGMAS else found


def _order_may_matter(found: Comparison) -> bool:
    """An ensemble adds up its effects. One network shows it only in a nearly certain link count."""
    model, networks = found.model, found.evidence.networks
    moves = sum(rule.moves for rule in model.rules if rule.births == 0)
    certain = found.totals[:, LINKS].std() < evaluate(model.per_birth(moves), t=networks[0].sites)
    return reordered(model) != model and bool(networks[1:] or certain)
