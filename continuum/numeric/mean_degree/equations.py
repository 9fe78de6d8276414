"""The continuum equations of a model, and the state from which they start.

    ∂k(s,t)/∂t = Σ_flows ± scale(t) · w(s,t),     scale = rate / ∫ w ds over the living sites.

Under the closure "distinct" an end of a new link between old sites gains w (W′ − w′) in place of
w W′, where w′ is the weight of the other end and W′ its integral (Eq. 1).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from continuum.model import Model
from continuum.numeric.rates import Flow, Rates, Weight, rates_of
from continuum.support.arguments import Floats
from continuum.symbolic.rates import Channel


@dataclass(frozen=True)
class Equations:
    """The flows of a model under a closure, from the time `start` on."""

    model: Model
    rates: Rates
    flows: tuple[Flow, ...]
    distinct: bool
    start: float
    start_degree: float
    discrete_age: bool
    smoothed: bool = False

    @cached_property
    def birth_degrees(self) -> Floats:
        """The degree at birth of each kind of site. All kinds are equally common."""
        return np.array(self.rates.birth_degrees, dtype=np.float64)

    @cached_property
    def partners(self) -> dict[int, int]:
        """For each flow that is an end of a new link, the index of the other end."""
        ends = [index for index, flow in enumerate(self.flows) if flow.partner is not None]
        return {index: ends[position ^ 1] for position, index in enumerate(ends)}

    @cached_property
    def age_power(self) -> float:
        """The largest α among the age factors, each of which tends to age^−α at age 0."""
        return max((flow.weight.age_power for flow in self.flows), default=0.0)

    @cached_property
    def linear(self) -> bool:
        """Whether all weights are linear in the degree, whatever their other factors."""
        return all(flow.weight.degree.slope is not None for flow in self.flows)

    def rate(self, flow: Flow, elapsed: Floats) -> Floats:
        """Return the link ends that a flow moves per birth at t = start + elapsed."""
        return flow.rate(self.start + elapsed, self.mean_k(elapsed))

    def living(self, elapsed: Floats) -> Floats:
        """Return the number of living sites at t = start + elapsed."""
        return self.start + (1 - self.rates.deaths) * elapsed

    def survival(self, born: Floats, elapsed: Floats) -> Floats:
        """Return the share of the sites born at start + born that live at start + elapsed."""
        ratio = self.living(np.maximum(born, 0)) / self.living(elapsed)
        return ratio ** (self.rates.deaths / (1 - self.rates.deaths))

    def mean_k(self, elapsed: Floats) -> Floats:
        """Return the mean degree of the living sites, from the sum rule (Eq. 3)."""
        deaths = self.rates.deaths
        decay = -np.log1p((1 - deaths) * elapsed / self.start) * (1 + deaths) / (1 - deaths)
        return self.start_degree * np.exp(decay) - self.rates.mean_degree * np.expm1(decay)

    def opening(self, t: Floats) -> Floats:
        """Return the share of the first mean degree that exists at t: 1, unless t is earlier."""
        network = self.model.start
        share = 2 * len(network.links) / network.sites / (self.start_degree or 1)
        return np.interp(t, [network.sites, self.start], [share, 1.0])

    def with_rounded_corners(self) -> Self:
        """Return the equations with every min and max of a degree or an age made smooth."""
        flows = _reweighed(self.flows, lambda w: Weight(w.whole.rounded.expression))
        return replace(self, flows=flows, smoothed=True)


@lru_cache(maxsize=256)
def equations_of(model: Model, closure: str) -> Equations:
    """Return the equations of a model whose parameters are all numbers."""
    rates = rates_of(model)
    flows = rates.flows
    if discrete_age := any(map(_needs_discrete_age, flows)):
        flows = _reweighed(flows, lambda weight: Weight(weight.whole.a_step_older.expression))
    distinct = closure == "distinct" and any(flow.partner is not None for flow in flows)
    return Equations(model, rates, flows, distinct, *_start(model, rates, distinct), discrete_age)


def _reweighed(flows: tuple[Flow, ...], change: Callable[[Weight], Weight]) -> tuple[Flow, ...]:
    return tuple(
        replace(flow, weight=change(flow.weight), partner=flow.partner and change(flow.partner))
        for flow in flows
    )


def _needs_discrete_age(flow: Flow) -> bool:
    """Whether an integral diverges at age 0. A pair of ends would square the age factor."""
    return flow.weight.age_power > (1 - 1e-9 if flow.partner is None else 0)


def _start(model: Model, rates: Rates, distinct: bool) -> tuple[float, float]:
    """Return the first time and the mean degree then.

    If a rule finds no weight or no pair in the initial network, its first choice is uniform. The
    equations then start a birth later, with those links in place.
    """
    sites, ends = model.start.sites, 2 * len(model.start.links)
    degree = ends / sites
    weights = [flow.weight.degree(k=degree, mean_k=degree) for flow in rates.flows]
    if all(0 < weight < np.inf for weight in weights) and not (distinct and sites == 1):
        return float(sites), degree
    new = [flow.rate(sites) for flow in rates.gains if flow.channel is not Channel.MOVE]
    return sites + 1.0, float((ends + np.mean(rates.birth_degrees) + sum(new)) / (sites + 1))
