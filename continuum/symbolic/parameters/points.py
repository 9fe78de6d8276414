"""Formulas and conditions as numbers, at many values of the parameters at once.

Algebra proposes roots and boundaries. The values at scattered points tell which of them are real.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
import sympy
from numpy.typing import ArrayLike
from sympy import Basic, Expr, Symbol

from continuum.model.expressions import ARRAY_OPERATIONS
from continuum.support.arguments import Floats
from continuum.symbolic.parameters.ranges import COMPARISONS, CONNECTIVES, boundaries

Points = Mapping[Symbol, Floats]

_TIE = 1e-12
_SCATTERED = 2000
_PANELS, _FINE_PANELS, _NEAREST = 18, 2000, 1e-8


def _lambert(x: Floats, branch: float = 0) -> Floats:
    from scipy.special import lambertw

    value = lambertw(x, int(branch))
    return np.where(value.imag == 0, value.real, np.nan)


_OPERATIONS: dict[Any, Callable[..., Any]] = {
    **ARRAY_OPERATIONS,
    sympy.Abs: np.abs,
    sympy.sign: np.sign,
    sympy.cos: np.cos,
    sympy.acos: lambda x: np.arccos(np.where(abs(x) < 1 + _TIE, np.clip(x, -1, 1), np.nan)),
    sympy.LambertW: _lambert,
    **CONNECTIVES,
}


@np.errstate(all="ignore")
def values(formula: Basic, points: Mapping[Symbol, ArrayLike]) -> Any:
    """Return a formula's values, NaN where it is not real, or where a condition holds.

    >>> c = sympy.Symbol("c")
    >>> values(sympy.sqrt(c) < 2, {c: [-1, 1, 4]})
    array([False,  True, False])
    """
    arrays = {name: np.asarray(value, dtype=float) for name, value in points.items()}
    shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    return np.broadcast_to(_value(formula, arrays), shape)


def unknowns(formula: Basic, known: Iterable[Symbol]) -> set[Basic]:
    """Return the parts of a formula that `values` cannot find from the known symbols."""
    known = set(known)
    if isinstance(formula, sympy.Integral):
        return {formula} if unknowns(formula.function, known | set(formula.variables)) else set()
    if formula.is_Symbol:
        return {formula} - known
    served = formula.func in {*_OPERATIONS, sympy.Piecewise} or hasattr(formula, "_imp_")
    if isinstance(formula, sympy.Function) and formula.free_symbols and not served:
        return {formula}
    return set().union(*(unknowns(part, known) for part in formula.args))


def scatter(condition: Basic, symbols: Iterable[Symbol] = (), ties: bool = True) -> Points:
    """Return points of all scales that meet a condition. With `ties`, some lie on its edges."""
    generator, points = np.random.default_rng(0), {}
    for symbol in sorted({*symbols, *condition.free_symbols}, key=str):
        edges = sorted({0.0, 1.0, *map(float, boundaries([condition], symbol))})
        draws = generator.random((3, _SCATTERED))
        signs, near = np.where(draws[0] < 0.75, 1, -1), generator.choice(edges, _SCATTERED)
        low, high = generator.choice(list(pairwise(edges)), _SCATTERED).T
        kinds = [
            low + (high - low) * draws[1],
            near + signs * 10 ** (2 * draws[1] - 1),
            near + signs * 10 ** (8 * draws[1] - 3),
            near if ties else draws[1],
        ]
        points[symbol] = np.choose(np.digitize(draws[2], [0.3, 0.7, 0.85]), kinds)
    return among(points, values(condition, points))


def among(points: Points, chosen: Any) -> Points:
    """Return some of the points."""
    return {symbol: column[chosen] for symbol, column in points.items()}


def _value(node: Basic, points: Points) -> Any:
    if node.is_Symbol:
        return points[node]
    if node is sympy.true or node is sympy.false:
        return np.bool_(bool(node))
    if (number := _number(node)) is not None:
        return number
    if isinstance(node, sympy.Integral):
        return _integral(node, points)
    if isinstance(node, sympy.Piecewise):
        found: Any = np.float64(np.nan)
        for branch, condition in reversed(node.args):
            found = np.where(_value(condition, points), _value(branch, points), found)[()]
        return found
    parts = [_value(part, points) for part in node.args]
    if node.is_Relational:
        gap = np.where(np.isclose(parts[0], parts[1], _TIE, _TIE), 0, parts[0] - parts[1])
        return COMPARISONS[node.rel_op](gap, 0) & ~np.isnan(gap)
    return (getattr(node, "_imp_", None) or _OPERATIONS[node.func])(*parts)


@lru_cache(maxsize=4096)
def _number(node: Basic) -> np.float64 | None:
    """Return the value of a constant, NaN if it is not real, and None for any other formula."""
    if not (isinstance(node, Expr) and node.is_number) or node.has(sympy.Integral):
        return None
    number = complex(node)
    return np.float64(number.real if abs(number.imag) <= _TIE * abs(number) else np.nan)


def _integral(node: Expr, points: Points) -> Floats:
    """Integrate in the logarithm of the distance to each end, and as a power right next to it."""
    ((variable, low, high),) = node.limits
    distances, weights = _quadrature(fine=all(column.size == 1 for column in points.values()))
    shares = np.array([distances, 1 - distances])
    if high.is_finite:
        places, slopes = float(high - low) * shares, np.asarray(float(high - low))
    else:
        places, slopes = shares / shares[::-1], shares[::-1] ** -2
    widened = {name: column[..., None, None] for name, column in points.items()}
    heights = _value(node.function, {**widened, variable: float(low) + places}) * slopes * distances
    heights = np.where(np.isnan(heights), 0, heights)
    power = np.log(heights[..., 1] / heights[..., 0]).clip(min=0)
    ends = np.where(heights[..., 0] == 0, 0, heights[..., 0] / power)
    return np.asarray((heights[..., 2:] @ weights + ends).sum(-1))


@lru_cache(maxsize=2)
def _quadrature(fine: bool) -> tuple[Floats, Floats]:
    """Return two distances next to an end and then the nodes, and the weights of those nodes.

    A single point can afford the `fine` panels that resolve a kink.
    """
    nodes, weights = np.polynomial.legendre.leggauss(8)
    edges = np.geomspace(_NEAREST, 0.5, _PANELS + 1)
    if fine:
        edges = np.union1d(edges, np.linspace(0, 0.5, _FINE_PANELS)[1:])
    halves = np.diff(np.log(edges))[:, None] / 2
    inner = (edges[:-1, None] * np.exp(halves * (nodes + 1))).ravel()
    return np.r_[_NEAREST, np.e * _NEAREST, inner], (halves * weights).ravel()
