"""What `merge`, `sites` and `births` do to a network that has been read."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import Integers, counted, real_array, shown
from continuum.support.errors import ModelError
from continuum_validation.reading.building import check_size
from continuum_validation.sampling.network import Network


def merged(network: Network) -> Network:
    """Return the network with one link for each linked pair."""
    if network.edges is None:
        raise ModelError("merge=True needs links, and the data hold only degrees")
    if not network.repeated:
        return network
    pairs = np.sort(network.edges).view(np.int64)
    edges = network.edges[np.sort(np.unique(pairs, return_index=True)[1])]
    degrees = np.bincount(edges.ravel(), minlength=network.sites)
    note = f"merged {counted(network.repeated, 'repeated link')}"
    return replace(network, degrees=degrees, edges=edges).noting(note)


def padded(network: Network, sites: int) -> Network:
    """Return the network with isolated sites added, up to `sites` in all."""
    check_size(sites)
    missing = sites - network.sites
    holds_isolated = network.complete and (network.births is not None or not network.degrees.all())
    if missing < 0 or (missing and holds_isolated):
        raise ModelError(f"sites={sites}, but the data hold {counted(network.sites, 'site')}")
    if not missing:
        return replace(network, complete=True)
    note = f"added {counted(missing, 'isolated site')} to reach sites={sites}"
    labels = _labels(network)
    first = int(labels.dtype.kind == "i" and labels.max() == sites)
    if labels.dtype.kind == "i" and first <= labels.min() and labels.max() <= sites:
        places, labels = labels - first, np.arange(sites) + first
        note += f", counting labels from {first}" * (network.labels is not None)
    else:
        places, labels = np.arange(network.sites), np.append(labels, np.full(missing, None))
    return replace(_moved(network, places, sites), labels=labels, complete=True).noting(note)


def in_label_order(network: Network) -> Network:
    """Return the network with its labels taken for the order of birth."""
    labels = _labels(network)
    if labels.dtype.kind != "i" or network.source == "histogram":
        raise ModelError(
            "births=True needs a whole-number label for each site, isolated ones included; "
            "give births as a mapping from label to birth, or leave it out"
        )
    return born_at(network, labels.argsort().argsort()).noting(
        "took the labels for the order of birth"
    )


def born_at(network: Network, births: Any) -> Network:
    """Return the network in order of birth, given a time for each site or each label."""
    if network.source == "histogram":
        raise ModelError("births cannot be matched to the sites of a histogram; leave it out")
    labels = _labels(network)
    if isinstance(births, Mapping):
        try:
            births = [births[label] for label in labels.tolist()]
        except KeyError as error:
            site = "an isolated site" if error.args[0] is None else f"site {shown(error.args[0])}"
            raise ModelError(f"births has no entry for {site}") from None
    times = real_array("births", births)
    if times.shape != (network.sites,):
        raise ModelError(
            f"births must hold one number for each of {counted(network.sites, 'site')}, "
            f"not {shown(births)}"
        )
    order = np.argsort(times, kind="stable")
    times = times[order]
    if network.sites > 1 and times[0] == times[-1]:
        raise ModelError("births gives every site the same time, which is no order; leave it out")
    moved = replace(_moved(network, np.argsort(order), network.sites), labels=labels[order])
    return moved.with_births(np.searchsorted(times, times) + 1)


def _labels(network: Network) -> NDArray[Any]:
    return np.arange(network.sites) if network.labels is None else network.labels


def _moved(network: Network, places: Integers, sites: int) -> Network:
    degrees = np.zeros(sites, np.int64)
    degrees[places] = network.degrees
    edges = None if network.edges is None else places.astype(np.int32)[network.edges]
    return replace(network, degrees=degrees, edges=edges)
