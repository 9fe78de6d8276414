"""The events of a history, counted in periods with equal numbers of births."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from continuum.support.arguments import Floats, Integers
from continuum_validation.histories.passes.codes import (
    DEATH,
    GROW,
    GROW_IN,
    LINK,
    STRAY,
    UNLINK,
    Flags,
)
from continuum_validation.histories.sorting import SMALL_START, Events

PERIODS = 50
_LEAST_BIRTHS = 10
_POINTS = 64


@dataclass(frozen=True, eq=False)
class PeriodCounts:
    """Counts by period. A period ends with a stamp that has a birth, or with the history."""

    born: Integers  # before each period, and after the last
    newcomers: Integers  # the births, less those by a link that no rule can make
    links: Integers  # of the newcomers
    events: dict[int, Integers]  # by kind; a birth counts only if its direction is certain

    @classmethod
    def of(cls, events: Events) -> "PeriodCounts":
        born, first = events.born, _first_open_stamp(events)
        periods = np.clip((born[-1] - born[first]) // _LEAST_BIRTHS, 1, PERIODS)
        marks = np.rint(np.linspace(born[first], born[-1], periods + 1)[1:-1]).astype(born.dtype)
        inner = np.searchsorted(born, marks)
        cuts = np.unique(np.r_[first, inner[born[inner] < born[-1]], len(born) - 1])
        bounds = events.bounds[cuts]

        def counted(rows: Flags) -> Integers:
            pieces = (rows[start:end] for start, end in pairwise(bounds))
            return np.fromiter(map(np.count_nonzero, pieces), np.int64)

        counts = {kind: counted(events.happen(kind)) for kind in (LINK, UNLINK, DEATH)}
        counts |= {kind: counted(events.happen(kind) & events.clear) for kind in (GROW, GROW_IN)}
        strays, (u, v) = events.happen(STRAY), events.rows.edges.T
        newcomers = np.diff(born[cuts]) - counted(strays) - counted(strays & (u != v))
        return cls(born[cuts].astype(np.int64), newcomers, counted(events.birth_links), counts)

    @property
    def births(self) -> Integers:
        return np.diff(self.born)

    @property
    def times(self) -> Floats:
        """Values of t that sample each period evenly; shape (period, point)."""
        places = (np.arange(_POINTS) + 0.5) / _POINTS
        return np.asarray(self.born[:-1, None] + 1 + self.births[:, None] * places // 1, float)


def _first_open_stamp(events: Events) -> int:
    """Return the stamp after the young network was last complete, and so had to skip links."""
    rows, born, bounds = events.rows, events.born, events.bounds
    early = min(int(np.searchsorted(born, max(SMALL_START, born[-1] // 4))), len(born) - 2)
    if early < 1 or born[-1] < 4 * SMALL_START or rows.copies is not None:
        return 1
    links = rows.links_before(bounds[1 : early + 1])
    sites = born[1 : early + 1].astype(np.int64)
    complete = np.flatnonzero(links >= sites * (sites - 1) // (2 - rows.directed))
    return 1 + int(complete.max(initial=0))
