import pytest
import sympy

from continuum import Grow, Model, RemoveLinks, Unsupported, mean_cluster_size, models
from continuum_validation import simulate


def test_the_decaying_network_has_its_closed_form():
    c = sympy.Symbol("c")
    expected = 1 + 2 * (1 + c) * sympy.exp(-1 / c)
    assert sympy.expand(mean_cluster_size(models.decaying()) - expected) == 0


@pytest.mark.parametrize("model", [models.decaying(0), models.developing(1, m=2)])
def test_a_connected_network_has_no_finite_mean(model):
    assert mean_cluster_size(model) == sympy.oo


@pytest.mark.parametrize(
    "model",
    [
        models.decaying(-0.5),
        models.decaying(-0.75),
        models.site_removal(0.5),
        Model(RemoveLinks(0.4), Grow(1, "k + 2")),
        Model(Grow(0), Grow(0), Grow(0), Grow(0), Grow(0), Grow(1, 1)),
        Model(RemoveLinks(0.4), Grow(0.8, "k + 2"), directed=True, schedule="single"),
    ],
)
def test_the_mean_size_matches_simulation(model):
    clusters = simulate(model, 10**5, runs=60, rng=1, clusters=True).clusters
    assert abs(clusters.mean - mean_cluster_size(model)) < 4 * clusters.mean_stderr


@pytest.mark.parametrize(
    "model",
    [
        models.decaying(-0.5, m=2),
        Model(Grow(0.5), schedule="poisson"),
        Model(RemoveLinks(0.5), Grow(1, "k_in + 1"), directed=True),
    ],
)
def test_any_other_network_is_refused(model):
    with pytest.raises(Unsupported, match="forest"):
        mean_cluster_size(model)
