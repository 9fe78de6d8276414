"""The values at which a likelihood is greatest, and their intervals."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product

import numpy as np
from scipy.special import ndtri, stdtrit

from continuum.model import Model
from continuum.support.arguments import Floats
from continuum.support.errors import ModelError
from continuum_validation.histories.choices import Score
from continuum_validation.histories.counts import ByPeriods
from continuum_validation.histories.likelihood import Likelihood, Term
from continuum_validation.histories.maximum import Maximum, derivatives, maximise, profile_limit
from continuum_validation.histories.replay import Replay
from continuum_validation.histories.weights import Infeasible, Values

_STARTS = 0.7, 0.2, -0.3, 3.0, 0.02, -0.02, 30.0, -3.0, 1e3, 1e5
_NUDGE = 0.02  # standard errors
_LONG, _EARLY_SHARE = 50_000, 0.08  # rows
_MOST_STARTS, _MOST_TRIED = 300, 12


def _total(scores: Iterable[Score]) -> Score:
    return Score(*map(sum, zip(*scores, strict=True)))


def _is_possible(score: Score) -> bool:
    return score.log > -math.inf and not score.weightless


class Surface:
    """The sum of some terms as a function of their parameters. No term is computed twice."""

    _PENALTY = 1e3  # for an event that cannot happen; more than ln of the least float

    def __init__(self, terms: Iterable[Term]) -> None:
        self.terms = tuple(terms)
        self.names = tuple(sorted({name for term in self.terms for name in term.parameters}))
        self._known: dict[tuple[Term, tuple[float, ...]], Score] = {}

    def _score(self, term: Term, values: Values) -> Score:
        key = term, tuple(values[name] for name in term.parameters)
        if key not in self._known:
            try:
                self._known[key] = term.score(dict(zip(term.parameters, key[1], strict=True)))
            except Infeasible:
                self._known[key] = Score(-math.inf)
        return self._known[key]

    def score(self, point: Floats) -> Score:
        values = dict(zip(self.names, point.tolist(), strict=True))
        return _total(self._score(term, values) for term in self.terms)

    def __call__(self, point: Floats) -> float:
        log, weightless, unmade, doubtful = self.score(point)
        return log - self._PENALTY * (weightless + unmade + doubtful)


def independent(terms: Iterable[Term]) -> list[list[Term]]:
    """Return the terms in groups that share no parameter."""
    groups: list[list[Term]] = []
    for term in terms:
        names = set(term.parameters)
        linked = [g for g in groups if any(names.intersection(other.parameters) for other in g)]
        groups = [group for group in groups if group not in linked]
        groups.append([*(other for group in linked for other in group), term])
    return groups


@dataclass(frozen=True, eq=False)
class Peak:
    """The maximum of a group of terms."""

    surface: Surface
    best: Maximum

    @classmethod
    def of(cls, surface: Surface, near: Values) -> "Peak":
        start = np.array([near.get(name, math.nan) for name in surface.names])
        if np.isnan(start).any() or not _is_possible(surface.score(start)):
            start = _start(surface)
        best = maximise(surface, start)
        for index in np.flatnonzero(best.flat):  # a plateau, as of min(k, K) below K = 1
            trials = [np.where(np.arange(len(start)) == index, x, best.point) for x in _STARTS]
            if surface(trial := max(trials, key=surface)) > best.height:
                best = maximise(surface, trial)
        return cls(surface, best)

    @property
    def values(self) -> dict[str, float]:
        return dict(zip(self.surface.names, self.best.point.tolist(), strict=True))

    def interval(self, name: str, level: float, widening: float) -> tuple[float, float]:
        index, share = self.surface.names.index(name), (1 + level) / 2
        sigmas = float(ndtri(share)) * widening
        if (scatter := self._scatter) and name in scatter[0]:
            sigmas = float(stdtrit(scatter[1], share)) * scatter[0][name]
        low, high = (profile_limit(self.surface, self.best, index, s * sigmas) for s in (-1, 1))
        return low, high

    @cached_property
    def _scatter(self) -> tuple[dict[str, float], float] | None:
        """The factors by which the scatter between periods rescales errors, and its freedom."""
        best, names = self.best, self.surface.names
        rough = [term for term in self.surface.terms if isinstance(term, ByPeriods)]
        if not rough or best.information is None or best.covariance is None:
            return None

        def by_period(point: Floats) -> Floats:
            values = dict(zip(names, point.tolist(), strict=True))
            return np.sum([term.by_period(values)[0] for term in rough], axis=0)  # type: ignore[no-any-return]

        own = {name for term in rough for name in term.parameters}
        point, steps, tally = best.point, best.steps, rough[0].tally
        # A stamp may cut a step in two. That moves events between neighbouring periods without
        # changing their total, so the scores are summed over a sliding window.
        periods = len(tally.births)
        window = 1 + 2 * (periods >= 24)
        spare = periods - window * len(own)
        roots, axes = np.linalg.eigh(best.covariance)
        try:
            found = derivatives(lambda x: by_period(x).sum(), point, steps)
            shifts = _NUDGE * (axes * np.sqrt(roots.clip(0, 1e4))).T
            falls = [
                2 * by_period(point) - by_period(point + s) - by_period(point - s) for s in shifts
            ]
        except Infeasible:
            return None
        if found is None or spare < 4:
            return None
        rises = [by_period(point + shift) - by_period(point - shift) for shift in np.diag(steps)]
        scores = np.array([np.convolve(rise, np.ones(window)) for rise in rises])
        # The fit bends towards each window by its leverage, and so hides that much of its scatter.
        leverages = np.convolve(np.sum(falls, axis=0) / _NUDGE**2, np.ones(window)).clip(0, 0.9)
        scores /= 2 * steps[:, None] * np.sqrt(window * (1 - leverages))
        # Counts that never vary still leave the total open by about one event.
        spread = scores @ scores.T + found[1] / tally.births.sum()
        variances = np.diag(
            best.covariance @ (best.information - found[1] + spread) @ best.covariance
        )
        factors = np.sqrt(np.maximum(variances / np.diag(best.covariance), 1e-12))
        return {name: float(factors[names.index(name)]) for name in own}, spare / (
            1 + (window - 1) / 2
        )


def _start(surface: Surface) -> Floats:
    """Return a point at which every event is possible, or else the best of those tried."""
    size = len(surface.names)
    ranks = islice(product(range(len(_STARTS)), repeat=size), 10**5)
    alike = [(rank,) * size for rank in range(len(_STARTS))]
    alone = [(0,) * at + (rank,) + (0,) * (size - at - 1) for rank in (8, 9) for at in range(size)]
    order = [*alike[:2], *alone, *sorted(ranks, key=sum)[:_MOST_STARTS], *alike]
    tried = []
    for point in (np.take(_STARTS, rank) for rank in order if size):
        log, weightless, _, doubtful = surface.score(point)
        if log > -math.inf:
            tried.append(point)
            if not weightless + doubtful or len(tried) == _MOST_TRIED:
                break
    if size and not tried:
        raise ModelError(
            f"at every value of {', '.join(surface.names)} that was tried, a rate or a weight is "
            "negative or not finite somewhere in this history; shift the weight, as in k + 1"
        )
    return max(tried, key=surface) if size else np.empty(0)


@dataclass(frozen=True, eq=False)
class Estimate:
    """A likelihood at its maximum."""

    likelihood: Likelihood
    peaks: tuple[Peak, ...]
    unscheduled: int  # steps whose counts the model's own schedule cannot draw

    @classmethod
    def of(cls, model: Model, replay: Replay) -> "Estimate":
        likelihood = Likelihood.of(model, replay)
        peaks = _peaks(likelihood.terms, _early_values(likelihood))
        values = _values(model, peaks)
        if weights := likelihood.end_weights(values):
            likelihood = replace(likelihood, replay=Replay(replay.events, replay.wait, weights))
        terms, unscheduled = list(likelihood.terms), 0
        for rough, exact in zip(likelihood.counting, likelihood.exact_counting, strict=False):
            peak = Peak.of(Surface([exact, *likelihood.gauge]), values)
            excess = peak.surface.score(peak.best.point).unmade - _unmade(rough, values)
            if excess > 0 or (model.schedule == "even" and exact.parameters):
                unscheduled += excess * (model.schedule != "even")
            else:
                terms[terms.index(rough)] = exact
                values |= peak.values
        peaks = _peaks(terms, values, peaks)
        if _bound(model, _values(model, peaks)) is None:
            peaks = _peaks([*terms, _Allowed(model)], {})
        likelihood.require_visible(_values(model, peaks))
        return cls(likelihood, peaks, unscheduled)

    @cached_property
    def values(self) -> dict[str, float]:
        return _values(self.likelihood.model, self.peaks)

    @cached_property
    def model(self) -> Model:
        model = _bound(self.likelihood.model, self.values)
        assert model is not None
        return model

    @cached_property
    def score(self) -> Score:
        return _total(peak.surface.score(peak.best.point) for peak in self.peaks)

    @property
    def by_periods(self) -> bool:
        """Whether some estimate rests on the counts by periods."""
        terms = (term for peak in self.peaks for term in peak.surface.terms)
        return any(isinstance(term, ByPeriods) and term.parameters for term in terms)

    def interval(self, name: str, level: float) -> tuple[float, float]:
        peak = next((peak for peak in self.peaks if name in peak.surface.names), None)
        if peak is None or not peak.best.converged:
            return -math.inf, math.inf
        return peak.interval(name, level, self.likelihood.replay.widening)


def _early_values(likelihood: Likelihood) -> dict[str, float]:
    """Return the values that the first choices of a long history settle, to start from."""
    if len(likelihood.replay.changes) < _LONG or not likelihood.model.parameters:
        return {}
    peaks = _peaks(replace(likelihood, share=_EARLY_SHARE).terms, {})
    settled = (p for p in peaks if p.best.information is not None and not p.best.flat.any())
    return {name: value for peak in settled for name, value in peak.values.items()}


def _peaks(terms: Iterable[Term], near: Values, known: Iterable[Peak] = ()) -> tuple[Peak, ...]:
    done = {peak.surface.terms: peak for peak in known}
    peaks = tuple(
        done.get(tuple(group)) or Peak.of(Surface(group), near) for group in independent(terms)
    )
    if any(peak.best.height == -math.inf for peak in peaks):
        raise ModelError(
            "a weight of the model is negative or not finite at a degree or an age that this "
            "history has; shift it, as in k + 1, or bound it with max(..., 0)"
        )
    return peaks


def _values(model: Model, peaks: Iterable[Peak]) -> dict[str, float]:
    """Return the best values. One on which no event of the history bears is left at a start."""
    found = {name: value for peak in peaks for name, value in peak.values.items()}
    return {name: found.get(name, 1.0) for name in model.parameters}


def _unmade(term: Term, values: Values) -> int:
    return term.score(values).unmade


def _bound(model: Model, values: Values) -> Model | None:
    try:
        return model.bind(**{name: float(f"{value:.9g}") for name, value in values.items()})
    except ModelError:
        return None


class _Allowed:
    """A term that keeps to values at which the model is possible beyond this history as well."""

    def __init__(self, model: Model) -> None:
        self.model, self.parameters = model, model.parameters

    def score(self, values: Values) -> Score:
        return Score(-math.inf if _bound(self.model, values) is None else 0)
