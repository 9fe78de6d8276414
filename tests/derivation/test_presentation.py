"""What a reader sees: the prose, the notation, the numbers of the steps, and the LaTeX."""

import itertools
import json
import re
import shutil
import subprocess

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from continuum import (
    AddLinks,
    Grow,
    Model,
    ModelError,
    RateEquation,
    RemoveLinks,
    RemoveSites,
    degree_distribution,
    derive,
    models,
)
from continuum.symbolic.derivation.printing import as_text
from continuum.symbolic.parameters.conditions import all_of

c, k, m, p, q, s, t = sympy.symbols("c k m p q s t")
GREEK = Model(AddLinks("λ", ("k + beta", "u")), Grow(1, "k + my_rate_1 + a__b"))
COUPLED = RateEquation({"x": "p*y/total(y)", "y": "q*x/total(x)"})
SHOWN = [
    *(preset() for preset in models.PRESETS.values()),
    GREEK,
    COUPLED,
    models.aging(0.5),
    Model(RemoveSites(0.1), Grow(2, "log(1+k) + 1")),
    RateEquation("k * age**-alpha / total(k * age**-alpha)"),
]


@pytest.mark.parametrize("model", SHOWN, ids=lambda model: str(model)[:60])
def test_every_derivation_reads_as_prose(model):
    derivation = derive(model)
    text = str(derivation).split("\n", 1)[1]
    assert not re.search(r"zoo|nan\b|Piecewise|Eq\(|\*|Dummy|[<>]=", text)
    assert all(len(step.reason.split()) >= 3 for step in derivation.steps)
    assert text.index("β") < text.index(derivation.steps[0].title)
    assert json.loads(json.dumps(derivation.to_dict()))["beta"] == str(derivation.beta)
    assert derivation._repr_latex_().count(r"\text") >= len(derivation.steps)


@pytest.mark.parametrize("model", SHOWN, ids=lambda model: str(model)[:60])
def test_each_symbol_is_defined_before_its_use(model):
    known, said = {*model.parameters, "k", "s", "t"}, set()
    for step in derive(model).steps:
        known.add(str(step.equation.lhs))
        said |= set(re.findall(r"[\w′⟨⟩₀-₉]+", step.reason))
        for symbol in step.equation.free_symbols:
            assert symbol.name in known or as_text(symbol) in said, step


def test_forms_are_those_of_a_physicist():
    text = str(derive(models.decaying()))
    assert all(x in text for x in ("k̄(s,t)", "γ = 2 + 1/(1+2c)", "−1 < c ≤ 0", "2(1+c)t"))


def test_gain_and_loss_stand_apart_before_they_are_merged():
    first, _, merged = derive(models.decaying(c="-1/4")).steps[:3]
    assert [term.could_extract_minus_sign() for term in first.equation.rhs.args] == [False, True]
    assert sympy.expand(first.equation.rhs - merged.equation.rhs) == 0


def test_the_papers_numbers_stand_on_its_own_equations_only():
    def numbers(model):
        return {step.number for step in derive(model).steps} - {None}

    assert numbers(models.decaying()) - numbers(models.developing()) == {10, 14}
    assert not re.search(r"Eq\. 1[04]", str(derive(models.developing())))
    for other in (models.developing(m=2), Model(AddLinks("c"), RemoveLinks("r"), Grow())):
        assert not numbers(other)
    assert "sign is corrected" in derive(models.decaying()).step(14).reason


def test_a_step_is_found_by_what_is_printed():
    d = derive(models.attractiveness())
    assert all(d.step(number) is step for number, step in enumerate(d.steps, 1))
    assert derive(models.decaying()).step("A2").name == "sum of the degrees"
    with pytest.raises(ModelError, match="no step 9; its steps are A1, 1, 2"):
        derive(models.decaying()).step(9)


@pytest.mark.parametrize(
    ("family", "point"),
    [
        (models.attractiveness(m="m"), {"A": "1/2", "m": 2}),
        (models.decaying(), {"c": "-1/4"}),
        (models.decaying(), {"c": "-1/2"}),
        (models.decaying(), {"c": "-3/4"}),
        (models.site_removal(m=2), {"r": "1/3"}),
        (models.uniform_addition(), {"c": 1}),
        (models.price(), {"A": 2}),
        (models.dual(), {"p": "1/3"}),
    ],
)
def test_the_printed_distribution_is_the_computed_one(family, point):
    values, found = {sympy.Symbol(x): sympy.S(y) for x, y in point.items()} | {k: 5}, []
    for step in derive(family).steps:
        left, right = step.equation.args
        if left.is_Symbol:
            values[left] = right.subs(values)
        elif step.name == "degree distribution" and step.condition.subs(values):
            found.append(float(sympy.lambdify([], right.subs(values).doit(), "mpmath")()))
    assert found == [pytest.approx(degree_distribution(family.bind(**point)).pmf(5), rel=1e-9)]


def test_conditions_lose_the_factors_whose_sign_is_known():
    z = 1 - p - q
    assert as_text(all_of([m > 0, m * p / z >= 0, m * q / z >= 0])) == (
        "m > 0, p ≥ 0, q ≥ 0, p + q < 1"
    )


lines = st.builds(
    lambda a, b, constant: a * p + b * q + constant, *[st.integers(-2, 2)] * 3
).filter(lambda line: len(line.free_symbols) == 2)
relations = st.builds(
    lambda first, second, power, kind: kind(first * second**power, 0),
    lines,
    lines,
    st.integers(-1, 1),
    st.sampled_from([sympy.Gt, sympy.Ge, sympy.Lt, sympy.Le]),
)


@settings(max_examples=12)
@given(st.lists(relations, min_size=1, max_size=3))
def test_simplified_conditions_hold_where_the_given_ones_do(parts):
    simplified = all_of(parts)
    for x, y in itertools.product(range(-2, 2), repeat=2):
        # No line passes through such a point.
        point = {p: x + sympy.Rational(3, 7), q: y + sympy.Rational(2, 11)}
        assert simplified.xreplace(point) == sympy.And(*parts).xreplace(point)


def test_latex_keeps_the_regimes_and_the_notes():
    assert "stretched exponential for $c = -1/2$" in derive(models.decaying()).latex().replace(
        "= - ", "= -"
    )
    condensate = derive(models.nonlinear(2))
    assert all("holds 50 per cent" in x for x in (condensate.latex(), condensate._repr_latex_()))


@pytest.mark.skipif(shutil.which("pdflatex") is None, reason="needs pdflatex")
def test_the_latex_compiles(tmp_path):
    body = "\n".join(derive(model).latex() for model in SHOWN)
    labels = re.findall(r"\\label\{(.*?)\}", body)
    assert len(labels) == len(set(labels)) == body.count(r"\begin{equation}")
    assert set(re.findall(r"\\eqref\{(.*?)\}", body)) <= set(labels)
    preamble = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    (tmp_path / "steps.tex").write_text(f"{preamble}\n{body}\\end{{document}}", encoding="ascii")
    command = ["pdflatex", "-halt-on-error", "steps.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout[-2000:]
    assert r"Overfull \hbox" not in run.stdout
