"""What each kind of event does to a site, given the expected network that it finds.

A site with the share s of the weight is among m distinct targets with the chance 1 − (1 − s)^z. It
is an end of a new link, which is no loop, with the odds z·s/(1 − s). The sum rule fixes each z.

The first form lets a hub be missed too often once m sites take nearly every link. Targets drawn in
turn, each beside the heaviest site left, are right there, but they fix the ranks too early while
the race is open. So the two are mixed by the chance that two births choose the same m sites.
That mixture is an interpolation, chosen among a few as the closest to simulation; no constant is
fitted.
"""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from continuum.model import parse
from continuum.numeric.coordinates import Coordinates
from continuum.numeric.master.directed_pairs import DirectedPairs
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
from continuum.numeric.master.turns import Turn
from continuum.numeric.rates import Flow, Kind, Weight
from continuum.support.arguments import Floats

_MOST_ROUNDS = 6
_UNDECIDED = 1e-3
_NEARLY_ALL = 1 - 1e-9


class Closure:
    """The hazards of a model's events. With the pairs, they know the links between degrees."""

    def __init__(self, coordinates: Coordinates, pairs: PairTable | DirectedPairs | None) -> None:
        self._multilinks, self._loops = coordinates.model.multilinks, coordinates.model.loops
        self._coordinates, self._rates = coordinates, coordinates.rates
        self._mortal = self._rates.has(Kind.DEATH)
        self._table = pairs if isinstance(pairs, PairTable) else None
        self._directed = pairs if isinstance(pairs, DirectedPairs) else None
        self._outcomes = {
            Kind.BIRTH: self._birth,
            Kind.LINK: self._link,
            Kind.CUT: self._cut,
            Kind.DEATH: self._death,
            Kind.MOVE: self._move,
        }

    def hazards(self, turns: list[Turn], state: MidpointState, theta: float) -> Hazards:
        """Return what these turns do, at the rates of a state that the pairs match."""
        self._state, self._theta = state, theta
        self._known: dict[Weight, Floats] = {}
        hazards = Hazards(state)
        for turn in turns:
            hazards.add(self._outcomes[turn.event.kind](turn))
            if turn.event.kind is Kind.DEATH:
                hazards.death += turn.count / state.sites
        return hazards

    def shares(self, weight: Weight, state: MidpointState, left: Floats | None = None) -> Floats:
        """Return each site's share of a weight, among all sites or those that are left."""
        slow, fast = state.log_weights(weight, state.mean_k)
        counts = (state.counts if left is None else left).reshape(len(slow), -1)
        if weight.is_linear and left is None:
            shares = linear_shares(counts, slow)
        else:
            degrees = state.nodes
            if len(slow) > len(degrees):
                by_cell = np.broadcast_to(state.weighed_degree(weight)[1], state.counts.shape)
                degrees = by_cell[:, :: len(fast)].flatten()
            shares = shares_beside_top(counts, slow, fast, degrees)
        shares = shares.reshape(state.counts.shape)
        return self._of_survivor(shares, weight, state) if self._mortal else shares

    def _of_survivor(self, shares: Floats, weight: Weight, state: MidpointState) -> Floats:
        """Return the shares of sites that are known to live.

        Where sites die at the rate ρ, a survivor's links die at ρ and all others at 2ρ. So each
        link of a survivor, whose degree grows as t^β, stands for 2ρ/(2ρ + β) more links in W.
        """
        (field, k), held = state.weighed_degree(weight), state.counts * shares
        weighed_ends = self._coordinates.ends_per_link if field in (None, "k") else 1
        per_end = np.vdot(held, shares) / max((held * k).sum(), 1e-300)
        gained, lost = self._rates.moved_ends(state.t, state.mean_k, field)
        lost_per_end = lost / max(weighed_ends * state.links, 1e-9)
        deaths, growth = self._rates.deaths_at(state.t), max(gained * per_end - lost_per_end, 0)
        surplus = weighed_ends * deaths / (2 * deaths + growth * state.sites + 1e-300)
        # The other ends of a hub's links are at light sites, whatever its own weight.
        linked = (state.counts + 1e-200) * (k > 0)
        per_link = np.vdot(linked, shares / np.maximum(k, 1)) / linked.sum()
        own = np.minimum(shares, per_link * k)
        excess = own - min(float(np.vdot(held, own)), 0.5)
        return np.asarray(shares / (1 + surplus * excess))

    def _shares(self, weight: Weight) -> Floats:
        if weight not in self._known:
            self._known[weight] = self.shares(weight, self._state)
        return self._known[weight]

    def _one_draw(self, amounts: Floats) -> Floats:
        """Return the chance of a site to be the one that is drawn by these amounts."""
        return summing_to(self._state.counts, amounts, 1.0, CAPPED)

    def _birth(self, turn: Turn) -> Outcome:
        if not turn.event.gains:
            return Outcome(turn)
        (flow,), links = turn.event.gains, turn.links
        weight = flow.weight
        if self._multilinks or links.most <= 1:
            return Outcome(turn, (turn.count * links.mean * self._one_draw(self._shares(weight)),))
        hits = [turn.count * chance * self._targets(flow, m) for m, chance in links.groups]
        return Outcome(turn, (sum(hits[1:], hits[0]) if hits else 0 * self._state.counts,))

    def _targets(self, flow: Flow, links: float) -> Floats:
        """Return the chance to be among so many targets of a newborn site.

        A redirection that finds one target taken goes on to another, and does not turn uniform.
        It stays at the chosen site only if that has so few targets that all are taken.
        """
        state, redirect = self._state, flow.redirect
        if not redirect or not 1 < links < state.sites:
            return self._among(flow.weight, links)
        weight, k_out = _redirected(flow), state.degrees["k_out"]
        shares = self._one_draw(self._shares(weight))
        each = np.maximum(redirect * shares, 1e-9)
        taken = np.vdot(state.counts * shares, 1 - (1 - (1 - each) ** links) / (links * each))
        stuck = np.where((k_out > 0) & (k_out < links), max(float(taken), 0) ** k_out, 0)
        going_on = redirect * links * (1 - stuck @ state.sites_by("k_out") / state.sites)
        hit = self._among(weight, float(going_on))
        staying = state.by_cell(1 - redirect * (1 - stuck) + 1e-12, "k_out") + 0 * hit
        rest = links - float(np.vdot(state.counts, hit))
        return hit + (1 - hit) * summing_to(state.counts * (1 - hit), staying, rest, CAPPED)

    def _among(self, weight: Weight, links: float) -> Floats:
        """Return the chance to be among so many distinct targets."""
        state, shares = self._state, self._shares(weight)
        if links >= state.sites:
            return np.ones_like(shares)
        if links <= 1:
            return links * self._one_draw(shares)
        hit = summing_to(state.counts, -np.log1p(-np.minimum(shares, _NEARLY_ALL)), links, POISSON)
        decided = (np.vdot(state.counts, hit**2) / links) ** links
        if decided > _UNDECIDED:
            hit += decided * (self._in_turn(weight, links) - hit)
        return hit

    def _in_turn(self, weight: Weight, links: float) -> Floats:
        """Return the chance to be among targets that are drawn from the sites still left."""
        state, rounds = self._state, min(math.floor(links), _MOST_ROUNDS)
        hit = np.zeros_like(state.counts)
        for turn in range(rounds):
            left = state.counts * (1 - hit)
            shares = self.shares(weight, state, left) if turn else self._shares(weight)
            if links > rounds:
                shares = -np.expm1(links / rounds * np.log1p(-np.minimum(shares, _NEARLY_ALL)))
            hit += (1 - hit) * summing_to(left, shares, links / rounds, CAPPED)
        return hit

    def _link(self, turn: Turn) -> Outcome:
        state, count, made = self._state, turn.count, None
        ends = [self._shares(flow.weight) for flow in turn.event.gains]
        if self._multilinks and self._loops:
            return Outcome(turn, tuple(count * self._one_draw(end) for end in ends))
        if self._directed:
            count, gains = self._directed.new_links(ends, count, self._theta)
            if not self._loops:
                gains = [
                    x * (1 - np.minimum(y, 0.9)) for x, y in zip(gains, ends[::-1], strict=True)
                ]
            return Outcome(turn, tuple(count * self._one_draw(x + 1e-300) for x in gains))
        if self._table and not self._multilinks:
            count, made, (near, far) = self._table.new_links(ends, count, self._theta)
        else:
            count *= min(max(state.sites - 1, 0), 1)
            near, far = (end / (1 - np.minimum(end, _NEARLY_ALL)) for end in ends)
        either = near + far + 1e-300
        if self._loops:
            gained = 2 * count * self._one_draw(either)
        else:
            gained = count * summing_to(state.counts, either, 2.0, ODDS if made is None else CAPPED)
        as_near = gained * (near / either)
        gains = [as_near, gained - as_near]
        if self._coordinates.joint:  # sources and targets have a sum rule each
            gains = [count * self._one_draw(x + 1e-300) for x in gains]
        return Outcome(replace(turn, count=count), tuple(gains), made=made)

    def _cut(self, turn: Turn) -> Outcome:
        state, flows = self._state, turn.event.losses
        turn = replace(turn, count=min(turn.count, state.links / (1 - self._theta)))
        if self._table and flows[0].link_weight:
            loss, hazard = self._table.cuts(flows[0].link_weight, turn.count, self._theta)
            return Outcome(turn, losses=(loss,), hazard=hazard)
        if self._theta:
            per_link = turn.count / max(state.links, 1e-300)
            return Outcome(turn, losses=tuple(state.degrees[x.field] * per_link for x in flows))
        # With less than one link on average, a site that has one is still sure to lose it.
        return Outcome(
            turn, losses=tuple(self._leaving(x, x.ends.at() * turn.count) for x in flows)
        )

    def _death(self, turn: Turn) -> Outcome:
        state, most = self._state, np.inf if self._theta else 1
        # Given that a site is left, each of the others is more likely to go, but fewer may have.
        dispersion = turn.event.variance(state.t) / max(turn.event.mean(state.t), 1e-300)
        per_link = turn.count / max(state.sites - 1 + dispersion, 1)
        losses = (np.minimum(state.degrees[x.field] * per_link, most) for x in turn.event.losses)
        return Outcome(turn, losses=tuple(losses))

    def _move(self, turn: Turn) -> Outcome:
        state, table, (flow,) = self._state, self._table, turn.event.losses
        count, leaving = turn.count * min(state.links, 1), self._leaving(flow, 1.0)
        shares, made, hazard = self._shares(turn.event.gains[0].weight), None, None
        if table and flow.link_weight:
            leaving, hazard = table.loose_ends(flow.link_weight)
        if table and not self._multilinks:
            possible, made, shares = table.moved_ends(shares, table.anchors(leaving, hazard))
            count, made = count * possible, count * made
        elif self._directed:
            k_out = state.degrees["k_out"]
            sources = state.sites_by("k_out") * (
                np.minimum(k_out, 1) if flow.link_weight else k_out
            )
            possible, shares = self._directed.moved_ends(shares, sources / (sources.sum() + 1e-300))
            count *= possible
        if not self._loops and not (table and not self._multilinks):
            staying = "k_out" if self._coordinates.joint else "k"
            kept = state.degrees[staying] * len(state.degrees) / max(state.ends, 1)
            shares = shares * state.by_cell(1 - np.minimum(kept, 0.5), staying)
        gains, losses = (count * self._one_draw(shares),), (count * leaving,)
        return Outcome(turn, gains, losses, made, None if hazard is None else count * hazard)

    def _leaving(self, flow: Flow, ends: float) -> Floats:
        """Return the chance of a site to lose one of so many ends, by the nodes of its degree."""
        nodes, sites = self._state.degrees[flow.field], self._state.sites_by(flow.field)
        weights = flow.weight.in_one_degree(nodes)
        return summing_to(sites[:, None], weights[:, None], float(ends), CAPPED)[:, 0]


@lru_cache(maxsize=16)
def _redirected(flow: Flow) -> Weight:
    """Return the weight of a flow without its uniform part."""
    return Weight(flow.weight.expression - 1 + parse(flow.redirect))
