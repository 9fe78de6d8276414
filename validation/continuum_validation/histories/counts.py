"""The chance of the numbers of events, and of each newcomer's number of links.

Where the order is known and follows the model's schedule, the chance is exact. Otherwise the counts
of each period stand in: their likelihood is that of independent events, and its intervals are
rescaled by the scatter between the periods.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammainc, gammaln, xlogy
from sympy import Add, Expr

from continuum.model import Grow, Model, Rule, evaluate
from continuum.support.arguments import Floats, Integers
from continuum_validation.histories.choices import Score, parameters_of
from continuum_validation.histories.passes.codes import (
    DEATH,
    DIED,
    GROW,
    GROW_IN,
    LINK,
    STRAY,
    UNLINK,
    Flags,
)
from continuum_validation.histories.periods import PeriodCounts
from continuum_validation.histories.rows import count, run_bounds, spread
from continuum_validation.histories.sorting import SMALL_START, Events
from continuum_validation.histories.weights import Infeasible, Values

DIRECTIONS = {"out": GROW, "in": GROW_IN}


def amount(expression: Expr, t: Any, values: Values) -> Floats:
    """Return a rate, a mean or a chance."""
    found = evaluate(expression, t=t, **values)
    if not ((found >= 0) & (found < np.inf)).all():
        raise Infeasible
    return found


def scheduled(schedule: str, mean: Floats, number: Any, at_least: Any) -> Floats:
    """Return the chance that a schedule draws `number` around a mean, or `at_least` so many."""
    if schedule == "poisson":
        exactly = np.exp(xlogy(number, mean) - mean - gammaln(number + 1))
        tail = np.where(number > 0, gammainc(np.maximum(number, 1), mean), 1)
    elif schedule == "geometric":
        tail = (mean / (1 + mean)) ** number
        exactly = tail / (1 + mean)
    else:  # the others take the two nearest whole numbers
        exactly, tail = np.maximum(1 - abs(mean - number), 0), np.clip(mean + 1 - number, 0, 1)
    return np.where(at_least, tail, exactly)


def link_chances(
    rule: Grow, schedule: str, t: Any, number: Any, at_least: Any, values: Values
) -> Floats:
    """Return the chance that a newcomer has `number` links, or `at_least` so many."""
    law = rule.law
    if law is None:
        drawn = not (rule.fixed_links and rule.mean_links.is_number)
        mean = amount(rule.mean_links, t, values)
        return scheduled(schedule if drawn else "bernoulli", mean, number, at_least)
    if law.named is not None:
        named = law.named.distribution
        return np.asarray(np.where(at_least, named.sf(number - 1), named.pmf(number)), float)
    return sum(  # type: ignore[return-value]
        amount(chance, t, values) * np.where(at_least, number <= int(links), number == int(links))
        for links, chance in law.outcomes
    )


def _scored(chances: Floats, times: Any) -> Score:
    made = chances > 0
    return Score(float(np.log(chances[made]) @ times[made]), 0, int(times[~made].sum()))


def _grouped(keys: NDArray[Any], t: NDArray[Any], timed: bool) -> tuple[Integers, Any, Integers]:
    """Return the distinct keys, a t for each and their frequencies; or all, if t matters."""
    if timed:
        return keys, t, np.ones(len(keys), np.int64)
    times = np.bincount(keys)
    distinct = np.flatnonzero(times)
    return distinct, np.ones(len(distinct)), times[distinct]


class Steps:
    """A history without ties, event by event, after its initial network."""

    def __init__(self, events: Events, model: Model) -> None:
        self.events, self.model, rows = events, model, events.rows
        self.kinds = events.kinds[events.bounds[1:-1]]
        self.is_birth: Flags = np.diff(events.born[1:]) > 0
        self.born = events.born[1:]  # before each event, and at the end
        self.living = self.born
        if rows.recorded:
            self.living = self.born - np.cumsum(events.by_stamp(rows.changes == DIED))

    @cached_property
    def stuck(self) -> dict[int, Flags]:
        """By kind of event, whether it has no legal move: before each event, and at the end."""
        model, n = self.model, self.living.astype(np.int64)
        links = self.events.rows.links_before(self.events.bounds[1:])
        pairs = n * (n - 1) // (2 - model.directed) + n * model.loops
        full = pairs == 0 if model.multilinks else links >= pairs
        return {LINK: full, UNLINK: links == 0, DEATH: n == 0}


class Newcomers:
    """The exact chance of each newcomer's direction and number of links."""

    def __init__(self, steps: Steps) -> None:
        self.model = model = steps.model
        events = steps.events
        self.parameters = parameters_of(*_amounts(model))
        births = np.flatnonzero(np.isin(steps.kinds, (GROW, GROW_IN)))
        aligned = events.kinds == events.kinds[events.leaders]
        self._crossed = count(events.birth_links & ~aligned)
        links = events.by_stamp(events.birth_links & aligned)[1:][births]
        living = steps.living[births]
        exhausted = living == 0 if model.multilinks else links >= living
        keys = 4 * links + 2 * exhausted + (steps.kinds[births] == GROW_IN)
        self._groups = _grouped(keys, steps.born[births] + 1, model.depends_on_time)

    def score(self, values: Values) -> Score:
        (keys, t, times), model = self._groups, self.model
        links, exhausted, kinds = keys >> 2, keys & 2, GROW + (keys & 1)
        chances = sum(
            amount(rule.rate, t, values)
            * link_chances(rule, model.schedule, t, links, exhausted, values)
            * ((kinds == DIRECTIONS[rule.direction]) | (links == 0))
            for rule in model.rules_of(Grow)
        )
        log, _, unmade, _ = _scored(chances / _births(model, t, values), times)
        return Score(log, 0, unmade + self._crossed)


class Turns:
    """The exact chance of the events between births, where each rule has its turn in a step."""

    def __init__(self, steps: Steps, rules: Mapping[int, Rule]) -> None:
        self.model = model = steps.model
        self.parameters = parameters_of(*(rule.rate for rule in rules.values()))
        place = model.rules.index(model.rules_of(Grow)[0])
        turns = sorted(
            rules, key=lambda kind: (model.rules.index(rules[kind]) - place) % len(model.rules)
        )
        gaps, done = np.cumsum(steps.is_birth), np.r_[0, np.flatnonzero(steps.is_birth) + 1]
        t, self._rules = steps.born[done] + 1, []
        for kind in turns:
            rule = rules[kind]
            changes = np.bincount(gaps[steps.kinds == kind], minlength=len(done))
            done = done + changes
            size = max(int(rule.mean_links), 1)
            stuck = steps.stuck[kind][done]
            keys = 4 * -(-changes // size) + 2 * stuck + ((changes % size > 0) & ~stuck)
            fired = np.ones(len(keys), bool)
            fired[0 if model.rules.index(rule) > place else -1] = False
            if len(keys) > 2 * SMALL_START:  # the data may have their own start, and end in a step
                edges = np.r_[:SMALL_START, -1]
                fired[edges] &= np.isin(keys[edges], keys[SMALL_START:-1]) | stuck[edges]
            timed = rule.depends_on_time or model.schedule == "even"
            self._rules.append((rule, *_grouped(keys[fired], t[fired], timed)))

    def score(self, values: Values) -> Score:
        log, unmade, schedule = 0.0, 0, self.model.schedule
        for rule, keys, t, times in self._rules:
            mean = amount(rule.rate, t, values)
            if schedule == "even":
                mean = np.diff(np.floor(np.cumsum(mean) + 1e-7), prepend=0)
            score = _scored(scheduled(schedule, mean, keys >> 2, keys & 2) * (1 - keys % 2), times)
            log, unmade = log + score.log, unmade + score.unmade
        return Score(log, 0, unmade)


class Draws:
    """The exact chance of the kinds of event, where each step draws one of those possible."""

    def __init__(self, steps: Steps, rules: Mapping[int, Rule]) -> None:
        self.model, self._rules = steps.model, rules
        self.parameters = parameters_of(*(rule.rate for rule in self.model.rules))
        runs = run_bounds(steps.kinds)
        places = np.arange(len(steps.kinds)) - spread(runs, runs)
        keys, starts = np.where(steps.is_birth, GROW, steps.kinds).astype(np.int64), steps.is_birth
        self._broken = 0
        for kind, rule in rules.items():
            size, own = max(int(rule.mean_links), 1), steps.kinds == kind
            starts = starts | (own & (places % size == 0))
            keys |= steps.stuck[kind][:-1].astype(np.int64) << kind
            unfinished = own[runs[:-1]] & (np.diff(runs) % size > 0)
            self._broken += count(unfinished & ~steps.stuck[kind][runs[1:]])
        t = steps.born[:-1][starts] + 1
        self._groups = _grouped(keys[starts], t, self.model.depends_on_time)

    def score(self, values: Values) -> Score:
        keys, t, times = self._groups
        total = _births(self.model, t, values)
        chosen = total * (keys & 7 == GROW)
        for kind, rule in self._rules.items():
            rate = amount(rule.rate, t, values) * (1 - (keys >> kind & 1))
            total, chosen = total + rate, chosen + rate * (keys & 7 == kind)
        log, _, unmade, _ = _scored(chosen / total, times)
        return Score(log, 0, unmade + self._broken)


def _amounts(model: Model) -> list[Expr]:
    """Return the rates of the births, and the numbers of links with their chances."""
    grows = model.rules_of(Grow)
    laws = [sum(rule.law.outcomes, ()) if rule.law else (rule.mean_links,) for rule in grows]
    return [*(rule.rate for rule in grows), *(entry for law in laws for entry in law)]


def _births(model: Model, t: Any, values: Values) -> Floats:
    births = amount(Add(*(rule.rate for rule in model.rules_of(Grow))), t, values)
    if not births.all():
        raise Infeasible
    return births


class ByPeriods(ABC):
    """A likelihood of the counts in each period."""

    parameters: tuple[str, ...]

    def __init__(self, tally: PeriodCounts, model: Model) -> None:
        self.tally, self.model = tally, model
        self._times = tally.times if model.depends_on_time else tally.times[:, :1]

    @abstractmethod
    def by_period(self, values: Values) -> tuple[Floats, int]:
        """Return ln of the chance of each period's counts, and the events that no rule makes."""

    def score(self, values: Values) -> Score:
        logs, unmade = self.by_period(values)
        return Score(float(logs.sum()), 0, unmade)

    def per_birth(self, expression: Expr, values: Values) -> Floats:
        """Return the mean in each period of an amount for a step."""
        t = self._times
        means: Floats = (amount(expression, t, values) / _births(self.model, t, values)).mean(1)
        return means


def _multinomial(counts: list[Any], means: list[Any]) -> tuple[Floats, int]:
    table, shares = np.array(counts, float), np.array(means) / np.sum(means, axis=0)
    return xlogy(table * (shares > 0), shares).sum(axis=0), round(table[shares == 0].sum())


class PeriodRates(ByPeriods):
    """The events of each kind beside the births."""

    def __init__(self, tally: PeriodCounts, model: Model, rules: Mapping[int, Rule]) -> None:
        super().__init__(tally, model)
        self.rules = rules
        self.parameters = parameters_of(*(rule.rate for rule in model.rules))

    def by_period(self, values: Values) -> tuple[Floats, int]:
        tally, rules = self.tally, self.rules
        counts = [tally.events[kind] / max(int(rule.mean_links), 1) for kind, rule in rules.items()]
        means = [self.per_birth(rule.rate, values) for rule in rules.values()]
        return _multinomial([tally.births, *counts], [np.ones(len(tally.births)), *means])


class PeriodNewcomers(ByPeriods):
    """The newcomers' directions, and their mean number of links."""

    def __init__(self, events: Events, tally: PeriodCounts, model: Model) -> None:
        super().__init__(tally, model)
        grows = model.rules_of(Grow)
        self.links = Add(*(rule.links_made for rule in grows))
        self.parameters = parameters_of(*_amounts(model))
        self._bounded = [each for each in _amounts(model) if not each.is_number]
        self._tied, self._misfits = events.tied.any(), None
        means = {rule.mean_links for rule in grows}
        if len(means) == 1 and grows[0].fixed_links and (links := means.pop()).is_number:
            strays = 2 * events.by_stamp(events.kinds == STRAY)
            births = np.maximum(np.diff(events.born) - strays, 0)
            off = abs(events.by_stamp(events.birth_links) - int(links) * births.astype(np.int64))
            self._misfits = int(np.minimum(off, births)[events.born[:-1] >= int(links)].sum())

    @property
    def varies(self) -> bool:
        """Whether the model's newcomers can differ in their number of links."""
        return self._misfits is None

    def by_period(self, values: Values) -> tuple[Floats, int]:
        tally, grows = self.tally, self.model.rules_of(Grow)
        for expression in self._bounded:
            amount(expression, self._times, values)
        rates = [Add(*(rule.rate for rule in grows if rule.direction == way)) for way in DIRECTIONS]
        logs, unmade = _multinomial(
            [tally.events[kind] for kind in DIRECTIONS.values()],
            [self.per_birth(rate, values) for rate in rates],
        )
        if self._misfits is not None:
            return logs, unmade + self._misfits
        counts, ones = [tally.newcomers, tally.links], np.ones(len(logs))
        links, misfits = _multinomial(counts, [ones, self.per_birth(self.links, values)])
        if self._tied:  # only the totals are known, so those that are just right cost nothing
            links -= _multinomial(counts, [ones, tally.links / np.maximum(tally.newcomers, 1)])[0]
        return logs + links, unmade + misfits
