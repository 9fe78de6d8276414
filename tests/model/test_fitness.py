"""A fitness law means the same to the engine, the theory and a model file."""

import pickle

import numpy as np
import pytest
from scipy import special, stats

from continuum import Grow, Model, ModelError, degree_distribution, derive
from continuum_validation import sample

SITES = 20_000


def with_law(law, weight="fitness*k"):
    return Model(Grow(1, weight), fitness=law)


@pytest.mark.parametrize(
    ("law", "values", "chances"),
    [
        (stats.bernoulli(0.5, loc=0.5), [0.5, 1.5], [0.5, 0.5]),
        (stats.binom(2, 0.5, loc=0.1), [0.1, 1.1, 2.1], [0.25, 0.5, 0.25]),
        ({"distribution": "binom", "n": 2, "p": "1/2"}, [0, 1, 2], [0.25, 0.5, 0.25]),
        (stats.rv_discrete(values=([1, 3], [0.25, 0.75]))(loc=0.25), [1.25, 3.25], [0.25, 0.75]),
        ({"values": ["0.5", 2], "probabilities": ["1/3", "2/3"]}, [0.5, 2], [1 / 3, 2 / 3]),
    ],
)
def test_the_engine_draws_the_atoms(law, values, chances):
    model = with_law(law)
    np.testing.assert_allclose(model.fitness.atoms, [values, chances])
    drawn, counts = np.unique(sample(model, SITES, rng=1).fitness, return_counts=True)
    np.testing.assert_allclose(drawn, values)
    np.testing.assert_allclose(counts / SITES, chances, atol=5 * 0.5 / np.sqrt(SITES))


def test_the_quantiles_of_a_power_tail():
    law = pickle.loads(pickle.dumps(with_law(stats.zipf(1.8, loc=2)))).fitness.distribution
    k = np.array([40, 1e3, 1e4, 1e6, 1e9, 1e30])
    shares = special.zeta(1.8, k + 1) / special.zeta(1.8)
    np.testing.assert_allclose(law.isf(shares), k + 2.5, rtol=1e-6)
    assert law.ppf([0.1, 0.6, 0.9]).tolist() == stats.zipf(1.8, loc=2).ppf([0.1, 0.6, 0.9]).tolist()


@pytest.mark.parametrize("law", [stats.zipf(1.8), stats.yulesimon(1.5), stats.geom(1e-4)])
def test_a_law_of_many_values_is_drawn_and_averaged(law):
    model, k = with_law(law), np.arange(1, 10**6)
    exact = law.pmf(k) @ (1 / k)
    values, chances = model.fitness.nodes()
    assert chances @ (1 / values) == pytest.approx(exact, abs=1e-5)
    drawn = 1 / sample(model, SITES, rng=1).fitness
    assert abs(drawn.mean() - exact) < 5 * drawn.std() / np.sqrt(SITES)


def test_the_theory_of_a_power_tail():
    # A site of fitness η keeps its one link with the chance ⟨η⟩ / (⟨η⟩ + η).
    law, k = stats.zipf(3.5), np.arange(1, 10**5)
    model = with_law(law, "fitness")
    exact = law.pmf(k) @ (law.mean() / (law.mean() + k))
    assert degree_distribution(model).pmf(1) == pytest.approx(exact, abs=1e-5)
    assert float(derive(model).gamma) == 3.5


@pytest.mark.parametrize(
    ("new", "old"),
    [
        (stats.Normal(mu=9, sigma=0.5), stats.norm(9, 0.5)),
        (2 * stats.Normal() + 30, stats.norm(30, 2)),
        (stats.Uniform(a=0.5, b=2), stats.uniform(0.5, 1.5)),
        (2 * stats.make_distribution(stats.gamma)(a=2) + 1, stats.gamma(2, 1, 2)),
    ],
)
def test_a_new_style_law_is_its_family_and_can_be_saved(tmp_path, new, old):
    with_law(new).save(tmp_path / "model.toml")
    assert Model.load(tmp_path / "model.toml") == with_law(old)


def test_a_new_style_law_of_no_family(tmp_path):
    law = stats.truncate(stats.Normal(), 0, 2)
    model, twin = pickle.loads(pickle.dumps(with_law(law))), with_law(stats.truncnorm(0, 2))
    assert stats.kstest(sample(model, SITES, rng=1).fitness, law.cdf).pvalue > 1e-4
    assert degree_distribution(model).pmf(1) == pytest.approx(degree_distribution(twin).pmf(1))
    with pytest.raises(ModelError, match="cannot hold"):
        model.save(tmp_path / "model.toml")


@pytest.mark.parametrize("law", [stats.Normal(mu=[1, 2]), stats.Normal(sigma=-1), stats.Normal])
def test_a_new_style_law_needs_its_values(law):
    with pytest.raises(ModelError, match="parameter"):
        with_law(law)
