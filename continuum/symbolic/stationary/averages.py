"""Averages over the law of the fitness η in closed form, and the sites at the top of a rate."""

from functools import lru_cache

import numpy as np
import sympy
from sympy import Expr, Integral, S
from sympy.utilities.lambdify import implemented_function

from continuum.model import FITNESS, Distribution
from continuum.symbolic.algebra import at_value, factored
from continuum.symbolic.growth import growth
from continuum.symbolic.stationary.fittest import (
    MAX_ATOMS,
    MAX_DENOMINATOR,
    exact,
    peaks,
    simple_fraction,
    spread,
    support,
)

_MAX_DEGREE = 12
_MAX_WRITTEN = 4


def average(value: Expr, law: Distribution | None) -> Expr | None:
    """Return the mean of a function of η: summed, integrated, or as an integral over its density.

    >>> average(FITNESS / (2 - FITNESS), Distribution.of({"distribution": "uniform"}))
    -1 + 2*log(2)
    """
    mean = finite_average(value, law, fractions_only=True)
    if law is None or mean is not None:
        return mean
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


def finite_average(
    value: Expr, law: Distribution | None, fractions_only: bool = False
) -> Expr | None:
    """Return the mean over a few values of η, or that of a polynomial whose moments converge.

    >>> pareto = Distribution.of({"distribution": "pareto", "b": 2})
    >>> finite_average(1 + FITNESS, pareto), finite_average(FITNESS**2, pareto)
    (3, None)
    """
    if law is None or not value.has(FITNESS):
        return value
    if atoms := few_atoms(law):
        return sympy.Add(*(chance * at_value(value, FITNESS, at) for at, chance in atoms))
    if not _is_low_polynomial(value):
        return None
    powers = sympy.Poly(value, FITNESS).as_dict()
    # SciPy may return a finite number for a moment that diverges.
    if max(powers)[0] * spread(FITNESS, law).power >= 1:
        return None
    moments = {power: exact(law.distribution.moment(*power)) for power in powers}
    if not all(
        x.is_finite and (x.q <= MAX_DENOMINATOR or not fractions_only) for x in moments.values()
    ):
        return None
    return sympy.Add(*(powers[power] * moment for power, moment in moments.items()))


def written_average(value: Expr, law: Distribution | None, density: str = "rho") -> Expr:
    """Return the mean as a step shows it: a short sum, or an integral over a named density."""
    if law is None or not value.has(FITNESS) or 0 < len(few_atoms(law)) <= _MAX_WRITTEN:
        return finite_average(value, law)
    low, high = support(law)
    height = 1 / (high - low) if law.name == "uniform" else sympy.Function(density)(FITNESS)
    return Integral(height * value, (FITNESS, low, high))


def few_atoms(law: Distribution) -> list[tuple[Expr, Expr]]:
    """Return each value of the fitness with its chance, or none unless they are few."""
    if law.atoms is None or len(law.atoms[0]) > MAX_ATOMS:
        return []
    return [(exact(value), exact(chance)) for value, chance in zip(*law.atoms, strict=True)]


@lru_cache(maxsize=64)
def _density(law: Distribution) -> Expr:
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


def summits(rate: Expr, law: Distribution) -> dict[Expr, Expr] | None:
    """Return a positive rate at each fitness where it may be largest, if those are known."""
    varying = rate.as_independent(FITNESS, as_Add=True)[1]
    shape = varying.as_independent(FITNESS, as_Add=False)[1]
    if not (places := [*(peaks(rate, law) or ())]) and (tops := peaks(shape, law)):
        places = [*tops, *support(law)]  # the rate may rise with the shape, or fall
    if not places or not all(place.is_finite for place in places):
        return None
    return {place: at_value(rate, FITNESS, place) for place in places}


def crowding(rate: Expr, law: Distribution, place: Expr) -> Expr | None:
    """Return θ, where a share δ^θ of the sites has a rate within δ of its top at `place`.

    >>> crowding(1 - FITNESS**2, Distribution.of({"distribution": "beta", "a": 3, "b": 1}), S.Zero)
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
