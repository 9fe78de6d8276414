"""The chance of what each event chose, among the moves that were legal."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import gammaln
from sympy import Expr

from continuum.model import Model
from continuum.model.expressions import VARIABLES
from continuum.support.arguments import Floats, Integers
from continuum_validation.histories.passes.draws import log_set_chances
from continuum_validation.histories.replay import Choices
from continuum_validation.histories.rows import count, run_bounds
from continuum_validation.histories.weights import (
    Values,
    WeightTable,
    link_products,
    require_affordable,
    site_products,
)

Tilts: TypeAlias = Sequence[WeightTable]

_NOTHING = 1e-10  # of the largest total so far: what rounding leaves of a total of zero


class Score(NamedTuple):
    """ln of the chance of some events, and the events that are left out of it."""

    log: float
    weightless: int = 0  # choices of a site that has no weight
    unmade: int = 0  # events that the rules do not make
    doubtful: int = 0  # choices without weight that another order within the stamp might allow


def parameters_of(*expressions: Expr) -> tuple[str, ...]:
    """Return the parameters in some expressions."""
    symbols = set().union(*(expression.free_symbols for expression in expressions))
    return tuple(sorted(map(str, symbols - VARIABLES)))


class Chooser(ABC):
    """The choices of one rule, by its weights."""

    def __init__(self, choices: Choices, model: Model, *weights: Expr) -> None:
        self.choices, self.model, self.weights = choices, model, weights
        self.parameters = parameters_of(*weights)

    @abstractmethod
    def logs(self, values: Values, tilts: Tilts = ()) -> Floats:
        """Return ln of the chance of each event, with each end's weight times its tilt."""

    def score(self, values: Values) -> Score:
        logs = self.logs(values)
        if math.isfinite(total := float(logs.sum())):
            return Score(total)
        failed = ~np.isfinite(logs)
        doubtful = self.choices.replay.contested[self.choices.at[failed]]
        return Score(float(logs[~failed].sum()), count(~doubtful), 0, count(doubtful))

    def _without_weight(self, logs: Floats, left: Floats, scale: Floats) -> Integers:
        """Return the events at which no legal move had a weight, so that all were as likely."""
        nothing = ~np.isfinite(logs) & (left <= _NOTHING * np.maximum.accumulate(scale))
        return np.flatnonzero(nothing & ~self.choices.replay.tied[self.choices.at])

    @cached_property
    def _everyone(self) -> WeightTable:
        return WeightTable(self.choices.replay.by_state(1.0))


def _tilted(parts: list[WeightTable], tilts: Tilts) -> list[WeightTable]:
    return [part * tilts[0] for part in parts] if tilts else parts


def log_shares(chosen: Floats, totals: Floats) -> Floats:
    """Return ln(chosen / totals), in the place of the first."""
    with np.errstate(all="ignore"):
        shares = np.divide(chosen, np.maximum(totals, chosen), out=chosen)
        return np.log(shares, out=shares)


class TargetChooser(Chooser):
    """A newcomer's targets, as a set: the data do not say in which order it drew them."""

    def weighed(self, values: Values, tilts: Tilts) -> tuple[list[WeightTable], Floats, Floats]:
        """Return the weight as products, its value at each pick, and its total at each event."""
        choices = self.choices
        parts = _tilted(site_products(self.weights[0], choices, values), tilts)
        chosen, totals = parts[0].picked(choices, 0), parts[0].over_sites(choices)
        for part in parts[1:]:
            chosen += part.picked(choices, 0)
            totals += part.over_sites(choices)
        return parts, chosen, totals

    def logs(self, values: Values, tilts: Tilts = ()) -> Floats:
        choices, starts = self.choices, self.choices.starts
        _, chosen, totals = self.weighed(values, tilts)
        zeros = np.add.reduceat(chosen <= 0, starts[:-1]) if chosen.min() <= 0 else None
        independent = self.model.multilinks or len(chosen) == len(totals)
        if not independent:
            logs = np.empty(len(totals))
            log_set_chances(chosen, starts, totals, logs)
        elif len(chosen) == len(totals):
            logs = log_shares(chosen, totals)
        else:
            logs = np.add.reduceat(log_shares(chosen, choices.by_pick(totals)), starts[:-1])
            logs += self._log_orders
        if zeros is not None:
            left = totals if independent else totals - np.add.reduceat(chosen, starts[:-1])
            events = self._without_weight(logs, left, totals)
            sites, picks = self._everyone.over_sites(choices)[events], np.diff(starts)[events]
            if independent:
                logs[events] = self._log_orders[events] - picks * np.log(sites)
            else:
                spare, taken = sites - picks, zeros[events]
                logs[events] = gammaln(spare + 1) + gammaln(taken + 1) - gammaln(spare + taken + 1)
        return logs

    @cached_property
    def _log_orders(self) -> Floats:
        """The orders in which independent draws give each set, repeats allowed for."""
        choices = self.choices
        events = choices.by_pick(np.arange(len(choices)))
        equal = run_bounds(events << 32 | choices.sites[:, 0])
        repeats = np.bincount(events[equal[:-1]], gammaln(np.diff(equal) + 1))
        orders: Floats = gammaln(np.diff(choices.starts) + 1) - repeats
        return orders


class PairChooser(Chooser):
    """A pair of old sites, by the product of two weights, among the pairs that may be linked."""

    def logs(self, values: Values, tilts: Tilts = ()) -> Floats:
        choices, (source, target) = self.choices, self.weights
        sources = targets = _tilted(site_products(source, choices, values), tilts)
        if target != source or (tilts and tilts[0] is not tilts[1]):
            targets = _tilted(site_products(target, choices, values), tilts[1:])
        chosen, totals, scale = self._weighed(sources, targets)
        logs = log_shares(chosen, totals)
        if not math.isfinite(logs.sum()):
            events = self._without_weight(logs, totals, scale)
            everyone = [self._everyone]
            logs[events] = log_shares(*self._weighed(everyone, everyone)[:2])[events]
        return logs

    def _weighed(
        self, sources: list[WeightTable], targets: list[WeightTable]
    ) -> tuple[Floats, ...]:
        """Return the weight of the chosen pair, of the legal pairs, and of all ordered pairs."""
        choices, model, alike = self.choices, self.model, sources is targets
        require_affordable(
            10.0 * len(sources) * len(targets) * len(choices.replay.changes), "these two weights"
        )

        def picked(parts: list[WeightTable], side: int) -> Floats:
            return np.sum([part.picked(choices, side) for part in parts], axis=0)  # type: ignore[no-any-return]

        chosen = picked(sources, 0) * picked(targets, 1)
        if not model.directed:
            mirrored = chosen if alike else picked(sources, 1) * picked(targets, 0)
            chosen = chosen + mirrored * (choices.sites[:, 0] != choices.sites[:, 1])
        first = np.sum([part.over_sites(choices) for part in sources], axis=0)
        scale = first * (first if alike else sum(part.over_sites(choices) for part in targets))
        totals, loop_share = scale.copy(), model.loops * (1 if model.directed else 0.5)
        for source, target in product(sources, targets):
            if not model.loops:
                totals -= (source * target).over_sites(choices)
            if not model.multilinks:
                linked = source.over_links(target, choices, loop_share)
                totals -= linked
                if not model.directed:
                    totals -= linked if alike else target.over_links(source, choices, loop_share)
        return chosen, totals, scale


class LinkChooser(Chooser):
    """A link to remove, by a weight of the degrees at its ends."""

    def logs(self, values: Values, tilts: Tilts = ()) -> Floats:
        parts = link_products(self.weights[0], self.choices, values)
        parts = [(u * tilts[0], v * tilts[1]) for u, v in parts] if tilts else parts
        chosen, totals = self._weighed(parts)
        logs = log_shares(chosen, totals)
        if not math.isfinite(logs.sum()):
            events = self._without_weight(logs, totals, totals)
            logs[events] = log_shares(*self._weighed([(self._everyone,) * 2]))[events]
        return logs

    def _weighed(self, parts: list[tuple[WeightTable, WeightTable]]) -> tuple[Floats, Floats]:
        choices, copies = self.choices, self.choices.replay.copies
        chosen = np.sum([u.picked(choices, 0) * v.picked(choices, 1) for u, v in parts], axis=0)
        totals = np.sum([u.over_links(v, choices, 1.0) for u, v in parts], axis=0)
        return chosen if copies is None else chosen * (copies[choices.at] + 1), totals


class SiteChooser(Chooser):
    """A site to remove, uniformly. Only the engine's record shows these, and it has no ties."""

    def logs(self, values: Values, tilts: Tilts = ()) -> Floats:
        return -np.log(self._everyone.over_sites(self.choices))
