"""Conditions on parameters, rewritten as ranges.

Between the roots and poles of its relations a condition cannot change, so one value decides each
such cell. This is exact for rational functions of one parameter, and much faster than SymPy's
inequality solvers. Any other expression counts as a parameter of its own. The cells of all the
parameters make a truth table, which a few boxes then cover.
"""

import math
import operator
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import compress, groupby, pairwise, product

import numpy as np
import sympy
from numpy.typing import ArrayLike, NDArray
from sympy import And, Basic, Expr, Or, S, Symbol
from sympy.core.relational import Relational

Cell = tuple[Expr, Expr]
"""The ends of an open range, or one point twice."""
Span = tuple[Cell, Cell]
"""The first and the last of some neighbouring cells."""
Table = NDArray[np.bool_]

COMPARISONS = {
    **{"<": operator.lt, "<=": operator.le, "==": operator.eq},
    **{">": operator.gt, ">=": operator.ge, "!=": operator.ne},
}
CONNECTIVES: dict[type, Callable[..., ArrayLike]] = {
    And: lambda *parts: reduce(np.logical_and, parts),
    Or: lambda *parts: reduce(np.logical_or, parts),
    sympy.Not: np.logical_not,
    sympy.ITE: np.where,
}
_X = sympy.Dummy("x")
_MAX_CELLS, _MAX_AXES = 2**20, 32


@dataclass(frozen=True)
class _Axis:
    """A parameter, or an expression in several, and the spans on which no relation changes."""

    name: Expr
    spans: Sequence[Span]

    def among(self, chosen: Table) -> "_Axis":
        return _Axis(self.name, list(compress(self.spans, chosen)))

    def condition(self, chosen: Table) -> Basic:
        """Return that the value lies in one of the chosen spans, given that it lies in any."""
        edges = np.flatnonzero(np.diff(np.r_[False, chosen, False])).reshape(-1, 2)
        return Or(*(self._range(first, end - 1) for first, end in edges))

    def _range(self, first: int, last: int) -> Basic:
        (low, above), (below, high) = self.spans[first][0], self.spans[last][1]
        is_lowest, is_highest = first == 0, last == len(self.spans) - 1
        if low == high and not (is_lowest and is_highest):
            return sympy.Eq(self.name, low)
        return And(
            is_lowest or (self.name >= low if low == above else self.name > low),
            is_highest or (self.name <= high if below == high else self.name < high),
        )


def as_ranges(condition: Basic, domain: Sequence[Basic] = ()) -> Basic:
    """Return a short condition that agrees with the given one wherever `domain` holds.

    >>> a, c = sympy.symbols("a c")
    >>> as_ranges((2 * c + 1) / (c + 1) < 0, [c + 1 > 0])
    c < -1/2
    >>> as_ranges((a > 1) | ((a <= 1) & (a + c > 0)))
    (a > 1) | (a + c > 0)
    """
    if not condition.args:
        return condition
    return _as_ranges(condition, tuple(x for part in domain for x in And.make_args(part)))


@lru_cache(maxsize=4096)
def _as_ranges(condition: Basic, domain: tuple[Basic, ...]) -> Basic:
    condition = _without_cases(condition)
    by_name: dict[Expr, dict[Basic, Relational]] = {}
    for relation in sorted(_relations(condition), key=sympy.default_sort_key):
        name, own = _on_an_axis(relation, by_name)
        by_name.setdefault(name, {})[relation] = own
    bounds = [_on_an_axis(bound, by_name) for bound in domain if bound.is_Relational]
    axes: list[_Axis] = []
    truths = {}
    # The cover drops the first axes first, and a parameter reads better than an expression.
    for name in sorted(by_name, key=lambda name: -sympy.count_ops(name)):
        own, limits = by_name[name], [bound for other, bound in bounds if other == name]
        cells = _cells(sorted(boundaries([*own.values(), *limits], _X)))
        cells = [cell for cell in cells if all(_holds(limit, cell) for limit in limits)]
        rows = {cell: [_holds(relation, cell) for relation in own.values()] for cell in cells}
        runs = [list(run) for _, run in groupby(cells, key=rows.get)]
        for index, relation in enumerate(own):
            column = np.array([rows[run[0]][index] for run in runs], dtype=bool)
            truths[relation] = column.reshape(-1, *[1] * (len(by_name) - len(axes) - 1))
        axes.append(_Axis(name, [(run[0], run[-1]) for run in runs]))
    shape = [len(axis.spans) for axis in axes]
    if math.prod(shape) > _MAX_CELLS or len(shape) > _MAX_AXES:
        return condition
    return _written(np.broadcast_to(_truth(condition, truths), shape), axes)


def boundaries(conditions: Sequence[Basic], x: Symbol) -> set[Expr]:
    """Return the values of x at which the relations in x alone can change."""
    relations = {relation for condition in conditions for relation in _relations(condition)}
    own = [relation for relation in relations if relation.has(x) and is_solvable(relation)]
    return {root for relation in own for root in _roots_and_poles(relation, x)}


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


@lru_cache(maxsize=1024)
def _relations(formula: Basic) -> frozenset[Basic]:
    return frozenset(formula.atoms(Relational))


@lru_cache(maxsize=4096)
def _without_cases(condition: Basic) -> Basic:
    """Return a condition with a relation for each branch of a `Piecewise`."""
    if not condition.has(sympy.Piecewise):
        return condition
    if not condition.is_Relational:
        return condition.func(*map(_without_cases, condition.args))
    node = next(x for x in sympy.preorder_traversal(condition) if isinstance(x, sympy.Piecewise))
    cases, rest = [], S.true
    for value, when in node.args:
        with suppress(TypeError, ValueError):  # SymPy refuses to compare what is undefined
            cases.append(And(rest, when, condition.xreplace({node: value})))
        rest &= ~when
    return _without_cases(Or(*cases))


def _on_an_axis(relation: Relational, names: Collection[Expr]) -> tuple[Expr, Relational]:
    """Return what a relation bounds, if possible one of the names, and the relation in `_X`."""
    left, right = relation.args
    if is_solvable(relation):
        (name,) = relation.free_symbols
        return name, relation.func((left - right).xreplace({name: _X}), 0, evaluate=False)
    left, right = (left, right) if right.is_Rational else (left - right, S.Zero)
    side = -1 if -left in names else 1
    return side * left, relation.func(side * _X, right, evaluate=False)


def _truth(condition: Basic, truths: Mapping[Basic, Table]) -> Table:
    if condition.is_Relational:
        return truths[condition]
    if not condition.args:
        return np.array(bool(condition))
    parts = [_truth(part, truths) for part in condition.args]
    return np.asarray(CONNECTIVES[condition.func](*parts))


def _written(table: Table, axes: list[_Axis]) -> Basic:
    """Return the condition of a truth table, first the ranges that decide it by themselves."""
    if not table.any() or table.all():
        return S(bool(table.any()))
    for join, verdict in ((Or, True), (And, False)):
        for index, axis in enumerate(axes):
            rows = np.moveaxis(table, index, 0).reshape(len(axis.spans), -1)
            if (decides := (rows == verdict).all(axis=1)).any():
                rest = [*axes[:index], axis.among(~decides), *axes[index + 1 :]]
                others = _written(table.compress(~decides, index), rest)
                return join(axis.condition(decides == verdict), others)
    return Or(*(And(*map(_Axis.condition, axes, box)) for box in _boxes(table)))


def _boxes(table: Table) -> Iterator[list[Table]]:
    """Yield boxes that cover a table's true cells, each as large as can be and none needless."""
    boxes, covers = [], np.zeros(table.shape, dtype=int)
    while (left := table & (covers == 0)).any():
        seed = np.unravel_index(left.argmax(), table.shape)
        box = [np.arange(size) == at for size, at in zip(table.shape, seed, strict=True)]
        for whole, index in product((True, False), range(table.ndim)):
            wider = np.ix_(*box[:index], np.arange(table.shape[index]), *box[index + 1 :])
            fits = np.moveaxis(table[wider], index, 0).reshape(table.shape[index], -1).all(axis=1)
            if fits.all() or not whole:
                box[index] = fits
        covers[np.ix_(*box)] += 1
        boxes.append(box)
    for box in boxes:
        if covers[np.ix_(*box)].min() == 1:
            yield box
        else:
            covers[np.ix_(*box)] -= 1


@lru_cache(maxsize=1024)
def _is_line(polynomial: Expr, x: Symbol) -> bool:
    return bool(polynomial.diff(x).is_number)


def _is_rational(polynomial: Expr) -> bool:
    powers = polynomial.atoms(sympy.Pow)
    irrational = polynomial.has(sympy.Function, sympy.CRootOf, S.Pi, S.Exp1)
    return not irrational and all(power.exp.is_Integer for power in powers)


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
def _holds(relation: Relational, cell: Cell) -> bool:
    gap = (relation.lhs - relation.rhs).xreplace({_X: (cell[0] + cell[1]) / 2})
    if not gap.is_finite:
        return False
    number = gap if gap.is_Rational else gap.evalf(chop=True)
    return bool(COMPARISONS[relation.rel_op](number.p if number.is_Rational else float(number), 0))
