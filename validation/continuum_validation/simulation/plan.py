"""What a model needs of the engine at a given size: its moves, its tables and its memory."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numba
import numpy as np
from sympy import Expr

from continuum.model import AddLinks, Grow, Model, RemoveLinks, RemoveSites, Rewire, Rule
from continuum.model.file import to_document
from continuum.support.errors import Unsupported
from continuum_validation.simulation import state
from continuum_validation.simulation.moves import run_plain, run_tracked
from continuum_validation.simulation.shortcuts import MOST_LINKS
from continuum_validation.simulation.stream import COIN_BITS
from continuum_validation.simulation.tables import Degrees, Fields, link_fields, site_weight

MAX_SITES = 2**31 - 1
MAX_LINKS = 2**30 - 1

_KINDS = {
    Grow: state.GROW,
    AddLinks: state.ADD_LINKS,
    RemoveLinks: state.REMOVE_LINKS,
    RemoveSites: state.REMOVE_SITES,
    Rewire: state.REWIRE,
}
_SCHEDULES = {
    "bernoulli": state.BERNOULLI,
    "even": state.EVEN,
    "poisson": state.POISSON,
    "geometric": state.GEOMETRIC,
}


def tree_size(leaves: int) -> int:
    """Return the nodes of a sum tree with room for these leaves."""
    return 2 << max(leaves - 1, 1).bit_length()


class Plan:
    """A model with numbers for all parameters, made ready for runs of t births.

    Making a plan is cheap at any size; its tables are built when first asked for.
    """

    def __init__(self, model: Model, t: int) -> None:
        if to_document(model)["format"] > 1:
            raise Unsupported("the engine does not run these rules yet")
        self.model, self.t = model, t
        self.rules = [rule for rule in model.rules if getattr(rule, "rate", 1) != 0]
        self.site_weights = {
            weight: site_weight(weight, model.fitness)
            for rule in self.rules
            for weight in rule.site_weights
        }
        self.link_weights = {
            rule.link_weight for rule in self.rules if isinstance(rule, RemoveLinks)
        }
        self.steps = -((model.start.sites - t) // len(model.rules_of(Grow)))
        rates = sum(float(rule.moves) for rule in self.rules)
        self.events = int(self.steps * rates) + model.start.sites + len(model.start.links)
        self.capacity = self._capacity()
        self.mortal = self._has(RemoveSites)
        self.anchored = not all(weight.is_number for weight in self.link_weights)
        self.listed = self.mortal or self.anchored
        self.hashed = not model.multilinks and (self._has(AddLinks) or self._has(Rewire))
        self.buckets = min(4 * self.capacity, self.capacity + 2**20) if self.hashed else 0
        self.pairs = self._has(AddLinks)

    def _has(self, kind: type[Rule]) -> bool:
        return any(isinstance(rule, kind) for rule in self.rules)

    def _capacity(self) -> int:
        """Return a number of links that a run exceeds with a chance below 10⁻²⁰."""
        model = self.model
        links = len(model.start.links) + 1
        links += self.steps * sum(int(rule.mean_links) for rule in model.rules_of(Grow))
        for rate in (float(rule.rate) for rule in self.rules if isinstance(rule, AddLinks)):
            # The geometric schedule has the heaviest tail.
            spread = 12 * math.sqrt(self.steps * rate * (1 + rate)) + 70 * (1 + rate)
            bounded = model.schedule in ("bernoulli", "even")
            most = self.steps * math.ceil(rate) if bounded else math.inf
            links += math.ceil(min(self.steps * rate + spread, most))
        return links if model.multilinks else min(links, self.t * (self.t + 1) // 2 + 1)

    @cached_property
    def degrees(self) -> Degrees:
        """The degrees that the tables must cover."""
        model = self.model
        births = [int(rule.mean_links) for rule in model.rules_of(Grow)]
        least = min(*births, model.start.sites, int(model.start.degrees.min()))
        most = self.capacity * (1 + model.loops) if model.multilinks else self.t + 1
        mean = 2 * float(sum(rule.links_made for rule in self.rules)) / len(births)
        return Degrees(0 if any(rule.lowers_degrees for rule in self.rules) else least, most, mean)

    @cached_property
    def table_bytes(self) -> int:
        """The memory of the tables, which all runs share, while they are built."""
        tabled = [weight for weight in self.site_weights.values() if weight.line is None]
        return sum(40 * self.degrees.most + 48 * self.t * (weight.age != 1) for weight in tabled)

    @cached_property
    def run_bytes(self) -> int:
        """The memory of one run at most, without what only a stalled draw touches."""
        size = 4 * self.t + 8 * self.capacity + 4 * self.buckets + 4 * self.capacity * self.hashed
        size += (12 * self.t + 16 * self.capacity) * self.listed
        size += 8 * tree_size(self.capacity) * len(self.link_weights) * self.anchored
        for weight in self.site_weights.values():
            size += 8 * tree_size(self.t) * (weight.line is None) + 24 * self.t * (
                weight.fitness != 1
            )
        return size + 16 * self.t * (self.model.fitness is not None)

    @cached_property
    def site_pools(self) -> dict[Expr, Fields]:
        """The tables of each weight of sites."""
        return {
            key: weight.fields(self.degrees, self.t) for key, weight in self.site_weights.items()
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
        trees = any(pool["kind"] == state.TREE for pool in self.site_pools.values())
        return run_tracked if trees or self.listed or self._has(Rewire) else run_plain

    @cached_property
    def shortcut(self) -> bool:
        """Whether the rules are those of one of the tight loops."""
        *others, last = self.moves
        by_degree = all(pool["kind"] == state.BY_DEGREE for pool in self.site_pools.values())
        most = min(int(np.count_nonzero(self.model.start.degrees)), 1 if others else MOST_LINKS)
        return (
            by_degree
            and self.kernel is run_plain
            and last["kind"] == state.GROW
            and 1 <= last["whole"] <= most
            and len(others) <= 1
            and all(move["kind"] != state.GROW and move["rate"] < MOST_LINKS for move in others)
        )

    def prepare(self) -> None:
        """Build the tables and compile the kernel now, in a thread that Ctrl-C can interrupt."""
        kernel: Any = self.kernel
        if not kernel.signatures:
            kernel.compile((numba.int64,))

    def _move(self, rule: Rule) -> Fields:
        amount: Expr = rule.mean_links if isinstance(rule, Grow) else rule.rate
        exact = Fraction(str(amount if amount.is_Rational else amount.evalf(50)))
        whole, rest = divmod(exact.limit_denominator(2**61), 1)
        schedule = _SCHEDULES[self.model.schedule]
        if rest == 0 and schedule in (state.BERNOULLI, state.EVEN):
            schedule = state.FIXED
        denominator = 2**COIN_BITS if schedule == state.BERNOULLI else rest.denominator
        return {
            "kind": _KINDS[type(rule)],
            "schedule": schedule,
            "whole": whole,
            "rate": float(amount),
            "numerator": int(rest * denominator),
            "denominator": denominator,
            "by_site": getattr(rule, "loser", None) == "site",
        }


_small_plan = lru_cache(maxsize=32)(Plan)
_large_plan = lru_cache(maxsize=1)(Plan)


def plan_for(model: Model, t: int) -> Plan:
    """Return the plan of a model. Recent ones are kept, but only one with large tables."""
    return (_small_plan if t <= 10**5 else _large_plan)(model, t)
