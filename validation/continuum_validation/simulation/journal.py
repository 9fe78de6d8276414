"""The record of a run's changes, for `sample(..., record=True)`.

An entry is a change, two sites, and a tag that the entries of one birth or one death share.
"""

from continuum_validation.simulation.state import TrackedState, tracked

ADD, REMOVE, BORN, DIED = 1, -1, 2, 3
ALONE = -1


@tracked
def note(net: TrackedState, change: int, subject: int, tag: int) -> None:
    """Record a change of a link or a site. It counts even without room, to size a rerun."""
    if net.journal.size:
        place = 4 * net.entries
        net.entries += 1
        if place < net.journal.size:
            net.journal[place], net.journal[place + 3] = change, tag
            for side in range(2):
                site = subject if change >= BORN else net.ends[2 * subject + side]
                net.journal[place + 1 + side] = site
