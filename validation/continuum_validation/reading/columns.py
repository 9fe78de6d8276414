"""What one or two columns of values mean: links, degrees or a histogram of degrees."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import Integers, one_of, shown, whole_number
from continuum.support.errors import ModelError
from continuum_validation.reading.building import check_size, of_degrees, of_links
from continuum_validation.sampling.network import Network

KINDS = ("links", "degrees", "histogram")
Columns = tuple[str | int, ...]


def checked_columns(columns: Any) -> Columns | None:
    """Return the argument `columns` as one or two names or positions."""
    if columns is None:
        return None
    given = tuple(columns) if isinstance(columns, list | tuple) else (columns,)
    if not 1 <= len(given) <= 2:
        raise ModelError(f"columns must be one or two names or positions, not {shown(columns)}")
    return tuple(c if isinstance(c, str) else whole_number("columns", c) for c in given)


def positions(columns: Columns, names: Sequence[str], width: int) -> tuple[int, ...]:
    """Return where the chosen columns are in a table with this header."""
    return tuple(
        names.index(one_of("column", column, names))
        if isinstance(column, str)
        else whole_number("columns", column, high=width - 1)
        for column in columns
    )


def interpret(table: NDArray[Any], kind: str | None, sites: int | None) -> Network:
    """Return the network in a table of one or two columns, of numbers or of labels."""
    if table.shape[1] == 1:
        if kind == "links":
            raise ModelError("links need two columns, and the data have one")
        if kind == "histogram":
            return _histogram(np.arange(len(table)), table[:, 0], sites)
        return of_degrees(_whole("degree", table[:, 0]))
    first, second = table.T
    if kind == "histogram":
        return _histogram(_whole("degree", first), second, sites)
    if kind == "degrees":
        labels = first if table.dtype.kind == "O" else _whole("label", first)
        if len(set(labels.tolist())) < len(labels):
            raise ModelError("the first column names a site twice, so this is no list of degrees")
        return of_degrees(_whole("degree", second), labels)
    if kind is None and _may_be_degrees(table):
        raise ModelError(
            "two columns like these can be links, a histogram (degree, count) or a list of degrees "
            '(site, degree); say which with kind="links", "histogram" or "degrees" '
            "(--kind on the command line)"
        )
    return of_links(table if table.dtype.kind == "O" else _whole("label", table))


def is_number(cell: Any) -> bool:
    """Whether a cell holds a finite number, as a number or as text."""
    try:
        return bool(abs(float(cell)) < np.inf) and "_" not in str(cell)
    except (TypeError, ValueError, OverflowError):
        return False


def _numbers(name: str, values: NDArray[Any]) -> NDArray[Any]:
    if values.dtype.kind == "O" or not np.isfinite(values).all():
        for row, value in enumerate(values.ravel().tolist()):
            if not is_number(value):
                row //= values.size // len(values)
                raise ModelError(f"the {name} {shown(value)} in row {row + 1} is not a number")
    return values.astype(float) if values.dtype.kind == "O" else values


def _whole(name: str, values: NDArray[Any]) -> Integers:
    numbers = _numbers(name, values)
    if numbers.dtype.kind == "f":
        faults = np.argwhere((numbers != np.floor(numbers)) | (np.abs(numbers) > 2**53))
        if faults.size:
            raise ModelError(
                f"the {name} {shown(numbers[tuple(faults[0])])} in row {faults[0, 0] + 1} of the "
                "data is not a whole number up to 2**53; write it without decimals or separators"
            )
    return numbers.astype(np.int64, copy=False)


def _histogram(degrees: Integers, heights: NDArray[Any], sites: int | None) -> Network:
    values, listings = np.unique(degrees, return_counts=True)
    if listings.max() > 1:
        raise ModelError(
            f"the histogram lists degree {values[listings.argmax()]} more than once; "
            "it needs the degree first and the count second"
        )
    heights = _numbers("count", heights)
    if heights.min() < 0:
        raise ModelError(f"a count cannot be negative, and one is {heights.min():g}")
    if 0 < heights.max() < 1:
        if sites is None:
            raise ModelError("the histogram holds shares, not counts; give the total as sites=")
        counts = np.rint(heights * sites)
        if np.abs(counts - heights * sites).max() > 0.1 or counts.sum() > sites:
            raise ModelError(f"the shares are not whole counts out of sites={sites}; give counts")
        heights = counts
    counts = _whole("count", heights)
    check_size(counts.sum(dtype=float))
    network = replace(of_degrees(np.repeat(degrees, counts)), source="histogram")
    return network.noting("read as a histogram")


def _may_be_degrees(table: NDArray[Any]) -> bool:
    """Whether one column could be keys, and the other their counts or degrees."""
    first, second = table.T
    if table.dtype.kind == "O":
        return all(map(is_number, second)) and not any(map(is_number, first))
    first_repeats, second_repeats = (not np.diff(np.sort(column)).all() for column in table.T)
    if first_repeats and second_repeats:
        return False
    older, newer = (first, second) if first_repeats else (second, first)
    initial = (newer == table.min()) & (older == newer + 1)  # often written the other way round
    if (first_repeats or second_repeats) and ((older < newer) | initial).all():
        return False  # each row links a newer site to an older one
    labels = np.unique(table)
    is_tree = len(labels) == len(table) + 1 == labels[-1] - labels[0] + 1
    return not (is_tree and (first != second).all())
