"""Do two columns hold labels of the same sites? Where that is in doubt, the reader asks."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from continuum.support.arguments import Integers
from continuum.support.errors import ModelError
from continuum_validation.reading.building import of_graph
from continuum_validation.reading.labels import rising
from continuum_validation.reading.sheets import LEAST_ROWS, NUMBER, Sheet
from continuum_validation.sampling.network import Network

_RIVALS = 2
_MARGIN, _LEAST_SHARE = 1.25, 0.15
_CHOOSE = (
    "choose the two that do with columns= (--columns), counting from 0; but if the row is split "
    "inside a label, put the labels in quotes or separate them with tabs"
)
_SAY_KIND = (
    'say with kind= (--kind) whether they are "links", a "histogram" (degree, count) or '
    '"degrees" (site, degree)'
)


def counts_rows(column: NDArray[Any]) -> bool:
    """Whether a column counts up, or down, by one."""
    if column.dtype == object:
        return False
    steps = np.diff(column)
    return bool((steps == 1).all() or (steps == -1).all())


def rival_columns(sheet: Sheet, chosen: tuple[int, ...], rest: tuple[int, ...]) -> list[int]:
    """Return the next columns that hold whole numbers, if the chosen ones do."""
    cells = {at: sheet.first[at] for at in (*chosen, *rest[:_RIVALS])}
    whole = [at for at, cell in cells.items() if NUMBER.fullmatch(cell) and float(cell) % 1 == 0]
    return whole[2:] if tuple(whole[:2]) == chosen else []


def same_sites(
    sheet: Sheet, chosen: tuple[int, ...], network: Network, read: list[Any], has_choice: bool
) -> None:
    """Ask, unless the two columns that made the network hold labels of the same sites.

    Text labels are in doubt if the columns share few. Numbers coincide by chance, so they are in
    doubt if their ranges lie apart; if one column is a key and the rows are no forest; or if
    another pair among the columns that were `read` is more like a network.
    """
    assert network.edges is not None
    assert network.labels is not None
    first = np.bincount(network.edges[:, 0], minlength=network.sites)
    second = network.degrees - first
    rows, shared = len(network.edges), np.count_nonzero(first * second)
    if network.labels.dtype == object:
        least = _LEAST_SHARE * has_choice * min(np.count_nonzero(first), np.count_nonzero(second))
        unlike = len({bool(NUMBER.fullmatch(sheet.first[at])) for at in chosen}) == 2
        doubtful = shared <= least and (rows >= LEAST_ROWS or unlike or has_choice)
    else:
        keyed = first.max() == 1 or second.max() == 1
        apart = not shared and rows >= LEAST_ROWS and np.count_nonzero(np.diff(first > 0)) == 1
        doubtful = (keyed or apart) and not _is_forest(network, first, second, apart)
        if others := [column.astype(np.int64) for column in read[2:] if _is_whole(column)]:
            doubtful = doubtful or _has_rival(list(network.labels[network.edges].T), others)
    if doubtful:
        remedy = f"give {sheet.stating()} if they do" if sheet.of_history else _SAY_KIND
        raise ModelError(
            f"columns {chosen[0]} and {chosen[1]} may not hold labels of the same sites: "
            f"{sheet.opening()}; {_CHOOSE if has_choice else remedy}"
        )


def _is_forest(network: Network, first: Integers, second: Integers, apart: bool) -> bool:
    """Whether rows link each site to its parent, rather than to its degree or to a count."""
    assert network.edges is not None
    assert network.labels is not None
    child, parent = network.edges.T if first.max() == 1 else network.edges.T[::-1]
    rows, parents = len(child), _distinct(parent)
    values = network.labels[parent]
    # With isolated sites, a list of degrees is a tree around 0, but a flat one with no condensate.
    is_flat = 3 * values.max() < rows and np.bincount(parent).max() < 0.85 * rows
    if is_flat and len(parents) > 2 and not values.sum() % 2:
        return False
    explained = not network.unused_labels or 2 * LEAST_ROWS <= rows <= values.max()
    if rows + 1 == network.sites and not network.loops and explained:
        return True
    if apart or first.max() == second.max():
        return False
    initial = (child == 0) & (parent == 1)  # often written the other way round
    loop = (parent == child) & (4 * parent.max() > child.max())  # degrees would all be small
    # Labels that tell nothing of age spread the parents evenly among the children.
    gaps = np.searchsorted(np.sort(child), parents) / rows - np.linspace(0, 1, len(parents))
    even = len(parents) >= 3 * LEAST_ROWS and np.abs(gaps).max() < 0.25
    return bool(even or ((parent < child) | initial | loop).all())


def _has_rival(ends: list[Integers], others: list[Integers]) -> bool:
    """Whether a pair with one of the other columns is more like a network than the first two."""
    own, columns = _Pair(*ends), ends.copy()
    for column in others:
        if not any(np.array_equal(column, end) for end in ends):
            if any(_Pair(before, column).beats(own) for before in columns):
                return True
            columns.append(column)
    return False


class _Pair:
    """Two columns of whole numbers, with the `overlap` of their ranges and its `share` of both."""

    def __init__(self, first: Integers, second: Integers) -> None:
        self.ends = first, second
        lows, highs = (
            sorted(float(end(column)) for column in self.ends) for end in (np.min, np.max)
        )
        self.overlap = max(highs[0] - lows[1] + 1, 0)
        self.share = self.overlap / (highs[1] - lows[0] + 1)

    def beats(self, own: "_Pair") -> bool:
        """A weight or a day has a narrower range than the labels, and a row number a wider one.

        A step may have the same. Beside the newer site it repeats it, and beside the older one it
        makes a network with more flaws, or more sites. If neither has more flaws, a first column
        that counts the rows is in doubt.
        """
        if self.overlap <= own.overlap / 10 or (own.overlap and self.is_one_to_one):
            return False
        if own.is_one_to_one and len(own.ends[0]) >= LEAST_ROWS:
            return True
        if self.overlap <= own.overlap / 2 or self.share < own.share / _MARGIN:
            return False
        if self.overlap > _MARGIN * own.overlap or self.share > _MARGIN * own.share:
            return True
        if self.overlap <= own.overlap / _MARGIN:
            return False
        is_numbered = counts_rows(own.ends[0]) and not counts_rows(self.ends[1])
        return self.flaws[0] <= own.flaws[0] if is_numbered else self.flaws < own.flaws

    @cached_property
    def is_one_to_one(self) -> bool:
        """Whether each column fixes the other, the initial links aside."""
        fewer, more = sorted(len(_distinct(column)) for column in self.ends)
        rows = self.ends[0] + self.ends[1] * np.pi
        return more < fewer + 3 and len(_distinct(rows)) < fewer + 3

    @cached_property
    def flaws(self) -> tuple[int, int]:
        """How many of loops, repeated links and separate components it has; then its sites."""
        from scipy.sparse import coo_array, csgraph

        edges, labels = rising(np.column_stack(self.ends))
        network = of_graph(len(labels), edges)
        matrix = coo_array((np.ones(len(edges), bool), edges.T), shape=(len(labels),) * 2)
        pieces, _ = csgraph.connected_components(matrix, directed=False)
        return bool(network.loops) + bool(network.repeated) + int(pieces > 1), len(labels)


def _is_whole(column: NDArray[Any]) -> bool:
    if column.dtype.kind != "f":
        return column.dtype.kind in "iu"
    return bool(np.all((column == np.floor(column)) & (np.abs(column) < 2**53)))


def _distinct(numbers: NDArray[Any]) -> NDArray[Any]:
    ordered = np.sort(numbers)  # several times as fast as numpy.unique
    distinct: NDArray[Any] = ordered[np.r_[True, ordered[1:] != ordered[:-1]]]
    return distinct
