"""Sites by birth: the initial ones, and then runs of births that are narrow beside their time."""

import math
from functools import lru_cache

import numpy as np

from continuum.support.arguments import Floats, Integers

_SINGLE_INITIAL_SITES = 64


@lru_cache(maxsize=16)
def _rungs(width: float) -> Floats:
    rungs = [0]
    while rungs[-1] < 1e40:
        rungs.append(rungs[-1] + max(math.floor(width * rungs[-1]), 1))
    return np.array(rungs, dtype=np.float64)


def ladder(top: float, width: float) -> Floats:
    """Return whole numbers from 0 to `top`: all at first, then in geometric progression.

    >>> ladder(12, 0.5)
    array([ 0.,  1.,  2.,  3.,  4.,  6.,  9., 12.])
    """
    rungs = _rungs(width)
    return np.append(rungs[: rungs.searchsorted(top)], float(top))


def ladder_from_both_ends(top: int, width: float) -> Floats:
    """Return whole numbers from 0 to `top` that are close together near either end."""
    half = ladder(top // 2, width)
    return np.union1d(half, top - half)


class Cohorts:
    """The law of a site's degree in each cohort, given its fitness and that it lives.

    The first columns hold the initial sites. Each later run of births has one column for each
    `Grow` rule. Runs are kept by their `sizes`, so that early births and young ages are both exact.

    Attributes
    ----------
    laws : array (node, row, column)
        A row is a value of each further coordinate, and of the fitness.
    living : array (column)
        The expected number of living sites.
    column_of : array (initial site)
    places : array (run, rule)
        The mean position of a column's living sites in their run, counted from 1.
    """

    def __init__(
        self, degrees: Integers, rules: int, width: float, horizon: float = math.inf
    ) -> None:
        """Make the columns of initial sites with these degrees. Their laws are yet to be set."""
        self.width, self.rules, self._horizon = width, rules, horizon
        self.column_of = _initial_columns(degrees, width)
        self.living = np.bincount(self.column_of).astype(np.float64)
        self.first = len(self.living)
        births = np.arange(1.0, len(degrees) + 1)
        self._initial_births = np.bincount(self.column_of, births) / self.living
        self.laws = np.zeros((0, 0, self.first))
        self.sizes, self.places = np.zeros(0), np.zeros((0, rules))

    def ages(self) -> Floats:
        """Return the mean age in each column. The newest site has age 1."""
        until_now = np.cumsum(self.sizes[::-1])[::-1]
        initial = self.sizes.sum() + (len(self.column_of) + 1 - self._initial_births)
        return np.append(initial, until_now[:, None] + 1 - self.places)

    def births(self) -> Floats:
        """Return the mean birth time in each column."""
        before = len(self.column_of) + np.cumsum(np.append(0, self.sizes))[:-1]
        return np.append(self._initial_births, before[:, None] + self.places)

    def keep(self, runs: int) -> None:
        """Drop all runs but the first ones."""
        columns = self.first + runs * self.rules
        self.laws, self.living = self.laws[..., :columns], self.living[:columns]
        self.sizes, self.places = self.sizes[:runs], self.places[:runs]

    def append(self, laws: Floats, living: Floats, sizes: Floats, places: Floats) -> None:
        """Add runs of births, oldest first."""
        self.laws = np.concatenate([self.laws, laws], axis=-1)
        self.living = np.append(self.living, living)
        self.sizes, self.places = np.append(self.sizes, sizes), np.vstack([self.places, places])

    def absorb(self, laws: Floats, living: Floats, size: float, places: Floats) -> None:
        """Add one run of births, to the newest if that stays narrow beside its birth time."""
        before = len(self.column_of) + self.sizes[:-1].sum()
        if not self.sizes.size or self.sizes[-1] + size > self._widest(before):
            return self.append(laws, living, np.array([size]), places)
        newest = slice(-self.rules, None)
        self.living[newest] += living
        share = living / np.maximum(self.living[newest], 1e-300)
        self.laws[..., newest] += share * (laws - self.laws[..., newest])
        self.places[-1] += share * (self.sizes[-1] + places - self.places[-1])
        self.sizes[-1] += size
        return None

    def _widest(self, before: float) -> float:
        """Return the most births of a run after so many. The first ones stand alone."""
        return min(
            self.width * min(before, self._horizon - before), 2 * (before - len(self.column_of))
        )

    def merge(self) -> None:
        """Join neighbouring runs that have become narrow beside their birth time and their age."""
        sizes = self.sizes.tolist()
        ages = np.append(np.cumsum(self.sizes[:0:-1])[::-1], 0).tolist()
        firsts, shifts = [0], [0.0]
        before, size = float(len(self.column_of)), sizes[0]
        for run in range(1, len(sizes)):
            if size + sizes[run] > min(self._widest(before), self.width * ages[run]):
                firsts.append(run)
                before, size = before + size, 0.0
            shifts.append(size)
            size += sizes[run]
        if len(firsts) == len(sizes):
            return
        weights = self.living[self.first :].reshape(-1, self.rules) + 1e-300
        living = np.add.reduceat(weights, firsts)
        places = (self.places + np.array(shifts)[:, None]) * weights
        laws = self.laws[..., self.first :].reshape(*self.laws.shape[:2], -1, self.rules)
        laws = np.add.reduceat(laws * weights, firsts, axis=2) / living
        merged = np.add.reduceat(self.sizes, firsts), np.add.reduceat(places, firsts) / living
        self.keep(0)
        self.append(laws.reshape(*laws.shape[:2], -1), living, *merged)


def _initial_columns(degrees: Integers, width: float) -> Integers:
    """Return a column for each initial site; in a large network, one for those that are alike."""
    sites = np.arange(len(degrees))
    if len(degrees) <= _SINGLE_INITIAL_SITES:
        return sites
    by_birth = ladder_from_both_ends(len(degrees), 2 * width).searchsorted(sites, "right")
    by_degree = _rungs(width).searchsorted(degrees, "right")
    return np.unique(by_birth * (by_degree.max() + 1) + by_degree, return_inverse=True)[1]
