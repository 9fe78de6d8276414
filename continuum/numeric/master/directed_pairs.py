"""The open pairs of a directed simple graph, by the source's and the target's degree.

The closure is that a source of out-degree a and a target of in-degree b are linked with the odds
x_a y_b, the form of largest entropy. The factors are fitted so that every site holds its link ends.
"""

import numpy as np

from continuum.numeric.master.draws import CAPPED, LEAST, summing_to
from continuum.numeric.master.pairs import TRACE
from continuum.numeric.master.state import MidpointState
from continuum.support.arguments import Floats

_ENDS = "k_out", "k_in"
_SWEEPS = 3
_WIDEST_ODDS = 1e12


class DirectedPairs:
    """The open pairs of the state that was last matched, with the axes (source, target).

    `uniform_links` counts those that were linked so far without weight, for want of others.
    """

    def __init__(self, loops: bool) -> None:
        self._loops, self.uniform_links = loops, 0.0
        self._factors = [np.ones(1), np.ones(1)]

    def match(self, state: MidpointState) -> None:
        """Fit the odds of a link to the degrees of the sites, from those of the last fit."""
        self._state, partners = state, max(state.sites - 1 + self._loops, 1e-9)
        self._sites = [state.sites_by(field) + TRACE for field in _ENDS]
        filled = [np.clip(state.degrees[field] / partners, 1e-30, 1 - 1e-12) for field in _ENDS]
        factors = self._factors = [
            np.append(old, np.full(len(new), old[-1]))[: len(new)]
            for old, new in zip(self._factors, filled, strict=True)
        ]
        for near, far in [(0, 1), (1, 0)] * _SWEEPS:
            unlinked = 1 / (1 + np.outer(factors[near], factors[far]))
            linked_per_factor = unlinked @ (self._sites[far] * factors[far])
            odds = filled[near] / (1 - filled[near])
            fitted = odds * (unlinked @ self._sites[far]) / linked_per_factor
            factors[near] = fitted.clip(1 / _WIDEST_ODDS**2, _WIDEST_ODDS)
        pairs = np.outer(*self._sites) * (partners / state.sites)
        self.unlinked = pairs / (1 + np.outer(*factors))
        self._room = max(partners * state.sites - state.links, 0)

    def new_links(
        self, shares: list[Floats], count: float, theta: float
    ) -> tuple[float, list[Floats]]:
        """Return the events that find a pair, and a site's gain as a source and as a target."""
        means = [self._mean(own, end) for end, own in enumerate(shares)]
        weights, pool = np.maximum(np.outer(*means), LEAST), self.unlinked / (1 - theta)
        count = min(count, self._room / (1 - theta))
        made = pool * summing_to(pool, weights, float(count), CAPPED)
        self.uniform_links += float(made[weights <= LEAST].sum())
        return count, [
            self._by_site(shares[end], made.sum(axis=1 - end) / means[end], end) for end in (0, 1)
        ]

    def moved_ends(self, shares: Floats, sources: Floats) -> tuple[float, Floats]:
        """Return the chance that links of these sources find a new target, and a site's gain."""
        state, weights = self._state, self._mean(shares, 1)
        sources = sources * np.clip(state.sites - 1 + self._loops - state.degrees["k_out"], 0, 1)
        wanted = self.unlinked * weights
        taken = (sources / (wanted.sum(axis=1) + 1e-300)) @ wanted
        return float(sources.sum()), self._by_site(shares, taken / weights, 1)

    def _mean(self, shares: Floats, end: int) -> Floats:
        """Return the mean share on each node of one end, also on those that hold no site."""
        state, field = self._state, _ENDS[end]
        counts = state.counts + TRACE / state.counts.size
        return np.maximum(state.summed(counts * shares, field) / state.summed(counts, field), LEAST)

    def _by_site(self, shares: Floats, taken_per_share: Floats, end: int) -> Floats:
        per_site = self._state.by_cell(taken_per_share / self._sites[end], _ENDS[end])
        return np.asarray(np.maximum(shares, LEAST) * per_site)
