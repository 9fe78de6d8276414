"""The form of an equation at long times, when one site is nothing beside a total (Eq. 1 to Eq. 2).

In a sum that holds totals, only the terms with the most totals are kept, and those that hold t.
The solution must then show that the others fade, for the oldest sites and for the youngest.
"""

from collections.abc import Mapping

import sympy
from sympy import Add, Expr, Symbol

from continuum.model import AGE, S, T, Total
from continuum.symbolic.solving.powers import simple
from continuum.symbolic.solving.signs import Signs
from continuum.symbolic.solving.sum_rules import Totals

Neglect = tuple[Expr, Expr]
"""A term that is left out, and the terms beside it that are kept."""


def long_time_form(rate: Expr) -> tuple[Expr, list[Neglect]]:
    """Return a rate without its small terms, and what it neglects.

    >>> from continuum.model import parse
    >>> long_time_form(parse("k / (total(k) - k)"))
    (k/total(k), [(-k, total(k))])
    """
    neglected: list[Neglect] = []

    def reduced(node: Expr) -> Expr:
        if node.func == Total or not node.has(Total):
            return node
        parts = [reduced(argument) for argument in node.args]
        if node.is_Add and node is not rate:
            counts = [_count_of_totals(part) for part in parts]
            if all(count.is_number for count in counts):
                small = [x for x, n in zip(parts, counts, strict=True) if n < max(counts)]
                parts = [x for x in parts if x not in small or x.has(T)]
                neglected.extend((x, Add(*parts)) for x in small if x not in parts)
        return node.func(*parts)

    return reduced(rate), neglected


def confirm(neglected: list[Neglect], values: Mapping[Symbol, Expr], totals: Totals) -> None:
    """Assume that the neglected terms fade as a power of t, and raise if they are known not to."""
    signs = totals.signs
    oldest, youngest = {S: totals.equation.start + 1}, {S: T / 2}

    def order(expression: Expr, site: dict[Symbol, Expr]) -> Expr:
        def size(total: Expr) -> Expr:
            """Return the part of a total that comes from the oldest sites, or from the bulk."""
            summand = total.args[0] * totals.survival
            return T ** (order(summand, site) + int(site is youngest))

        known = totals.inserted(expression)
        known = known.xreplace({total: size(total) for total in known.atoms(Total)})
        at_site = known.xreplace({AGE: T - S, **values}).xreplace(site)
        return signs.leading(at_site, T).power

    for small, kept in neglected:
        for site in (oldest, youngest):
            if (power := order(small, site)) != -sympy.oo:
                gap = order(kept, site) - power
                signs.require(gap, "a single site keeps a finite share of a total")


def leading_rate(slope: Expr, source: Expr, field: Symbol, signs: Signs) -> Expr | None:
    """Return a linear rate with the leading terms of its coefficients, if the others fade."""
    if slope.has(S) or source.has(S):
        return None
    growth, feed = signs.leading(T * slope, T), signs.leading(source, T)
    limit = simple(growth.coefficient) if growth.power == 0 else sympy.S.Zero
    fades = signs.sign(signs.leading(simple(T * slope - limit), T).power) < 0
    if not fades or feed.logs != 0 or feed.power == sympy.oo:
        return None
    return limit * field / T + (
        0 if feed.power.is_infinite else simple(feed.coefficient) * T**feed.power
    )


def _count_of_totals(node: Expr) -> Expr:
    """Return the power of the totals in a term. The time t is the total of 1."""
    if node.func == Total or node == T:
        return sympy.S.One
    if not node.has(Total, T):
        return sympy.S.Zero
    counts = [_count_of_totals(argument) for argument in node.args]
    if node.is_Pow and not node.exp.has(Total, T):
        return counts[0] * node.exp
    if node.is_Mul:
        return Add(*counts)
    return counts[0] if node.is_Add and len(set(counts)) == 1 else sympy.Dummy()
