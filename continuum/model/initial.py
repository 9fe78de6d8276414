"""The network from which a model starts."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, Self

import numpy as np

from continuum.support.arguments import Floats, Integers, shown, whole_array, whole_number
from continuum.support.errors import ModelError

MAX_INITIAL_SIZE = 10**6


@dataclass(frozen=True)
class InitialNetwork:
    """Sites numbered from 0 in order of birth, and the links between them.

    A directed link is (source, target). Any other has its older site first.
    """

    sites: int
    links: tuple[tuple[int, int], ...]

    @classmethod
    def complete(cls, sites: int) -> Self:
        """Return the network in which every two sites are linked."""
        _check_size(sites * (sites - 1) // 2)
        return cls(sites, tuple(combinations(range(sites), 2)))

    @classmethod
    def of(cls, network: Any, directed: bool = False) -> Self:
        """Convert a graph object, pairs of labels from 0, or a mapping of sites and links."""
        if isinstance(network, cls):
            if directed or all(u <= v for u, v in network.links):
                return network
            network = {"sites": network.sites, "links": network.links}
        is_directed = getattr(network, "is_directed", lambda: getattr(network, "directed", True))
        if directed and not is_directed():
            raise ModelError("initial has no directions, but the model has; give a directed graph")
        sites = None
        if isinstance(network, dict) and "links" in network and set(network) <= {"sites", "links"}:
            sites, network = network.get("sites"), network["links"]
        elif hasattr(network, "get_edgelist"):  # igraph
            sites, network = network.vcount(), network.get_edgelist()
        elif hasattr(network, "nodes"):  # networkx: the order of the nodes is the order of birth
            label = {node: index for index, node in enumerate(network.nodes)}
            sites, network = len(label), [(label[u], label[v]) for u, v in network.edges()]
        elif hasattr(network, "births"):
            sites, network = len(network.births), network.edges
        links = _as_links(network)
        least = int(links.max(initial=0)) + 1
        if sites is None and not links.size:
            raise ModelError('initial has no sites; one lone site is {"sites": 1, "links": []}')
        sites = whole_number("initial sites", least if sites is None else sites, low=least)
        _check_size(max(sites, len(links)))
        return cls(
            sites, tuple((u, v) for u, v in (links if directed else np.sort(links)).tolist())
        )

    def reversed(self) -> Self:
        """Return the network with every link turned round."""
        return type(self)(self.sites, tuple((v, u) for u, v in self.links))

    @property
    def degrees(self) -> Integers:
        """The degree of each site. A loop counts twice."""
        return self.degrees_of("k")

    def degrees_of(self, name: str) -> Integers:
        """Return the `k`, `k_in` or `k_out` of each site."""
        columns = {"k": [0, 1], "k_in": [1], "k_out": [0]}[name]
        ends = np.array(self.links, dtype=np.int64).reshape(-1, 2)[:, columns]
        return np.bincount(ends.ravel(), minlength=self.sites)

    def links_between(self, first: Floats, second: Floats) -> Integers:
        """Return the number of links between sites with these labels. A loop counts twice."""
        keys = first * self.sites + second
        return self._keys.searchsorted(keys, "right") - self._keys.searchsorted(keys, "left")

    @cached_property
    def _keys(self) -> Floats:
        ends = np.array(self.links, dtype=np.float64).reshape(-1, 2)
        return np.sort(np.concatenate([ends, ends[:, ::-1]]) @ [self.sites, 1])

    def __repr__(self) -> str:
        return f"{{'sites': {self.sites}, 'links': {shown(list(self.links))}}}"


def _as_links(pairs: Any) -> Integers:
    try:
        links = whole_array("initial", pairs)
    except ModelError:
        links = None
    if links is None or (links.size and (links.shape[1:] != (2,) or links.min() < 0)):
        raise ModelError(
            "initial must be a graph or pairs of labels from 0, such as [(0, 1), (1, 2)], "
            f"not {shown(pairs)}"
        )
    return links.reshape(-1, 2)


def _check_size(size: int) -> None:
    if size > MAX_INITIAL_SIZE:
        raise ModelError(
            f"an initial network of {size} sites or links is past the limit of "
            f"{MAX_INITIAL_SIZE}; give a smaller one as initial="
        )
