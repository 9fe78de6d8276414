"""The chain of one site's degree k and the number of links L, forwards and backwards.

A stage is one rule's turn in one step. An event makes `draws` independent draws, and each hits a
given site with a chance a·k + b that depends on L and on the number of sites alone.
"""

import numpy as np

from continuum.numeric.exact.stages import ADD, GROW_DISTINCT, REMOVE, Stages
from continuum.support.arguments import Floats, Integers
from continuum.support.compiled import compiled, inlined

# Expected numbers of sites below this are dropped.
_NEGLIGIBLE = 1e-17


@inlined
def _event(stages: Stages, stage: int, links: int) -> tuple[int, int]:
    """Return the draws of an event, and the number of links after it."""
    kind, added = stages.kinds[stage], stages.links[stage]
    if kind == REMOVE:
        return 1, max(links - 1, 0)
    if kind == GROW_DISTINCT:
        return 1, links + min(added, stages.sites[stage])
    return (2 if kind == ADD else added), links + added


@inlined
def _hit(stages: Stages, stage: int, draw: int, links: int) -> tuple[float, float]:
    """Return (a, b): the draw changes a degree k by a·k + b on average."""
    kind, sites = stages.kinds[stage], stages.sites[stage]
    if kind == REMOVE:
        return -1.0 / max(links, 1), 0.0
    if kind == GROW_DISTINCT:
        return 0.0, min(stages.links[stage] / sites, 1.0)
    weights, mean_k = stages.weights[stage], 2.0 * links / sites
    for end in range(2):
        if (weights[end, 0] + weights[end, 2]) * mean_k + weights[end, 1] <= 0:
            return 0.0, 1.0 / sites
    slope, offset = weights[draw % 2, 0], weights[draw % 2, 1] + weights[draw % 2, 2] * mean_k
    total = sites * (slope * mean_k + offset)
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


@compiled
def _advance(
    stages: Stages,
    stage: int,
    counts: Floats,
    sizes: Integers,
    law: Floats,
    low: int,
    degrees: Floats,
) -> tuple[Floats, Integers, Floats, int]:
    """Fire one stage on the rows L = low, low + 1, ..., each in use up to its size."""
    kind, chances = stages.kinds[stage], stages.chances[stage]
    most = _most_events(chances)
    draws, reached = _event(stages, stage, low)
    new_low = max(low - most, 0) if kind == REMOVE else low if kind == ADD else reached
    rows = len(law) + (most if kind >= ADD else 0)
    width = max(sizes) + most * max(draws, stages.links[stage])
    new_counts, new_law = np.zeros((rows, width)), np.zeros(rows)
    new_sizes, hits = np.zeros(rows, dtype=np.int64), np.zeros((draws, 2))
    for row in range(len(law)):
        current, size, links = counts[row], sizes[row], low + row
        if chances[0] > 0:
            _add(new_counts[links - new_low], current, size, chances[0])
            new_law[links - new_low] += chances[0] * law[row]
            new_sizes[links - new_low] = max(new_sizes[links - new_low], size)
        for events in range(1, most + 1):
            for draw in range(draws):
                hits[draw, 0], hits[draw, 1] = _hit(stages, stage, draw, links)
            links = _event(stages, stage, links)[1]
            # No degree exceeds the links. Rounding errors that did would grow without bound.
            target = links - new_low
            grown = min(size, links + 1) if kind == REMOVE else size + draws
            if events == most:
                _add_event(new_counts[target], current, size, chances[events], hits, degrees)
            else:
                before, current = current, np.zeros(max(grown, size) + 1)
                _add_event(current, before, size, 1.0, hits, degrees)
                _add(new_counts[target], current, grown, chances[events])
            size = grown
            new_law[target] += chances[events] * law[row]
            new_sizes[target] = max(new_sizes[target], size)
    for row in range(rows):
        if kind < ADD:
            new_counts[row, reached - low] += new_law[row]
            new_sizes[row] = max(new_sizes[row], reached - low + 1)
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
        counts, sizes, law, low = _advance(stages, stage, counts, sizes, law, low, degrees)
    return counts, sizes, law, low, ranges


@compiled
def backward(
    stages: Stages, laws: Floats, ranges: Integers, final: Floats, low: int, means: Floats
) -> tuple[Floats, int]:
    """Carry E[final degree | k, L] = A·k + B back, as rows (A, B); write each newborn's mean."""
    for stage in range(len(laws) - 1, -1, -1):
        chances, earlier = stages.chances[stage], np.zeros((ranges[stage, 1], 2))
        most = _most_events(chances)
        for row in range(len(earlier)):
            links = start = ranges[stage, 0] + row
            slope, offset = 1.0, 0.0
            for events in range(most + 1):
                if events:
                    draws, reached = _event(stages, stage, links)
                    a, b = 1.0, 0.0
                    for draw in range(draws):
                        hit = _hit(stages, stage, draw, links)
                        a, b = a + hit[0], b + hit[1]
                    slope, offset, links = a * slope, a * offset + b, reached
                at = min(max(links - low, 0), len(final) - 1)
                earlier[row, 0] += chances[events] * final[at, 0] * slope
                earlier[row, 1] += chances[events] * (final[at, 0] * offset + final[at, 1])
                if events and stages.kinds[stage] < ADD:
                    newborn = final[at, 0] * (links - start) + final[at, 1]
                    means[stages.sites[stage]] += laws[stage, row] * newborn
        final, low = earlier, ranges[stage, 0]
    return final, low
