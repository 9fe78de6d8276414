"""The derivation of a rate equation: in closed form where there is one, and else by numbers."""

import sympy
from sympy import Basic, Expr, Symbol

from continuum.derivation.constants import consistent_root
from continuum.derivation.result import Derivation
from continuum.derivation.slopes import Condensate, measured_exponents
from continuum.model import FITNESS, K, Model, RateEquation, S, T, Total
from continuum.support.errors import Unsupported
from continuum.symbolic.algebra import at_value
from continuum.symbolic.derivation.exponent_steps import (
    BETA,
    ExponentNames,
    beta_steps,
    gamma_steps,
    measured_steps,
)
from continuum.symbolic.derivation.prose import listed, say
from continuum.symbolic.derivation.site_notation import SiteNotation
from continuum.symbolic.derivation.solutions import (
    Equations,
    closed_steps,
    plain_slope,
    shifted_power_step,
    solution_steps,
    stated_steps,
    sum_rule_steps,
)
from continuum.symbolic.derivation.step import Script
from continuum.symbolic.notation import Notation
from continuum.symbolic.parameters.conditions import all_of
from continuum.symbolic.solving import ClosedSolution, solve_equation
from continuum.symbolic.solving.exponents import Exponents
from continuum.symbolic.solving.powers import NoClosedForm, neat, simple
from continuum.symbolic.stationary.regimes import (
    CONDENSATE,
    CUT_OFF,
    EXPONENTIAL,
    POWER_LAW,
    STRETCHED,
)


def derive_equation(equation: RateEquation, of: str) -> Derivation:
    """Return the derivation of one field of an equation."""
    solution = solve_equation(equation, Symbol(of), consistent_root)
    script = Script(Notation([*equation.parameters, *equation.fields]), _is_equation_2(solution))
    written = SiteNotation(script, equation.symbols, equation.deaths)
    return concluded(equation, of, solution, stated_steps(solution, written), written)


def concluded(
    model: Model | RateEquation,
    of: str,
    solution: ClosedSolution,
    last: Equations,
    written: SiteNotation,
    given: Basic = sympy.true,
) -> Derivation:
    """Return a derivation that rests on the rate equation alone, whose `last` steps are written."""
    script, found = written.script, solution.exponents
    parameters = set(map(Symbol, model.parameters))
    valid = all_of([given, *(x for x in solution.conditions if x.free_symbols & parameters)])
    if valid == sympy.false:
        raise Unsupported(
            "no values of the parameters have all the signs that the algebra assumes; bind them"
        )
    names = ExponentNames.of(of, script.notation)
    notes = _start_notes(solution, written) if isinstance(model, RateEquation) else []
    solved_steps(solution, found, last, written, names, of, valid)
    gamma: Expr | None = None
    regimes: dict[str, Basic] = {}
    if solution.value is None:
        notes.append(f"No closed form of the solution was found: {solution.failure}.")
    elif found is None and solution.undecided:
        notes.append(f"The exponents could not be read from the solution: {solution.failure}.")
    elif found is None:
        notes.append(f"The solution has no exponents: {solution.failure}.")
    unread = found is None and (solution.value is None or solution.undecided)
    if unread and model.parameters:
        notes.append("Give the parameters values to get the exponents numerically.")
    elif unread:
        try:
            found, error = measured_exponents(solution)
            names.define(script, written(Symbol(of)), found.stationary)
            measured_steps(found, error, listed(last.values()), names, script)
        except NoClosedForm as reason:
            notes.append(f"Numerically, {reason}.")
            regimes = {CONDENSATE: sympy.true} if isinstance(reason, Condensate) else {}
    if found is not None:
        gamma, regimes = _tails(found, solution, valid)
        notes += _scaling_notes(found, solution, gamma, valid)
    has_gamma = regimes.get(POWER_LAW, sympy.false)
    if found is not None and gamma is not None:
        gamma_steps(found, gamma, names, has_gamma, script)
    tail = next((tail for tail, when in regimes.items() if when == valid), None)
    return Derivation(
        model=model,
        of=of,
        equation=solution.equation,
        k=solution.value,
        beta=found and neat(found.beta),
        beta_t=found and neat(found.beta_t),
        gamma=gamma,
        stationary=found.stationary if found else None,
        crossover=found.crossover if found else None,
        tail=tail,
        regimes=tuple(regimes.items()) if model.parameters else (),
        conditions={"beta": valid if found else sympy.false, "gamma": has_gamma},
        steps=tuple(script.steps),
        notes=tuple(notes),
    )


def solved_steps(
    solution: ClosedSolution,
    found: Exponents | None,
    last: Equations,
    written: SiteNotation,
    names: ExponentNames,
    of: str,
    valid: Basic,
) -> None:
    """Write the steps from the rate equation to β."""
    script, totals = written.script, solution.totals
    sums = (
        sum_rule_steps(totals.rules, totals.hazard, totals.survival, last, written)
        if totals
        else []
    )
    closed = closed_steps(solution, sums, last, written)
    if found is not None:
        names.define(script, written(Symbol(of)), found.stationary)
    if found is not None and found.beta == plain_slope(solution):
        equation = closed[solution.target]
        reason = say(
            "That power solves the part of {} that is in proportion to {}, if",
            equation,
            written(solution.target),
        )
        script.add(BETA, names.beta, found.beta, reason, 5, condition=valid)
        shifted_power_step(solution, names.beta, equation, written)
    elif (step := solution_steps(solution, closed, written)) and found is not None:
        beta_steps(found, step, names, valid, written)


def _tails(
    found: Exponents, solution: ClosedSolution, valid: Basic
) -> tuple[Expr | None, dict[str, Basic]]:
    """Return γ, and the tails that the mean degrees make."""
    hubs = found.gamma(found.beta)
    grows = all_of([valid, found.beta > 0]) if hubs is not None else sympy.false
    if hubs is not None and solution.signs.known(found.beta) == 1:
        grows = valid
    if grows != sympy.false:
        gamma = hubs if found.of_fitness is None else sympy.Min(hubs, found.of_fitness)
        return gamma, {POWER_LAW: grows}
    if found.of_fitness is not None:
        return found.of_fitness, {POWER_LAW: valid}
    value = solution.value
    # A degree that grows as (ln t/s)^n leaves the tail exp(−k^(1/n)).
    plain = (
        value is not None
        and not value.has(FITNESS)
        and value.atoms(sympy.log) == {sympy.log(T / S)}
    )
    if not (plain and found.stationary and found.beta == 0 and found.logs != 0):
        return None, {}
    n = found.logs
    tails = {STRETCHED: n > 1, EXPONENTIAL: sympy.Eq(n, 1), CUT_OFF: (n > 0) & (n < 1)}
    return None, {x: when for x, y in tails.items() if (when := all_of([valid, y])) != sympy.false}


def _scaling_notes(
    found: Exponents, solution: ClosedSolution, gamma: Expr | None, valid: Basic
) -> list[str]:
    notes = []
    if found.crossover is not None:
        notes.append(
            "P(k) has no stationary form: it has two power laws, and the degree at which they meet "
            "grows with t. The exponents are those of the oldest sites, which have the largest "
            "degrees."
        )
    elif not found.stationary:
        shape = ", and γ gives its slope at one time" if gamma is not None else ""
        equal = simple(found.beta_t - found.beta)
        steady = all_of([valid, sympy.Eq(equal, 0)]) if equal.free_symbols else sympy.false
        unless = say(" unless {}", all_of([sympy.Eq(equal, 0)])) if steady != sympy.false else ""
        notes.append(
            say(
                "P(k) has no stationary form{}, because the degrees are not a function of s/t "
                "alone{}.",
                unless,
                shape,
            )
        )
    if found.slow and found.beta != 0:
        notes.append("A logarithmic factor bends the power law, so a fit approaches it slowly.")
    if found.stationary and gamma is None and found.logs == 0 and not found.beta.free_symbols:
        notes.append(
            "The mean degrees make no power law. The tail is then set by their fluctuations, "
            "which a rate equation leaves out."
        )
    if solution.unknowns and found is solution.exponents:
        notes.append("This is the scaling solution, which a network approaches at long times.")
    return notes


def _start_notes(solution: ClosedSolution, written: SiteNotation) -> list[str]:
    """Say how the start enters the solution."""
    equation, totals = solution.equation, solution.totals
    if solution.value is None or totals is None or solution.unknowns:
        return []
    since = equation.start < S
    if solution.neglected:
        return [
            "This solves the long-time form. The terms that it leaves out fade as a power of t."
        ]
    fading = [rule for rule in totals.rules if not rule.remembers]
    sites = simple(at_value(totals.known[Total(1)], T, equation.start) - equation.start)
    if not fading and sites == 0:
        return [say("The solution is exact for the sites {}.", since)]
    others = "changes it by corrections that fade for the sites born long after the start"
    if sites != 0 or any(rule.summand not in equation.symbols for rule in totals.rules):
        return [f"This is the solution at long times. The initial state {others}."]
    values = [
        sympy.Eq(
            written(rule.summand).xreplace({T: equation.start}),
            simple(at_value(rule.value / T, T, equation.start)),
            evaluate=False,
        )
        for rule in fading
    ]
    return [
        say(
            "The solution is exact for the sites {} if the first ones have {}. Another initial "
            "value {}.",
            since,
            listed(values),
            others,
        )
    ]


def _is_equation_2(solution: ClosedSolution) -> bool:
    """Whether an equation is the paper's Eq. 2 for some c, or its Eq. 1."""
    equation = solution.equation
    plain = equation.symbols == (K,) and equation.births == (1,) and equation.deaths == 0
    if not plain or solution.value is None:
        return False
    rate = simple(solution.rates[K] * Total(K) / K)
    if rate.has(Total, *equation.variables):
        return False
    pairs = K * (Total(K) - K) / (Total(K) ** 2 - Total(K**2))
    return (
        not solution.neglected or simple(K / Total(K) + (rate - 1) * pairs - equation.rates[0]) == 0
    )
