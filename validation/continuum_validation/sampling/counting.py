"""Compiled counts over a block of runs. `group` says to which row of a total each run adds."""

import numpy as np

from continuum.support.arguments import Integers
from continuum.support.compiled import compiled, inlined
from continuum_validation.simulation.state import Indexes

_COMMON = 256


@compiled
def count_degrees(
    degrees: Indexes,
    group: Integers,
    bands: Integers,
    sums: Integers,
    deaths: Integers,
    band_totals: Integers,
    counts: Integers,
) -> None:
    """Add up degrees by birth and by band, and count them. `deaths` is empty if no site dies."""
    # Most sites share a few degrees. With four counters for each, no site waits for the last one.
    lanes = np.zeros((_COMMON, 4), np.int64)
    for run in range(len(degrees)):
        row, histogram = degrees[run], counts[group[run]]
        for site in range(len(row)):
            sums[site] += max(row[site], 0)
        for site in range(len(deaths)):
            deaths[site] += row[site] < 0
        for band in range(len(bands) - 1):
            members = row[bands[band] : bands[band + 1]]
            total = living = 0
            for member in range(len(members)):
                total += max(members[member], 0)
                living += members[member] >= 0
            band_totals[group[run], 0, band] += total
            band_totals[group[run], 1, band] += living
        for four in range(len(row) >> 2):
            for lane in range(4):
                column = np.uint32(row[4 * four + lane] + 1)
                if column < _COMMON:
                    lanes[column, lane] += 1
                else:
                    histogram[column] += 1
        for site in range(len(row) & ~3, len(row)):
            histogram[row[site] + 1] += 1
        if run + 1 == len(degrees) or group[run + 1] != group[run]:
            for common in range(min(_COMMON, len(histogram))):
                for lane in range(4):
                    histogram[common] += lanes[common, lane]
                    lanes[common, lane] = 0


@compiled
def count_band_links(
    edges: Indexes, links: Integers, group: Integers, band_of: Indexes, counts: Integers
) -> None:
    """Count the links between each two bands. A site outside the bands has the band −1."""
    for run in range(len(edges)):
        for link in range(links[run]):
            first, second = band_of[edges[run, link, 0]], band_of[edges[run, link, 1]]
            if first >= 0 and second >= 0:
                counts[group[run], first, second] += 1
                counts[group[run], second, first] += first != second


@compiled
def sum_neighbours(
    edges: Indexes, links: Integers, degrees: Indexes, group: Integers, sums: Integers
) -> None:
    """Add the degree at the far end of each link to the sum for the degree at its near end."""
    for run in range(len(edges)):
        row, by_degree = degrees[run], sums[group[run]]
        for link in range(links[run]):
            first, second = row[edges[run, link, 0]], row[edges[run, link, 1]]
            by_degree[first] += second
            by_degree[second] += first


@inlined
def _root(parent: Indexes, site: int) -> int:
    while parent[site] >= 0:
        if parent[parent[site]] >= 0:
            parent[site] = parent[parent[site]]
        site = parent[site]
    return site


@compiled
def count_clusters(
    edges: Indexes,
    links: Integers,
    degrees: Indexes,
    parent: Indexes,
    by_size: Integers,
    by_run: Integers,
) -> None:
    """Find the clusters by union and find, in which a root holds minus its cluster's size.

    The rows of `by_size` get the sum of each run's count, the sum of its square, and scratch.
    Those of `by_run` get the sum of the squared sizes, the largest size and the number of clusters.
    """
    for run in range(len(edges)):
        for site in range(len(parent)):
            parent[site] = -1
        for link in range(links[run]):
            first, second = _root(parent, edges[run, link, 0]), _root(parent, edges[run, link, 1])
            if first != second:
                if parent[first] > parent[second]:
                    first, second = second, first
                parent[first] += parent[second]
                parent[second] = first
        squares = largest = clusters = 0
        for site in range(len(parent)):
            if parent[site] < 0 and degrees[run, site] >= 0:
                size = -parent[site]
                by_size[2, size] += 1
                squares += size * size
                clusters += 1
                largest = max(largest, size)
        for size in range(largest + 1):
            if by_size[2, size]:
                by_size[0, size] += by_size[2, size]
                by_size[1, size] += by_size[2, size] ** 2
                by_size[2, size] = 0
        by_run[0, run], by_run[1, run], by_run[2, run] = squares, largest, clusters
