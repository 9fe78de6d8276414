"""The verdicts of `check`: their error rates, their limits, and the report."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy import stats

from continuum import ModelError, models
from continuum_validation import assert_follows, check, sample
from continuum_validation.checking.comparison import Comparison
from continuum_validation.checking.evidence import Evidence
from continuum_validation.reading import read_networks, write_network
from continuum_validation.reading.completing import born_at
from tests.checking import generators as made

BA = models.barabasi_albert()


@pytest.mark.parametrize(
    ("sizes", "tied"), [([60], False), ([60], True), ([60, 60, 60], False), ([30, 60, 90], True)]
)
def test_p_values_of_correct_data_are_uniform(sizes, tied):
    model, rng, trials = models.decaying(-0.25), np.random.default_rng(1), 200
    p_values = []
    for _ in range(trials):
        data = [made.decaying(n, -0.25, int(rng.integers(2**62))) for n in sizes]
        networks = read_networks(data, sites=sizes, kind="links")
        if tied:  # the order within a tie is the reverse of the true one
            networks = [
                born_at(
                    replace(n, degrees=n.degrees[::-1], edges=n.sites - 1 - n.edges),
                    made.years(n.sites, 3)[::-1],
                )
                for n in networks
            ]
        p_values.append(Comparison(Evidence(networks, rng, 1, None), model, 39, True).p_value)
    for level in 0.1, 0.5:
        low, high = stats.binom.interval(0.9999, trials, level)
        assert low <= np.sum(np.array(p_values) <= level) <= high


@pytest.mark.parametrize(
    "model",
    [
        models.aging(0.5),
        models.fitness(m=2),
        models.site_removal(0.4, m=2),
        models.albert_barabasi(0.3, 0.2, m=2),
        models.callaway(0.5),
        models.nonlinear(3),
        models.developing(1, multilinks=True, loops=True),
    ],
    ids=str,
)
def test_any_model_passes_its_own_networks_and_fails_others(model):
    network = sample(model, 1500, rng=1)
    assert check(network, model)
    assert check(network.degrees, model)  # under site removal, without t
    assert check(network, models.attractiveness(-0.5), alpha=0.01).verdict == "disagrees"


def test_a_small_network_is_inconclusive_and_many_are_not():
    small = [made.growing(40, 1, seed) for seed in range(30)]
    with pytest.raises(AssertionError, match=r"(?s)inconclusive.*uniform attachment"):
        assert_follows(small[0], BA, kind="links")
    assert not check(small[0], BA, kind="links")
    assert check(small, BA, kind="links").power > 0.9
    uniform = models.nonlinear(0)
    assert "weight k would" in check(sample(uniform, 30, rng=1), uniform).hint
    assert check([1, 1], BA).verdict == check([0], BA).verdict == "inconclusive"


def test_the_stated_fault_is_caught_and_a_fifth_of_it_is_not():
    stated = check(sample(BA, 1000, rng=1), BA, alpha=0.01).sensitivity
    shift = float(stated.removeprefix("weight k+").partition(" ")[0])
    caught = [
        sum(not check(sample(model, 1000, rng=seed), BA, alpha=0.01) for seed in range(12))
        for model in (models.attractiveness(shift), models.attractiveness(shift / 5))
    ]
    assert caught[0] >= 7
    assert caught[1] <= 5


def test_isolated_sites_are_never_silently_lost(tmp_path):
    model = models.decaying(-0.5)
    network = sample(model, 2000, rng=1)
    with pytest.raises(ModelError, match="sites="):
        check(network.edges, model)
    assert check(network.edges, model, sites=2000)
    hint = check(nx.Graph(network.edges.tolist()), model).hint
    assert "add the isolated sites to the graph" in hint
    assert "sites=" not in hint
    assert "sites=" in check(network.degrees[network.degrees > 0], model).hint
    write_network(network, tmp_path / "saved.csv")
    assert check(tmp_path / "saved.csv", model).to_dict() == check(network, model).to_dict()


def test_impossible_data_have_p_zero():
    links = made.growing(500, 1, 1)
    for data, hint in ([*links, (0, 0)], "1 loop"), ([2, 1, 1, 1], "odd sum"):
        report = check(data, BA)
        assert (report.verdict, report.p_value) == ("disagrees", 0)
        assert hint in report.hint
    starts = [links, made.growing(500, 1, 1, made.clique(4))]
    assert "start differently" in check(starts, BA).hint
    assert "network 2" in check([links, links[:-1] + links[:1]], BA).hint


def test_the_report_says_when_the_wiring_was_not_tested():
    network = sample(BA, 1000, rng=1)
    assert "wiring was not tested" in str(check(network.degrees, BA))
    assert check(network, BA).notes == ()


def test_a_large_network_passes_on_few_runs():
    report = check(sample(BA, 200_000, rng=1), BA)
    assert (report.verdict, report.power) == ("agrees", 1)
    assert report.runs <= 50


def test_the_p_value_reaches_a_small_alpha():
    report = check(made.weighted(300, 1, 1, lambda k: k**3), BA, alpha=1e-4)
    assert (report.runs, report.p_value) == (10_000, 1 / 10_001)
    pair = [made.weighted(300, 1, seed, lambda k: k**3) for seed in (1, 2)]
    assert check(pair, BA, alpha=1e-5).p_value <= 1e-5


def test_the_report_is_the_same_each_time_and_for_any_workers():
    data = made.growing(2000, 1, 1)
    first = check(data, BA).to_dict()
    with ThreadPoolExecutor(2) as executor:
        assert check(data, BA, executor=executor).to_dict() == first
    assert check(data, BA, workers=1).to_dict() == first
    assert check(data, BA, rng=5).to_dict() != first


def test_the_report_prints_and_plots():
    report = check(made.growing(1000, 1, 1), BA)
    assert json.loads(json.dumps(report.to_dict()))["verdict"] == "agrees"
    for words in "agrees", "1,000 sites, 999 links", "would catch":
        assert words in str(report)
        assert words in report._repr_html_()
    data, model = report.plot().lines
    assert data.get_ydata()[0] == model.get_ydata()[0] == 1000


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("barabasi_albert", {}, "expected a Model"),
        (models.developing(), {}, "c must have a value"),
        (BA, {"alpha": 0}, "alpha=0 is too small"),
        (BA, {"alpha": 1}, "alpha=1 is too large"),
        (BA, {"alpha": np.nan}, "finite"),
        (BA, {"rng": -1}, "rng"),
        (BA, {"workers": 0}, "workers"),
        (BA, {"births": "age"}, "labels"),
        (BA, {"merge": "yes"}, "True or False"),
    ],
)
def test_bad_arguments(model, options, message):
    with pytest.raises(ModelError, match=message):
        check(made.growing(50, 1, 1), model, **options)
