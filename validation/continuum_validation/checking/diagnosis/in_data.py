"""Causes in how the data were collected or passed, where the generator may well be right."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from continuum.model import Model
from continuum.support.arguments import Integers
from continuum_validation.checking import structure
from continuum_validation.checking.comparison import Comparison
from continuum_validation.checking.diagnosis.causes import Cause
from continuum_validation.checking.diagnosis.trial import fits
from continuum_validation.checking.growth import least_degree
from continuum_validation.checking.measures import FIRST_TAIL, LINKS, SITES
from continuum_validation.reading.building import MAX_SITES
from continuum_validation.sampling import Network


def same_seed(rejected: Comparison, model: Model) -> Iterator[Cause]:
    first, *others = rejected.evidence.networks
    if others and all(
        np.array_equal(first.degrees, other.degrees) and np.array_equal(first.edges, other.edges)  # type: ignore[arg-type]
        for other in others
    ):
        yield Cause("same seed", "the networks are all the same", "each is made from the same seed")


def both_directions(rejected: Comparison, model: Model) -> Iterator[Cause]:
    networks = rejected.evidence.networks
    if not model.multilinks and any(0 < n.links - n.loops <= 2 * n.repeated for n in networks):
        yield Cause(
            "both directions",
            "half of the links repeat another",
            "each link is listed in both directions",
            "if so, give merge=True",
        )


def histogram(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """The numbers that were taken for degrees may count the sites of each degree."""
    evidence = rejected.evidence
    networks, suspect = evidence.networks, "a histogram is given in place of the degrees"
    if any(network.source != "degrees" for network in networks):
        return
    remedy = 'give kind="histogram" (--kind histogram on the command line)'
    mean_degree = 2 * rejected.expected[LINKS] / rejected.expected[SITES]
    for first in sorted({0, 1, least_degree(model, evidence.degree)}):
        others = [_from_counts(network, first, mean_degree) for network in networks]
        if all(others) and fits(evidence.of(list(filter(None, others))), model):
            if networks[0].labels is None and first:
                remedy += f", with the degrees, from {first}, as a first column"
            finding = "the data fit the model if they count the sites of each degree"
            yield Cause("histogram", finding, suspect, remedy)
            return
    sites, largest = networks[0].sites, int(networks[0].degrees.max())
    if largest >= 2 * sites and not model.multilinks:
        finding = f"a degree of {largest:,} is impossible among {sites:,} sites"
        yield Cause("histogram", finding, suspect, f"if so, {remedy}")


def _from_counts(network: Network, first: int, mean_degree: float) -> Network | None:
    """Return the network that has these counts, unless its mean degree is far from the model's."""
    counts, degrees = network.degrees, network.labels
    if degrees is None or degrees.dtype.kind != "i" or degrees.min() < 0:
        degrees = first + np.arange(network.sites)
    sites = int(counts.sum())
    if sites > MAX_SITES or not 0 < counts @ degrees.astype(float) < 2 * mean_degree * sites:
        return None
    return Network(np.repeat(degrees, counts), None, "histogram", of=network.of)


def isolated_sites(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """The data must fit once as many isolated sites are added as the model suggests."""
    evidence, observed, expected = rejected.evidence, rejected.observed, rejected.expected
    lacks_zeros = all(network.degrees.all() for network in evidence.networks)
    if not lacks_zeros or expected[SITES] - expected[FIRST_TAIL] < 5:
        return
    # The sites that have links tell how many there are in all, and so do the links.
    by_sites, by_links = (observed[i] / max(expected[i], 1) for i in (FIRST_TAIL, LINKS))
    for factor in (by_sites + by_links) / 2, by_links:
        if not 1 < factor < 100:
            continue
        others = [_with_isolated(n, round((factor - 1) * n.sites)) for n in evidence.networks]
        if fits(evidence.of(others), model):
            of = evidence.networks[0].of
            state, verb = ("is isolated", "are") if of == "k" else (f"has {of} = 0", "do")
            is_graph = evidence.networks[0].source == "graph"
            yield Cause(
                "isolated sites",
                f"no site {state}, and the data fit once {1 - 1 / factor:.0%} of all {verb}",
                "a network is built from its links alone",
                "add the isolated sites to the graph"
                if is_graph
                else "give the number of all sites as sites= (--sites on the command line)",
            )
            return


def _with_isolated(network: Network, count: int) -> Network:
    degrees = np.pad(network.degrees, (0, count))
    return replace(network, degrees=degrees, t=None, labels=None).with_births(None)


def birth_order(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """Births must be at odds with the links, or tell nothing of the degrees, or the opposite."""
    evidence = rejected.evidence
    if not evidence.has_births or not any(_out_of_order(n, model) for n in evidence.networks):
        return
    if fits(evidence.of([network.with_births(None) for network in evidence.networks]), model):
        yield Cause(
            "birth order",
            "the data fit the model, but not with these births",
            "the labels are not in birth order",
            "if so, leave out births",
        )


def _out_of_order(network: Network, model: Model) -> bool:
    if network.edges is not None and (least := least_degree(model)):
        wrong = structure.misborn(network, least, None, model.multilinks)
        assert network.births is not None
        return len(wrong) > len(np.unique(network.births)) / 5
    return _fall_with_birth(network.degrees) < 3


def _fall_with_birth(degrees: Integers) -> float:
    """Return by how many standard deviations ln(1+k) is larger at the older sites."""
    logs, ages = np.log1p(degrees), np.linspace(1, -1, len(degrees))
    return float(logs @ ages / (logs.std() * np.linalg.norm(ages) + 1e-9))
