"""The statistics of many runs, with errors taken across runs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from continuum.model import Model
from continuum.model.model import DEGREE_WORDS
from continuum.support.arguments import (
    Floats,
    Integers,
    birth_numbers,
    broadcast,
    flag,
    moment_order,
    whole_array,
)
from continuum.support.errors import ModelError
from continuum.support.figures import name_plot
from continuum.support.results import Result, Table
from continuum_validation.sampling.drawing import draw_degrees
from continuum_validation.sampling.jackknife import jackknife, replicates
from continuum_validation.sampling.site_counts import SiteCounts
from continuum_validation.sampling.totals import Tally, Totals

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHOWN_DEGREES = 6


@dataclass(frozen=True, eq=False)
class Batches:
    """Sums over each of min(runs, 64) fixed groups of runs, which are independent of each other."""

    runs: Integers  # (batches,)
    band_degrees: Integers  # (batches, bands): the summed degrees of the living sites
    band_sites: Integers  # (batches, bands)
    degree_counts: Integers  # (batches, largest degree + 1)
    largest: Integers  # (batches,): the summed largest degrees of the runs
    neighbours: Integers | None  # like degree_counts: the summed degrees of those sites' neighbours


@dataclass(frozen=True, eq=False)
class Clusters:
    """The connected components. A standard error is None for a single run."""

    sizes: Integers  # those that occurred
    counts: Floats  # the mean number of clusters of each size in a run
    counts_stderr: Floats | None
    mean: float  # the mean size of a random living site's cluster
    mean_stderr: float | None
    largest: float
    largest_stderr: float | None


@dataclass(frozen=True, eq=False, repr=False)
class Ensemble(Result):
    """The statistics of independent runs of a model.

    Attributes
    ----------
    of : str
        The degree that is counted: "k", or in a directed model "k_in" or "k_out" too.
    skipped : float
        The links and events in a run that had no allowed move, on average.
    bands : ndarray
        Band i holds the births s with `bands[i] < s <= bands[i + 1]`.
    batches : Batches
        The sums from which to take errors across runs.
    clusters : Clusters or None
        If it was asked for.
    band_links, band_links_stderr : ndarray or None
        If asked for, the mean number of links between each two bands. The matrix is symmetric, and
        its diagonal counts a link within a band once, and both directions count alike. A single
        run has no standard error.
    """

    model: Model
    t: int
    runs: int
    skipped: float
    bands: Integers
    batches: Batches
    clusters: Clusters | None
    band_links: Floats | None
    band_links_stderr: Floats | None
    of: str = field(kw_only=True)
    _degree_sums: Integers = field(kw_only=True)
    _deaths: Integers = field(kw_only=True)
    _by_site: SiteCounts | Callable[[], SiteCounts] = field(kw_only=True)

    @classmethod
    def from_totals(
        cls, tally: Tally, totals: Totals, replay: Callable[[], SiteCounts]
    ) -> "Ensemble":
        """Return the statistics of the totals of all runs. `replay` counts them site by site."""
        batched = totals.batched
        by_band = batched["bands"]
        by_degree = batched["counts"][:, 1:], batched["largest"], batched.get("neighbours")
        batches = Batches(batched["runs"], by_band[:, 0], by_band[:, 1], *by_degree)
        return cls(
            tally.model,
            tally.t,
            tally.runs,
            batched["skipped"].sum() / tally.runs,
            tally.bands,
            batches,
            _clusters(totals, batches) if tally.clusters else None,
            *(_ratio(batched["band_links"], batches.runs) if tally.band_links else (None, None)),
            of=tally.of,
            _degree_sums=totals.overall["degrees"],
            _deaths=totals.overall["deaths"],
            _by_site=SiteCounts(totals.by_site) if tally.by_site else replay,
        )

    @cached_property
    def survivors(self) -> Integers:
        """The number of runs in which each site is still there, by birth."""
        if self._deaths.size:
            return self.runs - self._deaths
        return np.broadcast_to(np.int64(self.runs), self.t)

    @cached_property
    def mean_degree(self) -> Floats:
        """The mean degree of each site over the runs that kept it, by birth.

        For a model that removes sites it is a masked array, masked where no run kept the site.
        """
        if not self._deaths.size:
            return self._degree_sums / self.runs
        means = self._degree_sums / np.maximum(self.survivors, 1)
        return np.ma.masked_array(means, self.survivors == 0)

    @cached_property
    def degree_counts(self) -> Integers:
        """The number of living sites of each degree from 0, summed over the runs."""
        counts: Integers = self.batches.degree_counts.sum(axis=0)
        return counts

    def pmf(self, k: ArrayLike, s: ArrayLike | None = None, *, stderr: bool = False) -> Any:
        """Return the share of living sites that have degree k, or the chance of the site born s-th.

        Here and below, `stderr=True` gives a pair: the value, and its standard error across runs.
        The first question about single sites may make the same runs again, on this machine.
        """
        degrees, counts = whole_array("k", k), self._counts
        if s is not None:
            degrees, births = broadcast(k=degrees, s=birth_numbers(s, self.t))
            found = self._sites.pmf(degrees.ravel(), births.ravel(), self._kept(births))
            return _answer(found, stderr, degrees.shape)
        seen = (degrees >= 0) & (degrees < counts.shape[1])
        shares = seen.ravel() * counts[:, (degrees * seen).ravel()] / self._living[:, None]
        return _answer(jackknife(shares), stderr, degrees.shape)

    def var(self, s: ArrayLike, *, stderr: bool = False) -> Any:
        """Return the variance of the degree of the site born s-th, over the runs that kept it.

        It is NaN where fewer than two did.
        """
        births = birth_numbers(s, self.t)
        if self.runs < 2:
            raise ModelError("one run has no variance; use runs=1000, say")
        return _answer(self._sites.var(births.ravel(), self._kept(births)), stderr, births.shape)

    def moment(self, n: float, *, stderr: bool = False) -> Any:
        """Return the mean of kⁿ over the living sites."""
        powers = np.arange(self._counts.shape[1], dtype=np.float64) ** moment_order(n)
        return _answer(jackknife(self._counts @ powers / self._living), stderr)

    def expected_max(self, *, stderr: bool = False) -> Any:
        """Return the mean of the largest degree of a run."""
        runs = np.maximum(replicates(self.batches.runs), 1)
        return _answer(jackknife(replicates(self.batches.largest) / runs), stderr)

    @np.errstate(invalid="ignore")
    def knn(self, k: ArrayLike, *, stderr: bool = False) -> Any:
        """Return the mean degree of the neighbours of a site of degree k; NaN if none was seen."""
        degrees, sums = whole_array("k", k), self._neighbours
        seen = (degrees * ((degrees > 0) & (degrees < sums.shape[1]))).ravel()
        means = sums[:, seen] / (seen * self._counts[:, seen])
        return _answer(jackknife(means), stderr, degrees.shape)

    @np.errstate(invalid="ignore", divide="ignore")
    def assortativity(self, *, stderr: bool = False) -> Any:
        """Return Pearson's correlation of the degrees at the two ends of a link.

        It is taken over the links of all runs together, and is NaN if all ends have one degree.
        """
        k = np.arange(self._neighbours.shape[1], dtype=np.float64)
        ends, first, second = (self._counts @ k**n for n in (1, 2, 3))
        ratios = (ends * (self._neighbours @ k) - first**2) / (ends * second - first**2)
        return _answer(jackknife(ratios), stderr)

    @cached_property
    def _counts(self) -> Floats:
        if not self.degree_counts.any():
            raise ModelError(f"no site survived to t={self.t}; use more births or more runs")
        return replicates(self.batches.degree_counts)

    @cached_property
    def _living(self) -> Floats:
        return np.asarray(np.maximum(self._counts.sum(axis=1), 1))

    @cached_property
    def _neighbours(self) -> Floats:
        if self.batches.neighbours is None:
            raise ModelError("the neighbours were not measured; simulate with correlations=True")
        return replicates(self.batches.neighbours)

    @cached_property
    def _sites(self) -> SiteCounts:
        return self._by_site if isinstance(self._by_site, SiteCounts) else self._by_site()

    def _kept(self, births: Integers) -> Integers:
        return self.survivors[births.ravel() - 1]

    def _sections(self) -> list[str | Table]:
        counts = self.degree_counts
        rows: list[tuple[str, object]] = [
            ("model", self.model),
            ("living sites", counts.sum() / self.runs),
            ("links", counts @ np.arange(len(counts)) / (2 if self.of == "k" else 1) / self.runs),
            ("skipped", self.skipped),
            (f"largest {DEGREE_WORDS[self.of]}", len(counts) - 1),
        ]
        if self.clusters is not None:
            clusters = self.clusters
            rows.append(("mean cluster", _with_error(clusters.mean, clusters.mean_stderr)))
            rows.append(("largest cluster", _with_error(clusters.largest, clusters.largest_stderr)))
        degrees = np.flatnonzero(counts)[:_SHOWN_DEGREES]
        by_batch = self.batches.degree_counts
        shares, errors = _ratio(by_batch[:, degrees], by_batch.sum(axis=1))
        table = [
            (k, _with_error(shares[i], None if errors is None else errors[i]))
            for i, k in enumerate(degrees)
        ]
        title = f"{self.runs} {'run' if self.runs == 1 else 'runs'} of {self.t} births"
        return [title, Table(rows), Table(table, (self.of, f"P({self.of})"))]

    def _data(self) -> Mapping[str, object]:
        names = ["model", "t", "of", "runs", "skipped", "mean_degree", "survivors", "degree_counts"]
        names += ["bands", "clusters", "band_links", "band_links_stderr"]
        return {name: getattr(self, name) for name in names}

    def _draw(self, ax: "Axes") -> None:
        draw_degrees(ax, self.batches.degree_counts, self.of, self.runs)
        name_plot(ax, self.model, self.t)


def _answer(estimate: tuple[Floats, Floats], stderr: bool, shape: tuple[int, ...] = ()) -> Any:
    value, error = (np.reshape(x, shape)[()] for x in estimate)
    return (value, error) if flag("stderr", stderr) else value


def _with_error(value: float, error: float | None) -> str:
    return f"{value:.6g}" if error is None else f"{value:.6g} ± {error:.2g}"


def _ratio(sums: NDArray[Any], counts: Integers) -> tuple[Any, Any]:
    """Return the ratio of two totals over batches, and its standard error if there is one."""
    ratios = replicates(sums.astype(np.float64)).T / np.maximum(replicates(counts), 1)
    ratio, error = jackknife(ratios.T)
    return ratio, error if len(counts) > 1 else None


def _clusters(totals: Totals, batches: Batches) -> Clusters:
    runs = int(batches.runs.sum())
    sizes = np.flatnonzero(totals.overall["sizes"][0])
    counts, squares = totals.overall["sizes"][:2, sizes] / runs
    errors = np.sqrt(np.maximum(squares - counts**2, 0) / (runs - 1)) if runs > 1 else None
    squared_sizes, largest = totals.batched["clusters"].T
    mean = _ratio(squared_sizes, batches.degree_counts.sum(axis=1))
    return Clusters(sizes, counts, errors, *mean, *_ratio(largest, batches.runs))
