"""Each site's neighbours side by side, so that a uniform one takes constant time.

A site whose block is full moves to one of twice the size. So all its blocks together hold less
than four times the neighbours that it has had at once.
"""

from continuum_validation.simulation.state import NONE, Roster, TrackedState, inline, tracked
from continuum_validation.simulation.stream import below

_START, _COUNT, _ROOM = range(3)
_TRIES = 4


@inline
def _enter(roster: Roster, site: int, neighbour: int) -> None:
    blocks, slots, block = roster.blocks, roster.slots, 3 * site
    start, count = blocks[block + _START], blocks[block + _COUNT]
    if count == blocks[block + _ROOM]:
        for index in range(count):
            slots[roster.used + index] = slots[start + index]
        start = blocks[block + _START] = roster.used
        blocks[block + _ROOM] = max(2 * count, 3)
        roster.used += blocks[block + _ROOM]
    slots[start + count] = neighbour
    blocks[block + _COUNT] = count + 1


@inline
def _strike(roster: Roster, site: int, neighbour: int) -> None:
    roster.blocks[3 * site + _COUNT] -= 1
    slot = last = roster.blocks[3 * site + _START] + roster.blocks[3 * site + _COUNT]
    while roster.slots[slot] != neighbour:
        slot -= 1
    roster.slots[slot] = roster.slots[last]


@tracked
def update_rosters(net: TrackedState, source: int, target: int, added: bool) -> None:
    """Bring the rosters up to date with a link that is added or removed."""
    for index in range(len(net.rosters)):
        roster, site, neighbour = net.rosters[index], source, target
        for _ in range(1 + roster.both_ways):
            if added:
                _enter(roster, site, neighbour)
            else:
                _strike(roster, site, neighbour)
            site, neighbour = neighbour, site


@tracked
def free_neighbour(net: TrackedState, roster: Roster, site: int) -> int:
    """Return a uniform entry of a site's list, among the sites not yet taken; or NONE."""
    start, count = roster.blocks[3 * site + _START], roster.blocks[3 * site + _COUNT]
    for _ in range(min(count, _TRIES)):
        neighbour: int = roster.slots[start + below(net, count)]
        if net.degree[neighbour] >= 0:
            return neighbour
    free, chosen = 0, NONE
    for slot in range(start, start + count):
        if net.degree[roster.slots[slot]] >= 0:
            free += 1
            chosen = chosen if below(net, free) else roster.slots[slot]
    return chosen
