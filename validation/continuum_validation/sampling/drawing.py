"""A measured P(k) in logarithmic bins, with error bars."""

from typing import TYPE_CHECKING

import numpy as np

from continuum.support.arguments import Integers, counted
from continuum.support.figures import POINTS, label_degrees
from continuum_validation.sampling.jackknife import jackknife, replicates

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BINS_A_DECADE = 8


def log_bins(largest: int) -> Integers:
    """Return the edges of bins that hold the degrees from 1 to the largest.

    >>> log_bins(12)
    array([ 1,  2,  3,  4,  5,  7, 10, 13])
    """
    count = int(_BINS_A_DECADE * np.log10(largest + 1)) + 2
    edges = np.unique((10 ** (np.arange(count) / _BINS_A_DECADE) + 1e-9).astype(np.int64))
    return edges[: edges.searchsorted(largest + 1) + 1]


def draw_degrees(ax: "Axes", counts: Integers, of: str, runs: int = 1) -> None:
    """Draw the sites by batch and degree. One run has only the error of a count to show."""
    edges = log_bins(counts.shape[1] - 1)
    totals = replicates(counts)
    sites = np.maximum(totals.sum(axis=1, keepdims=True), 1)
    binned = np.add.reduceat(totals, edges[:-1], axis=1)
    shares, errors = jackknife(binned / sites)
    if runs == 1:
        errors = np.sqrt(binned[0]) / sites[0]
    # A bin that begins below the least degree is narrower than its edges say.
    low = np.maximum(edges[:-1], np.argmax(totals[0] > 0))
    seen = shares > 0
    low, high = low[seen], edges[1:][seen]
    shares, errors = shares[seen] / (high - low), errors[seen] / (high - low)
    bars = np.minimum(errors, 0.9 * shares), errors  # a logarithmic axis has no zero
    label = f"simulation, {counted(runs, 'run')}"
    ax.errorbar(np.sqrt(low * (high - 1.0)), shares, bars, label=label, **POINTS)
    label_degrees(ax, of)
