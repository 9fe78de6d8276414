"""The initial networks that a generator may have used, and the conventions that act like one."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

from continuum import ModelError
from continuum.model import Model, Rule
from continuum.model.expressions import T
from continuum.model.initial import InitialNetwork
from continuum.support.arguments import counted
from continuum_validation.checking.growth import is_fixed_growth, new_links

LARGEST_START = 20  # sites, or 2m+2 if that is more
_LARGEST_CLIQUE = 202  # listing every clique up to n sites takes n³/6 links


def _is_mutual(start: InitialNetwork) -> bool:
    """Whether it is directed, with every link in both directions."""
    return start.sites > 1 and bool(start.links) and {*start.links} == {*start.reversed().links}


@lru_cache(maxsize=1024)
def shape_of(start: InitialNetwork) -> str | None:
    """Return "clique", "star", "path" or "ring", if the network has the degrees of one."""
    sites, degrees = start.sites, sorted((start.degrees // (1 + _is_mutual(start))).tolist())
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
        few = ("one loop", "a repeated link") if shape == "ring" else ("one site", "one link")
        name = few[start.sites - 1] if start.sites < 3 else f"a {shape} of {start.sites} sites"
        return name + ", linked both ways" * _is_mutual(start)
    return f"{counted(start.sites, 'site')} with {counted(len(start.links), 'link')}"


def usual_size(model: Model) -> int:
    """Return the sites up to which an initial network is nothing special: 2m+2."""
    return 2 * max(*new_links(model), 1) + 2


def allowed_starts(model: Model) -> list[InitialNetwork]:
    """Return the declared initial network, or else the default and then the others by size."""
    if model.initial is not None:
        return [model.initial]
    # The rings of one and two sites.
    others = [InitialNetwork(1, ((0, 0),))] * model.loops
    others += [InitialNetwork(2, ((0, 1),) * 2)] * (model.multilinks and not model.directed)
    for sites in range(1, max(usual_size(model), LARGEST_START) + 1):
        others += _directed_shapes(sites) if model.directed else shapes(sites).values()
    others.sort(key=lambda start: start.sites)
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


@lru_cache(maxsize=256)
def _directed_shapes(sites: int) -> tuple[InitialNetwork, ...]:
    """Return those shapes with links to the older sites, or both ways; a cycle; a star outwards."""
    plain = shapes(sites)
    found = [start.reversed() for start in plain.values()]
    if sites > 2:
        cycle = tuple((site, (site + 1) % sites) for site in range(sites))
        found += [plain["star"], InitialNetwork(sites, cycle)]
    found += [InitialNetwork(sites, s.links + s.reversed().links) for s in plain.values()]
    return tuple(dict.fromkeys(found))


def reordered(model: Model) -> Model:
    """Return the model with growth at the other end of a step, which acts like another start."""
    if model.schedule == "single" or is_fixed_growth(model):
        return model
    grew_first = model.rules[0].births != 0
    rules = sorted(model.rules, key=lambda rule: (rule.births != 0) == grew_first)
    return Model(*rules, **model.options)


def other_clocks(model: Model) -> dict[str, Model]:
    """Return the model as it runs if a generator counts t otherwise, by the words for that."""
    lags = {"t counted from 0": 1, "t counted from the start": model.start.sites}
    found = {}
    for words, lag in lags.items() if model.depends_on_time else ():
        with suppress(ModelError):
            found[words] = Model(*(_delayed(rule, lag) for rule in model.rules), **model.options)
    return found


def _delayed(rule: Rule, lag: int) -> Rule:
    return rule.substituted({T.name: T - lag}) if rule.depends_on_time else rule


def conventions(run: Model, stated: Model) -> str:
    """Return the words for the start of a run, and for how else it departs from the model."""
    clocks = other_clocks(stated.replace(initial=run.initial)).items()
    parts = [words for words, other in clocks if {*other.rules} == {*run.rules}][:1]
    if type(run.rules[0]) is not type(stated.rules[0]):
        parts.insert(0, f"{type(run.rules[0]).__name__} first")
    return start_name(run.start) + (f", with {' and '.join(parts)}" if parts else "")
