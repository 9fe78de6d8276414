"""Which cells name the same site, as equal numbers or equal text; which rows, the same link."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import Integers, shown
from continuum_validation.reading.sheets import MISSING, NUMBER, Sheet

_ODD_LABELS = ("NA", "NaN", "nan", "None", "null", "NULL", "#N/A")
_PADDING = " \t;,"


def as_text(label: object) -> str:
    """Return the one spelling of a label, whatever its padding and its form in Unicode."""
    if isinstance(label, str):
        return unicodedata.normalize("NFC", label).replace("\xa0", " ").strip(_PADDING)
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return "" if label is None or str(label) in ("nan", "<NA>", "NaT") else str(label)


def numbered_sites(
    sheet: Sheet, *columns: NDArray[Any]
) -> tuple[Integers, NDArray[Any], tuple[str, ...]]:
    """Return the site of each cell, the label of each site, and notes. Whole labels rise."""
    if all(column.dtype != object for column in columns):
        return *rising(np.column_stack([sheet.whole("label", c) for c in columns])), ()
    cells = np.column_stack([column.astype(object, copy=False) for column in columns]).ravel()
    try:
        sites, labels = _in_order(cells.tolist())
        joined = "\n".join(["", *labels, ""])
    except TypeError:  # not all are text
        sites, labels = _in_order(list(map(as_text, cells)))
        joined = "\n".join(["", *labels, ""])
    padding = [end for mark in _PADDING if mark in joined for end in (mark + "\n", "\n" + mark)]
    if not joined.isascii() or any(end in joined for end in padding):
        renumbered, labels = _in_order(list(map(as_text, labels)))
        sites = renumbered[sites]
    sites, texts = sites.reshape(-1, len(columns)), np.fromiter(labels, object, len(labels))
    if _all_numbers(sheet, sites, texts) and (numbers := _numbers(sheet, sites, texts)) is not None:
        return *rising(numbers[sites]), ()
    odd = (label for label in _ODD_LABELS if label[0] in joined and f"\n{label}\n" in joined)
    return sites, texts, tuple(f"took {shown(label)} for a label" for label in odd)


def _all_numbers(sheet: Sheet, sites: Integers, labels: NDArray[Any]) -> bool:
    """Say whether the labels are numbers, and refuse a cell that is empty or out of place."""
    initials = labels.astype("U1")  # they spare most labels a closer look
    is_number = np.isin(initials, list("0123456789+-."))
    is_number[is_number] = list(map(bool, map(NUMBER.fullmatch, labels[is_number])))
    damaged, wanted = initials == "", "a label"
    if 2 * is_number.sum() >= len(labels) and not is_number.all():
        wanted = "a number like the others"
        damaged = np.array([bool(MISSING.fullmatch(label)) for label in labels])
        # Among numbers, text is a label only if some of it recurs. A total or a slip does not.
        if not (np.bincount(sites.ravel())[~is_number & ~damaged] > 1).any():
            damaged = ~is_number
    for column in sites.T if damaged.any() else ():
        sheet.require(~damaged[column], "label", labels[column], wanted)
    return bool(is_number.all())


def _numbers(sheet: Sheet, sites: Integers, labels: NDArray[Any]) -> Integers | None:
    """Return labels as integers, unless they are too long, or a column holds both 07 and 7."""
    exact = list(map(Decimal, labels))
    whole = np.array([number == number.to_integral_value() for number in exact])
    for column in sites.T:
        sheet.require(whole[column], "label", labels[column], "a whole number")
    if max(map(Decimal.copy_abs, exact)) >= 2**63:
        return None
    numbers = np.array(list(map(int, exact)), np.int64)
    digits = np.array([label.isdecimal() for label in labels])
    for column in sites.T:
        spelled = numbers[digits & (np.bincount(column, minlength=len(labels)) > 0)]
        if not np.diff(np.sort(spelled)).all():
            return None
    return numbers


def _in_order(cells: Sequence[Any]) -> tuple[Integers, list[Any]]:
    position: dict[Any, int] = defaultdict(count().__next__)
    return np.fromiter(map(position.__getitem__, cells), np.int64, len(cells)), list(position)


def pair_keys(edges: NDArray[np.int32], directed: bool = True) -> Integers:
    """Return a number for each link, which it shares with those that repeat it."""
    return np.ascontiguousarray(edges if directed else np.sort(edges)).view(np.int64).ravel()


def rising(cells: Integers) -> tuple[Integers, Integers]:
    """Return the rank of each cell among the distinct labels, and those labels."""
    if cells.min() >= 0 and cells.max() < 4 * cells.size:  # dense labels need no sorting
        present = np.bincount(cells.ravel()) > 0
        sites = cells if present.all() else (np.cumsum(present) - 1)[cells]
        return sites, np.flatnonzero(present)
    labels, sites = np.unique(cells.ravel(), return_inverse=True)
    return sites.reshape(cells.shape), labels
