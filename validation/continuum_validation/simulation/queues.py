"""Uniform ends of links, drawn so early that what they lead to is in the cache when they are used.

A queue holds a power of two of ends, the stop of the range from which each was drawn, and whose
turn it is. That stop lies a little beyond the present one, and no start ever falls. So an end that
lies in today's range is uniform in it, and any other is drawn anew.
"""

from continuum.support.arguments import Integers
from continuum_validation.simulation.state import State, inline
from continuum_validation.simulation.stream import below
from continuum_validation.simulation.structs import prefetch

SITE_QUEUE, LINK_QUEUE = 2 * 4 + 1, 2 * 32 + 1


@inline
def next_end(net: State, queue: Integers, start: int, stop: int) -> tuple[int, int]:
    """Return a uniform end from start to stop − 1, and one whose turn is half a queue away."""
    length = queue.size >> 1
    turn = queue[2 * length] = (queue[2 * length] + 1) & (length - 1)
    end, limit = queue[turn], queue[length + turn]
    queue[length + turn] = stop + ((stop - start) >> 6) + 2
    queue[turn] = start + below(net, queue[length + turn] - start)
    prefetch(net.ends, queue[turn])
    if not start <= end < stop <= limit:
        end = start + below(net, stop - start)
    return end, min(queue[turn ^ length >> 1], stop - 1)
