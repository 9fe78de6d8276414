"""Conditions on parameters, rewritten as ranges of one parameter after another.

Between the roots and poles of its relations a condition cannot change, so one value decides each
such cell. This is exact for rational functions, and much faster than SymPy's inequality solvers.
"""

from collections.abc import Sequence
from itertools import groupby, pairwise

import sympy
from sympy import And, Basic, Expr, Or, S, Symbol
from sympy.core.relational import Relational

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
    single = [relation for relation in relations if _is_solvable(relation)]
    if not single:
        return _by_expressions(condition, relations)
    (x,) = single[0].free_symbols
    own = [relation for relation in single if relation.has(x)]
    bounds = [bound for bound in domain if bound.has(x) and _is_solvable(bound)]
    roots = boundaries(own + bounds, x)
    cells = [cell for cell in _cells(sorted(roots)) if all(_holds(b, x, cell) for b in bounds)]

    def rest(cell: Cell) -> Basic:
        return as_ranges(condition.xreplace({r: _holds(r, x, cell) for r in own}), domain)

    runs = [(list(run), remainder) for remainder, run in groupby(cells, key=rest)]
    return Or(*(And(_range(x, run, cells), remainder) for run, remainder in runs))


def boundaries(conditions: Sequence[Basic], x: Symbol) -> set[Expr]:
    """Return the values of x at which the relations in x alone can change."""
    relations = {relation for condition in conditions for relation in condition.atoms(Relational)}
    own = [relation for relation in relations if relation.has(x) and _is_solvable(relation)]
    return {root for relation in own for root in _roots_and_poles(relation, x)}


def _is_solvable(relation: Basic) -> bool:
    if not isinstance(relation, Relational) or len(relation.free_symbols) != 1:
        return False
    sides = _branches(relation.lhs - relation.rhs)
    return all(
        side.is_rational_function()
        and not side.has(
            sympy.Function, sympy.CRootOf, S.Pi, S.Exp1, S.Infinity, S.NegativeInfinity
        )
        and all(power.exp.is_Integer for power in side.atoms(sympy.Pow))
        for side in sides
    )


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


def _roots_and_poles(relation: Relational, x: Symbol) -> list[Expr]:
    sides = _branches(relation.lhs - relation.rhs)
    parts = [part for side in sides for part in side.as_numer_denom() if part.has(x)]
    return [root for part in parts for root in sympy.Poly(part, x).real_roots()]


def _cells(roots: list[Expr]) -> list[Cell]:
    """Return the roots, as ranges of no length, and the open ranges between and around them."""
    ends = [roots[0] - 2, *roots, roots[-1] + 2] if roots else [S.Zero, S.One]
    return [cell for low, high in pairwise(ends) for cell in ((low, low), (low, high))][1:]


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
