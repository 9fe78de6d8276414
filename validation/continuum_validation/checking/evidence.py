"""The data of a check, with the means to simulate networks like them."""

import math
import zlib
from bisect import bisect_left
from collections import defaultdict
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np

from continuum.model import Model
from continuum.model.expressions import T
from continuum.support.arguments import Floats
from continuum_validation.checking.growth import (
    has_only_births,
    is_fixed_at_birth,
    is_fixed_growth,
    is_inborn,
    least_degree,
    link_count,
    new_links,
    typical_links,
    varies_links,
)
from continuum_validation.checking.invariants import may_repeat
from continuum_validation.checking.measures import Bands, Measures, Wiring
from continuum_validation.checking.starts import shapes
from continuum_validation.sampling import Network, measure_runs

_SITES_A_COLOUR = 10**5  # past this size, the triangles are sampled
_MOST_BIRTHS = 1000  # for each survivor, where the deaths depend on time


class Evidence:
    """The data, in groups that have one size and the same bands of birth.

    `notes` say what was left out of them. Of directed links, `degree` is measured most closely.
    """

    def __init__(
        self,
        networks: list[Network],
        rng: np.random.Generator,
        workers: int | None,
        executor: Executor | None,
        notes: tuple[str, ...] = (),
        degree: str = "k_in",
    ) -> None:
        self.networks, self.notes, self.directed = networks, notes, networks[0].directed
        self.degree = degree if self.directed else networks[0].of
        self.sites = sum(network.sites for network in networks)
        self.has_births = all(network.births is not None for network in networks)
        self.has_links = all(network.edges is not None for network in networks)
        groups = defaultdict(list)
        for network in networks:
            births = network.births if self.has_births else None
            bands = None if births is None else Bands().between(births)
            groups[network.t or network.sites, network.t is not None, bands].append(network)
        keys = sorted(groups, key=lambda key: key[:2])
        self.groups, self._bands = [groups[key] for key in keys], [key[2] for key in keys]
        # With one stream for all data, its luck would tilt every check the same way.
        digest = sum(zlib.crc32(np.sort(network.degrees).tobytes()) for network in networks)
        self.rng = np.random.default_rng([digest, *rng.integers(2**63, size=2).tolist()])
        self._options: dict[str, Any] = {"workers": workers, "executor": executor}
        self._measured: dict[Measures, list[Floats]] = {}

    def of(self, networks: list[Network]) -> "Evidence":
        """Return other data, to be simulated by the same means."""
        return Evidence(networks, self.rng, degree=self.degree, **self._options)

    def measures(self, model: Model, wiring: bool = False) -> Measures:
        """Return the measures that the data and the model can give; the costly ones on request."""
        largest, degrees = self.groups[-1][0], [self.degree]
        if varies_links(model):
            m = (
                int(np.quantile(largest.degrees, 0.25))
                if largest.of == "k"
                else largest.links // largest.sites
            )
        else:
            m = typical_links(model, largest.t or largest.sites)
        if self.directed:  # a degree that the invariants settle is left out
            both = dict.fromkeys([self.degree, "k_in", "k_out"])
            degrees = [
                of for of in both if not (is_fixed_growth(model) and is_fixed_at_birth(model, of))
            ]
        return Measures(
            m,
            self._bands[-1],
            loops=self.has_links and model.loops,
            repeated=self.has_links and may_repeat(model, largest),
            wiring=self._wiring(model) if wiring and self.has_links else None,
            of=degrees[0],
            other=degrees[1] if degrees[1:] else None,
            inborn=tuple(of for of in model.degree_names if is_inborn(model, of)),
            directed=self.directed,
        )

    def _wiring(self, model: Model) -> Wiring:
        """Leave out what the invariants settle."""
        largest, m, grows = self.groups[-1][0], least_degree(model), is_fixed_growth(model)
        # A long path or ring explains a few missing links, but only at the oldest sites.
        star = shapes(m + 1).get("star") if grows else None
        return Wiring(
            components=not m,
            triangles=not grows or max(new_links(model)) > 1,
            lacking=star is not None and largest.links < link_count(model, star, largest.sites),
            mutual=self.directed and not has_only_births(model),
            colours=math.ceil((largest.t or largest.sites) / _SITES_A_COLOUR),
        )

    def measured(self, measures: Measures) -> list[Floats]:
        """Return the rows of each group of the data."""
        if measures not in self._measured:
            self._measured[measures] = [
                np.concatenate([own(network.as_run()) for network in group])
                for group, own in self._by_group(measures)
            ]
        return self._measured[measures]

    def simulated(
        self, model: Model, measures: Measures, runs: int, earlier: list[Floats] | None = None
    ) -> list[Floats]:
        """Return the rows of runs for each group: `runs` in all, and several for each network.

        Any `earlier` rows count among them.
        """
        each = max(runs / len(self.networks), min(max(runs / 25, 4), 12, runs))
        found = []
        for index, (group, own) in enumerate(self._by_group(measures)):
            rows = [earlier[index]] if earlier else []
            missing = math.ceil(each * len(group)) - sum(map(len, rows))
            if missing > 0:
                t, edges = births_needed(model, group[0]), own.wiring is not None
                options = {"runs": missing, "rng": self.rng, "edges": edges, **self._options}
                rows.append(measure_runs(model, t, own, **options))
            found.append(np.concatenate(rows))
        return found

    def _by_group(self, measures: Measures) -> list[tuple[list[Network], Measures]]:
        pairs = zip(self.groups, self._bands, strict=True)
        return [(group, replace(measures, bands=bands)) for group, bands in pairs]


def births_needed(model: Model, network: Network) -> int:
    """Return the births of the network, or those after which the model has as many survivors."""
    first = model.start.sites
    if network.t is not None:
        return max(network.t, first)
    if model.deaths == 0 or network.sites <= first:
        return max(network.sites, first)
    later = network.sites - first
    if not model.per_birth(model.deaths).has(T):
        return first + round(later / (1 - float(model.per_birth(model.deaths))))
    return first + bisect_left(
        range(first, first + _MOST_BIRTHS * later),
        float(later),
        key=lambda t: model.total(model.births - model.deaths, t),
    )
