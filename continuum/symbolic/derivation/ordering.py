"""The order in which one writes terms, factors and conditions: k + A, 2m + ct, 0 < c < 1."""

from collections.abc import Sequence
from functools import lru_cache

import sympy
from sympy import Add, Basic, Expr, Mul
from sympy.core.function import AppliedUndef

from continuum.symbolic.forms import degree_in

OPERATORS = (sympy.Integral, sympy.Sum, sympy.Product)
_TIMES = ("s", "sprime", "xi", "xiprime", "t")
_OF_A_SITE = ("k", "k_in", "k_out", "k1", "k2", "j")
# Ties go by SymPy's text, which is slow to make.
_name = lru_cache(maxsize=4096)(str)


class InOrder(Add):  # type: ignore[misc]
    """A sum whose terms are written as they were given, and not merged."""

    @classmethod
    def of(cls, terms: Sequence[Expr]) -> Expr:
        return cls(*terms, evaluate=False) if len(terms) > 1 else Add(*terms)


def content(total: Expr) -> Expr:
    """Return the number that the terms of a polynomial in the parameters share."""
    plain = total.is_Add and not isinstance(total, InOrder) and is_constant(total)
    return total.primitive()[0] if plain and total.is_polynomial() else sympy.S.One


def number_and_factors(term: Expr) -> tuple[Expr, list[Expr]]:
    """Return the number in a product and its other factors, with 2(1 + c) for 2 + 2c."""
    number = sympy.S.One
    factors: list[Expr] = []
    for factor in Mul.make_args(term):
        if factor.is_Number:
            number *= factor
        elif factor.is_Mul:
            inner, more = number_and_factors(factor)
            number, factors = number * inner, [*factors, *more]
        else:
            base, power = factor.args if factor.is_Pow and factor.exp.is_Integer else (factor, 1)
            number *= content(base) ** power
            factors.append(factor if content(base) == 1 else base.primitive()[1] ** power)
    return number, factors


def is_constant(factor: Expr) -> bool:
    """Whether a factor is the same for all sites and times."""
    names = {symbol.name for symbol in factor.free_symbols}
    return not factor.has(AppliedUndef) and not names & {*_TIMES, *_OF_A_SITE, "age"}


def term_rank(term: Expr) -> int:
    """Return the place of a term in a sum: k + A, 1 + 2c, 2m + ct, t − s."""
    names = {symbol.name for symbol in term.free_symbols}
    if term.has(AppliedUndef) or names & set(_OF_A_SITE):
        return 0
    return 1 if term.is_number else 3 if names & set(_TIMES) else 2


def ordered_terms(total: Expr) -> Sequence[Expr]:
    """Return the terms of a sum in the order in which they are written."""
    return total.args if isinstance(total, InOrder) else sorted(total.args, key=_term_key)


@lru_cache(maxsize=4096)
def _term_key(term: Expr) -> tuple[object, ...]:
    number, rest = term.as_coeff_Mul()
    lowest = [str(x.limits[0][1]) for x in sorted(term.atoms(sympy.Integral), key=_name)]
    degree = degree_in(rest, rest.free_symbols) if rest.is_polynomial() else 0
    return bool(number < 0), term_rank(term), degree, sympy.count_ops(rest), lowest, _name(rest)


@lru_cache(maxsize=4096)
def factor_rank(factor: Expr) -> tuple[object, ...]:
    """Return the place of a factor in a product: constants first, and integrals last."""
    base = factor.as_base_exp()[0]
    names = {symbol.name for symbol in factor.free_symbols}
    kinds = [
        isinstance(base, OPERATORS),
        factor.has(sympy.Derivative),
        factor.has(*OPERATORS),
        factor.has(sympy.hyper),
        factor.has(sympy.Function) and not is_constant(factor),
        isinstance(base, AppliedUndef) and base.name[0] in "Pp",
        bool(names & set(_OF_A_SITE)),
        bool(names & set(_TIMES)),
        not factor.is_number,
    ]
    return *kinds, not base.is_Symbol, factor.is_Pow, len(_name(base)), _name(base)


def is_list(condition: Basic) -> bool:
    """Whether a condition is written with commas."""
    return isinstance(condition, sympy.And) and len(chains(condition.args)) > 1


def ordered_conditions(parts: Sequence[Basic]) -> list[Basic]:
    """Return conditions with those on few parameters first."""
    return sorted(
        parts, key=lambda x: (len(x.free_symbols), sorted(map(_name, x.free_symbols)), _name(x))
    )


def chains(parts: Sequence[Basic]) -> list[list[Basic | str]]:
    """Return relations as lists of sides and signs, with low < x and x < high as one."""
    found: list[list[Basic | str]] = []
    bounds: dict[Expr, dict[str, Basic]] = {}
    for part in ordered_conditions(parts):
        part = part.reversed if part.is_Relational and part.lhs.is_number else part
        side = part.rel_op[0] if part.is_Relational and part.rhs.is_number else ""
        if side in ("<", ">") and side not in bounds.setdefault(part.lhs, {}):
            bounds[part.lhs][side] = part
            if len(bounds[part.lhs]) == 2:
                low, high = bounds[part.lhs][">"], bounds[part.lhs]["<"]
                earlier = next(i for i, chain in enumerate(found) if chain[0] == part.lhs)
                found[earlier] = [low.rhs, low.reversed.rel_op, part.lhs, high.rel_op, high.rhs]
                continue
        found.append([part.lhs, part.rel_op, part.rhs] if part.is_Relational else [part])
    return found
