"""Rows sorted into events: a newcomer's links, links between old sites, and removals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from continuum.model import Grow, Model
from continuum.support.arguments import Integers
from continuum_validation.histories.passes.codes import (
    ADD,
    BORN,
    DEATH,
    GROW,
    GROW_IN,
    START,
    Codes,
    Flags,
    Indexes,
)
from continuum_validation.histories.passes.rows import sort_rows
from continuum_validation.histories.rows import Rows, count, spread

ANY = 2**30
"""No limit to the links of a newcomer."""
SMALL_START = 20  # sites, as in `check`
_ENOUGH_BIRTHS = 20  # to show a habit of the data
_EXCEPTIONS = 0.1  # the share of newcomers that may depart from it


class Sorting(NamedTuple):
    """What the times do not say about whose links the rows are."""

    run: int  # rows in succession, with times of their own, that are one newcomer's links
    most: int  # links that a newcomer makes, of those that it has in its own stamp
    start: int  # rows of the initial network


@dataclass(frozen=True, eq=False)
class Events:
    """The kind of each row, the first row of its event, and whether its kind is certain.

    The first stamp is the initial network. Stamp j has the new sites from `born[j]`.
    """

    rows: Rows
    sorting: Sorting
    bounds: Indexes
    born: Indexes
    kinds: Codes
    leaders: Indexes
    clear: Flags

    @classmethod
    def of(cls, rows: Rows, sorting: Sorting) -> "Events":
        bounds, size = _joined(rows, sorting.run), len(rows.changes)
        bounds = np.r_[bounds[:1], bounds[bounds >= sorting.start]]
        born = rows.born_before(bounds)
        kinds, leaders = np.full(size, START, np.int8), np.zeros(size, np.int32)
        clear = np.zeros(size, bool)
        found = kinds, leaders, clear
        sort_rows(rows.edges, rows.changes, bounds, born, sorting.most, rows.directed, *found)
        return cls(rows, sorting, bounds, born, *found)

    @cached_property
    def leads(self) -> Flags:
        """Whether a row is the first of its event."""
        leads: Flags = self.leaders == np.arange(len(self.leaders), dtype=np.int32)
        return leads

    @cached_property
    def tied(self) -> Flags:
        """Whether a stamp holds several events, or several births, in an unknown order."""
        tied: Flags = (self.by_stamp(self.leads) > 1) | (np.diff(self.born) > 1)
        tied[0] = False
        return tied

    @cached_property
    def birth_links(self) -> Flags:
        """Whether a row is a link that a newcomer made."""
        of_birth: Flags = (self.kinds == GROW) | (self.kinds == GROW_IN)
        of_birth &= self.rows.changes != BORN
        return of_birth

    def happen(self, kind: int) -> Flags:
        """Return the rows that count the events of a kind."""
        rows: Flags = self.kinds == kind
        if kind in (GROW, GROW_IN, DEATH):
            rows &= self.leads
        return rows

    def by_stamp(self, rows: Flags) -> Indexes:
        """Count some rows in each stamp."""
        totals = np.zeros(len(rows) + 1, np.int32)
        np.cumsum(rows, out=totals[1:])
        counts: Indexes = np.diff(totals[self.bounds])
        return counts


class Habits:
    """How the data list a newcomer's links, as far as they show it."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.telling = rows.sites > _ENOUGH_BIRTHS

    def sorting(self, models: Sequence[Model] = ()) -> Sorting:
        """Return the sorting for some models, which settle what the data leave open."""
        rows = self.rows
        if rows.recorded:
            return Sorting(1, ANY, int(rows.bounds[1]))
        stated = {_links_stated(model) for model in models}
        links = stated.pop() if len(stated) == 1 else None
        run = self.run if self.telling or links is None or links == ANY else links
        own = self.own_links if run == self.run else _OwnLinks(rows, run)
        most = own.most
        if links is not None and all(model.links_old_sites for model in models):
            if links == ANY or not self.telling or count(own.links == links) > 0.3 * len(own.links):
                most = links
        elif not self.telling:
            most = ANY
        least = own.least if self.telling or links in (None, ANY) else links
        declared = [model.initial for model in models if model.initial is not None]
        ends = (own.end_of(initial.sites, len(initial.links)) for initial in declared)
        return Sorting(run, most, max([own.irregular_start(least or 1), *ends]))

    @cached_property
    def own_links(self) -> "_OwnLinks":
        return _OwnLinks(self.rows, self.run)

    @cached_property
    def run(self) -> int:
        """Where each row has its own time, the rows that nearly every newcomer has in a row."""
        if self.rows.timed and not self.telling:
            return 1
        places, is_birth = _places_in_runs(self.rows)
        births, continuing = count(is_birth), count(places)
        if not continuing or 2 * births < self.rows.sites - SMALL_START:
            return 1
        others = count(self.rows.changes == ADD) - births - continuing
        if self.telling and others <= _EXCEPTIONS * continuing:
            return ANY
        return 1 + count(np.bincount(places)[1:] >= (1 - _EXCEPTIONS) * births)


class _OwnLinks:
    """The links that each site has in the stamp of its birth."""

    def __init__(self, rows: Rows, run: int) -> None:
        self.rows, self.bounds = rows, _joined(rows, run)
        self.born = rows.born_before(self.bounds)
        old, added = spread(self.born, self.bounds), rows.changes == ADD
        fresh = [(ends >= old) & added for ends in rows.edges.T]
        self.by_site: Integers = sum(  # type: ignore[assignment]
            np.bincount(ends[new], minlength=rows.sites)
            for ends, new in zip(rows.edges.T, fresh, strict=True)
        )
        self.links = self.by_site[self.born[1] :]
        self.between_old = added & ~fresh[0] & ~fresh[1]
        shares = np.cumsum(np.bincount(self.links, minlength=1))
        self.least = int(np.argmax(shares > _EXCEPTIONS * len(self.links)))

    @cached_property
    def later_links(self) -> int:
        """The links that sites gain in the stamp after their birth."""
        rows, born = self.rows, self.born
        low, high = spread(np.r_[born[:1], born[:-1]], self.bounds), spread(born, self.bounds)
        counted = (rows.changes == ADD) & (low > 0)
        return sum(count((low <= end) & (end < high) & counted) for end in rows.edges.T)

    @cached_property
    def most(self) -> int:
        """The least links, if the others are no more than old sites would have gained."""
        if not self.between_old[self.bounds[np.searchsorted(self.born, SMALL_START) - 1] :].any():
            return ANY
        extra = int(np.maximum(self.links - self.least, 0).sum())
        return max(self.least, 1) if extra <= 2 * self.later_links + 10 else ANY

    def end_of(self, sites: int, links: int) -> int:
        """Return the first bound at which the network has this size."""
        stamp = max(int(self.born.searchsorted(sites)), int(self.bounds.searchsorted(links)))
        return int(self.bounds[min(stamp, len(self.bounds) - 1)])

    def irregular_start(self, least: int) -> int:
        """Return the rows of a small initial network that no growth by `least` links would make."""
        bounds, born, last = self.bounds, self.born, 0
        early = int(np.searchsorted(born, SMALL_START, "right")) - 1
        is_long = born[-1] > 2 * SMALL_START
        only_grows = is_long and not self.between_old[bounds[early] :].any()
        # Links between new sites belong to the start unless they go on happening.
        connected = is_long and (np.diff(born[early:]) <= np.diff(bounds[early:])).all()
        for stamp in range(1, early):
            old, rows = born[stamp], slice(bounds[stamp], bounds[stamp + 1])
            if links := self.by_site[old : born[stamp + 1]].tolist():
                if min(links) < min(least, old) or (
                    connected and self.rows.edges[rows].min() >= old
                ):
                    last = stamp
            elif self.between_old[rows].any() and (only_grows or 0 < last == stamp - 1):
                last = stamp
        return int(bounds[last + 1])


def _links_stated(model: Model) -> int | None:
    """Return the links of every newcomer; `ANY` if they vary, or None if they are a parameter."""
    grows = model.rules_of(Grow)
    links = grows[0].mean_links
    if not all(rule.fixed_links and rule.mean_links == links for rule in grows):
        return ANY
    return int(links) if links.is_number else None


def _places_in_runs(rows: Rows) -> tuple[Indexes, Flags]:
    """Return each stamp's place in a run of one newcomer's links, and whether it starts one."""
    bounds = rows.bounds
    born, firsts = rows.born_before(bounds), bounds[:-1]
    u, v = rows.edges[:, 0][firsts], rows.edges[:, 1][firsts]
    single = (np.diff(bounds) == 1) & (rows.changes[firsts] == ADD) & (u != v)
    is_birth = single & (np.diff(born) == 1)
    continues = single & (np.maximum(u, v) == born[:-1] - 1)
    stamps = np.arange(len(firsts), dtype=np.int32)
    first = np.maximum.accumulate(stamps * ~continues)
    return (stamps - first) * is_birth[first], is_birth


def _joined(rows: Rows, run: int) -> Indexes:
    """Return the bounds of the stamps, with up to `run` rows of a newcomer in one."""
    if run <= 1:
        return rows.bounds
    places, _ = _places_in_runs(rows)
    return rows.bounds[np.r_[(places == 0) | (places >= run), True]]
