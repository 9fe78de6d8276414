"""`derive`: the algebra of `symbolic`, with the roots that `numeric` finds for its unknowns."""

from dataclasses import replace
from functools import lru_cache

import sympy

from continuum.derivation.phases import Boundary
from continuum.derivation.result import Derivation
from continuum.model import Model, require_model
from continuum.numeric.stationary import long_time
from continuum.symbolic.derivation.conditions import all_of, follows_the_hubs, model_conditions
from continuum.symbolic.derivation.degree_equations import rate_equation_steps
from continuum.symbolic.derivation.link_equations import link_steps
from continuum.symbolic.derivation.solutions import linear_steps, self_consistent_steps
from continuum.symbolic.derivation.step import Step
from continuum.symbolic.linear import LinearRates, linear_rates
from continuum.symbolic.notation import Notation
from continuum.symbolic.rates import Channel, RateTerms, rate_terms, require_first_rules
from continuum.symbolic.stationary.limit import LongTime
from continuum.symbolic.stationary.regimes import CONDENSATE, POWER_LAW
from continuum.symbolic.stationary.roots import solved
from continuum.symbolic.stationary.site import site_rates

__all__ = ["Boundary", "Derivation", "Step", "derive"]


def derive(model: Model) -> Derivation:
    """Derive a model's rate equation, its exponents and the tail of its degree distribution.

    Parameters
    ----------
    model : Model
        Its parameters may be symbolic.

    Returns
    -------
    Derivation
        With `beta`, `gamma`, `tail`, `conditions` and the `steps` that lead to them.

    Examples
    --------
    >>> from continuum import derive, models
    >>> derivation = derive(models.developing())
    >>> derivation.beta, derivation.gamma
    ((2*c + 1)/(2*(c + 1)), (4*c + 3)/(2*c + 1))
    """
    return _derive(require_model(model))


@lru_cache(maxsize=64)
def _derive(model: Model) -> Derivation:
    terms = rate_terms(require_first_rules(model))
    limit = solved(site_rates(model), long_time(model))
    notation = Notation(model.parameters)
    rates = linear_rates(terms)
    valid = all_of([*model_conditions(model), *limit.given])
    steps = rate_equation_steps(terms, notation, loops=model.loops)
    regimes = {limit.tail: sympy.true} if limit.tail else dict(limit.regimes)
    has_beta, has_gamma = valid, all_of([valid, regimes.get(POWER_LAW, False)])
    if rates is None or not _has_closed_form(rates, limit):
        beta, gamma = sympy.piecewise_fold(limit.beta), limit.gamma
        steps += self_consistent_steps(limit, notation, valid, has_gamma)
    else:
        beta = sympy.S.Zero if limit.beta == 0 else rates.beta
        has_gamma = all_of([has_gamma, rates.beta > 0])
        if beta != 0:
            drained = rates.flat_loss != 0 and regimes.get(CONDENSATE, False)
            has_beta = all_of([valid, sympy.Not(drained), follows_the_hubs(rates)])
        solution, gamma = linear_steps(terms, rates, beta, notation, has_beta, has_gamma)
        steps += solution
    if _is_of_the_paper(terms):
        steps += link_steps(terms, notation, valid)
    else:
        steps = [replace(step, number=None) for step in steps]
    return Derivation(
        model=model,
        beta=beta,
        gamma=gamma,
        tail=limit.tail,
        regimes=tuple(
            (tail, all_of([valid, when]))
            for tail, when in regimes.items()
            if model.parameters or not limit.tail
        ),
        conditions={"beta": has_beta, "gamma": has_gamma},
        steps=tuple(steps),
        notes=tuple(limit.notes),
    )


def _has_closed_form(rates: LinearRates, limit: LongTime) -> bool:
    """Whether the linear equation holds: a flat loss can strip the oldest sites, or all of them."""
    stripped = limit.tail == CONDENSATE or (limit.beta < 0) == sympy.true
    return not (rates.flat_loss != 0 and stripped)


def _is_of_the_paper(terms: RateTerms) -> bool:
    """Whether links come and go in proportion to degree alone, as in the paper's two models."""
    channels = {flow.channel for flow in (*terms.gains, *terms.losses)}
    rates = linear_rates(terms)
    return (
        rates is not None
        and rates.offset == 0
        and all(flow.weight.subs("k", 0) == 0 for flow in terms.gains)
        and Channel.BIRTH in channels
        and channels <= {Channel.BIRTH, Channel.PAIR}
    )
