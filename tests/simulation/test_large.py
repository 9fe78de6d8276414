"""Networks too large to enumerate, against published values and plain simulators."""

import networkx
import numpy as np
import pytest
from scipy import stats

from continuum import AddLinks, Grow, Model, ModelError, RemoveLinks, RemoveSites, Rewire, models
from continuum.model import evaluate
from continuum_validation import sample, simulate
from continuum_validation.sampling import measure_runs
from continuum_validation.simulation.plan import Plan
from continuum_validation.simulation.state import BANDED, TREE
from tests.simulation.laws import LEVEL, runs_of


@pytest.mark.parametrize(
    ("model", "t", "runs", "beta"),
    [
        (models.decaying(-0.75), 10**3, 100_000, -0.947),
        (models.decaying(-0.5), 10**3, 20_000, 0.000),
        (models.decaying(-0.25), 10**3, 10_000, 0.340),
        (models.developing(0), 10**4, 1000, 0.501),
        (models.developing(0.5), 10**4, 600, 0.690),
        (models.developing(1), 10**4, 600, 0.810),
        (models.developing(2), 10**4, 600, 0.971),
        (models.developing(5), 10**4, 300, 1.233),
        (models.developing(0.5, multilinks=True), 10**4, 600, 0.672),
        (models.developing(1, multilinks=True), 10**4, 600, 0.761),
        (models.developing(2, multilinks=True), 10**4, 600, 0.859),
        (models.developing(5, multilinks=True), 10**4, 600, 0.985),
    ],
    ids=str,
)
def test_the_fitted_beta_is_the_known_one_at_this_size(model, t, runs, beta):
    ensemble = simulate(model, t, runs=runs, rng=0)
    birth = np.log((ensemble.bands[:-1] + 1 + ensemble.bands[1:]) / 2)
    sums, sites = ensemble.batches.band_degrees, ensemble.batches.band_sites
    without_each = np.log((sums.sum(axis=0) - sums) / (sites.sum(axis=0) - sites))
    fits = -np.polyfit(birth, without_each.T, 1)[0]
    stderr = fits.std() * np.sqrt(len(fits) - 1)
    assert stderr < 0.004
    # The known values come from simulations too, and are good to 0.005.
    assert abs(fits.mean() - beta) < 0.005 + 3 * stderr


@pytest.mark.parametrize(
    ("model", "k", "share"),
    [
        (models.attractiveness(1, 2), 2, 0.4545455),
        (models.nonlinear(0.5), 1, 0.5703081),
        (models.aging(0.5), 1, 0.5794216),
        (models.fitness(), 1, 0.7354482),
        (models.mixed(0.5), 1, 0.5714286),
        (models.site_removal(0.5, 2), 0, 0.0864345),
        (models.albert_barabasi(0.3, 0, 2), 2, 0.3191077),
        (models.price(1, 3), 1, 0.1714286),
        (models.bollobas(0.41, 0.54, 0.05, 0.2, 0), 0, 0.7592078),
        (models.redirection(0.4), 1, 0.1875),
        (models.dual(1, 3, 0.5), 3, 7 / 30),
        (models.additive_fitness(fitness=stats.expon(scale=2)), 1, 0.6070517),
        (models.callaway(0.1), 0, 0.8333333),
        (models.decaying(-0.25), 0, 0.1822338),
        (models.product_removal(-0.25), 0, 0.124),
    ],
    ids=str,
)
def test_the_share_of_a_degree_is_near_its_published_limit(model, k, share):
    assert simulate(model, 10**5, runs=4, rng=0).pmf(k) == pytest.approx(share, abs=0.005)


@pytest.mark.parametrize(
    "weight",
    [
        "k/age",
        "k*exp(-age/20)",
        "age**3",
        "(age - 50)**2",
        "k*exp(age/30)",
        "k**1.2",
        "(k + mean_k)**0.5",
        "k/age + 1/50",
        "k + age",
        "k*age*exp(-age/10) + 1/age",
    ],
)
def test_growth_matches_a_plain_simulator(weight):
    t, runs, model = 150, 1000, Model(Grow(1, weight), initial=[(0, 1), (1, 2)])
    rng, degrees = np.random.default_rng(0), np.ones((runs, t))
    degrees[:, 1] = 2
    for born in range(3, t):
        values = {"k": degrees[:, :born], "age": born - np.arange(born), "mean_k": 2 - 2 / born}
        sums = evaluate(model.rules[0].weight, **values).cumsum(axis=1)
        degrees[np.arange(runs), (sums < rng.random((runs, 1)) * sums[:, -1:]).sum(axis=1)] += 1

    def summary(k):
        return np.column_stack([(k == 1).sum(axis=1), np.log(k.max(axis=1)), k @ np.arange(t)])

    ours = measure_runs(model, t, lambda block: summary(block.degrees), runs=runs, rng=0)
    assert stats.ttest_ind(ours, summary(degrees)).pvalue.min() > LEVEL


def summaries(model, t, runs, **settings):
    """Return, for each run, statistics that feel the hubs, the leaves, the ages and the pairing."""
    rows = []
    for block in runs_of(model, t, runs, **settings):
        k = block.degrees.clip(0).astype(float)
        for row, edges, links in zip(k, block.edges, block.links, strict=True):
            u, v = edges[:links].T
            by_link = np.log([row[u] * row[v], abs(u - v) + 1]).mean(axis=1)
            rows.append([(row == 1).sum(), np.log(row.max()), row @ np.arange(t), *by_link])
    return np.array(rows)


def alike(first, second):
    errors = np.sqrt((first.var(axis=0) + second.var(axis=0)) / len(first))
    return (abs(first.mean(axis=0) - second.mean(axis=0)) <= stats.norm.isf(LEVEL) * errors).all()


@pytest.mark.parametrize(
    "model",
    [
        models.price(0.1, 3),
        models.price(2, 2, multilinks=True),
        models.redirection(0.7),
        models.attractiveness(-2.9, 3),
        models.attractiveness(-0.5, initial=[(0, leaf) for leaf in range(1, 50)]),
    ],
    ids=str,
)
def test_the_loop_of_growth_has_the_law_of_the_general_moves(model):
    t, general = 1200, model.replace(schedule="single")  # with one rule, the same process
    assert Plan(model, t).kernel is not Plan(general, t).kernel
    assert alike(summaries(model, t, 1000), summaries(general, t, 1000))


@pytest.mark.parametrize(
    "rules",
    [
        [Grow(2, "k/sqrt(age)")],
        [AddLinks(1, ("k*exp(-age/30)", "age**2")), Grow({0: 0.5, 3: 0.5}, "sqrt(k + 1)/age")],
        [Grow(1, "(k + mean_k)*age**2*exp(-age/40)")],
    ],
    ids=str,
)
def test_bands_of_ages_have_the_law_of_the_tree(rules):
    t, banded, by_tree = 1500, Model(*rules), Model(RemoveLinks(1e-15), *rules)
    for model, kind in (banded, BANDED), (by_tree, TREE):
        assert {pool["kind"] for pool in Plan(model, t).site_pools.values()} == {kind}
    assert alike(summaries(banded, t, 300), summaries(by_tree, t, 300))


@pytest.mark.parametrize(
    ("rules", "t", "runs"),
    [
        ([RemoveLinks(0.25, "k1*k2"), Grow(2)], 1500, 200),
        ([RemoveLinks(0.5, "max(0, k1*k2 - 20)"), Grow(1)], 300, 200),
        ([Grow(2, "k/sqrt(age)")], 1500, 300),
        ([AddLinks(1), Grow(2, "sqrt(k)")], 1500, 200),
        ([Rewire(1, "site", "k**2"), Grow(1)], 200, 300),
        ([RemoveLinks(0.5, "(k1 + k2)**2"), Grow(2, "k**1.5")], 600, 300),
        ([RemoveLinks(0.5, "k1*k2"), RemoveLinks(0.5, "1/(k1*k2)"), Grow(3)], 600, 300),
        ([AddLinks(1, ("k*exp(-age/9)",) * 2), Grow(0)], 100, 200),
        (
            [AddLinks(3, ("k**3 + age", "k**2/mean_k + 1")), RemoveLinks(1), Grow(1, "k**3")],
            70,
            200,
        ),
        ([AddLinks(4, ("(k + 1)/age**4", "k*age")), RemoveSites(0.2), Grow(1)], 70, 200),
    ],
    ids=str,
)
def test_the_methods_for_large_networks_change_no_law(rules, t, runs):
    at_once, never = (summaries(Model(*rules), t, runs, patience=wait) for wait in (0, 2**60))
    assert not np.array_equal(at_once, never)
    assert alike(at_once, never)


def test_pairs_of_a_saturated_core_are_drawn_however_light():
    # Only a site with links has weight, so all those are linked before a uniform pair adds two.
    network = sample(Model(AddLinks(1, ("k*exp(-age)",) * 2), Grow(0)), 3000, rng=0)
    core = np.count_nonzero(network.degrees)
    assert (network.degrees >= core - 3).sum() >= core - 2


def test_triads_give_the_clustering_of_networkx():
    graph = sample(models.holme_kim(0.5), 20_000, rng=0).to_networkx()
    assert networkx.average_clustering(graph) == pytest.approx(0.37, abs=0.02)


@pytest.mark.parametrize(
    "model",
    [
        models.word_web(0.05, schedule="geometric"),
        models.accelerated(0.5, 3, multilinks=True, schedule="poisson"),
        Model(AddLinks(0.3, links=7), Grow({0: 0.99, 90: 0.01}, rate=0.02), multilinks=True),
        Model(AddLinks("sqrt(t)"), Grow(2.5, rate=0.5), multilinks=True, schedule="single"),
    ],
    ids=str,
)
def test_runs_have_the_total_of_links_for_which_room_is_made(model):
    t, runs = 300, 200
    links = measure_runs(model, t, lambda block: block.links, runs=runs, rng=0)
    mean = len(model.start.links) + model.total(model.links_made, t)
    assert abs(links.mean() - mean) < 5 * links.std() / np.sqrt(runs)
    assert links.max() + 5 * links.std() < Plan(model, t).capacity < 10 * mean


def test_a_saturated_network_is_complete_but_for_its_newest_site():
    t = 120
    network = sample(models.developing(1000), t, rng=0)
    assert len(network.edges) == (t - 1) * (t - 2) // 2 + 1
    assert network.skipped == 1 + 1001 * (t - 2) - len(network.edges)


@pytest.mark.parametrize(
    ("model", "t"),
    [
        (models.nonlinear(3, 2), 10**5),
        (models.nonlinear(100, 3), 2000),
        (Model(Grow(1, "exp(k)")), 2000),
        (Model(AddLinks(1, ("k**3", "k**3")), Grow(1, "k**3")), 1000),
        (Model(Rewire(3, "site", "k**4"), Grow(1, "k**4")), 1000),
        (Model(RemoveLinks(0.1, "1/(k1*k2)"), Grow(2, "k**3")), 10**4),
    ],
    ids=str,
)
def test_a_condensate_runs_to_its_end(model, t):
    assert sample(model, t, rng=0).degrees.max() > t / 2


def test_a_removed_hub_leaves_no_trace_in_the_weights():
    # Had the hub's weight of 1e81 been subtracted, its rounding error would swamp all the others.
    star = [(0, leaf) for leaf in range(1, 500)]
    model = Model(RemoveSites(0.9), Grow(1, "k**30"), initial=star)
    assert sample(model, 20_000, rng=0).degrees.max() > 100


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Model(Grow(1, "k**3/(k - 17)**2")), "at k=17"),
        (Model(Grow(1, "k**3*((k - 24)**2 - 8)")), "at k=22"),
        (Model(Grow(1, "1 + k*(mean_k - 3/2)")), "mean_k=1"),
        (Model(Grow(1, "(age - 24)**2 - 9")), "at age=22"),
        (Model(RemoveLinks(0.01, "((k1 - 24)**2 - 9)*((k2 - 24)**2 - 9)"), Grow(3)), "at k1="),
    ],
    ids=str,
)
def test_a_weight_that_goes_wrong_during_a_run_is_reported(model, message):
    model = model.replace(initial={"sites": 9, "links": [(0, 1), (0, 2), (0, 3), (0, 4), (0, 5)]})
    with pytest.raises(ModelError, match=f"negative or not finite.*{message}"):
        simulate(model, 5000, runs=20, rng=0)


def test_legal_pairs_lost_to_underflow_are_reported():
    steep = "exp(3*age**2)"  # no bound of it lasts
    model = Model(AddLinks(3, (steep, steep)), Grow(0))
    with pytest.raises(ModelError, match="floating point cannot resolve"):
        sample(model, 300, rng=0)
