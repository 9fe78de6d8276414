"""Growth run backwards: sites with at most m links are taken away until none is left.

If births alone make links, a site outside the initial network goes with exactly its m links to
older sites. Which sites go, and how many links with them, does not depend on the order.
"""

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import Floats, Integers
from continuum.support.compiled import compiled
from continuum_validation.simulation.state import Indexes

_MOST_CENTRES = 30


@compiled
def _neighbours(edges: Indexes, sites: int) -> tuple[Integers, Indexes]:
    """Return `starts` and `others`: site s is linked to others[starts[s]:starts[s+1]]."""
    starts, others = np.zeros(sites + 1, np.int64), np.empty(edges.size, np.int32)
    for link in range(len(edges)):
        starts[edges[link, 0]] += 1
        starts[edges[link, 1]] += 1
    for site in range(sites):
        starts[site + 1] += starts[site]
    for link in range(len(edges)):
        for end in range(2):
            starts[edges[link, end]] -= 1
            others[starts[edges[link, end]]] = edges[link, 1 - end]
    return starts, others


@compiled
def _peel(
    starts: Integers, others: Indexes, m: int, spared: NDArray[np.bool_]
) -> tuple[Indexes, Indexes]:
    """Return the sites that go, in their order, and the links that each lacks of m as it goes."""
    sites = len(spared)
    left, order = np.empty(sites, np.int32), np.empty(sites + 1, np.int32)
    lacking, listed = np.empty(sites, np.int32), 0
    for site in range(sites):
        left[site] = 2**31 - 1 if spared[site] else starts[site + 1] - starts[site]
        order[listed] = site
        listed += left[site] <= m
    gone = 0
    while gone < listed:
        site = order[gone]
        lacking[gone] = m - left[site]
        gone += 1
        for place in range(starts[site], starts[site + 1]):
            left[others[place]] -= 1
            order[listed] = others[place]
            listed += left[others[place]] == m
    return order[:gone], lacking[:gone]


@compiled
def core(edges: Indexes, sites: int, m: int) -> NDArray[np.bool_]:
    """Return whether each site stays: the (m+1)-core."""
    starts, others = _neighbours(edges, sites)
    stays = np.zeros(sites, np.bool_)
    for site in _peel(starts, others, m, stays)[0]:
        stays[site] = True
    return ~stays


@compiled
def lacking_links(degrees: Indexes, edges: Indexes, links: Integers, m: int, most: int) -> Floats:
    """Return the links lacking as sites go, if only those with k ≤ `most` may; shape (runs,)."""
    counts = np.zeros(len(degrees))
    for run in range(len(degrees)):
        starts, others = _neighbours(edges[run, : links[run]], degrees.shape[1])
        counts[run] = _peel(starts, others, m, degrees[run] > most)[1].sum()
    return counts


@compiled
def grew_from_star(edges: Indexes, sites: int, m: int, leaves: int) -> bool:
    """Return False only if no site can have been the centre of an initial star.

    With the true centre and its neighbours spared, no site lacks a link. If one does, it or one of
    the sites that hung on it belongs to the star, which leaves few centres to try.
    """
    starts, others = _neighbours(edges, sites)
    chances = starts[1:] - starts[:-1]  # the degree of each site that may yet be the centre
    for _ in range(_MOST_CENTRES):
        centre = chances.argmax()
        if chances[centre] < leaves:
            return False
        spared = np.zeros(sites, np.bool_)
        spared[centre] = True
        for place in range(starts[centre], starts[centre + 1]):
            spared[others[place]] = True
        order, lacking = _peel(starts, others, m, spared)
        if not lacking.any():
            return True
        first, near = (lacking > 0).argmax(), np.zeros(sites, np.bool_)
        near[order[first]] = True
        for gone in range(first, -1, -1):
            if near[order[gone]]:
                for place in range(starts[order[gone]], starts[order[gone] + 1]):
                    near[others[place]] = True
        near[centre] = False
        chances *= near
    return True
