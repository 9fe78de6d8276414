"""The equations of the links n(s,s′,t), their scaling form and its solution (Eqs. 8–18).

n(s,t,t) = m k(s,t) / ∫k,     ∂n/∂t = 2 · added · k(s) k(s′) / (∫k)² − removed · n / ∫∫n
"""

from collections.abc import Mapping

import sympy
from sympy import Basic, Derivative, Expr, Integral, Symbol

from continuum.model import S, T
from continuum.symbolic.algebra import factored
from continuum.symbolic.derivation.prose import say
from continuum.symbolic.derivation.step import Script, Step, prove
from continuum.symbolic.notation import DEGREE, LINKS, SCALED_LINKS
from continuum.symbolic.rates import Channel, Flow, RateTerms
from continuum.symbolic.solving.consistency import scaling_power
from continuum.symbolic.solving.integrals import integrated
from continuum.symbolic.solving.powers import terms_of


def link_steps(terms: RateTerms, script: Script, valid: Basic) -> None:
    """Write the steps for a model in which every weight is the degree."""
    script.section, notation = "The links", script.notation
    later, u, w = map(notation, ("sprime", "u", "w"))
    xi, xi2, zeta, zeta2 = map(notation, ("xi", "xiprime", "zeta", "zetaprime"))

    def degree(site: Expr) -> Expr:
        return Integral(LINKS(u, site, T), (u, 0, site)) + Integral(LINKS(site, w, T), (w, site, T))

    born, added = _rate(terms.gains, Channel.BIRTH), _rate(terms.gains, Channel.PAIR)
    removed = _rate(terms.losses, Channel.PAIR) / 2
    links = LINKS(S, later, T)
    all_ends = Integral(degree(S), (S, 0, T))
    all_links = Integral(Integral(links, (later, S, T)), (S, 0, T))
    pairing = DEGREE(S, T) * DEGREE(later, T) / Integral(DEGREE(u, T), (u, 0, T)) ** 2
    change = added * pairing - removed * links / all_links

    script.define(
        {
            LINKS: say(
                "Let {} be the mean number of links between sites s and {}, the younger.",
                links,
                later,
            ),
            xi: say("Write {} for s/t.", xi),
            xi2: say("Write {} for {}.", xi2, later / T),
            SCALED_LINKS: say(
                "Let {} be a function of two ratios.", SCALED_LINKS(S / T, later / T)
            ),
        }
    )
    # The paper has the links of its decaying network, to which none are added between old sites.
    decays = added == 0
    reason = "A site's links lead to older sites and to younger ones:"
    from_links = script.add("degree from the links", DEGREE(S, T), degree(S), reason, 8)
    reason = say("The new site chooses by the degree, which {} gives:", from_links)
    new_links = script.add(
        "links of the new site",
        LINKS(S, T, T),
        born * degree(S) / all_ends,
        reason,
        10 if decays else None,
    )
    causes = ["are added by the product of the degrees"] * (added != 0) + [
        "are removed with equal chances"
    ] * (removed != 0)
    reason = f"Links between old sites {' and '.join(causes) or 'never change'}:"
    old_links = script.add(
        "links between old sites", Derivative(links, T), change, reason, 10 if decays else None
    )
    reason = say(
        "Integrate the equation of the new site over s, at the time {} of its birth:", later
    )
    newborn = script.add(
        "sum rule of the new site",
        Integral(LINKS(S, later, later), (S, 0, later)),
        born,
        reason,
        11,
    )
    reason = say(
        "Integrate the equation of the old links over both sites and over t, with {}:", newborn
    )
    count = script.add(
        "number of links", all_links, factored(born + added / 2 - removed) * T, reason
    )
    reason = say(
        "By {} the links grow as t, and the pairs as {}. So look for the form", count, T**2
    )
    form = script.add("scaling form", links, SCALED_LINKS(S / T, later / T) / T, reason, 12)

    def in_scaling_form(name: str, relation: Basic, reason: str, number: int | None) -> Step:
        return script.add(
            name, *_scaled_sides(relation, {S: xi, later: xi2, u: zeta, w: zeta2}), reason, number
        )

    erratum = (
        " The factor 1/t makes the first term negative. That sign is corrected here: Eq. 14 of "
        "Dorogovtsev and Mendes has a plus, with which their own solution fails."
    )
    changing = say(
        "Differentiate {} by t, and put it into the equation of the old links.{} The result is",
        form,
        erratum * (decays and script.of_the_paper),
    )
    scaling = [
        in_scaling_form(
            "new links in scaling form",
            new_links.equation,
            say("Put {} into the equation of the new site:", form),
            13,
        ),
        in_scaling_form(
            "old links in scaling form", old_links.equation, changing, 14 if decays else None
        ),
        in_scaling_form(
            "links of a new site in scaling form",
            newborn.equation.xreplace({later: T}),
            say("Likewise, {} becomes", newborn),
            15,
        ),
        in_scaling_form(
            "sum of the scaled degrees",
            sympy.Eq(all_ends, 2 * count.equation.rhs, evaluate=False),
            say("Each link of {} has two ends:", count),
            16,
        ),
        in_scaling_form(
            "sum of the scaled links", count.equation, say("And {} itself becomes", count), 17
        ),
    ]
    _ansatz_steps(
        scaling, _scaled(degree(S), {S: xi, u: zeta, w: zeta2}), from_links, script, valid
    )


def _rate(flows: tuple[Flow, ...], channel: Channel) -> Expr:
    return sympy.Add(*(flow.rate for flow in flows if flow.channel is channel))


def _scaled_sides(relation: Basic, ratios: Mapping[Symbol, Symbol]) -> tuple[Expr, Expr]:
    """Put Eq. 12 into an equation, and divide out the power of t."""
    left, right = (_scaled(side, ratios) for side in relation.args)
    scale = T ** scaling_power(left, sympy.S.Zero, [])
    left, right = (sympy.Add(*(x / scale for x in sympy.Add.make_args(y))) for y in (left, right))
    prove("scaling form", (left - right).xreplace({T: 2 * T}) - (left - right))
    return left, right


def _scaled(expression: Expr, ratios: Mapping[Symbol, Symbol]) -> Expr:
    """Write an expression in the ratios s/t, with every power of t outside the integrals."""
    times = {time: ratio * T for time, ratio in ratios.items()}
    if isinstance(expression, Derivative):
        first, second, _ = expression.expr.args
        return (SCALED_LINKS(first / T, second / T) / T).diff(T).subs(times).doit().expand()
    if isinstance(expression, Integral):
        result = _scaled(expression.function, ratios)
        for time, low, high in expression.limits:
            scale = T ** scaling_power(result, sympy.S.Zero, [])
            limits = (ratios[time], low.xreplace(times) / T, high.xreplace(times) / T)
            result = scale * T * Integral(result.xreplace({T: 1}), limits)
        return result
    if expression.func == LINKS:
        first, second, _ = (time.xreplace(times) / T for time in expression.args)
        return SCALED_LINKS(first, second) / T
    if expression.func == DEGREE:  # by Eqs. 8 and 12, it depends on s/t alone
        return DEGREE(expression.args[0].xreplace(times) / T, 1)
    if expression.is_Atom:
        return expression
    return expression.func(*(_scaled(argument, ratios) for argument in expression.args))


def _ansatz_steps(
    scaling: list[Step], degree: Expr, from_links: Step, script: Script, valid: Basic
) -> None:
    """Solve for the constants of Eq. 18, and prove that it satisfies every scaled equation."""
    a, b, amplitude, xi, xi2 = map(script.notation, ("a", "b", "B", "xi", "xiprime"))
    ansatz = sympy.Lambda((xi, xi2), amplitude * xi**-a * xi2**-b)
    new_links, _, newborn, all_ends, _ = (step.equation for step in scaling)

    mean_degree = integrated(degree.replace(SCALED_LINKS, ansatz))

    def inserted(expression: Expr) -> Expr:
        expression = expression.replace(DEGREE, lambda ratio, _: mean_degree.xreplace({xi: ratio}))
        return integrated(expression.replace(SCALED_LINKS, ansatz))

    # Eq. 13 must hold for each power of ξ on its own; Eq. 15 fixes the amplitude.
    closed = (new_links.lhs - new_links.rhs).xreplace({all_ends.lhs: all_ends.rhs})
    matching = terms_of(inserted(closed).xreplace({amplitude: 1}), [xi]).values()
    values = _solve_in_turn([*matching, inserted(newborn.lhs) - newborn.rhs], [a, b, amplitude])
    for step in scaling:
        # The parameters enter only through the constants, so those go in after the integration.
        residual = inserted(step.equation.lhs - step.equation.rhs).xreplace({b: a})
        for coefficient in terms_of(residual, [xi, xi2]).values():
            prove(step.name, coefficient.xreplace(values))
    ((shape, height),) = terms_of(mean_degree.xreplace({b: a}), [xi]).items()
    prove("boundary condition", height.xreplace(values) - newborn.rhs)
    script.define(
        dict.fromkeys((a, b, amplitude), say("Let {}, {} and {} be constants.", a, b, amplitude))
    )
    reason = "The scaled equations have no scale of their own, so try a product of powers:"
    trial = script.add(
        "ansatz", SCALED_LINKS(xi, xi2), ansatz(xi, xi2), reason, 18, condition=valid, proved=True
    )
    reasons = {
        a: say(
            "Put {} into {}, with {} for its denominator. Two powers of {} appear, and each must "
            "balance by itself. That fixes",
            trial,
            scaling[0],
            scaling[3],
            xi,
        ),
        b: say("The same two conditions fix"),
        amplitude: say(
            "The factor drops out of {}, and {} fixes it. Substitution proves that {} and {} then"
            " hold too:",
            scaling[0],
            scaling[2],
            scaling[1],
            scaling[4],
        ),
    }
    for x, reason in reasons.items():
        script.add(f"constant {x} of the ansatz", x, values[x], reason)
    reason = say("Put {} back into {}. The mean degree is the one found above:", trial, from_links)
    script.add(
        "mean degree from the links",
        DEGREE(S, T),
        factored(height.xreplace(values)) * shape.xreplace({xi: S / T}),
        reason,
    )


def _solve_in_turn(residuals: list[Expr], unknowns: list[Symbol]) -> dict[Symbol, Expr]:
    """Solve rational equations that become linear in one unknown after another."""
    values: dict[Symbol, Expr] = {}
    for residual in sorted(residuals, key=lambda item: item.has(unknowns[-1])):
        numerator = sympy.cancel(residual.xreplace(values)).as_numer_denom()[0]
        unknown = next(symbol for symbol in reversed(unknowns) if numerator.has(symbol))
        root = {unknown: factored(-numerator.subs(unknown, 0) / numerator.diff(unknown))}
        values = {name: factored(value.xreplace(root)) for name, value in values.items()} | root
    return values
