"""Exact draws of a pair from a list of the legal ones, for when most proposals are illegal.

The list holds gaps: a site, and a range of sites that it may link to. There are few gaps both in a
sparse network and in a nearly complete one. The list serves all events of one rule in one step, and
sheds a pair that has been linked meanwhile when a draw hits it.
"""

from continuum_validation.simulation.links import may_link
from continuum_validation.simulation.scans import LIGHTEST_EXACT_TOTAL, fill_weights, pick
from continuum_validation.simulation.site_draws import UNSURE
from continuum_validation.simulation.state import (
    LINEAR,
    NONE,
    Pool,
    State,
    called,
    inline,
    poll,
)
from continuum_validation.simulation.stream import below, uniform
from continuum_validation.simulation.structs import part
from continuum_validation.simulation.trees import add_up, range_sum

_LINKS_A_MISSING_ONE = 8


@inline
def _add_gap(net: State, site: int, start: int, stop: int) -> None:
    if start < stop:
        place = 3 * net.gap_count
        net.gaps[place], net.gaps[place + 1], net.gaps[place + 2] = site, start, stop
        net.gap_count += 1


@inline
def _find_gaps(net: State) -> None:
    for site in range(net.born):
        net.heads[site], net.reached[site] = NONE, 0
    # A directed link bars its target to its source, and not the other way round.
    for end in range(net.directed, 0 if net.multilinks else 2 * net.links, 1 + net.directed):
        net.tails[end] = net.heads[net.ends[end]]
        net.heads[net.ends[end]] = end
    for barred in range(net.born):
        if not net.loops:
            _add_gap(net, barred, net.reached[barred], barred)
            net.reached[barred] = barred + 1
        end = net.heads[barred]
        while end != NONE:
            site = net.ends[end ^ 1]
            _add_gap(net, site, net.reached[site], barred)
            net.reached[site] = barred + 1
            end = net.tails[end]
    for site in range(net.born):
        _add_gap(net, site, net.reached[site], net.born)


@inline
def _from_gaps(net: State, first: Pool, second: Pool) -> tuple[int, int]:
    """Return a legal pair of positive weight. Gaps may hold pairs linked since they were found."""
    weights, sums = part(net.weights, 0, net.born), part(net.range_sums, 0, 2 * net.born)
    partners = part(sums, net.born, net.born)
    fill_weights(net, first, NONE, weights)
    fill_weights(net, second, NONE, partners)
    add_up(sums)
    while net.gap_count:
        poll(net)
        total = 0.0
        for gap in range(net.gap_count):
            weight = range_sum(sums, net.gaps[3 * gap + 1], net.gaps[3 * gap + 2])
            net.gap_weights[gap] = weights[net.gaps[3 * gap]] * weight
            total += net.gap_weights[gap]
        if total == 0:
            break
        gap = pick(net, part(net.gap_weights, 0, net.gap_count))
        u, start, stop = net.gaps[3 * gap], net.gaps[3 * gap + 1], net.gaps[3 * gap + 2]
        v = start + pick(net, part(partners, start, stop - start))
        if may_link(net, u, v):
            return (u, v) if total >= LIGHTEST_EXACT_TOTAL else (UNSURE, UNSURE)
        net.gaps[3 * gap + 2] = v
        _add_gap(net, u, v + 1, stop)
    return NONE, NONE


@called
def scan_pairs(net: State, first: Pool, second: Pool) -> tuple[int, int]:
    """Return a legal pair by its weights, or UNSURE twice if all those are too light for floats."""
    if net.gap_count == 0:
        _find_gaps(net)
    while True:
        u, v = _from_gaps(net, first, second)
        if u != NONE:
            return u, v
        first = second = net.uniform


@inline
def nearly_complete(net: State) -> bool:
    """Return whether the network is a simple graph that lacks few links."""
    missing = (net.living * (net.living - 1) >> 1) - net.links
    simple = not (net.multilinks or net.loops or net.directed)
    return missing < net.links // _LINKS_A_MISSING_ONE and simple


@inline
def _find_missing(net: State) -> None:
    """List each missing link, both ways, as a gap of one site. The young sites lack the most."""
    lacking = net.reached
    for site in range(net.born):
        lacking[site] = net.living - 1 - net.degree[site] if net.degree[site] >= 0 else 0
    for age in range(1, net.born):
        u = v = net.born - age
        while lacking[u]:
            v -= 1
            if lacking[v] and may_link(net, u, v):
                _add_gap(net, u, v, v + 1)
                _add_gap(net, v, u, u + 1)
                lacking[u] -= 1
                lacking[v] -= 1


@inline
def _share(net: State, pool: Pool, site: int) -> float:
    """Return a linear weight as a share of the most that it can be in a simple graph."""
    offset = pool.offset + pool.per_mean * 2 * net.links / net.living
    share: float = (pool.slope * net.degree[site] + offset) / (pool.slope * net.living + offset)
    return share


@called
def from_missing(net: State, first: Pool, second: Pool) -> tuple[int, int]:
    """Propose the missing links of a nearly complete network uniformly, and keep one by weight.

    Return NONE twice if that stalls, or if a weight is not linear.
    """
    if net.gap_count == 0:
        _find_missing(net)
    for _ in range(net.born + net.gap_count if max(first.kind, second.kind) <= LINEAR else 0):
        place = 3 * below(net, net.gap_count)
        u, v = net.gaps[place], net.gaps[place + 1]
        if uniform(net) < _share(net, first, u) * _share(net, second, v):
            if may_link(net, u, v):
                return u, v
            net.gap_count -= 1
            for field in range(3):
                net.gaps[place + field] = net.gaps[3 * net.gap_count + field]
    return NONE, NONE
