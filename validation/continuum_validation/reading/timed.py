"""Links with their times: which columns hold them, and what a cell of time means."""

import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import shown
from continuum.support.errors import ModelError
from continuum.support.files import as_path
from continuum_validation.reading.building import check_size
from continuum_validation.reading.delimited import read_sheet
from continuum_validation.reading.files import file_text
from continuum_validation.reading.graph_files import DYNAMIC, graph_format
from continuum_validation.reading.graphs import is_graph
from continuum_validation.reading.headers import role
from continuum_validation.reading.labels import numbered_sites
from continuum_validation.reading.sheets import LEAST_ROWS, Columns, Sheet, checked_columns
from continuum_validation.reading.sources import as_sheet
from continuum_validation.reading.tables import choose_columns
from continuum_validation.reading.times import as_times, is_date, time_columns

_KONECT = re.compile(r"\A\s*%\s*a?sym\s+\w+")
_CHOOSE = "give columns= (--columns) as the two ends and the time, counting from 0"


class TimedLinks(NamedTuple):
    """The rows of a table. Labels rise, so that the order of the rows does not number the sites."""

    edges: NDArray[np.int32]
    labels: NDArray[Any]
    times: NDArray[Any] | None
    removals: NDArray[np.bool_] | None
    notes: tuple[str, ...]


def read_timed(data: Any, columns: Any) -> TimedLinks:
    """Return the links in a table, with their times and removals if it has them."""
    columns = checked_columns(columns, most=4)
    if len(columns) == 1:
        raise ModelError(f"a link has two ends; {_CHOOSE}")
    sheet, konect, dynamic = _sheet(data, columns)
    if columns:
        chosen = [sheet.position(column) for column in columns]
        if len(set(chosen)) < len(chosen):
            raise ModelError(f"columns names a column twice: {shown(columns)}")
    else:
        chosen = _guessed(sheet, konect)
    others = [at for at in sheet.filled if at not in chosen]
    signs = chosen[3:] or [at for at in others[:1] if sheet.first[at].strip() in ("1", "+1", "-1")]
    first, second, *rest = sheet.read([*chosen[:3], *signs])
    sites, labels, notes = numbered_sites(sheet, first, second)
    check_size(len(labels), len(sites))
    edges = sites.astype(np.int32)
    if labels.dtype != object and labels[0] == -1:
        raise ModelError(
            f"{sheet.where(int(edges.min(axis=1).argmin()))} has -1, the only negative label; if "
            "it marks a site without links, remove such rows, and if it is a site, rename it"
        )
    if labels.dtype == object:
        order = np.argsort(labels)
        edges, labels = np.argsort(order).astype(np.int32)[edges], labels[order]
    times = as_times(sheet, chosen[2], rest[0]) if chosen[2:] else None
    if not columns:
        _require_links(sheet, chosen, edges)
    removals = None
    if chosen[3:] or (signs and dynamic):
        values = sheet.numbers("change", rest[-1])
        sheet.require(abs(values) == 1, "change", rest[-1], "+1 or -1")
        removals = values < 0
    elif signs and _only_removes(edges, rest[-1]):
        removals = rest[-1] < 0
    notes += (
        f"took the times from column {chosen[2]}" if chosen[2:] else "took the rows to be in order",
    ) * (not columns)
    if removals is not None and removals.any():
        notes += (f"took -1 in column {signs[0]} for a removal",)
    return TimedLinks(edges, labels, times, removals, sheet.notes + notes)


def _sheet(data: Any, columns: Columns) -> tuple[Sheet, bool, bool]:
    """Return the table, and whether it is one of KONECT's, and one that has removals."""
    if isinstance(data, str | os.PathLike):
        path = as_path(data)
        text = file_text(path)
        dynamic = re.match(DYNAMIC, text, re.IGNORECASE)
        if not graph_format(text[dynamic.end() :] if dynamic else text, path.name, "links"):
            return read_sheet(text, columns), bool(_KONECT.match(text)), bool(dynamic)
    elif not is_graph(data):
        return as_sheet(data, "links", columns or (0, 1))[0], False, False
    raise ModelError(
        "a history is a table with one row for each link, and this is a graph; write its links "
        "with their times, as networkx.to_pandas_edgelist does"
    )


def _guessed(sheet: Sheet, konect: bool) -> list[int]:
    """Return the columns of the ends and, if there is one, of the time."""
    _, ends, _ = choose_columns(sheet, "links", ())
    if konect:  # its third column is a weight
        return [*ends, *sheet.filled[3:4]]
    dated = [at for at in sheet.filled if role(_name(sheet, at)) == "time" or is_date(sheet, at)]
    if set(dated) & set(ends):
        ends = tuple(at for at in sheet.filled if at not in dated and _name(sheet, at) != "")[:2]
    others = [at for at in sheet.filled if at not in ends and _name(sheet, at) != ""]
    found = time_columns(sheet, others) or time_columns(sheet, others, lenient=True)
    emptied = any(role(name) == "time" for name in sheet.names)
    if len(ends) == 2 and (len(found) == 1 or not (others or emptied)):
        return [*ends, *found]
    cause = "no column looks like times" if not found else f"columns {found} all look like times"
    raise ModelError(
        f"{cause}, and {sheet.opening()}; {_CHOOSE}, or as the two ends alone if the rows are in "
        "order of time"
    )


def _name(sheet: Sheet, at: int) -> str:
    return sheet.names[at] if sheet.names else "?"


def _require_links(sheet: Sheet, chosen: Sequence[int], edges: NDArray[np.int32]) -> None:
    """Ask, unless the two columns hold labels of the same sites, and of different ones in a row."""
    first, second = (np.bincount(ends, minlength=edges.max() + 1) > 0 for ends in edges.T)
    apart = np.count_nonzero(first & second) < 0.1 * min(first.sum(), second.sum())
    alike = 2 * np.count_nonzero(edges[:, 0] == edges[:, 1]) > len(edges)
    named = [role(_name(sheet, at)) for at in chosen[:2]] == ["source", "target"]
    if len(edges) >= LEAST_ROWS and (apart or alike) and not named:
        raise ModelError(
            f"columns {chosen[0]} and {chosen[1]} may not hold labels of the same sites: "
            f"{sheet.opening()}; {_CHOOSE}"
        )


def _only_removes(edges: NDArray[np.int32], signs: NDArray[Any]) -> bool:
    """Whether a column of ±1 never takes more links from a pair than it gives; a rating would."""
    if signs.dtype == object or not (abs(signs) == 1).all() or signs.min() > 0:
        return False
    _, pairs = np.unique(np.sort(edges).view(np.int64), return_inverse=True)
    return bool(np.bincount(pairs.ravel(), signs).min() >= 0)
