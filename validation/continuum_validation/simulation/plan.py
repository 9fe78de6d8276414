"""What a model needs of the engine at a given size: its moves, its tables and its memory."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

import numba
import numpy as np
from sympy import Expr, Symbol

from continuum.model import AddLinks, Grow, Model, RemoveLinks, RemoveSites, Rewire, Rule, evaluate
from continuum_validation.simulation import state
from continuum_validation.simulation.amounts import event_count, link_count, most_links
from continuum_validation.simulation.citations import run_citations
from continuum_validation.simulation.moves import run_plain, run_tracked
from continuum_validation.simulation.shortcuts import BATCH, MOST_LINKS
from continuum_validation.simulation.tables import Degrees, Fields, link_fields, site_weight

MAX_SITES = 2**31 - 1
MAX_LINKS = 2**30 - 1
MAX_EVENTS = 10**13

_KINDS = {
    Grow: state.GROW,
    AddLinks: state.ADD_LINKS,
    RemoveLinks: state.REMOVE_LINKS,
    RemoveSites: state.REMOVE_SITES,
    Rewire: state.REWIRE,
}
_LOSERS = {"link": state.BY_LINK, "site": state.BY_SITE, "neighbour": state.BY_NEIGHBOUR}
_LOOPS = {
    (state.GROW,): state.DEGREE_LOOP,
    (state.ADD_LINKS, state.GROW): state.DEVELOPING_LOOP,
    (state.REMOVE_LINKS, state.GROW): state.DECAYING_LOOP,
}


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
        work = (
            model.moves
            if model.schedule == "single" or model.births.is_Integer
            else model.moves + 1
        )
        events = np.fmin(model.total(work, t), 1e200)
        self.events = int(events) + model.start.sites + len(model.start.links)
        self._possible = t * t if model.directed else t * (t + 1) // 2
        self.capacity = self._links_of(Grow, AddLinks)
        self.mortal = self._has(RemoveSites)
        self.anchored = not all(weight.is_number for weight in self.link_weights)
        self.listed = self.mortal or self.anchored
        self.hashed = not model.multilinks and (self._has(AddLinks) or self._has(Rewire))
        self.buckets = min(4 * self.capacity, self.capacity + 2**20) if self.hashed else 0
        self.pairs = self._has(AddLinks)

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
            "targets": any(rule.redirect != 0 for rule in births) and not self._cites,
        }
        return {
            name: 4 * count * self._links_of(Grow, AddLinks, Rewire)
            for name, count in ends.items()
            if count
        }

    def degrees(self, variable: Symbol) -> Degrees:
        """Return the values of one degree that the tables must cover."""
        model, start, sides = self.model, self.model.start, 2 if variable.name == "k" else 1
        least = min(model.least_degree(variable.name), int(start.degrees_of(variable.name).min()))
        most = self.capacity * (1 + model.loops)
        if not model.multilinks:
            most = self.t * (sides if model.directed else 1) + 1
        links = float(
            evaluate(model.per_birth(model.links_made), t=max(self.t / 2, start.sites + 1))
        )
        return Degrees(min(least, start.sites), most, sides * max(links, 0))

    @cached_property
    def table_bytes(self) -> int:
        """The memory of the tables, which all runs share, while they are built."""
        tabled = [weight for weight in self.site_weights.values() if weight.line is None]
        size = sum(
            40 * self.degrees(weight.variable).most * weight.is_tabled
            + 48 * self.t * (weight.age != 1)
            for weight in tabled
        )
        return size + sum(32 * self.t for rule in self.rules if rule.depends_on_time)

    @cached_property
    def run_bytes(self) -> int:
        """The memory of one run at most, without what only a stalled draw touches."""
        size = 4 * self.t + 8 * self.capacity + 4 * self.buckets + 4 * self.capacity * self.hashed
        size += (12 * self.t + 16 * self.capacity) * self.listed + 8 * self.t * self.model.directed
        size += 8 * tree_size(self.capacity) * len(self.link_weights) * self.anchored
        size += sum(24 * self.t + 4 * slots for slots in self.rosters.values())
        for weight in self.site_weights.values():
            size += 8 * tree_size(self.t) * (weight.line is None) + 24 * self.t * (
                weight.fitness != 1
            )
        return size + 16 * self.t * (self.model.fitness is not None)

    @cached_property
    def site_pools(self) -> dict[Expr, Fields]:
        """The tables of each weight of sites."""
        return {
            key: weight.fields(self.degrees(weight.variable), self.t)
            for key, weight in self.site_weights.items()
        }

    @cached_property
    def link_pools(self) -> dict[Expr, Fields]:
        """The tables of each weight of links."""
        return {weight: link_fields(weight) for weight in self.link_weights}

    @cached_property
    def moves(self) -> list[Fields]:
        """The numbers of each rule."""
        return [self._move(rule) for rule in self.rules]

    @cached_property
    def start_ends(self) -> state.Indexes:
        """The ends of the initial links."""
        return np.array(self.model.start.links, np.int32).ravel()

    @cached_property
    def kernel(self) -> Callable[[int], None]:
        """The compiled loop that can run the model."""
        if self._cites:
            return run_citations
        trees = any(pool["kind"] == state.TREE for pool in self.site_pools.values())
        tracks = trees or self.listed or self.rosters or self._has(Rewire)
        return run_tracked if tracks else run_plain

    @cached_property
    def shortcut(self) -> int:
        """The tight loop whose rules are the model's, if there is one."""
        *others, _ = self.moves
        by_degree = all(pool["kind"] == state.BY_DEGREE for pool in self.site_pools.values())
        most = min(int(np.count_nonzero(self.model.start.degrees)), 1 if others else MOST_LINKS)
        suits = (
            by_degree
            and not self.model.directed
            and self.kernel is run_plain
            and 1 <= self._steady_links <= most
            and all(rule.mean_links == 1 and rule.rate < MOST_LINKS for rule in self.rules[:-1])
        )
        kinds = tuple(move["kind"] for move in self.moves)
        return _LOOPS.get(kinds, state.GENERAL) if suits else state.GENERAL

    @property
    def _steady_links(self) -> int:
        """The links of a new site, if each step ends in one birth with the same number; else 0."""
        model, last = self.model, self.rules[-1]
        steady = last.births == 1 and last.fixed_links and not model.depends_on_time
        return int(last.mean_links) if steady and model.schedule != "single" else 0

    @cached_property
    def _cites(self) -> bool:
        """Whether the model is directed growth alone, of a kind that has a tight loop."""
        (rule, *others), start, links = self.rules, self.model.start, self._steady_links
        if others or not isinstance(rule, Grow) or not self.model.directed:
            return False
        if rule.direction != "out" or rule.triads != 0:
            return False
        weight = self.site_weights[rule.weight]
        line = weight.line or {}
        if rule.redirect != 0:
            tree = [source for source, _ in start.links] == list(range(1, start.sites))
            return tree and links == 1 and line.keys() == {"kind", "offset"}
        # The loop draws until it has enough different targets, so enough must be likely.
        likely = line.get("offset", 0) * start.sites * 100 > len(start.links)
        targets = start.sites if likely else np.count_nonzero(start.degrees_of("k_in"))
        inward = weight.variable.name == "k_in" and "slope" in line and "per_mean" not in line
        return inward and 1 <= links <= min(int(targets), MOST_LINKS)

    def prepare(self, kernel: Any = None) -> None:
        """Build the tables and compile the kernel now, in a thread that Ctrl-C can interrupt."""
        kernel = kernel or self.kernel
        if self.moves and not kernel.signatures:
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
