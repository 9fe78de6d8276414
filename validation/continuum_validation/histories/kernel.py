"""The attachment kernel: a weight for each class of degrees, by maximum likelihood.

An event chooses the class b with the chance w(b) N(b) / Σ w N, where N counts the legal moves. The
counts are summed over periods in which the history grows by 3%.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from continuum.model.model import degree_name
from continuum.support.arguments import Floats, Integers, one_of
from continuum.support.errors import ModelError
from continuum.support.results import Result, Table
from continuum_validation.histories.likelihood import EVENT_NAMES
from continuum_validation.histories.passes.codes import GROW, GROW_IN, LINK, UNLINK
from continuum_validation.histories.passes.exposures import pair_exposures, site_exposures
from continuum_validation.histories.replay import Choices, Replay

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RULES = {"Grow": GROW, "AddLinks": LINK, "RemoveLinks": UNLINK}
_CLASSES = np.unique(np.r_[0, np.rint(1.3 ** np.arange(85))])  # the least degree of each
_PERIOD = 0.03
_SIGMAS = 1.959964
_SHOWN_ROWS = 12


class _Table(NamedTuple):
    """Events by period and class. A site alone counts as a pair whose second class is 1."""

    exposures: Floats  # the legal moves; shape (period, class, class)
    events: Floats  # by period
    hits: Floats  # by class, for the first side and then the second
    log_degrees: Floats  # the mean over those hits; 0 for the degree 0
    paired: bool  # whether both sides have one kernel


def measure_kernel(replay: Replay, rule: str, end: str | None, of: str | None) -> "Kernel":
    """Return the kernel of a rule's events in a replay."""
    kind, rows = RULES[one_of("rule", rule, RULES)], replay.events.rows
    if end is not None and not rows.directed:
        raise ModelError(f"end={end!r} needs a directed history; give directed=True")
    side = ("source", "target").index(one_of("end", end or "target", ("source", "target")))
    names = ["k_out", "k_in"] if rows.directed else ["k", "k"]
    names[side] = degree_name(of or names[side], rows.directed)
    if kind == GROW and not side:
        kind = GROW_IN
    if replay.events.tied.any() and (guides := _guides(replay)):
        replay = Replay(replay.events, replay.wait, guides)
    choices = replay.choices(kind)
    if not len(choices):
        raise ModelError(f"the history has no {EVENT_NAMES[kind]} that chose among known sites")
    title = EVENT_NAMES[kind] + f", at the {('source', 'target')[side]}" * rows.directed
    return _kernel(_table(choices, kind, names, side), title, names[side], replay.widening)


def _guides(replay: Replay) -> dict[tuple[int, int], "partial[Floats]"]:
    """Return each kind's kernel from a random order, to guide a better one, if kinds compete."""
    rows = replay.events.rows
    guides: dict[tuple[int, int], partial[Floats]] = {}
    names = ["k_out", "k_in"] if rows.directed else ["k", "k"]
    present = {kind: replay.choices(kind) for kind in (GROW, GROW_IN, LINK, UNLINK)}
    present = {kind: choices for kind, choices in present.items() if len(choices)}

    def weight(kernel: "Kernel", k_in: Floats, k_out: Floats) -> Floats:
        degrees = {"k": k_in + k_out, "k_in": k_in, "k_out": k_out}[kernel.of]
        return np.asarray(np.interp(degrees, kernel.degrees, kernel.weights))

    for kind, choices in present.items() if len(present) > 1 else ():
        for side in {GROW: (1,), GROW_IN: (0,)}.get(kind, (0, 1)):
            if side and (kind, 0) in guides and not rows.directed:
                guides[kind, 1] = guides[kind, 0]
            else:
                kernel = _kernel(_table(choices, kind, names, side), "", names[side])
                guides[kind, side] = partial(weight, kernel)
    return guides


def _table(choices: Choices, kind: int, names: list[str], side: int) -> _Table:
    """Count the legal moves and the hits, with the wanted side first."""
    replay, rows = choices.replay, choices.replay.events.rows
    degrees = np.column_stack([replay.by_state(replay.degrees[name]) for name in names])
    classes = np.searchsorted(_CLASSES, degrees, "right").astype(np.int32)
    classes[0], size = 0, max(int(classes.max()) + 1, 2)
    marks = np.exp(_PERIOD * np.arange(np.log(len(replay.changes) + 1) / _PERIOD + 2))
    events = np.diff(np.searchsorted(choices.at, marks.astype(np.int64)))
    events = events[events > 0]
    periods, draws = np.repeat(np.arange(len(events)), events), np.diff(choices.starts)
    simple = rows.copies is None
    if kind in (GROW, GROW_IN):
        own, exposures = classes[:, side].copy(), np.zeros((len(events), size))
        site_exposures(replay.before, replay.after, own, choices.at, draws, periods, exposures)
        if simple and draws.max() > 1:  # a target is out of half of its newcomer's other draws
            cells = choices.by_pick(periods) * size + own[choices.states[:, 0]]
            taken = np.bincount(cells, choices.by_pick(draws - 1) / 2, exposures.size)
            exposures -= taken.reshape(exposures.shape)
        exposures = np.stack([0 * exposures, exposures], axis=2)
        ends = [(choices.states[:, 0], side)]
    else:
        both, exposures = float(not rows.directed), np.zeros((len(events), size, size))
        shares = [1.0, -(not rows.loops), -simple, -simple * both]
        firsts = np.r_[0, np.cumsum(np.bincount(replay.edges.ravel()))]
        pair_exposures(
            *(replay.edges, replay.changes, replay.after),
            *(firsts, classes, np.array([0, 0, 1, both] if kind == UNLINK else shares, float)),
            *(choices.at, periods, exposures),
        )
        exposures = exposures.transpose(0, 2, 1) if side else exposures
        ends = [(choices.states[:, end], end) for end in (side, 1 - side)]
    exposures[:, 0], exposures[:, :, 0] = 0, 0
    hits, logs = np.zeros((2, sum(exposures.shape[1:])))
    hits[size + 1] = len(choices.sites) * (len(ends) == 1)
    paired = len(ends) == 2 and not rows.directed
    for place, (states, end) in enumerate(ends):
        by_state, cells = np.bincount(states, minlength=replay.states), classes[:, end]
        cells = cells + size * place * (not paired)
        hits += np.bincount(cells, by_state, len(hits))
        logs += np.bincount(cells, by_state * np.log(degrees[:, end].clip(1)), len(hits))
    counted = np.bincount(periods, draws).astype(float)
    return _Table(exposures.clip(0), counted, hits, logs / np.maximum(hits, 1), paired)


def _maximised(table: _Table, design: Floats, start: Floats) -> tuple[Floats, Floats]:
    """Return the best coefficients of ln w = design · coefficients, and their covariance.

    Classes without hits have no weight. A common factor is free, and the covariance leaves it out.
    """
    exposures, events, hits, _, paired = table
    size = exposures.shape[1]
    sides = np.vstack([np.eye(size, len(hits))] * 2) if paired else np.eye(len(hits))
    present, both = sides @ hits > 0, sides @ design

    def weighed(coefficients: Floats) -> tuple[float, Floats, Floats, Floats]:
        weights = np.exp(both @ coefficients) * present
        first = exposures @ weights[size:] * weights[:size]
        totals = first.sum(axis=1)
        return hits @ design @ coefficients - events @ np.log(totals), weights, first, totals

    best, (height, weights, first, totals) = start, weighed(start)
    for _ in range(100):
        second = weights[:size] @ exposures * weights[size:]
        shares = np.hstack([first, second]) / totals[:, None]
        pairs = np.tensordot(events / totals, exposures, 1) * np.outer(*np.split(weights, [size]))
        information = np.diag(events @ shares) - shares.T * events @ shares
        information[:size, size:] += pairs
        information[size:, :size] += pairs.T
        covariance = np.linalg.pinv(both.T @ information @ both, 1e-12, hermitian=True)
        gradient = hits @ design - events @ shares @ both
        step = covariance @ gradient
        if step @ gradient < 1e-6:
            break
        step /= max(1, abs(both @ step).max() / 3)
        while (trial := weighed(best + step))[0] < height - 1e-6 and abs(step).max() > 1e-9:
            step /= 2
        best, (height, weights, first, totals) = best + step, trial
    return best, covariance


def _kernel(table: _Table, title: str, of: str, widening: float = 1) -> "Kernel":
    size, hits = table.exposures.shape[1], table.hits
    hit, cells = np.flatnonzero(hits), np.eye(len(hits))
    own, others = hit[hit < size], cells[:, hit[hit >= size]]
    # The power law leaves the degree 0 free, and is a good start for the free weights.
    power = np.column_stack([table.log_degrees * (np.arange(len(hits)) < size), cells[1], others])
    line, spread = _maximised(table, power, np.zeros(power.shape[1]))
    logs, covariance = _maximised(table, cells[:, hit], (power @ line)[hit])
    centring = np.eye(len(own), len(hit))
    centring[:, : len(own)] -= hits[own] / hits[own].sum()
    errors = widening * np.sqrt(np.diag(centring @ covariance @ centring.T).clip(0))
    unit = logs[np.argmax(own > 1)]
    weights = np.zeros(len(hits))
    weights[hit] = np.exp(logs - unit * (hit < size))
    partner = weights[:size] if table.paired else weights[size:]
    offered = table.exposures @ partner
    expected = table.events / (offered @ weights[:size]) @ offered * (1 + table.paired)
    shown = np.flatnonzero((hits[:size] > 0) | (expected > 1e-9))
    low, high = np.zeros(size), -np.log(0.025) / np.maximum(expected, 1e-300)  # for no hits
    for band, sign in (low, -1), (high, 1):
        band[own] = weights[own] * np.exp(np.minimum(sign * _SIGMAS * errors, 50))
    least, most = _CLASSES[shown - 1], _CLASSES[shown] - 1
    degrees = np.where(
        hits[shown] * least > 0, np.exp(table.log_degrees[shown]), (least + most) / 2
    )
    determined = np.count_nonzero(own > 1) > 1 and spread[0, 0] > 0
    return Kernel(
        *(degrees.round(9), weights[shown], low[shown], high[shown], hits[shown].astype(np.int64)),
        *(
            (float(line[0]), widening * float(np.sqrt(spread[0, 0])))
            if determined
            else (np.nan, np.nan)
        ),
        *(of, title),
    )


@dataclass(frozen=True, eq=False, repr=False)
class Kernel(Result):
    """The weight of a site against its degree. From 6 on, degrees share classes about 30% wide.

    Attributes
    ----------
    degrees : ndarray
        The typical degree of each class.
    weights : ndarray
        Up to a common factor, which makes it 1 at the least positive degree that was chosen.
    low, high : ndarray
        The 95% band of each weight, against the mean of all.
    hits : ndarray
        How often a site of the class was chosen.
    exponent, error : float
        The a of the best power law k^a over k ≥ 1, and its standard error.
    of : {"k", "k_in", "k_out"}
    """

    degrees: Floats
    weights: Floats
    low: Floats
    high: Floats
    hits: Integers
    exponent: float
    error: float
    of: str
    _title: str

    @property
    def _power_law(self) -> str:
        return f"{self.of}^({self.exponent:.3f} ± {self.error:.3f})"

    def _sections(self) -> list[str | Table]:
        columns = zip(self.degrees, self.weights, self.low, self.high, self.hits, strict=True)
        rows = [(*(f"{float(f'{x:.3g}'):g}" for x in row[:4]), f"{row[4]:,}") for row in columns]
        rows = rows[:2] + rows[2 :: -(-len(rows) // _SHOWN_ROWS)]
        law = "" if np.isnan(self.exponent) else f"; the best power law is {self._power_law}"
        return [
            f"The kernel of the {self._title}{law}",
            Table(rows, (self.of, "weight", "95% from", "to", "times chosen")),
        ]

    def _data(self) -> Mapping[str, object]:
        names = ("of", "degrees", "weights", "low", "high", "hits", "exponent", "error")
        return {name: getattr(self, name) for name in names}

    @property
    def _has_zero(self) -> bool:
        return bool(self.hits[0] > 0 and self.degrees[0] == 0)

    def _draw(self, ax: "Axes", shift: int = 0) -> None:
        shift |= self._has_zero  # 0 has no place on a logarithmic axis
        hit = self.hits > 0
        k, weights = self.degrees[hit], self.weights[hit]
        (points,) = ax.loglog(k + shift, weights, "o", markersize=4, label=self._title)
        colour = points.get_color()
        ax.fill_between(k + shift, self.low[hit], self.high[hit], color=colour, alpha=0.2, lw=0)
        if not np.isnan(self.exponent):
            residuals = np.log(weights[k > 0] / k[k > 0] ** self.exponent)
            line = (
                np.exp(np.average(residuals, weights=self.hits[hit][k > 0]))
                * k[k > 0] ** self.exponent
            )
            ax.plot(k[k > 0] + shift, line, "--", color=colour, lw=1, label=self._power_law)
        ax.set(xlabel=f"degree {self.of}" + " + 1" * shift, ylabel="weight, with its 95% band")
        ax.legend()
