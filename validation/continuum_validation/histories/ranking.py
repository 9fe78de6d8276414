"""Models ranked on one history by Akaike's criterion."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from continuum.model import AddLinks, Grow, Model, RemoveLinks, RemoveSites, Rule
from continuum.support.arguments import shown
from continuum.support.errors import ModelError
from continuum.support.results import Result, Table
from continuum_validation.histories.counts import DIRECTIONS
from continuum_validation.histories.estimate import Estimate
from continuum_validation.histories.fitting import HistoryFit, replay_for, require_simple
from continuum_validation.histories.passes.codes import DEATH, LINK, UNLINK
from continuum_validation.histories.periods import PeriodCounts
from continuum_validation.histories.record import History
from continuum_validation.histories.replay import Replay

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def compare(history: History, models: Iterable[Model]) -> "Ranking":
    """Fit several models to the same events of a history, and rank them by AIC.

    Real data reject nearly every model, so p-values cannot rank them. A difference of 10 in AIC is
    decisive, and one of 2 is none.

    Parameters
    ----------
    history : History
    models : list of Model
        With or without free parameters.

    Returns
    -------
    Ranking
        The fits, best first, and the `.baseline` in which every choice is uniform.

    Examples
    --------
    >>> from continuum import models
    >>> from continuum_validation import sample
    >>> h = sample(models.nonlinear(0.6), 5000, rng=1, record=True).history
    >>> best, _ = compare(h, [models.barabasi_albert(), models.nonlinear()])
    >>> best.family == models.nonlinear(), round(best.values["a"], 1)
    (True, 0.6)
    """
    if not isinstance(history, History):
        raise ModelError(f"compare needs a History, not {shown(history)}; use history(data)")
    families = (
        list(models) if isinstance(models, Iterable) and not isinstance(models, str) else [models]
    )
    if not families:
        raise ModelError("there is no model to compare; give a list of them")
    replay = replay_for(history, families)
    require_simple(history, families)
    *fits, baseline = (
        HistoryFit(model, 1e-3, history, Estimate.of(model, replay))
        for model in (*families, _uniform(replay))
    )
    # Models that give some choice no chance at all rank by how many, and then by the rest.
    fits.sort(key=lambda fit: (fit.aic, fit._estimate.score.weightless, -fit._estimate.score.log))
    return Ranking(tuple(fits), baseline)


def _uniform(replay: Replay) -> Model:
    """Return a model with the history's kinds of event at free rates, all choosing uniformly."""
    events, rows = replay.events, replay.events.rows
    tally, present = PeriodCounts.of(events), np.bincount(events.kinds, minlength=DEATH + 1)
    kinds = {LINK: AddLinks("c", (1, 1)), UNLINK: RemoveLinks("r"), DEATH: RemoveSites("d")}
    rules: list[Rule] = [rule for kind, rule in kinds.items() if present[kind]]
    mean = tally.links.sum() / max(tally.newcomers.sum(), 1)
    mean = mean if rows.recorded else max(mean, 1)
    links = round(mean) if abs(mean - round(mean)) < 0.01 and mean else "m"
    ways = [way for way, kind in DIRECTIONS.items() if tally.events[kind].any()] or ["out"]
    rates = ("p", "1 - p") if ways[1:] else (1,)
    rules += [Grow(links, 1, rate=p, direction=way) for way, p in zip(ways, rates, strict=True)]
    options = {"multilinks": bool(rows.repeated), "loops": bool(rows.loops)}
    return Model(*rules, directed=rows.directed, schedule="single" if ways[1:] else None, **options)


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Result, Sequence[HistoryFit]):
    """The fits of several models, as a sequence with the least AIC first.

    Attributes
    ----------
    baseline : HistoryFit
        That of uniform attachment, with the history's own kinds of event.
    """

    _fits: tuple[HistoryFit, ...]
    baseline: HistoryFit

    def __len__(self) -> int:
        return len(self._fits)

    def __getitem__(self, index: Any) -> Any:
        return self._fits[index]

    def __iter__(self) -> Iterator[HistoryFit]:
        return iter(self._fits)

    @property
    def _named(self) -> list[tuple[str, HistoryFit]]:
        fits = [(repr(fit.family)[len("Model(") : -1], fit) for fit in self]
        return sorted([*fits, ("uniform attachment", self.baseline)], key=lambda row: row[1].aic)

    def _sections(self) -> list[str | Table]:
        named, rows = self._named, []
        for name, fit in named:
            estimate = fit._estimate
            values = ", ".join(f"{key} = {value:.3g}" for key, value in fit.values.items())
            unmade = sum(estimate.likelihood.unmade.values()) + estimate.score.unmade
            unmade += estimate.score.weightless
            gaps = fit.aic - named[0][1].aic, self.baseline.aic - fit.aic
            rows.append((name, values, *(f"{gap:,.1f}" for gap in gaps), f"{unmade:,}"))
        header = "model", "values", "AIC − least", "gain on uniform", "events not made"
        best = self[0]
        sections: list[str | Table] = [f"Ranking on a history of {best._history.describe()}"]
        sections += [Table(rows, header), *best.notes[:1]]
        if math.isinf(self[-1].aic):
            sections.append("A model that gives no weight to a site that was chosen has no chance.")
        return [*sections, f"For the best model: {best.gamma}"]

    def _data(self) -> Mapping[str, object]:
        names = "family", "values", "log_likelihood", "aic"
        *fits, baseline = ({n: getattr(fit, n) for n in names} for fit in (*self, self.baseline))
        return {"fits": fits, "baseline": baseline, "gamma": self[0].gamma}

    def _draw(self, ax: "Axes") -> None:
        named = [(name, fit) for name, fit in self._named if math.isfinite(fit.aic)]
        ax.barh(range(len(named)), [self.baseline.aic - fit.aic for _, fit in named])
        labels = [name.replace("), ", "),\n").replace("$", r"\$") for name, _ in named]
        ax.set_yticks(range(len(named)), labels, fontsize="small")
        ax.invert_yaxis()
        ax.set(xlabel="gain in AIC on uniform attachment")
