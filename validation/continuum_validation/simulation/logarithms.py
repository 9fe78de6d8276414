"""Logarithms of weights, which stay within floating point where the weights themselves do not."""

import math
from functools import lru_cache

import numpy as np
import sympy
from sympy import Expr

from continuum.model import evaluate
from continuum.support.arguments import Floats
from continuum.support.errors import ModelError
from continuum_validation.simulation.formulas import ROUNDING

_LOG_STEEP = math.log(1e-100)


@lru_cache(maxsize=256)
def logarithm(expression: Expr) -> Expr:
    """Return the logarithm of a product as a sum, where that is real."""
    expanded = sympy.expand_log(sympy.log(expression), force=True)
    return sympy.log(expression, evaluate=False) if expanded.has(sympy.I, sympy.zoo) else expanded


def logarithm_of_sum(expression: Expr) -> Expr:
    """Return a logarithm in which no term of a sum overflows; undefined if one is negative."""
    if not expression.is_Add:
        return logarithm(expression)
    logs = list(map(logarithm, expression.args))
    with sympy.evaluate(False):
        top = sympy.Max(*logs)
        return top + sympy.log(sympy.Add(*(sympy.exp(term - top) for term in logs)))


def logarithms(expression: Expr, variable: Expr, points: Floats) -> Floats:
    """Return ln of an expression, NaN where it is negative, also beyond floating point."""
    values = evaluate(expression, **{variable.name: points})
    extreme = ~((values > 1e-300) & (values < math.inf))
    with np.errstate(all="ignore"):
        rounded = np.log(np.where(values[extreme] > -ROUNDING, abs(values[extreme]), np.nan))
        logs = np.log(values, out=values)
    if rounded.size and not expression.is_number:
        exact = evaluate(logarithm(expression), **{variable.name: points[extreme]})
        rounded = np.where(np.isnan(exact), rounded, exact)
    logs[extreme] = rounded
    return logs


def valid_logarithms(factor: Expr, variable: Expr, points: Floats) -> Floats:
    """Return `logarithms`, or raise `ModelError` where the factor is no weight."""
    logs = logarithms(factor, variable, points)
    if not logs.max() < math.inf:
        point = points[~(logs < math.inf)][0]
        raise ModelError(
            f"the factor {factor} of a weight is negative or not finite at {variable}={point:g}; "
            "bound it with max(..., 0) or min"
        )
    return logs


def is_steep(logs: Floats) -> bool:
    """Return whether a positive weight is so small that a product with it can round to zero."""
    return bool(((logs < _LOG_STEEP) & (logs > -math.inf)).any())
