"""Proposals of a link with a chance in proportion to a weight f of the degrees at its ends.

The weight is split at a level T: f = min(f, T) + max(f − T, 0). The first part proposes a uniform
link, which needs no bookkeeping. T is the largest weight between degrees up to a floor, so links
between such sites, which are nearly all, have no second part.

A sum tree holds bounds of the second part, valid while each degree stays below the floor or within
a quarter of its anchor. So a hub of degree k has its links weighed again only once in k/4 changes.
A weight so steep that these bounds stall a draw is held exactly for the rest of the run.
"""

import math

from continuum_validation.simulation.formulas import weight_bound
from continuum_validation.simulation.queues import next_end
from continuum_validation.simulation.site_draws import REJECTED, UNSURE, doubt, expect_lists
from continuum_validation.simulation.state import (
    NONE,
    Pool,
    TrackedState,
    called,
    inline,
    tracked,
)
from continuum_validation.simulation.stream import below, uniform
from continuum_validation.simulation.structs import prefetch
from continuum_validation.simulation.trees import descend, leaf, set_leaf

TABLED = 64
"""Weights and bounds come from tables where both degrees are below this."""
HIGHEST_FLOOR = 32
RANGES = TABLED + HIGHEST_FLOOR + 1
"""The table of bounds has a row for each anchor, and then one for each floor."""

_TRIES = 8
_SAMPLED_LINKS, _LONGEST_STRIDE = 128, 509
# In uniform proposals: one from the tree, and keeping the bound of a link that has an anchored end.
_TREE_COST, _UPKEEP_COST = 16, 48


@inline
def leeway(anchor: int) -> int:
    """Return how far a degree may stray from its anchor."""
    return anchor >> 2


@inline
def _level(pool: Pool, floor: int) -> float:
    level: float = pool.bounds[(TABLED + floor) * (RANGES + 1)]
    return level


@inline
def _weight(pool: Pool, a: int, b: int) -> float:
    if a < TABLED and b < TABLED:
        weight: float = pool.table[a * TABLED + b]
        return weight
    return weight_bound(pool, float(a), float(a), float(b), float(b))


@called
def _excess(net: TrackedState, pool: Pool, floor: int, a: int, b: int) -> float:
    """Return a bound of the weight above the level, for a link between these anchors."""
    if net.exact:
        return _weight(pool, a, b)
    if a < TABLED and b < TABLED:
        bound: float = pool.bounds[(a or TABLED + floor) * RANGES + (b or TABLED + floor)]
    else:
        a_low, a_high = float(a - leeway(a) or 1), float(a + leeway(a) or floor)
        b_low, b_high = float(b - leeway(b) or 1), float(b + leeway(b) or floor)
        bound = weight_bound(pool, a_low, a_high, b_low, b_high)
    return 0.0 if bound <= _level(pool, floor) else bound - _level(pool, floor)


@tracked
def weigh_link(net: TrackedState, link: int) -> None:
    """Bring the sum trees up to date with a link, or with its absence."""
    for index in range(len(net.link_pools)):
        pool, excess = net.link_pools[index], 0.0
        if link < net.links:
            a, b = net.anchor[net.ends[2 * link]], net.anchor[net.ends[2 * link + 1]]
            excess = _excess(net, pool, net.floor, a, b) if a | b else 0.0
        if excess != 0 or pool.leaf_of[link] != NONE:
            _hold(pool, link, excess)
            net.link_work += 1


@inline
def _hold(pool: Pool, link: int, excess: float) -> None:
    """Give a link a leaf, or free it. The leaves in use lie together, and so stay in the cache."""
    place = pool.leaf_of[link]
    if place == NONE:
        place = pool.free_leaf
        pool.free_leaf = pool.link_at[place]
    set_leaf(pool.tree, place, excess, pool.height)
    if excess != 0:
        pool.leaf_of[link], pool.link_at[place] = place, link
    else:
        pool.leaf_of[link], pool.link_at[place], pool.free_leaf = NONE, pool.free_leaf, place


@inline
def _anchor(degree: int, floor: int) -> int:
    return degree if degree > floor else 0


@inline
def weigh_links_of(net: TrackedState, site: int) -> None:
    """Move a site's anchor if its degree has strayed from it."""
    anchor = net.anchor[site]
    if abs(net.degree[site] - anchor) > (leeway(anchor) if anchor and not net.exact else net.floor):
        net.anchor[site] = _anchor(net.degree[site], net.floor)
        end = net.first_end[site]
        while end != NONE:  # a first pass starts all the loads, which then overlap
            prefetch(net.ends, end)
            prefetch(net.link_pools[0].leaf_of, end >> 1)
            end = net.next_end[end]
        end = net.first_end[site]
        while end != NONE:
            weigh_link(net, end >> 1)
            end = net.next_end[end]


@called
def set_floor(net: TrackedState, floor: int) -> None:
    """Anchor all sites anew, and weigh all links."""
    net.floor = floor
    for end in range(2 * net.links):
        net.anchor[net.ends[end]] = _anchor(net.degree[net.ends[end]], floor)
        if end & 1:
            weigh_link(net, end >> 1)


@inline
def _cost(net: TrackedState, pool: Pool, floor: int) -> float:
    """Return the work for each new link under a floor, to judge by some of the links."""
    stride = min(net.links // _SAMPLED_LINKS + 1, _LONGEST_STRIDE)
    sampled = range(stride >> 1, net.links, stride)
    proposed, total, anchored = 0.0, 1e-300, 0
    for link in sampled:
        a, b = net.degree[net.ends[2 * link]], net.degree[net.ends[2 * link + 1]]
        excess = _excess(net, pool, floor, _anchor(a, floor), _anchor(b, floor))
        proposed += _level(pool, floor) + _TREE_COST * excess
        total += _weight(pool, a, b)
        anchored += max(a, b) > floor
    draws = net.link_draws / (net.link_draws + net.links)
    return draws * proposed / total + _UPKEEP_COST * anchored / len(sampled)


@inline
def _choose_floor(net: TrackedState) -> None:
    """Move the floor if another one is clearly cheaper. Any floor is exact."""
    best, least, floor = 0, math.inf, HIGHEST_FLOOR
    while floor >= 0:
        cost = 0.0
        for index in range(len(net.link_pools)):
            cost += _cost(net, net.link_pools[index], floor) * (0.85 if floor == net.floor else 1.0)
        if cost < least:
            best, least = floor, cost
        floor = (3 * floor - 1) >> 2
    if best != net.floor:
        set_floor(net, best)
    net.link_work = 0


@inline
def _any_link(net: TrackedState, pool: Pool) -> int:
    if not pool.queues.size:
        return below(net, net.links)
    end, soon = next_end(net, pool.queues, 0, 2 * net.links)
    prefetch(net.degree, net.ends[soon])
    prefetch(net.degree, net.ends[soon ^ 1])
    return end >> 1


@tracked
def propose_link(net: TrackedState, pool: Pool) -> int:
    """Return a link by its weight, or REJECTED, WEIGHTLESS or UNSURE."""
    if net.link_work > net.patience + (net.links >> 1) and not net.exact:
        _choose_floor(net)
    level, links = _level(pool, net.floor), net.links
    flat = level * links
    total = flat + pool.tree[1]
    if doubt(pool, total):
        return doubt(pool, total)
    for _ in range(_TRIES if level else 1):
        net.link_work += 1
        point = uniform(net) * total if level else total
        if point < flat:
            link, needed = _any_link(net, pool), point / links
        else:
            place = descend(net, pool.tree, 1, pool.height)
            if not leaf(pool.tree, place) > 0:
                break
            link, needed = pool.link_at[place], level + uniform(net) * leaf(pool.tree, place)
        u, v = net.ends[2 * link], net.ends[2 * link + 1]
        weight = _weight(pool, net.degree[u], net.degree[v])
        if weight != weight:
            return UNSURE
        if needed < weight:
            prefetch(pool.leaf_of, link)
            prefetch(net.next_end, 2 * link)
            prefetch(net.previous_end, 2 * link)
            expect_lists(net, u)
            expect_lists(net, v)
            return link
    return REJECTED
