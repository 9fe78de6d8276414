"""How many events of each kind come with a new site, and whether that changes with time."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import stdtr

from continuum.support.arguments import Floats, Integers, one_of
from continuum.support.errors import ModelError
from continuum.support.results import Result, Table
from continuum_validation.histories.passes.codes import DEATH, LINK, UNLINK
from continuum_validation.histories.periods import PeriodCounts
from continuum_validation.histories.sorting import ANY, Events

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ALPHA = 1e-3
LEAST_PERIODS = 5
_MEANINGS = {
    "m": "links of a newcomer",
    "added": "links between old sites",
    "removed": "links removed",
    "c": "added less removed",
    "deaths": "sites removed",
}


@dataclass(frozen=True)
class EventRate:
    """A mean for each new site, with the standard error that its scatter between periods gives.

    `trend` is its change from the first birth to the last, along a straight line, and `p_value` the
    chance of such a trend by accident. Without enough periods all three are NaN.
    """

    value: float
    error: float
    trend: float
    p_value: float
    by_period: Floats


def line_through(counts: Integers | Floats, births: Integers, middles: Floats) -> EventRate:
    """Return the mean and the trend of some counts for each birth."""
    kept = births > 0
    value, periods = float(counts.sum() / max(births.sum(), 1)), int(kept.sum())
    by_period = np.where(kept, counts / np.maximum(births, 1), np.nan)
    if periods < LEAST_PERIODS:
        return EventRate(value, np.nan, np.nan, np.nan, by_period)
    residuals = counts - value * births
    error = np.sqrt((residuals**2).sum() * periods / (periods - 1)) / births.sum()
    centred = middles - np.average(middles, weights=births)
    slope = centred @ residuals / (centred**2 @ births)
    residuals = residuals - slope * centred * births
    # The greater of two estimates, as scatter may grow with the rate; and at least one event.
    spreads = centred**2 @ residuals**2, centred**2 @ births * (residuals**2).sum() / births.sum()
    spread = max(*spreads, (centred**2).max()) * periods / (periods - 2)
    score = slope * (centred**2 @ births) / np.sqrt(spread)
    p_value = float(2 * stdtr(periods - 2, -abs(score)))
    return EventRate(value, float(error), float(slope * births.sum()), p_value, by_period)


def measure_rates(events: Events) -> "EventRates":
    """Return the rates of a sorted history."""
    tally = PeriodCounts.of(events)
    if not tally.births.sum():
        raise ModelError("no site is born after the first time stamp, so there are no rates")
    counts, middles = tally.events, (tally.born[1:] + tally.born[:-1]) / 2
    by_birth = {
        "added": counts[LINK],
        "removed": counts[UNLINK],
        "c": counts[LINK] - counts[UNLINK],
        "deaths": counts[DEATH],
    }
    rates = {"m": line_through(tally.links, tally.newcomers, middles)}
    rates |= {name: line_through(n, tally.births, middles) for name, n in by_birth.items()}
    notes: tuple[str, ...] = ()
    if events.sorting.most == ANY and counts[LINK].any() and events.tied.mean() > 0.5:
        notes = ("All links that a site has in its first stamp count in m, and not in c.",)
    return EventRates(rates, middles, notes)


@dataclass(frozen=True, eq=False, repr=False)
class EventRates(Result):
    """The events for each new site. `rates["m"]` and so on give errors and trends.

    The names are "m", "added", "removed", "c" and "deaths". Each has a `value`, its standard
    `error`, its `trend` from the first birth to the last, the `p_value` of that trend, and its
    values `by_period`.

    Attributes
    ----------
    t : ndarray
        The births at the middle of each period.
    """

    _rates: Mapping[str, EventRate]
    t: Floats
    notes: tuple[str, ...]

    def __getitem__(self, name: str) -> EventRate:
        return self._rates[one_of("rate", name, self._rates)]

    @property
    def m(self) -> float:
        """The mean number of links that a newcomer makes."""
        return self["m"].value

    @property
    def c(self) -> float:
        """The links added between old sites, less those removed, for each new site."""
        return self["c"].value

    @property
    def changing(self) -> tuple[str, ...]:
        """The rates whose trend has a p-value below 0.001."""
        return tuple(name for name, rate in self._shown.items() if rate.p_value < _ALPHA)

    @property
    def _shown(self) -> dict[str, EventRate]:
        both = self["added"].value and self["removed"].value
        names = {
            "m",
            "c",
            *["added", "removed"] * bool(both),
            *["deaths"] * bool(self["deaths"].value),
        }
        return {name: rate for name, rate in self._rates.items() if name in names}

    def _sections(self) -> list[str | Table]:
        rows = []
        for name, rate in self._shown.items():
            trend = "too few stamps" if np.isnan(rate.p_value) else "none seen"
            if name in self.changing:
                way = "rises" if rate.trend > 0 else "falls"
                trend = f"{way} by {abs(rate.trend):.3g} (p = {rate.p_value:.1g})"
            value = f"{rate.value:.4g}" + f" ± {rate.error:.2g}" * (rate.error > 0)
            meaning = _MEANINGS["added" if name == "c" and not self["removed"].value else name]
            rows.append((name, meaning, value, trend))
        title = f"Rates for each new site: m = {self.m:.4g}, c = {self.c:.4g}"
        return [title, Table(rows, ("rate", "meaning", "mean", "change with time")), *self.notes]

    def _data(self) -> Mapping[str, object]:
        return {**self._rates, "t": self.t, "changing": self.changing, "notes": self.notes}

    def _draw(self, ax: "Axes") -> None:
        for name, rate in self._shown.items():
            (line,) = ax.plot(self.t, rate.by_period, ".", label=name)
            ax.axhline(rate.value, color=line.get_color(), linewidth=0.8)
        ax.set(xlabel="births $t$", ylabel="events for each new site")
        ax.legend()
