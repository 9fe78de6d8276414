"""The degrees at the two ends of a link, from the pair table E(k,k′) of the master equation.

    knn(k) = Σ_k′ k′ E(k,k′) / Σ_k′ E(k,k′)

Where the closure needs no table, one is carried along without acting on the rates.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from continuum.numeric.coordinates import Coordinates
from continuum.numeric.fluctuations.doubts import Caveats, caveats_of
from continuum.numeric.master.pairs import PairTable
from continuum.numeric.master.stepper import Stepper
from continuum.support.arguments import Floats, Integers


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The `sites` on each node, and the share of the link ends by near and far node."""

    nodes: Floats
    sites: Floats
    ends: Floats
    caveats: Caveats

    def knn(self, degrees: Integers) -> Floats:
        """Return the mean degree of the neighbours of sites of these degrees."""
        means = self.ends @ self.nodes / (self.ends.sum(axis=1) + 1e-300)
        return np.asarray(np.interp(degrees, self.nodes[1:], means[1:]))

    @property
    def far_degree(self) -> float:
        """The mean degree at the end of a link, ⟨k²⟩/⟨k⟩."""
        return float(self.ends.sum(axis=0) @ self.nodes)

    @property
    def product(self) -> float:
        """The mean over the links of the product of their ends' degrees."""
        return float(self.nodes @ self.ends @ self.nodes)

    @property
    def assortativity(self) -> float:
        """Pearson's correlation of those two degrees, or NaN if they do not vary."""
        excess = self.nodes - self.far_degree
        variance = self.ends.sum(axis=0) @ excess**2
        return float(excess @ self.ends @ excess / variance) if variance > 1e-9 else np.nan


@lru_cache(maxsize=8)
def neighbours(coordinates: Coordinates, t: int) -> Neighbours:
    """Solve the master equation with its pair table."""
    run = Stepper(coordinates, t)
    table = run.pairs = run.table = run.table or PairTable(run.model, run.grids)
    caveats = caveats_of(run.finish())  # which also matches the table to the final network
    return Neighbours(table.nodes, table.sites, table.linked / table.linked.sum(), caveats)
