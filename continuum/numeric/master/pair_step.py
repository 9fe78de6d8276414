"""Advance the pair table by one span.

    ∂E/∂t = (A + Aᵀ) E − cut(k,k′) E + new links,     and the reverse for the unlinked pairs.

The closure is that a site changes degree as any site of that degree does, whoever its partner is.
An end of a link loses only through its other k − 1 links.
"""

from collections.abc import Callable

import numpy as np

from continuum.numeric.grids.degrees import placed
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
    offspring : list of two arrays (node)
        For each flow, the ends that a site gains, and the law of the degree at their far end.
    """

    def __init__(self, table: PairTable, hazards: Hazards, theta: float) -> None:
        self._table, self.theta, self.death = table, theta, hazards.death
        size = len(table.nodes)
        # The pairs that are linked, by their degrees before and after, and the new unlinked ones.
        self.cut, self._taken, self._made, self._strangers = np.zeros((4, size, size))
        self.offspring: list[tuple[Floats, Floats]] = []
        self.targets = np.zeros(size)
        add = {Kind.BIRTH: self._birth, Kind.LINK: self._link, Kind.CUT: self._cut}
        add |= {Kind.MOVE: self._move, Kind.DEATH: lambda outcome: None}
        for outcome in hazards.outcomes:
            add[outcome.event.kind](outcome)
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
        start, kept, rest = before_moving(pairs, hazard, source, self.theta)
        return np.asarray(np.maximum(move(start), 0) * kept + rest)

    def _both(self, jumps: Floats) -> Callable[[Floats], Floats]:
        def move(pairs: Floats) -> Floats:
            for _ in range(2):
                turned = np.ascontiguousarray(pairs.T)[:, None]
                pairs = advanced(turned, jumps, self.theta, 0.0, NO_SOURCE)[:, 0]
            return pairs

        return move

    def _jumps(self, loss: Floats, counts: Floats) -> Floats:
        gain, counts = (x[:, None, None].repeat(loss.shape[1], 2) for x in (self._gain, counts))
        jumps = jumps_of(self._table.nodes, 0.0, gain, loss, counts, self.theta)
        return jumps.reshape(*jumps.shape[:2], -1, 1)

    def _raised(self, counts: Floats) -> Floats:
        flat = np.ascontiguousarray(counts).reshape(len(counts), -1)
        return raised(flat, self._table.nodes).reshape(counts.shape)

    def _birth(self, outcome: Outcome) -> None:
        table = self._table
        newborn = placed(table.nodes, min(outcome.event.birth_degree, table.state.sites))[:, 0]
        others = outcome.count * table.sites
        for gained in outcome.gains:
            chosen = table.totals(gained)
            others = np.maximum(others - table.simple * chosen, 0)
            targets = self._raised(chosen)
            self.targets += targets
            _add_pairs(self._made, targets, newborn)
            self.offspring.append((gained, newborn))
        _add_pairs(self._strangers, others, newborn)

    def _link(self, outcome: Outcome) -> None:
        ends, pairs = [self._table.totals(gained) for gained in outcome.gains], outcome.pairs
        laws = [end / max(end.sum(), 1e-300) for end in ends]
        if pairs is None:
            pairs = outcome.count * _both_orders(np.outer(*laws))
        self._taken += pairs
        self._made += self._raised(self._raised(pairs).T)
        self.offspring += zip(outcome.gains, map(self._raised, laws[::-1]), strict=True)

    def _cut(self, outcome: Outcome) -> None:
        uniform = 2 * outcome.count / max(self._table.state.ends, 1e-300)
        self.cut += uniform if outcome.pairs is None else outcome.pairs

    def _move(self, outcome: Outcome) -> None:
        assert outcome.loss is not None
        table, (gained,), pairs = self._table, outcome.gains, outcome.pairs
        per_end, anchors = table.per_end(outcome.loss), table.anchors(outcome.loss)
        if pairs is None:
            pairs = np.outer(table.totals(gained), anchors)
        self.cut += np.add.outer(per_end, per_end)
        self._taken += _both_orders(pairs)
        self._made += _both_orders(self._raised(pairs))
        self.offspring.append((gained, anchors))


def _add_pairs(pairs: Floats, partners: Floats, newborn: Floats) -> None:
    """Add the pairs of newborn sites, which lie on two nodes at most, in both orders."""
    for node in np.flatnonzero(newborn).tolist():
        pairs[node] += newborn[node] * partners
        pairs[:, node] += newborn[node] * partners


def _both_orders(pairs: Floats) -> Floats:
    return pairs + pairs.T
