"""Where the continuum equation is close enough to a real network to serve as the default.

For linear weights the mean degree obeys that equation, apart from the discrete first steps, from
hubs that an event can reach only once, and from the fluctuating number of links. Each limit here
holds one of these below the promised error, as `python -m tests.studies promise` confirms.
"""

from functools import lru_cache

import numpy as np

from continuum.model import Model
from continuum.numeric.rates import Kind, Rates, rates_of

_MOST_DISTINCT_LINKS = 10
# The largest β at which hubs may be among distinct targets, and at the distinct ends of a link.
_DISTINCT_TARGETS, _DISTINCT_ENDS = 0.67, 0.92
# The variance of the number of links over its squared mean, after one birth.
_LINK_VARIANCE = 10
_COIN_VARIANCE = 0.25


@lru_cache(maxsize=256)
def continuum_is_close(model: Model) -> bool:
    """Return whether the continuum equation keeps the promise for a model, at every size.

    >>> from continuum import models
    >>> continuum_is_close(models.decaying(-0.25)), continuum_is_close(models.developing(1))
    (True, False)
    """
    rates = rates_of(model)
    (birth, *others), links = rates.births, rates.births[0].fixed_links
    if model.directed or model.depends_on_time or model.schedule == "single":
        return False
    if others or model.births != 1 or links is None or any(x.triads for x in birth.gains):
        return False
    if rates.has(Kind.DEATH, Kind.MOVE) or rates.uses_link_weight:
        return False
    if not all(flow.weight.is_linear for flow in rates.flows) or not rates.mean_degree:
        return False
    if rates.has(Kind.LINK) and not model.multilinks:
        return False
    free = _starts_evenly(model, rates, links) and _hubs_are_free(model, rates, links)
    return free and _is_steady(model, rates)


def _starts_evenly(model: Model, rates: Rates, links: int) -> bool:
    """Whether the initial sites are alike, have a weight, and outweigh the first birth."""
    degrees = model.start.degrees
    weights = [flow.weight(degrees[0], mean_k=degrees[0]) for flow in rates.gains]
    large = degrees.sum() >= 2 * max(links, 1) and len(degrees) > links
    return bool(large and not np.ptp(degrees) and all(weight > 0 for weight in weights))


def _hubs_are_free(model: Model, rates: Rates, links: int) -> bool:
    mean = rates.mean_degree
    # The part of each flow that goes by degree; above 1 where the weight is shifted down.
    parts = [1 - x.weight(0, mean_k=mean) / x.weight(mean, mean_k=mean) for x in rates.flows]
    beta = sum(x.sign * x.rate(1) * part for x, part in zip(rates.flows, parts, strict=True)) / mean
    if links > 1 and not model.multilinks:
        return bool(beta <= _DISTINCT_TARGETS and links <= _MOST_DISTINCT_LINKS)
    if rates.has(Kind.LINK) and not model.loops:
        return bool(beta <= _DISTINCT_ENDS and max(parts) <= 1)
    return True


def _is_steady(model: Model, rates: Rates) -> bool:
    if not rates.has(Kind.CUT):
        return True
    # Links that are made and cut faster than they gather wipe out the small network of the start.
    if rates.has(Kind.LINK) and rates.moved_ends(1, rates.mean_degree)[1] > rates.mean_degree:
        return False
    variance = rates.link_variance(1)
    return variance <= max(_COIN_VARIANCE, _LINK_VARIANCE * (rates.mean_degree / 2) ** 2)
