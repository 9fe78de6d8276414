"""The share of the promised error that a view uses against a simulation, beyond its noise.

The promise, from 300 sites up: the mean degree of a band is within 10% + 0.05 links, or 25% for the
first ten sites, and P(k) is within 0.015.
"""

import numpy as np

from continuum_validation.sampling.jackknife import jackknife, replicates
from continuum_validation.validating.estimators import band_means

NOISE = 2
# A band needs so many survivors in all runs to have a mean.
LEAST_SITES = 100


def decades(t):
    return np.array([0, *(edge for edge in 10 ** np.arange(1, 9) if edge < t), t])


def octaves(t):
    return np.array([0, *(edge for edge in 10 * 2 ** np.arange(30) if edge < t), t])


def broken(used):
    return used is not None and not used <= 1


def used_by_degrees(mean_degree, ensemble, edges):
    firsts, batches = ensemble.bands.searchsorted(edges[:-1]), ensemble.batches
    ends, sites = (
        replicates(np.add.reduceat(sums, firsts, axis=1))
        for sums in (batches.band_degrees, batches.band_sites)
    )
    measured, stderr = jackknife(ends / np.maximum(sites, 1))
    errors = np.abs(band_means(mean_degree, edges, ensemble.survivors) - measured) - NOISE * stderr
    promised = np.where(edges[1:] <= 10, 0.25, 0.1) * measured + 0.05
    return float(np.max(errors / promised, where=sites[0] >= LEAST_SITES, initial=0))


def used_by_pmf(pmf, ensemble):
    counts = replicates(ensemble.batches.degree_counts)
    measured, stderr = jackknife(counts / counts.sum(axis=1, keepdims=True))
    errors = np.abs(pmf(np.arange(len(measured))) - measured) - NOISE * stderr
    return float(max(errors.max(), 0) / 0.015)
