"""What each kind of event does to a site, given the expected network that it finds.

A site with the share s of the weight is among m distinct targets with the chance 1 − (1 − s)^z. It
is an end of a new link, which is no loop, with the odds z·s/(1 − s). The sum rule fixes each z.

The first form lets a hub be missed too often once m sites take nearly every link. Targets drawn in
turn, each beside the heaviest site left, are right there, but they fix the ranks too early while
the race is open. So the two are mixed by the chance that two births choose the same m sites.
"""

import numpy as np

from continuum.model import Model
from continuum.numeric.master.draws import (
    CAPPED,
    ODDS,
    POISSON,
    linear_shares,
    shares_beside_top,
    summing_to,
)
from continuum.numeric.master.pairs import PairTable
from continuum.numeric.master.state import Hazards, MidpointState, Outcome
from continuum.numeric.rates import Event, Kind, Rates, Weight
from continuum.support.arguments import Floats

_MOST_ROUNDS = 6
_UNDECIDED = 1e-3
_NEARLY_ALL = 1 - 1e-9


class Closure:
    """The hazards of a model's events. With a pair table, they know the links between degrees."""

    def __init__(self, model: Model, rates: Rates, table: PairTable | None) -> None:
        self._multilinks, self._loops = model.multilinks, model.loops
        self._rates, self._table = rates, table
        self._outcomes = {
            Kind.BIRTH: self._birth,
            Kind.LINK: self._link,
            Kind.CUT: self._cut,
            Kind.DEATH: self._death,
            Kind.MOVE: self._move,
        }

    def hazards(
        self, events: list[tuple[Event, float]], state: MidpointState, theta: float
    ) -> Hazards:
        """Return what so many of each event do, at the rates of a state that the table matches."""
        self._state, self._theta = state, theta
        self._known: dict[Weight, Floats] = {}
        hazards = Hazards(np.zeros_like(state.counts), np.zeros_like(state.nodes))
        for event, count in events:
            hazards.add(self._outcomes[event.kind](event, count))
            if event.kind is Kind.DEATH:
                hazards.death += count / state.sites
        return hazards

    def shares(self, weight: Weight, state: MidpointState, left: Floats | None = None) -> Floats:
        """Return each site's share of a weight, among all sites or those that are left."""
        log_node, log_kind = state.log_weights(weight, state.mean_k)
        if weight.is_linear and left is None:
            shares = linear_shares(state.counts, log_node)
        else:
            counts = state.counts if left is None else left
            shares = shares_beside_top(counts, log_node, log_kind, state.nodes)
        return self._of_survivor(shares, state) if self._rates.deaths else shares

    def _of_survivor(self, shares: Floats, state: MidpointState) -> Floats:
        """Return the shares of sites that are known to live.

        Where sites die at the rate ρ, a survivor's links die at ρ and all others at 2ρ. So each
        link of a survivor, whose degree grows as t^β, stands for 2ρ/(2ρ + β) more ends in W.
        """
        rates, held = self._rates, state.counts * shares
        per_end = np.vdot(held, shares) / max(held.sum(axis=1) @ state.nodes, 1e-300)
        gained, lost = rates.moved_ends(state.sites, state.mean_k)
        growth = max(gained * per_end - lost / max(state.ends, 1e-9), 0) * state.sites
        surplus = 2 * rates.deaths / (2 * rates.deaths + growth)
        # The other ends of a hub's links are at light sites, whatever its own weight.
        linked = state.counts[1:] + 1e-200
        per_link = np.vdot(linked, shares[1:] / state.nodes[1:, None]) / linked.sum()
        own = np.minimum(shares, per_link * state.nodes[:, None])
        excess = own - min(float(np.vdot(held, own)), 0.5)
        return np.asarray(shares / (1 + surplus * excess))

    def _shares(self, weight: Weight) -> Floats:
        if weight not in self._known:
            self._known[weight] = self.shares(weight, self._state)
        return self._known[weight]

    def _birth(self, event: Event, count: float) -> Outcome:
        if not event.gains:
            return Outcome(event, count)
        state, weight, links = self._state, event.gains[0].weight, event.birth_degree
        shares = self._shares(weight)
        if self._multilinks or links == 1:
            return Outcome(
                event, count, (count * links * summing_to(state.counts, shares, 1.0, CAPPED),)
            )
        if links >= state.sites:
            return Outcome(event, count, (np.full_like(shares, count),))
        hit = summing_to(
            state.counts, -np.log1p(-np.minimum(shares, _NEARLY_ALL)), float(links), POISSON
        )
        decided = (np.vdot(state.counts, hit**2) / links) ** links
        if decided > _UNDECIDED:
            hit += decided * (self._in_turn(weight, links) - hit)
        return Outcome(event, count, (count * hit,))

    def _in_turn(self, weight: Weight, links: int) -> Floats:
        """Return the chance to be among targets that are drawn from the sites still left."""
        state, rounds = self._state, min(links, _MOST_ROUNDS)
        hit = np.zeros_like(state.counts)
        for turn in range(rounds):
            left = state.counts * (1 - hit)
            shares = self.shares(weight, state, left) if turn else self._shares(weight)
            if links > rounds:
                shares = -np.expm1(links / rounds * np.log1p(-np.minimum(shares, _NEARLY_ALL)))
            hit += (1 - hit) * summing_to(left, shares, links / rounds, CAPPED)
        return hit

    def _link(self, event: Event, count: float) -> Outcome:
        state, pairs = self._state, None
        ends = [self._shares(flow.weight) for flow in event.gains]
        if self._multilinks and self._loops:
            gains = (count * summing_to(state.counts, end, 1.0, CAPPED) for end in ends)
            return Outcome(event, count, tuple(gains))
        if self._table and not self._multilinks:
            count, pairs, (near, far) = self._table.new_links(ends, count, self._theta)
        else:
            count *= min(max(state.sites - 1, 0), 1)
            near, far = (end / (1 - np.minimum(end, _NEARLY_ALL)) for end in ends)
        either = near + far + 1e-300
        if self._loops:
            gained = 2 * count * summing_to(state.counts, either, 1.0, CAPPED)
        else:
            gained = count * summing_to(
                state.counts, either, 2.0, ODDS if pairs is None else CAPPED
            )
        as_near = gained * (near / either)
        return Outcome(event, count, (as_near, gained - as_near), pairs=pairs)

    def _cut(self, event: Event, count: float) -> Outcome:
        state, link_weight = self._state, event.losses[0].link_weight
        count = min(count, state.ends / 2 / (1 - self._theta))
        if self._table and link_weight:
            loss, hazard = self._table.cuts(link_weight, count, self._theta)
            return Outcome(event, count, loss=loss, pairs=hazard)
        if self._theta:
            return Outcome(event, count, loss=state.nodes * (2 * count / max(state.ends, 1e-300)))
        # With less than one link on average, a site that has one is still sure to lose it.
        loss = summing_to(state.by_degree[:, None], state.nodes[:, None], 2.0 * count, CAPPED)
        return Outcome(event, count, loss=loss[:, 0])

    def _death(self, event: Event, count: float) -> Outcome:
        state = self._state
        # Given that one site is left, each of the others is a little more likely to be the one.
        loss = count * state.nodes / max(state.sites - 1, 1)
        return Outcome(event, count, loss=loss if self._theta else np.minimum(loss, 1))

    def _move(self, event: Event, count: float) -> Outcome:
        state, pairs = self._state, None
        count *= min(state.ends / 2, 1)
        leaving = np.exp(state.log_weights(event.losses[0].weight, state.mean_k)[0])
        leaving = summing_to(state.by_degree[:, None], leaving[:, None], 1.0, CAPPED)[:, 0]
        shares = self._shares(event.gains[0].weight)
        if self._table and not self._multilinks:
            possible, pairs, shares = self._table.moved_ends(shares, leaving)
            count, pairs = count * possible, count * pairs
        elif not self._loops:
            shares = shares * (1 - np.minimum(state.nodes / max(state.ends, 1), 0.5))[:, None]
        gained = count * summing_to(state.counts, shares, 1.0, CAPPED)
        return Outcome(event, count, (gained,), count * leaving, pairs)
