from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from continuum import ModelError, Unsupported
from continuum.model import evaluate, factors, linear_form, parse, products
from continuum.model.expressions import as_source

k, age, fitness, mean_k, a = sympy.symbols("k age fitness mean_k a")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("k^2+1", k**2 + 1),
        ("-k**2", -(k**2)),
        (" k − 1/3\n", k - sympy.Rational(1, 3)),
        ("0.1*k", k / 10),
        ("1e-3", sympy.Rational(1, 1000)),
        ("ln(1+k) + Min(k, 3)", sympy.log(1 + k) + sympy.Min(k, 3)),
        ("k*age**-a", k * age**-a),
    ],
)
def test_text_reads_as_mathematics(text, expected):
    assert parse(text) == expected


@pytest.mark.parametrize("name", ["beta", "gamma", "N", "S", "E", "I", "pi", "λ"])
def test_sympy_names_are_parameters(name):
    assert parse(name) == sympy.Symbol(name)


@pytest.mark.parametrize(
    "tenth", [0.1, np.float32(0.1), Fraction(1, 10), Decimal("0.1"), sympy.Float(0.1), "1/10"]
)
def test_decimals_become_exact(tenth):
    assert parse(tenth) == sympy.Rational(1, 10)


def test_assumptions_do_not_make_another_symbol():
    assert parse(sympy.Symbol("k", positive=True) + 1) == parse("k + 1")


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("k.real", "only numbers"),
        ("k if k else 1", "only numbers"),
        ("'k'", "only numbers"),
        ("2k", "cannot read"),
        ("k # + 1", "cannot read"),
        ("k + lambda", "rename 'lambda'"),
        ("", "cannot read"),
        ("lgo(k)", "did you mean 'log'"),
        ("log(k, 2)", "one argument"),
        ("1/0", "divides by zero"),
        ("sqrt(-1)", "not a real number"),
        ("(-8)**(1/3)", "not a real number"),
        ("9**9**9", "exponent"),
        ("(k**99)**99", "exponent"),
        ("2**(k + 1e50)", "exponent"),
        ("exp(1e50*log(2))", "exponent"),
        ("exp(exp(exp(9)))", "digits"),
        ("1e999999999", "digits"),
        ("k+" * 400 + "k", "too long"),
        ("-" * 60 + "k", "nests"),
        (float("nan"), "finite"),
        ("inf", "finite"),
        (sympy.sin(k), "unknown function"),
        (None, "expected a number"),
        (True, "expected a number"),
        (1j, "expected a number"),
    ],
)
def test_bad_expression_names_its_cause(value, cause):
    with pytest.raises(ModelError, match=cause):
        parse(value)


def test_text_is_never_executed(tmp_path):
    marker = tmp_path / "x"
    with pytest.raises(ModelError):
        parse(f"open({str(marker)!r}, 'w')")
    assert not marker.exists()


def test_a_long_root_of_a_number_is_rounded_rather_than_expanded():
    assert float(parse("12**0.987654321")) == pytest.approx(12**0.987654321, rel=1e-15)


@st.composite
def formulas(draw, depth=4):
    atoms = ["k", "age", "a", "0", "1", "2", "0.5", "12", "99", "1e30", "0.987654321"]
    forms = [f"({{}}{sign}{{}})" for sign in [*"+-*/^", "**-"]]
    forms += ["log({})", "exp({})", "sqrt({})", "tanh({})", "atan({})", "min({},{})", "max({},{})"]
    form = draw(st.sampled_from(atoms + 2 * forms if depth else atoms))
    return form.format(*(draw(formulas(depth - 1)) for _ in range(form.count("{}"))))


@settings(max_examples=300)
@given(formulas() | st.text("k1.e+-*/^(), _[]'\\\0é", max_size=20) | st.text(max_size=10))
def test_any_text_is_refused_or_reads_back(text):
    try:
        expression = parse(text)
    except ModelError:
        return
    values = dict.fromkeys(map(str, expression.free_symbols), 1.5)
    np.testing.assert_allclose(
        evaluate(parse(as_source(expression)), **values), evaluate(expression, **values), rtol=1e-9
    )


def test_evaluation_matches_numpy():
    degrees = np.arange(5.0)
    weight = parse("log(1+k)*exp(-k/3) + max(k-2, 0)**0.5 + tanh(k) + atan(k) + min(k, 1)")
    expected = np.log1p(degrees) * np.exp(-degrees / 3) + np.sqrt(np.maximum(degrees - 2, 0))
    expected += np.tanh(degrees) + np.arctan(degrees) + np.minimum(degrees, 1)
    np.testing.assert_allclose(evaluate(weight, k=degrees), expected)


@pytest.mark.parametrize(
    "text", ["k*fitness + fitness", "(k/age)**0.5", "exp(fitness - age)*k", "k*age + k + age + 1"]
)
def test_factors_multiply_to_the_weight(text):
    parts, point = factors(parse(text)), {"k": 3, "age": 2, "fitness": 0.7}
    assert parts.degree.free_symbols <= {k}
    assert parts.age.free_symbols <= {age}
    assert parts.fitness.free_symbols <= {fitness}
    product = parts.degree * parts.age * parts.fitness
    assert evaluate(product, **point) == pytest.approx(evaluate(parse(text), **point))


@pytest.mark.parametrize(
    ("text", "count"),
    [("k + fitness", 2), ("k/age + 3", 2), ("(k + fitness)**2 / age", 3), ("k**2 - fitness**2", 2)],
)
def test_products_add_up_to_the_weight(text, count):
    found, point = products(parse(text)), {"k": 3, "age": 2, "fitness": 0.7}
    assert [factors(parts.expression).expression for parts in found] == [
        parts.expression for parts in found
    ]
    assert len(found) == count
    total = sum(evaluate(parts.expression, **point) for parts in found)
    assert total == pytest.approx(evaluate(parse(text), **point))
    with pytest.raises(Unsupported, match="does not factor"):
        factors(parse(text))


@pytest.mark.parametrize("text", ["sqrt(k + fitness)", "k**fitness", "(k + age)**99"])
def test_a_weight_that_is_no_short_sum_of_products_is_unsupported(text):
    with pytest.raises(Unsupported, match="products"):
        products(parse(text))


def test_linear_form():
    assert linear_form(parse("(k + a)/mean_k")) == (1 / mean_k, a / mean_k)
    assert linear_form(parse("min(k, 5)")) is None
    assert linear_form(parse("k*age")) is None
