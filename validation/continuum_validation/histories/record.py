"""A history: the links of a network with their times, and what they show without a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from continuum.model import Model
from continuum.model.model import degree_name
from continuum.support.arguments import counted, real_number, shown
from continuum.support.errors import ModelError
from continuum.support.results import Result, Table
from continuum_validation.histories.kernel import Kernel, measure_kernel
from continuum_validation.histories.likelihood import EVENT_NAMES, uses_age
from continuum_validation.histories.passes.codes import (
    ADD,
    DEATH,
    DIED,
    GROW,
    GROW_IN,
    LINK,
    STRAY,
    UNLINK,
    Codes,
    Indexes,
)
from continuum_validation.histories.rates import EventRates, measure_rates
from continuum_validation.histories.replay import Replay
from continuum_validation.histories.rows import Rows, count, link_changes, spread
from continuum_validation.histories.sorting import Events, Habits, Sorting
from continuum_validation.histories.ties import waiting_stamps
from continuum_validation.reading.labels import pair_keys
from continuum_validation.reading.times import as_date
from continuum_validation.sampling.network import Network

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DRAWN = 2000


@dataclass(frozen=True, eq=False, repr=False)
class History(Result):
    """The changes of a network in order of time. Its sites are numbered from 0 by birth.

    Attributes
    ----------
    times : ndarray
        Of each row, rising: numbers or `datetime64`. Without a time column, the number of the row
        from 1. In a simulation's record, t at each birth, and fractions for the events between.
    labels : ndarray or None
        What the data call each site.
    notes : tuple of str
        What was assumed or merged in reading.
    """

    _rows: Rows
    times: NDArray[Any]
    labels: NDArray[Any] | None = None
    notes: tuple[str, ...] = ()
    _void: int = 0  # removals of links that were not there
    _kept: dict[tuple[Sorting, int], Replay] = field(default_factory=dict, init=False)

    @property
    def edges(self) -> Indexes:
        """The two sites of each row, as (source, target) if the history is `directed`."""
        return self._rows.edges

    @property
    def changes(self) -> Codes:
        """By row: 1 makes a link and −1 removes one.

        A simulation's record also has 2 for the birth of a site without links, and 3 for the
        removal of a site. Such a row names the site twice.
        """
        return self._rows.changes

    @property
    def directed(self) -> bool:
        """Whether the links have directions."""
        return self._rows.directed

    @property
    def recorded(self) -> bool:
        """Whether it is a simulation's record, which also shows sites without links."""
        return self._rows.recorded

    @property
    def sites(self) -> int:
        """The sites born in all."""
        return self._rows.sites

    @cached_property
    def counts(self) -> dict[str, int]:
        """The rows of each kind, by its name."""
        events, rows = self._events, self._rows
        found = {"links of the initial network": (rows.changes[: events.bounds[1]] == ADD).sum()}
        for kind in (GROW, GROW_IN) if self.directed else (GROW,):
            found[EVENT_NAMES[kind]] = count(events.birth_links & (events.kinds == kind))
        for kind in (LINK, UNLINK, DEATH) if rows.recorded else (LINK, UNLINK):
            found[EVENT_NAMES[kind]] = count(events.happen(kind))
        found["links between new sites"] = count(events.kinds == STRAY)
        found["removals of absent links"] = self._void
        return {name: int(number) for name, number in found.items()}

    def rates(self) -> EventRates:
        """Return the links of a newcomer, m, the other events for each new site, and their trends.

        Examples
        --------
        >>> from continuum import models
        >>> from continuum_validation import sample
        >>> rates = sample(models.developing(c=0.5, m=2), 5000, rng=1, record=True).history.rates()
        >>> rates.m, round(rates.c, 1), rates.changing
        (2.0, 0.5, ())
        """
        return measure_rates(self._events)

    def kernel(
        self, rule: str = "Grow", *, end: str | None = None, of: str | None = None
    ) -> Kernel:
        """Return the weight with which a site is chosen, against its degree, in no assumed form.

        Parameters
        ----------
        rule : {"Grow", "AddLinks", "RemoveLinks"}
            The links of newcomers, the links between old sites, or the removals. The last two
            choose a pair by the product of two weights.
        end : {"target", "source"}, optional
            In a directed history, the end of the link that the site takes; by default the target.
        of : {"k_in", "k_out", "k"}, optional
            The degree; by default `k_in` of a target, and `k_out` of a source.

        Examples
        --------
        >>> from continuum import models
        >>> from continuum_validation import sample
        >>> h = sample(models.nonlinear(0.5, m=2), 20_000, rng=1, record=True).history
        >>> round(h.kernel("Grow").exponent, 1)
        0.5
        """
        return measure_kernel(self._replay(), rule, end, of)

    def at(self, time: Any = None) -> Network:
        """Return the network after all rows up to a time, which is by default the last.

        Examples
        --------
        >>> from continuum_validation import history
        >>> h = history([(0, 1, "2001-05-01"), (2, 0, "2002-01-10"), (3, 0, "2004-07-31")])
        >>> h.at("2003-01-01").degrees
        array([2, 1, 1])
        """
        rows, events = self._rows, self._events
        end = len(self.times) if time is None else self._rows_until(time)
        edges, changes = rows.edges[:end], rows.changes[:end]
        born = int(edges.max()) + 1
        links = edges[changes == ADD]
        if (changes < 0).any():
            pairs, which = np.unique(pair_keys(edges), return_inverse=True)
            copies = np.bincount(which, link_changes(changes)).astype(np.int64)
            links = np.repeat(pairs, copies).view(np.int32).reshape(-1, 2)
        living = np.ones(born, bool)
        living[edges[changes == DIED, 0]] = False
        links = (np.cumsum(living, dtype=np.int32) - np.int32(1))[links]
        births = np.arange(born) if rows.recorded else spread(events.born, events.born)[:born]
        if events.sorting.start > rows.bounds[1]:  # a start of many stamps has an order too
            early = rows.born_before(rows.bounds[rows.bounds <= events.sorting.start])
            births[: early[-1]] = spread(early, early)[:born]
        network = Network(
            np.bincount(links.ravel(), minlength=living.sum()),
            links,
            "simulation" if rows.recorded else "array",
            t=born,
            labels=None if self.labels is None else self.labels[:born][living],
            directed=rows.directed,
            _births=births[living].astype(np.int64) + 1,
        )
        return network.counting(degree_name(None, rows.directed))

    def describe(self) -> str:
        """Say in a line what the history holds."""
        rows = self._rows
        made = counted(count(rows.changes == ADD), "directed " * rows.directed + "link")
        parts = [counted(rows.sites, "site"), made, counted(len(rows.bounds) - 1, "time stamp")]
        parts += [counted(rows.loops, "loop")] * bool(rows.loops)
        parts += [counted(rows.repeated, "repeated link")] * bool(rows.repeated)
        return "; ".join([", ".join(parts), *self.notes])

    def _rows_until(self, time: Any) -> int:
        times, moment = self.times, time
        if times.dtype.kind == "M":  # in nanoseconds a far year would wrap round
            times, moment = times.astype("datetime64[us]", copy=False), as_date(time)
            if np.isnat(moment):
                raise ModelError(f"time must be a date such as '2004-04-15', not {shown(time)}")
        else:
            number = real_number("time", time)
            moment = time if isinstance(time, int | np.integer) else number
        if moment < times[0]:
            raise ModelError(f"the history begins at {self.times[0]}, after {shown(time)}")
        return int(np.searchsorted(times, moment, "right"))

    @cached_property
    def _habits(self) -> Habits:
        return Habits(self._rows)

    @cached_property
    def _events(self) -> Events:
        return Events.of(self._rows, self._habits.sorting())

    def _replay(self, models: Sequence[Model] = ()) -> Replay:
        """Return the replay for some models. The last is kept, since the next is often alike."""
        events, sorting = self._events, self._habits.sorting(models)
        events = events if sorting == events.sorting else Events.of(self._rows, sorting)
        wait = waiting_stamps(events) if uses_age(models) and events.tied.any() else 0
        if (sorting, wait) not in self._kept:
            self._kept.clear()
            self._kept[sorting, wait] = Replay(events, wait)
        return self._kept[sorting, wait]

    def _sections(self) -> list[str | Table]:
        counts = [(name, f"{number:,}") for name, number in self.counts.items() if number]
        sections: list[str | Table] = [f"A history of {self.describe()}", Table(counts)]
        if self.counts["links between new sites"] or self._void:
            sections.append("No rule makes a link between new sites, or removes an absent one.")
        if self._rows.repeated and not self._rows.recorded:
            sections.append("merge=True (--merge) keeps only the first link of each pair.")
        return sections

    def _data(self) -> Mapping[str, object]:
        span = [
            time.item() if time.dtype.kind != "M" else str(time) for time in self.times[[0, -1]]
        ]
        names = ("sites", "directed", "counts", "notes")
        return {name: getattr(self, name) for name in names} | {"span": span}

    def _draw(self, ax: "Axes") -> None:
        rows = self._rows
        ends = rows.bounds[np.unique(np.linspace(0, len(rows.bounds) - 1, _DRAWN).astype(int))]
        links = rows.links_before(ends[1:])
        for name, sizes in ("links", links), ("sites born", rows.born_before(ends)[1:]):
            ax.plot(self.times[ends[1:] - 1], sizes, drawstyle="steps-post", label=name)
        ax.set(xlabel="time")
        ax.tick_params("x", labelrotation=30 * (self.times.dtype.kind == "M"))
        ax.legend()
