"""The closure stays within its stated error of a simulation, plus four standard errors."""

import numpy as np
import pytest

from continuum import AddLinks, Grow, Model, RemoveLinks, Rewire, models
from continuum.numeric.methods import finite_size
from continuum_validation import simulate
from tests.master.comparison import degree_errors, link_errors

ALLOWED = {"beta": 0.005, "gamma": 0.02, "bands": 0.04, "pmf": 0.002}


@pytest.mark.parametrize(
    ("model", "t", "runs"),
    [
        (models.developing(1), 1000, 10_000),
        (models.developing(5), 10_000, 200),
        (models.developing(3, m=3, loops=True), 500, 2000),
        (Model(AddLinks(2, (1, "k")), Grow(1), Grow(3, "sqrt(k)")), 1000, 1000),
        (Model(AddLinks(1, ("k / sqrt(age)", "k")), Grow(1, "k / sqrt(age)")), 500, 1000),
        (
            Model(AddLinks(1, ("k * fitness", "k")), Grow(1), fitness={"distribution": "uniform"}),
            500,
            1000,
        ),
        (Model(AddLinks(2), RemoveLinks(1), Grow(1)), 1000, 1000),
        (Model(AddLinks(1), RemoveLinks(0.25, "k1*k2"), Grow(1)), 1000, 500),
        (models.chung_lu(1, 0.6, 0.2, 0.2, schedule="bernoulli"), 1000, 1000),
        (models.albert_barabasi(0.3, 0.3, m=2), 1000, 500),
        (Model(Rewire(2, "site"), Grow(2)), 2000, 300),
    ],
)
def test_degrees(model, t, runs):
    for name, (error, stderr) in degree_errors(model, t, runs).items():
        assert np.all(np.abs(error) <= ALLOWED[name] + 4 * stderr), name


@pytest.mark.parametrize("c", [1, 5])
def test_links_between_age_bands(c):
    error, stderr = link_errors(models.developing(c), np.array([0, 3, 10, 30, 100, 500]), 2000)
    assert np.all(np.abs(error) <= 0.04 + 4 * stderr)


@pytest.mark.parametrize(("t", "runs"), [(500, 300), (30_000, 16)])
def test_steep_aging_is_followed_along_the_age(t, runs):
    # The total weight rests on a few sites and fluctuates, which costs 0.005.
    error, stderr = degree_errors(Model(AddLinks(1), Grow(1, "k / age**2")), t, runs)["pmf"]
    assert np.all(np.abs(error) <= 0.006 + 4 * stderr)


def test_links_go_to_uniform_pairs_once_the_sites_with_weight_form_a_clique():
    model, t = Model(AddLinks(1), Grow(0)), 200
    isolated = simulate(model, t, runs=500, rng=1).pmf(0)
    assert finite_size(model, t).pmf[0] == pytest.approx(isolated, abs=0.01)
