"""The comparisons beyond the mean. Each is allowed the error that the theory promises."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from continuum import DegreeDistribution, Model, Unsupported, degree_distribution
from continuum.numeric.fluctuations.doubts import (
    ASSORTATIVITY_ERROR,
    KNN_ERROR,
    LARGEST_ERROR,
    VARIANCE_ERROR,
)
from continuum.numeric.fluctuations.finite import single_sites
from continuum.numeric.prediction import SMALL_NETWORK
from continuum_validation.sampling.drawing import log_bins
from continuum_validation.sampling.jackknife import jackknife, replicates
from continuum_validation.validating.comparison import LEAST_COUNT, quantile_for
from continuum_validation.validating.report import Report, Test

if TYPE_CHECKING:
    from continuum_validation.sampling import Ensemble

# A name, the prediction, the measurement and its standard error.
Quantity = tuple[str, float, float, float]
_FIRST_SITE = 16
# With a larger relative error, a measurement rests on too few runs to be normal.
_COARSEST = 0.2


def with_correlations(report: Report, ensemble: "Ensemble", theory: Model) -> Report:
    """Return a report with the worst point of each further quantity, and the verdict on all."""
    groups, left_out = [], []
    for name, points_of, share, slack in _COMPARISONS:
        try:
            points = points_of(degree_distribution(theory, ensemble.t, of=ensemble.of), ensemble)
        except Unsupported as refusal:
            left_out.append(f"{name}: {refusal}")
            continue
        if points := [x for x in points if x[3] <= _COARSEST * max(x[2], bool(slack))]:
            groups.append((points, share, slack))
        else:
            left_out.append(f"{name}: there is too little data")
    quantile = quantile_for(ensemble, 1 + sum(len(points) for points, *_ in groups))
    scale, tests = 3 if ensemble.t < SMALL_NETWORK else 1, []
    for points, share, slack in groups:
        found = []
        for name, predicted, measured, stderr in points:
            # Runs that happen to lack a large value understate their own error too.
            understated = max(predicted / measured, 1) if share and measured else 1
            allowed = scale * (share * max(predicted, measured) + slack)
            found.append(
                Test(name, predicted, measured, allowed, quantile * stderr * understated + 1e-9)
            )
        tests.append(max(found, key=lambda test: test.margin_used))
    report = replace(report, tests=(*report.tests, *tests), not_compared=tuple(left_out))
    if any(test.margin_used > 1 for test in tests):
        return replace(report, verdict="disagrees", excuse=None)
    return report


def _variances(p: DegreeDistribution, ensemble: "Ensemble") -> list[Quantity]:
    births = _FIRST_SITE * 2 ** np.arange((ensemble.t // _FIRST_SITE).bit_length())
    laws = single_sites(p.model, ensemble.t, p.of, births[:0])
    births = births[(births > laws.caveats.crowded_births) & ~laws.is_blurred(births)]
    births = births[ensemble.survivors[births - 1] >= LEAST_COUNT]
    if not births.size:
        return []
    columns = births, p.var(births), *ensemble.var(births, stderr=True)
    # A site whose degree never varied in these runs says little about its variance.
    return [(f"var(s = {s})", x, y, error) for s, x, y, error in zip(*columns, strict=True) if y]


def _largest(p: DegreeDistribution, ensemble: "Ensemble") -> list[Quantity]:
    measured, error = ensemble.expected_max(stderr=True)
    return [("largest degree", p.expected_max(), measured, error)]


def _neighbours(p: DegreeDistribution, ensemble: "Ensemble") -> list[Quantity]:
    """Return knn in logarithmic bins, up to the last that a usual network reaches."""
    counts, k = ensemble.degree_counts, np.arange(len(ensemble.degree_counts))
    knn = p.knn(k)
    assert ensemble.batches.neighbours is not None
    edges, known = log_bins(len(k) - 1), np.isfinite(knn)
    sums, ends = (
        np.add.reduceat(replicates(x) * known, edges[:-1], axis=1)
        for x in (ensemble.batches.neighbours, k * ensemble.batches.degree_counts)
    )
    predicted = np.add.reduceat(np.nan_to_num(knn) * k * counts, edges[:-1]) / ends[0].clip(1)
    measured, errors = jackknife(sums / ends.clip(1))
    common = np.cumsum(counts[::-1])[::-1][edges[:-1]] >= ensemble.runs
    common &= np.add.reduceat(counts * known, edges[:-1]) >= LEAST_COUNT
    bins = zip(edges[:-1], edges[1:] - 1, strict=True)
    names = [f"knn({low})" if low == high else f"knn({low}…{high})" for low, high in bins]
    return [(names[i], predicted[i], measured[i], errors[i]) for i in np.flatnonzero(common)]


def _assortativity(p: DegreeDistribution, ensemble: "Ensemble") -> list[Quantity]:
    predicted = p.assortativity()
    measured, error = ensemble.assortativity(stderr=True)
    return [] if np.isnan(predicted) else [("assortativity", predicted, measured, error)]


# Each with its allowance: a share of the value, and an amount.
_COMPARISONS: list[
    tuple[str, Callable[[DegreeDistribution, "Ensemble"], list[Quantity]], float, float]
] = [
    ("the variance of a site", _variances, VARIANCE_ERROR, 0),
    ("the largest degree", _largest, LARGEST_ERROR, 0),
    ("knn(k)", _neighbours, KNN_ERROR, 0),
    ("the assortativity", _assortativity, 0, ASSORTATIVITY_ERROR),
]
