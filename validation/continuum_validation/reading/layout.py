"""The layout of a text table, worked out from its first rows: separator, header and columns."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from statistics import mode

from continuum.support.arguments import shown
from continuum.support.errors import ModelError
from continuum_validation.reading.columns import Columns, is_number, positions

SAMPLE_ROWS = 200
MISSING = frozenset(["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "inf", "NULL", "null", "None"])
_SEPARATORS = ("\t", ";", ",", "|", " ")
# A spreadsheet's error values, such as #N/A and #REF!, are damaged cells and not comments.
_COMMENT = re.compile(r"""[\s,;"']*(#(?!N/A|NAME\?|[A-Z/0]+!)|%|//)""")
_WORD = re.compile(r"\w")
_BLANK = re.compile(r"""[\s,;|"'`=+:\x1a-]*$""")
# A comment after the values, networkx's attributes, and the brackets of a printed tuple or list.
_DECORATION = re.compile(r"\s+#\s.*$|\s\{.*\}\s*$")
_BRACKETED = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]],?\s*$")

_SITE = "(node|vertex|site|id|label|name|nodeid)"
_ROLES = {
    "source": rf"(source|src|from|tail|start|{_SITE}from){_SITE}?|({_SITE}|v|n|end)[1aiu]|u|i",
    "target": rf"(target|tgt|dst|dest|destination|to|head|end|{_SITE}to){_SITE}?"
    rf"|({_SITE}|v|n|end)[2bjv]|v|j",
    "site": rf"{_SITE}{{1,2}}",
    "degree": rf"{_SITE}?(k|deg|degrees?)k?",
    "count": r"counts?|n|nk|pk?|freq|frequency|number|probability|share|fraction"
    r"|(n|num|numberof)?(nodes|sites|vertices)",
}


@dataclass(frozen=True)
class Layout:
    """Where the values of a table are."""

    separator: str
    columns: tuple[int, ...]
    first_line: int
    numeric: bool
    header: tuple[str, ...]
    kind: str | None
    notes: tuple[str, ...]


def rows_of(lines: Iterable[str], start: int = 0) -> Iterator[tuple[int, str]]:
    """Yield the position and the text of each line that holds values."""
    for position, line in enumerate(lines, start):
        if not _BLANK.match(line) and not _COMMENT.match(line):
            if "#" in line or "{" in line:
                line = _DECORATION.sub("", line)
            bracketed = _BRACKETED.match(line)
            yield position, bracketed[1] if bracketed else line


def split(line: str, separator: str) -> list[str]:
    """Return the cells of a line. The separator " " stands for any run of white space."""
    if '"' not in line:
        return line.split() if separator == " " else [c.strip() for c in line.split(separator)]
    if separator == " ":
        line = " ".join(line.split())
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise ModelError(f"cannot split the line {shown(line)}: {error}") from None
    return [cell.strip() for cell in cells]


def find_layout(lines: list[str], kind: str | None, chosen: Columns | None = None) -> Layout:
    """Return the layout of the table that starts with these lines."""
    sample = dict(islice(rows_of(lines), SAMPLE_ROWS))
    separator = max(_SEPARATORS, key=lambda mark: _merit(list(sample.values()), mark))
    rows = {position: split(line, separator) for position, line in sample.items()}
    body = list(rows.values())[len(rows) // 2 :]  # safely below any title
    width = mode(map(len, body)) if body else 0
    filled = [c for c in range(width) if any(_WORD.search("".join(r[c : c + 1])) for r in body)]
    if not filled:
        raise ModelError("there are no rows of data")
    header_line, header = _header(lines, rows, separator, width)
    named_kind, columns = _named_columns(header, kind)
    if chosen:
        if not header and any(isinstance(column, str) for column in chosen):
            header_line, cells = next(iter(rows.items()))
            header = tuple(cells)
        columns = positions(chosen, header, width)
        named_kind = kind = kind or ("links" if columns[1:] else "degrees")
    elif not columns:  # a header without known names is a data frame's, above its index
        indexed = header and filled[1:] and (filled[2:] or (kind is None and _numbered(body)))
        columns = tuple(filled[1:3] if indexed else filled[:2])
    elif kind is None and columns == (0,) and filled[1:] and _distinct(body):
        named_kind, columns = None, tuple(filled[:2])  # perhaps degrees beside their counts
    numeric = 2 * sum(all(_numeric_cells(row, columns)) for row in body) > len(body)
    below = {position: row for position, row in rows.items() if position > header_line}
    if not below:
        raise ModelError("there is a header, but no rows of data")
    first_line = _first_numbers(lines, below, columns, width, header) if numeric else min(below)
    if not header and kind is None:
        _refuse_other_tables([row for at, row in rows.items() if at >= first_line])
    skipped = [position for position in rows if position < first_line]
    if skipped and named_kind is None and len(columns) == 1:
        _refuse_lost_column(skipped[-1], lines[skipped[-1]])
    notes = [f"skipped line {at + 1}, {shown(lines[at].strip())}" for at in skipped[:3]]
    if len(skipped) > 3:
        notes.append(f"skipped {len(skipped) - 3} more lines above the data")
    if len(filled) > len(columns):
        notes.append(f"used column {' and '.join(str(c + 1) for c in columns)} of {width}")
    return Layout(separator, columns, first_line, numeric, header, named_kind, tuple(notes))


def _distinct(rows: list[list[str]]) -> bool:
    return len({row[0] for row in rows}) == len(rows)


def _numbered(rows: list[list[str]]) -> bool:
    """Whether the first column counts up by one."""
    index = [int(row[0]) if row[0].isdecimal() and len(row[0]) < 10 else -1 for row in rows]
    return index == list(range(index[0], index[0] + len(index))) and index[0] >= 0


def _numeric_cells(row: list[str], columns: tuple[int, ...]) -> list[bool]:
    return [column < len(row) and is_number(row[column]) for column in columns]


def _first_numbers(
    lines: list[str],
    rows: dict[int, list[str]],
    columns: tuple[int, ...],
    width: int,
    header: tuple[str, ...],
) -> int:
    """Return the first line of numbers. A damaged row above it must not pass for a title."""
    for position, row in rows.items():
        numbers = _numeric_cells(row, columns)
        if all(numbers):
            return position
        if len(row) == width and (any(numbers) or row[columns[0]] in MISSING - {""} or header):
            raise unreadable(position, lines[position], "numbers")
    raise ModelError("there are no rows of numbers")


def unreadable(position: int, line: str, expected: str) -> ModelError:
    """Return the error for a line that is unlike the rest."""
    return ModelError(
        f"line {position + 1}, {shown(line.strip())}, does not hold {expected} like the other "
        "rows; correct it, or start it with #"
    )


def _merit(lines: list[str], separator: str) -> tuple[int, int]:
    """Rank a separator by the rows that it splits into numbers, then by those that it splits."""
    numeric = several = 0
    for line in lines[len(lines) // 2 :]:
        cells = split(line, separator)
        values = [cell for cell in cells if _WORD.search(cell)][:2]
        numeric += len(cells) > 1 and all(map(is_number, values))
        several += len(cells) > 1
    return numeric, several


def _role(name: str) -> str | None:
    letters = re.sub(r"[\W_]", "", name.lower())
    return next((role for role, names in _ROLES.items() if re.fullmatch(names, letters)), None)


def _header(
    lines: list[str], rows: dict[int, list[str]], separator: str, width: int
) -> tuple[int, tuple[str, ...]]:
    """Return the position and the cells of a header that says what the columns hold."""
    top = next(iter(rows))
    candidates = list(islice(rows.items(), 20))
    if top and (comment := _COMMENT.match(lines[top - 1])):
        for mark in separator, " ":
            candidates.append((top - 1, split(lines[top - 1][comment.end() :], mark)))
    for position, cells in candidates:
        others = {cell for row in rows.values() if row != cells for cell in row}
        names = tuple(cells)
        if len(names) == width - 1 and position in rows:  # R has no name for its row names
            names = ("", *names)
        labelled = any(cell in others for cell in cells if _role(cell))
        if len(names) == width and not labelled and _named_columns(names, None)[1]:
            return position, names
    first, *rest = rows.values()
    # A data frame's index has no name, and its other columns may be named by their positions.
    indexed = first[0] == "" and all(row[0] for row in rest) and _distinct(rest)
    names_or_positions = all(n == str(c) or not is_number(n) for c, n in enumerate(first[1:]))
    if len(first) == width > 1 and indexed and names_or_positions:
        return top, tuple(first)
    return -1, ()


def _named_columns(header: tuple[str, ...], kind: str | None) -> tuple[str | None, tuple[int, ...]]:
    """Return the kind of data that a header names, and its columns."""
    column = {_role(name): index for index, name in reversed(list(enumerate(header)))}
    if header[:1] == ("",) and len(header) == 2 and "count" in column:
        column["degree"] = 0  # pandas' value_counts
    if "source" in column and "target" in column and kind in (None, "links"):
        return "links", (column["source"], column["target"])
    if "degree" in column and "count" in column and kind in (None, "histogram"):
        return "histogram", (column["degree"], column["count"])
    if "degree" in column and kind in (None, "degrees"):
        columns = (column["site"],) if "site" in column else ()
        return "degrees", (*columns, column["degree"])
    return kind, ()


def _refuse_lost_column(position: int, line: str) -> None:
    """Refuse a single column under the names of links or counts, which is no list of degrees."""
    roles = {_role(name) for name in re.split(r"[\s,;|]+", line) if _WORD.search(name)}
    if None not in roles and roles & {"source", "target", "count"}:
        raise ModelError(
            f"line {position + 1}, {shown(line.strip())}, names links or counts, but only one "
            'column follows; restore the other, or give kind="degrees" or "histogram"'
        )


def _refuse_other_tables(rows: list[list[str]]) -> None:
    """Refuse tables whose first two columns only look like links."""
    remedy = 'name two columns "source" and "target", or give kind="links" for the first two'
    values = [[cell for cell in row if cell] for row in rows]
    widths = {len(row) for row in values}
    least_width = 3 if len(rows) >= 4 else 6  # a few links may well have a few more columns
    if max(widths) < least_width or not all(all(map(is_number, row)) for row in values):
        return
    numbers = [list(map(float, row)) for row in values]
    if not all(number.is_integer() for row in numbers for number in row):
        return
    if len(widths) > 1:
        raise ModelError(
            f"the rows hold from {min(widths)} to {max(widths)} numbers, like an adjacency list; "
            f"write one link a line, or {remedy}"
        )
    if min(widths) >= len(rows):
        raise ModelError(
            "this looks like an adjacency matrix, or a table on its side; "
            f"write one link a line, or {remedy}"
        )
    offsets = {row[0] - index for index, row in enumerate(numbers)}
    if offsets in ({0}, {1}) and len({row[2] for row in numbers}) > 1:
        raise ModelError(f"the first column may be row numbers or sites; {remedy}")
