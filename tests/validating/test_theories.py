"""`validate` with a rate equation as the theory, and for directed and accelerating models."""

import pytest

from continuum import ModelError, RateEquation, models
from continuum_validation import validate

EQ_1 = RateEquation("k/total(k) + 2*k*(total(k) - k)/(total(k)**2 - total(k**2))", start=2)
EQ_2 = RateEquation("3*k/total(k)")
PRICE = RateEquation({"y": 0, "x": "3*(x + 1)/total(x + 1)"}, {"x": 0, "y": 3})


@pytest.mark.parametrize(
    ("model", "equation", "of", "verdict"),
    [
        (models.barabasi_albert(), RateEquation("k/total(k)"), None, "agrees"),
        (models.barabasi_albert(5), RateEquation("k/(2*t)", 5), None, "agrees"),
        (models.barabasi_albert(), RateEquation("0.52*k/t"), None, "disagrees"),
        (models.barabasi_albert(2), RateEquation("k/(2*t)", 2.2), None, "disagrees"),
        (models.barabasi_albert(), RateEquation(0, 0), None, "disagrees"),
        (models.developing(1, multilinks=True, loops=True), EQ_2, None, "agrees"),
        (models.developing(1, multilinks=True), EQ_1, None, "agrees"),
        # The paper's equation leaves out that hubs are linked already.
        (models.developing(1), EQ_2, None, "disagrees"),
        (models.price(1, 3), PRICE, "x", "agrees"),
        (models.price(1, 3), PRICE, "k_out", "agrees"),
        (models.price(2, 3), PRICE, "x", "disagrees"),
    ],
)
def test_an_equation_is_judged_by_the_mean_degree(model, equation, of, verdict):
    assert validate(model, 10_000, runs=300, theory=equation, of=of, rng=1).verdict == verdict


def test_the_report_on_an_equation_has_no_distribution():
    model, equation = models.barabasi_albert(), RateEquation("k/total(k)")
    report = validate(model, 1000, theory=equation, window=(0.1, 0.5), rng=1)
    assert report.beta.asymptotic == 0.5
    assert report.to_dict()["distribution"] is None
    assert "0.1 < s/t ≤ 0.5" in str(report)
    assert report.plot().get_xlabel() == "birth time $s$"
    assert validate(model, 1000, theory=equation, runs=2, rng=1).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("model", "wrong", "of"),
    [
        (models.price(1, 2), models.price(1.3, 2), None),
        (models.bollobas(0.4, 0.5, 0.1, 1, 1), models.bollobas(0.4, 0.5, 0.1, 1, 2), "k_out"),
        (models.accelerated(0.25, 1), models.accelerated(0.28, 1), None),
    ],
)
def test_later_models_agree_with_their_own_theory_alone(model, wrong, of):
    report = validate(model, 2000, runs=500, of=of, rng=1)
    assert report.verdict == "agrees"
    assert report.of in str(report)
    assert validate(model, 2000, runs=500, theory=wrong, of=of, rng=1).verdict == "disagrees"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"theory": PRICE, "of": "z"}, "unknown degree or field"),
        ({"theory": RateEquation("c*k/t")}, "c must have a value"),
        ({"theory": models.barabasi_albert(3)}, "no directions"),
    ],
)
def test_a_theory_that_does_not_fit_is_named(options, words):
    with pytest.raises(ModelError, match=words):
        validate(models.price(1, 3), 100, **options)
