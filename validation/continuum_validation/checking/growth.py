"""What a model's rules fix: the links of a new site, the least degrees, the number of links."""

import math
from collections import Counter
from functools import lru_cache

import numpy as np

from continuum.model import Grow, Model
from continuum.model.expressions import T, evaluate
from continuum.model.initial import InitialNetwork

_TIMES = np.concatenate([np.arange(1.0, 64), np.geomspace(64, 2**31, 400)])
_NARROW_SCHEDULES = ("bernoulli", "even", "single")  # they draw a mean's floor or its ceiling


def growth(model: Model) -> list[Grow]:
    """Return the rules by which sites are born."""
    return [rule for rule in model.rules_of(Grow) if rule.rate != 0]


def varies_links(model: Model) -> bool:
    """Whether the links of a new site hang on a free parameter, other than by a listed chance."""
    return any(rule.mean_links.free_symbols - {T} for rule in growth(model) if not rule.law)


@lru_cache(maxsize=256)
def new_links(model: Model) -> tuple[int, ...]:
    """Return the links of a new site by each `Grow`: if they vary, about the most at the start."""
    listed = (
        max(links for links, _ in (rule.law and rule.law.outcomes) or [(rule.mean_links, 1)])
        for rule in growth(model)
    )
    return tuple(math.ceil(np.nan_to_num(evaluate(links, t=2), posinf=1)) for links in listed)


def typical_links(model: Model, t: int) -> int:
    """Return the links with which the smaller sites are born, at about that time."""

    def typical(rule: Grow) -> int:
        if rule.law and rule.law.outcomes:
            return rule.least_links(model.schedule)
        mean = float(np.nan_to_num(evaluate(rule.mean_links, t=t), posinf=0))
        return int(mean if not rule.law and model.schedule in _NARROW_SCHEDULES else mean / 2)

    return min(int(rule.mean_links) if _is_whole(rule) else typical(rule) for rule in growth(model))


def is_inborn(model: Model, of: str) -> bool:
    """Whether the links of every new site count towards this degree."""
    return all(of in ("k", f"k_{rule.direction}") for rule in growth(model))


def is_fixed_at_birth(model: Model, of: str) -> bool:
    """Whether a site keeps this degree as it was born."""
    return of != "k" and is_inborn(model, of) and has_only_births(model)


@lru_cache(maxsize=256)
def least_degree(model: Model, of: str = "k") -> int:
    """Return the degree below which no site falls, the first few aside."""
    if any(rule.lowers_degrees for rule in model.active_rules) or not is_inborn(model, of):
        return 0
    return 0 if varies_links(model) else min(_least_links(r, model.schedule) for r in growth(model))


def _least_links(rule: Grow, schedule: str) -> int:
    if rule.mean_links.has(T) and schedule in _NARROW_SCHEDULES:
        means = evaluate(rule.mean_links, t=_TIMES)
        # Between the probes, only a rising mean is safe from dips.
        return int(means[0]) if np.all(means[1:] >= means[:-1]) and means[0] >= 0 else 0
    return rule.least_links(schedule)


def has_only_births(model: Model) -> bool:
    """Whether no rule but `Grow` changes the network."""
    return all(rule.births != 0 for rule in model.active_rules)


def is_fixed_growth(model: Model) -> bool:
    """Whether no rule but `Grow` changes the network, and the links of each birth are certain."""
    return has_only_births(model) and _has_certain_births(model)


def _has_certain_births(model: Model) -> bool:
    rules = growth(model)
    in_turn = model.schedule != "single" and all(rule.rate == 1 for rule in rules)
    return all(map(_is_whole, rules)) and (in_turn or len({rule.links for rule in rules}) == 1)


def _is_whole(rule: Grow) -> bool:
    return rule.law is None and bool(rule.mean_links.is_Integer)


def schedule_shapes_births(model: Model) -> bool:
    """Whether the schedule draws the links of a new site, or the births of a step."""
    return not all(r.rate.is_Integer and (r.law or _is_whole(r)) for r in growth(model))


def schedule_matters(model: Model) -> bool:
    """Whether another schedule may give other networks."""
    return not is_fixed_growth(model) and (
        schedule_shapes_births(model) or not has_only_births(model)
    )


def fixes_link_count(model: Model) -> bool:
    """Whether every step has the same events, so that the start fixes the number of links."""
    whole = model.schedule in ("bernoulli", "even") and all(r.rate.is_Integer for r in model.rules)
    steady = whole and _has_certain_births(model) and not schedule_shapes_births(model)
    return is_fixed_growth(model) or (steady and model.deaths == 0)


def born_with(model: Model, start: InitialNetwork, sites: int) -> Counter[int]:
    """Count the sites after `start`, up to `sites`, by their links at birth, where certain."""
    links, counts = new_links(model), Counter[int]()
    steps, rest = divmod(sites - start.sites, len(links))
    for place, number in enumerate(links):
        counts[number] += steps + (place < rest)
    if not model.multilinks:  # the first sites find too few others to link to
        for old in range(start.sites, min(max(links), sites)):
            drawn = links[(old - start.sites) % len(links)]
            counts[drawn] -= 1
            counts[min(drawn, old)] += 1
    return counts


def link_count(model: Model, start: InitialNetwork, sites: int) -> int:
    """Return the links that `start` and the births up to `sites` bring."""
    births = born_with(model, start, sites)
    return len(start.links) + sum(links * count for links, count in births.items())
