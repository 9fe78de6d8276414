"""A limit on the work of SymPy, whose routines can run for hours on a short formula.

The work is counted in calls and not in seconds, so a busy machine gets the same answer. Only a
profile hook can count them, and it slows SymPy by about half, so it watches no more than it must.
"""

import inspect
import sys
import traceback
from collections.abc import Callable
from types import FrameType
from typing import TypeVar

import sympy

Value = TypeVar("Value")
CALLS_PER_SECOND = 1_400_000
_POWER = inspect.unwrap(sympy.Pow.__new__).__code__
_MAX_ROOT = 10**5


class TooLong(BaseException):
    """The work ran out. SymPy would swallow an `Exception`."""


def within(seconds: float, work: Callable[[], Value]) -> Value:
    """Return what `work` does, or raise `TooLong` after the calls of roughly so many seconds.

    >>> within(1, lambda: 2 + 2)
    4
    """
    outer, left = sys.getprofile(), int(seconds * CALLS_PER_SECOND)
    if outer is not None and not callable(outer):  # a profiler that could not be put back
        return work()

    def count(frame: FrameType, event: str, _: object) -> None:
        if event != "call":
            return
        nonlocal left
        left -= 1
        if frame.f_code is _POWER and _is_endless(
            *map(frame.f_locals.get, _POWER.co_varnames[1:4])
        ):
            raise TooLong
        # A generator that is being closed would lose the exception, and an import must finish.
        if left < 0 and not frame.f_code.co_flags & inspect.CO_GENERATOR:
            if not any("importlib" in x.f_code.co_filename for x, _ in traceback.walk_stack(frame)):
                raise TooLong
            left = CALLS_PER_SECOND // 100

    sys.setprofile(count)
    try:
        return work()
    finally:
        sys.setprofile(outer)


def _is_endless(base: object, exponent: object, evaluate: object) -> bool:
    """Whether `Pow` would build, in one call, an integer as long as the index of a root.

    It does so for 24^0.987654321, and for any base whose primes occur unequally often.
    """
    if not (isinstance(base, sympy.Rational) and isinstance(exponent, sympy.Rational)):
        return False
    counts = (set(sympy.factorint(abs(x), limit=2**15).values()) for x in (base.p, base.q))
    return evaluate is not False and exponent.q > _MAX_ROOT and any(len(x) > 1 for x in counts)
