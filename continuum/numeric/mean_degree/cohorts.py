"""The right-hand side for the cohorts at the nodes of one panel in time.

Arrays have the axes (time, kind, cohort). A kind is a degree at birth together with a fitness.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from continuum.model import Fitness
from continuum.numeric.grids.fitness import fitness_nodes
from continuum.numeric.mean_degree.equations import Equations
from continuum.numeric.rates import or_uniform
from continuum.support.arguments import Floats

_ON_CORNER = 1e-7


class CornerCrossed(Exception):
    """The solution lies on both sides of a corner of a weight."""


def cuts_fitness(equations: Equations) -> bool:
    """Whether ever rarer and fitter sites would take all links, unless the law is cut off."""
    law = equations.model.fitness
    if law is None or law.atoms is not None or np.isfinite(law.distribution.support()[1]):
        return False
    weights = [flow.weight for flow in equations.flows if "k" in flow.weight.degree.variables]
    probes = (weight.fitness(fitness=[1e6, 1e12]) for weight in weights)
    return any(np.isinf(far) or far > 1.5 * near for near, far in probes)


@dataclass(frozen=True, eq=False)
class Kinds:
    """The kinds of site, with their `chances` in the network and their `shown` share in results.

    `coarse` holds the chances under a rule of half as many fitness values.
    """

    degrees: Floats
    fitness: Floats
    chances: Floats
    coarse: Floats
    shown: Floats

    @classmethod
    def of(cls, equations: Equations, sites: float, size: int, tracer: float | None) -> Self:
        """Return the kinds. A tracer is a fitness that is followed but has no weight in sums."""
        law = equations.model.fitness if equations.rates.uses_fitness else None
        values, chances = fitness_nodes(law, size)
        if law is not None and cuts_fitness(equations):
            depth, chances = fitness_nodes(Fitness.of({"distribution": "uniform"}), size)
            values = law.distribution.isf(np.minimum(sites**-depth, 1 - 1e-16))
            chances = chances * sites**-depth
        coarse = chances.copy()
        if law is not None and law.nodes() is None:
            coarse[1::2] = 0
        tracers = [] if tracer is None else [tracer]

        def by_kind(shares: Floats, extra: float) -> Floats:
            joined = np.tile(
                np.append(shares, [extra] * len(tracers)), len(equations.birth_degrees)
            )
            return np.asarray(joined / joined.sum())

        fitness, degrees = np.meshgrid(np.append(values, tracers), equations.birth_degrees)
        shown = by_kind(0 * chances, 1) if tracers else by_kind(chances, 0)
        return cls(degrees.ravel(), fitness.ravel(), by_kind(chances, 0), by_kind(coarse, 0), shown)


class CohortRates:
    """Cohorts with their ages and the numbers of living sites that they stand for.

    `lumped` marks cohorts that stand for all ages from 0 to their own, over which an age factor
    like age^−α has a mean 1/(1 − α) times its last value.
    """

    def __init__(
        self,
        equations: Equations,
        kinds: Kinds,
        elapsed: Floats,
        ages: Floats,
        sites: Floats,
        lumped: slice,
    ) -> None:
        self.equations, self.kinds = equations, kinds
        self.ages, self.sites = ages[:, None], sites[:, None]
        self.masses = self.sites * kinds.chances[:, None]
        self.mean_k = equations.mean_k(elapsed)[:, None, None]
        self.rates = [equations.rate(flow, elapsed)[:, None, None] for flow in equations.flows]
        self.fixed = []
        for flow in equations.flows:
            by_age = flow.weight.age(age=self.ages)
            by_age[..., lumped] /= 1 - flow.weight.age_power
            self.fixed.append(by_age * flow.weight.fitness(fitness=kinds.fitness[:, None]))

    def total(self, values: Floats) -> Floats:
        """Return the sum over the living sites at each time."""
        flat = (len(values), -1)
        return np.asarray(np.vecdot(values.reshape(flat), self.masses.reshape(flat))[:, None, None])

    def weights(self, k: Floats) -> list[Floats]:
        """Return the weight of each flow."""
        weights = []
        for flow, fixed in zip(self.equations.flows, self.fixed, strict=True):
            factor = flow.weight.degree
            degree = k if factor.is_degree else factor(k=k, mean_k=self.mean_k)
            weights.append(or_uniform(degree * fixed, axis=(1, 2)))
        return weights

    def flows(self, weights: list[Floats]) -> tuple[list[Floats], list[Floats]]:
        """Return the link ends that each flow brings a site or takes from it, and its scale."""
        totals = [self.total(weight) for weight in weights]
        flows, scales = [], []
        for index, (rate, weight) in enumerate(zip(self.rates, weights, strict=True)):
            total, partner = totals[index], self.equations.partners.get(index)
            if partner is not None:
                pool = totals[partner]
                weight = weight * (pool - weights[partner] if self.equations.distinct else pool)
                total = self.total(weight)
            scales.append(rate / total)
            flows.append(scales[-1] * weight)
        return flows, scales

    def check_corners(self, k: Floats) -> None:
        """Raise `CornerCrossed` if there are cohorts on both sides of a corner."""
        for flow in self.equations.flows:
            for gap in (*flow.weight.degree.corners, *flow.weight.age.corners):
                sides = gap(k=k, mean_k=self.mean_k, age=self.ages)
                if sides.min() < -_ON_CORNER and sides.max() > _ON_CORNER:
                    raise CornerCrossed
