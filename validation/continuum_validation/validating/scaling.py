"""Where the mean degree is a pure power of s/t, and how soon a fit finds its exponent."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from continuum import derive, integrate
from continuum.model import Model, RateEquation
from continuum.support.errors import SolverError, Unsupported
from continuum.symbolic.linear import linear_rates
from continuum.symbolic.rates import degree_terms
from continuum_validation.sampling import age_bands
from continuum_validation.validating.estimators import fit_beta

CLOSE_ENOUGH = 0.01
# Each solution also holds all smaller sizes, and most models settle within the first.
_REACHES = (8, 16, 30)
_POINTS_IN_A_BAND = 8


@dataclass(frozen=True)
class Convergence:
    """The first power of ten at which the fitted β is within 0.01 of the asymptotic one.

    `size` is None if that lies beyond `reach`, the largest size that was solved.
    """

    size: float | None
    reach: float


@dataclass(frozen=True)
class Limit:
    """What `derive` says of the infinite network. An exponent is None unless it is a number."""

    beta: float | None = None
    gamma: float | None = None
    tail: str | None = None

    @classmethod
    def of(cls, theory: Model | RateEquation, degree: str) -> Self:
        """Return the limit of one degree or field. A theory may hold at finite size without one."""
        try:
            derivation = derive(theory, of=degree)
        except (SolverError, Unsupported):
            return cls()
        return cls(_number(derivation.beta), _number(derivation.gamma), derivation.tail)


def _number(exponent: Any) -> float | None:
    return None if getattr(exponent, "free_symbols", exponent is None) else float(exponent)


def power_law_shift(model: Model, of: str) -> float | None:
    """Return the constant that makes k(s,t) + shift a power of s/t, if there is one."""
    terms = degree_terms(model, of)
    if terms is None or terms.varies:
        return None
    rates = linear_rates(terms)
    if rates is None or rates.flat_loss != 0:
        return None
    if rates.offset == 0:
        return 0.0
    if rates.beta <= 0:
        return None
    shift = float(rates.offset / rates.beta)
    return shift if shift + float(terms.birth_degree) > 0 else None


def convergence(
    model: Model, of: str, beta: float, shift: float, window: tuple[float, float], beyond: float
) -> Convergence:
    """Search the mean degrees, at sizes above `beyond`, for a fit that is close to β."""
    edges = age_bands(2**50, window) / 2**50
    ratios = np.linspace(edges[:-1], edges[1:], 2 * _POINTS_IN_A_BAND + 1)[1::2]
    # A fit needs its oldest band to lie past the initial network.
    decade = int(np.log10(max(beyond, model.start.sites / window[0])) + 1)
    for reach in (reach for reach in _REACHES if reach >= decade):
        try:
            solution = integrate(model, 10.0**reach, of=of)
        except (SolverError, Unsupported):
            break
        while decade <= reach:
            size = 10.0**decade
            degrees = solution.k(ratios * size, size).mean(axis=0)
            if (degrees + shift > 0).all():
                fitted = fit_beta(ratios.mean(axis=0), degrees, shift)
                if abs(fitted - beta) <= CLOSE_ENOUGH:
                    return Convergence(size, 10.0**reach)
            decade += 1
    return Convergence(None, 10.0 ** (decade - 1))
