"""The expected network N[degree, row, cohort], and how a span carries it forward.

A row is a value of each further coordinate of a site, and then of its fitness.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from continuum.numeric.coordinates import LEAD, Coordinates
from continuum.numeric.formula import Formula
from continuum.numeric.grids.cohorts import Cohorts
from continuum.numeric.grids.degrees import degree_nodes, scattered, summed
from continuum.numeric.master.axis import Axis
from continuum.numeric.master.jumps import fill_both, jumps_across, jumps_of
from continuum.numeric.master.resolution import Resolution
from continuum.numeric.master.state import Hazards, LogWeights, MidpointState, Span
from continuum.numeric.master.turns import Links, Turn
from continuum.numeric.rates import Event, Kind, Weight
from continuum.support.arguments import Floats, Integers

_MARGIN = 8
_MOST_LEADS = 12
# The chance near the last node at which more are laid, with one degree and with two.
_NEGLIGIBLE = 1e-13, 1e-10

Jumps = tuple[Floats, Floats | None]


@dataclass(frozen=True, eq=False)
class Classes:
    """The values of the fitness, their chances, and the share that each has in the results."""

    fitness: Floats
    chances: Floats
    shown: Floats


class ExpectedNetwork(ABC):
    """The state of the master equation. A span is attempted until it settles, and then accepted."""

    def __init__(self, coordinates: Coordinates, classes: Classes, grids: Resolution) -> None:
        self.coordinates, self.rates, self.classes = coordinates, coordinates.rates, classes
        self.model = model = coordinates.model
        self.born, self._births = model.start.sites, list[Turn]()
        self._moving = {flow.field for flow in self.rates.flows}
        self.axes = {name: self._axis(name, grids) for name in coordinates.initial}
        self._largest_at_start = {name: x.max() for name, x in coordinates.initial.items()}
        self._first, *others = self.axes.values()
        self._second = others[0] if self._moving & set(coordinates.degrees[1:]) else None
        degrees = model.start.degrees_of(coordinates.of)
        self.cohorts = cohorts = Cohorts(degrees, self.rates.period, grids.width, grids.horizon)
        shares = 1 / cohorts.living[cohorts.column_of]
        cohorts.laws = self._laws([*coordinates.initial.values()], shares, cohorts.column_of)
        self._log_nodes: dict[Formula, Floats] = {}
        self._log_fitness: dict[Formula, Floats] = {}
        self._lay_out()

    @abstractmethod
    def by_cell(self) -> Floats:
        """Return the living sites by node and row."""

    @abstractmethod
    def guess(self, span: Span) -> Floats:
        """Return a first guess at the counts that the events of a span find."""

    @abstractmethod
    def attempt(self, span: Span, state: MidpointState, hazards: Hazards) -> Floats:
        """Work out the end of the span, and return the counts that its events then find."""

    @abstractmethod
    def accept(self, span: Span, hazards: Hazards, cohort_loss: Floats | None) -> None:
        """Move to the end of the span as last attempted. Cohorts may have losses of their own."""

    @abstractmethod
    def add_site(self, turns: list[Turn]) -> None:
        """Let one site be born, by one of these rules."""

    @abstractmethod
    def by_cohort(self, values: Floats) -> Floats:
        """Return the mean in each cohort of values by node and kind of the last state."""

    @property
    def nodes(self) -> Floats:
        """Those of the first coordinate."""
        return self._first.nodes

    @property
    def end_nodes(self) -> Floats:
        """The same at the end of the span for which room was made."""
        return self._first.along_span()

    def degrees(self, names: tuple[str, ...]) -> Floats:
        """Return the sum of some coordinates, by node and row."""
        grid = self._grid(0)
        total = np.zeros([len(axis.nodes) for axis in self.axes.values()] + [self._classes])
        for name in names:
            total += grid[name][..., None]
        return total.reshape(len(total), -1)

    def by_degree(self) -> tuple[Floats, Floats]:
        """Return nodes of the degree that is asked for, and the living sites on each."""
        shown, cells = self.coordinates.shown, self.by_cell()
        if len(shown) == 1:
            possible = self.nodes <= self.ceiling(shown[0], self.born) * (1 + 1e-9)
            return self.nodes[possible], cells.sum(axis=1)[possible]
        first, second = (self.axes[name].nodes for name in shown)
        return summed(first, second, self._split(cells, 1).sum(axis=2), self._first.all_nodes)

    def totals(self) -> tuple[float, float]:
        """Return the living sites, and the sum of their degrees."""
        return self._totals(self.by_cell())

    def usual_degree(self) -> float:
        """Return the mean of one degree: in the long run, or now if the rates depend on time."""
        sites, ends = self.totals() if self.rates.terms.varies else (1, self.rates.mean_degree)
        return ends / sites / len(self.coordinates.degrees)

    def cohort_ends(self) -> float:
        """Return the sum of all degrees, as the cohorts have it."""
        return self._totals(self.cohorts.laws @ self.cohorts.living * self.chances)[1]

    def mean_degrees(self) -> Floats:
        """Return the mean in each cohort of the degree that is asked for."""
        shares = np.resize(self.classes.shown, len(self.chances))
        return np.tensordot(self.degrees(self.coordinates.shown) * shares, self.cohorts.laws, 2)

    def state(self, span: Span, counts: Floats) -> MidpointState:
        """Return what the events of a span see, if they find these counts."""
        theta, coordinates = span.theta, self.coordinates
        degrees = {name: self.axes[name].along_span(theta) for name in coordinates.degrees}
        t, log_weights = self.born + 1 + theta * span.births, partial(self._log_weights, theta)
        return MidpointState(t, degrees, coordinates.ends_per_link, counts, log_weights)

    def ceiling(self, name: str, born: int) -> float:
        """Return the largest value that a degree can have after so many births."""
        model, links = self.model, self._most_links
        bound = math.inf if model.multilinks else self.coordinates.most_degree(born)
        if links is None:
            return bound
        gained = (born - model.start.sites) * (links if model.multilinks else 1)
        return float(min(bound, max(self._largest_at_start[name], links) + gained))

    def make_room(self, turns: list[Turn], births: int) -> None:
        """Lay the nodes that a span with these turns and so many births may need."""
        self._births = [turn for turn in turns if turn.event.links]
        for place, name in enumerate(self.coordinates.degrees):
            axis, moves = self.axes[name], name in self._moving or not place
            limits = [self.ceiling(name, self.born + x) if moves else math.inf for x in (0, births)]
            newborn = max([x.links.most for x in self._births if x.event.fills == name], default=0)
            laws = self._split(self.cohorts.laws, place)
            last = np.abs(laws[:, -axis.margin // 2 :]).max() if moves else 0
            crowded = bool(last > _NEGLIGIBLE[self._second is not None])
            if change := axis.make_room(limits[0], limits[1], newborn, crowded):
                self._remap(partial(self._changed, change, place, laws.shape[1]))
                self._lay_out()

    def complete(self) -> None:
        """Link every pair of sites that can be."""
        self.make_room([], 0)
        law = self._laws([[self.ceiling(name, self.born)] for name in self.axes], np.ones(1))

        def completed(counts: Floats) -> Floats:
            by_class = counts.reshape(-1, self._classes, counts.shape[-1]).sum(axis=0)
            return np.asarray(law * np.tile(by_class, (len(self.chances) // self._classes, 1)))

        self._remap(completed)

    @cached_property
    def _most_links(self) -> float | None:
        """The most links of a birth, if that is constant and no other event brings any."""
        births = self.rates.births
        if self.rates.has(Kind.LINK, Kind.MOVE) or any(event.links_vary for event in births):
            return None
        return float(max(event.link_chances(1)[0].max() for event in births))

    @property
    def _classes(self) -> int:
        return len(self.classes.chances)

    def _axis(self, name: str, grids: Resolution) -> Axis:
        initial = self.coordinates.initial[name]
        if name == LEAD:
            values = np.union1d(initial, 0)
            if len(values) > _MOST_LEADS:
                values = np.union1d(np.quantile(values, np.linspace(0, 1, _MOST_LEADS)), 0)
            return Axis(values, 0, 1, values[-1])
        if name in self.coordinates.shown:
            whole, spacing, least = grids.whole_degrees, grids.spacing, grids.least_degrees
        else:
            whole, spacing, least = grids.other_degrees, grids.other_spacing, 0
        moves = name in self._moving or name == self.coordinates.degrees[0]
        margin = max(round(_MARGIN * min(0.08 / spacing, 1)), 4) if moves else 2
        return Axis(degree_nodes(whole, spacing), whole, margin, max(initial.max(), least))

    def _lay_out(self) -> None:
        """Note the chance of each row's fitness, once the nodes have changed."""
        self._last_newborn: tuple[list[tuple[Event, Links, float]], Floats] | None = None
        cells = math.prod(len(axis.nodes) for axis in self.axes.values()) // len(self.nodes)
        self.chances = np.tile(self.classes.chances, cells)

    def _split(self, counts: Floats, place: int, size: int | None = None) -> Floats:
        """Return counts with the first or the second degree as the middle of three axes."""
        if not place:
            return counts.reshape(1, len(counts), -1)
        size = size or len(self.axes[self.coordinates.degrees[1]].nodes)
        return counts.reshape(len(counts), size, -1)

    def _changed(
        self, change: Callable[[Floats], Floats], place: int, size: int, counts: Floats
    ) -> Floats:
        changed = change(self._split(counts, place, size).swapaxes(0, 1)).swapaxes(0, 1)
        return np.ascontiguousarray(changed).reshape(len(self.nodes), -1, counts.shape[-1])

    def _remap(self, change: Callable[[Floats], Floats]) -> None:
        self.cohorts.laws = change(self.cohorts.laws)

    def _totals(self, cells: Floats) -> tuple[float, float]:
        by_node = cells.sum(axis=1)
        ends = by_node @ self.nodes
        for name in self.coordinates.degrees[1:]:
            ends += self._split(cells, 1).sum(axis=(0, 2)) @ self.axes[name].nodes
        return float(by_node.sum()), float(ends)

    def _grid(self, part: float) -> dict[str, Floats]:
        """Return each variable of the weights along its own axis, so far along the span."""
        nodes = np.ix_(*(axis.along_span(part) for axis in self.axes.values()))
        grid: dict[str, Floats] = dict(zip(self.axes, nodes, strict=True))
        return grid | {"k": grid["k_in"] + grid["k_out"]} if self.coordinates.joint else grid

    def _log_weights(self, part: float, weight: Weight, mean_k: float) -> LogWeights:
        if len(weight.products) == 1:
            return LogWeights(self._log_degree(weight.degree, part, mean_k), self._log_kind(weight))
        grid = self._grid(part)
        by_degree = [own.degree(**grid, mean_k=mean_k).ravel() for own in weight.products]
        by_kind = np.array([self._by_kind(own) for own in weight.products])
        with np.errstate(all="ignore"):
            total = np.nan_to_num(by_degree).T @ np.nan_to_num(by_kind)
            return LogWeights(np.log(np.nan_to_num(total).clip(0)).ravel(), np.zeros(1))

    def _log_degree(self, factor: Formula, part: float, mean_k: float) -> Floats:
        if "mean_k" in factor.variables or len(self.axes) > 1:
            return factor.log(**self._grid(part), mean_k=mean_k).ravel()
        axis = self._first
        if factor not in self._log_nodes:
            self._log_nodes[factor] = factor.log(k=axis.all_nodes)
        logs = self._log_nodes[factor][: len(axis.nodes)]
        top = axis.nodes[-1] + part * axis.lift
        return np.append(logs[:-1], factor.log(k=top)) if axis.at_ceiling else logs

    def _log_kind(self, weight: Weight) -> Floats:
        """Return the logarithm of a product's factors in fitness and age."""
        if weight.fitness not in self._log_fitness:
            self._log_fitness[weight.fitness] = weight.fitness.log(fitness=self.classes.fitness)
        return self._log_fitness[weight.fitness]

    def _by_kind(self, weight: Weight) -> Floats:
        """Return those factors themselves, which may be negative in one product of a sum."""
        return weight.fitness(fitness=self.classes.fitness)

    def _jumps(
        self,
        hazards: Hazards,
        seen: Floats,
        theta: float,
        columns: slice = slice(None),
        parts: Floats | None = None,
    ) -> Jumps:
        """Return the jumps of some columns in each degree: in the span, or in parts of it."""
        found, counts = [], np.ascontiguousarray(seen[..., columns])
        builders = (self._first, jumps_of), (self._second, jumps_across)
        for name, (axis, build) in zip(self.coordinates.degrees, builders, strict=False):
            if axis is not None:
                gain = np.ascontiguousarray(hazards.gains[name].reshape(seen.shape)[..., columns])
                loss, lift = hazards.losses[name][:, None], axis.lift
                if parts is not None:
                    gain, loss, lift = gain * parts, loss * parts, 0.0
                found.append(build(axis.nodes, lift, gain, loss, counts, theta))
        return found[0], found[1] if self._second else None

    def _fill(self, counts: Floats) -> float:
        return fill_both(
            counts, self.end_nodes, self._second.along_span() if self._second else None
        )

    def _laws(
        self, points: Sequence[ArrayLike], shares: Floats, columns: Integers | int = 0
    ) -> Floats:
        """Return the laws of sites at these values of the coordinates, whatever their fitness."""
        laws = scattered([axis.nodes for axis in self.axes.values()], points, shares, columns)
        return laws.reshape(len(laws), -1, laws.shape[-1]).repeat(self._classes, axis=1)

    def _newborn(self, turns: list[Turn]) -> Floats:
        """Return the laws of new sites: a column for each turn, or one if they share a birth."""
        apart, total = self.rates.period > 1, sum(turn.count for turn in turns)
        parts = [(x.event, x.links, 1 if apart else x.count / total) for x in turns]
        # The last node alone moves between two layouts, and most births lie below it.
        filled = [(x.links.most, self.axes[x.event.fills]) for x in turns if x.event.fills]
        below = all(most <= axis.nodes[-2] for most, axis in filled)
        if below and self._last_newborn and self._last_newborn[0] == parts:
            return self._last_newborn[1]
        points = [
            np.concatenate([x.links.numbers * (x.event.fills == name) for x in turns])
            for name in self.axes
        ]
        shares = np.concatenate([links.chances * share for _, links, share in parts])
        columns = np.repeat(np.arange(len(turns)) * apart, [len(x.links.chances) for x in turns])
        laws = self._laws(points, shares, columns)
        self._last_newborn = (parts, laws) if below else None
        return laws

    def _single_birth(self, turns: list[Turn]) -> tuple[Floats, Floats]:
        """Count one birth, and return the laws and the living sites of its run."""
        rules = self.cohorts.rules
        living = np.eye(rules)[(self.born - self.model.start.sites) % rules]
        self.born += 1
        return self._newborn(turns).repeat(rules, axis=-1), living

    def _pass(self, span: Span, hazards: Hazards) -> float:
        """Let the time of a span pass, and return the newborn sites that outlive it."""
        self.cohorts.living = self.cohorts.living * span.survival(hazards.death)
        self.born += span.births
        for axis in self.axes.values():
            axis.pass_span()
        return span.births / (1 + span.theta * hazards.death)
