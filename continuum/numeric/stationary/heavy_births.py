"""What births of a large degree add to P(k) on the panels, where their share b(k) ends as a power.

In the terms of `chain`, the births that start at k or come down to it arrive at the rate

    c(k) = ν b(k) + (1 − q(k)/g(k)) c(k+1),

and then (ν + q(k+1)) P(k+1) = q(k) P(k) + c(k+1) q(k)/g(k). Both recurrences are solved by
collocation, for the ratios c/b and P/b, which vary slowly.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from continuum.numeric.stationary.large_degrees import NODES, LargeDegrees
from continuum.support.arguments import Floats

# A free solution that changes by more than this in its logarithm is left out of a polynomial.
_STIFF = 10.0
_IDENTITY = np.eye(NODES)


@dataclass(frozen=True, eq=False)
class HeavyBirths:
    """ln b(k) on the panels, with the rates g and q of each row."""

    log_born: Floats
    gains: Floats
    climbs: Floats
    renewal: float
    panels: LargeDegrees

    @cached_property
    def arrivals(self) -> Floats:
        """c/b."""
        return self.renewal * self._from_above(self.climbs / self.gains)

    def joined(self, log_first: Floats, log_free: Floats) -> tuple[Floats, Floats]:
        """Return ln P and ln S, given ln P at the first node and a solution without births."""
        panels, climbs, rise = self.panels, self.climbs, self._rise
        change = climbs * np.expm1(panels.step(np.log(climbs)).clip(-1, 1))
        onward = self.renewal + climbs + change
        decay = rise + (self.renewal + change) / onward
        arriving = self.arrivals + panels.step(self.arrivals)
        source = (1 + rise) * arriving * climbs / self.gains / onward
        free = log_free - self.log_born
        ratios, first = np.empty_like(climbs), np.exp(log_first - self.log_born[0, 0])
        for index, difference in enumerate(panels.difference):
            scale = panels.degrees[index]
            matrix = (1 + rise[index, :, None]) * difference + decay[:, index, :, None] * _IDENTITY
            matrix, known = matrix * scale[:, None], source[:, index] * scale
            logs = free[:, index] - free[:, index, :1]
            slow = np.abs(logs[:, -1]) < _STIFF
            matrix[slow, 0], known[slow, 0] = _IDENTITY[0], 0
            forced = np.linalg.solve(matrix, known[..., None])[..., 0]
            ratios[:, index] = forced + (first - forced[:, 0])[:, None] * np.exp(logs)
            first = ratios[:, index, -1]
        # The net flow past k and the births above it keep up the sites above it.
        above = self._from_above(np.zeros_like(climbs[:1]))
        larger = above + (climbs * ratios - self.arrivals) / self.renewal
        return self.log_born + np.log(ratios.clip(1e-300)), self.log_born + np.log(
            larger.clip(1e-300)
        )

    @cached_property
    def _rise(self) -> Floats:
        """b(k+1)/b(k) − 1."""
        return np.asarray(np.expm1(self.panels.step(self.log_born)))

    def _from_above(self, leak: Floats) -> Floats:
        """Return x/b, where x(k) = b(k) + (1 − leak) x(k+1)."""
        panels, kept = self.panels, (1 - leak) * (1 + self._rise)
        lost = leak - (1 - leak) * self._rise
        ratios = np.empty_like(leak)
        last = 1 / (lost - kept / panels.degrees)[:, -1, -1]
        for index in reversed(range(len(panels.degrees))):
            matrix = _IDENTITY - (kept / lost)[:, index, :, None] * panels.difference[index]
            known = 1 / lost[:, index]
            matrix[:, -1], known[:, -1] = _IDENTITY[-1], last
            ratios[:, index] = np.linalg.solve(matrix, known[..., None])[..., 0]
            last = ratios[:, index, 0]
        return ratios
