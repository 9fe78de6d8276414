"""Graph objects, adjacency matrices, and the graph file formats that libraries read."""

import io
import re
import tempfile
import warnings
from dataclasses import replace
from itertools import chain
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from continuum.support.errors import ModelError
from continuum.support.imports import optional
from continuum_validation.reading.building import check_size, of_graph
from continuum_validation.sampling.network import Network

_OPENINGS = {
    "mtx": r"\A\s*%%MatrixMarket",
    "graphml": r"<graphml\b",
    "gml": r"^\s*graph\s*\[",
    "pajek": r"^\s*\*vertices\s",
}
_DIRECTED = "ignored the directions of links"


def from_object(graph: Any) -> Network | None:
    """Return the network in a graph object or a sparse matrix, and None for anything else."""
    if isinstance(graph, type):
        return None
    if isinstance(graph, Network):
        if graph.edges is None:
            return graph
        counted_anew = of_graph(graph.sites, graph.edges)  # its links may have been edited
        return replace(graph, degrees=counted_anew.degrees, edges=counted_anew.edges)
    if hasattr(graph, "tocoo"):
        return _from_matrix(graph)
    if hasattr(graph, "get_edgelist"):  # igraph
        labels = _igraph_labels(graph)
        network = of_graph(graph.vcount(), graph.get_edgelist(), labels=labels)
    elif hasattr(graph, "adjacency"):  # networkx
        network = _from_nodes(list(graph), graph.edges())
    elif hasattr(graph, "iterEdges"):  # NetworKit
        return _from_nodes(list(graph.iterNodes()), graph.iterEdges())
    elif hasattr(graph, "node_indices"):  # rustworkx
        return _from_nodes(list(graph.node_indices()), graph.edge_list())
    else:
        return None
    return network.noting(_DIRECTED) if graph.is_directed() else network


def graph_format(text: str) -> str | None:
    """Return the graph format that a file opens with, if any."""
    head = re.sub(r"(?m)^.*continuum-births.*\n", "", text)[: 2**16] if "-births" in text else text
    for name, opening in _OPENINGS.items():
        if re.search(opening, head[: 2**16], re.IGNORECASE | re.MULTILINE):
            return name
    return None


def read_graph(text: str, form: str) -> Network:
    """Return the network in the text of a graph file."""
    content = text.encode(errors="surrogateescape")
    if form == "mtx":
        return _from_matrix(_read_matrix(content.lstrip()))
    if form == "pajek" and (declared := re.search(r"(?i)\*vertices\s+(\d{1,30})", text)):
        check_size(int(declared[1]))
    igraph = optional("igraph", "graphs")
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about attributes, which we do not use
        copy = Path(folder, "graph")
        copy.write_bytes(content)
        try:
            network = from_object(igraph.Graph.Read(str(copy), format=form))
        except (igraph.InternalError, ValueError, NotImplementedError) as error:
            reason = re.sub(r"^Error at \S+ ", "", str(error))
            raise ModelError(f"igraph cannot read it as {form}: {reason}") from None
    assert network is not None
    return network


def _from_nodes(nodes: list[Any], edges: Any) -> Network:
    position = {node: index for index, node in enumerate(nodes)}
    ends = np.fromiter(map(position.__getitem__, chain.from_iterable(edges)), np.int64)
    whole = all(isinstance(node, Integral) and abs(int(node)) < 2**63 for node in nodes)
    labels = np.fromiter(nodes, np.int64 if whole else object)
    return of_graph(len(nodes), ends, labels=labels)


def _igraph_labels(graph: Any) -> NDArray[Any]:
    """Return the numbers that name the vertices, or else their positions."""
    for attribute in "name", "label", "id":
        if attribute in graph.vs.attributes():
            names = [str(name).removesuffix(".0") for name in graph.vs[attribute]]
            if all(name.isdecimal() and len(name) < 19 for name in names):
                labels = np.array(list(map(int, names)), np.int64)
                if len(np.unique(labels)) == len(labels):
                    return labels
    return np.arange(graph.vcount())


def _read_matrix(content: bytes) -> Any:
    from scipy import io as matrix_io
    from scipy import sparse

    try:
        rows, columns, entries, *_ = matrix_io.mminfo(io.BytesIO(content))
        check_size(max(rows, columns))
        if entries > len(content):
            raise ValueError(f"it is too short for its {entries:,} entries")
        return sparse.coo_array(matrix_io.mmread(io.BytesIO(content + b"\n"), spmatrix=False))
    except (ValueError, OverflowError) as error:
        raise ModelError(f"cannot read it as Matrix Market: {error}") from None


def _from_matrix(matrix: Any) -> Network:
    """Return the network of an adjacency matrix, whose whole entries count links."""
    sites = matrix.shape[0]
    if matrix.shape != (sites, sites):
        raise ModelError(f"an adjacency matrix is square, and this one has shape {matrix.shape}")
    check_size(sites)
    matrix = matrix.tocsr()
    entries = matrix.tocoo()
    notes = []
    kept = entries.data != 0
    if (matrix != matrix.T).nnz:
        notes.append(_DIRECTED)
    else:
        kept &= entries.row >= entries.col
    pairs, values = np.column_stack([entries.row, entries.col])[kept], entries.data[kept].real
    if not (np.isfinite(values) & (values >= 1) & (values == np.floor(values * 1.0))).all():
        notes.append("ignored the weights of links")
    elif (values > 1).any():
        check_size(sites, values.sum(dtype=float))
        pairs = np.repeat(pairs, values.astype(np.int64), axis=0)
        notes.append("took entries above 1 for repeated links")
    return of_graph(sites, pairs, notes=tuple(notes))
