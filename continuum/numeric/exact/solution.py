"""The result of the exact chain, as the views need it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from continuum.model import Model
from continuum.numeric.coordinates import coordinates_of
from continuum.numeric.exact.chain import exact_chain
from continuum.numeric.prediction import MeanDegrees, Prediction
from continuum.support.arguments import Floats
from continuum.support.errors import SolverError

_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class ExactSolution(MeanDegrees):
    """The sites by degree and the mean degrees by birth at t.

    The chain holds one time, so earlier ones and the links come from the master equation.
    """

    model: Model
    t: int
    rtol: float | None
    of: str
    counts: Floats
    means: Floats

    closure = "exact"
    error = _ROUNDING

    def __call__(self, s: Floats, t: Floats) -> Floats:
        k = np.array(np.interp(s, np.arange(1.0, self.t + 1), self.means))
        if (earlier := t < self.t).any():
            k[earlier] = self._master()(s[earlier], t[earlier])
        return k

    @property
    def notes(self) -> tuple[str, ...]:
        return (f"k(s) is exact at t = {self.t:,}. All else comes from the master equation.",)

    def of_fitness(self, fitness: float) -> Callable[[Floats, Floats], Floats]:
        return self

    def links(self) -> Callable[[Floats, Floats, Floats], Floats]:
        return self._master().links()

    def prediction(self) -> Prediction:
        """Return the degrees at t."""
        return Prediction(self.counts / self.counts.sum(), self, self.t, "exact")

    def _master(self) -> MeanDegrees:
        from continuum.numeric.master.solution import solve_master

        return solve_master(self.model, self.t, self.rtol, self.of)


def solve_exact(
    model: Model, t: int, rtol: float | None = None, of: str = "k"
) -> ExactSolution | None:
    """Return the exact solution, or None if the model has no such chain or t is out of reach."""
    solved = exact_chain(coordinates_of(model, of), t)
    if solved and rtol is not None and rtol < _ROUNDING:
        raise SolverError(
            f"cannot reach rtol={rtol:g}: rounding errors are larger; use a larger rtol"
        )
    return ExactSolution(model, t, rtol, of, *solved) if solved else None
