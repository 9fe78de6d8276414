"""A model's simulation against its theory, at the same size and through the same estimators."""

from concurrent.futures import Executor
from typing import Any

from continuum.model import Model, require_numbers
from continuum.numeric.methods import finite_size
from continuum.support.arguments import whole_number
from continuum_validation.sampling import age_bands, simulate
from continuum_validation.validating.comparison import compare
from continuum_validation.validating.report import Exponent, Report

__all__ = ["Exponent", "Report", "validate"]


def validate(
    model: Model,
    t: float,
    *,
    runs: int = 1000,
    theory: Model | None = None,
    window: tuple[float, float] = (0.01, 1),
    k_min: int = 10,
    rng: Any = None,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Report:
    """Simulate a model, and hold β, γ, k(s) and P(k) against the theory at that size.

    Parameters
    ----------
    model : Model
        The model to simulate.
    t : int
        The number of births.
    runs : int
        The number of networks. Errors come from their spread.
    theory : Model, optional
        Another model, whose prediction is put against the simulation.
    window : pair of float
        The range of s/t over which β is fitted.
    k_min : int
        The least degree that enters the likelihood of γ.
    rng, workers, executor
        As in `simulate`.

    Returns
    -------
    Report
        Its `verdict` is "agrees", "disagrees" or "inconclusive". The last means too little data,
        or a difference that the theory's own error may explain.

    Examples
    --------
    >>> from continuum import models
    >>> report = validate(models.barabasi_albert(), 1000, rng=1)
    >>> report.verdict, report.beta.asymptotic, round(report.beta.finite, 2)
    ('agrees', 0.5, 0.51)
    """
    model = require_numbers(model)
    theory = model if theory is None else require_numbers(theory)
    runs, k_min = whole_number("runs", runs, low=1), whole_number("k_min", k_min, low=1)
    t = whole_number("t", t, low=1)
    bands = age_bands(t, window)
    prediction = finite_size(theory, t)
    ensemble = simulate(
        model, t, runs=runs, rng=rng, workers=workers, executor=executor, bands=bands
    )
    return compare(ensemble, theory, prediction, window, k_min)
