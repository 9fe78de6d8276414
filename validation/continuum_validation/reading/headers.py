"""What the names of columns say about their content."""

import re
from collections.abc import Sequence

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
_KINDS = (
    ("links", ("source", "target")),
    ("histogram", ("degree", "count")),
    ("degrees", ("site", "degree")),
    ("degrees", ("degree",)),
)
# These may as well be times or row numbers, so they yield to any other name of their role.
_VAGUE = ("start", "end", "i", "j", "n")


def role(name: str) -> str | None:
    """Return what a column of this name holds, if the name tells."""
    letters = re.sub(r"[\W_]", "", name.lower())
    return next((role for role, names in _ROLES.items() if re.fullmatch(names, letters)), None)


def named_columns(names: Sequence[str], kind: str | None) -> tuple[str | None, tuple[int, ...]]:
    """Return the kind of data that a header names, and its columns; or `kind` and none.

    >>> named_columns(["start", "To", "From"], None)
    ('links', (2, 1))
    """
    ranked = sorted(range(len(names)), key=lambda at: names[at].lower() in _VAGUE)
    column = {role(names[at]): at for at in reversed(ranked)}
    for named, roles in _KINDS:
        if kind in (None, named) and all(role in column for role in roles):
            return named, tuple(column[role] for role in roles)
    return kind, ()
