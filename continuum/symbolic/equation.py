"""A model's rules as a rate equation: the continuum limit of its rate terms.

    ∂k/∂t = Σ_flows ± rate · w / total(w),     k(s,s) = the mean degree at birth.

If the two ends of a new link must be `distinct` sites, each gains w (total(w′) − w′) in the place
of w total(w′), where w′ is the weight of the other end (Eq. 1).
"""

from functools import lru_cache

import sympy
from sympy import Expr

from continuum.model import AGE, FITNESS, MEAN_K, Grow, K, Model, RateEquation, Total
from continuum.model.expressions import evaluate
from continuum.support.errors import Unsupported
from continuum.symbolic.rates import Channel, Flow, RateTerms, rate_terms, require_first_rules


@lru_cache(maxsize=256)
def rate_equation(model: Model, distinct: bool = False) -> RateEquation:
    """Return the equation for a model's mean degree: Eq. 2, or with `distinct` Eq. 1.

    >>> from continuum import models
    >>> rate_equation(models.developing())
    RateEquation('k*(2*c + 1)/total(k)', start=2)
    """
    terms = rate_terms(require_first_rules(model))
    if any(flow.link_weight != 1 for flow in terms.losses):
        raise Unsupported(
            "removal by a link weight depends on the degrees of a site's neighbours, which the "
            "continuum equation does not have; leave closure out"
        )
    rates: dict[Expr, Expr] = {}
    for sign, flows in ((1, terms.gains), (-1, terms.losses)):
        for flow in flows:
            part = share(flow, distinct and sign > 0)
            rates[part] = rates.get(part, 0) + sign * flow.rate
    rate = sympy.Add(*(amount * part for part, amount in rates.items()))
    start, initial = _start(model, terms, distinct)
    return RateEquation(
        rate,
        terms.birth_degree,
        start=start,
        initial=initial,
        deaths=terms.deaths,
        fitness=model.fitness if rate.has(FITNESS) else None,
    )


def share(flow: Flow, distinct: bool) -> Expr:
    """Return the part of a flow that falls to one site."""
    own, other = (without_scale(weight) for weight in (flow.weight, flow.partner))
    if not (distinct and flow.channel is Channel.PAIR):
        return own / Total(own)
    return own * (Total(other) - other) / (Total(own) * Total(other) - Total(own * other))


def without_scale(weight: Expr) -> Expr:
    """Drop a factor that is the same for all sites, and so cancels."""
    return weight.as_independent(K, AGE, FITNESS, as_Add=False)[1]


def _start(model: Model, terms: RateTerms, distinct: bool) -> tuple[Expr, Expr]:
    """Return the first time and the mean degree then.

    If a rule finds no weight or no pair in the initial network, its first choice is uniform. The
    equation then starts a birth later, with those links in place.
    """
    most = sympy.Max(*(rule.links for rule in model.rules_of(Grow)))
    if model.initial is None and not most.is_number:
        return most + 1, most
    sites, ends = sympy.S(model.start.sites), sympy.S(2 * len(model.start.links))
    degree = float(ends / sites)
    paired = any(flow.channel is Channel.PAIR for flow in terms.gains)
    weights = [
        evaluate(factor, k=degree, mean_k=degree)
        for flow in (*terms.gains, *terms.losses)
        for factor in sympy.Mul.make_args(flow.weight)
        if factor.free_symbols <= {K, MEAN_K}
    ]
    if all(0 < abs(x) < float("inf") for x in weights) and not (distinct and paired and sites == 1):
        return sites, ends / sites
    new = sympy.Add(*(flow.rate for flow in terms.gains if flow.channel is not Channel.MOVE))
    return sites + 1, (ends + terms.birth_degree + new) / (sites + 1)
