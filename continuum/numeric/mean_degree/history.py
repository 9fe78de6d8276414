"""The fields of the cohorts at all times, interpolated in birth time and in time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from continuum.numeric.grids.panels import ORDER, Mesh, basis, clock
from continuum.numeric.mean_degree.cohorts import Kinds
from continuum.numeric.mean_degree.profile import Profile, SiteFunction
from continuum.numeric.mean_degree.young import LAG
from continuum.support.arguments import Floats, Integers

# Beyond this α, no affordable first panel is early enough for the site that starts at age 0.
_STEEP_AGE = 0.76


@dataclass(frozen=True, eq=False)
class Slab:
    """The fields over one panel in time, and the panels of its young layer."""

    k: Floats
    layer: Mesh | None


@dataclass(frozen=True, eq=False)
class CohortProfile(Profile):
    """A solution held as the fields of cohorts. `hub_share` is the largest over their total."""

    kinds: Kinds
    initial: Mesh
    slabs: Sequence[Slab]
    hub_share: float

    def field(self, index: int, born: Floats, age: Floats) -> Floats:
        return self._interpolated(lambda k, _: self.kinds.shown @ k[:, index], born, age)

    def mean(self, function: SiteFunction, born: Floats, age: Floats) -> Floats:
        def mean(k: Floats, elapsed: Floats) -> Floats:
            first = k[:, 0].clip(0) if self.equations.degree == np.inf else k[:, 0]
            return self.kinds.chances @ function(first, self.kinds.fitness, elapsed[:, None, None])

        return self._interpolated(mean, born, age)

    def notes(self) -> Iterator[str]:
        if self.equations.age_power > _STEEP_AGE:
            missed = np.exp(self.mesh.edges[0] * (1 - self.equations.age_power))
            yield (
                f"At s = {self.equations.start:g} exactly, the singular age factor leaves an error "
                f"of up to {missed:.0e}."
            )

    def _interpolated(
        self, function: Callable[[Floats, Floats], Floats], born: Floats, age: Floats
    ) -> Floats:
        """Return a function of the fields and the time, which has the axes (time, cohort)."""
        shape, born, age = born.shape, born.ravel(), age.ravel()
        slabs, times = self.mesh.locate(clock(born + age))
        found = np.empty(born.size)
        for index in np.unique(slabs).tolist():
            here = slabs == index
            values = function(self.slabs[index].k, np.exp(self.mesh.nodes[index]))
            blocks = values.reshape(ORDER, -1, ORDER).swapaxes(0, 1)
            panels, places = self._cohort_places(index, born[here], age[here])
            by_time = np.vecdot(blocks[panels], basis(places)[:, None])
            found[here] = np.vecdot(by_time, basis(times[here]))
        return found.reshape(shape)

    def _cohort_places(self, index: int, born: Floats, age: Floats) -> tuple[Integers, Floats]:
        """Return the panels of cohorts within a slab, and the places in them."""
        layer = self.slabs[index].layer
        entered = clock(born) + (LAG if layer else 0)
        panels, places = Mesh(self.mesh.edges[: index + 2]).locate(entered)
        panels += len(self.initial)
        if layer:
            z = clock(age) - clock(born)
            young = z < layer.edges[-1]
            panels[young], places[young] = layer.locate(z[young])
            panels[young] += len(self.initial) + index + 1
        first = born <= 0
        z = clock(-born[first]) - clock(self.equations.start + born[first])
        panels[first], places[first] = self.initial.locate(z)
        return panels, places
