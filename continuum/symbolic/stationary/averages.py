"""Averages over the law of the fitness η in closed form, and the sites at the top of a rate."""

from functools import lru_cache

import numpy as np
import sympy
from sympy import Expr, Integral, S
from sympy.utilities.lambdify import implemented_function

from continuum.model import FITNESS, Fitness
from continuum.symbolic.algebra import at_value, factored
from continuum.symbolic.growth import growth
from continuum.symbolic.stationary.fittest import exact, peaks, simple_fraction, support

MAX_ATOMS = 8
_MAX_DEGREE = 12


def average(value: Expr, law: Fitness | None) -> Expr | None:
    """Return the mean of a function of η: summed, integrated, or as an integral over its density.

    >>> average(FITNESS / (2 - FITNESS), Fitness.of({"distribution": "uniform"}))
    -1 + 2*log(2)
    """
    if law is None or not value.has(FITNESS):
        return value
    if law.atoms is not None and len(law.atoms[0]) <= MAX_ATOMS:
        atoms = zip(*(map(_fraction_or_digits, column) for column in law.atoms), strict=True)
        return sympy.Add(*(chance * at_value(value, FITNESS, at) for at, chance in atoms))
    if _is_low_polynomial(value):
        terms = sympy.Poly(value, FITNESS).terms()
        moments = [_fraction(law.distribution.moment(power)) for (power,), _ in terms]
        if None not in moments:
            return sympy.Add(*(x * moment for (_, x), moment in zip(terms, moments, strict=True)))
    low, high = support(law)
    if not hasattr(law.distribution, "pdf") or low.is_infinite:
        return None
    integrand = factored(_density(law) * value)
    top, bottom = integrand.as_numer_denom()
    if high.is_finite and _is_low_polynomial(top) and _is_low_polynomial(bottom, 1):
        quotient, rest = sympy.Poly(top, FITNESS).div(sympy.Poly(bottom, FITNESS))
        primitive = quotient.integrate().as_expr()
        found = factored(primitive.xreplace({FITNESS: high}) - primitive.xreplace({FITNESS: low}))
        if rest.is_zero:
            return found
        ratio = factored(bottom.xreplace({FITNESS: low}) / bottom.xreplace({FITNESS: high}))
        return found + factored(-rest.as_expr() / bottom.diff(FITNESS)) * sympy.log(ratio)
    return Integral(integrand, (FITNESS, low, high))


@lru_cache(maxsize=64)
def _density(law: Fitness) -> Expr:
    """Return the density: written out for the beta and the gamma families, and else as ρ(η)."""
    given = {name: exact(x) for name, x in law.parameters if isinstance(x, float)}
    a, b, scale = (given.get(name, S.One) for name in ("a", "b", "scale"))
    x = (FITNESS - given.get("loc", 0)) / scale
    short = max(a, b) <= _MAX_DEGREE and max(a.q, b.q) <= 100
    if short and law.name in ("uniform", "powerlaw", "beta"):
        norm = sympy.gamma(a + b) / (sympy.gamma(a) * sympy.gamma(b))
        return sympy.gammasimp(norm) * x ** (a - 1) * (1 - x) ** (b - 1) / scale
    if short and law.name in ("expon", "gamma", "erlang"):
        return x ** (a - 1) * sympy.exp(-x) / (sympy.gamma(a) * scale)
    return implemented_function("rho", law.distribution.pdf)(FITNESS)


def summits(rate: Expr, law: Fitness) -> dict[Expr, Expr] | None:
    """Return a positive rate at each fitness where it may be largest, if those are known."""
    varying = rate.as_independent(FITNESS, as_Add=True)[1]
    shape = varying.as_independent(FITNESS, as_Add=False)[1]
    if not (places := [*(peaks(rate, law) or ())]) and (tops := peaks(shape, law)):
        places = [*tops, *support(law)]  # the rate may rise with the shape, or fall
    if not places or not all(place.is_finite for place in places):
        return None
    return {place: at_value(rate, FITNESS, place) for place in places}


def crowding(rate: Expr, law: Fitness, place: Expr) -> Expr | None:
    """Return θ, where a share δ^θ of the sites has a rate within δ of its top at `place`.

    >>> crowding(1 - FITNESS**2, Fitness.of({"distribution": "beta", "a": 3, "b": 1}), S.Zero)
    3/2
    """
    if law.atoms is not None:
        return S.Zero
    low, high = support(law)
    side, x = -1 if place == high else 1, sympy.Dummy()
    slope = growth(rate.diff(FITNESS).xreplace({FITNESS: place + side / x}), x)
    # The density is read at steps that floats hold exactly, and extrapolated to the place itself.
    steps = 2.0 ** (np.floor(np.log2(abs(law.distribution.median() - float(place)) or 1)) - 20)
    with np.errstate(all="ignore"):
        logs = law.distribution.logpdf(float(place) + side * steps * np.array([1, 2, 4]))
        near, far = np.diff(logs) / np.log(2)
    if slope.logs != 0 or slope.power.is_infinite or not abs(near - far) < 1e-3:
        return None
    return (simple_fraction(1 + 2 * near - far) if place in (low, high) else 1) / (1 - slope.power)


def _is_low_polynomial(value: Expr, degree: int = _MAX_DEGREE) -> bool:
    powers = [x for x in value.atoms(sympy.Pow, sympy.Function) if x.has(FITNESS)]
    if not all(x.is_Pow and x.exp.is_Integer and 0 < x.exp <= degree for x in powers):
        return False
    return bool(sympy.degree(value, FITNESS) <= degree)


def _fraction(number: float) -> Expr | None:
    """Return the short fraction that a float stands for, if there is one."""
    if not np.isfinite(number):
        return None
    short = sympy.Rational(float(number)).limit_denominator(10**4)
    return short if abs(short - number) <= 1e-14 * abs(number) else None


def _fraction_or_digits(number: float) -> Expr:
    return _fraction(number) or exact(number)
