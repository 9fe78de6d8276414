"""What no run of a model can do, and so which initial networks the data leave possible."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

from continuum.model import Model
from continuum.model.initial import InitialNetwork
from continuum.model.model import DEGREE_WORDS
from continuum.support.arguments import counted
from continuum_validation.checking import structure
from continuum_validation.checking.growth import (
    born_with,
    is_fixed_at_birth,
    is_fixed_growth,
    least_degree,
    link_count,
    new_links,
)
from continuum_validation.checking.starts import (
    allowed_starts,
    shape_of,
    start_name,
    started,
    usual_size,
)
from continuum_validation.sampling import Network

_as_network = lru_cache(maxsize=1024)(structure.as_network)


def possible_starts(
    model: Model, networks: list[Network], among: Iterable[InitialNetwork] | None = None
) -> Iterator[InitialNetwork]:
    """Yield the initial networks that no invariant rules out, the model's own first."""
    invariants = _Invariants(model)
    smallest = min(networks, key=lambda network: network.sites)
    for shape in invariants.likeliest_first(smallest) if among is None else among:
        for start in invariants.numberings(shape, networks):
            if not any(any(invariants.breaches(start, network)) for network in networks):
                yield start


def possible_models(model: Model, networks: list[Network]) -> Iterator[Model]:
    """Yield the model from each initial network from which it can make all of the data."""
    if not any(any(illegal_links(network, model)) for network in networks):
        yield from started(model, possible_starts(model, networks))


def broken_invariants(model: Model, networks: list[Network]) -> list[str]:
    """Return a sentence on each invariant that the first impossible network breaks."""
    invariants = _Invariants(model)
    usual = [s for s in allowed_starts(model) if model.initial or s.sites <= usual_size(model)]
    for index, network in enumerate(networks):
        if next(possible_models(model, [network]), None):
            continue
        faults = list(illegal_links(network, model))
        if not next(started(model, possible_starts(model, [network])), None):
            starts = [candidate.start for candidate in started(model, usual)]
            starts = [s for s in starts if invariants.has_its_links(s, network)] or starts
            breaches = [list(invariants.breaches(start, network)) for start in starts]
            faults += sorted(breaches, key=len)[0]
        return [f"in network {index + 1}, {fault}" if networks[1:] else fault for fault in faults]
    return ["the networks start differently"]


def illegal_links(network: Network, model: Model) -> Iterator[str]:
    """Yield a sentence on each kind of link that the model never makes."""
    if not model.loops and network.loops:
        yield f"the data have {counted(network.loops, 'loop')}, and the model allows none"
    if network.repeated and not may_repeat(model, network):
        repeated = counted(network.repeated, "repeated link")
        yield f"the data have {repeated}, and the model allows none"
    if network.edges is None and network.of == "k" and network.degrees.sum() % 2:
        yield "the degrees have an odd sum, which no network's have"


def may_repeat(model: Model, network: Network) -> bool:
    """Whether the model can repeat a link, or seem to where opposite ones lost their directions."""
    return model.multilinks or (model.directed and not network.directed)


def link_difference(excess: float) -> str:
    """Return the words for links too many or too few.

    >>> link_difference(-41)
    '41 links are missing'
    """
    return f"{_are(abs(excess), 'link')} {'in excess' if excess > 0 else 'missing'}"


class _Invariants:
    """The invariants of one model that depend on where it starts."""

    def __init__(self, model: Model) -> None:
        self.model, self.least = model, least_degree(model)
        self.most = max(new_links(model)) if is_fixed_growth(model) else None

    def likeliest_first(self, network: Network) -> Iterator[InitialNetwork]:
        """Yield the allowed starts. Labels prove nothing, but often show which one to name."""

        def sites_shown(start: InitialNetwork) -> int:
            grown = self.most is not None and network.edges is not None
            if not grown or start.sites > network.sites or not self.has_its_links(start, network):
                return 0
            seen = structure.lowest_numbered(network, start.sites)
            return start.sites * (shape_of(seen) == shape_of(start))

        default, *others = allowed_starts(self.model)
        yield default
        # By growth alone, a smaller clique becomes the default one.
        alone = self.most is not None and len(self.model.rules) == 1
        if alone and not self.model.multilinks and network.sites >= default.sites:
            others = [s for s in others if s.sites >= default.sites or not _is_clique(s)]
        yield from sorted(others, key=sites_shown, reverse=True)

    def numberings(self, start: InitialNetwork, networks: list[Network]) -> list[InitialNetwork]:
        """Return the orders in which the sites of an initial network may have been born."""
        if any(network.births is None for network in networks):
            return [start]
        last = start.sites - 1
        mirrored = InitialNetwork(start.sites, tuple((last - u, last - v) for u, v in start.links))
        others = [mirrored if self.model.directed else mirrored.reversed()]
        if self.most is not None and self.has_its_links(start, networks[0]):
            others += filter(None, [structure.first_sites(networks[0], start.sites)])
        names = self.model.degree_names
        found = {_by_site(start, names): start}
        for other in others:
            if sorted(_by_site(other, names)) == sorted(_by_site(start, names)):
                found.setdefault(_by_site(other, names), other)
        return list(found.values())

    def breaches(self, start: InitialNetwork, network: Network) -> Iterator[str]:
        """Yield a sentence on each invariant that a network breaks, the cheapest first."""
        sites, least = network.t or network.sites, self.least
        if sites < start.sites:
            yield f"the data have {counted(sites, 'site')}, fewer than the initial network"
            return
        has_its_links = self.has_its_links(start, network)
        if self.most is not None and not has_its_links:
            expected = link_count(self.model, start, sites)
            yield (
                f"{link_difference(network.links - expected)} "
                f"({network.links:,}, against {expected:,} from {start_name(start)})"
            )
        yield from islice(self._at_birth(start, network, sites), 1)
        if network.edges is None:
            return
        first = _as_network(start)
        if least and (pieces := structure.components(network)) > structure.components(first):
            yield f"the data fall into {pieces:,} components, and each new site joins an old one"
        elif self.most is not None and has_its_links:
            yield from self._backwards(start, network, self.most)
        if network.births is not None and (least or self.most is not None):
            yield from self._in_birth_order(start, network)

    def _at_birth(self, start: InitialNetwork, network: Network, sites: int) -> Iterator[str]:
        """No site has fewer links than at birth, nor more of a kind that only a birth gives."""
        model, first = self.model, _as_network(start)
        for of in structure.known_degrees(network):
            least, noun = least_degree(model, of), DEGREE_WORDS[of]
            below = structure.sites_below(network, least, of)
            # The first sites find too few to link to, and only their total degree catches up.
            early = 0 if of == "k" or model.multilinks else max(least - start.sites, 0)
            if sites > least and below > structure.sites_below(first, least, of) + early:
                yield f"{_are(below, 'site')} below {noun} {least}, with which each is born"
            if self.most is not None and is_fixed_at_birth(model, of):
                expected = structure.degree_counts(first, of) + born_with(model, start, sites)
                if odd := (structure.degree_counts(network, of) - expected).total():
                    yield (
                        f"births fix each {noun}, and at {counted(odd, 'site')} the data "
                        f"differ from growth out of {start_name(start)}"
                    )

    def has_its_links(self, start: InitialNetwork, network: Network) -> bool:
        return network.links == link_count(self.model, start, network.t or network.sites)

    def _backwards(self, start: InitialNetwork, network: Network, m: int) -> Iterator[str]:
        """Taking away the newest site, again and again, must lead back to the start."""
        left, own = (int(structure.core(each, m).sum()) for each in (network, _as_network(start)))
        if left != own:
            yield (
                f"no order of birth gives each new site {counted(m, 'link')}: the "
                f"{m + 1}-core has {counted(left, 'site')}, against {own or 'none'} from "
                f"{start_name(start)}"
            )
            return
        is_star = 1 < self.least == m < start.sites and shape_of(start) == "star"
        if (
            is_star
            and len(start.links) < start.sites
            and not structure.grew_from_star(network, m, start.sites - 1)
        ):
            yield f"no order of birth leads here from {start_name(start)}"

    def _in_birth_order(self, start: InitialNetwork, network: Network) -> Iterator[str]:
        wrong = structure.misborn(network, self.least, self.most, self.model.multilinks)
        if wrong.size and wrong[-1] >= start.sites:
            late = wrong[wrong >= start.sites]
            bounds = f"{self.least} to {self.most}" if self.most != self.least else self.least
            yield (
                f"a new site has {f'{self.least} or more' if self.most is None else bounds} older "
                f"neighbour{'s' * (self.most != 1)}, and at {counted(len(late), 'birth time')} "
                f"the data differ, first at site {late[0] + 1:,} by birth"
            )
        elif self.most is not None and (seen := structure.first_sites(network, start.sites)):
            assert network.births is not None
            births = network.births[: start.sites].tolist()
            names = structure.known_degrees(network)
            theirs, ours = (
                sorted(zip(births, _by_site(each, names), strict=True)) for each in (seen, start)
            )
            if theirs != ours:
                yield f"the first {start.sites} sites are not linked as in {start_name(start)}"


def _is_clique(start: InitialNetwork) -> bool:
    return shape_of(start) == "clique" and 2 * len(start.links) == start.sites * (start.sites - 1)


def _by_site(start: InitialNetwork, names: tuple[str, ...]) -> tuple[tuple[int, ...], ...]:
    return tuple(zip(*(start.degrees_of(name).tolist() for name in names), strict=True))


def _are(number: float, noun: str) -> str:
    return f"{counted(number, noun)} {'is' if round(number) == 1 else 'are'}"
