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

# The passes that give a stamp's links to its newcomers. A link between two of them is that end's
# which has none to spare, and that may settle more. Then come links of the usual direction, links
# of either, and last any link that makes up the total.
_PEEL, _USUAL, _EITHER, _FILL = range(4)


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
    directed: bool,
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
    outward = 0  # how many more of the certain links ran from a newcomer than to one
    for stamp in range(1, bounds.size - 1):
        first, end, old = bounds[stamp], bounds[stamp + 1], born[stamp]
        for row in range(first, end):
            u, v = edges[row, 0], edges[row, 1]
            kinds[row], leaders[row], clear[row] = LINK, row, max(u, v) < old
            if changes[end - 1] == DIED:
                kinds[row], leaders[row] = DEATH, first
            elif changes[row] == REMOVE:
                kinds[row] = UNLINK
            elif changes[row] == BORN:
                kinds[row], clear[row] = GROW, True
            elif u != v:
                ends[u] += u >= old
                ends[v] += v >= old
                if min(u, v) >= old:
                    joined = attached[_root(parents, u)]
                    parents[_root(parents, u)] = _root(parents, v)
                    attached[_root(parents, v)] |= joined
                elif max(u, v) >= old:
                    attached[_root(parents, max(u, v))] = True
        unclaimed, phase = most * (born[stamp + 1] - old), _PEEL if end > first + 1 else _USUAL
        while unclaimed > 0 and phase <= _FILL:
            peeled = waiting = False
            for row in range(first, end):
                u, v = edges[row, 0], edges[row, 1]
                new, other = max(u, v), min(u, v)
                if kinds[row] != LINK or new < old:
                    continue
                if not attached[_root(parents, new)]:
                    attached[_root(parents, new)], kinds[row] = True, STRAY
                    taken[u] = taken[v] = most
                    unclaimed -= most * (1 + (u != v))
                    continue
                if other >= old:
                    new, other = (u, v) if outward >= 0 else (v, u)
                    if taken[new] == most or ends[other] <= most < ends[new]:
                        new, other = other, new
                certain = ends[new] <= most and (other < old or most < sites)
                usual = not directed or (u == new) == (outward >= 0)
                due = certain and other >= old if phase == _PEEL else certain or usual
                free = taken[new] < most and (due or phase > _USUAL)
                if u == v or not (free or (phase == _FILL and unclaimed > 0)):
                    waiting = True
                    continue
                if not taken[new]:
                    leader[new] = row
                taken[new], unclaimed, peeled = taken[new] + 1, unclaimed - 1, phase == _PEEL
                ends[other] -= peeled
                kinds[row] = GROW_IN if directed and v == new else GROW
                leaders[row], clear[row] = leader[new] if free else row, certain
                outward += certain * (1 if u == new else -1)
            phase += (not peeled) if waiting else _FILL + 1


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
