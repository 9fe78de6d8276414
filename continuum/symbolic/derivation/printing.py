"""Formulas as a physicist writes them, for a terminal: 2 + 1/(1+2c), k̄(s,t), −1 < c ≤ 0.

`Printer` decides where brackets and fractions go. `latex.py` overrides the
few methods that spell them.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import ClassVar

import sympy
from mpmath.libmp import prec_to_dps
from sympy import Basic, Expr, Mul
from sympy.core.function import AppliedUndef

from continuum.symbolic.derivation.ordering import (
    OPERATORS,
    chains,
    content,
    factor_rank,
    is_constant,
    is_list,
    number_and_factors,
    ordered_conditions,
    ordered_terms,
    term_rank,
)

GREEK = {
    name: unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('MB', 'M')}")
    for case, names in {
        "SMALL": "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho "
        "sigma tau upsilon phi chi psi omega",
        "CAPITAL": "Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega",
    }.items()
    for name in names.split()
}
_RAISED = str.maketrans("0123456789−tskn′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵗˢᵏⁿ′")
_LOWERED = str.maketrans("0123456789stx", "₀₁₂₃₄₅₆₇₈₉ₛₜₓ")
_ALIASES = {"fitness": "eta", "lam": "lambda", "kbar": "k"}


class Printer:
    """Writes an expression, an equation or a condition on one line."""

    SIGNS: ClassVar = {"==": "=", "!=": "≠", ">=": "≥", "<=": "≤", "-": "−", "oo": "∞", "d": "∂"}
    WORDS = "{}"

    def __call__(self, node: Basic, tight: bool = False) -> str:
        """Return the text of a node. A `tight` sum has no spaces."""
        return _text(self, node, tight)

    def write(self, node: Basic, tight: bool) -> str:
        """Return the text of a node that has not been written lately."""
        if node.is_Symbol:
            return self.name(node.name)
        if isinstance(node, sympy.logic.boolalg.Boolean):
            return self.condition(node)
        if node.is_Add and content(node) == 1:
            return self.sum([self._signed(term, tight) for term in ordered_terms(node)], tight)
        if node.is_Add or node.is_Mul or node.is_Pow or node.is_Rational or node.is_Float:
            negative, text = self._signed(node, tight)
            return self.sign("-") + text if negative else text
        method = getattr(self, f"_{type(node).__name__}", None)
        if method is not None and not isinstance(node, AppliedUndef):
            return str(method(node))
        return (
            self.call(self._function_name(node), node.args) if node.args else self._constant(node)
        )

    def equation(self, left: Expr, sign: str, right: Expr) -> str:
        return f"{self(left)} {self.sign(sign)} {self(right)}"

    def condition(self, node: Basic) -> str:
        """Return a condition, with the two bounds of a quantity around it."""
        if node in (sympy.true, sympy.false):
            return self.WORDS.format("always" if node else "never")
        if isinstance(node, sympy.Not):
            return self.WORDS.format("not ") + self.brackets(self(node.args[0]))
        if isinstance(node, sympy.Or):
            texts = [
                self.brackets(self(x)) if is_list(x) else self(x)
                for x in ordered_conditions(node.args)
            ]
            return self.listed(texts, " or ")
        if not (node.is_Relational or isinstance(node, sympy.And)):
            return self.condition(node.to_nnf(simplify=False))
        texts = []
        for chain in chains(sympy.And.make_args(node)):
            if len(chain) == 1:
                texts.append(self.brackets(self(chain[0])))
            else:
                texts.append(
                    " ".join(self.sign(x) if isinstance(x, str) else self(x) for x in chain)
                )
        return self.listed(texts, ", ")

    def sign(self, name: str) -> str:
        return str(self.SIGNS.get(name, name))

    def name(self, name: str, bar: bool = False) -> str:
        head, prime, index = split_name(name)
        if name == "mean_k":
            return "⟨k⟩"
        lowered = index.translate(_LOWERED) if index.isdigit() else f"_{index}" if index else ""
        return GREEK.get(head, head) + "\N{COMBINING MACRON}" * bar + "′" * prime + lowered

    def sum(self, terms: Sequence[tuple[bool, str]], tight: bool) -> str:
        space = "" if tight and not any(" " in text for _, text in terms) else " "
        signs = [f"{space}{self.sign('-') if negative else '+'}{space}" for negative, _ in terms]
        signs[0] = self.sign("-") if terms[0][0] else ""
        return "".join(sign + text for sign, (_, text) in zip(signs, terms, strict=True))

    def product(self, texts: Sequence[str]) -> str:
        def short(text: str) -> bool:
            return bool(re.fullmatch(r"[\d.]+|[^\W\d_][₀-₉′²³]*|\([^ ]*\)", text))

        joined = texts[0]
        for before, text in pairwise(texts):
            glued = (short(before) and short(text)) or (before.isdigit() and text[0] == "√")
            joined += "·" + text if text[0].isdecimal() else text if glued else f" {text}"
        return joined

    def fraction(self, above: Sequence[Expr], below: Sequence[Expr]) -> str:
        divisor = self.factors(below, alone=False)
        if len(below) > 1 or isinstance(below[0], OPERATORS):
            divisor = self.brackets(divisor)
        return f"{self.factors(above, alone=False, last=False)}/{divisor}"

    def scaled(self, constant: str, rest: str, has_fraction: bool) -> str:
        """Return a constant times the rest."""
        if has_fraction:
            constant = f"[{constant}]" if "(" in constant else f"({constant})"
        return self.product([constant, rest])

    def power(self, base: str, exponent: Expr) -> str:
        text = self(exponent, tight=True)
        if exponent.is_Integer:
            return base + text.translate(_RAISED)
        return f"{base}^{text}" if re.fullmatch(r"−?\w[₀-₉]*|[\d.]+", text) else f"{base}^({text})"

    def root(self, base: Expr) -> str:
        return "√" + (
            self(base) if base.is_Symbol or base.is_Integer else self.brackets(self(base, True))
        )

    def brackets(self, text: str) -> str:
        return f"[{text}]" if " " in text and "(" in text else f"({text})"

    def call(self, name: str, arguments: Sequence[Basic]) -> str:
        texts = [self(argument, tight=True) for argument in arguments]
        return f"{name}({(',' if all(len(x) < 4 for x in texts) else ', ').join(texts)})"

    def operator(self, name: str) -> str:
        return {"Gamma": "Γ"}.get(name, name)

    def integral(self, variable: str, low: str, high: str) -> str:
        if set(low) <= set("0123456789stx") and set(high) <= set("0123456789ts′"):
            return f"∫{low.translate(_LOWERED)}{high.translate(_RAISED)} d{variable}"
        low, high = (x if len(x) <= 2 else f"({x})" for x in (low, high))
        return f"∫_{low}^{high} d{variable}"

    def series(self, name: str, variable: str, low: str, high: str) -> str:
        return f"{'Σ' if name == 'Sum' else 'Π'}({variable}={low}…{high})"

    def derivative(self, sign: str, function: Expr, variable: str) -> str:
        if isinstance(function, AppliedUndef):
            return f"{sign}{self(function)}/{sign}{variable}"
        return f"{sign}/{sign}{variable} {self.factors([function], alone=False)}"

    def cases(self, rows: Sequence[tuple[str, str]]) -> str:
        return "{" + "; ".join(f"{value} {when}" for value, when in rows) + "}"

    def listed(self, texts: Sequence[str], word: str) -> str:
        return word.join(texts)

    def factors(self, factors: Sequence[Expr], alone: bool = True, last: bool = True) -> str:
        """Return a product. A sum needs no brackets if it stands `alone`."""
        if len(factors) == 1 and alone:
            return self(factors[0])
        texts = []
        for place, factor in enumerate(factors, 1):
            open_ended = isinstance(factor, OPERATORS) and (place < len(factors) or not last)
            text = self(factor, tight=True)
            texts.append(self.brackets(text) if factor.is_Add or open_ended else text)
        return self.product(texts or ["1"])

    def _signed(self, term: Expr, tight: bool) -> tuple[bool, str]:
        """Return whether a term has a minus sign, and its text without that."""
        number, factors = number_and_factors(term)
        if number.is_infinite:
            return bool(number < 0), self.sign("oo")
        if number.is_Float or number.q > (100 if len(f"{float(abs(number))}") < 10 else 10**6):
            known = min(prec_to_dps(number._prec), 10) if number.is_Float else 10
            digits = f"{float(abs(number)):.{known}g}"
            if "e" in digits:
                mantissa, exponent = digits.split("e")
                power = self.power("10", sympy.Integer(int(exponent)))
                digits = power if mantissa == "1" else self.product([mantissa, power])
            rest = [self.factors([Mul(*factors)], alone=False)] if factors else []
            return bool(number < 0), self.product([digits] * (digits != "1" or not rest) + rest)
        above, below = ([sympy.Integer(x)] * (x != 1) for x in (abs(number.p), number.q))
        for factor in sorted(factors, key=factor_rank):
            base, exponent = factor.as_base_exp()
            divides = factor.is_Pow and exponent.is_Rational and exponent < 0 and not base.is_Mul
            (below if divides else above).append(base**-exponent if divides else factor)
        return bool(number < 0), self._quotient(above, below)

    def _quotient(self, above: list[Expr], below: list[Expr]) -> str:
        if not below and len(above) == 1 and not above[0].is_Add:
            return self._factor(above[0])
        if not below:
            return self.factors(above, alone=False)
        if any(x.has(AppliedUndef) or (x.is_Pow and x.base.is_Mul) for x in above):
            # As in (1+2c)/(2(1+c)) · k/t, the constants of a rate stand in front of it.
            top, bottom = ([x for x in xs if is_constant(x)] for xs in (above, below))
            rest = [[x for x in xs if not is_constant(x)] for xs in (above, below)]
            if top and rest[0]:
                constant = self.fraction(top, bottom) if bottom else self.factors(top, alone=False)
                return self.scaled(constant, self._quotient(rest[0], rest[1]), bool(bottom))
        return self.fraction(above, below)

    def _factor(self, factor: Expr) -> str:
        if factor.is_Integer:
            return str(factor)
        if not factor.is_Pow:
            return self(factor)
        base, exponent = factor.args
        if exponent == sympy.S.Half:
            return self.root(base)
        plain = base.is_Symbol or isinstance(base, AppliedUndef) or (base.is_Integer and base > 0)
        return self.power(self(base) if plain else self.brackets(self(base, tight=True)), exponent)

    def _function_name(self, node: Basic) -> str:
        name = type(node).__name__
        if isinstance(node, AppliedUndef) and name != "total":
            return self.name(name, bar=name in ("kbar", "k", "k_in", "k_out"))
        names = {"log": "ln", "atan": "arctan", "gamma": "Gamma", "hyperu": "U", "LambertW": "W"}
        return self.operator(names.get(name, name.lower()))

    def _constant(self, node: Basic) -> str:
        names = {sympy.E: "e", sympy.pi: self.name("pi"), sympy.oo: self.sign("oo")}
        return names.get(node) or (
            self.sign("-") + self.sign("oo") if node == -sympy.oo else str(node)
        )

    def _operand(self, function: Expr) -> str:
        return self.brackets(self(function)) if function.is_Add else self(function)

    def _Integral(self, node: Expr) -> str:
        signs = (self.integral(*(self(x, True) for x in limits)) for limits in node.limits[::-1])
        return " ".join([*signs, self._operand(node.function)])

    def _Sum(self, node: Expr) -> str:
        name = type(node).__name__
        signs = (
            self.series(name, *(self(x, True) for x in limits)) for limits in node.limits[::-1]
        )
        return " ".join([*signs, self._operand(node.function)])

    _Product = _Sum

    def _Derivative(self, node: Expr) -> str:
        sign = self.sign("d") if isinstance(node.expr, AppliedUndef) else "d"
        return self.derivative(sign, node.expr, self(node.variables[0]))

    def _Piecewise(self, node: Expr) -> str:
        otherwise, where = (self.WORDS.format(x) for x in ("otherwise", "for "))
        rows = [
            (self(x), otherwise if when == sympy.true else where + self(when))
            for x, when in node.args
        ]
        return self.cases(rows)

    def _KroneckerDelta(self, node: Expr) -> str:
        return self.call(self.name("delta"), sorted(node.args, key=term_rank))

    def _hyper(self, node: Expr) -> str:
        if not node.bq and len(node.ap) == 1:  # the binomial series
            return self.power(self.brackets(self(1 - node.argument, True)), -node.ap[0])
        return self.hypergeometric(
            *([self(x, True) for x in xs] for xs in (node.ap, node.bq, [node.argument]))
        )

    def hypergeometric(self, above: list[str], below: list[str], argument: list[str]) -> str:
        name = f"{len(above)}F{len(below)}".translate(_LOWERED)
        return f"{name}({'; '.join(', '.join(x) for x in (above, below, argument))})"

    def _ComplexRootOf(self, node: Expr) -> str:
        return self(node.evalf(11))


as_text = Printer()


@lru_cache(maxsize=4096)
def _text(printer: Printer, node: Basic, tight: bool) -> str:
    return printer.write(node, tight)


def split_name(name: str) -> tuple[str, bool, str]:
    """Return the letter of a name, whether it has a prime, and its index."""
    if name in ("sprime", "xiprime", "zetaprime"):
        return name.removesuffix("prime"), True, ""
    match = re.fullmatch(r"([^_\d]+)(?:_(.+)|(\d+))", name)
    head, index = (match[1], match[2] or match[3]) if match else (name, "")
    return _ALIASES.get(head, head), False, index
