"""The ranges of the parameters in which a result holds, in the form that one would write them.

A relation in one parameter is solved exactly. In several, each factor whose sign follows from the
other relations is divided out: m·p/(1 − p − q) ≥ 0 becomes p ≥ 0.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np
import sympy
from sympy import And, Basic, Expr, Ge, Gt, Le, Lt, Symbol
from sympy.core.relational import Relational

from continuum.model import AGE, FITNESS, K_IN, K_OUT, MEAN_K, K, Model, T
from continuum.symbolic.algebra import factored
from continuum.symbolic.rates import RateTerms, rate_terms
from continuum.symbolic.stationary.births import birth_support
from continuum.symbolic.stationary.ranges import as_ranges

_INEQUALITIES = (Gt, Ge, Lt, Le)
# Alternatives with more relations than this stay as they are.
_MAX_REDUCED = 4


def all_of(conditions: Iterable[Basic | bool]) -> Basic:
    """Return the conjunction of conditions, with none that follows from the others.

    A parameter that divides a relation, and whose sign nothing settles, is taken to be positive.

    >>> m, p, q = sympy.symbols("m p q")
    >>> all_of([m > 0, m * p / (1 - p - q) >= 0, m * q / (1 - p - q) >= 0])
    (p >= 0) & (q >= 0) & (m > 0) & (p + q < 1)
    """
    return _all_of(sympy.to_nnf(And(*conditions), simplify=False))


@lru_cache(maxsize=1024)
def _all_of(condition: Basic) -> Basic:
    # The largest of some values is positive if any of them is.
    tops = (x for x in condition.atoms(Gt, Ge) if isinstance(x.lhs, sympy.Max) and x.rhs == 0)
    condition = condition.xreplace({x: sympy.Or(*(x.func(y, 0) for y in x.lhs.args)) for x in tops})
    parts = _by_parameter(And.make_args(condition))
    compound = [x for x in parts if len(x.free_symbols) > 1 and not _is_plain(x)]
    if any(len(x.free_symbols) > 1 for x in parts if x not in compound):
        parts = _simplified([x for x in parts if x not in compound])
    facts = tuple(x for x in parts if x not in compound)
    short = len(And(*compound).atoms(Relational)) <= _MAX_REDUCED
    return And(*facts, *(_reduced(x, facts) if short else x for x in compound))


def _is_plain(part: Basic) -> bool:
    return part.is_Relational and not part.has(sympy.Piecewise, sympy.oo, -sympy.oo)


def _simplified(parts: list[Basic]) -> list[Basic]:
    parts = _settled(parts)
    for divisor in sorted({x for part in parts for x in _divisors(part)}, key=str):
        if sign_of(divisor, parts) is not None:
            continue
        above, below = (_settled([*parts, side * divisor > 0]) for side in (1, -1))
        if _contradict(below) or (divisor.is_Symbol and not _contradict(above)):
            parts = above
        elif _contradict(above):
            parts = below
    if _contradict(parts):
        return [sympy.false]
    for part in sorted(parts, key=sympy.count_ops, reverse=True):
        others = [other for other in parts if other != part]
        if isinstance(part, _INEQUALITIES) and _contradict(
            [*_related(part.free_symbols, others), part.negated]
        ):
            parts = others
    # Two bounds that meet are an equality.
    weak = {part.gts - part.lts: part for part in parts if isinstance(part, Ge | Le)}
    for value in [x for x in weak if -x in weak and not x.could_extract_minus_sign()]:
        parts = [sympy.Eq(value, 0), *(x for x in parts if x not in (weak[value], weak[-value]))]
    return list(map(_balanced, parts))


def cases(value: Expr | None, valid: Basic) -> list[tuple[Expr, Basic]]:
    """Return each formula of a value that may have cases, with the whole condition of its case."""
    folded = sympy.piecewise_fold(value) if value is not None else None
    if not isinstance(folded, sympy.Piecewise):
        return [] if folded is None else [(folded, valid)]
    found = []
    for formula, when in folded.args:
        found.append((formula, all_of([valid, when])))
        valid = all_of([valid, sympy.Not(when)])
    return [case for case in found if case[1] != sympy.false]


def sign_of(value: Expr, facts: Sequence[Basic]) -> int | None:
    """Return the sign that a value has wherever the facts hold, or None if they leave it open.

    >>> a, b = sympy.symbols("a b")
    >>> sign_of((a - 1) / b, [a >= 0, b > 0, a + b < 1])
    -1
    """
    sign, open_factors = _split(value, tuple(facts))
    return None if open_factors else sign


def open_part(value: Expr, facts: Sequence[Basic]) -> Expr:
    """Return a value without the factors that the facts show to be positive."""
    sign, open_factors = _split(value, tuple(facts))
    return sign * sympy.Mul(*open_factors)


def _split(value: Expr, facts: tuple[Basic, ...]) -> tuple[int, list[Expr]]:
    """Return the sign of the factors that the facts settle, and the other factors."""
    sign, rest = 1, []
    for factor in sympy.Mul.make_args(value if value.is_number else factored(value)):
        base, power = factor.as_base_exp()
        if not power.is_Integer and not factor.is_number:  # a root is taken of what is positive
            continue
        if (known := _sign_of_factor(base, facts)) is None or (known < 0 and not power.is_Integer):
            rest.append(factor)
        elif known != 1:
            sign *= known ** abs(int(power)) if known else 0
    return sign, rest if sign else []


@lru_cache(maxsize=4096)
def _sign_of_factor(base: Expr, facts: tuple[Basic, ...]) -> int | None:
    if base.is_number:
        number = base if base.is_Rational else base.evalf(30, chop=base.is_Add)
        return int(sympy.sign(number)) if number.is_extended_real else None
    if isinstance(base, sympy.Max) and any(sign_of(x, facts) == 1 for x in base.args):
        return 1
    related = _related(base.free_symbols, facts)
    return next((side for side in (1, -1) if _contradict([*related, side * base <= 0])), None)


def _related(symbols: set[Symbol], facts: Sequence[Basic]) -> list[Basic]:
    """Return the facts that bear on some symbols, directly or through others."""
    usable = (x for x in facts if x.free_symbols & symbols)
    found = [x for x in usable if len(x.free_symbols) == 1 or _is_plain(x)]
    wider = symbols.union(*(x.free_symbols for x in found))
    return found if wider == symbols else _related(wider, facts)


def _by_parameter(parts: Iterable[Basic]) -> list[Basic]:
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


@lru_cache(maxsize=1024)
def _as_range(condition: Basic) -> Basic:
    # SymPy refuses a maximum of which one argument has a pole.
    extremes = sympy.Tuple(*condition.atoms(sympy.Min, sympy.Max))
    poles = any(power.exp.is_negative for power in extremes.atoms(sympy.Pow))
    return condition if poles else as_ranges(condition)


def _settled(parts: list[Basic]) -> list[Basic]:
    """Divide out of each relation what the others settle, until nothing changes."""
    for _ in parts:
        before = list(parts)
        for index, part in enumerate(before):
            if len(part.free_symbols) > 1:
                others = (*parts[:index], *parts[index + 1 :])
                parts = [*parts[:index], _reduced(part, others), *parts[index + 1 :]]
        if (parts := _by_parameter(And.make_args(And(*parts)))) == before:
            break
    return parts


def _reduced(part: Basic, facts: tuple[Basic, ...]) -> Basic:
    if isinstance(part, And | sympy.Or):
        reduced = (_reduced(argument, facts) for argument in part.args)
        return part.func(*(_balanced(argument) for argument in reduced))
    if not _is_plain(part):
        return part
    sign, rest = _split(gap := part.lhs - part.rhs, facts)
    if (
        isinstance(part, Gt | Lt) and len(rest) > 1
    ):  # then a factor that cannot be negative is not 0
        weak = [x for x in rest if x.is_Symbol and _contradict([*facts, x < 0])]
        others = sympy.Mul(*(x for x in rest if x not in weak))
        return And(*(x > 0 for x in weak), part.func(sign * others, 0))
    reduced = sign * sympy.Mul(*rest)
    longer = gap.is_Add and sympy.count_ops(reduced) > sympy.count_ops(gap) + 1
    return part if longer else part.func(reduced, 0)


def _divisors(part: Basic) -> list[Expr]:
    if not isinstance(part, _INEQUALITIES) or len(part.free_symbols) == 1:
        return []
    powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(part.lhs - part.rhs))
    return [base for base, power in powers if power.is_negative and base.free_symbols]


def _balanced(part: Basic) -> Basic:
    """Return a relation with the negative terms of a sum on its other side."""
    if not part.is_Relational or len(part.free_symbols) == 1 or not (part.lhs - part.rhs).is_Add:
        return part
    terms = (part.lhs - part.rhs).primitive()[1].args
    right = -sympy.Add(*(term for term in terms if term.could_extract_minus_sign()))
    left = sympy.Add(*terms) + right
    return part.func(left, right).reversed if left.is_number else part.func(left, right)


def _contradict(facts: Sequence[Basic]) -> bool:
    """Whether conditions provably exclude each other."""
    whole = And(*facts)
    return whole == sympy.false or (whole != sympy.true and _exclude(whole))


@lru_cache(maxsize=4096)
def _exclude(whole: Basic) -> bool:
    parts = _by_parameter(And.make_args(whole))
    if sympy.false in parts or all(len(part.free_symbols) <= 1 for part in parts):
        return sympy.false in parts
    from scipy.optimize import nnls

    # They do if quantities that cannot be negative, not all of which can be 0, add up to 0.
    values = [(x.gts - x.lts, isinstance(x, Gt | Lt)) for x in parts if type(x) in _INEQUALITIES]
    values += [(x, True) for x in whole.atoms(sympy.exp, sympy.Pow) if _is_positive(x)]
    rows = [(_monomials(value), strict) for value, strict in [(sympy.S.One, True), *values]]
    if any(not x.is_Atom for row, _ in rows for x in row):
        pairs = combinations(values, 2)
        rows += [(_monomials(x * y), first and second) for (x, first), (y, second) in pairs]
    monomials = sorted({x for row, _ in rows for x in row}, key=sympy.default_sort_key)
    matrix = np.array([[*(row.get(x, 0) for x in monomials), strict] for row, strict in rows]).T
    shares, residual = nnls(matrix, np.eye(len(matrix))[-1], maxiter=50 * len(rows))
    return bool(residual < 1e-13 and shares.max() < 1e9)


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


def model_conditions(model: Model) -> list[Basic]:
    """Return what makes the rates and the linear weights possible."""
    terms = rate_terms(model)
    conditions = list(model.constraints)
    least = {field: _least_degree(terms, field) for field in (K, K_IN, K_OUT)}
    for flow in terms.gains:
        weight = flow.weight if terms.varies else terms.in_the_long_run(flow.weight)
        if not weight.has(*map(Symbol, model.parameters)) or weight.has(AGE, FITNESS, MEAN_K):
            continue
        slopes = [weight.diff(field) for field in least]
        if weight.is_polynomial(*least) and not any(slope.has(*least) for slope in slopes):
            conditions += [factored(x) >= 0 for x in (*slopes, weight.xreplace(least))]
    return conditions


def _least_degree(terms: RateTerms, field: Symbol) -> Expr:
    """Return a degree below which no site falls."""
    if terms.losses or any(birth.degree.has(T) for birth in terms.births):
        return sympy.S.Zero
    return sympy.Min(*(birth_support(x)[0] if field in (K, x.field) else 0 for x in terms.births))
