"""n(s,s′,t) against exact solutions, sum rules and a plain solver."""

import numpy as np
import pytest
from scipy import stats

from continuum import AddLinks, Grow, Model, RemoveLinks, integrate, integrate_links, models
from continuum_validation import simulate
from tests.integrators import lines
from tests.integrators.exact import exact_links, paper_model
from tests.integrators.quadrature import over_births

RING = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 0)]


@pytest.mark.parametrize("t", [5, 1e3, 1e12])
@pytest.mark.parametrize("c", [-0.9, -0.75, -0.5, -0.25, 0, 0.1, 1, 10, 1000])
def test_links_match_their_exact_solution(c, t):
    links, s = integrate_links(paper_model(c), t, closure="asymptotic"), np.geomspace(0.5, t, 40)
    np.testing.assert_allclose(links.n(s[:, None], s), exact_links(c, s[:, None], s, t), rtol=1e-6)
    times = np.geomspace(4, t, 9)
    np.testing.assert_allclose(links.n(4, 3, times), exact_links(c, 4, 3, times), rtol=1e-6)


@pytest.mark.parametrize("c", [-0.9, -0.25, 1])
def test_the_sum_rules_of_equations_11_16_and_17(c):
    model, t = paper_model(c), 1e12
    links = integrate_links(model, t, closure="asymptotic")
    s, weights = over_births(2, t / 2, t)
    assert weights @ links.n(s, t) == pytest.approx(1, rel=1e-6)
    assert weights @ links.k(s) == pytest.approx(2 * (1 + c) * t, rel=1e-6)
    assert weights @ links.n(s[:, None], s) @ weights / 2 == pytest.approx((1 + c) * t, rel=1e-6)


@pytest.mark.parametrize(
    "model",
    [
        models.decaying(-0.75),
        models.decaying(-1.5, 3),
        models.developing(2, initial=[(0, 1), (0, 2), (0, 3), (1, 2)]),
        models.uniform_addition(1),
        models.callaway(0.5),
        models.nonlinear(0.5),
        models.aging(0.25),
        models.aging(2),
        Model(Grow(1, "max(k - 20, 0)")),
        Model(AddLinks(20, ("k", "k + 3")), RemoveLinks(20.5), Grow(1, "k + 1")),
        Model(AddLinks(1, ("fitness", "sqrt(k)")), Grow(1, "k * fitness"), fitness=stats.uniform()),
        Model(AddLinks(1, ("age**-0.5", "k")), RemoveLinks(0.5), Grow(1), Grow(2, 1)),
        Model(AddLinks(0.5), RemoveLinks(0.125), RemoveLinks(0.25), Grow(1), Grow(2, 1)),
    ],
)
def test_equation_8_turns_links_into_degrees(model):
    links = integrate_links(model, 300, closure="asymptotic")
    for s, t in (0.5, 300), (7, 40), (7, 300), (250, 300):
        partners, weights = over_births(*range(model.start.sites + 2), s, t)
        assert weights @ links.n(s, partners, t) == pytest.approx(links.k(s, t), rel=1e-6)


def test_under_equation_1_a_site_is_left_out_of_its_own_partners():
    c, s = 1, 5.0
    links = integrate_links(models.developing(c), 100, closure="distinct")
    partners, weights = over_births(2, s, 100)
    # n(s,s) is continued from its neighbours: a birth term, and the links that Eq. 1 leaves out.
    own = links.n(s, s) - links.n(s, s, s)
    assert weights @ links.n(s, partners) - own == pytest.approx(links.k(s), rel=1e-6)
    assert links.k(s) == pytest.approx(integrate(links.model, 100, closure="distinct").k(s), 1e-6)


@pytest.mark.parametrize(
    ("model", "change"),
    [
        (models.decaying(-0.25, initial=RING), lines.equation_10(-0.25)),
        (models.developing(1, initial=RING), lines.added_links(1)),
    ],
)
def test_links_from_a_ring_match_a_plain_solver(model, change):
    ring = np.roll(np.eye(5), 1, axis=0) + np.roll(np.eye(5), -1, axis=0)
    later, plain = lines.extrapolated(lines.links_by_lines, change, 50, 50, initial=ring)
    s = np.concatenate([np.arange(5) + 0.5, [5 + 1e-9], later[1:]])
    n = integrate_links(model, 50, closure="asymptotic").n(s[:, None], s)
    np.testing.assert_allclose(n, plain, rtol=5e-6, atol=1e-12)
    assert np.linalg.matrix_rank(n, tol=1e-3) > 1


def test_a_regular_initial_network_keeps_its_links():
    links = integrate_links(models.barabasi_albert(initial=RING), 100)
    assert links.n(1, [1, 2, 3, 4, 5]).tolist() == [0, 1, 0, 0, 1]


def test_simulated_links_between_age_bands_follow_equation_18():
    c, t = -0.25, 10_000
    model, edges = models.decaying(c), np.array([0, 100, 300, 1000, 3000, t])
    ensemble = simulate(model, t, runs=4000, rng=1, bands=edges, band_links=True)
    upper = np.triu_indices(len(edges) - 2)
    measured, stderr = (x[1:, 1:][upper] for x in (ensemble.band_links, ensemble.band_links_stderr))
    assert (stderr < 0.01 * measured).all()

    a = 1 - 1 / (2 * (1 + c))
    s = np.arange(edges[1], t, 10) + 5.0
    equation_18 = (1 - a) * np.outer(s / t, s / t) ** -a / t
    firsts = (edges[1:-1] - edges[1]) // 10
    for n in equation_18, integrate_links(model, t).n(s[:, None], s):
        links = 100 * np.add.reduceat(np.add.reduceat(n, firsts), firsts, axis=1)
        links[np.diag_indices_from(links)] /= 2
        assert measured == pytest.approx(links[upper], rel=0.03)
