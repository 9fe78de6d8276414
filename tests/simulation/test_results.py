"""The statistics of an ensemble, against the same runs counted by NumPy and networkx."""

import json
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure

from continuum import Grow, Model, ModelError, RemoveSites, models
from continuum_validation import sample, simulate
from continuum_validation.sampling import age_bands, measure_runs
from continuum_validation.sampling.requests import key_of
from continuum_validation.simulation.engine import blocks
from continuum_validation.simulation.plan import Plan

MODEL = models.chung_lu(0.5, 0.25, 0.15, 0.1, multilinks=True, loops=True)
T, RUNS, BANDS = 40, 64, [2, 5, 20, 38]


@pytest.fixture(scope="module")
def graphs():
    (block,) = blocks(Plan(MODEL, T), key_of(5), range(RUNS), np.zeros(1, np.int64), edges=True)
    graphs = [nx.MultiGraph() for _ in range(RUNS)]
    for graph, edges, links, k in zip(graphs, block.edges, block.links, block.degrees, strict=True):
        graph.add_nodes_from(np.flatnonzero(k >= 0) + 1)
        graph.add_edges_from((edges[:links] + 1).tolist())
    return graphs


@pytest.fixture(scope="module")
def ensemble():
    return simulate(MODEL, T, runs=RUNS, rng=5, bands=BANDS, clusters=True, band_links=True)


def mean_and_error(values):
    return np.mean(values, axis=0), np.std(values, axis=0, ddof=1) / np.sqrt(len(values))


def test_degrees_are_averaged_over_survivors(graphs, ensemble):
    by_birth = [[graph.degree[s] for graph in graphs if s in graph] for s in range(1, T + 1)]
    assert ensemble.survivors.tolist() == [len(degrees) for degrees in by_birth]
    assert ensemble.mean_degree.tolist() == pytest.approx([np.mean(k) for k in by_birth])
    counts = np.bincount(np.concatenate(by_birth))
    assert np.array_equal(ensemble.degree_counts, counts)
    assert ensemble.pmf([[-1, 0], [2, 10**9]]).tolist() == [
        [0, counts[0] / counts.sum()],
        [counts[2] / counts.sum(), 0],
    ]


def test_batches_are_consecutive_runs():
    runs = 150
    batches = simulate(MODEL, T, runs=runs, rng=5, bands=BANDS).batches
    degrees = measure_runs(MODEL, T, lambda block: block.degrees, runs=runs, rng=5).astype(int)
    assert (len(batches.runs), batches.runs.sum(), np.ptp(batches.runs)) == (64, runs, 1)
    for batch, k in enumerate(np.split(degrees, batches.runs.cumsum()[:-1])):
        bands = np.split(k, BANDS, axis=1)[1:-1]
        assert batches.band_degrees[batch].tolist() == [band[band >= 0].sum() for band in bands]
        assert batches.band_sites[batch].tolist() == [(band >= 0).sum() for band in bands]
        counts = np.trim_zeros(batches.degree_counts[batch], "b")
        assert np.array_equal(counts, np.bincount(k[k >= 0]))


def test_clusters_are_the_connected_components(graphs, ensemble):
    clusters = ensemble.clusters
    sizes = [np.array([len(part) for part in nx.connected_components(graph)]) for graph in graphs]
    assert np.array_equal(clusters.sizes, np.unique(np.concatenate(sizes)))
    counts = [[Counter(run)[size] for size in clusters.sizes] for run in sizes]
    assert np.allclose((clusters.counts, clusters.counts_stderr), mean_and_error(counts))
    largest = mean_and_error([run.max() for run in sizes])
    assert (clusters.largest, clusters.largest_stderr) == pytest.approx(largest)
    squares, sites = np.array([(run @ run, run.sum()) for run in sizes]).T
    assert clusters.mean == pytest.approx(squares.sum() / sites.sum())
    jackknife = ((squares.sum() - squares) / (sites.sum() - sites)).std() * np.sqrt(RUNS - 1)
    assert clusters.mean_stderr == pytest.approx(jackknife)


def test_band_links_count_each_link_once_for_its_two_bands(graphs, ensemble):
    counts = np.zeros((RUNS, len(BANDS) + 1, len(BANDS) + 1))
    for run, graph in enumerate(graphs):
        for first, second in np.searchsorted(BANDS, list(graph.edges())):
            counts[run, [first, second], [second, first]] += 1
    expected = mean_and_error(counts[:, 1:-1, 1:-1])
    assert np.allclose((ensemble.band_links, ensemble.band_links_stderr), expected)


def test_a_statistic_sees_loops_and_repeated_links(graphs):
    def counts(block):
        return np.column_stack([block.links, block.loops, block.repeated])

    assert measure_runs(MODEL, T, counts, runs=RUNS, rng=5).tolist() == [
        [graph.size(), nx.number_of_selfloops(graph), graph.size() - nx.Graph(graph).size()]
        for graph in graphs
    ]
    simple = measure_runs(models.barabasi_albert(), T, counts, runs=1, rng=5)
    assert simple.tolist() == [[T - 1, 0, 0]]


def test_a_sample_is_the_first_run_with_new_labels(graphs):
    graph = sample(MODEL, T, rng=5).to_networkx()
    assert nx.utils.graphs_equal(
        nx.MultiGraph(nx.relabel_nodes(graph, dict(graph.nodes("birth"))).edges()),
        nx.MultiGraph(graphs[0].edges()),
    )
    assert len(graph) == len(graphs[0])


def test_a_large_sample_has_the_degrees_of_its_links():
    for model in (models.barabasi_albert(), models.site_removal(0.25)):
        network = sample(model, 200_001, rng=0)
        counted = np.bincount(network.edges.ravel(), minlength=len(network.degrees))
        assert np.array_equal(network.degrees, counted)


def test_fitness_stays_with_its_site():
    model = Model(
        RemoveSites(0.5),
        Grow(1, "fitness"),
        fitness={"distribution": "bernoulli", "p": 0.5},
        initial={"sites": 40, "links": []},
    )
    network = sample(model, 500, rng=0)
    assert network.degrees[network.fitness == 0].max() == 1
    assert dict(network.to_networkx().nodes("fitness")) == dict(enumerate(network.fitness))


def test_a_site_that_no_run_kept_is_masked():
    ensemble = simulate(models.site_removal(0.9), 200, runs=2, rng=0)
    assert np.array_equal(ensemble.mean_degree.mask, ensemble.survivors == 0)
    assert ensemble.to_dict()["mean_degree"][0] is None


def test_an_ensemble_without_survivors_has_no_degree_distribution():
    model = Model(
        Grow(1), RemoveSites(0.999999), initial={"sites": 1, "links": []}, schedule="geometric"
    )
    ensembles = (simulate(model, 2, rng=seed, clusters=True) for seed in range(100))
    empty = next(ensemble for ensemble in ensembles if not ensemble.survivors.any())
    assert "living sites" in repr(empty)
    with pytest.raises(ModelError, match="no site survived"):
        empty.pmf(0)


def test_results_print_plot_and_serialise(ensemble):
    for result in (ensemble, simulate(MODEL, T, rng=0, clusters=True), sample(MODEL, T, rng=0)):
        assert f"{T} births" in repr(result)
        assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["t"] == T
        assert result.plot(Figure().subplots()).lines[0].get_ydata().sum() <= 1


@pytest.mark.parametrize(
    ("of", "name"), [(None, "in_degree"), ("k_out", "out_degree"), ("k", "degree")]
)
def test_a_directed_result_counts_and_names_one_degree(of, name):
    model = Model(RemoveSites(0.2), *models.bollobas(0.5, 0.3, 0.2, 1, 1).rules, directed=True)
    network, ensemble = sample(model, T, of=of, rng=0), simulate(model, T, of=of, rng=0)
    graph = network.to_networkx()
    assert network.degrees.tolist() == [k for _, k in getattr(graph, name)]
    assert np.array_equal(ensemble.degree_counts, np.bincount(network.degrees))
    assert network.links == graph.size() == network.counting("k_out").degrees.sum()
    for result in (network, ensemble):
        assert result.plot(Figure().subplots()).get_xlabel().startswith(name.replace("_", "-"))
    with pytest.raises(ModelError, match="needs a directed model"):
        simulate(MODEL, T, of="k_in")


def test_age_bands_are_geometric_and_distinct():
    assert age_bands(10**4)[[0, 7, -1]].tolist() == [100, 1000, 10**4]
    assert age_bands(3).tolist() == [0, 1, 2, 3]
    assert age_bands(1000, (0.1, 0.5))[[0, -1]].tolist() == [100, 500]
