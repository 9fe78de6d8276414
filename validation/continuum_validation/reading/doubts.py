"""Where a table could mean two things, the reader asks.

The main question is whether two columns hold labels of the same sites. The others are about
rows that look like links and may be none: a header, a total or a comment.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import Integers
from continuum.support.errors import ModelError
from continuum_validation.reading.sheets import NUMBER, Sheet
from continuum_validation.sampling.network import Network

_LEAST_ROWS = 10  # among fewer, nothing stands out
_RIVALS = 2
_MARGIN, _LEAST_SHARE = 1.25, 0.15
_SAMPLE = 1000
_COMMENT_MARKS = ("#", "%", "//")
_TOTAL = re.compile(r"(grand )?(totals?|sum|count):?", re.IGNORECASE)
_CHOOSE = (
    "choose the two that do with columns= (--columns), counting from 0; but if the row is split "
    "inside a label, put the labels in quotes or separate them with tabs"
)
_SAY_KIND = (
    'say with kind= (--kind) whether they are "links", a "histogram" (degree, count) or '
    '"degrees" (site, degree)'
)


def counts_rows(column: NDArray[Any]) -> bool:
    """Whether a column counts up by one."""
    return column.dtype != object and bool((np.diff(column) == 1).all())


def rival_columns(sheet: Sheet, chosen: tuple[int, ...], rest: tuple[int, ...]) -> list[int]:
    """Return the next columns that hold whole numbers, if the chosen ones do."""
    cells = {at: sheet.first[at] for at in (*chosen, *rest[:_RIVALS])}
    whole = [at for at, cell in cells.items() if NUMBER.fullmatch(cell) and float(cell) % 1 == 0]
    is_exact = (at for at in whole[2:] if float(cells[at]) < 2**53)
    return list(is_exact) if tuple(whole[:2]) == chosen else []


def same_sites(
    sheet: Sheet, chosen: tuple[int, ...], network: Network, read: list[Any], has_choice: bool
) -> None:
    """Ask, unless the two columns that made the network hold labels of the same sites.

    Text labels are in doubt if the columns share few. Numbers coincide by chance, so they are in
    doubt if their ranges lie apart; if one column is a key and the rows are no tree; or if a third
    among the columns that were `read` shares more of them.
    """
    assert network.edges is not None
    assert network.labels is not None
    first = np.bincount(network.edges[:, 0], minlength=network.sites)
    second = network.degrees - first
    rows, shared = len(network.edges), np.count_nonzero(first * second)
    if network.labels.dtype == object:
        least = _LEAST_SHARE * has_choice * min(np.count_nonzero(first), np.count_nonzero(second))
        unlike = len({bool(NUMBER.fullmatch(sheet.first[at])) for at in chosen}) == 2
        doubtful = shared <= least and (rows >= _LEAST_ROWS or unlike or has_choice)
    else:
        keys = [first.max() == 1, second.max() == 1]
        keyed = any(keys) and not _newer_to_older(network.edges, keys)
        apart = not shared and rows >= _LEAST_ROWS and np.count_nonzero(np.diff(first > 0)) == 1
        is_tree = rows + 1 == network.sites and not (network.unused_labels or network.loops)
        ends = (
            network.labels[network.edges].T
            if read[2:] and object in (read[0].dtype, read[1].dtype)
            else read
        )
        rivals = (_is_rival(ends[0], ends[1], third, network.sites) for third in read[2:])
        doubtful = ((keyed or apart) and not is_tree) or any(rivals)
    if doubtful:
        raise ModelError(
            f"columns {chosen[0]} and {chosen[1]} may not hold labels of the same sites: "
            f"{sheet.opening()}; {_CHOOSE if has_choice else _SAY_KIND}"
        )


def _newer_to_older(edges: NDArray[np.int32], keys: list[Any]) -> bool:
    """Whether each row links a site that is listed once to one with a lower label."""
    newer, older = edges.T if keys[0] else edges.T[::-1]
    initial = (newer == 0) & (older == 1)  # often written the other way round
    loop = (older == newer) & (4 * older.max() > newer.max())  # degrees would all be small
    return not all(keys) and bool(((older < newer) | initial | loop).all())


def _is_rival(first: NDArray[Any], second: NDArray[Any], third: NDArray[Any], sites: int) -> bool:
    """Whether a third column shares more numbers with one of the two than they do themselves."""
    if third.dtype == object or third.min() > max(first.max(), second.max()):
        return False
    if np.array_equal(first, third):
        return False
    starts_with_time, ends_with_time = (
        _is_time(first, second, third),
        _is_time(third, first, second),
    )
    one_a_site = ends_with_time and not starts_with_time
    if one_a_site and (counts_rows(third) or len(_distinct(third)) < _MARGIN * sites):
        return False
    a, b, c = ((column, _distinct(column)) for column in (first, second, third))
    own, last, outer = _shared(*a, *b), _shared(*b, *c), _shared(*a, *c)
    if ends_with_time:
        return bool((last > _MARGIN * own).all() or (outer > _MARGIN * own).all())
    return bool(max(last[0], outer[0]) > (0.5 if starts_with_time else _MARGIN) * own[0])


def _is_time(column: NDArray[Any], *ends: NDArray[Any]) -> bool:
    """Whether a column is sorted, or rises with the newer of two ends, as a time does."""
    step = max(len(column) // _SAMPLE, 1)
    column, newer = column[::step], np.maximum(*(end[::step] for end in ends))
    orders = column, column[::-1], column[np.lexsort((column, newer))]
    return column.min() < column.max() and any((np.diff(order) >= 0).all() for order in orders)


def _shared(first: Any, its: NDArray[Any], second: Any, others: NDArray[Any]) -> NDArray[Any]:
    """Return the number and the share of labels in both columns; none if one fixes the other."""
    both = np.count_nonzero(np.isin(others, its, assume_unique=True))
    if abs(len(its) - len(others)) < 3:
        both *= len(_distinct(first + second * np.pi)) > len(its) + 2  # the distinct rows
    return np.array([both, both / (len(its) + len(others) - both)])


def _distinct(numbers: NDArray[Any]) -> NDArray[Any]:
    rising = np.sort(numbers)  # several times as fast as numpy.unique
    distinct: NDArray[Any] = rising[np.r_[True, rising[1:] != rising[:-1]]]
    return distinct


def wide_table(sheet: Sheet, rows: int) -> None:
    """Ask about a table that is as wide as it is long."""
    width = len(sheet.filled)
    if width >= rows and (rows > 2 or width > 4):
        raise ModelError(
            f"with {rows:,} rows of {width:,} cells this looks like an adjacency matrix, or a "
            "table on its side; write one link a line, or give a matrix as Matrix Market or as a "
            "scipy.sparse array; if two columns do hold links, name them with columns= (--columns)"
        )


def no_site_mark(sheet: Sheet, network: Network) -> None:
    """Ask about −1 as the only negative label."""
    assert network.labels is not None
    if network.labels.dtype != object and network.labels[0] == -1:
        raise ModelError(
            f"{_where(sheet, network, [0])} has -1, the only negative label; if it marks a site "
            f"without links, remove such rows and give sites={network.sites - 1} (--sites); "
            "if it is a site, rename it"
        )


def other_rows(sheet: Sheet, network: Network) -> None:
    """Ask about a total or a comment among text labels, which looks like one more link."""
    assert network.edges is not None
    assert network.labels is not None
    if network.labels.dtype != object:
        return
    labels = network.labels.tolist()
    last = network.edges[-1, 0]
    if network.degrees[last] == 1 and _TOTAL.fullmatch(labels[last]):
        raise ModelError(
            f"{sheet.where(len(network.edges) - 1)} may be a total; remove it, "
            'or give kind="links" (--kind) if it is a link'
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
            "a comment its own line that starts with '# ', or give kind=\"links\" (--kind)"
        )


def _where(sheet: Sheet, network: Network, sites: list[int]) -> str:
    assert network.edges is not None
    return sheet.where(int(np.isin(network.edges, sites).any(axis=1).argmax()))


def sizes_row(sheet: Sheet, edges: Integers, labels: NDArray[Any], kind: str | None) -> int | None:
    """Return the number of sites, if the first row counts the sites and links of the others."""
    if labels.dtype == object or len(edges) < _LEAST_ROWS or labels[edges[0, 1]] != len(edges) - 1:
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
    alone = network.degrees[first] == 1
    if labels.dtype == object:
        if alone.all():
            raise ModelError(
                f"{sheet.where(0)} may be a header or a link, since no other row has its labels; "
                "give a header's names as columns= (--columns), or put a line with "
                '"source" and "target" above a link'
            )
    elif kind is None and network.sites >= _LEAST_ROWS:
        if sheet.first[:2] == ("0", "1") and any(mark in sheet.where(0)[7:-1] for mark in ",;"):
            twice = (np.sort(rest) == first).all(axis=1).sum() == 1 == network.repeated
            if twice or np.flatnonzero(network.degrees == 1).tolist() == [first[0]]:
                raise _header_or_data(sheet, "pandas' header, which header=False omits", "links")
        if sheet.first[1:3] == (sheet.first[0], str(len(rest))):
            raise _header_or_data(sheet, "the size of a matrix", "links")
        counts_sites = labels[0] == 0 and labels[first[0]] == network.sites - 1 and alone[0]
        if counts_sites and first[0] == network.sites - 1 != rest[0, 0] + 1:  # unless newest first
            raise _header_or_data(sheet, "the number of sites", "links")


def first_degree(sheet: Sheet, degrees: Integers) -> None:
    """Ask about a first degree that is unlike the others."""
    if len(degrees) >= _LEAST_ROWS:
        if degrees[0] == len(degrees) - 1:
            raise _header_or_data(sheet, "the number of sites", "degrees")
        if sheet.first[0] == "0" and degrees[1:].all():
            raise _header_or_data(sheet, "pandas' header, which header=False omits", "degrees")


def _header_or_data(sheet: Sheet, header: str, kind: str) -> ModelError:
    return ModelError(
        f"{sheet.where(0)} may be data or {header}; start it with '# ', "
        f'or give kind="{kind}" (--kind) if it is data'
    )
