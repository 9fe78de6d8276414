"""The rate equation of a model, term by term from its rules, and at long times (Eqs. 1 and 2).

∂k/∂t = Σ ± rate · w(s) / ∫₀ᵗ w(u) du,     k(t,t) = m
"""

import sympy
from sympy import Expr, Integral, Symbol

from continuum.model import K1, K2, K_OUT, MEAN_K, K, S, T
from continuum.symbolic.algebra import factored, shortest
from continuum.symbolic.derivation.ordering import InOrder
from continuum.symbolic.derivation.prose import joined, listed, say
from continuum.symbolic.derivation.site_notation import SiteNotation, at_birth
from continuum.symbolic.derivation.step import Step, prove
from continuum.symbolic.equation import share
from continuum.symbolic.notation import LINKS
from continuum.symbolic.rates import Channel, Flow, RateTerms
from continuum.symbolic.solving.sum_rules import SumRule

_CAUSES = {
    (1, Channel.BIRTH): "the gain from the links of the new site",
    (1, Channel.PAIR): "the gain from new links between old sites",
    (1, Channel.MOVE): "the gain from rewired links",
    (-1, Channel.PAIR): "the loss by the removal of links",
    (-1, Channel.MOVE): "the loss by rewiring",
    (-1, Channel.DEATH): "the loss by the removal of neighbours",
}


def rate_equation_steps(
    terms: RateTerms, fields: list[Symbol], written: SiteNotation, *, loops: bool
) -> dict[Symbol, Step]:
    """Write the equation of each field, and return the steps that give their simplest forms."""
    script, last = written.script, {}
    script.define(
        {LINKS: say("Two sites share {} links on average.", LINKS(S, written.other_site(), T))}
    )
    for field in fields:
        flows = [(1, x) for x in terms.gains] + [(-1, x) for x in terms.losses]
        flows = [(sign, flow) for sign, flow in flows if flow.field == field]
        flows.sort(key=lambda item: list(_CAUSES).index((item[0], item[1].channel)))
        full = _rates(flows, written, distinct=not loops)
        simple: dict[Expr, Expr] = {}
        for (_, part), rate in _rates(flows, written, distinct=False).items():
            simple[part] = simple.get(part, 0) + rate
        distinct = any(part not in simple for _, part in full)
        merges = distinct or len(simple) < len(full)
        causes = listed(list(dict.fromkeys(cause for cause, _ in full)))
        reason = say(
            "Each rule shares its link ends among the sites in proportion to its weight. The "
            f"{'terms are' if len(full) > 1 else 'only term is'} {{}}{{}}:",
            causes,
            "; a site cannot link to itself, so it is left out of its partners" * distinct,
        )
        change = written.change(field)
        right = InOrder.of([shortest(rate) * part for (_, part), rate in full.items()])
        number = 1 if distinct else None if merges else 2
        reason = reason if full else "No rule changes the degree of an old site:"
        last[field] = script.add("rate equation", change, right, reason, number)
        born = at_birth(written(field)), shortest(terms.at_birth(field))
        script.add("boundary condition", *born, "A new site starts with", 1)
        if merges:
            why = (
                "At long times one site holds a vanishing share of the weight, so leaving it out "
                "of its own partners changes nothing."
            )
            if terms.varies:  # the oldest sites may then keep a share, which is small at best
                why = (
                    "Take each site's share of the weight as small, and let it be its own partner."
                )
            merged = "Terms of the same form add up, and" if len(simple) < len(full) else "So"
            reason = joined([why * distinct, say("{} {} becomes", merged, last[field])])
            right = InOrder.of(
                [x * part for part, rate in simple.items() if (x := shortest(rate)) != 0]
            )
            last[field] = script.add(
                "long-time form" if distinct else "net rate", change, right, reason, 2
            )
    return last


def sum_rules_of(terms: RateTerms, fields: list[Symbol]) -> list[SumRule]:
    """Return the sums of the degrees, which the counts of links give whatever the weights are."""
    living, rules = (1 - terms.deaths) * T, []
    ends = factored(terms.mean_degree * living)
    prove("sum rule", (ends.diff(T) - terms.net_ends).subs(MEAN_K, ends / living))
    for field in fields:
        gained, lost = (
            sum(x.rate for x in xs if x.field == field) for xs in (terms.gains, terms.losses)
        )
        rules.append(SumRule(field, sympy.S(gained - lost), ends / len(terms.fields), False))
    return rules


def _rates(
    flows: list[tuple[int, Flow]], written: SiteNotation, *, distinct: bool
) -> dict[tuple[str, Expr], Expr]:
    """Return the link ends of each cause, by the part of them that falls to one site."""
    rates: dict[tuple[str, Expr], Expr] = {}
    for sign, flow in flows:
        by_link = flow.link_weight != 1
        part = _by_link(flow, written) if by_link else written(share(flow, distinct and sign > 0))
        key = _CAUSES[sign, flow.channel], part
        rates[key] = rates.get(key, 0) + sign * flow.rate
    return rates


def _by_link(flow: Flow, written: SiteNotation) -> Expr:
    """Return the part of a loss that falls to one site, if it depends on its neighbours."""
    u = written.other_site()
    ends = {K1: written(K), K2: written(K, u), K_OUT: written(K_OUT, u)}
    at_risk = Integral(LINKS(S, u, T) * flow.link_weight.xreplace(ends), (u, 0, T))
    return at_risk / Integral(at_risk, (S, 0, T))
