"""The search over first guesses and initial networks for the least misfit."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product

import numpy as np

from continuum import ModelError
from continuum.model import Model
from continuum.model.initial import InitialNetwork
from continuum.support.arguments import Floats
from continuum_validation.checking.fitting.descent import (
    STEP_RUNS,
    Minimum,
    Point,
    minimise,
    visit,
)
from continuum_validation.checking.fitting.family import Family
from continuum_validation.checking.growth import growth
from continuum_validation.checking.invariants import possible_starts
from continuum_validation.checking.starts import other_clocks, reordered, started

# Large values can be slow to simulate, so they are tried only if no small one is possible.
_GUESSES = (
    (-0.75, -0.3, 0.05, 0.2, 0.45, 0.85),
    (-8.5, -2.5, 0.45, 1.5, 2.5, 8.5),
    (1e-5, 1e-4, 1e-3, 0.01, 0.45, 1.5),
)
_MOST_GUESSES, _GUESS_RUNS = 30, 4
_MOST_RESTARTS, _MOST_SWITCHES = 3, 3
_RULED_OUT = 8.0  # misfit above the least
_DISTINCT = 4.0  # misfit between the means from two initial networks


@dataclass(frozen=True, eq=False)
class OtherStart:
    """How the estimates would shift from another initial network, and the misfit that is left.

    `residual` is that of the mean of its runs, at the present estimates.
    """

    model: Model
    residual: Floats
    shift: Floats
    misfit: float

    def added_to(self, least: float) -> float:
        """Return the misfit that it adds, less the standard error that its few runs leave."""
        return max(self.misfit - least - 2 * math.sqrt(max(self.misfit, 0) / STEP_RUNS), 0)


def first_guesses(family: Family) -> list[Floats]:
    """Return points of a coarse grid, first that whose measures are relatively nearest the data."""
    fault = None
    for guesses in _GUESSES:
        grid = np.array(list(product(guesses, repeat=len(family.names))))
        possible = (point for point in family.evidence.rng.permutation(grid) if family.at(point))
        distances = {}
        for point in islice(possible, _MOST_GUESSES):
            try:
                residual = family.residuals(point, _GUESS_RUNS).mean(axis=0)
            except ModelError as error:
                fault = error
                continue
            sizes = 10 + np.abs(family.observed) + np.abs(family.observed + residual)
            distances[tuple(point)] = float(np.sum((residual / sizes) ** 2))
        if distances:
            return list(np.array(sorted(distances, key=distances.__getitem__)))
    raise fault or ModelError(
        f"found no possible values of {', '.join(family.model.parameters)} from "
        f"{np.min(_GUESSES)} to {np.max(_GUESSES)}; rescale the parameters to about 1"
    )


def minimum_from(family: Family, guess: Floats) -> Minimum:
    """Return the minimum that a descent from a guess reaches."""
    residuals = family.residuals(guess, STEP_RUNS)
    return minimise(family, Point(guess, residuals, np.zeros((residuals.shape[1], len(guess)))))


def search(family: Family) -> tuple[Minimum, list[OtherStart]]:
    """Return the least misfit that is found, and the other initial networks that come near it.

    A poor fit may be a local minimum, so it counts as converged only if a second descent, from far
    away, ends with the same measures.
    """
    guesses = first_guesses(family)
    guessed = family.model.bind(**family.named(guesses[0]))
    first = next(started(guessed, possible_starts(guessed, family.evidence.networks)), guessed)
    # The default start must not change with the values.
    drifts = any(rule.mean_links.free_symbols for rule in growth(family.model))
    begun = family.of(family.model.replace(initial=first.start if drifts else first.initial))
    best, others = best_start(family.model, minimum_from(begun, guesses[0]))
    if best.converged and not best.is_poor:
        return best, others
    ends, tried = [best], [guesses[0]]
    for _ in range(_MOST_RESTARTS):
        tried.append(max(guesses, key=lambda g: min(np.abs(g - old).sum() for old in tried)))
        if point := visit(best.family, tried[-1], STEP_RUNS):
            ends.append(minimise(best.family, point))
        best = min(ends, key=lambda end: (end.is_poor, not end.converged, end.misfit))
        gaps = [best.objective.misfit(end.point.mean - best.point.mean) for end in ends]
        if not best.is_poor or sum(gap < 4 + best.misfit / 4 for gap in gaps) > 1:
            break
    else:
        return replace(best, converged=False), []
    return (best, others) if best is ends[0] else best_start(family.model, best)


def best_start(stated: Model, best: Minimum) -> tuple[Minimum, list[OtherStart]]:
    """Change the initial network while another one fits clearly better."""
    if stated.initial is not None:
        return best, []
    for switches in range(_MOST_SWITCHES + 1):
        others = [o for rivals in _rival_starts(stated, best) for o in _survey(best, *rivals)]
        rival = min(others, key=lambda other: other.misfit, default=None)
        if rival is None or not best.is_beaten_by(rival.misfit) or switches == _MOST_SWITCHES:
            break
        family = best.family.of(rival.model)
        point = visit(family, best.point.values + rival.shift, STEP_RUNS, best.point)
        if point is None:
            break
        found = minimise(family, point)
        if found.is_poor and found.misfit > best.misfit:
            break
        best = found
    return best, others


def _survey(
    best: Minimum, model: Model, starts: Sequence[InitialNetwork | None]
) -> list[OtherStart]:
    """Return the effects of initial networks that lie ever farther from the present one.

    Those between two with much the same effect are left out, and those past one that is ruled out.
    """
    objective, values = best.objective, best.point.values

    def tried(start: InitialNetwork | None) -> OtherStart | None:
        other = model.replace(initial=start)
        if (point := visit(best.family.of(other), values, STEP_RUNS, best.point)) is None:
            return None
        shifted, residual = objective.step(point, np.ones(len(values), bool))
        misfit = objective.misfit(residual) - objective.noise(point)
        return OtherStart(other, point.mean, shifted - values, misfit)

    def differ(inner: OtherStart, outer: OtherStart) -> bool:
        matters = best.is_poor or np.any(np.abs(outer.shift - inner.shift) > best.errors / 2)
        return bool(matters) and objective.misfit(outer.residual - inner.residual) > _DISTINCT

    inner = OtherStart(model, best.point.mean, np.zeros_like(values), np.inf)
    found: dict[int, OtherStart | None] = {}
    done, pending = -1, [len(starts) - 1] if starts else []
    while pending:
        place = pending[-1]
        outer = found[place] = found[place] if place in found else tried(starts[place])
        if place > done + 1 and (outer is None or differ(inner, outer)):
            pending.append((done + place) // 2)
        elif outer and outer.misfit > max(inner.misfit, best.misfit + _RULED_OUT):
            break
        else:
            done, inner = pending.pop(), outer or inner
    return list(filter(None, found.values()))


def _rival_starts(
    stated: Model, best: Minimum
) -> Iterator[tuple[Model, Sequence[InitialNetwork | None]]]:
    """Yield a model with the initial networks of each shape, outwards from the present size.

    Growth at the other end of a step acts like one more start, and so does another way to count t.
    """
    current = best.family.model
    shapes: dict[tuple[bool, ...], dict[int, InitialNetwork]] = defaultdict(dict)
    bound = stated.bind(**best.family.named(best.point.values))
    for start in possible_starts(bound, best.family.evidence.networks):
        hubs = start.degrees >= start.sites - 1
        ways = [start.degrees_of(of)[0] > 0 for of in ("k_in", "k_out") if stated.directed]
        if start != current.start:
            shapes[hubs[0], hubs[-1], *ways].setdefault(start.sites, start)
    for starts in shapes.values():
        sizes = sorted(starts)
        place = bisect_left(sizes, current.start.sites)
        for outwards in sizes[place:], sizes[:place][::-1]:
            yield current, [starts[sites] for sites in outwards]
    plain = stated.replace(initial=current.initial)
    for model in dict.fromkeys([reordered(current), plain, *other_clocks(plain).values()]):
        if model != current and (model is not plain or plain.depends_on_time):
            yield model, [model.initial]
