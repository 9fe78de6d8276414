"""The exact chain against enumeration, published numbers, closed forms and simulation."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import gammaln

from continuum import AddLinks, Grow, Model, RemoveLinks, Rewire, models
from continuum.numeric.methods import finite_size
from continuum_validation import simulate
from tests.simulation.enumeration import enumerate_networks, marginal

LONE_SITE = {"sites": 1, "links": []}
BROKEN_PATH = {"sites": 4, "links": [(0, 1), (1, 2)]}
ANY_LINK = {"multilinks": True, "loops": True}

TINY = [
    (models.barabasi_albert(), 8),
    (models.decaying(-0.75), 7),
    (models.decaying(-0.25, initial=BROKEN_PATH), 7),
    (models.decaying(-0.5, initial=LONE_SITE), 6),
    (models.decaying(-0.6, schedule="even"), 7),
    (models.decaying(-0.5, schedule="poisson"), 6),
    (models.decaying(-0.5, schedule="geometric"), 5),
    (models.decaying(-1.5, m=2, multilinks=True), 6),
    (models.attractiveness(-0.5), 7),
    (models.barabasi_albert(3, multilinks=True), 6),
    (models.mixed(0.3), 7),
    (models.developing(0.5, **ANY_LINK), 5),
    (Model(Grow(1), RemoveLinks(0.5)), 7),
    (Model(RemoveLinks(0.4), Grow(1, "k/mean_k + 1/3")), 6),
    (Model(Grow(1, "k + 2*mean_k"), RemoveLinks(0.3), RemoveLinks(0.2), Grow(0)), 7),
    (Model(RemoveLinks(0.5), Grow(3, 1), initial=LONE_SITE), 5),
    (Model(AddLinks(0.7, (1, "k")), Grow(0), initial=LONE_SITE, **ANY_LINK), 5),
    (models.dual(0, 2, 0.4, multilinks=True), 6),
    (models.accelerated(0.5, multilinks=True), 5),
    (models.word_web(0.2, loops=True), 5),
    (Model(RemoveLinks("1/t", links=2), Grow(0.75)), 6),
    (Model(Grow({1: 0.5, 4: 0.5}, 1), initial=LONE_SITE), 5),
    (Model(Grow(1, rate=0.9), RemoveLinks(0.1), schedule="single"), 5),
    (Model(RemoveLinks(0.5), Grow(1, rate=2)), 7),
    (models.price(0.5, 2, multilinks=True), 6),
    (models.redirection(0.4, initial=[(0, 1), (1, 0)]), 6),
    (
        Model(
            RemoveLinks(0.3), Grow(1, "k_in + mean_k"), Grow(2, 1, direction="in"), directed=True
        ),
        6,
    ),
    (Model(AddLinks(0.5, ("k_out + 1", "k_in")), Grow(1, 1), directed=True, **ANY_LINK), 5),
]
CASES = [(model, t, of) for model, t in TINY for of in model.degree_names[:2]]


def degrees_of(network, of):
    total, inward = np.array([network.degrees, [network.in_degree(x) for x in network.living]])
    return tuple({"k": total, "k_in": inward, "k_out": total - inward}[of])


@pytest.mark.parametrize(("model", "t", "of"), CASES, ids=str)
def test_it_matches_enumeration(model, t, of):
    law = marginal(enumerate_networks(model, t), lambda network: degrees_of(network, of))
    degrees, chances = np.array(list(law)), np.array(list(law.values()))
    prediction = finite_size(model, t, of)
    pmf = np.bincount(degrees.ravel(), np.repeat(chances, t) / t, len(prediction.pmf))

    assert prediction.method == "exact"
    assert np.abs(np.pad(prediction.pmf, (0, len(pmf) - len(prediction.pmf))) - pmf).max() < 1e-12
    assert np.abs(prediction.mean_degree(np.arange(1, t + 1)) - chances @ degrees).max() < 1e-12


def test_the_published_counts_with_ten_links():
    counts = 11 * finite_size(models.barabasi_albert(), 11).pmf
    assert counts[1:3] == pytest.approx([6.913961, 1.913961], abs=5e-7)


def test_the_mean_degree_of_a_large_tree_is_a_ratio_of_gamma_functions():
    t, births = 30_000, np.array([2, 3, 10, 1000, 30_000])
    prediction = finite_size(models.barabasi_albert(), t)
    logs = gammaln(t - 0.5) - gammaln(t - 1) - gammaln(births - 0.5) + gammaln(births - 1)
    assert prediction.method == "exact"
    assert prediction.mean_degree(births) == pytest.approx(np.exp(logs), rel=1e-9)


@pytest.mark.parametrize(
    "model",
    [
        models.barabasi_albert(2),
        models.nonlinear(0.5),
        models.site_removal(0.25),
        models.developing(1, multilinks=True),
        Model(AddLinks(1), RemoveLinks(0.5), Grow(1), **ANY_LINK),
        Model(RemoveLinks(0.5), Grow(1), initial=[(0, 0), (0, 1)], loops=True),
        Model(Grow(1, "k + mean_k**2")),
        models.holme_kim(0.5, multilinks=True),
        models.redirection(0.5),
        models.bollobas(0.4, 0.5, 0.1, 1, 1),
        Model(Grow(0.5), schedule="even"),
        Model(RemoveLinks(0.2), Grow(1, rate=0.5)),
        Model(Rewire(1, "link", "k_in + 1"), Grow(1, 1), directed=True, **ANY_LINK),
    ],
    ids=str,
)
def test_a_model_without_the_chain_is_not_called_exact(model):
    assert finite_size(model, 6).method.startswith("master equation")


@pytest.fixture(scope="module")
def few_links():
    return simulate(models.decaying(-0.75), 1000, runs=10**5, rng=3, workers=1)


def joint_p_value(prediction, ensemble):
    """Return that of Hotelling's test on the band means and P(0..8), across batches of runs."""
    batches, edges = ensemble.batches, ensemble.bands
    sums = np.cumsum([0, *prediction.mean_degree(np.arange(1, ensemble.t + 1))])
    expected = np.concatenate([np.diff(sums[edges]), ensemble.t * prediction.pmf[:9]])
    measured = np.hstack([batches.band_degrees, batches.degree_counts[:, :9]])
    misses = measured / batches.runs[:, None] - expected
    groups, size = misses.shape
    distance = groups * misses.mean(0) @ np.linalg.solve(np.cov(misses.T), misses.mean(0))
    return stats.f.sf(distance * (groups - size) / (size * (groups - 1)), size, groups - size)


def test_it_passes_a_joint_test_against_simulation(few_links):
    assert joint_p_value(finite_size(few_links.model, 1000), few_links) > 1e-3


def test_the_joint_test_sees_a_rate_that_is_off_by_a_thousandth(few_links):
    assert joint_p_value(finite_size(models.decaying(-0.749), 1000), few_links) < 1e-6
