"""Ensembles: many runs, merged into statistics as they are made."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from continuum.model import Model
from continuum.support.arguments import Integers, flag, real_array, shown, whole_array, whole_number
from continuum.support.errors import ModelError, Unsupported
from continuum_validation.sampling.dispatch import spread
from continuum_validation.sampling.ensemble import Ensemble
from continuum_validation.sampling.requests import checked_plan, checked_runs, key_of
from continuum_validation.sampling.site_counts import SiteCounts
from continuum_validation.sampling.totals import Tally, Totals
from continuum_validation.simulation.plan import Plan

_BAND_EDGES = 15
_MOST_SITES_UNASKED = 10**5
# The bytes of one site's counts by degree, which take about 16 for each degree that it has had.
_SITE_BYTES, _MOST_DEGREES = 16, 32


def simulate(
    model: Model,
    t: float,
    *,
    of: str | None = None,
    runs: float = 1,
    rng: Any = None,
    workers: int | None = None,
    executor: Executor | None = None,
    bands: ArrayLike | None = None,
    clusters: bool = False,
    band_links: bool = False,
    correlations: bool = False,
) -> Ensemble:
    """Simulate independent networks and return their statistics.

    Parameters
    ----------
    model : Model
        With a value for every parameter.
    t : int
        The births in each run, those of the initial network included.
    of : {"k_in", "k_out", "k"}, optional
        The degree to count in a directed model, by default `k_in`. It does not change the runs.
    runs : int
        The number of networks. Memory does not grow with it.
    rng : None, int, SeedSequence or Generator
        A seed gives the same result for any workers and any executor.
    workers : int, optional
        The number of threads, by default all cores; or the workers of the executor to keep busy.
    executor : concurrent.futures.Executor or Dask client, optional
        Where to run, in place of local threads.
    bands : increasing integers from 0 to t, optional
        Band i holds the births s with `bands[i] < s <= bands[i + 1]`. By default `age_bands(t)`.
    clusters, band_links : bool
        Whether to measure the sizes of clusters, and the links between each two bands.
    correlations : bool
        Whether to measure the degrees of neighbours, for `knn` and `assortativity`.

    Raises
    ------
    ModelError
        If an argument is wrong, or a run cannot fit in memory.

    Examples
    --------
    >>> from continuum import models
    >>> ensemble = simulate(models.barabasi_albert(), 1000, runs=200, rng=1)
    >>> ensemble.pmf([1, 2]).round(2)
    array([0.67, 0.17])
    """
    plan = checked_plan(model, t)
    edges = age_bands(plan.t) if bands is None else _checked_bands(bands, plan.t)
    of = model.degree_name(of)
    if flag("correlations", correlations) and of != "k":
        raise Unsupported(
            f"a directed link joins four pairs of degrees, so {of} names no one correlation; "
            'use of="k", which ignores the directions'
        )
    options = flag("clusters", clusters), flag("band_links", band_links), bool(correlations)
    # Whoever asks for correlations mostly wants single sites too, and is spared a second pass.
    by_site = bool(correlations) and plan.t <= _MOST_SITES_UNASKED
    tally = Tally(model, plan.t, key_of(rng), checked_runs(runs), edges, *options, of, by_site)
    again = replace(tally, clusters=False, band_links=False, correlations=False, by_site=True)
    replay = partial(_by_site, again, workers if executor is None else None)
    return Ensemble.from_totals(tally, _totals(tally, workers, executor), replay)


def _by_site(tally: Tally, workers: int | None) -> SiteCounts:
    return SiteCounts(_totals(tally, workers, None).by_site)


def _totals(tally: Tally, workers: int | None, executor: Executor | None) -> Totals:
    plan, totals = checked_plan(tally.model, tally.t), Totals(range(tally.batches))
    spread(
        tally,
        lambda _, part: totals.absorb(part),
        plan,
        tally.runs,
        workers,
        executor,
        _memory(plan, tally),
    )
    return totals


def age_bands(t: float, window: ArrayLike = (0.01, 1)) -> Integers:
    """Return the distinct rounded values of 15 geometrically spaced births in a window of s/t.

    >>> age_bands(100)
    array([  1,   2,   3,   4,   5,   7,  10,  14,  19,  27,  37,  52,  72,
           100])
    """
    births = whole_number("t", t, low=1, high=2**53)
    limits = real_array("window", window)
    if limits.shape != (2,) or not 0 < limits[0] < limits[1] <= 1:
        raise ModelError(
            f"window must be two values of s/t with 0 < low < high <= 1, not {shown(window)}"
        )
    edges = np.geomspace(births * limits[0], births * limits[1], _BAND_EDGES)
    return np.unique(np.rint(edges).astype(np.int64))


def _checked_bands(bands: ArrayLike, t: int) -> Integers:
    edges = whole_array("bands", bands)
    if (
        edges.ndim != 1
        or not edges.size
        or edges[0] < 0
        or edges[-1] > t
        or (np.diff(edges) <= 0).any()
    ):
        raise ModelError(f"bands must be increasing edges from 0 to t={t}, not {shown(bands)}")
    return edges


def _memory(plan: Plan, tally: Tally) -> tuple[int, int]:
    """Return the bytes of each thread, and those of the merged totals."""
    bands = len(tally.bands)
    totals = 8 * plan.t * (1 + plan.mortal + 4 * tally.clusters)
    totals += 8 * tally.batches * bands * (2 + 3 * bands * tally.band_links)
    totals += 2 * plan.t * _SITE_BYTES * min(tally.runs, _MOST_DEGREES) * tally.by_site
    if tally.runs > 1:
        return plan.run_bytes + 2 * totals + 8 * plan.capacity, totals
    return max(plan.run_bytes, 4 * plan.t + totals + 8 * plan.capacity * tally.keeps_links), 0
