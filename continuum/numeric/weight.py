"""The weight of a site as a function of arrays, with what solvers ask about its form."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import sympy
from numpy.typing import ArrayLike
from sympy import Expr

from continuum.model import AGE, FITNESS, K_IN, K_OUT, MEAN_K, K, factors, linear_form, products
from continuum.numeric.formula import Formula
from continuum.support.arguments import Floats


@dataclass(frozen=True)
class Weight:
    """The weight of a site: a sum of products of functions of its degrees, age and fitness.

    Only a single product has the factors `degree`, `age` and `fitness`; of a sum, each of the
    `products` has them.
    """

    expression: Expr

    @classmethod
    @lru_cache(maxsize=256)
    def of(cls, expression: Expr) -> "Weight":
        """Return a weight, or raise `Unsupported` if it is no sum of products."""
        products(expression)
        return cls(expression)

    def __call__(
        self,
        k: ArrayLike,
        age: ArrayLike = 1,
        fitness: ArrayLike = 1,
        mean_k: ArrayLike = 1,
        **degrees: ArrayLike,
    ) -> Floats:
        return self.whole(k=k, age=age, fitness=fitness, mean_k=mean_k, **degrees)

    def __str__(self) -> str:
        return str(self.expression)

    @cached_property
    def whole(self) -> Formula:
        return Formula(self.expression)

    @cached_property
    def products(self) -> tuple["Weight", ...]:
        """The single products that it is the sum of."""
        found = products(self.expression)
        return (self,) if len(found) == 1 else tuple(Weight(part.expression) for part in found)

    @cached_property
    def in_one_degree(self) -> "Weight":
        """The weight with k in the place of k_in and k_out, which shows how it grows."""
        return Weight(self.expression.xreplace({K_IN: K, K_OUT: K}))

    @cached_property
    def degree(self) -> Formula:
        return Formula(factors(self.expression).degree)

    @cached_property
    def age(self) -> Formula:
        return Formula(factors(self.expression).age)

    @cached_property
    def fitness(self) -> Formula:
        return Formula(factors(self.expression).fitness)

    @cached_property
    def is_linear(self) -> bool:
        """Whether it is linear in the degrees and has no other part, so the sum rule gives W."""
        degrees = K, K_IN, K_OUT
        slopes = (self.expression.diff(degree) for degree in degrees)
        return not (self.expression.has(AGE, FITNESS) or any(x.has(*degrees) for x in slopes))

    @cached_property
    def coefficients(self) -> tuple[float, float, float] | None:
        """The (α, β, γ) with which it is proportional to α·k + β + γ·mean_k, if there are any."""
        weight = self.expression
        if linear_form(weight) is None:
            return None
        if weight.has(MEAN_K):
            weight, denominator = sympy.fraction(sympy.together(weight))
            if not (denominator.is_number or (denominator / MEAN_K).is_number):
                return None
        parts = (weight.diff(K), weight.subs({K: 0, MEAN_K: 0}), weight.diff(MEAN_K))
        if not all(part.is_number and part.is_finite for part in parts):
            return None
        return float(parts[0]), float(parts[1]), float(parts[2])
