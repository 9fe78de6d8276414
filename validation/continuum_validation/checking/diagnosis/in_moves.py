"""Causes in how a generator makes its links, which no model of ours can state."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from continuum.model import Model
from continuum.model.expressions import K, evaluate
from continuum.support.arguments import counted
from continuum_validation.checking import structure
from continuum_validation.checking.comparison import Comparison
from continuum_validation.checking.diagnosis.causes import Cause
from continuum_validation.checking.diagnosis.trial import fits
from continuum_validation.checking.growth import is_fixed_growth, is_inborn, least_degree, new_links
from continuum_validation.checking.invariants import illegal_links
from continuum_validation.checking.judging import FAR_SIGMAS, SCREEN_RUNS
from continuum_validation.checking.measures import (
    LARGEST,
    LINKS,
    SMALL_PAIRS,
    SUM_SQUARES,
    TRIANGLES,
)
from continuum_validation.checking.report import measure_named, rounded
from continuum_validation.checking.starts import LARGEST_START
from continuum_validation.checking.variants import site_weights
from continuum_validation.reading.building import of_graph
from continuum_validation.sampling import Network

_SITES_FOR_SHARES = 500


def coins(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """A coin for each old site gives a newcomer a Poisson number of links, with the right mean.

    The shares of the small degrees then follow from (1 + r(k)) P(k) = r(k−1) P(k−1) + Poisson(k),
    where r(k) is m times the weight of degree k over the mean weight.
    """
    m, weight = least_degree(model), site_weights(model)[0]
    plain = len(model.active_rules) == 1 and is_fixed_growth(model)
    if not plain or not m or rejected.evidence.networks[0].of != "k" or weight.free_symbols - {K}:
        return
    degrees = np.concatenate([network.degrees for network in rejected.evidence.networks])
    counts = np.bincount(degrees, minlength=m + 4).astype(float)
    weights = np.nan_to_num(evaluate(weight, k=np.arange(len(counts))), posinf=0).clip(0)
    sites = degrees.sum() / (2 * m)  # the isolated ones may have been lost
    rates = m * weights * sites / max(counts @ weights, 1e-300)
    expected, inflow = np.zeros(m + 4), 0.0
    for k in range(m + 4):
        born = sites * math.exp(k * math.log(m) - m - math.lgamma(k + 1))
        expected[k] = (inflow + born) / (1 + rates[k])
        inflow = rates[k] * expected[k]
    seen = slice(0 if counts[0] else 1, m + 4)
    found = np.append(counts[seen], len(degrees))
    expected = np.append(expected[seen], sites - (0 if counts[0] else expected[0]))
    # At m = 1 the sites that are short of links may be lost, and the shares alone must tell.
    short = counts[:m].sum() > LARGEST_START or (m == 1 and len(degrees) >= _SITES_FOR_SHARES)
    if short and np.all(np.abs(found - expected) < 4 * np.sqrt(expected) + 2 * m):
        finding = f"new sites have a Poisson number of links, {m} only on average"
        yield Cause("coins", finding, "each old site gets an independent coin")


def frozen_weights(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """If new sites never enter the weights, the initial ones share all the links."""
    network, m = rejected.evidence.networks[0], max(new_links(model))
    gainers = network.degrees[network.degrees > m * is_inborn(model, network.of)]
    shared = gainers.size > m and gainers.min() > gainers.mean() / 4
    few = gainers.size <= min(max(2 * m + 2, LARGEST_START), network.sites / 10)
    if is_fixed_growth(model) and shared and few:
        finding = f"only {gainers.size} sites ever gain links"
        yield Cause("frozen weights", finding, "the weights are never updated")


def merged_targets(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """Merging loses about as many links as the model would repeat if it could."""
    evidence = rejected.evidence
    if any(any(illegal_links(n, model)) or n.repeated for n in evidence.networks):
        return
    if is_fixed_growth(model):
        # Some late site must have stayed short of links, which a sparse start does not bring about.
        if not any(_may_lack_links(network, model) for network in evidence.networks):
            return
        rejected = Comparison(evidence, model, SCREEN_RUNS)  # its start takes up none of the loss
    missing = rejected.expected[LINKS] - rejected.observed[LINKS]
    noise = rejected.totals[:, LINKS].std()
    if missing <= 2 * noise:
        return
    # The links lost are the hubs', so the small sites cannot be far off.
    small = rejected.measures.tail(2)
    allowed = 5 * rejected.totals[:, small].std() + missing / 4
    if abs(rejected.observed[small] - rejected.expected[small]) > allowed:
        return
    # A triad looks for a legal neighbour in any case, so only the draws by weight can repeat.
    rules = (rule.replace(triads=0) if rule.births else rule for rule in rejected.model.rules)
    free = Model(*rules, **rejected.model.options).replace(multilinks=True)
    measures = replace(evidence.measures(free), repeated=True)
    groups = zip(evidence.groups, evidence.simulated(free, measures, SCREEN_RUNS), strict=True)
    ranges = [len(group) * np.quantile(runs[:, -1], [0, 1]) for group, runs in groups]
    fewest, most = np.sum(ranges, axis=0)
    slack = 3 * noise + len(evidence.networks) * max(new_links(model)) ** 2
    # A newcomer keeps at least one of its links.
    attached = not least_degree(model, evidence.networks[0].of) or all(
        network.degrees.all() and (network.edges is None or structure.components(network) == 1)
        for network in evidence.networks
    )
    if most and attached and fewest / 4 - slack <= missing <= 1.5 * most + slack:
        finding = "the data lack about as many links as the model has to redraw"
        yield Cause("merged targets", finding, "repeated targets are merged rather than redrawn")


def _may_lack_links(network: Network, model: Model) -> bool:
    inborn = [of for of in structure.known_degrees(network) if is_inborn(model, of)]
    m = least_degree(model)
    if network.births is not None and network.edges is not None:
        return bool(structure.misborn(network, m, None, model.multilinks).max(initial=0) > m)
    # In a directed start, some sites have fewer links of one direction.
    return not inborn or any(
        structure.sites_below(network, m, of) > m * (of != "k") for of in inborn
    )


def one_end_redrawn(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """Keeping one end of an illegal pair gives hubs a part of what repeated links would."""
    if model.multilinks or not any(rule.links_old_sites for rule in model.active_rules):
        return
    rejected = rejected.without_wiring
    free = Comparison(rejected.evidence, rejected.model.replace(multilinks=True), SCREEN_RUNS)
    gap = free.expected[: len(rejected.expected)] - rejected.expected
    share = (rejected.observed - rejected.expected)[SUM_SQUARES] / (gap[SUM_SQUARES] or np.inf)
    left = rejected.scores.of(rejected.observed - share * gap)
    left[LARGEST] = 0  # it gains more than its share; a wrong weight would move the small sites
    if abs(rejected.observed[LINKS] - rejected.expected[LINKS]) < rejected.expected[LINKS] / 200:
        left[LINKS] = 0  # an early hub that is linked to all sites finds no second end
    too_large = rejected.scores.of(rejected.observed)[[SUM_SQUARES, LARGEST]].max() > 2
    if too_large and 0 < share < 1 and np.abs(left).max() < max(4, rejected.distance / 3):
        suspect = "only one end of an illegal pair is redrawn"
        yield Cause("one end redrawn", "the hubs are too large", suspect, "both ends must be")


def self_links(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """Each stray component must hold a loop, and the data must fit without those components."""
    evidence = rejected.evidence
    if not (evidence.has_links and model.loops and least_degree(model)):
        return
    parts = [_without_looped_strays(network) for network in evidence.networks]
    lost = evidence.sites - sum(part.sites for part in parts)
    if 0 < lost <= LARGEST_START * len(parts) and fits(evidence.of(parts), model):
        finding = (
            f"but for {counted(lost, 'site')}, apart from the rest and with a loop, the data fit"
        )
        yield Cause("self links", finding, "a new site can draw itself as its target")


def _without_looped_strays(network: Network) -> Network:
    from scipy.sparse import coo_array, csgraph

    edges, sites = network.edges, network.sites
    assert edges is not None
    matrix = coo_array((np.ones(len(edges), bool), edges.T), shape=(sites, sites))
    _, piece = csgraph.connected_components(matrix, directed=False)
    looped = piece[edges[edges[:, 0] == edges[:, 1], 0]]
    kept = ~np.isin(piece, looped[looped != np.bincount(piece).argmax()])
    inside = (np.cumsum(kept) - 1)[edges[kept[edges[:, 0]]]]
    return of_graph(int(kept.sum()), inside, directed=network.directed)


def triads(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """Triangles must be far more than the model's, and than the degrees or spare links explain."""
    found, links = measure_named(rejected, TRIANGLES), measure_named(rejected, "links")
    if not found or not links or links.observed > links.high + max(new_links(model)) ** 2:
        return
    # Hubs that share most sites close triangles without any rule for it.
    hubs = rejected.scores.of(rejected.observed)[SUM_SQUARES]
    unexplained = abs(hubs) < FAR_SIGMAS / 2 or (hubs > 0 and _is_clustered(rejected))
    if unexplained and found.score > FAR_SIGMAS:
        yield Cause(
            "triads",
            f"there are {rounded(found.observed)} triangles, against at most about "
            f"{rounded(found.high)} in the model",
            "a new link often goes to a neighbour's neighbour",
        )


def shuffled_links(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """Small sites must be linked as often as by chance, (Σk)²/4L times, and unlike the model's."""
    evidence, found = rejected.evidence, measure_named(rejected, SMALL_PAIRS)
    if not found or abs(found.score) < FAR_SIGMAS / 3:
        return
    small = rejected.measures.links + 1
    by_chance = sum(
        float(network.degrees[network.degrees <= small].sum()) ** 2 / (4 * max(network.links, 1))
        for network in evidence.networks
    )
    count = len(evidence.networks)
    # Without repeated links, hubs take a few more of the small sites' ends.
    allowed = min(
        4 * math.sqrt(by_chance) + by_chance / 10, abs(found.expected * count - by_chance) / 3
    )
    if _is_clustered(rejected):
        return
    bare = [replace(network, edges=None, directed=False) for network in evidence.networks]
    if abs(found.observed * count - by_chance) < allowed and fits(evidence.of(bare), model):
        finding = "the degrees fit the model, but the sites are paired as if by chance"
        yield Cause("shuffled links", finding, "links are shuffled, or drawn from given degrees")


def _is_clustered(rejected: Comparison) -> bool:
    """Whether there are far more triangles than the (⟨k²⟩/⟨k⟩ − 1)³/6 of sites paired by chance."""
    degrees = (network.degrees.astype(float) for network in rejected.evidence.networks)
    by_chance = np.mean([(k @ (k - 1) / max(k.sum(), 1)) ** 3 / 6 for k in degrees])
    found = measure_named(rejected, TRIANGLES)
    return found is not None and bool(found.observed > 3 * by_chance + 10)
