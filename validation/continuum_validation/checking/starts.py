"""The initial networks that a generator may have used, and the links that growth adds to each."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

from continuum import ModelError
from continuum.model import Grow, Model, RemoveSites, Rule
from continuum.model.initial import InitialNetwork
from continuum.support.arguments import counted

LARGEST_START = 20  # sites, or 2m+2 if that is more
_LARGEST_CLIQUE = 202  # listing every clique up to n sites takes n³/6 links


def active_rules(model: Model) -> list[Rule]:
    """Return the rules that can fire."""
    return [rule for rule in model.rules if getattr(rule, "rate", 1) != 0]


def new_links(model: Model) -> list[int]:
    """Return the links of each site that a step adds."""
    return [int(rule.mean_links) for rule in model.rules_of(Grow)]


def least_degree(model: Model) -> int:
    """Return the degree below which no site falls, the first few aside."""
    return 0 if any(rule.lowers_degrees for rule in active_rules(model)) else min(new_links(model))


def only_grows(model: Model) -> bool:
    """Whether births alone make links, so that their number is certain."""
    return all(isinstance(rule, Grow) for rule in active_rules(model))


def fixes_link_count(model: Model) -> bool:
    """Whether every step has the same events, so that the start fixes the number of links."""
    rates = [getattr(rule, "rate", 1) for rule in model.rules]
    steady = model.schedule in ("bernoulli", "even") and all(rate % 1 == 0 for rate in rates)
    return only_grows(model) or (steady and not model.rules_of(RemoveSites))


def link_count(model: Model, start: InitialNetwork, sites: int) -> int:
    """Return the links that `start` and the births up to `sites` bring."""
    links = new_links(model)
    steps, rest = divmod(sites - start.sites, len(links))
    count = len(start.links) + steps * sum(links) + sum(links[:rest])
    if not model.multilinks:  # the first sites find too few others to link to
        for old in range(start.sites, min(max(links), sites)):
            count -= max(links[(old - start.sites) % len(links)] - old, 0)
    return count


@lru_cache(maxsize=256)
def shape_of(start: InitialNetwork) -> str | None:
    """Return "clique", "star", "path" or "ring", if the network has the degrees of one."""
    sites, degrees = start.sites, sorted(start.degrees.tolist())
    patterns = {
        "clique": [sites - 1] * sites,
        "star": [1] * (sites - 1) + [sites - 1],
        "path": [1, 1] + [2] * (sites - 2),
        "ring": [2] * sites,
    }
    return next((shape for shape, pattern in patterns.items() if degrees == pattern), None)


def start_name(start: InitialNetwork) -> str:
    """Return a few words for an initial network.

    >>> start_name(InitialNetwork.of([(0, 3), (1, 3), (2, 3)]))
    'a star of 4 sites'
    """
    if shape := shape_of(start):
        return {1: "one site", 2: "one link"}.get(start.sites, f"a {shape} of {start.sites} sites")
    return f"{counted(start.sites, 'site')} with {counted(len(start.links), 'link')}"


def usual_size(model: Model) -> int:
    """Return the sites up to which an initial network is nothing special: 2m+2."""
    return 2 * max(*new_links(model), 1) + 2


def allowed_starts(model: Model) -> list[InitialNetwork]:
    """Return the declared initial network, or else the default and then the others by size."""
    if model.initial is not None:
        return [model.initial]
    sizes = range(1, max(usual_size(model), LARGEST_START) + 1)
    others = (start for sites in sizes for start in shapes(sites).values())
    return [model.start, *(start for start in others if start != model.start)]


def started(model: Model, starts: Iterable[InitialNetwork]) -> Iterator[Model]:
    """Yield the model from each initial network on which its weights are defined."""
    for start in starts:
        with suppress(ModelError):
            yield model if start == model.start else model.replace(initial=start)


@lru_cache(maxsize=256)
def shapes(sites: int) -> dict[str, InitialNetwork]:
    """Return the different cliques, stars, paths and rings of one size."""
    path = tuple(pairwise(range(sites)))
    found = {"clique": InitialNetwork.complete(sites)} if sites <= _LARGEST_CLIQUE else {}
    if sites > 2:
        found["star"] = InitialNetwork(sites, tuple((0, site) for site in range(1, sites)))
    if sites > 3:
        found["path"] = InitialNetwork(sites, path)
        found["ring"] = InitialNetwork(sites, (*path, (0, sites - 1)))
    return found
