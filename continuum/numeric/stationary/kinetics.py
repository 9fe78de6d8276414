"""The rates of a site as arrays, with a row for each fitness, at given values of the constants."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from continuum.numeric.stationary.chain import Chain, solve_chain
from continuum.numeric.stationary.large_degrees import LargeDegrees
from continuum.numeric.stationary.rates import FITNESS_NODES, LongTimeRates
from continuum.support.arguments import Floats

# A weight that falls to zero keeps this much, which stands for the uniform choice that is made
# when every site is full.
FLOOR = 1e-40
_HEAD = 1024


@dataclass(frozen=True, eq=False)
class Kinetics:
    """`strengths` are the inverse constants of the gains, and `flat` is flat_loss/(1 − P(0))."""

    rates: LongTimeRates
    strengths: Floats
    floors: Floats
    flat: float
    born: Floats
    panels: LargeDegrees
    nodes: int = FITNESS_NODES

    @classmethod
    def of(cls, rates: LongTimeRates) -> Self:
        """Return the rates with the constants that the sum rule gives, and no other gains."""
        strengths = np.array([gain.strength or 0.0 for gain in rates.gains])
        floors = np.array([FLOOR * (gain.coefficient == 0) for gain in rates.gains])
        panels = LargeDegrees(_HEAD + 2 * len(rates.born))
        return cls(rates, strengths, floors, rates.flat_loss, rates.born, panels)

    @property
    def fitness(self) -> tuple[Floats, Floats]:
        """The fitness of each row, and its share of the sites."""
        return self.rates.fitness(self.nodes)

    @property
    def acts_on_old_sites(self) -> Floats:
        """1 for each gain that still reaches old sites, and 0 for the others."""
        return np.array([gain.acts_on_old_sites for gain in self.rates.gains], dtype=float)

    def fitness_factors(self, values: Floats) -> Floats:
        """Return each gain's factor at each fitness, and 0 for a gain that reaches no site."""
        factors = [gain.weight.fitness(fitness=values) for gain in self.rates.gains]
        table = np.reshape(factors, (len(factors), len(values)))
        return np.where(self.strengths[:, None] > 0, np.nan_to_num(table), 0)

    def degree_factor(self, index: int, degrees: Floats) -> Floats:
        """Return one gain's factor at the degrees, and 0 at those that no site can have."""
        if self.strengths[index] == 0:
            return np.zeros_like(degrees)
        gain = self.rates.gains[index]
        values = gain.weight.degree(k=degrees)
        if (lost := ~np.isfinite(values) & (degrees > 0)).any():
            values[lost] = gain.coefficient * degrees[lost] ** gain.power
        least = 0 if self.rates.steps.losses else np.flatnonzero(self.born)[0]
        return np.where(degrees < least, 0, np.where(values > 0, values, self.floors[index]))

    def gains(self, degrees: Floats) -> Floats:
        """Return the rate of each gain, by row and degree, apart from its age factor."""
        scales = self.strengths[:, None] * self.fitness_factors(self.fitness[0])
        rates = np.empty((*scales.shape, *degrees.shape))
        for index, scale in enumerate(scales):
            rates[index] = np.multiply.outer(scale, self.degree_factor(index, degrees))
        return rates

    def old_gain(self, degrees: Floats) -> Floats:
        """Return the rate at which an old site gains links, by row and degree."""
        return np.tensordot(self.acts_on_old_sites, self.gains(degrees), axes=1)

    def loss(self, degrees: Floats) -> Floats:
        """Return the rate at which a site loses links."""
        return np.asarray(self.rates.loss * degrees + self.flat * (degrees > 0))

    def chain(self) -> Chain:
        """Return the distribution that the rates of old sites would give at every age."""
        return solve_chain(self.old_gain, self.loss, self.rates.renewal, self.born, self.panels)

    def chain_means(self, chain: Chain, above: int = -1) -> Floats:
        """Return the mean of each degree factor, and last of the degree, by row."""
        means = [
            chain.mean(partial(self.degree_factor, index), min(gain.power, 1), above)
            for index, gain in enumerate(self.rates.gains)
        ]
        return np.array([*means, chain.mean(lambda degrees: degrees, 1, above)])

    def with_head(self, degrees: int) -> Self:
        """Return the same rates, with at least so many degrees taken one by one."""
        return replace(self, panels=LargeDegrees(degrees)) if degrees > self.panels.start else self
