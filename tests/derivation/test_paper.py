"""Eqs. 1–18, typed from the paper, against the derived ones."""

import pytest
import sympy
from sympy import Derivative, Integral

from continuum import derive, models

c, m, s, s2, t, u, w = sympy.symbols("c m s sprime t u w")
xi, xi2, zeta, zeta2 = sympy.symbols("xi xiprime zeta zetaprime")
a, b, B, beta, gamma = sympy.symbols("a b B beta gamma")
k, n, N = sympy.symbols("k n N", cls=sympy.Function)

sum_k = Integral(k(u, t), (u, 0, t))
sum_k2 = Integral(k(u, t) ** 2, (u, 0, t))
growth = Derivative(k(s, t), t)
degree = Integral(n(u, s, t), (u, 0, s)) + Integral(n(s, w, t), (w, s, t))
all_links = Integral(Integral(n(s, s2, t), (s2, s, t)), (s, 0, t))
scaled_degree = Integral(N(zeta, xi), (zeta, 0, xi)) + Integral(N(xi, zeta2), (zeta2, xi, 1))
scaled_links = Integral(Integral(N(xi, xi2), (xi2, xi, 1)), (xi, 0, 1))
dilation = xi * Derivative(N(xi, xi2), xi) + xi2 * Derivative(N(xi, xi2), xi2)

DEVELOPING = [
    (1, growth, k(s, t) / sum_k + 2 * c * k(s, t) * (sum_k - k(s, t)) / (sum_k**2 - sum_k2)),
]
BOTH = [
    (1, k(t, t), 1),
    (2, growth, (1 + 2 * c) * k(s, t) / sum_k),
    (3, Derivative(Integral(k(s, t), (s, 0, t)), t) - k(t, t), 1 + 2 * c),
    (None, Integral(k(s, t), (s, 0, t)), 2 * (1 + c) * t),
    (4, growth, (1 + 2 * c) / (2 * (1 + c)) * k(s, t) / t),
    (None, k(s, t), (s / t) ** -beta),
    (5, beta, (1 + 2 * c) / (2 * (1 + c))),
    (6, beta * (gamma - 1), 1),
    (7, gamma, 2 + 1 / (1 + 2 * c)),
    (8, k(s, t), degree),
    (11, Integral(n(s, s2, s2), (s, 0, s2)), 1),
    (None, all_links, (1 + c) * t),
    (12, n(s, s2, t), N(s / t, s2 / t) / t),
    (13, N(xi, 1), scaled_degree / Integral(scaled_degree, (xi, 0, 1))),
    (15, Integral(N(xi, 1), (xi, 0, 1)), 1),
    (16, Integral(scaled_degree, (xi, 0, 1)), 2 * (1 + c)),
    (17, scaled_links, 1 + c),
    (18, N(xi, xi2), B * xi**-a * xi2**-b),
    (None, a, 1 - 1 / (2 * (1 + c))),
    (None, b, 1 - 1 / (2 * (1 + c))),
    (None, B, 1 / (2 * (1 + c))),
    (None, k(s, t), (s / t) ** -a),
]
DECAYING = [
    (10, n(s, t, t), degree / Integral(degree, (s, 0, t))),
    (10, Derivative(n(s, s2, t), t), c * n(s, s2, t) / all_links),
    (14, -(N(xi, xi2) + dilation), c * N(xi, xi2) / scaled_links),  # with the sign corrected
]


def same(first, second):
    difference = sympy.sympify(first - second)
    parts = difference.atoms(Integral, Derivative)
    return sympy.cancel(difference.xreplace({part: sympy.Dummy() for part in parts})) == 0


@pytest.mark.parametrize(
    ("preset", "number", "left", "right"),
    [
        *((models.developing, *row) for row in DEVELOPING + BOTH),
        *((models.decaying, *row) for row in BOTH + DECAYING),
    ],
)
def test_each_equation_of_the_paper_is_derived(preset, number, left, right):
    equations = [step.equation for step in derive(preset()).steps if step.number == number]
    assert any(same(found.lhs, left) and same(found.rhs, right) for found in equations)


def test_the_printed_equation_14_fails_on_the_papers_own_solution():
    exponent = 1 - 1 / (2 * (1 + c))
    solution = xi**-exponent * xi2**-exponent / (2 * (1 + c))

    def residual(left):
        value = left.subs(N(xi, xi2), solution).doit() - c * solution / (1 + c)
        return sympy.simplify(value / solution)

    (derived,) = (step for step in derive(models.decaying()).steps if step.number == 14)
    assert residual(N(xi, xi2) - dilation) == 2
    assert residual(derived.equation.lhs) == 0


def test_ranges_of_validity():
    developing, decaying = derive(models.developing()), derive(models.decaying())
    assert developing.conditions["gamma"].as_set() == sympy.Interval(0, sympy.oo)
    assert decaying.conditions["beta"].as_set() == sympy.Interval.Lopen(-1, 0)
    assert decaying.conditions["gamma"].as_set() == sympy.Interval.Lopen(-sympy.S.Half, 0)


@pytest.mark.parametrize("preset", [models.developing, models.decaying])
def test_the_number_of_links_matters_per_step(preset):
    derivation = derive(preset(m="m"))
    assert same(derivation.beta, (m + 2 * c) / (2 * (m + c)))
    constants = {step.equation.lhs: step.equation.rhs for step in derivation.steps}
    assert same(constants[a], derivation.beta)


@pytest.mark.parametrize(
    ("rate", "expected", "tail"),
    [
        ("-1/4", 4, "power law"),
        ("-499999/1000000", 500002, "power law"),
        ("-1/2", None, "stretched exponential"),
        ("-3/4", None, "exponential"),
    ],
)
def test_there_is_a_gamma_only_where_there_is_a_power_law(rate, expected, tail):
    derivation = derive(models.decaying(rate))
    assert (derivation.gamma, derivation.tail) == (expected, tail)
    assert (7 in [step.number for step in derivation.steps]) == (expected is not None)
