"""A rate equation in closed form: its sum rules, its solution, the proof and the exponents.

The stages are `sum_rules` for the totals; `long_times` if those close only without small terms;
`consistency` for a total that obeys none; `sites` for the closed equation; and `exponents`.

No step guesses. What a step has to assume of the parameters is kept as a condition, and where the
algebra ends, the solution holds what was found until then, and the reason.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

import sympy
from sympy import Basic, Expr, Symbol

from continuum.model import AGE, FITNESS, RateEquation, S, T, Total
from continuum.symbolic.budget import TooLong, within
from continuum.symbolic.notation import Notation
from continuum.symbolic.solving.consistency import (
    RootFinder,
    Unknown,
    make_consistent,
    mean_of,
    scaling_power,
)
from continuum.symbolic.solving.exponents import Exponents, exponents_of, require_regular
from continuum.symbolic.solving.long_times import Neglect, confirm, leading_rate, long_time_form
from continuum.symbolic.solving.powers import NoClosedForm, as_ratios, powers_of, simple, tidy
from continuum.symbolic.solving.signs import Signs, Undecided
from continuum.symbolic.solving.sites import Solved, coupled_to, linear_parts, solve_sites
from continuum.symbolic.solving.sum_rules import Totals
from continuum.symbolic.stationary.fittest import support

_SECONDS = 4


@dataclass
class ClosedSolution:
    """What the algebra finds for one field of an equation, and for those on which it depends.

    Attributes
    ----------
    rates : mapping
        The rates that were solved: those of the equation, without the `neglected` terms.
    closed, births : mappings
        The rates and the birth values, with every total put in.
    leading : mapping
        A closed rate at long times, which is `solved` in its place where it has no solution.
    value : expression or None
        The solution, proved by substitution.
    quadrature : expression or None
        The solution as an integral, where that has no closed form.
    failure : str or None
        Why there is no `value`, or why it has no `exponents`.
    undecided : bool
        Whether a solution may have exponents that the algebra could not read.
    """

    equation: RateEquation
    target: Expr
    signs: Signs
    isolated: Symbol | None
    rates: dict[Symbol, Expr] = field(default_factory=dict)
    neglected: list[Neglect] = field(default_factory=list)
    totals: Totals | None = None
    unknowns: list[Unknown] = field(default_factory=list)
    closed: dict[Symbol, Expr] = field(default_factory=dict)
    leading: dict[Symbol, Expr] = field(default_factory=dict)
    births: dict[Symbol, Expr] = field(default_factory=dict)
    solved: dict[Symbol, Solved] = field(default_factory=dict)
    value: Expr | None = None
    quadrature: Expr | None = None
    exponents: Exponents | None = None
    failure: str | None = None
    undecided: bool = False

    @property
    def conditions(self) -> list[Basic]:
        """What the steps assume of the parameters, and of the constants that stay unknown."""
        roots = {x.constant: x.root for x in self.unknowns if x.root is not None}
        if self.exponents and self.exponents.fittest is not None:
            roots[FITNESS] = self.exponents.fittest
        conditions = (x.xreplace(roots) for x in self.signs.assumed)
        return [x for x in conditions if x.free_symbols - {FITNESS, S, T}]


def solve_equation(
    equation: RateEquation,
    target: Expr,
    find_root: RootFinder,
    *,
    given: Iterable[Basic] = (),
    isolated: Symbol | None = None,
    first: Expr | None = None,
) -> ClosedSolution:
    """Solve an equation for one field or a sum of fields, as far as algebra goes.

    Parameters
    ----------
    given : conditions
        What is known of the parameters.
    isolated : Symbol, optional
        The share of the sites without links. With it, min(k, 1) means that a site has links.
    first : expression, optional
        The first site that counts as one of the oldest; by default the start.
    """
    facts = [*given, S > 0, T > 0, equation.start > 0]
    if equation.fitness is not None:
        low, high = support(equation.fitness)
        facts += [
            low < FITNESS if low.is_finite else True,
            high >= FITNESS if high.is_finite else True,
        ]
    signs = Signs(tuple(sympy.And.make_args(sympy.And(*facts))))
    if equation.deaths.free_symbols and not equation.deaths.has(T):
        signs.assumed += [equation.deaths >= 0, equation.deaths < 1]
    solution = ClosedSolution(equation, target, signs, isolated)
    try:
        within(_SECONDS, lambda: _solve(solution, find_root, first or equation.start))
    except NoClosedForm as reason:
        solution.failure, solution.undecided = str(reason), isinstance(reason, Undecided)
    except (TooLong, RecursionError):
        solution.failure, solution.undecided = "its algebra grows too long", True
    return solution


def _solve(solution: ClosedSolution, find_root: RootFinder, first: Expr) -> None:
    equation, signs, isolated = solution.equation, solution.signs, solution.isolated
    rates = dict(zip(equation.symbols, equation.rates, strict=True))
    births = dict(zip(equation.symbols, equation.births, strict=True))
    wanted = [x for x in rates if solution.target.has(x)]
    fields = coupled_to(wanted, {x: sympy.Tuple(rates[x], births[x]) for x in rates})
    solution.rates = {x: rates[x] for x in fields}
    for birth in (births[x] for x in fields if not births[x].has(S, FITNESS, Total)):
        signs.assumed.append(birth >= 0)
    totals = _sum_rules(solution, isolated)
    values = _values_of_totals(solution, totals)
    linked = {sympy.Min(x, 1): sympy.S.One for x in fields if isolated is not None}
    solution.births = {x: simple(births[x].xreplace(values).xreplace({T: S})) for x in fields}
    solution.closed = {
        x: _collected(rate.xreplace(values | linked), fields) for x, rate in solution.rates.items()
    }
    in_time = {x: rate.xreplace({AGE: T - S}) for x, rate in solution.closed.items()}
    if not (solution.unknowns or solution.neglected):
        in_time = {x: in_time[x] for x in coupled_to(wanted, in_time)}
    try:
        solved = solve_sites(in_time, solution.births, signs)
    except NoClosedForm:
        if len(in_time) == 1:
            (_by_quadrature if solution.unknowns else _by_leading_terms)(solution, totals, in_time)
        raise
    solution.solved = solved
    found = {x: part.value for x, part in solved.items()}
    if solution.unknowns:
        make_consistent(solution.unknowns, found, totals, find_root)
        for unknown in solution.unknowns:
            signs.assumed += unknown.bounds
            if unknown.root is not None:
                found = {x: y.xreplace({unknown.constant: unknown.root}) for x, y in found.items()}
                totals.known[unknown.total] = unknown.root * T**unknown.power
    confirm(solution.neglected, found, totals)
    value = found.get(solution.target) or tidy(solution.target.xreplace(found), (S, T))
    solution.value = as_ratios(value, S, T)
    solution.exponents = exponents_of(value, totals, first)


def _by_leading_terms(solution: ClosedSolution, totals: Totals, rates: dict[Symbol, Expr]) -> None:
    """Read the exponents of a linear equation from its form for sites born long after the start."""
    ((x, change),) = rates.items()
    if solution.neglected or (parts := linear_parts(change, x)) is None:
        return
    if (rate := leading_rate(*parts, x, solution.signs)) is not None:
        require_regular(change, solution.signs, solution.equation.start)
        solved = solve_sites({x: rate}, solution.births, solution.signs)
        # If the leading terms balance at birth, those that were dropped decide.
        if solved[x].value.has(T) or rate == 0:
            solution.exponents = exponents_of(solved[x].value, totals, None)
            solution.leading, solution.solved = {x: rate}, solved


def _by_quadrature(solution: ClosedSolution, totals: Totals, rates: dict[Symbol, Expr]) -> None:
    """Solve t ∂k/∂t = a(s/t) k up to an integral, which leaves β = a(0)."""
    ((x, change),) = rates.items()
    birth, slope = solution.births[x], change.diff(x)
    if birth.has(S) or change != slope * x:
        return
    z = Notation([*solution.equation.parameters, *solution.equation.fields])("z")
    rate = slope.xreplace({S: z, T: sympy.S.One})
    outside, inside = (rate / z).as_independent(z, as_Add=False)
    solution.quadrature = birth * sympy.exp(outside * sympy.Integral(inside, (z, S / T, 1)))
    for unknown in solution.unknowns:
        unknown.mean = mean_of(unknown, solution.unknowns, {x: solution.quadrature}, totals)
    beta = rate.xreplace({z: sympy.S.Zero})
    if solution.equation.parameters and not beta.has(FITNESS, sympy.zoo, sympy.nan) and beta != 0:
        for base, power in powers_of(rate).items():
            if base.xreplace({z: 1}) == 0:
                solution.signs.require(power + 1, "one of its integrals diverges")
        renewal = simple(1 + totals.hazard * T)
        solution.exponents = Exponents(beta, beta, sympy.S.Zero, False, True, renewal)


def _written(solution: ClosedSolution) -> list[Expr]:
    """Return the totals in the rates and the births."""
    equation = solution.equation
    births = [
        y for x, y in zip(equation.symbols, equation.births, strict=True) if x in solution.rates
    ]
    totals = {x for part in (*solution.rates.values(), *births) for x in part.atoms(Total)}
    return sorted(totals, key=sympy.default_sort_key)


def _sum_rules(solution: ClosedSolution, isolated: Symbol | None) -> Totals:
    """Find the sum rules of the equation itself, or if they do not close it, at long times."""
    assumed = list(solution.signs.assumed)
    while True:
        solution.totals = totals = Totals(solution.equation, solution.signs)
        totals.close(solution.rates)
        if isolated is not None:
            linked = (1 - isolated) * totals.known[Total(1)]
            totals.known |= {Total(sympy.Min(x, 1)): linked for x in solution.rates}
        if solution.neglected or not any(totals.inserted(x).has(Total) for x in _written(solution)):
            return totals
        forms = {x: long_time_form(rate) for x, rate in solution.rates.items()}
        solution.neglected = [pair for _, neglected in forms.values() for pair in neglected]
        if not solution.neglected:
            return totals
        solution.rates = {x: simple(form) if y else form for x, (form, y) in forms.items()}
        solution.signs.assumed[:] = assumed


def _values_of_totals(solution: ClosedSolution, totals: Totals) -> dict[Expr, Expr]:
    """Return each total as a function of t, with an unknown constant where no sum rule gives it."""
    signs, fields, equation = solution.signs, list(solution.rates), solution.equation
    values = {total: tidy(totals.inserted(total), [T]) for total in _written(solution)}
    divisors = {
        x.base for y in solution.rates.values() for x in y.atoms(sympy.Pow) if x.exp.is_negative
    }
    for total, value in values.items():
        if not value.has(Total) and (total in divisors or total.args[0] in fields) and value != 0:
            signs.require(signs.leading(value, T).coefficient, "a total falls to zero")
        elif total in divisors and value == 0:
            raise NoClosedForm("it divides by a total that is zero")
    if not (open_totals := [total for total, value in values.items() if value.has(Total)]):
        return values
    births = [y for x, y in zip(equation.symbols, equation.births, strict=True) if x in fields]
    growths = {scaling_power(x, sympy.S.Zero, fields) for x in births if x != 0} or {sympy.S.Zero}
    growth = growths.pop()
    notation = Notation([*equation.parameters, *equation.fields])
    for index, total in enumerate(open_totals, 1):
        constant = notation(f"C{index}" if len(open_totals) > 1 else "C")
        unknown = Unknown(total, constant, scaling_power(total, growth, fields))
        values[total] = constant * T**unknown.power
        solution.unknowns.append(unknown)
        signs.given += (constant > 0,)
    try:
        powers = [
            scaling_power(T * x.xreplace(values), growth, fields) for x in solution.rates.values()
        ]
        if growths or set(powers) != {growth} or (totals.hazard * T).has(T):
            raise NoClosedForm("its totals obey no sum rule, and it has no scaling form")
    except NoClosedForm:
        solution.unknowns.clear()
        raise
    return values


def _collected(rate: Expr, fields: list[Symbol]) -> Expr:
    """Return a rate with one factored coefficient for each function of the fields."""
    parts: dict[Expr, Expr] = {}
    if all(linear_parts(rate, x) for x in fields) and rate.is_polynomial(*fields):
        rate = sympy.Add(*(x * y for x, y in _polynomial_terms(rate, fields)))
    for term in sympy.Add.make_args(rate):
        coefficient, function = term.as_independent(*fields, as_Add=False)
        parts[function] = parts.get(function, 0) + coefficient
    return sympy.Add(
        *(_shortest(coefficient) * function for function, coefficient in parts.items())
    )


def _shortest(total: Expr) -> Expr:
    """Return a sum over one denominator, unless that is longer by half than term by term."""
    apart, together = sympy.Add(*map(simple, sympy.Add.make_args(total))), simple(total)
    return apart if sympy.count_ops(together) > 1.5 * sympy.count_ops(apart) else together


def _polynomial_terms(rate: Expr, fields: list[Symbol]) -> list[tuple[Expr, Expr]]:
    """Return the terms of a rate that is linear in each field."""
    if not fields:
        return [(sympy.S.One, rate)]
    x, *others = fields
    parts = ((x, rate.diff(x)), (sympy.S.One, rate.xreplace({x: sympy.S.Zero})))
    return [
        (y * z, c) for y, part in parts if part != 0 for z, c in _polynomial_terms(part, others)
    ]
