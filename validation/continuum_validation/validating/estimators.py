"""The estimators of β and γ. Each is applied alike to a simulation and to the theory.

Arrays may have leading axes, so that one call serves all the replicates of a jackknife.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.special import zeta

from continuum.support.arguments import Floats, Integers

_SITES_AT_ONCE = 2**16
_GAMMAS = 1 + np.geomspace(1e-2, 200, 4000)
# Past these, ζ or its slope has lost its digits.
_UNDERFLOW, _FLAT = 1e-250, 1e-6


def band_means(function: Callable[[Floats], Floats], edges: Integers, alive: Integers) -> Floats:
    """Return the mean of a function of s over each band, edges[i] < s ≤ edges[i+1].

    `alive` holds the weight of each site, by birth. Every site counts, because the mean degree is
    not smooth in s where several kinds of site take turns.
    """
    means = np.zeros(len(edges) - 1)
    for band, (low, high) in enumerate(pairwise(edges)):
        for start in range(low, high, _SITES_AT_ONCE):
            weights = alive[start : min(start + _SITES_AT_ONCE, high)]
            means[band] += function(np.arange(len(weights), dtype=np.float64) + start + 1) @ weights
        means[band] /= max(alive[low:high].sum(), 1)
    return means


def fit_beta(births: Floats, degrees: Floats, shift: float = 0) -> Floats:
    """Return minus the least-squares slope of ln(k + shift) on ln s."""
    centred = np.log(births) - np.log(births).mean()
    return np.asarray(-(np.log(degrees + shift) @ centred) / (centred @ centred))


def fit_gamma(counts: Floats, k_min: int, shift: float = 0) -> Floats:
    """Return the γ of P(k) ∝ (k + shift)^−γ, k ≥ k_min, that makes the counts likeliest.

    At the maximum, the mean of ln(k + shift) equals −∂γ ln ζ(γ, k_min + shift). The result is NaN
    where the tail is empty or falls too steeply to have one.
    """
    start, tail = k_min + shift, counts[..., k_min:]
    with np.errstate(all="ignore"):
        observed = tail @ np.log1p(np.arange(tail.shape[-1]) / start) / tail.sum(axis=-1)
        gammas = _GAMMAS[zeta(_GAMMAS, start) > _UNDERFLOW]
        step = 1e-4 * (gammas - 1)
        slope = np.log(zeta(gammas - step, start) / zeta(gammas + step, start)) / (2 * step)
        expected = slope - np.log(start)
        known = expected > _FLAT
        logs = np.interp(
            -np.log(observed), -np.log(expected[known]), np.log(gammas[known] - 1), np.nan, np.nan
        )
    return np.asarray(1 + np.exp(logs))
