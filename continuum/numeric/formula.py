"""An expression of the rate terms as a function of arrays, with what solvers ask about its form."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import sympy
from numpy.typing import ArrayLike
from sympy import Expr

from continuum.model import K
from continuum.model.expressions import array_function
from continuum.support.arguments import Floats

# Logarithms beyond this come from floats that are about to overflow or to vanish.
_LARGEST_LOG = 700


@dataclass(frozen=True)
class Formula:
    """A function of `k`, `age`, `fitness` and `mean_k`, or of `k1` and `k2`, given by keyword.

    >>> Formula(K**2 + 1)(k=[1, 2])
    array([2., 5.])
    """

    expression: Expr

    def __call__(self, **values: ArrayLike) -> Floats:
        return array_function(self.expression)(**values)

    def at(self, **values: float) -> float:
        """Return the value at one point."""
        return float(self(**values)) if self.variables else self._constant

    def __str__(self) -> str:
        return str(self.expression)

    def log(self, **values: ArrayLike) -> Floats:
        """Return the logarithm, also where the value overflows; −∞ where it is not positive."""
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = np.log(self(**values))
        extreme = (np.abs(logs) > _LARGEST_LOG) & (np.asarray(values.get("k", 1)) != 0)
        if extreme.any():
            logs = np.where(extreme, self._expanded_log(**values), logs)
        return np.where(np.isnan(logs), -np.inf, np.minimum(logs, 1e100))

    @cached_property
    def variables(self) -> frozenset[str]:
        """The names that it depends on."""
        return frozenset(symbol.name for symbol in self.expression.free_symbols)

    @cached_property
    def is_one(self) -> bool:
        """Whether it is the number 1."""
        return bool(self.expression == 1)

    @cached_property
    def slope(self) -> "Formula | None":
        """The derivative in k if that is free of k, and otherwise None."""
        derivative = self.expression.diff(K)
        return None if derivative.has(K) else Formula(derivative)

    @cached_property
    def _constant(self) -> float:
        return float(self.expression)

    @cached_property
    def _expanded_log(self) -> "Formula":
        if self.expression == 0:
            return Formula(-sympy.oo)
        return Formula(sympy.expand_log(sympy.log(self.expression), force=True))
