"""Events that share a time: which of them can be used, and in which order they are replayed.

Within a stamp only the sites of earlier stamps are on offer. Given that an event chose one of them,
it did so by weight, so this is still a likelihood, and one in which the order hardly matters: a
site passes through the same degrees in any order, and the total weight changes little.
"""

from collections.abc import Callable, Mapping
from typing import TypeAlias

import numpy as np

from continuum.support.arguments import Floats, Integers
from continuum.support.errors import ModelError
from continuum_validation.histories.passes.codes import STRAY, Flags, Indexes
from continuum_validation.histories.passes.shuffling import shuffle
from continuum_validation.histories.rows import count, run_bounds, spread
from continuum_validation.histories.sorting import SMALL_START, Events
from continuum_validation.reading.labels import pair_keys

EndWeights: TypeAlias = Mapping[tuple[int, int], Callable[[Floats, Floats], Floats]]
"""For a kind of event and a side of its link, the weight of a site by (k_in, k_out) or (k, 0)."""

# The unknown order of n events that grow a network by a share g shifts the score in proportion to
# n g². The sum of that may be so many times the root of the events, which is the score's spread: if
# newcomers make all links, and otherwise. The study history_coverage shows the bias left.
_BUDGETS = 5.0, 1.0
_MOST_GROWTH = 0.6
_TABULATED = 64


def usable_stamps(events: Events) -> tuple[Flags, float]:
    """Return the stamps in which the network changes little enough, and a factor for errors.

    Where the budget would leave out most rows, they are kept, and errors widen to hold the bias.
    """
    usable, tied = ~events.tied, np.flatnonzero(events.tied)
    if not tied.size:
        return usable, 1.0
    sizes, changes, born = np.diff(events.bounds), events.rows.changes, events.born
    links = events.rows.links_before(events.bounds[tied])
    growth = np.maximum(sizes[tied] / np.maximum(links, 1), np.diff(born)[tied] / born[tied])
    order = np.argsort(growth, kind="stable")[: count(growth <= _MOST_GROWTH)]
    tied, growth = tied[order], growth[order]
    used = sizes[1:][usable[1:]].sum() + np.cumsum(sizes[tied])
    budget = _BUDGETS[count(events.birth_links) + int(sizes[0]) < len(changes)]
    excess = np.cumsum(sizes[tied] * growth**2) / (budget * np.sqrt(used))
    kept = np.logical_and.accumulate((excess <= 1) | (2 * (used - sizes[tied]) < len(changes)))
    usable[tied[kept]] = True
    return usable, float(excess[kept][-1:].max(initial=1))


def too_coarse(cause: str) -> ModelError:
    return ModelError(
        f"the times are too coarse to show how sites were chosen: {cause}. Give finer times, or "
        "use the last network alone, as in fit(h.at(), model)"
    )


def waiting_stamps(events: Events) -> int:
    """Return the stamps that a site must age before an error of one stamp in its age is harmless.

    The bias falls as their square, and the standard error as the root of the events.
    """
    return max(2, round(int(np.diff(events.bounds)[events.tied].sum()) ** 0.25 / 4))


def admissions(events: Events, wait: int) -> tuple[Integers, Indexes]:
    """Return the sites of unknown rank, and the row from which each is on offer, in its order."""
    born, births = events.born, np.diff(events.born)
    stamps = np.flatnonzero(np.r_[True, events.tied[1:]] & (births > 0))
    waits = wait * births[stamps].astype(np.int64)
    waits[0] *= births[0] > SMALL_START and not events.rows.recorded
    later = np.maximum(np.searchsorted(born, born[stamps + 1] + waits), stamps + 1)
    rows = np.repeat(events.bounds[np.minimum(later, len(born) - 1)], births[stamps])
    skipped = born[stamps] - (np.cumsum(births[stamps]) - births[stamps])
    sites = np.arange(len(rows)) + np.repeat(skipped, births[stamps])
    order = np.argsort(rows, kind="stable")
    return sites[order], rows[order]


def middles(events: Events) -> Indexes:
    """Return the births before the middle of each stamp: its clock, and its sites' own birth."""
    return np.asarray(events.born[:-1] + (np.diff(events.born) - 1).clip(0) // 2, np.int32)


def drawn_order(events: Events, weights: EndWeights) -> Indexes:
    """Return the rows in an order that the stamps allow, drawn given the weights if there are any.

    The draw is seeded, and the rows come in one order, so equal data get equal results.
    """
    rows, leaders = events.rows, events.leaders
    stamps = spread(np.arange(len(events.bounds), dtype=np.int32), events.bounds)
    moments = np.random.default_rng(0).random(len(stamps))
    chained = np.zeros(len(stamps), bool)  # the changes of one pair keep their order
    if rows.removes:
        pairs = pair_keys(rows.edges)
        chained[1:] = (pairs[1:] == pairs[:-1]) & (stamps[1:] == stamps[:-1])
        members = np.flatnonzero(chained | np.r_[chained[1:], False])
        chains = np.cumsum(~chained[members])
        moments[members] = moments[members][np.lexsort((moments[members], chains))]
        np.minimum.at(moments, leaders[members], moments[members])
    if weights:
        shuffle(
            *(rows.edges, rows.changes, events.kinds, leaders, chained, events.bounds),
            *(events.born, rows.directed, _tabulated(weights), moments),
        )
    keys = stamps + moments[leaders] * 0.99
    keys[: events.bounds[1]] = np.linspace(-2, -1, events.bounds[1])
    return np.argsort(keys).astype(np.int32)


def contested(events: Events) -> Flags:
    """Return the rows at whose sites the same stamp has another event."""
    found = np.zeros(events.rows.edges.shape, bool)
    rows = np.flatnonzero(spread(events.tied, events.bounds))
    stamps = np.searchsorted(events.bounds, rows, "right")
    keys = (stamps[:, None] << 32 | events.rows.edges[rows]).ravel()
    order = np.argsort(keys)
    bounds = run_bounds(keys[order])
    shared = np.empty(len(keys), bool)
    shared[order] = spread(np.diff(bounds) > 1, bounds)
    found[rows] = shared.reshape(-1, 2)
    return found.any(axis=1)  # type: ignore[return-value]


def _tabulated(weights: EndWeights) -> Floats:
    table = np.zeros((STRAY + 1, 2, _TABULATED, _TABULATED))
    k_in, k_out = np.mgrid[:_TABULATED, :_TABULATED].astype(float)
    for place, weight in weights.items():
        values = np.nan_to_num(weight(k_in, k_out), posinf=0)
        table[place] = np.log(np.maximum(values, 1e-300))
    return table
