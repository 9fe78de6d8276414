"""The compiled loops of the pair table."""

import numpy as np

from continuum.support.arguments import Floats
from continuum.support.compiled import compiled

_SURE = 1e14
_LARGEST_CORRECTION = 1e3
_LARGEST_SCALE = 1e100


@compiled
def site_pairs(sites: Floats, own: float) -> Floats:
    """Return the ordered pairs of sites by their nodes. A site pairs with itself `own` times.

    A degree that less than one site has on average belongs to the same site as its neighbours do:
    the sites are taken in order of degree, and each fills one unit of the counts.
    """
    size = len(sites)
    pairs, unit = np.empty((size, size)), np.zeros(size)
    for near in range(size):
        for far in range(size):
            pairs[near, far] = sites[near] * sites[far]
    first, filled = size - 1, 0.0
    for node in range(size - 1, -1, -1):
        unit[node] = min(sites[node], 1 - filled)
        filled += unit[node]
        left = sites[node] - unit[node]
        if left > 0 or not node:
            for near in range(node, first + 1):
                for far in range(node, first + 1):
                    pairs[near, far] += (own - 1) * unit[near] * unit[far] / filled
            first, filled = node, left % 1 if node else 0.0
            pairs[node, node] += (own - 1) * (left - filled)
            unit[node] = filled
    for near in range(size):
        for far in range(size):
            pairs[near, far] = max(pairs[near, far], 1e-9 * sites[near] * sites[far])
    return pairs


@compiled
def fitted(odds: Floats, pairs: Floats, ends: Floats, simple: bool, sweeps: int) -> Floats:
    """Scale the odds of a link, row and column alike, until each row holds its link ends.

    Return the linked and the open pairs. Where links may repeat, the odds are their mean number.
    """
    size = len(ends)
    tables, scales = np.empty((2, size, size)), np.ones(size)
    for sweep in range(sweeps + 1):
        # The tables are symmetric, and sums down the columns can be vectorised.
        linked_sums, unlinked_sums = np.zeros(size), np.zeros(size)
        for near in range(size):
            scale, own, every = scales[near], odds[near], pairs[near]
            linked_row, unlinked_row = tables[0, near], tables[1, near]
            for far in range(size):
                scaled = min(max(own[far] * scale * scales[far], 1e-200), _SURE)
                unlinked_row[far] = every[far] / (1 + simple * scaled)
                linked_row[far] = unlinked_row[far] * scaled
            for far in range(size * (sweep < sweeps)):
                linked_sums[far] += linked_row[far]
                unlinked_sums[far] += unlinked_row[far]
        for near in range(size * (sweep < sweeps)):
            linked, unlinked = linked_sums[near], unlinked_sums[near]
            correction = ends[near] / (linked + 1e-300)
            if simple:
                correction *= unlinked / max(
                    linked + unlinked - ends[near], 1e-12 * unlinked + 1e-300
                )
            correction = min(max(correction, _LARGEST_CORRECTION**-2), _LARGEST_CORRECTION**2)
            # A row that cannot hold its ends would drive its scale out of the range of floats.
            scale = scales[near] * np.sqrt(correction)
            scales[near] = min(max(scale, 1 / _LARGEST_SCALE), _LARGEST_SCALE)
    return tables


@compiled
def gathered(counts: Floats, places: Floats, size: int) -> Floats:
    """Share counts between the two nodes around their places, which keeps their mean degree."""
    totals = np.zeros(size)
    for index in range(len(counts)):
        below = min(int(places[index]), size - 2)
        upper = counts[index] * (places[index] - below)
        totals[below] += counts[index] - upper
        totals[below + 1] += upper
    return totals


@compiled
def spread(values: Floats, places: Floats) -> Floats:
    """Interpolate values by node at places between the nodes."""
    found = np.empty_like(places)
    for index in range(len(places)):
        below = min(int(places[index]), len(values) - 2)
        part = places[index] - below
        found[index] = (1 - part) * values[below] + part * values[below + 1]
    return found


@compiled
def raised(counts: Floats, nodes: Floats) -> Floats:
    """Return counts with the axes (node, column), after each site has gained one link."""
    after = counts.copy()
    for node in range(len(nodes) - 1):
        moving = 1 / (nodes[node + 1] - nodes[node])
        for column in range(counts.shape[1]):
            after[node, column] -= moving * counts[node, column]
            after[node + 1, column] += moving * counts[node, column]
    return after


@compiled
def before_moving(pairs: Floats, hazard: Floats, source: Floats, theta: float) -> Floats:
    """Return the pairs half way through a span, and change `source` into those added later.

    The rows of pairs all have the same hazards, which are changed into the share that outlasts the
    second half. A single event takes its pairs before the sites move, and adds them after.
    """
    lasting, early = np.empty_like(hazard), np.empty_like(hazard)
    for cell in range(len(hazard)):
        lasting[cell] = 1 / (1 + theta * hazard[cell])
        both = max(1 - hazard[cell] * lasting[cell], 0.0)
        early[cell] = np.sqrt(both) if theta else both
        hazard[cell] = early[cell] if theta else 1.0
    moving = np.empty_like(pairs)
    for row in range(len(pairs)):
        before, added, after = pairs[row], source[row], moving[row]
        for cell in range(len(hazard)):
            after[cell] = before[cell] * early[cell] + theta * added[cell]
            added[cell] *= lasting[cell] - theta * hazard[cell]
    return moving
