"""Legal choices by weight: proposals until one is legal, and a scan if that stalls."""

from continuum_validation.simulation.gaps import from_missing, nearly_complete, scan_pairs
from continuum_validation.simulation.link_draws import propose_link
from continuum_validation.simulation.links import may_link
from continuum_validation.simulation.scans import scan_links, scan_sites
from continuum_validation.simulation.site_draws import (
    UNSURE,
    WEIGHTLESS,
    any_site,
    propose_site,
)
from continuum_validation.simulation.state import (
    NONE,
    Move,
    Overfull,
    Pool,
    State,
    TrackedState,
    called,
    inline,
    poll,
    tracked,
)
from continuum_validation.simulation.stream import below

# Rejection goes on for about as long as a scan would take, and at least this many times.
_LEAST_TRIES = 8


@called
def choose_site(net: State, pool: Pool, partner: int) -> int:
    """Return a free site that is legal for the partner, if there is one; or NONE."""
    poll(net)
    for _ in range(_LEAST_TRIES + (net.born >> 2)):
        site = propose_site(net, pool)
        if site == WEIGHTLESS:
            site = any_site(net)
        if site == UNSURE:
            break
        free = site >= 0 and net.degree[site] >= 0
        if free and (partner == NONE or may_link(net, partner, site)):
            return site
    return scan_sites(net, pool, partner)


@called
def choose_pair(net: State, move: Move, dense: bool) -> tuple[int, int]:
    """Return a legal pair by the product of its weights. There must be one."""
    poll(net)
    if dense:
        u, v = from_missing(net, move.pool, move.second)
        if u != NONE:
            return u, v
    for _ in range(_LEAST_TRIES + ((net.gap_count or net.born + net.links) >> 2)):
        u, v = propose_site(net, move.pool), propose_site(net, move.second)
        if u < 0 or v < 0:
            if u == UNSURE or v == UNSURE:
                break
            if u != WEIGHTLESS and v != WEIGHTLESS:
                continue
            u, v = any_site(net), any_site(net)
        if may_link(net, u, v):
            return u, v
    return scan_pairs(net, move.pool, move.second)


@tracked
def choose_link(net: TrackedState, pool: Pool) -> int:
    """Return a link by its weight. There must be one."""
    poll(net)
    for _ in range(_LEAST_TRIES + (net.links >> 2)):
        link = propose_link(net, pool)
        if link >= 0:
            return link
        if link == WEIGHTLESS:
            return below(net, net.links)
        if link == UNSURE:
            break
    return scan_links(net, pool)


@inline
def open_pairs(net: State, count: int) -> tuple[int, bool]:
    """Prepare for `count` new links. Return how many are legal, and the flag for `choose_pair`."""
    pairs = net.living * (net.living + (1 if net.loops else -1)) >> 1
    if net.directed:
        pairs += net.living * (net.living - 1) >> 1
    possible = count if net.multilinks and pairs else min(count, pairs - net.links)
    if net.links + possible >= net.capacity:
        raise Overfull
    net.gap_count = 0
    return possible, possible > 1 and nearly_complete(net)
