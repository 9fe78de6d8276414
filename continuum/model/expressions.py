"""Rates and weights as SymPy expressions, read without executing anything.

Text is parsed by walking a whitelisted syntax tree. Every symbol is a plain `Symbol(name)`, without
assumptions, so that it equals the one a user makes; every number is exact.
"""

import ast
import math
import operator
import unicodedata
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, reduce
from keyword import iskeyword
from numbers import Integral, Real
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np
import sympy
from numpy.typing import ArrayLike
from sympy import Expr, Symbol
from sympy.printing.str import StrPrinter

from continuum.support.arguments import Floats, shown
from continuum.support.errors import ModelError, suggestion

Quantity: TypeAlias = int | float | str | Fraction | Decimal | Expr

K, MEAN_K, AGE, FITNESS, K1, K2 = sympy.symbols("k mean_k age fitness k1 k2")
S, T, K_IN, K_OUT = sympy.symbols("s t k_in k_out")
SITE_VARIABLES = frozenset({K, MEAN_K, AGE, FITNESS})
LINK_VARIABLES = frozenset({K1, K2})
VARIABLES = SITE_VARIABLES | LINK_VARIABLES | {S, T, K_IN, K_OUT}

Total = sympy.Function("total")
"""The integral of its argument over the living sites, in a rate equation."""

MAX_LENGTH = 500
MAX_NESTING = 40
MAX_EXPONENT = 100
MAX_DIGITS = 100
_MAX_ARGUMENTS = 8
# SymPy builds integers as long as a root's index when it simplifies that root of a number.
_MAX_EXACT_ROOT = 100

# Python's ^ binds more loosely than +, and it would take k·a for one name.
_OPERATORS = str.maketrans({"^": "**", "−": "-", "·": "*", "⋅": "*", "×": "*"})
_FUNCTIONS = {
    "log": sympy.log,
    "exp": sympy.exp,
    "sqrt": sympy.sqrt,
    "tanh": sympy.tanh,
    "atan": sympy.atan,
    "min": sympy.Min,
    "max": sympy.Max,
    "total": Total,
}
ARRAY_OPERATIONS: dict[Any, Callable[..., Any]] = {
    sympy.Add: lambda *terms: reduce(operator.add, terms),
    sympy.Mul: lambda *terms: reduce(operator.mul, terms),
    sympy.Pow: np.power,
    sympy.log: np.log,
    sympy.exp: np.exp,
    sympy.atan: np.arctan,
    sympy.Min: lambda *terms: reduce(np.minimum, terms),
    sympy.Max: lambda *terms: reduce(np.maximum, terms),
}


def parse(value: Quantity) -> Expr:
    """Return a number, a text or a SymPy expression as a checked, exact expression.

    >>> parse("k^2 + 0.1*gamma")
    gamma/10 + k**2
    """
    if isinstance(value, str | Expr):
        return _parsed(value)
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        return _exact(value)
    raise ModelError(f"expected a number, a text or a SymPy expression, not {shown(value)}")


@lru_cache(maxsize=1024)  # each binding checks every argument of every rule again
def _parsed(value: str | Expr) -> Expr:
    return _read(value) if isinstance(value, str) else substitute(value, {})


def parse_argument(
    name: str,
    value: Quantity,
    allowed: Collection[Any] = (),
    variables: Collection[Symbol] = VARIABLES,
) -> Expr:
    """Parse a named argument, which of the `variables` and `Total` may use only those `allowed`."""
    try:
        expression = parse(value)
    except ModelError as error:
        raise ModelError(f"{name}: {error}") from None
    # Within a total, every variable is that of the sites summed over.
    totals = expression.atoms(Total)
    outside = expression.xreplace({total: sympy.Dummy() for total in totals})
    misplaced = sorted(map(str, outside.free_symbols.intersection(variables) - set(allowed)))
    if misplaced or (totals and Total not in allowed):
        usable = ", ".join([*sorted(map(str, allowed)), "numbers"])
        raise ModelError(
            f"{name}={decimal_text(expression)} cannot depend on {[*misplaced, 'a total'][0]}; "
            f"use {usable} and parameters"
        )
    return expression


def substitute(expression: Expr, values: Mapping[str, Expr], depth: int = 0) -> Expr:
    """Return `expression` with values in the place of names, held to the limits of `parse`."""
    _check_nesting(depth // 2)  # a division or a subtraction takes two levels in SymPy
    if expression.is_Symbol:
        return values[expression.name] if expression.name in values else _symbol(expression.name)
    if expression.is_Float:
        return _exact(float(expression))
    if expression.is_Atom:
        return _checked(expression)
    if expression.func not in {*ARRAY_OPERATIONS, *_FUNCTIONS.values()}:
        raise ModelError(f"unknown function {expression.func}; use {', '.join(_FUNCTIONS)}")
    if expression.func == Total:
        _function("total", len(expression.args))
    arguments = [substitute(argument, values, depth + 1) for argument in expression.args]
    return _apply(expression.func, arguments)


def evaluate(expression: Expr, **values: ArrayLike) -> Floats:
    """Return the values of an expression, broadcast over those of its variables.

    Where it is undefined the result is NaN or infinite, without a warning.

    >>> evaluate(parse("k + 1/2"), k=[0, 1])
    array([0.5, 1.5])
    """
    return array_function(expression)(**values)


@lru_cache(maxsize=1024)
def array_function(expression: Expr) -> Callable[..., Floats]:
    """Return `evaluate` for one expression, as a function that no longer needs SymPy."""

    def build(node: Expr) -> Callable[[Mapping[str, Floats]], Any]:
        if node.is_Symbol:
            return itemgetter(node.name)
        if node.is_Atom:
            number = float(node)
            return lambda _: number
        function, arguments = ARRAY_OPERATIONS[node.func], [build(part) for part in node.args]
        return lambda arrays: function(*(argument(arrays) for argument in arguments))

    root = build(expression)

    def function(**values: ArrayLike) -> Floats:
        arrays = {name: np.asarray(value, dtype=np.float64) for name, value in values.items()}
        with np.errstate(all="ignore"):
            shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
            return np.full(shape, root(arrays), dtype=np.float64)

    return function


class _Printer(StrPrinter):  # type: ignore[misc]
    """Prints constants in a form that `parse` does not take for parameters."""

    def _print_Rational(self, number: Expr) -> str:
        """Print 0.868227 as it is, and 1/2 as a fraction."""
        return decimal_text(number) if number.q > 100 else str(number)

    def _print_Exp1(self, constant: Expr) -> str:
        return "exp(1)"

    def _print_Pi(self, constant: Expr) -> str:
        return "(4*atan(1))"


def decimal_text(value: Expr) -> str:
    """Return an expression as text, with a fraction as a decimal where that is exact."""
    if value.is_Rational and not value.is_Integer:
        digits = str(float(value))
        if Fraction(digits) == Fraction(value.p, value.q):
            return digits
    return str(value)


def as_source(expression: Expr) -> str:
    """Return the text that `parse` reads back as this expression."""
    return str(_Printer().doprint(expression))


def as_setting(expression: Expr) -> int | str:
    """Return an expression as a model file holds it: a whole number, or text."""
    return int(expression) if expression.is_Integer else as_source(expression)


def _read(text: str) -> Expr:
    if len(text) > MAX_LENGTH:
        raise ModelError(f"an expression of {len(text)} characters is too long: {MAX_LENGTH} fit")
    if any(unicodedata.decomposition(letter).startswith("<super>") for letter in text):
        raise ModelError(f"{shown(text)} has a superscript; write a power like k**a")
    source = " ".join(text.translate(_OPERATORS).split())
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source.replace("#", "?"), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        words = source.translate(str.maketrans("+-*/(),", " " * 7)).split()
        keyword = next(filter(iskeyword, words), None)
        remedy = f"rename {keyword!r}" if keyword else "write it like 2*k**0.5 + A"
        remedy = "give only the right side of =" if "=" in source else remedy
        raise ModelError(f"cannot read {shown(text)} as an expression; {remedy}") from None
    try:
        return _walk(tree.body, source, 0)
    except ModelError as error:
        raise ModelError(f"cannot use {shown(text)}: {error}") from None


def _walk(node: ast.expr, source: str, depth: int) -> Expr:
    _check_nesting(depth)

    def walk(child: ast.expr) -> Expr:
        return _walk(child, source, depth + 1)

    def negative(value: Expr) -> Expr:
        return _apply(sympy.Mul, [sympy.S.NegativeOne, value])

    match node:
        case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
            digits = ast.get_source_segment(source, node)
            return _exact(Decimal(str(digits)) if isinstance(value, float) else value)
        case ast.Name(id=name):
            return _symbol(name)
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return walk(operand)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return negative(walk(operand))
        case ast.BinOp(left, ast.Add(), right):
            return _apply(sympy.Add, [walk(left), walk(right)])
        case ast.BinOp(left, ast.Sub(), right):
            return _apply(sympy.Add, [walk(left), negative(walk(right))])
        case ast.BinOp(left, ast.Mult(), right):
            return _apply(sympy.Mul, [walk(left), walk(right)])
        case ast.BinOp(left, ast.Div(), right):
            inverse = _apply(sympy.Pow, [walk(right), sympy.S.NegativeOne])
            return _apply(sympy.Mul, [walk(left), inverse])
        case ast.BinOp(left, ast.Pow(), right):
            return _apply(sympy.Pow, [walk(left), walk(right)])
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            return _apply(_function(name, len(arguments)), [walk(item) for item in arguments])
    raise ModelError("use only numbers, names, + - * / ** and " + ", ".join(_FUNCTIONS))


def _function(name: str, argument_count: int) -> Any:
    function = _FUNCTIONS.get({"ln": "log"}.get(name, name.lower()))
    if function is None:
        raise ModelError(f"unknown function {name!r}; {suggestion(name, _FUNCTIONS)}")
    if function in (sympy.Min, sympy.Max):
        if not 2 <= argument_count <= _MAX_ARGUMENTS:
            raise ModelError(f"{name} takes 2 to {_MAX_ARGUMENTS} arguments")
    elif argument_count != 1:
        raise ModelError(f"{name} takes one argument")
    return function


def _symbol(name: str) -> Symbol:
    if not name.isidentifier() or iskeyword(name):
        raise ModelError(f"{shown(name)} cannot name a parameter; use letters, digits and _")
    if name.lower() in {"nan", "inf", "infinity"}:
        raise ModelError(f"{name} is not a finite number")
    return Symbol(name)


def _exact(value: Real | float | Decimal) -> Expr:
    """Return a number as the rational that its decimal digits spell."""
    if isinstance(value, Integral | Fraction):
        return _checked(sympy.Rational(int(value.numerator), int(value.denominator)))
    digits = Decimal(str(value))
    if not digits.is_finite():
        raise ModelError(f"{value} is not a finite number")
    if digits and abs(digits.adjusted()) > MAX_DIGITS:
        raise ModelError(f"a number needs more than {MAX_DIGITS} digits")
    return _checked(sympy.Rational(*digits.as_integer_ratio()))


def _apply(function: Any, arguments: Sequence[Expr]) -> Expr:
    """Build one node, unless that would take SymPy unbounded time."""
    if function is sympy.tanh:  # SymPy may expand it into real and imaginary parts, without end
        return _checked(1 - 2 / (_apply(sympy.exp, [2 * arguments[0]]) + 1))
    if function is sympy.Pow:
        base, exponent = arguments
        _check_exponent(exponent)
        if base.is_number and base < 0 and not exponent.is_Integer:
            raise ModelError("it is not a real number")
        if base == 0 and not exponent.is_number:
            raise ModelError("it raises 0 to a power that varies")
        scale, rest = base.as_independent(*base.free_symbols, as_Add=False)
        if exponent.is_Rational and exponent.q > _MAX_EXACT_ROOT and scale.is_nonzero:
            rounded = _exact(Decimal(str(abs(scale).evalf(30) ** exponent.evalf(30))))
            return _checked(rounded * (sympy.sign(scale) * rest) ** exponent)
    elif function is sympy.exp:
        for term in sympy.Add.make_args(arguments[0]):
            if term.has(sympy.log):  # SymPy turns exp(a*log(b)) into b**a
                factor = term.as_coeff_Mul()[0]
                _check_exponent(factor)
                if factor.q > _MAX_EXACT_ROOT:
                    raise ModelError("write exp(a*log(b)) as b**a")
    try:
        return _checked(function(*arguments))
    except ModelError:
        raise
    except ValueError:  # from min or max
        raise ModelError("it is not a real number") from None


def _checked(expression: Expr) -> Expr:
    if expression.is_Rational and max(abs(expression.p), expression.q) <= 10**MAX_DIGITS:
        return expression
    if expression.has(sympy.zoo, sympy.nan, sympy.oo, -sympy.oo):
        raise ModelError("it divides by zero or is infinite")
    if any(max(abs(part.p), part.q) > 10**MAX_DIGITS for part in expression.atoms(sympy.Rational)):
        raise ModelError(f"a number needs more than {MAX_DIGITS} digits")
    for power in expression.atoms(sympy.Pow):
        _check_exponent(power.exp)
    if expression.has(sympy.I) or (expression.is_number and np.isnan(evaluate(expression))):
        raise ModelError("it is not a real number")
    if expression.is_number and abs(evaluate(expression)) > math.pow(10, MAX_DIGITS):
        raise ModelError(f"a number needs more than {MAX_DIGITS} digits")
    return expression


def _check_exponent(exponent: Expr) -> None:
    constant = exponent.as_independent(*exponent.free_symbols, as_Add=True)[0]
    if constant.is_number and abs(constant) > MAX_EXPONENT:
        raise ModelError(f"the exponent {float(constant):g} is beyond ±{MAX_EXPONENT}")


def _check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise ModelError(f"it nests more than {MAX_NESTING} operations")
