"""The standard error of any function of sums over independent groups of runs.

With x_i the estimate without group i, out of g groups: error² = (g − 1) · mean of (x_i − x̄)².
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import Floats


def replicates(sums: NDArray[Any]) -> Floats:
    """Return the total over the groups of runs, then the total without each group in turn."""
    total = sums.sum(axis=0, keepdims=True)
    return np.concatenate([total, total - sums], dtype=np.float64)


def jackknife(estimates: Floats) -> tuple[Floats, Floats]:
    """Return the value and the standard error of an estimator applied to `replicates`."""
    groups = len(estimates) - 1
    if groups < 2:
        return estimates[0], np.full_like(estimates[0], np.nan)
    return estimates[0], estimates[1:].std(axis=0) * np.sqrt(groups - 1)
