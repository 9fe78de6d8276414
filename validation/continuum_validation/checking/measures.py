"""The numbers by which a network is compared with a model.

Each is scaled so that half a unit is the least difference that matters: counts and sums as they
are, and the hubs' measures as 100 ln x.
"""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import Floats, Integers
from continuum.support.compiled import compiled, inlined

SITES, LINKS, SUM_LN_K, SUM_K_LN_K, SUM_SQUARES, LARGEST, FIRST_TAIL = range(7)
LOG_UNIT = 100.0
# Ends of the bands of birth, as shares of the living sites.
_BANDS = np.array([1 / 1024, 1 / 256, 1 / 64, 1 / 16, 1 / 4, 1 / 2, 1])
_SMALL = 128  # smaller degrees are counted first and weighed afterwards


@dataclass(frozen=True)
class Measures:
    """A callable that takes a block of runs to one row of numbers for each.

    `links` is the links of a new site, which sets the scale of the degrees.
    """

    links: int
    births: bool
    loops: bool
    repeated: bool

    @property
    def tails(self) -> list[int]:
        """The degrees from which the sites are counted."""
        m = self.links
        return sorted({1, max(m, 1), m + 1, m + 2, *((m + 1) << power for power in range(1, 6))})

    @property
    def names(self) -> list[str]:
        """The name of each number."""
        names = ["sites", "links", "sum of ln k", "sum of k ln k", "sum of k²", "largest degree"]
        names += [f"sites with k ≥ {degree}" for degree in self.tails]
        for low, high in pairwise([0, *_BANDS] if self.births else []):
            names.append(f"sum of ln(1+k), born at {100 * low:.3g}–{100 * high:.3g}%")
        return names + ["loops"] * self.loops + ["repeated links"] * self.repeated

    def __call__(self, block: Any) -> Floats:
        bands = _BANDS if self.births else _BANDS[-1:]
        rows = _measure(block.degrees, np.array(self.tails), bands, 2 * self.links + 2)
        columns = [rows if self.births else rows[:, :-1]]
        if self.loops:
            columns.append(block.loops)
        if self.repeated:
            columns.append(block.repeated)
        return np.column_stack(columns)


@inlined
def _add(row: Floats, degree: int, count: int, tails: Integers, band: int) -> None:
    logarithm = math.log(degree)
    row[LINKS] += count * degree / 2
    row[SUM_LN_K] += count * logarithm
    row[SUM_K_LN_K] += count * logarithm * degree
    row[SUM_SQUARES] += count * float(degree) * degree
    row[LARGEST] = max(row[LARGEST], degree)
    for index in range(len(tails)):
        row[FIRST_TAIL + index] += count * (degree >= tails[index])
    row[FIRST_TAIL + len(tails) + band] += count * math.log(degree + 1)


@compiled
def _measure(degrees: NDArray[Any], tails: Integers, bands: Floats, founders: int) -> Floats:
    """Measure each run. The first `founders` share a band, whatever order they were given."""
    rows = np.zeros((len(degrees), FIRST_TAIL + len(tails) + len(bands)))
    counts = np.zeros(_SMALL, np.int64)
    for run in range(len(degrees)):
        row, sites = rows[run], degrees[run]
        living = 0
        for site in range(len(sites)):
            living += sites[site] >= 0
        site = seen = 0
        for band in range(len(bands)):
            end = min(max(int(bands[band] * living), founders), living)
            while seen < end:
                degree = sites[site]
                site += 1
                if degree >= 0:
                    seen += 1
                    if degree < _SMALL:
                        counts[degree] += 1
                    else:
                        _add(row, degree, 1, tails, band)
            for small in range(1, _SMALL):
                if counts[small]:
                    _add(row, small, counts[small], tails, band)
                    counts[small] = 0
        row[SITES] = living
        row[SUM_SQUARES] = LOG_UNIT * math.log(max(row[SUM_SQUARES], 1.0))
        row[LARGEST] = LOG_UNIT * math.log(max(row[LARGEST], 1.0))
    return rows
