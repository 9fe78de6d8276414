"""The master equation in time: rule by rule at first, and then in spans of ln t.

The first steps decide which sites become hubs, so each of their events is taken by itself. Later
all the rules act at once, by the implicit midpoint rule.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from continuum.model import Model
from continuum.numeric.grids.fitness import fitness_classes
from continuum.numeric.master.aging import AgingNetwork
from continuum.numeric.master.closure import Closure
from continuum.numeric.master.link_count import skipped_cuts
from continuum.numeric.master.network import Classes, PooledNetwork
from continuum.numeric.master.pair_step import PairStep
from continuum.numeric.master.pairs import PairTable
from continuum.numeric.master.resolution import Resolution
from continuum.numeric.master.state import Hazards, MidpointState, Span
from continuum.numeric.master.tracked import TrackedSites
from continuum.numeric.rates import Event, Kind, rates_of
from continuum.support.errors import SolverError
from continuum.support.progress import tracking

MAX_SPANS = 30_000
# The link ends that may come and go in one span, over those by which the network grows in it.
_TURNOVER = 8
_TOLERANCE = 3e-4
_MAX_ATTEMPTS = 20
_MAX_DRIFT = 0.02
_LEAST_PART = 1 / 16
_CLIQUE = 2000

Turns = list[tuple[Event, float]]


class Stepper:
    """One run of the master equation to t births. A tracer is a fitness to show in the results."""

    def __init__(self, model: Model, t: int, grids: Resolution, tracer: float | None = None):
        self.model, self.t, self.grids = model, t, grids
        self.rates = rates = rates_of(model)
        self._check_work()
        fitness, chances = fitness_classes(model, t, grids.classes)
        classes = Classes(fitness, chances, chances)
        if tracer is not None:
            shown = np.append(0 * chances, 1)
            classes = Classes(np.append(fitness, tracer), np.append(chances, 1e-100), shown)
        self.network = (AgingNetwork if rates.uses_age else PooledNetwork)(model, classes, grids)
        self.table = self._tracked = None
        if rates.uses_link_weight or (rates.has(Kind.LINK, Kind.MOVE) and not model.multilinks):
            self.table = PairTable(model, grids)
        if self.table and rates.uses_link_weight:
            self._tracked = TrackedSites(self.table, model.start.sites, rates.birth_degrees)
        self.closure = Closure(model, rates, self.table)
        weights = [flow.weight.degree for flow in rates.gains if flow.partner]
        at_birth = (weight(k=rates.birth_degrees, mean_k=rates.mean_degree) for weight in weights)
        self._newborn_weightless = not all(values.any() for values in at_birth)
        self._skipped = skipped_cuts(model, rates, t)
        self._ends, self._spans, self._part = 2.0 * len(model.start.links), 0, 1.0

    def __iter__(self) -> Iterator[Sequence[int]]:
        """Take the network to t births. Pause before rules fire, and yield their indices.

        Between two steps, and at the start and the end, yield none.
        """
        network, events, rules = self.network, self.rates.events, len(self.rates.birth_degrees)
        yield ()
        with tracking("master equation", math.log(self.t / network.born)) as advance:
            while (born := network.born) < self.t:
                step = (born - self.model.start.sites) // rules
                steps = min(self._span_births(), self.t - born) // rules
                if steps > 1:
                    yield range(len(events))
                    self._cross(self._turns(step, steps), Span(steps, steps * rules), steps * rules)
                else:
                    for index, (event, count) in enumerate(self._turns(step, 1)):
                        if event.kind is Kind.BIRTH and network.born == self.t:
                            break
                        yield (index,)
                        self._take_turn(event, count)
                advance(math.log(network.born / born))
                yield ()
        self._check_sum_rule()

    def now(self) -> MidpointState:
        """Return the network as a single event would find it, and match the pair table to it."""
        state = self.network.state(Span(1), self.network.guess(Span(1)))
        if self.table:
            self.table.reach(self.network.end_nodes[-1])
            self.table.match(state)
        return state

    def _turns(self, step: int, steps: int) -> Turns:
        """Return the events of each rule that take place in these steps."""
        skipped = self._skipped[min(step, len(self._skipped)) :][: min(steps, len(self._skipped))]
        events = zip(self.rates.events, skipped.sum(axis=0).tolist(), strict=True)
        return [(event, max(steps * float(event.count) - none, 0)) for event, none in events]

    def _span_births(self) -> int:
        """Return the births that the next span may hold, which are none in the first steps."""
        network, rates, grids = self.network, self.rates, self.grids
        elapsed = network.born - self.model.start.sites * rates.uses_age
        if elapsed < grids.single_births:
            return 0
        sites, ends = network.totals()
        if sites < 1.5 * rates.mean_degree and not self.model.multilinks:
            return 0  # in a nearly complete graph, a newborn site fills up within a few steps
        if self._newborn_weightless and self.table and self.table.uniform_links > ends / _CLIQUE:
            return (
                0  # the sites with weight keep filling up a clique, and each time recruit two more
            )
        ends = max(ends, 2)
        gained, lost = rates.moved_ends(network.born, ends / sites)
        turnover = (gained + lost) / ends + rates.deaths / sites
        return int(grids.step / max(1 / elapsed, abs(gained - lost) / ends, turnover / _TURNOVER))

    def _take_turn(self, event: Event, count: float) -> None:
        """Let one rule fire, an event at a time until there are many links."""
        network, model = self.network, self.model
        (sites, ends), is_birth = network.totals(), event.kind is Kind.BIRTH
        room = sites * (sites - 1 + 2 * model.loops) - ends
        can_fill = self.table and not (model.multilinks or self.rates.deaths)
        if self.table and can_fill and event.kind is Kind.LINK and 2 * count >= room:
            network.complete()
            self.table.complete()
            self._ends += room
            return
        left = draws = count * event.draws(model, network.born)
        while left > 1e-12:
            taken = min(left, self._at_once(event, count, sites, ends))
            drift = self._drift() if taken > 1 else math.inf
            self._cross([(event, count * taken / draws)], Span(taken), int(is_birth))
            # Many events that fall on one site lose count of the ends, so take fewer from now on.
            if taken > 1 and self._drift() > max(drift, _MAX_DRIFT / 4 * self._ends):
                self._part = max(self._part / 2, _LEAST_PART)
            left -= taken
            ends = max(network.totals()[1], 0) if event.losses and left else ends
        if is_birth:
            degree = event.birth_degree if model.multilinks else min(event.birth_degree, sites)
            network.add_site(degree)
            self._ends += degree

    def _at_once(self, event: Event, count: float, sites: float, ends: float) -> float:
        """Return how many events of one rule a span may hold."""
        if event.kind is Kind.DEATH:
            return 1
        most = self.grids.step * ends / 2
        if event.losses:
            # A span that moves the degrees further than they are spread leaves negative counts.
            most = min(_TURNOVER * most, max(math.sqrt(sites * ends) / 8, sites / 2))
        return max(min(most, count * event.draws(self.model, self.network.born)) * self._part, 1)

    def _drift(self) -> float:
        """Return the link ends by which the network misses the count that the rules make."""
        return 0.0 if self.rates.deaths else abs(self.network.totals()[1] - self._ends)

    def _cross(self, turns: Turns, span: Span, births: int) -> None:
        """Cross a span at the rates of the network that its events find on the way."""
        network, table, cohort_loss = self.network, self.table, None
        network.make_room(births)
        if table:
            state = self.now()
            before = table.linked, table.unlinked
        counts, relaxation, last_miss = network.guess(span), 1.0, 0.0
        for _ in range(_MAX_ATTEMPTS):
            if span.theta or not table:
                state = network.state(span, counts)
                if table:
                    table.match(state)
            hazards = self.closure.hazards(turns, state, span.theta)
            if not math.isfinite(state.ends + hazards.gain.sum()):
                raise SolverError(
                    f"the master equation exceeds the precision of floats near t={network.born:.0e}"
                    "; use less steep weights or a smaller t"
                )
            found = network.attempt(span, state, hazards)
            if not span.theta:
                break
            # The link ends that the rates move amiss, against a span's usual change in them.
            miss = float(np.vdot(hazards.gain + hazards.loss[:, None], found - counts))
            if abs(miss) <= _TOLERANCE * state.ends * max(span.births, 1) / network.born:
                break
            # A secant step damps the overshoot of a plain iteration.
            relaxation = relaxation / (1 - miss / last_miss) if miss * last_miss < 0 else 1.0
            counts, last_miss = counts + relaxation * (found - counts), miss
        if table:
            step = PairStep(table, hazards, span.theta)
            step.advance(*before)
            if self._tracked:
                cohorts = network.cohorts.births()
                cohort_loss = self._tracked.advance(step, hazards, cohorts, network.born + births)
        network.accept(span, hazards, cohort_loss)
        self._account(span, state, hazards)

    def _account(self, span: Span, state: MidpointState, hazards: Hazards) -> None:
        self._spans += 1
        if self._spans > 2 * MAX_SPANS:
            raise self._too_fast()
        self._ends += np.vdot(hazards.gain - hazards.loss[:, None], state.counts)
        self._ends += span.births * sum(self.rates.birth_degrees) / len(self.rates.birth_degrees)

    def _check_work(self) -> None:
        rates, start = self.rates, self.model.start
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
        expected = found if self.rates.deaths else self._ends
        # Under a link weight each cohort has a loss of its own, so they add up only roughly.
        by_cohort = found if self._tracked else network.cohort_ends()
        for held in found, by_cohort:
            if not abs(held - expected) <= _MAX_DRIFT * expected + 1:
                raise SolverError(
                    f"the master equation holds {held:.4g} link ends at t={self.t:g}, where the "
                    f"rules make {expected:.4g}; use less steep weights or a smaller t, or "
                    "simulate the model"
                )
