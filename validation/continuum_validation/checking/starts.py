"""The initial networks that a generator may have used, and what follows from each exactly."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import numpy as np

from continuum import ModelError
from continuum.model import Grow, Model, Rule
from continuum.model.initial import InitialNetwork
from continuum.support.arguments import counted
from continuum_validation.sampling import Network

_LARGEST_CLIQUE = 202  # listing every clique up to n sites takes n³/6 links


def active_rules(model: Model) -> list[Rule]:
    """Return the rules that can fire."""
    return [rule for rule in model.rules if getattr(rule, "rate", 1) != 0]


def new_links(model: Model) -> list[int]:
    """Return the links of each site that a step adds."""
    return [int(rule.links) for rule in model.rules_of(Grow)]


def least_degree(model: Model) -> int:
    """Return the degree below which no site falls, the first few aside."""
    return 0 if any(rule.lowers_degrees for rule in active_rules(model)) else min(new_links(model))


def only_grows(model: Model) -> bool:
    """Whether births alone make links, so that their number is certain."""
    return all(isinstance(rule, Grow) for rule in active_rules(model))


def link_count(model: Model, start: InitialNetwork, sites: int) -> int:
    """Return the links that `start` and the births up to `sites` bring."""
    links = new_links(model)
    steps, rest = divmod(sites - start.sites, len(links))
    count = len(start.links) + steps * sum(links) + sum(links[:rest])
    if not model.multilinks:  # the first sites find too few others to link to
        for old in range(start.sites, min(max(links), sites)):
            count -= max(links[(old - start.sites) % len(links)] - old, 0)
    return count


def start_name(start: InitialNetwork) -> str:
    """Return a few words for an initial network."""
    sites, links = start.sites, len(start.links)
    for shape, network in _shapes(sites) if links < 2 * sites else ():
        if network == start:
            return {1: "one site", 2: "one link"}.get(sites, f"a {shape} of {sites} sites")
    if len(set(start.links)) == links == sites * (sites - 1) // 2:
        return f"a clique of {sites} sites"
    return f"{counted(sites, 'site')} with {counted(links, 'link')}"


def possible_starts(model: Model, networks: list[Network]) -> list[InitialNetwork]:
    """Return the initial networks that no exact count rules out, the model's own first."""
    least = least_degree(model)
    # Networks that agree in these counts allow the same initial networks.
    counts = {(n.t or n.sites, n.links, int((n.degrees < least).sum())) for n in networks}
    return [
        start
        for start in allowed_starts(model)
        if all(
            start.sites <= sites
            and (not only_grows(model) or links == link_count(model, start, sites))
            and below <= most_below(model, start, sites)
            for sites, links, below in counts
        )
    ]


def most_below(model: Model, start: InitialNetwork, sites: int) -> int:
    """Return how many sites can have less than the least degree."""
    least = least_degree(model)
    return sites if sites <= least else int((start.degrees < least).sum())


def usual_starts(model: Model) -> list[InitialNetwork]:
    """Return the declared initial network, or else those of up to 2m+2 sites."""
    most = 2 * max(*new_links(model), 1) + 2
    return [start for start in allowed_starts(model) if model.initial or start.sites <= most]


def allowed_starts(model: Model) -> list[InitialNetwork]:
    """Return the declared initial network, or else all the small ones."""
    if model.initial is not None:
        return [model.initial]
    small = _small_networks(2 * max(*new_links(model), 1) + 2)
    return list(dict.fromkeys([model.start, *small]))


def started(model: Model, starts: list[InitialNetwork]) -> Iterator[Model]:
    """Yield the model from each initial network on which its weights are defined."""
    # By growth alone, a smaller clique becomes the default one.
    fills_up = len(model.rules) == 1 and not model.multilinks and model.start in starts
    for start in starts:
        if start == model.start:
            yield model
        elif not (fills_up and start.sites < model.start.sites and _is_clique(start)):
            with suppress(ModelError):
                yield model.replace(initial=start)


def _is_clique(start: InitialNetwork) -> bool:
    return bool(np.all(start.degrees == start.sites - 1))


@lru_cache(maxsize=8)
def _small_networks(most_sites: int) -> list[InitialNetwork]:
    return [network for sites in range(1, most_sites + 1) for _, network in _shapes(sites)]


def _shapes(sites: int) -> Iterator[tuple[str, InitialNetwork]]:
    if sites <= _LARGEST_CLIQUE:
        yield "clique", InitialNetwork.complete(sites)
    yield "star", InitialNetwork(sites, tuple((0, site) for site in range(1, sites)))
    if sites > 3:
        yield "path", InitialNetwork(sites, tuple((site - 1, site) for site in range(1, sites)))
