"""Sums of products of powers, t^a (1 + ct)^b ln t: their normal form, and whether they vanish.

SymPy will not merge powers of symbols whose sign it does not know. Here the base of every power
that is not whole is positive, as times, degrees and totals are.
"""

from collections.abc import Collection, Iterable
from functools import lru_cache

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from continuum.symbolic.algebra import factored, is_zero

Powers = dict[Expr, Expr]

_MAX_EXPANDED = 8


class NoClosedForm(Exception):
    """The algebra ends here. The text says why, as a clause."""


@lru_cache(maxsize=4096)
def simple(value: Expr) -> Expr:
    """Return a constant in its factored form, by which equal ones are recognised."""
    if value.is_Atom:
        return value
    return sympy.radsimp(value).expand() if _is_surd(value) else factored(value).doit()


def neat(value: Expr) -> Expr:
    """Return a constant as a result shows it: (1 − θ)/2, and no root in a denominator."""
    if value.has(sympy.Float, sympy.Max):
        return value
    return simple(value) if value.is_number else factored(value)


def powers_of(product: Expr) -> Powers:
    """Return the exponent of each base in a product. All exponentials share the base e.

    >>> a, t = sympy.symbols("a t")
    >>> powers_of(t * (t**a) ** (1 / a) * sympy.exp(a * sympy.log(1 + t)))
    {t: 2, t + 1: a}
    """
    powers: Powers = {}

    def gather(node: Expr, exponent: Expr) -> None:
        if node.is_Mul and (exponent.is_Integer or not node.could_extract_minus_sign()):
            for factor in node.args:
                gather(factor, exponent)
        elif node.is_Pow and (node.exp.is_Integer or node.base.is_Symbol or not node.base.is_Mul):
            gather(node.base, exponent * node.exp)
        elif node.is_Pow:
            gather(node.base, simple(exponent * node.exp))
        elif isinstance(node, sympy.exp):
            for term in Add.make_args(sympy.expand_mul(node.exp * exponent)):
                logs = [factor for factor in Mul.make_args(term) if isinstance(factor, sympy.log)]
                if len(logs) == 1:
                    gather(logs[0].args[0], term / logs[0])
                else:
                    powers[S.Exp1] = powers.get(S.Exp1, S.Zero) + term
        elif node.is_Add and node != (merged := _merged(node)):
            gather(merged, exponent)
        else:
            powers[node] = powers.get(node, S.Zero) + exponent

    gather(product, S.One)
    merged = {base: x if base is S.Exp1 else simple(x) for base, x in powers.items()}
    return {base: exponent for base, exponent in merged.items() if exponent != 0 and base != 1}


def _merged(total: Expr) -> Expr:
    """Return a sum without those of its logarithms whose factors cancel."""
    for log in total.atoms(sympy.log):
        alike = [term for term in Add.make_args(total) if log in Mul.make_args(term)]
        if len(alike) > 1 and simple(Add(*(term / log for term in alike))) == 0:
            total -= Add(*alike)
    return total


def product_of(powers: Powers) -> Expr:
    return Mul(*(base**exponent for base, exponent in powers.items()))


def terms_of(expression: Expr, variables: Collection[Symbol]) -> dict[Expr, Expr]:
    """Return the constant factor of each product of powers of the variables.

    A polynomial in one variable stays a factor, where it multiplies other powers of a sum.
    """
    found: dict[Expr, Expr] = {}
    for term in Add.make_args(expression):
        constant, varying = term.as_independent(*variables, as_Add=False)
        powers = powers_of(varying)
        sums = [x for x, power in powers.items() if x.is_Add and power == 1 and x.has(*variables)]
        others = any(x.is_Add and power != 1 and x.has(*variables) for x, power in powers.items())
        sums = [x for x in sums if not (others and _is_polynomial(x, variables))]
        if sums:
            rest = product_of({base: x for base, x in powers.items() if base != sums[0]})
            parts = [x for y in sums[0].args for x in terms_of(rest * y, variables).items()]
        else:
            parts = [product_of(powers).as_independent(*variables, as_Add=False)[::-1]]
        for monomial, factor in parts:
            found[monomial] = found.get(monomial, S.Zero) + constant * factor
    return {monomial: x for monomial, factor in found.items() if (x := simple(factor)) != 0}


def tidy(expression: Expr, variables: Collection[Symbol]) -> Expr:
    """Return an expression as a sum of distinct products of powers of the variables."""
    return Add(*(factor * monomial for monomial, factor in terms_of(expression, variables).items()))


def vanishes(expression: Expr) -> bool:
    """Return whether an expression is provably zero.

    >>> a, t = sympy.symbols("a t")
    >>> vanishes((1 + t**a) ** (a + 1) - (1 + t**a) ** a * (1 + t ** (a - 1) * t))
    True
    """
    logs = {x: sympy.expand_log(x, force=True) for x in expression.atoms(sympy.log)}
    terms = [x for term in Add.make_args(expression.xreplace(logs)) for x in _expanded(term)]
    # Powers of a sum that differ by a whole number are brought to the lowest, and multiplied out.
    nested = {base for term in terms for base in term if _is_nested(base)}
    if nested:
        return all(vanishes(total) for total in _by_class(terms, nested))
    return all(is_zero(total) for total in _by_class(terms, {x for term in terms for x in term}))


def _expanded(term: Expr) -> list[Powers]:
    powers = powers_of(term)
    for base, power in powers.items():
        if _is_nested(base) and power.is_Integer and 0 < power <= _MAX_EXPANDED:
            rest = product_of(powers | {base: power - 1})
            return [x for part in base.args for x in _expanded(rest * part)]
    return [] if term == 0 else [powers]


def _by_class(terms: list[Powers], bases: Collection[Expr]) -> Iterable[Expr]:
    """Sum the terms whose powers of some bases differ by whole numbers, without the shared part."""
    classes: list[list[Powers]] = []

    def gap(first: Powers, second: Powers, base: Expr) -> Expr:
        return simple(first.get(base, S.Zero) - second.get(base, S.Zero))

    for term in terms:
        alike = (x for x in classes if all(gap(term, x[0], base).is_Integer for base in bases))
        if (members := next(alike, None)) is None:
            classes.append([term])
        else:
            members.append(term)
    for members in classes:
        gaps = [{base: gap(term, members[0], base) for base in bases} for term in members]
        least = {base: min(row[base] for row in gaps) for base in bases}
        if any(row[x] - least[x] > _MAX_EXPANDED for row in gaps for x in bases if _is_nested(x)):
            raise NoClosedForm("its powers are too high to multiply out")
        lowered = ({base: row[base] - least[base] for base in bases} for row in gaps)
        yield Add(*(product_of(term | row) for term, row in zip(members, lowered, strict=True)))


@lru_cache(maxsize=4096)
def _is_nested(base: Expr) -> bool:
    """Whether a base is a sum that holds roots or functions, which may merge with those outside."""
    roots = (not power.exp.is_Integer for power in base.atoms(sympy.Pow))
    return bool(base.is_Add and (any(roots) or base.has(sympy.Function)))


def _is_polynomial(total: Expr, variables: Collection[Symbol]) -> bool:
    own = total.free_symbols & set(variables)
    return len(own) == 1 and bool(total.is_polynomial(*own))


def _is_surd(value: Expr) -> bool:
    """Whether a value is a number that is made of square roots."""
    exponents = [power.exp for power in value.atoms(sympy.Pow)]
    plain = value.is_number and not value.has(sympy.Function, sympy.Float)
    return plain and all(x.is_Rational and x.q <= 2 for x in exponents)


def as_ratios(expression: Expr, early: Symbol, late: Symbol) -> Expr:
    """Return an expression with f(t)^p f(s)^−p as (f(t)/f(s))^p, and logarithms likewise.

    >>> a, s, t = sympy.symbols("a s t")
    >>> as_ratios(t**a * s ** (1 - a) + sympy.log(t) - sympy.log(s), s, t)
    s*(t/s)**a + log(t/s)
    """

    def paired(node: Expr) -> Expr:
        if not (node.has(early) and node.has(late)):
            return node
        if not node.is_Mul:
            return node.func(*map(paired, node.args))
        constant, varying = node.as_independent(early, late, as_Add=False)
        powers, ratios = powers_of(varying), []
        for base in [x for x in powers if x.has(late) and not x.has(early)]:
            if (before := base.xreplace({late: early})) in powers:
                power = powers.pop(base)
                powers[before] = simple(powers[before] + power)
                falls = power.could_extract_minus_sign()
                ratios.append((before / base) ** -power if falls else (base / before) ** power)
        return (
            constant
            * Mul(*ratios)
            * Mul(*(paired(x) ** paired(power) for x, power in powers.items()))
        )

    def with_logs(node: Expr) -> Expr:
        if not node.has(sympy.log):
            return node
        node = node.func(*map(with_logs, node.args))
        for log in sorted(node.atoms(sympy.log), key=str) if node.is_Add else ():
            if (
                not log.has(early)
                and log.has(late)
                and node.has(before := log.xreplace({late: early}))
            ):
                ratio = sympy.log(log.args[0] / before.args[0])
                merged = tidy(
                    sympy.expand_multinomial(node.xreplace({log: ratio + before})), [early, late]
                )
                node = node if merged.has(before) else merged
        return node

    return paired(with_logs(expression))
