"""The number of links as a random walk, which cannot fall below zero.

While links are few, some removals find none and are skipped. The mean number of links never shows
that, so the law of the number is followed for as long as it reaches down to zero.
"""

import numpy as np

from continuum.model import Model
from continuum.numeric.rates import Kind, Rates
from continuum.support.arguments import Floats

_NEGLIGIBLE = 1e-7
_MOST_WORK = 2e8
_WORK_PER_TURN = 1e4
# With more initial links, or more events in a step, the walk is narrow beside its mean.
_MANY = 1000


def skipped_cuts(model: Model, rates: Rates, t: int) -> Floats:
    """Return the expected skipped events of each rule, a row for each of the first steps."""
    links, events = len(model.start.links), rates.events
    many = links > _MANY or any(event.count > _MANY for event in events)
    if many or rates.deaths or not rates.has(Kind.CUT):
        return np.zeros((0, len(events)))
    law, work, skipped = np.eye(1, links + 1, links)[0], 0.0, []
    for step in range((t - model.start.sites) // len(rates.birth_degrees) + 1):
        skipped.append(np.zeros(len(events)))
        for turn, event in enumerate(events):
            chances = event.chances(step, 1)
            if event.kind is Kind.CUT:
                law, most = np.convolve(law, chances[::-1]), len(chances) - 1
                skipped[-1][turn] = law[:most] @ np.arange(most, 0, -1)
                law = np.append(law[: most + 1].sum(), law[most + 1 :])
            elif event.kind is Kind.LINK:
                law = np.convolve(law, chances)
            else:
                law = np.append(np.zeros(event.birth_degree), law)
            work += _WORK_PER_TURN + len(law) * len(chances)
        law = law[: np.flatnonzero(law > 1e-14)[-1] + 1]
        if work > _MOST_WORK or (step > links + 16 and np.sum(skipped[-16:]) < _NEGLIGIBLE):
            break
    return np.array(skipped)
