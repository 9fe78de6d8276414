"""Adding, finding and removing a link, each in constant time.

A bucket of the hash table holds one more than its first link in the low half, and in the high half
two bits for each of its links. So one look-up mostly tells that a pair is not linked.
"""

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

_HEAD = 2**32 - 1


@inline
def _hashed(net: State, u: int, v: int) -> tuple[int, int]:
    """Return the bucket of a pair, and its bits."""
    code = np.uint64(min(u, v) << 32 | max(u, v)) * np.uint64(0x9E3779B97F4A7C15)
    digits = high_product(code, net.buckets.size << 10)
    return digits >> 10, (1 << (digits & 31) | 1 << (digits >> 5 & 31)) << 32


@inline
def may_link(net: State, u: int, v: int) -> bool:
    """Return whether a new link from one living site to another is legal."""
    if u == v and not net.loops:
        return False
    if net.multilinks:
        return True
    bucket, bits = _hashed(net, u, v)
    if bits & ~net.buckets[bucket]:
        return True
    link = (net.buckets[bucket] & _HEAD) - 1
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
        bucket, bits = _hashed(net, u, v)
        held = net.buckets[bucket]
        net.chain[link] = (held & _HEAD) - 1
        net.buckets[bucket] = held & ~_HEAD | bits | link + 1
    _list_ends(net, link)


@inline
def _lift(net: State, link: int) -> None:
    if net.buckets.size:
        _unhash(net, link)
    _unlist_ends(net, link)


@called
def _unhash(net: State, link: int) -> None:
    bucket = _hashed(net, net.ends[2 * link], net.ends[2 * link + 1])[0]
    held = net.buckets[bucket]
    earlier = (held & _HEAD) - 1
    if earlier == link:  # bits that no link needs are harmless, and go with the last link
        net.buckets[bucket] = 0 if net.chain[link] == NONE else held + net.chain[link] - link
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
    for index in range(len(net.covers)):
        cover = net.covers[index]
        if cover.change_count + 2 > cover.room:
            cover.room = 0
        else:
            # A pair that is legal again needs a new entry, which costs less at the smaller degree.
            low, high = (u, v) if net.degree[u] < net.degree[v] else (v, u)
            cover.changes[cover.change_count] = low if added else ~low
            cover.changes[cover.change_count + 1] = high
            cover.change_count += 2
    if net.anchor.size:
        for site in u, v:
            weigh_links_of(net, site)
        weigh_link(net, link)
