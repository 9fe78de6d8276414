"""Generators that are right pass, and those that are wrong fail with the right hint."""

import random

import igraph
import networkit
import networkx as nx
import numpy as np
import pytest

from continuum import Model, models
from continuum_validation import assert_follows, check, sample
from tests.checking import generators as made

N = 3000
BA, BA3 = models.barabasi_albert(), models.barabasi_albert(m=3)


def by_igraph(n, m, seed, **options):
    igraph.set_random_number_generator(random.Random(seed))
    try:
        return igraph.Graph.Barabasi(n, m, **options)
    finally:
        igraph.set_random_number_generator(random)


def by_networkit(n, m, seed, **options):
    networkit.setNumberOfThreads(1)
    networkit.setSeed(seed, False)
    return networkit.generators.BarabasiAlbertGenerator(m, n, **options).generate()


RIGHT = {
    "networkx": (lambda n, seed: nx.barabasi_albert_graph(n, 3, seed), BA3),
    "igraph, zero_appeal=0": (lambda n, seed: by_igraph(n, 3, seed, zero_appeal=0), BA3),
    "igraph, power=0.5": (
        lambda n, seed: by_igraph(n, 1, seed, zero_appeal=0, power=0.5),
        models.nonlinear(0.5),
    ),
    "developing": (lambda n, seed: made.developing(n, 2, seed), models.developing(2)),
    "decaying": (lambda n, seed: made.decaying(n, -0.5, seed), models.decaying(-0.5)),
    "uniform addition": (
        lambda n, seed: made.developing(n, 0.5, seed, uniform=True),
        models.uniform_addition(0.5),
    ),
    "product removal": (
        lambda n, seed: made.decaying(n, -0.25, seed, by_product=True),
        models.product_removal(-0.25),
    ),
}
WRONG = {
    "igraph's default": (lambda n, seed: by_igraph(n, 1, seed), BA, "weight k+1, not k"),
    "networkx, extended": (
        lambda n, seed: nx.extended_barabasi_albert_graph(n, 1, 0, 0, seed),
        BA,
        "weight k+1, not k",
    ),
    "merged targets": (
        lambda n, seed: made.growing(n, 3, seed, merge=True),
        BA3,
        "as when repeated targets are merged",
    ),
    "coins": (lambda n, seed: made.coins(n, 3, seed), BA3, "independent coin"),
    "coins, m=1": (lambda n, seed: made.coins(n, 1, seed), BA, "independent coin"),
    "frozen weights": (
        lambda n, seed: made.growing(n, 3, seed, update=False),
        BA3,
        "weights are never updated",
    ),
    "weights fixed at birth": (
        lambda n, seed: made.growing(n, 1, seed, update="newcomers"),
        BA,
        "weights are never updated",
    ),
    "k cubed": (
        lambda n, seed: made.weighted(n, 1, seed, lambda k: k**3),
        BA,
        "weight k**3, not k",
    ),
    "repeated links": (
        lambda n, seed: made.developing(n, 1, seed, "kept"),
        models.developing(1),
        "data fit the model with multilinks=True",
    ),
    "second end redrawn": (
        lambda n, seed: made.developing(n, 2, seed, "redraw second"),
        models.developing(2),
        "only one end of an illegal pair is redrawn",
    ),
}


@pytest.mark.parametrize("name", RIGHT)
def test_right_generators_pass(name):
    generator, model = RIGHT[name]
    report = assert_follows(generator(N, 1), model, sites=N, births=True)
    assert (report.hint, report.power) == ("", 1)


@pytest.mark.parametrize("name", WRONG)
def test_wrong_generators_fail_with_the_right_hint(name):
    generator, model, hint = WRONG[name]
    with pytest.raises(AssertionError, match="disagrees") as failure:
        assert_follows(generator(N, 1), model)
    assert hint in str(failure.value)


@pytest.mark.parametrize("shape", [made.ring, made.star, made.path, made.clique])
def test_any_small_start_passes_unless_one_is_declared(shape):
    for m, sites, births in (3, 5, True), (2, 10, False), (3, 20, False), (2, 20, True):
        data, model = made.growing(1000, m, sites, shape(sites)), models.barabasi_albert(m)
        report = assert_follows(data, model, births=births)
        assert report.start == f"a {shape.__name__} of {sites} sites"
    assert check(made.growing(1000, 1, 1, shape(20)), BA)
    assert check(made.developing(1000, 1, 1, start=shape(20)), models.developing(1))
    data = made.growing(1000, 3, 1, shape(8))
    assert check(data, BA3.replace(initial=shape(8)))
    report = check(data, BA3.replace(initial=made.clique(4)))
    assert (report.verdict, report.p_value) == ("disagrees", 0)
    assert "not from the initial network that it declares" in report.hint


def test_another_start_passes_where_it_shifts_a_nearly_certain_link_count():
    data = made.developing(1000, 2, 1, start=made.clique(4))
    assert check(data, models.developing(2))


def test_the_order_of_the_rules_is_open_like_the_start():
    model = models.developing(5)
    data = sample(Model(*reversed(model.rules)), 1000, rng=1)
    assert assert_follows(data, model).start.endswith("with Grow first")
    assert not check(data, model.replace(initial=model.start), alpha=0.01)
    assert check([sample(data.model, 100, rng=seed) for seed in range(100)], model)


@pytest.mark.parametrize("m", [4, 7])
def test_networkit_passes_from_its_ring(m):
    report = assert_follows(by_networkit(1000, m, 1), models.barabasi_albert(m), births=True)
    assert report.start == f"a ring of {m} sites"


@pytest.mark.parametrize("centre", [0, 4, 11])
def test_the_centre_of_a_star_may_be_born_at_any_time(centre):
    star = [(centre, site) for site in range(12) if site != centre]
    data = [made.growing(200, 3, seed, star) for seed in range(20)]
    assert assert_follows(data, BA3, births=True).start == "a star of 12 sites"


def test_one_end_redrawn_is_named_although_an_early_hub_loses_links():
    data = made.developing(N, 2, 1, "redraw second")
    del data[-9:-7], data[-6:-4], data[-3:-1]  # links between old sites
    assert "only one end" in check(data, models.developing(2)).hint


@pytest.mark.parametrize("times", [made.years(N), made.years(N, 2), made.days(N, 1)])
def test_tied_births_pass_and_still_show_a_fault(times):
    passed = 0
    for seed in range(4):
        links, births = made.relabelled(made.growing(N, 3, seed, made.ring(7)), times, seed)
        passed += bool(check(links, BA3, births=births))
    assert passed >= 3  # two false alarms in four have a chance of 6e-6
    assert check(links, BA3, births=-births).p_value == 0
    degrees = np.bincount(links.ravel())
    assert check(degrees, BA3, births=births)
    assert not check(degrees, BA3, births=np.roll(births, 1), alpha=0.01)


def test_the_first_sites_have_measures_of_their_own():
    right, wrong = (
        [made.growing(10, 1, seed, ghosts=ghosts) for seed in range(500)] for ghosts in ([], [0])
    )
    assert check(right, BA, births=True, kind="links")
    report = check(wrong, BA, births=True, kind="links")
    assert [cause.kind for cause in report.causes] == ["first sites"]
    assert max(report.measures, key=lambda m: abs(m.score)).name.startswith("ln(1+k) of site")
    degrees = [np.bincount(np.ravel(links)) for links in wrong]
    assert check(degrees, BA, births=True, alpha=0.01).verdict == "disagrees"


def test_the_count_of_missing_links_is_exact():
    data = made.growing(N, 3, 1, merge=True)
    hint = check(data, BA3.replace(initial=made.clique(4))).hint
    assert f"{6 + 3 * (N - 4) - len(data)} links are missing" in hint


def test_a_weight_off_the_usual_list_is_fitted():
    hint = check(made.weighted(N, 1, 1, lambda k: k - 0.6), BA).hint
    assert any(f"weight k-{offset}" in hint for offset in ("0.5", "0.6"))


def test_a_wrong_rate_or_m_is_named():
    assert "AddLinks at rate 1.5" in check(made.developing(N, 1.52, 1), models.developing(1)).hint
    assert "m=2" in check(made.growing(1000, 2, 1), BA3).hint


def test_links_dropped_between_old_sites_are_named_and_a_foreign_network_is_not():
    model = models.developing(1)
    assert "targets are merged" in check(made.developing(N, 1, 1, "dropped"), model).hint
    ring = nx.circulant_graph(1000, [1, 2])
    ring.remove_edges_from(list(ring.edges)[::30])
    assert "merged" not in check(ring, model).hint


def test_only_the_schedule_differs():
    model = models.developing(1)
    data = [made.developing(300, 1, seed, schedule=made.poisson) for seed in range(8)]
    assert "Only the schedule differs: the data fit schedule='poisson'" in check(data, model).hint
    assert check(data, model.replace(schedule="poisson"))
    # Here the mean is right, and only the scatter between the networks is too small.
    steady = [made.developing(300, 1, seed) for seed in range(40)]
    report = check(steady, model.replace(schedule="poisson"))
    assert "schedule='bernoulli' or 'even'" in report.hint


def test_labels_count_as_births_only_on_request():
    shuffled = np.random.default_rng(1).permutation(N)[made.growing(N, 1, 1)]
    assert check(shuffled, BA)
    assert "not in birth order" in check(shuffled, BA, births=True).hint


def test_links_in_both_directions():
    links = made.growing(1000, 3, 1)
    both = [sorted(link) for link in 2 * links]  # a graph library forgets the directions
    assert "merge=True" in check(both, BA3).hint
    assert "merged 2,994 repeated links" in assert_follows(both, BA3, merge=True).read[0]


def test_a_reused_seed_is_named():
    assert "same seed" in check([made.growing(300, 1, 1)] * 100, BA).hint
