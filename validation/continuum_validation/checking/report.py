"""The result of a check."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from continuum.model import Model
from continuum.model.model import DEGREE_WORDS
from continuum.support.arguments import Floats
from continuum.support.results import Table
from continuum_validation.checking.comparison import Comparison
from continuum_validation.checking.diagnosis.causes import Cause
from continuum_validation.checking.measures import FIRST_TAIL, Measures
from continuum_validation.verdicts import Judged, Verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LISTED_NETWORKS = 3
_LISTED_MEASURES = 6


@dataclass(frozen=True)
class Measure:
    """One number of the data beside the model's, for an average network.

    `low` and `high` enclose 95% of the model's runs. `score` is the distance in about standard
    deviations, once the numbers of sites and links are allowed for.
    """

    name: str
    observed: float
    expected: float
    low: float
    high: float
    score: float


def measures_of(comparison: Comparison) -> tuple[Measure, ...]:
    """Return each measure of a comparison in its plain units."""
    low, high = np.quantile(comparison.totals, [0.025, 0.975], axis=0)
    table: Floats = np.array([comparison.observed, comparison.expected, low, high])
    table = comparison.measures.in_plain_units(table / len(comparison.evidence.networks))
    rows = np.vstack([table, comparison.scores.of(comparison.observed)]).T.tolist()
    names = comparison.measures.names(comparison.evidence.groups[-1][0].sites)
    return tuple(Measure(name, *row) for name, row in zip(names, rows, strict=True))


def measure_named(comparison: Comparison, name: str) -> Measure | None:
    """Return one of those measures, if it was taken."""
    return next((measure for measure in measures_of(comparison) if measure.name == name), None)


def rounded(number: float) -> str:
    """Return a measure with no more digits than a reader wants.

    >>> rounded(29994.2), rounded(3.14159)
    ('29,994', '3.14')
    """
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"


@dataclass(frozen=True, eq=False, repr=False)
class CheckReport(Judged):
    """Whether data follow a model.

    Attributes
    ----------
    verdict : {"agrees", "disagrees", "inconclusive"}
    p_value : float
        The chance of data this far from the model, resolved only as finely as the verdict needs.
        It is 0 if the model cannot make the data at all.
    hint : str
        What differs and what would explain it, or what data would settle the matter.
        Empty if the verdict is "agrees".
    causes : tuple of Cause
        The explanations in the hint, as records. Several are listed only if each fits.
    notes : tuple of str
        What was not tested: the wiring of bare degrees, or earlier snapshots of a network.
    sensitivity : str or None
        About the smallest fault that would be caught nine times in ten, unless the data disagree.
    power : float or None
        The chance of catching uniform attachment (weight k, for a uniform model), likewise.
    start : str
        The initial network of the runs.
    read : tuple of str
        For each network, what was read, merged or dropped.
    measures : tuple of Measure
    """

    verdict: Verdict
    p_value: float
    hint: str
    causes: tuple[Cause, ...]
    notes: tuple[str, ...]
    sensitivity: str | None
    power: float | None
    model: Model
    alpha: float
    runs: int
    start: str
    read: tuple[str, ...]
    measures: tuple[Measure, ...]
    _degrees: Floats
    _taken: Measures

    def _sections(self) -> list[str | Table]:
        read = list(self.read[:_LISTED_NETWORKS])
        if len(self.read) > len(read):
            read.append(f"and {len(self.read) - len(read):,} more networks")
        facts = [("model", repr(self.model)), ("read", "\n".join(read))]
        facts.append(("runs", f"{self.runs:,}, from {self.start}"))
        if self.sensitivity:
            facts.append(("would catch", f"{self.sensitivity}, about nine times in ten"))
        farthest = sorted(self.measures, key=lambda measure: -abs(measure.score))
        rows = [
            (
                m.name,
                rounded(m.observed),
                f"{rounded(m.low)} to {rounded(m.high)}",
                f"{m.score:+.1f}",
            )
            for m in farthest[:_LISTED_MEASURES]
        ]
        return [
            f"Check: {self.verdict} (p = {self.p_value:.3g}, alpha = {self.alpha:g})",
            *([self.hint] if self.hint else []),
            *self.notes,
            Table(facts),
            Table(rows, ("farthest measures", "data", "model, 95%", "score")),
        ]

    def _data(self) -> Mapping[str, object]:
        return {name: value for name, value in vars(self).items() if name[0] != "_"}

    def _draw(self, ax: "Axes") -> None:
        degrees, at_least = self._degrees
        ax.loglog(degrees, at_least, drawstyle="steps-pre", label="data")
        of = self._taken.of
        by_degree = zip(self._taken.tails(of), self.measures[FIRST_TAIL:], strict=False)
        seen = {degree: measure for degree, measure in by_degree if measure.expected > 0}
        places, tails = list(seen), seen.values()
        ax.vlines(places, [m.low for m in tails], [m.high for m in tails], "C1")
        ax.plot(places, [m.expected for m in tails], "C1o", label="model, with 95% of its runs")
        noun = DEGREE_WORDS[of]
        ax.set(xlabel=f"{noun} $k$", ylabel=f"sites of {noun} $k$ or more", title=self.verdict)
        ax.legend(loc="lower left")
