"""The invariants hold for every run of a model, and wrong wiring is rejected."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from continuum import AddLinks, Grow, Model, models
from continuum_validation import check, sample
from continuum_validation.checking import structure
from continuum_validation.checking.comparison import Comparison
from continuum_validation.checking.evidence import Evidence
from continuum_validation.checking.growth import link_count
from continuum_validation.checking.invariants import possible_starts
from continuum_validation.checking.measures import SUM_SQUARES
from continuum_validation.checking.starts import allowed_starts
from continuum_validation.reading import read_networks
from tests.checking import generators as made

BA1, BA2, BA3 = (models.barabasi_albert(m) for m in (1, 2, 3))


@settings(max_examples=150)
@given(st.lists(st.integers(0, 4), min_size=1, max_size=3), st.booleans(), st.booleans(), st.data())
def test_the_invariants_hold_for_the_engine(links, multilinks, adds_links, data):
    rules = [*(Grow(m, "k+1") for m in links), *[AddLinks(0.5)] * adds_links]
    model = Model(*rules, multilinks=multilinks)
    start = data.draw(st.sampled_from(allowed_starts(model)))
    t = start.sites + data.draw(st.integers(0, 60))
    network = sample(model.replace(initial=start), t, rng=t)
    assert adds_links or link_count(model, start, t) == network.links
    times = np.sort(data.draw(st.lists(st.integers(0, 30), min_size=t, max_size=t)))
    # The sites of a tie come in any order.
    order = np.lexsort((np.random.default_rng(t).random(t), times))
    places = order.argsort().astype(np.int32)
    mixed = replace(network, degrees=network.degrees[order], edges=places[network.edges])
    tied = mixed.with_births(np.searchsorted(times, times) + 1)
    for known in network, mixed.with_births(None), tied:
        assert start in possible_starts(model, [known], [start])


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_the_core_is_that_of_networkx(seed, m):
    graph = nx.gnm_random_graph(30, 70, seed)
    (network,) = read_networks(graph)
    assert set(np.flatnonzero(structure.core(network, m))) == set(nx.k_core(graph, m + 1))


def test_a_shuffled_tree_has_too_many_components():
    links = made.shuffled(made.growing(2000, 1, 1), 1)
    report = check(links, BA1)
    assert report.p_value == 0
    assert f"{nx.number_connected_components(nx.Graph(links))} components" in report.hint


def test_a_few_exchanged_links_leave_no_order_of_birth():
    report = check(made.shuffled(made.growing(2000, 2, 1), 1, swaps=0.05), BA2)
    assert report.p_value == 0
    assert "no order of birth" in report.hint.lower()


def test_a_site_with_other_older_neighbours_is_named():
    links = made.growing(500, 2, 1)
    # Site 500 has one older neighbour and site 501 three, so that no count of degrees is off.
    links += [(500, 0), (501, 500), (501, 1), (501, 2)]
    assert "first at site 501 by birth" in check(links, BA2, births=True).hint
    assert check(links, BA2, births=[*range(501), 500])


def test_merged_targets_do_not_pass_for_a_large_star():
    for seed in range(10):
        networks = read_networks(made.growing(3000, 3, seed, merge=True))
        stars = (start for start in allowed_starts(BA3) if start.degrees.max() == start.sites - 1)
        assert not list(possible_starts(BA3, networks, stars))


@pytest.mark.parametrize("model", [models.developing(1), models.decaying(-0.25)], ids=str)
def test_shuffled_links_fail_where_no_order_of_birth_is_asked(model):
    links = made.shuffled(sample(model, 2000, rng=1).edges.tolist(), 1, swaps=3)
    assert check(links, model, sites=2000, alpha=0.01).verdict == "disagrees"


@pytest.mark.parametrize(
    "links", [made.triadic(1500, 2, 1, 0.2), nx.powerlaw_cluster_graph(1500, 2, 0.2, 1)]
)
def test_triangles_are_seen(links):
    assert [cause.kind for cause in check(links, BA2, alpha=0.01).causes] == ["triads"]


def test_triangles_are_named_where_they_make_the_hubs_larger_too():
    graph = nx.powerlaw_cluster_graph(8000, 3, 0.5, 205)
    assert [cause.kind for cause in check(graph, BA3, births=True).causes] == ["triads"]


def test_a_whole_rate_fixes_the_link_count():
    """From a path of 20 sites, the sparsest start, not one link can be spared."""
    links, model = made.developing(1500, 1, 1, start=made.path(20)), models.developing(1)
    assert check(links, model).verdict == "agrees"
    report = check(links[:-2] + links[-1:], model)
    assert (report.verdict, report.p_value) == ("disagrees", 0)
    assert "no small start accounts for that" in report.hint


@pytest.mark.parametrize("shape", [made.star, made.path, made.ring])
def test_a_large_start_bears_its_own_marks(shape):
    links = made.growing(2000, 2, 1, start=shape(16))
    assert check(np.bincount(np.ravel(links)), BA2).verdict == "agrees"


def test_the_marks_tell_merged_targets_from_a_star():
    rng, p_values = np.random.default_rng(1), []
    for seed in range(12):
        links = made.growing(1000, 2, seed, merge=True)
        star = BA2.replace(initial=made.star(1999 - len(links)))  # it lacks as many links
        evidence = Evidence(read_networks(np.bincount(np.ravel(links))), rng, 1, None)
        p_values += [[Comparison(evidence, star, 2000, usual=u).p_value for u in (None, BA2)]]
    plain, marked = stats.gmean(p_values)
    assert marked < min(plain, 0.02)


def test_runs_that_tie_in_distance_do_not_hide_the_marks_of_a_start():
    """Seven sites below m and no large hub: hardly any network from a star of 18 is like that."""
    degrees = np.bincount(np.ravel(made.growing(3000, 2, 96, merge=True)))
    assert (degrees < 2).sum() == 7
    evidence = Evidence(read_networks(degrees), np.random.default_rng(1), 1, None)
    comparison = Comparison(evidence, BA2.replace(initial=made.star(18)), 400, usual=BA2)
    (runs,) = comparison._runs
    runs[:8] = runs[0] + 1e4 * (np.arange(runs.shape[1]) == SUM_SQUARES)
    assert comparison.p_value < 5 / 400


def test_a_breach_is_told_from_the_start_that_has_the_link_count():
    graph = nx.barabasi_albert_graph(500, 4, seed=1)
    nx.double_edge_swap(graph, 5000, 10**6, seed=1)
    assert "missing" not in check(graph, models.barabasi_albert(4)).hint
