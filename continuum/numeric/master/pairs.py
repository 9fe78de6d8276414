"""The links between sites of degree k and k′: a table that closes two kinds of event.

A new link in a simple graph needs the pairs that are still open, and removal by a link weight needs
the degrees of a site's neighbours. The table holds the odds of a link, which vary smoothly, so it
needs few nodes. Before each use it is scaled until the sites of degree k hold k link ends each.

With the end weights w and w̃, c events link each open pair with the chance
min(1, λ (w(k) w̃(k′) + w̃(k) w(k′))), where λ makes them c links in all. Removal by a link weight
takes from the linked pairs in the same way. The pairs know neither age nor fitness.
"""

import numpy as np

from continuum.model import Model
from continuum.numeric.formula import Formula
from continuum.numeric.grids.degrees import degree_nodes, placed
from continuum.numeric.master.draws import CAPPED, LEAST, summing_to
from continuum.numeric.master.pair_kernels import fitted, gathered, site_pairs, spread
from continuum.numeric.master.resolution import Resolution
from continuum.numeric.master.state import MidpointState
from continuum.support.arguments import Floats

# So many sites are on a node that has none, so that its row still says what one would find there.
TRACE = 1e-30
_WIDEST_LOG = 150
_SWEEPS = 3


class PairTable:
    """Ordered pairs of sites, `linked` and `unlinked`, for the state that was last matched.

    A loop counts as two ordered pairs of a site with itself. Where links may repeat, `linked`
    counts the links, and every pair stays in `unlinked`. `uniform_links` counts those that were
    made so far between sites without weight, for want of others.
    """

    def __init__(self, model: Model, grids: Resolution) -> None:
        self.simple, self._loops = not model.multilinks, float(model.loops)
        self._own = 2.0 * model.loops if self.simple else 1.0
        self._all_nodes = degree_nodes(grids.pair_degrees, grids.pair_spacing)
        self.uniform_links = 0.0
        self._link_weights: dict[Formula, Floats] = {}
        degrees, degree_of = np.unique(model.start.degrees, return_inverse=True)
        self.nodes = self._all_nodes[: self._all_nodes.searchsorted(degrees[-1]) + 2]
        ends = degree_of[np.array(model.start.links, dtype=np.int64).reshape(-1, 2)]
        links, hats = np.zeros((len(degrees), len(degrees))), placed(self.nodes, degrees)
        np.add.at(links, (ends[:, 0], ends[:, 1]), 1)
        self.linked = hats @ (links + links.T) @ hats.T
        pairs = site_pairs(hats @ np.bincount(degree_of) + TRACE, self._own)
        self.store(self.linked + TRACE * pairs, np.maximum(pairs - self.simple * self.linked, 0))

    def store(self, linked: Floats, unlinked: Floats) -> None:
        """Keep the odds of these tables."""
        self._odds = (linked + linked.T) / (unlinked + unlinked.T + 1e-200)

    def complete(self) -> None:
        """Link every pair."""
        self._odds = np.full_like(self._odds, np.inf)

    def reach(self, degree: float) -> None:
        """Extend the nodes up to a degree."""
        if degree > self.nodes[-1]:
            self.nodes = self._all_nodes[: self._all_nodes.searchsorted(degree) + 1]
            last = np.minimum(np.arange(len(self.nodes)), len(self._odds) - 1)
            self._odds = self._odds[np.ix_(last, last)]

    def match(self, state: MidpointState) -> None:
        """Bring the table into line with the numbers of sites."""
        self.state = state
        self._places = np.interp(state.nodes, self.nodes, np.arange(len(self.nodes)))
        self.sites = self._gathered(state.by_degree) + TRACE
        self.ends = self._gathered(state.by_degree * state.nodes) + TRACE * self.nodes
        pairs = site_pairs(self.sites, self._own)
        odds = self._odds
        if not self.simple:  # where hardly a site is, rounding may leave more links than ends
            odds = np.minimum(odds, np.minimum.outer(self.ends, self.ends) / pairs)
        self.linked, self.unlinked = fitted(odds, pairs, self.ends, self.simple, _SWEEPS)
        self._room = np.maximum(state.sites - 1 + self._own - state.nodes, 0)

    def new_links(
        self, shares: list[Floats], count: float, theta: float
    ) -> tuple[float, Floats, list[Floats]]:
        """Return the events that find a pair, the pairs linked, and a site's gain as each end."""
        near, far = map(self._mean, shares)
        weights = np.outer(near, far)
        np.maximum(weights, LEAST, out=weights)
        either = weights + weights.T
        count = min(count, float(self._room @ self.state.by_degree) / 2 / (1 - theta))
        made = summing_to(self.unlinked, either, 2.0 * count * (1 - theta), CAPPED)
        made *= self.unlinked
        made /= 1 - theta
        if either.min() <= 2 * LEAST:
            self.uniform_links += float(made[either <= 2 * LEAST].sum()) / 2
        as_near = np.multiply(np.divide(weights, either, out=weights), made, out=weights)
        taken = as_near.sum(axis=1), as_near.sum(axis=0)
        return count, made, list(map(self._by_site, shares, (near, far), taken))

    def drawn(self, near: Floats, far: Floats) -> Floats:
        """Return the law of a link that may repeat another, from those of its ends."""
        pairs = np.outer(near / self.sites, far / self.sites) * site_pairs(self.sites, self._loops)
        return np.asarray(pairs / max(pairs.sum(), 1e-300))

    def moved_ends(self, shares: Floats, anchors: Floats) -> tuple[float, Floats, Floats]:
        """Return the chance that a loose end finds a site, the pairs linked, and a site's gain."""
        free = self._gathered(self.state.by_degree * np.minimum(self._room, 1)) / self.sites
        anchors = anchors * free
        weights = self._mean(shares)
        wanted = self.unlinked * weights[:, None]
        made = wanted / (wanted.sum(axis=0) + 1e-300) * anchors
        return float(anchors.sum()), made, self._by_site(shares, weights, made.sum(axis=1))

    def cuts(self, link_weight: Formula, count: float, theta: float) -> tuple[Floats, Floats]:
        """Return the ends that a site of each degree loses, and the hazard of each kind of link."""
        pool = self.linked / (1 - theta)
        hazard = summing_to(pool, self._weights_of(link_weight), 2.0 * count, CAPPED) / (1 - theta)
        loss = self.loss_by(self.linked, hazard)
        return loss * (2 * count / (loss @ self.state.by_degree + 1e-300)), hazard

    def loose_ends(self, link_weight: Formula) -> tuple[Floats, Floats]:
        """Return the chance of a site to lose the one end that moves, and that of each end."""
        hazard = summing_to(self.linked, self._weights_of(link_weight), 1.0, CAPPED)
        loss = self.loss_by(self.linked, hazard)
        return loss / (loss @ self.state.by_degree + 1e-300), hazard

    def unevenness(self, link_weight: Formula) -> float:
        """Return the mean square of a weight over the links, divided by its squared mean."""
        weights, shares = self._weights_of(link_weight), self.linked / self.linked.sum()
        return float(np.vdot(shares, (weights / np.vdot(shares, weights)) ** 2))

    def loss_by(self, linked: Floats, hazard: Floats) -> Floats:
        """Return the ends lost by degree, of sites with these link ends by near and far node."""
        per_end = np.vecdot(linked, hazard) / (linked.sum(axis=-1) + 1e-300)
        return self.state.nodes * spread(per_end, self._places)

    def per_end(self, loss: Floats) -> Floats:
        """Return the chance of each end of a site to be the one that it loses, by node."""
        return np.interp(self.nodes, self.state.nodes, loss / np.maximum(self.state.nodes, 1))

    def end_hazard(self, loss: Floats, hazard: Floats | None) -> Floats:
        """Return the same by near and far node, which under a link weight is `hazard` itself."""
        return self.per_end(loss)[:, None] if hazard is None else hazard

    def per_site(self, values: Floats) -> Floats:
        """Return values by node and kind of the state, as their means by node of the table."""
        return np.interp(self.nodes, self.state.nodes, self.state.mean_by_node(values))

    def totals(self, values: Floats) -> Floats:
        """Return values by node and kind of the state, as their sums by node of the table."""
        return self._gathered(np.vecdot(self.state.counts, values))

    def anchors(self, loss: Floats, hazard: Floats | None) -> Floats:
        """Return the law of the degree at the end that stays, when sites lose the other end."""
        anchors = (self.end_hazard(loss, hazard) * self.linked).sum(axis=0)
        return np.asarray(anchors / max(anchors.sum(), 1e-300))

    def _gathered(self, counts: Floats) -> Floats:
        return gathered(counts, self._places, len(self.nodes))

    def _mean(self, shares: Floats) -> Floats:
        means = (self.totals(shares) + TRACE * self.per_site(shares)) / self.sites
        return np.maximum(means, LEAST)

    def _by_site(self, shares: Floats, mean: Floats, taken: Floats) -> Floats:
        """Share out the ends that each node takes, by a site's weight and the room that it has."""
        per_room = spread(taken / (self.unlinked.sum(axis=1) + 1e-300), self._places)
        per_weight = (self._room + TRACE) * per_room / spread(mean, self._places)
        return np.asarray(np.maximum(shares, LEAST) * per_weight[:, None])

    def _weights_of(self, link_weight: Formula) -> Floats:
        if len(self._link_weights.get(link_weight, ())) != len(self.nodes):
            degrees = np.maximum(self.nodes, 1)
            logs = link_weight.log(k1=degrees[:, None], k2=degrees)
            logs = logs - logs[np.isfinite(logs)].min(initial=1e100)
            # Links without weight go only when no other is left.
            self._link_weights[link_weight] = np.exp(logs.clip(-_WIDEST_LOG, _WIDEST_LOG))
        return self._link_weights[link_weight]
