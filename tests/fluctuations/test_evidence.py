"""Ensembles, verdicts and commands beyond the mean."""

import json

import networkx as nx
import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure

from continuum import Grow, Model, ModelError, RateEquation, Unsupported, models
from continuum.cli import main
from continuum_validation import sample, simulate, validate
from continuum_validation.sampling.measuring import measure_runs

BA = models.barabasi_albert()


def test_one_run_agrees_with_networkx():
    model = models.developing(1)
    graph = nx.Graph(sample(model, 500, rng=3).edges.tolist())
    ensemble = simulate(model, 500, rng=3, correlations=True)
    knn = nx.average_degree_connectivity(graph)
    assert ensemble.knn(list(knn)) == pytest.approx(list(knn.values()))
    assert ensemble.assortativity() == pytest.approx(nx.degree_assortativity_coefficient(graph))
    assert ensemble.expected_max() == max(knn)
    assert np.isnan(ensemble.knn([0, 499])).all()


@pytest.mark.parametrize("correlations", [False, True])
def test_single_sites_are_those_of_the_same_runs(correlations):
    model, s, k = models.site_removal(0.2, 2), np.arange(1, 201), np.arange(-1, 9)
    ensemble = simulate(model, 200, runs=3000, rng=1, correlations=correlations)
    runs = measure_runs(model, 200, lambda block: block.degrees, runs=3000, rng=1)
    degrees = np.ma.masked_less(runs, 0)
    assert ensemble.var(s) == pytest.approx(degrees.var(axis=0, ddof=1).data)
    assert ensemble.pmf(k, s=50) == pytest.approx([(degrees[:, 49] == x).mean() for x in k])
    assert ensemble.moment(2.5) == pytest.approx((degrees**2.5).mean())
    assert ensemble.expected_max() == pytest.approx(runs.max(axis=1).mean())


def test_standard_errors_are_the_scatter_of_independent_ensembles():
    found = []
    for seed in range(100):
        e = simulate(BA, 100, runs=200, rng=seed, correlations=True)
        views = (e.var, 30), (e.pmf, 2, 30), (e.pmf, 2), (e.moment, 2), (e.knn, 3)
        views += (e.expected_max,), (e.assortativity,)
        found.append([view(*arguments, stderr=True) for view, *arguments in views])
    values, errors = np.array(found).T
    # The scatter of 100 values is itself known to 7%.
    assert np.sqrt((errors**2).mean(axis=1)) == pytest.approx(values.std(axis=1), rel=0.3)


def test_what_was_not_measured_says_so():
    with pytest.raises(ModelError, match="correlations=True"):
        simulate(BA, 100).knn(1)
    with pytest.raises(ModelError, match="one run"):
        simulate(BA, 100).var(1)
    with pytest.raises(Unsupported, match="four pairs"):
        simulate(models.price(1), 100, correlations=True)
    with pytest.raises(Unsupported, match="only mean degrees"):
        validate(BA, 100, theory=RateEquation("k/total(k)"), correlations=True)


def test_the_bins_of_a_plot_follow_the_law():
    ax = simulate(BA, 3000, runs=200, rng=1).plot(Figure().subplots())
    k, shares = ax.lines[0].get_data()
    assert len(k) < 20
    assert ax.containers[0].has_yerr
    assert shares[k < 30] == pytest.approx((4 / (k * (k + 1) * (k + 2)))[k < 30], rel=0.08)


def test_the_further_tests_pass_a_right_theory_and_fail_a_wrong_one():
    report = validate(models.developing(0.5), 1000, runs=500, rng=1, correlations=True)
    assert (report.verdict, report.not_compared, len(report.tests)) == ("agrees", (), 8)
    wrong = validate(Model(Grow(1, "k + 1")), 1000, runs=500, rng=1, theory=BA, correlations=True)
    assert all(test.margin_used > 1 for test in wrong.tests[4:7])


def test_a_verdict_names_what_it_could_not_compare():
    report = validate(models.price(1), 500, runs=200, rng=1, correlations=True)
    assert report.verdict == "agrees"
    assert "Not compared, knn(k): a directed link" in repr(report)


def test_the_commands_agree(tmp_path):
    found, asked = [], "barabasi_albert --sites 500 --site 20 --moments --correlations --json"
    for command in "degrees", "simulate --runs 2000 --seed 1":
        words = [*f"{command} {asked}".split(), "--plot", str(tmp_path / "knn.svg")]
        found.append(json.loads(CliRunner().invoke(main, words).stdout)["fluctuations"])
    for name in "moment 2", "expected largest degree", "variance of site 20", "assortativity":
        theory, measured = (x[name] for x in found)
        margin = 4 * measured["stderr"] + 0.03 * abs(theory["value"])
        assert measured["value"] == pytest.approx(theory["value"], abs=margin)
