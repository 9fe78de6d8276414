"""Weights as the numbers from which the engine draws: the fields of a `Pool`."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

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
    Distribution,
    Factors,
    K,
    evaluate,
    factors,
)
from continuum.support.arguments import Floats
from continuum.support.errors import Unsupported
from continuum_validation.simulation.aging import age_tables, band_tables
from continuum_validation.simulation.amounts import Degrees
from continuum_validation.simulation.formulas import ROUNDING, program
from continuum_validation.simulation.link_draws import HIGHEST_FLOOR, TABLED, leeway
from continuum_validation.simulation.logarithms import (
    is_steep,
    logarithm_of_sum,
    logarithms,
    valid_logarithms,
)
from continuum_validation.simulation.state import (
    BY_DEGREE,
    INWARD,
    LINEAR,
    OUTWARD,
    THINNED,
    TOTAL,
    TREE,
)
from continuum_validation.simulation.structs import Fields

# With the other factors at most 1, a product that underflows is then negligible in any sum.
_LOG_HEAVIEST = math.log(1e180)
_LEAST_ACCEPTANCE = 1 / 8
_MEAN_MARGIN = 1.05
_QUANTILES = np.array([1e-9, *np.linspace(0.05, 0.95, 10), 1 - 1e-9])

SIDES = {K: TOTAL, K_IN: INWARD, K_OUT: OUTWARD}

UNIFORM: Fields = {"kind": LINEAR, "offset": 1.0}


@dataclass(frozen=True)
class SiteWeight:
    """The factors of a weight, each with a positive sign and without a constant."""

    degree: Expr  # the whole weight, if that is no product
    variable: Symbol  # the degree that a line or a table would be a function of
    age: Expr
    fitness: Expr
    terms: dict[str, float]  # the slope, offset and per_mean, if the degree factor is linear
    fitness_spread: float  # the largest fitness factor that is likely, over the mean one

    @cached_property
    def is_tabled(self) -> bool:
        """Whether the degree factor has one variable, so that a table can hold it."""
        return bool(self.degree.free_symbols <= {self.variable})

    @cached_property
    def line(self) -> Fields | None:
        """The pool, if the weight is linear in k and mean_k with no negative term."""
        return self._degree_line if self.age == 1 else None

    @cached_property
    def shift(self) -> float | None:
        """The A of a weight k + A, whatever its sign."""
        terms = self.terms
        plain = self.age == self.fitness == 1 and terms.get("slope", 0) > 0
        return terms.get("offset", 0) / terms["slope"] if plain and self.is_tabled else None

    @property
    def _degree_line(self) -> Fields | None:
        if self.fitness != 1 or min(self.terms.values(), default=-1) < 0:
            return None
        kind = BY_DEGREE if self.terms == {"slope": 1} else LINEAR
        return self.terms | {"kind": kind, "side": SIDES[self.variable]}

    def fields(self, degrees: Degrees, t: int) -> Fields:
        """Return the pool that draws fastest by this weight, which is no plain `line`."""
        aging = age_tables(self.age, t) if self.age != 1 else {}
        steep = bool(aging.get("steep")) or self.fitness != 1
        line = self._degree_line
        if line and (bands := band_tables(line, aging, degrees, _LEAST_ACCEPTANCE)):
            return line | aging | bands
        if not self.is_tabled:
            pool = _formula(self.degree, K, MEAN_K) | {
                "mean_margin": _MEAN_MARGIN * self.degree.has(MEAN_K),
                "aging": self.degree.count(AGE),
            }
        else:
            pool = _degree_tables(self.degree, self.variable, degrees)
            line = _envelope(pool["table"], degrees, _LEAST_ACCEPTANCE * self.fitness_spread)
            if line and not aging:
                pool |= line
            elif line and (bands := band_tables(line, aging, degrees, 2 * _LEAST_ACCEPTANCE)):
                pool |= line | bands
        return pool | aging | {"steep": bool(pool["steep"]) or steep}


@lru_cache(maxsize=256)
def site_weight(weight: Expr, law: Distribution | None) -> SiteWeight:
    """Split a weight of sites."""
    try:
        split = factors(weight)
    except Unsupported:
        split = Factors(weight, sympy.S.One, sympy.S.One)
    age_sign = _sign(evaluate(split.age, age=np.arange(1, 100))) if split.age != 1 else 1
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
    age, fitness = split.age * age_sign, split.fitness * fitness_sign
    return SiteWeight(degree, variable, age, fitness, _linear_terms(degree, variable), spread)


@lru_cache(maxsize=32)
def link_fields(weight: Expr) -> Fields:
    """Return the pool that draws links by a weight of k1 and k2."""
    if weight.is_number:
        return UNIFORM
    k = np.arange(TABLED + leeway(TABLED))
    values = evaluate(weight, k1=k[:, None], k2=k)
    values = np.where(values > -ROUNDING, np.maximum(values, 0), np.nan)
    near = [slice(anchor - leeway(anchor), anchor + leeway(anchor) + 1) for anchor in range(TABLED)]
    near += [slice(1, floor + 1) for floor in range(HIGHEST_FLOOR + 1)]
    rows = np.array([values[degrees].max(axis=0, initial=0) for degrees in near])
    bounds = np.column_stack([rows[:, degrees].max(axis=1, initial=0) for degrees in near])
    return _formula(weight, K1, K2) | {"table": values[:TABLED, :TABLED].copy(), "bounds": bounds}


def log_fitness(factor: Expr, fitness: Floats) -> Floats:
    """Return the logarithm of a factor for runs of fitnesses, with 0 as each run's largest."""
    logs = valid_logarithms(factor, FITNESS, fitness)
    top = logs.max(axis=1, keepdims=True)
    logs -= np.where(np.isfinite(top), top, 0)
    return logs


def _sign(values: Floats) -> int:
    return -1 if (values < 0).any() and not (values > 0).any() else 1


def _linear_terms(weight: Expr, k: Symbol) -> dict[str, float]:
    if weight.free_symbols - {k, MEAN_K}:
        return {}
    terms = weight.as_coefficients_dict(k, MEAN_K)
    if weight.has(MEAN_K) and any(term.as_numer_denom()[1] == MEAN_K for term in terms):
        terms = {term * MEAN_K: factor for term, factor in terms.items()}
    names = {k: "slope", sympy.S.One: "offset", MEAN_K: "per_mean"}
    if not terms.keys() <= names.keys():
        return {}
    scale = max(map(abs, terms.values()), default=0) or 1
    return {names[term]: float(factor / scale) for term, factor in terms.items()} or {"offset": 0}


def _is_common(factor: Expr) -> bool:
    """Return whether a factor is one positive number for all sites, which changes no choice."""
    base, exponent = factor.as_base_exp()
    return bool(factor > 0 if factor.is_number else base == MEAN_K and exponent.is_number)


@lru_cache(maxsize=256)
def _formula(weight: Expr, x: Expr, y: Expr) -> Fields:
    powers = weight.atoms(sympy.Pow)
    mild = all(power.exp.is_number and abs(power.exp) < 5 for power in powers)
    return {
        "kind": TREE,
        "program": program(weight, x, y),
        "log_program": program(logarithm_of_sum(weight), x, y),
        "steep": weight.has(sympy.exp) or not mild,
    }


def _degree_tables(factor: Expr, k: Symbol, degrees: Degrees) -> Fields:
    logs = logarithms(factor, k, np.arange(degrees.most + 1.0).clip(degrees.least))
    logs[: degrees.least] = -math.inf
    first = logs[np.isfinite(logs).argmax()]
    logs -= first if math.isfinite(first) else 0
    table = np.exp(np.where(logs > _LOG_HEAVIEST, math.inf, logs))
    return {
        "kind": TREE,
        "side": SIDES[k],
        "table": table,
        "log_table": logs,
        "steep": is_steep(logs),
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
