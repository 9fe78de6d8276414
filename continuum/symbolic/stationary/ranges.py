"""Conditions on parameters, rewritten as ranges of one parameter after another.

Between the roots and poles of its relations a condition cannot change, so one value decides each
such cell. This is exact for rational functions, and much faster than SymPy's inequality solvers.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, pairwise

import sympy
from sympy import And, Basic, Expr, Or, S, Symbol
from sympy.core.relational import Relational

from continuum.symbolic.algebra import factored

Cell = tuple[Expr, Expr]


def as_ranges(condition: Basic, domain: Sequence[Basic] = ()) -> Basic:
    """Return a plain condition that agrees with the given one wherever `domain` holds.

    >>> c = sympy.Symbol("c")
    >>> as_ranges((2 * c + 1) / (c + 1) < 0, [c + 1 > 0])
    c < -1/2
    """
    relations = sorted(condition.atoms(Relational), key=sympy.default_sort_key)
    if not relations:
        return condition
    single = [relation for relation in relations if is_solvable(relation)]
    if not single:
        return _by_expressions(condition, relations)
    (x,) = single[0].free_symbols
    own = [relation for relation in single if relation.has(x)]
    bounds = [bound for bound in domain if bound.has(x) and is_solvable(bound)]
    roots = boundaries(own + bounds, x)
    cells = [cell for cell in _cells(sorted(roots)) if all(_holds(b, x, cell) for b in bounds)]

    def rest(cell: Cell) -> Basic:
        return as_ranges(condition.xreplace({r: _holds(r, x, cell) for r in own}), domain)

    runs = [(list(run), remainder) for remainder, run in groupby(cells, key=rest)]
    return Or(*(And(_range(x, run, cells), remainder) for run, remainder in runs))


def boundaries(conditions: Sequence[Basic], x: Symbol) -> set[Expr]:
    """Return the values of x at which the relations in x alone can change."""
    relations = {relation for condition in conditions for relation in condition.atoms(Relational)}
    own = [relation for relation in relations if relation.has(x) and is_solvable(relation)]
    return {root for relation in own for root in _roots_and_poles(relation, x)}


def sign_of(value: Expr, domain: Sequence[Basic]) -> int:
    """Return 1 or −1 if a value provably never has the other sign in the domain, and else 0."""
    signed = {x: _within(x, tuple(domain)) for x in value.free_symbols if not x.is_nonnegative}
    sign = 1
    for part in sympy.Mul.make_args(factored(value)):
        base, power = part.as_base_exp()
        if power.is_even or (plain := part.xreplace(signed)).is_nonnegative:
            continue
        base = base if power.is_Integer else part
        if len(base.atoms(sympy.Min, sympy.Max)) > 2 and not plain.is_nonpositive:
            return 0  # its branches multiply
        if plain.is_nonpositive or (is_solvable(base > 0) and not _can(base > 0, domain)):
            sign = -sign
        elif not is_solvable(base < 0) or _can(base < 0, domain):
            return 0
    return sign


def settled(formula: Basic, domain: Sequence[Basic]) -> Basic:
    """Return a formula without the branches of min, max and abs that the domain rules out.

    >>> T = sympy.Symbol("T")
    >>> settled(sympy.Max(1, sympy.exp(-1 / T)), [T > 0])
    1
    """

    def order(first: Expr, second: Expr) -> int:
        if all(x.func is sympy.exp or x == 1 for x in (first, second)):
            first, second = (x.args[0] if x.args else S.Zero for x in (first, second))
        return sign_of(first - second, domain)

    def branch(node: Expr) -> Expr:
        if node.is_Pow:
            return S.Zero if node.base == 0 and sign_of(node.exp, domain) == 1 else node
        if isinstance(node, sympy.Abs | sympy.sign):
            side = sign_of(node.args[0], domain)
            return side * (node.args[0] if isinstance(node, sympy.Abs) else 1) or node
        side, kept = 1 if isinstance(node, sympy.Max) else -1, list(node.args)
        for x in node.args:
            if any(order(other, x) == side for other in kept if other != x):
                kept.remove(x)
        return node if len(kept) == len(node.args) else node.func(*kept)

    kinds = sympy.Min | sympy.Max | sympy.Abs | sympy.sign | sympy.Pow
    return formula.replace(lambda node: isinstance(node, kinds), branch)


@lru_cache(maxsize=256)
def _within(x: Symbol, domain: tuple[Basic, ...]) -> Expr:
    """Return a symbol as its bound plus or minus a positive one, if the domain bounds it."""
    edges, step = sorted({S.Zero, *boundaries(domain, x)}), sympy.Dummy(positive=True)
    above = [edge + step for edge in edges if not _can(x < edge, domain)]
    below = [edge - step for edge in edges if not _can(x > edge, domain)]
    return below[0] if below and (not above or below[0].is_negative) else above[-1] if above else x


def _can(relation: Basic, domain: Sequence[Basic]) -> bool:
    return bool(as_ranges(relation, domain) != S.false)


@lru_cache(maxsize=1024)
def is_solvable(relation: Basic) -> bool:
    """Whether a relation is between rational functions of one parameter."""
    if not isinstance(relation, Relational) or len(relation.free_symbols) != 1:
        return False
    (x,), sides = relation.free_symbols, _branches(relation.lhs - relation.rhs)
    return all(
        not side.has(S.Infinity, S.NegativeInfinity, sympy.Integral)
        and side.is_rational_function(x)
        and all(_is_line(part, x) or _is_rational(part) for part in side.as_numer_denom())
        for side in sides
    )


def _is_line(polynomial: Expr, x: Symbol) -> bool:
    return bool(polynomial.diff(x).is_number)


def _is_rational(polynomial: Expr) -> bool:
    powers = polynomial.atoms(sympy.Pow)
    irrational = polynomial.has(sympy.Function, sympy.CRootOf, S.Pi, S.Exp1)
    return not irrational and all(power.exp.is_Integer for power in powers)


def _by_expressions(condition: Basic, relations: list[Relational]) -> Basic:
    """Treat each expression that is compared with a number as a parameter of its own."""
    names: dict[Expr, Symbol] = {}
    renamed = {}
    for relation in relations:
        left, right = relation.args
        left, right = (left, right) if right.is_Rational else (left - right, S.Zero)
        name = names.setdefault(left, sympy.Dummy(f"x{len(names)}"))
        renamed[relation] = relation.func(name, right)
    return as_ranges(condition.xreplace(renamed)).xreplace({v: k for k, v in names.items()})


def _branches(expression: Expr) -> list[Expr]:
    """Return the expression with each minimum and maximum replaced by each of its arguments."""
    for extreme in expression.atoms(sympy.Min, sympy.Max):
        choices = [expression.xreplace({extreme: argument}) for argument in extreme.args]
        return [branch for choice in choices for branch in _branches(choice)]
    return [expression]


@lru_cache(maxsize=1024)
def _roots_and_poles(relation: Relational, x: Symbol) -> list[Expr]:
    sides = _branches(relation.lhs - relation.rhs)
    parts = [part for side in sides for part in side.as_numer_denom() if part.has(x)]
    lines = [-part.xreplace({x: S.Zero}) / part.diff(x) for part in parts if _is_line(part, x)]
    curves = [sympy.Poly(part, x) for part in parts if not _is_line(part, x)]
    return lines + [root for curve in curves for root in curve.real_roots()]


def _cells(roots: list[Expr]) -> list[Cell]:
    """Return the roots, as ranges of no length, and the open ranges between and around them."""
    ends = [roots[0] - 2, *roots, roots[-1] + 2] if roots else [S.Zero, S.One]
    return [cell for low, high in pairwise(ends) for cell in ((low, low), (low, high))][1:]


@lru_cache(maxsize=4096)
def _holds(relation: Relational, x: Symbol, cell: Cell) -> Basic:
    difference = (relation.lhs - relation.rhs).xreplace({x: (cell[0] + cell[1]) / 2})
    if not difference.is_finite:
        return S.false
    return relation.func(difference if difference.is_Rational else difference.evalf(chop=True), 0)


def _range(x: Symbol, run: list[Cell], cells: list[Cell]) -> Basic:
    """Return the range of some neighbouring cells, without the bounds that all cells share."""
    first, last = run[0], run[-1]
    if first[0] == last[1] and run != cells:
        return sympy.Eq(x, first[0])
    low = first == cells[0] or (x >= first[0] if first[0] == first[1] else x > first[0])
    high = last == cells[-1] or (x <= last[1] if last[0] == last[1] else x < last[1])
    return And(low, high)
