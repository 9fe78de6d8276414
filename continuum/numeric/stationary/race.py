"""The chance that a site is drawn, when few sites hold the weight and each has a random one.

Give each site a clock that rings after an exponential time, with its weight w as the rate. The
first m to ring are a draw without repeats, so a site is among them with the chance

    ∫ w e^−wx S(x) dx,     S(x) = the chance that fewer than m of the others have rung by x.

For independent weights S is a Poisson binomial sum, and the chances of all sites add up to m.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from continuum.numeric.grids.degrees import scattered
from continuum.support.arguments import Floats

_NEGLIGIBLE = 1e-14
_MOST_WEIGHTS = 400
_RUNG = 0.08


@dataclass(frozen=True, eq=False)
class Race:
    """The times of a race, which are even in ln x, and the number of its winners."""

    times: Floats
    spacing: float
    total_weight: float
    winners: int

    @classmethod
    def among(cls, weights: Floats, shares: Floats, winners: int) -> tuple[Self, Floats]:
        """Return the race of sites whose weights, by site and row, have these shares of the rows.

        With it comes the chance that each site's clock is still silent, by site and time.
        """
        total, spacing = float((weights @ shares).sum()), min(0.35, 0.7 / np.sqrt(winners))
        slowest = weights[weights > 1e-250 * total].min()
        logs = np.arange(-np.log(total) - 13, np.log(40 / slowest), 1.0)

        def silent(times: Floats) -> Floats:
            return np.array([shares @ np.exp(-np.outer(site, times)) for site in weights])

        undecided = _counts(silent(np.exp(logs)), winners + 1)[-1].sum(axis=0) > _NEGLIGIBLE
        times = np.exp(np.arange(logs[0], logs[undecided][-1] + 3, spacing))
        return cls(times, spacing, total, winners), silent(times)

    def still_open(self, silent: Floats) -> Floats:
        """Return S, by site and time."""
        before, after = _counts(silent, self.winners), _counts(silent[::-1], self.winners)
        return np.asarray((before[:-1] * after[-2::-1].cumsum(axis=1)[:, ::-1]).sum(axis=1))

    def run(self, weights: Floats, shares: Floats, still_open: Floats) -> tuple[Floats, Floats]:
        """Return one site's chance at each weight that it may have, and when it is silent."""
        if len(weights) > _MOST_WEIGHTS:
            return self._run_on_ladder(weights, shares, still_open)
        silent = np.exp(-np.outer(weights, self.times))
        # Against one rival with all the weight the integral is known, and the rest dies away fast.
        rest = (still_open - np.exp(-self.total_weight * self.times)) * self.times * self.spacing
        chances = weights * (1 / (weights + self.total_weight) + silent @ rest)
        return chances.clip(0, 1), shares @ silent + (1 - shares.sum())

    def _run_on_ladder(
        self, weights: Floats, shares: Floats, still_open: Floats
    ) -> tuple[Floats, Floats]:
        """Split each weight between two rungs of a ladder, which keeps the sum of the chances."""
        top = weights.max() + 1e-280
        places = (-np.log(weights / top + 1e-300) / _RUNG).clip(0, _MOST_WEIGHTS - 2)
        rungs = np.arange(places.max() // 1 + 2)
        on_rungs = scattered([rungs], [places], shares)[:, 0]
        chances, silent = self.run(top * np.exp(-_RUNG * rungs), on_rungs, still_open)
        return np.interp(places, rungs, chances), silent


def _counts(silent: Floats, size: int) -> Floats:
    """Return the chance that n of the first sites have rung, by number of sites, n and time."""
    counts = np.zeros((len(silent) + 1, size, silent.shape[1]))
    counts[0, 0] = 1
    for site, chance in enumerate(silent):
        counts[site + 1] = counts[site] * chance
        counts[site + 1, 1:] += counts[site, :-1] * (1 - chance)
    return counts
