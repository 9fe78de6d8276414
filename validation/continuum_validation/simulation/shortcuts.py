"""Tight loops for the commonest models: growth by degree, alone or after one other rule, and
directed growth.

They do what the general moves do, without asking at each event which case they are in. `decay` and
`develop` even use the same random numbers.

Under growth alone the links of sites yet to be born are known in number, so the ends that they copy
can be drawn ahead. Drawing, copying and counting then are three short loops, in which the processor
keeps many cache misses in flight at once.
"""

from continuum_validation.simulation.choices import choose_pair, open_pairs
from continuum_validation.simulation.links import add_link, may_link
from continuum_validation.simulation.schedules import draw_count
from continuum_validation.simulation.state import Move, State, inline, poll
from continuum_validation.simulation.stream import below, uniform
from continuum_validation.simulation.structs import spliced

MOST_LINKS = 32
"""The loops suit at most this many links in a step."""

_BATCH = 512  # steps between two polls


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


@spliced
def grow_by_degree(net: State) -> None:
    """Finish a run whose one rule is a Grow by degree, with enough linked sites for its targets."""
    m = net.moves[0].links.whole
    while net.born < net.t:
        poll(net)
        sites = min(_BATCH, net.t - net.born)
        if m == 1:  # as a constant, it lets the compiler drop the inner loops
            _grow_batch(net, sites, 1)
        else:
            _grow_batch(net, sites, m)


@inline
def _cite(net: State, move: Move, sites: int, links: int) -> int:
    """Return a target, or the complement of the end that holds it. Masks stand in for branches."""
    if move.redirect:  # every site but the first has one link, and they are in order
        site = below(net, sites)
        copies, end = (uniform(net) < move.redirect) & (site > 0), 2 * site - 1
    else:
        by_degree = move.pool.slope * links
        copies = uniform(net) * (by_degree + move.pool.offset * sites) < by_degree
        site = below(net, sites + (links - sites) * copies)
        end = 2 * site + 1
    return site + (~end - site) * copies


@inline
def _cited(net: State, code: int) -> int:
    copies = code >> 63
    target: int = net.ends[~code & copies]
    return code + (target - code & copies)


@spliced
def grow_directed(net: State) -> None:
    """Finish a run of one outward Grow: by a line in k_in, or a tree's uniform one, redirected."""
    move, ends, inward, degree = net.moves[0], net.ends, net.in_degree, net.degree
    m, first = move.links.whole, net.born
    for site in range(first):
        degree[site] -= inward[site]
    while net.born < net.t:
        poll(net)
        stop, link = min(net.born + _BATCH, net.t), net.links
        for site in range(net.born, stop):
            inward[site], old_links = 0, link
            while link < old_links + m:
                ends[2 * link], ends[2 * link + 1] = site, _cite(net, move, site, old_links)
                link += 1
        for new in range(net.links, link):
            ends[2 * new + 1] = _cited(net, ends[2 * new + 1])
            if m > 1 and not net.multilinks:
                _avoid_repeat(net, move, new)
        for new in range(net.links, link):
            inward[ends[2 * new + 1]] += 1
        net.born, net.links = stop, link
    for site in range(net.t):
        degree[site] = inward[site] + (degree[site] if site < first else m)


@inline
def _avoid_repeat(net: State, move: Move, link: int) -> None:
    """Draw a link's target anew until no earlier link of its source has it."""
    ends, site = net.ends, net.ends[2 * link]
    old_links = net.links + (site - net.born) * move.links.whole
    earlier = old_links
    while earlier < link:
        earlier += 1
        if ends[2 * earlier - 1] == ends[2 * link + 1]:
            ends[2 * link + 1], earlier = _cited(net, _cite(net, move, site, old_links)), old_links


@spliced
def decay(net: State) -> None:
    """Finish a run of a uniform RemoveLinks and a Grow of one link by degree."""
    removal, ends, degree, links = net.moves[0].events, net.ends, net.degree, net.links
    while net.born < net.t:
        poll(net)
        stop = min(net.born + _BATCH, net.t)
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


@spliced
def develop(net: State) -> None:
    """Finish a run of an AddLinks and a Grow of one link, all by degree, that has a link."""
    addition, ends = net.moves[0], net.ends
    while net.born < net.t:
        poll(net)
        for site in range(net.born, min(net.born + _BATCH, net.t)):
            count = draw_count(net, addition.events)
            possible, dense = open_pairs(net, count)
            net.skipped += count - possible
            for _ in range(possible):
                u, v = ends[below(net, 2 * net.links)], ends[below(net, 2 * net.links)]
                if not may_link(net, u, v):
                    u, v = choose_pair(net, addition, dense)
                add_link(net, u, v)
            net.degree[site] = 0
            add_link(net, ends[below(net, 2 * net.links)], site)
            net.born = net.living = site + 1
