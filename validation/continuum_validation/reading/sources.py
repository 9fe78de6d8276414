"""Every form that `data` may take, turned into networks."""

import os
import re
from collections.abc import Iterable, Mapping, Sized
from dataclasses import replace
from typing import Any

import numpy as np

from continuum.model.model import degree_name
from continuum.support.arguments import flag, one_of, shown, whole_number
from continuum.support.errors import ModelError
from continuum.support.files import as_path
from continuum_validation.reading.completing import born_at, in_label_order, merged, padded
from continuum_validation.reading.directions import for_model
from continuum_validation.reading.files import read_file
from continuum_validation.reading.graphs import from_graph, is_graph
from continuum_validation.reading.sheets import Columns, Sheet, as_array, checked_columns
from continuum_validation.reading.tables import KINDS, interpret
from continuum_validation.sampling.network import Network

_FORMS = "a graph, an array or frame of links or of degrees, a path, or a list of these"


def read_networks(
    data: Any,
    *,
    sites: Any = None,
    births: Any = None,
    kind: str | None = None,
    merge: bool = False,
    columns: Any = None,
    directed: bool = False,
    of: str | None = None,
) -> list[Network]:
    """Return the network, or each network of the ensemble, in `data`.

    The arguments are those of `check`, and whether the model is `directed`.

    Examples
    --------
    >>> (network,) = read_networks([(1, 0), (2, 0), (2, 0)], sites=4)
    >>> network.degrees
    array([3, 1, 2, 0])
    """
    if kind is not None:
        one_of("kind", kind, KINDS)
    flag("merge", merge)
    of = degree_name(of, flag("directed", directed))
    columns = checked_columns(columns)
    members = _members(data, kind, columns)
    each_births = isinstance(births, list | tuple) and births and isinstance(births[0], Sized)
    options = zip(
        _for_each("sites", sites, isinstance(sites, list | tuple | np.ndarray), len(members)),
        _for_each("births", births, bool(each_births), len(members)),
        strict=True,
    )
    networks = []
    for index, (member, (its_sites, its_births)) in enumerate(zip(members, options, strict=True)):
        try:
            network = _read(member, its_sites, its_births, kind, columns, directed, of)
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


def view_name(data: Any) -> str:
    """Return the name of one of networkx's views of edges or degrees, or nothing."""
    name = type(data).__name__
    is_view = type(data).__module__.startswith("networkx") and re.search("Edge|Degree", name)
    return name if is_view else ""


def _from_view(view: Any, kind: str | None, sites: int | None, directed: bool, of: str) -> Network:
    """Return the network in such a view. Its rows may carry keys and attributes."""
    name, rows = view_name(view), [row[:2] for row in view]
    holds = "links" if "Edge" in name else "degrees"
    if kind not in (None, holds):
        raise ModelError(f"{name} holds {holds}, not kind={kind!r}")
    if rows and isinstance(rows[0][0], tuple):
        rows = [(str(u), str(v)) for u, v in rows]
    way = re.match("In|Out", name)
    network = interpret(_rows(rows), holds, sites, (), directed and bool(way), of)
    return (
        network if holds == "links" else replace(network, of=f"k_{way[0].lower()}" if way else "k")
    )


def _members(data: Any, kind: str | None, columns: Columns) -> list[Any]:
    """Return the networks of an ensemble, or a list of the one network."""
    if isinstance(data, np.ndarray) and data.ndim == 3 and len(data):
        return list(data)
    whole = isinstance(data, str | bytes | Mapping) or hasattr(data, "__array__")
    if whole or is_graph(data) or view_name(data) or not isinstance(data, Iterable):
        return [data]
    items = list(data)
    if not items:
        raise ModelError(f"the data are empty; give {_FORMS}")
    first = items[0]
    if isinstance(first, str | os.PathLike | Mapping) or is_graph(first) or _is_frame(first):
        return items
    if view_name(first):
        return items
    if not isinstance(first, Iterable) or (isinstance(first, np.ndarray) and not first.ndim):
        return [items]
    longest = np.inf if columns[1:] else 4 if isinstance(first, tuple) else 3
    if not (isinstance(first, Sized) and 2 <= len(first) <= longest):
        return items
    # A short first member may be the degrees of a tiny network, unless most are like it.
    like = [isinstance(item, Sized) and len(item) == len(first) for item in items[:100]]
    is_row = isinstance(first, tuple) or 2 * sum(like) > len(like)
    are_degrees = kind == "degrees" and len(first) > 2 and not columns
    return [items] if is_row and not are_degrees and np.isscalar(next(iter(first))) else items


def _read(
    data: Any, sites: Any, births: Any, kind: str | None, columns: Columns, directed: bool, of: str
) -> Network:
    if sites is not None:
        sites = whole_number("sites", sites, low=1)
    if isinstance(data, str | os.PathLike):
        network = read_file(as_path(data), kind, sites, columns, directed, of)
    elif not is_graph(data) and not view_name(data):
        network = interpret(*as_sheet(data, kind, columns), sites, columns, directed, of)
    elif columns:
        raise ModelError("a graph has no columns to choose from; leave out columns")
    elif view_name(data):
        network = _from_view(data, kind, sites, directed, of)
    elif kind not in (None, "links"):
        raise ModelError(f"a graph holds links, not kind={kind!r}")
    else:
        network = from_graph(data, directed)
    network = for_model(network, directed, of)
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


def _is_frame(data: Any) -> bool:
    return hasattr(type(data), "columns") and hasattr(data, "__array__")


def as_sheet(
    data: Any, kind: str | None, columns: Columns, forms: str = _FORMS
) -> tuple[Sheet, str | None]:
    """Return a frame, a mapping or an array-like as a table, and its kind if that is known."""
    if _is_frame(data):
        names = ["" if str(name) == "Unnamed: 0" else str(name) for name in data.columns]
        series = [s for _, s in data.items()] if hasattr(data, "iloc") else data.get_columns()
        return Sheet.of(series, names), kind
    if hasattr(data, "iloc"):  # a series of pandas, whose index holds the sites or the degrees
        if kind is None and data.name in ("count", "proportion"):
            raise ModelError(
                'counts may be a histogram or degrees; give kind="histogram" or "degrees"'
            )
        return Sheet.of([data.index, data]), kind or "degrees"
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    if isinstance(data, Mapping):
        if data and all(isinstance(name, str) and as_array(data[name]).ndim for name in data):
            return Sheet.of(list(data.values()), list(data)), kind
        data = list(data.items())
    if isinstance(data, bytes) or not isinstance(data, Iterable):
        raise ModelError(f"expected {forms}, not {shown(data)}")
    data = data if hasattr(data, "__array__") else list(data)
    sheet = _rows(data, forms)
    # Rows that are not tuples may as well be the degrees of many networks.
    if len(sheet.first) > 2 and not columns and not isinstance(data[0], tuple):
        raise ModelError(
            f"rows of {len(sheet.first):,} values are neither links nor degrees; choose two "
            "columns with columns=, or give an adjacency matrix as a scipy.sparse array, or an "
            'ensemble as a list of arrays with kind="degrees"'
        )
    return sheet, kind


def _rows(data: Any, forms: str = _FORMS) -> Sheet:
    table = as_array(data)
    if table.dtype.kind not in "iufUO" or table.ndim not in (1, 2):
        raise ModelError(f"expected {forms}, not {shown(data)}")
    if not table.size:
        raise ModelError(f"the data are empty; give {forms}")
    return Sheet.of(list(table.reshape(len(table), -1).T))
