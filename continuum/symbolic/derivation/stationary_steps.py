"""The steps of the infinite network: the master equation, its constants, and P(k)."""

import re
from dataclasses import replace

import sympy
from sympy import Basic, Expr, Function, Symbol
from sympy.core.relational import Relational

from continuum.model import AGE, FITNESS, K1, K2, K, S, T
from continuum.symbolic.algebra import factored
from continuum.symbolic.derivation.exponent_steps import (
    BETA,
    GAMMA,
    ExponentNames,
    whole_part_first,
)
from continuum.symbolic.derivation.ordering import InOrder
from continuum.symbolic.derivation.prose import say
from continuum.symbolic.derivation.step import Script, Step
from continuum.symbolic.notation import BORN, COHORT, GAIN, LINKS, LOSS, MEAN_DEGREE, PMF
from continuum.symbolic.parameters.conditions import all_of, cases
from continuum.symbolic.solving.powers import powers_of, product_of
from continuum.symbolic.stationary.births import birth_support
from continuum.symbolic.stationary.closed_forms import Linear, closed_form, linear_births
from continuum.symbolic.stationary.equations import born_at_k
from continuum.symbolic.stationary.joint import JointRates
from continuum.symbolic.stationary.limit import LongTime
from continuum.symbolic.stationary.regimes import CONDENSATE
from continuum.symbolic.stationary.site import SiteRates

_INDICES = [f"{n}{side}" for n in ("", *range(1, 9)) for side in ("", "_in", "_out")]
_BALANCE = "In the long run, the sites that reach a degree balance those that leave it:"
_REASONS = {
    "long-time gain, per unit of ln t": "Each sum of weights grows as a power of t, which leaves",
    "long-time loss, per unit of ln t": "The losses of the rate equation give",
    "removal of the site, per unit of ln t": "The removals fall evenly on the living sites, so",
    "link ends by the degrees at both ends": "The links of the sites of one degree add up to",
    "master equation": _BALANCE,
    "degree distribution": "The flows through the degrees balance, and they only lead upwards, so",
    "mean degree": "The gain is linear in k, so the mean degree obeys a closed equation. It gives",
    "self-consistency": "Summed over the sites, this must return the total that was assumed:",
    "gain of a young site, per step": "This weight acts only while a site is young, with",
    "summed self-consistency": "The sums can be done, and leave",
    "polynomial": "Clear the denominators. Only the largest root keeps the sums finite:",
    "condensation threshold": (
        "No hub can outgrow the network. If the finite degrees take too few links even at that "
        "limit, the rest condense. That begins at"
    ),
}


def _begin(section: str, script: Script) -> None:
    """Begin a section, and tell the script what the symbols of the infinite network mean."""
    script.section = section
    x, isolated = script.notation("x"), script.notation("P_0")
    hub_loss, fittest, overflow = map(script.notation, ("d", "eta_max", "overflow"))
    pairs = say("The degrees at the two ends of a link are {} and {}.", K1, K2)
    constants = [script.notation(f"{name}{n}") for name in ("mu", "C") for n in _INDICES]
    sides = "Each degree of a site rises at its rate g over t, and falls at its rate l over t."
    young = "The functions marked young describe a site whose age is small beside t."
    script.define(
        {
            x: say("Write {} for s/t.", x),
            AGE: say("A site's {} is {}.", AGE, T - S),
            PMF: say("The share {} of the sites has the degree k.", PMF(K)),
            GAIN: say("A site of degree k gains links at the rate {}.", Symbol("g") / T),
            LOSS: say("A site loses links at the rate {}.", Symbol("l") / T),
            COHORT: say(
                "Of the sites born at one time, the share {} has the degree k.", COHORT(K, x)
            ),
            BORN: say("A new site has k links with the chance {}.", BORN(K)),
            **{Function(f"{x}_{side}"): sides for x in "gl" for side in ("in", "out")},
            hub_loss: say("An old hub loses each link at the rate {}.", hub_loss / T),
            fittest: say("The fastest sites have the fitness {}.", fittest),
            overflow: say("The share {} of the links finds every site full.", overflow),
            MEAN_DEGREE: "A bar marks the mean degree of the sites that are alike.",
            Function("rho"): say("The fitness has the density {}.", Function("rho")(FITNESS)),
            K2: say("{} There are {} link ends of that kind for each site.", pairs, LINKS(K1, K2)),
            isolated: say("The share {} of the sites has no link.", isolated),
            script.notation("r_site"): say(
                "A site is removed at the rate {}.", script.notation("r_site") / T
            ),
            **{Function(name): young for name in ("p_young", "g_young")},
            **{
                Function(f"W{n}"): say("The sum of the weights is {}.", Function(f"W{n}")(T))
                for n in _INDICES
            },
            **{
                c: say(
                    "The constant {} is the mean weight of a site, over the ends that it shares.", c
                )
                for c in constants
            },
        }
    )


def _rate_steps(limit: LongTime, script: Script) -> list[Step]:
    """Write the long-time rates and the equations for their constants."""
    return [
        script.add(
            name.removesuffix(", per unit of ln t"),
            x.lhs,
            x.rhs,
            _reason(name, x, script.notation("beta")),
            relation=x.func,
        )
        for name, x in limit.equations
    ]


def _reason(name: str, equation: Basic, beta: Symbol) -> str:
    if equation.lhs == PMF(0):
        return "The solution must return the share of the sites without links that was assumed:"
    if name.startswith("long-time gain") and equation.has(beta):
        return say(
            "The sum of the weights is a power of t. As the oldest sites show, its factor is {}, "
            "so",
            1 / beta,
        )
    return _REASONS.get(re.sub(" of k_(in|out)", "", name), "It follows that")


def self_consistent_steps(
    limit: LongTime, names: ExponentNames, conditions: dict[str, Basic], script: Script
) -> None:
    """Write the self-consistency equations, their roots where known, and the exponents."""
    _begin("The infinite network", script)
    steps = _rate_steps(limit, script)
    for name, root in limit.constants.items():
        fixing = [x for x in steps if x.equation.has(Symbol(name))]
        if Symbol(name) != names.beta:
            script.define(
                {Symbol(name): say("Let {} be a constant of the hubs' rates.", Symbol(name))}
                if not fixing
                else {}
            )
            how = say("The root of {} is", fixing[-1]) if fixing else "The pair closure gives"
            script.add("root", Symbol(name), root, how)
    condensed = dict(limit.regimes).get(CONDENSATE, sympy.S(limit.tail == CONDENSATE))
    for beta, when in cases(limit.beta, conditions["beta"]):
        if names.beta.name in limit.constants and beta == limit.constants[names.beta.name]:
            reason = say("The root of {} is", [x for x in steps if x.equation.has(names.beta)][-1])
        elif all_of([when, ~condensed]) == sympy.false:
            reason = say("In a condensate a few sites take a finite share of the links, so")
        elif beta == 0:
            reason = say("Without a net gain in proportion to k, no degree grows as a power of t:")
        elif limit.beta_by_fitness is not None:
            reason = say(
                "The exponent of an old hub is its net rate for each link. That of the fittest is"
            )
        else:
            reason = say(
                "The exponent is the net rate at which an old hub gains, for each of its links:"
            )
        if beta != names.beta:
            script.add(BETA, names.beta, beta, reason, condition=when)
    for gamma, when in cases(limit.gamma, conditions["gamma"]):
        reason = say(
            "The sites above a large degree are the oldest, or the fittest. Their share is the "
            "integral of {}, which falls as {}. Equal powers give",
            PMF(K),
            K ** (1 - names.gamma),
        )
        script.add(GAMMA, names.gamma, whole_part_first(gamma), reason, condition=when)


def distribution_steps(
    rates: SiteRates | JointRates,
    limit: LongTime,
    names: ExponentNames,
    valid: Basic,
    script: Script,
) -> None:
    """Write the master equation of a linear model, and its solution if that has a closed form."""
    _begin("The degree distribution", script)
    steps = _rate_steps(limit, script)
    master = next((step for step in steps if step.name == "master equation"), None)
    if (
        master is None
        and isinstance(rates, SiteRates)
        and not rates.has_fitness
        and not rates.mean_only
    ):
        master = _master_step(rates, script)
    if master is None or (births := linear_births(rates)) is None:
        return
    values: dict[Symbol, Expr] = {}
    (_, linear), *others = births
    if any(birth.law for birth, _ in births) or any(x != linear for _, x in others):
        pmf = closed_form(rates)
    else:
        linear, values = _in_symbols(linear, limit, names, script)
        pmf = sympy.Add(*(birth.share * linear.pmf(birth.degree) for birth, _ in births))
    least = sympy.Max(*(birth_support(birth)[0] for birth, _ in births))
    assert pmf is not None
    if linear.slope == linear.offset == 0:
        return
    how = "Solve {} one degree after another:"
    how = how if linear.loss == 0 else "The solution of {} that vanishes at large k is"
    for form, when in cases(_at_large_degrees(pmf), sympy.true):
        if all_of([valid, when.xreplace(values)]) != sympy.false:
            form = product_of(powers_of(form)) if form.is_Mul else form
            reason, holds = say(how, master), sympy.Ge(K, least) & when
            script.add("degree distribution", PMF(K), form, reason, condition=holds)
            how = "In the next range, {} gives"


def _master_step(rates: SiteRates, script: Script) -> Step:
    flux = [GAIN(K - 1) * PMF(K - 1), -GAIN(K) * PMF(K)] if rates.gains else []
    flux += [LOSS(K + 1) * PMF(K + 1), -LOSS(K) * PMF(K)] if rates.loses else []
    renewal = 1 + script.notation("r_site") if rates.renewal != 1 else 1
    return script.add(
        "master equation", renewal * (PMF(K) - born_at_k(rates)), InOrder.of(flux), _BALANCE
    )


def _at_large_degrees(pmf: Expr) -> Expr:
    """Return P(k) without the cases of the first few degrees."""
    relations = (x for x in pmf.atoms(Relational) if x.has(K))
    return pmf.xreplace({x: x.func(*(int(side == K) for side in x.args)) for x in relations})


def _in_symbols(
    linear: Linear, limit: LongTime, names: ExponentNames, script: Script
) -> tuple[Linear, dict[Symbol, Expr]]:
    """Return the coefficients with a symbol for each that is long, and the values of those."""
    values: dict[Symbol, Expr] = {}

    def short(value: Expr, meaning: str, *choices: str) -> Expr:
        if value.is_number or value.is_Symbol:
            return value
        values[symbol := script.named(value, *choices, reason=meaning, name="coefficient")] = value
        return symbol

    if linear.loss == 0 and linear.slope != 0 and limit.gamma is not None:
        gamma = factored(1 + linear.renewal / linear.slope)
        slope = (
            1 / (names.gamma - 1)
            if gamma == limit.gamma and not gamma.is_number
            else linear.slope / linear.renewal
        )
        shift = short(
            factored(linear.offset / linear.slope), "The gain vanishes at minus", "k_0", "k_c"
        )
        return replace(linear, slope=slope, offset=slope * shift, renewal=sympy.S.One), values
    # Time is measured by the renewal of the sites.
    per_life = (factored(x / linear.renewal) for x in (linear.slope, linear.offset, linear.loss))
    scale = "" if linear.renewal == 1 else ", over the rate at which the sites are renewed,"
    meanings = [
        f"The {x}{scale} is"
        for x in ("gain for each link", "gain without links", "loss for each link")
    ]
    choices = [("lambda", "lambda_k"), ("kappa", "g_0"), ("mu", "mu_k")]
    slope, offset, loss = (
        short(x, y, *z) for x, y, z in zip(per_life, meanings, choices, strict=True)
    )
    return replace(linear, slope=slope, offset=offset, loss=loss, renewal=sympy.S.One), values
