"""A rate equation as data."""

import pickle

import pytest
import sympy
from scipy import stats

from continuum import Grow, ModelError, RateEquation

COUPLED = RateEquation(
    {"x": "(x + a)/total(x + a)", "y": "q*(y + b)/total(y + b)"}, birth={"x": 0, "y": 1}
)


def test_any_other_name_is_a_parameter():
    assert COUPLED.fields == ("x", "y")
    assert COUPLED.parameters == ("a", "b", "q")
    assert COUPLED.bind(a=1, q="2*b").parameters == ("b",)


def test_the_initial_sites_hold_the_birth_value_of_the_start():
    equation = RateEquation("k/t", birth="m*t**theta", start=4)
    s, m, theta = sympy.symbols("s m theta")
    assert equation.births == (m * s**theta,)
    assert equation.bind(m=3, theta=0.5).initial == (6,)


def test_text_as_it_is_printed_in_a_paper():
    micro = "\N{MICRO SIGN}"
    assert RateEquation(f"{micro}·k/t").bind(**{micro: 2}) == RateEquation("2*k/t")


def test_mean_k_is_a_ratio_of_totals():
    assert RateEquation("k/mean_k/t") == RateEquation("k*total(1)/total(k)/t")


@pytest.mark.parametrize(
    "equation",
    [
        COUPLED,
        RateEquation("k/t", "3*s**0.987654321", start=24),
        RateEquation("k/total(1)", "1 + total(k)/s", initial="s", deaths=0.25, start=0.5),
        RateEquation("fitness*k/total(fitness*k)", "fitness", fitness=stats.uniform()),
    ],
)
def test_an_equation_comes_back_from_its_settings(equation):
    assert RateEquation(**equation.settings()) == equation
    assert pickle.loads(pickle.dumps(equation)) == equation


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"rate": "__import__('os')"}, "unknown function"),
        ({"rate": "k + " * 200 + "k"}, "too long"),
        ({"rate": "total(k, 1)"}, "one argument"),
        ({"rate": "k**1000"}, "exponent"),
        ({"rate": "k*fitness"}, "add its distribution"),
        ({"rate": {"t": 1}}, "cannot name a field"),
        ({"rate": {}}, "1 to 8 fields"),
        ({"rate": {"x": 1, "y": 1}, "birth": {"x": 1}}, "no value for the field y"),
        ({"rate": "k", "birth": {"x": 1}}, "unknown field of birth"),
        ({"rate": "k", "birth": "k"}, "cannot depend on k"),
        ({"rate": "k", "birth": -1}, "negative"),
        ({"rate": "k", "birth": "1/(s - 1)"}, "another start"),
        ({"rate": "k", "birth": "total(k)/s"}, "initial="),
        ({"rate": "k", "initial": "total(k)"}, "cannot depend on"),
        ({"rate": "k_in/total(k_in)"}, "sums k_in .* only k;"),
        ({"rate": {"x": "x/mean_k"}}, "sums k .* only x;"),
        ({"rate": "k", "deaths": "mean_k"}, "cannot depend on mean_k"),
        ({"rate": "dk/dt = k/t"}, "right side"),
        ({"rate": "kᵃ/t"}, "superscript"),
        ({"rate": "total(" * 50 + "k" + ")" * 50}, "nests"),
        ({"rate": sympy.Function("total")(1, 2)}, "one argument"),
        ({"rate": dict.fromkeys("abcdefghi", 1)}, "1 to 8 fields"),
        ({"rate": "+".join(f"total(k+{n})" for n in range(33))}, "too many different totals"),
        ({"rate": "total(" * 5 + "k" + ")" * 5}, "more than 4 totals"),
        ({"rate": "k", "deaths": "2 + t"}, "below 1"),
        ({"rate": "k", "start": 0}, "start=0"),
        ({"rate": "k", "deaths": 1}, "below 1"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(ModelError, match=cause):
        RateEquation(**arguments)


@pytest.mark.parametrize("weight", ["k/s", "k/total(k)", "k**total(1)"])
def test_a_rule_takes_no_variable_of_the_equations(weight):
    with pytest.raises(ModelError, match="cannot depend on"):
        Grow(1, weight)


def test_a_parameter_may_be_called_k_beside_another_field():
    assert RateEquation({"x": "(x + k)/total(x + k)"}).parameters == ("k",)
