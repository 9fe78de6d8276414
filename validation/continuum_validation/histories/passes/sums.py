"""Total weights at chosen rows of a history, kept up to date instead of summed anew.

A weight is a table by state, times one by age. `at` holds rising rows; a total is taken just before
its row, when `clock` sites are born.
"""

import numpy as np

from continuum.support.arguments import Floats, Integers
from continuum.support.compiled import compiled, jitted
from continuum_validation.histories.passes.codes import ADD, Codes, Indexes

NODES = 16


@compiled
def site_sums(before: Indexes, after: Indexes, table: Floats, at: Indexes, totals: Floats) -> None:
    """Sum a weight of the degree over the sites."""
    total, lost, row = 0.0, 0.0, 0
    for query in range(at.size):
        while row < at[query]:
            change = table[after[row, 0]] - table[before[row, 0]]
            change += table[after[row, 1]] - table[before[row, 1]]
            # What rounding drops is kept, so that a hub does not swallow the other sites.
            rounded = total + change
            lost += change - (rounded - total)
            total = rounded
            row += 1
        totals[query] = total + lost


def _plain_dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for index in range(first.size):
        total += first[index] * second[index]
    return total


_dot = jitted(_plain_dot, fastmath=True)


@compiled
def aged_sums(
    edges: Indexes,
    before: Indexes,
    after: Indexes,
    table: Floats,
    births: Indexes,
    backwards: Floats,
    widths: Integers,
    nodes: Integers,
    inverses: Floats,
    at: Indexes,
    clock: Indexes,
    totals: Floats,
) -> None:
    """Sum a weight of degree and age over the sites, in time O(log t) for each.

    `backwards` is the table by age, oldest first. Each level cuts time into blocks of its width.
    Over a block, the weight of the sites that are older than that width is a polynomial in time,
    which `inverses` finds from its values at the `nodes`. A site counts in the widest level that
    it is old enough for, and the youngest are summed directly.
    """
    levels, last = widths.size, backwards.size - 1
    mass = np.zeros(births.size + 1)  # the degree's factor, by birth
    starts, limits = np.zeros(levels, np.int64), np.zeros(levels + 1, np.int64)
    values, powers = np.zeros((levels, NODES)), np.zeros((levels, NODES))
    stale = np.zeros(levels, np.bool_)
    young, now, row = 0.0, 0, 0
    for query in range(at.size):
        while row < at[query]:
            for side in range(2):
                change = table[after[row, side]] - table[before[row, side]]
                birth = births[edges[row, side]]
                mass[birth] += change
                if birth >= limits[0]:
                    young += change * backwards[last - max(now - birth, 0)]
                    continue
                level = 0
                while birth < limits[level + 1]:
                    level += 1
                offset = last - starts[level] + birth
                for node in range(NODES):
                    values[level, node] += change * backwards[offset - nodes[level, node]]
                stale[level] = True
            row += 1
        if clock[query] != now:
            now = clock[query]
            for level in range(levels - 1, -1, -1):
                if now - starts[level] >= widths[level]:
                    start = starts[level] = now - now % widths[level]
                    low, high = limits[level + 1], start - widths[level]
                    limits[level], stale[level] = high, True
                    for node in range(NODES):
                        offset = last - start - nodes[level, node]
                        values[level, node] = _dot(mass[low:high], backwards[offset + low :])
            young = _dot(mass[limits[0] : now], backwards[last - now + limits[0] :])
        total = young
        for level in range(levels):
            if stale[level]:
                stale[level] = False
                for power in range(NODES):
                    powers[level, power] = _dot(inverses[level, power], values[level])
            x, polynomial = 2 * (now - starts[level]) / (widths[level] - 1) - 1, 0.0
            for power in range(NODES):
                polynomial = polynomial * x + powers[level, power]
            total += polynomial
        totals[query] = total


@compiled
def link_sums(
    edges: Indexes,
    changes: Codes,
    after: Indexes,
    firsts: Integers,
    partners: Indexes,
    counts: Floats,
    tables: Floats,
    at: Indexes,
    totals: Floats,
) -> None:
    """Sum `tables[:, 0]` of the source times `tables[:, 1]` of the target over the links.

    The younger end of a link owns it, and tells the other of its own changes. So a change at a hub
    costs only its links to older sites. A site's links start at its entry of `firsts`; `partners`
    holds twice the other site plus that site's side, and `counts` what the row adds.
    """
    ends = firsts.copy()
    weights, told = np.zeros(2 * firsts.size), np.zeros(2 * firsts.size)
    total, row = 0.0, 0
    for query in range(at.size):
        while row < at[query]:
            for side in range(2):
                site, state = edges[row, side], after[row, side]
                source = tables[state, 0] - weights[2 * site]
                target = tables[state, 1] - weights[2 * site + 1]
                total += source * told[2 * site] + target * told[2 * site + 1]
                weights[2 * site], weights[2 * site + 1] = tables[state, 0], tables[state, 1]
                gained = 0.0
                for entry in range(firsts[site], ends[site] if source or target else 0):
                    partner = np.uint32(partners[np.uint64(entry)])
                    change = counts[np.uint64(entry)] * (source if partner & 1 else target)
                    told[partner] += change
                    gained += change * weights[partner]
                total += gained
            if changes[row] <= ADD:
                owner = max(edges[row, 0], edges[row, 1])
                partner = np.uint32(partners[ends[owner]])
                change = counts[ends[owner]] * weights[2 * owner + 1 - (partner & 1)]
                told[partner] += change
                total += change * weights[partner]
                ends[owner] += 1
            row += 1
        totals[query] = total


@compiled
def aged_link_sums(
    edges: Indexes,
    changes: Codes,
    after: Indexes,
    firsts: Integers,
    partners: Indexes,
    counts: Floats,
    tables: Floats,
    births: Indexes,
    aging: Floats,
    widths: Integers,
    nodes: Integers,
    inverse: Floats,
    at: Indexes,
    clock: Indexes,
    totals: Floats,
) -> None:
    """Add to the totals of `link_sums`, with `aging[side]` in the weights, one level's links.

    The levels are those of `aged_sums`, and a link is in that of its younger end. `widths` holds
    this level's and the next one's. Within a block, every sum is kept at each of the `nodes`.
    """
    (width, wider), size = widths, nodes.size
    ends, states = firsts.copy(), np.zeros(firsts.size, np.int32)
    # Only the ends of this level's links have a row of `told`, so that it stays in the cache.
    places, holders = np.zeros(2 * firsts.size, np.int32), np.zeros(2 * firsts.size, np.int32)
    told, values = np.empty((2 * firsts.size, size)), np.zeros(size)
    start, low, high, used, row = -width, 0, 0, 0, 0

    def tell(site: int, entry: int, source: float, target: float, start: int, used: int) -> int:
        partner = partners[entry]
        other, side = partner >> 1, partner & 1
        if not places[partner]:
            used += 1
            places[partner], holders[used] = used, partner
            for node in range(size):
                told[used, node] = 0.0
        change, place = counts[entry] * (source if side else target), places[partner]
        own, others, weight = (
            start - births[site],
            start - births[other],
            tables[states[other], side],
        )
        for node in range(size):
            term = change * aging[1 - side, max(own + nodes[node], 0)]
            term *= aging[side, max(others + nodes[node], 0)]
            told[place, node] += term
            values[node] += term * weight
        return used

    for query in range(at.size):
        now = clock[query]
        anew = now - start >= width
        if anew:
            for place in range(1, used + 1):
                places[holders[place]] = 0
            values[:], used, low, high = 0.0, 0, 0, 0
        while row < at[query]:
            for side in range(2):
                site, state = edges[row, side], after[row, side]
                source = tables[state, 0] - tables[states[site], 0]
                target = tables[state, 1] - tables[states[site], 1]
                states[site] = state
                for end in range(2):
                    place = places[2 * site + end]
                    for node in range(size if place else 0):
                        values[node] += (target if end else source) * told[place, node]
                if low <= site < high and (source != 0 or target != 0):
                    for entry in range(firsts[site], ends[site]):
                        used = tell(site, entry, source, target, start, used)
            if changes[row] <= ADD:
                site = max(edges[row, 0], edges[row, 1])
                if low <= site < high:
                    source, target = tables[states[site], 0], tables[states[site], 1]
                    used = tell(site, ends[site], source, target, start, used)
                ends[site] += 1
            row += 1
        if anew:
            start = now - now % width
            low = np.searchsorted(births, now - now % wider - wider)
            high = np.searchsorted(births, start - width if size > 1 else now + 1)
            for site in range(low, high):
                source, target = tables[states[site], 0], tables[states[site], 1]
                for entry in range(firsts[site], ends[site]):
                    used = tell(site, entry, source, target, start, used)
        x, polynomial = 2 * (now - start) / max(width - 1, 1) - 1, 0.0
        for power in range(size):
            polynomial = polynomial * x + _dot(inverse[power], values)
        totals[query] += polynomial


@compiled
def inflows(
    edges: Indexes,
    changes: Codes,
    after: Indexes,
    firsts: Integers,
    table: Floats,
    at: Indexes,
    targets: Indexes,
    totals: Floats,
) -> None:
    """Sum a table over the sources of one target's links. `firsts` gives room for each source's."""
    sites = firsts.size - 1
    weights, told = np.zeros(sites), np.zeros(sites)
    ends, rows = firsts.copy(), np.empty(firsts[-1], np.int32)
    row = 0
    for query in range(at.size):
        while row < at[query]:
            for side in range(2):
                site = edges[row, side]
                step = table[after[row, side]] - weights[site]
                weights[site] += step
                for entry in range(firsts[site], ends[site] if step else 0):
                    told[edges[rows[entry], 1]] += changes[rows[entry]] * step
            if changes[row] <= ADD:
                source = edges[row, 0]
                told[edges[row, 1]] += changes[row] * weights[source]
                rows[ends[source]] = row
                ends[source] += 1
            row += 1
        totals[query] = told[targets[query]]
