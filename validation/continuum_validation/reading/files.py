"""A network from a file of any supported format, which is told by its content."""

import gzip
import io
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from continuum.support.arguments import Integers
from continuum.support.errors import ModelError
from continuum_validation.reading.delimited import read_sheet
from continuum_validation.reading.directions import as_commented
from continuum_validation.reading.graph_files import graph_format, read_graph
from continuum_validation.reading.sheets import Columns
from continuum_validation.reading.stamp import Stamp
from continuum_validation.reading.tables import choose_columns, interpret
from continuum_validation.sampling.network import Network

MAX_CHARACTERS = 2**30
_GZIP_MAGIC = b"\x1f\x8b"


def read_file(
    path: Path, kind: str | None, sites: int | None, columns: Columns, directed: bool, of: str
) -> Network:
    """Return the network in a file."""
    text = file_text(path)
    stamp, form = Stamp.find(text), graph_format(text, path.name, kind)
    if (stamp or form) and kind not in (None, "links"):
        raise ModelError(f"the file holds links, not kind={kind!r}")
    if form and columns:
        raise ModelError("a graph file has no columns to choose from; leave out columns")
    if form:
        network = read_graph(text, form, stamp.directed if stamp else directed)
        network = stamp.restore(network.edges) if stamp else network
    elif stamp:
        network = stamp.restore(_links(text, columns) if stamp.links else [])
    else:
        sheet = read_sheet(text, columns)
        network = interpret(sheet, kind, sites, columns, directed, of, typed=True)
        network = as_commented(network, text)
    return network if network.edges is None else replace(network, source="file")


def _links(text: str, columns: Columns) -> Integers:
    """Return the pairs of a table that is known to list sites by their numbers."""
    sheet = read_sheet(text, columns)
    _, chosen, _ = choose_columns(sheet, "links", columns)
    return np.column_stack([sheet.whole("label", column) for column in sheet.read(chosen)])


def file_text(path: Path) -> str:
    """Return the text of a file, plain or compressed."""
    too_long = ModelError(f"the text is past the limit of {MAX_CHARACTERS:,} characters")
    blocks, length = [], 0
    try:
        with path.open("rb") as file:
            if path.stat().st_size > MAX_CHARACTERS:
                raise too_long
            stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == _GZIP_MAGIC else file
            # Labels need only be told apart, so bytes that are not UTF-8 can stay as they are.
            with io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape") as reader:
                while block := reader.read(2**22):
                    if "\0" in block:
                        raise ModelError(
                            "it is binary or UTF-16; save it as UTF-8 text, plain or with gzip"
                        )
                    length += len(block)
                    if length > MAX_CHARACTERS:
                        raise too_long
                    blocks.append(block)
    except (OSError, EOFError, zlib.error) as error:
        raise ModelError(f"cannot read it: {getattr(error, 'strerror', None) or error}") from None
    return "".join(blocks)
