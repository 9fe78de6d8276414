"""A Metropolis chain over the order of the events within each stamp."""

import math

import numpy as np

from continuum.support.arguments import Floats
from continuum.support.compiled import compiled, inlined
from continuum_validation.histories.passes.codes import ADD, Codes, Flags, Indexes

_SWEEPS = 16
_MOST_ENDS = 12  # a site with more in one stamp is a hub, whose weight one link hardly changes


@inlined
def _uniform(stream: Floats) -> float:
    """Lehmer's generator: the chain needs little of it, and must leave the user's stream alone."""
    stream[0] = int(stream[0]) * 48271 % 2147483647
    return float(stream[0] / 2147483647)


@compiled
def shuffle(
    edges: Indexes,
    changes: Codes,
    kinds: Codes,
    leaders: Indexes,
    chained: Flags,
    bounds: Indexes,
    born: Indexes,
    directed: bool,
    log_weights: Floats,
    moments: Floats,
) -> None:
    """Draw the moment of each event in its stamp, by the weights that its old sites then have.

    `log_weights` is indexed by kind, side, k_in and k_out. A `chained` row must follow the one
    before it. Only a site that is met in two roles makes one order likelier than another.
    """
    sites, top = born[-1], log_weights.shape[2] - 1
    degrees, counts = np.zeros((sites, 2), np.int32), np.zeros(sites, np.int32)
    heads, roles = np.zeros(sites, np.int32), np.zeros(sites, np.int32)
    earlier_end = np.zeros(2 * changes.size, np.int32)
    next_row, active = np.zeros(changes.size, np.int32), np.zeros(changes.size, np.bool_)
    stream = np.ones(1)
    for stamp in range(bounds.size - 1):
        first, end = bounds[stamp], bounds[stamp + 1]
        for row in range(first, end):
            if leaders[row] != row:
                next_row[row], next_row[leaders[row]] = next_row[leaders[row]], row
            for side in range(2):
                site = edges[row, side]
                if site < born[stamp] and changes[row] <= ADD:
                    earlier_end[2 * row + side], heads[site] = heads[site], 2 * row + side
                    counts[site] += 1
                    roles[site] |= 1 << (2 * kinds[row] + side * directed)
        for row in range(first, end):
            for side in range(2):
                site = edges[row, side]
                if roles[site] & (roles[site] - 1) and counts[site] <= _MOST_ENDS:
                    active[leaders[row]] = True
        for turn in range(_SWEEPS * (end - first) if end > first + 1 else 0):
            event = first + turn % (end - first)
            if not active[event]:
                continue
            kept, gain = moments[event], 0.0
            for sign in range(-1, 2, 2):
                if sign > 0:
                    moments[event] = _uniform(stream)
                row = event
                while row:
                    for later in range(row, min(row + 2, end)):
                        if chained[later] and moments[leaders[later]] < moments[leaders[later - 1]]:
                            gain = -math.inf
                    for side in range(2):
                        site = edges[row, side]
                        this = heads[site] if counts[site] <= _MOST_ENDS else 0
                        while this:
                            k_in, k_out, other = degrees[site, 0], degrees[site, 1], heads[site]
                            while other:
                                if moments[leaders[other >> 1]] < moments[leaders[this >> 1]]:
                                    outward = directed and not other & 1
                                    k_out += changes[other >> 1] * outward
                                    k_in += changes[other >> 1] * (not outward)
                                other = earlier_end[other]
                            k_in, k_out = min(max(k_in, 0), top), min(max(k_out, 0), top)
                            gain += sign * log_weights[kinds[this >> 1], this & 1, k_in, k_out]
                            this = earlier_end[this]
                    row = next_row[row]
            if not gain >= math.log(_uniform(stream)):
                moments[event] = kept
        for row in range(first, end):
            for side in range(2):
                site = edges[row, side]
                heads[site] = counts[site] = roles[site] = 0
                if changes[row] <= ADD:
                    degrees[site, 1 if directed and not side else 0] += changes[row]
