"""Series in falling powers of a large degree k, whose exponents and coefficients may be symbolic.

A series maps each exponent to its coefficient, which may hold ln k. The coefficient NaN marks where
the known terms end. One point of the parameters decides each order and sign, and every such
decision is recorded, so that the result comes with its condition. SymPy's own series cannot order
terms whose exponents are symbolic.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, reduce

import sympy
from sympy import Basic, Expr, S, Symbol

from continuum.model import K
from continuum.symbolic.algebra import factored
from continuum.symbolic.growth import growth
from continuum.symbolic.parameters.points import values

Series = dict[Expr, Expr]

LOG_K = sympy.Dummy("ln_k", positive=True)
_MAX_ORDER = 11
_FAR = 1e9


class NoSeries(Exception):
    """The expression has no series of this kind, or one of too many terms."""


@dataclass
class Expansion:
    """Expands down to k^−depth times each leading term, and collects what that `assumed`.

    No function is taken beyond its term of the `order`. Coefficients are simplified only as they
    come to lead, since most never do.
    """

    point: Mapping[Symbol, float]
    depth: int = 1
    order: int = _MAX_ORDER
    assumed: set[Basic] = field(default_factory=set)

    def series(self, node: Expr) -> Series:
        """Return the series of an expression in k.

        >>> Expansion({}).series(sympy.sqrt(K**2 + K))
        {1: 1, 0: 1/2, -1: nan}
        """
        if not node.has(K):
            return {S.Zero: node} if node != 0 else {}
        if node == K:
            return {S.One: S.One}
        if (
            any(x.has(K) for x in node.atoms(sympy.exp))
            and growth(node, K).power == S.NegativeInfinity
        ):
            return {S(-_MAX_ORDER): S.NaN}
        if node.is_Pow and node.exp.has(K):
            return self._exp(self.series(node.exp * sympy.log(node.base)))
        if node.is_Pow:
            return self._power(self.series(node.base), node.exp)
        parts = [self.series(part) for part in node.args]
        if node.is_Add:
            return _sum(*parts)
        if node.is_Mul:
            return reduce(self._product, parts)
        if isinstance(node, sympy.exp):
            return self._exp(parts[0])
        if isinstance(node, sympy.log):
            power, scale, rest = self._split(parts[0])
            small = self._composed(rest, lambda n: -((-S.One) ** n) / n if n else S.Zero)
            return _sum({S.Zero: sympy.log(scale) + power * LOG_K}, small)
        if isinstance(node, sympy.atan) and self.sign((first := self.leading(parts[0]))[0]) > 0:
            inverse = self._power(parts[0], S.NegativeOne)
            small = self._composed(inverse, lambda n: n % 2 * S(-1) ** (n // 2 + 1) / max(n, 1))
            return _sum({S.Zero: self.sign(first[1]) * S.Pi / 2}, small)
        raise NoSeries

    def at_large_k(self, expression: Expr) -> Expr:
        """Return an expression with the branch that each minimum and maximum takes in the end."""

        def branch(node: Expr) -> Expr:
            def better(first: Expr, second: Expr) -> Expr:
                gap = self.series(first - second)
                above = not gap or self.sign(self.leading(gap)[1]) > 0
                return first if above == isinstance(node, sympy.Max) else second

            return reduce(better, node.args)

        kinds = sympy.Min | sympy.Max
        return expression.replace(lambda x: isinstance(x, kinds) and x.has(K), branch)

    def leading(self, series: Series) -> tuple[Expr, Expr]:
        """Return the exponent and the coefficient of the first term."""
        for power in sorted(series, key=self.number, reverse=True):
            if series[power] is S.NaN:
                break
            if (coefficient := factored(series[power])) != 0:
                for other in series:
                    if not (power - other).is_Number and self.number(other) <= self.number(power):
                        self.sign(power - other)
                return power, coefficient
        raise NoSeries

    def sign(self, value: Expr) -> int:
        """Return the sign of a value at the point, and assume it."""
        number = self.number(value)
        sign = (number > 0) - (number < 0)
        if value.free_symbols and not value.has(LOG_K):
            self.assumed.add(
                (sympy.Gt if sign else sympy.Eq)((sign or 1) * value, 0, evaluate=False)
            )
        return sign

    def number(self, value: Expr) -> float:
        """Return a value at the point."""
        return float(value) if value.is_Number else _number(value, tuple(self.point.items()))

    def _split(self, series: Series) -> tuple[Expr, Expr, Series]:
        """Write a series as scale · k^power · (1 + rest)."""
        power, scale = self.leading(series)
        lower = (p for p in series if p != power and self.number(p) <= self.number(power))
        rest = {p - power: series[p] / scale for p in lower}
        return power, scale, rest

    def _power(self, series: Series, exponent: Expr) -> Series:
        power, scale, rest = self._split(series)
        parts = (part.as_base_exp() for part in sympy.Mul.make_args(scale))
        if not exponent.is_Integer:  # a root of a square is the base with the sign that it has
            scale = sympy.Mul(*((self.sign(x) * x) ** (n * exponent) for x, n in parts))
        first = {(power * exponent).expand(): scale**exponent if exponent.is_Integer else scale}
        small = self._composed(rest, lambda n: sympy.ff(exponent, n) / sympy.factorial(n))
        return self._product(first, small)

    def _exp(self, series: Series) -> Series:
        if series and self.sign((first := self.leading(series))[0]) > 0:
            if self.sign(first[1]) > 0:
                raise NoSeries
            return {S(-_MAX_ORDER): S.NaN}
        rest = dict(series)
        if (constant := rest.pop(S.Zero, S.Zero)).has(LOG_K):
            raise NoSeries
        return self._composed(rest, lambda n: sympy.exp(constant) / sympy.factorial(n))

    def _composed(self, small: Series, coefficient: Callable[[int], Expr]) -> Series:
        """Return Σ coefficient(n) · small^n."""
        total: Series = {}
        power = {S.Zero: S.One}
        if max(map(self.number, small), default=-self.depth) * self.order >= -self.depth:
            raise NoSeries
        for n in range(self.order + 1):
            total = _sum(total, {p: x * coefficient(n) for p, x in power.items()})
            if all(x is S.NaN for x in power.values()):
                return total
            power = self._product(power, small, top=0)
        raise NoSeries

    def _product(self, first: Series, second: Series, top: float | None = None) -> Series:
        sizes = [{p: self.number(p) for p in series} for series in (first, second)]
        top = sum(max(size.values(), default=0) for size in sizes) if top is None else top
        least = top - self.depth - 1e-9
        return _sum(
            *(
                {p + q: x * y if sizes[0][p] + sizes[1][q] > least else S.NaN}
                for p, x in first.items()
                for q, y in second.items()
            )
        )


@lru_cache(maxsize=1024)
def _number(value: Expr, point: tuple[tuple[Symbol, float], ...]) -> float:
    return float(values(value, {**dict(point), LOG_K: _FAR}))


def _sum(*parts: Series) -> Series:
    """Return the sum, without the terms that vanish or lie below an end of the known ones."""
    total: Series = {}
    for part in parts:
        for power, coefficient in part.items():
            total[power] = total.get(power, S.Zero) + coefficient
    ends = [power.as_coeff_Add() for power, coefficient in total.items() if coefficient is S.NaN]
    # Only exponents that differ by a number can be compared without the point.
    highest = {rest: max(x for x, other in ends if other == rest) for _, rest in ends}
    kept = (p for p in total for x, rest in [p.as_coeff_Add()] if x >= highest.get(rest, x))
    return {power: total[power] for power in kept if total[power] != 0}
