"""The runs in which each site has each degree, and the law and the variance that they give.

Runs are independent and a site is counted once in each, so the errors are those of a plain sample.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from continuum.support.arguments import Floats, Integers
from continuum_validation.simulation.state import Indexes

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_COLUMNS = 2**31 - 1


def count_by_site(degrees: Indexes) -> "csr_array":
    """Return the runs of a block by site and degree + 1. The first column holds the removed."""
    from scipy.sparse import csr_array

    runs, t = degrees.shape
    columns = np.sort(np.ascontiguousarray(degrees.T), axis=1).ravel() + 1
    parts = np.ones(runs * t, np.int64), columns, np.arange(t + 1) * runs
    counts = csr_array(parts, shape=(t, _COLUMNS))
    counts.sum_duplicates()
    return counts


@dataclass(frozen=True, eq=False)
class SiteCounts:
    """The sum of `count_by_site` over all runs. A value is NaN where too few runs kept the site."""

    counts: "csr_array"

    @np.errstate(divide="ignore", invalid="ignore")
    def pmf(self, degrees: Integers, births: Integers, kept: Integers) -> tuple[Floats, Floats]:
        """Return P(k,s) and its standard error, for flat arrays. `kept` counts a site's runs."""
        possible = (degrees >= 0) & (degrees < _COLUMNS - 1)
        found = self.counts[births - 1, degrees * possible + 1] if births.size else 0
        shares = found * possible / kept
        return shares, np.sqrt(shares * (1 - shares) / (kept - 1))

    @np.errstate(divide="ignore", invalid="ignore")
    def var(self, births: Integers, kept: Integers) -> tuple[Floats, Floats]:
        """Return the unbiased variance of each site's degree, and its standard error."""
        cells = self.counts[births - 1].tocoo()
        degrees, runs = cells.col - 1.0, cells.data * (cells.col > 0)
        excess = degrees - (np.bincount(cells.row, runs * degrees, len(births)) / kept)[cells.row]
        second, fourth = (np.bincount(cells.row, runs * excess**n, len(births)) for n in (2, 4))
        variance = second / np.where(kept > 1, kept - 1, 0)
        spread = fourth / kept - variance**2 * (kept - 3) / (kept - 1)
        return variance, np.sqrt(np.maximum(spread, 0) / kept)
