"""Legal choices by weight: proposals until one is legal, and a scan if that stalls."""

from continuum_validation.simulation.gaps import from_missing, nearly_complete, scan_pairs
from continuum_validation.simulation.link_draws import propose_link, set_floor
from continuum_validation.simulation.links import may_link
from continuum_validation.simulation.saturation import from_cover
from continuum_validation.simulation.scans import scan_links, scan_sites
from continuum_validation.simulation.site_draws import (
    REJECTED,
    UNSURE,
    WEIGHTLESS,
    any_site,
    propose_site,
    toggle_taken,
)
from continuum_validation.simulation.state import (
    NONE,
    TREE,
    Move,
    Overfull,
    Pool,
    State,
    TrackedState,
    Underflow,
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
    site, barred = NONE, 0
    for tries in range(_LEAST_TRIES + (net.born >> 2)):
        site = propose_site(net, pool)
        if site == WEIGHTLESS:
            site = any_site(net)
        if site == UNSURE:
            break
        if site >= 0 and net.degree[site] >= 0:
            if partner == NONE or may_link(net, partner, site):
                break
            if pool.kind == TREE and 128 * tries >= net.patience and barred < net.barred.size:
                # An illegal hub would be proposed again and again, so it leaves the tree meanwhile.
                net.barred[barred] = site
                barred += 1
                toggle_taken(net, site)
        site = NONE
    for index in range(barred):
        toggle_taken(net, net.barred[index])
    return site if site >= 0 else scan_sites(net, pool, partner)


@called
def choose_pair(net: State, move: Move, dense: bool) -> tuple[int, int]:
    """Return a legal pair by the product of its weights. There must be one."""
    poll(net)
    if dense:
        u, v = from_missing(net, move.pool, move.second)
        if u != NONE:
            return u, v
    for attempt in range(2):
        pair = from_cover(net, move, attempt > 0)
        if pair > 0:
            return (pair - 1) >> 32, (pair - 1) & 0xFFFFFFFF
        first, second = (move.pool, move.second) if pair == 0 else (net.uniform, net.uniform)
        for _ in range(_LEAST_TRIES + ((net.gap_count or net.born + net.links) >> 2)):
            move.cover.wasted += 1
            u, v = propose_site(net, first), propose_site(net, second)
            if u < 0 or v < 0:
                if u == UNSURE or v == UNSURE:
                    break
                if u != WEIGHTLESS and v != WEIGHTLESS:
                    continue
                u, v = any_site(net), any_site(net)
            if may_link(net, u, v):
                return u, v
        move.cover.wasted += net.born + net.links
        u, v = scan_pairs(net, first, second)
        if u != UNSURE:
            return u, v
    net.fault_pool = move.second.number
    raise Underflow


@tracked
def choose_link(net: TrackedState, pool: Pool) -> int:
    """Return a link by its weight. There must be one."""
    poll(net)
    link = REJECTED
    net.link_draws += 1
    for _ in range(_LEAST_TRIES + (net.links >> (5 if net.floor else 2))):
        link = propose_link(net, pool)
        if link != REJECTED:
            break
    if link == WEIGHTLESS:
        return below(net, net.links)
    if link == REJECTED and not net.exact and 8 * net.links > net.patience:
        # A floor that has stalled may merely be out of date.
        net.exact, net.link_work = not net.floor, 0
        set_floor(net, 0)
    return link if link >= 0 else scan_links(net, pool)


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
