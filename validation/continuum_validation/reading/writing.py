"""Saving a network so that it comes back whole, in formats that other programs read."""

import gzip
import io
import shutil
import tempfile
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import shown
from continuum.support.errors import ModelError, suggestion
from continuum.support.files import FilePath, as_path, replacing
from continuum.support.imports import optional
from continuum_validation.reading.stamp import Stamp

if TYPE_CHECKING:
    from continuum_validation.sampling import Network

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": " ", ".edges": " ", ".edgelist": " ", "": " "}
# The library's name for each graph format, and how a comment is written in it.
_GRAPH_FORMATS = {
    ".graphml": ("graphml", "<!-- {} -->\n"),
    ".gml": ("gml", "# {}\n"),
    ".net": ("pajek", "% {}\n"),
    ".mtx": ("mtx", "% {}\n"),
}
_BLOCK_LINKS = 2**16


def network_format(path: FilePath) -> str:
    """Return the suffix that decides how `write_network` writes `path`, or say why it cannot."""
    suffix = Path(as_path(path).name.lower().removesuffix(".gz")).suffix
    known = [name for name in (*_SEPARATORS, *_GRAPH_FORMATS) if name]
    if suffix and suffix not in known:
        raise ModelError(f"cannot write a network as {suffix!r}; {suggestion(suffix, known)}")
    if suffix in _GRAPH_FORMATS and suffix != ".mtx":
        optional("igraph", "graphs")
    return suffix


def write_network(network: "Network", path: FilePath) -> None:
    """Save a network, with its isolated sites, its births and any directions.

    Parameters
    ----------
    network : Network
        What `sample` returns.
    path : path
        Its suffix picks the format: .csv, .tsv or .txt for a list of links, or .graphml, .gml,
        .net or .mtx. A further .gz compresses it. The file appears whole or not at all.
    """
    if any(getattr(network, name, None) is None for name in ("births", "edges", "t")):
        raise ModelError(f"expected a Network, as sample returns, not {shown(network)}")
    suffix = network_format(path)
    edges, births = network.edges, network.births
    assert edges is not None
    assert births is not None
    assert network.t is not None
    stamp = Stamp(births, len(edges), network.t, network.directed)
    with replacing(path) as draft, draft.open("wb") as file:
        compressed = draft.name.lower().endswith(".gz")
        stream = gzip.GzipFile("", "wb", 4, file, mtime=0) if compressed else file
        with io.TextIOWrapper(stream, "utf-8", newline="\n") as text:
            if suffix in _SEPARATORS:
                _write_links(edges, stamp.lines(), _SEPARATORS[suffix], text)
            else:
                _write_graph(edges, stamp, *_GRAPH_FORMATS[suffix], text)


def _write_links(edges: NDArray[Any], stamp: list[str], separator: str, text: IO[str]) -> None:
    text.writelines(f"# {line}\n" for line in stamp)
    for start in range(0, len(edges), _BLOCK_LINKS):
        block = edges[start : start + _BLOCK_LINKS]
        text.write(f"%d{separator}%d\n" * len(block) % tuple(block.ravel().tolist()))


def _write_graph(edges: NDArray[Any], stamp: Stamp, form: str, comment: str, text: IO[str]) -> None:
    births = stamp.births
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, f"graph.{form}")
        if form == "mtx":
            _write_matrix(edges, len(births), stamp.directed, plain)
        else:
            graph = optional("igraph", "graphs").Graph(len(births), edges, stamp.directed)
            if form == "gml" and graph.has_multiple():
                graph["multigraph"] = 1  # networkx insists on being told
            graph.vs["birth"] = births.tolist()
            graph.vs["name" if form == "pajek" else "label"] = list(map(str, range(len(graph.vs))))
            graph.write(str(plain), format=form)
        with plain.open(encoding="utf-8") as written:
            if form in ("graphml", "mtx"):  # these must open with their declaration
                text.write(written.readline())
            text.writelines(map(comment.format, stamp.lines()))
            shutil.copyfileobj(written, text)


def _write_matrix(edges: NDArray[Any], sites: int, directed: bool, path: Path) -> None:
    from scipy import io as matrix_io
    from scipy import sparse

    ends = tuple(edges.T) if directed else (edges.max(axis=1), edges.min(axis=1))
    entries = sparse.coo_array((np.ones(len(edges), np.int64), ends), shape=(sites, sites))
    entries.sum_duplicates()
    matrix_io.mmwrite(path, entries, symmetry="general" if directed else "symmetric")
