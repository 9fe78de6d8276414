import math
from itertools import permutations

import pytest
import sympy

from continuum import (
    AddLinks,
    Grow,
    Model,
    RemoveLinks,
    Rewire,
    derive,
    models,
)

A, c, m, p, q, r, u = sympy.symbols("A c m p q r u")
p1, p2, p3, p4 = sympy.symbols("p1:5")
z = 1 - p - q


@pytest.mark.parametrize(
    ("model", "beta", "gamma"),
    [
        (models.barabasi_albert("m"), sympy.S.Half, 3),
        (models.attractiveness(m="m"), m / (2 * m + A), 3 + A / m),
        (models.mixed(m="m"), (1 - u) / 2, 1 + 2 / (1 - u)),
        (models.site_removal(m="m"), sympy.S.Half, (3 - r) / (1 - r)),
        (models.uniform_addition(), 1 / (2 * (1 + c)), 3 + 2 * c),
        (
            models.albert_barabasi(m="m", loser="site"),
            m / (2 * m * (1 - q) + z),
            1 + (2 * m * (1 - q) + z) / m,
        ),
        (
            models.albert_barabasi(m="m", loser="link"),
            m / (2 * m * (1 - q) + z) - q / (2 * (1 - q)),
            None,
        ),
        (models.chung_lu(m="m"), None, 2 + (p1 + p3) / (p1 + 2 * p2 - p3 - 2 * p4)),
        # Two kinds of newborn: 3 links for 2 births, a third of them by degree.
        (Model(Grow(1, "k"), Grow(2, 1)), sympy.Rational(1, 6), 7),
    ],
)
def test_published_exponents_come_out_of_the_rules(model, beta, gamma):
    derivation = derive(model)
    assert beta is None or sympy.cancel(derivation.beta - beta) == 0
    assert gamma is None or sympy.cancel(derivation.gamma - gamma) == 0


def test_uniform_attachment_has_no_gamma():
    for model in (models.callaway(), models.mixed(1)):
        assert (derive(model).beta, derive(model).gamma) == (0, None)


def test_conditions_hold_the_published_ranges():
    assert derive(models.attractiveness(m=2)).conditions["gamma"] == (A > -2)
    assert derive(models.site_removal()).conditions["gamma"].as_set() == sympy.Interval.Ropen(0, 1)


def test_the_rate_equation_counts_pairs_of_distinct_sites():
    degrees = [5, 2, 1, 1, 1]
    pairs = {(i, j): degrees[i] for i, j in permutations(range(5), 2)}
    chance = sympy.Rational(sum(w for pair, w in pairs.items() if 1 in pair), sum(pairs.values()))
    rate = derive(Model(AddLinks(1, ("k", 1)), Grow(0))).steps[0].equation.rhs
    rate = rate.replace(sympy.Integral, lambda *_: sum(degrees))
    assert rate.replace(sympy.Function("k"), lambda *_: degrees[1]).subs("t", 5) == chance


def test_sites_born_without_links_need_an_offset():
    conditions = derive(Model(AddLinks(1, ("k + A", "k + A")), Grow(0))).conditions
    assert conditions["gamma"] == (A > 0)


def test_the_exponents_end_where_rewiring_drains_the_sites():
    # β = (1 + q)/2, and no hub outgrows the network.
    model = Model(Rewire("q", "site"), Grow(1))
    assert dict(derive(model).conditions) == dict.fromkeys(("beta", "gamma"), (q >= 0) & (q < 1))
    drained = derive(model.bind(q=3))
    assert (drained.beta, drained.gamma, drained.tail) == (1, None, "condensate")


@pytest.mark.parametrize(
    ("rules", "beta"),
    [
        ([Grow(6, "(24*k + 1)**0.987654321")], 0),
        ([Grow(1, "(k + 23)**0.987654321")], 0),
        ([Grow(2, "tanh(0.123456789*k)")], 0),
        ([Grow(2, "k*exp(-0.123456789*age)")], 0),
        ([Grow(2, "k + exp(0.123456789)")], 2 / (4 + math.exp(0.123456789))),
        ([Grow(6, "k + mean_k**0.987654321")], 6 / (12 + 12**0.987654321)),
        (
            [RemoveLinks("sqrt(2)/2"), Grow(2, "k + log(2)")],
            2 / (4 - 2**0.5 + math.log(2)) - 2**0.5 / (4 - 2**0.5),
        ),
    ],
    ids=repr,
)
def test_long_decimals_and_irrational_numbers(rules, beta):
    assert float(derive(Model(*rules)).beta) == pytest.approx(beta, rel=1e-12)


def test_a_long_power_of_a_listed_fitness():
    law = {"values": [1, 24], "probabilities": [0.5, 0.5]}
    beta = derive(Model(Grow("m", "k*fitness**0.987654321"), fitness=law)).beta
    constant = 24**0.987654321 / float(beta)
    assert 1 / (constant - 1) + float(beta / (1 - beta)) == pytest.approx(2)


def test_a_minus_sign_goes_into_a_difference():
    assert str(derive(Model(AddLinks("c", ("k", 1)), Grow("m", "(1 - u)*k/mean_k + u"))).beta) == (
        "(c - m*u + m)/(2*(c + m))"
    )


def test_site_removal_changes_the_scaling_relation():
    (relation,) = (x for x in derive(models.site_removal()).steps if x.name == "scaling relation")
    assert sympy.cancel(relation.equation.rhs - 1 / (1 - r)) == 0
    assert relation.number is None


def test_a_parameter_keeps_its_name_apart_from_the_notation():
    derivation = derive(Model(RemoveLinks("a*B + xi + u"), Grow()))
    renamed = derivation.beta.subs({"a": 0, "u": 0, "xi": -c})
    assert sympy.cancel(renamed - (1 + 2 * c) / (2 * (1 + c))) == 0
    assert 18 in [step.number for step in derivation.steps]
