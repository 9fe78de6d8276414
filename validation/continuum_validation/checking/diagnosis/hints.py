"""Why data were rejected: what differs, and which explanations survive a test of their own."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from continuum.model import AddLinks, Model
from continuum_validation.checking.comparison import Comparison, Evidence
from continuum_validation.checking.diagnosis.alternatives import (
    fits,
    fitted_alternatives,
    named_alternative,
    other_schedule,
)
from continuum_validation.checking.invariants import link_difference
from continuum_validation.checking.judging import SCREEN_RUNS
from continuum_validation.checking.measures import FIRST_TAIL, LARGEST, LINKS, SUM_SQUARES
from continuum_validation.checking.report import measures_of, rounded
from continuum_validation.checking.starts import (
    active_rules,
    allowed_starts,
    least_degree,
    link_count,
    new_links,
    only_grows,
    start_name,
)
from continuum_validation.sampling import Network

_UNUSUAL_START = "the initial network is not a small star, path or clique: declare initial="
_NO_CAUSE = "no single change of a weight, a rate or the schedule that was tried explains the data"


def explain(rejected: Comparison, model: Model, faults: list[str]) -> str:
    """Return the hint for data that break the invariants in `faults`, or else lie too far out."""
    cause = next(filter(None, _causes(rejected, model, bool(faults))), None)
    differences = faults or _differences(rejected)
    if cause and cause.startswith("as when"):
        sentences = [f"{differences[0]}, {cause}", *differences[1:]]
    else:
        sentences = [cause, *differences] if cause else [*differences, _NO_CAUSE]
    return " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in sentences)


def _causes(rejected: Comparison, model: Model, impossible: bool) -> Iterator[str | None]:
    """Yield explanations, the cheap and specific ones first, and None for each that fails."""
    evidence = rejected.evidence
    network = evidence.networks[0]
    yield _copies(evidence)
    yield _both_directions(network, model)
    yield _illegal_start(network, model)
    yield _illegal_links_allowed(evidence, model)
    yield _independent_coins(network, model)
    yield _frozen_weights(network, model)
    yield _lost_isolated_sites(rejected)
    yield _other_start(evidence, model)
    merged = _merged_links(rejected)
    if only_grows(model):
        yield merged and _or_a_sparse_start(merged, network, model)
    elif schedule := other_schedule(evidence, model):
        yield _either(schedule, merged and "links also go missing " + merged.removeprefix("as "))
    if not merged:
        yield named_alternative(evidence, model)
        yield _wrong_births(evidence, model)
    if not impossible:
        yield _either(merged or _one_end_redrawn(rejected), fitted_alternatives(rejected))
    yield _other_link_count(network, model)


def _either(first: str | None, second: str | None) -> str | None:
    if first and second:
        return f"{first}; {second.replace('the data fit', 'the data also fit')}"
    return first or second


def _differences(rejected: Comparison) -> list[str]:
    measures = measures_of(rejected)
    links, worst = measures[LINKS], max(measures, key=lambda measure: abs(measure.score))
    if rejected.evidence.networks[1:] and abs(worst.score) < 3:
        return ["the link count scatters between the networks unlike the model's"]
    sentences = []
    if worst is links or abs(links.score) > 4:
        sentences.append(link_difference(links.observed - links.expected))
    if worst is not links:
        sentences.append(
            f"the measure farthest out is {worst.name}: {rounded(worst.observed)}, against "
            f"{rounded(worst.low)} to {rounded(worst.high)} in the model"
        )
    return sentences


def _copies(evidence: Evidence) -> str | None:
    first, *others = evidence.networks
    if others and all(np.array_equal(first.degrees, other.degrees) for other in others):
        return "the networks are all the same, as when each is made from the same seed"
    return None


def _both_directions(network: Network, model: Model) -> str | None:
    if not model.multilinks and 0 < network.links - network.loops <= 2 * network.repeated:
        return "as when each link is listed in both directions; if so, give merge=True"
    return None


def _illegal_start(network: Network, model: Model) -> str | None:
    illegal = network.loops * (not model.loops) + (0 if model.multilinks else network.repeated)
    if illegal == 1 and only_grows(model):
        return "as when the initial network has one: declare it with initial="
    return None


def _illegal_links_allowed(evidence: Evidence, model: Model) -> str | None:
    seen = {
        "multilinks": any(network.repeated for network in evidence.networks),
        "loops": any(network.loops for network in evidence.networks),
    }
    options = {name: True for name in seen if seen[name] and not getattr(model, name)}
    if options and fits(evidence, model.replace(**options)):
        words = " and ".join(f"{name}=True" for name in options)
        return f"as when they are never redrawn: the data fit the model with {words}"
    return None


def _independent_coins(network: Network, model: Model) -> str | None:
    """A coin for each old site gives a newcomer a Poisson number of links, with the right mean."""
    least = least_degree(model)
    if not only_grows(model) or not least:
        return None
    # A share e^−m is born without links, and the data may have lost them.
    lost = 0 if network.complete and not network.degrees.all() else math.exp(-least)
    sites = network.sites / (1 - lost)
    expected = np.mean(new_links(model)) * sites
    below = (network.degrees < least).sum() + sites - network.sites
    scatter = math.sqrt(expected) * (1 + least * math.sqrt(lost))
    if (
        below > max(0.1 * sites, 2 * least + 2)
        and abs(network.links - expected) < 4 * scatter + (2 * least + 2) ** 2
    ):
        return (
            "as when each old site gets an independent coin, so that a new site has "
            f"{least} link{'s' * (least > 1)} only on average"
        )
    return None


def _frozen_weights(network: Network, model: Model) -> str | None:
    """If new sites never enter the weights, the initial ones share all the links."""
    links = max(new_links(model))
    gainers = network.degrees[network.degrees > links]
    shared = gainers.size > links and gainers.min() > network.sites / (10 * gainers.size)
    if only_grows(model) and shared and gainers.size <= 2 * links + 2 < network.sites / 10:
        return f"only {gainers.size} sites ever gain links, as when the weights are never updated"
    return None


def _lost_isolated_sites(rejected: Comparison) -> str | None:
    measures = measures_of(rejected)
    sites, linked = measures[0], measures[FIRST_TAIL]
    if linked.observed == sites.observed and sites.expected - linked.expected > 5:
        share = 1 - linked.expected / sites.expected
        return (
            f"no site is isolated, against {share:.1%} in the model, as when a graph is built "
            "from its links alone; if so, give the number of all sites as sites="
        )
    return None


def _other_start(evidence: Evidence, model: Model) -> str | None:
    if model.initial is not None and (found := fits(evidence, model.replace(initial=None))):
        name = start_name(found.model.start)
        return f"the data fit the model from {name}, not from the initial network that it declares"
    return None


def _merged_links(rejected: Comparison) -> str | None:
    """Merging loses about as many links as the model would repeat if it could."""
    model, evidence = rejected.model, rejected.evidence
    missing = rejected.expected[LINKS] - rejected.observed[LINKS]
    noise = rejected.totals[:, LINKS].std()
    if missing <= 2 * noise or any(network.repeated for network in evidence.networks):
        return None
    # The links lost are the hubs', so the small sites cannot be far off.
    small = FIRST_TAIL + rejected.measures.tails.index(rejected.measures.links + 2)
    allowed = 5 * rejected.totals[:, small].std() + missing / 4
    if abs(rejected.observed[small] - rejected.expected[small]) > allowed:
        return None
    free = model.replace(multilinks=True)
    measures = replace(evidence.measures(free), repeated=True)
    groups = zip(evidence.groups, evidence.simulated(free, measures, SCREEN_RUNS), strict=True)
    ranges = [len(group) * np.quantile(runs[:, -1], [0, 1]) for group, runs in groups]
    fewest, most = np.sum(ranges, axis=0)
    slack = 3 * noise + len(evidence.networks) * max(new_links(model)) ** 2
    if most and fewest / 4 - slack <= missing <= 1.5 * most + slack:
        return "as when repeated targets are merged rather than redrawn"
    return None


def _or_a_sparse_start(merged: str, network: Network, model: Model) -> str:
    """A ring, say, also leaves a few links missing, but no late site short of links."""
    counts = [link_count(model, start, network.sites) for start in allowed_starts(model)]
    if network.links > min(counts) and network.degrees.min() >= least_degree(model):
        return f"{merged}, or when {_UNUSUAL_START}"
    return merged


def _wrong_births(evidence: Evidence, model: Model) -> str | None:
    if evidence.has_births and fits(evidence.without_births(), model):
        return "the degrees fit, but not against birth, as when the labels are not in birth order"
    return None


def _one_end_redrawn(rejected: Comparison) -> str | None:
    """Keeping one end of an illegal pair gives hubs a part of what repeated links would."""
    model, evidence = rejected.model, rejected.evidence
    if model.multilinks or not any(isinstance(rule, AddLinks) for rule in active_rules(model)):
        return None
    free = Comparison(evidence, model.replace(multilinks=True), SCREEN_RUNS)
    gap = free.expected[: len(rejected.expected)] - rejected.expected
    share = (rejected.observed - rejected.expected)[SUM_SQUARES] / (gap[SUM_SQUARES] or np.inf)
    left = rejected.scores.of(rejected.observed - share * gap)
    left[LARGEST] = 0  # it gains more than its share; a wrong weight would move the small sites
    if abs(rejected.observed[LINKS] - rejected.expected[LINKS]) < rejected.expected[LINKS] / 200:
        left[LINKS] = 0  # an early hub that is linked to all sites finds no second end
    if 0 < share < 1 and np.abs(left).max() < max(4, rejected.distance / 3):
        return (
            "the hubs are too large, as when only one end of an illegal pair is redrawn: "
            "both ends must be"
        )
    return None


def _other_link_count(network: Network, model: Model) -> str | None:
    if not only_grows(model) or model.initial is not None or network.repeated:
        return None
    counts = {link_count(model, start, network.sites) for start in allowed_starts(model)}
    if network.links in counts:
        return None
    if abs(network.links - min(counts)) < network.links / 20:
        return f"as when {_UNUSUAL_START}"
    return f"the data have {network.links / network.sites:.3g} links for each site"
