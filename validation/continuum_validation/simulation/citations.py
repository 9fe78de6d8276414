"""A tight loop for directed growth alone: by a line in k_in, or uniform with redirection.

As in growth by degree, the targets of a batch of sites are drawn, copied and counted in three short
loops. A draw gives a site, or the complement of the end from which to copy one. The two are about
equally likely, so masks stand in for branches.
"""

from continuum.support.compiled import compiled
from continuum_validation.simulation.runs import begin_run, end_run
from continuum_validation.simulation.shortcuts import BATCH
from continuum_validation.simulation.state import Move, State, inline, poll
from continuum_validation.simulation.stream import below, uniform
from continuum_validation.simulation.structs import pointer_to, spliced

_state_at = pointer_to(State)


@inline
def _draw(net: State, move: Move, sites: int, links: int) -> int:
    if move.redirect:  # every site but the first has one link, and they are in order
        site = below(net, sites)
        link = site - 1
        copies = (int(uniform(net) + move.redirect) * -site) >> 63
    else:
        # The links come first on a line, each of length 1, and then the sites.
        each = move.pool.offset / move.pool.slope
        point = uniform(net) * (links + each * sites)
        link, site = int(min(point, float(links))), below(net, sites)
        copies = (link - links) >> 63
    return site ^ ((site ^ ~(2 * link + 1)) & copies)


@inline
def _target(net: State, draw: int) -> int:
    copies = draw >> 63
    copied: int = net.ends[~draw & copies]
    return draw ^ ((draw ^ copied) & copies)


@inline
def _avoid_repeat(net: State, move: Move, link: int) -> None:
    """Draw a link's target anew until no earlier link of its source has it."""
    ends, site = net.ends, net.ends[2 * link]
    earlier = old_links = net.links + (site - net.born) * move.links.whole
    while earlier < link:
        earlier += 1
        if ends[2 * earlier - 1] == ends[2 * link + 1]:
            ends[2 * link + 1], earlier = _target(net, _draw(net, move, site, old_links)), old_links


@spliced
def _grow_batch(net: State, move: Move, stop: int) -> None:
    ends, inward, m = net.ends, net.in_degree, move.links.whole
    site, old_links = net.born, net.links
    new = range(net.links, net.links + (stop - site) * m)
    for link in new:
        ends[2 * link], ends[2 * link + 1] = site, _draw(net, move, site, old_links)
        if link + 1 == old_links + m:
            inward[site] = 0
            site, old_links = site + 1, link + 1
    for link in new:
        ends[2 * link + 1] = _target(net, ends[2 * link + 1])
        if m > 1 and not net.multilinks:
            _avoid_repeat(net, move, link)
    for link in new:
        inward[ends[2 * link + 1]] += 1
    net.born, net.links = stop, old_links


@compiled
def run_citations(address: int) -> None:
    """Fill the block of the `State` at an address. Its one move is an outward `Grow`."""
    net = _state_at(address)
    move = net.moves[0]
    for row in range(net.all_links.size):
        begin_run(net, row)
        first, degree, inward, m = net.born, net.degree, net.in_degree, move.links.whole
        for site in range(first):
            degree[site] -= inward[site]
        while net.born < net.t:
            poll(net)
            _grow_batch(net, move, min(net.born + BATCH, net.t))
        for site in range(first):
            degree[site] += inward[site]
        for site in range(first, net.t):
            degree[site] = inward[site] + m
        end_run(net, row)
