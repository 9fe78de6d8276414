"""Each site's neighbours side by side, so that a uniform one takes constant time.

A site whose block is full moves to one of twice the size. So all its blocks together hold less
than four times the neighbours that it has had at once.
"""

from continuum_validation.simulation.state import NONE, Roster, TrackedState, called, tracked
from continuum_validation.simulation.stream import below

_START, _COUNT, _ROOM = range(3)
_TRIES = 4


@called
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


@called
def _strike(roster: Roster, site: int, neighbour: int) -> None:
    roster.blocks[3 * site + _COUNT] -= 1
    slot = last = roster.blocks[3 * site + _START] + roster.blocks[3 * site + _COUNT]
    while roster.slots[slot] != neighbour:
        slot -= 1
    roster.slots[slot] = roster.slots[last]


@tracked
def enter_link(net: TrackedState, source: int, target: int) -> None:
    """Bring the rosters up to date with a new link."""
    if net.neighbours.blocks.size:
        _enter(net.neighbours, source, target)
        _enter(net.neighbours, target, source)
    if net.targets.blocks.size:
        _enter(net.targets, source, target)


@tracked
def strike_link(net: TrackedState, source: int, target: int) -> None:
    """Bring the rosters up to date with the removal of a link."""
    if net.neighbours.blocks.size:
        _strike(net.neighbours, source, target)
        _strike(net.neighbours, target, source)
    if net.targets.blocks.size:
        _strike(net.targets, source, target)


@tracked
def free_neighbour(net: TrackedState, site: int, outgoing: int) -> int:
    """Return the far end of a uniform link of a site, among those not yet taken; or NONE."""
    roster = net.targets if outgoing else net.neighbours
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
