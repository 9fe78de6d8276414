"""The rows of a history in one order, whatever the order of the data within a stamp."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import Integers
from continuum_validation.histories.passes.codes import ADD, REMOVE, Codes, Indexes
from continuum_validation.histories.passes.rows import settle_pairs
from continuum_validation.reading.labels import pair_keys


@dataclass(frozen=True, eq=False)
class Rows:
    """Changes of a network in order of time. Sites are numbered in order of birth.

    Stamp j has the rows from `bounds[j]` to `bounds[j + 1]`. An undirected link names its younger
    site first. If the rows are `recorded`, each stamp is one move of the engine, and they show the
    sites that have no links.
    """

    edges: Indexes
    changes: Codes
    bounds: Indexes
    directed: bool
    recorded: bool = False
    timed: bool = True  # or else only their order is known

    def born_before(self, bounds: Indexes) -> Indexes:
        """Return the births before each of some rising rows, of which the first is 0."""
        newest = np.maximum(self.edges[:, 0], self.edges[:, 1])
        born = np.maximum.accumulate(newest, out=newest)[bounds - 1] + np.int32(1)
        born[0] = 0
        return born

    @cached_property
    def sites(self) -> int:
        """The births in all."""
        return int(self.edges.max()) + 1

    @cached_property
    def loops(self) -> int:
        """The links made from a site to itself."""
        return count((self.edges[:, 0] == self.edges[:, 1]) & (self.changes == ADD))

    @cached_property
    def removes(self) -> bool:
        """Whether any link goes."""
        return bool((self.changes == REMOVE).any())

    def links_before(self, bounds: Indexes) -> Integers:
        """Return the number of links before each of some rows, none of which is the first."""
        steps = link_changes(self.changes[: bounds.max(initial=0)])
        return np.cumsum(steps, dtype=np.int64)[bounds - 1]

    @cached_property
    def copies(self) -> Integers | None:
        """The links between each row's sites just after it, or None if there are never two."""
        pairs = pair_keys(self.edges)
        if not _repeats(pairs[self.changes == ADD]):
            return None
        order = np.argsort(pairs, kind="stable")
        steps = link_changes(self.changes)[order].astype(np.int64)
        totals, firsts = np.cumsum(steps), run_bounds(pairs[order])
        copies = np.empty_like(totals)
        copies[order] = totals - np.repeat((totals - steps)[firsts[:-1]], np.diff(firsts))
        return copies if copies.max() > 1 else None

    @property
    def repeated(self) -> int:
        """The links made between two sites that had one already."""
        copies = self.copies
        return 0 if copies is None else count((copies > 1) & (self.changes == ADD))


def count(flags: NDArray[Any]) -> int:
    """Return how many are set."""
    return int(np.count_nonzero(flags))


def link_changes(changes: Codes) -> Codes:
    """Return the change that each row makes to the number of links."""
    return np.where(changes <= ADD, changes, 0)


def run_bounds(values: NDArray[Any]) -> Indexes:
    """Return where each run of equal values starts, and the end of the last."""
    starts = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:-1])
    return np.flatnonzero(starts).astype(np.int32)


def spread(values: NDArray[Any], bounds: NDArray[Any]) -> NDArray[Any]:
    """Return for each row the value of its run. A last value, for the end, is dropped."""
    return np.repeat(values[: len(bounds) - 1], np.diff(bounds))


def arranged(
    edges: Indexes, changes: Codes, times: NDArray[Any], directed: bool, merge: bool
) -> tuple[Indexes, Codes, NDArray[Any], int, int]:
    """Return the possible rows in order, then the numbers of merged repeats and of void removals.

    Rows of one time are ordered by a hash of their sites, which has no trend with their labels.
    """
    if (times[1:] < times[:-1]).any():
        order = np.argsort(times)
        edges, changes, times = edges.take(order, 0), changes[order], times[order]
    edges = edges if directed else younger_first(edges)
    bounds = run_bounds(times)
    stamps = spread(np.arange(len(bounds), dtype=np.int32), bounds)
    if len(bounds) <= len(times):
        order = np.argsort(_scrambled(pair_keys(edges)))
        ranks = stamps[order].astype(np.int64) << 32 | np.arange(len(order))
        ranks.sort()
        order = order[ranks & 0xFFFFFFFF]
        edges, changes = edges.take(order, 0), changes[order]
    pairs = pair_keys(edges)
    if (changes == ADD).all() and not (merge and _repeats(pairs)):
        return edges, changes, times, 0, 0
    order = np.argsort(pairs, kind="stable")
    settled, changes = changes[order], np.empty_like(changes)
    merged, void = settle_pairs(pairs[order], stamps[order], settled, merge)
    changes[order] = settled
    kept = np.flatnonzero(changes)
    return edges.take(kept, 0), changes[kept], times[kept], merged, void


def by_birth(edges: Indexes, bounds: Indexes, directed: bool) -> tuple[Indexes, Integers]:
    """Return the links with their sites numbered by birth, and each site's former number."""
    first = np.full(int(edges.max()) + 1, len(bounds), np.int32)
    stamps = spread(np.arange(len(bounds), dtype=np.int32), bounds)
    for ends in edges.T:
        np.minimum.at(first, ends, stamps)
    former = np.argsort(first, kind="stable")[: count(first < len(bounds))]
    first[former] = np.arange(len(former))
    return first[edges] if directed else younger_first(first[edges]), former


def younger_first(edges: Indexes) -> Indexes:
    """Return each pair with its greater number first."""
    ordered = np.empty(edges.shape, np.int32)
    np.maximum(edges[:, 0], edges[:, 1], out=ordered[:, 0])
    np.minimum(edges[:, 0], edges[:, 1], out=ordered[:, 1])
    return ordered


def _repeats(keys: Integers) -> bool:
    ordered = np.sort(keys)
    return bool((ordered[1:] == ordered[:-1]).any())


def _scrambled(keys: Integers) -> NDArray[np.uint64]:
    """Mix the bits by steps that can be undone, so that no two pairs meet."""
    mixed = keys.astype(np.uint64)
    for _ in range(2):
        mixed ^= mixed >> np.uint64(31)
        mixed *= np.uint64(0x9E3779B97F4A7C15)
    return mixed
