"""The measures against their definitions, and against networkx."""

from itertools import combinations
from math import prod

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from continuum import models
from continuum_validation import sample
from continuum_validation.checking.kernels.wiring import triangles
from continuum_validation.checking.measures import Bands, Measures, Wiring
from continuum_validation.sampling import Network, Runs, measure_runs
from tests.checking import generators as made

EVERYTHING = Measures(2, wiring=Wiring(components=True, triangles=True, lacking=True))


def measured(measures, run):
    (row,) = measures(run)
    return dict(zip(measures.names(int((run.degrees >= 0).sum())), row, strict=True))


def as_run(links, sites):
    edges = np.array(links, np.int32).reshape(-1, 2)
    return Network(np.bincount(edges.ravel(), minlength=sites), edges, "graph").as_run()


@given(st.lists(st.integers(-1, 400) | st.integers(-1, 3), max_size=200))
def test_degree_measures_match_their_definitions(later):
    by_birth = [5, -1, 200, *[1] * 10, *later]
    got = measured(Measures(1, Bands()), Runs(np.array([by_birth], np.int32), None, None, None))
    k = np.array([degree for degree in by_birth if degree >= 0], float)
    logs = np.log(np.maximum(k, 1))
    expected = {
        "sites": len(k),
        "links": k.sum() / 2,
        "sum of ln k": logs.sum(),
        "sum of k ln k": k @ logs,
        "sum of k²": 100 * np.log(k @ k),
        "largest degree": 100 * logs.max(),
        "sites with k ≥ 3": (k >= 3).sum(),
        "sites with k ≥ 64": (k >= 64).sum(),
        "ln(1+k) of site 1 by birth": np.log(6),
        "ln(1+k) of site 2 by birth": np.log(201),
        list(got)[-1]: np.log1p(k[len(k) // 2 :]).sum(),
    }
    assert {name: got[name] for name in expected} == pytest.approx(expected)


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=40))
def test_wiring_measures_match_networkx(links):
    graph = nx.empty_graph(12, nx.MultiGraph)
    graph.add_edges_from(links)
    ends = np.array([(graph.degree[u], graph.degree[v]) for u, v in links]).reshape(-1, 2)
    logs = np.log(np.vstack([ends, ends[:, ::-1]]))
    pieces = list(map(len, nx.connected_components(graph)))
    expected = {
        "degree correlation": 1e4 * np.corrcoef(logs.T)[0, 1] if len(np.unique(ends)) > 1 else 0,
        "links between small sites": (ends <= 3).all(axis=1).sum(),
        "triangles": sum(
            prod(graph.number_of_edges(*pair) for pair in combinations(sites, 2))
            for sites in combinations(graph, 3)
        ),
        "components": len(pieces),
        "sites in the largest component": max(pieces),
    }
    got = measured(EVERYTHING, as_run(links, 12))
    assert {name: got[name] for name in expected} == pytest.approx(expected, abs=1e-6)


def test_lacking_links_are_those_lost_at_birth():
    links = made.growing(500, 2, 1)
    name = "links that small sites lacked at birth"
    assert measured(EVERYTHING, as_run(links, 500))[name] == 0
    # Site 500 is born with one link, and site 501 then hides that from the degrees.
    assert measured(EVERYTHING, as_run([*links, (500, 0), (501, 500), (501, 1)], 502))[name] == 1


def test_a_run_with_removed_sites_measures_as_its_relabelled_survivors():
    model = models.site_removal(0.4, m=3)
    (row,) = measure_runs(model, 400, EVERYTHING, runs=1, rng=1, edges=True)
    network = sample(model, 400, rng=1)
    labels = np.random.default_rng(1).permutation(network.sites)
    (same,) = EVERYTHING(as_run(labels[network.edges], network.sites))
    assert row[:-1] == pytest.approx(same[:-1])


def test_sampled_triangles_are_a_fair_share():
    run = as_run(made.triadic(20_000, 2, 1, chance=1), 20_000)
    every, some = (triangles(run.degrees, run.edges, run.links, colours)[0] for colours in (1, 3))
    assert every >= 19_997
    assert 9 * some == pytest.approx(every, rel=0.15)


@given(st.lists(st.integers(0, 8), min_size=2, max_size=300), st.randoms())
def test_the_order_within_a_tie_moves_no_measure(times, random):
    births = np.sort(times)
    degrees = np.array([random.randrange(50) for _ in births])
    order = np.lexsort((-degrees, births))
    measures = Measures(1, Bands().between(births))
    first, second = (
        measures(Network(k, None, "degrees").as_run()) for k in (degrees, degrees[order])
    )
    assert first == pytest.approx(second)
