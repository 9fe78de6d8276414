"""A model fitted to a history by maximum likelihood."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from continuum.model import Model, evaluate, require_model
from continuum.support.arguments import counted, one_of, real_number
from continuum.support.errors import ModelError
from continuum.support.results import Table
from continuum_validation.histories import ties
from continuum_validation.histories.estimate import Estimate
from continuum_validation.histories.exponent import PredictedExponent, predict
from continuum_validation.histories.likelihood import rules_by_kind
from continuum_validation.histories.order_test import OrderTest, order_test, sentences
from continuum_validation.histories.passes.codes import GROW, LINK
from continuum_validation.histories.record import History
from continuum_validation.histories.replay import Replay
from continuum_validation.histories.sorting import ANY
from continuum_validation.verdicts import Judged, Verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_PARAMETERS = 12


def replay_for(history: History, models: Sequence[Model]) -> Replay:
    """Return one replay on which all the models can be fitted, or say why there is none."""
    rows = history._rows
    for model in map(require_model, models):
        require_directions(history, model)
        if len(model.parameters) > _MOST_PARAMETERS:
            raise ModelError(f"a fit to a history takes at most {_MOST_PARAMETERS} free parameters")
        rules_by_kind(model, rows)
    replay = history._replay(models)
    events = replay.events
    if len(events.bounds) < 3:
        raise ties.too_coarse("nothing happens after the initial network")
    if events.sorting.most == ANY and events.tied.any() and all(m.links_old_sites for m in models):
        # A newcomer gains about half as many links in its own stamp as in the next.
        mistaken = history._habits.own_links.later_links / 2 * np.mean(events.tied)
        if np.any(events.kinds == LINK) and mistaken > math.sqrt(len(rows.changes)) / 2:
            raise ties.too_coarse(
                "they do not tell a newcomer's own links from those that it gains soon after, "
                "unless the model gives every newcomer the number of links that it has in the data"
            )
    return replay


def require_directions(history: History, model: Model) -> None:
    """Refuse a model unless it has directions just if the history has."""
    if model.directed != history.directed:
        raise ModelError(
            f"the model's links have {'' if model.directed else 'no '}directions, unlike the "
            f"history's; read it with history(..., directed={model.directed}), or change the model"
        )


def require_simple(history: History, models: Sequence[Model]) -> None:
    """Refuse repeated links that none of the models can make."""
    repeated = history._rows.repeated
    if repeated and not any(model.multilinks for model in models):
        raise ModelError(
            f"the history has {counted(repeated, 'repeated link')}, which the model forbids; "
            "keep the first link of each pair with merge=True (--merge), or set multilinks=True"
        )


def fit_history(history: History, model: Model, alpha: float = 1e-3) -> "HistoryFit":
    """Return the fit of a model to the events of a history."""
    replay = replay_for(history, [model])
    require_simple(history, [model])
    return HistoryFit(model, alpha, history, Estimate.of(model, replay))


@dataclass(frozen=True, eq=False, repr=False)
class HistoryFit(Judged):
    """A model at the values that make a history likeliest.

    The intervals, the verdict and the exponent are computed when they are first asked for.

    Attributes
    ----------
    family : Model
        The model as it was given.
    """

    family: Model
    alpha: float
    _history: History
    _estimate: Estimate
    _intervals: dict[tuple[str, float], tuple[float, float]] = field(default_factory=dict)

    @property
    def values(self) -> Mapping[str, float]:
        """The estimate of each free parameter."""
        return self._estimate.values

    @property
    def model(self) -> Model:
        """The model with these values."""
        return self._estimate.model

    @property
    def log_likelihood(self) -> float:
        """ln of the chance of the history, given its initial network."""
        return self._estimate.likelihood.log_chance(self._estimate.score)

    @property
    def aic(self) -> float:
        """Akaike's criterion: twice the free parameters, less twice the log-likelihood."""
        return 2 * self._free - 2 * self.log_likelihood

    @property
    def converged(self) -> bool:
        """Whether the search came to rest. If not, no interval has a limit."""
        return all(peak.best.converged for peak in self._estimate.peaks)

    def interval(self, name: str, level: float = 0.95) -> tuple[float, float]:
        """Return the values at which the profile likelihood allows a parameter, at some level.

        An end is infinite, or the edge of the possible values, if the history sets no limit there.
        """
        key = one_of("parameter", name, self.values), real_number("level", level, 0.5, 1 - 1e-6)
        if key not in self._intervals:
            self._intervals[key] = self._estimate.interval(*key)
        return self._intervals[key]

    @property
    def undetermined(self) -> tuple[str, ...]:
        """The parameters for which the history sets no limit on some side."""
        return tuple(name for name in self.values if not np.isfinite(self.interval(name)).all())

    @property
    def verdict(self) -> Verdict:
        """On the fitted model, from the order of events. `check` tests the last network too."""
        return self._test.verdict(self.alpha) if self.converged else "inconclusive"

    @property
    def p_value(self) -> float:
        """That of the verdict. It is 0 if the model cannot make some event."""
        return self._test.p_value

    @property
    def hint(self) -> str:
        """What departs from the model, or why the verdict is open. Empty if it agrees."""
        if not self.converged:
            return "The search did not converge; give some of the parameters a value."
        if self.verdict == "inconclusive":
            return "Nothing differs, but these events could not even tell the weight 1 from k."
        return sentences(self._test.findings(self.alpha)) if self.verdict == "disagrees" else ""

    @cached_property
    def gamma(self) -> PredictedExponent:
        """The exponent that the fitted rules give at the data's size, and the measured one.

        It has `.predicted`, `.measured`, that one's `.error`, and the least degree used, `.k_min`.
        """
        return predict(self.model, self._history.at())

    @property
    def notes(self) -> tuple[str, ...]:
        """Where the likelihood is not that of every event."""
        replay, notes = self._estimate.likelihood.replay, []
        if replay.events.tied.any():
            notes.append(
                f"Some events share a time, so the weights rest on {replay.used:,} of the "
                f"{len(replay.events.kinds):,} rows: those that chose a site of an earlier stamp."
            )
        if replay.widening > 1.05:
            notes.append(
                f"The stamps are so coarse that the intervals are {replay.widening:.1f} times as "
                "wide, to hold the bias of the unknown order."
            )
        if self._estimate.by_periods:
            notes.append("The intervals of rates allow for their scatter between periods.")
        return tuple(notes)

    @property
    def _free(self) -> int:
        return len(self.values) - len(self._estimate.likelihood.gauge)

    @cached_property
    def _test(self) -> OrderTest:
        open_schedule = self.family.declared_schedule is None
        return order_test(self._estimate, self._history._void, open_schedule)

    def _sections(self) -> list[str | Table]:
        found = ", ".join(
            f"{name} undetermined" if name in self.undetermined else f"{name} = {value:.4g}"
            for name, value in self.values.items()
        )
        rows = [
            (name, *(f"{number:.5g}" for number in (value, *self.interval(name))))
            for name, value in self.values.items()
        ]
        facts = [("model", repr(self.family)), ("read", self._history.describe())]
        facts += [("log-likelihood", f"{self.log_likelihood:.2f}"), ("AIC", f"{self.aic:.2f}")]
        verdict = (
            f"Order of events: {self.verdict} (p = {self.p_value:.3g}, alpha = {self.alpha:g})"
        )
        return [
            f"Fit to a history: {found or 'no free parameter'}",
            *[Table(rows, ("parameter", "estimate", "95% from", "to"))] * bool(rows),
            Table(facts),
            *self.notes,
            f"{verdict}. {self.hint}".strip(),
            str(self.gamma),
        ]

    def _data(self) -> Mapping[str, object]:
        names = (
            *("family", "model", "values", "log_likelihood", "aic", "converged", "undetermined"),
            *("verdict", "p_value", "hint", "notes", "gamma"),
        )
        intervals = {name: self.interval(name) for name in self.values}
        return {name: getattr(self, name) for name in names} | {"intervals": intervals}

    def _draw(self, ax: "Axes") -> None:
        """Draw the newcomers' kernel, and the fitted weight if it is one of that degree alone."""
        rules = rules_by_kind(self.model, self._history._rows)
        end = None if GROW in rules else "source"
        kernel, (weight,) = self._history.kernel(end=end), rules[min(rules)].site_weights
        kernel._draw(ax)
        if set(map(str, weight.free_symbols)) <= {kernel.of}:
            k, hits = kernel.degrees[kernel.hits > 0], kernel.hits[kernel.hits > 0]
            fitted = evaluate(weight, **{kernel.of: k})
            with np.errstate(all="ignore"):
                ratios = np.log(kernel.weights[kernel.hits > 0] / fitted)
            scale = np.exp(np.average(ratios[fitted > 0], weights=hits[fitted > 0]))
            ax.plot(k + (k[0] == 0), scale * fitted, "C1", label="fitted weight")
            ax.legend()
