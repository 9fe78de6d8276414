"""A limit on the work of SymPy, whose routines can run for hours on a short formula.

The work is counted in calls and not in seconds, so a busy machine gets the same answer.
"""

import inspect
import sys
import traceback
from collections.abc import Callable
from types import FrameType
from typing import TypeVar

import sympy

Value = TypeVar("Value")

CALLS_PER_SECOND = 5_000_000
_POWER = sympy.Integer._eval_power.__code__
_MAX_ROOT = 10**5


class TooLong(BaseException):
    """The work ran out. SymPy would swallow an `Exception`."""


def within(seconds: float, work: Callable[[], Value]) -> Value:
    """Return what `work` does, or raise `TooLong` after the calls of roughly so many seconds.

    >>> within(1, lambda: 2 + 2)
    4
    """
    outer, left = sys.getprofile(), seconds * CALLS_PER_SECOND
    if outer is not None and not callable(outer):  # a profiler that could not be put back
        return work()

    def count(frame: FrameType, event: str, _: object) -> None:
        nonlocal left
        left -= 1
        if frame.f_code is _POWER and event == "call" and _is_endless(frame):
            raise TooLong
        # A generator that is being closed would lose the exception, and an import must finish.
        if left < 0 and event == "call" and not frame.f_code.co_flags & inspect.CO_GENERATOR:
            if not any("importlib" in x.f_code.co_filename for x, _ in traceback.walk_stack(frame)):
                raise TooLong
            left = CALLS_PER_SECOND / 100

    sys.setprofile(count)
    try:
        return work()
    finally:
        sys.setprofile(outer)


def _is_endless(call: FrameType) -> bool:
    """Whether SymPy would build, in one call, an integer as long as the index of a root.

    It does so for 24^0.987654321, and for any base whose primes occur unequally often.
    """
    base, exponent = (call.f_locals[name] for name in _POWER.co_varnames[:2])
    long = exponent.is_Rational and exponent.q > _MAX_ROOT
    return long and len(set(sympy.factorint(abs(base), limit=2**15).values())) > 1
