"""Doubts where a site's gains or losses depend on which sites its neighbours are."""

from collections.abc import Iterator

import numpy as np

from continuum.numeric.master.doubts.evidence import RunMeasures
from continuum.numeric.prediction import Doubts
from continuum.numeric.rates import Event, Kind
from continuum.support.arguments import Floats

_UNEVEN_LINKS, _LINKED_HUBS, _SPARED_TURNOVER = 2.85, 0.02, 0.7
# The links moved by a neighbour for each that the network gains: where the pairs leave out age,
# and times the relative variance of a link's chance where they leave out the sources.
_AGING_MOVES, _UNEVEN_MOVES = 0.9, 0.4
# That variance times the fourth power of the chance of redirection, which hubs compound; and the
# share of the links that follow another triad.
_UNEVEN_REDIRECTION, _REPEATED_TRIADS = 0.15, 0.35
# The links of a new site that share a target with a given one, times the deaths per birth.
_LOST_TOGETHER, _LOST_PEAK = 0.06, 0.004


def doubts(evidence: RunMeasures) -> Iterator[Doubts]:
    run, rates = evidence.run, evidence.rates
    if rates.deaths or evidence.turnover > 1 or rates.uses_link_weight:
        yield Doubts(strain="removals tie a site's degree to those of its neighbours")
    if evidence.state.links <= 1 or run.t == run.model.start.sites:
        return
    for event in rates.events:
        by_link = any(flow.link_weight for flow in event.losses)
        if by_link and (cause := (_cuts if event.kind is Kind.CUT else _moves)(evidence, event)):
            yield Doubts(pmf=cause, mean_degree=cause)
        for flow in event.gains:
            if run.model.multilinks and rates.deaths and event.fills in run.coordinates.shown:
                links = event.mean_links(run.t)
                repeats = evidence.same_site(flow.weight, flow.weight) * (links - 1)
                # Where no gain smears the degree at birth, each link's error stays in one peak.
                smeared = any(gain.field in run.coordinates.shown for gain in rates.gains)
                if repeats * rates.deaths > (_LOST_TOGETHER if smeared else _LOST_PEAK / links):
                    yield Doubts(pmf="a site has several links to one hub, and loses all at once")
            if flow.mean_only:
                yield Doubts(strain=flow.mean_only)
                numbers, law = event.link_chances(run.t)
                if flow.redirect**4 * _unevenness(numbers, law) > _UNEVEN_REDIRECTION:
                    yield Doubts(pmf=flow.mean_only, mean_degree=flow.mean_only)
                following = law @ np.maximum(numbers - 2, 0) / (law @ numbers + 1e-300)
                if flow.triads**2 * following > _REPEATED_TRIADS:
                    yield Doubts(pmf=flow.mean_only)


def _cuts(evidence: RunMeasures, event: Event) -> str | None:
    table, state, weight = evidence.run.table, evidence.state, event.losses[0].link_weight
    assert table is not None
    assert weight is not None
    if table.unevenness(weight) > _UNEVEN_LINKS:
        return "the link weight is so uneven that the links which it removes run out"
    if weight(k1=20, k2=20) < weight(k1=2, k2=2) / 2 and evidence.turnover > _SPARED_TURNOVER:
        return "the link weight spares the hubs, whose links then gather in a dense core"
    # In a small network every site is a large part of the whole.
    if state.by_degree @ state.nodes**2 / state.ends**2 > _LINKED_HUBS + 2 / state.sites:
        return "a few hubs hold most links, and their removal by a link weight depends on which"
    return None


def _moves(evidence: RunMeasures, event: Event) -> str | None:
    run, state = evidence.run, evidence.state
    moves = event.mean(run.t) / run.rates.period * run.t / state.links
    if run.coordinates.joint:
        uneven = _unevenness(state.degrees["k_out"], state.sites_by("k_out"))
        if moves * uneven > _UNEVEN_MOVES:
            return "the links that move come from sources of few links, which favour young targets"
    elif run.rates.uses_age and moves > _AGING_MOVES:
        return "the links that move come from neighbours of few links, and those depend on age"
    return None


def _unevenness(degrees: Floats, sites: Floats) -> float:
    """Return the relative variance of 1/k over the links of sites that have these degrees k."""
    k, linked = degrees[degrees > 0], sites[degrees > 0]
    return float((linked @ (1 / k)) * (linked @ k) / (linked.sum() ** 2 + 1e-300)) - 1
