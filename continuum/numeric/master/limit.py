"""The infinite network under removal by a link weight, from the rates of a very large one.

A site's loss then depends on its neighbours, which only the pair table knows. At a large size the
rates of a site of degree k have settled, and the hubs all have the same kind of neighbours. So
these rates, continued to all degrees, give P(k) as for any other model.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from continuum.model import Model
from continuum.numeric.coordinates import coordinates_of
from continuum.numeric.grids.degrees import between
from continuum.numeric.master.stepper import Stepper
from continuum.numeric.rates import Flow
from continuum.support.arguments import Floats

# Finite-size terms fall as a power of t, and here they are far below the error of the closure.
_LONG_TIME = 10**8
# A degree is settled if so many sites have at least that degree.
_MANY_SITES = 100
_LAST_SETTLED = 1000
_HUB = 1e30


@dataclass(frozen=True, eq=False)
class SettledRates:
    """The rates of a site, per unit of ln t. Each flow's weight has its `strengths`.

    `neighbours` holds the law of the degree at the far end of a link, on `far` nodes, for each of
    the `near` ones.
    """

    flows: tuple[Flow, ...]
    strengths: tuple[float, ...]
    mean_k: float
    near: Floats
    far: Floats
    neighbours: Floats

    def gain(self, degrees: Floats) -> Floats:
        """Return the rate at which a site gains links."""
        return self._sum(degrees, [flow.sign > 0 for flow in self.flows])

    def loss(self, degrees: Floats) -> Floats:
        """Return the rate at which a site loses links."""
        return self._sum(degrees, [flow.sign < 0 for flow in self.flows])

    @property
    def hub_loss(self) -> float:
        """The rate at which a hub loses each of its links to removal by a link weight."""
        weighed = [flow.link_weight is not None for flow in self.flows]
        return float(self._sum(np.array([_HUB]), weighed)[0] / _HUB)

    def weight(self, flow: Flow, degrees: Floats) -> Floats:
        """Return the weight by which sites of these degrees share a flow."""
        weights = np.nan_to_num(flow.weight(degrees, mean_k=self.mean_k), posinf=1e200).clip(0)
        if flow.link_weight is None:
            return weights
        below, part = between(self.near, degrees)
        laws = self.neighbours[below]
        laws = laws + part[..., None] * (self.neighbours[below + 1] - laws)
        links = flow.link_weight(k1=np.maximum(degrees, 1)[..., None], k2=np.maximum(self.far, 1))
        return np.asarray(weights * np.vecdot(laws, np.nan_to_num(links, posinf=1e100)))

    def _sum(self, degrees: Floats, chosen: list[bool]) -> Floats:
        rates = np.zeros_like(degrees)
        for flow, strength, wanted in zip(self.flows, self.strengths, chosen, strict=True):
            if wanted:
                rates += strength * self.weight(flow, degrees)
        return rates


@lru_cache(maxsize=32)
def settled_rates(model: Model) -> SettledRates:
    """Return the rates of the infinite network."""
    # In the limit no link is in another's way, and without them the limit comes sooner.
    model, t = model.replace(multilinks=True), _LONG_TIME * model.start.sites
    run = Stepper(coordinates_of(model, "k"), t)
    run.tracked = None
    rates, table = run.rates, run.finish().table
    assert table is not None
    state = table.state  # that of the last span, whose rates are the ones that hold it in balance
    births = state.sites / (1 - rates.deaths)
    settled = (np.cumsum(table.sites[::-1])[::-1] > _MANY_SITES) & (table.nodes < _LAST_SETTLED)
    linked = table.linked[: max(np.count_nonzero(settled), 2)]
    laws = linked / linked.sum(axis=1, keepdims=True)
    parts = state.mean_k, table.nodes[: len(laws)], table.nodes, laws
    shapes = SettledRates(rates.flows, (), *parts)
    totals = [state.by_degree @ shapes.weight(flow, state.nodes) for flow in rates.flows]
    moved = [births * float(flow.rate(t, state.mean_k)) for flow in rates.flows]
    strengths = np.array(moved) / np.maximum(totals, 1e-200)
    return SettledRates(rates.flows, tuple(strengths.tolist()), *parts)
