"""A model's simulation against its theory, at the same size and through the same estimators."""

from concurrent.futures import Executor
from functools import partial
from typing import Any

from continuum import integrate
from continuum.model import Model, RateEquation, require_numbers
from continuum.numeric.methods import finite_size
from continuum.support.arguments import flag, one_of, whole_number
from continuum.support.errors import ModelError, Unsupported
from continuum_validation.sampling import age_bands, simulate
from continuum_validation.validating.comparison import compare_equation, compare_model
from continuum_validation.validating.correlations import with_correlations
from continuum_validation.validating.report import Exponent, Report

__all__ = ["Exponent", "Report", "validate"]


def validate(
    model: Model,
    t: float,
    *,
    runs: int = 1000,
    theory: Model | RateEquation | None = None,
    of: str | None = None,
    window: tuple[float, float] = (0.01, 1),
    k_min: int = 10,
    correlations: bool = False,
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
    theory : Model or RateEquation, optional
        Another model, whose prediction is put against the simulation. An equation is judged by β
        and k(s) inside the window.
    of : str, optional
        The degree of a directed model, or the field of the equation that stands for the degree. By
        default a field is that of the degree's name, or else the first.
    window : pair of float
        The range of s/t over which β is fitted.
    k_min : int
        The least degree that enters the likelihood of γ.
    correlations : bool
        Whether to compare the variance of single sites, the largest degree, knn(k) and the
        assortativity too.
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
    runs, k_min = whole_number("runs", runs, low=1), whole_number("k_min", k_min, low=1)
    t = whole_number("t", t, low=1)
    bands, correlations = age_bands(t, window), flag("correlations", correlations)
    run = partial(simulate, model, t, runs=runs, rng=rng, workers=workers, executor=executor)
    if isinstance(theory, RateEquation):
        if correlations:
            raise Unsupported("a rate equation has only mean degrees; leave correlations out")
        degree, field = _paired(model, theory, of)
        solution = integrate(theory, t, of=field)
        return compare_equation(run(bands=bands, of=degree), solution, window)
    theory, of = model if theory is None else require_numbers(theory), model.degree_name(of)
    if of not in theory.degree_names:
        raise ModelError(f'the theory has no directions, so it has no {of}; use of="k"')
    prediction = finite_size(theory, t, of)
    ensemble = run(bands=bands, of=of, correlations=correlations and of == "k")
    report = compare_model(ensemble, theory, prediction, window, k_min)
    return with_correlations(report, ensemble, theory) if correlations else report


def _paired(model: Model, equation: RateEquation, of: str | None) -> tuple[str, str]:
    """Return the degree to measure, and the field that predicts it."""
    if of is not None:
        one_of("degree or field", of, [*model.degree_names, *equation.fields])
    degree = model.degree_name(of if of in model.degree_names else None)
    return degree, next(x for x in (of, degree, *equation.fields) if x in equation.fields)
