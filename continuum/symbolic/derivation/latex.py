"""Formulas as LaTeX, with long sums, products and conditions broken into lines that fit a page."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import ClassVar

from sympy import Expr
from sympy.core.function import AppliedUndef

from continuum.symbolic.derivation.printing import GREEK, Printer, split_name

# In characters. The line of an article holds about 62 beside an equation's number.
LINE = 58
_NAMES = {letter: name for name, letter in GREEK.items()}


class LatexPrinter(Printer):
    """Writes for math mode. A part that is wider than `line` is broken."""

    SIGNS: ClassVar = {
        "==": "=",
        "!=": r"\neq",
        ">=": r"\geq",
        "<=": r"\leq",
        "oo": r"\infty",
        "d": r"\partial ",
        "∝": r"\propto",
    }
    WORDS = r"\text{{{}}}"

    def __init__(self, line: float = LINE) -> None:
        self._line = line

    def equation(self, left: Expr, sign: str, right: Expr) -> str:
        first, sign = self(left), self.sign(sign)
        if width(first) <= LINE / 4:
            return f"{first} {sign} {LatexPrinter(self._line - width(first) - 3)(right)}"
        second = LatexPrinter(self._line - 3)(right)
        return self._in_lines([first, f" {sign} {second}"], "{}")

    def name(self, name: str, bar: bool = False) -> str:
        if name == "mean_k":
            return r"\langle k \rangle"
        head, prime, index = split_name(name)
        letter = rf"\bar{{{_word(head)}}}" if bar else _word(head)
        return letter + "'" * prime + (f"_{{{_word(index)}}}" if index else "")

    def sum(self, terms: Sequence[tuple[bool, str]], tight: bool) -> str:
        texts = [f"{' - ' if negative else ' + '}{text}" for negative, text in terms]
        return self._in_lines([texts[0].removeprefix(" + ").lstrip(), *texts[1:]], "{}")

    def product(self, texts: Sequence[str]) -> str:
        def joint(before: str, text: str) -> str:
            wide = max(width(before), width(text)) > 2 and not text.startswith((r"\left", "("))
            return r" \cdot " if text[0].isdigit() else r"\," if wide else " "

        joined = [joint(before, text) + text for before, text in pairwise(texts)]
        return self._in_lines([texts[0], *joined], r"\times")

    def fraction(self, above: Sequence[Expr], below: Sequence[Expr]) -> str:
        return rf"\frac{{{self.factors(above)}}}{{{self.factors(below)}}}"

    def scaled(self, constant: str, rest: str, has_fraction: bool) -> str:
        return self.product([constant, rest])

    def power(self, base: str, exponent: Expr) -> str:
        return f"{base}^{{{_INLINE(exponent)}}}"

    def root(self, base: Expr) -> str:
        return rf"\sqrt{{{self(base)}}}"

    def brackets(self, text: str) -> str:
        if r"\left(" in text or r"\int" in text or r"\begin" in text:
            return rf"\left[{text}\right]"
        return rf"\left({text}\right)" if "\\frac" in text or "^" in text else f"({text})"

    def call(self, name: str, arguments: Sequence[Expr]) -> str:
        text = ", ".join(map(self, arguments))
        name = r"\mathcal{N}" if name == "N" else name
        return name + (
            rf"\!{self.brackets(text)}" if re.search(r"\\frac|\\int|\\begin", text) else f"({text})"
        )

    def operator(self, name: str) -> str:
        known = name in ("ln", "exp", "min", "max", "arctan", "Gamma")
        return rf"\{name}" if known else name if len(name) == 1 else _word(name)

    def integral(self, variable: str, low: str, high: str) -> str:
        return rf"\int_{{{low}}}^{{{high}}} d{variable}\,"

    def series(self, name: str, variable: str, low: str, high: str) -> str:
        return rf"\{'sum' if name == 'Sum' else 'prod'}_{{{variable}={low}}}^{{{high}}}"

    def derivative(self, sign: str, function: Expr, variable: str) -> str:
        if isinstance(function, AppliedUndef):
            return rf"\frac{{{sign}{self(function)}}}{{{sign}{variable}}}"
        return rf"\frac{{{sign}}}{{{sign}{variable}}} {self.factors([function], alone=False)}"

    def cases(self, rows: Sequence[tuple[str, str]]) -> str:
        body = r" \\ ".join(f"{value} & {when}" for value, when in rows)
        return rf"\begin{{cases}}{body}\end{{cases}}"

    def listed(self, texts: Sequence[str], word: str) -> str:
        joint = r",\; " if word == ", " else rf" \text{{{word}}} "
        return self._in_lines([*(text + joint for text in texts[:-1]), texts[-1]], "")

    def hypergeometric(self, above: list[str], below: list[str], argument: list[str]) -> str:
        text = "; ".join(", ".join(x) for x in (above, below, argument))
        return rf"{{}}_{len(above)}F_{len(below)}\!\left({text}\right)"

    def _binomial(self, node: Expr) -> str:
        return rf"\binom{{{self(node.args[0])}}}{{{self(node.args[1])}}}"

    def _in_lines(self, texts: Sequence[str], continued: str) -> str:
        """Return some parts side by side, with as many on a line as fit."""
        lines = [texts[0]]
        for text in texts[1:]:
            if width(lines[-1] + text) > self._line and width(lines[-1]) > 4:
                lines.append(continued + text)
            else:
                lines[-1] += text
        body = r" \\ &".join(lines)
        return rf"\begin{{aligned}}[t]&{body}\end{{aligned}}" if len(lines) > 1 else body


class InlinePrinter(LatexPrinter):
    """Writes for an exponent or for running text, with a slash for a fraction."""

    def __init__(self) -> None:
        super().__init__(float("inf"))

    def fraction(self, above: Sequence[Expr], below: Sequence[Expr]) -> str:
        divisor = self.factors(below, alone=False)
        divisor = (
            divisor if len(below) == 1 else f"[{divisor}]" if "(" in divisor else f"({divisor})"
        )
        return f"{self.factors(above, alone=False, last=False)}/{divisor}"

    def scaled(self, constant: str, rest: str, has_fraction: bool) -> str:
        return self.product([f"[{constant}]" if has_fraction else constant, rest])


as_latex = LatexPrinter()
as_inline_latex = _INLINE = InlinePrinter()


def width(tex: str) -> float:
    """Return about how many characters wide a formula is."""
    tex = re.sub(r"\\(begin|end)\{\w+\}(\[t\])?", lambda x: "{" if x[1] == "begin" else "}", tex)
    tex = tex.replace(r"\frac{", "{\0{").replace(r"\\", "\1")
    tex = re.sub(r"\\(left|right|bar|text|mathrm|[,!;])|[ &]", "", tex)
    tex = re.sub(r"[-+=<>]|\\(times|[lgn]eq|int|sum|prod|exp|min|max)", "xx,", tex)
    stack: list[list[float]] = [[0.0]]
    marks: list[str] = []
    pending = ""
    for token in re.findall(r"\\[a-zA-Z]+|.", tex):
        if token == "{":
            stack.append([0.0])
            marks.append(pending)
        elif token == "}" and marks:
            size, mark = max(stack.pop()), marks.pop()
            stack[-1][-1] += size * (0.7 if mark in ("^", "_") else 1)
            if marks and marks[-1] == "above":
                marks[-1] = "below"
                stack[-1].append(0.0)
            elif marks and marks[-1] == "below":
                marks.pop()
                size = max(stack.pop())
                stack[-1][-1] += size + 1
        elif token == "\0":
            marks[-1] = "above"
        elif token == "\1":
            stack[-1].append(0.0)
        elif token not in "^_":
            stack[-1][-1] += 0.75 if token in "(),'" else 1
        pending = token
    return max(stack[0])


def spelt(character: str) -> str:
    """Return a character in ASCII: β becomes beta."""
    if character.isascii():
        return character
    plain = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return _NAMES.get(character) or plain or f"u{ord(character):04x}"


def _word(word: str) -> str:
    word = "".join(map(spelt, word))
    if word in GREEK:
        return rf"\{word} "
    return (
        word
        if len(word) == 1 or word.isdigit()
        else rf"\mathrm{{{word.replace('_', chr(92) + '_')}}}"
    )
