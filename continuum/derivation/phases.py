"""A derivation over the space of its parameters: the tail and the exponents at each point, and the
boundaries between the phases.

Where the formulas hold an unknown constant, each point takes a solution of its own.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise, product
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy
from sympy import Basic, Expr, Symbol
from sympy.core.relational import Relational

from continuum.derivation.search import SCANNED, exponent_at, member
from continuum.model import RateEquation
from continuum.support.arguments import Floats
from continuum.symbolic.algebra import factored
from continuum.symbolic.derivation.step import condition_text
from continuum.symbolic.parameters import ranges
from continuum.symbolic.parameters.points import Points, among, scatter, unknowns, values
from continuum.symbolic.parameters.radicals import by_radicals, cleared, rounded, zeros

if TYPE_CHECKING:
    from continuum.derivation.result import Derivation

IMPOSSIBLE, UNTOLD = "", "no power law"
_BESIDE = 1e-6
_SCANNED_LINES = 4


@dataclass(frozen=True, repr=False)
class Boundary:
    """Where the tail of P(k) changes its kind.

    Attributes
    ----------
    equation : SymPy equation
        Solved for one parameter, where algebra can do that or the root is a number.
    tails : tuple of str
        The tails that meet there, in the order of a rising left side. The middle one of three
        holds on the boundary itself.
    """

    equation: Basic
    tails: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """Return the boundary as plain data."""
        return {"equation": condition_text(self.equation), "tails": list(self.tails)}

    def __repr__(self) -> str:
        return f"{condition_text(self.equation)}: {' | '.join(self.tails)}"


def parameters(d: "Derivation") -> list[Symbol]:
    """Return the free parameters."""
    return [Symbol(name) for name in d.model.parameters]


@lru_cache(maxsize=64)
def phases_of(d: "Derivation") -> tuple[tuple[str, Basic], ...]:
    """Return the regimes, and last any possible range in which the kind of tail is not told."""
    regimes, valid = d.regimes, d.conditions["beta"]
    if not regimes:
        return ((d.tail or (UNTOLD if d.beta is not None else "unknown tail"), valid),)
    if isinstance(d.model, RateEquation) and d.beta is not None:
        # Its formula for β may end where β = 0, but the equation goes on.
        ends = set(critical_factors(sympy.Eq(factored(d.beta).as_numer_denom()[0], 0)))
        valid = sympy.And(
            *(x for x in sympy.And.make_args(valid) if not ends & set(critical_factors(x)))
        )
    rest = valid & ~sympy.Or(*(when for _, when in regimes))
    if (
        unknowns(rest, parameters(d))
        or not values(rest, scatter(valid, parameters(d), False)).any()
    ):
        return regimes
    return (*regimes, (UNTOLD, rest))


def is_closed(d: "Derivation", *formulas: Basic) -> bool:
    """Whether the parameters alone give some formulas, by default the conditions of the regimes."""
    return not any(unknowns(x, parameters(d)) for x in formulas or [x for _, x in phases_of(d)])


def possible(d: "Derivation") -> Basic:
    """Return a condition on the parameters alone that holds in every regime."""
    return without_unknowns(d, sympy.Or(*(when for _, when in phases_of(d))))


def without_unknowns(d: "Derivation", condition: Basic) -> Basic:
    """Return a condition as if the unknown constants met their part of it."""
    condition = sympy.to_nnf(condition, simplify=False)
    unknown = [x for x in condition.atoms(Relational) if not is_closed(d, x)]
    return condition.xreplace(dict.fromkeys(unknown, sympy.true))


def tails_at(d: "Derivation", points: Points) -> Any:
    """Return the name of the tail at each point, or `IMPOSSIBLE`."""
    if not any(unknowns(when, points) for _, when in phases_of(d)):
        holds = [values(when, points) for _, when in phases_of(d)]
        return np.select(holds, [tail for tail, _ in phases_of(d)], IMPOSSIBLE)
    tails = np.full(np.shape(inside := values(possible(d), points)), IMPOSSIBLE, dtype=object)
    for index, point in _each(points, inside):
        tails[index] = getattr(member(d, point), "tail", None) or IMPOSSIBLE
    return tails


def exponents_at(d: "Derivation", name: str, points: Points) -> Floats:
    """Return β or γ at each point, and NaN where there is none."""
    formula, holds = getattr(d, name), d.conditions[name]
    left = values(possible(d) if name == "beta" else without_unknowns(d, holds), points)
    found = np.full(left.shape, np.nan)
    if formula is not None and is_closed(d, formula, holds):
        found = np.where(inside := values(holds, points), values(formula, points), np.nan)
        left = left & ~inside
    for index, point in _each(points, left):
        found[index] = exponent_at(d, name, point)
    return found


def boundaries(d: "Derivation") -> tuple[Boundary, ...]:
    """Return the boundaries between the regimes."""
    if len(phases_of(d)) < 2:
        return ()
    if len(parameters(d)) == 1 and not is_closed(d):
        return tuple(_by_bisection(d))
    conditions = sympy.Tuple(*(when for _, when in phases_of(d)))
    # With several parameters an unknown constant stays in the equation, and may have any value.
    free = unknowns(conditions, parameters(d))
    points = scatter(possible(d) & sympy.And(*(x > 0 for x in free)), parameters(d), ties=False)
    found: dict[Basic, set[tuple[str, ...]]] = {}
    for gap in critical_factors(conditions):
        for equation, across in _crossings(gap, points, possible(d), free):
            inside = values(sympy.And(*(x >= 0 for x in free)), across)
            for tails in np.where(inside, tails_at(d, across), IMPOSSIBLE).T.tolist():
                meeting = tuple(tail for tail, _ in groupby(tails) if tail != IMPOSSIBLE)
                found.setdefault(equation, set()).add(meeting)
    # Rounding can miss the tail on the boundary itself.
    real = [
        Boundary(equation, tails)
        for equation, meetings in found.items()
        for tails in sorted(meetings)
        if len(tails) > 1 and not any(x[::2] == tails for x in meetings if len(x) == 3)
    ]

    def order(boundary: Boundary) -> tuple[str, float]:
        left, right = boundary.equation.args
        return str(left), float(right) if right.is_number else np.inf

    return tuple(sorted(real, key=order))


def critical_factors(condition: Basic) -> list[Expr]:
    """Return the factors at whose zeros the relations of a condition can change."""
    differences = (factored(x.lhs - x.rhs) for x in condition.atoms(Relational))
    parts = (part for difference in differences for part in sympy.Mul.make_args(difference))
    bases = {part.base if part.is_Pow and part.exp.is_number else part for part in parts}
    signed = {-x if x.could_extract_minus_sign() else x for x in bases if x.free_symbols}
    return sorted(signed, key=sympy.default_sort_key)


def _each(points: Points, chosen: Any) -> Iterator[tuple[Any, Mapping[str, float]]]:
    columns = {x.name: np.broadcast_to(column, chosen.shape) for x, column in points.items()}
    for index in map(tuple, np.argwhere(chosen)):
        yield index, {name: float(column[index]) for name, column in columns.items()}


def _crossings(
    gap: Expr, points: Points, valid: Basic, free: set[Basic]
) -> Iterator[tuple[Basic, Points]]:
    """Yield each branch of gap = 0, with points below, on and above it in three rows."""
    symbols, solved = sorted(gap.free_symbols, key=str), {}

    def across(roots: Any) -> Any:
        return roots + _BESIDE * np.abs(roots).clip(1e-3, 1e100) * np.array([[-1], [0], [1]])

    for x in symbols:
        parts = cleared(gap, x)
        if len(symbols) == 1 and ranges.is_solvable(gap > 0):
            solved[x] = list(ranges.boundaries([gap > 0], x))
        elif parts and all(part.degree() <= 2 for part in parts):
            solved[x] = [root for part in parts for root in by_radicals(part)]
    if solved:
        x = min(solved, key=lambda x: (x not in free, len(solved[x]), sympy.count_ops(solved[x])))
        for root in solved[x]:
            yield sympy.Eq(x, root, evaluate=False), {**points, x: across(values(root, points))}
    elif len(symbols) == 1:
        for root in zeros(gap, x, valid, among(points, 0)):
            yield sympy.Eq(x, rounded(root)), {**points, x: across(root)}
    else:
        constant, left = (-gap if gap.as_coeff_Add()[0] > 0 else gap).as_coeff_Add()
        for index, x in product(range(min(_SCANNED_LINES, len(points[symbols[0]]))), symbols):
            for root in zeros(gap, x, valid, among(points, index)):
                line = {**among(points, [index]), x: across(root)}
                line[x] = line[x][np.argsort(values(left, line)[:, 0])]
                yield sympy.Eq(left, -constant, evaluate=False), line


def _by_bisection(d: "Derivation") -> Iterator[Boundary]:
    """Yield the boundaries of one parameter, from the solutions along a scan."""
    (x,) = parameters(d)
    edges = ranges.boundaries([when for _, when in phases_of(d)], x)
    reach = {float(edge): _BESIDE * (1 + abs(float(edge))) for edge in edges}
    scan = sorted({*SCANNED, *(at + side * reach[at] for at in reach for side in (-1, 0, 1))})

    def tail(value: float) -> str:
        return str(tails_at(d, {x: np.array([value])})[0])

    def changes(low: float, high: float) -> Iterator[tuple[float, str, str]]:
        if IMPOSSIBLE in (below := tail(low), above := tail(high)) or below == above:
            return
        if high - low < 1e-9 * abs(high) or low in reach or high in reach:
            yield low if low in reach else high, below, above
        else:
            yield from changes(low, (low + high) / 2)
            yield from changes((low + high) / 2, high)

    found = [change for low, high in pairwise(scan) for change in changes(low, high)]
    for root, run in groupby(found, key=lambda change: rounded(change[0])):
        (value, *tails), *later = run
        exact = next((edge for edge in edges if float(edge) == value), root)
        yield Boundary(sympy.Eq(x, exact), (*map(str, tails), *(above for *_, above in later)))
