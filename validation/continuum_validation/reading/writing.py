"""Saving a network so that it comes back whole, in formats that other programs read."""

import gzip
import io
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import shown
from continuum.support.errors import ModelError, suggestion
from continuum.support.files import FilePath, as_path, replacing
from continuum_validation.reading.labels import pair_keys
from continuum_validation.reading.stamp import Stamp

if TYPE_CHECKING:
    from continuum_validation.sampling import Network

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": " ", ".edges": " ", ".edgelist": " ", "": " "}
_GRAPHML = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="birth" for="node" attr.name="birth" attr.type="long"/>
<graph edgedefault="{}directed">
"""
_BLOCK_ROWS = 2**16


def network_format(path: FilePath) -> str:
    """Return the suffix that decides how `write_network` writes `path`, or say why it cannot."""
    suffix = Path(as_path(path).name.lower().removesuffix(".gz")).suffix
    known = [name for name in _WRITERS if name]
    if suffix and suffix not in known:
        raise ModelError(f"cannot write a network as {suffix!r}; {suggestion(suffix, known)}")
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
            _WRITERS[suffix](edges, stamp, text)


def _rows(line: str, rows: NDArray[Any], text: IO[str]) -> None:
    for start in range(0, len(rows), _BLOCK_ROWS):
        block = rows[start : start + _BLOCK_ROWS]
        text.write(line * len(block) % tuple(block.ravel().tolist()))


def _list(separator: str, edges: NDArray[Any], stamp: Stamp, text: IO[str]) -> None:
    text.writelines(f"# {line}\n" for line in stamp.lines())
    _rows(f"%d{separator}%d\n", edges, text)


def _graphml(edges: NDArray[Any], stamp: Stamp, text: IO[str]) -> None:
    text.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    text.writelines(f"<!-- {line} -->\n" for line in stamp.lines())
    text.write(_GRAPHML.format("" if stamp.directed else "un"))
    sites = np.column_stack([np.arange(len(stamp.births)), stamp.births])
    _rows('<node id="%d"><data key="birth">%d</data></node>\n', sites, text)
    _rows('<edge source="%d" target="%d"/>\n', edges, text)
    text.write("</graph>\n</graphml>\n")


def _gml(edges: NDArray[Any], stamp: Stamp, text: IO[str]) -> None:
    text.writelines(f"# {line}\n" for line in stamp.lines())
    pairs, sites = np.sort(pair_keys(edges.astype(np.int32), stamp.directed)), len(stamp.births)
    repeats = (pairs[1:] == pairs[:-1]).any()  # networkx insists on being told
    text.write(f"graph [\ndirected {stamp.directed:d}\n" + "multigraph 1\n" * int(repeats))
    nodes = np.column_stack([np.arange(sites), np.arange(sites), stamp.births])
    _rows('node [ id %d label "%d" birth %d ]\n', nodes, text)
    _rows("edge [ source %d target %d ]\n", edges, text)
    text.write("]\n")


def _pajek(edges: NDArray[Any], stamp: Stamp, text: IO[str]) -> None:
    text.writelines(f"% {line}\n" for line in stamp.lines())
    text.write(f"*Vertices {len(stamp.births)}\n")
    _rows('%d "%d"\n', np.arange(len(stamp.births))[:, None] + [1, 0], text)
    text.write("*Arcs\n" if stamp.directed else "*Edges\n")
    _rows("%d %d\n", edges + 1, text)


def _matrix(edges: NDArray[Any], stamp: Stamp, text: IO[str]) -> None:
    symmetry, sites = "general" if stamp.directed else "symmetric", len(stamp.births)
    text.write(f"%%MatrixMarket matrix coordinate integer {symmetry}\n")
    text.writelines(f"% {line}\n" for line in stamp.lines())
    ends = edges if stamp.directed else np.sort(edges)[:, ::-1]
    pairs, copies = np.unique(pair_keys(ends.astype(np.int32)), return_counts=True)
    text.write(f"{sites} {sites} {len(pairs)}\n")
    _rows("%d %d %d\n", np.column_stack([pairs.view(np.int32).reshape(-1, 2) + 1, copies]), text)


_WRITERS: dict[str, Callable[[NDArray[Any], Stamp, IO[str]], None]] = {
    **{suffix: partial(_list, separator) for suffix, separator in _SEPARATORS.items()},
    **{".graphml": _graphml, ".gml": _gml, ".net": _pajek, ".mtx": _matrix},
}
