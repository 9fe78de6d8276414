"""The top of a weight's fitness factor h(η), which decides what the hubs are made of.

Towards each end of the law's support, h has a leading term in a variable x that grows without
bound: |η|, or one over the distance to the end. The parameters enter through that term alone.
"""

import warnings
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import sympy
from sympy import Basic, Expr, S

from continuum.model import FITNESS, Distribution, evaluate
from continuum.support.arguments import Floats
from continuum.symbolic.algebra import at_value, factored
from continuum.symbolic.growth import Growth, growth

# Shares of the sites at which a tail is read; the second set serves where the first overflows.
RARE = np.array([[1e-20, 1e-40, 1e-80, 1e-160], [10**-1.5, 1e-3, 1e-6, 1e-12]])
# So many values of a discrete fitness are taken one by one.
MAX_ATOMS = 8
MAX_DENOMINATOR = 10**4
_X, _UNKNOWN = sympy.symbols("x theta", cls=sympy.Dummy)


@dataclass(frozen=True)
class Spread:
    """How h grows as sites get rarer, for the parameters that meet `given`.

    A share u of the sites exceeds u^−power; or else, if `lognormal` is positive, less than that
    and more than any power of ln u; or else (−ln u)^logs. If none is positive, h is bounded.
    """

    power: Expr = S.Zero
    lognormal: Expr = S.Zero
    logs: Expr = S.Zero
    given: Basic = S.true

    @property
    def bounded(self) -> Basic:
        return sympy.And(self.power <= 0, self.lognormal <= 0, self.logs <= 0)


@lru_cache(maxsize=64)
def spread(factor: Expr, law: Distribution | None, unknown: Expr = _UNKNOWN) -> Spread:
    """Return the upper tail of a fitness factor. `unknown` stands for a power beyond algebra.

    >>> a, theta = sympy.symbols("a theta")
    >>> spread(FITNESS**a, Distribution.of({"distribution": "pareto", "b": 4}), theta).power
    a/4
    """
    if law is None or not factor.has(FITNESS):
        return Spread()
    numeric, tails, given = factor.free_symbols == {FITNESS}, [], []
    for end, (fitness, x) in _approaches(law).items():
        level = numeric and np.isfinite(evaluate(factor, fitness=float(end)))
        if end.is_finite and (law.atoms or level):
            continue
        term = _towards(factor, fitness)
        given.append(term.given)
        if term.power == S.Infinity:
            tails.append((_tail(factor, law) if numeric else Spread(unknown, S.One), S.One))
        elif term.power == 0 and term.logs != 0:
            tails.append((_tail(sympy.log(1 + x), law), term.logs))
        elif (term.power > 0) != S.false:
            tails.append((_tail(x, law), term.power))
            given.append(term.logs == 0 or sympy.Ne(term.power, 0))

    def heaviest(kind: str) -> Expr:
        sizes = [getattr(tail, kind) * scale for tail, scale in tails if getattr(tail, kind) != 0]
        return sympy.Max(*sizes) if sizes else S.Zero

    return Spread(heaviest("power"), heaviest("lognormal"), heaviest("logs"), sympy.And(*given))


def peaks(factor: Expr, law: Distribution) -> dict[Expr, Expr] | None:
    """Return a bounded factor at each fitness where it may be largest, or None if that is unknown.

    >>> a = sympy.Symbol("a")
    >>> peaks(1 + a * FITNESS, Distribution.of({"distribution": "uniform"}))
    {0: 1, 1: a + 1}
    """
    ends, numeric = support(law), factor.free_symbols == {FITNESS}
    if law.atoms and ends[0].is_finite and ends[1].is_finite:
        atoms = law.atoms[0]
        if numeric:
            atoms = atoms[[np.nanargmax(evaluate(factor, fitness=atoms))]]
        if len(atoms) <= MAX_ATOMS:
            return {exact(atom): at_value(factor, FITNESS, exact(atom)) for atom in atoms}
    slope = factor.diff(FITNESS)
    if _keeps_its_sign(slope, *ends):
        terms = {end: _towards(factor, fitness) for end, (fitness, _) in _approaches(law).items()}
        if any(term.power.has(sympy.Min, sympy.Max) for term in terms.values()):
            return None
        # At any other end the factor falls to zero or is not bounded, unless it is constant.
        found = {end: x.coefficient for end, x in terms.items() if x.power == 0 and x.logs == 0}
        middle = exact(law.distribution.median())
        found = found or {middle: at_value(factor, FITNESS, middle)}
    elif numeric and slope.is_rational_function() and not law.atoms:
        turns = sympy.Poly(slope.as_numer_denom()[0], FITNESS).real_roots(multiple=False)
        places = [*ends, *(turn for turn, _ in turns if ends[0] < turn < ends[1])]
        found = {place: sympy.limit(factor, FITNESS, place) for place in places}
    else:
        return None
    return dict([max(found.items(), key=lambda item: item[1])]) if numeric else found


def support(law: Distribution) -> tuple[Expr, Expr]:
    """Return the least and the largest fitness."""
    low, high = law.distribution.support()
    if law.atoms and np.isfinite([low, high]).all():
        low, high = law.atoms[0][[0, -1]]
    return exact(low), exact(high)


def exact(number: float) -> Expr:
    """Return a number of a law as a short fraction if it is one, and else as its digits spell it.

    >>> exact(1 / 3), exact(0.123456789)
    (1/3, 123456789/1000000000)
    """
    if not np.isfinite(number):
        return S(number)
    digits = sympy.Rational(f"{number:.12g}")
    short = digits.limit_denominator(MAX_DENOMINATOR)
    return short if abs(short - digits) <= 1e-11 * abs(digits) else digits


def simple_fraction(power: float) -> Expr:
    """Return a measured power as a fraction: a short one, if rounding can explain the rest."""
    short, long = (sympy.Rational(power).limit_denominator(size) for size in (20, 10**6))
    return short if abs(short - power) < 3e-5 * power else long


def among_the_rarest(variable: Expr, law: Distribution, shares: Floats) -> Floats:
    """Return the larger value of a function of η at the two quantiles of each share."""
    with warnings.catch_warnings(action="ignore"):
        if law.atoms is None:
            quantiles = [law.distribution.ppf(shares), law.distribution.isf(shares)]
        else:  # SciPy sums chances for these, which rounds the rare ones away
            values = law.atoms[0]
            steps = np.arange(32 * len(values))
            quantiles = [
                np.interp(-np.log(shares), -law.distribution.logpmf(beyond), beyond)
                for beyond in (values[0] - steps, values[-1] + steps)
                if law.distribution.pmf(beyond[1]) > 0
            ] or [shares * np.nan]
    return np.asarray(evaluate(variable, fitness=quantiles).max(axis=0))


def _approaches(law: Distribution) -> dict[Expr, tuple[Expr, Expr]]:
    """Return, for each end of the support, η as a function of x and x as one of η."""
    return {
        end: (end - side / _X, side / (end - FITNESS))
        if end.is_finite
        else (side * _X, sympy.Max(side * FITNESS, 0))
        for end, side in zip(support(law), (-1, 1), strict=True)
    }


def _towards(factor: Expr, fitness: Expr) -> Growth:
    return growth(factor.xreplace({FITNESS: fitness}), _X)


def _keeps_its_sign(slope: Expr, low: Expr, high: Expr) -> bool:
    """Whether no values of the parameters let a derivative change its sign between two ends."""
    y = sympy.Dummy(positive=True)
    if low.is_finite:
        inside = (low + high * y) / (1 + y) if high.is_finite else low + y
    else:
        inside = high - y if high.is_finite else sympy.Dummy(real=True)
    real = {name: sympy.Dummy(nonzero=True) for name in slope.free_symbols} | {FITNESS: inside}
    parts = [part for part in sympy.Mul.make_args(factored(slope)) if part.has(FITNESS)]
    values = [sympy.together(part.xreplace(real)) for part in parts]
    return all(value.is_nonnegative or value.is_nonpositive for value in values)


@lru_cache(maxsize=64)
def _tail(variable: Expr, law: Distribution) -> Spread:
    """Return the kind of tail of an unbounded function of η, from the law's farthest quantiles."""
    for rare in RARE:
        with warnings.catch_warnings(action="ignore"):
            values = among_the_rarest(variable, law, rare)
            powers = np.diff(np.log(values)) / -np.diff(np.log(rare))
            # From one share to the next ln u doubles, and differences forget a shift.
            logs = np.diff(np.log2(np.diff(values)))
        if np.isfinite(logs).all():
            if powers[-1] > 0.9 * powers[-2] and logs[1] > 1.5 * logs[0] > 0:
                return Spread(power=simple_fraction(powers[-1]))
            if logs[1] > 1.1 * logs[0] > 0.5:
                return Spread(lognormal=S.One)
            return Spread(logs=sympy.Rational(max(round(10 * logs[1]), 1), 10))
    # Where the quantiles are out of reach, the tail counts as exponential.
    return Spread(logs=S.One)
