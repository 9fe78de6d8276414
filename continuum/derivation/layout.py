"""A derivation as a whole: for a terminal and a notebook with the result first, and as LaTeX."""

import re
import zlib
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING

import sympy
from sympy import And, Basic, Expr, Symbol

from continuum.derivation import phases, tails
from continuum.derivation.cutoff import cutoff_cases
from continuum.derivation.search import has_own_rates
from continuum.model import FITNESS, K, S, T
from continuum.support.results import TEXT_WIDTH, Table
from continuum.symbolic.derivation.exponent_steps import ExponentNames, whole_part_first
from continuum.symbolic.derivation.printing import as_text
from continuum.symbolic.derivation.prose import listed, paragraph, rows, say
from continuum.symbolic.derivation.step import Script, Step, in_rows, where, wrapped
from continuum.symbolic.notation import PMF, Notation
from continuum.symbolic.parameters.conditions import all_of, cases

if TYPE_CHECKING:
    from continuum.derivation.result import Derivation

# In characters: a longer solution is left to its step.
_SHORT = 60
# A longer asymptote is not worth reading.
_LONGEST = 120
_PAPER = "Dorogovtsev and Mendes, Europhys. Lett. 52, 33 (2000)"


@dataclass(frozen=True)
class Finding:
    """One line of the result."""

    statement: str
    condition: Basic = sympy.true


def sections(d: "Derivation") -> list[str | Table]:
    """Return the title, the result, the notes and the steps, for a terminal."""
    field = f" of {d.of}" if d.of != "k" or getattr(d.model, "directed", False) else ""
    result = [(x.statement, where(x.condition).removesuffix("always")) for x in _findings(d)]
    column = max((len(text) for text, limits in result if limits), default=0)
    column *= all(column + len(limits) + 3 <= TEXT_WIDTH for _, limits in result)
    lines = (wrapped(f"{text:{column}}   {limits}", 2, 6) for text, limits in result)
    parts: list[str | Table] = [f"Derivation{field} for {d.model}", "\n".join(lines)]
    parts += map(wrapped, d.notes)
    if any(step.number for step in d.steps):
        parts.append(wrapped(f"A number after Eq. is that of {_PAPER}."))
    for section, steps in groupby(_with_tails(d), key=lambda step: step.section):
        parts += [f"{section}\n{'─' * len(section)}", *map(repr, steps)]
    return [part for part in parts if part]


def notebook(d: "Derivation") -> str:
    """Return the derivation as one display of math mode."""
    lines = [line for text in (*map(_sentence, _findings(d)), *d.notes) for line in rows(text)]
    return in_rows([*lines, *(line for step in _with_tails(d) for line in ["", *step.rows()])])


def document(d: "Derivation") -> str:
    """Return the derivation for the body of a LaTeX document."""
    # Two derivations in one document must not share their labels.
    prefix = f"eq:{zlib.crc32(repr((d.model, d.of)).encode()) & 0xFFFF:04x}:"
    lines = [r"% needs \usepackage{amsmath}", r"\begin{sloppypar}"]
    for section, steps in groupby(_with_tails(d), key=lambda step: step.section):
        lines += ["", rf"\paragraph{{{section}.}}"]
        for step in steps:
            lines += [
                paragraph(step.reason, prefix),
                rf"\begin{{equation}}\label{{{prefix}{step.key}}}",
            ]
            lines += [step.latex(end="."), r"\end{equation}"]
    lines += ["", r"\paragraph{Result.}"]
    if items := [rf"\item {paragraph(_sentence(x), prefix)}" for x in _findings(d)]:
        lines += ["In summary:", r"\begin{itemize}\raggedright", *items, r"\end{itemize}"]
    lines += [paragraph(note, prefix) for note in d.notes]
    if numbered := [step for step in d.steps if step.number]:
        ours = ", ".join(rf"\eqref{{{prefix}{step.key}}}" for step in numbered)
        theirs = ", ".join(str(step.number) for step in numbered)
        lines += ["", f"Equations {ours} are, in this order, those numbered {theirs} in {_PAPER}."]
    return "\n".join([*lines, r"\end{sloppypar}", ""])


@lru_cache(maxsize=16)
def _with_tails(d: "Derivation") -> list[Step]:
    """Return the steps, and after them the tails that are not plain powers. Those take a while."""
    script = Script(Notation(d.model.parameters), any(step.number for step in d.steps), "The tail")
    script.steps = list(d.steps)
    reason = (
        "At large k the master equation varies slowly. Its WKB solution, with every term that does "
        "not vanish, is"
    )
    if not has_own_rates(d.model, d.of):
        return script.steps
    for form, when in tails.forms(d):
        if not (form.is_Pow and form.base == K) and len(as_text(form)) <= _LONGEST:
            holds = all_of([tails.valid_range(d.model, d.of), when])
            script.add("asymptote", PMF(K), form, reason, condition=holds, proportional=True)
            reason = "In the next range it is"
    return script.steps


def _sentence(finding: Finding) -> str:
    limits = "" if finding.condition is sympy.true else say(" for {}", finding.condition)
    return say("{}{}.", finding.statement, limits)


@lru_cache(maxsize=16)
def _findings(d: "Derivation") -> list[Finding]:
    names = ExponentNames.of(d.of, Notation([*d.model.parameters, *getattr(d.model, "fields", ())]))
    found = _exponent(d, names.beta, d.beta, "beta")
    found += _exponent(d, names.beta_t, d.beta_t, "beta") if d.stationary is False else []
    found += _exponent(d, names.gamma, d.gamma, "gamma")
    if (later := d.crossover) is not None:
        pairs = (names.beta, later.beta), (names.gamma, later.gamma)
        values = listed(_equal(*pair) for pair in pairs if pair[1] is not None)
        statement = say("Sites born long after {} have {}", later.s, values)
        found.append(Finding(statement, d.conditions["beta"]))
    found += [Finding(_solution(d, names))] if d.k is not None else []
    regimes = d.regimes or (((d.tail, sympy.true),) if d.tail else ())
    found += [Finding(say("Tail of P(k): {}", tail), when) for tail, when in regimes]
    for power, when in cutoff_cases(d):
        if power != 0:
            found.append(Finding(say("The largest degree grows as {}", T**power), when))
    # A long list of conditions that all lines share stands once.
    lists = [set(And.make_args(x.condition)) for x in found if x.condition != sympy.true]
    if len(lists) > 1 and len((shared := And(*set.intersection(*lists))).free_symbols) > 1:
        rests = (set(And.make_args(x.condition)) - set(And.make_args(shared)) for x in found)
        found = [replace(x, condition=And(*rest)) for x, rest in zip(found, rests, strict=True)]
        found.append(Finding("All of this holds", shared))
    for boundary in d.boundaries if phases.is_closed(d) else ():
        sides = boundary.tails[0], boundary.tails[-1]
        found.append(Finding(say("Boundary, {} to {}: {}", *sides, boundary.equation)))
    return found


def _solution(d: "Derivation", names: ExponentNames) -> str:
    """Return the solution as its step has it, if that stands by itself and is short."""
    field = sympy.Function(d.of)(S, T)
    step = next((x for x in d.steps if x.equation.lhs == field and "solution" in x.name), None)
    known = {S, T, FITNESS, names.beta, *map(Symbol, d.model.parameters)}
    value = step.equation.rhs if step and step.equation.rhs.free_symbols <= known else d.k
    if step and len(as_text(value)) > _SHORT:
        return say("{} is given by {}", field, step)
    return say("{}", _equal(field, value))


def _exponent(d: "Derivation", name: Symbol, value: Expr | None, key: str) -> list[Finding]:
    """Return an exponent in each of its cases, with the equations that fix its unknowns."""
    found = []
    for formula, condition in cases(value, d.conditions[key]):
        unknowns = sorted(formula.free_symbols - set(map(Symbol, d.model.parameters)), key=str)
        equations = [step for step in d.steps if "consistency" in step.name]
        fixing = {x: step for x in unknowns for step in equations if step.equation.has(x)}
        fixing |= {x: step for x in unknowns for step in equations if step.equation.lhs == x}
        statement = say(
            "{}", _equal(name, whole_part_first(formula) if key == "gamma" else formula)
        )
        if formula == name and fixing:
            statement = say("{} is the root of {}", name, fixing[name])
        elif fixing:
            sources = listed(say("{} from {}", *pair) for pair in fixing.items())
            statement = say("{}, with {}", statement, sources)
        elif formula.is_number and not re.fullmatch(r"−?[\d.]+(/[2-5])?", as_text(formula)):
            statement = say("{} = {}", statement, formula.evalf(8))
        found.append(Finding(statement, condition))
    return found


def _equal(left: Expr, right: Expr) -> Basic:
    return sympy.Eq(left, right, evaluate=False)
