"""The results beyond the mean as t → ∞.

The pair table settles only as fast as ⟨k²⟩ does, since the same hubs are missing from both. So
knn(k) is found at two large sizes, and continued linearly in ⟨k²⟩ to that of the limit.
"""

import math

import numpy as np

from continuum.model import Model
from continuum.numeric.degrees.table import LogDistribution
from continuum.numeric.fluctuations.finite import link_ends, require_pair_table
from continuum.numeric.methods import refusal
from continuum.numeric.stationary import long_time
from continuum.support.arguments import Floats, Integers
from continuum.support.errors import Unsupported
from continuum.symbolic.stationary.regimes import CONDENSATE, POWER_LAW

_LARGE, _LARGER = 10**9, 10**12
# A degree is settled if so many sites have at least that degree.
_MANY_SITES = 100
# A smaller relative change of ⟨k²⟩ between the two sizes is that of the grids.
_SETTLED = 0.01


def moment(model: Model, of: str, table: LogDistribution, order: float) -> float:
    """Return ⟨kⁿ⟩, or infinity where it diverges."""
    spare = _divergent_order(model, of) - order
    if order in (0, 1):
        return table.mean if order else 1.0
    return table.moment(order, spare) if spare > 1e-9 else math.inf


def expected_max(table: LogDistribution) -> float:
    """Return infinity, unless P(k) ends."""
    if table.log_sf.listed[-1] == -np.inf:
        raise Unsupported(
            "P(k) of the infinite network ends, so the largest degree may be that of one early "
            "site; give a finite t"
        )
    return math.inf


def knn(model: Model, of: str, table: LogDistribution, degrees: Integers) -> Floats:
    """Return the mean degree of the neighbours, which is infinite with ⟨k²⟩."""
    if of == "k" and math.isinf(moment(model, of, table, 2)):
        return np.full(degrees.shape, np.inf)
    require_pair_table(model, of)
    early, late = (link_ends(model, t, of) for t in (_LARGE, _LARGER))
    settled = int(early.nodes[np.cumsum(early.sites[::-1])[::-1] > _MANY_SITES][-1])
    if np.any(degrees > settled):
        cause = "such sites are too rare for their neighbours to have settled"
        raise refusal(f"knn(k) of the infinite network above k = {settled}", cause)
    growth = late.far_degree - early.far_degree
    if growth < _SETTLED * late.far_degree:
        return late.knn(degrees)
    left = moment(model, of, table, 2) / table.mean - late.far_degree
    return late.knn(degrees) + (late.knn(degrees) - early.knn(degrees)) * (left / growth)


def assortativity(model: Model, of: str, table: LogDistribution) -> float:
    """Return Pearson's correlation. It vanishes with 1/⟨k³⟩, while no site has a finite share."""
    if of == "k" and (order := _divergent_order(model, of)) <= 3 + 1e-9:
        if order <= 1 + 1e-9:
            raise Unsupported(
                "a few sites hold a finite share of the links, and P(k) of the infinite network "
                "leaves them out; give a finite t"
            )
        return 0.0
    ends = link_ends(model, _LARGER, of)
    first, second = (moment(model, of, table, n) / table.mean for n in (2, 3))
    if ends.far_degree > (1 - _SETTLED) * first and _divergent_order(model, of) == math.inf:
        return ends.assortativity
    return (ends.product - ends.far_degree**2) / (second - first**2)


def _divergent_order(model: Model, of: str) -> float:
    """Return the order from which the moments diverge."""
    limit = long_time(model, of)
    if limit.tail == CONDENSATE:
        return 1
    return float(limit.gamma) - 1 if limit.tail == POWER_LAW and limit.gamma else math.inf
