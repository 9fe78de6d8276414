"""The law of the fitness as a few classes, for the solvers that resolve degrees in each."""

import numpy as np

from continuum.model import FITNESS, Model
from continuum.support.arguments import Floats
from continuum.symbolic.stationary.quadrature import fitness_nodes


def fitness_classes(model: Model, t: int, most: int) -> tuple[Floats, Floats]:
    """Return up to `most` values and their chances, with close values pooled at their mean."""
    used = any(FITNESS in rule.symbols for rule in model.rules)
    values, chances = fitness_nodes(model.fitness if used else None, most, 1e-3 / t)
    if len(values) <= most // 2:
        return values, chances
    offsets = values - values[np.searchsorted(np.cumsum(chances), 0.5)]
    places = 32 * np.arcsinh(offsets / (chances @ np.abs(offsets) + 1e-300))
    while len(np.unique(np.round(places))) > most:
        places /= 1.2
    pools = np.unique(np.round(places), return_inverse=True)[1]
    pooled = np.bincount(pools, chances).astype(np.float64)
    return np.bincount(pools, chances * values) / pooled, pooled
