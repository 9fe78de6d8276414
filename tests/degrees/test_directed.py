"""The infinite directed network, against published values and a plain joint master equation."""

import mpmath
import numpy as np
import pytest
import sympy
from scipy import integrate, special, stats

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
from tests.degrees.plain import joint_stationary, marginal

BOLLOBAS = models.bollobas(0.41, 0.54, 0.05, 0.2, 0)
DEGREES = ("k_in", "k_out", "k")
SIZE = 70
k_in, k_out = np.indices((SIZE, SIZE), dtype=float)
k = k_in + k_out


def directed(*rules, **options):
    return Model(*rules, directed=True, **options)


def born_at(degree_in, degree_out):
    return 1.0 * (k_in == degree_in) * (k_out == degree_out)


def assert_marginals(model, joint, atol, names=DEGREES):
    for of in names:
        found = degree_distribution(model, of=of).pmf(np.arange(8))
        np.testing.assert_allclose(found, marginal(joint, of)[:8], rtol=0, atol=atol)


@pytest.mark.parametrize(
    ("model", "of", "gamma", "pmf"),
    [
        (models.price(1, 3), None, 2 + 1 / 3, [0.5714286, 0.1714286, 0.0791209]),
        (BOLLOBAS, "k_in", 1 + (1 + 0.2 * 0.46) / 0.95, [0.7592078, 0.1178070]),
        (BOLLOBAS, "k_out", 1 + 1 / 0.59, [0.1086957, 0.5605688]),
        (models.krapivsky_rodgers_redner("2/15", 0.75, 3.55), "k_in", 2.1, []),
        (models.krapivsky_rodgers_redner("2/15", 0.75, 3.55), "k_out", 2.7, []),
        (models.redirection(0.4), None, 3.5, [0.625, 0.1875, 0.078125]),
    ],
)
def test_published_values(model, of, gamma, pmf):
    assert float(long_time(model, of).gamma) == pytest.approx(gamma, abs=1e-12)
    p, precise = (degree_distribution(model, of=of, dps=dps) for dps in (None, 30))
    for degree, expected in enumerate(pmf):
        found = p.pmf(degree), precise.pmf(degree), p.expr.subs("k", degree)
        assert list(map(float, found)) == pytest.approx([expected] * 3, abs=1e-7)


def test_published_exponents_in_symbols():
    a, b, c, d_in, d_out = sympy.symbols("alpha beta gamma delta_in delta_out")
    p, lam, mu, r, A, m = sympy.symbols("p lam mu r A m")
    for model, of, gamma in [
        (models.price(m="m"), "k_in", 2 + A / m),
        (models.bollobas(), "k_in", 1 + (1 + d_in * (a + c)) / (a + b)),
        (models.bollobas(), "k_out", 1 + (1 + d_out * (a + c)) / (b + c)),
        (models.krapivsky_rodgers_redner(), "k_in", 2 + p * lam),
        (models.krapivsky_rodgers_redner(), "k_out", 1 + (1 + p * mu) / (1 - p)),
        (models.redirection(), "k_in", 1 + 1 / r),
    ]:
        assert sympy.cancel((long_time(model, of).gamma - gamma).subs(b, 1 - a - c)) == 0
    total = long_time(models.bollobas(), "k")
    assert total.tail == "power law"
    assert set(total.gamma.args) == {long_time(models.bollobas(), x).gamma for x in DEGREES[:2]}


def test_the_total_degree_of_bollobas():
    born = (0.41 * born_at(0, 1) + 0.05 * born_at(1, 0)) / 0.46
    joint = joint_stationary(born, [0.95 * (k_in + 0.2) / (1 + 0.2 * 0.46), 0.59 * k_out])
    p = degree_distribution(BOLLOBAS, of="k")
    np.testing.assert_allclose(p.pmf(np.arange(60)), marginal(joint, "k")[:60], rtol=1e-9)
    assert p.mean() == pytest.approx(2 / 0.46)
    # Far out the in-degree is nearly all of it.
    assert p.pmf(10**8) / degree_distribution(BOLLOBAS).pmf(10**8) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(("degree", "error"), [(0, 1e-8), (5, 1e-8), (100, 1e-6), (10**5, 3e-3)])
def test_the_in_degree_is_a_thinned_total_degree(degree, error):
    """With the weight k everywhere, two in three of a site's later links are incoming."""
    totals = degree + 1 + np.arange(degree + 200)
    total = special.beta(totals, 1 + 4 / 3) * 4 / 3
    expected = total @ stats.binom.pmf(degree, totals - 1, 2 / 3)
    model = models.developing(1, directed=True)
    assert degree_distribution(model).pmf(degree) == pytest.approx(expected, rel=error)


def test_a_degree_set_at_birth_has_closed_forms():
    model = models.dual(1, 3, 0.5, directed=True)

    def expected(n):
        return sum(m * (m + 1) / mpmath.mpf((n + m) * (n + m + 1) * (n + m + 2)) for m in (1, 3))

    p, precise = degree_distribution(model), degree_distribution(model, dps=30)
    with mpmath.workdps(35):
        for n in (0, 4, 10**6):
            assert abs(precise.pmf(n) / expected(n) - 1) < 1e-30
            assert p.pmf(n) == pytest.approx(float(expected(n)), rel=1e-6)
            assert float(p.expr.subs("k", n)) == pytest.approx(float(expected(n)))
    assert degree_distribution(model, of="k_out").pmf([1, 2, 3]) == pytest.approx([0.5, 0, 0.5])
    shifted = directed(Grow({1: 0.5, 3: 0.5}, "k_in + 2"))
    assert degree_distribution(shifted, of="k").expr.subs("k", 3) == sympy.Rational(3, 10)
    assert degree_distribution(shifted, of="k").pmf(3) == pytest.approx(0.3)


def test_an_out_degree_that_acts_as_a_fitness():
    limit = long_time(directed(Grow({1: 0.5, 3: 0.5}, "k_out*(k_in + 1)")))
    # The sum rule 1/(μ − 1) + 3/(μ − 3) = 4 is a quadratic.
    assert float(limit.gamma) == pytest.approx(1 + (10 + 28**0.5) / 12, abs=1e-9)


def test_degrees_that_feed_each_other_grow_at_the_largest_eigenvalue():
    family = directed(AddLinks("c", ("k_in + 1", "k_out + 1")), Grow(1, "k_in + 1"))
    beta = np.linalg.eigvals(np.array([[1, 2], [2, 0]]) / 4).max()
    for of in DEGREES:
        assert float(long_time(family, of).beta.subs("c", 2)) == pytest.approx(beta)
    p = degree_distribution(family.bind(c=2))
    assert np.log10(p.pmf(10**7) / p.pmf(10**8)) == pytest.approx(1 + 1 / beta, abs=3e-3)


@pytest.mark.parametrize(
    ("model", "tail", "gamma"),
    [
        (directed(AddLinks(1, (1, "k_out")), Grow(1, 1)), "stretched exponential", None),
        (directed(AddLinks(1, ("k_out", "sqrt(k_out)")), Grow(1, 1)), "power law", 5),
        (directed(Grow(stats.zipf(2.5))), "power law", 2.5),
        (directed(Grow(stats.zipf(2.5), "k_in + 3")), "power law", 2 + 3 / stats.zipf(2.5).mean()),
        (directed(Grow({1: 0.5, 3: 0.5}, "k_out")), "exponential", None),
        (models.decaying(-0.75, directed=True), "exponential", None),
        (directed(AddLinks(1), Grow(1, "k**2")), "condensate", None),
        (directed(AddLinks(1), Grow(0)), "condensate", None),
    ],
)
def test_the_in_degree_inherits_a_tail(model, tail, gamma):
    limit = long_time(model)
    assert (limit.tail, limit.gamma and float(limit.gamma)) == (tail, pytest.approx(gamma))


def test_losses_and_weights_that_are_not_linear():
    rules = [AddLinks(0.5, ("sqrt(k_in + 1)", "min(k_out, 3)")), RemoveLinks(0.4), RemoveSites(0.2)]
    model = directed(*rules, Rewire(0.3, "site", 1), Grow(2, "sqrt(k + 1)"))
    joint, root = born_at(0, 2), np.sqrt(k + 1)

    def share(weight):
        return weight / (weight * joint).sum() / 0.8

    joint = stats.poisson.pmf(k_in, 1.75) * stats.poisson.pmf(k_out, 1.75)
    for _ in range(14):
        gain = 2 * share(root) + 0.5 * share(np.minimum(k_out, 3)) + 0.3 * share(k**0)
        per_link = 0.25 + 0.4 / 0.8 / 1.75
        losses = per_link * k_in + 0.3 * share(k_in > 0), per_link * k_out
        gains = gain, 0.5 * share(np.sqrt(k_in + 1))
        joint = joint_stationary(born_at(0, 2), gains, losses, renewal=1.25)
    assert_marginals(model, joint, 1e-6, ["k_in"])


def test_age_and_fitness():
    law = {"values": [1, 2], "probabilities": [0.5, 0.5]}
    model = directed(Grow({1: 0.5, 3: 0.5}, "fitness*k*age"), fitness=law)
    constant = float(long_time(model).constants["C"])

    def pmf(tau, n):
        clock = (tau + np.expm1(-tau)) / constant
        laws = [stats.nbinom.pmf(n, m, np.exp(-eta * clock)) for m in (1, 3) for eta in (1, 2)]
        return np.exp(-tau) * np.mean(laws)

    def gained(tau):
        return np.mean(2 * np.exp(np.array([1, 2]) * (tau + np.expm1(-tau)) / constant - tau))

    assert integrate.quad(gained, 0, np.inf)[0] == pytest.approx(4, rel=1e-6)
    expected = [integrate.quad(pmf, 0, 30, (n,))[0] for n in (0, 3)]
    assert degree_distribution(model).pmf([0, 3]) == pytest.approx(expected, abs=1e-6)


def test_age_with_losses_in_both_degrees():
    weight = "(k_out + 1)*age"
    model = directed(AddLinks(0.5, (1, weight)), RemoveLinks(0.5), Grow(2, weight))
    inward, outward = np.indices((50, 12), dtype=float)
    # Links go at the rate 1/4, so the mean out-degree stays at 2 and the mean weight is 3/2.

    def change(tau, state):
        p, found = state[:600].reshape(50, 12), np.zeros((50, 12))
        gains = 2.5 * (outward + 1) * -np.expm1(-tau) / 1.5, 0.5
        for axis, (gain, degree) in enumerate(zip(gains, (inward, outward), strict=True)):
            up, down = gain * p * (degree < degree.max()), degree / 4 * p
            found += np.roll(up, 1, axis) + np.roll(down, -1, axis) - up - down
        return np.append(found, np.exp(-tau) * p)

    start = np.append((inward == 0) & (outward == 2), 0 * inward)
    joint = integrate.solve_ivp(change, (0, 18), start, rtol=1e-8, atol=1e-11).y[600:, -1]
    expected = joint.reshape(50, 12).sum(axis=1)[:8]
    np.testing.assert_allclose(degree_distribution(model).pmf(range(8)), expected, atol=1e-6)


def test_a_root_past_the_pole_of_the_means_is_not_taken():
    rules = AddLinks(0.5), Rewire(2, "link"), RemoveSites(0.8), Grow(2, "k*age")
    # Old sites grow by the matrix [[x − 6.7, x + 4.5], [0.9, −3.1]], which reaches ν = 5 at 10.08.
    limit = long_time(directed(*rules))
    (constant,) = limit.constants.values()
    assert 10 < 1 / float(constant) < 10.08
    assert limit.gamma > 2


def test_a_power_that_is_a_parameter_agrees_with_its_values():
    family = directed(AddLinks("c", ("k_in**a + 1", "k + 1")), Grow({1: "p", 3: "1 - p"}, "k + 1"))
    point = {"a": sympy.S.Half, "c": sympy.S.Half, "p": sympy.S.One / 4}
    general, bound = long_time(family, "k_out"), long_time(family.bind(**point), "k_out")
    assert all(condition.subs(point) for condition in general.given)
    # The in-degree grows at the rate 3/7, and the out-degree as its square root.
    assert general.gamma.subs(point) == bound.gamma == 1 + sympy.Rational(14, 3)


def test_refusals_name_their_cause():
    for model, cause in [
        (directed(AddLinks(1), Grow(1, "(k_in + 1)*k_out")), "one degree scales"),
        (directed(AddLinks(1), Grow(1, "k/age**2")), "last few sites"),
        (directed(Rewire(0.3, "neighbour"), Grow(1.5)), "degrees at its ends"),
        (directed(Grow(1.5, 1, redirect=0.5)), "mean degree only"),
        (directed(AddLinks(1), Grow(1, "k*fitness"), fitness=stats.beta(1, 6)), "condense"),
    ]:
        with pytest.raises(Unsupported, match=cause):
            degree_distribution(model).pmf(1)
    with pytest.raises(Unsupported, match="closed form"):
        degree_distribution(BOLLOBAS, of="k", dps=20)
