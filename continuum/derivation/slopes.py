"""Exponents from an integration, where the algebra finds none.

The slopes of ln k against ln s and ln t are taken at s = t^p, for three p and four t up to 1e30.
They count as exponents only if they converge, and to the same value for every p. The error is what
a slope would still have to go if it approached its limit as slowly as 1/ln t, and twice that.
"""

import math
from contextlib import suppress

import numpy as np
import sympy
from sympy import Expr

from continuum.model import AGE, FITNESS, RateEquation, evaluate
from continuum.numeric.mean_degree.solution import integrate
from continuum.support.arguments import Floats
from continuum.support.errors import ModelError, SolverError, Unsupported
from continuum.symbolic.budget import TooLong, within
from continuum.symbolic.growth import growth
from continuum.symbolic.solving import ClosedSolution
from continuum.symbolic.solving.exponents import Exponents
from continuum.symbolic.solving.powers import NoClosedForm

_LAST = 1e30
_TOLERANCE = 1e-4
_SECONDS = 2
# The times and the sites, as shares of the way in ln t from the start.
_STAGES = np.array([0.4, 0.6, 0.8, 1.0])
_SITES = np.array([1 / 2, 1 / 3, 2 / 3])


class Condensate(NoClosedForm):
    """A few sites outgrow all others, so those have no part in the exponents."""


def measured_exponents(algebra: ClosedSolution) -> tuple[Exponents, float]:
    """Return the exponents of a field or a sum of fields, and a bound on their error."""
    equation, target = algebra.equation, algebra.target
    if _spreads_with_fitness(algebra):
        raise NoClosedForm(
            "its slopes cannot settle: each value of a continuous fitness has its own exponent, "
            "so they approach the largest only as 1/ln t. Derive the Model of these rates instead"
        )
    # A kink, or many values of the fitness, make each further digit dear.
    kinked = sympy.Tuple(*equation.rates).has(sympy.Min, sympy.Max)
    rtol = 1e-4 if kinked else 1e-8 if equation.fitness is None else 1e-6
    tolerance = max(_TOLERANCE, 10 * rtol)
    try:
        solution = within(_SECONDS, lambda: integrate(equation, _LAST, rtol=rtol))
    except TooLong:
        raise NoClosedForm("it takes too long to follow to long times") from None
    except (ModelError, SolverError, Unsupported) as cause:
        raise NoClosedForm(f"it cannot be followed to long times: {cause}") from None

    def log_k(s: Floats, t: float) -> Floats:
        fields = (solution.k(s, t, of=x.name) for x in target.free_symbols)
        with np.errstate(all="ignore"):
            return np.log(sum(fields, np.zeros_like(s)))

    start, in_s, in_t, bulk = float(equation.start), [], [], []
    for t in np.minimum(start * (_LAST / start) ** _STAGES, _LAST):
        s = start * (t / start) ** _SITES
        older, younger, late = np.split(log_k(np.r_[s / 3, s * 3, s], t), 3)
        with np.errstate(invalid="ignore"):
            in_s.append((older - younger) / math.log(9))
            in_t.append((late - log_k(s, t / 9)) / math.log(9))
        bulk.append(log_k(np.array([t / 2]), t)[0])
    beta, first = _limit(np.array(in_s), "s", tolerance)
    beta_t, second = _limit(np.array(in_t), "t", tolerance)
    error = max(first, second) + rtol
    founders = np.array([start, 1.5 * start])
    with np.errstate(invalid="ignore"):
        lead = np.fmax.reduce(log_k(founders, _LAST) - log_k(founders, _LAST / 9)) / math.log(9)
    if lead > beta_t + 100 * tolerance:
        raise Condensate(f"the first sites leave all later ones behind, and grow as t^{lead:.3g}")
    stationary = abs(beta - beta_t) <= 2 * error and abs(bulk[-1] - bulk[-2]) < 10 * tolerance
    found = Exponents(
        beta=_rounded(beta, error),
        beta_t=_rounded(beta if stationary else beta_t, error),
        logs=sympy.S.Zero,
        slow=False,
        stationary=bool(stationary),
        renewal=_renewal(equation, error),
    )
    return found, error


def _spreads_with_fitness(algebra: ClosedSolution) -> bool:
    """Whether the equation scales, and an old hub's rate per link holds a continuous fitness."""
    law, rate = algebra.equation.fitness, algebra.closed.get(algebra.target)
    if law is None or law.atoms is not None or rate is None or not algebra.unknowns:
        return False
    with suppress(Unsupported):
        for term in sympy.Add.make_args(rate):
            hub = growth(term, algebra.target)
            if hub.power == 1 and hub.logs == 0 and hub.coefficient.has(FITNESS):
                return bool((growth(hub.coefficient, AGE).power + 1).is_positive)
    return False


def _limit(slopes: Floats, variable: str, tolerance: float) -> tuple[float, float]:
    """Return the limit of slopes of the shape (time, site), and its error."""
    if not np.isfinite(slopes).all():
        raise NoClosedForm("the field is zero, or falls faster than any power")
    steps = np.diff(slopes, axis=0)
    with np.errstate(all="ignore"):
        # A correction that fades as a power of t is a geometric series, which can be summed.
        ratios = steps[1:] / steps[:-1]
        summed = slopes[2:] + steps[1:] * ratios / (1 - ratios)
        geometric = ((ratios > 0) & (ratios < 1)).all(axis=0)
        drifts = np.array([steps[-1], np.where(geometric, summed[1] - summed[0], np.inf)])
    errors = 2 * _STAGES[-2] / (_STAGES[-1] - _STAGES[-2]) * np.abs(drifts).min(axis=0)
    limits = np.where(np.abs(drifts).argmin(axis=0), summed[1], slopes[-1])
    best = errors.argmin()
    agree = (np.abs(limits - limits[best]) <= errors + errors[best] + tolerance / 10).all()
    if not (agree and errors[best] <= tolerance and errors.max() <= 100 * tolerance):
        raise NoClosedForm(
            f"its slope against {variable} does not settle: it goes from {slopes[0, 0]:.3g} to "
            f"{slopes[-1, 0]:.3g} as t grows to {_LAST:.0e}. Either it does not scale, or its "
            "corrections fade too slowly to tell, as logarithms do"
        )
    return float(limits[best]), float(errors[best])


def _renewal(equation: RateEquation, error: float) -> Expr | None:
    """Return ν of the share (s/t)^ν of the older sites, if the deaths settle below the births."""
    if equation.deaths.is_number:
        return 1 / (1 - equation.deaths)
    with np.errstate(divide="ignore"):
        before, last = 1 / (1 - evaluate(equation.deaths, t=[math.sqrt(_LAST), _LAST]))
    return _rounded(last, error) if last < 1 / error and abs(last - before) < error else None


def _rounded(value: float, error: float) -> Expr:
    """Return a number with the digits that its error leaves, and 0 if it may be that."""
    if abs(value) <= error:
        return sympy.S.Zero
    digits = max(1, math.floor(math.log10(abs(value))) + 1 - math.ceil(math.log10(error)))
    return sympy.Float(f"{value:.{digits}g}", digits)
