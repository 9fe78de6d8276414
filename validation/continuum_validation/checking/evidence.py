"""The data of a check, with the means to simulate networks like them."""

import math
import zlib
from collections import defaultdict
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np

from continuum.model import Grow, Model, RemoveSites
from continuum.support.arguments import Floats
from continuum_validation.checking.measures import Bands, Measures, Wiring
from continuum_validation.checking.starts import (
    least_degree,
    link_count,
    new_links,
    only_grows,
    shapes,
)
from continuum_validation.sampling import Network, measure_runs

_SITES_A_COLOUR = 10**5  # past this size, the triangles are sampled


class Evidence:
    """The data, in groups that have one size and the same bands of birth.

    `notes` say what was left out of them.
    """

    def __init__(
        self,
        networks: list[Network],
        rng: np.random.Generator,
        workers: int | None,
        executor: Executor | None,
        notes: tuple[str, ...] = (),
    ) -> None:
        self.networks, self.notes = networks, notes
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
        return Evidence(networks, self.rng, **self._options)

    def measures(self, model: Model, wiring: bool = False) -> Measures:
        """Return the measures that the data and the model can give; the costly ones on request."""
        m = min(new_links(model))
        loops, repeated = model.loops and self.has_links, model.multilinks and self.has_links
        chosen = self._wiring(model) if wiring and self.has_links else None
        return Measures(m, self._bands[-1], loops, repeated, chosen)

    def _wiring(self, model: Model) -> Wiring:
        """Leave out what the invariants settle."""
        largest, m, grows = self.groups[-1][0], least_degree(model), only_grows(model)
        # A long path or ring explains a few missing links, but only at the oldest sites.
        usual = link_count(model, shapes(m + 1).get("star", model.start), largest.sites)
        return Wiring(
            components=not m,
            triangles=not grows or max(new_links(model)) > 1,
            lacking=grows and m > 1 and largest.links < usual,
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
        each = max(runs / len(self.networks), min(max(runs / 25, 4), 12))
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
    deaths = float(sum(rule.rate for rule in model.rules_of(RemoveSites)))
    return first + max(round((network.sites - first) / (1 - deaths / len(model.rules_of(Grow)))), 0)
