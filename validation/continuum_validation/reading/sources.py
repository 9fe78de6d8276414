"""Every form that `data` may take, turned into observed networks."""

import os
from collections.abc import Iterable, Mapping, Set, Sized
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import flag, one_of, shown, whole_number
from continuum.support.errors import ModelError
from continuum.support.files import as_path
from continuum_validation.reading.columns import (
    KINDS,
    Columns,
    checked_columns,
    interpret,
    positions,
)
from continuum_validation.reading.completing import born_at, in_label_order, merged, padded
from continuum_validation.reading.files import read_file
from continuum_validation.reading.graphs import from_object
from continuum_validation.sampling.network import Network

_FORMS = "a graph, an (n, 2) array of links, an array of degrees, a path, or a list of these"


def read_networks(
    data: Any,
    *,
    sites: Any = None,
    births: Any = None,
    kind: str | None = None,
    merge: bool = False,
    columns: Any = None,
) -> list[Network]:
    """Return the network, or each network of the ensemble, in `data`.

    The arguments are those of `check`.

    Examples
    --------
    >>> (network,) = read_networks([(1, 0), (2, 0), (2, 0)], sites=4)
    >>> network.degrees
    array([3, 1, 2, 0])
    """
    if kind is not None:
        one_of("kind", kind, KINDS)
    flag("merge", merge)
    columns = checked_columns(columns)
    members = _members(data)
    each_births = isinstance(births, list | tuple) and births and isinstance(births[0], Sized)
    options = zip(
        _for_each("sites", sites, isinstance(sites, list | tuple | np.ndarray), len(members)),
        _for_each("births", births, bool(each_births), len(members)),
        strict=True,
    )
    networks = []
    for index, (member, (its_sites, its_births)) in enumerate(zip(members, options, strict=True)):
        try:
            network = _read(member, its_sites, its_births, kind, columns)
            networks.append(merged(network) if merge else network)
        except ModelError as error:
            if isinstance(member, str | os.PathLike):
                raise ModelError(f"{member}: {error}") from None
            if len(members) > 1:
                raise ModelError(f"network {index + 1}: {error}") from None
            raise
    return networks


def _for_each(name: str, value: Any, is_list: bool, networks: int) -> list[Any]:
    if not is_list or getattr(value, "ndim", 1) == 0:
        return [value] * networks
    if len(value) != networks:
        raise ModelError(f"{name} has {len(value)} entries; give one, or {networks}")
    return list(value)


def _is_graph(data: Any) -> bool:
    marks = "births", "tocoo", "get_edgelist", "adjacency", "iterEdges", "node_indices"
    return any(hasattr(data, mark) for mark in marks)


def _members(data: Any) -> list[Any]:
    """Return the networks of an ensemble, or a list of the one network."""
    if isinstance(data, np.ndarray) and data.ndim == 3 and len(data):
        return list(data)
    whole = isinstance(data, str | bytes | Mapping) or hasattr(data, "__array__")
    if whole or _is_graph(data) or not isinstance(data, Iterable):
        return [data]
    items = list(data)
    if not items:
        raise ModelError(f"the data are empty; give {_FORMS}")
    first = items[0]
    if isinstance(first, str | os.PathLike | Mapping) or _is_graph(first):
        return items
    if not isinstance(first, Iterable) or (isinstance(first, np.ndarray) and not first.ndim):
        return [items]
    if isinstance(first, tuple) and len(first) == 3 and isinstance(first[2], Mapping):
        # networkx's edges with their attributes
        return [[item[:2] if isinstance(item, tuple) else item for item in items]]
    if isinstance(first, Sized) and len(first) in (2, 3) and np.isscalar(next(iter(first))):
        return [items]
    return items


def _read(data: Any, sites: Any, births: Any, kind: str | None, columns: Columns | None) -> Network:
    if sites is not None:
        sites = whole_number("sites", sites, low=1)
    if isinstance(data, str | os.PathLike):
        network = read_file(as_path(data), kind, sites, columns)
        if network.edges is not None:
            network = replace(network, source="file")
    elif (graph := from_object(data)) is None:
        network = interpret(_table(data, columns), kind, sites)
    elif kind in (None, "links"):
        network = graph
    else:
        raise ModelError(f"a graph holds links, not kind={kind!r}")
    if sites is not None:
        network = padded(network, sites)
    if not network.sites:
        raise ModelError("the network has no sites")
    if network.unused_labels:
        network = network.noting(
            f"the labels skip {network.unused_labels:,} numbers, which count as isolated sites "
            "only if sites= says so"
        )
    if isinstance(births, str):
        births = bool(one_of("births", births, ["labels"]))
    if births is None or (births is True and network.births is not None):
        return network
    if isinstance(births, bool | np.bool_):
        return in_label_order(network) if births else network.with_births(None)
    return born_at(network, births)


def _table(data: Any, columns: Columns | None) -> NDArray[Any]:
    """Return an array-like as one or two columns."""
    if isinstance(data, Mapping) and not isinstance(data, Set):  # networkx's `edges` are both
        data = list(data.items())
    elif (
        isinstance(data, Iterable)
        and not isinstance(data, bytes)
        and not hasattr(data, "__array__")
    ):
        data = list(data)
    try:
        table = np.asarray(data)
    except ValueError:
        raise ModelError(f"the rows of the data differ in length: {shown(data)}") from None
    if table.dtype.kind not in "iufUO" or table.ndim not in (1, 2):
        raise ModelError(f"expected {_FORMS}, not {shown(data)}")
    if not table.size:
        raise ModelError(f"the data are empty; give {_FORMS}")
    table = table.reshape(len(table), -1)
    if columns:
        table = table[:, positions(columns, (), table.shape[1])]
    if table.shape[1] > 2:
        raise ModelError(
            f"an array of shape {table.shape} is neither links nor degrees; give links as two "
            "columns, an adjacency matrix as a scipy.sparse array, or an ensemble as a list"
        )
    if table.dtype.kind not in "UO":
        return table
    cells = table.ravel().tolist()
    if all(isinstance(cell, str) for cell in cells):
        numbered = all(cell.isdecimal() and len(cell) < 19 for cell in cells)
        return table.astype(np.int64 if numbered else object)
    if all(isinstance(cell, int) for cell in cells):
        return table.astype(np.int64) if max(map(abs, cells)) < 2**63 else table
    odd = next(cell for cell in cells if not isinstance(cell, int))
    raise ModelError(f"the data must be all whole numbers or all text, and hold {shown(odd)}")
