"""The degrees of the cohorts at all times, interpolated in birth time and in time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from continuum.numeric.grids.panels import ORDER, Mesh, basis
from continuum.numeric.mean_degree.cohorts import Kinds, cuts_fitness
from continuum.numeric.mean_degree.profile import DegreeProfile, clock
from continuum.numeric.mean_degree.young import LAG
from continuum.numeric.rates import or_uniform
from continuum.support.arguments import Floats, Integers

# Beyond this α, no affordable first panel is early enough for the site that starts at age 0.
_STEEP_AGE = 0.76


@dataclass(frozen=True, eq=False)
class Slab:
    """The degrees over one panel in time, and the panels of its young layer."""

    k: Floats
    layer: Mesh | None


@dataclass(frozen=True, eq=False)
class CohortProfile(DegreeProfile):
    """A solution held as the degrees of cohorts."""

    kinds: Kinds
    initial: Mesh
    slabs: Sequence[Slab]

    def degree(self, born: Floats, age: Floats) -> Floats:
        shown = self.kinds.shown[None]
        return np.asarray(self._interpolated(lambda k, _: shown @ k, born, age)[0])

    def weight(self, flow: int, born: Floats, age: Floats) -> Floats:
        weight = self.equations.flows[flow].weight
        by_fitness = self.kinds.chances * weight.fitness(fitness=self.kinds.fitness)

        def mean(k: Floats, elapsed: Floats) -> Floats:
            mean_k = self.equations.mean_k(elapsed)[:, None, None]
            by_degree = weight.degree(k=k if self.equations.linear else k.clip(0), mean_k=mean_k)
            return or_uniform(by_fitness[None] @ by_degree, axis=(1, 2))

        return np.asarray(self._interpolated(mean, born, age)[0] * weight.age(age=age))

    def notes(self) -> Iterator[str]:
        yield from super().notes()
        equations, end = self.equations, np.exp(self.mesh.edges[-1])
        if cuts_fitness(equations):
            yield (
                "The fitness is unbounded, so ever rarer sites would take all links; its law is "
                "cut off at the fittest share 1/t."
            )
        if self.slabs[-1].k[-1].max() > equations.living(end) * (equations.mean_k(end) + 1):
            yield (
                "Some cohorts of far less than one site have more links than the whole network. "
                "A real network condenses on other sites, so trust k(s) only for young ones."
            )
        if equations.age_power > _STEEP_AGE:
            missed = np.exp(self.mesh.edges[0] * (1 - equations.age_power))
            yield (
                f"At s = {equations.start:g} exactly, the singular age factor leaves an error of "
                f"up to {missed:.0e}."
            )

    def _interpolated(
        self, field: Callable[[Floats, Floats], Floats], born: Floats, age: Floats
    ) -> Floats:
        """Return a function of the degrees and the time, which has the axes of the degrees."""
        shape, born, age = born.shape, born.ravel(), age.ravel()
        slabs, times = self.mesh.locate(clock(born + age))
        found = np.empty(0)
        for index in np.unique(slabs).tolist():
            here = slabs == index
            values = field(self.slabs[index].k, np.exp(self.mesh.nodes[index]))
            blocks = values.reshape(*values.shape[:2], -1, ORDER).transpose(1, 2, 0, 3)
            panels, places = self._cohort_places(index, born[here], age[here])
            by_time = np.vecdot(blocks[:, panels], basis(places)[:, None])
            found = found if found.size else np.empty((len(blocks), born.size))
            found[:, here] = np.vecdot(by_time, basis(times[here]))
        return found.reshape(-1, *shape)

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
        panels[first], places[first] = self.initial.locate(clock(-born[first]))
        return panels, places
