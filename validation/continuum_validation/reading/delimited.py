"""A table in text: its separator and its header from the first rows, then its columns.

`numpy.loadtxt` reads each block of regular lines, and `csv` any other block.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from statistics import mode
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import counted, shown
from continuum.support.errors import ModelError
from continuum_validation.reading.headers import named_columns
from continuum_validation.reading.sheets import MISSING, NUMBER, Columns, Sheet

_SAMPLE_ROWS, _TITLE_ROWS = 200, 20
_BLOCK_CHARACTERS = 2**20
_SEPARATORS = ("\t", ";", ",", "|", " ")  # the last stands for any run of white space
_BLANK = re.compile(r"""[\s,;|"'`=+:\x1a-]*$""")
# A spreadsheet's error values, such as #N/A and #REF!, are damaged cells and not comments.
_COMMENT = re.compile(r"""[\s,;"']*(#(?!N/A|NAME\?|[A-Z/0]+!)|%|//)(?P<joined>(?=\w))?""")
_REMARK = re.compile(r"\s#\s")
_ATTRIBUTES = re.compile(r"\s\{")  # networkx's
_BRACKETED = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]],?\s*$")
_WORD = re.compile(r"\w")


class _Row(NamedTuple):
    number: int  # of its first line, from 0
    line: str
    cells: list[str]

    def __str__(self) -> str:
        return f"line {self.number + 1}, {shown(self.line.strip())},"


@dataclass(frozen=True)
class _Dialect:
    """How lines become rows. Beside text labels, # may be part of a label."""

    separator: str
    text_width: int = 0  # the cells of a row, if its first is text

    def rows(self, lines: Iterable[str], start: int = 0) -> Iterator[_Row]:
        numbered = enumerate(lines, start)
        for number, line in numbered:
            if not _may_be_row(line):
                continue
            if _COMMENT.match(line) and len(self.split(line)) != self.text_width:
                continue
            try:
                yield _Row(number, line, self.split(line, numbered))
            except ModelError as error:
                raise ModelError(f"line {number + 1}, {error}") from None

    def split(self, line: str, below: Iterable[tuple[int, str]] | None = None) -> list[str]:
        """Return the cells of a line. A quoted cell may run on into the lines `below`."""
        if "#" in line and '"' not in line and (self.separator == " " or not self.text_width):
            line = _REMARK.split(line, 1)[0].rstrip()
        if line.rstrip().endswith("}"):
            line = _ATTRIBUTES.split(line, 1)[0]
        if bracketed := _BRACKETED.match(line):
            line = bracketed[1]
        line = line.rstrip(";,".replace(self.separator, ""))
        if '"' not in line:
            cells = line.split(None if self.separator == " " else self.separator)
            return [cell.strip() for cell in cells]
        below = below if line.count('"') % 2 else None
        first = " ".join(line.split()) if self.separator == " " else line
        lines = chain([first], ("\n" + more for _, more in below or ()))
        reader = csv.reader(
            lines, delimiter=self.separator, skipinitialspace=True, strict=bool(below)
        )
        try:
            return [cell.strip() for cell in next(reader)]
        except csv.Error as error:
            raise ModelError(f"{shown(line)}, has a quote that does not close: {error}") from None


@dataclass(frozen=True)
class _Body:
    """The rows below the header."""

    text: str
    dialect: _Dialect
    sample: list[_Row]
    header: _Row | None
    width: int
    numeric: frozenset[int]
    chosen: bool  # whether the user named the columns
    kept: dict[int, NDArray[Any]] = field(default_factory=dict)

    def read(self, columns: Sequence[int]) -> list[NDArray[Any]]:
        if unread := [at for at in columns if at not in self.kept]:
            self.kept.update(zip(unread, self._read(unread), strict=True))
        return [self.kept[at] for at in columns]

    def _read(self, columns: Sequence[int]) -> list[NDArray[Any]]:
        parts, number = [], self.sample[0].number
        start = sum(len(line) + 1 for line in islice(_lines(self.text), number))
        for block in _blocks(self.text, start, _BLOCK_CHARACTERS):
            lines, types = block.split("\n"), self._types(block, columns)
            regular = self._regular(block, lines, types)
            parts.append(regular or self._irregular(lines, number, types))
            number += len(lines)
        return [np.concatenate([part[at] for part in parts]) for at in columns]

    def where(self, row: int) -> str:
        start = self.sample[0].number
        rows = self._rows(islice(_lines(self.text), start, None), start)
        return str(next(islice(rows, row, None)))

    def _rows(self, lines: Iterable[str], start: int) -> Iterator[_Row]:
        header = self.header and self.header.cells  # it recurs in files that were joined
        return (row for row in self.dialect.rows(lines, start) if row.cells != header)

    def _types(self, block: str, columns: Sequence[int]) -> dict[int, type]:
        # Old releases of NumPy would round a fraction that is read as an integer.
        number: type = float if any(mark in block for mark in ".eEnN") else np.int64
        numeric = self.numeric.intersection(columns)
        lengths = {len(row.cells[at]) for row in self.sample for at in numeric if row.cells[at:]}
        marks = self.dialect.separator.replace(" ", " \t") + '\n"'
        padded = (re.escape(mark) + r'0\d+(?![^\s,;|"])' for mark in marks if mark in block)
        if len(lengths) > 1 and any(re.search(pattern, "\n" + block) for pattern in padded):
            number = object  # unless all labels are padded alike, 07 need not be 7
        return {at: number if at in numeric else object for at in columns}

    def _ragged(self, types: dict[int, type]) -> bool:
        """Whether rows may differ in length. A separator could be in a text label, or in 1,024."""
        is_safe = self.numeric.issuperset(types) and self.dialect.separator != ","
        return self.chosen and not self.header and is_safe

    def _regular(
        self, block: str, lines: list[str], types: dict[int, type]
    ) -> dict[int, NDArray[Any]] | None:
        """Return the columns at NumPy's speed, or None if the lines need a closer look."""
        marks = ["\n#", "\n%", "\n/"] * (0 not in types)  # else they fail as numbers
        if object in types.values():
            separator = self.dialect.separator
            marks = ["#", "{", ")", "]", "\xa0", "\n%", "\n/", "\n-", "\n=", "\x1a"]
            marks += [' "', '" ', "\n" + separator] * (separator != " ")
            marks += [self.header.line] if self.header else []
        framed = "\n" + block
        if not block.strip() or any(mark[-1] in block and mark in framed for mark in marks):
            return None
        # Every cell is read, if only its first letter, so that NumPy counts the cells of each row.
        counts_cells = not self._ragged(types) and "{" not in self.sample[0].line
        used = range(self.width) if counts_cells else sorted(types)
        try:
            table = np.loadtxt(
                lines,
                [(str(at), types.get(at, "U1")) for at in used],
                comments=None,
                delimiter=self.dialect.separator.strip(" ") or None,
                usecols=None if counts_cells else used,
                quotechar='"',
                ndmin=1,
            )
        except ValueError:
            return None
        columns = {at: table[str(at)] for at in types}
        if '"' in block and len(table) != len(lines) - lines.count(""):
            return None  # a quote has run over the end of a line
        return columns if all(c.dtype == object or _exact(c) for c in columns.values()) else None

    def _irregular(
        self, lines: list[str], start: int, types: dict[int, type]
    ) -> dict[int, NDArray[Any]]:
        rows, needed, ragged = [], max(types) + 1, self._ragged(types)
        for row in self._rows(lines, start):
            cells = row.cells
            if len(cells) != self.width:
                short = len(cells) < self.width and not (self.header or ragged)
                if short or (any(cells[self.width :]) and not ragged):
                    raise self._uneven(row)
                cells = cells + [""] * (needed - len(cells))
            rows.append(cells)
        columns = {at: np.array([cells[at] for cells in rows], object) for at in types}
        for at, cells_of_column in columns.items():
            if types[at] is not object and "_" not in "".join(cells_of_column):
                with suppress(ValueError):
                    numbers = cells_of_column.astype(float)
                    columns[at] = numbers if _exact(numbers) else cells_of_column
        return columns

    def _uneven(self, row: _Row) -> ModelError:
        return ModelError(
            f"{row} has {counted(len(row.cells), 'cell')} where other rows have {self.width}; "
            "correct it, or start it with '# '. A label that holds the separator needs quotes, a "
            "number must have no comma for thousands, and an adjacency list needs one link a line"
            + ". If the further cells do not matter, choose numbers with columns= (--columns)"
            * (self.dialect.separator != ",")
        )


def read_sheet(text: str, columns: Columns) -> Sheet:
    """Return the table in a text. The names among `columns` help to find its header."""
    dialect, rows = _dialect(text)
    if not rows:
        raise ModelError("there are no rows of data")
    typical = [row.cells for row in rows[len(rows) // 2 :]]  # safely below any title
    width = mode(map(len, typical))
    cells = list(zip(*(row for row in typical if len(row) == width), strict=True))
    filled = tuple(at for at in range(width) if _WORD.search("".join(cells[at])))
    numeric = frozenset(at for at in filled if _mostly_numbers(cells[at]))
    header = _named_header(text, dialect, rows, width, columns)
    below = [row for row in rows if header is None or row.number > header.number]
    sample = below
    if header is None or header not in rows:
        is_title = partial(_is_title, text, width=width, numeric=numeric, filled=filled)
        sample = below[next((i for i, row in enumerate(below) if not is_title(row)), len(below)) :]
    if not sample or not filled:
        raise ModelError("there are no rows of data")
    skipped = [row for row in rows if row.number < sample[0].number]
    header = header or next(iter(skipped[-1:]), None)
    names = _names(header, sample[0], width) if header else ()
    notes = [f"skipped {row}".rstrip(",") for row in skipped[:3]]
    notes += [f"skipped {len(skipped) - 3} more lines above the data"] * (len(skipped) > 3)
    body = _Body(text, dialect, sample, header if names else None, width, numeric, bool(columns))
    first = (*sample[0].cells, *[""] * width)[:width]
    return Sheet(names, first, filled, len(sample), body.read, body.where, tuple(notes))


def _dialect(text: str) -> tuple[_Dialect, list[_Row]]:
    """Return the dialect that splits the first rows best, and those rows."""
    head = list(islice(filter(_may_be_row, _lines(text)), _SAMPLE_ROWS))
    plain = [line for line in head if not _COMMENT.match(line)]
    head = plain if 4 * len(plain) > len(head) else head
    splits = {
        separator: [_Dialect(separator).split(line) for line in head[len(head) // 2 :]]
        for separator in _SEPARATORS
    }
    separator = max(splits, key=lambda separator: _merit(splits[separator]))
    dialect = _Dialect(separator)
    firsts = [next(filter(None, cells), "") for cells in splits[separator]]
    if firsts and not _mostly_numbers(firsts):
        widths = (len(_Dialect(separator, 1).split(line)) for line in head[len(head) // 2 :])
        dialect = _Dialect(separator, mode(widths))
    return dialect, list(islice(dialect.rows(_lines(text)), _SAMPLE_ROWS))


def _may_be_row(line: str) -> bool:
    comment = _COMMENT.match(line)
    return comment["joined"] is not None if comment else not _BLANK.match(line)


def _merit(rows: list[list[str]]) -> tuple[int, int]:
    """Rank a separator by the rows that it splits into numbers, then by those that it splits."""
    several = [list(filter(_WORD.search, row))[:2] for row in rows if len(row) > 1]
    return sum(all(map(NUMBER.fullmatch, cells)) for cells in several), len(several)


def _mostly_numbers(cells: Sequence[str]) -> bool:
    return 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in cells) > len(cells)


def _named_header(
    text: str, dialect: _Dialect, rows: list[_Row], width: int, columns: Columns
) -> _Row | None:
    """Return the row, or the comment just above the data, whose names say which columns to read."""
    candidates = rows[:_TITLE_ROWS]
    above = list(enumerate(islice(_lines(text), rows[0].number + 1)))
    for number, line in reversed([entry for entry in above if entry[1].strip()][-2:]):
        if comment := _COMMENT.match(line):
            splits = (way.split(line[comment.end() :]) for way in (dialect, _Dialect(" ")))
            candidates = candidates + [_Row(number, line, c) for c in splits if len(c) == width]
    wanted = {column.casefold() for column in columns if isinstance(column, str)}
    for row in candidates:
        cells = row.cells
        if wanted and wanted <= {cell.casefold() for cell in cells}:
            return row
        of_pandas = cells == ["", *map(str, range(width - 1))]  # an index and unnamed columns
        if of_pandas and width > 1 and rows[-1].cells[0]:
            return row
        known = {cells[at] for at in named_columns(cells, None)[1]}
        labels = (cell for other in rows if other.line != row.line for cell in other.cells)
        fits = row is rows[0] or len(cells) in (width - 1, width)
        if known and fits and _names(row, rows[-1], width) and known.isdisjoint(labels):
            return row
    return None


def _is_title(
    text: str, row: _Row, width: int, numeric: frozenset[int], filled: tuple[int, ...]
) -> bool:
    """Whether a row at the top is a title or a header. A damaged row must not pass for one."""
    cells = row.cells
    values = [cells[at] for at in numeric if at < len(cells) and cells[at]]
    words = [cell for cell in values if not (NUMBER.fullmatch(cell) or MISSING.fullmatch(cell))]
    if len(cells) == width and len(words) < len(values):
        return False
    if len(cells) == 1 < width and NUMBER.fullmatch(cells[0]):
        return True  # the number of sites or links
    if not any(letter.isalpha() for cell in cells if not NUMBER.fullmatch(cell) for letter in cell):
        return False
    if sum(map(bool, cells)) < 2 <= len(filled) or (not cells[0] and filled[:1] == (0,)):
        return True
    if not words or numeric.issuperset(filled[:1]):
        return bool(words)
    # Text labels tell nothing by their looks, so a header must be made of words that are no labels.
    whole = (rf"{cell}(?<!\w{cell})(?!\w)" for cell in map(re.escape, filter(None, cells[:2])))
    recurs = any(len(re.findall(word, text)) > text.count(row.line) for word in whole)
    return not recurs and not NUMBER.fullmatch(cells[-1])


def _names(header: _Row, row: _Row, width: int) -> tuple[str, ...]:
    if len(header.cells) == width - 1 and row.line.startswith('"'):  # R's row names have no name
        return ("", *header.cells)
    fits = len(header.cells) >= width and not any(header.cells[width:])
    return tuple(header.cells[:width]) if fits else (header.line,) * (width == 1)


def _exact(numbers: NDArray[Any]) -> bool:
    """Whether floats hold these numbers without running long labels together."""
    return bool(numbers.min(initial=0) > -(2**53) and numbers.max(initial=0) < 2**53)


def _blocks(text: str, start: int, size: int) -> Iterator[str]:
    """Yield whole lines in blocks, which bound memory and let Ctrl-C through."""
    while start < len(text):
        end = _line_end(text, start + size)
        is_open = text.find('"', start, end) >= 0 and text.count('"', start, end) % 2
        while is_open and (quote := text.find('"', end)) >= 0:  # a quoted cell stays in one block
            end = _line_end(text, quote)
            is_open ^= text.count('"', quote, end) % 2
        yield text[start:end]
        start = end + 1


def _line_end(text: str, start: int) -> int:
    end = text.find("\n", start)
    return len(text) if end < 0 else end


def _lines(text: str) -> Iterator[str]:
    return chain.from_iterable(block.split("\n") for block in _blocks(text, 0, 2**12))
