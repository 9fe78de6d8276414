"""A limit on the work of SymPy, whose routines can run for hours on a short formula.

The work is counted in calls and not in seconds, so a busy machine gets the same answer.
"""

import inspect
import sys
import traceback
from collections.abc import Callable
from types import FrameType
from typing import TypeVar

Value = TypeVar("Value")

CALLS_PER_SECOND = 2_000_000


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
