"""Edge lists, degree lists and histograms in text."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import shown
from continuum.support.errors import ModelError
from continuum_validation.reading.columns import Columns, interpret, is_number
from continuum_validation.reading.completing import padded
from continuum_validation.reading.layout import (
    MISSING,
    SAMPLE_ROWS,
    Layout,
    find_layout,
    rows_of,
    split,
    unreadable,
)
from continuum_validation.sampling.network import Network

_BLOCK_CHARACTERS = 2**20
_LEAST_ROWS = 10  # among fewer, no row stands out
_UNUSUAL = re.compile('[#{"\N{NO-BREAK SPACE}]')


def read_table(text: str, kind: str | None, sites: int | None, columns: Columns | None) -> Network:
    """Return the network in the text of a table."""
    head = _head(text)
    rows = [line for _, line in rows_of(head)]
    if len(rows) == 1 and kind != "links":
        cells = rows[0].replace(",", " ").replace(";", " ").split()
        if len(cells) > 4 and all(map(is_number, cells)):
            column = np.array(cells, float)[:, None]
            return interpret(column, kind, sites).noting("read one row as a column")
    layout = find_layout(head, kind, columns)
    table = _values(text, layout)
    kind, notes = layout.kind, layout.notes
    if kind in (None, "links") and _opens_with_sizes(table):
        sites = int(table[0, 0])
        note = f"took line {layout.first_line + 1} for the numbers of sites and links"
        return padded(interpret(table[1:], "links", sites).noting(*notes, note), sites)
    network = interpret(table, kind, sites)
    if not layout.numeric and not layout.header and network.edges is not None:
        _refuse_unknown_header(network, layout, head[layout.first_line])
    if kind is None and not layout.header:
        line = head[layout.first_line].strip()
        _refuse_numbered_columns(network, layout, line)
        if _may_open_with_sites(table):
            raise ModelError(
                f"line {layout.first_line + 1}, {shown(line)}, may be data or the number of sites; "
                "remove it or put # before it, or give kind= if it is data"
            )
    return network.noting(*notes)


def read_links(text: str) -> NDArray[Any]:
    """Return the two columns of a table that is known to hold links."""
    table = _values(text, find_layout(_head(text), "links"))
    if table.shape[1] != 2:
        raise ModelError("links need two columns, and the data have one")
    return table


def _blocks(text: str) -> Iterator[list[str]]:
    """Yield the lines in blocks, which keeps memory low and lets Ctrl-C through."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK_CHARACTERS)
        end = len(text) if end < 0 else end
        yield text[start:end].split("\n")
        start = end + 1


def _head(text: str) -> list[str]:
    """Return the lines up to the end of the sample from which the layout is worked out."""
    head: list[str] = []
    rows = 0
    for lines in _blocks(text):
        for position, _ in rows_of(lines):
            rows += 1
            if rows == SAMPLE_ROWS:
                return head + lines[: position + 1]
        head += lines
    return head


def _values(text: str, layout: Layout) -> NDArray[Any]:
    parts = []
    start = 0
    for lines in _blocks(text):
        above = max(layout.first_line - start, 0)
        if above < len(lines):
            parts.append(_block_values(lines[above:], start + above, layout))
        start += len(lines)
    table = np.concatenate(parts)
    if table.dtype == float and np.abs(table).max() >= 2**53:
        # Floats would run such long labels together.
        return _cells(text.split("\n")[layout.first_line :], layout.first_line, layout)
    return table


def _block_values(lines: list[str], start: int, layout: Layout) -> NDArray[Any]:
    table = _plain_values(lines, layout)
    if table is None:
        table = _cells(lines, start, layout)
    return table.astype(float) if layout.numeric else table


def _plain_values(lines: list[str], layout: Layout) -> NDArray[Any] | None:
    """Return the values of regular lines at NumPy's speed, or None if they need a closer look."""
    text = "\n".join(lines)
    if not next(rows_of(lines), None) or (not layout.numeric and _UNUSUAL.search(text)):
        return None
    if len(layout.columns) == 1 and not layout.header and layout.separator in text:
        return None  # perhaps more than the one value a line that a list of degrees has
    try:
        table = np.loadtxt(
            lines,
            float if layout.numeric else object,
            comments=None,
            delimiter=None if layout.separator == " " else layout.separator,
            usecols=layout.columns,
            quotechar='"',
            ndmin=2,
        )
    except ValueError:
        return None
    if layout.numeric:
        return table if np.isfinite(table).all() else None
    labels = set(table.ravel().tolist())
    tidy = all(label[:1].isalnum() and label == label.strip() for label in labels)
    return table if tidy and labels.isdisjoint([*MISSING, *layout.header]) else None


def _cells(lines: list[str], start: int, layout: Layout) -> NDArray[Any]:
    """Return the cells as text, line by line."""
    values = []
    for position, line in rows_of(lines, start):
        row = split(line.replace("\N{NO-BREAK SPACE}", " "), layout.separator)
        cells = [row[column] for column in layout.columns if column < len(row)]
        if tuple(row) == layout.header:  # files that were joined end to end
            continue
        if len(cells) < len(layout.columns) or not MISSING.isdisjoint(cells):
            raise unreadable(position, line, "two values" if layout.columns[1:] else "a value")
        if layout.numeric and not all(map(is_number, cells)):
            raise unreadable(position, line, "numbers")
        if len(cells) == 1 and not layout.header and sum(map(bool, row)) > 1:
            raise unreadable(position, line, "one value")
        values += cells
    return np.array(values, object).reshape(-1, len(layout.columns))


def _opens_with_sizes(table: NDArray[Any]) -> bool:
    """Whether the first row counts the sites and the links of the other rows."""
    if table.dtype != float or table.shape[1] != 2 or len(table) < _LEAST_ROWS:
        return False
    sites, links = table[0]
    rest = table[1:]
    return bool(links == len(rest) and sites >= rest.max() + (rest.min() == 0))


def _may_open_with_sites(table: NDArray[Any]) -> bool:
    """Whether the first value could be the number of sites in the other rows."""
    if table.dtype != float or len(table) < _LEAST_ROWS:
        return False
    first, rest = table[0, 0], table[1:]
    if table.shape[1] == 1:
        return bool(first == len(rest))
    newest_first = rest[0, 0] == first - 1
    return bool(first == rest.max() + 1 and rest.min() == 0 and not newest_first)


def _refuse_numbered_columns(network: Network, layout: Layout, line: str) -> None:
    """pandas heads unnamed columns 0 and 1, which shows only as a row unlike any other."""
    if network.edges is None:
        kind, odd = "degrees", line == "0" and bool(network.degrees[1:].all())
    else:
        kind, odd = "links", line in ("0,1", "0;1") and _first_link_is_odd(network)
    if odd and network.sites >= _LEAST_ROWS:
        raise ModelError(
            f"line {layout.first_line + 1}, {line!r}, may be data or the header that pandas "
            f'writes; save with header=False, or give kind="{kind}" if it is data'
        )


def _first_link_is_odd(network: Network) -> bool:
    """Whether it is the only link that is repeated, or leads to the only site of degree 1."""
    assert network.edges is not None
    first = network.edges[0]
    twice = (np.sort(network.edges) == np.sort(first)).all(axis=1).sum() == 2
    leaves = np.flatnonzero(network.degrees == 1).tolist()
    return bool(twice and network.repeated == 1) or leaves == [first[0]]


def _refuse_unknown_header(network: Network, layout: Layout, line: str) -> None:
    """Among text labels, a header looks like one more link, between two otherwise unseen sites."""
    assert network.edges is not None
    if (network.degrees[network.edges[0]] == 1).all():
        raise ModelError(
            f"line {layout.first_line + 1}, {shown(line.strip())}, may be a header or a link; "
            'head the columns "source" and "target"'
        )
