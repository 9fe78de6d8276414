"""Closures, arguments and results of the two integrators."""

import json
import math

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

from continuum import AddLinks, Grow, Model, RemoveLinks, integrate, integrate_links, models
from continuum.support.errors import ModelError, SolverError, Unsupported

BA = models.barabasi_albert()
both = pytest.mark.parametrize("solver", [integrate, integrate_links])


@pytest.mark.parametrize(
    ("model", "closure"),
    [
        (models.developing(1), "exclusion"),
        (models.developing(1, loops=True), "exclusion"),
        (models.developing(1, multilinks=True), "distinct"),
        (models.developing(1, multilinks=True, loops=True), "asymptotic"),
        (models.developing(0), "asymptotic"),
        (models.decaying(-0.5), "asymptotic"),
        (models.albert_barabasi(0, 0.7, 2, "site"), "exclusion"),
        (models.albert_barabasi(0, 0.7, 2, "link"), "exclusion"),
        (models.product_removal(-0.5), "pairs"),
        (Model(AddLinks(2), RemoveLinks(0.5, "k1*k2"), Grow(1)), "pairs"),
        (models.developing(30, multilinks=True), "master"),
        (models.attractiveness(-2.5, 3), "master"),
        (models.barabasi_albert(initial=[(0, 1), (0, 2)]), "exact"),
        (models.nonlinear(0.5), "master"),
        (models.product_removal(-0.5, multilinks=True), "pairs"),
    ],
)
def test_the_default_closure_follows_the_model(model, closure):
    assert integrate(model, 300).closure == closure


def test_the_exclusion_closure_keeps_the_hubs_from_linking_twice():
    model = models.developing(2)
    links = integrate_links(model, 200)
    assert links.closure == "exclusion"
    assert links.n(1, 2) <= 1 < integrate_links(model, 200, closure="distinct").n(1, 2)
    assert links.k(1) == integrate(model, 200).k(1) < 200


def test_arrays_broadcast_and_scalars_give_floats():
    links, s = integrate_links(models.decaying(-0.25), 100), np.array([1, 10, 50])
    assert type(links.k(10)) is type(links.n(10, 20)) is float
    assert links.k(s[:, None], [50, 100]).shape == (3, 2)
    assert links.k([]).shape == links.n([], []).shape == (0,)
    assert links.k(100) == 1
    assert links.n(10, 50) == links.n(50, 10)
    assert links.n(s[:, None], s)[1, 2] == pytest.approx(links.n(10, 50), rel=1e-12)


@both
@pytest.mark.parametrize("model", [BA, models.aging(0.5), models.developing(1, multilinks=True)])
def test_a_solution_may_end_where_it_starts(solver, model):
    assert solver(model, 2).k([0, 1, 2]).tolist() == [1, 1, 1]


@both
@pytest.mark.parametrize("t", [math.nan, math.inf, 0, -5, 1, 1.5, 1e31, "10", None, True, [10, 20]])
def test_a_bad_time_is_refused(solver, t):
    with pytest.raises(ModelError, match=r"^t\b"):
        solver(BA, t)


@both
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"closure": "distnict"}, "did you mean 'distinct'"),
        ({"closure": 1}, "unknown closure"),
        ({"rtol": 0}, "rtol=0"),
        ({"rtol": -1}, "rtol=-1"),
        ({"rtol": 2}, "rtol=2"),
        ({"rtol": math.nan}, "rtol"),
    ],
)
def test_a_bad_option_is_refused(solver, options, message):
    with pytest.raises(ModelError, match=message):
        solver(BA, 100, **options)


@both
def test_a_model_needs_numbers(solver):
    with pytest.raises(ModelError, match="bind"):
        solver(models.developing(), 100)
    with pytest.raises(ModelError, match="expected a Model"):
        solver("developing", 100)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((101,), "s=101"),
        ((-1,), "s=-1"),
        ((60, 50), "s=60"),
        ((1, 101), "t=101"),
        ((1, 1), "t=1 "),
        ((math.nan,), "finite"),
        (("old",), "finite"),
        (([1, 2], [3, 4, 5]), "broadcast"),
    ],
)
def test_a_bad_query_is_refused(arguments, message):
    links = integrate_links(BA, 100)
    with pytest.raises(ModelError, match=message):
        links.k(*arguments)
    with pytest.raises(ModelError, match=message):
        links.n(arguments[0], *arguments)


def test_a_solution_says_that_it_evens_out_the_initial_degrees():
    assert not integrate(BA, 100).notes
    (note,) = integrate(
        models.barabasi_albert(initial=[(0, 1), (0, 2)]), 100, closure="asymptotic"
    ).notes
    assert "initial site" in note


def test_a_fitness_must_be_possible():
    with pytest.raises(ModelError, match="no fitness law"):
        integrate(BA, 100).k(1, fitness=0.5)
    with pytest.raises(ModelError, match="fitness=2"):
        integrate(models.fitness(), 100).k(1, fitness=2)


@both
@pytest.mark.parametrize(
    "model", [BA, models.developing(1, multilinks=True), models.nonlinear(0.5), models.fitness()]
)
def test_a_tolerance_below_rounding_is_an_error(solver, model):
    with pytest.raises(SolverError, match="larger rtol"):
        solver(model, 1e6, rtol=1e-17)


def test_unsupported_views_say_why():
    with pytest.raises(Unsupported, match="no sum of products"):
        integrate(Model(Grow(1, "sqrt(k + age)")), 100)
    selective = Model(RemoveLinks(0.2, "k1*k2"), Grow(1, "fitness"), fitness=stats.uniform())
    with pytest.raises(Unsupported, match="age or fitness"):
        integrate(selective, 100, closure="asymptotic")
    with pytest.raises(Unsupported, match="link weight"):
        integrate(BA, 100, closure="pairs")
    for model in (
        models.site_removal(0.5),
        *(models.albert_barabasi(p, 0.2, loser="site") for p in (0, 0.2)),
    ):
        with pytest.raises(Unsupported, match="site removal or rewiring"):
            integrate_links(model, 100)


@both
@pytest.mark.parametrize("model", [models.decaying(-0.25), models.aging(0.5), Model(Grow(0))])
def test_results_print_export_and_plot(solver, model):
    solution = solver(model, 1000)
    assert solution.closure in str(solution)
    data = json.loads(json.dumps(solution.to_dict(), allow_nan=False))
    assert data["k"] == solution.k(data["s"]).tolist()
    figure = Figure()
    assert solution.plot(figure.subplots()).has_data()
    figure.draw_without_rendering()
