"""The share b(k) of the sites that are born with each degree."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.polynomial.polynomial import polyval

from continuum.numeric.grids.degrees import scattered
from continuum.numeric.stationary.large_degrees import LargeDegrees
from continuum.support.arguments import Floats
from continuum.support.errors import SolverError
from continuum.symbolic.flows import Birth
from continuum.symbolic.stationary.births import birth_law, birth_tail

_LISTED, _MOST_LISTED = 2**10, 2**17
# A light tail is listed while it counts in sums, and up to `_FOLLOWED` while floats can hold it.
_NEGLIGIBLE, _FOLLOWED = 1e-17, 2**14
# A steeper power would leave the range of floats on the panels, and is listed like a light tail.
_STEEPEST = 14
_CORRECTIONS = 6


@dataclass(frozen=True, eq=False)
class PowerTail:
    """ln b(k) = −γ ln(k/start) + a polynomial in start/k, from the degree `start` on."""

    start: int
    gamma: float
    series: Floats

    @classmethod
    def of(cls, law: Any, share: float) -> Self:
        """Fit a frozen law, whose own chances lose their digits at large degrees."""
        start = _LISTED
        while start <= _MOST_LISTED:
            degrees = np.round(start * 2 ** np.linspace(0, 6, 25))
            x = start / degrees
            terms = np.column_stack([np.log(x), np.vander(x, _CORRECTIONS, increasing=True)])
            with np.errstate(divide="ignore"):
                logs = np.log(share * law.pmf(degrees))
            if np.isfinite(logs).all():
                fit = np.linalg.lstsq(terms, logs)[0]
                if np.abs(terms @ fit - logs).max() < 1e-12 * start:
                    return cls(start, float(fit[0]), fit[1:])
            start *= 4
        raise _too_wide("becomes a plain power law")

    def log(self, degrees: Floats) -> Floats:
        x = self.start / degrees
        return np.asarray(self.gamma * np.log(x) + polyval(x, self.series))


@dataclass(frozen=True, eq=False)
class BirthDegrees:
    """b(k) from the degree 0 on, the power laws that continue that list, and the mean degree."""

    listed: Floats
    mean: float
    power_tails: tuple[PowerTail, ...] = ()

    @classmethod
    def of(cls, births: Iterable[Birth]) -> Self:
        """Return the mixture of some births."""
        fixed, laws, tails, mean, length = [], [], [], 0.0, 1
        for birth in births:
            share, law = float(birth.share), birth_law(birth)
            mean += share * float(birth.degree)
            if law is None:
                fixed.append((int(birth.degree), share))
                length = max(length, int(birth.degree) + 1)
                continue
            laws.append((law.distribution, share))
            if birth_tail(birth).power * (_STEEPEST - 1) >= 1:
                tails.append(PowerTail.of(law.distribution, share))
                length = max(length, tails[-1].start)
            else:
                length = max(length, _length(law.distribution, float(birth.degree)))
        listed = np.zeros(length)
        for degree, share in fixed:
            listed[degree] += share
        for law, share in laws:
            listed += share * np.nan_to_num(law.pmf(np.arange(length)))
        return cls(np.trim_zeros(listed, "b"), mean, tuple(tails))

    @property
    def least(self) -> int:
        return int(np.flatnonzero(self.listed)[0])

    @property
    def panels(self) -> LargeDegrees:
        """The degrees that lie well above the list."""
        return LargeDegrees(_LISTED + 2 * len(self.listed))

    def bulk(self, rest: float = _NEGLIGIBLE) -> int:
        """Return the listed degree above which the share `rest` of the listed births lies."""
        return int(np.count_nonzero(np.cumsum(self.listed[::-1]) > rest)) - 1

    def log_far(self, degrees: Floats) -> Floats:
        """Return ln b(k) beyond the list."""
        return np.asarray(np.logaddexp.reduce([tail.log(degrees) for tail in self.power_tails]))

    def excess(self, degree: float) -> float:
        """Return the link ends per site that births bring in excess of a very large degree."""
        at = np.array(degree)
        parts = (np.exp(x.log(at)) / (x.gamma - 1) / (x.gamma - 2) for x in self.power_tails)
        return float(degree**2 * sum(parts))

    def on_nodes(self, nodes: Floats) -> Floats:
        """Return the shares of the births at some degrees, between which the others are split."""
        degrees, shares = np.arange(len(self.listed), dtype=float), self.listed
        if self.power_tails:
            edges = np.geomspace(len(self.listed) - 0.5, 1e20, 2**15)
            middles = np.sqrt(edges[1:] * edges[:-1])
            degrees = np.append(degrees, middles)
            shares = np.append(shares, np.exp(self.log_far(middles)) * np.diff(edges))
        return scattered([nodes], [degrees], shares)[:, 0]

    def up_to(self, last: int) -> Floats:
        """Return b(k) for the degrees from 0 to `last`."""
        beyond = np.arange(len(self.listed), last + 1.0)
        more = np.exp(self.log_far(beyond)) if self.power_tails else 0 * beyond
        return np.append(self.listed[: last + 1], more)


UNLINKED = BirthDegrees(np.ones(1), 0.0)
"""Births without links."""


def _length(law: Any, mean: float) -> int:
    """Return how many chances of a law with a light tail to list."""
    high, length = law.support()[1], 2 * int(mean) + 64
    while length <= high and law.pmf(length) > (length >= _FOLLOWED) * _NEGLIGIBLE / length:
        length *= 2
    if min(length, high) > 2 * _MOST_LISTED:
        raise _too_wide("ends")
    return int(min(length, high + 1))


def _too_wide(what: str) -> SolverError:
    return SolverError(
        f"the law of the links {what} only beyond the degree {_MOST_LISTED:,}, which is too far to "
        "follow; use a narrower law, or simulate"
    )
