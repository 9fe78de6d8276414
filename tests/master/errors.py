"""How far a finite-size prediction lies from an ensemble, with errors taken across its runs."""

from typing import NamedTuple

import numpy as np

from continuum_validation.sampling.jackknife import jackknife, replicates
from continuum_validation.validating.estimators import (
    band_means,
    fit_beta,
    fit_gamma,
)

K_MIN = 10
# Counts below this are too far from normal to compare.
LEAST_COUNT = 200


class Miss(NamedTuple):
    """A prediction less its measurement, and the standard error of that."""

    value: float = 0.0
    stderr: float = 0.0

    def beyond_noise(self, sigmas=3):
        return max(abs(self.value) - sigmas * self.stderr, 0)


class Misses(NamedTuple):
    """Those of the mean degree are relative: the worst band above s = t/100, and below it."""

    beta: Miss
    gamma: Miss
    bands: Miss
    first_sites: Miss
    pmf: Miss


def misses(prediction, ensemble):
    batches, edges = ensemble.batches, ensemble.bands
    ends, counts = replicates(batches.band_degrees), replicates(batches.degree_counts)
    used = ends[0] >= LEAST_COUNT
    measured = (ends / np.maximum(replicates(batches.band_sites), 1))[:, used]
    births = band_means(np.asarray, edges, ensemble.survivors)[used]
    predicted = band_means(prediction.mean_degree, edges, ensemble.survivors)[used]
    window = births > round(ensemble.t / 100)
    slopes = [fit_beta(births[window], means[..., window]) for means in (predicted, measured)]
    gamma = Miss()
    if counts[0, K_MIN:].sum() >= LEAST_COUNT:
        gamma = _worst(fit_gamma(prediction.pmf, K_MIN) - fit_gamma(counts, K_MIN))
    size = max(len(prediction.pmf), counts.shape[1])
    shares = np.pad(counts, ((0, 0), (0, size - counts.shape[1])))
    shares /= shares.sum(axis=1, keepdims=True)
    return Misses(
        beta=_worst(slopes[0] - slopes[1]),
        gamma=gamma,
        bands=_worst((predicted / measured - 1)[:, window]),
        first_sites=_worst((predicted / measured - 1)[:, ~window]),
        pmf=_worst(np.pad(prediction.pmf, (0, size - len(prediction.pmf))) - shares),
    )


def _worst(differences):
    """Return the difference that lies farthest beyond two standard errors."""
    values, errors = jackknife(differences.reshape(len(differences), -1))
    if not values.size:
        return Miss()
    worst = np.argmax(np.abs(values) - 2 * errors)
    return Miss(float(values[worst]), float(errors[worst]))
