"""The age factor of a weight, as the fields of a `Pool`."""

import math
from functools import lru_cache

import numpy as np
import sympy
from sympy import Expr

from continuum.model import AGE
from continuum.support.arguments import Floats
from continuum_validation.simulation.amounts import Degrees
from continuum_validation.simulation.logarithms import is_steep, logarithm, valid_logarithms
from continuum_validation.simulation.state import BANDED
from continuum_validation.simulation.structs import Fields


def age_tables(factor: Expr, t: int) -> Fields:
    """Return a factor at every age of a run, with its bounds."""
    ages = np.arange(t + 1.0)
    ages[0] = 1
    logs = valid_logarithms(factor, AGE, ages)
    # exp(rate * age) is exp(-rate * birth) times a factor common to all sites.
    rate = _age_rate(factor)
    tilt = max(rate, 0)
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
        "age_rate": rate,
        "tilt": tilt,
        "steep": tilt > 0 or is_steep(rest),
    }


@lru_cache(maxsize=256)
def _age_rate(factor: Expr) -> float:
    if not any(power.exp.has(AGE) for power in factor.atoms(sympy.exp, sympy.Pow)):
        return 0.0
    rate = logarithm(factor).coeff(AGE)
    return float(rate) if rate.is_number else 0.0


def lasting_logarithms(pool: Fields) -> Floats:
    """Return the `log_lasting` of a pool that has an age factor."""
    logs: Floats = pool["log_by_age"] - pool["age_rate"] * np.arange(len(pool["log_by_age"]))
    for level in range(len(logs).bit_length()):
        octave = logs[1 << level : 2 << level][::-1]
        np.maximum.accumulate(octave, out=octave)
    return logs


def band_tables(line: Fields, aging: Fields, degrees: Degrees, least_kept: float) -> Fields:
    """Return bands in which the bound of an age factor halves, if they would keep enough.

    Only the part of the line that sites are born with is sure to be proposed at its own age.
    """
    table, falling = aging["by_age"][1:], aging["falling"][1:]
    slope, offset = line.get("slope", 0), line.get("offset", 0)
    offset += line.get("per_mean", 0) * degrees.mean
    sums, sizes = table.cumsum(), np.arange(1, len(table) + 1)
    free = sums[-1] - falling[: degrees.taken - 1].sum()  # of the targets that a birth has taken
    bounds = np.minimum(falling.cumsum(), sizes * aging["rising"][1:])
    kept = (slope * degrees.at_birth + offset) * free
    with np.errstate(all="ignore"):
        tries = np.where(bounds > 0, bounds / sums, 1).mean()
    if aging["tilt"] or not kept > least_kept * tries * (slope * degrees.mean + offset) * sums[-1]:
        return {}
    # The last band holds all the ages that together weigh little.
    halvings = 0.5 ** np.arange(1, math.log2(16 * len(table) / sums[-1]) + 1)
    starts = np.unique([0, *(len(table) - falling[::-1].searchsorted(halvings, "right"))])
    starts = starts[starts < len(table)]
    return {
        "kind": BANDED,
        "band_ages": np.append(starts + 1, len(table) + 1),
        "band_bounds": falling[starts],
    }
