"""Proposals of a site with a chance in proportion to its weight.

Each proposal draws from a bound of the weights, and keeps the site with the ratio of its weight to
that bound. The caller repeats until it has a legal site, which makes the draw exact.

A factor g(age) needs no tree while no link is ever removed. The links then lie in order of time,
and the ends of one that was made n births ago are older than n. So the largest g from that age on
bounds theirs, and a band of births, with the links made during it, proposes as a whole network does
without aging. The ends that sites are born with meet that bound wherever g falls.
"""

import math

from continuum_validation.simulation.formulas import lasting_bound, store_site, weight_bound
from continuum_validation.simulation.queues import SITE_QUEUE, next_end
from continuum_validation.simulation.state import (
    BANDED,
    BY_DEGREE,
    THINNED,
    Pool,
    State,
    TrackedState,
    called,
    degree_of,
    inline,
    tracked,
)
from continuum_validation.simulation.stream import below, uniform
from continuum_validation.simulation.structs import highest_bit, part, prefetch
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
def on_side(end: int, side: int) -> int:
    """Turn a uniform end into a uniform one among those that a degree counts."""
    return (end | side & 1) ^ side >> 1


@tracked
def expect_lists(net: TrackedState, site: int) -> None:
    """Start to load what a change of a site's links will touch."""
    if net.first_end.size:
        prefetch(net.first_end, site)
    if net.anchor.size:
        prefetch(net.anchor, site)


@called
def _drawn_ahead(net: State, pool: Pool, band: int, start: int, stop: int) -> int:
    queue = part(pool.queues, SITE_QUEUE * band, SITE_QUEUE)
    end, soon = next_end(net, queue, start, stop)
    site = net.ends[on_side(soon, pool.side)]
    prefetch(net.degree, site)
    if pool.by_age.size:
        prefetch(pool.by_age, net.born + 2 - site)
    expect_lists(net, site)
    return end


@inline
def site_by_degree(net: State, pool: Pool, band: int, start: int, stop: int) -> int:
    """Return the site at a uniform end of the links from start to stop − 1."""
    if pool.queues.size:
        end = _drawn_ahead(net, pool, band, 2 * start, 2 * stop)
    else:
        end = 2 * start + below(net, 2 * (stop - start))
    site: int = net.ends[on_side(end, pool.side)]
    return site


@inline
def propose_site(net: State, pool: Pool) -> int:
    """Return a site by its weight, or REJECTED, WEIGHTLESS or UNSURE."""
    if pool.kind == BY_DEGREE:
        return site_by_degree(net, pool, 0, 0, net.links) if net.links else WEIGHTLESS
    return _from_tracked(net, pool) if pool.kind >= BANDED else _from_line(net, pool)


@inline
def _from_line(net: State, pool: Pool) -> int:
    by_degree = pool.slope * (net.links if pool.side else 2 * net.links)
    total = by_degree + pool.offset * net.living + pool.per_mean * (2 * net.links)
    if total == 0:
        return WEIGHTLESS
    site = any_site(net)
    if by_degree:  # both are drawn, which costs less than a branch that cannot be predicted
        linked = site_by_degree(net, pool, 0, 0, net.links)
        site += (linked - site) * (uniform(net) * total < by_degree)
    return _thinned(net, pool, site) if pool.kind == THINNED else site


@inline
def _thinned(net: State, pool: Pool, site: int) -> int:
    """Keep a site with the ratio of its tabled weight to the line."""
    k = degree_of(net, site, pool.side)
    if k < 0:
        return REJECTED
    weight = pool.table[k]
    if pool.log_fitness.size:
        weight *= math.exp(pool.log_fitness[net.row_start + site])
    return site if uniform(net) * (pool.slope * k + pool.offset) < weight else REJECTED


@inline
def doubt(pool: Pool, total: float) -> int:
    """Return 0 if a total weight can be drawn from, and otherwise WEIGHTLESS or UNSURE."""
    if _LEAST_TOTAL < total < math.inf:
        return 0
    return WEIGHTLESS if total == 0 and not pool.steep else UNSURE


@tracked
def _from_tracked(net: TrackedState, pool: Pool) -> int:
    return _from_bands(net, pool) if pool.kind == BANDED else _from_tree(net, pool)


@inline
def _band_start(net: State, pool: Pool, band: int) -> tuple[int, int]:
    """Return the first site and the first link that are younger than a band's least age."""
    site = max(net.born + 1 - pool.band_ages[band], 0)
    return site, net.links_before[site] if band else net.links


@inline
def _from_bands(net: TrackedState, pool: Pool) -> int:
    per_link = pool.slope * (1 if pool.side else 2)
    per_site = pool.offset + pool.per_mean * (2 * net.links) / net.living
    highest, sums, total = pool.rising[net.born], pool.band_sums, 0.0
    bands, site_stop, link_stop = 0, net.born, net.links
    while site_stop:
        site, link = _band_start(net, pool, bands + 1)
        weight = per_link * (link_stop - link) + per_site * (site_stop - site)
        total += weight * min(pool.band_bounds[bands], highest)
        sums[bands] = total
        bands, site_stop, link_stop = bands + 1, site, link
    if doubt(pool, total):
        return doubt(pool, total)
    for _ in range(_AGE_TRIES):
        point, band = uniform(net) * total, 0
        for index in range(bands - 1):
            band += point >= sums[index]
        site, link = _band_start(net, pool, band + 1)
        site_stop, link_stop = _band_start(net, pool, band)
        by_links, by_sites = per_link * (link_stop - link), per_site * (site_stop - site)
        if by_links and (not per_site or uniform(net) * (by_links + by_sites) < by_links):
            site = site_by_degree(net, pool, band, link, link_stop)
        else:
            site += below(net, site_stop - site)
        if uniform(net) * min(pool.band_bounds[band], highest) < pool.by_age[net.born - site]:
            return _thinned(net, pool, site) if pool.table.size else site
    return REJECTED


@inline
def _from_tree(net: TrackedState, pool: Pool) -> int:
    mean = 0.0
    if pool.program.size:
        mean = 2 * net.links / net.living
        if net.born > pool.horizon or not pool.mean_low <= mean <= pool.mean_high:
            _bound_anew(net, pool, mean)
    if pool.by_age.size:
        site = _by_age(net, pool)
    else:
        site = doubt(pool, pool.tree[1]) or descend(net, pool.tree, 1, pool.height)
    if site < 0:
        return site
    if not leaf(pool.tree, site) > 0:
        return REJECTED
    if pool.mean_margin or pool.aging:
        k = float(net.degree[site])
        store_site(net, pool, site, net.born)
        weight = weight_bound(pool, k, k, mean, mean)
        if weight != weight:
            return UNSURE
        bound = leaf(pool.tree, site) if pool.aging else _formula_bound(net, pool, site)
        if uniform(net) * bound >= weight:
            if pool.aging:  # the leaf has gone slack as its site grew older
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


@inline
def _by_age(net: TrackedState, pool: Pool) -> int:
    born, sums = net.born, pool.band_sums
    levels, total = highest_bit(born + 1), 0.0
    for level in range(levels):
        node, weight, youngest, oldest = _band(pool, born, level)
        total += weight * min(pool.rising[oldest], pool.falling[youngest])
        sums[level] = total
    if doubt(pool, total):
        return doubt(pool, total)
    for _ in range(_AGE_TRIES):
        point, level = uniform(net) * total, levels - 1
        while level and point < sums[level - 1]:
            level -= 1
        node, weight, youngest, oldest = _band(pool, born, level)
        node += (uniform(net) * weight >= pool.tree[node]) & (weight > pool.tree[node])
        needed = uniform(net) * min(pool.rising[oldest], pool.falling[youngest])
        site = descend(net, pool.tree, node, level)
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
    pool.horizon = min(2 * net.born, net.t) if pool.aging else net.t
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


@inline
def toggle_taken(net: State, site: int) -> None:
    """Take a site out of all draws, or put it back."""
    net.degree[site] = ~net.degree[site]
    weigh_site(net, site)
