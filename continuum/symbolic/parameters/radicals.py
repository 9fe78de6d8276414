"""The real roots of one equation: by radicals, by Lambert's W, or else as numbers.

SymPy's own `solve` can run for minutes, and writes the real roots of a cubic with complex numbers.
"""

from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

import numpy as np
import sympy
from sympy import Basic, Expr, Poly, S, Symbol
from sympy.core.relational import Relational

from continuum.symbolic.algebra import factored, shortest
from continuum.symbolic.parameters.points import Points, unknowns, values
from continuum.symbolic.parameters.ranges import boundaries, is_solvable

_DIGITS = 8
_MAX_OPERATIONS = 400
_MAX_POWER = 24
_OFFSETS = np.geomspace(1e-6, 1e6, 241)


def cleared(expression: Expr, x: Symbol) -> list[Poly]:
    """Return the factors of the numerator that hold x, or none unless it is a polynomial in x."""
    powers = [part for part in expression.atoms(sympy.Pow) if part.has(x)]
    if (
        not expression.is_rational_function(x)
        or any(abs(power.exp) > _MAX_POWER for power in powers)
        or sympy.count_ops(expression) > _MAX_OPERATIONS
    ):
        return []
    parts = (part.as_base_exp() for part in sympy.Mul.make_args(factored(expression)))
    found = [Poly(base, x) for base, power in parts if base.has(x) and power > 0]
    return [-part if part.LC().could_extract_minus_sign() else part for part in found]


def by_radicals(polynomial: Poly) -> list[Expr]:
    """Return the roots up to the second degree, and forms of the largest real root of a cubic.

    >>> x, a = sympy.symbols("x a")
    >>> by_radicals(Poly(x**2 - x - 2 * a, x))[0]
    (sqrt(8*a + 1) + 1)/2
    """
    coefficients = polynomial.all_coeffs()
    if len(coefficients) == 2:
        return [factored(-coefficients[1] / coefficients[0])]
    if len(coefficients) == 3:
        a, b, c = coefficients
        unexpanded = sympy.sqrt(factored(b) ** 2 - 4 * factored(a * c))
        root = _square_root(b**2 - 4 * a * c)
        root = unexpanded if 2 * sympy.count_ops(unexpanded) < sympy.count_ops(root) else root
        return [factored((side * root - b) / (2 * a)) for side in (1, -1)]
    if len(coefficients) != 4:
        return []
    b, c, d = (x / coefficients[0] for x in coefficients[1:])
    # With x = y − b/3 it is y³ = 3py + 2q.
    p, q = factored(b**2 / 9 - c / 3), factored(b * c / 6 - b**3 / 27 - d / 2)
    three = 2 * sympy.sqrt(p) * sympy.cos(sympy.acos(q / p ** S("3/2")) / 3) if p != 0 else S.NaN
    gap = factored(q**2 - p**3)
    u = sympy.sign(q) * sympy.cbrt(abs(q) + sympy.sqrt(gap))
    one = u + p / u
    forms = [three, one, sympy.Piecewise((three, gap <= 0), (one, True))]
    return [form + factored(-b / 3) for form in forms[: 1 + 2 * ((gap <= 0) != S.true)]]


def by_lambert(left: Expr, x: Symbol) -> list[Expr]:
    """Return the roots of left = 1, if that comes down to ln y = ay + b."""
    logs = [part for part in left.atoms(sympy.log) if part.has(x)]
    y, log_y = sympy.symbols("y l", cls=sympy.Dummy)
    for power in (1, -1) if len(logs) == 1 and not left.has(sympy.Integral) else ():
        inner = cleared(logs[0].args[0] ** power - y, x)
        outer = cleared(left.xreplace({logs[0]: power * log_y}) - 1, log_y)
        if [part.degree() for part in (*inner, *outer)] != [1, 1]:
            continue
        (place,), (line,) = by_radicals(inner[0]), by_radicals(outer[0])
        line = factored(line.xreplace({x: place}))
        if (a := factored(line.diff(y))) != 0 and not a.has(y):
            argument = -a * sympy.exp(factored(line - a * y))
            ys = [-sympy.LambertW(argument, branch) / a for branch in (0, -1)]
            return [factored(place.xreplace({y: root})) for root in ys]
    return []


def branches(formula: Expr, x: Symbol) -> list[tuple[Expr, Basic]]:
    """Return a formula without the cases, minima and maxima that hold x: each branch, and when."""
    nodes = [
        *formula.atoms(sympy.Piecewise),
        *(y for y in formula.atoms(sympy.Min, sympy.Max) if y.has(x)),
    ]
    for node in sorted(nodes, key=str)[:1]:
        if isinstance(node, sympy.Piecewise):
            conditions = [when for _, when in node.args]
            cases = [
                (y, when & ~sympy.Or(*conditions[:i])) for i, (y, when) in enumerate(node.args)
            ]
        else:
            beats = sympy.Ge if isinstance(node, sympy.Max) else sympy.Le
            cases = [(y, sympy.And(*(beats(y, z) for z in node.args if z != y))) for y in node.args]
        return [
            (branch, when & inner)
            for y, when in cases
            for branch, inner in branches(formula.xreplace({node: y}), x)
            if not branch.has(S.NaN, S.ComplexInfinity)
        ]
    return [(formula, S.true)]


@lru_cache(maxsize=64)
def inverted(gap: Expr, x: Symbol) -> list[Expr] | None:
    """Return a list that holds all real roots of gap = 0, or None if algebra cannot find them.

    >>> x = Symbol("x")
    >>> inverted(sympy.exp(-1 / x) * 2 - 1, x)
    [1/log(2)]
    """
    if not gap.has(x):
        return []
    if gap.is_rational_function(x):
        if not (parts := cleared(gap, x)) and factored(gap).as_numer_denom()[0].has(x):
            return None
        low = [root for part in parts if part.degree() <= 2 for root in by_radicals(part)]
        high = [part for part in parts if part.degree() > 2]
        if not all(part.domain.is_ZZ or part.domain.is_QQ for part in high):
            return None
        return [*map(compact, low), *(root for part in high for root in part.real_roots())]
    # One root, power, exponential or logarithm is solved for, and then undone.
    nodes = [y for y in gap.atoms(sympy.Pow, sympy.Function) if not y.is_rational_function(x)]
    node, y = min(nodes, key=sympy.count_ops, default=x), sympy.Dummy()
    plain = gap.subs(node, y)
    if gap.has(sympy.Integral) or not plain.is_rational_function(x, y) or plain.has(node):
        return None
    base, power = node.as_base_exp()
    found = []
    for value in inverted(plain, y) or [S.NaN]:
        if isinstance(node, sympy.log):
            inner = node.args[0] - sympy.exp(value)
        elif not base.has(x):
            inner = power - sympy.log(value) / sympy.log(base)
        else:
            inner = base - value ** (1 / power)
        if value.is_zero and not base.has(x):
            continue
        if (
            value is S.NaN
            or not inner.is_rational_function(x)
            or (roots := inverted(inner, x)) is None
        ):
            return None
        found += roots
    return found


def rounded(root: float) -> Expr:
    """Return a root with the digits that a scan can be trusted to give."""
    return sympy.Float(f"{round(root, 13):.{_DIGITS}g}", _DIGITS)


def zeros(formula: Expr, x: Symbol, valid: Basic, others: Points | None = None) -> list[float]:
    """Return where a formula changes its sign, from a dense scan around each edge of `valid`."""
    from scipy.optimize import brentq

    edges = np.array([0, *map(float, boundaries([valid], x))])
    scan = np.unique(edges[:, None] + np.r_[-_OFFSETS, _OFFSETS])
    points = {**(others or {}), x: scan}
    heights = values(formula, points)
    # Rounding would make roots of a formula that only tends to zero.
    clear = ~values(valid, points) | ~(np.abs(heights) < 1e-10)
    scan, signs = scan[clear], np.where(values(valid, points), np.sign(heights), np.nan)[clear]

    def bounded(value: float) -> float:
        return float(np.arctan(values(formula, {**points, x: value})))

    changes = np.flatnonzero(signs[:-1] * signs[1:] < 0)
    roots = []
    for index in changes:
        with suppress(ValueError):  # the formula is undefined in between
            roots.append(brentq(bounded, scan[index], scan[index + 1], xtol=1e-14))
    return [root for root in roots if abs(bounded(root)) < 1e-6]  # and not a jump


def by_scan(relation: Relational, valid: Basic) -> Basic:
    """Return a relation in one parameter that algebra cannot solve as ranges between its roots."""
    symbols = relation.free_symbols
    if not symbols:
        return S(bool(values(relation, {})))
    if len(symbols) > 1 or is_solvable(relation) or unknowns(relation, symbols):
        return relation
    (x,) = symbols
    valid = sympy.And(*(part for part in sympy.And.make_args(valid) if part.free_symbols == {x}))
    roots = [rounded(root) for root in zeros(relation.lhs - relation.rhs, x, valid)]
    ends = [-S.Infinity, *roots, S.Infinity]
    scan = np.unique(np.r_[0, *map(float, roots)][:, None] + np.r_[-_OFFSETS, _OFFSETS][::8])
    scan = scan[values(valid, {x: scan})]
    holds, ranges = values(relation, {x: scan}), []
    for low, high in pairwise(ends):
        inside = holds[(scan > float(low)) & (scan < float(high))]
        if 2 * inside.sum() > inside.size:
            ranges.append(sympy.And(low.is_infinite or x > low, high.is_infinite or x < high))
    return sympy.Or(*ranges, *(sympy.Eq(x, root) for root in roots if relation.func(0, 0)))


def compact(value: Expr) -> Expr:
    """Return a formula over one denominator, unless that is much longer."""
    if value.is_number and not value.has(sympy.Function):
        return sympy.together(sympy.radsimp(value).expand())
    return shortest(value, slack=2)


def _square_root(value: Expr) -> Expr:
    """Return a square root up to its sign, with the squares taken out."""
    outside, inside = S.One, S.One
    for base, power in (part.as_base_exp() for part in sympy.Mul.make_args(factored(value))):
        whole = power // 2 if power.is_Integer and not base.is_number else 0
        outside, inside = outside * base**whole, inside * base ** (power - 2 * whole)
    scale, rest = inside.as_content_primitive()
    outer, inner = sympy.sqrt(scale).as_coeff_Mul()
    return outer * outside * sympy.sqrt((inner**2 * rest).expand())
