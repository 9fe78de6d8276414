"""The asymptote of a derivation's P(k), in each of its regimes."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

import sympy
from sympy import Expr

from continuum.derivation.search import bound, has_own_rates
from continuum.model import K, Model
from continuum.numeric.stationary import long_time
from continuum.support.errors import ModelError, SolverError, Unsupported
from continuum.symbolic.derivation.conditions import all_of, model_conditions
from continuum.symbolic.stationary.asymptote import Case, asymptotes
from continuum.symbolic.stationary.limit import LongTime
from continuum.symbolic.stationary.roots import solved
from continuum.symbolic.stationary.site import site_rates

if TYPE_CHECKING:
    from continuum.derivation.result import Derivation


@lru_cache(maxsize=64)
def closed_limit(model: Model, of: str) -> LongTime:
    """Return the stationary limit of one degree, with the roots that have a closed form."""
    limit = long_time(model, of)
    return solved(site_rates(model, of), limit) if has_own_rates(model, of) else limit


@lru_cache(maxsize=64)
def cases(d: "Derivation") -> tuple[Case, ...]:
    """Return each form of the tail, with its condition among the possible parameters."""
    # A rate equation has no fluctuations to make another tail.
    if not has_own_rates(d.model, d.of):
        return () if d.gamma is None else ((K**-d.gamma, d.conditions["gamma"]),)

    def member(point: Mapping[str, Expr]) -> tuple[Case, ...]:
        try:
            return cases(bound(d, point))
        except (ModelError, SolverError, Unsupported):
            return ()

    rates, limit = site_rates(d.model, d.of), closed_limit(d.model, d.of)
    return asymptotes(rates, limit, all_of([*model_conditions(d.model), *limit.given]), member)


def asymptote(d: "Derivation") -> Expr | None:
    """Return the forms as one expression."""
    found = cases(d)
    if len(found) != 1:
        return sympy.Piecewise(*found) if found else None
    ((form, when),) = found
    return (
        form
        if when == sympy.true or not isinstance(d.model, Model)
        else sympy.Piecewise((form, when))
    )
