"""The data beside a model's runs, and the exact test between them.

If the model holds, the n networks of the data and the runs of the same sizes are exchangeable. So
the total of the data's measures is one draw among the totals of all choices of n from that pool,

    p = (choices at least as far out as the data, the data included) / (choices),

for any distribution of the measures. For one network this is its rank among the runs.
"""

import math
import zlib
from collections import defaultdict
from concurrent.futures import Executor
from functools import cached_property
from typing import Any

import numpy as np

from continuum.model import Grow, Model, RemoveSites
from continuum.support.arguments import Floats
from continuum_validation.checking.measures import LINKS, Measures
from continuum_validation.checking.scores import RobustScores
from continuum_validation.sampling import Network, measure_runs

_LEAST_CHOICES = 400
_AMPLE_POOL = 2000
_MOST_TOTALS = 20_000
_BLOCK_CELLS = 2**21


class Evidence:
    """The data, grouped by size, with the means to simulate networks like them."""

    def __init__(
        self,
        networks: list[Network],
        rng: np.random.Generator,
        workers: int | None,
        executor: Executor | None,
    ) -> None:
        self.networks = networks
        self.has_births = all(network.births is not None for network in networks)
        self.has_links = all(network.edges is not None for network in networks)
        groups = defaultdict(list)
        for network in networks:
            groups[network.t or network.sites, network.t is not None].append(network)
        self.groups = [groups[size] for size in sorted(groups)]
        # With one stream for all data, its luck would tilt every check the same way.
        digest = sum(zlib.crc32(np.sort(network.degrees).tobytes()) for network in networks)
        self.rng = np.random.default_rng([digest, *rng.integers(2**63, size=2).tolist()])
        self._options: dict[str, Any] = {"workers": workers, "executor": executor}
        self._measured: dict[Measures, list[Floats]] = {}

    def without_births(self) -> "Evidence":
        """Return the same data with their order of birth forgotten."""
        networks = [network.with_births(None) for network in self.networks]
        return Evidence(networks, self.rng, **self._options)

    def measures(self, model: Model) -> Measures:
        """Return the measures that both the data and the model can give."""
        links = min(int(rule.links) for rule in model.rules_of(Grow))
        loops, repeated = model.loops and self.has_links, model.multilinks and self.has_links
        return Measures(links, self.has_births, loops, repeated)

    def measured(self, measures: Measures) -> list[Floats]:
        """Return the rows of each group of the data."""
        if measures not in self._measured:
            self._measured[measures] = [
                np.concatenate([measures(network.as_run()) for network in group])
                for group in self.groups
            ]
        return self._measured[measures]

    def simulated(self, model: Model, measures: Measures, runs: int) -> list[Floats]:
        """Return the rows of runs for each group: `runs` in all, and several for each network."""
        each = max(runs / len(self.networks), min(max(runs / 25, 4), 12))
        return [
            measure_runs(
                model,
                births_needed(model, group[0]),
                measures,
                runs=math.ceil(each * len(group)),
                rng=self.rng,
                **self._options,
            )
            for group in self.groups
        ]


def births_needed(model: Model, network: Network) -> int:
    """Return the births of the network, or those after which the model has as many survivors."""
    first = model.start.sites
    if network.t is not None:
        return max(network.t, first)
    deaths = float(sum(rule.rate for rule in model.rules_of(RemoveSites)))
    return first + max(round((network.sites - first) / (1 - deaths / len(model.rules_of(Grow)))), 0)


class Comparison:
    """The data against runs of one model, enough for p-values down to 1/`runs`.

    All rows are totals over the ensemble.
    """

    def __init__(self, evidence: Evidence, model: Model, runs: int) -> None:
        self.evidence, self.model = evidence, model
        self._draws = max(runs, _LEAST_CHOICES)
        # For an ensemble a smaller pool already offers that many choices.
        runs = min(runs, max(_AMPLE_POOL, math.ceil(10 * runs ** (1 / len(evidence.networks)))))
        self.measures = evidence.measures(model)
        self._data = evidence.measured(self.measures)
        self._runs = evidence.simulated(model, self.measures, runs)
        self._single = len(evidence.networks) == 1
        self.runs = sum(map(len, self._runs))

    @cached_property
    def observed(self) -> Floats:
        """The measures of the data."""
        observed: Floats = np.concatenate(self._data).sum(axis=0)
        return observed

    @cached_property
    def totals(self) -> Floats:
        """Rows that show how the measures of such data vary under the model."""
        if self._single:
            return self._runs[0]
        totals = np.zeros((min(self._draws, _MOST_TOTALS), len(self.observed)))
        for data, runs in zip(self._data, self._runs, strict=True):
            mean = runs.mean(axis=0)
            unbiased = (runs - mean) * math.sqrt(len(runs) / (len(runs) - 1))
            totals += len(data) * mean + _sums(
                self.evidence.rng, unbiased, len(data), len(totals), repeats=True
            )
        return totals

    @cached_property
    def expected(self) -> Floats:
        """The mean of the measures under the model."""
        pairs = zip(self._data, self._runs, strict=True)
        expected: Floats = np.sum([len(data) * runs.mean(axis=0) for data, runs in pairs], axis=0)
        return expected

    @cached_property
    def scores(self) -> RobustScores:
        return RobustScores(self.totals)

    @cached_property
    def distance(self) -> float:
        """The largest score of the data, in about standard deviations."""
        return float(self.scores.distances(self.observed))

    @cached_property
    def p_value(self) -> float:
        rows = np.vstack([self.observed, self.totals]) if self._single else self._choices()
        distances = RobustScores(rows).distances(rows)
        # Rounding must not break a tie between equal networks.
        return float(np.mean(distances >= distances[0] - 1e-6))

    def _choices(self) -> Floats:
        """Return the totals of the data, then of random choices from the pool."""
        # Runs matched to the survivors, for want of t, scatter more than the data.
        knows_t = all(network.t for network in self.evidence.networks)
        comparable = knows_t or not self.model.rules_of(RemoveSites)
        rows = np.zeros((1 + self._draws, len(self.observed) + 1))
        for data, runs in zip(self._data, self._runs, strict=True):
            pool = np.vstack([data, runs])
            # A schedule shows in how the link count scatters between networks, not in its mean.
            scatter = np.abs(pool[:, LINKS] - np.median(pool[:, LINKS]))
            pool = np.column_stack([pool, scatter * comparable])
            rows[0] += pool[: len(data)].sum(axis=0)
            rows[1:] += _sums(self.evidence.rng, pool, len(data), self._draws, repeats=False)
        return rows


def _sums(rng: np.random.Generator, pool: Floats, size: int, count: int, repeats: bool) -> Floats:
    """Return `count` sums, each of `size` random rows of the pool."""
    step = max(_BLOCK_CELLS // (size * pool.shape[1]), 1)
    sums = []
    for start in range(0, count, step):
        chosen = rng.integers(len(pool), size=(min(step, count - start), size))
        # Redrawing each repeat treats all rows of the pool alike, so every set is equally likely.
        while not repeats:
            chosen.sort()
            repeated = np.diff(chosen, prepend=-1) == 0
            if not repeated.any():
                break
            chosen[repeated] = rng.integers(len(pool), size=repeated.sum())
        sums.append(pool[chosen].sum(axis=1))
    return np.concatenate(sums)
