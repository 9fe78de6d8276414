"""Phase boundaries, `solve` and the plots."""

import numpy as np
import pytest
import sympy
from scipy import stats

from continuum import (
    AddLinks,
    Grow,
    Model,
    ModelError,
    RateEquation,
    RemoveLinks,
    Unsupported,
    derive,
    models,
)
from continuum.numeric.stationary import long_time

a, A, c, g, m, r = sympy.symbols("a A c g m r")
POWER, STRETCHED, EXPONENTIAL = "power law", "stretched exponential", "exponential"
REMOVAL = Model(RemoveLinks("r"), Grow(1, "k + A"))
FIRST_WEIGHT = Model(Grow(1, "k + (a - 1)*max(2 - k, 0)"))
BOSE = Model(Grow(1, "k*exp(-fitness/T)"), fitness=stats.beta(2, 1))


@pytest.fixture
def ax():
    return pytest.importorskip("matplotlib.figure").Figure().subplots()


def listed(model):
    return [(*x.equation.args, *x.tails) for x in derive(model).boundaries]


def test_the_boundaries_of_the_presets():
    assert listed(models.decaying(m="m")) == [(c, -m / 2, EXPONENTIAL, STRETCHED, POWER)]
    assert listed(models.nonlinear()) == [
        (a, 0, "cut off", EXPONENTIAL, STRETCHED),
        (a, 1, STRETCHED, POWER, "condensate"),
    ]
    assert listed(models.aging()) == [(sympy.Symbol("alpha"), 1, POWER, EXPONENTIAL)]
    assert listed(models.mixed()) == [(sympy.Symbol("u"), 1, POWER, EXPONENTIAL)]
    assert listed(models.developing()) == listed(models.decaying(c=-0.5)) == []


def test_a_boundary_in_two_parameters():
    # Each link is gained at the rate 1/(2(1 − r) + A), and lost at r/(1 − r).
    ((left, right, *tails),) = listed(REMOVAL)
    assert (left, tails) == (A, [POWER, STRETCHED, EXPONENTIAL])
    assert sympy.cancel(1 / (2 * (1 - r) + right) - r / (1 - r)) == 0


@pytest.mark.parametrize(
    "model",
    [
        Model(RemoveLinks("r"), Grow(1, "k + sqrt(k)")),
        Model(Grow(1, "k*(1 - fitness**a)"), fitness=stats.uniform()),
    ],
    ids=repr,
)
def test_the_tail_changes_at_a_boundary(model):
    ((name, root, *tails),) = listed(model)
    beside = [model.bind(**{name.name: float(root) + step}) for step in (-1e-4, 1e-4)]
    assert [long_time(x).tail for x in beside] == [tails[0], tails[-1]]


def test_a_boundary_that_stays_an_integral():
    model = Model(RemoveLinks("r"), *BOSE.rules, fitness=BOSE.fitness)
    (integral, one, *tails), (_, temperature, *_) = listed(model)
    assert float(temperature) == pytest.approx(0.7117163, abs=5e-8)
    for rate in (0.6, 0.75):
        above = integral.subs({"T": 2, "r": rate}).evalf(6) > one
        assert long_time(model.bind(T=2, r=rate)).tail == tails[-1 if above else 0]


def test_solve_finds_the_parameter_within_its_range():
    assert derive(models.developing()).solve(gamma="5/2") == [{"c": sympy.S.Half}]
    assert derive(models.decaying()).solve(beta=0) == [{"c": -sympy.S.Half}]
    assert derive(models.nonlinear()).solve(beta=0.5) == [{"a": 1}]
    assert derive(models.aging()).solve(beta=0) == [{"alpha": 1}]


@pytest.mark.parametrize(
    ("model", "arguments", "message"),
    [
        (models.developing(), {"gamma": 4}, r"no c gives gamma = 4.*c ≥ 0"),
        (models.developing(m="m"), {"gamma": 3}, "for_='c'"),
        (models.developing(m="m"), {"gamma": 3, "for_": "x"}, "parameter"),
        (models.developing(c=1), {"gamma": 3}, "every parameter has a value"),
        (models.developing(), {"gamma": 3, "beta": 1}, "one exponent"),
        (models.nonlinear(), {"beta": 0.3}, "no a gives"),  # β jumps from 0 to 1/2
        (models.barabasi_albert("m"), {"gamma": 3}, "whole range of m"),
        (FIRST_WEIGHT, {"gamma": 0.5}, "no a gives"),  # a root of the square alone
        (models.callaway(), {"gamma": 3}, "no gamma"),
    ],
)
def test_solve_says_why_not(model, arguments, message):
    with pytest.raises(ModelError, match=message):
        derive(model).solve(**arguments)


def test_solve_with_several_parameters_keeps_the_possible_root():
    (root,) = derive(REMOVAL).solve(beta=0, for_="r")
    assert sympy.expand(root["r"] - (3 + A - sympy.sqrt(A**2 + 6 * A + 1)) / 4) == 0
    (root,) = derive(FIRST_WEIGHT).solve(gamma="g")
    assert sympy.expand(root["a"] - (g - 1) * (g - 2) / 2) == 0
    with pytest.raises(Unsupported, match="give b a value"):
        derive(Model(RemoveLinks("r"), Grow(1, "k + b*sqrt(k)"))).solve(beta=0, for_="r")


def test_a_root_that_holds_in_part_has_its_condition():
    roots = derive(Model(Grow(1, "k*a**fitness"), fitness=stats.bernoulli(0.5))).solve(gamma="g")
    both = [float(root["a"].subs(g, 2.6403882032)) for root in roots]
    assert sorted(both) == pytest.approx([0.5, 2])
    assert all(root["a"].subs(g, 4) is sympy.nan for root in roots)


@pytest.mark.parametrize(
    ("model", "gamma", "count"),
    [
        (Model(Grow(1, "k + a**3 - 3*a")), 4, 3),
        (Model(Grow(1, "k + a*max(5 - k, 0)")), 4, 1),
        (Model(Grow(1, "k*exp(-fitness/T)"), fitness=stats.bernoulli(0.5)), 2.7, 2),
        (BOSE, 2.5, 1),
        # Without a closed form: far out, next to a transition, and between two points of the scan.
        (Model(Grow(1, "k + a*sqrt(k)")), 200, 1),
        (models.aging(), 200, 1),
        (Model(Grow(1, "k + (a - 9)**2*sqrt(k)")), 4, 2),
    ],
    ids=repr,
)
def test_each_root_gives_the_exponent(model, gamma, count):
    roots = derive(model).solve(gamma=gamma)
    members = [model.bind(**{name: float(x) for name, x in root.items()}) for root in roots]
    assert [float(long_time(x).gamma) for x in members] == pytest.approx([gamma] * count, rel=1e-4)


def test_a_limit_is_no_root():
    with pytest.raises(ModelError, match="no T gives"):
        derive(Model(Grow(1, "k*exp(-fitness/T)"), fitness=stats.bernoulli(0.5))).solve(gamma=2.5)


def test_solve_keeps_to_whole_links():
    family = Model(Grow("m", "k + sqrt(k)"))
    assert derive(family).solve(gamma=float(derive(family.bind(m=7)).gamma)) == [{"m": 7}]


def test_the_plot_covers_the_valid_range_and_marks_the_transition(ax):
    beta, gamma, mark = derive(models.decaying()).plot(ax).lines
    assert (ax.get_xlim(), mark.get_xdata()[0]) == ((-1, 0), -0.5)
    x, y = beta.get_data()
    assert y == pytest.approx((1 + 2 * x) / (2 + 2 * x), nan_ok=True)
    assert gamma.get_xdata()[np.nanargmax(gamma.get_ydata())] == pytest.approx(-0.5, abs=1e-3)


def test_the_plot_shows_the_value_at_a_jump(ax):
    beta, gamma = (dict(x.get_xydata()) for x in derive(models.nonlinear()).plot(ax).lines[:2])
    assert (beta[1], gamma[1]) == (0.5, 3)


def test_the_plot_needs_no_closed_form(ax):
    x, y = derive(BOSE).plot(ax, T=(0.5, 2)).lines[0].get_data()
    assert y[45] == pytest.approx(float(long_time(BOSE.bind(T=x[45])).beta))


def test_the_phase_diagram(ax):
    derive(Model(RemoveLinks("r"), Grow("m", "k + A"))).plot(ax, r=(0, 1), A=(0, 5), m=1)
    areas = {patch.get_label(): patch.get_path() for patch in ax.patches}
    assert (set(areas), ax.get_xlabel(), ax.get_ylim()) == ({POWER, EXPONENTIAL}, "$r$", (0, 5))
    for point in np.random.default_rng(0).random((200, 2)) * [1, 5]:
        grows = point[1] < (1 - point[0]) * (1 - 2 * point[0]) / point[0]
        assert [x for x in areas if areas[x].contains_point(point)] == [
            POWER if grows else EXPONENTIAL
        ]
    (line,) = ax.lines
    x, y = line.get_data()
    assert line.get_label() == STRETCHED
    assert y * x == pytest.approx((1 - x) * (1 - 2 * x), abs=1e-3)
    ax.figure.draw_without_rendering()


def test_a_phase_on_the_frame_is_drawn(ax):
    derive(Model(AddLinks("c"), Grow(1, "k**a"))).plot(ax, a=(0, 2), c=(0, 1))
    (line,) = (x for x in ax.lines if x.get_label() == STRETCHED)
    assert np.nanmax(line.get_xydata(), axis=0) == pytest.approx([1, 0], abs=0.02)


@pytest.mark.parametrize(
    ("ranges", "message"),
    [
        ({"r": (1, 0)}, "rising range"),
        ({"x": (0, 1)}, "parameter"),
        ({"r": (2, 3), "A": (0, 1), "m": 1}, "make the model possible"),
        ({}, "two axes"),
    ],
)
def test_the_plot_says_why_not(ax, ranges, message):
    with pytest.raises(ModelError, match=message):
        derive(Model(RemoveLinks("r"), Grow("m", "k + A"))).plot(ax, **ranges)


def test_an_equation_has_its_boundary_and_its_plot(ax):
    derivation = derive(RateEquation("(1 + 2*c) * k / total(k)"))
    assert listed(derivation.model) == [(c, -sympy.S.Half, "no power law", POWER)]
    assert derivation.plot(ax).get_xlim()[0] == -1


def test_an_equation_is_solved_like_its_rules():
    equation = RateEquation("(k + A)/total(k + A) - 2*r*k/total(k)")
    assert derive(equation).solve(beta=0, for_="r") == derive(REMOVAL).solve(beta=0, for_="r")
    assert [x[:2] for x in listed(equation)] == [x[:2] for x in listed(REMOVAL)]


def test_solve_for_the_out_degree():
    (root,) = derive(models.krapivsky_rodgers_redner(), of="k_out").solve(gamma=2.7, for_="mu")
    assert float(root["mu"].subs("p", "2/15")) == pytest.approx(3.55)
