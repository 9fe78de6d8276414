"""How far a row of measures lies from the rows of a model's runs.

The numbers of sites and links move every other measure, so their linear effect is taken out first.
What is left is scored against its own side of the runs' distribution, which may be skewed:

    z = (x − median) / (|quantile at 2.5% or 97.5% − median| / 1.96),     distance = max |z|.

The scale is never below the standard deviation, so that rare large values do not drown the rest.
"""

import numpy as np

from continuum.support.arguments import Floats
from continuum_validation.checking.measures import LINKS, SITES

# A measure that hardly varies must not get a huge score from a rare step of one.
RESOLUTION = 0.5


class RobustScores:
    """Scores and distances, scaled by some rows without regard to their order."""

    def __init__(self, rows: Floats) -> None:
        self._mean = rows.mean(axis=0)
        centred = rows - self._mean
        self._adjustment = np.eye(rows.shape[1])
        for size in SITES, LINKS:
            left = centred @ self._adjustment
            slopes = left[:, size] @ left / (left[:, size] @ left[:, size] + len(rows) * RESOLUTION)
            slopes[: size + 1] = 0
            self._adjustment -= np.outer(self._adjustment[:, size], slopes)
        left = centred @ self._adjustment
        low, self._median, high = np.quantile(left, [0.025, 0.5, 0.975], axis=0)
        sides = np.array([self._median - low, high - self._median]) / 1.96
        self._below, self._above = np.hypot(np.maximum(sides, left.std(axis=0)), RESOLUTION)

    def of(self, rows: Floats) -> Floats:
        """Return the score of each measure, for one row or several."""
        excess = (rows - self._mean) @ self._adjustment - self._median
        scores: Floats = excess / np.where(excess < 0, self._below, self._above)
        return scores

    def distances(self, rows: Floats) -> Floats:
        """Return the largest absolute score of each row."""
        distances: Floats = np.abs(self.of(rows)).max(axis=-1)
        return distances
