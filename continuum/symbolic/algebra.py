"""The algebra that rational functions of the parameters need."""

from functools import cmp_to_key, lru_cache

import sympy
from sympy import Basic, Expr, Symbol

from continuum.symbolic.polynomials import factors

_MAX_ROOT = 100
READABLE = 60
"""The `slack` of a result: one fraction, unless many parameters multiply out in it."""


@lru_cache(maxsize=4096, typed=True)
def factored(expression: Expr) -> Expr:
    """Factor an expression, with signs as one writes them: (3 − r)/(1 − r).

    >>> r = sympy.Symbol("r")
    >>> factored(1 + 2 / (1 - r))
    (3 - r)/(1 - r)
    """
    expression = sympy.S(expression)
    if expression.is_Atom:
        return expression
    scale, parts = factors(expression)
    powers: dict[Expr, int] = {}
    for base, power in parts:
        if base.is_Add and _looks_negative(base):
            base, scale = -base, scale * (-1) ** abs(power)
        powers[base] = powers.get(base, 0) + power
    differences = [base for base, power in powers.items() if power == 1 and _is_difference(base)]
    if scale.is_negative and differences:
        last = max(differences, key=cmp_to_key(Basic.compare))
        powers[-last], scale = powers.pop(last), -scale
    product = sympy.Mul(*(base**power for base, power in powers.items()))
    if product.is_Add and abs(scale) != 1:
        return sympy.Mul(scale, product, evaluate=False)  # or SymPy multiplies it out again
    return scale * product


def shortest(expression: Expr, slack: int = -1) -> Expr:
    """Return an expression factored, unless that adds more than `slack` operations."""
    compact = factored(expression)
    short = sympy.count_ops(compact) <= sympy.count_ops(expression) + slack
    return compact if short else expression


def is_zero(expression: Expr) -> bool:
    """Return whether an expression vanishes for all values of its symbols.

    >>> c = sympy.Symbol("c")
    >>> is_zero(1 / (c + sympy.sqrt(2)) - (c - sympy.sqrt(2)) / (c**2 - 2))
    True
    """
    scale, parts = factors(sympy.S(expression))
    # A root counted as a variable, so its powers have yet to merge.
    return scale == 0 or any(power > 0 and base.expand() == 0 for base, power in parts)


def at_value(expression: Expr, variable: Symbol, value: Expr) -> Expr:
    """Put in a value for a variable: exactly, unless a power such as 0.987654321 is taken of it.

    SymPy builds integers as long as a root's index when it takes that root of a number.
    """
    long = any(
        power.exp.is_Rational and power.exp.q > _MAX_ROOT and (power.base, value) != (variable, 1)
        for power in expression.atoms(sympy.Pow)
        if power.base.has(variable)
    )
    return expression.xreplace({variable: value.evalf() if long else value})


def _is_difference(total: Expr) -> bool:
    """Whether a sum has terms of both signs and no constant, so that it may take a minus sign."""
    signs = {term.could_extract_minus_sign() for term in sympy.Add.make_args(total)}
    return len(signs) == 2 and total.as_coeff_Add()[0] == 0


def _looks_negative(total: Expr) -> bool:
    """Whether the constant of a sum is negative, or without one, most of its terms."""
    constant = total.as_coeff_Add()[0]
    return bool(constant < 0 if constant else total.could_extract_minus_sign())
