"""The rates of a site as arrays, with a row for each fitness, at given values of the constants."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from continuum.numeric.stationary.births import BirthDegrees
from continuum.numeric.stationary.chain import Chain, solve_chain
from continuum.numeric.stationary.large_degrees import LargeDegrees
from continuum.numeric.stationary.rates import FITNESS_NODES, LongTimeRates
from continuum.support.arguments import Floats

# A weight that falls to zero keeps this much, which stands for the uniform choice that is made
# when every site is full.
FLOOR = 1e-40


@dataclass(frozen=True, eq=False)
class Kinetics:
    """`strengths` are the inverse constants of the gains, and `flat` is flat_loss/(1 − P(0))."""

    rates: LongTimeRates
    strengths: Floats
    floors: Floats
    flat: float
    born: BirthDegrees
    panels: LargeDegrees
    nodes: int = FITNESS_NODES

    @classmethod
    def of(cls, rates: LongTimeRates) -> Self:
        """Return the rates with the constants that the sum rule gives, and no other gains."""
        strengths = np.array([gain.strength or 0.0 for gain in rates.gains])
        floors = np.array([FLOOR * gain.fills for gain in rates.gains])
        return cls(rates, strengths, floors, rates.flat_loss, rates.born, rates.born.panels)

    @property
    def fitness(self) -> tuple[Floats, Floats]:
        """The fitness of each row, and its share of the sites."""
        return self.rates.fitness(self.nodes)

    @property
    def acts_on_old_sites(self) -> Floats:
        """1 for each gain that still reaches old sites, and 0 for the others."""
        return np.array([gain.acts_on_old_sites for gain in self.rates.gains], dtype=float)

    def hub_slopes(self, values: Floats) -> Floats:
        """Return the rate per link at which each gain feeds an old hub of each fitness."""
        slopes = [x.by_fitness((p.slope for p in x.products), values) for x in self.rates.gains]
        return np.asarray(self.strengths[:, None] * np.reshape(slopes, (-1, len(values))))

    def weights(self, index: int, degrees: Floats) -> Floats:
        """Return one weight apart from its age factor, by row and degree; 0 where no site is."""
        gain = self.rates.gains[index]
        values = gain.by_fitness((x.at_degrees(degrees) for x in gain.products), self.fitness[0])
        least = 0 if self.rates.loses else self.born.least
        values[values <= 0] = self.floors[index]
        values[:, degrees < least] = 0
        return values

    def gains(self, degrees: Floats) -> Floats:
        """Return the rate of each gain, by row and degree, apart from its age factor."""
        rates = np.zeros((len(self.strengths), len(self.fitness[0]), *degrees.shape))
        for index in np.flatnonzero(self.strengths).tolist():
            rates[index] = self.strengths[index] * self.weights(index, degrees)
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
        """Return the mean rate of each gain, and last the mean degree, by row."""
        values, last = self.fitness[0], chain.panels.degrees[-1, -1:]
        means = np.vstack([chain.mean(self.gains, above), chain.mean(lambda k: k, above)])
        if not chain.beyond(0).any():
            return means
        gap = self.rates.renewal + self.rates.loss - self.hub_slopes(values).sum(axis=0)
        drift = (self.old_gain(last) - self.loss(last))[:, 0]
        # What lies past the last panel counts where γ is close to 2. There the degrees obey a sum
        # rule of their own.
        brought = chain.beyond(0) * drift + self.rates.renewal * self.born.excess(last[0])
        ends = chain.beyond(0) + brought / last / np.maximum(gap, 1e-14 * self.rates.renewal)
        means[-1] += last * ends
        for index in np.flatnonzero(self.strengths).tolist():
            for part in self.rates.gains[index].products:
                rest = ends if part.power >= 1 else chain.beyond(part.power)
                weight = part.at_fitness(values) * part.at_degrees(last)
                means[index] += self.strengths[index] * weight * rest
        return means

    def with_head(self, degrees: int) -> Self:
        """Return the same rates, with at least so many degrees taken one by one."""
        return replace(self, panels=LargeDegrees(degrees)) if degrees > self.panels.start else self
