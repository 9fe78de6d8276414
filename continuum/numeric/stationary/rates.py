"""The long-time rates of a bound model as numbers.

`symbolic.stationary.site` explains each quantity.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache, reduce

import numpy as np
from numpy.typing import ArrayLike
from sympy import Expr

from continuum.model import AGE, FITNESS, Distribution, Model, linear_form
from continuum.numeric.formula import Formula
from continuum.numeric.grids.fitness import fitness_nodes
from continuum.numeric.stationary.births import BirthDegrees
from continuum.numeric.stationary.life import OLD, Life, life
from continuum.support.arguments import Floats
from continuum.support.errors import Unsupported
from continuum.symbolic.stationary.gain import Gain
from continuum.symbolic.stationary.site import SiteRates

FITNESS_NODES = 128


@dataclass(frozen=True)
class Product:
    """One product of a weight.

    Attributes
    ----------
    line : (slope, offset) or None
        The degree factor, if that is linear.
    coefficient, power : float
        The leading term of the degree factor.
    slope : float
        That coefficient, if the product makes old hubs grow as a power of t, and otherwise 0.
    """

    degree: Formula
    age: Formula
    fitness: Formula
    line: tuple[float, float] | None
    coefficient: float
    power: float
    slope: float

    def at_degrees(self, degrees: Floats) -> Floats:
        """Return the degree factor, also where its parts overflow."""
        values = self.degree(k=degrees)
        if (lost := ~np.isfinite(values) & (degrees > 0)).any():
            values[lost] = self.coefficient * degrees[lost] ** self.power
        return np.where(np.isfinite(values), values, 0)

    def at_fitness(self, values: Floats) -> Floats:
        """Return the fitness factor; 0 for the vanishing share of sites rounded onto a pole."""
        if self.fitness.is_one:
            return np.ones_like(values)
        factors = self.fitness(fitness=values)
        return np.where(np.isfinite(factors), factors, 0)


@dataclass(frozen=True)
class SharedWeight:
    """A weight, with the link ends that it shares out per living site and unit of ln t.

    Attributes
    ----------
    stands_for : set of expressions
        The weights of the flows that it sums up.
    strength : float or None
        The inverse of its constant, if the sum rule gives that.
    """

    products: tuple[Product, ...]
    stands_for: frozenset[Expr]
    rate: float
    strength: float | None
    alpha: float
    acts_on_old_sites: bool
    age_factor_summable: bool
    runaway: bool
    fills: bool

    def by_fitness(self, numbers: Iterable[ArrayLike], values: Floats) -> Floats:
        """Return Σ h(fitness)·x, by fitness, given a number or an array x for each product."""
        pairs = zip(self.products, numbers, strict=True)
        return reduce(np.add, (np.multiply.outer(part.at_fitness(values), x) for part, x in pairs))


@dataclass(frozen=True, eq=False)
class LongTimeRates:
    """The rates of one site. `law` is that of the fitness, if a weight uses it."""

    model: Model
    of: str
    gains: tuple[SharedWeight, ...]
    born: BirthDegrees
    law: Distribution | None
    loss: float
    flat_loss: float
    renewal: float
    mean_degree: float
    loses: bool
    ages: bool
    linear_in_degree: bool
    stuck: bool
    bounded_fitness: bool
    power_law_fitness: bool

    def life(self, stages: int, until: float = OLD) -> Life:
        """Return the stretches of a site's life."""
        alphas = (np.inf if x.runaway or x.age_factor_summable else x.alpha for x in self.gains)
        fastest = self.renewal + self.loss + self.flat_loss + self.mean_degree
        return life(tuple(alphas), self.renewal, fastest, stages, until)

    @property
    def young_gains(self) -> tuple[SharedWeight, ...]:
        """The gains whose ends go to the last few sites."""
        return tuple(gain for gain in self.gains if gain.age_factor_summable and not gain.runaway)

    def fitness(self, nodes: int) -> tuple[Floats, Floats]:
        """Return values of the fitness, and their shares of the sites."""
        rarest = 1e-16 if nodes < FITNESS_NODES else 1e-200 if self.power_law_fitness else 1e-40
        return fitness_nodes(self.law, nodes, rarest)


@lru_cache(maxsize=64)
def long_time_rates(rates: SiteRates) -> LongTimeRates:
    """Return the long-time rates of a model whose parameters all have values."""
    return LongTimeRates(
        model=rates.model,
        of=rates.of.name,
        gains=tuple(map(_shared_weight, rates.sums.values())),
        born=BirthDegrees.of(rates.births),
        law=rates.model.fitness if rates.has_fitness else None,
        loss=float(rates.loss),
        flat_loss=float(rates.flat_loss),
        renewal=float(rates.renewal),
        mean_degree=float(rates.mean_degree),
        loses=rates.loses,
        ages=rates.ages,
        linear_in_degree=rates.linear_in_degree,
        stuck=rates.stuck,
        bounded_fitness=all(gain.spread.bounded for gain in rates.gains),
        power_law_fitness=any(gain.spread.power > 0 for gain in rates.gains),
    )


def require_pair_closure(rates: SiteRates) -> None:
    """Refuse losses that depend on the neighbours, unless the pair closure follows them."""
    faults = {
        "the age or the fitness of a site": any(
            x.weight.has(AGE, FITNESS) for x in rates.terms.gains
        ),
        "the directions of its links": rates.model.directed,
        "births whose degrees have a heavy tail": bool(long_time_rates(rates).born.power_tails),
    }
    if fault := next((name for name, found in faults.items() if found), None):
        raise Unsupported(
            f"a site's losses depend on the degrees of its neighbours, and the closure for those "
            f"does not also follow {fault}; simulate the model instead"
        )


def _shared_weight(gains: tuple[Gain, ...]) -> SharedWeight:
    first = min(gains, key=lambda gain: gain.alpha)
    return SharedWeight(
        products=tuple(map(_product, gains)),
        stands_for=frozenset(flow.weight for flow in first.flows),
        rate=float(first.rate),
        strength=float(1 / first.constant) if first.known else None,
        alpha=float(first.alpha),
        acts_on_old_sites=bool(first.acts_on_old_sites),
        age_factor_summable=first.age_factor_summable,
        runaway=any(gain.runaway for gain in gains),
        fills=first.fills,
    )


def _product(gain: Gain) -> Product:
    line = linear_form(gain.parts.degree)
    return Product(
        degree=Formula(gain.parts.degree),
        age=Formula(gain.parts.age),
        fitness=Formula(gain.parts.fitness),
        line=line and (float(line[0]), float(line[1])),
        coefficient=float(gain.growth.coefficient),
        power=float(gain.growth.power),
        slope=float(gain.slope),
    )
