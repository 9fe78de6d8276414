"""What the links of a run show beyond its degrees, however its sites are numbered.

Each function takes a block of runs: `degrees` of shape (runs, sites), with −1 for a removed site,
and `edges` of shape (runs, room, 2), whose rows hold their `links` first.
"""

import math

import numpy as np

from continuum.support.arguments import Floats, Integers
from continuum.support.compiled import compiled, inlined
from continuum_validation.sampling.counting import count_clusters
from continuum_validation.simulation.state import Indexes


def components(degrees: Indexes, edges: Indexes, links: Integers) -> Floats:
    """Return the number of components and the sites in the largest; shape (runs, 2)."""
    runs, sites = degrees.shape
    by_size, by_run = np.zeros((3, sites + 1), np.int64), np.empty((3, runs), np.int64)
    count_clusters(edges, links, degrees, np.empty(sites, np.int32), by_size, by_run)
    return by_run[[2, 1]].T.astype(float)


@compiled
def mixing(degrees: Indexes, edges: Indexes, links: Integers, small: int) -> Floats:
    """Return how the degrees at the two ends of a link go together; shape (runs, 2).

    The columns are Pearson's correlation of ln k, and the links whose ends both have k ≤ `small`.
    """
    rows = np.zeros((len(degrees), 2))
    logs = np.zeros(max(degrees.max(), 0) + 1)
    for degree in range(1, len(logs)):
        logs[degree] = math.log(degree)
    for run in range(len(degrees)):
        total = squares = products = 0.0
        both_small = 0
        for link in range(links[run]):
            first, second = degrees[run, edges[run, link, 0]], degrees[run, edges[run, link, 1]]
            x, y = logs[first], logs[second]
            total += x + y
            squares += x * x + y * y
            products += 2 * x * y
            both_small += max(first, second) <= small
        chance = total * total / max(2 * links[run], 1)
        if squares - chance > 1e-9 * squares:  # equal degrees have no correlation
            rows[run, 0] = (products - chance) / (squares - chance)
        rows[run, 1] = both_small
    return rows


@compiled
def mutual_pairs(degrees: Indexes, edges: Indexes, links: Integers) -> Floats:
    """Return the pairs of sites that have links in both directions; shape (runs,)."""
    counts, sites = np.zeros(len(degrees)), degrees.shape[1]
    heads, following = np.empty(sites, np.int32), np.empty(links.max(), np.int32)
    ways = np.zeros(sites, np.int8)
    for run in range(len(degrees)):
        heads[:] = -1
        for link in range(links[run]):
            higher = max(edges[run, link, 0], edges[run, link, 1])
            following[link], heads[higher] = heads[higher], link
        for site in range(sites):
            link = heads[site]
            while link >= 0:
                source, target = edges[run, link, 0], edges[run, link, 1]
                ways[min(source, target)] |= 1 if source < target else 2
                link = following[link]
            link = heads[site]
            while link >= 0:
                lower = min(edges[run, link, 0], edges[run, link, 1])
                counts[run] += ways[lower] == 3
                ways[lower], link = 0, following[link]
    return counts


@inlined
def _colour(site: int, salt: int, colours: int) -> np.uint64:
    bits = np.uint64(site + salt) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    return (bits >> np.uint64(32)) * np.uint64(colours) >> np.uint64(32)


@compiled
def triangles(degrees: Indexes, edges: Indexes, links: Integers, colours: int) -> Floats:
    """Return the sets of three links that join three sites of one colour; shape (runs,).

    Colours are dealt at random, so one triangle in `colours`² counts, for a `colours`-th of the
    work. Each link is listed at its end of lower degree, so that no hub's neighbours are walked.
    """
    counts, sites = np.zeros(len(degrees)), degrees.shape[1]
    starts, marks = np.empty(sites + 1, np.int32), np.zeros(sites, np.int32)
    pairs, higher = np.empty((links.max() + 1, 2), np.int32), np.empty(links.max(), np.int32)
    for run in range(len(degrees)):
        salt = kept = count = 0
        for site in range(sites if colours > 1 else 0):  # so that each run has its own colouring
            salt += int(np.int64(degrees[run, site])) ** 2 << 20
        for link in range(links[run]):
            u, v = edges[run, link, 0], edges[run, link, 1]
            pairs[kept, 0], pairs[kept, 1] = u, v
            alike = colours == 1 or _colour(u, salt, colours) == _colour(v, salt, colours)
            kept += alike & (u != v)
        starts[:] = 0
        for link in range(kept):
            u, v = pairs[link, 0], pairs[link, 1]
            swap = (2 * np.int64(degrees[run, u] - degrees[run, v]) + (u < v) > 0) * (v - u)
            pairs[link, 0], pairs[link, 1] = u + swap, v - swap
            starts[u + swap] += 1
        for site in range(sites):
            starts[site + 1] += starts[site]
        for link in range(kept):
            starts[pairs[link, 0]] -= 1
            higher[starts[pairs[link, 0]]] = pairs[link, 1]
        for site in range(sites):
            first, last = starts[site], starts[site + 1]
            if last - first > 1:
                for place in range(first, last):
                    marks[higher[place]] += 1
                for place in range(first, last):
                    for onward in range(starts[higher[place]], starts[higher[place] + 1]):
                        count += marks[higher[onward]]
                for place in range(first, last):
                    marks[higher[place]] = 0
        counts[run] = count
    return counts
