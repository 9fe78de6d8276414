"""Exact draws that look at every choice, for when rejection stalls.

Rejection, given that it succeeds, has the same law as these scans, so it may hand over at any
point. Where no legal choice has a positive weight they draw uniformly, and with no legal choice
they return NONE. Weights are compared as logarithms, so none overflows.
"""

import math

from continuum.support.arguments import Floats
from continuum_validation.simulation.formulas import log_weight_at, store_site
from continuum_validation.simulation.links import may_link
from continuum_validation.simulation.state import (
    LINEAR,
    NONE,
    BadWeight,
    Pool,
    State,
    TrackedState,
    called,
    degree_of,
    inline,
    poll,
    tracked,
)
from continuum_validation.simulation.stream import below, uniform
from continuum_validation.simulation.structs import part

# Positive weights are scaled into this range, in which the product of two is still a float.
_HEAVIEST, _LIGHTEST = 1e140, 1e-150
LIGHTEST_EXACT_TOTAL = 1e30 * _HEAVIEST * _LIGHTEST


@called
def pick(net: State, weights: Floats) -> int:
    """Return an index by its weight, or NONE if all are zero."""
    total = 0.0
    for index in range(weights.size):
        total += weights[index]
    point, chosen = uniform(net) * total, NONE
    for index in range(weights.size):
        if weights[index] > 0:
            chosen = index
            point -= weights[index]
            if point < 0:
                break
    return chosen


@called
def _exponentiate(weights: Floats) -> None:
    top = -math.inf
    for index in range(weights.size):
        top = weights[index] if weights[index] > top else top
    for index in range(weights.size):
        positive = weights[index] > -math.inf
        weights[index] = _HEAVIEST * math.exp(weights[index] - top) + _LIGHTEST if positive else 0.0


@inline
def _checked(net: State, pool: Pool, logarithm: float, x: float, y: float) -> float:
    if not logarithm < math.inf:
        net.fault_pool, net.fault_x, net.fault_y = pool.number, x, y
        raise BadWeight
    return logarithm


@tracked
def _log_formula(net: TrackedState, pool: Pool, site: int, mean: float) -> float:
    store_site(net, pool, site, net.born)
    logarithm = log_weight_at(pool, float(net.degree[site]), mean)
    defined = mean or not pool.mean_margin or logarithm < math.inf
    return logarithm if defined else -math.inf  # k/mean_k without links


@called
def log_weight(net: State, pool: Pool, site: int, mean: float) -> float:
    """Return the logarithm of a living site's weight, without a tabled factor of its age."""
    k = degree_of(net, site, pool.side)
    if pool.program.size:
        logarithm = _log_formula(net, pool, site, mean)
    elif pool.log_table.size:
        logarithm = pool.log_table[k]
    else:
        logarithm = math.log(pool.slope * k + pool.offset + pool.per_mean * mean)
    logarithm = _checked(net, pool, logarithm, float(k), mean)
    if pool.log_fitness.size:
        logarithm += pool.log_fitness[net.row_start + site]
    return logarithm


@called
def fill_weights(net: State, pool: Pool, partner: int, weights: Floats) -> None:
    """Fill in the weights of the sites that are free, and legal for the partner if there is one."""
    poll(net)
    mean = 2 * net.links / max(net.living, 1)
    offset = pool.offset + pool.per_mean * mean
    for site in range(net.born):
        k = degree_of(net, site, pool.side)
        legal = k >= 0 and (partner == NONE or may_link(net, partner, site))
        if pool.kind <= LINEAR:
            weights[site] = legal * (pool.slope * k + offset) * (_HEAVIEST / 2**32)
        else:
            weights[site] = log_weight(net, pool, site, mean) if legal else -math.inf
            if pool.log_by_age.size:
                weights[site] += pool.log_by_age[net.born - site]
    if pool.kind > LINEAR:
        _exponentiate(weights)


@called
def scan_sites(net: State, pool: Pool, partner: int) -> int:
    """Return a free site that is legal for the partner, if there is one."""
    weights, site = part(net.weights, 0, net.born), NONE
    for attempt in range(2):
        fill_weights(net, net.uniform if attempt else pool, partner, weights)
        site = pick(net, weights)
        if site != NONE:
            break
    return site


@tracked
def scan_links(net: TrackedState, pool: Pool) -> int:
    """Return a link by the weight of its degrees."""
    weights = part(net.weights, 0, net.links)
    for link in range(net.links):
        a, b = float(net.degree[net.ends[2 * link]]), float(net.degree[net.ends[2 * link + 1]])
        weights[link] = _checked(net, pool, log_weight_at(pool, a, b), a, b)
    _exponentiate(weights)
    link = pick(net, weights)
    return below(net, net.links) if link == NONE else link
