"""The asymptote of the tail, against published forms and the master equation's P(k)."""

import numpy as np
import pytest
import sympy
from scipy import stats

from continuum import (
    Grow,
    Model,
    RemoveLinks,
    RemoveSites,
    Rewire,
    degree_distribution,
    derive,
    models,
)
from continuum.numeric.stationary import long_time

k, mu = sympy.symbols("k mu")
UNIFORM = stats.uniform()


def drift(form, model, degrees):
    """Return how much ln(P(k)/form) changes from one degree to another."""
    x = sympy.Dummy(positive=True)
    logarithm = sympy.expand_log(sympy.log(form.subs(k, x)), force=True)
    logs = [float(logarithm.subs(x, sympy.Float(degree, 30)).evalf(20)) for degree in degrees]
    return np.ptp(degree_distribution(model).logpmf(degrees) - logs)


@pytest.mark.parametrize("a", sympy.S("[51/100, 3/4, 99/100]"))
def test_the_stretched_exponential_of_krapivsky_and_redner(a):
    published = k**-a * sympy.exp(-mu * k ** (1 - a) / (1 - a))
    assert derive(models.nonlinear()).asymptote.subs("a", a) == published


def test_the_term_that_turns_into_a_logarithm():
    root = float(long_time(models.nonlinear(a=0.5)).constants["mu"])
    published = k ** ((root**2 - 1) / 2) * sympy.exp(-2 * root * sympy.sqrt(k))
    ratio = derive(models.nonlinear(a=0.5)).asymptote / published
    assert [float(ratio.subs(k, x)) for x in (10, 1000)] == pytest.approx([1, 1], rel=1e-7)


# The bounds allow for the terms that vanish slowly. From 10⁵ to 10⁷, a power of k that is wrong by
# 0.01 would show as 0.046, and a lost factor √ln k as 0.17.
@pytest.mark.parametrize(
    ("model", "bound"),
    [
        (models.decaying(c=-0.5), 0.01),
        (Model(Rewire(1, "site", "k + 1"), Grow(2, "k + 1")), 1e-3),
        (models.nonlinear(a=0.75), 0.02),
        (models.nonlinear(a=0.05), 0.15),
        (models.nonlinear(a=-0.5), 0.005),
        (models.aging(0.5), 1e-3),
        (models.fitness(), 0.01),
        (Model(RemoveLinks("2/3"), Grow(2, "k + 4/3")), 0.05),
        (Model(RemoveLinks(0.7), Grow(1, "k + sqrt(k)")), 0.005),
        (Model(RemoveSites(0.3), Grow(1, 1)), 1e-3),
        (Model(Rewire(0.2, "site", "sqrt(k + 1)"), Grow(1, "sqrt(k + 1)")), 0.02),
        (Model(Grow(1, "k/log(1 + k)")), 0.01),
        (models.price(1, 3), 1e-3),
        (models.additive_fitness(fitness=stats.expon()), 1e-3),
        (Model(Grow(stats.zipf(3))), 0.06),
        (Model(Grow(stats.geom(0.5), "sqrt(k)")), 0.005),
        (Model(Grow(1, "k*fitness + 1"), fitness=stats.bernoulli(0.5)), 1e-3),
        (Model(Grow(1, "min(k, 5)")), 1e-3),
        (Model(Grow(1, "tanh(k)")), 1e-3),
        (Model(Grow(1, "atan(k)")), 1e-3),
        (Model(Grow(1, "fitness*sqrt(k)"), fitness=UNIFORM), 0.02),
        (Model(Grow(1, "k*fitness*(1 - fitness)"), fitness=UNIFORM), 0.02),
        (Model(Grow(1, "k*fitness"), fitness=stats.beta(1, 1.5)), 0.05),
        (Model(Grow(1, "fitness*sqrt(k)"), fitness=stats.pareto(4)), 0.025),
    ],
    ids=repr,
)
def test_the_ratio_to_the_distribution_levels_off(model, bound):
    assert drift(derive(model).asymptote, model, [10**5, 10**7]) < bound


@pytest.mark.parametrize(
    ("family", "values"),
    [
        (models.decaying(), ["-1/4", "-1/2", "-3/4"]),
        (models.nonlinear(), [-2, 0, "9/20", 1]),
        (Model(Grow(1, "k*a**fitness"), fitness=stats.bernoulli(0.5)), ["1/2", 3]),
    ],
    ids=repr,
)
def test_each_case_of_a_family_is_the_form_of_its_members(family, values):
    for value in values:
        model = family.bind(**(point := {family.parameters[0]: sympy.S(value)}))
        general = derive(family).asymptote.subs(point).subs(long_time(model).constants)
        ratios = [float((general / derive(model).asymptote).subs(k, x)) for x in (20, 200)]
        assert ratios[0] == pytest.approx(ratios[1], rel=1e-7)


@pytest.mark.parametrize(
    "model",
    [
        models.nonlinear(a=2),
        models.aging(2),
        Model(Grow(2, "max(3 - k, 0)")),
        Model(Grow(1, "fitness"), fitness=stats.expon()),
    ],
    ids=repr,
)
def test_a_tail_beyond_the_method_has_no_form(model):
    assert derive(model).asymptote is None


def test_degrees_that_end():
    assert derive(Model(Grow(1, "max(5 - k, 0)"))).asymptote == 0
