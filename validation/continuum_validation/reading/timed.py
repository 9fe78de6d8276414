"""Links with their times: which columns hold them, and what a cell of time means."""

import os
import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import shown
from continuum.support.errors import ModelError
from continuum.support.files import as_path
from continuum_validation.reading import doubts
from continuum_validation.reading.building import check_size
from continuum_validation.reading.completing import BOTH_WAYS, mirrored_rows
from continuum_validation.reading.delimited import read_sheet
from continuum_validation.reading.directions import as_commented, as_listed
from continuum_validation.reading.files import file_text
from continuum_validation.reading.graph_files import DYNAMIC, graph_format
from continuum_validation.reading.graphs import is_graph
from continuum_validation.reading.headers import role
from continuum_validation.reading.labels import pair_keys
from continuum_validation.reading.sheets import LEAST_ROWS, NUMBER, Columns, Sheet, checked_columns
from continuum_validation.reading.sources import as_sheet, view_name
from continuum_validation.reading.stamp import Stamp
from continuum_validation.reading.tables import choose_columns, listed_links
from continuum_validation.reading.times import as_times, is_date, time_columns
from continuum_validation.sampling.network import Network

_KONECT = re.compile(r"\s*%\s*a?sym\s+\w+")
_CHOOSE = "give columns= (--columns) as the two ends and the time, counting from 0"
_IN_ORDER = "or as the two ends alone if the rows are in order of time"
_FORMS = "a path, or an array or a frame with one row for each link"


class TimedLinks(NamedTuple):
    """The rows of a table. Labels rise, so that the order of the rows does not number the sites."""

    edges: NDArray[np.int32]
    labels: NDArray[Any]
    times: NDArray[Any] | None
    removals: NDArray[np.bool_]
    notes: tuple[str, ...]


def read_timed(data: Any, columns: Any, directed: bool) -> TimedLinks:
    """Return the links in a table, with their times and removals if it has them."""
    columns = checked_columns(columns, most=4)
    if len(columns) == 1:
        raise ModelError(f"a link has two ends; {_CHOOSE}")
    sheet, text = _sheet(data, columns)
    sheet = replace(sheet, of_history=True)
    if columns:
        chosen = list(choose_columns(sheet, "links", columns)[1])
    else:
        chosen = _guessed(sheet, bool(_KONECT.match(text)))
    if not chosen[2:] and not columns and (view_name(data) or (text and "{" in sheet.where(0))):
        raise ModelError(
            "networkx does not list links in order of time; give the times a column, as in "
            f"graph.edges(data='time') or write_edgelist(..., data=['time']), and {_CHOOSE}"
        )
    sheet.read(chosen)  # in one pass over a text
    network, skipped = _links(sheet, text, chosen, bool(columns), directed)
    edges, labels, notes = network.edges, network.labels, sheet.notes + network.notes
    assert edges is not None
    assert labels is not None
    check_size(len(labels), len(edges))
    if labels.dtype == object:
        order = np.array(sorted(range(len(labels)), key=labels.tolist().__getitem__))
        edges, labels = np.argsort(order).astype(np.int32)[edges], labels[order]
    times, removals = None, np.zeros(len(edges), bool)
    if chosen[2:]:
        times = as_times(sheet, chosen[2])[skipped:]
    if not columns:
        order_of_time = f"the times from column {chosen[2]}" if chosen[2:] else ""
        notes += (f"took {order_of_time or 'the rows to be in order'}",)
    others = (at for at in sheet.filled if at not in chosen)
    if (at := next(iter(chosen[3:] or others), None)) is not None:
        is_stated = bool(chosen[3:] or re.match(DYNAMIC, text, re.IGNORECASE))
        if is_stated or sheet.first[at].strip() in ("1", "+1", "-1"):
            removals = _removals(sheet, at, edges, is_stated, skipped)
            notes += (f"took -1 in column {at} for a removal",) * bool(removals.any())
    if (copies := mirrored_rows(edges, times)) is not None:
        network, notes = replace(network, directed=False), (*notes, BOTH_WAYS)
        edges, removals = edges[~copies], removals[~copies]
        times = None if times is None else times[~copies]
    if directed and not network.directed:
        raise ModelError(
            f"the links of the data have no directions ({'; '.join(notes)}); read them without "
            "directed=True (--directed), for a model that has none"
        )
    return TimedLinks(edges, labels, times, removals, notes)


def _sheet(data: Any, columns: Columns) -> tuple[Sheet, str]:
    """Return the table, and its text if it is in a file."""
    if isinstance(data, str | os.PathLike):
        path = as_path(data)
        text = file_text(path)
        dynamic = re.match(DYNAMIC, text, re.IGNORECASE)
        if not graph_format(text[dynamic.end() :] if dynamic else text, path.name, "links"):
            return read_sheet(text, columns), text
    elif isinstance(data, list | tuple) and any(isinstance(x, str | os.PathLike) for x in data[:1]):
        raise ModelError(f"a history is one table, not {shown(data)}; give one file at a time")
    elif not is_graph(data):
        rows = list(data) if view_name(data) else data
        return as_sheet(rows, "links", columns or (0, 1), _FORMS)[0], ""
    raise ModelError(
        "a history is a table with one row for each link, and this is a graph; write its links "
        "with their times, as networkx.to_pandas_edgelist does"
    )


def _links(
    sheet: Sheet, text: str, chosen: list[int], by_user: bool, directed: bool
) -> tuple[Network, int]:
    """Read the two ends with the doubts of any list of links, unless they are named."""
    stamp, ends, timed = Stamp.find(text), tuple(chosen[:2]), bool(chosen[2:])
    if stamp and not by_user:
        raise ModelError(
            "it is a saved network, which does not say when each link was made; take "
            "sample(model, t, record=True).history, or give columns=(0, 1) (--columns 0,1) if its "
            "rows are in order of time"
        )
    named = [role(_name(sheet, at)) for at in ends] == ["source", "target"]
    stated = by_user or named or bool(_KONECT.match(text))
    rest = tuple(at for at in sheet.beside_index if at not in ends)
    stated = stated or max(sheet.least_rows, len(sheet.filled)) < LEAST_ROWS
    headless = bool(text) and not (sheet.names or by_user)
    headless = headless and (not timed or bool(NUMBER.fullmatch(sheet.first[ends[0]])))
    kind, rest = ("links", ()) if stated else (None, rest)
    network, skipped = listed_links(sheet, ends, rest, kind, headless)
    if text and not by_user:
        doubts.other_rows(sheet, network, timed)
    if directed:
        network = as_commented(as_listed(network, sheet, skipped, by_user), text)
    if stamp:
        stamp.restore(network.edges)
        network = replace(network, directed=stamp.directed)
    return network, skipped


def _guessed(sheet: Sheet, konect: bool) -> list[int]:
    """Return the columns of the ends and, if there is one, of the time."""
    _, ends, _ = choose_columns(sheet, "links", ())
    if not sheet.names:
        doubts.wide_table(sheet, sheet.least_rows)
    if konect:  # its third column is a weight
        if not sheet.filled[3:]:
            raise ModelError(
                f"KONECT's times are in column 3, which it lacks; {_CHOOSE}, {_IN_ORDER}"
            )
        return [*ends, sheet.filled[3]]
    dated = [at for at in sheet.filled if role(_name(sheet, at)) == "time" or is_date(sheet, at)]
    if set(dated) & set(ends):
        ends = tuple(at for at in sheet.beside_index if at not in dated)[:2]
    others = [at for at in sheet.beside_index if at not in ends]
    found = time_columns(sheet, others) or time_columns(sheet, others, lenient=True)
    emptied = any(role(name) == "time" for name in sheet.names)
    if len(ends) == 2 and (len(found) == 1 or not (others or emptied)):
        return [*ends, *found]
    cause = f"columns {sorted({*found, *dated})} all look" if found else "no column looks"
    raise ModelError(f"{cause} like times, and {sheet.opening()}; {_CHOOSE}, {_IN_ORDER}")


def _name(sheet: Sheet, at: int) -> str:
    return sheet.names[at] if sheet.names else ""


def _removals(
    sheet: Sheet, at: int, edges: NDArray[np.int32], is_stated: bool, skipped: int
) -> NDArray[np.bool_]:
    """Return the rows that have −1 in a column, if it is stated or seen to hold the changes."""
    (signs,) = sheet.read([at])
    if is_stated:
        values = sheet.numbers("change", signs)
        sheet.require(abs(values) == 1, "change", signs, "+1 or -1")
        return values[skipped:] < 0
    signs = signs[skipped:]
    if signs.dtype.kind in "if" and (abs(signs) == 1).all() and signs.min() < 0:
        _, pairs = np.unique(pair_keys(edges, directed=False), return_inverse=True)
        if np.bincount(pairs, signs).min() >= 0:  # ratings would take more than they give
            return signs < 0
    return np.zeros(len(edges), bool)
