"""The root of a self-consistency equation C = ⟨F(C, ξ, η)⟩, with ξ uniform from 0 to 1."""

import numpy as np
import sympy
from numpy.typing import ArrayLike
from sympy import Basic, Expr, Symbol

from continuum.model import FITNESS, Distribution, S, evaluate
from continuum.numeric.grids.fitness import fitness_nodes
from continuum.support.arguments import Floats
from continuum.symbolic.solving.powers import NoClosedForm
from continuum.symbolic.stationary.fittest import support
from continuum.symbolic.stationary.limit import trusted

_OFFSETS = np.geomspace(1e-12, 1e12, 145)
_NODES = 160


def consistent_root(
    constant: Symbol, mean: Expr, bounds: list[Basic], law: Distribution | None
) -> Expr:
    """Return the one stable root within the bounds, which must hold at every fitness."""
    from scipy.optimize import brentq

    ends = [float(end) for end in support(law)] if law else []
    everywhere = np.append(fitness_nodes(law)[0], np.clip(ends, -1e100, 1e100))

    def converges(value: float) -> bool:
        values: dict[str, ArrayLike] = {constant.name: value, "fitness": everywhere}
        return all((evaluate(x.gts - x.lts, **values) > 0).all() for x in bounds if x != sympy.true)

    def excess(value: float, size: int = _NODES) -> float:
        fitnesses, chances = fitness_nodes(law if mean.has(FITNESS) else None, size)
        births, widths = _births(size) if mean.has(S) else fitness_nodes(None)
        values = evaluate(mean, **{constant.name: value}, fitness=fitnesses[:, None], s=births)
        with np.errstate(invalid="ignore"):
            return float(np.dot(chances, np.dot(values, widths))) / value - 1

    inside = [value for value in _OFFSETS if converges(value)]
    low, high = 0.0, inside[0] if inside else 0.0
    for _ in range(80):
        low, high = (low, middle) if converges(middle := (low + high) / 2) else (middle, high)
    scan = [value for value in high + max(high, 1e-3) * _OFFSETS if inside and converges(value)]
    excesses = np.array([excess(value) for value in scan])
    (falls,) = np.nonzero((excesses[:-1] > 0) & (excesses[1:] <= 0) & np.isfinite(excesses[:-1]))
    if len(falls) != 1:
        count = "several stable roots" if len(falls) else "no root, as when a few sites take over"
        raise NoClosedForm(f"its self-consistency equation has {count}")
    root = brentq(excess, scan[falls[0]], scan[falls[0] + 1], xtol=1e-300, rtol=1e-14)
    if not excess(root * (1 - 1e-10), 2 * _NODES) > 0 > excess(root * (1 + 1e-10), 2 * _NODES):
        raise NoClosedForm("the integral in its self-consistency equation does not settle")
    return trusted(root)


def _births(size: int) -> tuple[Floats, Floats]:
    """Return the tanh-sinh rule from 0 to 1. It reaches ξ = 1e-200, where the hubs are."""
    steps = np.linspace(-5.7, 3.1, size)
    nodes = 1 / (1 + np.exp(-np.pi * np.sinh(steps)))
    widths = np.cosh(steps) * nodes * (1 - nodes)
    return nodes, widths / widths.sum()
