"""k(s,t) and P(k,t) from the master equation, and the numerical error of k."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from continuum.model import Model
from continuum.numeric.coordinates import Coordinates, coordinates_of
from continuum.numeric.grids.cohorts import ladder_from_both_ends
from continuum.numeric.master.doubts import doubts_about
from continuum.numeric.master.history import CohortHistory, Recorder
from continuum.numeric.master.links import LinkChances
from continuum.numeric.master.stepper import Stepper
from continuum.numeric.prediction import Doubts, MeanDegrees, Prediction
from continuum.support.arguments import Floats
from continuum.support.errors import SolverError

# The error is relative to the degree, or to this if the degree is smaller.
_SMALL_DEGREE = 0.1
_FINEST = 4
# Beyond this size a strained solution is held against coarser grids. It may err by so much in the
# mean degree of a band. P(k) may converge slowly, so its limit is on the change itself.
_TESTED_SIZE, _BAND_ERROR, _PMF_ERROR = 10**6, 0.08, 0.004


@dataclass(frozen=True, eq=False)
class MasterSolution(MeanDegrees):
    """A model's mean degrees at all times up to t births, and its sites by degree at t."""

    coordinates: Coordinates
    t: int
    fineness: float
    closure: str
    doubts: Doubts
    nodes: Floats
    counts: Floats
    history: CohortHistory

    def __call__(self, s: Floats, t: Floats) -> Floats:
        return self.history(s, t)

    @cached_property
    def error(self) -> float:
        """The largest error of k at t that the grids make, from a solve on grids half as fine."""
        s = np.maximum(ladder_from_both_ends(self.t, 0.5), 1)
        t, coarse = np.full_like(s, self.t), _solve(self.coordinates, self.t, self.fineness / 2)
        k = self(s, t)
        # The two errors are as 1 to 4.
        return float(np.max(np.abs(coarse(s, t) - k) / np.maximum(k, _SMALL_DEGREE)) / 3)

    @property
    def notes(self) -> tuple[str, ...]:
        return (
            "These are the mean degrees of the master equation, which works with expected numbers "
            "of sites. That costs up to a few per cent beside the numerical error, and more at the "
            "first ten sites.",
        )

    def of_fitness(self, fitness: float) -> Callable[[Floats, Floats], Floats]:
        return _solve(self.coordinates, self.t, self.fineness, fitness)

    def links(self) -> Callable[[Floats, Floats, Floats], Floats]:
        return LinkChances(self.coordinates, self.t, self.fineness, self.history)

    def vetted(self) -> "MasterSolution":
        """Return the solution, with a doubt wherever its grids alone may break the promise."""
        # Hubs that are linked to nearly every site have less room left than the nodes resolve.
        saturates = self.doubts.narrow_bands and self.closure == "exclusion"
        if not (saturates or (self.t > _TESTED_SIZE and self.doubts.strain)):
            return self
        doubts, coarse = self.doubts, _solve(self.coordinates, self.t, self.fineness / 2)
        cause = "the degrees change too sharply for the grids at this size"
        s = np.minimum(np.arange(1.0, 11) * 10.0 ** np.arange(math.log10(self.t))[:, None], self.t)
        k, rough = (x(s.ravel(), np.full(s.size, float(self.t))) for x in (self, coarse))
        k, rough = k.reshape(s.shape).mean(axis=1), rough.reshape(s.shape).mean(axis=1)
        if not (np.abs(rough - k) / 3 <= _BAND_ERROR * (k + 0.5)).all():
            doubts = replace(doubts, mean_degree=doubts.mean_degree or cause)
        pmf, rough = (x.counts[:8] / x.counts.sum() for x in (self, coarse))
        if not np.abs(rough - pmf).max() <= _PMF_ERROR:
            doubts = replace(doubts, pmf=doubts.pmf or cause)
        return replace(self, doubts=doubts)

    def prediction(self) -> Prediction:
        """Return the degrees at t."""
        method = {"exclusion": "exclusion closure", "pairs": "pair closure"}.get(self.closure)
        plain = "master equation" + ", few sites" * self.doubts.few_sites
        return Prediction.on_nodes(
            self.nodes, self.counts, self, self.t, method or plain, self.doubts
        )


def solve_master(
    model: Model, t: float, rtol: float | None = None, of: str = "k"
) -> MasterSolution:
    """Solve the master equation up to t births, on finer grids if `rtol` asks for them.

    >>> from continuum import models
    >>> solution = solve_master(models.developing(c=1), 100)
    >>> solution(np.array([1.0, 2, 3, 4]), np.full(4, 4.0)).round(3)
    array([2.333, 2.333, 2.333, 1.   ])
    """
    coordinates = coordinates_of(model, of)
    solution = _solve(coordinates, math.ceil(t), 1)
    while rtol is not None and not solution.error <= rtol:
        if not solution.error * (solution.fineness / _FINEST) ** 2 <= rtol:
            raise SolverError(
                f"cannot reach rtol={rtol:g}: the grids of the master equation err by "
                f"{solution.error:.0e}; leave rtol out or use a larger rtol, or take the "
                'continuum equation with closure="asymptotic"'
            )
        solution = _solve(coordinates, solution.t, 2 * solution.fineness)
    return solution.vetted()


@lru_cache(maxsize=16)
def _solve(
    coordinates: Coordinates, t: int, fineness: float, tracer: float | None = None
) -> MasterSolution:
    run = Stepper(coordinates, t, fineness, tracer)
    network = run.network
    degrees = Recorder(network, t)
    for firing in run:
        if not firing and degrees.is_due():
            at_birth = coordinates.at_birth(network.born, network.cohorts.living.sum() - 1)
            degrees.record(network.mean_degrees(), at_birth)
    by_link = run.table and run.rates.uses_link_weight
    closure = "pairs" if by_link else "exclusion" if run.pairs else "master"
    state = *network.by_degree(), degrees.history
    return MasterSolution(coordinates, t, fineness, closure, doubts_about(run), *state)
