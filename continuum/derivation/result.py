"""A finished derivation: its exponents, its steps, and the ways to show them."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import sympy
from sympy import Basic, Expr

from continuum.derivation import diagrams, inversion, phases, tails
from continuum.model import Model
from continuum.model.expressions import Quantity
from continuum.support.results import Result, Table
from continuum.symbolic.derivation.latex import latex_phrase, latex_text
from continuum.symbolic.derivation.step import Step, condition_text, where

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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

    @cached_property
    def asymptote(self) -> Expr | None:
        """P(k) at large `Symbol("k")`, up to a constant factor; None where it is not known.

        Across several regimes it is a `Piecewise`.

        >>> from continuum import derive, models
        >>> derive(models.decaying(c=-0.5)).asymptote
        exp(-2*sqrt(k))/k**(3/4)
        """
        return tails.asymptote(self)

    @cached_property
    def boundaries(self) -> tuple[phases.Boundary, ...]:
        """The equations in the parameters at which the tail changes its kind.

        >>> from continuum import derive, models
        >>> derive(models.decaying()).boundaries
        (c = -1/2: exponential | stretched exponential | power law,)
        """
        return phases.boundaries(self)

    def solve(self, *, for_: str | None = None, **target: Quantity) -> list[dict[str, Expr]]:
        """Return the values of a parameter that give an exponent, in terms of any others.

        `for_` names the parameter where several are free.

        >>> from continuum import derive, models
        >>> derive(models.developing()).solve(gamma="5/2")
        [{'c': 1/2}]
        >>> derive(models.decaying(m="m")).solve(beta=0, for_="c")
        [{'c': -m/2}]
        """
        return inversion.solve(self, for_, target)

    def plot(self, ax: "Axes | None" = None, **ranges: Quantity | tuple[float, float]) -> "Axes":
        """Draw the exponents against one free parameter, or the phase diagram of two.

        A keyword gives a parameter its range, as `r=(0, 1)`, or one value. The first is horizontal.
        """
        return diagrams.plot(self, ax, ranges)

    def latex(self) -> str:
        """Return the steps as LaTeX for the body of a document that loads amsmath."""
        blocks = [
            f"\\noindent ${latex_text(step.title + ':')}$\n"
            f"\\begin{{equation*}}\n{step.latex()}\n\\end{{equation*}}"
            for step in self.steps
        ]
        return "\n".join(["% needs \\usepackage{amsmath}", *blocks]) + "\n"

    @property
    def _tails(self) -> tuple[tuple[str, Basic], ...]:
        return self.regimes or ((str(self.tail), sympy.true),)

    def _sections(self) -> list[str | Table]:
        rows = [
            (
                symbol,
                _with_decimal(value),
                where(self.conditions[name]) if value is not None else "",
            )
            for name, symbol, value in (("beta", "β", self.beta), ("gamma", "γ", self.gamma))
        ]
        rows += [("tail", tail, where(condition)) for tail, condition in self._tails]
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
        self.plot(ax)

    def _repr_html_(self) -> None:
        """Leave the display to `_repr_latex_`, because not every notebook typesets HTML."""

    def _repr_latex_(self) -> str:
        rows = [rf"&{latex_text(step.title + ':')} \\ &\quad {step.latex()}" for step in self.steps]
        rows += ["&" + latex_phrase(f"Tail: {tail}", condition) for tail, condition in self._tails]
        rows += [f"&{latex_text(line)}" for note in self.notes for line in textwrap.wrap(note, 80)]
        return "$$\\begin{aligned}\n" + " \\\\[1ex]\n".join(rows) + "\n\\end{aligned}$$"


def _with_decimal(value: Expr | None) -> str:
    if value is None:
        return "none"
    if value.is_Float:
        return f"{float(value):.10g}"
    return (
        f"{value} = {float(value):.6g}" if value.is_number and not value.is_Integer else str(value)
    )
