"""Typed equations, against published results and against the integrator."""

import numpy as np
import pytest
import sympy
from scipy import stats

from continuum import ModelError, RateEquation, derive, integrate, models
from continuum.symbolic.solving.powers import vanishes
from tests.integrators.published import EQUATIONS

a, b, c, m, s, t, theta = sympy.symbols("a b c m s t theta")
HALF = sympy.S.Half
EQ_1 = "k/total(k) + 2*c*k*(total(k) - k)/(total(k)**2 - total(k**2))"
EQ_2 = "(1 + 2*c)*k/total(k)"


@pytest.mark.parametrize("rate", [EQ_1, EQ_2])
def test_the_papers_equations_give_the_presets_results(rate):
    typed, preset = derive(RateEquation(rate)), derive(models.developing())
    assert (typed.beta, typed.gamma, typed.k) == (preset.beta, preset.gamma, preset.k)
    assert dict(typed.conditions) == {"beta": c > -1, "gamma": c > -HALF}
    assert typed.step(4).equation == preset.step(4).equation
    assert derive(preset.equation).k == preset.k


@pytest.mark.parametrize("published", EQUATIONS.values(), ids=EQUATIONS)
def test_published_exponents(published):
    d = derive(published.equation)
    assert d.k is not None
    assert (float(d.beta), float(d.gamma)) == pytest.approx((published.beta, published.gamma))


@pytest.mark.parametrize(
    "model",
    [models.accelerated(m="m"), RateEquation("m*t**theta*k/total(k)", birth="m*s**theta")],
)
def test_the_accelerated_network(model):
    d = derive(model)
    assert vanishes(d.k - m * s**theta * (t / s) ** ((1 + theta) / 2))
    assert sympy.cancel(d.gamma - 3 - 2 * theta / (1 - theta)) == 0
    assert (d.beta.subs(theta, 3), d.beta_t.subs(theta, 3), d.stationary) == (-1, 2, False)
    assert d.conditions["gamma"] == (m > 0) & (theta > -1) & (theta < 1)
    assert "no stationary form" in str(d)


@pytest.mark.parametrize(
    "model", [models.word_web(m="m"), RateEquation("(m + 2*c*t)*k/total(k)", birth="m")]
)
def test_the_word_web(model):
    d = derive(model)
    assert d.k == m * (t / s) ** HALF * ((2 * m + c * t) / (2 * m + c * s)) ** (3 * HALF)
    assert (d.gamma, d.crossover.gamma, d.crossover.s) == (3, 3 * HALF, 2 * m / c)
    late = derive(model.bind(m=1, c=5))
    assert (late.gamma, late.crossover) == (3 * HALF, None)


@pytest.mark.parametrize(
    ("equation", "beta"),
    [
        (RateEquation("k/(2*t - 1)"), HALF),
        (RateEquation("(2 + t/50)*k/total(k)", 2, initial="4 + 1/100"), HALF),
        (RateEquation("t**0.5*k/total(k)", "s**0.5", initial="4/3"), HALF / 2),
        (RateEquation("k/(2*t) + 1/t**2 + s/t**3"), HALF),
        (RateEquation("(k + sqrt(k))/(3*t)"), sympy.Rational(1, 3)),
        (RateEquation("k*(1 - k/9)/t"), 0),
        (RateEquation("exp(-k)/t"), 0),
        (RateEquation("k**0.25/t"), 0),
        (RateEquation("k*exp(-age/5)"), 0),
        (RateEquation("2*total(k)/t**2", start=3, initial="s"), 0),
        (RateEquation("k/(3*t)", "mean_k/3", initial=5), sympy.Rational(2, 3)),
        (RateEquation({"x": "(x + y)/(2*t)", "y": "y/(2*t)"}), HALF),
        (RateEquation({"x": "y/total(y)", "y": "2*x/total(x)"}, initial={"x": 2, "y": 3}), 3**-0.5),
    ],
    ids=repr,
)
def test_an_exact_solution_is_that_of_the_integrator(equation, beta):
    d, sites = derive(equation), np.array([4, 30, 1e3, 9e3])
    solution = sympy.lambdify([s, t], d.k)(sites, 1e4)
    assert solution == pytest.approx(integrate(equation, 1e4, rtol=1e-9).k(sites), rel=1e-7)
    assert float(d.beta) == pytest.approx(beta)


@pytest.mark.parametrize(
    "equation",
    [
        RateEquation("k/(total(k) + 1)"),
        RateEquation("(k + total(k)/t)/total(k + mean_k)"),
        RateEquation("2*k/total(k) - k/(4*total(1))", 2, deaths="1/4"),
        RateEquation("sqrt(k)/total(sqrt(k))"),
        RateEquation("k**0.3/total(k**0.3)"),
        RateEquation("k*age/total(k*age)"),
        RateEquation({"x": "x/total(x + 2*y)", "y": "2*y/total(x + 2*y)"}),
    ],
    ids=repr,
)
def test_a_solution_at_long_times_is_that_of_the_integrator(equation):
    sites = np.array([1e26, 1e28, 5e29])
    solution = sympy.lambdify([s, t], derive(equation).k)(sites, 1e30)
    assert solution == pytest.approx(integrate(equation, 1e30, rtol=1e-7).k(sites), rel=1e-5)


def test_the_note_gives_the_start_that_makes_the_solution_exact():
    assert "k̄(s,1) = c + 2m" in derive(RateEquation("(m + 2*c*t)*k/total(k)", "m")).notes[0]


def test_leading_terms_give_the_exponents_where_the_integrals_fail():
    equation = RateEquation("c/sqrt(t) + k/total(k)")
    d = derive(equation)
    assert (d.k, d.beta, d.beta_t) == (None, 0, HALF)
    older, later = (integrate(equation.bind(c=2), 1e30).k(1e9, x) for x in (1e29, 1e30))
    assert np.log10(later / older) == pytest.approx(0.5, abs=1e-4)


def test_a_negative_early_term_makes_no_crossover():
    d = derive(RateEquation("k/(2*t)", birth="s**0.25 - 1/2"))
    assert (d.beta, d.crossover) == (HALF / 2, None)
    d = derive(RateEquation("-k/total(k)", birth="s**0.29", start=12, initial=11))
    assert (d.beta, d.crossover) == (sympy.Rational(-29, 100), None)


def test_either_of_two_coupled_fields_may_lead():
    equation = RateEquation({"x": "(a*x + y)/t", "y": "b*y/t"})
    assert (derive(equation).beta, derive(equation, of="y").beta) == (sympy.Max(a, b), b)
    with pytest.raises(ModelError, match="unknown field"):
        derive(equation, of="z")


def test_fitness():
    uniform = derive(RateEquation("fitness*k/total(fitness*k)", fitness=stats.uniform()))
    assert float(1 / uniform.beta) == pytest.approx(1.255001, abs=1e-6)
    added = RateEquation("(k + fitness)/total(k + fitness)", fitness=stats.expon(scale=2))
    assert derive(added).gamma == 5
    heavy = RateEquation("(k + fitness)/total(k + fitness)", fitness=stats.pareto(1.5))
    assert derive(heavy).gamma == 5 * HALF


def test_a_moment_that_diverges_is_not_taken_for_a_number():
    # ⟨η²⟩ is infinite, though SciPy's `moment` returns −5.67.
    d = derive(RateEquation("k*total(fitness**2)/(100*t**2)", fitness=stats.pareto(1.7)))
    assert (d.k, d.beta) == (None, None)


@pytest.mark.parametrize(
    ("rate", "beta"),
    [
        ("fitness*k*age**-0.5/total(fitness*k*age**-0.5)", None),
        ("fitness*k/t**2 + k**2/(3*t*(1 + k))", 1 / 3),
    ],
)
def test_a_continuous_fitness_is_integrated_unless_it_spreads_the_exponent(rate, beta):
    d = derive(RateEquation(rate, fitness=stats.uniform()))
    assert d.beta is None if beta is None else float(d.beta) == pytest.approx(beta, abs=1e-4)
    assert any("own exponent" in note for note in d.notes) == (beta is None)


@pytest.mark.parametrize(
    ("rate", "beta"),
    [
        ("k*age**-0.5/total(k*age**-0.5)", 0.3036718),
        ("k*(1 + exp(-t))/total(k)", 0.5),
        ("k**2/(3*t*(1 + k)) + k/(5*t)", 8 / 15),
        ("k/(1 + k)/t", None),
        ("k*log(1 + k)/(t*(1 + 2*log(1 + k)))", None),
        ("k*(1/2 + 1/(100*log(1 + t)))/t", None),
    ],
)
def test_without_a_closed_form_an_exponent_is_right_or_absent(rate, beta):
    d = derive(RateEquation(rate))
    assert d.k is None
    assert "No closed form" in d.notes[0]
    assert d.beta is None if beta is None else float(d.beta) == pytest.approx(beta, abs=1e-4)


@pytest.mark.parametrize(
    ("rate", "cause"),
    [
        ("k**2/t", "blows up"),
        ("k/(10 - t)", "blows up"),
        ("k", "faster than any power"),
        ("-3*k/total(k)", "total falls to zero"),
        ("-1/t", "negative"),
        ("k**2/total(k**2)", "first sites leave all later ones behind"),
    ],
)
def test_an_equation_without_exponents_says_why(rate, cause):
    d = derive(RateEquation(rate))
    assert (d.beta, d.gamma) == (None, None)
    assert any(cause in note for note in d.notes)


def test_the_proof_can_fail():
    solution = (t / s) ** a * (1 + t**b) ** c
    rate = solution * (a / t + b * c * t ** (b - 1) / (1 + t**b))
    assert vanishes(solution.diff(t) - rate)
    assert not vanishes(solution.diff(t) - rate.subs(t ** (b - 1), t**b))
    assert not vanishes(solution - solution.subs(a, a + HALF))


@pytest.mark.parametrize(
    ("model", "of", "gamma"),
    [
        (models.price(A=1, m=3), None, 7 / 3),
        (models.redirection(0.4), "k", 3.5),
        (models.krapivsky_rodgers_redner("2/15", 0.75, 3.55), "k_in", 2.1),
        (models.krapivsky_rodgers_redner("2/15", 0.75, 3.55), "k_out", 2.7),
        (models.krapivsky_rodgers_redner("2/15", 0.75, 3.55), "k", 2.1),
    ],
)
def test_each_degree_of_a_directed_model(model, of, gamma):
    d = derive(model, of=of)
    assert float(d.gamma) == pytest.approx(gamma)
    exact = float(d.k.subs({s: 1e18, t: 1e20}))
    parts = [d.of] if d.of != "k" else ["k_in", "k_out"]
    assert sum(integrate(d.equation, 1e20).k(1e18, of=x) for x in parts) == pytest.approx(
        exact, 1e-4
    )
