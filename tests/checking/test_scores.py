"""The scores and the random choices behind a p-value."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from continuum import models
from continuum_validation import sample
from continuum_validation.checking.comparison import Comparison
from continuum_validation.checking.evidence import Evidence
from continuum_validation.checking.scores import RobustScores


@pytest.mark.parametrize("side", [1, -1])
def test_the_long_side_of_a_skewed_measure_has_its_own_scale(side):
    skewed = stats.expon(scale=100)
    rows = np.zeros((2000, 3))
    rows[:, 2] = side * skewed.ppf((np.arange(2000) + 0.5) / 2000)
    score = RobustScores(rows).of(np.array([0, 0, side * skewed.ppf(0.975)]))[2]
    assert score == pytest.approx(side * stats.norm.ppf(0.975), rel=0.01)


def test_an_ensemble_is_ranked_among_sets_of_different_networks():
    # Only then are the data one of the choices, which makes the p-value exact.
    model, rng = models.barabasi_albert(), np.random.default_rng(1)
    networks = [sample(model, 200, rng=rng) for _ in range(2)]
    comparison = Comparison(Evidence(networks, rng, 1, None), model, 4)
    pool = np.vstack([*comparison._data, *comparison._runs])
    pairs = {tuple(first + second) for first, second in combinations(pool, 2)}
    assert {tuple(row[:-1]) for row in comparison._choices()} == pairs
