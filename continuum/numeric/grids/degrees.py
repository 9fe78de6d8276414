"""Degrees as nodes: every whole number at first, and then a geometric progression."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from continuum.support.arguments import Floats, Integers

LARGEST_DEGREE = 1e40
_WHOLE_SUMS, _SUBDIVISION = 200, 4


def degree_nodes(whole: int, spacing: float) -> Floats:
    """Return the nodes. Above `whole` the gaps leave 1 without a kink, which would mark P(k).

    >>> degree_nodes(3, 0.5)[:7].round(1)
    array([0. , 1. , 2. , 3. , 4. , 5.4, 7.3])
    """
    wide = np.sinh(np.arange(0, np.log(LARGEST_DEGREE), spacing)) / spacing
    return np.append(np.arange(whole), whole + wide)


def between(nodes: Floats, values: ArrayLike) -> tuple[Integers, Floats]:
    """Return the node below each value, and how far the value lies towards the next one."""
    places = np.interp(np.asarray(values, np.float64), nodes, np.arange(len(nodes)))
    below = np.minimum(places.astype(np.int64), len(nodes) - 2)
    return below, places - below


def placed(nodes: Floats, degrees: ArrayLike) -> Floats:
    """Return a column for each degree, which shares one site between the two nodes around it."""
    places = np.interp(np.array(degrees, float, ndmin=1), nodes, np.arange(len(nodes)))
    return np.asarray(np.maximum(1 - np.abs(np.arange(len(nodes))[:, None] - places), 0))


def scattered(
    grids: Sequence[Floats],
    points: Sequence[ArrayLike],
    counts: Floats,
    columns: Integers | int = 0,
) -> Floats:
    """Share counts at points among the nodes around them, which keeps their means.

    `points` has their coordinates on each of the grids. The result has an axis for each grid, and
    then one for the `columns` that the points are in.

    >>> scattered([np.arange(3.0)], [[0.25, 2]], np.array([4.0, 1])).ravel()
    array([3., 1., 1.])
    """
    cells, width = np.zeros(counts.shape, dtype=np.int64), int(np.max(columns)) + 1
    for nodes, values in zip(grids, points, strict=True):
        below, part = between(nodes, values)
        cells, upper = cells * len(nodes) + below, counts * part
        cells, counts = np.array([cells, cells + 1]), np.array([counts - upper, upper])
    shape = (*map(len, grids), width)
    totals = np.bincount((cells * width + columns).ravel(), counts.ravel(), math.prod(shape))
    return totals.astype(np.float64).reshape(shape)


def summed(first: Floats, second: Floats, counts: Floats, homes: Floats) -> tuple[Floats, Floats]:
    """Return nodes for the sum of two degrees, and the counts on them from those on both grids.

    Small sums are whole numbers, and large ones lie on `homes`. Each count is first spread between
    its neighbouring nodes, since points of two grids would leave ripples on a third.
    """
    fine = []
    for nodes in first, second:
        places = np.arange(_SUBDIVISION * (len(nodes) - 1) + 1) / _SUBDIVISION
        fine.append(_whole_below(np.interp(places, np.arange(len(nodes)), nodes), 2 * _WHOLE_SUMS))
        shares = placed(nodes, fine[-1]) * widths(fine[-1])
        counts = counts.T @ (shares / shares.sum(axis=1, keepdims=True))
    sums, wide = (
        np.add.outer(*fine).ravel(),
        homes[: homes.searchsorted(first[-1] + second[-1]) + 2],
    )
    nodes, whole = _whole_below(wide, _WHOLE_SUMS), np.arange(2.0 * _WHOLE_SUMS)
    small, large = (
        np.interp(nodes, grid, scattered([grid], [sums], counts.ravel())[:, 0] / widths(grid))
        for grid in (whole, wide)
    )
    return nodes, np.where(nodes < _WHOLE_SUMS, small, large) * widths(nodes)


def _whole_below(nodes: Floats, degree: int) -> Floats:
    """Return the nodes with all whole numbers in the place of those below a degree."""
    kept = nodes[nodes >= min(degree, nodes[-1])]
    kept = kept[np.append(True, np.diff(np.floor(kept)) > 0)]
    return np.append(np.arange(math.ceil(kept[0] - 0.5)), kept)


def widths(nodes: Floats) -> Floats:
    """Return how many whole degrees each node stands for."""
    gaps = np.diff(nodes)
    return np.asarray((np.append(1, gaps) + np.append(gaps, 1)) / 2)


def on_whole_degrees(nodes: Floats, counts: Floats, length: int) -> Floats:
    """Return the numbers of sites of degree 0, 1, ... from those on the nodes, so many of them."""
    return np.asarray(np.interp(np.arange(float(length)), nodes, counts / widths(nodes)))
