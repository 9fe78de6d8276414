"""Averages over the law of the fitness η, as sums: ⟨F⟩ = Σ chance · F(value).

A continuous law is integrated over its quantiles by the tanh-sinh rule. Its nodes crowd towards
both ends of the support, where the fittest sites make the tail of P(k).
"""

import warnings
from functools import lru_cache

import numpy as np

from continuum.model import Distribution, Model
from continuum.numeric.rates import Rates
from continuum.support.arguments import Floats


@lru_cache(maxsize=32)
def fitness_nodes(
    fitness: Distribution | None, size: int = 64, rarest: float = 1e-16
) -> tuple[Floats, Floats]:
    """Return ascending values of the fitness, and their chances, which sum to 1.

    A discrete law gives its atoms, and no law gives the single value 1. A continuous law gives up
    to `size` values, out to the fittest share `rarest` of the sites. The arrays are shared.

    >>> values, chances = fitness_nodes(Distribution.of({"distribution": "uniform"}))
    >>> round(float(chances @ values**2), 12)
    0.333333333333
    """
    if fitness is None:
        return np.ones(1), np.ones(1)
    if (atoms := fitness.nodes(rarest)) is not None:
        return atoms
    low, high = np.arcsinh(-np.log([1e-16, rarest]) / np.pi)
    steps = np.linspace(-low, high, size)
    beyond = 1 / (1 + np.exp(np.pi * np.sinh(np.abs(steps))))
    law = fitness.distribution
    with warnings.catch_warnings(action="ignore"):
        values = np.concatenate([law.ppf(beyond[steps < 0]), law.isf(beyond[steps >= 0])])
    # Some laws cannot invert their farthest quantiles.
    found = np.isfinite(values)
    chances = (np.cosh(steps) * beyond * (1 - beyond))[found]
    return values[found], chances / chances.sum()


def fitness_classes(model: Model, rates: Rates, t: int, most: int) -> tuple[Floats, Floats]:
    """Return up to `most` values and their chances. Those that weigh much the same are pooled.

    The rules see a fitness only through the factors of their weights, so a pool stands at the value
    where the factor that varies most has its mean.
    """
    factors = {weight.fitness for weight in rates.products if not weight.fitness.is_one}
    values, chances = fitness_nodes(model.fitness if factors else None, most, 1e-3 / t)
    if len(values) <= most // 2:
        return values, chances
    weights = np.nan_to_num([factor(fitness=values) for factor in sorted(factors, key=str)])
    typical = weights[:, [np.searchsorted(np.cumsum(chances), 0.5)]]
    spread = np.minimum(np.abs(weights - typical), 4 * np.abs(typical) + (typical == 0)) @ chances
    steps = np.abs(np.diff(np.arcsinh((weights - typical) / (spread[:, None] + 1e-300))))
    places = 32 * np.append(0, np.cumsum(steps.max(axis=0)))
    while len(np.unique(np.round(places))) > most:
        places /= 1.2
    pools = np.unique(np.round(places), return_inverse=True)[1]
    leading, pooled = weights[steps.sum(axis=1).argmax()], np.bincount(pools, chances)
    means = np.bincount(pools, chances * leading) / pooled
    members = (np.flatnonzero(pools == pool) for pool in range(len(pooled)))
    orders = (own[np.argsort(leading[own])] for own in members)
    centres = [
        np.interp(x, leading[own], values[own]) for x, own in zip(means, orders, strict=True)
    ]
    return np.array(centres), pooled.astype(np.float64)
