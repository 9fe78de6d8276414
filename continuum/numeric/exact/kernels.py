"""The chain of one site's degree k and the number of links L, forwards and backwards.

A stage is one rule's turn in one step: a random number of events, or one birth with a random number
of links. Each makes independent draws, and a draw hits a given site with a chance a·k + b that
depends on L and on the number of sites alone.
"""

from typing import NamedTuple

import numpy as np

from continuum.numeric.exact.stages import ADD, GROW_DISTINCT, REMOVE, Stages
from continuum.support.arguments import Floats, Integers
from continuum.support.compiled import compiled, inlined

# Expected numbers of sites below this are dropped.
_NEGLIGIBLE = 1e-17


class _Stage(NamedTuple):
    """One of the `Stages` in plain numbers, which cost no reference counts in the inner loops."""

    kind: int
    draws: int
    fills: int
    sites: int
    ends_per_link: int
    weights: tuple[tuple[float, float, float], tuple[float, float, float]]


@inlined
def _stage(stages: Stages, index: int) -> _Stage:
    w = stages.weights[index]
    return _Stage(
        stages.kinds[index],
        stages.draws[index],
        stages.fills[index],
        stages.sites[index],
        stages.ends_per_link,
        ((w[0, 0], w[0, 1], w[0, 2]), (w[1, 0], w[1, 1], w[1, 2])),
    )


@inlined
def _event(stage: _Stage, links: int, born_with: int) -> tuple[int, int]:
    """Return the draws of an event, or of a birth with so many links, and the links after it."""
    if stage.kind == REMOVE:
        return 1, max(links - 1, 0)
    if stage.kind == ADD:
        return stage.draws, links + 1
    if stage.kind == GROW_DISTINCT:
        return stage.draws, links + min(born_with, stage.sites)
    return stage.draws * born_with, links + born_with


@inlined
def _hit(stage: _Stage, draw: int, links: int, born_with: int) -> tuple[float, float]:
    """Return (a, b): the draw changes a degree k by a·k + b on average."""
    if stage.kind == REMOVE:
        return -1.0 / max(links, 1), 0.0
    if stage.kind == GROW_DISTINCT:
        return 0.0, min(born_with / stage.sites, 1.0)
    mean_k = stage.ends_per_link * links / stage.sites
    for slope, offset, per_mean in stage.weights:
        if (slope + per_mean) * mean_k + offset <= 0:
            return 0.0, 1.0 / stage.sites
    slope, offset, per_mean = stage.weights[draw % 2]
    offset += per_mean * mean_k
    total = stage.sites * (slope * mean_k + offset)
    return slope / total, offset / total


@inlined
def _add(target: Floats, source: Floats, size: int, chance: float) -> None:
    for k in range(size):
        target[k] += chance * source[k]


@compiled
def _add_event(
    target: Floats, source: Floats, size: int, chance: float, hits: Floats, degrees: Floats
) -> None:
    """Add the counts after an event, whose draws all use the degrees at its start."""
    draws = len(hits)
    if draws == 1:
        a, b = chance * hits[0, 0], chance * hits[0, 1]
        if a < 0 and b == 0:
            for k in range(size - 1):
                target[k] += (
                    source[k] * (chance + a * degrees[k]) - source[k + 1] * a * degrees[k + 1]
                )
            target[size - 1] += source[size - 1] * (chance + a * (size - 1))
            return
        target[0] += source[0] * (chance - b)
        target[size] += source[size - 1] * (a * (size - 1) + b)
        for k in range(size - 1):
            stays, rises = chance - b - a * degrees[k + 1], a * degrees[k] + b
            target[k + 1] += source[k + 1] * stays + source[k] * rises
        return
    gained = np.zeros((draws + 1, size))
    _add(gained[0], source, size, chance)
    for draw in range(draws):
        a, b = hits[draw, 0], hits[draw, 1]
        for count in range(draw, -1, -1):
            fewer, more = gained[count], gained[count + 1]
            for k in range(size):
                moved = fewer[k] * (a * degrees[k] + b)
                fewer[k] -= moved
                more[k] += moved
    for count in range(draws + 1):
        _add(target[count:], gained[count], size, 1.0)


@inlined
def _most_events(chances: Floats) -> int:
    most = len(chances) - 1
    while chances[most] == 0:
        most -= 1
    return most


@inlined
def _fewest_events(chances: Floats) -> int:
    fewest = 0
    while chances[fewest] == 0:
        fewest += 1
    return fewest


@compiled
def _advance(
    stage: _Stage,
    chances: Floats,
    counts: Floats,
    sizes: Integers,
    law: Floats,
    low: int,
    degrees: Floats,
) -> tuple[Floats, Integers, Floats, int]:
    """Fire one stage on the rows L = low, low + 1, ..., each in use up to its size."""
    kind, most = stage.kind, _most_events(chances)
    birth = kind < ADD
    fewest = _fewest_events(chances) if birth else 0
    new_low, high = low, low + len(law) + most
    if birth:
        new_low = _event(stage, low, fewest)[1]
    elif kind == REMOVE:
        new_low = max(low - most, 0)
        high = new_low + len(law) + most
    rows, most_draws = high - new_low, max(most, 1) * max(stage.draws, 1)
    new_counts, new_law = np.zeros((rows, max(sizes) + most_draws)), np.zeros(rows)
    new_sizes, hits = np.zeros(rows, dtype=np.int64), np.zeros((most_draws, 2))
    for row in range(len(law)):
        current, size, links = counts[row], sizes[row], low + row
        for number in range(fewest, most + 1):
            chance, draws, before = chances[number], 0, low + row if birth else links
            if birth or number:
                draws, links = _event(stage, before, number)
            for draw in range(draws):
                hits[draw, 0], hits[draw, 1] = _hit(stage, draw, before, number)
            # No degree exceeds the links. Rounding errors that did would grow without bound.
            target = links - new_low
            grown = min(size, links + 1) if kind == REMOVE and number else size + draws
            if not draws:
                _add(new_counts[target], current, size if chance else 0, chance)
            elif birth or number == most:
                _add_event(new_counts[target], current, size, chance, hits[:draws], degrees)
            else:
                earlier, current = current, np.zeros(max(grown, size) + 1)
                _add_event(current, earlier, size, 1.0, hits[:draws], degrees)
                _add(new_counts[target], current, grown, chance)
            if birth:
                newborn = stage.fills * (links - before)
                new_counts[target, newborn] += chance * law[row]
                grown = max(grown, newborn + 1)
            else:
                size = grown
            new_law[target] += chance * law[row]
            new_sizes[target] = max(new_sizes[target], grown if chance else 0)
    for row in range(rows):
        while new_sizes[row] > 1 and new_counts[row, new_sizes[row] - 1] < _NEGLIGIBLE:
            new_sizes[row] -= 1
    first, last = 0, rows
    while new_law[first] < _NEGLIGIBLE:
        first += 1
    while new_law[last - 1] < _NEGLIGIBLE:
        last -= 1
    return new_counts[first:last], new_sizes[first:last], new_law[first:last], new_low + first


@compiled
def forward(
    stages: Stages,
    counts: Floats,
    sizes: Integers,
    law: Floats,
    low: int,
    laws: Floats,
    degrees: Floats,
) -> tuple[Floats, Integers, Floats, int, Integers]:
    """Fire the stages. Keep the law of L before each in `laws`, and return its ranges too."""
    ranges = np.zeros((len(laws), 2), dtype=np.int64)
    for stage in range(len(laws)):
        ranges[stage, 0], ranges[stage, 1] = low, len(law)
        _add(laws[stage], law, len(law), 1.0)
        fired = _stage(stages, stage), stages.chances[stage]
        counts, sizes, law, low = _advance(*fired, counts, sizes, law, low, degrees)
    return counts, sizes, law, low, ranges


@compiled
def backward(
    stages: Stages, laws: Floats, ranges: Integers, final: Floats, low: int, means: Floats
) -> tuple[Floats, int]:
    """Carry E[final degree | k, L] = A·k + B back, as rows (A, B); write each newborn's mean."""
    for index in range(len(laws) - 1, -1, -1):
        chances, earlier = stages.chances[index], np.zeros((ranges[index, 1], 2))
        stage = _stage(stages, index)
        most, birth = _most_events(chances), stage.kind < ADD
        fewest = _fewest_events(chances) if birth else 0
        for row in range(len(earlier)):
            links = start = ranges[index, 0] + row
            slope, offset = 1.0, 0.0
            for number in range(fewest, most + 1):
                if birth:
                    slope, offset, links = 1.0, 0.0, start
                if birth or number:
                    draws, reached = _event(stage, links, number)
                    a, b = 1.0, 0.0
                    for draw in range(draws):
                        hit = _hit(stage, draw, links, number)
                        a, b = a + hit[0], b + hit[1]
                    slope, offset, links = a * slope, a * offset + b, reached
                at = min(max(links - low, 0), len(final) - 1)
                earlier[row, 0] += chances[number] * final[at, 0] * slope
                earlier[row, 1] += chances[number] * (final[at, 0] * offset + final[at, 1])
                if birth:
                    newborn = final[at, 0] * stage.fills * (links - start) + final[at, 1]
                    means[stage.sites] += chances[number] * laws[index, row] * newborn
        final, low = earlier, ranges[index, 0]
    return final, low
