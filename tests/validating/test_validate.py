import json

import numpy as np
import pytest

from continuum import Grow, Model, ModelError, models
from continuum_validation import validate
from continuum_validation.paper.experiments import paper_model

# c, t, and the β and γ that an independent simulator measured.
REFERENCE = [
    (-0.75, 10**3, -0.947, None),
    (-0.5, 10**3, 0.000, None),
    (-0.25, 10**3, 0.340, 3.46),
    (0, 10**4, 0.501, 2.86),
    (0.5, 10**4, 0.690, 2.38),
    (1, 10**4, 0.810, 2.19),
    (2, 10**4, 0.971, 2.01),
    (5, 10**4, 1.233, 1.79),
]


@pytest.mark.parametrize(("c", "t", "beta", "gamma"), REFERENCE)
def test_the_papers_models_agree_with_their_finite_size_theory(c, t, beta, gamma):
    report = validate(paper_model(c), t, runs=1000, rng=1)
    assert report.verdict == "agrees"
    assert report.beta.asymptotic == pytest.approx((1 + 2 * c) / (2 * (1 + c)))
    assert report.beta.finite == pytest.approx(beta, abs=0.005)
    assert report.beta.measured == pytest.approx(beta, abs=0.005 + 4 * report.beta.stderr)
    if gamma is None:
        assert report.gamma.asymptotic is None
    else:
        assert report.gamma.finite == pytest.approx(gamma, abs=0.02)
        assert report.gamma.measured == pytest.approx(gamma, abs=0.02 + 4 * report.gamma.stderr)


@pytest.mark.parametrize(
    ("model", "theory", "t"),
    [
        (models.developing(1), models.developing(0.7), 10**4),
        (models.developing(1), models.developing(1, multilinks=True), 10**4),
        (models.barabasi_albert(), models.attractiveness(0.05), 10**4),
        (models.decaying(-0.25), models.product_removal(-0.25), 10**3),
    ],
)
def test_another_models_theory_disagrees(model, theory, t):
    report = validate(model, t, runs=200, theory=theory, rng=1)
    assert (report.verdict, bool(report)) == ("disagrees", False)


def test_the_whole_distribution_counts_where_the_mean_degrees_are_alike():
    same_means = Model(Grow(1), Grow(3)), models.barabasi_albert(2)
    report = validate(same_means[0], 10**4, runs=100, theory=same_means[1], rng=1)
    failed = [test.quantity for test in report.tests if test.margin_used > 1]
    assert "β" not in failed
    assert any(quantity.startswith("P(") for quantity in failed)


@pytest.mark.parametrize(("t", "runs"), [(10**4, 1), (10**3, 2), (100, 10), (2, 1000), (3, 1000)])
def test_too_little_data_is_inconclusive(t, runs):
    report = validate(models.developing(1), t, runs=runs, rng=1)
    assert (report.verdict, bool(report)) == ("inconclusive", False)
    assert "too little data" in str(report)
    json.dumps(report.to_dict(), allow_nan=False)


def test_the_standard_error_is_the_spread_of_the_estimate():
    reports = [validate(models.barabasi_albert(), 500, runs=200, rng=seed) for seed in range(40)]
    for name in ("beta", "gamma"):
        found = [getattr(report, name) for report in reports]
        scores = [(x.measured - x.finite) / x.stderr for x in found]
        assert np.std(scores) == pytest.approx(1, abs=4 / np.sqrt(2 * len(scores)))


def test_a_shifted_power_law_is_recognised():
    report = validate(models.uniform_addition(1), 10**4, runs=200, rng=1)
    assert (report.verdict, report.shift) == ("agrees", 8)
    assert report.beta.measured == pytest.approx(0.25, abs=0.002 + 4 * report.beta.stderr)
    assert "shifted power law" in str(report)


def test_the_size_at_which_the_fit_nears_its_limit():
    # Simulations lie above Eq. 5 by 0.016 at 10⁶ sites, and by 0.008 at 10⁷.
    assert validate(models.developing(1), 1000, runs=20, rng=1).convergence.size == 1e7
    report = validate(models.developing(30), 1000, runs=20, rng=1)
    assert report.convergence.size is None
    assert "beyond the solver's reach" in str(report)


@pytest.mark.parametrize(
    "options",
    [
        {"runs": 0},
        {"runs": 1.5},
        {"k_min": 0},
        {"window": (0.5, 0.1)},
        {"window": (0, 1)},
        {"window": None},
        {"theory": "developing"},
        {"t": np.inf},
        {"t": "many"},
    ],
)
def test_bad_arguments_are_refused(options):
    with pytest.raises(ModelError):
        validate(models.barabasi_albert(), **({"t": 100} | options))


def test_hubs_too_rare_to_occur_raise_no_alarm():
    model = models.attractiveness(-0.999)
    assert all(validate(model, 1000, runs=300, rng=x).verdict != "disagrees" for x in range(20))


def test_a_few_runs_that_tie_raise_no_alarm():
    reports = [validate(models.barabasi_albert(), 1000, runs=2, rng=seed) for seed in range(20)]
    assert {report.verdict for report in reports} == {"inconclusive"}


def test_each_measurement_sees_a_small_error_in_an_approximate_theory():
    report = validate(models.developing(1), 10**4, theory=models.developing(0.94), rng=1)
    assert [test.margin_used > 1 for test in report.tests] == [True] * 4
