"""The values of a model's one parameter that give an exponent, where that has no closed form.

A scan brackets the roots. It is refined where a root could hide from it: at the ends of each
regime, towards the edge of the possible values, beyond its own ends, and in a dip between points.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, TypeGuard

from sympy import Expr, Piecewise

from continuum.model import Model, RateEquation
from continuum.model.expressions import Quantity
from continuum.numeric.stationary import long_time
from continuum.support.errors import ModelError, SolverError, Unsupported
from continuum.symbolic.rates import rate_terms
from continuum.symbolic.stationary.joint import limit_rates
from continuum.symbolic.stationary.limit import LongTime, of_the_fittest
from continuum.symbolic.stationary.regimes import CONDENSATE
from continuum.symbolic.stationary.roots import share_where
from continuum.symbolic.stationary.settled import settles
from continuum.symbolic.stationary.site import SiteRates, site_rates

if TYPE_CHECKING:
    from continuum.derivation.result import Derivation

# They crowd below 1, where the powers of the degree and of the age change the tail.
SCANNED = (-16, -4, -2, -1, -0.5, 0, 0.01, 0.25, 0.5, 0.75, 0.9, 0.99, 1, 1.5, 2, 3, 4, 16, 64)
FARTHEST = 10**6
_CLOSEST = 1e-6

Excess = Callable[[float], float]


def bound(d: "Derivation", values: Mapping[str, Quantity]) -> "Derivation":
    """Return the derivation with values for some of its parameters."""
    from continuum.derivation import derive

    return derive(d.model.bind(**values), of=d.of)


def has_own_rates(model: Model | RateEquation, of: str) -> TypeGuard[Model]:
    """Whether a degree has a stationary limit in which it evolves by itself."""
    if not isinstance(model, Model) or not settles(model):
        return False
    return isinstance(limit_rates(model, of), SiteRates)


def member(d: "Derivation", point: Mapping[str, float]) -> "LongTime | Derivation | None":
    """Return the exponents and the tail at one point of the parameters, if there are any."""
    return _member(d, tuple(point.items()))


@lru_cache(maxsize=1024)
def _member(
    d: "Derivation", point: tuple[tuple[str, float], ...]
) -> "LongTime | Derivation | None":
    try:
        model = d.model.bind(**dict(point))
        if isinstance(model, Model) and settles(model):  # its steps are not needed
            return long_time(model, d.of)
        return bound(d, dict(point))
    except (ModelError, SolverError, Unsupported):
        return None


def exponent_at(d: "Derivation", name: str, point: Mapping[str, float]) -> float:
    """Return β or γ at one point of the parameters, and NaN where there is none."""
    exponent = getattr(member(d, point), name, None)
    return float(exponent) if exponent is not None and exponent.is_number else math.nan


def share_at(d: "Derivation", name: str, wanted: Expr) -> Expr | None:
    """Return the left side of the self-consistency equation, at the constant of an exponent."""
    if not has_own_rates(d.model, d.of) or not (rates := site_rates(d.model, d.of)).unknown:
        return None
    hubs = of_the_fittest(rates.beta_by_fitness, rates, None)
    beta = wanted if name == "beta" else rates.renewal / (wanted - 1)
    if hubs.has(Piecewise) or not hubs.free_symbols.isdisjoint([rates.symbol("eta_max")]):
        return None
    return (
        share_where(hubs - beta, rates, long_time(d.model, d.of))
        if beta.is_finite is not False
        else None
    )


def search(d: "Derivation", name: str, wanted: float, edges: Iterable[float]) -> list[float]:
    """Return the values of the parameter that give an exponent. The regimes end at `edges`."""
    from scipy.optimize import brentq

    if name == "gamma" and wanted <= 1:
        return []
    target = 1 / (wanted - 1) if name == "gamma" else wanted
    (x,), model = d.model.parameters, d.model
    whole = isinstance(model, Model) and any(
        birth.degree.is_Symbol for birth in rate_terms(model).births
    )

    @cache
    def excess(value: float) -> float:
        value = round(value) if whole else value
        found = _reach(d, {x: value}) if name == "gamma" else exponent_at(d, name, {x: value})
        # The exponents are good to 11 digits. Rounding lets an exact hit count as one.
        return round(found - target, 10)

    near = [edge + side * _CLOSEST * (1 + abs(edge)) for edge in edges for side in (-1, 0, 1)]
    scan = sorted({round(y) if whole else y for y in (*SCANNED, *near)})
    scan = _refined(scan, excess, 1 if whole else _CLOSEST)
    roots = {value for value in scan if excess(value) == 0}
    for low, high in pairwise(scan):
        if excess(low) == excess(high) == 0 and high - low > 1e-3:
            raise ModelError(
                f"{name} = {wanted:g} for a whole range of {x}, which includes {low:g} to {high:g}"
            )
        if excess(low) * excess(high) < 0:
            with suppress(ValueError):  # an impossible value lies between
                root = brentq(excess, low, high, xtol=1e-11)
                if abs(excess(root)) < 1e-6 * abs(target) + 1e-9:  # and not a jump
                    roots.add(round(root) if whole else root)
    return [y for before, y in pairwise([-math.inf, *sorted(roots)]) if y - before > 10 * _CLOSEST]


def _reach(d: "Derivation", point: Mapping[str, float]) -> float:
    """Return 1/(γ − 1), which unlike γ passes continuously to the tails that are lighter."""
    if (limit := member(d, point)) is None or limit.tail is None:
        return math.nan
    if limit.gamma is None:
        return 2.0 if limit.tail == CONDENSATE else 0.0
    return 1 / (float(limit.gamma) - 1) if limit.gamma.is_number else math.nan


def _refined(scan: list[float], excess: Excess, spacing: float) -> list[float]:
    """Return the scan, with more points wherever the excess shrinks towards the unknown."""
    from scipy.optimize import minimize_scalar

    def approaches(before: float, last: float) -> bool:
        return excess(last) != 0 and not abs(excess(last)) >= abs(excess(before))

    for upwards in (True, False):
        while abs(scan[-1]) < FARTHEST and excess(scan[-1]) / (excess(scan[-2]) or math.nan) < 1:
            scan.append(8 * scan[-1])
        for before, last, beyond in list(zip(scan, scan[1:], scan[2:], strict=False)):
            if math.isnan(excess(last)) or not math.isnan(excess(beyond)):
                continue
            while abs(beyond - last) > spacing and approaches(before, last):
                middle = (last + beyond) / 2
                if math.isnan(excess(middle)):
                    beyond = middle
                else:
                    before, last = last, middle
                    scan.append(middle)
        scan = sorted(scan, reverse=upwards)
    for low, middle, high in list(zip(scan, scan[1:], scan[2:], strict=False)):
        sign = math.copysign(1, excess(middle))
        if sign * excess(low) > sign * excess(middle) < sign * excess(high):
            dip = minimize_scalar(lambda x, sign=sign: sign * excess(x), (low, middle, high))
            scan.append(float(dip.x))
    return sorted({round(x) if spacing == 1 else x for x in scan})
