"""The asymptote of a derivation's P(k), in each of its regimes."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

import sympy
from sympy import Basic, Expr

from continuum.derivation.search import has_own_rates
from continuum.model import K, Model
from continuum.numeric.stationary import long_time
from continuum.support.errors import ModelError, SolverError, Unsupported
from continuum.symbolic.parameters.conditions import all_of
from continuum.symbolic.stationary.asymptote import Case, asymptotes
from continuum.symbolic.stationary.limit import LongTime
from continuum.symbolic.stationary.regimes import model_conditions
from continuum.symbolic.stationary.roots import solved
from continuum.symbolic.stationary.settled import settles
from continuum.symbolic.stationary.site import site_rates

if TYPE_CHECKING:
    from continuum.derivation.result import Derivation


@lru_cache(maxsize=64)
def closed_limit(model: Model, of: str) -> LongTime:
    """Return the stationary limit of one degree, with the roots that have a closed form."""
    limit = long_time(model, of)
    return solved(site_rates(model, of), limit) if has_own_rates(model, of) else limit


def valid_range(model: Model, of: str) -> Basic:
    """Return the parameters for which a model is possible, and its limit holds if it has one."""
    given = closed_limit(model, of).given if settles(model) else ()
    return all_of([*model_conditions(model), *given])


def forms(d: "Derivation") -> tuple[Case, ...]:
    """Return each form of the tail, with its condition among the possible parameters."""
    if has_own_rates(d.model, d.of):
        return _of_a_model(d.model, d.of)
    # A rate equation has no fluctuations to make another tail.
    return () if d.gamma is None else ((K**-d.gamma, d.conditions["gamma"]),)


@lru_cache(maxsize=64)
def _of_a_model(model: Model, of: str) -> tuple[Case, ...]:
    def member(point: Mapping[str, Expr]) -> tuple[Case, ...]:
        try:
            return _of_a_model(model.bind(**point), of)
        except (ModelError, SolverError, Unsupported):
            return ()

    rates, limit = site_rates(model, of), closed_limit(model, of)
    return asymptotes(rates, limit, valid_range(model, of), member)


def asymptote(d: "Derivation") -> Expr | None:
    """Return the forms as one expression."""
    found = forms(d)
    if len(found) != 1:
        return sympy.Piecewise(*found) if found else None
    ((form, when),) = found
    return (
        form
        if when == sympy.true or not isinstance(d.model, Model)
        else sympy.Piecewise((form, when))
    )
