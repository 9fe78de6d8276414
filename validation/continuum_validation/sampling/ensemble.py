"""The statistics of many runs, with errors taken across runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from continuum.model import Model
from continuum.model.model import DEGREE_WORDS
from continuum.support.arguments import Floats, Integers, whole_array
from continuum.support.errors import ModelError
from continuum.support.results import Result, Table
from continuum_validation.sampling.jackknife import jackknife, replicates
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
        The links and events in a run that had no legal move, on average.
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

    @classmethod
    def from_totals(cls, tally: Tally, totals: Totals) -> "Ensemble":
        """Return the statistics of the totals of all runs."""
        batched = totals.batched
        by_band = batched["bands"]
        batches = Batches(batched["runs"], by_band[:, 0], by_band[:, 1], batched["counts"][:, 1:])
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

    def pmf(self, k: ArrayLike) -> Any:
        """Return the share of living sites that have degree k, for a number or an array."""
        degrees, counts = whole_array("k", k), self.degree_counts
        if not counts.any():
            raise ModelError(f"no site survived to t={self.t}; use more births or more runs")
        seen = (degrees >= 0) & (degrees < len(counts))
        return (seen * counts[degrees * seen] / counts.sum())[()]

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
        draw_degrees(ax, self.degree_counts, self.of)


def draw_degrees(ax: "Axes", counts: Integers, of: str) -> None:
    """Draw the share of sites with each degree from 1, on logarithmic axes."""
    degrees = np.flatnonzero(counts[1:]) + 1
    ax.plot(degrees, counts[degrees] / max(counts.sum(), 1), ".")
    k = "k" if of == "k" else rf"k_\mathrm{{{of.removeprefix('k_')}}}"
    ax.set(xlabel=f"{DEGREE_WORDS[of]} ${k}$", ylabel=f"$P({k})$")
    if degrees.size:
        ax.set(xscale="log", yscale="log")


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
