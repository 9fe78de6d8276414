"""The expected numbers of sites by fitness and degree, where age plays no part.

All sites of one fitness obey the same equation, so one pass gives P(k,t), and one pass of its
adjoint gives the mean degree of a site of any birth.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from continuum.model import Grow, Model
from continuum.numeric.finite.grid import Grid, Jumps, widened
from continuum.numeric.finite.master.census import Census, Hazards
from continuum.numeric.grids.fitness import fitness_classes
from continuum.numeric.prediction import Hubs, Prediction
from continuum.support.arguments import Floats
from continuum.symbolic.rates import rate_terms

_FITNESS_CLASSES = 32
# The degree of a site exceeds its mean so many times over with a negligible chance.
_SURVIVOR_ROOM = 10
# The counts alone make no room on the grid for sites that are much rarer than this.
_RARE = 1e-7


@dataclass(frozen=True)
class Span:
    """A step in time: the events that it stands for, and the sites born in its course."""

    events: float
    births: int = 0

    @property
    def theta(self) -> float:
        """How far along the span, on average, its events find the network."""
        return max(self.events - 1, 0) / (2 * self.events)


class Population:
    """The state of the master equation. A span is attempted until it settles, and then accepted."""

    resolution = 0.03
    """The step in ln t."""

    def __init__(self, model: Model, t: int) -> None:
        self.start, self.born = model.start, model.start.sites
        self.birth_degrees = [int(rule.links) for rule in model.rules_of(Grow)]
        self.grid = Grid(max(self.birth_degrees))
        self.fitness, self.chances = fitness_classes(model, t, _FITNESS_CLASSES)
        size = self.grid.size_for(max(*self.birth_degrees, self.start.degrees.max()))
        self.counts = (self.chances[:, None] * self.grid.placed(self.start.degrees, size))[None]
        deaths = float(rate_terms(model).deaths)
        self._first_sites_die_out = (self.born / t) ** (deaths / (1 - deaths)) < _RARE
        self._survivor = float(max(*self.birth_degrees, self.start.degrees.max()))
        self._attempt: tuple[Floats, Jumps] | None = None
        # Jumps, and between them the births so far with the degree of a site born then.
        self._history: list[Jumps | tuple[int, list[float]]] = []

    @property
    def size(self) -> int:
        return int(self.counts.shape[-1])

    @property
    def ends(self) -> float:
        return float(self.counts.sum(axis=(0, 1)) @ self.grid.degrees[: self.size])

    def census(self, span: Span) -> Census:
        """Return a first guess at the network that the events of the span find."""
        growth = 1 + span.theta * span.births / self.born
        return Census(self.counts * growth, self.grid.degrees[: self.size], self.fitness)

    def attempt(self, span: Span, census: Census, hazards: Hazards) -> Census:
        """Work out the end of the span, and return the network that its events then find."""
        jumps = Jumps.of(self.grid, *self._spread(hazards, census), census.counts, span.theta)
        source = span.births * self.newborn(self.birth_degrees)
        end = jumps.forward(self.counts * self._survival(span, hazards) ** 0.5, source)
        end *= self._survival(span, hazards) ** 0.5
        self._attempt = end, jumps
        return Census(self.counts + jumps.theta * (end - self.counts), census.degrees, self.fitness)

    def accept(self, span: Span) -> None:
        """Move to the end of the span as last attempted."""
        assert self._attempt is not None
        self.counts, jumps = self._attempt
        self._history.append(jumps)
        self._follow_survivor(jumps)
        if span.births:
            self.born += span.births
            self._history.append((self.born, [float(m) for m in self.birth_degrees]))
        self._make_room()

    def add_site(self, degree: float) -> None:
        """Let one site be born."""
        self.counts = self.counts + self.newborn([degree])
        self.born += 1
        degrees = [float(m) for m in self.birth_degrees]
        degrees[(self.born - self.start.sites - 1) % len(degrees)] = degree
        self._history.append((self.born, degrees))

    def newborn(self, degrees: list[int] | list[float]) -> Floats:
        """Return the counts of one new site that has any of these degrees."""
        return self.chances[:, None] * self.grid.placed(degrees, self.size) / len(degrees)

    def pmf(self) -> Floats:
        """Return the degree distribution, now."""
        return self.grid.pmf(self.counts.sum(axis=(0, 1)))

    def prediction(self, method: str) -> Prediction:
        """Return the degrees, now."""
        hubs = Hubs.of(self.grid.degrees[: self.size], self.counts.sum(axis=(0, 1)))
        return Prediction(self.pmf(), self.mean_degree(), method, hubs)

    def mean_degree(self) -> Callable[[Floats], Floats]:
        """Return the mean degree by birth, now."""
        nodes = self.grid.degrees
        final = np.broadcast_to(nodes[: self.size], self.counts.shape)
        births, means = [], []
        for entry in reversed(self._history):
            if isinstance(entry, Jumps):
                final = entry.backward(final[..., : entry.up.shape[-1]])
            else:
                births.append(entry[0])
                means.append(np.interp(entry[1], nodes[: final.shape[-1]], self.chances @ final[0]))
        first = np.interp(self.start.degrees, nodes[: final.shape[-1]], self.chances @ final[0])
        return mean_by_birth(first, np.array(births[::-1], float), np.array(means[::-1]), np.log)

    def _follow_survivor(self, jumps: Jumps) -> None:
        """Keep room for an early site that lives on, however small its chance to do so."""
        if not self._first_sites_die_out:
            return
        grid, size = self.grid, self.size
        drift = (jumps.up * grid.above[:size] - jumps.down * grid.below[:size]).max(axis=(0, 1))
        gained = float(np.interp(self._survivor, grid.degrees[:size], drift))
        self._survivor = max(self._survivor + gained, *self.birth_degrees, 1)
        wanted = min(grid.size_for(_SURVIVOR_ROOM * self._survivor), len(grid.above))
        self.counts = widened(self.counts, max(wanted - size, 0))

    def _make_room(self) -> None:
        if nodes := self.grid.spare_nodes(self.counts):
            self.counts = widened(self.counts, nodes)

    @staticmethod
    def _spread(hazards: Hazards, census: Census) -> tuple[Floats, Floats]:
        shape = census.counts.shape
        return np.broadcast_to(hazards.gain, shape), np.broadcast_to(hazards.loss, shape)

    @staticmethod
    def _survival(span: Span, hazards: Hazards) -> float:
        if span.births:
            return math.exp(-hazards.death)
        # A trace is kept of an emptied network, so that averages over survivors stay defined.
        return max(1 - hazards.death / (1 + span.theta * hazards.death), 1e-6)


def mean_by_birth(
    first: Floats, births: Floats, means: Floats, scale: Callable[[Floats], Floats]
) -> Callable[[Floats], Floats]:
    """Interpolate mean degrees, given for each initial site, and at `births` for each Grow rule."""

    def mean_degree(s: Floats) -> Floats:
        s = np.asarray(s, dtype=np.float64)
        result = np.array(np.interp(s, np.arange(1, len(first) + 1), first))
        later = np.round(s) - len(first) - 1
        for rule, column in enumerate(means.T if len(births) else ()):
            own = (later >= 0) & (later % means.shape[1] == rule)
            known = np.isfinite(column)
            if known.any():
                logs = np.log1p(np.maximum(column[known], 0))
                result[own] = np.expm1(np.interp(scale(s[own]), scale(births[known]), logs))
        return result

    return mean_degree
