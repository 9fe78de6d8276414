"""A derivation as a whole, with the result first: for a terminal, a notebook and a document."""

import zlib
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TYPE_CHECKING

import sympy
from sympy import Basic, Expr, Symbol

from continuum.derivation import tails
from continuum.model import FITNESS, K, S, T
from continuum.support.results import Table
from continuum.symbolic.derivation.conditions import cases
from continuum.symbolic.derivation.exponent_steps import PMF, ExponentNames
from continuum.symbolic.derivation.printing import as_text, whole_part_first
from continuum.symbolic.derivation.prose import joined, listed, paragraph, rows, say
from continuum.symbolic.derivation.step import in_rows, where, wrapped
from continuum.symbolic.notation import Notation

if TYPE_CHECKING:
    from continuum.derivation.result import Derivation

# In characters: a longer solution or exponent is left to its step.
_SHORT = 60
_PAPER = "Dorogovtsev and Mendes, Europhys. Lett. 52, 33 (2000)"


@dataclass(frozen=True)
class Finding:
    """One line of the result."""

    statement: str
    condition: Basic = sympy.true


def sections(d: "Derivation") -> list[str | Table]:
    """Return the title, the result, the notes and the steps, for a terminal."""
    result = [
        (x.statement, "" if x.condition is sympy.true else where(x.condition)) for x in _findings(d)
    ]
    parts: list[str | Table] = [
        _title(d),
        *([Table(result)] if result else []),
        *map(wrapped, d.notes),
    ]
    if any(step.number for step in d.steps):
        parts.append(wrapped(f"A number after Eq. is that of {_PAPER}."))
    for section, steps in groupby(d.steps, key=lambda step: step.section):
        parts += [
            f"{section or 'The steps'}\n{'─' * len(section or 'The steps')}",
            *map(repr, steps),
        ]
    return parts


def notebook(d: "Derivation") -> str:
    """Return the derivation as one display of math mode."""
    lines = [line for text in (*map(_sentence, _findings(d)), *d.notes) for line in rows(text)]
    return in_rows([*lines, *(line for step in d.steps for line in ["", *step.rows()])])


def document(d: "Derivation") -> str:
    """Return the derivation for the body of a LaTeX document."""
    # Two derivations in one document must not share their labels.
    prefix = f"eq:{zlib.crc32(repr((d.model, d.of)).encode()) & 0xFFFF:04x}:"
    blocks = [r"% needs \usepackage{amsmath}"]
    for section, group in groupby(d.steps, key=lambda step: step.section):
        blocks += ["", rf"\paragraph{{{section or 'Derivation'}.}}"]
        for step in group:
            blocks += [paragraph(step.reason, prefix)]
            blocks += [
                r"\begin{equation}",
                f"{step.latex(end='.')}",
                rf"\label{{{prefix}{step.key}}}",
                r"\end{equation}",
            ]
    items = [rf"\item {paragraph(_sentence(x), prefix)}" for x in _findings(d)]
    blocks += ["", r"\paragraph{Result.}"]
    blocks += (
        ["In summary:", r"\begin{itemize}\raggedright", *items, r"\end{itemize}"] if items else []
    )
    blocks += [paragraph(note, prefix) for note in d.notes]
    if pairs := [rf"\eqref{{{prefix}{x.key}}}~is~{x.number}" for x in d.steps if x.number]:
        blocks += ["", f"In the numbering of {_PAPER}, {', '.join(pairs)}."]
    return "\n".join([*blocks[:1], r"\begin{sloppypar}", *blocks[1:], r"\end{sloppypar}"]) + "\n"


def _title(d: "Derivation") -> str:
    field = "" if d.of == "k" and not getattr(d.model, "directed", False) else f" of {d.of}"
    return f"Derivation{field} for {d.model}"


def _sentence(finding: Finding) -> str:
    limits = "" if finding.condition is sympy.true else say(", for {}", finding.condition)
    return say("{}{}.", finding.statement, limits)


def _findings(d: "Derivation") -> list[Finding]:
    names = ExponentNames.of(d.of, Notation([*d.model.parameters, *getattr(d.model, "fields", ())]))
    found = _exponent(d, names.beta, d.beta, d.conditions["beta"])
    if d.stationary is False:
        found += _exponent(d, names.beta_t, d.beta_t, d.conditions["beta"])
    found += _exponent(d, names.gamma, d.gamma, d.conditions["gamma"])
    if d.crossover is not None:
        later = [
            sympy.Eq(x, y, evaluate=False)
            for x, y in ((names.beta, d.crossover.beta), (names.gamma, d.crossover.gamma))
            if y is not None
        ]
        found.append(
            Finding(
                say("{} for the sites born long after {}", listed(later), d.crossover.s),
                d.conditions["beta"],
            )
        )
    solutions = [
        x
        for x in d.steps
        if x.name.endswith(("solution", "solutions")) and x.equation.lhs.func.name == d.of
    ]
    if d.k is not None:
        field = sympy.Function(d.of)(S, T)
        value = solutions[0].equation.rhs if solutions else d.k
        plain = value.free_symbols <= {S, T, FITNESS, names.beta, *map(Symbol, d.model.parameters)}
        value = value if plain else d.k
        if len(as_text(value)) <= _SHORT or not solutions:
            found.append(Finding(say("{}", sympy.Eq(field, value, evaluate=False))))
        else:
            found.append(Finding(say("{} is given by {}", field, solutions[0])))
    regimes = d.regimes or (((d.tail, sympy.true),) if d.tail else ())
    found += [Finding(say("Tail of P(k): {}", tail), when) for tail, when in regimes]
    found += [
        Finding(say("At large k, {} is in proportion to {}", PMF(K), form), when)
        for form, when in tails.cases(d)
        if not (form.is_Pow and form.base == K)
    ]
    # A long list of conditions that all lines share stands once.
    lists = [set(sympy.And.make_args(x.condition)) for x in found if x.condition != sympy.true]
    shared = set.intersection(*lists) if len(lists) > 1 else set()
    if len(sympy.And(*shared).free_symbols) < 2:
        return found
    own = [
        replace(x, condition=sympy.And(*set(sympy.And.make_args(x.condition)) - shared))
        for x in found
    ]
    return [*own, Finding(say("All of this holds"), sympy.And(*shared))]


def _exponent(d: "Derivation", name: Symbol, value: Expr | None, valid: Basic) -> list[Finding]:
    """Return an exponent in each of its cases, with the equations that fix its unknowns."""
    found = []
    for formula, condition in cases(value, valid):
        unknowns = sorted(formula.free_symbols - set(map(Symbol, d.model.parameters)), key=str)
        fixing = {
            x: step
            for x in unknowns
            for step in d.steps
            if "consistency" in step.name and step.equation.has(x)
        }
        shown = whole_part_first(formula) if name.name.startswith("gamma") else formula
        statement = say("{}", sympy.Eq(name, shown, evaluate=False))
        if (
            formula.is_number
            and not formula.is_Float
            and not formula.is_Integer
            and not (formula.is_Rational and formula.q <= 2)
        ):
            statement = (
                joined([statement, f"= {float(formula):.6g}"])
                if as_text(shown) != f"{float(formula):.6g}"
                else statement
            )
        if formula == name and fixing:
            statement = say("{} is the root of {}", name, fixing[name])
        elif fixing:
            statement = say(
                "{}, with {}", statement, listed([say("{} from {}", *x) for x in fixing.items()])
            )
        found.append(Finding(statement, condition))
    return found
