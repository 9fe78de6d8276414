"""The three errors that the public functions raise."""

import reprlib
from collections.abc import Iterable
from difflib import get_close_matches

_MOST_LISTED, _LONGEST_NAME = 30, 30


class ModelError(ValueError):
    """A model is impossible, or an argument or a file that goes with it is wrong."""


class Unsupported(Exception):
    """The model is valid, but this view of it is not available."""


class SolverError(RuntimeError):
    """A solver could not reach its tolerance."""


def suggestion(word: object, known: Iterable[str]) -> str:
    """Return the end of a message about a name that is not among the known ones."""
    by_folded_name = {name.lower(): name for name in known}
    close = get_close_matches(str(word).lower(), by_folded_name, n=1)
    if close:
        return f"did you mean {reprlib.repr(by_folded_name[close[0]])}?"
    # The names may be a file's columns, which can hold anything.
    names = [
        name if name.isprintable() and len(name) <= _LONGEST_NAME else reprlib.repr(name)
        for name in by_folded_name.values()
    ]
    rest = f" and {len(names) - _MOST_LISTED:,} more" * (len(names) > _MOST_LISTED)
    return f"use one of {', '.join(names[:_MOST_LISTED])}{rest}"
