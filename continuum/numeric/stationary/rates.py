"""The long-time rates of a bound model as numbers: `Rates`, and what algebra says of their ends.

`symbolic.stationary.site` explains each quantity.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from continuum.model import Fitness, Model, linear_form
from continuum.numeric.grids.fitness import fitness_nodes
from continuum.numeric.rates import Rates, Weight, rates_of
from continuum.support.arguments import Floats
from continuum.symbolic.stationary import site

FITNESS_NODES = 128


@dataclass(frozen=True)
class SharedWeight:
    """A weight, with the link ends that it shares out per living site and unit of ln t.

    Attributes
    ----------
    stands_for : set of Weight
        The weights of the flows that it sums up.
    strength : float or None
        The inverse of its constant, if the sum rule gives that.
    line : (slope, offset) or None
        The degree factor, if that is linear.
    coefficient, power : float
        The leading term of the degree factor.
    """

    weight: Weight
    stands_for: frozenset[Weight]
    rate: float
    strength: float | None
    line: tuple[float, float] | None
    coefficient: float
    power: float
    slope: float
    alpha: float
    acts_on_old_sites: bool
    age_factor_summable: bool
    runaway: bool


@dataclass(frozen=True, eq=False)
class LongTimeRates:
    """The rates of one site. `born` holds the share of the births at each degree."""

    model: Model
    steps: Rates
    gains: tuple[SharedWeight, ...]
    born: Floats
    loss: float
    flat_loss: float
    renewal: float
    ages: bool
    linear_in_degree: bool
    stuck: bool
    bounded_fitness: bool
    power_law_fitness: bool

    @property
    def mean_degree(self) -> float:
        return self.steps.mean_degree

    @property
    def law(self) -> Fitness | None:
        """The law of the fitness, if a weight uses it."""
        return self.model.fitness if self.steps.uses_fitness else None

    @property
    def young_gains(self) -> tuple[SharedWeight, ...]:
        """The gains whose ends go to the last few sites."""
        return tuple(gain for gain in self.gains if gain.age_factor_summable and not gain.runaway)

    def fitness(self, nodes: int) -> tuple[Floats, Floats]:
        """Return values of the fitness, and their shares of the sites."""
        rarest = 1e-16 if nodes < FITNESS_NODES else 1e-200 if self.power_law_fitness else 1e-40
        return fitness_nodes(self.law, nodes, rarest)


@lru_cache(maxsize=64)
def long_time_rates(model: Model) -> LongTimeRates:
    """Return the long-time rates of a model whose parameters all have values."""
    rates, steps = site.site_rates(model), rates_of(model)
    return LongTimeRates(
        model=model,
        steps=steps,
        gains=tuple(map(_shared_weight, rates.gains)),
        born=np.bincount(steps.birth_degrees) / len(steps.birth_degrees),
        loss=float(rates.loss),
        flat_loss=float(rates.flat_loss),
        renewal=float(rates.renewal),
        ages=rates.ages,
        linear_in_degree=rates.linear_in_degree,
        stuck=rates.stuck,
        bounded_fitness=all(gain.spread.bounded for gain in rates.gains),
        power_law_fitness=any(gain.spread.power > 0 for gain in rates.gains),
    )


def _shared_weight(gain: site.Gain) -> SharedWeight:
    line = linear_form(gain.parts.degree)
    return SharedWeight(
        weight=Weight.of(gain.weight),
        stands_for=frozenset(Weight.of(flow.weight) for flow in gain.flows),
        rate=float(gain.rate),
        strength=float(1 / gain.constant) if gain.known else None,
        line=line and (float(line[0]), float(line[1])),
        coefficient=float(gain.growth.coefficient),
        power=float(gain.growth.power),
        slope=float(gain.slope),
        alpha=float(gain.alpha),
        acts_on_old_sites=bool(gain.acts_on_old_sites),
        age_factor_summable=gain.age_factor_summable,
        runaway=bool(gain.runaway),
    )
