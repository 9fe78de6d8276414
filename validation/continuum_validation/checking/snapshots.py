"""Networks that are earlier states of another one, and so no independent evidence.

A snapshot agrees with its later state site by site. An independent network agrees with it no better
than when each site is taken for the one born a step later, which needs no model to tell.
"""

import math
from collections import defaultdict

import numpy as np

from continuum.support.arguments import Integers
from continuum_validation.reading.labels import pair_keys
from continuum_validation.sampling import Network

_SIGMAS = 5.0
_LEAST_SITES = 25  # fewer cannot be that far from chance
_MOST_SITES = 5000  # of the smaller network, which are plenty
_PATIENCE = 8  # networks drawn from a list before it counts as free of snapshots


def later_states(networks: list[Network], step: int) -> dict[int, list[int]]:
    """Return, for the place of each last state in the list, the places of its earlier snapshots.

    `step` is the number of births after which the model's rules repeat.
    """
    sizes = [network.t or network.sites for network in networks]
    by_size = sorted(range(len(networks)), key=sizes.__getitem__)
    smaller = [place for place in by_size if sizes[place] < sizes[by_size[-1]]]
    following: dict[int, int] = {}
    large = [place for place in smaller if sizes[place] >= _LEAST_SITES]
    for tried, place in enumerate(np.random.default_rng(0).permutation(large).tolist()):
        if tried == _PATIENCE and not following:
            break
        for other in (other for other in by_size if sizes[other] > sizes[place]):
            if _agreement(networks[place], networks[other], step)[0] > _SIGMAS:
                following[place] = other
                break
    earlier: dict[int, list[int]] = defaultdict(list)
    for place in reversed(smaller):
        if place in following:
            following[place] = following.get(following[place], following[place])
        else:  # in a series that is known, one too small to prove anything need only fit in
            for last in earlier:
                if _agreement(networks[place], networks[last], step)[1]:
                    following[place] = last
        if place in following:
            earlier[following[place]].append(place)
    return dict(earlier)


def _agreement(small: Network, large: Network, step: int) -> tuple[float, bool]:
    """Return by how many standard deviations two networks agree, and whether one is inside."""
    places = _places(small, large)
    if len(places) <= step:
        return 0.0, False
    if small.edges is None or large.edges is None:
        both = np.flatnonzero(places >= 0)
        before, after = small.degrees[both], large.degrees[places[both]]
        misses = int((before > after)[:-step].sum())
        by_chance = int((before[:-step] > after[step:]).sum())
        return (by_chance - misses) / math.sqrt(by_chance + misses + 1), not misses
    older, younger = np.sort(small.edges[small.edges.max(axis=1) < len(places) - step]).T
    known = np.zeros(large.sites + 1, bool)
    known[places] = True
    links = pair_keys(large.edges[known[large.edges].all(axis=1)], directed=False)

    def shared(first: Integers, second: Integers) -> int:
        pairs = places[np.column_stack([first, second])].astype(np.int32)
        return int(np.isin(pair_keys(pairs, directed=False), links).sum())

    hits = shared(older, younger)
    # Independent networks share links to one hub, or to the site born just before.
    by_chance = max(shared(older, younger + step), shared(older + step, younger + step))
    return (hits - by_chance) / math.sqrt(hits + by_chance + 1), hits == len(older)


def _places(small: Network, large: Network) -> Integers:
    """Return where the first sites of the smaller network are in the larger, or −1."""
    ours, theirs = _identities(small)[:_MOST_SITES], _identities(large)
    if theirs[: len(ours)] == ours:
        return np.arange(len(ours))
    position = {label: place for place, label in enumerate(theirs)}
    return np.array([position.get(label, -1) for label in ours])


def _identities(network: Network) -> list[object] | range:
    if network.t is not None and network.t > network.sites and network.births is not None:
        return list(network.births.tolist())  # the survivors of a run are numbered anew
    return range(network.sites) if network.labels is None else list(network.labels.tolist())
