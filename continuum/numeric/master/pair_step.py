"""Advance the pair table by one span.

    ∂E/∂t = (A + Aᵀ) E − cut(k,k′) E + new links,     and the reverse for the unlinked pairs.

The closure is that a site changes degree as any site of that degree does, whoever its partner is.
An end of a link loses only through its other k − 1 links.
"""

from collections.abc import Callable

import numpy as np

from continuum.numeric.grids.degrees import scattered
from continuum.numeric.master.jumps import NO_SOURCE, advanced, jumps_of
from continuum.numeric.master.pair_kernels import before_moving, raised
from continuum.numeric.master.pairs import PairTable
from continuum.numeric.master.state import Hazards, Outcome
from continuum.numeric.rates import Kind
from continuum.support.arguments import Floats


class PairStep:
    """What the events of a span do to the pairs, at the rates of the table's present state.

    Attributes
    ----------
    cut : array (node, node)
        The hazard of a link.
    targets : array (node)
        The sites that newborn ones link to, by their degree afterwards.
    newborn_ends : array (node)
        The link ends of a newborn site, by its degree.
    offspring : list of two arrays (node)
        For each flow, the ends that a site gains, and the law of the degree at their far end.
    turned : list of two arrays (node, node) and (node)
        For each move by a link weight, the hazard that the far end of a link moves, and the law
        of the degree where it arrives.
    """

    def __init__(self, table: PairTable, hazards: Hazards, theta: float) -> None:
        self._table, self.theta, self.death = table, theta, hazards.death
        size = len(table.nodes)
        # The pairs that are linked, by their degrees before and after, and the new unlinked ones.
        self.cut, self._taken, self._made, self._strangers = np.zeros((4, size, size))
        self.offspring: list[tuple[Floats, Floats]] = []
        self.turned: list[tuple[Floats, Floats]] = []
        self.targets, self.newborn_ends = np.zeros((2, size))
        self._births = sum(x.turn.count for x in hazards.outcomes if x.turn.event.links)
        add = {Kind.BIRTH: self._birth, Kind.LINK: self._link, Kind.CUT: self._cut}
        add |= {Kind.MOVE: self._move, Kind.DEATH: lambda outcome: None}
        for outcome in hazards.outcomes:
            add[outcome.turn.event.kind](outcome)
        self._gain, self._per_end = table.per_site(hazards.gain), table.per_end(hazards.loss)
        self.of_ends = self.jumps_of_ends(self._per_end[:, None])

    def advance(self, linked: Floats, unlinked: Floats) -> None:
        """Store in the table what becomes of the pairs that the span started with."""
        table, dying = self._table, 2 * self.death
        of_sites = self._jumps((self._per_end * table.nodes)[:, None], table.sites)
        closing, opened = self._taken / (table.unlinked + 1e-300), self._strangers
        if table.simple:
            opened = opened + self.cut * table.linked
        table.store(
            self.carried(linked, self.cut + dying, self._made, self._both(self.of_ends)),
            self.carried(unlinked, table.simple * closing + dying, opened, self._both(of_sites)),
        )

    def jumps_of_ends(self, per_end: Floats) -> Floats:
        """Return the jumps of the end of a link, a row for each column of losses per end."""
        others = np.maximum(self._table.nodes - 1, 0)[:, None]
        return self._jumps(per_end * others, self._table.ends)

    def carried(
        self, pairs: Floats, hazard: Floats, source: Floats, move: Callable[[Floats], Floats]
    ) -> Floats:
        """Return pairs after the span: their sites move, between two halves of all else."""
        kept, later = hazard.flatten(), np.array(source, order="C")
        rows = (-1, hazard.size)
        moving = before_moving(pairs.reshape(rows), kept, later.reshape(rows), self.theta)
        moved = move(moving.reshape(pairs.shape))
        np.maximum(moved, 0, out=moved)
        moved *= kept.reshape(hazard.shape)
        later += moved
        return later

    def _both(self, jumps: Floats) -> Callable[[Floats], Floats]:
        def move_rows(pairs: Floats) -> Floats:
            rows = np.ascontiguousarray(pairs)[:, None]
            return advanced(rows, jumps, self.theta, 0.0, NO_SOURCE)[:, 0]

        return lambda pairs: move_rows(move_rows(pairs).T)

    def _jumps(self, loss: Floats, counts: Floats) -> Floats:
        gain, counts = (x[:, None, None].repeat(loss.shape[1], 2) for x in (self._gain, counts))
        jumps = jumps_of(self._table.nodes, 0.0, gain, loss, counts, self.theta)
        return jumps.reshape(*jumps.shape[:2], -1, 1)

    def _raised(self, counts: Floats) -> Floats:
        flat = np.ascontiguousarray(counts).reshape(len(counts), -1)
        return raised(flat, self._table.nodes).reshape(counts.shape)

    def _birth(self, outcome: Outcome) -> None:
        table, count, links = self._table, outcome.turn.count, outcome.turn.links
        newborn, ends = (
            scattered([table.nodes], [links.numbers], links.chances * each)[:, 0]
            for each in (1, links.numbers)
        )
        self.newborn_ends += ends * (count / (self._births + 1e-300))
        far, others = ends / max(links.mean, 1e-300), count * table.sites
        for gained in outcome.gains:
            chosen = table.totals(gained)
            others = np.maximum(others - table.simple * chosen, 0)
            targets = self._raised(chosen)
            self.targets += targets
            _add_pairs(self._made, targets, far)
            self.offspring.append((gained, far))
        _add_pairs(self._strangers, others, newborn)

    def _link(self, outcome: Outcome) -> None:
        ends, pairs = [self._table.totals(gained) for gained in outcome.gains], outcome.made
        laws = [end / max(end.sum(), 1e-300) for end in ends]
        if pairs is None:
            pairs = outcome.turn.count * _both_orders(self._table.drawn(*laws))
        self._taken += pairs
        self._made += self._raised(self._raised(pairs).T)
        self.offspring += zip(outcome.gains, map(self._raised, laws[::-1]), strict=True)

    def _cut(self, outcome: Outcome) -> None:
        uniform = outcome.turn.count / max(self._table.state.links, 1e-300)
        self.cut += uniform if outcome.hazard is None else outcome.hazard

    def _move(self, outcome: Outcome) -> None:
        table, (gained,), (loss,), pairs = self._table, outcome.gains, outcome.losses, outcome.made
        hazard, anchors = (
            table.end_hazard(loss, outcome.hazard),
            table.anchors(loss, outcome.hazard),
        )
        if pairs is None:
            pairs = np.outer(table.totals(gained), anchors)
        self.cut += _both_orders(hazard)
        self._taken += _both_orders(pairs)
        self._made += _both_orders(self._raised(pairs))
        self.offspring.append((gained, anchors))
        if outcome.hazard is not None:
            arrivals = self._raised(table.totals(gained))
            self.turned.append((hazard.T, arrivals / max(arrivals.sum(), 1e-300)))


def _add_pairs(pairs: Floats, partners: Floats, newborn: Floats) -> None:
    """Add the pairs of newborn sites, which mostly lie on a few nodes, in both orders."""
    size = np.flatnonzero(newborn).max(initial=0) + 1
    added = np.outer(newborn[:size], partners)
    pairs[:size] += added
    pairs[:, :size] += added.T


def _both_orders(pairs: Floats) -> Floats:
    return pairs + pairs.T
