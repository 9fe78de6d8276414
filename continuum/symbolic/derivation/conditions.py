"""The ranges of the parameters in which a result holds."""

from collections.abc import Iterable

import sympy
from sympy import Basic, Symbol

from continuum.model import Model, linear_form
from continuum.symbolic.algebra import factored
from continuum.symbolic.linear import LinearRates
from continuum.symbolic.rates import rate_terms
from continuum.symbolic.stationary.ranges import as_ranges


def model_conditions(model: Model) -> list[Basic]:
    """Return what makes the rates and the linear weights possible."""
    terms = rate_terms(model)
    conditions = list(model.constraints)
    least = 0 if terms.losses else sympy.Min(*(birth.degree for birth in terms.births))
    for flow in terms.gains:
        form = linear_form(terms.in_the_long_run(flow.weight))
        if form is not None and flow.weight.free_symbols & set(map(Symbol, model.parameters)):
            slope, offset = form
            conditions += [factored(slope) >= 0, factored(slope * least + offset) >= 0]
    return conditions


def follows_the_hubs(rates: LinearRates) -> Basic:
    """Return when the oldest sites of a linear model change at the rate of its hubs.

    Otherwise their degrees fall until the terms that are not in proportion to k take over.
    """
    if rates.loss == 0:
        return sympy.true
    proportional = sympy.Eq(rates.offset, 0) & sympy.Eq(rates.flat_loss, 0)
    return proportional | (rates.beta >= 0 if rates.flat_loss == 0 else rates.beta > 0)


def all_of(conditions: Iterable[Basic | bool]) -> Basic:
    """Return the conjunction of conditions, as a range for each parameter that stands alone."""
    parts = sympy.And.make_args(sympy.And(*conditions))
    alone: dict[Symbol, list[Basic]] = {}
    others = []
    for part in parts:
        symbols = part.free_symbols
        if len(symbols) == 1:
            alone.setdefault(next(iter(symbols)), []).append(part)
        elif not (isinstance(part, sympy.Ge) and sympy.Gt(*part.args) in parts):
            others.append(part)
    ranges = (as_ranges(sympy.And(*items)) for items in alone.values())
    return sympy.And(*ranges, *others)
