"""What every solver returns: the degrees and the normalisations at all times.

Time is counted from the start t₀ of the equations. A site is given by `born` = s − t₀, which is
negative in the initial network, and its age t − s, so that small differences keep their digits.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from continuum.numeric.grids.panels import Mesh
from continuum.numeric.mean_degree.equations import Equations
from continuum.support.arguments import Floats
from continuum.support.errors import SolverError
from continuum.symbolic.rates import Channel

# Errors are relative to the degree, or to this if the degree is smaller.
SMALL_DEGREE = 1e-3


def clock(elapsed: Floats) -> Floats:
    """Return ln(t − t₀), the variable in which the equations are integrated."""
    return np.log(np.maximum(elapsed, 1e-300))


def out_of_reach(rtol: float, reason: str) -> SolverError:
    """Return the error for a tolerance that a solver cannot meet."""
    return SolverError(f"cannot reach rtol={rtol:g}: {reason}; use a larger rtol or a smaller t")


@dataclass(frozen=True, eq=False)
class DegreeProfile(ABC):
    """A solution. `scales` holds, for each flow, its rate over its normalisation on the mesh.

    `error` is the largest estimate of a panel's relative error.
    """

    equations: Equations
    mesh: Mesh
    scales: Floats
    error: float

    @abstractmethod
    def degree(self, born: Floats, age: Floats) -> Floats:
        """Return the mean degree."""

    @abstractmethod
    def weight(self, flow: int, born: Floats, age: Floats) -> Floats:
        """Return the mean weight of a flow."""

    def scale(self, flow: int, elapsed: Floats) -> Floats:
        """Return the rate of a flow over its normalisation."""
        return np.exp(self.mesh.interpolate(np.log(self.scales[flow]), clock(elapsed)))

    def notes(self) -> Iterator[str]:
        """Yield what these equations assume, beyond the continuum limit and the closure."""
        equations = self.equations
        if not equations.linear:
            yield (
                "The weights are applied to the mean degree, which is an approximation where they "
                "are not linear; the default closure resolves the fluctuations."
            )
        if np.ptp(equations.model.start.degrees):
            yield (
                "Every initial site starts with their mean degree here; "
                "the default closure keeps their own."
            )
        if not equations.model.multilinks and any(
            t.channel is Channel.MOVE for t in equations.flows
        ):
            yield (
                "A rewired link may repeat another here, so under fast rewiring the hubs come out "
                "too large; the default closure forbids that."
            )
        if equations.smoothed:
            yield "The solution passes through a min or a max of a weight; that corner is rounded."
        if equations.discrete_age:
            yield "An age factor diverges at age 0, so age is t + 1 − s, as in the discrete steps."
        if equations.start > equations.model.start.sites:
            yield (
                "A rule has no choice of positive weight in the initial network, so the equations "
                f"start after one uniform step, at t = {equations.start:g}."
            )
