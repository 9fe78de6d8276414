"""A tight loop for growth alone by the links that a site has gained, or uniform with redirection.

With m links at birth, k_in + A is those gains plus A, and k − a is the gains plus m − a. The gains
are the targets of the links so far, so no proposal is rejected.

As in growth by degree, the targets of a batch of sites are drawn, copied and counted in three short
loops. A draw gives a site, or the complement of the end from which to copy one. The two are about
equally likely, so masks stand in for branches.
"""

from continuum.support.compiled import compiled
from continuum_validation.simulation.runs import begin_run, end_run
from continuum_validation.simulation.shortcuts import BATCH
from continuum_validation.simulation.state import Move, State, inline, poll
from continuum_validation.simulation.stream import below, uniform
from continuum_validation.simulation.structs import pointer_to, prefetch

_state_at = pointer_to(State)


@inline
def _draw(net: State, move: Move, sites: int, links: int) -> int:
    if move.redirect:  # every site but the first has one link, and they are in order
        site = below(net, sites)
        link = site - 1
        copies = (int(uniform(net) + move.redirect) * -site) >> 63
    else:
        # The gains come first on a line, each of length 1, and then the sites.
        first = net.start_ends.size >> 1
        unused = first - net.surplus.size
        point = uniform(net) * (links - unused + move.pool.offset * sites)
        link, site = unused + int(min(point, float(links - unused))), below(net, sites)
        if link < first:
            initial: int = net.surplus[link - unused]
            return initial
        copies = (link - links) >> 63
    return site ^ ((site ^ ~(2 * link + move.outward)) & copies)


@inline
def _target(net: State, draw: int) -> int:
    copies = draw >> 63
    copied: int = net.ends[~draw & copies]
    return draw ^ ((draw ^ copied) & copies)


@inline
def _grow_batch(net: State, move: Move, stop: int) -> None:
    ends, degree, m = net.ends, net.degree, move.links.whole
    site, old_links, side = net.born, net.links, move.outward
    new = range(net.links, net.links + (stop - site) * m)
    for link in new:
        draw = _draw(net, move, site, old_links)
        ends[2 * link + 1 - side], ends[2 * link + side] = site, draw
        prefetch(ends, ~draw & draw >> 63)
        if link + 1 == old_links + m:
            degree[site] = m
            site, old_links = site + 1, link + 1
    for link in new:
        end = 2 * link + side
        ends[end] = _target(net, ends[end])
        if m > 1 and not net.multilinks:
            site = ends[end ^ 1]
            earlier = old_links = net.links + (site - net.born) * m
            while earlier < link:
                earlier += 1
                if ends[2 * earlier - 2 + side] == ends[end]:
                    ends[end], earlier = _target(net, _draw(net, move, site, old_links)), old_links
    for link in new:
        degree[ends[2 * link + side]] += 1
    net.born, net.links = stop, new.stop


@compiled
def run_growth(address: int) -> None:
    """Fill the block of the `State` at an address. Its one move is a `Grow`."""
    net = _state_at(address)
    move = net.moves[0]
    for row in range(net.counts.size >> 1):
        begin_run(net, row)
        first, degree, inward, m = net.born, net.degree, net.in_degree, move.links.whole
        for site in range(first * net.directed):
            inward[site] -= degree[site]
        while net.born < net.t:
            poll(net)
            _grow_batch(net, move, min(net.born + BATCH, net.t))
        for site in range(inward.size):
            inward[site] = degree[site] + (inward[site] if site < first else -m)
        end_run(net, row)
