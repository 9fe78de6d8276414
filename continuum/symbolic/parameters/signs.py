"""The sign of a formula, wherever some facts about its parameters hold.

Each factor is tried in three ways: with the parameters measured from their bounds, by the exact
ranges of one parameter, and by a search for a sum of facts that contradicts the other sign.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations, product

import numpy as np
import sympy
from sympy import And, Basic, Expr, Ge, Gt, Le, Lt, S, Symbol

from continuum.symbolic.algebra import factored
from continuum.symbolic.parameters.ranges import as_ranges, boundaries

INEQUALITIES = (Gt, Ge, Lt, Le)
# The branches of more minima and maxima than this multiply.
_MAX_EXTREMES = 2
# Facts are multiplied in pairs only up to so many terms.
_MAX_TERMS = 200
_MAX_ROWS = 1000


def sign_of(value: Expr, facts: Sequence[Basic], weak: bool = False) -> int | None:
    """Return the sign that a value has wherever the facts hold, or None if they leave it open.

    A `weak` sign lets the value be 0 as well.

    >>> a, b = sympy.symbols("a b")
    >>> sign_of((a - 1) / b, [a >= 0, b > 0, a + b < 1])
    -1
    >>> sign_of(a * b**2, [a >= 0]), sign_of(a * b**2, [a >= 0], weak=True)
    (None, 1)
    """
    sign, open_factors = split_sign(value, facts, weak)
    return None if open_factors else sign


def split_sign(value: Expr, facts: Sequence[Basic], weak: bool = False) -> tuple[int, list[Expr]]:
    """Return the sign of the factors that the facts settle, and the other factors."""
    sign, rest = 1, []
    for factor in sympy.Mul.make_args(value if value.is_number else factored(value)):
        base, power = factor.as_base_exp()
        # A root is taken of what is positive.
        if not (power.is_Integer or factor.is_number) or (weak and power.is_even):
            continue
        known = _sign_of_factor(base, tuple(related(base.free_symbols, facts)), weak)
        if known is None or (known < 0 and not power.is_Integer):
            rest.append(factor)
        elif known != 1:
            sign *= known ** abs(int(power)) if known else 0
    return sign, rest if sign else []


def pruned(formula: Basic, domain: Sequence[Basic]) -> Basic:
    """Return a formula without the branches of min, max and abs that the domain rules out.

    >>> T = sympy.Symbol("T")
    >>> pruned(sympy.Max(1, sympy.exp(-1 / T)), [T > 0])
    1
    """

    def order(first: Expr, second: Expr) -> int | None:
        if all(x.func is sympy.exp or x == 1 for x in (first, second)):
            first, second = (x.args[0] if x.args else S.Zero for x in (first, second))
        return sign_of(first - second, domain, weak=True)

    def branch(node: Expr) -> Expr:
        if node.is_Pow:
            return S.Zero if node.base == 0 and sign_of(node.exp, domain, weak=True) == 1 else node
        if isinstance(node, sympy.Abs | sympy.sign):
            side = sign_of(node.args[0], domain, weak=True) or 0
            return side * (node.args[0] if isinstance(node, sympy.Abs) else 1) or node
        side, kept = 1 if isinstance(node, sympy.Max) else -1, list(node.args)
        for x in node.args:
            if any(order(other, x) == side for other in kept if other != x):
                kept.remove(x)
        return node if len(kept) == len(node.args) else node.func(*kept)

    kinds = sympy.Min | sympy.Max | sympy.Abs | sympy.sign | sympy.Pow
    return formula.replace(lambda node: isinstance(node, kinds), branch)


def contradict(facts: Sequence[Basic]) -> bool:
    """Whether conditions provably exclude each other."""
    whole = And(*facts)
    return whole == sympy.false or (whole != sympy.true and _exclude(whole))


def related(symbols: set[Symbol], facts: Sequence[Basic]) -> list[Basic]:
    """Return the facts that bear on some symbols, directly or through others."""
    usable = (x for x in facts if x.free_symbols & symbols)
    found = [x for x in usable if len(x.free_symbols) == 1 or is_plain(x)]
    wider = symbols.union(*(x.free_symbols for x in found))
    return found if wider == symbols else related(wider, facts)


def by_parameter(parts: Iterable[Basic]) -> list[Basic]:
    """Return conditions with those on one parameter alone merged into its range."""
    alone: dict[Symbol, list[Basic]] = {}
    others = []
    for part in parts:
        if len(part.free_symbols) == 1:
            alone.setdefault(next(iter(part.free_symbols)), []).append(part)
        else:
            others.append(part)
    ranges = And(*(_as_range(And(*items)) for items in alone.values()), *others)
    return sorted(And.make_args(ranges), key=sympy.default_sort_key)


def is_plain(part: Basic) -> bool:
    """Whether a condition is one relation between finite formulas without cases."""
    return part.is_Relational and not part.has(sympy.Piecewise, sympy.oo, -sympy.oo)


@lru_cache(maxsize=4096)
def _sign_of_factor(base: Expr, facts: tuple[Basic, ...], weak: bool) -> int | None:
    if base.is_number:
        number = base if base.is_Rational else base.evalf(30, chop=base.is_Add)
        return int(sympy.sign(number)) if number.is_extended_real else None
    if isinstance(base, sympy.Max) and any(sign_of(x, facts, weak) == 1 for x in base.args):
        return 1
    free = (x for x in base.free_symbols if not x.is_nonnegative)
    shifted = base.xreplace(
        {x: _from_its_bound(x, tuple(y for y in facts if y.free_symbols == {x})) for x in free}
    )
    if shifted.is_nonnegative if weak else shifted.is_positive:
        return 1
    if shifted.is_nonpositive if weak else shifted.is_negative:
        return -1
    if len(base.atoms(sympy.Min, sympy.Max)) > _MAX_EXTREMES:
        return None
    denial = Lt if weak else Le
    return next((side for side in (1, -1) if contradict([*facts, denial(side * base, 0)])), None)


@lru_cache(maxsize=256)
def _from_its_bound(x: Symbol, bounds: tuple[Basic, ...]) -> Expr:
    """Return a parameter as its bound plus or minus a distance, if it has a bound."""

    def excluded(relation: Basic) -> bool:
        return bool(as_ranges(And(relation, *bounds)) == S.false)

    def distance(edge: Expr) -> Symbol:
        return sympy.Dummy(**{"positive" if excluded(sympy.Eq(x, edge)) else "nonnegative": True})

    edges = sorted({S.Zero, *boundaries(bounds, x)})
    lows, highs = ([edge for edge in edges if excluded(beyond(x, edge))] for beyond in (Lt, Gt))
    if highs and (not lows or highs[0] <= 0):
        return highs[0] - distance(highs[0])
    return lows[-1] + distance(lows[-1]) if lows else x


@lru_cache(maxsize=1024)
def _as_range(condition: Basic) -> Basic:
    # SymPy refuses a maximum of which one argument has a pole.
    extremes = sympy.Tuple(*condition.atoms(sympy.Min, sympy.Max))
    poles = any(power.exp.is_negative for power in extremes.atoms(sympy.Pow))
    return condition if poles else as_ranges(condition)


@lru_cache(maxsize=4096)
def _exclude(whole: Basic) -> bool:
    parts = by_parameter(And.make_args(whole))
    if sympy.false in parts or all(len(part.free_symbols) <= 1 for part in parts):
        return sympy.false in parts
    # They do if quantities that cannot be negative, not all of which can be 0, add up to 0.
    values = [(x.gts - x.lts, isinstance(x, Gt | Lt)) for x in parts if type(x) in INEQUALITIES]
    values += [(x, True) for x in whole.atoms(sympy.exp, sympy.Pow) if _is_positive(x)]
    rows = [(_monomials(value), strict) for value, strict in [(sympy.S.One, True), *values]]
    if _add_up_to_zero(rows):
        return True
    if all(monomial.is_Atom for row, _ in rows for monomial in row):
        return False
    products = [
        (_product(x, y), first and second)
        for (x, first), (y, second) in combinations(rows[1:], 2)
        if len(x) * len(y) <= _MAX_TERMS
    ]
    return _add_up_to_zero(rows + products)


def _add_up_to_zero(quantities: list[tuple[dict[Expr, float], bool]]) -> bool:
    """Whether a sum of polynomials with factors ≥ 0 vanishes, though one in it is marked positive.

    Fourier–Motzkin elimination runs while the rows stay few. It settles most cases, and those then
    do without the slow import of SciPy's solver.
    """
    monomials = dict.fromkeys(x for row, _ in quantities for x in row)
    rows = np.array([[*(row.get(x, 0) for x in monomials), strict] for row, strict in quantities])
    while (used := rows[:, :-1].any(axis=0)).any():
        above, below = (rows[:, :-1] > 0).sum(axis=0), (rows[:, :-1] < 0).sum(axis=0)
        added = np.where(used, above * below - above - below, _MAX_ROWS)
        if len(rows) + added[column := added.argmin()] > _MAX_ROWS:
            from scipy.optimize import nnls

            shares, residual = nnls(rows.T, np.eye(rows.shape[1])[-1], maxiter=50 * len(rows))
            return bool(residual < 1e-13 and shares.max() < 1e9)
        pivots = rows[:, [column]]
        first, second = (
            rows[side] / abs(pivots[side]) for side in (pivots[:, 0] > 0, pivots[:, 0] < 0)
        )
        sums = first[:, None] + second
        sums[abs(sums) < 1e-13 * abs(second)] = 0
        rows = np.vstack([rows[pivots[:, 0] == 0], *sums])
    return bool(rows[:, -1].any())


def _is_positive(power: Expr) -> bool:
    base, exponent = power.as_base_exp()
    return (
        bool(base.is_positive or (exponent.is_Rational and exponent.q == 2)) and not power.is_number
    )


@lru_cache(maxsize=4096)
def _monomials(value: Expr) -> dict[Expr, float]:
    row: dict[Expr, float] = {}
    for term in sympy.Add.make_args(sympy.expand_mul(value)):
        number, monomial = term.as_independent(*term.free_symbols, as_Add=False)
        if not number.is_finite:
            return {sympy.Dummy(): 1.0}
        row[monomial] = row.get(monomial, 0) + float(number)
    return row


def _product(first: dict[Expr, float], second: dict[Expr, float]) -> dict[Expr, float]:
    row: dict[Expr, float] = {}
    for (x, a), (y, b) in product(first.items(), second.items()):
        for monomial, number in _monomials(x * y).items():
            row[monomial] = row.get(monomial, 0) + a * b * number
    return row
