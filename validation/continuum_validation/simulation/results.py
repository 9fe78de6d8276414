"""What the engine hands over."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from continuum.model.model import degree_name
from continuum.support.arguments import Floats, Integers
from continuum_validation.simulation.state import Indexes


@dataclass(frozen=True, eq=False)
class Runs:
    """A block of consecutive runs, one in each row.

    Attributes
    ----------
    degrees : ndarray of int32, shape (runs, t)
        By birth, counting the links of both directions, and −1 for a removed site.
    links, skipped : ndarray, shape (runs,)
    edges : ndarray of int32, shape (runs, room, 2), or None
        A row holds its `links` first, as positions in `degrees`, and then room that was not used.
    in_degrees : ndarray like `degrees`, or None
        If the runs are `directed`.
    """

    degrees: Indexes
    links: Integers
    skipped: Integers
    edges: Indexes | None
    fitness: Floats | None = None
    first_run: int = 0
    directed: bool = False
    in_degrees: Indexes | None = None

    def degrees_of(self, name: str) -> Indexes:
        """Return the `k`, `k_in` or `k_out` of the sites, in the form of `degrees`."""
        if degree_name(name, self.in_degrees is not None) == "k" or self.in_degrees is None:
            return self.degrees
        if name == "k_in":
            return self.in_degrees
        return self.degrees - np.maximum(self.in_degrees, 0)

    @cached_property
    def loops(self) -> Integers:
        """The links of each run that join a site to itself."""
        if self.edges is None:
            return np.zeros_like(self.links)
        return self._count(self.edges[..., 0] == self.edges[..., 1])

    @cached_property
    def repeated(self) -> Integers:
        """The links of each run that merging would remove: all but one of each pair's."""
        if self.edges is None:
            return np.zeros_like(self.links)
        first, second = self.edges[..., 0], self.edges[..., 1]
        if not self.directed:
            first, second = np.minimum(first, second), np.maximum(first, second)
        pairs = first.astype(np.int64) << 32 | second
        pairs = np.sort(np.where(self._used, pairs, 2**63 - 1))
        return self._count(np.diff(pairs, prepend=-1) == 0)

    def _count(self, marked: Any) -> Integers:
        counts: Integers = (marked & self._used).sum(axis=1)
        return counts

    @cached_property
    def _used(self) -> Any:
        assert self.edges is not None
        return np.arange(self.edges.shape[1]) < self.links[:, None]
