"""Rational functions as products of irreducible polynomials.

SymPy's `factor` multiplies everything out and factors it in a dense form, whose cost grows quickly
with the number of parameters. Rates are sums of products of short polynomials, most of them linear
in some parameter. Here those stay apart, and SymPy gets only what no quick test can settle.
"""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from math import lcm, prod

import sympy
from sympy import Expr
from sympy.polys.rings import PolyElement, PolyRing

Product = tuple[Fraction, Mapping[PolyElement, int]]
"""A number, and the power of each irreducible factor."""

_MAX_POWER = 8


def factors(expression: Expr) -> tuple[Expr, list[tuple[Expr, int]]]:
    """Return the number in an expression, and each other factor with its power.

    Whatever is not rational counts as a variable of its own: exp(0.123456789) is not taken for a
    polynomial of degree 123456789 in exp(1e-9).

    >>> r = sympy.Symbol("r")
    >>> factors(2 + 2 * sympy.exp(r) / r)
    (2, [(r, -1), (r + exp(r), 1)])
    """
    variables = sorted(_variables(expression), key=sympy.default_sort_key)
    ring = _ring(len(variables))
    try:
        number, powers = _product(expression, dict(zip(variables, ring.gens, strict=True)))
    except ZeroDivisionError:
        return sympy.zoo, []
    return sympy.S(number), [(x.as_expr(*variables), n) for x, n in powers.items() if n]


@lru_cache
def _ring(size: int) -> PolyRing:
    return PolyRing(sympy.symbols(f"x:{size}"), sympy.ZZ)


def _operands(node: Expr) -> tuple[Expr, ...]:
    """Return the parts of a sum, a product or a low power, and none for anything else."""
    if node.is_Pow and node.exp.is_Integer and abs(node.exp.p) <= _MAX_POWER:
        return (node.base,)
    if node.is_Float and node.is_negative:
        return sympy.S.NegativeOne, -node
    return tuple(node.args) if node.is_Add or node.is_Mul else ()


def _variables(node: Expr) -> set[Expr]:
    if parts := _operands(node):
        return set().union(*map(_variables, parts))
    return set() if node.is_Rational else {node}


def _product(node: Expr, variables: Mapping[Expr, PolyElement]) -> Product:
    if node.is_Rational:
        return Fraction(node.p, node.q), {}
    if node in variables:
        return Fraction(1), {variables[node]: 1}
    parts = [_product(part, variables) for part in _operands(node)]
    if node.is_Add:
        return _sum([part for part in parts if part[0]])
    exponent = node.exp.p if node.is_Pow else 1
    powers: Counter[PolyElement] = Counter()
    for _, own in parts:
        powers.update({base: power * exponent for base, power in own.items()})
    number = Fraction(prod(number for number, _ in parts)) ** exponent
    return number, powers if number else {}


def _sum(terms: list[Product]) -> Product:
    """Take out what the terms share, and multiply out and factor the rest."""
    bases = dict.fromkeys(base for _, powers in terms for base in powers)
    shared = Counter({x: min(powers.get(x, 0) for _, powers in terms) for x in bases})
    divisor = lcm(*(number.denominator for number, _ in terms))
    total = sum(
        prod(x**n for x in bases if (n := powers.get(x, 0) - shared[x])) * int(number * divisor)
        for number, powers in terms
    )
    if isinstance(total, int) or not total:
        return (Fraction(total, divisor), shared) if total else (Fraction(0), {})
    total, cancelled = _divided(total, [base for base in bases if shared[base] < 0])
    number, rest = _factored(total)
    shared.update([*cancelled, *rest])
    return Fraction(number, divisor), shared


@lru_cache(maxsize=4096)
def _factored(polynomial: PolyElement) -> tuple[int, tuple[PolyElement, ...]]:
    """Return the content, and the irreducible factors with their repeats."""
    if polynomial.is_ground:
        return int(polynomial.LC), ()
    ring = polynomial.ring
    degree, index = min((n, index) for index, n in enumerate(polynomial.degrees()) if n)
    coefficients = [polynomial.coeff_wrt(index, n) for n in range(degree + 1)]
    # A factor without this variable divides each of its coefficients.
    candidates = _factored(min(filter(None, coefficients), key=len))[1]
    polynomial, found = _divided(polynomial, [*dict.fromkeys(candidates), ring.gens[index]])
    if found:
        number, rest = _factored(polynomial)
        return number, (*found, *rest)
    number = int(polynomial.content()) * (1 if polynomial.LC > 0 else -1)
    polynomial = polynomial.quo_ground(number)
    # Any other factor would still show with numbers for the other variables.
    image = [_value(coefficient) for coefficient in reversed(coefficients)]
    if degree == 1 or (image[0] and _ring(1).from_list(image).is_irreducible):
        return number, (polynomial,)
    used = ring.clone([x for x, n in zip(ring.symbols, polynomial.degrees(), strict=True) if n])
    sign, powers = polynomial.set_ring(used).factor_list()
    return number * int(sign), tuple(x.set_ring(ring) for x, n in powers for _ in range(n))


def _divided(
    polynomial: PolyElement, divisors: list[PolyElement]
) -> tuple[PolyElement, list[PolyElement]]:
    """Divide by each divisor as often as it goes, and return the quotient and those that went."""
    found = []
    for divisor in divisors:
        # Most fail as numbers already, which spares the long division.
        while not (_value(divisor) and _value(polynomial) % _value(divisor)):
            quotient, remainder = polynomial.div(divisor)
            if remainder:
                break
            polynomial = quotient.copy()  # `div` builds it in place, which leaves a stale hash
            found.append(divisor)
    return polynomial, found


@lru_cache(maxsize=4096)
def _value(polynomial: PolyElement) -> int:
    """Return the value at a point that has nothing special about it."""
    point = [101 + 38 * n + n**3 for n in range(polynomial.ring.ngens)]
    return sum(int(x) * prod(map(pow, point, powers)) for powers, x in polynomial.items())
