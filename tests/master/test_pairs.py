"""The pair closure against simulation, and against the master equation where both apply."""

import numpy as np
import pytest

from continuum import (
    AddLinks,
    Grow,
    Model,
    RemoveLinks,
    RemoveSites,
    Rewire,
    degree_distribution,
    integrate,
    integrate_links,
    models,
)
from continuum.numeric.methods import finite_size
from continuum.support.errors import ModelError, Unsupported
from continuum_validation import simulate
from tests.master.errors import misses


def test_the_infinite_network_is_within_a_hundredth_of_simulation():
    model = models.product_removal(-0.25)
    pmf, degrees = degree_distribution(model).pmf(np.arange(100)), np.arange(6)
    assert pmf[:6] == pytest.approx(
        simulate(model, 20_000, runs=20, rng=1, workers=1).pmf(degrees), abs=0.01
    )
    assert pmf @ np.arange(len(pmf)) == pytest.approx(1.5, rel=1e-3)


@pytest.mark.parametrize(
    "model",
    [
        models.product_removal(-0.25),
        models.product_removal(-1, m=2),
        Model(RemoveLinks(0.4, "k1*k2"), Rewire(0.3, "site", 1), RemoveSites(0.1), Grow(2)),
    ],
    ids=str,
)
def test_a_finite_network_agrees_with_simulation(model):
    prediction = finite_size(model, 1000)
    found = misses(prediction, simulate(model, 1000, runs=1000, rng=1, workers=1))
    assert prediction.method == "pair closure"
    assert found.pmf.beyond_noise(4) < 0.005
    assert found.beta.beyond_noise(4) < 0.02


def test_a_flat_link_weight_gives_the_master_equation_beside_other_rules():
    others = AddLinks(0.3, (1, "k")), Rewire(0.3, "link", "k + 1"), Grow(2)
    flat, births = "(k1*k2)**1e-9", np.array([30, 100, 390])
    paired = finite_size(Model(RemoveLinks(0.5, flat), *others, multilinks=True), 400)
    plain = finite_size(Model(RemoveLinks(0.5), *others, multilinks=True), 400)
    assert paired.pmf[:10] == pytest.approx(plain.pmf[:10], rel=5e-3)
    assert paired.mean_degree(births) == pytest.approx(plain.mean_degree(births), rel=0.01)


@pytest.mark.parametrize("variable", ["age", "fitness"])
def test_age_and_fitness_are_refused(variable):
    rules = RemoveLinks(0.25, "k1*k2"), Grow(1, f"k * {variable}")
    with pytest.raises(Unsupported, match=variable):
        finite_size(Model(*rules, fitness={"distribution": "uniform"}), 100)


def test_a_weight_whose_links_run_out_is_refused():
    with pytest.raises(Unsupported, match="run out"):
        degree_distribution(Model(RemoveLinks(0.5, "(k1*k2)**50"), Grow(1)), 200)


def test_a_parameter_needs_a_value():
    with pytest.raises(ModelError, match="c must have a value"):
        degree_distribution(models.product_removal()).pmf(1)


def test_a_network_that_fills_up_is_left_to_the_exclusion_closure():
    model, t = Model(AddLinks(30), RemoveLinks(0.5, "k1*k2"), Grow(1)), 80
    simulated = simulate(model, t, runs=100, rng=1, workers=1).mean_degree[:10].mean()
    predicted = finite_size(model, t).mean_degree(np.arange(1, 11)).mean()
    assert predicted == pytest.approx(simulated, rel=0.03)


def test_the_integrator_keeps_the_links_of_old_sites():
    # The exclusion closure gives these sites a fifth too few, and Eq. 2 half as many again.
    model, t, s = models.product_removal(-0.5), 2000, np.arange(11, 101)
    simulated = simulate(model, t, runs=1000, rng=1, workers=1).mean_degree[s - 1].mean()
    assert integrate(model, t).k(s).mean() == pytest.approx(simulated, rel=0.08)


def test_a_solution_holds_earlier_sizes_and_links_that_sum_to_its_degrees():
    model, s = models.product_removal(-0.5), np.arange(1.0, 71)
    links = integrate_links(model, 120)
    assert links.k(s, 70) == pytest.approx(finite_size(model, 70).mean_degree(s), rel=0.02)
    n = links.n(s[:, None], s, 70)
    assert n.sum(axis=1) - n.diagonal() == pytest.approx(links.k(s, 70), rel=0.03)
