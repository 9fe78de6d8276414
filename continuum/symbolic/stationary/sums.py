"""What remains of a weight w = Σ f(k) g(age) h(fitness) in the infinite network.

A product whose age factor fades as age^−α adds t^(1−α) to the sum of all weights, so only those
with the least α keep a share of the links. If every α is above 1, all the sums stay finite, and
every product counts.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import sympy
from sympy import Basic, Expr, S

from continuum.model import AGE, FITNESS, Distribution, Factors, K, products
from continuum.support.errors import Unsupported
from continuum.symbolic.algebra import factored
from continuum.symbolic.flows import DEGREES
from continuum.symbolic.growth import Growth, growth
from continuum.symbolic.parameters.ranges import as_ranges
from continuum.symbolic.stationary.averages import finite_average
from continuum.symbolic.stationary.fittest import spread

# Age factors below this order have a finite sum.
_SUMMABLE = Growth(S.One, S.NegativeOne, S.NegativeOne)


@dataclass(frozen=True)
class LastingWeight:
    """The products of a weight that may last, each with the condition under which it does.

    All of this holds for the parameters that meet `given`.
    """

    products: tuple[tuple[Factors, Basic], ...]
    given: Basic = S.true

    @property
    def whole(self) -> Expr:
        return sympy.Add(*(parts.expression for parts, _ in self.products))


@lru_cache(maxsize=256)
def lasting(weight: Expr, law: Distribution | None) -> LastingWeight:
    """Return the part of a weight that keeps a share of the links.

    >>> lasting(K / AGE + 2, None).whole
    2
    """
    terms = products(weight)
    if len(terms) == 1:
        return LastingWeight(((terms[0], S.true),))
    orders = {parts: growth(parts.age, AGE) for parts in terms}
    young = sympy.And(*(_SUMMABLE.exceeds(order) for order in orders.values()))
    lasts = {
        parts: as_ranges(
            young | sympy.And(*(~x.exceeds(order) for x in orders.values() if x != order))
        )
        for parts, order in orders.items()
    }
    kept = [parts for parts in terms if lasts[parts] != S.false]
    top = sympy.Max(*(order.power for order in orders.values()))
    safe = [
        lasts[parts] | _cannot_take_over(parts, top, law)
        for parts in terms
        if lasts[parts] != S.true
    ]
    fills = all(growth(parts.degree, K).coefficient == 0 for parts in kept)
    if safe and (fills or S.false in safe):
        faded = weight - sympy.Add(*(parts.expression for parts in kept))
        role = "takes the links that full sites leave" if fills else "can sustain a condensate"
        raise Unsupported(
            f"in the weight {weight}, the part {faded} fades against the rest but {role}, so no "
            "one set of rates gives the limit; give a finite t, or simulate"
        )
    given = sympy.And(*safe, *(order.given for order in orders.values()))
    if young != S.true and top.is_finite and all(lasts[parts] == S.true for parts in kept):
        fading = AGE**top * sympy.log(1 + AGE) ** orders[kept[0]].logs
        rest = sympy.Add(*(orders[x].coefficient * x.degree * x.fitness for x in kept))
        lasts = dict.fromkeys(kept := list(products(rest * fading)), S.true)
    return LastingWeight(tuple((parts, lasts[parts]) for parts in kept), given)


def _cannot_take_over(parts: Factors, top: Expr, law: Distribution | None) -> Basic:
    """Return when a product stays below the sum t^(1 + top) even for a hub with k ∝ t."""
    if (fading := growth(parts.age, AGE).power) == S.NegativeInfinity:
        return S.true
    rare = spread(parts.fitness, law).power
    reach = growth(parts.degree.xreplace(dict.fromkeys(DEGREES, K)), K).power + sympy.Max(rare, 0)
    return (reach <= 1) | (reach + fading < 1 + top)


@lru_cache(maxsize=256)
def averaged(weight: Expr, law: Distribution | None) -> Expr | None:
    """Return a weight that is linear in the degrees, averaged over a fitness that only adds to it.

    The sum rule then gives its mean. For any other weight, return None.

    >>> averaged(K + FITNESS, Distribution.of({"distribution": "uniform"}))
    k + 1/2
    """
    if is_linear(weight) and not weight.has(AGE, FITNESS):
        return weight
    if law is None or weight.has(AGE) or len(products(weight)) == 1:
        return None
    rest, added = sympy.Add(*(x.expression for x in products(weight))).as_independent(FITNESS)
    mean = finite_average(added, law) if is_linear(rest) and not added.has(*DEGREES) else None
    return None if mean is None else rest + factored(mean)


def is_linear(weight: Expr, degrees: Sequence[Expr] = DEGREES) -> bool:
    """Return whether a weight is linear in some degrees, whatever else it depends on."""
    return not any(weight.diff(x).has(*degrees) for x in degrees if weight.has(x))
