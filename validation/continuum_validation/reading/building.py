"""The record of a network from its links or its degrees, within the limits of size."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import Integers, counted
from continuum.support.errors import ModelError
from continuum_validation.sampling.network import Network

MAX_SITES = 10**8
MAX_LINKS = 10**9


def check_size(sites: float, links: float = 0) -> None:
    """Refuse a network past the limits, before memory is spent on it."""
    for number, limit, noun in (sites, MAX_SITES, "site"), (links, MAX_LINKS, "link"):
        if number > limit:
            raise ModelError(f"{counted(number, noun)} are past the limit of {limit:,}")


def of_graph(sites: int, edges: Any, **known: Any) -> Network:
    """Return the network of pairs of positions below `sites`."""
    check_size(sites)
    pairs = np.ascontiguousarray(edges, np.int32).reshape(-1, 2)
    return Network(np.bincount(pairs.ravel(), minlength=sites), pairs, "graph", **known)


def of_degrees(degrees: Integers, labels: NDArray[Any] | None = None) -> Network:
    """Return a network known by its degrees alone."""
    if degrees.min(initial=0) < 0:
        raise ModelError(f"a degree cannot be negative, and one is {degrees.min()}")
    check_size(len(degrees), degrees.sum(dtype=float) / 2)
    return Network(degrees, None, "degrees", labels=labels)
