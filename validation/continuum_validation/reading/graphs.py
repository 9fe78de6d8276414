"""Graph objects of other libraries, and adjacency matrices."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, takewhile
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import counted
from continuum.support.errors import ModelError
from continuum_validation.reading.building import check_size, of_graph
from continuum_validation.reading.directions import as_given
from continuum_validation.sampling.network import Network

_NAMING_ATTRIBUTES = ("name", "label", "id")
_MARKS = ("tocoo", "get_edgelist", "adjacency", "iterEdges", "node_indices")


def is_graph(data: Any) -> bool:
    """Whether `from_graph` takes it."""
    return isinstance(data, Network) or any(hasattr(type(data), mark) for mark in _MARKS)


def from_graph(graph: Any, directed: bool) -> Network:
    """Return the network in a graph object or a sparse matrix, for a model `directed` or not."""
    if isinstance(graph, Network):
        if graph.edges is None:
            return graph
        counted_anew = of_graph(graph.sites, graph.edges)  # its links may have been edited
        return replace(graph, degrees=counted_anew.degrees, edges=counted_anew.edges, of="k")
    if hasattr(graph, "tocoo"):
        return from_matrix(graph, directed)
    if hasattr(graph, "get_edgelist"):  # igraph
        names = (graph.vs[name] for name in _NAMING_ATTRIBUTES if name in graph.vs.attributes())
        network = of_graph(graph.vcount(), graph.get_edgelist(), labels=whole_labels(names))
        has_directions = graph.is_directed()
    elif hasattr(graph, "adjacency"):  # networkx
        network, has_directions = _from_nodes(list(graph), graph.edges()), graph.is_directed()
    elif hasattr(graph, "iterEdges"):  # NetworKit
        network = _from_nodes(list(graph.iterNodes()), graph.iterEdges())
        has_directions = graph.isDirected()
    else:  # rustworkx
        network = _from_nodes(list(graph.node_indices()), graph.edge_list())
        has_directions = hasattr(graph, "in_degree")
    return as_given(network, has_directions, directed)


def whole_labels(namings: Iterable[Sequence[Any]]) -> NDArray[Any] | None:
    """Return the first of the namings that gives each site a whole number of its own."""
    for naming in namings:
        names = (str(name).strip().removesuffix(".0") for name in naming)
        numbers = list(map(int, takewhile(lambda name: name.isdecimal() and len(name) < 19, names)))
        if len(set(numbers)) == len(naming):
            return np.array(numbers, np.int64)
    return None


def _from_nodes(nodes: list[Any], edges: Any) -> Network:
    position = {node: index for index, node in enumerate(nodes)}
    ends = np.fromiter(map(position.__getitem__, chain.from_iterable(edges)), np.int32)
    whole = all(isinstance(node, Integral) and abs(int(node)) < 2**63 for node in nodes)
    labels = np.fromiter(nodes, np.int64 if whole else object)
    return of_graph(len(nodes), ends, labels=labels)


def from_matrix(matrix: Any, directed: bool) -> Network:
    """Return the network of an adjacency matrix.

    Links run from a row to a column. Without directions, the larger of two mirrored entries counts.
    """
    sites = matrix.shape[0]
    if matrix.shape != (sites, sites):
        raise ModelError(f"an adjacency matrix is square, and this one has shape {matrix.shape}")
    check_size(sites)
    matrix, notes = matrix.tocsr().real.astype(float), []
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    values = matrix.data
    if not (np.isfinite(values) & (values >= 1) & (values == np.floor(values))).all():
        values[:] = 1
        notes.append("ignored the weights of links")
    if not directed and (one_way := (matrix > matrix.T).nnz):
        matrix = matrix.maximum(matrix.T)
        notes.append(f"ignored the directions of {counted(one_way, 'one-way link')}")
    entries = matrix.tocoo()
    kept = (entries.row >= entries.col) | directed
    pairs, values = np.column_stack([entries.row, entries.col])[kept], entries.data[kept]
    if (values > 1).any():
        check_size(sites, values.sum())
        pairs = np.repeat(pairs, values.astype(np.int64), axis=0)
        notes.append("took entries above 1 for repeated links")
    return of_graph(sites, pairs, notes=tuple(notes), directed=directed)
