"""The events of a rule in a span of time, and the links that its newborn sites bring."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from continuum.numeric.rates import Event
from continuum.support.arguments import Floats

_LISTED = 4096
_RAREST = 1e-13
_MOST_TIMES = 8
_RARE_GROUP = 1e-3


@dataclass(frozen=True, eq=False)
class Links:
    """The law of the number of a newborn site's links."""

    numbers: Floats
    chances: Floats

    @cached_property
    def mean(self) -> float:
        return float(self.numbers @ self.chances)

    @cached_property
    def most(self) -> float:
        return float(self.numbers.max())

    @cached_property
    def groups(self) -> list[tuple[float, float]]:
        """A few numbers that stand for those near them, with the chances that keep the mean."""
        bins = np.round(1.5 * np.log2(np.maximum(self.numbers, 0.1)))
        if self.most <= 1.2 * self.numbers.min():
            bins[:] = 0
        numbers, chances = _pooled(self.numbers, self.chances, bins)
        common = numbers * chances > _RARE_GROUP * self.mean
        scale = self.mean / (numbers[common] @ chances[common] + 1e-300)
        return list(zip(numbers[common].tolist(), (scale * chances[common]).tolist(), strict=True))

    def capped(self, sites: float) -> "Links":
        """Return the law if there are only so many sites to link to."""
        return self if self.most <= sites else Links(np.minimum(self.numbers, sites), self.chances)


_NO_LINKS = Links(np.zeros(1), np.ones(1))


@dataclass(frozen=True, eq=False)
class Turn:
    """So many events of one rule, on average."""

    event: Event
    count: float
    links: Links = _NO_LINKS

    @property
    def newborn_ends(self) -> float:
        """The link ends that its newborn sites add to the degrees followed."""
        return self.count * self.links.mean if self.event.fills else 0.0


def turn_of(event: Event, born: int, steps: int, period: int, sites: float) -> Turn:
    """Return a rule's events in the next steps. A newborn site has `sites` to link to."""
    first, last = born + 1.0, born + 1.0 + period * (steps - 1)

    def times(count: int) -> Floats:
        return first + period * ((np.arange(count) + 0.5) * steps / count - 0.5)

    count = event.mean(first)
    if event.rate.variables and steps > 1:
        count = event.batch * float(event.rate(t=times(min(steps, 32))).clip(0).mean())
    if not event.links:
        return Turn(event, steps * count)
    moments: tuple[float, ...] = (1,)
    if event.links_vary:
        change = abs(event.mean_links(last) - event.mean_links(first))
        moments = tuple(times(min(math.ceil(2 * change + 1e-9), _MOST_TIMES)).tolist())
    return Turn(event, steps * count, _links(event, moments).capped(sites))


@lru_cache(maxsize=64)
def _links(event: Event, times: tuple[float, ...]) -> Links:
    laws = zip(*map(event.link_chances, times), strict=True)
    numbers, chances = (np.concatenate(parts) for parts in laws)
    bins = np.where(numbers < _LISTED, numbers, _LISTED + np.round(200 * np.log1p(numbers)))
    pooled, chances = _pooled(numbers, chances / len(times), bins)
    common = chances > _RAREST
    return Links(pooled[common].round(9), chances[common] / chances[common].sum())


def _pooled(numbers: Floats, chances: Floats, bins: Floats) -> tuple[Floats, Floats]:
    """Return the mean number in each bin, and its chance."""
    pools = np.unique(bins, return_inverse=True)[1]
    totals = np.bincount(pools, chances).astype(np.float64)
    return np.bincount(pools, chances * numbers) / (totals + 1e-300), totals
