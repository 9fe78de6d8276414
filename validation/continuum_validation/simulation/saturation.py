"""Draws of a pair for AddLinks where the heavy sites are linked to each other already.

Nearly every proposal is then illegal, and a scan for each link would make the time grow as t². A
cover remembers the illegal pairs that it has met, and so meets each only a few times.

A site has an entry, with twice its weight as a bound. One that outgrows the bound, or loses a link,
gets a new entry at the end of the list, and its old one falls to zero. An entry brings the pairs
that it forms with those before it, as gaps: the entry at one end, and a range of entries at the
other. So the weight of a gap can only fall, and what the tree of gaps holds stays a bound of it. A
proposal that fails lowers the bound at fault, or cuts its illegal pair out of the gap.

Legal pairs can be lighter than illegal ones by any factor, so these sum trees hold logarithms.
"""

import math

from continuum.support.arguments import Floats
from continuum_validation.simulation.formulas import store_site, upper_bound, weight_bound
from continuum_validation.simulation.links import may_link
from continuum_validation.simulation.scans import log_weight
from continuum_validation.simulation.site_draws import WEIGHTLESS
from continuum_validation.simulation.state import (
    NONE,
    Cover,
    Move,
    Pool,
    State,
    TrackedState,
    called,
    inline,
    poll,
    tracked,
)
from continuum_validation.simulation.stream import uniform
from continuum_validation.simulation.structs import highest_bit, part
from continuum_validation.simulation.trees import leaf

_SLACK = math.log(2)
_MEAN_MARGIN = 1.1
_LOG_TINY = -690.0  # a smaller weight may have been rounded to zero
_NEGLIGIBLE = -40.0  # a term so far below another changes no digit of their sum
_WORTH = 32  # the failed proposals, for each site and link, that cost as much as a cover
_FAILURES_A_DRAW = 64  # beyond these, the bounds are too loose to be of use


@called
def _log_sum(a: float, b: float) -> float:
    gap = -abs(a - b)
    return max(a, b) + (math.log(1 + math.exp(gap)) if gap > _NEGLIGIBLE else 0.0)


@called
def _set_leaf(tree: Floats, index: int, weight: float) -> None:
    node = (tree.size >> 1) + index
    while node and tree[node] != weight:
        tree[node] = weight
        weight = _log_sum(weight, tree[node ^ 1])
        node >>= 1


@called
def _descend(net: State, tree: Floats, node: int) -> int:
    while node < tree.size >> 1:
        node = 2 * node + (uniform(net) >= math.exp(tree[2 * node] - tree[node]))
    return node - (tree.size >> 1)


@called
def _range(net: State, tree: Floats, start: int, stop: int) -> tuple[float, int]:
    """Return the weight of a range of leaves, and one of the nodes that make it up, by weight."""
    total, chosen = -math.inf, 0
    while start < stop:
        level = min(highest_bit(stop - start), highest_bit(start & -start or stop))
        node = ((tree.size >> 1) + start) >> level
        total = _log_sum(total, tree[node])
        if uniform(net) < math.exp(tree[node] - total):
            chosen = node
        start += 1 << level
    return total, chosen


@inline
def _entry_tree(cover: Cover, side: int) -> Floats:
    tree: Floats = part(cover.trees, 2 * cover.room * side, 2 * cover.room)
    return tree


@inline
def _gap_tree(cover: Cover) -> Floats:
    tree: Floats = part(cover.trees, 4 * cover.room, 4 * cover.room)
    return tree


@called
def _log_bound(net: TrackedState, cover: Cover, pool: Pool, site: int) -> float:
    """Bound a site's weight until its degree changes, or its age reaches a power of two."""
    k, age = float(net.degree[site]), net.born - site
    if k < 0:
        return -math.inf
    if pool.program.size:
        store_site(net, pool, site, site + (2 << highest_bit(age)))
        bound = math.log(weight_bound(pool, k, k, cover.mean_low, cover.mean_high))
        if pool.steep and bound < _LOG_TINY:
            bound = upper_bound(pool.log_program, pool.stack, k, k, cover.mean_low, cover.mean_high)
            bound = bound if bound < _LOG_TINY else _LOG_TINY
        if pool.log_fitness.size:
            bound += pool.log_fitness[net.row_start + site]
    else:
        bound = log_weight(net, pool, site, cover.mean_high)
    return bound + pool.log_lasting[age] - pool.age_rate * site if pool.by_age.size else bound


@called
def _add_gap(net: State, cover: Cover, end: int, start: int, stop: int) -> None:
    """Add the pairs of a range of entries with one `end`, which is twice an entry plus its side."""
    weight = _range(net, _entry_tree(cover, ~end & 1), start, stop)[0]
    weight += leaf(_entry_tree(cover, end & 1), end >> 1)
    if weight > -math.inf:
        place = 3 * cover.gap_count
        cover.gaps[place], cover.gaps[place + 1], cover.gaps[place + 2] = end, start, stop
        _set_leaf(_gap_tree(cover), cover.gap_count, weight)
        cover.gap_count += 1


@called
def _review(net: TrackedState, move: Move, change: int) -> None:
    """Give a site a new entry if it has outgrown its own, or if it is given as its complement."""
    cover, site = move.cover, max(change, ~change)
    first = _log_bound(net, cover, move.pool, site)
    second = _log_bound(net, cover, move.second, site)
    full = cover.entries >= cover.room or cover.gap_count + 2 > 2 * cover.room
    if full or not (first < math.inf and second < math.inf):
        cover.room = 0
        return
    firsts, seconds, entry = _entry_tree(cover, 0), _entry_tree(cover, 1), cover.entry_of[site]
    if entry != NONE:
        if change >= 0 and first <= leaf(firsts, entry) and second <= leaf(seconds, entry):
            return
        _set_leaf(firsts, entry, -math.inf)
        _set_leaf(seconds, entry, -math.inf)
    if max(first, second) > -math.inf:
        entry = cover.entry_of[site] = cover.entries
        cover.sites[entry] = site
        cover.entries += 1
        _set_leaf(firsts, entry, first + _SLACK)
        _set_leaf(seconds, entry, second + _SLACK)
        for side in range(2):  # the first gap has the loop too
            _add_gap(net, cover, 2 * entry + side, 0, entry + 1 - side)


@inline
def _take_up(net: TrackedState, cover: Cover, mean: float) -> None:
    cover.room = min(4 << highest_bit(net.born + net.links), cover.sites.size)
    cover.mean_low, cover.mean_high = mean / _MEAN_MARGIN, mean * _MEAN_MARGIN
    cover.wasted = cover.born = cover.change_count = cover.entries = cover.gap_count = 0
    for node in range(8 * cover.room):
        cover.trees[node] = -math.inf


@inline
def _catch_up(net: TrackedState, move: Move) -> None:
    cover, pool, second = move.cover, move.pool, move.second
    for site in range(cover.born, net.born):
        cover.entry_of[site] = NONE
    for index in range(cover.change_count):
        _review(net, move, cover.changes[index])
    aging = pool.by_age.size or pool.aging or second.by_age.size or second.aging
    for level in range(highest_bit(net.born) + 1 if aging and cover.born else 1):
        poll(net)
        for site in range(max(cover.born + 1 - (1 << level), 0), net.born + 1 - (1 << level)):
            _review(net, move, site)
    cover.born, cover.change_count = net.born, 0


@called
def _keeps(net: TrackedState, move: Move, entry: int, side: int, mean: float) -> bool:
    """Keep an entry with the ratio of its site's weight to its bound; else lower the bound."""
    cover, pool = move.cover, move.second if side else move.pool
    site, tree = cover.sites[entry], _entry_tree(cover, side)
    weight = log_weight(net, pool, site, mean) if net.degree[site] >= 0 else -math.inf
    if pool.by_age.size:
        weight += pool.log_by_age[net.born - site] - pool.age_rate * net.born
    if uniform(net) < math.exp(weight - leaf(tree, entry)):
        return True
    bound = _log_bound(net, cover, pool, site) + _SLACK
    if bound < leaf(tree, entry):
        _set_leaf(tree, entry, bound)
    cover.wasted += 1
    return False


@tracked
def from_cover(net: TrackedState, move: Move, needed: bool) -> int:
    """Return a legal pair (u, v) as 1 + u·2³² + v, or WEIGHTLESS; or 0 if no cover serves."""
    cover, mean, size = move.cover, 2 * net.links / net.living, net.born + net.links
    if not cover.room:
        due = needed or cover.wasted >= net.patience + size * min(net.patience, _WORTH)
        if not due or cover.sites.size < 2 * net.born:
            return 0
        _take_up(net, cover, mean)
    _catch_up(net, move)
    cover.wasted = max(cover.wasted - _FAILURES_A_DRAW, 0)
    of_mean = move.pool.mean_margin + move.pool.per_mean
    of_mean += move.second.mean_margin + move.second.per_mean
    valid = not of_mean or cover.mean_low <= mean <= cover.mean_high
    while valid and cover.gap_count < 2 * cover.room and cover.wasted < _FAILURES_A_DRAW + size:
        poll(net)
        gaps = _gap_tree(cover)
        if gaps[1] == -math.inf:
            return WEIGHTLESS
        gap = _descend(net, gaps, 1)
        end, start, stop = cover.gaps[3 * gap], cover.gaps[3 * gap + 1], cover.gaps[3 * gap + 2]
        side, others = end & 1, _entry_tree(cover, ~end & 1)
        own = leaf(_entry_tree(cover, side), end >> 1)
        weight, node = _range(net, others, start, stop)
        if uniform(net) < math.exp(own + weight - leaf(gaps, gap)):
            other = _descend(net, others, node)
            first, second = (other, end >> 1) if side else (end >> 1, other)
            u, v = cover.sites[first], cover.sites[second]
            if may_link(net, u, v):
                if _keeps(net, move, first, 0, mean) and _keeps(net, move, second, 1, mean):
                    pair: int = 1 + (u << 32 | v)
                    return pair
                continue
            cover.gaps[3 * gap + 2] = other
            _add_gap(net, cover, end, other + 1, stop)
            weight = _range(net, others, start, other)[0]
        _set_leaf(gaps, gap, own + weight)
    cover.room = cover.wasted = 0
    return 0
