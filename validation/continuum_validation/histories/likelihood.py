"""The likelihood of a history under a model: a sum of terms, one or two for each rule."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Protocol

import numpy as np
from sympy import Add, Expr, S

from continuum.model import (
    AGE,
    FITNESS,
    AddLinks,
    Grow,
    Model,
    RemoveLinks,
    RemoveSites,
    Rule,
    evaluate,
)
from continuum.support.arguments import Floats
from continuum.support.errors import ModelError, Unsupported
from continuum_validation.histories import counts, ties
from continuum_validation.histories.choices import (
    Chooser,
    LinkChooser,
    PairChooser,
    Score,
    SiteChooser,
    TargetChooser,
    parameters_of,
)
from continuum_validation.histories.detours import targets_of
from continuum_validation.histories.passes.codes import DEATH, GROW, GROW_IN, LINK, UNLINK
from continuum_validation.histories.periods import PeriodCounts
from continuum_validation.histories.replay import Replay
from continuum_validation.histories.rows import Rows, count
from continuum_validation.histories.weights import Values

_KINDS: dict[type[Rule], int] = {AddLinks: LINK, RemoveLinks: UNLINK, RemoveSites: DEATH}
_CHOOSERS: dict[int, tuple[type[Chooser], tuple[Expr, ...]]] = {
    GROW: (TargetChooser, (S.One,)),
    GROW_IN: (TargetChooser, (S.One,)),
    LINK: (PairChooser, (S.One, S.One)),
    UNLINK: (LinkChooser, (S.One,)),
    DEATH: (SiteChooser, ()),
}
EVENT_NAMES = {
    GROW: "links of newcomers",
    GROW_IN: "links to newcomers",
    LINK: "links between old sites",
    UNLINK: "links removed",
    DEATH: "sites removed",
}
_LAST_NETWORK = "fit its last network instead, as in fit(h.at(), model)"


class Term(Protocol):
    @property
    def parameters(self) -> tuple[str, ...]: ...

    def score(self, values: Values) -> Score: ...


def rules_by_kind(model: Model, rows: Rows) -> dict[int, Rule]:
    """Return the rule that makes each kind of event, or refuse a model with no exact likelihood."""
    rules: dict[int, Rule] = {}
    for rule in model.active_rules:
        if FITNESS in rule.symbols:
            raise Unsupported(f"a history does not show the sites' fitness; {_LAST_NETWORK}")
        if isinstance(rule, Grow):
            kind = counts.DIRECTIONS[rule.direction]
            whole = [links for links, _ in rule.law.outcomes] if rule.law else []
        elif type(rule) in _KINDS:
            kind, whole = _KINDS[type(rule)], [rule.mean_links]
        else:
            raise Unsupported(f"a history does not show the events of {rule}; {_LAST_NETWORK}")
        if names := parameters_of(*whole):
            raise ModelError(f"fit cannot vary the whole number {names[0]}; give it a value")
        if kind == DEATH and not rows.recorded:
            raise Unsupported(f"a list of links does not show when a site goes; {_LAST_NETWORK}")
        other = rules.setdefault(kind, rule)
        if other is not rule and not (kind < LINK and _choice(other) == _choice(rule)):
            raise Unsupported(f"a history does not tell {other} from {rule}; {_LAST_NETWORK}")
    grows = model.rules_of(Grow)
    if model.schedule != "single" and (grows[1:] or grows[0].rate != 1):
        raise Unsupported(
            "a history does not show where a step ends, unless each has one birth; give one Grow "
            'a law of links, or set schedule="single"'
        )
    return rules


def _choice(rule: Rule) -> dict[str, object]:
    return {name: value for name, value in rule.settings().items() if name not in ("rate", "links")}


def uses_age(models: Iterable[Model]) -> bool:
    return any(AGE in rule.symbols for model in models for rule in model.active_rules)


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The terms for the choices, and those for the counts: exact ones, or else by periods."""

    model: Model
    rules: dict[int, Rule]
    replay: Replay
    tally: PeriodCounts
    counting: tuple[Term, ...]
    share: float = 1  # of the choices, from the first on, that count

    @classmethod
    def of(cls, model: Model, replay: Replay) -> "Likelihood":
        """Return the likelihood with its counts by periods, which is smooth in every parameter."""
        events = replay.events
        rules, tally = rules_by_kind(model, events.rows), PeriodCounts.of(events)
        terms: list[Term] = [counts.PeriodNewcomers(events, tally, model)]
        if others := _between_births(rules):
            terms.append(counts.PeriodRates(tally, model, others))
        return cls(model, rules, replay, tally, tuple(terms))

    @cached_property
    def exact_counting(self) -> tuple[Term, ...]:
        """The exact counterpart of each term for the counts, if the order of events is known."""
        events = self.replay.events
        if events.tied.any():
            return ()
        steps, others = counts.Steps(events, self.model), _between_births(self.rules)
        rates = counts.Draws if self.model.schedule == "single" else counts.Turns
        return counts.Newcomers(steps), *([rates(steps, others)] if others else [])

    @cached_property
    def choosers(self) -> dict[int, Chooser]:
        """By kind of event. Those for which the model has no rule count as uniform choices."""
        found, present = {}, np.bincount(self.replay.events.kinds, minlength=DEATH + 1)
        for kind, (chooser, uniform) in _CHOOSERS.items():
            rule = self.rules.get(kind)
            weights = uniform if rule is None else rule.site_weights + rule.link_weights
            loops = self.model.loops or kind != LINK
            if present[kind] and len(choices := self.replay.choices(kind, loops)):
                choices = choices.earliest(self.share)
                found[kind] = (
                    targets_of(choices, self.model, rule)
                    if isinstance(rule, Grow)
                    else chooser(choices, self.model, *weights)
                )
        return found

    @cached_property
    def unmade(self) -> dict[str, int]:
        """The events that the model does not make at any values, by their name."""
        events, found = self.replay.events, {}
        for kind in (LINK, UNLINK, DEATH):
            if kind not in self.rules:
                found[EVENT_NAMES[kind]] = count(events.happen(kind))
        if not self.model.loops and LINK in self.rules:
            found["loops"] = count(events.happen(LINK) & np.equal(*events.rows.edges.T))
        return {name: number for name, number in found.items() if number}

    @cached_property
    def gauge(self) -> tuple[Term, ...]:
        """A term that makes the rates add up to 1, if only their ratios count and all are free."""
        rates = [rule.rate for rule in self.model.rules]
        names = parameters_of(*rates)
        trial = {name: 0.11 + index / 37 for index, name in enumerate(names)}
        double = {name: 2 * value for name, value in trial.items()}
        scales = all(
            np.isclose(evaluate(rate, t=9, **double), 2 * evaluate(rate, t=9, **trial))
            for rate in rates
        )
        stiffness = 1e3 * len(self.replay.changes)
        return (_Gauge(names, Add(*rates), stiffness),) * (bool(names) and scales)

    @property
    def terms(self) -> Iterator[Term]:
        yield from (*self.choosers.values(), *self.counting, *self.gauge)

    def log_chance(self, score: Score) -> float:
        """Return the log-likelihood for the sum of the terms.

        An event that the rules do not make is charged as a slip that happens once in a history, so
        that models can be ranked on data which none of them makes whole.
        """
        rows = self.replay.events.rows
        if score.weightless or (rows.repeated and not self.model.multilinks):
            return -math.inf
        unmade = score.unmade + 2 * score.doubtful + sum(self.unmade.values())
        slips = unmade * math.log(len(rows.changes))
        return score.log - slips - 2 * math.log(rows.sites) * self.unmade.get("loops", 0)

    def end_weights(self, values: Values) -> ties.EndWeights:
        """Return the weights that guide the order within stamps, or none if any order will do."""
        rows = self.replay.events.rows
        if not self.replay.events.tied.any() or (len(self.choosers) < 2 and not rows.directed):
            return {}
        mean = 2 * len(rows.changes) / rows.sites
        typical = {"age": rows.sites / 4, "mean_k": mean, "k1": mean, "k2": mean, **values}

        def table(weight: Expr, name: str, k_in: Floats, k_out: Floats) -> Floats:
            return evaluate(weight, **typical | {"k_in": k_in, "k_out": k_out, name: k_in + k_out})

        def either(weights: tuple[Expr, ...], k: Floats, none: Floats) -> Floats:
            at_mean = np.array(math.ceil(mean)), np.array(0.0)
            with np.errstate(all="ignore"):
                return sum(table(w, "k", k, none) / table(w, "k", *at_mean) for w in weights)  # type: ignore[return-value]

        found = {}
        for kind, chooser in self.choosers.items():
            for side in range(2 * bool(chooser.weights)):
                weight = chooser.weights[min(side, len(chooser.weights) - 1)]
                found[kind, side] = partial(
                    table, weight, f"k{side + 1}" if kind == UNLINK else "k"
                )
                if kind == LINK and not rows.directed:
                    found[kind, side] = partial(either, chooser.weights)
        return found

    def require_visible(self, values: Values) -> None:
        """Refuse a model whose sites a list of links would not show."""
        rows, model, t = self.replay.events.rows, self.model, self.tally.times.ravel()
        for rule in () if rows.recorded or not t.size else model.rules_of(Grow):
            if counts.link_chances(rule, model.schedule, t, 0, False, values).mean() > 0.01:
                raise Unsupported(
                    f"{rule} gives birth to sites without links, and a list of links does not show "
                    f"when; {_LAST_NETWORK} with sites="
                )


@dataclass(frozen=True)
class _Gauge:
    parameters: tuple[str, ...]
    total: Expr
    stiffness: float

    def score(self, values: Values) -> Score:
        return Score(-self.stiffness * float(evaluate(self.total, t=1, **values) - 1) ** 2)


def _between_births(rules: dict[int, Rule]) -> dict[int, Rule]:
    return {kind: rule for kind, rule in rules.items() if kind not in (GROW, GROW_IN)}
