"""Rows that look like links or degrees and may be none: a header, a total, a comment."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import Integers, counted
from continuum.support.errors import ModelError
from continuum_validation.reading.sheets import LEAST_ROWS, Sheet
from continuum_validation.sampling.network import Network

_COMMENT_MARKS = ("#", "%", "//")
_TOTAL = re.compile(r"(grand )?(totals?|sum|count):?", re.IGNORECASE)


def wide_table(sheet: Sheet, rows: int) -> None:
    """Ask about a table that is as wide as it is long."""
    width = len(sheet.filled)
    if width >= rows and (width > 4 or (rows > 2 and not sheet.of_history)):
        matrix = ", or give a matrix as Matrix Market or scipy.sparse" * (not sheet.of_history)
        raise ModelError(
            f"with {counted(rows, 'row')} of {width:,} cells this looks like an adjacency matrix, "
            f"or a table on its side; write one link a line{matrix}; if two columns do hold links, "
            "name them with columns= (--columns)"
        )


def multiline_list(sheet: Sheet, first: NDArray[Any], second: NDArray[Any]) -> None:
    """Ask about a row `site n` above n rows `neighbour weight`, for each site."""
    if second.dtype == object or len(first) < LEAST_ROWS or second.min() < 0:
        return
    row, sites = 0, set()
    while row < len(first) and first[row] not in sites:
        sites.add(first[row])
        row += 1 + int(second[row])
    if len(sites) < row == len(first) and sites.issuperset(first.tolist()):
        raise ModelError(
            "it may be a multiline adjacency list, where a site and a count head its neighbours; "
            f"write one link a line, or give {sheet.stating()} if each row is one"
        )


def no_site_mark(sheet: Sheet, network: Network) -> None:
    """Ask about −1 as the only negative label."""
    assert network.labels is not None
    if network.labels.dtype != object and network.labels[0] == -1:
        count = f" and give sites={network.sites - 1} (--sites)" * (not sheet.of_history)
        raise ModelError(
            f"{_where(sheet, network, [0])} has -1, the only negative label; if it marks a site "
            f"without links, remove such rows{count}; if it is a site, rename it"
        )


def other_rows(sheet: Sheet, network: Network, timed: bool = False) -> None:
    """Ask about a header, a total or a comment among text labels, where it looks like a link.

    A row that is `timed` is no header.
    """
    assert network.edges is not None
    assert network.labels is not None
    if network.labels.dtype != object:
        return
    labels = network.labels.tolist()
    if not timed and len(network.edges) >= LEAST_ROWS and _stands_alone(network):
        raise _header_or_data(sheet, "a second header, since no other row has its labels", "links")
    last = network.edges[-1, 0]
    if network.degrees[last] == 1 and _TOTAL.fullmatch(labels[last]):
        raise ModelError(
            f"{sheet.where(len(network.edges) - 1)} may be a total; remove it, "
            f"or give {sheet.stating()} if it is a link"
        )
    joined = "".join(labels)
    if not any(mark in joined for mark in _COMMENT_MARKS):
        return
    marked = [at for at, label in enumerate(labels) if label.startswith(_COMMENT_MARKS)]
    if np.isin(network.edges[:, 1], marked).any():  # so labels do start with such marks
        marked = []
    if bare := {
        label.split(" # ")[0].strip(): at for at, label in enumerate(labels) if " # " in label
    }:
        marked += [bare[label] for label in bare.keys() & labels]
    if marked:
        raise ModelError(
            f"{_where(sheet, network, marked)} may hold a comment or a label with its mark; give "
            f"a comment its own line that starts with '# ', or give {sheet.stating()}"
        )


def _stands_alone(network: Network) -> bool:
    """Whether the labels of the first row are in no other."""
    assert network.edges is not None
    return bool(network.degrees[np.unique(network.edges[0])].sum() == 2)


def _where(sheet: Sheet, network: Network, sites: list[int]) -> str:
    assert network.edges is not None
    return sheet.where(int(np.isin(network.edges, sites).any(axis=1).argmax()))


def sizes_row(sheet: Sheet, edges: Integers, labels: NDArray[Any], kind: str | None) -> int | None:
    """Return the number of sites, if the first row counts the sites and links of the others."""
    if labels.dtype == object or len(edges) < LEAST_ROWS or labels[edges[0, 1]] != len(edges) - 1:
        return None
    (sites, links), rest = labels[edges[0]], labels[edges[1:]]
    low, high = rest.min(), rest.max()
    if sites < high + (low == 0):
        return None
    oldest_first = rest[0].min() == low and rest[0].max() < high
    if links > high or oldest_first:
        return int(sites)
    if kind is None:
        raise _header_or_data(sheet, "the numbers of sites and links", "links")
    return None


def first_link(sheet: Sheet, network: Network, kind: str | None) -> None:
    """Ask about a first link that is unlike the others."""
    assert network.edges is not None
    assert network.labels is not None
    labels, first, rest = network.labels, network.edges[0], network.edges[1:]
    if labels.dtype == object:
        if _stands_alone(network):
            raise ModelError(
                f"{sheet.where(0)} may be a header or a link, since no other row has its labels; "
                "give a header's names as columns= (--columns); or above a link put a line with "
                f'"source" and "target", and give {sheet.stating()}'
            )
    elif kind is None and network.sites >= LEAST_ROWS:
        if sheet.first[:2] == ("0", "1") and any(mark in sheet.where(0)[7:-1] for mark in ",;"):
            twice = (np.sort(rest) == first).all(axis=1).sum() == 1 == network.repeated
            if twice or np.flatnonzero(network.degrees == 1).tolist() == [first[0]]:
                raise _header_or_data(sheet, "pandas' header, which header=False omits", "links")
        if sheet.first[1:3] == (sheet.first[0], str(len(rest))):
            raise _header_or_data(sheet, "the size of a matrix", "links")
        counts_sites = labels[0] == 0 and labels[first[0]] == first[0] == network.sites - 1
        newest_first = rest[0, 0] + 1 == first[0]
        if counts_sites and network.degrees[first[0]] == 1 and not newest_first:
            raise _header_or_data(sheet, "the number of sites", "links")


def first_degree(sheet: Sheet, degrees: Integers) -> None:
    """Ask about a first degree that is unlike the others."""
    if len(degrees) >= LEAST_ROWS:
        if degrees[0] == len(degrees) - 1:
            raise _header_or_data(sheet, "the number of sites", "degrees")
        if sheet.first[0] == "0" and degrees[1:].all():
            raise _header_or_data(sheet, "pandas' header, which header=False omits", "degrees")


def _header_or_data(sheet: Sheet, header: str, kind: str) -> ModelError:
    return ModelError(
        f"{sheet.where(0)} may be data or {header}; start it with '# ', "
        f"or give {sheet.stating(kind)} if it is data"
    )
