"""`integrate` on a user's own rate equation."""

import pickle
import re

import numpy as np
import pytest
from scipy import stats
from scipy.integrate import quad, solve_ivp

from continuum import (
    AddLinks,
    Grow,
    Model,
    ModelError,
    RateEquation,
    RemoveSites,
    SolverError,
    Unsupported,
    integrate,
    integrate_links,
    models,
)
from continuum.numeric.mean_degree.linear import LinearProfile
from tests.integrators import lines
from tests.integrators.published import EQUATIONS
from tests.integrators.quadrature import over_births

EQ_1 = "k/total(k) + 2*c*k*(total(k) - k)/(total(k)**2 - total(k**2))"
EQ_2 = "(1 + 2*c) * k / total(k)"


def births(t):
    return np.concatenate([np.geomspace(1, t, 150), t * (1 - np.geomspace(1e-15, 0.1, 30))])


def assert_solves(equation, t, exact, rtol=1e-8, **options):
    s = births(t)
    k = integrate(equation, t, **options).k(s)
    np.testing.assert_allclose(k, exact(s, t), rtol=rtol, atol=1e-3 * rtol)


@pytest.mark.parametrize(("text", "closure"), [(EQ_1, "distinct"), (EQ_2, "asymptotic")])
def test_the_papers_equations_as_text_take_the_path_of_the_preset(text, closure):
    typed = integrate(RateEquation(text, start=2).bind(c=1.5), 1e12)
    preset = integrate(models.developing(1.5), 1e12, closure=closure)
    np.testing.assert_allclose(typed.k(births(1e12)), preset.k(births(1e12)), rtol=1e-8)
    assert isinstance(typed._degrees.profile, LinearProfile)


def test_equation_1_starts_from_a_single_site():
    s, weights = over_births(1, 10, 1e4)
    assert weights @ integrate(RateEquation(EQ_1).bind(c=1), 1e4).k(s) == pytest.approx(4e4 - 3)


@pytest.mark.parametrize("t", [1.01, 1e9, 1e30])
@pytest.mark.parametrize("theta", [-0.5, 0.25, 0.9])
def test_the_accelerated_network(theta, t):
    equation = RateEquation("m*t**theta*k/total(k)", "m*s**theta", initial="2*m/(1 + theta)")
    s = births(t)[1:]
    s = s[s > 1]
    k = integrate(equation.bind(m=2, theta=theta), t).k(s)
    np.testing.assert_allclose(k, 2 * s**theta * (t / s) ** ((1 + theta) / 2), rtol=1e-8)


@pytest.mark.parametrize("t", [1e9, 1e30])
def test_the_word_web(t):
    m, c, s = 2, 1e-4, births(t)[1:]
    equation = RateEquation("(m + 2*c*t)*k/total(k)", "m", initial="2*m + c").bind(m=m, c=c)
    exact = m * (t / s) ** 0.5 * ((2 * m + c * t) / (2 * m + c * s)) ** 1.5
    np.testing.assert_allclose(integrate(equation, t).k(s), exact, rtol=1e-8)


@pytest.mark.parametrize("name", EQUATIONS)
def test_a_published_equation_has_its_exponent(name):
    k = integrate(EQUATIONS[name].equation, 1e30).k([1e14, 1e15, 1e16])
    # The oldest sites of two fitnesses settle as slowly as t^(−0.39).
    error = 1e-4 if name == "fitness" else 1e-6
    assert np.log10((k[0] - k[1]) / (k[1] - k[2])) == pytest.approx(EQUATIONS[name].beta, abs=error)


@pytest.mark.parametrize("name", EQUATIONS)
def test_a_published_equation_matches_a_plain_solver(name):
    equation = EQUATIONS[name].equation
    s, plain = lines.extrapolated(
        lines.fields_by_lines,
        EQUATIONS[name].plain,
        100,
        60,
        birth=np.array(equation.births, float),
        initial=np.array(equation.initial, float),
        deaths=float(equation.deaths),
        kinds=2 if equation.fitness else 1,
    )
    np.testing.assert_allclose(integrate(equation, 100).k(s[1:]), plain[1:], rtol=2e-6, atol=1e-9)


@pytest.mark.parametrize(
    ("equation", "exact"),
    [
        (RateEquation("k/(2*t)"), lambda s, t: (t / s) ** 0.5),
        (RateEquation(0, "log(1 + s)"), lambda s, t: np.log1p(s)),
        (RateEquation(1), lambda s, t: 1 + (t - s)),
        (RateEquation("k**0.5/t"), lambda s, t: (1 + np.log(t / s) / 2) ** 2),
        (RateEquation("-k**2/t"), lambda s, t: 1 / (1 + np.log(t / s))),
        (RateEquation("k*(1 - k/10)/t"), lambda s, t: 10 / (1 + 9 * s / t)),
        (RateEquation("1/sqrt(s*t)"), lambda s, t: 2 * np.sqrt(t / s) - 1),
        (RateEquation("s/total(s)"), lambda s, t: 3 - 2 * s / t),
        (RateEquation("1/sqrt(t - s)"), lambda s, t: 1 + 2 * np.sqrt(t - s)),
        (RateEquation("k/(age + 1)"), lambda s, t: 1 + (t - s)),
        (RateEquation("k/(2*t)", "min(s, 50)"), lambda s, t: np.minimum(s, 50) * (t / s) ** 0.5),
        (
            RateEquation("fitness/t", "fitness", fitness=stats.expon()),
            lambda s, t: 1 + np.log(t / s),
        ),
    ],
)
@pytest.mark.parametrize("t", [30, 1e15])
def test_exact_solutions(equation, exact, t):
    assert_solves(equation, t, exact)


def test_a_birth_value_may_hold_a_total():
    # A site that copies its target's links is born with one more than their mean, 1 + ln t.
    copying = RateEquation(
        {"k_in": "(k_in + 1)/t", "k_out": 0},
        {"k_in": 0, "k_out": "1 + total(k_out)/s"},
        initial={"k_in": 0, "k_out": 0},
    )
    solution, s = integrate(copying, 1e12, of="k_out"), np.geomspace(2, 1e12, 30)
    np.testing.assert_allclose(solution.k(s), 1 + np.log(s), rtol=1e-8)
    np.testing.assert_allclose(solution.k(s, of="k_in"), 1e12 / s - 1, rtol=1e-8, atol=1e-11)


def test_the_initial_sites_may_differ():
    solution = integrate(RateEquation("k/total(k)", start=4, initial="s"), 1e6)
    s = np.array([0.02, 1, 3.5])
    np.testing.assert_allclose(solution.k(s), s * (1e6 / 4) ** 0.5, rtol=1e-8)


def test_deaths_may_depend_on_time():
    solution = integrate(RateEquation("1/total(1)", deaths="1/(2*t)"), 1e4)
    gain = quad(lambda t: 1 / (t - np.log(t) / 2), 10, 1e4, epsrel=1e-11, limit=200)[0]
    assert solution.k(10) == pytest.approx(1 + gain, rel=1e-8)


def test_fields_that_relax_within_a_few_steps():
    # With total(k) at its limit 2/λ, a site forgets at the rate λ/2.
    ages = np.array([0, 0.5, 10, 100, 1e4])
    k = integrate(RateEquation("k/total(k) - k/10"), 1e7).k(1e7 - ages)
    np.testing.assert_allclose(k, np.exp(-ages / 20), rtol=1e-8, atol=1e-11)


def test_coupled_fields_that_relax_match_a_stiff_solver():
    def plain(t, fields):
        x, y = fields
        return [x / (2 * t) - (x - y), x - y**1.5]

    equation = RateEquation({"x": "x/(2*t) - (x - y)", "y": "x - y**1.5"}, {"x": 3, "y": 1})
    solution = integrate(equation, 1e4, rtol=1e-7)
    for s in 2, 5000, 9997:
        exact = solve_ivp(plain, (s, 1e4), [3, 1], "Radau", rtol=1e-10, atol=1e-12).y[:, -1]
        assert [solution.k(s), solution.k(s, of="y")] == pytest.approx(exact, rel=1e-7)


def test_a_corner_is_kept_and_the_tolerance_says_so():
    solution = integrate(RateEquation("min(k, 4)/(2*t)"), 1e3)
    s = births(1e3)
    exact = np.where(1e3 / s < 16, (1e3 / s) ** 0.5, 4 + 2 * np.log(1e3 / s / 16))
    assert 1e-8 < solution.error <= 1e-4
    np.testing.assert_allclose(solution.k(s), exact, rtol=1e-4)


@pytest.mark.parametrize(
    ("equation", "fault", "time"),
    [
        (RateEquation("k**2"), "k blows up", 2),
        (RateEquation("k**2/t", 0.1), "k blows up", np.exp(10)),
        (RateEquation("1/(10 - t)"), "k blows up", 10),
        (RateEquation({"x": "x/t", "y": "y**3"}), "y blows up", 1.5),
        (RateEquation(-1, 5), "k turns negative", 6),
        (RateEquation("-1/t"), "k turns negative", np.e),
        (RateEquation("0", "100 - s"), "k turns negative", 100),
        (RateEquation("-1/k"), "k falls to zero", 1.5),
        (RateEquation("k/total(k)", 0), "total(k) is zero", 1),
        (RateEquation("1/total(k - 1)"), "total(k - 1) is zero", 1),
        (RateEquation("-2*k/total(k)", initial=5), "total(k) falls to zero", 6),
        (RateEquation("log(k - 2)"), "the rate of k is not finite", 1),
        (RateEquation("k/age/total(k/age)"), "diverges at age 0", 1),
        (RateEquation("1/s/total(1/s)"), "total(1/s) diverges at s = 0", 1),
        (RateEquation("k/s"), "the oldest sites blow up", 1),
        (RateEquation("k/t", deaths="t/10"), "no site is left", 20.05),
    ],
)
def test_a_fault_is_named_with_its_time(equation, fault, time):
    with pytest.raises(SolverError, match=re.escape(fault)) as error:
        integrate(equation, 1e6)
    assert float(re.search(r"t=([\d.e+]+\d|\d)", str(error.value))[1]) == pytest.approx(
        time, rel=0.01
    )


def test_a_fault_after_the_final_time_is_none():
    assert integrate(RateEquation("k**2"), 1.5).k(1) == pytest.approx(2, rel=1e-8)
    assert integrate(RateEquation("k**2"), 1).k(0.5) == pytest.approx(1)


def test_the_result_shows_every_field():
    solution = pickle.loads(pickle.dumps(integrate(EQUATIONS["weighted"].equation, 1e4, of="w")))
    assert "w(s,t), k(s,t)" in str(solution)
    assert set(solution.to_dict()["fields"]) == {"k", "w"}
    assert len(solution.plot().lines) == 2


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: integrate(RateEquation(EQ_2), 10), ModelError, "c must have a value"),
        (lambda: integrate(RateEquation(0), 10, of="y"), ModelError, "unknown field"),
        (lambda: integrate(RateEquation(0), 10).k(1, of="y"), ModelError, "unknown field"),
        (lambda: integrate(RateEquation(0, start=5), 4), ModelError, "at least 5"),
        (lambda: integrate(RateEquation(0), 10, closure="master"), ModelError, "leave it out"),
        (lambda: integrate_links(RateEquation(0), 10), Unsupported, "no links"),
    ],
)
def test_bad_arguments_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call()


@pytest.mark.parametrize(
    ("model", "of", "beta"),
    [
        (models.price(1, 3), "k_in", 3 / 4),
        (models.price(1, 3), "k", 3 / 4),
        (models.bollobas(0.41, 0.54, 0.05, 0.2, 0), "k_in", 0.95 / (1 + 0.2 * 0.46)),
        (models.bollobas(0.41, 0.54, 0.05, 0.2, 0), "k_out", 0.59),
        (models.barabasi_albert(2, directed=True), "k_in", 1 / 2),
        (models.redirection(0.4), "k_in", 0.4),
        (models.dual(1, 3, 0.5), "k", 1 / 2),
        (models.accelerated(0.25, 1), "k", 3 / 8),
        (models.word_web(1e-3, 1), "k", 2),
        (models.additive_fitness(1), "k", 1 / 2.5),
    ],
)
def test_the_equation_of_later_models(model, of, beta):
    k = integrate(model, 1e30, closure="asymptotic", of=of).k([1e14, 1e15, 1e16])
    assert np.log10((k[0] - k[1]) / (k[1] - k[2])) == pytest.approx(beta, abs=1e-6)


def test_the_links_of_a_sum_of_weights_add_up_to_the_degree():
    model = Model(
        AddLinks("0.5*t**0.25", ("k + fitness", "1 + 1/(1 + age)")),
        Grow(1),
        fitness=stats.uniform(),
    )
    links = integrate_links(model, 100, closure="asymptotic")
    s, weights = over_births(2, 10, 50, 100)
    assert weights @ links.n(10, s) == pytest.approx(links.k(10), rel=1e-5)


def test_a_model_may_remove_sites_at_a_changing_rate():
    solution = integrate(Model(RemoveSites("1/t"), Grow(2)), 1e20, closure="asymptotic")
    assert solution.k(1e16) == pytest.approx(200, rel=1e-8)


def test_deaths_in_time_thin_each_cohort_from_its_birth_on():
    # Each site keeps k = 1, so total(k) is the number of living sites, however it is written.
    equation = RateEquation({"k": "0", "x": "1/total(k**x)"}, deaths="1/2 + 1/(4*t)")
    gain = quad(lambda t: 1 / ((t + 1) / 2 - np.log(t) / 4), 10, 1e4, epsrel=1e-11, limit=200)[0]
    assert integrate(equation, 1e4, of="x").k(10) == pytest.approx(1 + gain, rel=1e-6)


def test_t_in_a_total_at_birth_is_the_present_time():
    # The newborn gets total(t)/t², which is 1, and not the 1/2 of total(s)/t².
    solution = integrate(RateEquation("0", birth="total(t)/t**2", initial=1), 1000)
    assert solution.k([10, 500]) == pytest.approx(1)
