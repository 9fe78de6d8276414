"""Earlier states of a network are left out of an ensemble, and independent networks never are."""

import networkx as nx
import numpy as np
import pytest

from continuum import Grow, Model, models
from continuum_validation import check, sample
from continuum_validation.checking.snapshots import later_states
from continuum_validation.reading import read_networks
from tests.checking import generators as made

BA2 = models.barabasi_albert(2)
SIZES = range(200, 2001, 200)


@pytest.mark.parametrize(
    "form",
    [
        nx.Graph,
        lambda links: np.bincount(np.ravel(links)),
        lambda links: [(f"site {u}", f"site {v}") for u, v in links],
        lambda links: np.random.default_rng(1).permutation(2000)[links],
    ],
    ids=["graphs", "degrees", "names", "random labels"],
)
def test_only_the_last_snapshot_is_tested(form):
    snapshots = [form(made.growing(n, 2, 1)) for n in SIZES]
    report = check(snapshots, BA2)
    assert "Left out 9 of the 10 networks, as earlier snapshots of network 10" in str(report)
    assert (report.verdict, report.p_value) == ("agrees", check(snapshots[-1], BA2).p_value)


def test_several_series_in_any_order_and_from_the_first_sites_on():
    sizes = [400, 10, 20, 60, 100]
    data = [made.growing(n, 2, seed) for n in sizes for seed in range(12)]
    series = later_states(read_networks(data, kind="links"), step=1)
    assert {last: sorted(earlier) for last, earlier in series.items()} == {
        seed: [seed + 12 * size for size in range(1, 5)] for seed in range(12)
    }


def test_snapshots_of_a_network_that_loses_links():
    sizes = [1000, 1500, 2000]
    data = [made.decaying(n, -0.5, 1) for n in sizes]
    assert later_states(read_networks(data, sites=sizes), step=1) == {2: [1, 0]}


@pytest.mark.parametrize(
    "model",
    [
        BA2,
        models.nonlinear(3),
        Model(Grow(1, "exp(-age)")),
        Model(Grow(1), Grow(4)),
        models.site_removal(0.3, m=2),
        BA2.replace(initial=made.clique(20)),
    ],
    ids=["BA", "condensate", "chain", "two kinds of site", "removal", "large start"],
)
def test_independent_networks_are_no_snapshots(model):
    networks = [sample(model, n, rng=n) for n in (25, 30, 60, 100, 300, 1000, 1001, 3000)]
    for data in networks, [network.degrees for network in networks]:
        assert later_states(read_networks(data), len(model.rules_of(Grow))) == {}
