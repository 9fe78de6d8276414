"""The errors and the times of the default views, from which the manual takes the largest errors.

It uses the public interface alone.
"""

import time

import numpy as np

from continuum import Unsupported, degree_distribution, integrate
from continuum_validation import simulate
from tests.master.promise import decades
from tests.studies.reference_models import REFERENCE

SITES_IN_ALL = 10**7
NOISE = 2
# The relative error of P(k) is taken over the degrees that are at least this common.
COMMON = 1e-3


def excess(predicted, sums, counts):
    """Return a prediction's distance from ratios of sums over batches, less their noise."""
    total = np.maximum(counts.sum(axis=0), 1)
    measured = sums.sum(axis=0) / total
    stderr = np.sqrt(((sums - measured * counts) ** 2).sum(axis=0)) / total
    return np.maximum(np.abs(predicted - measured) - NOISE * stderr, 0), measured


def degree_cells(solution, ensemble):
    batches, firsts = ensemble.batches, ensemble.bands[:-1]
    ends = solution.k(np.arange(1, ensemble.t + 1)) * ensemble.survivors
    predicted = np.add.reduceat(ends, firsts) / np.maximum(batches.band_sites.sum(axis=0), 1)
    errors, measured = excess(predicted, batches.band_degrees, batches.band_sites)
    errors /= np.maximum(measured, 0.1)
    return [solution.closure, f"{errors[0]:.1%}", f"{errors[1:].max():.1%}"]


def pmf_cells(distribution, ensemble):
    counts = ensemble.batches.degree_counts
    predicted = distribution.pmf(np.arange(counts.shape[1]))
    errors, measured = excess(predicted, counts, counts.sum(axis=1, keepdims=True))
    return [
        f"{errors.max():.4f}",
        f"{(errors / measured.clip(COMMON))[measured > COMMON].max():.1%}",
    ]


def main():
    print("| Model | t | Closure | k, s ≤ 10 | k, later | Time | P(k) | P(k), relative |")
    print("|" + " --- |" * 8)
    for name, (model, t) in REFERENCE.items():
        ensemble = simulate(model, t, runs=SITES_IN_ALL // t, rng=1, bands=decades(t))
        integrate(model, model.start.sites + 200, closure="master")  # loads the compiled code
        start = time.process_time()
        solution = integrate(model, t)
        seconds = time.process_time() - start
        cells = [*degree_cells(solution, ensemble), f"{seconds:.2g} s"]
        try:
            cells += pmf_cells(degree_distribution(model, t), ensemble)
        except Unsupported:
            cells += ["refused", ""]
        print(f"| {name} | {t:,} | {' | '.join(cells)} |", flush=True)
    return True
