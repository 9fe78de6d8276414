"""What the columns of a table mean: links, degrees or a histogram of degrees."""

import re
from dataclasses import replace
from statistics import mode
from typing import Any

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import Integers
from continuum.support.errors import ModelError
from continuum_validation.reading import doubts, pairs
from continuum_validation.reading.building import check_size, of_degrees, of_graph
from continuum_validation.reading.completing import once_each_way, padded
from continuum_validation.reading.directions import as_listed
from continuum_validation.reading.headers import degree_named, named_columns, role
from continuum_validation.reading.labels import numbered_sites
from continuum_validation.reading.sheets import NUMBER, Columns, Sheet
from continuum_validation.reading.times import unused_times
from continuum_validation.sampling.network import Network

KINDS = ("links", "degrees", "histogram")


def interpret(
    sheet: Sheet,
    kind: str | None,
    sites: int | None,
    columns: Columns,
    directed: bool,
    of: str,
    *,
    typed: bool = False,
) -> Network:
    """Return the network in a table. If it was `typed` as text, its first row may be no data."""
    if len(sheet.first) > 4 and not sheet.names and not columns and sheet.least_rows == 1:
        sheet = _folded(sheet, kind)
    stated = kind
    kind, chosen, rest = choose_columns(sheet, kind, columns, of)
    if len(chosen) == 2 and kind in (None, "links"):
        network, skipped = listed_links(sheet, chosen, rest, kind, typed and not sheet.names)
        if directed:
            network = as_listed(network, sheet, skipped, bool(columns))
        network = network if network.directed else once_each_way(network)
        if typed and stated is None:
            doubts.other_rows(sheet, network)
    elif rest:
        raise ModelError(
            f"there are {len(sheet.filled)} columns, and {sheet.opening()}; choose those of the "
            f"{kind} with columns= (--columns), counting from 0"
        )
    elif kind == "histogram":
        network = _histogram(sheet, chosen, sites, bool(columns))
    else:
        network = _degrees(sheet, chosen)
        if typed and kind is None and not sheet.names:
            doubts.first_degree(sheet, network.degrees)
    if network.edges is None:
        named = (degree_named(sheet.names[at]) for at in chosen if sheet.names)
        network = replace(network, of=next(filter(None, named), of))
    notes = sheet.notes
    if len(sheet.filled) > len(chosen):
        notes += (f"used column {' and '.join(map(str, chosen))}, counting from 0",)
        if network.edges is not None:
            notes += unused_times(sheet, chosen)
    return replace(network, notes=notes + network.notes)


def _folded(sheet: Sheet, kind: str | None) -> Sheet:
    """Return a table of one long row as a column, or as pairs."""
    cells = np.array([sheet.first[at] for at in sheet.filled], object)
    if kind is None or (kind == "links" and len(cells) % 2):
        raise ModelError(
            f"all {len(cells):,} values are in one row; say whether they are pairs of sites, with "
            'kind="links", or "degrees" or "histogram" (--kind on the command line)'
        )
    folded = Sheet.of(list(cells.reshape(-1, 2 if kind == "links" else 1).T))
    return replace(folded, notes=(*sheet.notes, "read one row as a list"))


def choose_columns(
    sheet: Sheet, kind: str | None, columns: Columns, of: str = "k"
) -> tuple[str | None, tuple[int, ...], tuple[int, ...]]:
    """Return the kind if known, the columns to read, and those that might have been meant."""
    if kind == "links" and len(columns or sheet.filled) < 2:
        raise ModelError(f"links need two columns, and there is one: {sheet.opening()}")
    if columns:
        chosen = tuple(map(sheet.position, columns))
        if len(set(chosen)) < len(chosen):
            raise ModelError(f"columns names column {mode(chosen)} twice")
        named, order = named_columns([sheet.names[at] for at in chosen if sheet.names], kind)
        return (named if order == tuple(range(len(chosen))) else kind), chosen, ()
    named, chosen = named_columns(sheet.names, kind, of)
    free = sheet.filled
    if chosen:
        only_numbered = re.sub(r"1$", "3", sheet.names[chosen[0]]) in sheet.names[chosen[0] + 1 :]
        unknown = chosen == (0,) and len(free) == 2 and role(sheet.names[free[1]]) != "degree"
        beside_counts = unknown and NUMBER.fullmatch(sheet.first[free[1]])
        if not only_numbered and not (beside_counts and kind is None):  # V1, V2, V3 say nothing
            return named, chosen, ()
    has_index = sheet.names[:1] == ("",) and free[0] == 0 and len(free) > 1  # a data frame's
    if has_index and (free[2:] or (kind is None and pairs.counts_rows(sheet.read([0])[0]))):
        free = free[1:]
    if len(free) == 1 and kind is None:
        roles = {role(word) for word in re.findall(r"\w+", "".join(sheet.names[free[0] :][:1]))}
        emptied = len(sheet.filled) < len(sheet.first)
        if emptied or (roles and roles <= {"source", "target", "site", "count"}):
            raise ModelError(
                "there is only one column, but its header or an empty one beside it suggests "
                'two; restore the other, or give kind="degrees" or "histogram" (--kind)'
            )
    return kind, free[:2], free[2:]


def listed_links(
    sheet: Sheet, chosen: tuple[int, ...], rest: tuple[int, ...], kind: str | None, headless: bool
) -> tuple[Network, int]:
    """Return the links in the order of their rows, and the rows above them that are none."""
    columns = sheet.read([*chosen, *pairs.rival_columns(sheet, chosen, rest)])
    first, second = columns[:2]
    if rest:
        doubts.wide_table(sheet, len(first))
    edges, labels, notes = numbered_sites(sheet, first, second)
    if headless and kind is None and not rest:
        doubts.multiline_list(sheet, first, second)
    sites = doubts.sizes_row(sheet, edges, labels, kind) if headless else None
    if sites is not None:
        edges, labels, _ = numbered_sites(sheet, first[1:], second[1:])
        notes += (f"took {sheet.where(0)} for the numbers of sites and links",)
    network = of_graph(len(labels), edges, labels=labels, complete=False, notes=notes)
    if sites is None:
        if rest or kind is None:
            pairs.same_sites(sheet, chosen, network, columns, bool(rest))
        doubts.no_site_mark(sheet, network)
        if headless:
            doubts.first_link(sheet, network, kind)
    network = replace(network, source="array")
    return (network, 0) if sites is None else (padded(network, sites), 1)


def _degrees(sheet: Sheet, chosen: tuple[int, ...]) -> Network:
    *sites, values = sheet.read(chosen)
    degrees = sheet.whole("degree", values)
    if not sites:
        return of_degrees(degrees)
    places, labels, _ = numbered_sites(sheet, *sites)
    if len(labels) < len(degrees):
        raise ModelError(f"column {chosen[0]} names a site twice, so this is no list of degrees")
    return of_degrees(degrees, labels[places[:, 0]])


def _histogram(sheet: Sheet, chosen: tuple[int, ...], sites: int | None, sure: bool) -> Network:
    *listed, heights = sheet.read(chosen)
    degrees = sheet.whole("degree", listed[0]) if listed else np.arange(len(heights))
    unnamed = listed and not sure and sheet.names[chosen[0] :][:1] == ("",)
    if unnamed and degrees[0] == 1 and pairs.counts_rows(degrees):
        raise ModelError(
            "the unnamed first column may hold degrees or row numbers; give columns=(0, 1) for "
            "degrees, or columns=1 if the rows start at degree 0 (--columns 0,1 or --columns 1)"
        )
    values, listings = np.unique(degrees, return_counts=True)
    if listings.max() > 1:
        raise ModelError(
            f"the histogram lists degree {values[listings.argmax()]} more than once; "
            "it needs the degree first and the count second"
        )
    counts = _counts(sheet, sheet.numbers("count", heights), sites)
    check_size(counts.sum(dtype=float))
    network = of_degrees(np.repeat(degrees, counts))
    return replace(network, source="histogram").noting("read as a histogram")


def _counts(sheet: Sheet, heights: NDArray[Any], sites: int | None) -> Integers:
    if heights.min() < 0:
        raise ModelError(f"a count cannot be negative, and one is {heights.min():g}")
    if 0 < heights.max() < 1:
        if sites is None:
            raise ModelError("the histogram holds shares, not counts; give the total as sites=")
        counts = np.rint(heights * sites)
        if np.abs(counts - heights * sites).max() > 0.1 or counts.sum() > sites:
            raise ModelError(f"the shares are not whole counts out of sites={sites}; give counts")
        heights = counts
    return sheet.whole("count", heights)
