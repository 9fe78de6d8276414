"""A hint names the true cause, or none."""

import json

import networkx as nx
import numpy as np
import pytest

from continuum import Grow, Model
from continuum_validation import check
from tests.checking import generators as made
from tests.checking.faults import BA1, BA2, DECAYING, FAULTS, as_given, contradictions

CASES = [
    ("merged, m=3", "links"),
    ("merged, m=3", "births"),
    ("coins, m=2", "degrees"),
    ("repeated pairs", "degrees"),
    ("doubled link at the start", "links"),
    ("clique of 30, m=2", "degrees"),
    ("ring of 30, m=2", "links"),
    ("ring of 30, m=2", "births"),
    ("star of 40, m=2", "links"),
    ("random start of 40", "links"),
    ("developing from a clique of 30", "links"),
    ("shuffled, m=2", "links"),
    ("labels sorted as text", "births"),
    ("histogram, m=3", "degrees"),
    ("one or two links", "links"),
    ("two links for one in two", "degrees"),
    ("links between old sites", "links"),
    ("twenty random links", "links"),
    ("Watts–Strogatz", "links"),
    ("Erdős–Rényi", "links"),
]


@pytest.mark.parametrize(("name", "form"), CASES)
def test_the_cause_is_true_or_absent(name, form):
    fault = FAULTS[name]
    data, options = as_given(fault, 3000, 1, form)
    report = check(data, fault.model, alpha=0.01, **options)
    assert report.verdict == "disagrees"
    assert tuple(cause.kind for cause in report.causes[:1]) == fault.kinds
    assert not contradictions(report, data, options)
    assert all(str(cause)[1:] in report.hint for cause in report.causes)
    assert len(json.loads(json.dumps(report.to_dict()))["causes"]) == len(report.causes)


@pytest.mark.parametrize("m", [1, 2])
def test_no_coin_is_blamed_where_no_site_is_short_of_links(m):
    model = [BA1, BA2][m - 1]
    for start in made.clique(25), made.clique(30), made.ring(25):
        assert "coin" not in check(made.growing(500, m, 1, start), model).hint


def test_a_histogram_saved_as_one_column(tmp_path):
    counts = np.bincount(np.bincount(np.ravel(made.growing(200, 2, 1))))
    np.savetxt(tmp_path / "counts.txt", counts)
    assert 'kind="histogram"' in check(tmp_path / "counts.txt", BA2).hint
    assert check(tmp_path / "counts.txt", BA2, kind="histogram").verdict != "disagrees"
    assert "from 2, as a first column" in check(counts[2:], BA2).hint


def test_a_loop_is_blamed_on_the_start_only_at_an_old_site():
    links = made.growing(200, 1, 1)
    first, last = (check([(site, site), *links], BA1, kind="links") for site in (0, 199))
    assert (first.verdict, first.p_value) == (last.verdict, last.p_value) == ("disagrees", 0)
    assert "1 loop" in first.hint
    assert "initial network" in first.hint
    assert "initial network" not in last.hint


def test_isolated_sites_are_missed_only_where_they_would_mend_the_fit():
    assert "isolated" not in check(nx.barabasi_albert_graph(1000, 2, 1), DECAYING).hint


def test_a_ring_lattice_is_not_said_to_be_shuffled():
    """Its degrees fit, and its small sites pair as by chance, but it is full of triangles."""
    graph = nx.watts_strogatz_graph(1000, 4, 0.3, seed=1)
    report = check(graph, Model(Grow(2, "k**(-4.4)")))
    assert report.verdict == "disagrees"
    assert "shuffled links" not in [cause.kind for cause in report.causes]
