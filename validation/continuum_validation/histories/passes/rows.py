"""From rows to events: which changes are possible, and whose links they are."""

import numpy as np

from continuum.support.arguments import Integers
from continuum.support.compiled import compiled, inlined
from continuum_validation.histories.passes.codes import (
    ADD,
    BORN,
    DEATH,
    DIED,
    GROW,
    GROW_IN,
    LINK,
    REMOVE,
    STRAY,
    UNLINK,
    Codes,
    Flags,
    Indexes,
)


@compiled
def settle_pairs(pairs: Integers, stamps: Indexes, changes: Codes, merge: bool) -> tuple[int, int]:
    """Put the changes of each pair within a stamp in a possible order, and zero those that drop.

    The rows come sorted by pair, then by time. Return the repeats merged, and the removals of
    links that were not there.
    """
    first = copies = merged = absent = 0
    while first < pairs.size:
        if first and pairs[first] != pairs[first - 1]:
            copies = 0
        end, additions = first, 0
        while end < pairs.size and pairs[end] == pairs[first] and stamps[end] == stamps[first]:
            additions += changes[end] == ADD
            end += 1
        removals = end - first - additions
        for row in range(first, end):
            if removals and (copies or not additions):
                removals -= 1
                change = REMOVE if copies else 0
                absent += change == 0
            else:
                additions -= 1
                change = 0 if merge and copies else ADD
                merged += change == 0
            changes[row] = change
            copies += change
        first = end
    return merged, absent


@inlined
def _root(parents: Indexes, site: int) -> int:
    while parents[site] != site:
        parents[site] = parents[parents[site]]
        site = parents[site]
    return site


@compiled
def sort_rows(
    edges: Indexes,
    changes: Codes,
    bounds: Indexes,
    born: Indexes,
    most: int,
    kinds: Codes,
    leaders: Indexes,
    clear: Flags,
) -> None:
    """Fill in each row's kind, the first row of its event, and whether its kind is certain.

    Stamp j has the rows from `bounds[j]` and the new sites from `born[j]`; the first is left as it
    is. A newcomer has at most `most` links of its own.
    """
    sites = born[-1]
    ends, taken = np.zeros(sites, np.int32), np.zeros(sites, np.int32)
    parents, leader = np.empty(sites, np.int32), np.empty(sites, np.int32)
    attached = np.zeros(sites, np.bool_)  # whether a group of new sites has a link to an old one
    for site in range(sites):
        parents[site] = site
    for stamp in range(1, bounds.size - 1):
        first, end, old = bounds[stamp], bounds[stamp + 1], born[stamp]
        for row in range(first, end):
            u, v = edges[row, 0], edges[row, 1]
            if changes[row] == ADD and u != v:
                ends[u] += u >= old
                ends[v] += v >= old
                if min(u, v) >= old:
                    parents[_root(parents, u)] = _root(parents, v)
        unclaimed = most * (born[stamp + 1] - old)
        for row in range(first, end):
            u, v = edges[row, 0], edges[row, 1]
            new = max(u, v)
            kinds[row], leaders[row], clear[row] = LINK, row, new < old
            if changes[end - 1] == DIED:
                kinds[row], leaders[row] = DEATH, first
            elif changes[row] == REMOVE:
                kinds[row] = UNLINK
            elif changes[row] == BORN or min(u, v) < old <= new:
                attached[_root(parents, new)] = True
                if taken[new] < most or changes[row] == BORN:
                    if not taken[new]:
                        leader[new] = row
                    taken[new] += 1
                    unclaimed -= 1
                    kinds[row] = GROW if u == new else GROW_IN
                    leaders[row], clear[row] = leader[new], ends[new] <= most
        for row in range(first, end):
            u, v = edges[row, 0], edges[row, 1]
            if kinds[row] == LINK and min(u, v) >= old and not attached[_root(parents, u)]:
                attached[_root(parents, u)] = True
                kinds[row] = STRAY
                unclaimed -= most * (1 + (u != v))
        for row in range(first, end):
            u, v = edges[row, 0], edges[row, 1]
            if kinds[row] == LINK and min(u, v) >= old and u != v and unclaimed > 0:
                kinds[row] = GROW
                unclaimed -= 1


@compiled
def replay(
    edges: Indexes,
    changes: Codes,
    admits: Flags,
    sites: int,
    directed: bool,
    height: int,
    width: int,
    before: Indexes,
    after: Indexes,
    degrees: Indexes,
) -> int:
    """Fill in the state of each end before and after its row, and return the number of states.

    State 0 is a site that cannot be chosen: it waits for the row that `admits` it, or is dead.
    `degrees` holds (k_in, k_out) by state, or (k, 0). Degrees below (height, width) have one state
    each, and larger ones get a new state at every change.
    """
    states = 1 + height * width
    held = np.zeros((sites, 3), np.int32)  # both degrees and the state, in one cache line
    for row in range(changes.size):
        u, v, change = edges[row, 0], edges[row, 1], changes[row]
        if change <= ADD:
            held[u, 1 if directed else 0] += change
            held[v, 0] += change
        for side in range(2):
            site = edges[row, side]
            state = before[row, side] = held[site, 2]
            if change == DIED:
                state = 0
            elif state or (admits[row] and site == max(u, v)):
                k_in, k_out = held[site, 0], held[site, 1]
                state = 1 + k_in * width + k_out
                if k_in >= height or k_out >= width:
                    state = states
                    states += 1
                degrees[state, 0], degrees[state, 1] = k_in, k_out
            held[site, 2] = after[row, side] = state
    return states
