"""The result of a fit."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from continuum.model import Model
from continuum.support.arguments import one_of, real_number
from continuum.support.results import Table
from continuum_validation.checking.fitting.belt import HIGHEST_LEVEL, NeymanBelt
from continuum_validation.checking.growth import schedule_matters, schedule_shapes_births
from continuum_validation.checking.report import CheckReport
from continuum_validation.verdicts import Judged, Verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_UNCONVERGED = (
    "The search did not converge, so the values are no estimates, and others may fit better. "
    "Give some of the parameters a value, or rescale them to about 1."
)


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Judged):
    """The fitted parameters, and whether the fitted model describes the data.

    Attributes
    ----------
    values : mapping
        The estimate of each free parameter.
    model : Model
        The model with these values. Where the data reject the default schedule and allow another,
        it has that one.
    report : CheckReport
        The check of the data against it. Unless it agrees, the values mean little.
    converged : bool
        Whether the search came to rest at a best fit. If not, no interval has a limit.
    """

    values: Mapping[str, float]
    model: Model
    report: CheckReport
    converged: bool
    _stated: Model
    # For each parameter, the belt and the sign of every value that it can equally take.
    _belts: Mapping[str, list[tuple[NeymanBelt, int]]]

    @property
    def verdict(self) -> Verdict:
        """That of the report, or "inconclusive" if better values may have been missed."""
        return self.report.verdict if self._is_judged else "inconclusive"

    @property
    def p_value(self) -> float:
        return self.report.p_value

    @property
    def hint(self) -> str:
        return self.report.hint if self._is_judged else _UNCONVERGED

    @property
    def undetermined(self) -> tuple[str, ...]:
        """The parameters that the data do not fix: their values are one choice among many."""
        return tuple(name for name in self.values if self._doubt(name))

    def interval(self, name: str, level: float = 0.95) -> tuple[float, float]:
        """Return the confidence interval of a parameter, at a level from 0.5 to 0.99.

        An end is infinite, or the edge of the possible values, if the data set no limit there.
        """
        value = self.values[one_of("parameter", name, self.values)]
        level = real_number("level", level, 0.5, HIGHEST_LEVEL)
        if not self.converged:
            return -math.inf, math.inf
        ends = [sign * end for belt, sign in self._belts[name] for end in belt.interval(level)]
        return min(value, *ends), max(value, *ends)

    @property
    def _is_judged(self) -> bool:
        # A broken invariant is broken at any values.
        return self.converged or self.report.p_value == 0

    def _doubt(self, name: str) -> str:
        """Return why the data do not fix a parameter, or nothing if they do."""
        low, high = self.interval(name)
        if not self.converged:
            return "not found"
        belt, _ = self._belts[name][0]
        edges = (low <= belt.limits[0]) + (high >= belt.limits[1])
        if edges == 1 and math.isinf(high - low):
            return f"the data set no {'upper' if math.isinf(high) else 'lower'} limit"
        own_low, own_high = belt.interval(0.95)
        if high - low > 2 * (own_high - own_low) and self._belts[name][1:]:
            return "other values state the same rules"
        if edges == 2 or high - low > (0.5 if edges else 2) * max(abs(self.values[name]), 1):
            return "not fixed by the data"
        return ""

    def _sections(self) -> list[str | Table]:
        doubts = {name: self._doubt(name) for name in self.values}
        rows = [(name, doubts[name] or v, *self.interval(name)) for name, v in self.values.items()]
        table = Table(rows, ("parameter", "estimate", "95% from", "to"))
        title, *details = self.report._sections()
        if not self._is_judged:
            return ["Fit: inconclusive", _UNCONVERGED, "At the last values tried:", title, *details]
        if self.verdict == "disagrees":
            rejection = (
                f"Fit: disagrees (p = {self.p_value:.3g}, alpha = {self.report.alpha:g}); "
                "the data reject the model even at its best values"
            )
            warning = "These values describe a rejected model, and are no estimates:"
            return [rejection, *details, warning, table]
        found = ", ".join(
            f"{name} undetermined" if doubts[name] else f"{name} = {value:.6g}"
            for name, value in self.values.items()
        )
        return [f"Fit: {found}", table, *self._schedule_note(), title, *details]

    def _schedule_note(self) -> list[str]:
        if not schedule_matters(self._stated) or self._stated.schedule == "single":
            return []
        if declared := self._stated.declared_schedule:
            return [f"The intervals hold under the declared schedule, {declared!r}."]
        note = "The intervals allow for any schedule; declare schedule= to narrow them."
        if schedule_shapes_births(self._stated):
            note = f"The intervals hold under the schedule {self.model.schedule!r}."
        if self.model.schedule != self._stated.schedule:
            note += f" The data reject {self._stated.schedule!r}, but not {self.model.schedule!r}."
        return [note]

    def _data(self) -> Mapping[str, object]:
        return {
            "values": self.values,
            "intervals": {name: self.interval(name) for name in self.values},
            "converged": self.converged,
            "undetermined": self.undetermined,
            **self.report._data(),
            "verdict": self.verdict,
            "hint": self.hint,
        }

    def _draw(self, ax: "Axes") -> None:
        self.report._draw(ax)
