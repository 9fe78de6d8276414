"""The exponent with which the largest degree grows, k_max ∝ t^cutoff.

A stationary power law ends where one site is left above it, t·k^(1−γ) = 1. Without a stationary law
the largest degree is that of the oldest sites, or of the newest if β < 0.
"""

from typing import TYPE_CHECKING

import sympy
from sympy import Basic, Expr, S

from continuum.model import Model
from continuum.symbolic.algebra import factored
from continuum.symbolic.parameters.conditions import cases
from continuum.symbolic.stationary.regimes import CONDENSATE, POWER_LAW

if TYPE_CHECKING:
    from continuum.derivation.result import Derivation


def cutoff_cases(d: "Derivation") -> list[tuple[Expr, Basic]]:
    """Return each value of the exponent, with its condition."""
    if d.stationary is False:
        if d.beta is None or d.beta_t is None or d.model.deaths != 0:
            return []
        oldest = sympy.Max(d.beta_t, d.beta_t - d.beta) if d.beta.is_number else d.beta_t
        found = [(oldest, d.conditions["beta"] & (S.true if d.beta.is_number else d.beta >= 0))]
        simple = isinstance(d.model, Model) and not d.model.multilinks
        return [(sympy.Min(value, 1) if simple else value, when) for value, when in found]
    found = []
    for tail, when in d.regimes or (((d.tail, S.true),) if d.tail else ()):
        if tail != POWER_LAW:
            found.append((S.One if tail == CONDENSATE else S.Zero, when))
        elif d.gamma is not None:
            found += [(factored(1 / (gamma - 1)), own) for gamma, own in cases(d.gamma, when)]
    return found


def cutoff(d: "Derivation") -> Expr | None:
    """Return the values as one expression."""
    found = cutoff_cases(d)
    if len({value for value, _ in found}) == 1:
        return found[0][0]
    return sympy.Piecewise(*found) if found else None
