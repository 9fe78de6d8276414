"""Sentences that hold formulas and references, as text and as LaTeX."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sympy import Basic

from continuum.symbolic.derivation.latex import as_inline_latex, spelt, width
from continuum.symbolic.derivation.printing import GREEK, as_text

# In plain words: P(k), ln t, s/t, a Greek letter, or a Latin one that is not itself a word.
_LETTER = rf"(?:ln )?(?:[b-zB-HJ-Z{''.join(GREEK.values())}])"
_MATHEMATICS = re.compile(
    rf"(?<![\w'’])((?:1/)?{_LETTER}(?:\([a-z0,]+\))?(?:[/=]{_LETTER}| [<>=] \d)?)(?![\w’]|'s\b)"
)
_SPECIAL = str.maketrans(dict.fromkeys("{}$&#_^~\\<>", " ") | {"−": "-", "’": "'", "–": "--"})


@dataclass(frozen=True)
class Reference:
    """Points to an equation: by `label` in a terminal, and by `key` in a document."""

    label: str
    key: str


class Prose(str):
    """Text that remembers its formulas and its references."""

    parts: tuple[str | Basic | Reference, ...]


def say(template: str, *values: object) -> str:
    """Return sentences, with a formula, a reference or more words in the place of each `{}`.

    >>> from sympy.abc import c
    >>> say("It holds for {}.", (c > -1) & (c <= 0))
    'It holds for −1 < c ≤ 0.'
    """
    parts: list[str | Basic | Reference] = []
    for words, value in zip(template.split("{}"), [*values, ""], strict=True):
        value = getattr(value, "reference", value)
        assert isinstance(value, str | Basic | Reference)
        parts += [words, *(value.parts if isinstance(value, Prose) else [value])]
    texts = (
        x if isinstance(x, str) else x.label if isinstance(x, Reference) else as_text(x)
        for x in parts
    )
    prose = Prose("".join(texts))
    prose.parts = tuple(parts)
    return prose


def joined(items: Iterable[object], joint: str = " ", last: str | None = None) -> str:
    """Return phrases one after another, without the empty ones."""
    items = [item for item in items if item != ""]
    joints = [joint] * (len(items) - 2) + [last or joint] * (len(items) > 1)
    return say("".join("{}" + x for x in [*joints, ""][: len(items)]), *items)


def listed(items: Iterable[object]) -> str:
    """Return a list as in a sentence: a, b and c."""
    return joined(items, ", ", " and ")


def paragraph(text: str, prefix: str) -> str:
    """Return sentences for a LaTeX document, in which the labels begin with `prefix`."""
    forms = {"words": "{}", "formula": "${}$", "reference": rf"Eq.~\eqref{{{{{prefix}{{}}}}}}"}
    written = (
        forms[kind].format(x.key if isinstance(x, Reference) else x) for kind, x in _pieces(text)
    )
    return re.sub(r"Eq\. (?=\d)", "Eq.~", "".join(written))


def rows(text: str, line: int = 90) -> list[str]:
    """Return sentences as lines for math mode, which is all that a notebook is sure to typeset."""
    lines, used = [""], 0.0
    for kind, piece in _pieces(text):
        piece = piece.label if isinstance(piece, Reference) else piece
        for part in [piece] if kind == "formula" else re.findall(r"\S+ *| +", piece):
            size = width(part) if kind == "formula" else len(part)
            if used + size > line and part[0] not in " .,;:":
                lines, used = [*lines, ""], 0
            lines[-1] += f"{{{part}}}" if kind == "formula" else rf"\text{{{part}}}" + "\0"
            used += size
    return [x.replace("}\0\\text{", "").replace("\0", "") for x in lines]


def _pieces(text: str) -> Iterator[tuple[str, str | Reference]]:
    for part in getattr(text, "parts", [text]):
        if isinstance(part, Reference):
            yield "reference", part
        elif not isinstance(part, str):
            yield "formula", as_inline_latex(part)
        else:
            for index, piece in enumerate(_MATHEMATICS.split(part)):
                yield ("formula", _formula(piece)) if index % 2 else ("words", _words(piece))


def _formula(text: str) -> str:
    return "".join(x if x.isascii() else rf"\{spelt(x)} " for x in text.replace("ln ", r"\ln "))


def _words(text: str) -> str:
    """Return words without anything that LaTeX would take for a command."""
    return "".join(map(spelt, text.replace("%", " per cent").translate(_SPECIAL)))
