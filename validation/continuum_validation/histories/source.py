"""`history`: links with their times from a file, an array or a frame."""

import os
from typing import Any

import numpy as np

from continuum.model import Model
from continuum.support.arguments import counted, flag, shown
from continuum.support.errors import ModelError
from continuum_validation.histories.passes.codes import ADD, BORN, REMOVE, Indexes
from continuum_validation.histories.record import History
from continuum_validation.histories.rows import (
    Rows,
    arranged,
    by_birth,
    run_bounds,
    spread,
    younger_first,
)
from continuum_validation.reading.timed import TimedLinks, read_timed
from continuum_validation.sampling.network import Network


def history(
    data: Any, columns: Any = None, *, merge: bool = False, directed: bool = False
) -> History:
    """Read links with the times at which they were made or removed.

    A site is born with its first link. The rows may come in any order, and may share times.

    Parameters
    ----------
    data : path, array-like, frame or mapping of columns
        One row for each link. Times are numbers or ISO dates.
    columns : names, or positions from 0, optional
        The two ends of a link; then its time; then a column in which +1 makes the link and −1
        removes it. With only two, the rows are in order of time. By default they follow from the
        header, or from the look of the columns.
    merge : bool
        Whether to drop a link between sites that are linked already.
    directed : bool
        Whether the first end is the source of the link, and the second its target.

    Raises
    ------
    ModelError
        If the data cannot be read, or it is not plain which column holds the times.

    Examples
    --------
    >>> rows = [("ann", "bob", 2001), ("cy", "bob", 2003), ("cy", "ann", 2007)]
    >>> h = history(rows, columns=(0, 1, 2))
    >>> h.counts["links of newcomers"], h.counts["links between old sites"]
    (1, 1)
    """
    merge, directed = flag("merge", merge), flag("directed", directed)
    if isinstance(data, History | Network):
        raise ModelError(
            f"expected rows of links, not {shown(data.describe())}; a simulation's history is "
            "sample(model, t, record=True).history"
        )
    try:
        return _arranged(read_timed(data, columns, directed), merge, directed)
    except ModelError as error:
        if isinstance(data, str | os.PathLike):
            raise ModelError(f"{data}: {error}") from None
        raise


def recorded(model: Model, journal: Indexes) -> History:
    """Return the history of a run, from the entries of the engine's journal."""
    start = model.start
    lone = np.flatnonzero(start.degrees == 0)
    first = np.array([*start.links, *zip(lone, lone, strict=True)], np.int32)
    changes = np.repeat(np.array([ADD, BORN], np.int8), [len(start.links), len(lone)])
    edges, changes = (
        np.vstack([first, journal[:, 1:3]]),
        np.r_[changes, journal[:, 0].astype(np.int8)],
    )
    tags = journal[:, 3]
    starts = np.flatnonzero((tags == -1) | (np.diff(tags, prepend=np.int32(-1)) != 0))
    bounds = np.r_[0, len(first) + starts, len(edges)].astype(np.int32)
    edges = edges if model.directed else younger_first(edges)
    rows = Rows(edges, changes, bounds, model.directed, recorded=True)
    t = rows.born_before(bounds)[1:]
    steps = run_bounds(t)
    fractions = (np.arange(len(t)) - spread(steps, steps)) / spread(np.diff(steps), steps)
    return History(rows, spread(t + fractions, bounds))


def _arranged(links: TimedLinks, merge: bool, directed: bool) -> History:
    times, size = links.times, len(links.edges)
    changes = np.full(size, ADD, np.int8)
    changes[links.removals] = REMOVE
    edges, changes, times, merged, void = arranged(
        links.edges, changes, np.arange(1, size + 1) if times is None else times, directed, merge
    )
    if not len(edges):
        raise ModelError("every row removes a link, and none makes one")
    bounds = run_bounds(times)
    edges, former = by_birth(edges, bounds, directed)
    notes = links.notes + (f"merged {counted(merged, 'repeated link')}",) * bool(merged)
    rows = Rows(edges, changes, bounds, directed, timed=links.times is not None)
    return History(rows, times, links.labels[former], notes, void)
