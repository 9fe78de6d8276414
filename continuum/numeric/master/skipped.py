"""The numbers of links and of sites as random walks, which cannot leave their ranges.

While they are few, some removals find nothing and some new links no pair, and are skipped. The
means never show that, so the laws of both numbers are followed for as long as it happens.
"""

import math
from typing import NamedTuple

import numpy as np

from continuum.numeric.coordinates import Coordinates
from continuum.numeric.grids.degrees import scattered
from continuum.numeric.rates import Event, Kind
from continuum.support.arguments import Floats

_NEGLIGIBLE = 1e-5
_MOST_WORK = 2e8
_WORK_PER_TURN = 5e4
# With more initial links, or more events in a step, the walk is narrow beside its mean.
_MANY = 1000


class Laws(NamedTuple):
    """The chances of 0, 1, 2, ... links and sites, which are taken as independent."""

    links: Floats
    sites: Floats


def skipped_events(coordinates: Coordinates, t: int) -> Floats:
    """Return the expected skipped events of each rule, a row for each of the first steps."""
    model, rates = coordinates.model, coordinates.rates
    links, sites, events = len(model.start.links), model.start.sites, rates.events
    many = max(links, sites, *(event.mean(x) for event in events for x in (sites + 1, t))) > _MANY
    # Events that vary no more than by a coin are skipped much as the mean numbers have it.
    bounded = (Kind.DEATH,) if model.multilinks else (Kind.DEATH, Kind.LINK)
    bursts = any(x.kind in bounded and x.variance(sites + 1) > 0.25 for x in events)
    if many or not (bursts or rates.has(Kind.CUT)):
        return np.zeros((0, len(events)))
    laws = Laws(np.eye(1, links + 1, links)[0], np.eye(1, sites + 1, sites)[0])
    take_step = _single_events if model.schedule == "single" else _turns
    work, skipped = 0.0, []
    for step in range((t - sites) // rates.period + 1):
        skipped.append(np.zeros(len(events)))
        laws, turns = take_step(coordinates, laws, step, skipped[-1])
        laws = Laws(*(law[: np.flatnonzero(law > 1e-12)[-1] + 1] for law in laws))
        work += turns * (_WORK_PER_TURN + 100 * len(laws.links))
        if work > _MOST_WORK or (step > links + 16 and np.sum(skipped[-16:]) < _NEGLIGIBLE):
            break
    return np.array(skipped)


def _turns(coordinates: Coordinates, laws: Laws, step: int, skipped: Floats) -> tuple[Laws, int]:
    """Let each rule take its turn, and return the laws afterwards with the number of turns."""
    rates = coordinates.rates
    t = coordinates.model.start.sites + 1 + step * rates.period
    for indices in rates.turns:
        outcomes = []
        for index in indices:
            event = rates.events[index]
            share, chances = (event.mean(t), None) if event.links else (1, event.chances(step, t))
            after, skipped[index] = _after(coordinates, laws, event, chances, t)
            outcomes.append((share, after))
        laws = _mixed(outcomes)
    return laws, len(rates.events)


def _single_events(
    coordinates: Coordinates, laws: Laws, step: int, skipped: Floats
) -> tuple[Laws, int]:
    """Do the same with the events of one birth on average, each of a rule that chance picks."""
    events, t = coordinates.rates.events, coordinates.model.start.sites + 1 + step
    rates = np.array([event.mean(t) / event.batch for event in events])
    draws = math.ceil(rates.sum())
    for _ in range(draws):
        outcomes = [(max(1 - rates.sum() / draws, 0), laws)]
        for index, event in enumerate(events):
            chances = np.eye(1, event.batch + 1, event.batch)[0]
            after, failed = _after(coordinates, laws, event, chances, t)
            outcomes.append((rates[index] / draws, after))
            skipped[index] += failed * rates[index] / draws
        laws = _mixed(outcomes)
    return laws, draws * len(events)


def _after(
    coordinates: Coordinates, laws: Laws, event: Event, chances: Floats | None, t: int
) -> tuple[Laws, float]:
    """Return the laws after a birth or a random number of other events, and those skipped."""
    links, sites = laws
    living = max(float(sites @ np.arange(len(sites))), 1)
    simple = not coordinates.model.multilinks
    if event.kind is Kind.BIRTH or chances is None:
        numbers, chances = event.link_chances(t)
        most = min(round(living), _MANY) if simple else _MANY
        made = np.bincount(np.minimum(numbers, most).astype(np.int64), chances)
        return Laws(np.convolve(links, made), np.append(0, sites)), 0.0
    if event.kind is Kind.LINK:
        pairs = living * coordinates.most_degree(living) * len(coordinates.degrees) / 2
        # Where sites die, their mean number says little of the pairs.
        bounded = simple and not coordinates.rates.has(Kind.DEATH)
        links, failed = _capped(np.convolve(links, chances), pairs if bounded else math.inf)
        return Laws(links, sites), failed
    if event.kind is Kind.CUT:
        links, failed = _lowered(links, chances)
        return Laws(links, sites), failed
    if event.kind is Kind.DEATH:
        # A site takes 2/N of the links on average; here none or twice that, for a like variance.
        numbers, lost = np.arange(len(links), dtype=np.float64), min(4 / living, 1)
        hitting = min(2 / living / lost, 1) * (chances @ np.arange(len(chances)))
        parts = math.ceil(hitting)
        for _ in range(parts):
            hit = scattered([np.arange(len(links) + 1.0)], [numbers * (1 - lost)], links)[:-1, 0]
            links = links + hitting / parts * (hit - links)
        sites, failed = _lowered(sites, chances)
        return Laws(links, sites), failed
    assert event.kind is Kind.MOVE
    return laws, 0.0


def _lowered(law: Floats, chances: Floats) -> tuple[Floats, float]:
    """Return the law of a number after so many removals, and those that find nothing."""
    law, most = np.convolve(law, chances[::-1]), len(chances) - 1
    failed = float(law[:most] @ np.arange(most, 0, -1))
    return np.append(law[: most + 1].sum(), law[most + 1 :]), failed


def _capped(law: Floats, most: float) -> tuple[Floats, float]:
    """Return the law of a number that cannot pass a bound, and its mean excess."""
    if len(law) <= most + 1:
        return law, 0.0
    kept, beyond = np.split(law, [round(most)])
    return np.append(kept, beyond.sum()), float(beyond @ np.arange(len(beyond)))


def _mixed(outcomes: list[tuple[float, Laws]]) -> Laws:
    mixed = []
    for laws in zip(*(own for _, own in outcomes), strict=True):
        mixed.append(np.zeros(max(map(len, laws))))
        for (share, _), law in zip(outcomes, laws, strict=True):
            mixed[-1][: len(law)] += share * law
    return Laws(*mixed)
