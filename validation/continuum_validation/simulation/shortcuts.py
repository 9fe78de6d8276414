"""Tight loops for the commonest models: growth by degree, alone or after one other rule.

They do what the general moves do, without asking at each event which case they are in. `decay` and
`develop` even use the same random numbers.

Under growth alone the links of sites yet to be born are known in number, so the ends that they copy
can be drawn ahead. Drawing, copying and counting then are three short loops, in which the processor
keeps many cache misses in flight at once.
"""

from continuum_validation.simulation.choices import choose_pair, open_pairs
from continuum_validation.simulation.links import join, may_link
from continuum_validation.simulation.schedules import draw_count
from continuum_validation.simulation.site_draws import site_by_degree
from continuum_validation.simulation.state import State, called, inline, poll
from continuum_validation.simulation.stream import below

MOST_LINKS = 32
"""The loops suit at most this many links in a step."""

BATCH = 512  # steps between two polls


@inline
def _draw_ends(net: State, sites: int, m: int) -> None:
    ends, end = net.ends, 2 * net.links
    for site in range(net.born, net.born + sites):
        old_ends = end
        for _ in range(m):
            ends[end], ends[end + 1] = below(net, old_ends), site
            end += 2


@inline
def _copy_targets(net: State, sites: int, m: int) -> None:
    ends, end = net.ends, 2 * net.links
    for _ in range(sites):
        old_ends = end
        for _ in range(m):
            target, earlier = ends[ends[end]], old_ends
            while earlier < end and not net.multilinks:
                if ends[earlier] == target:
                    target, earlier = ends[below(net, old_ends)], old_ends
                else:
                    earlier += 2
            ends[end] = target
            end += 2


@inline
def _grow_batch(net: State, sites: int, m: int) -> None:
    _draw_ends(net, sites, m)
    _copy_targets(net, sites, m)
    ends, degree = net.ends, net.degree
    for site in range(net.born, net.born + sites):
        degree[site] = m
    for link in range(net.links, net.links + sites * m):
        degree[ends[2 * link]] += 1
    net.born += sites
    net.links += sites * m


@called
def grow_by_degree(net: State) -> None:
    """Finish a run whose one rule is a Grow by degree, with enough linked sites for its targets."""
    m = net.moves[0].links.whole
    while net.born < net.t:
        poll(net)
        sites = min(BATCH, net.t - net.born)
        if m == 1:  # as a constant, it lets the compiler drop the inner loops
            _grow_batch(net, sites, 1)
        else:
            _grow_batch(net, sites, m)


@called
def decay(net: State) -> None:
    """Finish a run of a uniform RemoveLinks and a Grow of one link by degree."""
    removal, ends, degree, links = net.moves[0].events, net.ends, net.degree, net.links
    while net.born < net.t:
        poll(net)
        stop = min(net.born + BATCH, net.t)
        for site in range(net.born, stop):
            count = draw_count(net, removal)
            while count and links:
                end = 2 * below(net, links)
                count, links = count - 1, links - 1
                degree[ends[end]] -= 1
                degree[ends[end + 1]] -= 1
                ends[end], ends[end + 1] = ends[2 * links], ends[2 * links + 1]
            net.skipped += count
            target = ends[below(net, 2 * links)] if links else below(net, site)
            ends[2 * links], ends[2 * links + 1] = target, site
            degree[target] += 1
            degree[site] = 1
            links += 1
        net.born, net.links = stop, links


@called
def develop(net: State) -> None:
    """Finish a run of an AddLinks and a Grow of one link, all by degree, that has a link."""
    addition, events, pool = net.moves[0], net.moves[0].events, net.moves[0].pool
    while net.born < net.t:
        poll(net)
        for site in range(net.born, min(net.born + BATCH, net.t)):
            count = draw_count(net, events)
            possible, dense = open_pairs(net, count)
            net.skipped += count - possible
            for _ in range(possible):
                u = site_by_degree(net, pool, 0, 0, net.links)
                v = site_by_degree(net, pool, 0, 0, net.links)
                if not may_link(net, u, v):
                    u, v = choose_pair(net, addition, dense)
                join(net, u, v)
            net.degree[site] = 0
            join(net, site_by_degree(net, pool, 0, 0, net.links), site)
            net.born = net.living = site + 1
