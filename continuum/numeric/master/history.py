"""A mean by birth at any time, by interpolation between cohorts and between recorded times."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from continuum.numeric.master.network import ExpectedNetwork
from continuum.support.arguments import Floats, Integers

# The share by which the births since the start grow between two snapshots.
_GAP = 0.06


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A mean in each cohort at one time, as a function of the birth time and of the age."""

    t: float
    column_of: Integers
    values: Floats
    births: Floats
    ages: Floats
    living: Floats
    sizes: Floats
    at_birth: tuple[float, ...] | None
    by_age: bool

    def __call__(self, s: Floats, age: Floats, rule: Integers) -> Floats:
        initial = self.values[self.column_of]
        result = np.array(np.interp(s, np.arange(1, len(initial) + 1), initial))
        for index, (places, logs, offset) in enumerate(self._curves):
            own = (rule == index) & (s > len(initial))
            if places.size and own.any():
                found = np.exp(_cubic(self._place(s[own], age[own]), places, logs)) - offset
                # Between the last initial site and the first later one, the two are blended.
                later = np.minimum(s[own] - len(initial), 1)
                result[own] = later * found + (1 - later) * result[own]
        return np.maximum(result, 0)

    def _place(self, s: Floats, age: Floats) -> Floats:
        return np.asarray(np.log(s / age) if self.by_age else np.log(s))

    @cached_property
    def _curves(self) -> list[tuple[Floats, Floats, float]]:
        """For each rule: places, and the logarithm there of the value plus an offset."""
        first = int(self.column_of.max()) + 1
        rules = (len(self.values) - first) // max(len(self.sizes), 1)
        curves = []
        for rule in range(rules):
            column = slice(first + rule, None, rules)
            there = self.living[column] > 1e-280
            s, age, values = (x[column][there] for x in (self.births, self.ages, self.values))
            variances = np.maximum(self.sizes[there] ** 2 - rules**2, 0) / 12
            if self.at_birth and s.size and age[-1] > rules:
                s, age = np.append(s, self.t), np.append(age, 1)
                values, variances = np.append(values, self.at_birth[rule]), np.append(variances, 0)
            offset = (
                1e-200
                if values.min(initial=1) > 0 and (self.at_birth or [1] * rules)[rule]
                else 1.0
            )
            places, logs = self._place(s, age), np.log(np.maximum(values, 0) + offset)
            if len(places) > 2:
                logs -= np.clip(self._curvature(places, logs, s, age) * variances / 2, -0.1, 0.1)
            curves.append((places, logs, offset))
        return curves

    def _curvature(self, places: Floats, logs: Floats, s: Floats, age: Floats) -> Floats:
        """Return k″/k in s, by which the mean over a cohort exceeds the value at its centre."""
        slope = np.gradient(logs, places)
        rate, bend = 1 / s + self.by_age / age, self.by_age / age**2 - 1 / s**2
        return np.asarray((np.gradient(slope, places) + slope**2) * rate**2 + slope * bend)


def _cubic(x: Floats, places: Floats, values: Floats) -> Floats:
    """Interpolate by cubics with the slopes of neighbouring points, and stay level outside."""
    if len(places) < 3:
        return np.asarray(np.interp(x, places, values))
    position = np.interp(x, places, np.arange(len(places)))
    low = np.minimum(position.astype(int), len(places) - 2)
    part, rise = position - low, values[low + 1] - values[low]
    slopes, gap = np.gradient(values, places, edge_order=2), places[low + 1] - places[low]
    # Beside a sharp bend, a slope is held to what the interval itself can bear.
    most = 2 * np.abs(rise) + 1e-3
    left, right = (np.clip(slopes[end] * gap - rise, -most, most) for end in (low, low + 1))
    bulge = (1 - part) * left - part * right
    return np.asarray(values[low] + part * (rise + (1 - part) * bulge))


@dataclass(frozen=True, eq=False)
class CohortHistory:
    """Snapshots at ascending times, as a function of s and t."""

    snapshots: list[Snapshot]
    rules: int

    def __call__(self, s: Floats, t: Floats) -> Floats:
        times = np.array([snapshot.t for snapshot in self.snapshots])
        first = len(self.snapshots[0].column_of)
        position = np.interp(np.log(t), np.log(times), np.arange(len(times)))
        # Halves all round up, so that s + 1 has the next rule. The remainder comes first, since
        # a huge s would swallow the subtraction.
        turn = np.floor(np.maximum(s, first + 1) % self.rules + 0.5)
        rule = ((turn - first - 1) % self.rules).astype(np.int64)
        # At a neighbouring time an old site is like itself, and a young one like one of its age.
        young, result = (s > t / 2) & (s > first), np.zeros(s.shape)
        for index in np.unique([np.floor(position), np.ceil(position)]).astype(int):
            share = 1 - np.abs(position - index)
            near, time = share > 0, times[index]
            since = np.where(young[near], (t - s)[near], time - s[near])
            born = np.where(young[near] & (t[near] != time), time - since, s[near])
            values = self.snapshots[index](born, np.maximum(since, 0) + 1, rule[near])
            result[near] += share[near] * np.log1p(values)
        return np.expm1(result)


class Recorder:
    """Writes a history of a network that is on its way to t births."""

    def __init__(self, network: ExpectedNetwork, t: int) -> None:
        self._network, self._t = network, t
        self._start = self._due = network.born
        self.history = CohortHistory([], network.cohorts.rules)

    def is_due(self) -> bool:
        """Return whether the network has grown enough since the last snapshot, or is complete."""
        return self._network.born >= self._due

    def record(self, values: Floats, at_birth: tuple[float, ...] | None = None) -> None:
        """Keep the values of the cohorts, and those of the newest sites if they are known."""
        network, cohorts = self._network, self._network.cohorts
        later = network.born + 1 + int(_GAP * (network.born - self._start))
        self._due = min(later, self._t) if network.born < self._t else later
        columns = cohorts.births(), cohorts.ages(), cohorts.living.copy(), cohorts.sizes.copy()
        rest = at_birth, network.rates.uses_age or bool((cohorts.sizes[-3:] == 1).all())
        snapshot = Snapshot(float(network.born), cohorts.column_of, values, *columns, *rest)
        self.history.snapshots.append(snapshot)
