"""Which tight loop, if any, can stand in for the moves of a model."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from continuum.model import K_OUT, AddLinks, Grow, K, Model, RemoveLinks, Rule
from continuum_validation.simulation.shortcuts import MOST_LINKS
from continuum_validation.simulation.state import (
    BY_DEGREE,
    DECAYING_LOOP,
    DEGREE_LOOP,
    DEVELOPING_LOOP,
    GENERAL,
    GROWTH_LOOP,
    Indexes,
)
from continuum_validation.simulation.tables import site_weight

_BEFORE_GROWTH: dict[tuple[type[Rule], ...], int] = {
    (): DEGREE_LOOP,
    (AddLinks,): DEVELOPING_LOOP,
    (RemoveLinks,): DECAYING_LOOP,
}


@dataclass(frozen=True)
class Loop:
    """A loop. That of `growth.py` weighs a site by its gains plus `offset`."""

    kind: int = GENERAL
    offset: float = 0
    surplus: Indexes = field(default_factory=lambda: np.empty(0, np.int32))


@lru_cache(maxsize=32)
def tight_loop(model: Model) -> Loop:
    """Return the loop for a model. Each needs steps that end in one birth with m links."""
    *others, last = rules = model.active_rules
    steady = last.births == 1 and last.fixed_links and not model.depends_on_time
    if not (isinstance(last, Grow) and steady) or model.schedule == "single" or last.triads != 0:
        return Loop()
    m = int(last.mean_links)
    if not 1 <= m <= (1 if others else MOST_LINKS):
        return Loop()
    lines = (site_weight(each, model.fitness).line for rule in rules for each in rule.site_weights)
    if model.directed or not all(line and line["kind"] == BY_DEGREE for line in lines):
        return Loop() if others or last.direction != "out" else _growth_loop(model, last, m)
    suits = m <= np.count_nonzero(model.start.degrees) and all(
        rule.mean_links == 1
        and rule.rate < MOST_LINKS
        and all(weight.is_number for weight in rule.link_weights)
        for rule in others
    )
    return Loop(_BEFORE_GROWTH.get(tuple(map(type, others)), GENERAL) if suits else GENERAL)


def _growth_loop(model: Model, rule: Grow, m: int) -> Loop:
    start, weight = model.start, site_weight(rule.weight, model.fitness)
    sources, targets = np.array(start.links, np.int32).reshape(-1, 2).T
    if rule.redirect != 0:
        tree = np.array_equal(sources, np.arange(1, start.sites))
        uniform = weight.line is not None and weight.terms == {"offset": 1}
        return Loop(GROWTH_LOOP, 0, targets) if tree and m == 1 and uniform else Loop()
    if weight.shift is None or weight.variable == K_OUT:
        return Loop()
    born_with = m * (weight.variable == K)
    gains, offset = start.degrees_of(weight.variable.name) - born_with, born_with + weight.shift
    # The loop draws until it has enough different targets, so enough must be likely.
    likely = start.sites if 100 * offset * start.sites > gains.sum() else np.count_nonzero(gains)
    if gains.min() < 0 or offset < 0 or likely < m:
        return Loop()
    sites = np.arange(start.sites, dtype=np.int32)
    return Loop(GROWTH_LOOP, offset, sites.repeat(gains) if born_with else targets)
