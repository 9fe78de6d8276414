"""The derivation of a model: by its rate equation if that is linear, or by its stationary limit."""

from collections.abc import Mapping
from dataclasses import replace

import sympy
from sympy import Basic, Expr, Symbol

from continuum.derivation.constants import consistent_root
from continuum.derivation.of_equations import concluded, solved_steps
from continuum.derivation.result import Derivation
from continuum.derivation.tails import closed_limit, valid_range
from continuum.model import AGE, FITNESS, K_IN, K_OUT, K, Model, RateEquation, S, T
from continuum.support.errors import Unsupported
from continuum.symbolic.algebra import factored, is_zero
from continuum.symbolic.derivation.degree_equations import rate_equation_steps, sum_rules_of
from continuum.symbolic.derivation.exponent_steps import ExponentNames, gamma_steps
from continuum.symbolic.derivation.link_equations import link_steps
from continuum.symbolic.derivation.site_notation import SiteNotation
from continuum.symbolic.derivation.solutions import sum_rule_steps
from continuum.symbolic.derivation.stationary_steps import (
    distribution_steps,
    self_consistent_steps,
)
from continuum.symbolic.derivation.step import Script
from continuum.symbolic.equation import rate_equation
from continuum.symbolic.flows import DEGREES
from continuum.symbolic.notation import Notation
from continuum.symbolic.parameters.conditions import all_of
from continuum.symbolic.rates import Channel, RateTerms, rate_terms
from continuum.symbolic.solving import ClosedSolution, solve_equation
from continuum.symbolic.solving.powers import neat
from continuum.symbolic.solving.sites import linear_parts
from continuum.symbolic.stationary.joint import limit_rates
from continuum.symbolic.stationary.limit import LongTime
from continuum.symbolic.stationary.regimes import CONDENSATE, POWER_LAW
from continuum.symbolic.stationary.settled import settles


def derive_model(model: Model, of: str) -> Derivation:
    """Return the derivation of one degree of a model."""
    terms, notation = rate_terms(model), Notation(model.parameters)
    limit = closed_limit(model, of) if settles(model) else None
    valid = valid_range(model, of)
    script = Script(notation, _is_of_the_paper(terms), section="The mean degree")
    written = SiteNotation(script, terms.fields, terms.deaths)
    if (equation := _equation(model)) is None and limit is None:
        raise Unsupported(
            "the rates keep changing with t, and a loss depends on the neighbours' degrees, so "
            "neither a rate equation nor a stationary limit holds; simulate the model instead"
        )
    solution = None
    if equation is not None and (limit is None or _is_linear(terms, bound=not model.parameters)):
        solution = solve_equation(
            equation,
            Symbol(of) if Symbol(of) in terms.fields else K_IN + K_OUT,
            consistent_root,
            given=sympy.And.make_args(valid),
            isolated=notation("P_0") if limit and _has_flat_loss(terms) else None,
            first=sympy.S.One,
        )
    fields = list(solution.rates) if solution and solution.rates else list(terms.fields)
    last = rate_equation_steps(terms, fields, written, loops=model.loops)
    if limit is None:
        assert solution is not None
        return concluded(model, of, solution, last, written, valid)

    tails = {limit.tail: sympy.true} if limit.tail else dict(limit.regimes)
    regimes = {x: when for x, y in tails.items() if (when := all_of([valid, y])) != sympy.false}
    conditions = {"beta": valid, "gamma": regimes.get(POWER_LAW, sympy.false)}
    limit = limit if POWER_LAW in regimes else replace(limit, gamma=None)
    names = ExponentNames.of(of, notation)
    solution = solution if solution and _agrees(solution, limit) else None
    if solution and (found := solution.exponents) and not solution.unknowns:
        beta, gamma = neat(found.beta), _same_form(found.gamma(found.beta), limit.gamma)
        conditions["beta"] = all_of([valid, *_where_it_leads(solution, tails)])
        solved_steps(solution, found, last, written, names, of, conditions["beta"])
        if gamma is not None:
            gamma_steps(found, gamma, names, conditions["gamma"], script)
        if _has_plain_links(terms):
            link_steps(terms, script, conditions["beta"])
        distribution_steps(limit_rates(model, of), limit, names, valid, script)
    else:
        beta, gamma = sympy.piecewise_fold(limit.beta), limit.gamma
        if not terms.varies:
            hazard, rules = factored(terms.deaths / (1 - terms.deaths)), sum_rules_of(terms, fields)
            sum_rule_steps(rules, hazard / T, (S / T) ** hazard, last, written)
        names.define(script, written(Symbol(of)), stationary=True)
        self_consistent_steps(limit, names, conditions, script)
    roots = {Symbol(name): root for name, root in limit.constants.items()}
    return Derivation(
        model=model,
        of=of,
        equation=equation,
        k=solution.value.xreplace(roots) if solution and solution.value is not None else None,
        beta=beta,
        beta_t=beta,
        gamma=gamma,
        stationary=True,
        crossover=None,
        tail=next(iter(regimes)) if len(regimes) == 1 else None,
        regimes=tuple(regimes.items()) if model.parameters or not limit.tail else (),
        conditions=conditions,
        steps=tuple(script.steps),
        notes=tuple(limit.notes),
    )


def _equation(model: Model) -> RateEquation | None:
    try:
        return rate_equation(model)
    except Unsupported:  # a loss that depends on the neighbours
        return None


def _is_linear(terms: RateTerms, *, bound: bool) -> bool:
    """Whether the mean degree obeys the rate equation, and that may have a closed solution."""
    parts = [linear_parts(flow.weight, x) for flow in terms.gains for x in DEGREES]
    # A fitness in a slope brings in a constant, which has a value only if nothing else is unknown.
    others = () if bound and not _has_flat_loss(terms) else (FITNESS,)
    return all(
        x and not x[0].has(*DEGREES, *others) and not sympy.Tuple(*x).has(AGE) for x in parts
    )


def _has_flat_loss(terms: RateTerms) -> bool:
    return any(flow.weight.has(sympy.Min) for flow in terms.losses)


def _agrees(solution: ClosedSolution, limit: LongTime) -> bool:
    """Whether the equation holds: rewiring can strip the oldest sites, and hubs can condense."""
    if solution.exponents is None or limit.tail == CONDENSATE:
        return False
    if not limit.beta.is_number:
        return True
    gap = solution.exponents.beta - limit.beta
    return bool(abs(gap) < 1e-8) if gap.is_number else is_zero(gap)


def _where_it_leads(solution: ClosedSolution, regimes: Mapping[str, Basic]) -> list[Basic]:
    """Return when the oldest sites follow the leading term, and rewiring does not strip them."""
    if solution.isolated is None:
        return solution.signs.leads
    strictly = (x.gts > x.lts if x.is_Relational else x for x in solution.signs.leads)
    return [sympy.Not(regimes.get(CONDENSATE, False)), *strictly]


def _same_form(own: Expr | None, stationary: Expr | None) -> Expr | None:
    """Return γ of the equation, unless the stationary theory knows of a heavier tail, or none."""
    if own is None or stationary is None:
        return stationary
    gap = own - stationary
    return own if (abs(gap) < 1e-8 if gap.is_number else is_zero(gap)) else stationary


def _has_plain_links(terms: RateTerms) -> bool:
    """Whether links come and go in proportion to degree alone, as in the paper's two models."""
    flows = (*terms.gains, *terms.losses)
    channels = {flow.channel for flow in flows}
    return (
        not terms.varies
        and terms.fields == (K,)
        and all(
            flow.link_weight == 1 and not factored(flow.weight / K).has(*DEGREES, AGE, FITNESS)
            for flow in flows
        )
        and Channel.BIRTH in channels
        and channels <= {Channel.BIRTH, Channel.PAIR}
    )


def _is_of_the_paper(terms: RateTerms) -> bool:
    """Whether a new site has one link, and links between old sites are only added or removed."""
    added = any(flow.channel is Channel.PAIR for flow in terms.gains)
    single = all(birth.degree == 1 and birth.law is None for birth in terms.births)
    return _has_plain_links(terms) and single and not (added and terms.losses)
