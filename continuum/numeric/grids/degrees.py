"""Degrees as nodes: every whole number at first, and then a geometric progression."""

import numpy as np
from numpy.typing import ArrayLike

from continuum.support.arguments import Floats

_LARGEST_DEGREE = 1e40


def degree_nodes(whole: int, spacing: float) -> Floats:
    """Return the nodes. Above `whole` the gaps leave 1 without a kink, which would mark P(k).

    >>> degree_nodes(3, 0.5)[:7].round(1)
    array([0. , 1. , 2. , 3. , 4. , 5.4, 7.3])
    """
    wide = np.sinh(np.arange(0, np.log(_LARGEST_DEGREE), spacing)) / spacing
    return np.append(np.arange(whole), whole + wide)


def placed(nodes: Floats, degrees: ArrayLike) -> Floats:
    """Return a column for each degree, which shares one site between the two nodes around it."""
    places = np.interp(np.array(degrees, float, ndmin=1), nodes, np.arange(len(nodes)))
    return np.asarray(np.maximum(1 - np.abs(np.arange(len(nodes))[:, None] - places), 0))


def on_whole_degrees(nodes: Floats, counts: Floats, length: int) -> Floats:
    """Return the numbers of sites of degree 0, 1, ... from those on the nodes, so many of them."""
    gaps = np.diff(nodes)
    density = 2 * counts / (np.append(1, gaps) + np.append(gaps, 1))
    return np.asarray(np.interp(np.arange(length), nodes, density))
