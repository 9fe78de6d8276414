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
    owned: Indexes,
    owners: Codes,
    tables: Floats,
    loop_share: float,
    births: Indexes,
    aging: Floats,
    at: Indexes,
    clock: Indexes,
    totals: Floats,
) -> None:
    """Sum `tables[:, 0]` of the source times `tables[:, 1]` of the target over the links.

    The end of a link that has fewer rows owns it, and tells the other end of its own changes. So a
    change at a hub costs only its links to greater hubs. `owned` lists each site's rows from
    `firsts` on, as (other end, own side, change). With `aging`, each birth starts the sum anew.
    """
    sites = firsts.size - 1
    weights, told = np.zeros((sites, 2)), np.zeros((sites, 2))
    states, loops = np.zeros(sites, np.int32), np.zeros(sites)
    ends, step = firsts.copy(), np.zeros(2)
    total, now, row = 0.0, 0, 0
    for query in range(at.size):
        anew = aging.size > 0 and clock[query] != now
        while row < at[query]:
            for side in range(2):
                site = edges[row, side]
                states[site] = after[row, side]
                if anew:
                    continue
                total -= loops[site] * weights[site, 0] * weights[site, 1]
                for role in range(2):
                    weight = tables[states[site], role]
                    if aging.size:
                        weight *= aging[max(now - births[site], 0), role]
                    step[role], weights[site, role] = weight - weights[site, role], weight
                    total += step[role] * told[site, role]
                total += loops[site] * weights[site, 0] * weights[site, 1]
                gained = 0.0
                for entry in range(firsts[site], ends[site]):
                    other, role = owned[entry, 0], owned[entry, 1]
                    change = owned[entry, 2] * step[role]
                    told[other, 1 - role] += change
                    gained += change * weights[other, 1 - role]
                total += gained
            u, v = edges[row, 0], edges[row, 1]
            if changes[row] <= ADD:
                count = changes[row] * (loop_share if u == v else 1.0)
                total += count * weights[u, 0] * weights[v, 1]
                if u == v:
                    loops[u] += count
                else:
                    role = owners[row]
                    ends[edges[row, role]] += 1
                    told[edges[row, 1 - role], 1 - role] += count * weights[edges[row, role], role]
            row += 1
        if anew:
            now, total = clock[query], 0.0
            for site in range(now):
                for role in range(2):
                    age = max(now - births[site], 0)
                    weights[site, role] = tables[states[site], role] * aging[age, role]
                    told[site, role] = 0.0
            for site in range(now):
                total += loops[site] * weights[site, 0] * weights[site, 1]
                for entry in range(firsts[site], ends[site]):
                    other, role = owned[entry, 0], owned[entry, 1]
                    weight = owned[entry, 2] * weights[site, role]
                    told[other, 1 - role] += weight
                    total += weight * weights[other, 1 - role]
        totals[query] = total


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
