"""Checks of the arguments of public functions, with errors that name the value."""

import math
import reprlib
from collections.abc import Collection
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from continuum.support.errors import ModelError, suggestion

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]


def shown(value: object) -> str:
    """Return a short form of any value, for a message."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, int) and value.bit_length() > 200:
        return f"a number of {round(value.bit_length() * math.log10(2))} digits"
    return reprlib.repr(value)


def counted(number: float, noun: str) -> str:
    """Return a number with its noun.

    >>> counted(1, "link"), counted(2500, "link")
    ('1 link', '2,500 links')
    """
    return f"{number:,.0f} {noun}{'' if round(number) == 1 else 's'}"


def real_number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """Return `value` as a finite float from `low` to `high`."""
    if isinstance(value, bool | str | bytes | complex) or np.size(np.asarray(value, object)) != 1:
        raise ModelError(f"{name} must be a number, not {shown(value)}")
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise ModelError(f"{name} must be a finite number, not {shown(value)}")
    if number < low:
        raise ModelError(f"{name}={shown(value)} is too small; use at least {low:g}")
    if number > high:
        raise ModelError(f"{name}={shown(value)} is too large; use at most {high:g}")
    return number


def whole_number(name: str, value: Any, low: float = 0, high: float = math.inf) -> int:
    """Return `value` as an int from `low` to `high`. A float such as 1e6 counts as whole."""
    if not real_number(name, value, low, high).is_integer():
        raise ModelError(f"{name} must be a whole number, not {shown(value)}")
    return int(value)


def real_array(name: str, values: ArrayLike) -> Floats:
    """Return `values` as an array of finite floats, of any shape."""
    try:
        array = np.asarray(values)
        numbers = array.astype(np.float64, copy=False) if array.dtype.kind in "iufO" else None
    except (TypeError, ValueError, OverflowError):
        numbers = None
    if numbers is None or not np.isfinite(numbers).all():
        raise ModelError(f"{name} must be finite numbers, not {shown(values)}")
    return numbers


def whole_array(name: str, values: ArrayLike) -> Integers:
    """Return `values` as an array of integers, of any shape."""
    numbers = real_array(name, values)
    if (numbers != np.floor(numbers)).any() or (np.abs(numbers) > 2**53).any():
        raise ModelError(f"{name} must be whole numbers up to 2**53, not {shown(values)}")
    return numbers.astype(np.int64)


def birth_numbers(s: ArrayLike, t: int) -> Integers:
    """Return `s` as an array of whole numbers from 1 to t."""
    births = whole_array("s", s)
    if ((births < 1) | (births > t)).any():
        raise ModelError(f"s must be from 1 to t={t}, not {shown(s)}")
    return births


def broadcast(**arrays: NDArray[Any]) -> tuple[NDArray[Any], ...]:
    """Return the named arrays in one shape."""
    try:
        return tuple(np.broadcast_arrays(*arrays.values()))
    except ValueError:
        shapes = " and ".join(f"{name} of shape {x.shape}" for name, x in arrays.items())
        raise ModelError(f"{shapes} do not broadcast together") from None


def moment_order(n: Any) -> float:
    """Return the order of a moment, which is low enough for any degree's power to be a float."""
    return real_number("n", n, low=0, high=12)


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    """Return `value` if it is among the choices."""
    if not isinstance(value, str) or value not in choices:
        raise ModelError(f"unknown {name} {shown(value)}; {suggestion(shown(value), choices)}")
    return value


def flag(name: str, value: object) -> bool:
    """Return `value` if it is True or False."""
    if not isinstance(value, bool | np.bool_):
        raise ModelError(f"{name} must be True or False, not {shown(value)}")
    return bool(value)
