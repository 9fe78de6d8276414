import numpy as np
import pytest
import scipy.optimize
import scipy.special
from hypothesis import given
from hypothesis import strategies as st

from continuum_validation.sampling.jackknife import jackknife, replicates
from continuum_validation.validating.estimators import (
    band_means,
    fit_beta,
    fit_gamma,
)


@given(beta=st.floats(-3, 1), shift=st.floats(0, 10))
def test_beta_is_exact_on_a_shifted_power(beta, shift):
    births = np.geomspace(0.01, 1, 14)
    assert fit_beta(births, 3 * births**-beta - shift, shift) == pytest.approx(beta, abs=1e-6)


@pytest.mark.parametrize(("k_min", "shift"), [(1, 0), (10, 0), (10, 8), (300, -0.5)])
def test_gamma_maximises_the_likelihood(k_min, shift):
    degrees = np.random.default_rng(1).zipf(2.2, 10**5).clip(max=10**5)
    tail = degrees[degrees >= k_min] + shift

    def cost(gamma):
        return gamma * np.log(tail).mean() + np.log(scipy.special.zeta(gamma, k_min + shift))

    best = scipy.optimize.minimize_scalar(cost, bounds=(1.1, 9), options={"xatol": 1e-9}).x
    assert fit_gamma(np.bincount(degrees) * 1.0, k_min, shift) == pytest.approx(best, abs=1e-5)


def test_gamma_is_undefined_without_a_tail():
    assert np.isnan(fit_gamma(np.array([[5.0, 9, 0], [5, 0, 0]]), k_min=1)).all()


def test_a_band_runs_from_above_one_edge_up_to_the_next():
    edges, alive = np.array([0, 1, 4, 6]), np.array([1, 0, 1, 3, 1, 1])
    np.testing.assert_allclose(band_means(np.square, edges, np.ones(6)), [1, 29 / 3, 30.5])
    np.testing.assert_allclose(band_means(np.square, edges, alive), [1, 57 / 4, 30.5])


def test_the_jackknife_of_a_mean_is_its_standard_error():
    values = np.array([3, 1, 4, 1, 5, 9, 2, 6])
    value, error = jackknife(replicates(values) / replicates(np.ones_like(values)))
    assert (value, error) == pytest.approx((values.mean(), values.std(ddof=1) / np.sqrt(8)))
