"""Sums over runs. They are whole numbers, so the order in which they merge cannot matter."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from continuum.model import Model
from continuum.support.arguments import Integers
from continuum_validation.sampling.counting import (
    count_band_links,
    count_clusters,
    count_degrees,
    sum_neighbours,
)
from continuum_validation.sampling.site_counts import count_by_site
from continuum_validation.simulation.engine import Key, blocks
from continuum_validation.simulation.plan import plan_for
from continuum_validation.simulation.results import Runs
from continuum_validation.simulation.state import Indexes

MAX_BATCHES = 64
_WAITING_SITES = 2**21


@dataclass
class Totals:
    """Named sums over some runs: `overall`, and `batched` with a row for each of their batches.

    `by_site` is the sparse table of `count_by_site`, if it is kept.
    """

    batches: range
    overall: dict[str, NDArray[Any]] = field(default_factory=dict)
    batched: dict[str, NDArray[Any]] = field(default_factory=dict)
    by_site: Any = 0

    def whole(self, name: str, *shape: int) -> NDArray[Any]:
        """Return an overall sum, which starts at zero."""
        if name not in self.overall:
            self.overall[name] = np.zeros(shape, np.int64)
        return self.overall[name]

    def rows(self, name: str, *shape: int, dtype: Any = np.int64) -> NDArray[Any]:
        """Return a batched sum, which starts at zero and grows to hold rows of this shape."""
        held = self.batched.get(name)
        if held is None or held.shape[1:] < shape:
            self.batched[name] = np.zeros((len(self.batches), *shape), dtype)
            if held is not None:
                self.batched[name][:, : held.shape[1]] = held
        return self.batched[name]

    def absorb(self, other: "Totals") -> None:
        """Add the sums of other runs, and take over their arrays where that saves a copy."""
        self.by_site = other.by_site + self.by_site
        for name, values in other.overall.items():
            if name in self.overall:
                self.overall[name] += values
            else:
                self.overall[name] = np.require(values, requirements="W")
        for name, values in other.batched.items():
            rows = self.rows(name, *values.shape[1:], dtype=values.dtype)
            rows[other.batches.start :][tuple(map(slice, values.shape))] += values


@dataclass(frozen=True)
class Tally:
    """The task of a worker: make some of the runs, and return their totals."""

    model: Model
    t: int
    key: Key
    runs: int
    bands: Integers
    clusters: bool
    band_links: bool
    correlations: bool
    of: str
    by_site: bool

    @property
    def keeps_links(self) -> bool:
        """Whether a measurement needs the links of a run."""
        return self.clusters or self.band_links or self.correlations

    @property
    def batches(self) -> int:
        """The number of batches. They are consecutive runs, and differ in size by one at most."""
        return min(self.runs, MAX_BATCHES)

    def __call__(self, runs: range, stop: Integers) -> Totals:
        plan = plan_for(self.model, self.t)
        totals = Totals(range(self._batch(runs[0]), self._batch(runs[-1]) + 1))
        waiting: list[Indexes] = []
        for block in blocks(plan, self.key, runs, stop, self.keeps_links):
            numbers = block.first_run + np.arange(len(block.links))
            group = self._batch(numbers) - totals.batches.start
            self._add_degrees(totals, block, group, plan.mortal)
            if self.clusters:
                self._add_clusters(totals, block, group)
            if self.band_links:
                self._add_band_links(totals, block, group)
            if self.correlations:
                sums = totals.rows("neighbours", max(int(block.degrees.max()), 0) + 1)
                assert block.edges is not None
                sum_neighbours(block.edges, block.links, block.degrees, group, sums)
            if self.by_site:
                waiting.append(block.degrees_of(self.of))
                # Adding to the sparse table costs as much as counting dozens of runs.
                if numbers[-1] == runs[-1] or len(waiting) * block.degrees.size > _WAITING_SITES:
                    totals.by_site = count_by_site(np.concatenate(waiting)) + totals.by_site
                    waiting.clear()
        return totals

    def _batch(self, run: Any) -> Any:
        return run * self.batches // self.runs

    def _add_degrees(self, totals: Totals, block: Runs, group: Integers, mortal: bool) -> None:
        np.add.at(totals.rows("runs"), group, 1)
        totals.rows("skipped", dtype=object)[0] += int(block.skipped.sum())
        degrees = block.degrees_of(self.of)
        largest = degrees.max(axis=1).clip(0)
        np.add.at(totals.rows("largest"), group, largest.astype(np.int64))
        count_degrees(
            degrees,
            group,
            self.bands,
            totals.whole("degrees", self.t),
            totals.whole("deaths", self.t * mortal),
            totals.rows("bands", 2, len(self.bands) - 1),
            totals.rows("counts", int(largest.max()) + 2),
        )

    def _add_clusters(self, totals: Totals, block: Runs, group: Integers) -> None:
        assert block.edges is not None
        by_size, by_run = totals.whole("sizes", 3, self.t + 1), np.empty((3, len(group)), np.int64)
        parent = np.empty(self.t, np.int32)
        count_clusters(block.edges, block.links, block.degrees, parent, by_size, by_run)
        # The squared sizes of a few huge runs add up to more than 64 bits hold.
        np.add.at(totals.rows("clusters", 2, dtype=object), group, by_run[:2].T.astype(object))

    def _add_band_links(self, totals: Totals, block: Runs, group: Integers) -> None:
        assert block.edges is not None
        count = len(self.bands) - 1
        labels = np.array([-1, *range(count), -1], np.int32)
        band_of = np.repeat(labels, np.diff(self.bands, prepend=0, append=self.t))
        counts = totals.rows("band_links", count, count)
        count_band_links(block.edges, block.links, group, band_of, counts)
