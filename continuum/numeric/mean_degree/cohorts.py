"""The right-hand side for the cohorts at the nodes of one panel in time.

Fields have the axes (time, field, kind, cohort). A kind is a fitness together with a multiple of
the birth value.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from continuum.model import Distribution
from continuum.numeric.grids.fitness import fitness_nodes
from continuum.numeric.mean_degree.equations import Equations
from continuum.support.arguments import Floats

_ON_CORNER = 1e-7


@dataclass(frozen=True, eq=False)
class Kinds:
    """The kinds of site, with their `chances` in the network and their `shown` share in results.

    `coarse` holds the chances under a rule of half as many fitness values.
    """

    multiples: Floats
    fitness: Floats
    chances: Floats
    coarse: Floats
    shown: Floats

    @classmethod
    def of(cls, equations: Equations, sites: float, size: int, tracer: float | None) -> Self:
        """Return the kinds. A tracer is a fitness that is followed but has no weight in sums."""
        law = equations.equation.fitness if equations.uses_fitness else None
        values, chances = fitness_nodes(law, size)
        if law is not None and equations.cuts_fitness:
            depth, chances = fitness_nodes(Distribution.of({"distribution": "uniform"}), size)
            values = law.distribution.isf(np.minimum(sites**-depth, 1 - 1e-16))
            chances = chances * sites**-depth
        coarse = chances.copy()
        if law is not None and law.nodes() is None:
            coarse[1::2] = 0
        tracers = [] if tracer is None else [tracer]
        multiples, births = np.array(equations.birth_law).T

        def by_kind(shares: Floats, extra: float) -> Floats:
            joined = np.outer(births, np.append(shares, [extra] * len(tracers))).ravel()
            return np.asarray(joined / joined.sum())

        fitness, multiples = (x.reshape(-1, 1) for x in np.meshgrid([*values, *tracers], multiples))
        shown = by_kind(0 * chances, 1) if tracers else by_kind(chances, 0)
        return cls(multiples, fitness, by_kind(chances, 0), by_kind(coarse, 0), shown)


class CohortRates:
    """Cohorts with their birth times, ages and the numbers of living sites that they stand for.

    `lumped` marks cohorts that stand for all ages from 0 to their own, over which a function like
    age^−α has a mean 1/(1 − α) times its last value. Each call of `slopes` leaves the `totals`,
    their `integrands`, the `births` and the `observed` values.
    """

    def __init__(
        self,
        equations: Equations,
        kinds: Kinds,
        times: tuple[Floats, Floats],
        cohorts: tuple[Floats, Floats, Floats],
        lumped: slice,
    ) -> None:
        self.equations, self.kinds, self.lumped = equations, kinds, lumped
        self.elapsed, living = (column[:, None, None] for column in times)
        s, ages, self.sites = (rows[:, None] for rows in cohorts)
        inputs = equations.inputs(self.elapsed, living, s=s, age=ages, fitness=kinds.fitness)
        self._run = equations.program.given(inputs)
        self.totals: dict[int, Floats] = {}
        self.integrands: dict[int, Floats] = {}
        self._masses = []
        for power in equations.age_powers[1]:
            self._masses.append(self.sites.copy() if power else self.sites)
            self._masses[-1][..., lumped] /= 1 - power

    def slopes(self, k: Floats, frozen: bool = False) -> Floats:
        """Return the derivatives in ln(t − t₀); if `frozen`, with the totals of the last call."""
        # A trial value below 0 would leave the domain of a root or a logarithm.
        fields = [*(np.maximum(k, 0) if self.equations.degree == np.inf else k).swapaxes(0, 1)]
        integral = (lambda index, _: self.totals[index]) if frozen else self._total
        rates, births, self.observed, self._gaps = self.equations.split(self._run(fields, integral))
        slopes, self.births = np.empty_like(k), np.empty((*k.shape[:-1], 1))
        for index, power in enumerate(self.equations.age_powers[0]):
            np.multiply(rates[index], self.elapsed, out=slopes[:, index])
            np.multiply(births[index], self.kinds.multiples, out=self.births[:, index])
            if power:
                slopes[:, index, :, self.lumped] /= 1 - power
        return slopes

    def _total(self, index: int, integrand: Floats) -> Floats:
        if np.shape(integrand)[-1:] != self.sites.shape[-1:]:
            integrand = integrand + np.zeros_like(self.sites)
        by_kind = np.vecdot(integrand, self._masses[index])
        total = by_kind @ self.kinds.chances if by_kind.shape[1] > 1 else by_kind
        self.integrands[index], self.totals[index] = integrand, total.reshape(-1, 1, 1)
        return self.totals[index]

    def last(self, index: int) -> Floats:
        """Return the integrand of a total at the last time, by kind and cohort."""
        shape = len(self.kinds.chances), self.sites.shape[-1]
        return np.broadcast_to(self.integrands[index][-1], shape)

    @property
    def crosses_corner(self) -> bool:
        """Whether there are cohorts on both sides of a corner."""
        return any(gap.min() < -_ON_CORNER and gap.max() > _ON_CORNER for gap in self._gaps)
