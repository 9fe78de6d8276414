"""A model's rules as a rate equation: the continuum limit of its rate terms.

    ∂k/∂t = Σ_flows ± rate · w / total(w),     k(s,s) = the mean degree at birth.

If the two ends of a new link must be `distinct` sites, each gains w (total(w′) − w′) in the place
of w total(w′), where w′ is the weight of the other end (Eq. 1). A directed model has the two fields
k_in and k_out.
"""

import math
from functools import lru_cache

import sympy
from sympy import Expr, Symbol

from continuum.model import FITNESS, K_IN, K_OUT, MEAN_K, K, Model, RateEquation, T, Total
from continuum.model.expressions import evaluate, substitute
from continuum.support.errors import Unsupported
from continuum.symbolic.flows import OF_A_SITE
from continuum.symbolic.rates import Channel, Flow, RateTerms, rate_terms


@lru_cache(maxsize=256)
def rate_equation(model: Model, distinct: bool = False) -> RateEquation:
    """Return the equation for a model's mean degree: Eq. 2, or with `distinct` Eq. 1.

    >>> from continuum import models
    >>> rate_equation(models.developing())
    RateEquation('k*(2*c + 1)/total(k)', start=2)
    """
    return equation_of(model, rate_terms(model), distinct)


def equation_of(model: Model, terms: RateTerms, distinct: bool) -> RateEquation:
    """Return the equation of these rate terms, from the model's initial network."""
    if any(flow.link_weight != 1 for flow in terms.losses):
        raise Unsupported(
            "which link is lost depends on the degrees of a site's neighbours, which the "
            "continuum equation does not have; leave closure out"
        )
    degree = sympy.Add(*terms.fields)
    names = {K: degree, MEAN_K: Total(degree) / Total(1)}
    rates = {x.name: _rate(terms, x, distinct).xreplace(names) for x in terms.fields}
    start, initial = _start(model, terms, distinct)
    return RateEquation(
        rates,
        {field.name: terms.at_birth(field) for field in terms.fields},
        start=start,
        initial=initial,
        deaths=terms.deaths,
        fitness=model.fitness if any(rate.has(FITNESS) for rate in rates.values()) else None,
    )


def share(flow: Flow, distinct: bool) -> Expr:
    """Return the part of a flow that falls to one site."""
    own, other = (without_scale(weight) for weight in (flow.weight, flow.partner))
    if not (distinct and flow.channel is Channel.PAIR):
        return own / Total(own)
    return own * (Total(other) - other) / pair_total(flow, distinct)


def pair_total(flow: Flow, distinct: bool) -> Expr:
    """Return the sum of the weights of all pairs that a new link may join."""
    own, other = (without_scale(weight) for weight in (flow.weight, flow.partner))
    return Total(own) * Total(other) - (Total(own * other) if distinct else 0)


def without_scale(weight: Expr) -> Expr:
    """Drop a factor that is the same for all sites, and so cancels."""
    return weight.as_independent(*OF_A_SITE, as_Add=False)[1]


def _rate(terms: RateTerms, field: Symbol, distinct: bool) -> Expr:
    """Return the sum over the flows of one degree, with those of equal form taken together."""
    rates: dict[Expr, Expr] = {}
    for sign, flows in ((1, terms.gains), (-1, terms.losses)):
        for flow in flows:
            if flow.field == field:
                part = share(flow, distinct and sign > 0)
                rates[part] = rates.get(part, 0) + sign * flow.rate
    return sympy.Add(*(amount * part for part, amount in rates.items()))


def _start(model: Model, terms: RateTerms, distinct: bool) -> tuple[Expr, Expr]:
    """Return the first time, and the mean of each field then.

    If a rule finds no weight or no pair in the initial network, its first choice is uniform. The
    equation then starts a birth later, with those links in place.
    """
    fields = len(terms.fields)
    degrees = [substitute(birth.degree, {T.name: sympy.S(2)}) for birth in terms.births]
    if model.initial is None and any(degree.free_symbols for degree in degrees):
        most = sympy.Max(*degrees)
        return most + 1, most / fields
    sites, ends = sympy.S(model.start.sites), sympy.S(2 * len(model.start.links))
    degree = float(ends / sites)
    state = {K: degree, MEAN_K: degree, K_IN: degree / 2, K_OUT: degree / 2}
    weights = [
        evaluate(factor, **{name.name: value for name, value in state.items()})
        for flow in (*terms.gains, *terms.losses)
        for factor in sympy.Mul.make_args(flow.weight)
        if factor.free_symbols <= set(state)
    ]
    lone = distinct and sites == 1 and any(x.channel is Channel.PAIR for x in terms.gains)
    if all(0 < abs(weight) < math.inf for weight in weights) and not lone:
        return sites, ends / sites / fields
    new = sympy.Add(*(flow.rate for flow in terms.gains if flow.channel is not Channel.MOVE))
    later = substitute(ends + terms.birth_degree + new, {T.name: sites + 1})
    return sites + 1, later / (sites + 1) / fields
