"""The choices that the rules of one step make among the young sites."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.polynomial.polynomial import polyval
from sympy import Expr

from continuum.model import AGE, Grow, Model
from continuum.model.counts import scheduled_chances
from continuum.numeric.rates import Kind, rates_of
from continuum.numeric.stationary.rates import LongTimeRates, SharedWeight
from continuum.support.arguments import Floats
from continuum.support.errors import SolverError, Unsupported
from continuum.symbolic.rates import rate_terms

AGES = 64
NEGLIGIBLE = 1e-15
_MAX_BINS = 256
_MAX_LINKS, _MAX_CHOICES = 200, 32
# Rarer numbers of links are left out, and rates that depend on t are read at this time.
_RARE, _LATE = 1e-6, 1e100


@dataclass(frozen=True, eq=False)
class Draw:
    """A choice of `winners` distinct sites, by Σ `by_age[age]`·`weights[row, degree]`.

    Both have a last axis for the products of the weight, over which the sum runs.

    Each link that a site has above the mean of its age makes its rivals heavier by the share
    `rivals`, and bars it from the share `barred` of its partners; both are by age.
    """

    winners: int
    weights: Floats
    by_age: Floats
    rivals: Floats
    barred: Floats

    def effective(self, age: int, extra: Floats) -> Floats:
        """Return the weights that have the same chances among independent rivals."""
        # A first-order change is not trusted beyond a factor of 2.
        rivals = (1 + self.rivals[age] * extra).clip(1 / 2, 2)
        partners = np.exp(-self.barred[age] * extra)
        return np.asarray(
            (self.weights[:, : len(extra)] @ self.by_age[age]).clip(0) * partners / rivals
        )


@dataclass(frozen=True, eq=False)
class YoungTurn:
    """A rule's turn after `phase` births of a step: 0, 1, ... events with the chances `counts`.

    Each event has the same draws. Two of them take the same site `together` times as often as
    independent ones would, by age. The births of one phase exclude each other, and each of their
    events adds `fills` to the degree of the newborn site. A share `blocked` of the pairs that an
    event asks for is linked already.
    """

    phase: int
    kind: Kind
    counts: Floats
    together: Floats
    draws: tuple[Draw, ...]
    fills: int = 0
    blocked: float = 0.0

    @cached_property
    def count(self) -> float:
        return float(self.counts @ np.arange(len(self.counts)))

    @cached_property
    def count_square(self) -> float:
        return float(self.counts @ np.arange(len(self.counts)) ** 2)

    def wins(self, age: int, chances: Floats) -> Floats:
        """Return the chance of winning 0, 1, ... links, given a row of chances for each draw.

        It is read off the generating function of the wins, at roots of unity.
        """
        twice = (len(chances) - 1) * np.minimum(
            self.together[age] * chances.prod(0), chances.min(0)
        )
        once = np.minimum(chances.sum(axis=0) - 2 * twice, 1 - twice)
        most = len(self.counts) - 1
        size = len(chances) * min(most, int(3 * most * chances.sum(axis=0).max()) + 12) + 1
        z = np.exp(-2j * np.pi * np.fft.rfftfreq(size))[:, None]
        total = polyval(1 + once * (z - 1) + twice * (z**2 - 1), self.counts)
        law = np.fft.irfft(total, size, axis=0)
        return np.where(law > NEGLIGIBLE, law, 0)


@dataclass(frozen=True, eq=False)
class YoungStep:
    """The turns that draw young sites, in firing order, and each phase's law of the newborn."""

    turns: tuple[YoungTurn, ...]
    births: tuple[Floats, ...]

    @cached_property
    def slots(self) -> list[list[YoungTurn]]:
        """The turns in groups, of which at most one takes place."""
        groups = groupby(self.turns, lambda x: x.phase if x.kind is Kind.BIRTH else x)
        return [list(group) for _, group in groups]


def step_of(rates: LongTimeRates, fitnesses: Floats) -> YoungStep:
    """Return the step from its first birth on."""
    model, young, steps = rates.model, rates.young_gains, rates_of(rates.model, rates.of)
    _require_plain_steps(model)
    links = max(sum(gain.rate for gain in young) / rates.renewal, rates.born.bulk(_RARE))
    if links > _MAX_LINKS or rates.born.power_tails:
        raise SolverError(
            f"up to {links:g} or more links a step to the last few sites are too many to follow; "
            "use fewer, or a weight that fades more slowly than 1/age"
        )
    degrees = np.arange(256 + 8 * rates.mean_degree)
    tables: dict[Expr, tuple[Floats, Floats, Floats, Floats]] = {}
    for gain, by_age in zip(
        young, _age_factors(young, math.ceil(links), steps.period), strict=True
    ):
        weights = [np.outer(x.at_fitness(fitnesses), x.at_degrees(degrees)) for x in gain.products]
        table = np.stack(weights, axis=-1).clip(-1e100, 1e100), by_age, *np.zeros((2, len(by_age)))
        tables |= dict.fromkeys(gain.stands_for, table)
    # Rules that share one birth stand at the end of the step.
    in_turn = len(steps.births) == steps.period
    first = steps.events.index(steps.births[0]) + 1 if in_turn else 0
    turns, births, phase = [], np.zeros((steps.period, len(degrees))), 0
    for event in (*steps.events[first:], *steps.events[:first]):
        ends = [x.weight.expression for x in event.gains if x.weight.expression in tables]
        mean = round(event.mean(_LATE), 9)
        if event.kind is Kind.BIRTH:
            law = mean * _without_rare(event.link_law(_LATE))
            np.add.at(
                births[(phase + 1) % steps.period], np.arange(len(law)) * bool(event.fills), law
            )
            choices = _choices_of_births(law, model.multilinks)
        else:
            numbers, chances = scheduled_chances(mean / event.batch, event.schedule)
            pair = len(ends) == 2 and ends[0] == ends[1] and not model.loops
            choices = [(1 + pair, np.bincount(numbers * event.batch, chances).astype(float))]
            ends = ends[: 2 - pair]
        for winners, counts in choices if ends and mean else ():
            draws = tuple(Draw(winners, *tables[end]) for end in ends)
            together = np.full(len(draws[0].by_age), float(model.loops))
            fills = winners * (event.kind is Kind.BIRTH and bool(event.fills))
            turns.append(YoungTurn(phase, event.kind, counts, together, draws, fills))
        phase += in_turn and event.kind is Kind.BIRTH
    return YoungStep(tuple(turns), tuple(np.trim_zeros(law, "b") for law in births))


def _require_plain_steps(model: Model) -> None:
    """Refuse births that follow a pattern, and directed links unless every pair is legal."""
    for rule in model.rules_of(Grow):
        evened = model.schedule == "even" and rule.law is None and not rule.fixed_links
        if evened or not (rule.fixed_rate or model.schedule == "single"):
            raise Unsupported(
                f"the births of {rule} follow a pattern that the last few sites feel, and their "
                'mean field takes them as independent; use a mapping of links or schedule="single"'
            )
    if not model.directed or (model.multilinks and model.loops):
        return
    for flow in rate_terms(model).gains:
        if flow.weight.has(AGE) and flow.partner.has(AGE):
            raise Unsupported(
                "directed links join the last few sites, and their mean field knows which pairs "
                "are legal only without directions; set multilinks and loops, or simulate"
            )


def _without_rare(law: Floats) -> Floats:
    kept = np.trim_zeros(np.where(law > _RARE, law, 0), "b")
    return np.asarray(kept / kept.sum())


def _choices_of_births(law: Floats, multilinks: bool) -> list[tuple[int, Floats]]:
    """Return each number of winners that a birth may draw, with the law of its draws."""
    if multilinks:
        return [(1, np.append(1 - law[1:].sum(), law[1:]))] if law[1:].any() else []
    if np.count_nonzero(law) > _MAX_CHOICES:
        raise SolverError(
            f"more than {_MAX_CHOICES} numbers of distinct links to the last few sites are too "
            "many to follow; use a narrower law, or set multilinks=True"
        )
    return [(links, np.array([1 - x, x])) for links, x in enumerate(law) if links and x]


def _age_factors(gains: tuple[SharedWeight, ...], links: int, period: int) -> list[Floats]:
    """Return each gain's age factors, age by age and then in bins that stand for one site each.

    A bin holds so little of the weight that it hardly matters how many sites share it.
    """
    single = period * math.ceil((AGES + 2 * links) / period)
    edges = np.append(np.arange(2**14), np.geomspace(2**14, 1e16, 2**14)) + 0.5
    middles = (edges[1:] + edges[:-1]) / 2
    terms = np.array([x.age(age=middles) * np.diff(edges) for gain in gains for x in gain.products])
    terms = np.nan_to_num(terms, posinf=0)
    for row in terms:  # the ages beyond fall as a geometric series
        row[-1] /= 1 - row[-1] / row[-2] if 0 < row[-1] < row[-2] else 1
    terms /= (totals := terms.sum(axis=1, keepdims=True).clip(1e-300))
    later = np.pad(terms[:, single:].cumsum(axis=1), ((0, 0), (1, 0)))
    contested = (later[:, -1] / terms[:, links - 1 :].sum(axis=1).clip(1e-300)).max()
    bins = period * math.ceil(_MAX_BINS * min(links * contested, 1) / period)
    progress = later.sum(axis=0)
    marks = np.linspace(0, progress[-1], bins + 1)
    binned = np.hstack([terms[:, :single], np.diff([np.interp(marks, progress, x) for x in later])])
    splits = np.cumsum([len(gain.products) for gain in gains])[:-1]
    return [(factors / factors.sum()).T for factors in np.split(binned * totals, splits)]
