"""The rate terms as t → ∞. P(k) has a stationary form only if they tend to constants."""

from dataclasses import replace
from functools import lru_cache

import sympy
from sympy import Basic, Expr, S

from continuum.model import Model, T
from continuum.model.expressions import VARIABLES
from continuum.support.errors import Unsupported
from continuum.symbolic.flows import Birth, RateTerms
from continuum.symbolic.growth import CONSTANT, growth
from continuum.symbolic.rates import rate_terms


class _Unsettled(Unsupported):
    """The rates have no limit in which P(k) is stationary."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"P(k) has no stationary form, as {cause}; give a finite t, or derive the exponents"
        )


def settles(model: Model) -> bool:
    """Return whether the rates tend to constants, for all values of the parameters.

    >>> from continuum import Grow, models
    >>> settles(Model(Grow("2 + 1/t"))), settles(models.word_web(c=1))
    (True, False)
    """
    try:
        settled_terms(model)
    except _Unsettled:
        return False
    return True


@lru_cache(maxsize=256)
def settled_terms(model: Model) -> tuple[RateTerms, Basic]:
    """Return the limit of the rate terms, and what it assumes of the parameters."""
    terms = rate_terms(model)
    assumed: list[Basic] = []
    if not terms.varies:
        return terms, S.true

    def limit(amount: Expr) -> Expr:
        if not amount.has(T):
            return amount
        order = growth(amount, T)
        assumed.extend(x for x in sympy.And.make_args(order.given) if not x.has(*VARIABLES))
        if S.true in (order.matches(CONSTANT), CONSTANT.exceeds(order)):
            return order.coefficient if order.matches(CONSTANT) == S.true else S.Zero
        verb = "grows without bound" if order.exceeds(CONSTANT) == S.true else "need not settle"
        raise _Unsettled(f"the rate {amount} per new site {verb}")

    terms = terms.with_amounts(limit)
    births = [x for birth in terms.births for x in _listed(birth, limit(birth.degree))]
    terms = replace(terms, births=tuple(births))
    if terms.deaths == 1:
        raise _Unsettled("the removal of sites comes to balance their births")
    if terms.mean_degree == 0:
        raise _Unsettled("the mean degree falls to zero")
    return terms, sympy.And(*assumed)


def _listed(birth: Birth, mean: Expr) -> list[Birth]:
    """Return the births around a constant mean, as whole degrees if there are at most two."""
    birth = replace(birth, degree=mean)
    if not isinstance(birth.law, str) or (birth.law in ("poisson", "geometric") and mean != 0):
        return [birth]
    return list(birth.as_whole_degrees()) if mean.is_number else [replace(birth, law=None)]
