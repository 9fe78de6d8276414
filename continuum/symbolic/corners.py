"""Weights with a min or a max.

A model fixes its weights at whole degrees and ages only, and a corner between them would cost a
high-order method its order. Where the solution passes through one, the corner is rounded:

    max(a, b) = (a + b + |d|)/2,   d = a − b,   |d| → √(d² + δ² exp(−d²/2δ²)),

where δ is the change of d when the degree or the age changes by `SPREAD`. The weight min(k, 1) is
the chance of having a link, and becomes that chance for a Poisson degree, 1 − exp(−k).
"""

from functools import reduce
from itertools import combinations

import sympy
from sympy import Expr

from continuum.model import AGE, K
from continuum.symbolic.flows import DEGREES
from continuum.symbolic.rates import HAS_LINKS

SPREAD = sympy.Rational(1, 10)
_NOT_ZERO = sympy.Rational(1, 10**40)
# Keeps the choice uniform while a weight such as max(k − 5, 0) is 0 for every site.
_FLOOR = sympy.Rational(1, 10**6)


def gaps(weight: Expr) -> set[Expr]:
    """Return the expressions that change sign at the corners of a weight."""
    corners = weight.atoms(sympy.Min, sympy.Max)
    return {a - b for corner in corners for a, b in combinations(corner.args, 2)}


def rounded(weight: Expr) -> Expr:
    """Return the weight with smooth joins in the place of its corners."""

    def join(sign: int, a: Expr, b: Expr) -> Expr:
        gap = a - b
        change = sum((SPREAD * x * gap.diff(x)) ** 2 for x in (*DEGREES, AGE))
        width = _NOT_ZERO + (change or (SPREAD * (a + b) / 2) ** 2)
        return (a + b + sign * sympy.sqrt(gap**2 + width * sympy.exp(-(gap**2) / width / 2))) / 2

    def smooth(corner: Expr) -> Expr:
        sign = 1 if isinstance(corner, sympy.Max) else -1
        return reduce(lambda a, b: join(sign, a, b), corner.args)

    weight = weight.xreplace({HAS_LINKS.subs(K, x): 1 - sympy.exp(-x) for x in DEGREES})
    floor = _FLOOR if weight.has(sympy.Max) and not weight.has(AGE) else 0
    return weight.replace(lambda node: isinstance(node, sympy.Min | sympy.Max), smooth) + floor
