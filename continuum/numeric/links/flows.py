"""The flows of a model along the solution for its degrees: scale(t) · weight(s,t)."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from continuum.model.weights import products
from continuum.numeric.formula import Formula
from continuum.numeric.mean_degree.profile import Profile
from continuum.numeric.mean_degree.rules import ModelEquations
from continuum.support.arguments import Floats
from continuum.symbolic.equation import without_scale
from continuum.symbolic.rates import Channel


@dataclass(frozen=True, eq=False)
class SolvedFlows:
    """Flows are known by their place in `rules.flows`."""

    rules: ModelEquations
    profile: Profile

    @cached_property
    def births(self) -> list[int]:
        """The flows that link a newborn site."""
        return self._gains(Channel.BIRTH)

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """The two ends of each kind of new link between old sites."""
        ends = self._gains(Channel.PAIR)
        return list(zip(ends[::2], ends[1::2], strict=True))

    @cached_property
    def hazard(self) -> Floats:
        """The rate at which any one link is removed, on the mesh."""
        return np.asarray(self.profile.observed[len(self.rules.terms.gains) : -1].sum(axis=0))

    def scale(self, flow: int, elapsed: Floats) -> Floats:
        """Return the rate of a flow over the sum of its weights."""
        return self.profile.observe(flow, elapsed)

    def weight(self, flow: int, born: Floats, age: Floats) -> Floats:
        """Return the mean weight of the sites that are born together."""
        parts = (
            self.profile.mean(partial(self.ageless, ageless), born, age) * by_age(age=age)
            for ageless, by_age in self.factors[flow]
        )
        return np.asarray(sum(parts))

    def ageless(self, weight: Formula, k: Floats, fitness: Floats, elapsed: Floats) -> Floats:
        """Return a weight of the degree, the mean degree and the fitness."""
        mean_k = self.profile.observe(-1, elapsed) if "mean_k" in weight.variables else 0
        return weight(k=k, fitness=fitness, mean_k=mean_k)

    @cached_property
    def factors(self) -> list[list[tuple[Formula, Formula]]]:
        """The weight of each flow as a sum of products, with the factor of the age apart."""
        return [
            [
                (Formula(part.degree * part.fitness), Formula(part.age))
                for part in products(without_scale(flow.weight))
            ]
            for flow in self.rules.flows
        ]

    def _gains(self, channel: Channel) -> list[int]:
        gains = self.rules.terms.gains
        return [place for place, flow in enumerate(gains) if flow.channel is channel]
