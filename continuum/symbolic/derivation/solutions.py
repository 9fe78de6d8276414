"""The steps from a rate equation to its solution, by way of the sum rules (Eqs. 3–5)."""

import sympy
from sympy import Derivative, Expr, Integral, Symbol

from continuum.model import FITNESS, MEAN_K, RateEquation, S, T, Total
from continuum.symbolic.algebra import shortest
from continuum.symbolic.derivation.ordering import InOrder
from continuum.symbolic.derivation.prose import joined, listed, say
from continuum.symbolic.derivation.site_notation import SiteNotation, at_birth
from continuum.symbolic.derivation.step import MAX_INLINED, Script, Step
from continuum.symbolic.solving import ClosedSolution
from continuum.symbolic.solving.consistency import Unknown
from continuum.symbolic.solving.powers import as_ratios, simple, tidy
from continuum.symbolic.solving.sites import linear_parts
from continuum.symbolic.solving.sum_rules import SumRule
from continuum.symbolic.stationary.averages import written_average

Equations = dict[Symbol, Step]

_PROVED = "Substitution proves it"


def stated_steps(solution: ClosedSolution, written: SiteNotation) -> Equations:
    """Write an equation as it was given, and at long times. Return the steps of its last form."""
    script, equation = written.script, solution.equation
    last: Equations = {}
    for field, rate, birth in zip(equation.symbols, equation.rates, equation.births, strict=True):
        if field in solution.rates:
            reason = say("The rate of change of {} is", written(field))
            last[field] = script.add(
                "rate equation",
                written.change(field),
                written(rate),
                reason,
                1 if solution.neglected else 2,
            )
            born = at_birth(written(field)), at_birth(written(birth))
            script.add("boundary condition", *born, "A new site starts with", 1)
    for field, rate in solution.rates.items():
        if solution.neglected and rate != equation.rates[equation.symbols.index(field)]:
            small = [written(x.as_coeff_Mul()[1]) for x, _ in solution.neglected]
            reason = say(
                "At long times one site holds a vanishing share of a total, so drop {} beside the "
                "larger terms. Then {} becomes",
                listed(list(dict.fromkeys(small))),
                last[field],
            )
            last[field] = script.add(
                "long-time form", written.change(field), written(rate), reason, 2
            )
    return last


def sum_rule_steps(
    rules: list[SumRule], hazard: Expr, survival: Expr, last: Equations, written: SiteNotation
) -> list[Step]:
    """Write the chance to survive and the sum rules. Return the steps that give the totals."""
    script, totals = written.script, []
    if hazard != 0:
        alive = written.survival(S, T)
        reason = "The removals fall evenly on the living sites, so"
        decay = script.add("survival of a site", Derivative(alive, T), -hazard * alive, reason)
        reason = say("A newborn site is alive, and {} integrates to", decay)
        script.add("chance to survive", alive, as_ratios(survival, S, T), reason, proved=True)
    for rule in rules:
        total = written.total(rule.summand)
        newborn = written(rule.summand).xreplace({S: T})
        if rule.summand in last:
            first = say("Integrate {} over s.", last[rule.summand])
        else:
            used = [step for field, step in last.items() if rule.summand.has(field)]
            first = say(
                "Take the rate of {} from {}, and integrate it over s.",
                written(rule.summand),
                listed(used),
            )
        shares = any(step.equation.rhs.has(Integral) for step in last.values())
        reason = joined(
            [
                first,
                "The shares of the sites add up to 1." * (shares and not rule.flux.has(Total)),
                "The removed sites take their own part with them." * (hazard != 0),
                "Moving the derivative out of the integral brings in the newborn site:",
            ]
        )
        left = InOrder.of([Derivative(total, T), -newborn])
        own = sympy.Dummy()
        flux = tidy(rule.flux.xreplace({Total(rule.summand): own}), [own, T, MEAN_K])
        terms = sorted(sympy.Add.make_args(flux), key=lambda term: term.has(own, MEAN_K))
        right = InOrder.of([*terms, -hazard * own]) if hazard != 0 else flux
        right = (
            InOrder.of([written(x).xreplace({own: total}) for x in sympy.Add.make_args(right)])
            if flux.has(own) or hazard != 0
            else written(flux)
        )
        step = script.add("sum rule", left, right, reason, 3)
        start = (
            "from the start"
            if rule.remembers
            else "without a constant, which would fade beside the rest"
        )
        reason = say("Put the boundary condition into {}, and integrate over t {}:", step, start)
        name = (
            "sum of the degrees"
            if rule.summand.is_Symbol and rule.summand.name[0] == "k"
            else "total"
        )
        value = shortest(rule.value)
        totals.append(script.add(name, total, value, reason, proved=True))
    return totals


def closed_steps(
    solution: ClosedSolution, totals: list[Step], last: Equations, written: SiteNotation
) -> Equations:
    """Write the unknown totals and the closed equations. Return the steps of the latter."""
    script, closed = written.script, {}
    if (isolated := solution.isolated) is not None:
        script.define({isolated: say("The share {} of the sites has no link to lose.", isolated)})
    unknown_totals = {unknown.total for unknown in solution.unknowns}
    if unknown_totals >= sympy.Tuple(*solution.rates.values()).atoms(Total):
        totals = []
    for unknown in solution.unknowns:
        script.define({unknown.constant: say("Let {} be a constant.", unknown.constant)})
        reason = (
            "No sum rule gives this total. The equation has no scale of time, so look for a "
            "solution that scales, with"
        )
        value = unknown.constant * T**unknown.power
        totals = [*totals, script.add("unknown total", written(unknown.total), value, reason)]
    for field, rate in solution.closed.items():
        closed[field] = last[field]
        if solution.rates[field].has(Total):
            first = (
                say("Put {} into {}.", listed(list(totals)), last[field])
                if totals
                else say("Work out the totals in {}.", last[field])
            )
            reason = joined([first, "The sites no longer depend on each other:"])
            closed[field] = script.add(
                "closed equation", written.change(field), written(rate), reason, 4
            )
        if (birth := solution.equation.births[solution.equation.symbols.index(field)]).has(Total):
            reason = say("The total in {} is now known too:", at_birth(written(birth)))
            script.add(
                "closed boundary condition",
                at_birth(written(field)),
                at_birth(written(solution.births[field])),
                reason,
            )
    for field, rate in solution.leading.items():
        reason = say(
            "For sites born long after the start, the leading terms of {} are", closed[field]
        )
        closed[field] = script.add("leading terms", written.change(field), written(rate), reason)
    return closed


def plain_slope(solution: ClosedSolution) -> Expr | None:
    """Return a of the paper's kind of equation, t ∂k/∂t = a·k + b with constants a and b."""
    if list(solution.solved) != [solution.target] or solution.unknowns or solution.leading:
        return None
    parts = linear_parts(T * solution.closed[solution.target], solution.target)
    slope, source = map(simple, parts or (T, T))
    varies = sympy.Tuple(slope, source, solution.births[solution.target]).has(
        *solution.equation.variables - {FITNESS}
    )
    return None if varies or slope.has(FITNESS) or slope == 0 else slope


def shifted_power_step(
    solution: ClosedSolution, beta: Symbol, closed: Step, written: SiteNotation
) -> None:
    """Write the solution of the paper's kind of equation in terms of its β."""
    script, birth, slope = written.script, solution.births[solution.target], plain_slope(solution)
    assert solution.value is not None
    assert slope is not None
    shift = simple(-solution.value.as_independent(S, T, as_Add=True)[0])
    power = (S / T) ** -(slope if slope.is_Rational else beta)
    if shift != 0 and not (shift.is_Atom or shift.has(FITNESS)):
        reason = say(
            "The right side of {} vanishes at the degree {}, with",
            closed,
            -script.notation("k_0", "k_c"),
        )
        if sympy.count_ops(shift) > MAX_INLINED:
            source = solution.closed[solution.target].xreplace({solution.target: sympy.S.Zero})
            term = say("The term of {} without the degree is, times t,", closed)
            shift = script.named(source.xreplace({T: 1}), "b", reason=term, name="source") / beta
        shift = script.named(shift, "k_0", "k_c", reason=reason, name="shift")
    shifted = (
        say("The sum {} is then a pure power. ", written(solution.target + shift))
        if shift != 0
        else ""
    )
    reason = say(
        "{}The boundary condition fixes its factor. {} against {}:", shifted, _PROVED, closed
    )
    value = (birth + shift) * power - shift
    script.add("solution", written(solution.target), written(value), reason, proved=True)


def solution_steps(
    solution: ClosedSolution, closed: Equations, written: SiteNotation
) -> Step | None:
    """Write each field's solution and the self-consistency. Return the step of the target's."""
    script = written.script
    found: Equations = {}
    variables = [S, T, FITNESS, *(x.constant for x in solution.unknowns)]
    for field, solved in solution.solved.items():
        rate = (solution.closed | solution.leading)[field]
        before = [step for other, step in found.items() if rate.has(other)]
        put_in = (
            say("Put {} into {}.", listed(list(before)), closed[field])
            if before and not solved.modes
            else ""
        )
        if solved.modes:
            how = _by_modes(solved.modes, field, solution, closed, written)
        elif solved.linear_in is not None:
            how = say(
                "In terms of {}, {} is linear, and its integral from s to t gives the solution.",
                written(solved.linear_in),
                closed[field],
            )
        elif solved.factor in (None, 1):
            how = say("Integrate {} from s to t.", closed[field])
        elif rate.xreplace({field: 0}) == 0:
            how = say("Divide {} by {}, and integrate from s to t.", closed[field], written(field))
        else:
            factor = script.shortened(as_ratios(solved.factor, S, T), variables)
            how = say(
                "Divide {} by {}, which solves it without its source, and integrate from s to t.",
                closed[field],
                written(factor),
            )
        value = as_ratios(solved.value, S, T)
        value = script.shortened(_with_named_roots(value, solved.modes, script), variables)
        reason = joined([put_in, how, f"{_PROVED}:"])
        found[field] = script.add("solution", written(field), written(value), reason, proved=True)
    if solution.quadrature is not None:
        reason = say(
            "Divide {} by {}, and integrate from s to t:",
            closed[solution.target],
            written(solution.target),
        )
        found[solution.target] = script.add(
            "solution as an integral",
            written(solution.target),
            written(solution.quadrature),
            reason,
        )
    for unknown in solution.unknowns:
        _consistency_steps(unknown, list(found.values()), solution.equation, written)
    if solution.target not in found and solution.value is not None:
        value = script.shortened(solution.value, variables)
        reason = say(
            "The two degrees of {} add up to", listed(found[x] for x in solution.target.args)
        )
        return script.add("sum of the solutions", written(Symbol("k")), written(value), reason)
    return found.get(solution.target)


def _by_modes(
    modes: tuple[Expr, ...],
    field: Symbol,
    solution: ClosedSolution,
    closed: Equations,
    written: SiteNotation,
) -> str:
    together = [x for x, solved in solution.solved.items() if solved.modes == modes]
    if field != together[0]:
        return "The same modes give the other field."
    system, names = listed([closed[x] for x in together]), []
    for index, mode in enumerate(modes, 1):
        reason = say(
            "The system of {} is linear. Its matrix, per unit of ln t, has the eigenvalue", system
        )
        reason = reason if index == 1 else "The next eigenvalue is"
        value = _with_named_roots(simple(T * mode), modes, written.script)
        names.append(
            written.script.named(value, f"lambda_{index}", reason=reason, name="eigenvalue")
        )
    return say(
        "Split the fields into the modes of {}, and integrate each from s to t.",
        listed(list(names)),
    )


def _with_named_roots(value: Expr, modes: tuple[Expr, ...], script: Script) -> Expr:
    """Return a formula with a symbol for each square root of parameters that the modes hold."""
    powers = sympy.Tuple(*modes).atoms(sympy.Pow)
    for root in sorted((x for x in powers if x.exp == sympy.S.Half and x.free_symbols), key=str):
        name = script.named(root, "R")
        value = value.xreplace({root: name, 1 / root: 1 / name})
    return value


def _consistency_steps(
    unknown: Unknown, solutions: list[Step], equation: RateEquation, written: SiteNotation
) -> None:
    if unknown.mean is None:
        return
    script = written.script
    xi, density = script.notation("xi", "x"), sympy.Function(script.notation("rho").name)
    script.define(
        {
            xi: say("Write {} for s/t.", xi),
            density: say("The fitness has the density {}.", density(FITNESS)),
        }
    )
    mean = unknown.mean.xreplace({S: xi})
    mean = Integral(mean, (xi, 0, 1)) if mean.has(xi) else mean
    mean = written_average(mean, equation.fitness, density.name)
    reason = say("The total of {} must be the one that was assumed:", listed(list(solutions)))
    step = script.add("self-consistency", unknown.constant, mean, reason)
    if unknown.root is not None:
        reason = say("The only stable root of {} at which the total converges is", step)
        script.add("root", unknown.constant, unknown.root, reason)
