"""What every solver of a rate equation returns: the fields at all times."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from continuum.numeric.grids.panels import Mesh, clock
from continuum.numeric.mean_degree.equations import Equations
from continuum.support.arguments import Floats

# Errors are relative to a field, or to this share of 1, or of its largest value if that is less.
SMALL = 1e-3
LARGEST = 1e150

SiteFunction = Callable[[Floats, Floats, Floats], Floats]
"""A function of the first field, the fitness and the time since the start."""


@dataclass(frozen=True, eq=False)
class Profile(ABC):
    """A solution. `observed` holds, on the mesh, the values that its equations ask for.

    `error` is the largest estimate of a panel's relative error.
    """

    equations: Equations
    mesh: Mesh
    observed: Floats
    error: float

    @abstractmethod
    def field(self, index: int, born: Floats, age: Floats) -> Floats:
        """Return one field."""

    @abstractmethod
    def mean(self, function: SiteFunction, born: Floats, age: Floats) -> Floats:
        """Return the mean of a function over the sites that are born together."""

    def observe(self, index: int, elapsed: Floats) -> Floats:
        """Return one of the observed values."""
        values = self.observed[index]
        if (values > 0).all():  # powers of t are straight lines in the logarithm
            return np.exp(self.mesh.interpolate(np.log(values), clock(elapsed)))
        return self.mesh.interpolate(values, clock(elapsed))

    def notes(self) -> Iterator[str]:
        """Yield where the solution misses its tolerance."""
        yield from ()
