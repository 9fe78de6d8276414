"""The closed forms of linear models at any precision. `closed_forms` states them.

Near β = 0 the hypergeometric series of V(n) needs too many terms, and its integral takes over.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any, TypeAlias

import mpmath
import sympy
from mpmath import mpf

from continuum.model.counts import LinkLaw
from continuum.support.errors import SolverError, Unsupported
from continuum.symbolic.flows import Birth
from continuum.symbolic.stationary.births import birth_chance, birth_support, birth_tail
from continuum.symbolic.stationary.closed_forms import Linear

Real: TypeAlias = Any

# At k = 2**53 a logarithm loses 18 digits, and the difference of flows in `sf` as many.
_GUARD_DIGITS = 40
_MOST_TERMS, _FLOAT_DIGITS = 20_000, 12


@dataclass(frozen=True)
class Precise:
    """P(k) of a linear model to `dps` digits, from each kind of birth and its rates."""

    births: Sequence[tuple[Birth, Linear]]
    dps: int

    def pmf(self, k: int) -> Real:
        return self._mean(k, _Sites.pmf, 0)

    def logpmf(self, k: int) -> Real:
        with mpmath.workdps(self.dps + _GUARD_DIGITS):
            return mpmath.log(self.pmf(k))

    def sf(self, k: int) -> Real:
        return self._mean(k, _Sites.sf, 1)

    def mean(self) -> Real:
        """Return the mean degree."""
        self._require_digits(*(birth.degree for birth, _ in self.births))
        return _number(sympy.Add(*(x.share * y.mean(x.degree) for x, y in self.births)), self.dps)

    def _mean(self, k: int, value: Callable[["_Sites", int, int], Real], above: int) -> Real:
        """Average a value over the degree of birth. Without losses it is `above` beyond k."""
        with mpmath.workdps(self.dps + _GUARD_DIGITS):
            return mpmath.fsum(
                _number(birth.share, self.dps)
                * self._over_law(
                    birth, partial(value, _sites(linear, self.dps), k), k, linear, above
                )
                for birth, linear in self.births
            )

    def _require_digits(self, *numbers: Any) -> None:
        """Refuse what rests on the mean of a SciPy law, if that has been rounded."""
        named = any(isinstance(birth.law, LinkLaw) for birth, _ in self.births)
        if named and self.dps > _FLOAT_DIGITS and any(x.as_numer_denom()[1] > 1e9 for x in numbers):
            raise Unsupported(
                f"the mean of the links is known as a float only; use dps={_FLOAT_DIGITS} at most"
            )

    def _over_law(
        self, birth: Birth, value: Callable[[int], Real], k: int, linear: Linear, above: int
    ) -> Real:
        if birth.law is None:
            return value(int(birth.degree))
        self._require_digits(linear.slope, linear.offset, linear.loss)
        (low, high), heavy = birth_support(birth), birth_tail(birth).power > 0
        total, rest, chances = mpf(0), mpf(1), _chances(birth)
        for m in range(
            int(low), _MOST_TERMS * (not heavy or (linear.loss == 0 and k < _MOST_TERMS))
        ):
            if m > high or (m > k and linear.loss == 0 and (heavy or not above)):
                return total + above * rest * bool(m <= high)
            chance = chances(mpf(m))
            total, rest = total + chance * value(m), rest - chance
            if m > birth.degree and chance * mpf(10) ** (self.dps + 10) < total:
                return total
        raise Unsupported(
            f"P({k}) sums over more than {_MOST_TERMS:,} degrees of birth; leave dps out for floats"
        )


def _number(value: Any, dps: int) -> Real:
    """Return an exact number with all the digits."""
    with mpmath.workdps(dps + _GUARD_DIGITS):
        return mpf(sympy.N(value, mpmath.mp.dps))


@lru_cache(maxsize=32)
def _chances(birth: Birth) -> Callable[[Real], Real]:
    return _function(partial(birth_chance, birth))


def _function(formula: Callable[[Any], Any]) -> Callable[[Real], Real]:
    n = sympy.Dummy("n")
    function: Callable[[Real], Real] = sympy.lambdify(n, formula(n), "mpmath")
    return function


@lru_cache(maxsize=32)
def _sites(linear: Linear, dps: int) -> "_Sites":
    return _Sites(linear, dps)


@dataclass(frozen=True)
class _Sites:
    """The degree k of the sites that are born with m links."""

    linear: Linear
    dps: int

    def pmf(self, k: int, m: int) -> Real:
        a, b, d, nu = self._rates
        if k < 0:
            return mpf(0)
        if d == 0:
            return self._product(b, m, k) * nu / self._product(b + nu, m, k + 1) if k >= m else 0
        path = self._product(b, m, k) if k >= m else d ** (m - k) * mpmath.rf(k + 1, m - k)
        # The recurrence of U, in a form without subtractions.
        polynomial, excess = mpf(1), mpf(0)
        for j in range(min(k, m)):
            excess = nu * polynomial + d * j * excess
            polynomial = (a * j + b) * polynomial + excess
        return polynomial * path * self._decaying(max(k, m)) if path else path

    def sf(self, k: int, m: int) -> Real:
        """Return P(K > k), which the net flow from k to k + 1 and the births above k keep up."""
        a, b, d, nu = self._rates
        return ((a * k + b) * self.pmf(k, m) - d * (k + 1) * self.pmf(k + 1, m)) / nu + (m > k)

    @cached_property
    def _rates(self) -> list[Real]:
        x = self.linear
        return [_number(rate, self.dps) for rate in (x.slope, x.offset, x.loss, x.renewal)]

    def _product(self, offset: Real, first: int, last: int) -> Real:
        """Return the product of slope·j + offset from `first` up to, but not including, `last`."""
        a, count = self._rates[0], last - first
        return a**count * mpmath.rf(first + offset / a, count) if a else offset**count

    @cached_property
    def _series(self) -> Callable[[Real], Real]:
        return _function(self.linear.decaying)

    def _decaying(self, n: int) -> Real:
        a, b, d, nu = self._rates
        apart = max(b, nu) < 200 * abs(a - d) and min(a, d) < 0.8 * max(a, d)
        if apart or (a == d and max(n, b / a, nu / a) < 100):
            return self._series(mpf(n))
        beta = _number(self.linear.beta, self.dps)

        def log_integrand(tau: Real) -> Real:
            clock = mpmath.expm1(beta * tau) / beta if beta else tau
            rest = (n + b / a) * mpmath.log1p(a * clock) if a else b * clock
            return n * mpmath.log(clock) - rest - nu * tau

        return nu / mpmath.factorial(n) * _over_ages(log_integrand, self.dps + 18)


def _over_ages(log_integrand: Callable[[Real], Real], digits: int) -> Real:
    """Return the integral from 0 to ∞ of a function with one peak, given its logarithm."""

    def height(x: Real) -> Real:
        return log_integrand(mpmath.exp(x)) + x

    low, high = mpf(-250), mpf(250)
    for _ in range(90):
        third = (high - low) / 3
        rising = height(low + third) < height(high - third)
        low, high = (low + third, high) if rising else (low, high - third)
    top, width = height(low), mpf(1)
    while min(height(low - width), height(low + width)) < top - 1:
        width /= 2

    def term(u: Real) -> Real:
        # The exponential shortens the slow side of the peak, towards τ = 0.
        x = low + 4 * width * (u - mpmath.expm1(-u / 4))
        return mpmath.exp(height(x) - top) * width * (4 + mpmath.exp(-u / 4))

    def total(start: Real, step: Real) -> Real:
        terms = [term(start)]
        while terms[-1] > mpf(10) ** -digits:
            terms.append(term(start + len(terms) * step))
        return mpmath.fsum(terms)

    # The trapezoidal rule doubles its digits each time that its step is halved.
    step = mpf(1) / 2
    area = step * (total(0, step) + total(-step, -step))
    for _ in range(16):
        between = step * (total(step / 2, step) + total(-step / 2, -step))
        area, step = (area + between) / 2, step / 2
        if abs(between - area) < area * mpf(10) ** (-0.75 * digits):
            return area * mpmath.exp(top)
    raise SolverError(f"the integral for P(k) did not reach {digits} digits; use a lower dps")
