"""Tests of a model against the order of events, from its likelihood.

Each test tilts one rule's weight by a factor that the model does not have, and asks how much
likelier the history becomes. Under the model the root of twice that gain is a standard normal
number, since each event is a fresh draw given the past.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import ndtr, ndtri, ndtri_exp, stdtr
from sympy import Symbol

from continuum.support.arguments import Floats
from continuum.support.errors import Unsupported
from continuum_validation.histories import counts
from continuum_validation.histories.choices import Chooser, PairChooser, TargetChooser, Tilts
from continuum_validation.histories.detours import Triads
from continuum_validation.histories.estimate import Estimate
from continuum_validation.histories.likelihood import EVENT_NAMES
from continuum_validation.histories.passes.codes import GROW, GROW_IN, LINK, STRAY, UNLINK
from continuum_validation.histories.rates import LEAST_PERIODS, line_through
from continuum_validation.histories.sorting import SMALL_START
from continuum_validation.histories.weights import Values, WeightTable, tabled_ages
from continuum_validation.verdicts import Verdict

_Tilt: TypeAlias = Callable[[float], Tilts]

_TRIADS = Symbol("chance of a triad")  # no parameter can have this name
_WAYS = "more", "less"
_YOUTH = 8  # births
_STEP = 0.02
_LEAST_INFORMATION = 0.5  # below it a score is too far from normal
_LEAST_EVENTS = 50
# Age is costly to sum over unlinked pairs, so with many stamps its tests take the first events.
_MANY_STAMPS, _AGED_PAIRS = 1000, 10**5
_POWER_SIGMAS = 1.28  # nine times in ten
_LISTED = 3


class Departure(NamedTuple):
    """One test: its normal score, and what a high and a low score mean."""

    score: float
    high: str
    low: str

    def __str__(self) -> str:
        return f"{self.high if self.score > 0 else self.low} ({abs(self.score):.1f} σ)"


@dataclass(frozen=True)
class OrderTest:
    """The tests of a history, and what in it the model cannot make."""

    departures: tuple[Departure, ...]
    faults: tuple[str, ...]
    information: float  # on the exponent of the degree, over all rules

    @property
    def p_value(self) -> float:
        """The chance that the farthest of so many scores lies so far."""
        if self.faults:
            return 0.0
        tails = [2 * float(ndtr(-abs(test.score))) for test in self.departures]
        least = min(tails, default=1.0)
        return -math.expm1(len(tails) * math.log1p(-least)) if least < 1 else 1.0

    def least_tilt(self, alpha: float) -> float:
        """Return the error in the exponent of the degree that is caught nine times in ten."""
        needed = _POWER_SIGMAS - float(ndtri(alpha / 2 / max(len(self.departures), 1)))
        return needed / math.sqrt(self.information) if self.information > 0 else math.inf

    def verdict(self, alpha: float) -> Verdict:
        if self.p_value <= alpha:
            return "disagrees"
        return "agrees" if self.least_tilt(alpha) < 1 else "inconclusive"

    def findings(self, alpha: float) -> list[str]:
        """Return what departs from the model, the worst first."""
        bound = -float(ndtri(alpha / 2 / max(len(self.departures), 1))) - 0.2
        ranked = sorted(self.departures, key=lambda test: -abs(test.score))
        return [*self.faults, *(str(test) for test in ranked[:_LISTED] if abs(test.score) > bound)]


def sentences(findings: list[str]) -> str:
    return " ".join(f"{finding[0].upper()}{finding[1:]}." for finding in findings)


def order_test(estimate: Estimate, void: int, any_schedule: bool) -> OrderTest:
    """Test a history against a model at its best values. `void` removals had no link to remove."""
    likelihood, values = estimate.likelihood, estimate.values
    departures, information = list(_of_counts(estimate)), 0.0
    for kind, chooser in likelihood.choosers.items():
        if kind in likelihood.rules and chooser.weights:
            found, own = _of_choices(chooser, kind, values)
            widening = likelihood.replay.widening
            departures += [test._replace(score=test.score / widening) for test in found]
            information += own / widening**2
    events = likelihood.replay.events
    impossible = {
        "links between new sites": np.count_nonzero(events.kinds == STRAY),
        "removals of absent links": void,
        "repeated links": events.rows.repeated * (not likelihood.model.multilinks),
        **likelihood.unmade,
        "newcomers with another number or direction of links": estimate.score.unmade,
        "choices of a site whose weight is 0": estimate.score.weightless,
        f"steps whose number of events the schedule {likelihood.model.schedule!r} does not draw": (
            0 if any_schedule else estimate.unscheduled
        ),
    }
    faults = [f"{name} ({number:,})" for name, number in impossible.items() if number]
    listed = (f"the model cannot make the history's {', '.join(faults)}",) * bool(faults)
    return OrderTest(tuple(departures), listed, information)


def _of_choices(chooser: Chooser, kind: int, values: Values) -> tuple[list[Departure], float]:
    """Return the tests of one rule's choices, and their information on the degree's exponent."""
    found, information, events = [], 0.0, EVENT_NAMES[kind]
    logs = chooser.logs(values)
    if chooser.choices.replay.events.rows.sites > 5 * SMALL_START:
        logs[chooser.choices.clock < SMALL_START] = np.nan  # these may be links of the data's start
    possible = np.isfinite(logs)
    for index, (sites, tilt, tilted) in enumerate(_tilts(chooser, kind)):

        def gains(strength: float, tilt: _Tilt = tilt, tilted: Chooser = tilted) -> Floats:
            events = np.flatnonzero(possible[: len(tilted.choices)])
            return tilted.logs(values, tilt(strength))[events] - logs[events]

        try:
            up, down = gains(_STEP), gains(-_STEP)
        except Unsupported:
            continue
        slopes, curvatures = (up - down) / (2 * _STEP), -(up + down) / _STEP**2
        if (own := float(curvatures.sum())) > _LEAST_INFORMATION:
            score = _root_of_gain(gains, float(slopes.sum()), own)
            ways = (f"the {events} choose {sites} {how} often than the model" for how in _WAYS)
            found.append(Departure(score, *ways))
            if not index:
                information = own
                found += _drift(slopes, curvatures, events)
    if type(chooser) is TargetChooser:
        found += _triangles(chooser, values, logs)
    return found, information


def _tilts(chooser: Chooser, kind: int) -> Iterator[tuple[str, _Tilt, Chooser]]:
    """Yield the sites that each tilt favours, the tilt, and the choices that it is tried on.

    The first is a power of the degree.
    """
    choices, directed = chooser.choices, chooser.model.directed
    replay = choices.replay
    flat = WeightTable(replay.by_state(1.0))

    def by_degree(logs: Floats, side: int | None, strength: float) -> Tilts:
        tilt = WeightTable(replay.by_state(np.exp(strength * logs)))
        return [tilt if side in (None, end) else flat for end in range(2)]

    def by_age(logs: Floats, strength: float) -> Tilts:
        return [WeightTable(flat.table, np.exp(strength * logs))] * 2

    own = {GROW: ["k_in"], GROW_IN: ["k_out"], LINK: ["k_out", "k_in"]} if directed else {}
    for end, name in enumerate(own.get(kind, ["k"])):
        side = end if directed and kind == LINK else None
        k, noun = replay.degrees[name], "sites" if side is None else ("sources", "targets")[side]
        met = replay.by_state(k)[choices.states if side is None else choices.states[:, side]]
        low, high = (int(q) for q in np.quantile(met, [0.05, 0.75], method="lower"))
        shapes = {
            f"of high {name}": np.log(k + 1),
            f"with {name} ≤ {low}": k <= low,
            f"with {name} far above {high}": np.log(np.maximum(k / (high + 1), 1)),
        }
        for other in {"k_in": ["k_out"], "k_out": ["k_in"]}.get(name, ()):
            shapes[f"of high {other}"] = np.log(replay.degrees[other] + 1)
        for words, logs in shapes.items():
            yield f"{noun} {words}", partial(by_degree, logs, side), chooser
    if kind == LINK and not chooser.model.multilinks and len(replay.events.tied) > _MANY_STAMPS:
        early = choices.earliest(min(_AGED_PAIRS / len(choices), 1))
        chooser = PairChooser(early, chooser.model, *chooser.weights)
    if kind != UNLINK:
        ages = tabled_ages(choices).clip(1)
        yield "old sites", partial(by_age, np.log(ages)), chooser
        yield "the youngest sites", partial(by_age, np.exp(-ages / _YOUTH)), chooser


def _root_of_gain(gains: Callable[[float], Floats], slope: float, information: float) -> float:
    """Return the signed root of the likelihood ratio, which is nearer normal than the score."""
    score = slope / math.sqrt(information)
    if abs(score) < 1.5 or (information > 1e3 and not 2.5 < abs(score) < 10):
        return score
    strengths = np.clip(slope / information * np.array([1, 0.8, 0.5, 0.25]), -8, 8)
    gain = 0.0
    for strength in strengths:  # Newton's step overshoots where few events count
        if (found := float(gains(strength).sum())) < gain > 0:
            break
        gain = max(gain, found)
    return math.copysign(math.sqrt(2 * gain), score)


def _triangles(chooser: TargetChooser, values: Values, logs: Floats) -> list[Departure]:
    """Test for triads. A mean of likelihood ratios exceeds 1/p with a chance of at most p."""
    choices, model = chooser.choices, chooser.model
    if len(choices) == len(choices.sites) or not Triads.suits(choices, model):
        return []
    triads, possible = Triads(choices, model, chooser.weights[0], _TRIADS), np.isfinite(logs)
    try:
        gains = [
            (triads.logs({**values, _TRIADS.name: chance})[possible] - logs[possible]).sum()
            for chance in (0.002, 0.02, 0.2)
        ]
    except Unsupported:
        return []
    ratio = max(float(np.logaddexp.reduce(gains)) - math.log(len(gains)), 0)
    words = "a newcomer's targets are linked to each other more often than in the model"
    return [Departure(-float(ndtri_exp(-ratio - math.log(2))), words, words)]


def _drift(slopes: Floats, curvatures: Floats, events: str) -> list[Departure]:
    """Compare the tilt by degree that each half of the events asks for."""
    halves = [[part.sum() for part in np.array_split(values, 2)] for values in (slopes, curvatures)]
    (early, late), (first, second) = halves
    if min(first, second) < _LEAST_EVENTS:
        return []
    score = (late / second - early / first) / math.sqrt(1 / first + 1 / second)
    words = (
        f"the pull of the degree on the {events} {how} with time" for how in ("grows", "fades")
    )
    return [Departure(float(score), *words)]


def _of_counts(estimate: Estimate) -> Iterator[Departure]:
    """Test the mean and the trend of each rate, against their own scatter between periods."""
    likelihood = estimate.likelihood
    tally, newcomers = likelihood.tally, likelihood.counting[0]
    assert isinstance(newcomers, counts.PeriodNewcomers)
    series = [(EVENT_NAMES[GROW], tally.links, tally.newcomers, newcomers.links)] * newcomers.varies
    for kind, rule in likelihood.rules.items():
        if kind not in (GROW, GROW_IN):
            size = max(int(rule.mean_links), 1)
            series.append((EVENT_NAMES[kind], tally.events[kind], tally.births, rule.rate * size))
    middles, periods = (tally.born[1:] + tally.born[:-1]) / 2, len(tally.births)
    for name, found, births, amount in series if periods >= 2 * LEAST_PERIODS else ():
        expected = newcomers.per_birth(amount, estimate.values) * births
        if max(expected.sum(), found.sum()) < _LEAST_EVENTS:
            continue
        excess = line_through(found - expected, births, middles)
        # The data may begin and end within a step.
        error = math.hypot(excess.error, 2 * (1 + expected.sum() / births.sum()) / births.sum())
        tail = float(stdtr(periods - 1, -abs(excess.value) / error))
        total = f"the history has {found.sum():,} {name}"
        words = (
            f"{total}, {how} than the model's {expected.sum():,.0f}" for how in ("more", "fewer")
        )
        yield Departure(_normal(tail, excess.value), *words)
        words = (f"the rate of {name} {how} against the model's" for how in ("rises", "falls"))
        yield Departure(_normal(excess.p_value / 2, excess.trend), *words)


def _normal(tail: float, sign: float) -> float:
    return math.copysign(float(ndtri(max(tail, 1e-300))), sign)
