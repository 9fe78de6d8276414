"""The master equation in time: rule by rule at first, and then in spans of ln t.

The first steps decide which sites become hubs, so each of their events is taken by itself. Later
all the rules act at once, by the implicit midpoint rule.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from continuum.numeric.coordinates import Coordinates
from continuum.numeric.grids.degrees import LARGEST_DEGREE
from continuum.numeric.grids.fitness import fitness_classes
from continuum.numeric.master.aging import AgingNetwork
from continuum.numeric.master.closure import Closure
from continuum.numeric.master.directed_pairs import DirectedPairs
from continuum.numeric.master.network import Classes
from continuum.numeric.master.pair_step import PairStep
from continuum.numeric.master.pairs import PairTable
from continuum.numeric.master.pooled import PooledNetwork
from continuum.numeric.master.resolution import Resolution
from continuum.numeric.master.skipped import skipped_events
from continuum.numeric.master.state import Hazards, MidpointState, Span
from continuum.numeric.master.tracked import TrackedSites
from continuum.numeric.master.turns import Turn, turn_of
from continuum.numeric.rates import Event, Kind, Weight
from continuum.support.errors import SolverError
from continuum.support.progress import tracking

MAX_SPANS = 30_000
# The cells of all spans, about two minutes' work. The rules see each cell where age matters.
_MAX_CELLS, _AGE_COST = 10**10, 7
# The link ends that may come and go in one span, over those by which the network grows in it.
_TURNOVER = 8
_TOLERANCE = 3e-4
_MAX_ATTEMPTS = 20
_MAX_DRIFT = 0.02
_LEAST_PART = 1 / 16
_CLIQUE = 2000
_LAST_SPANS = 32
_PROBED_LINKS = 1000
_MIXED_STEPS, _ROUNDS = 8, 4


class Stepper:
    """One run of the master equation to t births. A tracer is a fitness to show in the results.

    `final` holds the rates of that last time. `pairs` is what is followed of the pairs of sites,
    and `table` the same if links have no direction there. The `tracked` sites give each cohort its
    own loss under a link weight; P(k) does not need them.
    """

    def __init__(
        self,
        coordinates: Coordinates,
        t: int,
        fineness: float = 1,
        tracer: float | None = None,
        grids: Resolution | None = None,
    ) -> None:
        self.coordinates, self.t = coordinates, t
        self.model, self.rates = model, rates = coordinates.model, coordinates.rates
        self._check_range()
        self.grids = grids = grids or Resolution.of(coordinates, t, fineness)
        self.final = rates.at(t)
        self._check_work()
        fitness, chances = fitness_classes(model, rates, t, grids.classes)
        classes = Classes(fitness, chances, chances)
        if tracer is not None:
            shown = np.append(0 * chances, 1)
            classes = Classes(np.append(fitness, tracer), np.append(chances, 1e-100), shown)
        kind = AgingNetwork if rates.uses_age else PooledNetwork
        self.network = kind(coordinates, classes, grids)
        self.pairs: PairTable | DirectedPairs | None = None
        self.table = self.tracked = None
        excludes = rates.has(Kind.LINK, Kind.MOVE) and not model.multilinks
        if coordinates.joint:
            self.pairs = DirectedPairs(model.loops) if excludes else None
        elif excludes or rates.uses_link_weight:
            self.pairs = self.table = PairTable(model, grids)
            if rates.uses_link_weight and not rates.uses_age:
                self.tracked = TrackedSites(self.table, model.start.sites)
        self.closure = Closure(coordinates, self.pairs)
        self._newborn_weightless = bool(self.pairs) and not all(
            self.weighs_newborn(flow.weight) for flow in rates.gains if flow.partner
        )
        self._skipped = skipped_events(coordinates, t)
        self._ends, self._spans, self._part = self.network.totals()[1], 0, 1.0

    def __iter__(self) -> Iterator[Sequence[int]]:
        """Take the network to t births. Pause before rules fire, and yield their indices.

        Between two steps, and at the start and the end, yield none.
        """
        network, events, period = self.network, self.rates.events, self.rates.period
        yield ()
        with tracking("master equation", math.log(self.t / network.born)) as advance:
            while (born := network.born) < self.t:
                step = (born - self.model.start.sites) // period
                steps = min(self._span_births(), self.t - born) // period
                if steps > 1:
                    yield range(len(events))
                    turns = [self.turn(index, step, steps) for index in range(len(events))]
                    self._cross(turns, Span(steps, steps * period), steps * period)
                else:
                    for indices, part in self._order(step):
                        if events[indices[0]].kind is Kind.BIRTH and network.born == self.t:
                            break
                        yield indices
                        turns = [self.turn(index, step, 1) for index in indices]
                        self._take_turn([replace(x, count=part * x.count) for x in turns])
                advance(math.log(network.born / born))
                yield ()
        self._check_sum_rule()

    def finish(self) -> Self:
        """Take the network to t births."""
        for _ in self:
            pass
        return self

    def now(self) -> MidpointState:
        """Return the network as a single event would find it, and match the pairs to it."""
        state = self.network.state(Span(1), self.network.guess(Span(1)))
        if self.table:
            self.table.reach(self.network.end_nodes[-1])
        if self.pairs:
            self.pairs.match(state)
        return state

    def turn(self, index: int, step: int, steps: int) -> Turn:
        """Return the events of one rule that take place in these steps."""
        event, period, sites = self.rates.events[index], self.rates.period, math.inf
        if event.links and not self.model.multilinks:
            sites = self.network.cohorts.living.sum() + (steps - 1) * period / 2
        turn = turn_of(event, self.network.born, steps, period, sites)
        if step >= len(self._skipped):
            return turn
        skipped = self._skipped[step : step + min(steps, len(self._skipped)), index].sum()
        return replace(turn, count=max(turn.count - skipped, 0))

    def weighs_newborn(self, weight: Weight) -> bool:
        """Return whether a weight is above zero for some of the last sites to be born."""
        for event in self.rates.births:
            links = event.link_chances(self.t)[0][:_PROBED_LINKS, None]
            degrees = {name: links * (event.fills == name) for name in ("k_in", "k_out")}
            k, fitness = links * bool(event.fills), self.network.classes.fitness
            if weight(k, 1, fitness, self.final.mean_degree, **degrees).any():
                return True
        return False

    def _order(self, step: int) -> list[tuple[tuple[int, ...], float]]:
        """Return the turns of a step, each with the part of its events that it takes."""
        *others, births = self.rates.turns
        # Single events have no order, which matters while one rule makes room for another.
        mixed = self.model.schedule == "single" and len(others) > 1 and step < _MIXED_STEPS
        rounds = _ROUNDS if mixed else 1
        return [(indices, 1 / rounds) for indices in others * rounds] + [(births, 1)]

    def _span_births(self) -> int:
        """Return the births that the next span may hold, which are none in the first steps."""
        network, rates, grids = self.network, self.rates, self.grids
        elapsed = network.born - self.model.start.sites * rates.uses_age
        if elapsed < grids.single_births:
            return 0
        sites, ends = network.totals()
        if not self.model.multilinks and sites < 1.5 * network.usual_degree():
            return 0  # in a nearly complete graph, a newborn site fills up within a few steps
        if self._newborn_weightless and self.pairs and self.pairs.uniform_links > ends / _CLIQUE:
            return 0  # the sites with weight keep filling up a clique, and then recruit two more
        ends = max(ends, 2)
        gained, lost = rates.moved_ends(network.born, ends / sites)
        turnover = (gained + lost) / ends + rates.deaths_at(network.born) / sites
        births = grids.step / max(1 / elapsed, abs(gained - lost) / ends, turnover / _TURNOVER)
        if rates.terms.varies:  # the newest sites make an edge in P(k), which a span would blur
            births = min(births, max((self.t - network.born) / 4, births / _LAST_SPANS))
        return int(min(births, grids.width * (grids.horizon - network.born)))

    def _take_turn(self, turns: list[Turn]) -> None:
        """Let one rule fire, or those that share a birth: event by event while links are few."""
        network, model, event = self.network, self.model, turns[0].event
        (sites, ends), is_birth = network.totals(), event.kind is Kind.BIRTH
        count = sum(turn.count for turn in turns)
        room = sites * self.coordinates.most_degree(sites) * len(self.coordinates.degrees) - ends
        can_fill = self.pairs and not (model.multilinks or self.rates.has(Kind.DEATH))
        if can_fill and event.kind is Kind.LINK and 2 * count >= room:
            network.complete()
            if self.table:
                self.table.complete()
            self._ends += room
            return
        left = draws = count * max(turn.event.draws(model, network.born + 1) for turn in turns)
        while left > 1e-12:
            taken = min(left, self._at_once(event, draws, sites, ends))
            drift = self._drift() if taken > 1 else math.inf
            parts = [replace(turn, count=turn.count * taken / draws) for turn in turns]
            self._cross(parts, Span(taken), int(is_birth))
            # Many events that fall on one site lose count of the ends, so take fewer from now on.
            if taken > 1 and self._drift() > max(drift, _MAX_DRIFT / 4 * self._ends):
                self._part = max(self._part / 2, _LEAST_PART)
            left -= taken
            ends = max(network.totals()[1], 0) if event.losses and left else ends
        if is_birth:
            network.add_site(turns)
            self._ends += sum(turn.newborn_ends for turn in turns)

    def _at_once(self, event: Event, draws: float, sites: float, ends: float) -> float:
        """Return how many draws of one rule a span may hold."""
        if event.kind is Kind.DEATH:
            return 1
        most = self.grids.step * ends / self.coordinates.ends_per_link
        if event.losses:
            # A span that moves the degrees further than they are spread leaves negative counts.
            most = min(_TURNOVER * most, max(math.sqrt(sites * ends) / 8, sites / 2))
        return max(min(most, draws) * self._part, 1)

    def _drift(self) -> float:
        """Return the link ends by which the network misses the count that the rules make."""
        return 0.0 if self.rates.has(Kind.DEATH) else abs(self.network.totals()[1] - self._ends)

    def _cross(self, turns: list[Turn], span: Span, births: int) -> None:
        """Cross a span at the rates of the network that its events find on the way."""
        network, table, cohort_loss = self.network, self.table, None
        network.make_room(turns, births)
        if table:
            state = self.now()
            before = table.linked, table.unlinked
        counts, relaxation, last_miss = network.guess(span), 1.0, 0.0
        for _ in range(_MAX_ATTEMPTS):
            if span.theta or not table:
                state = network.state(span, counts)
                if self.pairs:
                    self.pairs.match(state)
            hazards = self.closure.hazards(turns, state, span.theta)
            if not math.isfinite(state.ends + sum(x.sum() for x in hazards.gains.values())):
                raise SolverError(
                    f"the master equation exceeds the precision of floats near t={network.born:.0e}"
                    "; use less steep weights or a smaller t"
                )
            found = network.attempt(span, state, hazards)
            if not span.theta:
                break
            # The link ends that the rates move amiss, against a span's usual change in them.
            miss = sum(hazards.ends(found - counts))
            if abs(miss) <= _TOLERANCE * state.ends * max(span.births, 1) / network.born:
                break
            # A secant step damps the overshoot of a plain iteration.
            relaxation = relaxation / (1 - miss / last_miss) if miss * last_miss < 0 else 1.0
            counts, last_miss = counts + relaxation * (found - counts), miss
        if table:
            step = PairStep(table, hazards, span.theta)
            step.advance(*before)
            if self.tracked:
                cohorts = network.cohorts.births()
                cohort_loss = self.tracked.advance(step, hazards, cohorts, network.born + births)
        network.accept(span, hazards, cohort_loss)
        self._account(span, state, hazards)

    def _account(self, span: Span, state: MidpointState, hazards: Hazards) -> None:
        self._spans += 1
        if self._spans > 2 * MAX_SPANS:
            raise self._too_fast()
        network = self.network
        spans = math.log(self.t / network.born) / self.grids.step
        if spans * network.cohorts.laws.size * _AGE_COST**self.rates.uses_age > _MAX_CELLS:
            raise SolverError(
                f"the master equation in both degrees needs too large a grid for t={self.t:g}; "
                "use a smaller t, or weights of each end in its own degree"
            )
        gained, lost = hazards.ends(state.counts)
        self._ends += gained - lost
        if span.births:
            self._ends += sum(outcome.turn.newborn_ends for outcome in hazards.outcomes)

    def _check_range(self) -> None:
        for t in np.geomspace(self.model.start.sites, float(self.t), 16).tolist():
            links = sum(x.mean(t) * max(x.mean_links(t), 1) for x in self.rates.events)
            if not links * t < LARGEST_DEGREE / 100:
                raise SolverError(
                    f"the rates near t={t:.3g} make more links than the master equation can hold; "
                    'use a smaller t, or the continuum equation with closure="asymptotic"'
                )

    def _check_work(self) -> None:
        rates, start = self.final, self.model.start
        lost = rates.moved_ends(self.t, rates.mean_degree)[1]
        e_folds = math.log1p(rates.net_ends * (self.t - start.sites) / max(2 * len(start.links), 2))
        spans = 2 * lost / rates.net_ends * e_folds / (_TURNOVER * self.grids.step)
        if min(spans, (lost + len(rates.events)) * (self.t - start.sites)) > MAX_SPANS:
            raise self._too_fast()

    def _too_fast(self) -> SolverError:
        return SolverError(
            f"links or sites turn over so much faster than the network grows that t={self.t:g} "
            f"takes over {MAX_SPANS} steps of the master equation; use a smaller t or lower "
            "rates, or simulate the model"
        )

    def _check_sum_rule(self) -> None:
        network = self.network
        found = network.totals()[1]
        # Under site removal a loss in proportion to the ends leaves no lasting error.
        expected = found if self.rates.has(Kind.DEATH) else self._ends
        # Under a link weight each cohort has a loss of its own, so they add up only roughly.
        by_cohort = found if self.tracked else network.cohort_ends()
        for held in found, by_cohort:
            if not abs(held - expected) <= _MAX_DRIFT * expected + 1:
                raise SolverError(
                    f"the master equation holds {held:.4g} link ends at t={self.t:g}, where the "
                    f"rules make {expected:.4g}; use less steep weights or a smaller t, or "
                    "simulate the model"
                )
