"""A finished derivation: its exponents, its steps, and the ways to show them."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import sympy
from sympy import Basic, Expr, Symbol

from continuum.derivation.search import FARTHEST, SCANNED, exponent_at, search
from continuum.model import Model, evaluate
from continuum.model.expressions import Quantity
from continuum.model.model import parameter_value
from continuum.support.arguments import one_of
from continuum.support.errors import ModelError, Unsupported
from continuum.support.results import Result, Table
from continuum.symbolic.derivation.latex import latex_phrase, latex_text
from continuum.symbolic.derivation.step import Step, condition_text
from continuum.symbolic.stationary.ranges import boundaries

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Radicals would write some real roots with complex numbers.
_AS_REAL_ROOTS = {"cubics": False, "quartics": False}
_PLOTTED_VALUES = np.linspace(-5, 5, 501)


@dataclass(frozen=True, eq=False, repr=False)
class Derivation(Result):
    """What `derive` found.

    Attributes
    ----------
    beta : SymPy expression
        The exponent of k(s,t) ∝ (s/t)^−β for the oldest sites.
    gamma : SymPy expression or None
        The exponent of P(k) ∝ k^−γ, or None where there is no power law.
    tail : str or None
        The kind of tail of P(k), or None while that depends on a symbolic parameter.
    regimes : tuple of (str, SymPy condition)
        Each kind of tail, with the parameters that give it.
    conditions : mapping
        The parameters for which `"beta"` and `"gamma"` hold, as SymPy conditions.
    steps : tuple of Step
    notes : tuple of str
    """

    model: Model
    beta: Expr
    gamma: Expr | None
    tail: str | None
    regimes: tuple[tuple[str, Basic], ...]
    conditions: Mapping[str, Basic]
    steps: tuple[Step, ...]
    notes: tuple[str, ...]

    def solve(self, **target: Quantity) -> list[dict[str, Expr]]:
        """Return the values of the model's one free parameter that give an exponent.

        >>> from continuum import derive, models
        >>> derive(models.developing()).solve(gamma="5/2")
        [{'c': 1/2}]
        """
        if len(target) != 1:
            raise ModelError("solve takes one exponent, such as gamma=5/2 or beta=0.6")
        ((name, given),) = target.items()
        parameter = self._parameter(one_of("exponent", name, self.conditions), "solve for")
        exponent, wanted = getattr(self, name), parameter_value(name, given)
        if self._has_closed_form(name):
            roots = [
                root
                for root in sympy.solve(exponent - wanted, parameter, **_AS_REAL_ROOTS)
                if root.is_real is not False
                and self.conditions[name].subs(parameter, root) is not sympy.false
            ]
            reason = f": {name} = {exponent} holds {_where(self.conditions[name])}"
        elif wanted.is_number:
            conditions = [self.conditions[name], *(when for _, when in self.regimes)]
            edges = map(float, boundaries(conditions, parameter))
            roots = [
                sympy.S(root) if isinstance(root, int) else sympy.Float(root, 8)
                for root in search(self.model, name, float(wanted), edges)
            ]
            reason = f", in a search from {-FARTHEST:,} to {FARTHEST:,}"
        else:
            raise Unsupported(f"{name} has no closed form in {parameter}; give {name} a number")
        if not roots:
            raise ModelError(f"no {parameter} gives {name} = {wanted}{reason}")
        return [{parameter.name: root} for root in roots]

    def latex(self) -> str:
        """Return the steps as LaTeX for the body of a document that loads amsmath."""
        blocks = [
            f"\\noindent ${latex_text(step.title + ':')}$\n"
            f"\\begin{{equation*}}\n{step.latex()}\n\\end{{equation*}}"
            for step in self.steps
        ]
        return "\n".join(["% needs \\usepackage{amsmath}", *blocks]) + "\n"

    def _parameter(self, name: str, purpose: str) -> Symbol:
        """Return the one free parameter on which an exponent may depend."""
        parameters = self.model.parameters
        if len(parameters) != 1:
            free = ", ".join(parameters) or "none"
            raise ModelError(f"to {purpose} a parameter, leave exactly one free; free now: {free}")
        if getattr(self, name) is None:
            raise ModelError(f"this model has no {name}: its tail is {self.tail or 'no power law'}")
        return Symbol(parameters[0])

    def _has_closed_form(self, name: str) -> bool:
        """Whether an exponent is a rational function of the parameter, with no unknown."""
        exponent, parameters = getattr(self, name), set(map(Symbol, self.model.parameters))
        known = exponent.free_symbols == parameters >= self.conditions[name].free_symbols
        return bool(known and not exponent.has(sympy.Piecewise) and exponent.is_rational_function())

    @property
    def _tails(self) -> tuple[tuple[str, Basic], ...]:
        return self.regimes or ((str(self.tail), sympy.true),)

    def _sections(self) -> list[str | Table]:
        rows = [
            (
                symbol,
                _with_decimal(value),
                _where(self.conditions[name]) if value is not None else "",
            )
            for name, symbol, value in (("beta", "β", self.beta), ("gamma", "γ", self.gamma))
        ]
        rows += [("tail", tail, _where(condition)) for tail, condition in self._tails]
        if not self.model.parameters:
            rows = [(label, value, "") for label, value, _ in rows]
        return [f"Derivation for {self.model}", *map(repr, self.steps), Table(rows), *self.notes]

    def _data(self) -> Mapping[str, object]:
        exponents = {"beta": self.beta, "gamma": self.gamma}
        return {
            "model": self.model,
            **exponents,
            "values": {
                name: float(value) if value is not None and value.is_number else None
                for name, value in exponents.items()
            },
            "tail": self.tail,
            "regimes": [{"tail": tail, "condition": condition_text(c)} for tail, c in self.regimes],
            "conditions": {name: condition_text(c) for name, c in self.conditions.items()},
            "steps": self.steps,
            "notes": self.notes,
        }

    def _draw(self, ax: "Axes") -> None:
        if self.model.parameters:
            for name in ("beta", "gamma")[: 1 + (self.gamma is not None)]:
                self._draw_exponent(ax, name)
        elif self.beta.is_number:
            ratios = np.geomspace(1e-3, 1)
            ax.loglog(ratios, ratios ** -float(self.beta), label=f"β = {float(self.beta):.4g}")
            ax.set(xlabel="$s/t$", ylabel=r"$(s/t)^{-\beta}$")
        else:
            raise Unsupported(f"β = {self.beta} holds an unknown; plot integrate(model, t) instead")
        ax.legend()

    def _draw_exponent(self, ax: "Axes", name: str) -> None:
        parameter = self._parameter(name, "plot against")
        if self._has_closed_form(name):
            points, style = _PLOTTED_VALUES, "-"
            holds = sympy.lambdify([parameter], self.conditions[name], dummify=True)
            values = evaluate(getattr(self, name), **{parameter.name: points})
            values = np.where(holds(points), values, np.nan)
        else:  # unjoined, since the exponent may jump between them
            points, style = np.array([x for x in SCANNED if abs(x) <= _PLOTTED_VALUES[-1]]), "o"
            values = np.array([exponent_at(self.model, name, x) for x in points])
        ax.plot(points, np.where(np.abs(values) < 10, values, np.nan), style, label=f"$\\{name}$")
        ax.set(xlabel=parameter.name, ylabel="exponent")

    def _repr_html_(self) -> None:
        """Leave the display to `_repr_latex_`, because not every notebook typesets HTML."""

    def _repr_latex_(self) -> str:
        rows = [rf"&{latex_text(step.title + ':')} \\ &\quad {step.latex()}" for step in self.steps]
        rows += ["&" + latex_phrase(f"Tail: {tail}", condition) for tail, condition in self._tails]
        rows += [f"&{latex_text(line)}" for note in self.notes for line in textwrap.wrap(note, 80)]
        return "$$\\begin{aligned}\n" + " \\\\[1ex]\n".join(rows) + "\n\\end{aligned}$$"


def _where(condition: Basic) -> str:
    return "always" if condition is sympy.true else f"for {condition_text(condition)}"


def _with_decimal(value: Expr | None) -> str:
    if value is None:
        return "none"
    if value.is_Float:
        return f"{float(value):.10g}"
    return (
        f"{value} = {float(value):.6g}" if value.is_number and not value.is_Integer else str(value)
    )
