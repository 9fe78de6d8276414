"""What is done to a network once it is read: links are merged, sites added, births ordered."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import Integers, counted, real_array, shown
from continuum.support.errors import ModelError
from continuum_validation.reading.building import check_size
from continuum_validation.reading.labels import as_text, pair_keys
from continuum_validation.sampling.network import Network

BOTH_WAYS = "each link was listed both ways"

_LEAST_MIRRORED = 4  # fewer may be the repeated links of a tiny network


def merged(network: Network) -> Network:
    """Return the network with one link for each linked pair, or for each way if it is directed."""
    if network.edges is None:
        raise ModelError("merge=True needs links, and the data hold only degrees")
    if not network.repeated:
        return network
    pairs = pair_keys(network.edges, network.directed)
    edges = network.edges[np.sort(np.unique(pairs, return_index=True)[1])]
    note = f"merged {counted(network.repeated, 'repeated link')}"
    return with_edges(network, edges).noting(note)


def once_each_way(network: Network) -> Network:
    """Return the network with half of its rows, if it lists every link in both directions."""
    assert network.edges is not None
    if (copies := mirrored_rows(network.edges)) is None:
        return network
    return with_edges(network, network.edges[~copies]).noting(BOTH_WAYS)


def mirrored_rows(edges: NDArray[np.int32], times: Any = None) -> NDArray[np.bool_] | None:
    """Mark one row of each two, if every link is listed in both directions, and at one time."""
    forward, backward = edges[:, 0] < edges[:, 1], edges[:, 0] > edges[:, 1]
    links = np.count_nonzero(forward)
    if links < _LEAST_MIRRORED or links != np.count_nonzero(backward):
        return None
    there, back = pair_keys(edges[forward]), pair_keys(edges[backward, ::-1])
    if (np.sort(there) != np.sort(back)).any():
        return None
    if times is not None:
        first, second = times[forward], times[backward]
        if (first[np.lexsort((first, there))] != second[np.lexsort((second, back))]).any():
            return None
    return forward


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
    if hasattr(births, "iloc") and type(births.index).__name__ != "RangeIndex":
        births = births.to_dict()  # a series of pandas, with the labels as its index
    if isinstance(births, Mapping):
        births = _looked_up(births, labels.tolist())
    times = real_array("births", _ranked_dates(births))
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


def _ranked_dates(births: Any) -> Any:
    """Return the rank of each date, or other births as they are."""
    if not isinstance(next(iter(births), 0) if np.iterable(births) else 0, date | np.datetime64):
        return births
    dates = np.asarray(births)
    with suppress(TypeError):
        if (dates == dates).all():  # a missing date is not equal to itself
            return np.unique(dates, return_inverse=True)[1]
    raise ModelError(f"births must hold one kind of date for every site, not {shown(births)}")


def _looked_up(births: Mapping[Any, Any], labels: list[Any]) -> list[Any]:
    with suppress(KeyError):
        return [births[label] for label in labels]
    by_text = {as_text(label): birth for label, birth in births.items()}  # 7 may be keyed as "7"
    for label in labels:
        if as_text(label) not in by_text:
            site = "an isolated site" if label is None else f"site {shown(label)}"
            raise ModelError(f"births has no entry for {site}")
    return [by_text[as_text(label)] for label in labels]


def with_edges(network: Network, edges: NDArray[np.int32]) -> Network:
    """Return the same sites with other links."""
    return replace(
        network, degrees=np.bincount(edges.ravel(), minlength=network.sites), edges=edges
    )


def _labels(network: Network) -> NDArray[Any]:
    return np.arange(network.sites) if network.labels is None else network.labels


def _moved(network: Network, places: Integers, sites: int) -> Network:
    degrees = np.zeros(sites, np.int64)
    degrees[places] = network.degrees
    edges = None if network.edges is None else places.astype(np.int32)[network.edges]
    return replace(network, degrees=degrees, edges=edges)
