"""The ranges of the parameters in which a result holds, in the form that one would write them.

A relation in one parameter is solved exactly. In several, each factor whose sign follows from the
other relations is divided out: m·p/(1 − p − q) ≥ 0 becomes p ≥ 0.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache

import sympy
from sympy import And, Basic, Expr, Ge, Gt, Le, Lt
from sympy.core.relational import Relational

from continuum.symbolic.parameters.ranges import as_ranges
from continuum.symbolic.parameters.signs import (
    INEQUALITIES,
    by_parameter,
    contradict,
    is_plain,
    related,
    sign_of,
    split_sign,
)

# Alternatives with more relations than this stay as they are.
_MAX_REDUCED = 24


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
    parts = by_parameter(And.make_args(condition))
    compound = [x for x in parts if len(x.free_symbols) > 1 and not is_plain(x)]
    if any(len(x.free_symbols) > 1 for x in parts if x not in compound):
        parts = _simplified([x for x in parts if x not in compound])
    facts = tuple(x for x in parts if x not in compound)
    rest = as_ranges(And(*compound), facts)
    if len(rest.atoms(Relational)) <= _MAX_REDUCED:
        rest = as_ranges(_in_each(rest, lambda x: _reduced(x, facts)), facts)
    if any(map(is_plain, And.make_args(rest))):  # these may simplify the facts in turn
        return _all_of(And(*facts, rest))
    return And(*facts, _in_each(rest, _balanced))


def _in_each(condition: Basic, change: Callable[[Basic], Basic]) -> Basic:
    """Return a condition with each of its relations changed."""
    if isinstance(condition, And | sympy.Or):
        return condition.func(*(_in_each(part, change) for part in condition.args))
    return change(condition)


def _simplified(parts: list[Basic]) -> list[Basic]:
    parts = _settled(parts)
    for divisor in sorted({x for part in parts for x in _divisors(part)}, key=str):
        if sign_of(divisor, parts) is not None:
            continue
        above, below = (_settled([*parts, side * divisor > 0]) for side in (1, -1))
        if contradict(below) or (divisor.is_Symbol and not contradict(above)):
            parts = above
        elif contradict(above):
            parts = below
    if contradict(parts):
        return [sympy.false]
    for part in sorted(parts, key=sympy.count_ops, reverse=True):
        others = [other for other in parts if other != part]
        if isinstance(part, INEQUALITIES) and contradict(
            [*related(part.free_symbols, others), part.negated]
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


def _settled(parts: list[Basic]) -> list[Basic]:
    """Divide out of each relation what the others settle, until nothing changes."""
    for _ in parts:
        before = list(parts)
        for index, part in enumerate(before):
            others = (*parts[:index], *parts[index + 1 :])
            parts = [*parts[:index], _reduced(part, others), *parts[index + 1 :]]
        if (parts := by_parameter(And.make_args(And(*parts)))) == before:
            break
    return parts


@lru_cache(maxsize=4096)
def _reduced(part: Basic, facts: tuple[Basic, ...]) -> Basic:
    if not is_plain(part) or len(part.free_symbols) == 1:
        return part
    sign, rest = split_sign(gap := part.lhs - part.rhs, facts)
    # An unknown constant may be infinite, so a term 1/μ must not be brought over one denominator.
    if gap.is_Add and any(x.is_Pow and x.base.is_Symbol and x.exp.is_negative for x in rest):
        return part
    if isinstance(part, Gt | Lt) and len(rest) > 1:
        # A factor that cannot be negative is then not 0 either.
        weak = [x for x in rest if x.is_Symbol and contradict([*facts, x < 0])]
        others = sympy.Mul(*(x for x in rest if x not in weak))
        return And(*(x > 0 for x in weak), part.func(sign * others, 0))
    reduced = sign * sympy.Mul(*rest)
    longer = sympy.count_ops(reduced) > sympy.count_ops(gap) + 1
    return part if gap.is_Add and longer else part.func(reduced, 0)


def _divisors(part: Basic) -> list[Expr]:
    if not isinstance(part, INEQUALITIES) or len(part.free_symbols) == 1:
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
