"""The record of one network, simulated or read: its degrees, and its links and births if known."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from continuum.model import Model
from continuum.model.model import DEGREE_WORDS, degree_name
from continuum.support.arguments import Floats, Integers, counted
from continuum.support.errors import ModelError
from continuum.support.figures import name_plot
from continuum.support.imports import optional
from continuum.support.results import Result, Table
from continuum_validation.sampling.drawing import draw_degrees
from continuum_validation.simulation.results import Runs

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from continuum_validation.histories import History

Source = Literal["simulation", "graph", "array", "file", "degrees", "histogram"]


@dataclass(frozen=True, eq=False, repr=False)
class Network(Result):
    """One network. Its living sites are numbered 0, 1, ..., in order of birth if that is known.

    Attributes
    ----------
    degrees : ndarray
        By site: the degree that `of` names. A loop counts twice in `k`.
    edges : ndarray of int32, shape (links, 2), or None
        The sites at the ends of each link, as (source, target) if it is `directed`. None if only
        degrees are known.
    source : str
        "simulation"; links from a "graph" object, an "array" or frame, or a "file"; or, from a
        file or not, "degrees" or a "histogram".
    t : int or None
        The births in all, those of removed sites included, where known.
    labels : ndarray or None
        What the source calls each site, if not by its number.
    complete : bool
        Whether isolated sites are counted. A bare list of links leaves them out.
    notes : tuple of str
        What was assumed, merged or dropped in reading.
    model : Model or None
        What was simulated.
    fitness : ndarray or None
        By site, if the model has a law for it.
    skipped : int
        The links and events of the simulation that had no allowed move.
    directed : bool
        Whether the `edges` have directions.
    of : {"k", "k_in", "k_out"}
        Which degree `degrees` holds. `counting` gives the network with another one.
    """

    degrees: Integers
    edges: NDArray[np.int32] | None
    source: Source
    t: int | None = None
    labels: NDArray[Any] | None = None
    complete: bool = True
    notes: tuple[str, ...] = ()
    model: Model | None = None
    fitness: Floats | None = None
    skipped: int = 0
    directed: bool = False
    of: str = "k"
    _births: Integers | range | None = None  # a range takes no memory until it is asked for
    _journal: NDArray[np.int32] | None = None

    @cached_property
    def births(self) -> Integers | None:
        """The number of each living site's birth, from 1, or None if the order is unknown.

        Sites born at one time share the number of the first of them, as in 1, 2, 2, 2, 5, and
        their order among themselves means nothing.
        """
        births = self._births
        return np.arange(births.start, births.stop) if isinstance(births, range) else births

    @cached_property
    def history(self) -> "History":
        """Every event that made the network, if it comes from `sample(..., record=True)`."""
        if self._journal is None or self.model is None:
            raise ModelError(
                "this network has no record of its events; use sample(..., record=True), or read "
                "links with their times by history(data)"
            )
        from continuum_validation.histories.source import recorded

        return recorded(self.model, self._journal)

    @property
    def sites(self) -> int:
        """The number of living sites."""
        return len(self.degrees)

    @cached_property
    def links(self) -> int:
        """The number of links."""
        return int(self.degrees.sum()) // (2 if self.of == "k" else 1)

    @cached_property
    def loops(self) -> int:
        """The links that join a site to itself, or 0 if only degrees are known."""
        return int(self.as_run().loops[0])

    @cached_property
    def repeated(self) -> int:
        """The links beyond the first between the same two sites, or 0 if only degrees are known."""
        return int(self.as_run().repeated[0])

    @property
    def unused_labels(self) -> int:
        """The numbers that a bare list of links skips. They may be isolated sites."""
        if self.complete or self.labels is None or self.labels.dtype.kind != "i":
            return 0
        return int(self.labels.max()) - int(self.labels.min()) + 1 - self.sites

    def degrees_of(self, of: str) -> Integers:
        """Return the `k`, `k_in` or `k_out` of each site."""
        if of == self.of:
            return self.degrees
        name = degree_name(of, self.directed or self.of != "k")
        if self.edges is None:
            raise ModelError(f"{name} needs the links, and only {self.of} is known")
        ends = {"k": self.edges, "k_in": self.edges[:, 1], "k_out": self.edges[:, 0]}[name]
        return np.bincount(ends.ravel(), minlength=self.sites)

    def counting(self, of: str) -> Self:
        """Return the network with `k`, `k_in` or `k_out` as its `degrees`."""
        return self if of == self.of else replace(self, degrees=self.degrees_of(of), of=of)

    def as_run(self) -> Runs:
        """Return the network as a block of one run, for a statistic of `measure_runs`."""
        linked = self.edges is not None
        inward = self.degrees_of("k_in") if linked and self.directed else None
        return Runs(
            self.degrees_of("k" if linked else self.of)[None].astype(np.int32),
            np.array([self.links]),
            np.array([self.skipped]),
            None if self.edges is None else self.edges[None],
            directed=self.directed,
            in_degrees=None if inward is None else inward[None].astype(np.int32),
        )

    def with_births(self, births: Integers | None) -> Self:
        """Return the network with these births, which must not fall, or with none."""
        return replace(self, _births=births)

    def noting(self, *notes: str) -> Self:
        """Return the network with more notes on how it was read."""
        return replace(self, notes=(*self.notes, *notes))

    def describe(self) -> str:
        """Say in a line what is known of the network."""
        parts = [
            counted(self.sites, "site"),
            counted(self.links, "directed " * self.directed + "link"),
        ]
        of = self.of if self.edges is None else "k"
        extras = {
            "isolated site": int((self.degrees_of(of) == 0).sum()) * (of == "k"),
            "loop": self.loops,
            "repeated link": self.repeated,
        }
        parts += [counted(number, noun) for noun, number in extras.items() if number]
        if self.edges is None:
            parts.append(f"{DEGREE_WORDS[self.of]}s only")
        parts.append(f"birth order {'unknown' if self._births is None else 'known'}")
        return "; ".join([", ".join(parts), *self.notes])

    def to_networkx(self) -> Any:
        """Return a `Graph` or `DiGraph`, with any `birth` and `fitness`; or a multigraph."""
        if self.edges is None:
            raise ModelError("a graph needs links, and only the degrees are known")
        networkx = optional("networkx", "graphs")
        multilinks = self.repeated if self.model is None else self.model.multilinks
        kind = "Multi" * bool(multilinks) + "Di" * self.directed + "Graph"
        graph = networkx.empty_graph(self.sites, getattr(networkx, kind))
        for name, values in ("birth", self.births), ("fitness", self.fitness):
            if values is not None:
                networkx.set_node_attributes(graph, dict(enumerate(values.tolist())), name)
        graph.add_edges_from(self.edges.tolist())
        return graph

    def _sections(self) -> list[str | Table]:
        if self.model is None:
            return [f"A network of {self.describe()}"]
        rows = [
            ("model", self.model),
            ("living sites", self.sites),
            ("links", self.links),
            ("skipped", self.skipped),
            (f"largest {DEGREE_WORDS[self.of]}", self.degrees.max(initial=0)),
        ]
        return [f"A network of {self.t} births", Table(rows)]

    def _data(self) -> Mapping[str, object]:
        names = ("model", "t", "of", "skipped", "edges", "degrees", "births", "fitness")
        return {name: getattr(self, name) for name in names}

    def _draw(self, ax: "Axes") -> None:
        draw_degrees(ax, np.bincount(self.degrees, minlength=1)[None], self.of)
        name_plot(ax, self.model or "A network", self.t)
