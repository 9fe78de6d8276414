"""The top of a weight's fitness factor h(η), which decides what the hubs are made of."""

import warnings
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import sympy
from sympy import Expr, S

from continuum.model import FITNESS, Fitness, evaluate

# Shares of the sites at which a tail is read; the second set serves where the first overflows.
_RARE = np.array([[1e-40, 1e-80, 1e-160], [1e-3, 1e-6, 1e-12]])
_HUGE = 1e100


@dataclass(frozen=True)
class Spread:
    """How h grows as sites get rarer: a share u of them exceeds u^−power, or (−ln u)^logs."""

    power: Expr = S.Zero
    logs: Expr = S.Zero

    @property
    def bounded(self) -> bool:
        return bool(self.power == self.logs == 0)


@lru_cache(maxsize=64)
def spread(factor: Expr, law: Fitness | None) -> Spread:
    """Return the upper tail of a fitness factor, from the farthest quantiles of the law.

    >>> spread(FITNESS, Fitness.of({"distribution": "pareto", "b": 4}))
    Spread(power=1/4, logs=0)
    """
    if law is None or not factor.has(FITNESS):
        return Spread()
    factor = factor.xreplace(dict.fromkeys(factor.free_symbols - {FITNESS}, S.One))
    ends = np.array(law.distribution.support(), dtype=float)
    far, farther = (evaluate(factor, fitness=ends.clip(-cap, cap)) for cap in (1e50, _HUGE))
    if not (np.isinf(farther) | (farther > far * (1 + 1e-9))).any():
        return Spread()
    for rare in _RARE if law.atoms is None else ():
        with warnings.catch_warnings(action="ignore"):
            quantiles = [law.distribution.ppf(rare), law.distribution.isf(rare)]
            rise = np.diff(np.log(evaluate(factor, fitness=quantiles).max(axis=0)))
        powers = rise / -np.diff(np.log(rare))
        if np.isfinite(rise).all() and rise[1] > 0:
            if np.isclose(powers[0], powers[1], rtol=1e-3):
                return Spread(power=sympy.Rational(powers[1]).limit_denominator(10**6))
            return Spread(logs=sympy.Rational(max(round(10 * rise[1] / np.log(2)), 1), 10))
    # Where the quantiles are out of reach, the tail counts as exponential.
    return Spread(logs=S.One)
