"""Weights as the numbers from which the engine draws: the fields of a `Pool`."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Symbol

from continuum.model import (
    AGE,
    FITNESS,
    K1,
    K2,
    K_IN,
    K_OUT,
    MEAN_K,
    Factors,
    Fitness,
    K,
    evaluate,
    factors,
)
from continuum.support.arguments import Floats
from continuum.support.errors import ModelError, Unsupported
from continuum_validation.simulation.formulas import ROUNDING, program
from continuum_validation.simulation.link_draws import TABLED, leeway
from continuum_validation.simulation.state import (
    BY_DEGREE,
    INWARD,
    LINEAR,
    OUTWARD,
    THINNED,
    TOTAL,
    TREE,
)

# With the other factors at most 1, a product that underflows is then negligible in any sum.
_LOG_HEAVIEST = math.log(1e180)
_LOG_STEEP = math.log(1e-100)
_LEAST_ACCEPTANCE = 1 / 8
_MEAN_MARGIN = 1.05
_QUANTILES = np.array([1e-9, *np.linspace(0.05, 0.95, 10), 1 - 1e-9])

SIDES = {K: TOTAL, K_IN: INWARD, K_OUT: OUTWARD}

Fields = dict[str, Any]
UNIFORM: Fields = {"kind": LINEAR, "offset": 1.0}


@dataclass(frozen=True)
class Degrees:
    """The degrees that can occur in a run, and their rough mean."""

    least: int
    most: int
    mean: float


@dataclass(frozen=True)
class SiteWeight:
    """The factors of a weight, each with a positive sign and without a constant."""

    degree: Expr  # the whole weight, if that is no product
    variable: Symbol  # the degree that a line or a table would be a function of
    age: Expr
    fitness: Expr
    line: Fields | None  # the pool, if the weight is linear in k and mean_k with no negative term
    fitness_spread: float  # the largest fitness factor that is likely, over the mean one

    @property
    def is_tabled(self) -> bool:
        """Whether the degree factor has one variable, so that a table can hold it."""
        return bool(self.degree.free_symbols <= {self.variable})

    def fields(self, degrees: Degrees, t: int) -> Fields:
        """Return the pool that draws by this weight fastest."""
        if self.line is not None:
            return self.line | {"side": SIDES[self.variable]}
        if not self.is_tabled:
            pool = _formula(self.degree, K, MEAN_K)
            pool |= {"mean_margin": _MEAN_MARGIN * self.degree.has(MEAN_K)}
            pool |= {"ageing": self.degree.count(AGE)}
        else:
            pool = _degree_tables(self.degree, self.variable, degrees)
            if self.age == 1:
                pool |= _envelope(pool["table"], degrees, _LEAST_ACCEPTANCE * self.fitness_spread)
        aging = _age_tables(self.age, t) if self.age != 1 else {}
        steep = pool["steep"] or aging.get("steep") or self.fitness != 1
        return pool | aging | {"steep": bool(steep)}


@lru_cache(maxsize=256)
def site_weight(weight: Expr, law: Fitness | None) -> SiteWeight:
    """Split a weight of sites."""
    try:
        split = factors(weight)
    except Unsupported:
        split = Factors(weight, sympy.S.One, sympy.S.One)
    age_sign = _sign(evaluate(split.age, age=np.arange(1, 100)))
    fitness_sign, spread = 1, 1.0
    if law is not None and split.fitness != 1:
        values = evaluate(split.fitness, fitness=law.distribution.ppf(_QUANTILES))
        fitness_sign = _sign(values)
        with np.errstate(all="ignore"):
            spread = abs(values).max() / abs(values[1:-1]).mean()
    degree = split.degree * age_sign * fitness_sign
    # With its content taken out, k/10 - 3/10 is exactly zero at k = 3. The content is dropped
    # before any power is taken, since SymPy can take hours over an exact root.
    powers = (piece.as_base_exp() for piece in sympy.Mul.make_args(degree))
    pieces = ((base.primitive()[1] if base.is_Add else base) ** power for base, power in powers)
    degree = sympy.Mul(*(piece for piece in pieces if not _is_common(piece)))
    variable = next((name for name in SIDES if degree.has(name)), K)
    line = _line(degree, variable) if split.age == split.fitness == 1 else None
    age, fitness = split.age * age_sign, split.fitness * fitness_sign
    return SiteWeight(degree, variable, age, fitness, line, spread)


def link_fields(weight: Expr) -> Fields:
    """Return the pool that draws links by a weight of k1 and k2."""
    if weight.is_number:
        return UNIFORM
    k = np.arange(TABLED + leeway(TABLED))
    values = evaluate(weight, k1=k[:, None], k2=k)
    values = np.where(values > -ROUNDING, np.maximum(values, 0), np.nan)
    near = [slice(anchor - leeway(anchor), anchor + leeway(anchor) + 1) for anchor in range(TABLED)]
    rows = np.array([values[degrees].max(axis=0) for degrees in near])
    bounds = np.column_stack([rows[:, degrees].max(axis=1) for degrees in near])
    return _formula(weight, K1, K2) | {"table": values[:TABLED, :TABLED].copy(), "bounds": bounds}


def log_fitness(factor: Expr, fitness: Floats) -> Floats:
    """Return the logarithm of a factor for runs of fitnesses, with 0 as each run's largest."""
    logs = _valid_logarithms(factor, FITNESS, fitness)
    top = logs.max(axis=1, keepdims=True)
    logs -= np.where(np.isfinite(top), top, 0)
    return logs


def _sign(values: Floats) -> int:
    return -1 if (values < 0).any() and not (values > 0).any() else 1


def _line(weight: Expr, k: Symbol) -> Fields | None:
    if weight.free_symbols - {k, MEAN_K}:
        return None
    terms = weight.as_coefficients_dict(k, MEAN_K)
    if any(term.as_numer_denom()[1] == MEAN_K for term in terms):
        terms = {term * MEAN_K: factor for term, factor in terms.items()}
    names = {k: "slope", sympy.S.One: "offset", MEAN_K: "per_mean"}
    if not terms.keys() <= names.keys() or any(factor < 0 for factor in terms.values()):
        return None
    scale = max(terms.values(), default=0) or 1
    line = {names[term]: float(factor / scale) for term, factor in terms.items()}
    return line | {"kind": BY_DEGREE if line == {"slope": 1} else LINEAR}


def _is_common(factor: Expr) -> bool:
    """Return whether a factor is one positive number for all sites, which changes no choice."""
    base, exponent = factor.as_base_exp()
    return bool(factor > 0 if factor.is_number else base == MEAN_K and exponent.is_number)


def _logarithm(expression: Expr) -> Expr:
    logarithm = sympy.expand_log(sympy.log(expression), force=True)
    return sympy.log(expression, evaluate=False) if logarithm.has(sympy.I, sympy.zoo) else logarithm


def _logarithm_of_sum(expression: Expr) -> Expr:
    """Return a logarithm in which no term of a sum overflows; undefined if one is negative."""
    if not expression.is_Add:
        return _logarithm(expression)
    logs = list(map(_logarithm, expression.args))
    with sympy.evaluate(False):
        top = sympy.Max(*logs)
        return top + sympy.log(sympy.Add(*(sympy.exp(term - top) for term in logs)))


def _logarithms(expression: Expr, variable: Expr, points: Floats) -> Floats:
    """Return ln of an expression, NaN where it is negative, also beyond floating point."""
    values = evaluate(expression, **{variable.name: points})
    extreme = ~((values > 1e-300) & (values < math.inf))
    with np.errstate(all="ignore"):
        rounded = np.log(np.where(values[extreme] > -ROUNDING, abs(values[extreme]), np.nan))
        logs = np.log(values, out=values)
    if rounded.size and not expression.is_number:
        exact = evaluate(_logarithm(expression), **{variable.name: points[extreme]})
        rounded = np.where(np.isnan(exact), rounded, exact)
    logs[extreme] = rounded
    return logs


def _valid_logarithms(factor: Expr, variable: Expr, points: Floats) -> Floats:
    logs = _logarithms(factor, variable, points)
    if not logs.max() < math.inf:
        point = points[~(logs < math.inf)][0]
        raise ModelError(
            f"the factor {factor} of a weight is negative or not finite at {variable}={point:g}; "
            "bound it with max(..., 0) or min"
        )
    return logs


def _is_steep(logs: Floats) -> bool:
    return bool(((logs < _LOG_STEEP) & (logs > -math.inf)).any())


def _formula(weight: Expr, x: Expr, y: Expr) -> Fields:
    powers = weight.atoms(sympy.Pow)
    mild = all(power.exp.is_number and abs(power.exp) < 5 for power in powers)
    return {
        "kind": TREE,
        "program": program(weight, x, y),
        "log_program": program(_logarithm_of_sum(weight), x, y),
        "steep": weight.has(sympy.exp) or not mild,
    }


def _degree_tables(factor: Expr, k: Symbol, degrees: Degrees) -> Fields:
    logs = _logarithms(factor, k, np.arange(degrees.most + 1.0))
    logs[: degrees.least] = -math.inf
    first = logs[np.isfinite(logs).argmax()]
    logs -= first if math.isfinite(first) else 0
    table = np.exp(np.where(logs > _LOG_HEAVIEST, math.inf, logs))
    return {
        "kind": TREE,
        "side": SIDES[k],
        "table": table,
        "log_table": logs,
        "steep": _is_steep(logs),
    }


def _envelope(table: Floats, degrees: Degrees, least_kept: float) -> Fields:
    """Return a line above the table, if a large enough share of its proposals would be kept."""
    if degrees.most < degrees.least + 2 or not np.isfinite(table).all():
        return {}
    k = min(max(int(degrees.mean), degrees.least), degrees.most - 1)
    slope = max(table[k + 1] - table[k], 0)
    excess = table - slope * np.arange(table.size)
    offset = max(excess[degrees.least :].max(), 0)
    # At least half of the sites lie below twice the mean. A straight table needs only the mean.
    straight = np.ptp(excess[degrees.least :]) < 1e-6 * slope
    kept = table[k] if straight else table[max(degrees.least, 1) : 2 * k + 2].min()
    if not kept > least_kept * (slope * degrees.mean + offset):
        return {}
    return {"kind": THINNED, "slope": slope, "offset": offset}


def _age_tables(factor: Expr, t: int) -> Fields:
    ages = np.arange(t + 1.0)
    ages[0] = 1
    logs = _valid_logarithms(factor, AGE, ages)
    # exp(tilt * age) is exp(-tilt * birth) times a factor common to all sites.
    rate = _logarithm(factor).coeff(AGE)
    tilt = max(float(rate), 0) if rate.is_number else 0
    rest = logs - tilt * ages
    rest -= rest.max() if rest.max() > -math.inf else 0
    table = np.exp(rest)
    rising, falling = np.maximum.accumulate(table), np.maximum.accumulate(table[::-1])[::-1].copy()
    return {
        "by_age": table,
        "log_by_age": logs,
        "rising": rising,
        "falling": falling,
        "one_peak": bool((table == np.minimum(rising, falling)).all()),
        "tilt": tilt,
        "steep": tilt > 0 or _is_steep(rest),
    }
