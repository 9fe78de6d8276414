"""k(s,t) for the paper's models, and for other linear ones."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from continuum import AddLinks, Grow, Model, RemoveLinks, RemoveSites, Rewire, integrate, models
from continuum.numeric.grids.panels import ORDER, WEIGHTS, Mesh
from continuum.numeric.mean_degree.cohorts import Kinds
from continuum.numeric.mean_degree.linear import LinearMethod
from continuum.numeric.mean_degree.marching import March
from continuum.numeric.mean_degree.population import Population
from continuum.numeric.mean_degree.rules import ModelEquations
from continuum.numeric.mean_degree.step import CohortState, GrowingSites, PanelStep
from tests.integrators import lines
from tests.integrators.exact import exact_degree, paper_model
from tests.integrators.quadrature import over_births


def births(t):
    return np.concatenate([[0, 1], np.geomspace(2, t, 200), t - np.geomspace(1e-6, 1, 5)])


def problem(model, closure, t):
    equations = ModelEquations(model, closure, "k").equations
    return equations, Population(equations.start, t - equations.start, equations.equation.deaths)


def by_cohorts(model, closure, t, s):
    """The general solver, on a model that `integrate` gives to a faster one."""
    equations, population = problem(model, closure, t)
    with np.errstate(all="ignore"):
        profile = March(equations, population, 1e-8).solve(Mesh.logarithmic(population.duration))
        return profile.field(0, s - equations.start, t - s)


@pytest.mark.parametrize("t", [3, 1e3, 1e6, 1e12, 1e30])
@pytest.mark.parametrize("c", [-0.9, -0.75, -0.500001, -0.5, -0.25, 0, 1e-9, 1, 10, 1000])
def test_equation_2_matches_its_exact_solution(c, t):
    solution, s = integrate(paper_model(c), t, closure="asymptotic"), births(t)
    np.testing.assert_allclose(solution.k(s), exact_degree(c, s, t), rtol=1e-8)
    times = np.geomspace(2.5, t, 50)
    np.testing.assert_allclose(solution.k(2.5, times), exact_degree(c, 2.5, times), rtol=1e-8)


@pytest.mark.parametrize(("c", "m"), [(-2.5, 3), (2, 5), (-0.999, 1), (-0.999999, 1)])
def test_equation_2_with_more_links_or_hardly_any(c, m):
    s = np.concatenate([births(1e9), 1e9 - np.geomspace(1, 1e5, 20)])
    k = integrate(paper_model(c, m), 1e9, closure="asymptotic").k(s)
    np.testing.assert_allclose(k, exact_degree(c, s, 1e9, m), rtol=1e-8, atol=1e-300)


@pytest.mark.parametrize("rtol", [1e-3, 1e-6, 1e-11])
def test_the_error_follows_the_tolerance(rtol):
    k = integrate(paper_model(-0.9), 1e12, rtol=rtol).k(s := births(1e12))
    np.testing.assert_allclose(k, exact_degree(-0.9, s, 1e12), rtol=rtol)


@pytest.mark.parametrize("closure", ["asymptotic", "distinct"])
@pytest.mark.parametrize("c", [-0.9, -0.25, 1, 10, 1000, 10**6])
def test_the_sum_rule_of_equation_3(c, closure):
    solution = integrate(paper_model(c), 1e12, closure=closure)
    for t in 10, 1e5, 1e12:
        s, weights = over_births(2, t / 2, t)
        assert weights @ solution.k(s, t) == pytest.approx(2 + 2 * (1 + c) * (t - 2), rel=1e-8)


@pytest.mark.parametrize("c", [0.5, 2])
def test_equation_1_matches_a_plain_solver(c):
    s, plain = lines.extrapolated(lines.degrees_by_lines, lines.equation_1(c), 1e3, 200)
    k = integrate(models.developing(c), 1e3, closure="distinct").k(s)
    np.testing.assert_allclose(k, plain, rtol=1e-6)
    assert np.abs(exact_degree(c, s, 1e3) / plain - 1).max() > 0.01


@pytest.mark.parametrize(("c", "m"), [(1, 1), (10, 3)])
def test_two_methods_agree_on_equation_1(c, m):
    model, s = models.developing(c, m), births(1e12)
    k = integrate(model, 1e12, closure="distinct").k(s)
    np.testing.assert_allclose(k, by_cohorts(model, "distinct", 1e12, s), rtol=1e-8)


def test_the_linear_method_converges_at_high_order():
    parts, s = problem(paper_model(1), "asymptotic", 1e6), np.geomspace(2.1, 1e6, 500)
    errors = []
    for panels in 16, 32:
        mesh = Mesh(np.linspace(-40, np.log(1e6), panels + 1))
        profile, _ = LinearMethod(*parts, mesh).solve(1e-8)
        errors.append(np.abs(profile.field(0, s - 2, 1e6 - s) / exact_degree(1, s, 1e6) - 1).max())
    assert np.log2(errors[0] / errors[1]) > 9


def test_the_cohort_method_converges_at_high_order():
    equations, population = problem(paper_model(1), "asymptotic", 1e3)
    network, errors = GrowingSites(equations, population, Kinds.of(equations, 1, 1, None)), []
    for panels in 12, 24:
        density = np.full(ORDER, 2 / WEIGHTS.sum())
        ones, error = np.ones(ORDER), 0
        state = CohortState(ones, -ones, density, ones[None, None], None)
        edges = np.linspace(-36, 6, panels + 1)
        for start, end in itertools.pairwise(edges):
            step = PanelStep(network, state, start, end)
            assert step.converge(1e-11)
            state = step.final()
            error = max(
                error, np.abs(step.k[:, 0, 0, 0] / exact_degree(1, 0, 2 + step.elapsed) - 1).max()
            )
        errors.append(error)
    assert np.log2(errors[0] / errors[1]) > 9


def test_uniform_addition_is_a_shifted_power_law():
    c, s = 1, np.geomspace(1e11, 1e20, 30)
    k = integrate(models.uniform_addition(c), 1e20, closure="asymptotic").k(s)
    shift = 4 * c * (1 + c)
    np.testing.assert_allclose(k + shift, (1 + shift) * (s / 1e20) ** (-1 / (2 + 2 * c)), rtol=1e-8)


def test_sites_born_without_links_gain_them_as_a_logarithm():
    k = integrate(models.callaway(0.1), 1e9, closure="asymptotic").k(s := np.geomspace(3, 1e9, 30))
    np.testing.assert_allclose(k, 0.2 * np.log(1e9 / s), rtol=1e-8, atol=1e-11)


@pytest.mark.parametrize(
    ("model", "beta"),
    [
        (models.attractiveness(1, 2), 2 / 5),
        (models.mixed(0.5), 1 / 4),
        (models.site_removal(0.5, 2), 1 / 2),
        (models.albert_barabasi(0.3, 0.2, 2, "site"), 1 / 1.85),
        (models.albert_barabasi(0, 0.4, 2, "link"), 1 / 3),
        (models.chung_lu(0.5, 0.3, 0.1, 0.1), 1.25 / 1.75),
        (Model(Grow(1), Grow(3)), 1 / 2),
    ],
)
def test_published_exponents(model, beta):
    k = integrate(model, 1e20, closure="asymptotic").k([1e12, 1e13, 1e14])
    assert np.log10((k[0] - k[1]) / (k[1] - k[2])) == pytest.approx(beta, abs=1e-7)


amounts = st.sampled_from([0, 0.25, 0.5])
linear_weights = st.sampled_from(["k", "k + 2", "1", "k/mean_k + 1/2", "2*k"])


@given(
    st.lists(st.builds(Grow, st.integers(1, 3), linear_weights), min_size=1, max_size=2),
    st.builds(AddLinks, amounts, st.tuples(linear_weights, linear_weights)),
    st.builds(RemoveLinks, amounts),
    st.builds(RemoveSites, amounts),
    st.builds(Rewire, amounts, st.just("link"), linear_weights),
)
def test_two_methods_agree_on_any_linear_model(growth, adding, cutting, dying, moving):
    model, s = Model(adding, cutting, dying, moving, *growth), births(1e4)
    k = integrate(model, 1e4, closure="asymptotic").k(s)
    np.testing.assert_allclose(k, by_cohorts(model, "asymptotic", 1e4, s), rtol=1e-8, atol=1e-11)


def test_the_initial_mean_degree_is_spread_evenly():
    star = models.barabasi_albert(initial=[(0, 1), (0, 2), (0, 3)])
    solution = integrate(star, 103, closure="asymptotic")
    assert solution.k([0, 1, 4], 4) == pytest.approx([1.5] * 3)
    assert solution.k([0, 1, 4]) == pytest.approx([1.5 * (204 / 6) ** 0.5] * 3, rel=1e-8)
