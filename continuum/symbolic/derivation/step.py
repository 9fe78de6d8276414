"""One step of a derivation, and the script that numbers the steps and defines their symbols."""

import re
import textwrap
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import sympy
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from continuum.support.errors import SolverError
from continuum.support.results import TEXT_WIDTH
from continuum.symbolic.algebra import is_zero
from continuum.symbolic.derivation.latex import LINE, as_latex, width
from continuum.symbolic.derivation.printing import as_text
from continuum.symbolic.derivation.prose import Reference, joined, rows, say
from continuum.symbolic.notation import Notation

# A constant of more operations gets a name of its own.
MAX_INLINED = 14


@dataclass(frozen=True, repr=False)
class Step:
    """A named equation, and how it follows from those before it.

    Attributes
    ----------
    name : str
    equation : SymPy relation
    reason : str
        The sentences that lead to it.
    label : str
        Its number in this derivation, as `Derivation.step` takes it.
    number : int or None
        The paper's number, if the paper has this equation.
    condition : SymPy condition
        The parameters for which it holds, where the step narrows them.
    proved : bool
        Whether it is a solution that was substituted into the equations before it.
    proportional : bool
        Whether its sides are equal only up to a constant factor, and for large arguments.
    """

    name: str
    equation: Basic
    reason: str
    label: str
    number: int | None = None
    condition: Basic = sympy.true
    proved: bool = False
    proportional: bool = False
    section: str = ""
    key: str = ""

    @property
    def reference(self) -> Reference:
        return Reference(f"Eq. {self.number}" if self.number else f"({self.label})", self.key)

    @property
    def title(self) -> str:
        """The name and the number."""
        label = f"Eq. {self.number}" if self.number else self.label
        return f"{self.name[:1].upper()}{self.name[1:]} ({label})"

    def latex(self, end: str = "") -> str:
        """Return the equation, its condition and a mark at the `end`, for math mode."""
        formula = as_latex.equation(self.equation.lhs, self._sign, self.equation.rhs)
        return _with_condition(formula, self.condition, end)

    def to_dict(self) -> dict[str, Any]:
        """Return the step as plain data."""
        return {
            "name": self.name,
            "label": self.label,
            "number": self.number,
            "reason": str(self.reason),
            "equation": f"{self.equation.lhs} {self._sign[0]} {self.equation.rhs}",
            "latex": self.latex(),
            "condition": condition_text(self.condition),
            "proved": self.proved,
        }

    def __repr__(self) -> str:
        formula = as_text.equation(self.equation.lhs, self._sign, self.equation.rhs)
        formula += "" if self.condition is sympy.true else f",   {where(self.condition)}"
        return f"{wrapped(f'{self.title}. {self.reason}')}\n\n{wrapped(_glued(formula), 4, 8)}"

    def _repr_latex_(self) -> str:
        return in_rows(self.rows())

    def rows(self) -> list[str]:
        """Return the step as lines for math mode."""
        return [*rows(say("{}. {}", self.title, self.reason)), rf"\qquad {self.latex()}"]

    @property
    def _sign(self) -> str:
        return "∝" if self.proportional else str(self.equation.rel_op)


@dataclass
class Script:
    """The steps so far. `meanings` holds a sentence for each symbol that is not yet defined."""

    notation: Notation
    of_the_paper: bool = False
    section: str = "The steps"
    steps: list[Step] = field(default_factory=list)
    meanings: dict[Any, str] = field(default_factory=dict)
    _defined: set[Any] = field(default_factory=set)
    _names: dict[Expr, Symbol] = field(default_factory=dict)

    def define(self, meanings: Mapping[Any, str]) -> None:
        """Keep a sentence for each symbol or function, for the first step that uses it."""
        self.meanings |= {x: text for x, text in meanings.items() if x not in self._defined}

    def add(
        self,
        name: str,
        left: Expr,
        right: Expr,
        reason: str,
        number: int | None = None,
        *,
        relation: type[Basic] = sympy.Eq,
        condition: Basic = sympy.true,
        proved: bool = False,
        proportional: bool = False,
    ) -> Step:
        """Append an equation. `number` counts only if the model is one of the paper's."""
        equation = relation(left, right, evaluate=False)
        formulas = [equation, condition]
        formulas += [x for x in getattr(reason, "parts", ()) if isinstance(x, Basic)]
        used = {
            x
            for y in formulas
            for x in (*y.atoms(Symbol), *(z.func for z in y.atoms(sympy.Function)))
        }
        new = [x for x in self.meanings if x in used]
        sentences = dict.fromkeys(self.meanings[x] for x in new)
        self._defined |= {x for x, text in self.meanings.items() if text in sentences}
        self.meanings = {x: text for x, text in self.meanings.items() if x not in self._defined}
        number = number if self.of_the_paper else None
        own = sum(step.number is None for step in self.steps) + 1
        key = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
        repeats = sum(re.sub(r":\d+$", "", step.key) == key for step in self.steps)
        step = Step(
            name,
            equation,
            joined([*sentences, reason]),
            label=str(number or (f"A{own}" if self.of_the_paper else own)),
            number=number,
            section=self.section,
            key=f"{key}:{repeats + 1}" if repeats else key,
            condition=condition,
            proved=proved,
            proportional=proportional,
        )
        self.steps.append(step)
        return step

    def named(
        self, value: Expr, *names: str, reason: str = "For short, write", name: str = "abbreviation"
    ) -> Symbol:
        """Return a symbol for a constant, and define it in a step if it is new."""
        if value not in self._names:
            used = {x for step in self.steps for x in step.equation.atoms(Symbol)}
            choices = (*names, *(f"{names[0].split('_')[0]}_{n}" for n in range(1, 99)))
            self._names[value] = next(x for x in map(self.notation, choices) if x not in used)
            self.meanings.pop(self._names[value], None)
            self.add(name, self._names[value], value, reason)
        return self._names[value]

    def shortened(self, formula: Expr, variables: Collection[Symbol]) -> Expr:
        """Return a formula with names for its long constants, and for those that have one."""
        if not formula.has(*variables, AppliedUndef):
            if formula in self._names or sympy.count_ops(formula) <= MAX_INLINED:
                return self._names.get(formula, formula)
            sign = -1 if -formula in self._names or formula.could_extract_minus_sign() else 1
            return sign * self.named(sign * formula, "A_1")
        if formula.is_Mul:
            constant, rest = formula.as_independent(*variables, AppliedUndef, as_Add=False)
            parts = [constant, *sympy.Mul.make_args(rest)]
            return sympy.Mul(*(self.shortened(part, variables) for part in parts))
        if formula.is_Atom or isinstance(formula, sympy.Integral | AppliedUndef):
            return formula
        return formula.func(*(self.shortened(part, variables) for part in formula.args))


def prove(name: str, residual: Expr) -> None:
    """Raise unless the residual that a solution leaves in its equation is zero."""
    if not is_zero(residual):
        raise SolverError(f"the solution does not satisfy the {name}: it leaves {residual}")


def condition_text(condition: Basic) -> str:
    """Return a condition as one would write it."""
    return as_text(condition)


def where(condition: Basic) -> str:
    """Return the range in which something holds, as the end of a sentence."""
    return "always" if condition is sympy.true else f"for {condition_text(condition)}"


def _with_condition(formula: str, condition: Basic, end: str) -> str:
    """Return the LaTeX of a formula with its condition beside it, or below."""
    if condition is sympy.true:
        return _ended(formula, end)
    limits = _ended(as_latex(condition), end)
    if width(formula) + width(limits) + 6 <= LINE:
        return rf"{formula}, \qquad {limits}"
    return rf"\begin{{gathered}}{_ended(formula, ',')} \\ {limits}\end{{gathered}}"


def _ended(formula: str, mark: str) -> str:
    """Return a formula with a mark on its last line."""
    return re.sub(r"((\\end\{\w+\})*)$", lambda closing: mark + closing[1], formula, count=1)


def in_rows(lines: list[str]) -> str:
    """Return lines of math mode as one display, for a notebook."""
    return "$$\\begin{aligned}\n&" + " \\\\\n&".join(lines) + "\n\\end{aligned}$$"


def _glued(formula: str) -> str:
    """Return a formula that breaks only before a condition or a sign outside all brackets."""
    pieces, depth = [""], 0
    for word in formula.split(" "):
        if depth == 0 and word in ("+", "−", "for"):
            pieces.append("")
        pieces[-1] += f"{word} "
        depth += sum(map(word.count, "([{")) - sum(map(word.count, ")]}"))
    fits = TEXT_WIDTH - 8
    return " ".join(x[:-1].replace(" ", "\0") if len(x) < fits else x[:-1] for x in pieces)


def wrapped(text: str, first: int = 0, later: int = 0) -> str:
    """Return a paragraph in lines that fit a terminal."""
    indents = {"initial_indent": " " * first, "subsequent_indent": " " * later}
    options: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False, **indents}
    return textwrap.fill(text.replace("Eq. ", "Eq.\0"), TEXT_WIDTH, **options).replace("\0", " ")
