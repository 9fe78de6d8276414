"""`fit` recovers the parameters of networks that plain Python made."""

import json
import math

import numpy as np
import pytest
from scipy import stats

from continuum import Grow, Model, ModelError, models
from continuum_validation import fit, sample
from continuum_validation.checking.comparison import Evidence
from continuum_validation.checking.fitting.search import Family
from continuum_validation.reading import read_networks
from tests.checking import generators as made

N = 2000


def assert_recovers(result, name, truth, width):
    low, high = result.interval(name)
    assert low <= result.values[name] <= high < low + width
    assert abs(result.values[name] - truth) <= high - low  # about four standard errors
    assert result.verdict == "agrees"


@pytest.mark.parametrize(
    ("generator", "model", "c"),
    [(made.developing, models.developing(), 1.5), (made.decaying, models.decaying(), -0.5)],
)
def test_c_is_known_as_well_as_its_coin_flips_allow(generator, model, c):
    result = fit(generator(N, c, 1), model, sites=N)
    binomial = 2 * 1.96 * math.sqrt(0.25 / N)
    assert_recovers(result, "c", c, 1.3 * binomial)
    low, high = result.interval("c")
    assert high - low > 0.7 * binomial
    assert result.interval("c", 0.99)[0] < low < result.interval("c", 0.5)[0]
    assert result.model == model.bind(**result.values)


def test_weights():
    offset = fit(made.weighted(N, 2, 1, lambda k: k + 2), models.attractiveness(m=2))
    assert_recovers(offset, "A", 2, 2.5)
    assert_recovers(fit(made.weighted(N, 1, 1, np.sqrt), models.nonlinear()), "a", 0.5, 0.2)


def test_two_parameters():
    network = sample(models.albert_barabasi(0.3, 0.2), 1000, rng=1)
    result = fit(network, models.albert_barabasi())
    assert_recovers(result, "p", 0.3, 0.1)
    assert_recovers(result, "q", 0.2, 0.2)


def test_intervals_cover():
    trials = 24
    results = [
        fit(made.decaying(200, -0.3, s), models.decaying(), sites=200) for s in range(trials)
    ]
    for level in 0.5, 0.95:
        intervals = [result.interval("c", level) for result in results]
        least, most = stats.binom.interval(0.9999, trials, level)
        assert least <= sum(low <= -0.3 <= high for low, high in intervals) <= most


def test_an_interval_stops_at_the_edge_of_the_possible():
    low, high = fit(made.growing(N, 1, 1), models.developing()).interval("c")
    assert low == 0 < high < 0.01


def test_a_whole_rate_is_covered_from_another_start():
    result = fit(made.developing(N, 1, 1, start=made.clique(4)), models.developing())
    low, high = result.interval("c")
    assert 0.99 < low < 1 < high < 1.01
    assert "schedule, 'bernoulli'" in str(result)


def test_an_interval_is_open_where_the_data_set_no_limit():
    low, high = fit([1] * 500 + [500], models.nonlinear()).interval("a", 0.99)
    assert low > 1.5
    assert high == math.inf


def test_a_wrong_family_disagrees():
    result = fit(made.developing(1000, 1, 1, uniform=True), models.developing())
    assert result.verdict == "disagrees"
    assert "ends=(1, 1)" in result.hint
    assert "95% from" in str(result)
    assert set(json.loads(json.dumps(result.to_dict()))) >= {"values", "intervals", "verdict"}
    with pytest.raises(ModelError, match="unknown parameter 'C'"):
        result.interval("C")


def test_the_search_stays_away_from_rates_of_unbounded_cost():
    evidence = Evidence(read_networks([1] * 60), np.random.default_rng(1), 1, None)
    family = Family(evidence, models.site_removal())
    assert 0.9 < family.towards(np.array([0.8]), np.array([0.99999]))[0] < 0.995


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (models.barabasi_albert(), "no free parameter"),
        (models.barabasi_albert(m="m"), "whole number m"),
        (Model(Grow(1, "a + b*k + c*k**2 + d*k**3 + e*k**4")), "at most 4"),
        (Model(Grow(1, "k + A - 100")), "no possible values of A"),
        (models.decaying(), "sites="),
    ],
)
def test_what_cannot_be_fitted(model, message):
    with pytest.raises(ModelError, match=message):
        fit(made.growing(100, 1, 1), model)
