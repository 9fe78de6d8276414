"""Exact facts about the links of one network, each worked out once."""

from collections import Counter
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from continuum.model.initial import InitialNetwork
from continuum.support.arguments import Integers
from continuum_validation.checking.kernels import peeling, wiring
from continuum_validation.sampling import Network

Fact = TypeVar("Fact", bound=Callable[..., Any])


def _kept(fact: Fact) -> Fact:
    """Remember a fact for as long as its network lives: every start and every hint asks again."""
    known: WeakKeyDictionary[Network, dict[Any, Any]] = WeakKeyDictionary()

    @wraps(fact)
    def recall(network: Network, *arguments: Any) -> Any:
        answers = known.setdefault(network, {})
        if arguments not in answers:
            answers[arguments] = fact(network, *arguments)
        return answers[arguments]

    return cast(Fact, recall)


def as_network(start: InitialNetwork) -> Network:
    """Return an initial network in the form of data."""
    edges = np.array(start.links, np.int32).reshape(-1, 2)
    return Network(start.degrees, edges, "graph", directed=True)


def known_degrees(network: Network) -> tuple[str, ...]:
    """Return the names of the degrees that the data give."""
    return ("k", "k_in", "k_out") if network.directed else (network.of,)


def subnetwork(network: Network, chosen: NDArray[np.bool_]) -> InitialNetwork:
    """Return the chosen sites with the links among them."""
    edges = _edges(network)
    inside = (np.cumsum(chosen) - 1)[edges[chosen[edges[:, 0]] & chosen[edges[:, 1]]]]
    return InitialNetwork(int(chosen.sum()), _links(network, inside))


def _links(network: Network, edges: NDArray[Any]) -> tuple[tuple[int, int], ...]:
    return tuple(map(tuple, (edges if network.directed else np.sort(edges)).tolist()))


@_kept
def degree_counts(network: Network, of: str) -> Counter[int]:
    """Count the sites by one of their degrees."""
    degrees, counts = np.unique(network.degrees_of(of), return_counts=True)
    return Counter(dict(zip(degrees.tolist(), counts.tolist(), strict=True)))


@_kept
def sites_below(network: Network, degree: int, of: str) -> int:
    """Return the sites that have less than a degree."""
    return int((network.degrees_of(of) < degree).sum())


@_kept
def components(network: Network) -> int:
    """Return the number of components."""
    run = network.as_run()
    return int(wiring.components(run.degrees, _edges(network)[None], run.links)[0, 0])


@_kept
def core(network: Network, m: int) -> NDArray[np.bool_]:
    """Return whether each site stays when those with at most m links go, again and again."""
    return peeling.core(_edges(network), network.sites, m)


@_kept
def grew_from_star(network: Network, m: int, leaves: int) -> bool:
    """Return False only if growth by m links cannot lead here from a star."""
    return peeling.grew_from_star(_edges(network), network.sites, m, leaves)


@_kept
def lowest_numbered(network: Network, sites: int) -> InitialNetwork:
    """Return the sites numbered below `sites`, with the links among them."""
    edges = _edges_below(network, max(sites, 64))  # one pass serves all the small starts
    return InitialNetwork(sites, _links(network, edges[np.maximum(*edges.T) < sites]))


@_kept
def _edges_below(network: Network, sites: int) -> NDArray[np.int32]:
    edges = _edges(network)
    below: NDArray[np.int32] = edges[np.maximum(*edges.T) < sites]
    return below


def first_sites(network: Network, sites: int) -> InitialNetwork | None:
    """Return the oldest sites with the links among them, unless a tie leaves open who they are."""
    births = network.births
    if births is None or network.edges is None or sites > network.sites:
        return None
    if sites < network.sites and births[sites - 1] == births[sites]:
        return None
    return lowest_numbered(network, sites)


@_kept
def misborn(network: Network, least: int, most: int | None, multilinks: bool) -> Integers:
    """Return where each set of sites born together begins, if it has the wrong links to older ones.

    A new site makes from `least` to `most` links, or one to every older site if those are too few.
    Within a tie a link belongs to either end, so the bounds hold for each site and for the sum.
    """
    assert network.births is not None
    places, edges = np.arange(network.sites), _edges(network)
    firsts = np.searchsorted(network.births, network.births)
    older, younger = np.minimum(*edges.T), np.maximum(*edges.T)
    tied = firsts[older] == firsts[younger]
    surely = np.bincount(younger[~tied], minlength=network.sites)
    within = np.bincount(edges[tied].ravel(), minlength=network.sites)
    room = np.where(places > 0, np.inf, 0) if multilinks else places
    low, made = np.minimum(least, room), surely + within / 2
    wrong = np.bincount(firsts, surely + within < low[firsts]) > 0
    wrong |= np.bincount(firsts, made - low) < 0
    if most is not None:
        wrong |= np.bincount(firsts, surely > most) > 0
        wrong |= np.bincount(firsts, made - most) > 0
    return np.flatnonzero(wrong)


def _edges(network: Network) -> NDArray[np.int32]:
    assert network.edges is not None
    return network.edges
