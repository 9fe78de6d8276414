"""n(s,s′,t) from the master equation: the links between the sites born at s and at s′.

The younger site chose the older with the chance that the master equation gave it then. What is
added and removed later is followed between classes of births. Each class gains the link ends that
its sites gain, from the pairs that are still open, and loses those that it holds beyond its degree.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from continuum.model import Model
from continuum.numeric.coordinates import Coordinates
from continuum.numeric.grids.cohorts import ladder
from continuum.numeric.master.history import CohortHistory, Recorder
from continuum.numeric.master.pair_kernels import fitted
from continuum.numeric.master.resolution import Resolution
from continuum.numeric.master.stepper import Stepper
from continuum.numeric.rates import Kind
from continuum.support.arguments import Floats

_MOST_CLASSES = 300


@dataclass(frozen=True, eq=False)
class LinkChances:
    """The mean number of links between two sites, as a function of s, s′ and t."""

    coordinates: Coordinates
    t: int
    fineness: float
    degrees: CohortHistory
    _tables: dict[float, "ClassLinks"] = field(default_factory=dict)

    @property
    def model(self) -> Model:
        return self.coordinates.model

    def __call__(self, s: Floats, s2: Floats, t: Floats) -> Floats:
        older, younger = np.maximum(np.sort([s, s2], axis=0), 1)
        n, sizes = self.at_birth(older, younger), np.ceil(t)
        if self.coordinates.rates.has(Kind.LINK, Kind.CUT):
            for size in np.unique(sizes).tolist():
                if size not in self._tables:
                    self._tables[size] = ClassLinks(self, size)
                here = sizes == size
                n[here] = self._tables[size].later(n[here], older[here], younger[here])
        return (
            n if self.model.multilinks else np.minimum(n, 1 + (older == younger) * self.model.loops)
        )

    def at_birth(self, older: Floats, younger: Floats) -> Floats:
        """Return the links that two sites have when the younger is born, or at the start."""
        start, rules, n = self.model.start, self.gains(Kind.BIRTH), np.zeros(older.shape)
        period = self.coordinates.rates.period
        turns = (np.ceil(younger) - start.sites - 1) % period
        for turn, gains in enumerate(rules):
            if gains and (own := (younger > start.sites) & (turns == turn % period)).any():
                before = np.maximum(np.maximum(younger[own] - 1, older[own]), start.sites)
                n[own] += gains[0](older[own], before) / before
        initial = younger <= start.sites
        n[initial] = start.links_between(np.ceil(older[initial]) - 1, np.ceil(younger[initial]) - 1)
        return n

    def gains(self, kind: Kind) -> list[list[CohortHistory]]:
        """Return, by rule of a kind and by flow, t times the ends that a site gains in a step.

        For new links between old sites, the mean square of their sum follows.
        """
        events = self.coordinates.rates.events
        return [own for event, own in zip(events, self._gains, strict=True) if event.kind is kind]

    @cached_property
    def _gains(self) -> list[list[CohortHistory]]:
        run = Stepper(self.coordinates, self.t, self.fineness)
        network, events = run.network, run.rates.events
        counts = [len(event.gains) + (event.kind is Kind.LINK) for event in events]
        recorders = [[Recorder(network, self.t) for _ in range(count)] for count in counts]

        def record(index: int) -> None:
            if recorders[index] and recorders[index][0].is_due():
                turn = run.turn(index, self.t, 1)
                hazards = run.closure.hazards([replace(turn, count=1.0)], run.now(), 0.0)
                gains = [float(network.born) * turn.count * x for x in hazards.outcomes[0].gains]
                for recorder, values in zip(
                    recorders[index], [*gains, np.sum(gains, axis=0) ** 2], strict=False
                ):
                    recorder.record(network.by_cohort(values))

        for firing in run:
            for index in firing:
                record(index)
        for index in range(len(events)):
            record(index)
        return [[recorder.history for recorder in own] for own in recorders]


class ClassLinks:
    """The ordered pairs of linked sites by their classes, after t births.

    The classes are those of the initial sites, and then runs of births. `kept` is the share of the
    first links that is left, and `added` holds the later ones.
    """

    def __init__(self, chances: LinkChances, t: float) -> None:
        coordinates, model, start = chances.coordinates, chances.model, chances.model.start
        self._chances, self._simple, rates = chances, not model.multilinks, coordinates.rates
        self._rules, self._columns = (
            rates.period,
            chances.degrees.snapshots[0].column_of,
        )
        width = Resolution.of(coordinates, chances.t, chances.fineness).width
        width = max(width / 3, math.log(t) / _MOST_CLASSES)
        edges, self._first = start.sites + ladder(t - start.sites, width), self._columns.max() + 1
        self.sites = np.append(np.bincount(self._columns), np.diff(edges))
        # Any site of an initial class stands for it.
        initial = np.unique(self._columns, return_index=True)[1] + 1
        self.births = np.append(initial, (edges[:-1] + 1 + edges[1:]) / 2)
        self.pairs = np.outer(self.sites, self.sites) + (2 * model.loops - 1) * np.diag(self.sites)
        self.links, self.added = np.zeros((2, *self.pairs.shape))
        self.kept = np.ones_like(self.pairs)
        ends = self._columns[np.array(start.links, dtype=np.int64).reshape(-1, 2)]
        np.add.at(self.links, (ends.ravel(), ends[:, ::-1].ravel()), 1)
        for new, end in enumerate(edges[1:].tolist(), self._first):
            self._seen = slice(new + 1), slice(new + 1)
            born = self.births[new]
            self._add_class(new, float(np.mean(coordinates.at_birth(born, born - 1))))
            odds, gained = self._new_links(new)
            held = self.sites[: new + 1] * self._mean(chances.degrees, new + 1, end)
            if rates.has(Kind.CUT):
                self._link(odds, gained / 2)
                self._cut(self.links[self._seen].sum(axis=1) + gained / 2 - held)
                self._link(odds, gained / 2)
            else:
                self._link(odds, held - self.links[self._seen].sum(axis=1))

    def later(self, at_birth: Floats, older: Floats, younger: Floats) -> Floats:
        """Return the links of pairs that had so many at birth."""
        places = self._place(older), self._place(younger)
        added = self.added / np.maximum(self.pairs, 1e-300)
        if len(added) > 1:  # a class of one site has no pairs of its own
            beside = np.append(np.diagonal(added, 1), added[-1, -2])
            np.fill_diagonal(added, np.where(self.pairs.diagonal() > 0, added.diagonal(), beside))
        return at_birth * _in_triangles(self.kept, *places) + _in_triangles(added, *places)

    def _mean(self, values: Callable[[Floats, Floats], Floats], count: int, t: float) -> Floats:
        """Return values at t in the first classes, whose sites come from all Grow rules alike."""
        mixed = (np.arange(count) >= self._first) & (self.sites[:count] >= self._rules)
        shifts = np.arange(self._rules)[:, None] - (self._rules - 1) // 2
        s = np.minimum(self.births[:count] + shifts * mixed, t)
        return np.asarray(values(s.ravel(), np.full(s.size, t)).reshape(s.shape).mean(axis=0))

    def _add_class(self, new: int, degree: float) -> None:
        size = self.sites[new]
        turns = range(self._rules if size >= self._rules else 1)
        chosen = [self._mean(self._chances.at_birth, new, self.births[new] + x) for x in turns]
        self.links[new, :new] = np.mean(chosen, axis=0) * self.sites[:new] * size
        self.links[:new, new] = self.links[new, :new]
        self.links[new, new] = 2 * max(size * degree - self.links[new].sum(), 0) * (size > 1)

    def _new_links(self, new: int) -> tuple[Floats, Floats]:
        """Return the odds of a link while a class is born, and the ends that each class gains."""
        t, steps = self.births[new] - 1, self.sites[new] / self._rules
        odds, gained = np.zeros((new + 1, new + 1)), np.zeros(new + 1)
        unlinked = 1 - np.minimum(self.links[self._seen] / np.maximum(self.pairs[self._seen], 1), 1)
        for gains in self._chances.gains(Kind.LINK):
            near, far, squares = (self._mean(gain, new + 1, t) for gain in gains)
            weights = np.outer(near, far) * steps / t / max(self.sites[: new + 1] @ far, 1e-300)
            if self._simple:
                # The pairs that are still open are mostly those whose sites gain less than others.
                variances = np.clip(squares / ((near + far) ** 2 + 1e-300) - 1, 0, 2)
                weights *= np.maximum(unlinked, 1e-3) ** np.add.outer(variances, variances)
            odds += weights + weights.T
            gained += (near + far) * steps / t * self.sites[: new + 1]
        gained[-1] *= (1 - 1 / self.sites[new]) / 2
        return odds, gained

    def _link(self, odds: Floats, ends: Floats) -> None:
        if odds.any():
            pool = np.maximum(self.pairs[self._seen] - self._simple * self.links[self._seen], 0)
            ends = np.maximum(ends, 0)
            made = pool * np.outer(ends > 1e-9, ends > 1e-9)
            if not self._simple or ends.sum() < made.sum() * (1 - 1e-9) or not made.any():
                made = fitted(odds, pool, ends, self._simple, _sweeps(len(ends)))[0]
            self.added[self._seen] += made
            self.links[self._seen] += made

    def _cut(self, ends: Floats) -> None:
        pool, ends = self.links[self._seen] + 1e-30, np.maximum(ends, 0)
        hazards = np.sqrt(ends / pool.sum(axis=1))
        cut, left = fitted(np.outer(hazards, hazards), pool, ends, True, _sweeps(len(ends)))
        for table in self.links, self.added, self.kept:
            table[self._seen] *= left / (cut + left)

    def _place(self, s: Floats) -> Floats:
        """Return the class of each site, with a fraction for one between two later classes."""
        initial = len(self._columns)
        places = self._columns[np.minimum(np.ceil(s), initial).astype(np.int64) - 1].astype(float)
        if (later := s > initial).any():
            classes = np.arange(self._first, len(self.births))
            places[later] = np.interp(np.log(s[later]), np.log(self.births[classes]), classes)
        return places


def _sweeps(classes: int) -> int:
    """Return more sweeps for a small table, which may be nearly full and then settles slowly."""
    return 8 + 2000 // classes**2


def _in_triangles(table: Floats, x: Floats, y: Floats) -> Floats:
    """Interpolate a symmetric table on triangles, none of which crosses the kink at x = y.

    Power laws are interpolated in logarithms, and cells that hold next to nothing as they are.
    """
    row, column = low = np.array([x, y]).astype(np.int64)
    down, right = x - row, y - column
    below, beside = np.minimum(low + 1, len(table) - 1)
    side = np.where(down > right, table[below, column], table[row, beside])
    corners = np.array([table[row, column], side, table[below, beside]])
    shares = np.array([1 - np.fmax(down, right), np.abs(down - right), np.fmin(down, right)])
    smooth = corners.min(axis=0) > 1e-3 * corners.max(axis=0)
    geometric, linear = np.prod(corners**shares, axis=0), (corners * shares).sum(axis=0)
    return np.asarray(np.where(smooth, geometric, linear))
