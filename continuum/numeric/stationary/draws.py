"""The choices that the rules of one step make among the young sites."""

import math
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from sympy import Expr

from continuum.numeric.rates import Kind, rates_of
from continuum.numeric.stationary.rates import LongTimeRates, SharedWeight
from continuum.support.arguments import Floats
from continuum.support.errors import SolverError
from continuum.symbolic.rates import require_first_rules

AGES = 64
NEGLIGIBLE = 1e-15
_MAX_BINS = 256
_MAX_LINKS = 200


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
class Turn:
    """A rule's turn after `phase` births of a step: `count` events, each with the same draws.

    Two draws take the same site `together` times as often as independent ones would, by age.
    """

    phase: int
    kind: Kind
    count: float
    schedule: str
    together: Floats
    draws: tuple[Draw, ...]

    @property
    def count_variance(self) -> float:
        random = {"geometric": self.count * (1 + self.count), "poisson": self.count}
        return random.get(self.schedule, self.count % 1 * (1 - self.count % 1))

    def wins(self, age: int, chances: Floats) -> Floats:
        """Return the chance of winning 0, 1, ... links, given a row of chances for each draw.

        It is read off the generating function of the wins, at roots of unity.
        """
        twice = (len(chances) - 1) * np.minimum(
            self.together[age] * chances.prod(0), chances.min(0)
        )
        once = np.minimum(chances.sum(axis=0) - 2 * twice, 1 - twice)
        events = math.ceil(self.count)
        if self.schedule in ("geometric", "poisson"):
            odds = 1 / (self.count * chances.sum(axis=0).max() + 1e-9)
            events = math.ceil(-math.log(NEGLIGIBLE) / math.log1p(odds))
        size = len(chances) * events + 1
        z = np.exp(-2j * np.pi * np.fft.rfftfreq(size))[:, None]
        hit = once * (z - 1) + twice * (z**2 - 1)
        if self.schedule == "geometric":
            total = 1 / (1 - self.count * hit)
        elif self.schedule == "poisson":
            total = np.exp(self.count * hit)
        else:
            total = (1 + hit) ** int(self.count) * (1 + self.count % 1 * hit)
        law = np.fft.irfft(total, size, axis=0)
        return np.where(law > NEGLIGIBLE, law, 0)


def turns(rates: LongTimeRates, fitnesses: Floats) -> list[Turn]:
    """Return the turns that draw young sites, in firing order from the first birth of a step on."""
    steps = rates_of(require_first_rules(rates.model), rates.of)
    model, events, young = rates.model, steps.events, rates.young_gains
    if (links := sum(gain.rate for gain in young) / rates.renewal) > _MAX_LINKS:
        raise SolverError(
            f"{links:g} links a step to the last few sites are too many to follow; "
            "use fewer, or a weight that fades more slowly than 1/age"
        )
    period, degrees = len(steps.birth_degrees), np.arange(256 + 8 * rates.mean_degree)
    tables: dict[Expr, tuple[Floats, Floats, Floats, Floats]] = {}
    for gain, by_age in zip(young, _age_factors(young, math.ceil(links), period), strict=True):
        weights = [np.outer(x.at_fitness(fitnesses), x.at_degrees(degrees)) for x in gain.products]
        table = np.stack(weights, axis=-1).clip(-1e100, 1e100), by_age, *np.zeros((2, len(by_age)))
        tables |= dict.fromkeys(gain.stands_for, table)
    first = next(place for place, event in enumerate(events) if event.kind is Kind.BIRTH) + 1
    ordered = (*events[first:], *events[:first])
    phases = accumulate((event.kind is Kind.BIRTH for event in ordered), initial=0)
    found = []
    for phase, event in zip(phases, ordered, strict=False):
        ends = [x.weight.expression for x in event.gains if x.weight.expression in tables]
        winners, count, schedule = 1, float(event.count), model.schedule
        if event.kind is Kind.BIRTH:
            winners, count = (
                (1, event.birth_degree) if model.multilinks else (event.birth_degree, 1)
            )
            schedule = "even"
        elif len(ends) == 2 and ends[0] == ends[1] and not model.loops:
            winners, ends = 2, ends[:1]
        if draws := tuple(Draw(winners, *tables[end]) for end in ends):
            together = np.full(len(draws[0].by_age), float(model.loops))
            found.append(Turn(phase, event.kind, count, schedule, together, draws))
    return found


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
