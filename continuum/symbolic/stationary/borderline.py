"""The power law that a gain h·k/(ln k)^b makes if a share e^−x of the sites has h above x^b.

Let a hub also change at the rate βk. It reaches ln k = y in the time τ = y ∫₀¹ dz/(A (ξ/z)^b + β),
where A x^b is the coefficient of its gain and ξ = x/y. Such sites are a share e^(−x−ντ), so

    γ − 1 = min over ξ of  ξ + ν ∫₀¹ dz/(A (ξ/z)^b + β).
"""

import math

import numpy as np
from sympy import Expr, Float

from continuum.model import FITNESS
from continuum.symbolic.stationary.fittest import RARE, among_the_rarest
from continuum.symbolic.stationary.gain import Gain
from continuum.symbolic.stationary.site import SiteRates

_DIGITS = 6


def borderline_gamma(gain: Gain, rates: SiteRates, constant: Expr, beta: Expr) -> Expr:
    """Return γ, or a symbol for it unless the gain's constant and β are numbers."""
    from scipy.integrate import quad
    from scipy.optimize import minimize_scalar

    law, factor = rates.model.fitness, gain.growth.coefficient * gain.parts.fitness / constant
    if law is None or factor.free_symbols != {FITNESS} or not beta.is_number:
        return rates.symbol("gamma")
    b, drift, renewal = -float(gain.growth.logs), float(beta), float(rates.renewal)
    x, heights = -np.log(RARE[0]), among_the_rarest(factor, law, RARE[0]) ** (1 / b)
    if not np.isfinite(heights).all():
        return rates.symbol("gamma")
    # The slower terms are those of the gamma and the normal laws.
    scale = np.linalg.solve(np.transpose([x, np.sqrt(x), np.log(x), x**0]), heights)[0]
    least = max(-drift, 0) ** (1 / b) / scale

    def cost(log_excess: float) -> float:
        xi = least + math.exp(log_excess)
        return float(xi + renewal * quad(lambda z: 1 / ((scale * xi / z) ** b + drift), 0, 1)[0])

    return Float(1 + minimize_scalar(cost, bounds=(-14, 14)).fun, _DIGITS)
