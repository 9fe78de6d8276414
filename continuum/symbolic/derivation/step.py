"""One step of a derivation, and how it is written."""

from dataclasses import dataclass
from typing import Any

import sympy
from sympy import Basic, Expr

from continuum.support.errors import SolverError
from continuum.support.results import TEXT_WIDTH
from continuum.symbolic.algebra import is_zero
from continuum.symbolic.derivation.latex import latex_equation, latex_text


@dataclass(frozen=True, repr=False)
class Step:
    """A named equation.

    Attributes
    ----------
    name : str
    equation : SymPy relation
    number : int or None
        The paper's number for it, if the model is one of the paper's.
    condition : SymPy condition
        The parameters for which it holds, where the step narrows them.
    proved : bool
        Whether it is a solution that was substituted into the equations before it.
    """

    name: str
    equation: Basic
    number: int | None = None
    condition: Basic = sympy.true
    proved: bool = False

    @property
    def title(self) -> str:
        """The name, with the paper's number and the proof."""
        number = "" if self.number is None else f" (Eq. {self.number})"
        proof = ", proved by substitution" if self.proved else ""
        return f"{self.name[:1].upper()}{self.name[1:]}{number}{proof}"

    def latex(self) -> str:
        """Return the equation and its condition, for math mode."""
        return latex_equation(self.equation, self.condition)

    def to_dict(self) -> dict[str, Any]:
        """Return the step as plain data."""
        return {
            "name": self.name,
            "number": self.number,
            "equation": f"{self.equation.lhs} {self.equation.rel_op[0]} {self.equation.rhs}",
            "latex": self.latex(),
            "condition": condition_text(self.condition),
            "proved": self.proved,
        }

    def __repr__(self) -> str:
        limits = "" if self.condition is sympy.true else f", for {condition_text(self.condition)}"
        lines = _drawn(self.equation)
        if max(map(len, lines)) > TEXT_WIDTH and self.equation.rhs.is_Add:
            first, *others = self.equation.rhs.as_ordered_terms()
            lines = _drawn(equation(self.equation.lhs, first))
            for term in others:
                continued = sympy.Add(sympy.Symbol("…"), term, evaluate=False)
                lines += ["", *(f"    {line}" for line in _drawn(continued, order="none"))]
        return "\n".join([f"{self.title}{limits}:", "", *(f"    {x}".rstrip() for x in lines)])

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {latex_text(self.title + ': ')} {self.latex()}$"


def equation(left: Expr, right: Expr) -> Basic:
    """Return an equation that SymPy does not try to decide."""
    return sympy.Eq(left, right, evaluate=False)


def _drawn(expression: Basic, order: str | None = None) -> list[str]:
    drawing: str = sympy.pretty(expression, use_unicode=True, wrap_line=False, order=order)
    return drawing.splitlines()


def prove(name: str, residual: Expr) -> None:
    """Raise unless the residual that a solution leaves in its equation is zero."""
    if not is_zero(residual):
        raise SolverError(f"the solution does not satisfy the {name}: it leaves {residual}")


def condition_text(condition: Basic) -> str:
    """Return a condition as one would write it."""
    if isinstance(condition, sympy.And | sympy.Or):
        word = " and " if isinstance(condition, sympy.And) else " or "
        texts = [condition_text(part) for part in condition.args]
        return word.join(f"({text})" if " or " in text else text for text in texts)
    if condition.is_Relational:
        sign = {"==": "=", "!=": "≠", ">=": "≥", "<=": "≤"}.get(condition.rel_op, condition.rel_op)
        return f"{condition.lhs} {sign} {condition.rhs}"
    return "always" if condition is sympy.true else "never"


def where(condition: Basic) -> str:
    """Return the range in which something holds, as the end of a sentence."""
    return "always" if condition is sympy.true else f"for {condition_text(condition)}"
