"""What no run of a model can do: loops, repeated links, a wrong link count, too low a degree."""

from continuum.model import Model
from continuum.support.arguments import counted
from continuum_validation.checking.comparison import Evidence
from continuum_validation.checking.starts import (
    least_degree,
    link_count,
    only_grows,
    possible_starts,
    start_name,
    started,
)
from continuum_validation.sampling import Network


def broken_invariants(evidence: Evidence, model: Model, has_start: bool) -> list[str]:
    """Return a sentence on each invariant that the first faulty network breaks.

    `has_start` says whether one initial network suits the counts of all the networks.
    """
    networks = evidence.networks
    for index, network in enumerate(networks):
        faults = _illegal_links(network, model)
        if not has_start and not any(started(model, possible_starts(model, [network]))):
            faults += _wrong_counts(network, model)
        if faults:
            return [
                f"in network {index + 1}, {fault}" if networks[1:] else fault for fault in faults
            ]
    return [] if has_start else ["the link counts show that the networks start differently"]


def link_difference(excess: float) -> str:
    """Return the words for links too many or too few.

    >>> link_difference(-41)
    '41 links are missing'
    """
    return f"{_are(abs(excess), 'link')} {'in excess' if excess > 0 else 'missing'}"


def _are(number: float, noun: str) -> str:
    return f"{counted(number, noun)} {'is' if round(number) == 1 else 'are'}"


def _illegal_links(network: Network, model: Model) -> list[str]:
    faults = []
    if network.loops and not model.loops:
        faults.append(f"the data have {counted(network.loops, 'loop')}, and the model allows none")
    if not model.multilinks and network.repeated:
        repeated = counted(network.repeated, "repeated link")
        faults.append(f"the data have {repeated}, and the model allows none")
    if network.degrees.sum() % 2:
        faults.append("the degrees have an odd sum, which no network's have")
    return faults


def _wrong_counts(network: Network, model: Model) -> list[str]:
    start, sites = model.start, network.t or network.sites
    if sites < start.sites:
        return [f"the data have {counted(sites, 'site')}, fewer than the initial network"]
    faults = []
    excess = network.links - link_count(model, start, sites)
    if only_grows(model) and excess:
        faults.append(
            f"{link_difference(excess)} "
            f"({network.links:,}, against {network.links - excess:,} from {start_name(start)})"
        )
    least = least_degree(model)
    if below := int((network.degrees < least).sum()):
        faults.append(f"{_are(below, 'site')} below degree {least}, with which each is born")
    return faults
