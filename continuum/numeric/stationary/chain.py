"""The stationary master equation of sites that gain links at the rate g(k) and lose them at l(k):

    g(k−1) P(k−1) + l(k+1) P(k+1) − (ν + g(k) + l(k)) P(k) + ν·born(k) = 0.

A site's net rate of climbing from k for good, q(k) = g(k) (ν + q(k+1)) / (ν + q(k+1) + l(k+1)), is
a continued fraction without subtractions. Above the degrees of birth, it gives the share of larger
sites as S(k) = S(k−1) q/(ν + q), and P(k) = ν S(k)/q. Small degrees are taken one by one, and large
ones on panels. Each fitness has its own row in every array.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from continuum.numeric.stationary.births import BirthDegrees
from continuum.numeric.stationary.heavy_births import HeavyBirths
from continuum.numeric.stationary.large_degrees import NODES, LargeDegrees, is_rough
from continuum.support.arguments import Floats

Rate = Callable[[Floats], Floats]

# On the panels this stands for ln 0, so that differences stay finite.
LOG_ZERO = -1e200
_LEAST_RATE = 1e-150
_NEWTON_STEPS = 30


@dataclass(frozen=True, eq=False)
class Chain:
    """The logarithms of P(k) and S(k), for k from 0 to `panels.start` and on the panels beyond."""

    panels: LargeDegrees
    log_pmf: Floats
    log_sf: Floats
    far_log_pmf: Floats
    far_log_sf: Floats
    unresolved: Floats

    def mean(self, weight: Rate, above: int = -1) -> Floats:
        """Return the sum of P(k)·weight(k) over k > `above`, up to the end of the last panel."""
        degrees = np.arange(above + 1.0, self.panels.start + 1)
        head = np.vecdot(np.exp(self.log_pmf[:, above + 1 :]), weight(degrees))
        terms = np.exp(self.far_log_pmf) * self.panels.weights * weight(self.panels.degrees)
        return np.asarray(head + terms.sum(axis=(-2, -1)))

    def beyond(self, power: float) -> Floats:
        """Return the sum of P(k)·(k/K)^power past the last node K, for a power below 1."""
        rest = np.exp(self.far_log_sf[:, -1, -1])
        if power <= 0:
            return np.asarray(rest)
        ratio = np.exp((self.far_log_pmf - self.far_log_sf)[:, -1, -1].clip(max=0))
        slope = (self.panels.degrees[-1, -1] * ratio).clip(1e-300)  # of ln S against ln k
        log_factor = np.log1p((1 - power) / slope) * power / (1 - power)
        return np.asarray(rest * np.exp(log_factor.clip(max=400)))


@np.errstate(divide="ignore")
def solve_chain(
    gain: Rate, loss: Rate, renewal: float, born: BirthDegrees, panels: LargeDegrees
) -> Chain:
    """Return the solution."""
    degrees = np.arange(panels.start + 1.0)
    gains, losses = gain(degrees), loss(degrees)
    far = far_gains = np.maximum(gain(panels.degrees), _LEAST_RATE)
    climbs = gains.copy()
    if losses.any():
        far = _far_climbs(far, loss(panels.degrees + 1), renewal, panels)
        climbs[:, -1] = np.where(gains[:, -1] > 0, far[:, 0, 0], 0)
        # Plain floats are ten times faster than arrays of one row.
        columns = climbs[0].tolist() if len(climbs) == 1 else list(climbs.T)
        for k, lost in zip(range(panels.start, 0, -1), losses[::-1].tolist(), strict=False):
            onward = renewal + columns[k]
            columns[k - 1] *= onward / (onward + lost)
        climbs = np.transpose(columns).reshape(gains.shape)
    rough, exits = is_rough(np.log(far)), renewal + climbs + losses
    far_log_sf = -panels.running_sum(np.log1p(renewal / far), rough)
    if born.power_tails:
        heavy = HeavyBirths(born.log_far(panels.degrees), far_gains, far, renewal, panels)
        births = np.tile(renewal * born.up_to(panels.start), (len(gains), 1))
        births[:, -1] = heavy.arrivals[:, 0, 0] * np.exp(heavy.log_born[0, 0])
        log_pmf = _head(gains, losses, exits, births)
        far_log_pmf, far_log_sf = heavy.joined(log_pmf[:, -1], far_log_sf - np.log(far))
        log_above = far_log_sf[:, 0, :1]
    else:
        log_pmf = _head(gains, losses, exits, renewal * born.listed)
        log_above = (log_pmf + np.log(climbs / renewal))[:, len(born.listed) - 1 :]
        far_log_sf += np.maximum(log_above[:, -1, None, None], LOG_ZERO)
        far_log_pmf = far_log_sf + np.log(renewal / far)
    # Below the last degree of birth, S(k) is summed from above.
    terms = np.hstack([log_above[:, :1], log_pmf[:, -log_above.shape[1] : 0 : -1]])
    log_sf = np.hstack([np.logaddexp.accumulate(terms, axis=1)[:, :0:-1], log_above])
    unresolved = (np.exp(far_log_sf[..., 0]) * rough).max(axis=1)
    return Chain(panels, log_pmf, log_sf, far_log_pmf, far_log_sf, unresolved)


def _head(gains: Floats, losses: Floats, exits: Floats, births: Floats) -> Floats:
    """Return ln P(k) = ln((g(k−1) P(k−1) + the births that come down to k) / exits(k))."""
    last = births.shape[-1] - 1
    log_gains, log_exits = np.log(gains), np.log(exits)
    log_pmf = np.empty_like(gains)
    log_pmf[:, : last + 1] = np.log(births) - log_exits[:, : last + 1]
    for k in range(last - 1, -1, -1):
        fallen = log_pmf[:, k + 1] + np.log(losses[k + 1]) - log_exits[:, k]
        log_pmf[:, k] = np.logaddexp(log_pmf[:, k], fallen)
    steps = log_gains[:, :-1] - log_exits[:, 1:]
    for k in range(last):
        log_pmf[:, k + 1] = np.logaddexp(log_pmf[:, k + 1], log_pmf[:, k] + steps[:, k])
    log_pmf[:, last + 1 :] = log_pmf[:, last, None] + steps[:, last:].cumsum(axis=1)
    return log_pmf


def _far_climbs(gains: Floats, losses: Floats, renewal: float, panels: LargeDegrees) -> Floats:
    """Solve q + c + l − g − g·c/q = 0, with c = ν + q(k+1) − q(k), by Newton's method in ln q.

    The last node of each panel takes its value from the panel above.
    """
    drift = gains - losses
    total = np.hypot(drift - renewal, 2 * np.sqrt(gains * renewal)) + np.abs(drift - renewal)
    level = np.log(np.where(drift > renewal, total / 2, 2 * gains * renewal / total))
    logs, active = level.copy(), np.ones(level.shape[:2], dtype=bool)
    for _ in range(_NEWTON_STEPS):
        rows, where = np.nonzero(active)
        here, difference, gain = logs[active], panels.difference[where], gains[active]
        climb = np.exp(here)
        rise = climb * np.expm1((difference @ (here - here[:, :1])[..., None])[..., 0].clip(-1, 1))
        ratio, pull = gain / climb, renewal + rise
        scale = climb + ratio * renewal
        residual = (climb + pull - drift[active] - ratio * pull) / scale
        jacobian = ((1 - ratio) * (climb + rise) / scale)[..., None] * difference
        jacobian += (1 + rise / scale)[..., None] * np.eye(NODES)
        above = np.append(logs[:, 1:, 0], level[:, -1:, -1], axis=1)
        jacobian[:, -1], residual[:, -1] = np.eye(NODES)[-1], here[:, -1] - above[active]
        step = np.linalg.solve(jacobian, residual[..., None])[..., 0]
        logs[active] = here - step.clip(-1, 1)
        active[rows, where] = np.abs(step).max(axis=1) > 1e-9
        active[:, :-1] |= np.abs(logs[:, :-1, -1] - logs[:, 1:, 0]) > 1e-13 * (
            1 + abs(above[:, :-1])
        )
        if not active.any():
            break
    # At a kink Newton's method may not settle; there q(k+1) = q(k) must do.
    return np.asarray(np.exp(np.where(active[..., None], level, logs)))
