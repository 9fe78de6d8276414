"""Columns of times: numbers, or dates as ISO 8601 writes them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from continuum.support.errors import ModelError
from continuum_validation.reading.headers import role
from continuum_validation.reading.sheets import NUMBER, Sheet

_DAY = re.compile(r"\d{4}(-\d\d|([-/.])\d\d?\2\d\d?|/\d\d)")
_DATE = re.compile(_DAY.pattern + r"([T ]\d.*)?")
_CLOCK = re.compile(r"\d\d?:\d\d.*")
_AFTER_CLOCK = re.compile(r"[-+]\d\d:?(00|30|45)|[AP]M", re.IGNORECASE)
_PLAIN_DATES = re.compile(r"(\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?+)?+Z?+)?+\n)++", re.ASCII)
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d\S*")
_ONE_DIGIT = re.compile(r"(?<![\d.])\d(?!\d)")
_EPOCHS = datetime(1970, 1, 1, tzinfo=UTC), datetime(1970, 1, 1)
_TICK = timedelta(microseconds=1)
_MISSING = np.iinfo(np.int64).min  # NumPy's NaT
_YEARS, _LEAST_SECONDS = (1600, 2200), 1e7
_MOST_COLUMNS = 6


def as_date(cell: object) -> np.datetime64:
    """Return a date or its text as an instant, in UTC unless it has a zone; or else NaT."""
    return np.datetime64(_microseconds(cell), "us")


def _microseconds(cell: object) -> int:
    if isinstance(cell, np.datetime64):
        return int(cell.astype("datetime64[us]").astype(np.int64))
    if isinstance(cell, date):
        cell = cell.isoformat()
    if not isinstance(cell, str) or not _DATE.fullmatch(text := cell.strip().removesuffix(" UTC")):
        return _MISSING
    if not _ISO.fullmatch(text):
        day, _, clock = text.replace("T", " ").partition(" ")
        day = re.sub("[/.]", "-", day) + "-01" * (len(text) == 7)
        text = _ONE_DIGIT.sub(r"0\g<0>", f"{day} {clock.replace(' ', '')}".strip())
    try:
        instant = datetime.fromisoformat(text)
    except ValueError:
        return _MISSING
    return (instant - _EPOCHS[instant.tzinfo is None]) // _TICK


def is_date(sheet: Sheet, at: int) -> bool:
    """Whether a column starts with a date."""
    return bool(_DATE.fullmatch(sheet.first[at].strip()))


def as_times(sheet: Sheet, at: int) -> NDArray[Any]:
    """Return the cells of a column as numbers or as instants."""
    (cells,) = sheet.read([at])
    if cells.dtype.kind == "M":
        times = cells
    elif cells.dtype == object and not NUMBER.fullmatch(sheet.first[at].strip()):
        for part in sheet.read(_rest_of_date(sheet, at)):
            text = np.strings.mod("%+05d", part) if part.dtype.kind in "if" else part.astype(str)
            cells = cells + " " + text.astype(object)
        times = _instants(cells.tolist())
    else:
        numbers = sheet.numbers("time", cells)
        if cells.dtype == object:
            with suppress(ValueError, OverflowError):  # a float would round nanoseconds
                return np.array([int(str(cell)) for cell in cells], np.int64)
        return numbers
    wanted = "a number or a date that starts with its year and has a 24-hour clock, as 2004-04-15 "
    sheet.require(~np.isnat(times), "time", cells, wanted + "or 2004-04-15T14:56")
    return times


def _instants(cells: list[Any]) -> NDArray[np.datetime64]:
    with suppress(TypeError, ValueError):  # NumPy is quick, but it would also read "now" or "7"
        if _PLAIN_DATES.fullmatch(text := "\n".join([*cells, ""])):
            return np.array(text.replace("Z", "").split("\n", len(cells))[:-1], "datetime64[us]")
    known = {text: _microseconds(text) for text in {c for c in cells if isinstance(c, str)}}
    ticks = (known[cell] if isinstance(cell, str) else _microseconds(cell) for cell in cells)
    return np.fromiter(ticks, np.int64, len(cells)).view("datetime64[us]")


def _rest_of_date(sheet: Sheet, at: int) -> list[int]:
    """Return the columns of a clock and its zone, where a separator has split them from a day."""
    day, clock, after = (*sheet.first[at : at + 3], "", "")[:3]
    named_otherwise = any(name and role(name) != "time" for name in sheet.names[at + 1 : at + 2])
    if named_otherwise or not (_DAY.fullmatch(day) and _CLOCK.fullmatch(clock)):
        return []
    return [at + 1, at + 2] if _AFTER_CLOCK.fullmatch(after) else [at + 1]


def unused_times(sheet: Sheet, ends: Sequence[int]) -> tuple[str, ...]:
    """Return a note on how to use a column that looks like times, if there is one."""
    others = [at for at in sheet.beside_index if at not in ends]
    with suppress(ModelError):
        for at in time_columns(sheet, others):
            columns = ",".join(map(str, (*ends, at)))
            return (
                f"column {at} looks like times, which tell far more than the last network does: "
                f"use them with columns=({columns.replace(',', ', ')}) (--columns {columns})",
            )
    return ()


def time_columns(sheet: Sheet, columns: Sequence[int], lenient: bool = False) -> list[int]:
    """Return those of some columns that look most like times.

    A name tells best; then dates; then numbers that are years or seconds, or that only rise or only
    fall. Being `lenient`, any numbers will do that are not few and small, as weights are.
    """
    names = sheet.names or ("",) * len(sheet.first)
    named = [at for at in columns if role(names[at]) == "time"]
    if named[1:] and named[1:] == _rest_of_date(sheet, named[0])[:1]:
        return named[:1]
    if found := named or [at for at in columns if is_date(sheet, at)]:
        return found
    numeric = [at for at in columns if NUMBER.fullmatch(sheet.first[at].strip())]
    numeric = [at for at in numeric if role(names[at]) not in ("weight", "site")][:_MOST_COLUMNS]
    for at, cells in zip(numeric, sheet.read(numeric) if numeric else (), strict=True):
        values = cells
        if cells.dtype == object:  # a damaged cell is reported once the column is read as times
            values = np.array([float(c) for c in map(str, cells) if NUMBER.fullmatch(c.strip())])
        low, high = np.nanmin(values), np.nanmax(values)
        on_calendar = low >= _LEAST_SECONDS or _YEARS[0] <= low <= high <= _YEARS[1]
        in_order = (values[1:] >= values[:-1]).all() or (values[1:] <= values[:-1]).all()
        varied = lenient and low >= 0 and len(np.unique(values[:10_000])) > 12
        varied = varied and 5 * np.count_nonzero(values == low) < len(values)
        if (cells != cells[0]).any() and (
            on_calendar or varied or (in_order and (lenient or high - low > 2))
        ):
            found.append(at)
    return found
