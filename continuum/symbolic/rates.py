"""The rate terms of each rule, from which every solver takes its right-hand side."""

from dataclasses import replace
from functools import lru_cache, singledispatch

import sympy
from sympy import Expr, S, Symbol

from continuum.model import (
    AGE,
    FITNESS,
    K1,
    K2,
    K_IN,
    K_OUT,
    MEAN_K,
    AddLinks,
    Grow,
    K,
    Model,
    RemoveLinks,
    RemoveSites,
    Rewire,
    Rule,
    T,
    parse,
)
from continuum.support.errors import Unsupported
from continuum.symbolic.flows import FAR_END, HAS_LINKS, OF_A_SITE, Birth, Channel, Flow, RateTerms

__all__ = [
    "HAS_LINKS",
    "Birth",
    "Channel",
    "Flow",
    "RateTerms",
    "degree_terms",
    "rate_terms",
    "rule_terms",
]


@lru_cache(maxsize=256)
def rate_terms(model: Model) -> RateTerms:
    """Return the rate terms of a model, per birth. Those of a directed one have both degrees.

    >>> from continuum import models
    >>> rate_terms(models.developing()).mean_degree
    2*(c + 1)
    """
    parts = (
        rule_terms(rule, model).times(model.per_birth(rule.births or rule.moves))
        for rule in model.active_rules
    )
    terms = sum(parts, RateTerms())
    by_link = any(flow.link_weight != 1 and flow.channel is Channel.PAIR for flow in terms.losses)
    if by_link and any(flow.weight.has(AGE, FITNESS) for flow in terms.gains):
        raise Unsupported(
            "the theory of removal by a link weight follows pairs of degrees, and does not extend "
            "to weights in age or fitness; simulate the model instead"
        )
    for rule in model.rules_of(Grow):
        if cause := rule.rate != 0 and _needs_neighbours(rule, model, terms):
            raise Unsupported(
                f"no rate equation holds for {rule}: {cause}, so a site's gain depends on the "
                "degrees of its neighbours; simulate the model instead"
            )
    return terms


@lru_cache(maxsize=256)
def degree_terms(model: Model, of: str | None = None) -> RateTerms | None:
    """Return the terms of one degree, written in k, or None if it does not evolve by itself.

    Where all later sites have the same other degree, that stands in for it.

    >>> from continuum import models
    >>> degree_terms(models.barabasi_albert(2, directed=True), "k_in").gains[0].weight
    k + 2
    """
    terms = rate_terms(model)
    return terms.onto(Symbol(model.degree_name(of)), terms.shared_degrees)


@singledispatch
def rule_terms(rule: Rule, model: Model) -> RateTerms:
    """Return the rate terms of one birth, death or change of a link by a rule of a model."""
    raise NotImplementedError(f"{type(rule).__name__} has no rate terms")


@rule_terms.register
def _grow(rule: Grow, model: Model) -> RateTerms:
    own = _ends(model)[rule.direction == "in"]
    links, weight, cause = rule.mean_links, _effective(rule.weight), None
    births = _births(rule, model.schedule, own)
    if rule.redirect != 0 and links != 0:
        # Each of the k_in sites that link here passes on one in k_out of its redirections, and a
        # site without a target keeps its own.
        alone = _chance_of_none(births)
        passed = K_IN * (1 - alone) / links + (sympy.Max(1 - K_OUT, 0) if alone != 0 else 0)
        weight = 1 - rule.redirect + rule.redirect * passed
        if not rule.fixed_links:
            cause = "a link redirects the more, the fewer links its source has"
    # A uniform neighbour of a site chosen by degree is itself chosen by degree.
    if rule.triads != 0 and model.multilinks and not _at_most(rule, 2, model):
        cause = "under multilinks two triads often reach the same neighbour"
    gain = Flow(links, weight, Channel.BIRTH, field=FAR_END[own], mean_only=cause)
    triads = S.Zero if rule.triads == 0 or _at_most(rule, 1, model) else rule.triads
    gain = replace(gain, redirect=rule.redirect, triads=triads)
    return RateTerms(births, (gain,) if links != 0 else ())


@rule_terms.register
def _add_links(rule: AddLinks, model: Model) -> RateTerms:
    weights = (S.One, S.One) if 0 in rule.ends else rule.ends
    gains = (
        Flow(S.One, weight, Channel.PAIR, partner=partner, field=field)
        for weight, partner, field in zip(weights, weights[::-1], _ends(model), strict=True)
    )
    return RateTerms(gains=tuple(gains))


@rule_terms.register
def _remove_links(rule: RemoveLinks, model: Model) -> RateTerms:
    link_weight = rule.link_weight if rule.link_weight.has(K1, K2) else S.One
    return RateTerms(losses=_both_ends(model, S(2), Channel.PAIR, link_weight))


@rule_terms.register
def _remove_sites(rule: RemoveSites, model: Model) -> RateTerms:
    # The dying site has mean_k links on average, and each neighbour loses one end.
    return RateTerms(losses=_both_ends(model, MEAN_K, Channel.DEATH, S.One), deaths=S.One)


@rule_terms.register
def _rewire(rule: Rewire, model: Model) -> RateTerms:
    moving = _ends(model)[1]
    # A site that keeps one of its k links chooses each of them with the chance 1/k.
    weight, link_weight = {
        "link": (moving, S.One),
        "site": (HAS_LINKS.xreplace({K: moving}), S.One),
        "neighbour": (moving, 1 / (K_OUT if model.directed else K2)),
    }[rule.loser]
    return RateTerms(
        gains=(Flow(S.One, _effective(rule.weight), Channel.MOVE, field=moving),),
        losses=(Flow(S.One, weight, Channel.MOVE, link_weight=link_weight, field=moving),),
    )


def _ends(model: Model) -> tuple[Symbol, Symbol]:
    """Return the degrees that a link adds to at its source and at its target."""
    return (K_OUT, K_IN) if model.directed else (K, K)


def _effective(weight: Expr) -> Expr:
    """Return a weight; one that is zero everywhere makes the choice uniform."""
    return S.One if weight == 0 else weight


def _both_ends(model: Model, ends: Expr, channel: Channel, link_weight: Expr) -> tuple[Flow, ...]:
    """Return the losses of so many ends, at the sources and the targets of links alike."""
    if not model.directed:
        return (Flow(ends, K, channel, link_weight=link_weight),)
    seen = link_weight, link_weight.xreplace({K1: K2, K2: K1})
    return tuple(
        Flow(ends / 2, field, channel, link_weight=weight, field=field)
        for field, weight in zip(_ends(model), seen, strict=True)
    )


def _births(rule: Grow, schedule: str, field: Symbol) -> tuple[Birth, ...]:
    """Return the law of a new site's links, as whole degrees wherever they can be listed."""
    mean, unbounded = rule.mean_links, schedule in ("poisson", "geometric")
    if rule.fixed_links:
        return (Birth(S.One, mean, field),)
    if rule.law is not None and rule.law.outcomes:
        return tuple(Birth(chance, links, field) for links, chance in rule.law.outcomes)
    if rule.law is not None or unbounded or mean.has(T):
        return (Birth(S.One, mean, field, rule.law or schedule),)
    return Birth(S.One, mean, field).as_whole_degrees()


def _chance_of_none(births: tuple[Birth, ...]) -> Expr:
    chance = sympy.Add(*(birth.share for birth in births if birth.degree == 0))
    for birth in births:
        if birth.law is not None and birth.degree.is_number:
            degrees, chances = birth.chances()
            chance += birth.share * parse(float(chances[degrees == 0].sum()))
    return chance


def _at_most(rule: Grow, links: Expr | int, model: Model) -> bool:
    """Return whether it is certain that a rule gives no site more than so many links."""
    births = _births(rule, model.schedule, K)
    if rule.mean_links.is_number and not any(birth.degree.free_symbols for birth in births):
        return bool((links - S(rule.most_links(model.schedule))).is_nonnegative)
    return all(birth.law is None and (links - birth.degree).is_nonnegative for birth in births)


def _needs_neighbours(rule: Grow, model: Model, terms: RateTerms) -> str | None:
    """Return why the triads or the redirections of a rule obey no rate equation, if they do not."""
    chosen_by = _effective(rule.weight).as_independent(*OF_A_SITE, as_Add=False)[1]
    if rule.redirect != 0 and rule.mean_links != 0:
        changes = any(flow.field == K_OUT for flow in (*terms.gains, *terms.losses))
        one_law = len(model.rules_of(Grow)) == 1 and not rule.mean_links.has(T)
        if chosen_by != 1:
            return "the site that redirects is not chosen uniformly"
        if changes or not (one_law or K_OUT in terms.shared_degrees):
            return "the out-degree of the site that redirects depends on its history"
    if rule.triads != 0 and not _at_most(rule, 1, model):
        if chosen_by != K:
            return "the first site of a triad is not chosen in proportion to k"
        # A site has a neighbour for every triad if it was born with enough links, and keeps them.
        enough = not terms.losses and all(
            birth.law is None and _at_most(rule, birth.degree + 1, model) for birth in terms.births
        )
        if not (model.multilinks or enough or _at_most(rule, 2, model)):
            return "a site can have too few neighbours for its triads"
    return None
