"""A derivation's exponents as functions of its parameters: their roots and their plots."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import sympy
from sympy import Expr, Symbol

from continuum.derivation.search import FARTHEST, SCANNED, exponent_at, search
from continuum.model import evaluate
from continuum.model.expressions import Quantity
from continuum.model.model import parameter_value
from continuum.support.arguments import one_of
from continuum.support.errors import ModelError, Unsupported
from continuum.symbolic.derivation.step import where
from continuum.symbolic.stationary.ranges import boundaries

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from continuum.derivation.result import Derivation

# Radicals would write some real roots with complex numbers.
_AS_REAL_ROOTS = {"cubics": False, "quartics": False}
_PLOTTED_VALUES = np.linspace(-5, 5, 501)


def solve(d: "Derivation", target: Mapping[str, Quantity]) -> list[dict[str, Expr]]:
    """Return the values of the free parameter that give an exponent."""
    if len(target) != 1:
        raise ModelError("solve takes one exponent, such as gamma=5/2 or beta=0.6")
    ((name, given),) = target.items()
    parameter = _parameter(d, one_of("exponent", name, d.conditions), "solve for")
    exponent, wanted = getattr(d, name), parameter_value(name, given)
    if _has_closed_form(d, name):
        roots = [
            root
            for root in sympy.solve(exponent - wanted, parameter, **_AS_REAL_ROOTS)
            if root.is_real is not False
            and d.conditions[name].subs(parameter, root) is not sympy.false
        ]
        reason = f": {name} = {exponent} holds {where(d.conditions[name])}"
    elif wanted.is_number:
        conditions = [d.conditions[name], *(when for _, when in d.regimes)]
        edges = map(float, boundaries(conditions, parameter))
        roots = [
            sympy.S(root) if isinstance(root, int) else sympy.Float(root, 8)
            for root in search(d.model, name, float(wanted), edges)
        ]
        reason = f", in a search from {-FARTHEST:,} to {FARTHEST:,}"
    else:
        raise Unsupported(f"{name} has no closed form in {parameter}; give {name} a number")
    if not roots:
        raise ModelError(f"no {parameter} gives {name} = {wanted}{reason}")
    return [{parameter.name: root} for root in roots]


def _parameter(d: "Derivation", name: str, purpose: str) -> Symbol:
    """Return the one free parameter on which an exponent may depend."""
    parameters = d.model.parameters
    if len(parameters) != 1:
        free = ", ".join(parameters) or "none"
        raise ModelError(f"to {purpose} a parameter, leave exactly one free; free now: {free}")
    if getattr(d, name) is None:
        raise ModelError(f"this model has no {name}: its tail is {d.tail or 'no power law'}")
    return Symbol(parameters[0])


def _has_closed_form(d: "Derivation", name: str) -> bool:
    """Whether an exponent is a rational function of the parameter, with no unknown."""
    exponent, parameters = getattr(d, name), set(map(Symbol, d.model.parameters))
    known = exponent.free_symbols == parameters >= d.conditions[name].free_symbols
    return bool(known and not exponent.has(sympy.Piecewise) and exponent.is_rational_function())


def draw(d: "Derivation", ax: "Axes") -> None:
    """Draw the exponents against the free parameter, or the mean degree against s/t."""
    if d.model.parameters:
        for name in ("beta", "gamma")[: 1 + (d.gamma is not None)]:
            _draw_exponent(d, ax, name)
    elif d.beta.is_number:
        ratios = np.geomspace(1e-3, 1)
        ax.loglog(ratios, ratios ** -float(d.beta), label=f"β = {float(d.beta):.4g}")
        ax.set(xlabel="$s/t$", ylabel=r"$(s/t)^{-\beta}$")
    else:
        raise Unsupported(f"β = {d.beta} holds an unknown; plot integrate(model, t) instead")
    ax.legend()


def _draw_exponent(d: "Derivation", ax: "Axes", name: str) -> None:
    parameter = _parameter(d, name, "plot against")
    if _has_closed_form(d, name):
        points, style = _PLOTTED_VALUES, "-"
        holds = sympy.lambdify([parameter], d.conditions[name], dummify=True)
        values = evaluate(getattr(d, name), **{parameter.name: points})
        values = np.where(holds(points), values, np.nan)
    else:  # unjoined, since the exponent may jump between them
        points, style = np.array([x for x in SCANNED if abs(x) <= _PLOTTED_VALUES[-1]]), "o"
        values = np.array([exponent_at(d.model, name, x) for x in points])
    ax.plot(points, np.where(np.abs(values) < 10, values, np.nan), style, label=f"$\\{name}$")
    ax.set(xlabel=parameter.name, ylabel="exponent")
