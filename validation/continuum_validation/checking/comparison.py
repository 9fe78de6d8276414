"""The data beside a model's runs, and the exact test between them.

If the model holds, the n networks of the data and the runs of the same sizes are exchangeable. So
the total of the data's measures is one draw among the totals of all choices of n from that pool,

    p = (choices at least as far out as the data, the data included) / (choices),

for any distribution of the measures. For one network this is its rank among the runs.
"""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from continuum.model import Model
from continuum.support.arguments import Floats
from continuum_validation.checking.evidence import Evidence
from continuum_validation.checking.marks import odds_of_a_fault
from continuum_validation.checking.measures import LINKS
from continuum_validation.checking.scores import RobustScores

_LEAST_CHOICES = 400
_AMPLE_POOL = 2000
_USUAL_RUNS = 200
_MOST_TOTALS = 20_000
_BLOCK_CELLS = 2**21
_TIE = 1e-6  # rounding must not break a tie between equal networks


class Comparison:
    """The data against runs of one model, enough for p-values down to 1/`runs`.

    All rows are totals over the ensemble. The `wiring` is measured only on request. The runs of an
    `earlier` comparison with the same model, and at least these measures, are used again. Given the
    model from its `usual` start, the data must also bear the marks of this model's start. The
    measures are those that suit the model, or the one that it is `like`.
    """

    def __init__(
        self,
        evidence: Evidence,
        model: Model,
        runs: int,
        wiring: bool = False,
        earlier: "Comparison | None" = None,
        usual: Model | None = None,
        like: Model | None = None,
    ) -> None:
        self.evidence, self.model, self.usual = evidence, model, usual
        self._draws = max(runs, _LEAST_CHOICES)
        # For an ensemble a smaller pool already offers that many choices.
        runs = min(runs, max(_AMPLE_POOL, math.ceil(10 * runs ** (1 / len(evidence.networks)))))
        self.measures = replace(evidence.measures(like or model, wiring), hubs=usual is not None)
        self._data = evidence.measured(self.measures)
        kept = [rows[:, : self._data[0].shape[1]] for rows in earlier._runs] if earlier else None
        self._runs: list[Floats] = evidence.simulated(model, self.measures, runs, kept)
        self._single = len(evidence.networks) == 1
        self.runs = sum(map(len, self._runs))

    @cached_property
    def without_wiring(self) -> "Comparison":
        """The same runs, by the measures of the degrees alone."""
        return Comparison(self.evidence, self.model, 1, earlier=self)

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
        return self._mean(self._runs)

    def _mean(self, groups: list[Floats]) -> Floats:
        pairs = zip(self._data, groups, strict=True)
        mean: Floats = np.sum([len(data) * runs.mean(axis=0) for data, runs in pairs], axis=0)
        return mean

    @cached_property
    def scores(self) -> RobustScores:
        return RobustScores(self.totals)

    def beside(self, rows: Floats, mean: Floats) -> Floats:
        """Return the scores of rows if the runs, with the same scatter, had another mean."""
        return self.scores.of(rows - mean + self.expected)

    @cached_property
    def distance(self) -> float:
        """The largest score of the data, in about standard deviations."""
        return float(self.scores.distances(self.observed))

    @cached_property
    def p_value(self) -> float:
        rows = np.vstack([self.observed, self.totals]) if self._single else self._choices()
        ranks = _ranks(RobustScores(rows).distances(rows))
        if self.usual is not None:
            measures, runs = replace(self.measures, wiring=None), min(self.runs, _USUAL_RUNS)
            usual = self._mean(self.evidence.simulated(self.usual, measures, runs))
            # The odds get three quarters of alpha: the farthest row ranks first, the three with the
            # highest odds next, and so on.
            ranks = np.minimum(3 * ranks - 2.5, _ranks(odds_of_a_fault(rows, usual, measures)))
        return float(np.mean(ranks <= ranks[0]))

    def _choices(self) -> Floats:
        """Return the totals of the data, then of random choices from the pool."""
        # Runs matched to the survivors, for want of t, scatter more than the data.
        knows_t = all(network.t for network in self.evidence.networks)
        comparable = knows_t or self.model.deaths == 0
        rows = np.zeros((1 + self._draws, len(self.observed) + 1))
        for data, runs in zip(self._data, self._runs, strict=True):
            pool = np.vstack([data, runs])
            # A schedule shows in how the link count scatters between networks, not in its mean.
            scatter = np.abs(pool[:, LINKS] - np.median(pool[:, LINKS]))
            pool = np.column_stack([pool, scatter * comparable])
            rows[0] += pool[: len(data)].sum(axis=0)
            rows[1:] += _sums(self.evidence.rng, pool, len(data), self._draws, repeats=False)
        return rows


def _ranks(values: Floats) -> Floats:
    """Return, for each value, how many are at least as large."""
    ranks: Floats = len(values) - np.searchsorted(np.sort(values), values - _TIE).astype(float)
    return ranks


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
