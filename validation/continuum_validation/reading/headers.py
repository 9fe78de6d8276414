"""What the names of columns say about their content."""

import re
from collections.abc import Sequence

_SITE = "(node|vertex|site|id|label|name|nodeid)"
_ONE_WAY = {
    f"k_{way}": rf"{_SITE}?({way}(deg|degrees?)|(k|deg|degrees?){way})" for way in ("in", "out")
}
_ROLES = {
    "source": rf"(source|src|from|tail|start|citing|sender|follower|{_SITE}from){_SITE}?"
    rf"|({_SITE}|v|n|end)[1aiu]|u|i",
    "target": rf"(target|tgt|dst|dest|destination|to|head|end|cited|receiver|recipient|followe[ed]"
    rf"|{_SITE}to){_SITE}?|({_SITE}|v|n|end)[2bjv]|v|j",
    "site": rf"{_SITE}{{1,2}}",
    "degree": rf"{_SITE}?(total)?(k|deg|degrees?)k?|{'|'.join(_ONE_WAY.values())}",
    "count": r"counts?|n|nk|pk?|freq|frequency|number|probability|share|fraction"
    r"|(n|num|numberof)?(nodes|sites|vertices)",
    "time": r"t|ts|when|(unix|epoch|posix)?(date)?time(stamp)?s?(utc|s|ms)?|epoch|stamp|tick|step"
    r"|hour|clock|timeofday"
    r"|(creat(ed|ion)|publication|link|edge)?(date|year|month|week|day|time)|created(at|on)?",
    "weight": r"w|weights?|rating|score|value|amount|sign|strength|duration",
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
    return _matching(_ROLES, name)


def degree_named(name: str) -> str | None:
    """Return "k_in" or "k_out", if a column of this name holds one of them."""
    return _matching(_ONE_WAY, name)


def _matching(patterns: dict[str, str], name: str) -> str | None:
    letters = re.sub(r"[\W_]", "", name.lower())
    return next((key for key, names in patterns.items() if re.fullmatch(names, letters)), None)


def named_columns(
    names: Sequence[str], kind: str | None, of: str = "k"
) -> tuple[str | None, tuple[int, ...]]:
    """Return the kind of data that a header names, and its columns; or `kind` and none.

    Among several columns of degrees, `of` picks one.

    >>> named_columns(["start", "To", "From"], None)
    ('links', (2, 1))
    """
    unfit = [
        name.lower() in _VAGUE or (role(name) == "degree" and (degree_named(name) or "k") != of)
        for name in names
    ]
    ranked = sorted(range(len(names)), key=unfit.__getitem__)
    column = {role(names[at]): at for at in reversed(ranked)}
    for named, roles in _KINDS:
        if kind in (None, named) and all(role in column for role in roles):
            return named, tuple(column[role] for role in roles)
    return kind, ()
