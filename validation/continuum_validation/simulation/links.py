"""Adding, finding and removing a link, each in constant time."""

import numpy as np

from continuum_validation.simulation.link_draws import weigh_link, weigh_links_of
from continuum_validation.simulation.rosters import update_rosters
from continuum_validation.simulation.site_draws import weigh_site
from continuum_validation.simulation.state import (
    NONE,
    State,
    TrackedState,
    called,
    inline,
    tracked,
)
from continuum_validation.simulation.structs import high_product


@inline
def _bucket(net: State, u: int, v: int) -> int:
    pair = np.uint64(min(u, v) << 32 | max(u, v))
    bucket: int = high_product(pair * np.uint64(0x9E3779B97F4A7C15), net.buckets.size)
    return bucket


@inline
def may_link(net: State, u: int, v: int) -> bool:
    """Return whether a new link from one living site to another is legal."""
    if u == v and not net.loops:
        return False
    if net.multilinks:
        return True
    link = net.buckets[_bucket(net, u, v)]
    while link != NONE:
        a, b = net.ends[2 * link], net.ends[2 * link + 1]
        if ((a == u) & (b == v)) | ((a == v) & (b == u)) and (a == u or not net.directed):
            return False
        link = net.chain[link]
    return True


@inline
def add_link(net: State, u: int, v: int) -> None:
    """Link two sites. The caller has made sure that there is room."""
    if net.directed:
        net.in_degree[v] += 1
    join(net, u, v)


@inline
def join(net: State, u: int, v: int) -> None:
    """Do all of `add_link` but count the in-degree."""
    link = net.links
    net.links = link + 1
    net.degree[u] += 1
    net.degree[v] += 1
    _place(net, link, u, v)
    _reweigh(net, u, v, link, True)


@inline
def remove_link(net: State, link: int) -> None:
    """Remove a link. The last one takes its place."""
    last = net.links - 1
    net.links = last
    u, v = net.ends[2 * link], net.ends[2 * link + 1]
    net.degree[u] -= 1
    net.degree[v] -= 1
    if net.directed:
        net.in_degree[v] -= 1
    _lift(net, link)
    if link != last:
        _lift(net, last)
        _place(net, link, net.ends[2 * last], net.ends[2 * last + 1])
        weigh_link(net, last)
    _reweigh(net, u, v, link, False)


@inline
def _place(net: State, link: int, u: int, v: int) -> None:
    net.ends[2 * link], net.ends[2 * link + 1] = u, v
    if net.buckets.size:
        bucket = _bucket(net, u, v)
        net.chain[link] = net.buckets[bucket]
        net.buckets[bucket] = link
    _list_ends(net, link)


@inline
def _lift(net: State, link: int) -> None:
    if net.buckets.size:
        _unhash(net, link)
    _unlist_ends(net, link)


@called
def _unhash(net: State, link: int) -> None:
    bucket = _bucket(net, net.ends[2 * link], net.ends[2 * link + 1])
    earlier = net.buckets[bucket]
    if earlier == link:
        net.buckets[bucket] = net.chain[link]
        return
    while net.chain[earlier] != link:
        earlier = net.chain[earlier]
    net.chain[earlier] = net.chain[link]


@tracked
def _list_ends(net: TrackedState, link: int) -> None:
    for end in range(2 * link, 2 * link + 2 if net.first_end.size else 0):
        following = net.first_end[net.ends[end]]
        net.first_end[net.ends[end]] = end
        net.previous_end[end], net.next_end[end] = NONE, following
        if following != NONE:
            net.previous_end[following] = end


@tracked
def _unlist_ends(net: TrackedState, link: int) -> None:
    for end in range(2 * link, 2 * link + 2 if net.first_end.size else 0):
        previous, following = net.previous_end[end], net.next_end[end]
        if previous == NONE:
            net.first_end[net.ends[end]] = following
        else:
            net.next_end[previous] = following
        if following != NONE:
            net.previous_end[following] = previous


@tracked
def _reweigh(net: TrackedState, u: int, v: int, link: int, added: bool) -> None:
    if len(net.rosters):
        update_rosters(net, u, v, added)
    if len(net.site_pools):
        weigh_site(net, u)
        weigh_site(net, v)
    if net.anchor.size:
        weigh_links_of(net, u)
        weigh_links_of(net, v)
        weigh_link(net, link)
