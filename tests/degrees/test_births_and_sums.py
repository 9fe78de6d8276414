"""The infinite network under laws of the links, sums in a weight, and rates that depend on t."""

import mpmath
import numpy as np
import pytest
import sympy
from scipy import integrate, stats

from continuum import (
    AddLinks,
    Grow,
    Model,
    RemoveLinks,
    RemoveSites,
    Rewire,
    Unsupported,
    degree_distribution,
    models,
)
from continuum.numeric.stationary import long_time
from tests.degrees.plain import stationary

TWO = {"values": [1, 4], "probabilities": [0.5, 0.5]}


@pytest.mark.parametrize(
    ("model", "gamma", "pmf"),
    [
        (models.dual(1, 3, 0.5), 3, {1: 1 / 3, 2: 1 / 12, 3: 7 / 30}),
        (models.holme_kim(0.5, 2), 3, {2: 1 / 2, 3: 1 / 5}),
        (models.additive_fitness(fitness=stats.expon(0, 2)), 5, {1: 0.6070517, 2: 0.1926307}),
    ],
)
def test_published_values(model, gamma, pmf):
    assert long_time(model).gamma == gamma
    assert degree_distribution(model).pmf(list(pmf)) == pytest.approx([*pmf.values()], abs=1e-7)


def test_exponents_in_symbols():
    m, c = sympy.symbols("m c")
    assert sympy.cancel(long_time(models.additive_fitness("m")).gamma - 1 / (2 * m)) == 3
    assert long_time(models.dual("m1", "m2")).gamma == 3
    late = long_time(Model(AddLinks("c*t/(t + tau)"), Grow(1)))
    assert sympy.cancel(late.gamma - 1 / (1 + 2 * c)) == 2
    fading = long_time(Model(Grow(1, "k*age**-c + 1")))
    assert fading.regimes == (("power law", c <= 0), ("exponential", c > 0))
    assert fading.gamma == 1 + sympy.Symbol("mu")
    falling = long_time(Model(Grow(1, "k + 1 - k*fitness/2 + c"), fitness=stats.uniform()))
    assert falling.gamma == 1 + sympy.Symbol("C")


@pytest.mark.parametrize(
    "law", [stats.zipf(2.2), stats.yulesimon(4.5), stats.betanbinom(4, 2.5, 3), stats.geom(0.02)]
)
@pytest.mark.parametrize(("weight", "cut"), [("k + 1", 0), (1, 0), ("k + 1", 0.8), ("k + 1", 0.3)])
def test_wide_laws_of_links(law, weight, cut):
    m, k = law.mean(), np.arange(6e4 if cut else 1e4)
    mean = 2 * m * (1 - cut)
    gain = m * (k + 1) / (mean + 1) if weight != 1 else m + 0 * k
    model = Model(RemoveLinks(cut * m), Grow(law, weight))
    expected = stationary(law.pmf(k), gain, 2 * cut * m * k / mean)
    degrees = np.array([0, 1, 7, 900, 3100, 3300, 4000])
    p = degree_distribution(model)
    # Where hubs shrink, the plain equation misses those that are born beyond its last degree.
    np.testing.assert_allclose(p.pmf(degrees), expected[degrees], rtol=0.03 if cut == 0.8 else 1e-7)
    assert p.pmf(k[:9001]).sum() + p.sf(9000) == pytest.approx(1, abs=1e-11)


@pytest.mark.parametrize(("cut", "beta"), [(0, 0.5), (0.8, -1.5)])
def test_a_heavy_law_outweighs_attachment(cut, beta):
    law = stats.zipf(2.2)
    model = Model(RemoveLinks(cut * law.mean()), Grow(law))
    assert long_time(model).gamma == sympy.Rational(11, 5)
    # A hub's degree is its first one times e^βτ, with an exponential τ.
    ratio = degree_distribution(model).pmf(10**12) / law.pmf(10**12)
    assert ratio == pytest.approx(1 / (1 - 1.2 * beta), rel=1e-8)
    assert long_time(Model(Grow(stats.zipf(4)))).gamma == 3


def test_a_heavy_law_counts_in_the_constants():
    law = stats.zipf(2.1)
    model = Model(Grow(law, "k + sqrt(k)"))
    p, k = degree_distribution(model), np.arange(10**5)
    far = integrate.quad(lambda x: np.exp(1.5 * x) * p.pmf(round(np.exp(x))), np.log(1e5 - 0.5), 36)
    mean_weight = 2 * law.mean() + np.sqrt(k) @ p.pmf(k) + far[0]
    assert float(long_time(model).constants["mu"]) * law.mean() == pytest.approx(mean_weight)


@pytest.mark.parametrize(
    ("model", "law"),
    [
        (Model(Grow(1.5), schedule="poisson"), stats.poisson(1.5)),
        (Model(Grow("1.5 + 1/t"), schedule="geometric"), stats.geom(0.4, -1)),
        (Model(Grow("1.5 + 1/t")), stats.randint(1, 3)),
        (Model(Grow(stats.binom(4, 0.25))), stats.binom(4, 0.25)),
        (Model(Grow(stats.nbinom(2, 0.5, 1))), stats.nbinom(2, 0.5, 1)),
        (Model(Grow(stats.logser(0.5))), stats.logser(0.5)),
        (Model(Grow(stats.zipf(3.5))), stats.zipf(3.5)),
        (Model(Grow(stats.yulesimon(4.5))), stats.yulesimon(4.5)),
    ],
)
def test_closed_forms_sum_over_the_law(model, law):
    k = np.arange(7.0)
    expected = stationary(law.pmf(k), k / 2, 0 * k)
    p, precise = degree_distribution(model), degree_distribution(model, dps=25)
    np.testing.assert_allclose(p.pmf(k), expected, atol=1e-13)
    np.testing.assert_allclose(precise.pmf(k).astype(float), expected, atol=1e-13)
    assert float(precise.sf(6)) == pytest.approx(1 - expected.sum())
    for degree in (int(law.support()[0]), 6):
        assert float(p.expr.subs("k", degree).doit()) == pytest.approx(expected[degree])


def test_many_digits_with_losses_and_a_law():
    p = degree_distribution(Model(RemoveSites(0.2), Grow(1.5, 1), schedule="poisson"), dps=30)
    with mpmath.workdps(40):
        gain, loss, born = mpmath.mpf(15) / 8, mpmath.mpf(1) / 4, mpmath.exp(-1.5) * 1.5
        change = gain * (p.pmf(0) - p.pmf(1)) + loss * (2 * p.pmf(2) - p.pmf(1))
        assert abs(change + 1.25 * (born - p.pmf(1))) < 1e-30
    with pytest.raises(Unsupported, match="as a float only"):
        degree_distribution(Model(Grow(stats.zipf(3), 1)), dps=30).pmf(2)


@pytest.mark.parametrize(
    ("weight", "function"),
    [
        ("sqrt(k) + fitness", lambda k, eta: np.sqrt(k) + eta),
        ("fitness*log(1 + k) + 2", lambda k, eta: eta * np.log1p(k) + 2),
        ("min(k, 9) + 4 - fitness", lambda k, eta: np.minimum(k, 9) + 4 - eta),
        ("(sqrt(k) + fitness)*(1 + 5/age)", lambda k, eta: np.sqrt(k) + eta),
    ],
)
def test_sums_share_one_constant(weight, function):
    model = Model(RemoveLinks(0.5), Grow(2, weight), fitness=TWO)
    k, constant = np.arange(300.0), float(long_time(model).constants["C"])
    rows = [(function(k, eta) / constant) for eta in (1, 4)]
    laws = [stationary(1.0 * (k == 2), gain, k / 3) for gain in rows]
    assert np.vecdot(rows, laws).mean() == pytest.approx(2, rel=1e-9)
    np.testing.assert_allclose(degree_distribution(model).pmf(k), np.mean(laws, 0), atol=1e-10)


def test_the_part_that_fades_least_lasts():
    assert degree_distribution(Model(Grow(1, "k/age + A"))).expr.subs("k", 3) == 1 / sympy.S(8)
    assert long_time(Model(Grow(1, "k + 5/sqrt(age)"))).gamma == 3
    slower = long_time(Model(Grow(1, "k/sqrt(age + 3) + 1/age")))
    assert float(slower.beta) == pytest.approx(0.3036718, abs=1e-7)
    with pytest.raises(Unsupported, match="sustain a condensate"):
        long_time(Model(Grow(1, "k**2/sqrt(age) + 1")))


def test_a_sum_among_the_last_few_sites():
    weight = "max(3 - age, 0) + fitness*max(5 - age, 0)"
    model = Model(Grow(1, weight), fitness={"values": [2], "probabilities": [1]})
    pmf = np.array([0, 1.0])
    for chance in np.array([10, 7, 4, 2]) / 23:
        pmf = np.convolve(pmf, [1 - chance, chance])
    np.testing.assert_allclose(degree_distribution(model).pmf(np.arange(6)), pmf, atol=1e-10)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (Model(AddLinks(1, ["k/age**3"] * 2), Grow(2, "k/age**3")), "use up the pairs"),
        (Model(Grow(1.5, "k/age**3"), schedule="even"), "follow a pattern"),
        (Model(Grow({1: 0.5, 5: 0.5}, "k/age**3"), multilinks=True), "depend on each other"),
        (Model(Rewire(0.3, "neighbour"), Grow(2, "k + fitness"), fitness=TWO), "or the fitness"),
    ],
)
def test_what_no_closure_follows_is_refused(model, cause):
    with pytest.raises(Unsupported, match=cause):
        degree_distribution(model).pmf(1)


def test_an_added_fitness_can_make_the_tail():
    model = models.additive_fitness(fitness=stats.pareto(1.5))
    assert (long_time(model).beta, long_time(model).gamma) == (sympy.S(1) / 5, sympy.S(5) / 2)
    p = degree_distribution(model)
    assert np.log10(p.pmf(10**8) / p.pmf(10**9)) == pytest.approx(2.5, abs=1e-5)
    assert long_time(models.additive_fitness(fitness=stats.pareto(0.5))).tail == "condensate"


def test_a_pole_at_the_end_of_the_fitness():
    limit = long_time(Model(Grow(1, "(1 - fitness)**-0.3"), fitness=stats.uniform()))
    assert float(limit.constants["C"]) == pytest.approx(1 / 0.7)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (models.accelerated(0.5), "grows without bound"),
        (models.accelerated(), "need not settle"),
        (models.accelerated(-0.5), "falls to zero"),
        (models.word_web(0.1), "grows without bound"),
    ],
)
def test_rates_that_do_not_settle(model, cause):
    with pytest.raises(Unsupported, match=f"no stationary form.*{cause}"):
        degree_distribution(model)
