"""A rule's random numbers of events and of links: the fields of a `Count`, and bounds of its sums.

A run exceeds a bound with a chance below 10⁻²⁰.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from sympy import Expr, S

from continuum.model import Grow, Model, Rule, T, evaluate
from continuum.support.arguments import Floats, Integers
from continuum.support.errors import ModelError
from continuum_validation.simulation import state
from continuum_validation.simulation.schedules import COIN_BITS
from continuum_validation.simulation.structs import Fields

_LOG_CHANCE = 47
_HUGE = 1e200
# The law around a constant mean, and around one that depends on time.
_LAWS = {
    "bernoulli": (state.BERNOULLI, state.COIN),
    "single": (state.BERNOULLI, state.COIN),
    "even": (state.EVEN, state.OWED),
    "poisson": (state.POISSON, state.POISSON),
    "geometric": (state.GEOMETRIC, state.GEOMETRIC),
}
_BOUNDED = ("bernoulli", "even", "single")  # these draw at most the next whole number


@dataclass(frozen=True)
class Degrees:
    """The degrees that can occur in a run, and how they come about."""

    least: int
    most: int
    mean: float  # roughly
    at_birth: float  # on average; NaN if links are removed, so that they lie in no order of time
    taken: int  # the most targets of one birth that bar each other


def rough_degrees(model: Model, name: str, t: int, most: int) -> Degrees:
    """Return what the tables of a weight must know of `k`, `k_in` or `k_out`."""
    start, births = model.start, [rule for rule in model.active_rules if isinstance(rule, Grow)]

    def per_birth(amount: Expr) -> float:
        return float(evaluate(model.per_birth(amount), t=max(t / 2, start.sites + 1)))

    least = min(model.least_degree(name), int(start.degrees_of(name).min()), start.sites)
    mean = (2 if name == "k" else 1) * max(per_birth(model.links_made), 0)
    brought = (rule.links_made for rule in births if name in ("k", f"k_{rule.direction}"))
    in_order = not any(rule.lowers_degrees for rule in model.active_rules)
    at_birth = per_birth(sum(brought, S.Zero)) if in_order else math.nan
    taken = max(int(rule.link_chances(model.schedule, t)[0][-1]) for rule in births)
    return Degrees(least, most, mean, at_birth, 1 if model.multilinks else max(taken, 1))


def event_count(model: Model, rule: Rule, t: int) -> Fields:
    """Return the count of a rule's events in a step in which it has its turn."""
    count = _around(rule.rate, model, t, rule.fixed_rate)
    return count | {"law": state.FIXED, "whole": 1} if model.schedule == "single" else count


def link_count(model: Model, rule: Rule, t: int) -> Fields:
    """Return the count of the links in one event."""
    if rule.law is None:
        return _around(rule.mean_links, model, t, rule.fixed_links)
    numbers, chances = rule.law.chances
    beyond = np.append(np.cumsum(chances[:0:-1])[::-1], 0)
    return {"law": state.LISTED, "numbers": numbers, "beyond": beyond}


def _around(mean: Expr, model: Model, t: int, fixed: bool) -> Fields:
    law, varying = _LAWS[model.schedule]
    if mean.has(T):
        return {"law": varying, "by_birth": _by_birth(mean, model.first_sites, t)}
    exact = Fraction(mean.p, mean.q) if mean.is_Rational else Fraction(str(mean.evalf(50)))
    whole, rest = divmod(exact.limit_denominator(2**61), 1)
    if fixed or (rest == 0 and model.schedule in _BOUNDED):
        law = state.FIXED
    denominator = 2**COIN_BITS if law == state.BERNOULLI else rest.denominator
    return {
        "law": law,
        "whole": whole,
        "mean": float(exact),
        "numerator": int(rest * denominator),
        "denominator": denominator,
    }


def _by_birth(mean: Expr, first: int, t: int) -> Floats:
    """Return a mean by the births so far. A rule listed after the last birth finds t of them."""
    means = evaluate(mean, t=np.arange(1.0, t + 2))
    means[:first] = 0
    faults = np.flatnonzero(~((means >= 0) & (means < math.inf)))
    if faults.size:
        raise ModelError(
            f"{mean} is negative or not finite at t={faults[0] + 1}; "
            "bound it with max(..., 0) or min"
        )
    return means


def most_links(model: Model, rule: Rule, t: int) -> int:
    """Return a bound of the links that a rule makes, moves or removes in a run."""
    steady = model.schedule != "single" and all(rule.fixed_rate for rule in model.rules_of(Grow))
    # With steady births the last step is whole. Otherwise it may go on after the last birth.
    end = t + (model.first_sites - t) % int(model.births) if steady else t + 1
    late = end + (not steady or rule.depends_on_time)
    events = _total(model, rule.rate, late)
    if not steady:
        # Between two births lies a geometric number of steps.
        events = _tail(
            events,
            2 * (_peak(model, model.per_birth(rule.rate), late) + 1)
            + 2 * _peak(model, rule.rate, late),
        )
    elif not rule.fixed_rate:
        steps = (end - model.first_sites) / int(model.births)
        most = steps * math.ceil(_peak(model, rule.rate, late)) * (1 + rule.depends_on_time)
        spread = _tail(events, 1 + _peak(model, rule.rate, late))
        events = min(spread, most) if model.schedule in _BOUNDED else spread
    if rule.births != 0:
        events = min(events, t - model.first_sites)
    events, links = math.ceil(round(events, 6)), rule.mean_links
    if rule.fixed_links:
        return events * int(links)
    if rule.law is not None:
        numbers, chances = rule.law.chances
        return _chernoff(events, numbers if model.multilinks else np.minimum(numbers, t), chances)
    # A mean that depends on time is summed as if this rule gave every birth.
    mean = _total(model, links * model.births, t) if links.has(T) else events * float(links)
    spread = _tail(mean, 1 + _peak(model, links, t))
    return math.ceil(min(spread, mean + t) if model.schedule in _BOUNDED else spread)


def _total(model: Model, amount: Expr, t: int) -> float:
    return float(np.fmin(model.total(amount, t), _HUGE))


def _peak(model: Model, amount: Expr, t: int) -> float:
    if not amount.has(T):
        return float(amount)
    times = np.geomspace(model.first_sites + 1, float(max(t, model.first_sites + 1)), 4096)
    return float(np.fmin(evaluate(amount, t=times.round()).max(), math.sqrt(_HUGE)))


def _tail(mean: float, scale: float) -> float:
    """Bound a sum whose terms have tails no heavier than a geometric one of this scale."""
    return mean + 12 * math.sqrt(mean * scale) + 70 * scale


def _chernoff(draws: int, numbers: Integers, chances: Floats) -> int:
    """Bound a sum of independent draws from a law."""
    best, top = float(draws * int(numbers[-1])), max(int(numbers[-1]), 1)
    for tilt in np.geomspace(1 / math.sqrt(draws + 1), 100, 16) / top:
        log_moment = math.log1p(chances @ np.expm1(tilt * numbers))
        best = min(best, (draws * log_moment + _LOG_CHANCE) / tilt)
    return math.ceil(best)
