"""A table of cells under an optional header, whether it was a file, an array or a data frame."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import Integers, shown, whole_number
from continuum.support.errors import ModelError, suggestion

Columns = tuple[str | int, ...]

NUMBER = re.compile(r"[-+]?(\d++\.?\d*+|\.\d+)([eE][-+]?\d{1,3})?", re.ASCII)
# What programs write for a value that they lack, a spreadsheet's errors included.
MISSING = re.compile(r"\W*|<?n/?a>?|nan|nat|-?inf|null|none|#n/a|#name\?|#[a-z/0]+!", re.IGNORECASE)
LEAST_ROWS = 10  # among fewer, nothing stands out
_SHOWN_CELLS = 6


@dataclass(frozen=True)
class Sheet:
    """The columns of a table, which are read only when they are asked for.

    Attributes
    ----------
    names : tuple of str
        The header, or () if there is none. A data frame's index has the name "".
    first : tuple of str
        The cells of the first row of data.
    filled : tuple of int
        The columns that hold anything.
    least_rows : int
        The number of rows, or of those in the sample of a long text.
    read : callable
        Takes positions to arrays, each of numbers or else of objects.
    where : callable
        Takes the position of a row to the words by which the user finds it.
    of_history : bool
        Whether `history` reads it, which has neither `kind=` nor `sites=` to settle a doubt.
    """

    names: tuple[str, ...]
    first: tuple[str, ...]
    filled: tuple[int, ...]
    least_rows: int
    read: Callable[[Sequence[int]], list[NDArray[Any]]]
    where: Callable[[int], str] = lambda row: f"row {row + 1}"
    notes: tuple[str, ...] = ()
    of_history: bool = False

    @classmethod
    def of(cls, columns: Sequence[Any], names: Sequence[str] = ()) -> Self:
        """Return the sheet of array-likes of one length."""
        arrays = list(map(as_array, columns))
        if len({array.shape for array in arrays}) > 1 or any(a.ndim != 1 for a in arrays):
            raise ModelError("the columns of the data differ in length, or their cells are lists")
        if not arrays or not len(arrays[0]):
            raise ModelError("there are no rows of data")

        def read(positions: Sequence[int]) -> list[NDArray[Any]]:
            chosen = (arrays[position] for position in positions)
            return [a if a.dtype.kind in "iufM" else a.astype(object) for a in chosen]

        first = tuple(str(array[0]) for array in arrays)
        return cls(tuple(names), first, tuple(range(len(arrays))), len(arrays[0]), read)

    @property
    def beside_index(self) -> tuple[int, ...]:
        """The columns that hold anything, but for a data frame's index."""
        return tuple(at for at in self.filled if at or self.names[:1] != ("",))

    def position(self, column: str | int) -> int:
        """Return where a column is. Letter case counts only if it tells two names apart."""
        if isinstance(column, int):
            if column < len(self.first):
                return column
            raise ModelError(f"there is no column {column}, counting from 0: {self.opening()}")
        for fold in str, str.casefold:
            found = [at for at, name in enumerate(self.names) if fold(name) == fold(column)]
            if found[1:]:
                raise ModelError(f"columns {found} are all named {shown(column)}; give a position")
            if found:
                return found[0]
        if self.names:
            raise ModelError(
                f"no column is named {shown(column)}; {suggestion(column, self.names)}"
            )
        raise ModelError(
            f"no header names the column {shown(column)}; give positions from 0: {self.opening()}"
        )

    def stating(self, kind: str = "links") -> str:
        """Return the argument by which the user says that all rows are of this kind."""
        return "columns= (--columns)" if self.of_history else f'kind="{kind}" (--kind)'

    def opening(self) -> str:
        """Show the first row, with the position of each cell."""
        cells = [f"[{at}] {shown(self.first[at])}" for at in self.filled[:_SHOWN_CELLS]]
        return f"the first row is {', '.join(cells)}" + ", ..." * (len(self.filled) > _SHOWN_CELLS)

    def numbers(self, noun: str, values: NDArray[Any]) -> NDArray[Any]:
        """Return a column as finite numbers."""
        if values.dtype.kind == "O":
            texts = [str(cell).strip() for cell in values]
            self.require(np.fromiter(map(NUMBER.fullmatch, texts), bool), noun, values, "a number")
            values = np.fromiter(map(float, texts), float)
        self.require(np.isfinite(values), noun, values, "a number")
        return values

    def whole(self, noun: str, values: NDArray[Any]) -> Integers:
        """Return a column as integers."""
        values = self.numbers(noun, values)
        if values.dtype.kind == "f":
            fine = (values == np.floor(values)) & (np.abs(values) <= 2**53)
            self.require(fine, noun, values, "a whole number up to 2**53")
        return values.astype(np.int64, copy=False)

    def require(self, fine: NDArray[Any], noun: str, values: NDArray[Any], wanted: str) -> None:
        """Refuse the first row that is not fine."""
        if not fine.all():
            row = int(fine.argmin())
            raise ModelError(
                f"{self.where(row)} has the {noun} {shown(values[row])}, which is not {wanted}; "
                "correct or remove the row" + ", or choose other columns=" * (len(self.first) > 2)
            )


def as_array(data: Any) -> NDArray[Any]:
    """Return rows or a column as an array."""
    if np.ma.is_masked(data):
        raise ModelError("some cells of the data are masked; remove their rows")
    try:
        return np.asarray(data)
    except ValueError:
        raise ModelError(f"the rows of the data differ in length: {shown(data)}") from None


def checked_columns(columns: Any, most: int = 2) -> Columns:
    """Return the argument `columns` as up to `most` names or positions."""
    if columns is None:
        return ()
    given = tuple(columns) if np.ndim(np.asarray(columns, object)) else (columns,)
    if not 1 <= len(given) <= most:
        number = "one or two" if most == 2 else f"up to {most}"
        raise ModelError(f"columns must be {number} names or positions, not {shown(columns)}")
    return tuple(c if isinstance(c, str) else whole_number("columns", c) for c in given)
