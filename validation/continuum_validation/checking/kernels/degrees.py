"""Sums over the degrees of a run, in all and by band of birth."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import Floats, Integers
from continuum.support.compiled import compiled, inlined

SITES, LINKS, SUM_LN_K, SUM_K_LN_K, SUM_SQUARES, LARGEST, FIRST_TAIL = range(7)
LOG_UNIT = 100.0
_SMALL = 128  # smaller degrees are counted first and weighed afterwards


@inlined
def _add(row: Floats, degree: int, count: int, tails: Integers, band: int) -> None:
    logarithm = math.log(degree)
    row[LINKS] += count * degree / 2
    row[SUM_LN_K] += count * logarithm
    row[SUM_K_LN_K] += count * logarithm * degree
    row[SUM_SQUARES] += count * float(degree) * degree
    row[LARGEST] = max(row[LARGEST], degree)
    for index in range(len(tails)):
        row[FIRST_TAIL + index] += count * (degree >= tails[index])
    row[FIRST_TAIL + len(tails) + band] += count * math.log(degree + 1)


@compiled
def degree_sums(degrees: NDArray[Any], tails: Integers, firsts: Integers, shares: Floats) -> Floats:
    """Return a row for each run. A band ends after `firsts` sites or `shares` of the living."""
    rows = np.zeros((len(degrees), FIRST_TAIL + len(tails) + len(shares)))
    counts = np.zeros(_SMALL, np.int64)
    for run in range(len(degrees)):
        row, sites = rows[run], degrees[run]
        living = 0
        for site in range(len(sites)):
            living += sites[site] >= 0
        site = seen = 0
        for band in range(len(shares)):
            end = min(max(int(shares[band] * living + 1e-6), firsts[band]), living)
            if end <= seen:
                continue
            while seen < end:
                degree = sites[site]
                site += 1
                if degree >= 0:
                    seen += 1
                    if degree < _SMALL:
                        counts[degree] += 1
                    else:
                        _add(row, degree, 1, tails, band)
            for small in range(1, _SMALL):
                if counts[small]:
                    _add(row, small, counts[small], tails, band)
                    counts[small] = 0
        row[SITES] = living
        row[SUM_SQUARES] = LOG_UNIT * math.log(max(row[SUM_SQUARES], 1.0))
        row[LARGEST] = LOG_UNIT * math.log(max(row[LARGEST], 1.0))
    return rows


@compiled
def joint_sums(first: NDArray[Any], second: NDArray[Any]) -> Floats:
    """Return the sites that have links of both kinds, and ln Σ of the products; shape (runs, 2)."""
    rows = np.zeros((len(first), 2))
    for run in range(len(first)):
        both, products = 0, 0.0
        for site in range(first.shape[1]):
            product = float(max(first[run, site], 0)) * second[run, site]
            both += product > 0
            products += product
        rows[run, 0], rows[run, 1] = both, LOG_UNIT * math.log(max(products, 1.0))
    return rows
