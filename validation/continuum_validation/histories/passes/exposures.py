"""How many legal moves of each class the events of a history could choose from."""

import numpy as np

from continuum.support.arguments import Floats, Integers
from continuum.support.compiled import compiled
from continuum_validation.histories.passes.codes import ADD, Codes, Indexes


@compiled
def site_exposures(
    before: Indexes,
    after: Indexes,
    classes: Indexes,
    at: Indexes,
    draws: Integers,
    periods: Integers,
    exposures: Floats,
) -> None:
    """Add up the sites of each class over the draws of each period. Class 0 is the absent ones."""
    sites = np.zeros(exposures.shape[1])
    row = 0
    for query in range(at.size):
        while row < at[query]:
            for side in range(2):
                sites[classes[before[row, side]]] -= 1
                sites[classes[after[row, side]]] += 1
            row += 1
        summed, times = exposures[periods[query]], draws[query]
        for index in range(sites.size):
            summed[index] += times * sites[index]


@compiled
def pair_exposures(
    edges: Indexes,
    changes: Codes,
    after: Indexes,
    firsts: Integers,
    classes: Indexes,
    shares: Floats,
    at: Indexes,
    periods: Integers,
    exposures: Floats,
) -> None:
    """Add up the ordered pairs of each two classes over the events of each period.

    `classes` is by state and side. A pair counts `shares[0]`, and besides `shares[1]` if it is one
    site twice, `shares[2]` for each link, and `shares[3]` for each link the other way.
    """
    size = exposures.shape[1]
    sites, pairs = np.zeros((2, size)), np.zeros((size, size))
    held = np.zeros((firsts.size - 1, 2), np.int32)
    ends, rows = firsts.copy(), np.empty(firsts[-1], np.int32)
    row = 0
    for query in range(at.size):
        while row < at[query]:
            for side in range(2):
                site, state = edges[row, side], after[row, side]
                if held[site, 0] == classes[state, 0] and held[site, 1] == classes[state, 1]:
                    continue
                # The classes widen with the degree, so a site's links seldom move.
                for sign in range(-1, 2, 2):
                    if sign > 0:
                        held[site, 0], held[site, 1] = classes[state, 0], classes[state, 1]
                    sites[0, held[site, 0]] += sign
                    sites[1, held[site, 1]] += sign
                    pairs[held[site, 0], held[site, 1]] += sign * shares[1]
                    for entry in range(firsts[site], ends[site]):
                        link = rows[entry]
                        u, v, count = edges[link, 0], edges[link, 1], sign * changes[link]
                        pairs[held[u, 0], held[v, 1]] += count * shares[2]
                        pairs[held[v, 0], held[u, 1]] += count * shares[3] * (u != v)
            u, v = edges[row, 0], edges[row, 1]
            if changes[row] <= ADD and (shares[2] or shares[3]):
                pairs[held[u, 0], held[v, 1]] += changes[row] * shares[2]
                pairs[held[v, 0], held[u, 1]] += changes[row] * shares[3] * (u != v)
                for side in range(1 + (u != v)):
                    rows[ends[edges[row, side]]] = row
                    ends[edges[row, side]] += 1
            row += 1
        summed = exposures[periods[query]]
        for first in range(1, size):
            sources = sites[0, first]
            if sources:
                for second in range(size):
                    summed[first, second] += shares[0] * sources * sites[1, second]
                    summed[first, second] += pairs[first, second]
