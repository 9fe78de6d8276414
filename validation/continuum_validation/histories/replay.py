"""A history replayed: the state of the network at each event, and what the event chose."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import Floats, Integers, counted
from continuum_validation.histories import ties
from continuum_validation.histories.passes.codes import (
    ADD,
    BORN,
    DEATH,
    DIED,
    GROW,
    GROW_IN,
    Codes,
    Flags,
    Indexes,
)
from continuum_validation.histories.passes.rows import replay
from continuum_validation.histories.rows import Rows, count, link_changes, run_bounds, spread
from continuum_validation.histories.sorting import SMALL_START, Events

_SHARED_STATES = 1024, 64  # in-degrees and out-degrees
_LEAST_USED = 0.1


class Replay:
    """The rows in one order, with a row inserted wherever a site of a tied stamp comes on offer.

    A site waits for so many stamps as `wait` says. The `weights` guide the order within stamps.
    """

    def __init__(self, events: Events, wait: int = 0, weights: ties.EndWeights | None = None):
        rows = events.rows
        self.events, self.wait = events, wait
        stamps, self.widening = ties.usable_stamps(events)
        usable = events.clear & spread(stamps, events.bounds)
        self._order = ties.drawn_order(events, weights or {}) if events.tied.any() else slice(None)
        sites, self._places = ties.admissions(events, wait)
        pairs = self._placed(rows.edges.view(np.int64).ravel(), sites << 32 | sites)
        self.edges: Indexes = pairs.view(np.int32).reshape(-1, 2)
        self.changes = self._placed(rows.changes, BORN)
        self._kinds, self._usable = self._placed(events.kinds, 0), self._placed(usable, False)
        self._leaders = self._placed(events.leaders, -1)
        admits = np.zeros(len(rows.changes), bool)
        ordered = np.flatnonzero(~events.tied & (np.diff(events.born) > 0))[1:]
        admits[events.bounds[ordered + 1] - 1] = True
        self._walk(np.insert(admits, self._places, True))
        if events.tied.any() and self.used < _LEAST_USED * len(rows.changes):
            known = "a well enough known age" if wait else "a known degree"
            raise ties.too_coarse(
                f"with {counted(len(events.tied), 'stamp')}, only {self.used:,} of the "
                f"{len(rows.changes):,} rows chose among sites of {known}"
            )

    @cached_property
    def used(self) -> int:
        """The rows that tell how a site was chosen."""
        first, second = (self.before > 0).T
        of_birth = (self._kinds == GROW) | (self._kinds == GROW_IN)
        return count(self._usable & np.where(of_birth, first | second, first & second))

    def _placed(self, values: NDArray[Any], inserted: Any) -> NDArray[Any]:
        return np.insert(values[self._order], self._places, inserted)

    def _walk(self, admits: Flags) -> None:
        rows, size = self.events.rows, len(self.changes)
        most = [int(np.bincount(ends).max()) for ends in rows.edges.T]
        shape = (sum(most) + 1, 1)
        if rows.directed:
            shape = (min(most[1] + 1, _SHARED_STATES[0]), min(most[0] + 1, _SHARED_STATES[1]))
        self.before, self.after = np.empty((2, size, 2), np.int32)
        degrees = np.zeros((1 + shape[0] * shape[1] + 2 * size * rows.directed, 2), np.int32)
        states = replay(
            *(self.edges, self.changes, admits, rows.sites, rows.directed, *shape),
            *(self.before, self.after, degrees),
        )
        seen = np.zeros(states, bool)
        seen[self.after] = True
        seen[0] = False
        self.states: int = states
        self.seen: Integers = np.flatnonzero(seen)
        k_in, k_out = degrees[self.seen].T.astype(float)
        self.degrees: dict[str, Floats] = {"k": k_in + k_out, "k_in": k_in, "k_out": k_out}
        """Of the states that are `seen`."""

    def by_state(self, values: Floats | float) -> Floats:
        """Return a table by state, from its values at those that are `seen`."""
        table = np.zeros(self.states)
        table[self.seen] = values
        return table

    @cached_property
    def births(self) -> Indexes:
        """The births before each site; for those of one stamp, before its middle."""
        events = self.events
        births: Indexes = spread(ties.middles(events), events.born)
        if events.born[1] <= SMALL_START or events.rows.recorded:
            births[: events.born[1]] = np.arange(events.born[1])
        return births

    @cached_property
    def clock(self) -> Indexes:
        """The births before each row."""
        return self._placed(spread(ties.middles(self.events), self.events.bounds), 0)

    @cached_property
    def mean_degree(self) -> Floats:
        """Before each row."""
        steps = link_changes(self.changes)
        living = self.clock - np.cumsum(self.changes == DIED)
        return np.asarray(2 * (np.cumsum(steps) - steps) / np.maximum(living, 1), float)

    @cached_property
    def contested(self) -> Flags:
        """Whether another order within the stamp could have changed what a row found."""
        return self._placed(ties.contested(self.events), False)

    @cached_property
    def tied(self) -> Flags:
        """Whether a row shares its stamp with other events."""
        return self._placed(spread(self.events.tied, self.events.bounds), False)

    @cached_property
    def copies(self) -> Integers | None:
        """The links between each row's sites just after it, or None if there are never two."""
        rows = self.events.rows
        if rows.copies is None:
            return None
        return Rows(self.edges, self.changes, rows.bounds, rows.directed).copies

    @cached_property
    def ownership(self) -> tuple[Integers, Indexes, Codes, Flags]:
        """The rows of links by their younger site, which owns them.

        It gives where each site's rows start; and for each row, twice the other site plus that
        site's side, the change, and whether it is a loop.
        """
        rows = np.flatnonzero(self.changes <= ADD)
        u, v = self.edges.take(rows, 0).T
        owners = np.maximum(u, v)
        order = np.sort(owners.astype(np.int64) << 32 | np.arange(len(rows))) & 0xFFFFFFFF
        firsts = np.r_[0, np.cumsum(np.bincount(owners, minlength=self.events.rows.sites))]
        partners = 2 * np.minimum(u, v) + (v < u)
        return firsts, partners[order], self.changes[rows][order], (u == v)[order]

    def choices(self, kind: int, loops: bool = True) -> "Choices":
        """Return the events of a kind that chose among the sites on offer."""
        chosen = (self._kinds == kind) & self._usable & (self.changes <= ADD)
        if kind == DEATH:
            chosen = self.changes == DIED
        if kind not in (GROW, GROW_IN):
            chosen &= (self.before[:, 0] > 0) & ((self.before[:, 1] > 0) | (kind == DEATH))
            rows = np.flatnonzero(chosen & (loops | (self.edges[:, 0] != self.edges[:, 1])))
            sites, states = self.edges.take(rows, 0), self.before.take(rows, 0)
            states[:, 1] = np.where(sites[:, 0] == sites[:, 1], states[:, 0], states[:, 1])
            return Choices(self, rows.astype(np.int32), np.arange(len(rows) + 1), sites, states)
        side = int(kind == GROW)
        rows = np.flatnonzero(chosen & (self.before[:, side] > 0))
        starts = run_bounds(self._leaders[rows]).astype(np.int64)[: len(rows) + 1]
        firsts = run_bounds(self._leaders)
        at = spread(firsts, firsts)[rows[starts[:-1]]]
        if self.copies is not None:  # a target that is taken again is found as it was at first
            keys = spread(at, starts).astype(np.int64) << 32 | self.edges[rows, side]
            order = np.argsort(keys, kind="stable")
            equal = run_bounds(keys[order])
            rows = spread(rows[order][equal[:-1]], equal)
        sites, states = self.edges[:, side][rows], self.before[:, side][rows]
        return Choices(self, at, starts, sites[:, None], states[:, None])


@dataclass(frozen=True, eq=False)
class Choices:
    """Events, each at a row, with the picks from its start to the next.

    A pick is a site or a pair; `sites` and `states` have the shape (picks, 1) or (picks, 2).
    """

    replay: Replay
    at: Indexes
    starts: Integers
    sites: Indexes
    states: Indexes

    def __len__(self) -> int:
        return len(self.at)

    def earliest(self, share: float) -> "Choices":
        """Return the first events, which are this share of all."""
        events = math.ceil(share * len(self))
        picks, starts = self.starts[events], self.starts[: events + 1]
        return Choices(
            self.replay, self.at[:events], starts, self.sites[:picks], self.states[:picks]
        )

    def by_pick(self, values: NDArray[Any]) -> NDArray[Any]:
        """Repeat each event's value for its picks."""
        return values if len(self.at) == len(self.sites) else spread(values, self.starts)

    @cached_property
    def clock(self) -> Indexes:
        return self.replay.clock[self.at]

    @cached_property
    def ages(self) -> Indexes:
        ages: Indexes = self.by_pick(self.clock)[:, None] - self.replay.births[self.sites]
        return ages

    @cached_property
    def mean_degree(self) -> Floats:
        return self.replay.mean_degree[self.at]
