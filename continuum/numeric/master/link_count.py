"""The number of links as a random walk, which cannot fall below zero.

While links are few, some removals find none and are skipped. The mean number of links never shows
that, so the law of the number is followed for as long as it reaches down to zero.
"""

import numpy as np

from continuum.model import Model
from continuum.numeric.rates import Event, Kind, Rates
from continuum.support.arguments import Floats

_NEGLIGIBLE = 1e-7
_MOST_WORK = 2e8
_WORK_PER_TURN = 1e4
# With more initial links, or more events in a step, the walk is narrow beside its mean.
_MANY = 1000


def skipped_cuts(model: Model, rates: Rates, t: int) -> Floats:
    """Return the expected skipped events of each rule, a row for each of the first steps."""
    links, events, first = len(model.start.links), rates.events, model.start.sites + 1
    many = links > _MANY or any(event.mean(x) > _MANY for event in events for x in (first, t))
    if many or rates.has(Kind.DEATH) or not rates.has(Kind.CUT):
        return np.zeros((0, len(events)))
    law, work, skipped = np.eye(1, links + 1, links)[0], 0.0, []
    for step in range((t - model.start.sites) // rates.period + 1):
        skipped.append(np.zeros(len(events)))
        now = first + step * rates.period
        for turn, *others in rates.turns:
            event = events[turn]
            chances = event.chances(step, now)
            if event.kind is Kind.BIRTH:
                chances = _born_links([events[index] for index in (turn, *others)], now)
            if event.kind is Kind.CUT:
                law, most = np.convolve(law, chances[::-1]), len(chances) - 1
                skipped[-1][turn] = law[:most] @ np.arange(most, 0, -1)
                law = np.append(law[: most + 1].sum(), law[most + 1 :])
            elif event.kind in (Kind.LINK, Kind.BIRTH):
                law = np.convolve(law, chances)
            work += _WORK_PER_TURN + len(law) * len(chances)
        law = law[: np.flatnonzero(law > 1e-14)[-1] + 1]
        if work > _MOST_WORK or (step > links + 16 and np.sum(skipped[-16:]) < _NEGLIGIBLE):
            break
    return np.array(skipped)


def _born_links(births: list[Event], t: int) -> Floats:
    """Return the law of the links of a birth by one of these rules. Very many count as many."""
    law = np.zeros(_MANY + 1)
    for event in births:
        own = event.mean(t) * event.link_law(t)
        law[: min(len(own), _MANY)] += own[:_MANY]
        law[_MANY] += own[_MANY:].sum()
    return np.trim_zeros(law, "b")
