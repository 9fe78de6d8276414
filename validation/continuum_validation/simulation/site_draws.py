"""Proposals of a site with a chance in proportion to its weight.

Each proposal draws from a bound of the weights, and keeps the site with the ratio of its weight to
that bound. The caller repeats until it has a legal site, which makes the draw exact.
"""

import math

from continuum_validation.simulation.formulas import lasting_bound, store_site, weight_bound
from continuum_validation.simulation.state import (
    BY_DEGREE,
    THINNED,
    TREE,
    Pool,
    State,
    TrackedState,
    called,
    degree_of,
    inline,
    tracked,
)
from continuum_validation.simulation.stream import below, uniform
from continuum_validation.simulation.structs import highest_bit, spliced
from continuum_validation.simulation.trees import add_up, descend, leaf, set_leaf

# What a proposal returns in place of a site or a link.
REJECTED = -1
WEIGHTLESS = -2  # every weight is zero
UNSURE = -3  # the sums cannot be trusted, so only a scan can tell

_LEAST_TOTAL = 1e-100
_AGE_TRIES = 4  # with the same sums of the bands


@inline
def any_site(net: State) -> int:
    """Return a uniformly chosen living site."""
    index = below(net, net.living)
    return net.survivors[index] if net.survivors.size else index


@inline
def any_end(net: State, side: int) -> int:
    """Return a uniformly chosen end of a link, among those that a degree counts."""
    return (below(net, 2 * net.links) | side & 1) ^ side >> 1


@inline
def propose_site(net: State, pool: Pool) -> int:
    """Return a site by its weight, or REJECTED, WEIGHTLESS or UNSURE."""
    if pool.kind == BY_DEGREE:
        return net.ends[any_end(net, pool.side)] if net.links else WEIGHTLESS
    return _from_tree(net, pool) if pool.kind == TREE else _from_line(net, pool)


@inline
def _from_line(net: State, pool: Pool) -> int:
    by_degree = pool.slope * (net.links if pool.side else 2 * net.links)
    total = by_degree + pool.offset * net.living + pool.per_mean * (2 * net.links)
    if total == 0:
        return WEIGHTLESS
    site = any_site(net)
    if by_degree:  # both are drawn, which costs less than a branch that cannot be predicted
        site += (net.ends[any_end(net, pool.side)] - site) * (uniform(net) * total < by_degree)
    if pool.kind == THINNED:
        k = degree_of(net, site, pool.side)
        weight = pool.table[k] if k >= 0 else 0.0
        if pool.log_fitness.size:
            weight *= math.exp(pool.log_fitness[net.row_start + site])
        if k < 0 or uniform(net) * (pool.slope * k + pool.offset) >= weight:
            return REJECTED
    return site


@inline
def _doubt(pool: Pool, total: float) -> int:
    """Return 0 if a total weight can be drawn from, and otherwise WEIGHTLESS or UNSURE."""
    if _LEAST_TOTAL < total < math.inf:
        return 0
    return WEIGHTLESS if total == 0 and not pool.steep else UNSURE


@inline
def from_root(net: TrackedState, pool: Pool, of_links: bool) -> int:
    """Return a leaf of a pool's tree by its weight, or WEIGHTLESS or UNSURE."""
    return _doubt(pool, pool.tree[1]) or descend(net, pool.tree, 1, pool.height, of_links)


@tracked
def _from_tree(net: TrackedState, pool: Pool) -> int:
    mean = 0.0
    if pool.program.size:
        mean = 2 * net.links / net.living
        if net.born > pool.horizon or not pool.mean_low <= mean <= pool.mean_high:
            _bound_anew(net, pool, mean)
    site = _by_age(net, pool) if pool.by_age.size else from_root(net, pool, False)
    if site < 0:
        return site
    if not leaf(pool.tree, site) > 0:
        return REJECTED
    if pool.mean_margin or pool.ageing:
        k = float(net.degree[site])
        store_site(net, pool, site, net.born)
        weight = weight_bound(pool, k, k, mean, mean)
        if weight != weight:
            return UNSURE
        bound = leaf(pool.tree, site) if pool.ageing else _formula_bound(net, pool, site)
        if uniform(net) * bound >= weight:
            if pool.ageing:  # the leaf has gone slack as its site grew older
                set_leaf(pool.tree, site, _formula_bound(net, pool, site), pool.height)
            return REJECTED
    return site


@inline
def _formula_bound(net: TrackedState, pool: Pool, site: int) -> float:
    store_site(net, pool, site, pool.horizon)
    return lasting_bound(pool, float(net.degree[site]))


@inline
def _band(pool: Pool, born: int, level: int) -> tuple[int, float, int, int]:
    """Return the first node of an age band, the band's weight, and its least and greatest age.

    The band of a level is one or two of its nodes, so ages double from one band to the next.
    """
    stop = ((born + 1) >> level) - 1
    start = (stop - 1) & ~1
    node = (pool.tree.size >> (level + 1)) + start
    second = stop - start - 1
    weight = pool.tree[node] + pool.tree[node + second] * second
    return node, weight, born + 1 - (stop << level), born - (start << level)


@spliced
def _by_age(net: TrackedState, pool: Pool) -> int:
    born, sums = net.born, pool.level_sums
    levels, total = highest_bit(born + 1), 0.0
    for level in range(levels):
        node, weight, youngest, oldest = _band(pool, born, level)
        total += weight * min(pool.rising[oldest], pool.falling[youngest])
        sums[level] = total
    if _doubt(pool, total):
        return _doubt(pool, total)
    for _ in range(_AGE_TRIES):
        point, level = uniform(net) * total, levels - 1
        while level and point < sums[level - 1]:
            level -= 1
        node, weight, youngest, oldest = _band(pool, born, level)
        node += (uniform(net) * weight >= pool.tree[node]) & (weight > pool.tree[node])
        needed = uniform(net) * min(pool.rising[oldest], pool.falling[youngest])
        site = descend(net, pool.tree, node, level, False)
        # The band's edges are in the cache, and mostly spare us the look-up of the site's own age.
        if pool.one_peak and needed < min(pool.by_age[youngest], pool.by_age[oldest]):
            return site
        if needed < pool.by_age[born - site]:
            return site
    return REJECTED


@inline
def _leaf_weight(net: TrackedState, pool: Pool, site: int) -> float:
    k = degree_of(net, site, pool.side)
    if k < 0:
        return 0.0
    weight = _formula_bound(net, pool, site) if pool.program.size else pool.table[k]
    if pool.log_fitness.size:
        return weight * math.exp(pool.log_fitness[net.row_start + site] - pool.tilt * site)
    return weight * math.exp(-pool.tilt * site) if pool.tilt else weight


@called
def _bound_anew(net: TrackedState, pool: Pool, mean: float) -> None:
    pool.mean_low, pool.mean_high = 0.0, math.inf
    if pool.mean_margin:
        pool.mean_low, pool.mean_high = mean / pool.mean_margin, mean * pool.mean_margin
    pool.horizon = min(2 * net.born, net.t) if pool.ageing else net.t
    for site in range(net.born):
        pool.tree[(pool.tree.size >> 1) + site] = _leaf_weight(net, pool, site)
    add_up(pool.tree)


@tracked
def weigh_site(net: TrackedState, site: int) -> None:
    """Bring the sum trees up to date with a site's degree."""
    for index in range(len(net.site_pools)):
        pool = net.site_pools[index]
        # Age bands use no node with a site yet to be born. The birth that fills one sums it.
        height = highest_bit(site ^ net.born) if pool.by_age.size else pool.height
        set_leaf(pool.tree, site, _leaf_weight(net, pool, site), height)
