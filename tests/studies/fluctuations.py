"""The variance of a site, the largest degree and knn(k) against simulation, at two sizes."""

import numpy as np

from continuum import Unsupported, degree_distribution, models
from continuum.numeric.fluctuations.doubts import (
    ASSORTATIVITY_ERROR,
    KNN_ERROR,
    LARGEST_ERROR,
    VARIANCE_ERROR,
)
from continuum_validation import simulate
from continuum_validation.sampling.drawing import log_bins

SIZES, SITES = (3000, 30_000), 6 * 10**7
PAPER = [
    ("barabasi_albert", 1),
    *(("developing", c) for c in (0.25, 0.5, 1, 2, 5)),
    *(("decaying", c) for c in (-0.1, -0.25, -0.5, -0.75, -0.9)),
    ("uniform_addition", 1),
    ("product_removal", -0.25),
]
OTHERS = [
    ("barabasi_albert", 3),
    ("attractiveness", 2, 2),
    ("attractiveness", -0.5, 1),
    ("nonlinear", 0.5),
    ("mixed", 0.5, 2),
    ("site_removal", 0.3, 2),
    ("albert_barabasi", 0.3, 0.3, 2),
    ("chung_lu", 0.5, 0.3, 0.1, 0.1),
    ("callaway", 0.4),
    ("holme_kim", 0.5, 2),
    ("dual", 1, 3, 0.5),
    ("accelerated", 0.2, 1),
    ("additive_fitness", 1),
    ("aging", 0.5),
    ("fitness", 1),
    ("nonlinear", 1.2),
    ("price", 1, 2),
]
# A degree is common if a network has a site of that degree or more, and the runs have this many.
LEAST_SITES = 200


def worst(predicted, measured, stderr):
    """Return the largest relative error, less two standard errors."""
    excess = np.abs(predicted - measured) - 2 * stderr
    return float(np.max(excess / measured, initial=0))


def variance_error(p, ensemble):
    """Compare sites 11–20, 21–40 and so on. A band's noise is that of independent sites."""
    found, low = [], 10
    while low < p.t:
        s, low = np.arange(low + 1, min(2 * low, p.t) + 1), 2 * low
        s = s[ensemble.survivors[s - 1] > 30]
        try:
            predicted = p.var(s)
        except Unsupported:
            continue
        measured, errors = ensemble.var(s, stderr=True)
        # A variance that a few runs make up has no usable standard error.
        if np.linalg.norm(errors) < measured.sum() / 5:
            found.append((predicted.sum(), measured.sum(), np.linalg.norm(errors), s[0]))
    if not found:
        raise Unsupported
    *columns, firsts = np.array(found).T
    return worst(*columns), int(firsts[0])


def knn_error(p, ensemble):
    counts = ensemble.degree_counts
    k, edges = np.arange(len(counts)), log_bins(len(counts) - 1)[:-1]
    predicted = np.add.reduceat(np.nan_to_num(p.knn(k)) * k * counts, edges)
    sums, ends = (
        np.add.reduceat(x, edges, axis=1)
        for x in (ensemble.batches.neighbours, k * ensemble.batches.degree_counts)
    )
    common = np.cumsum(counts[::-1])[::-1][edges] >= ensemble.runs
    common &= np.add.reduceat(counts, edges) >= LEAST_SITES
    sums, ends = sums[:, common], ends[:, common]
    residuals = sums - ends * (sums.sum(axis=0) / ends.sum(axis=0))
    return worst(predicted[common], sums.sum(axis=0), np.linalg.norm(residuals, axis=0))


def errors(p, ensemble):
    """Return the cells of a row, and whether each bound that was not refused is kept."""
    cells, kept = [], True
    for view, bound in ("var", VARIANCE_ERROR), ("max", LARGEST_ERROR), ("knn", KNN_ERROR):
        try:
            if view == "var":
                error, first = variance_error(p, ensemble)
                cells.append(f"{error:.1%}" + f" (s ≥ {first})" * (first > 11))
            elif view == "max":
                error = worst(p.expected_max(), *ensemble.expected_max(stderr=True))
                cells.append(f"{error:.1%}")
            else:
                shift = p.assortativity() - ensemble.assortativity()
                error = knn_error(p, ensemble)
                cells += [f"{error:.1%}", f"{shift:+.3f}"]
                kept &= abs(shift) <= ASSORTATIVITY_ERROR
            kept &= error <= bound
        except Unsupported:
            cells += ["refused"] * (1 + (view == "knn"))
    return cells, kept


def main():
    print("| Model | Variance | Largest degree | `knn` | Assortativity |\n" + "| --- " * 5 + "|")
    passed = True
    for name, *values in PAPER + OTHERS:
        model, rows = getattr(models, name)(*values), []
        for t in SIZES:
            ensemble = simulate(model, t, runs=SITES // t, rng=1, correlations=not model.directed)
            rows.append(errors(degree_distribution(model, t), ensemble))
        by_size, kept = zip(*rows, strict=True)
        cells = (x if x == y == "refused" else f"{x}, {y}" for x, y in zip(*by_size, strict=True))
        label = f"{name}({', '.join(map(str, values))})"
        print(f"| {label} | {' | '.join(cells)} |" + " MISSED" * (not all(kept)), flush=True)
        passed &= all(kept)
    return passed
