"""Causes in the initial network."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from continuum import ModelError
from continuum.model import Model
from continuum.model.initial import InitialNetwork
from continuum.support.arguments import Integers, counted
from continuum_validation.checking import structure
from continuum_validation.checking.comparison import Comparison
from continuum_validation.checking.diagnosis.causes import Cause
from continuum_validation.checking.diagnosis.trial import fits
from continuum_validation.checking.growth import is_fixed_growth, link_count, new_links
from continuum_validation.checking.invariants import may_repeat
from continuum_validation.checking.judging import NEAR_SIGMAS
from continuum_validation.checking.measures import FIRST_TAIL, LINKS, SITES, Bands
from continuum_validation.checking.starts import (
    LARGEST_START,
    shape_of,
    shapes,
    start_name,
)
from continuum_validation.reading.completing import with_edges
from continuum_validation.reading.labels import pair_keys
from continuum_validation.sampling import Network

_MOST_SITES = 1000  # of an initial network that is tried, and half of the data's at most
_TREES = (40, 100)  # sites
_MOST_STRAYS = 2
_HUBS = 0.05  # the share of the sites, by age or by degree, that may be initial ones


def other_than_declared(rejected: Comparison, model: Model) -> Iterator[Cause]:
    if model.initial is not None and (
        found := fits(rejected.evidence, model.replace(initial=None))
    ):
        finding = (
            f"the data fit the model from {start_name(found.model.start)}, "
            "not from the initial network that it declares"
        )
        yield Cause("start", finding, model=found.model)


def stray_links(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """A loop or a repeated link or two, without which all is well."""
    evidence = rejected.evidence
    counts = [
        n.loops * (not model.loops) + n.repeated * (not may_repeat(model, n))
        for n in evidence.networks
    ]
    if not evidence.has_links or not 0 < max(counts) <= _MOST_STRAYS:
        return
    strays = [_strays(network, model) for network in evidence.networks]
    pairs = list(zip(evidence.networks, strays, strict=True))
    if fits(evidence.of([_without(network, stray) for network, stray in pairs]), model):
        loops = any(network.loops for network in evidence.networks) and not model.loops
        noun = "loop" if loops else "repeated link"
        finding = f"but for {counted(sum(counts), noun)} the data fit the model"
        if not all(_among_the_first(network, stray) for network, stray in pairs):
            yield Cause("stray links", finding)
        else:
            remedy = "declare it, with initial= and loops=True" if loops else "give merge=True"
            yield Cause("stray links", finding, "the initial network has one", f"if so, {remedy}")


def _strays(network: Network, model: Model) -> Integers:
    """Return the places of the links that the model does not allow."""
    assert network.edges is not None
    illegal = np.full(network.links, not may_repeat(model, network))
    illegal[np.unique(pair_keys(network.edges, network.directed), return_index=True)[1]] = False
    return np.flatnonzero(illegal | (np.equal(*network.edges.T) & (not model.loops)))


def _without(network: Network, strays: Integers) -> Network:
    assert network.edges is not None
    return with_edges(network, np.delete(network.edges, strays, axis=0))


def _among_the_first(network: Network, strays: Integers) -> bool:
    assert network.edges is not None
    ends = network.edges[strays].ravel()
    if network.births is not None:
        return bool(np.all(network.births[ends] <= LARGEST_START))
    return bool(np.all(network.degrees[ends] >= np.quantile(network.degrees, 1 - _HUBS)))


def start_in_the_links(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """Under growth alone the links pin the start down, so that no other cause looks like it."""
    if is_fixed_growth(model) and rejected.evidence.has_links:
        yield from _first_fitting(rejected, model, _guesses(rejected, model))


def start_by_the_count(rejected: Comparison, model: Model) -> Iterator[Cause]:
    if not (is_fixed_growth(model) and rejected.evidence.has_links):
        yield from _first_fitting(rejected, model, _guesses(rejected, model))


def large_tree(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """At m = 1 a star or a path of any size leaves the number of links as it is."""
    if is_fixed_growth(model) and new_links(model) == (1,):
        most = rejected.evidence.groups[0][0].sites // 2
        trees = (shapes(n)[shape] for n in _TREES if n <= most for shape in ("star", "path"))
        yield from _first_fitting(rejected, model, (tree.reversed() for tree in trees))


def _first_fitting(
    rejected: Comparison, model: Model, starts: Iterator[InitialNetwork]
) -> Iterator[Cause]:
    for start in starts if model.initial is None else ():
        if start.sites <= LARGEST_START and shape_of(start):
            continue  # the test itself has tried it
        with suppress(ModelError):  # a weight may be undefined on it
            if found := fits(rejected.evidence, model.replace(initial=start)):
                yield Cause(
                    "start",
                    f"the data fit the model from {start_name(start)}",
                    f"the start is no ring, star, path or clique of up to {LARGEST_START} sites",
                    "if so, declare initial=",
                    found.model,
                )
                return


def _guesses(rejected: Comparison, model: Model) -> Iterator[InitialNetwork]:
    """Yield initial networks that are built to give the data's number of links."""
    network = rejected.evidence.networks[0]
    most = min(network.sites // 2, _MOST_SITES)
    m, grows = max(new_links(model)), is_fixed_growth(model)
    if grows and network.births is not None and network.edges is not None:
        wrong = structure.misborn(network, min(new_links(model)), m, model.multilinks)
        sites = int(np.searchsorted(network.births, network.births[wrong.max(initial=0)] + 1))
        if sites <= min(most, network.sites // 5):  # a fault that stops so early is the start's
            yield structure.lowest_numbered(network, sites)
            return
    if not grows and abs(rejected.scores.of(rejected.observed)[LINKS]) < NEAR_SIGMAS:
        return
    # An initial network of n sites needs needed[n] links.
    if grows:
        empty = (InitialNetwork(sites, ()) for sites in range(most + 1))
        needed = np.array([network.links - link_count(model, s, network.sites) for s in empty])
    else:
        excess = (rejected.observed - rejected.expected)[LINKS] / len(rejected.evidence.networks)
        later = np.arange(most + 1) - rejected.model.start.sites
        slope = rejected.expected[LINKS] / rejected.expected[SITES]
        needed = np.rint(len(rejected.model.start.links) + excess + slope * later).astype(int)
    if grows and network.edges is not None:
        core = structure.core(network, m)
        cores = [structure.subnetwork(network, core)] if core.sum() <= most else []
    else:
        sizes = np.arange(most + 1)
        least = int(np.argmax((needed <= sizes * (sizes - 1) // 2) & (sizes > m + 1)))
        dense = least > m + 2 and needed[least] >= least
        cores = [_even(n, int(needed[n])) for n in (least, 2 * least) if dense and n <= most]
        cores = cores or [InitialNetwork(0, ())]
    for base in cores:
        yield from _with_tails(base, needed)


def _even(sites: int, links: int) -> InitialNetwork:
    """Return a ring whose sites are linked to their second, third, ... neighbours too."""
    pairs = (
        (site, (site + reach) % sites)
        for reach in range(1, sites // 2 + 1)
        for site in range(sites if 2 * reach < sites else reach)
    )
    return InitialNetwork.of({"sites": sites, "links": list(islice(pairs, links))})


def _with_tails(base: InitialNetwork, needed: Integers) -> Iterator[InitialNetwork]:
    """Yield a network with a path, then with leaves, added until it has few enough links."""
    first = max(base.sites, 1)
    sizes = np.arange(first, len(needed))
    spare = needed[first:] - (len(base.links) + sizes - first)
    if not np.any(spare >= 0):
        return
    tail = int(np.argmax(spare >= 0))
    sites = first + tail
    if spare[tail] <= max(sites - 3, 0):
        closing = [(site, sites - 1) for site in range(spare[tail])]
        path = [(site - 1, site) for site in range(first, sites)]
        yield InitialNetwork(sites, (*base.links, *path, *closing))
        if tail and not closing:
            yield InitialNetwork(sites, (*base.links, *((0, site) for site in range(first, sites))))


def first_sites(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """One of the first sites must be far out, and every later band of birth much nearer."""
    if rejected.evidence.has_births:
        begin = FIRST_TAIL + len(rejected.measures.tails(rejected.measures.of))
        first = Bands().firsts[-1]
        scores = np.abs(rejected.scores.of(rejected.observed))
        bands = scores[begin : begin + len(Bands().firsts)]
        if bands[:first].max() == scores.max() > 2 * bands[first:].max():
            suspect = "they start with other links or weights than in the model"
            yield Cause("first sites", "the first sites differ, and later ones hardly", suspect)
