"""The marks that a large start leaves, by which it is told from a fault with the same link count.

Such a fault leaves the logarithms h of the largest degrees as from the usual start, and each of
the D links that it loses may leave a site below degree m. With normal h and a Poisson count b of
such sites,

    ln(likelihood of the fault / that of the start) = hᵀ C⁻¹ (h_usual − ⟨h⟩) + b ln(1 + D/⟨b⟩)

up to a constant, where C is the covariance of h. The test is exact even if these laws are not.
"""

import numpy as np

from continuum.support.arguments import Floats
from continuum_validation.checking.measures import (
    LARGEST,
    LINKS,
    RUNNERS_UP,
    SITES,
    Measures,
)
from continuum_validation.checking.scores import RESOLUTION


def odds_of_a_fault(rows: Floats, usual: Floats, measures: Measures) -> Floats:
    """Return that logarithm for each row, given the mean measures from the `usual` start."""
    columns = [LARGEST, *map(measures.names(1).index, RUNNERS_UP)]
    hubs = rows[:, columns]
    covariance = np.cov(hubs.T) + RESOLUTION**2 * np.eye(len(columns))
    odds: Floats = hubs @ np.linalg.solve(covariance, usual[columns] - hubs.mean(axis=0))
    below = rows[:, SITES] - rows[:, measures.tail(0)]
    lost = max(usual[LINKS] - rows[:, LINKS].mean(), 0)
    return odds + below * float(np.log1p(lost / (below.mean() + 1 / len(rows))))
