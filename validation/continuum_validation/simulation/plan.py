"""What a model needs of the engine at a given size: its moves, its tables and its memory."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

import numba
import numpy as np
from sympy import Expr, Symbol

from continuum.model import AddLinks, Grow, K, Model, RemoveLinks, RemoveSites, Rewire, Rule
from continuum.support.arguments import Floats
from continuum_validation.simulation import state
from continuum_validation.simulation.aging import lasting_logarithms
from continuum_validation.simulation.amounts import (
    event_count,
    link_count,
    most_links,
    rough_degrees,
)
from continuum_validation.simulation.growth import run_growth
from continuum_validation.simulation.loops import tight_loop
from continuum_validation.simulation.moves import run_plain, run_tracked
from continuum_validation.simulation.shortcuts import BATCH
from continuum_validation.simulation.structs import Fields
from continuum_validation.simulation.tables import SiteWeight, link_fields, site_weight

MAX_SITES = 2**31 - 1
MAX_LINKS = 2**30 - 1
MAX_EVENTS = 10**13

_PATIENCE = 2**13  # proposals; a small network gains nothing from a change of method
_BRIEF = 2 * 10**7  # events of a tight loop, or sites and links that scans look at

_KINDS = {
    Grow: state.GROW,
    AddLinks: state.ADD_LINKS,
    RemoveLinks: state.REMOVE_LINKS,
    RemoveSites: state.REMOVE_SITES,
    Rewire: state.REWIRE,
}
_LOSERS = {"link": state.BY_LINK, "site": state.BY_SITE, "neighbour": state.BY_NEIGHBOUR}


def tree_size(leaves: int) -> int:
    """Return the nodes of a sum tree with room for these leaves."""
    return 2 << max(leaves - 1, 1).bit_length()


class Plan:
    """A model with numbers for all parameters, made ready for runs of t births.

    Making a plan is cheap at any size; its tables are built when first asked for.
    """

    def __init__(self, model: Model, t: int) -> None:
        self.model, self.t = model, t
        self.rules = model.active_rules
        self.site_weights = {
            weight: site_weight(weight, model.fitness)
            for rule in self.rules
            for weight in rule.site_weights
        }
        self.link_weights = {weight for rule in self.rules for weight in rule.link_weights}
        # A step without an event takes its time too.
        idle = model.schedule != "single" and not model.births.is_Integer
        events = min(1e200, model.total(model.moves + int(idle), t))
        self.events = int(events) + model.start.sites + len(model.start.links)
        self._possible = t * t if model.directed else t * (t + 1) // 2
        self.capacity = self._links_of(Grow, AddLinks)
        self.mortal = any(rule.deaths != 0 for rule in self.rules)
        self.anchored = not all(weight.is_number for weight in self.link_weights)
        self.listed = self.mortal or self.anchored
        self.hashed = not model.multilinks and (self._has(AddLinks) or self._has(Rewire))
        self.buckets = min(self.capacity, self.capacity // 2 + 2**18) if self.hashed else 0
        self.pairs = self._has(AddLinks)
        self.patience = _PATIENCE
        self.loop = tight_loop(model)
        self.shortcut = self.loop.kind

    def _has(self, kind: type[Rule]) -> bool:
        return any(isinstance(rule, kind) for rule in self.rules)

    def _links_of(self, *kinds: type[Rule]) -> int:
        """Return a bound of the different links that the start and some kinds of rules bring."""
        model = self.model
        rules = (rule for rule in self.rules if isinstance(rule, kinds))
        links = len(model.start.links) + sum(most_links(model, rule, self.t) for rule in rules)
        return 1 + (links if model.multilinks else min(links, self._possible))

    @cached_property
    def rosters(self) -> dict[str, int]:
        """The slots of each roster that a rule draws from."""
        births = [rule for rule in self.rules if isinstance(rule, Grow)]
        ends = {
            "neighbours": 2 * any(rule.triads != 0 for rule in births),
            "targets": any(rule.redirect != 0 for rule in births) and not self.shortcut,
        }
        return {
            name: 4 * count * self._links_of(Grow, AddLinks, Rewire)
            for name, count in ends.items()
            if count
        }

    def _tables(self, weight: SiteWeight) -> Fields:
        most = self._most_degree(weight.variable)
        return weight.fields(rough_degrees(self.model, weight.variable.name, self.t, most), self.t)

    def _most_degree(self, variable: Symbol) -> int:
        if self.model.multilinks:
            return self.capacity * (1 + self.model.loops)
        return self.t * (1 + (self.model.directed and variable == K)) + 1

    @cached_property
    def table_bytes(self) -> int:
        """The memory of the tables, which all runs share, while they are built."""
        weights = () if self.shortcut else self.site_weights.values()
        tabled = [weight for weight in weights if weight.line is None]
        size = sum(
            40 * self._most_degree(weight.variable) * weight.is_tabled
            + 48 * self.t * (weight.age != 1)
            for weight in tabled
        )
        return size + 32 * self.t * len(self.rules) * self.model.depends_on_time

    @cached_property
    def run_bytes(self) -> int:
        """The memory of one run at most, without what only a stalled draw touches."""
        size = 4 * self.t + 8 * self.capacity + 8 * self.buckets + 4 * self.capacity * self.hashed
        size += (12 * self.t + 16 * self.capacity) * self.listed + 8 * self.t * self.model.directed
        link_trees = self.anchored * len(self.link_weights)
        size += 8 * (tree_size(self.capacity) + self.capacity) * link_trees
        size += sum(24 * self.t + 4 * slots for slots in self.rosters.values())
        for weight in self.site_weights.values():
            size += 8 * tree_size(self.t) * (weight.line is None and not self.shortcut)
            size += 24 * self.t * (weight.fitness != 1)
        return size + 16 * self.t * (self.model.fitness is not None)

    @cached_property
    def site_pools(self) -> dict[Expr, Fields]:
        """The tables of each weight of sites."""
        if self.shortcut == state.GROWTH_LOOP:
            return {key: {"offset": self.loop.offset} for key in self.site_weights}
        pools = {
            key: weight.line or self._tables(weight) for key, weight in self.site_weights.items()
        }
        for pool in pools.values():
            if self.pairs and "by_age" in pool:
                pool["log_lasting"] = lasting_logarithms(pool)
        return pools

    @property
    def draws_ahead(self) -> bool:
        """Whether proposals would wait for memory, unless their ends come from queues."""
        return self.t > 16 * self.patience and not self._is_tight

    @property
    def _is_tight(self) -> bool:
        """Whether a loop that never calls on the general draws makes the runs."""
        return self.shortcut in (state.DEGREE_LOOP, state.DECAYING_LOOP, state.GROWTH_LOOP)

    @cached_property
    def link_pools(self) -> dict[Expr, Fields]:
        """The tables of each weight of links."""
        return {weight: link_fields(weight) for weight in self.link_weights}

    @cached_property
    def moves(self) -> list[Fields]:
        """The numbers of each rule."""
        return [self._move(rule) for rule in self.rules]

    @cached_property
    def shares(self) -> Floats:
        """The running sums of the moves' chances but the last, if a step draws one by these."""
        counts = [move["events"] for move in self.moves]
        if self.model.schedule != "single" or any("by_birth" in count for count in counts):
            return np.empty(0)
        sums = np.cumsum([count["mean"] for count in counts])
        return np.asarray(sums[:-1] / sums[-1])

    @cached_property
    def start_ends(self) -> state.Indexes:
        """The ends of the initial links."""
        return np.array(self.model.start.links, np.int32).ravel()

    @cached_property
    def kernel(self) -> Callable[[int], None]:
        """The compiled loop that can run the model."""
        if self.shortcut == state.GROWTH_LOOP:
            return run_growth
        trees = any(pool["kind"] >= state.BANDED for pool in self.site_pools.values())
        # Sites that are born without links may have no weight, and leave the others to saturate.
        unlinked = self.pairs and all(rule.links_made * rule.births == 0 for rule in self.rules)
        tracks = trees or self.listed or self.rosters or self._has(Rewire) or unlinked
        return run_tracked if tracks else run_plain

    @cached_property
    def brief_runs(self) -> int:
        """How many runs end so soon, even if every draw stalls, that Ctrl-C can wait for them."""
        return _BRIEF // (self.events * (1 if self._is_tight else self.t + self.capacity))

    @cached_property
    def in_order(self) -> bool:
        """Whether the links alone, in their order, tell every event of a run."""
        rule, *others = self.rules
        return not others and isinstance(rule, Grow) and rule.least_links(self.model.schedule) > 0

    def prepare(self, kernel: Any = None) -> None:
        """Build the tables and compile the kernel now, in a thread that Ctrl-C can interrupt."""
        kernel = kernel or self.kernel
        if self.moves and not kernel.overloads:
            kernel.compile((numba.int64,))

    def _move(self, rule: Rule) -> Fields:
        move: Fields = {
            "kind": _KINDS[type(rule)],
            "events": event_count(self.model, rule, self.t),
            "links": link_count(self.model, rule, self.t),
        }
        if self.rules == (rule,):  # steps change nothing, so they may be long
            move["events"] = {"mean": 1, "law": state.FIXED, "whole": BATCH}
        if isinstance(rule, Grow):
            move["outward"] = self.model.directed and rule.direction == "out"
            move |= {"triads": float(rule.triads), "redirect": float(rule.redirect)}
        if isinstance(rule, Rewire):
            move["loser"] = _LOSERS[rule.loser]
        return move


_small_plan = lru_cache(maxsize=32)(Plan)
_large_plan = lru_cache(maxsize=1)(Plan)


def plan_for(model: Model, t: int) -> Plan:
    """Return the plan of a model. Recent ones are kept, but only one with large tables."""
    return (_small_plan if t <= 10**5 else _large_plan)(model, t)
