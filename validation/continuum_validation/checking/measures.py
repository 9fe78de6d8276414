"""The numbers by which a network is compared with a model.

Each is scaled so that half a unit is the least difference that matters: counts and sums as they
are, the hubs' measures as 100 ln x, and the degree correlation in units of 10⁻⁴.
"""

from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Self

import numpy as np

from continuum.support.arguments import Floats, Integers
from continuum_validation.checking.kernels.degrees import (
    FIRST_TAIL,
    LARGEST,
    LINKS,
    LOG_UNIT,
    SITES,
    SUM_K_LN_K,
    SUM_LN_K,
    SUM_SQUARES,
    degree_sums,
    joint_sums,
)
from continuum_validation.checking.kernels.peeling import lacking_links
from continuum_validation.checking.kernels.wiring import components, mixing, mutual_pairs, triangles
from continuum_validation.sampling import Runs
from continuum_validation.simulation.state import Indexes

__all__ = [
    "FIRST_TAIL",
    "LARGEST",
    "LINKS",
    "RUNNERS_UP",
    "SITES",
    "SMALL_PAIRS",
    "SUM_K_LN_K",
    "SUM_SQUARES",
    "TRIANGLES",
    "Bands",
    "Measures",
    "Wiring",
]

CORRELATION, SMALL_PAIRS, TRIANGLES = "degree correlation", "links between small sites", "triangles"
_TWO_WAY, _PATHS = "sites with links in and out", "sum of k_in k_out"
_CORRELATION_UNIT = 1e4
_HUB_RANKS = np.array([2, 4, 8, 16])
RUNNERS_UP = [f"degree of rank {rank}" for rank in _HUB_RANKS]
_YOUNG = 4  # times m: the largest degree of a site whose links at birth are counted


@dataclass(frozen=True)
class Bands:
    """Bands of birth. Each ends after so many sites or such a share of them, whichever is more."""

    firsts: tuple[int, ...] = (1, 2, 3, 4, 4, 4, 4, 4, 4, 4, 4)
    shares: tuple[float, ...] = (0, 0, 0, 0, 1 / 1024, 1 / 256, 1 / 64, 1 / 16, 1 / 4, 1 / 2, 1)

    def ends(self, sites: int) -> Integers:
        """Return the sites up to the end of each band."""
        ends: Integers = (np.array(self.shares) * sites + 1e-6).astype(np.int64)
        return ends.clip(self.firsts).clip(max=sites)

    def between(self, births: Integers) -> Self:
        """Return the bands with each end that parts tied sites moved to the nearest new birth.

        A band then holds the same sites however the ties are ordered, in the data as in a run.
        """
        firsts, shares, sites = list(self.firsts), list(self.shares), len(births)
        for band, end in enumerate(self.ends(sites).tolist()):
            if end < sites and births[end - 1] == births[end]:
                before, after = np.searchsorted(births, [births[end], births[end] + 1]).tolist()
                nearest = before if end - before <= after - end else after
                firsts[band], shares[band] = 0, nearest / sites
        return type(self)(tuple(firsts), tuple(shares))

    def names(self, sites: int, of: str) -> list[str]:
        """Return the name of each band's measure, for a network of this size."""
        return [
            f"ln(1+{of}) of site {high} by birth"
            if high == low + 1
            else f"sum of ln(1+{of}), born at {100 * low / sites:.3g}–{100 * high / sites:.3g}%"
            for low, high in pairwise([0, *self.ends(sites).tolist()])
        ]


@dataclass(frozen=True)
class Wiring:
    """Which measures of the wiring to take, beside those of degree correlation.

    Triangles are counted within each of so many random `colours` of sites.
    """

    components: bool
    triangles: bool
    lacking: bool
    colours: int = 1
    mutual: bool = False


@dataclass(frozen=True)
class Measures:
    """A callable that takes a block of runs to one row of numbers for each.

    `links` is the links of a new site, which sets the scale of the degrees, and every site is born
    with them in the `inborn` degrees. The measures are those `of` one degree, with fewer of an
    `other`, and count opposite links as repeated unless the data are `directed`. Those of the
    wiring cost several times a run, and come last. `hubs` adds the degrees of the runners-up.
    """

    links: int
    bands: Bands | None = None
    loops: bool = False
    repeated: bool = False
    wiring: Wiring | None = None
    hubs: bool = False
    of: str = "k"
    other: str | None = None
    inborn: tuple[str, ...] = ("k",)
    directed: bool = False

    def tail(self, gained: int) -> int:
        """Return the column of the sites that have gained at least so many links since birth."""
        return FIRST_TAIL + self.tails(self.of).index(max(self._born(self.of) + gained, 1))

    def tails(self, of: str) -> list[int]:
        """Return the degrees from which the sites are counted."""
        m = self.links
        gains = 0, 1, 2, *(((m + 1) << power) - m for power in range(1, 6))
        return sorted({1, *(max(self._born(of) + gained, 1) for gained in gains)})

    def _born(self, of: str) -> int:
        return self.links * (of in self.inborn)

    def _degree_names(self, of: str) -> list[str]:
        names = [f"sum of ln {of}", f"sum of {of} ln {of}", f"sum of {of}²"]
        names += ["largest degree" if of == "k" else f"largest {of}"]
        return names + [f"sites with {of} ≥ {degree}" for degree in self.tails(of)]

    def names(self, sites: int) -> list[str]:
        """Return the name of each number, for a network of this size."""
        names = ["sites", "links", *self._degree_names(self.of)]
        names += self.bands.names(sites, self.of) if self.bands else []
        names += [*self._degree_names(self.other), _TWO_WAY, _PATHS] if self.other else []
        names += (
            ["loops"] * self.loops + ["repeated links"] * self.repeated + RUNNERS_UP * self.hubs
        )
        if self.wiring:
            names += [CORRELATION, SMALL_PAIRS] + [TRIANGLES] * self.wiring.triangles
            names += ["components", "sites in the largest component"] * self.wiring.components
            names += ["links that small sites lacked at birth"] * self.wiring.lacking
            names += ["pairs linked both ways"] * self.wiring.mutual
        return names

    def in_plain_units(self, rows: Floats) -> Floats:
        """Return the rows of an average network without their scaling."""
        rows, names = rows.copy(), np.array(self.names(1))
        hubs = (self._degree_names(of)[2:4] for of in (self.of, self.other) if of)
        logarithms = np.isin(names, [*chain(*hubs), *RUNNERS_UP, _PATHS])
        rows[:, logarithms] = np.exp(rows[:, logarithms] / LOG_UNIT)
        if self.wiring:
            rows[:, names == CORRELATION] /= _CORRELATION_UNIT
            closed = rows[:, names == TRIANGLES]
            closed = np.expm1(closed / LOG_UNIT) if self.repeated else closed
            rows[:, names == TRIANGLES] = closed * self.wiring.colours**2
        return rows

    def __call__(self, block: Runs) -> Floats:
        # Bare degrees come as a block without directions, whichever degree they are.
        degrees = block.degrees_of(self.of) if block.directed else block.degrees
        columns = [self._sums(degrees, self.of, self.bands)]
        if self.other:
            others = block.degrees_of(self.other)
            columns += [self._sums(others, self.other)[:, SUM_LN_K:], joint_sums(degrees, others)]
        if self.loops:
            columns.append(block.loops.astype(float))
        if self.repeated:
            columns.append(replace(block, directed=self.directed).repeated.astype(float))
        if self.hubs:
            hubs = np.sort(degrees)[:, -_HUB_RANKS.clip(max=degrees.shape[1])]
            columns.append(LOG_UNIT * np.log(hubs.clip(1), dtype=float))
        if self.wiring:
            assert block.edges is not None
            graphs, m = (block.degrees, block.edges, block.links), self.links
            columns.append(mixing(*graphs, m + 1) * [_CORRELATION_UNIT, 1])
            if self.wiring.triangles:
                # Repeated links multiply them, into a tail that would drown the other measures.
                found = triangles(*graphs, self.wiring.colours)
                columns.append(LOG_UNIT * np.log1p(found) if self.repeated else found)
            if self.wiring.components:
                columns.append(components(*graphs))
            if self.wiring.lacking:
                columns.append(lacking_links(*graphs, m, _YOUNG * m))
            if self.wiring.mutual:
                columns.append(mutual_pairs(*graphs))
        return np.column_stack(columns)

    def _sums(self, degrees: Indexes, of: str, bands: Bands | None = None) -> Floats:
        ends = bands or Bands((0,), (1,))
        rows = degree_sums(
            degrees, np.array(self.tails(of)), np.array(ends.firsts), np.array(ends.shares, float)
        )
        rows[:, LINKS] *= 1 if of == "k" else 2
        return rows if bands else rows[:, :-1]
