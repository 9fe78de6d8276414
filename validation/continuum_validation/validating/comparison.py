"""The verdict on an ensemble: is each measurement within its margin of the prediction?

    margin = the method's allowance + (a quantile of Student's t) × the standard error

The quantile keeps the chance of a false alarm, over all measurements together, below `ALPHA`.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import stdtrit

from continuum import Model, Solution
from continuum.numeric.prediction import (
    DEGREE_SHARE,
    DEGREE_SLACK,
    FIRST_SITES_SHARE,
    PMF_ERROR,
    SMALL_NETWORK,
    Doubts,
    Prediction,
)
from continuum.support.arguments import Floats, Integers
from continuum_validation.sampling.jackknife import jackknife, replicates
from continuum_validation.validating.allowances import allowance, equation_allowance, kind_of
from continuum_validation.validating.estimators import band_means, fit_beta, fit_gamma
from continuum_validation.validating.report import Exponent, Profile, Report, Test
from continuum_validation.validating.scaling import Limit, power_law_shift
from continuum_validation.verdicts import Verdict

if TYPE_CHECKING:
    from continuum_validation.sampling import Ensemble

ALPHA = 1e-3
# Below this many link ends in a band, or sites in a cell, errors are far from normal.
LEAST_COUNT = 30
_LEAST_BANDS = 3
# A simulation that could not see differences of this size confirms nothing.
_COARSEST_BETA, _COARSEST_PMF, _COARSEST_DEGREE = 0.2, 0.02, 0.25
_SINGLE_DEGREES = 10
_ROUNDING = 1e-9


def compare_model(
    ensemble: "Ensemble",
    theory: Model,
    prediction: Prediction,
    window: tuple[float, float],
    k_min: int,
) -> Report:
    """Hold an ensemble against a prediction for the same size."""
    limit, shift = Limit.of(theory, ensemble.of), power_law_shift(theory, ensemble.of) or 0.0
    counts = replicates(ensemble.batches.degree_counts)
    pmf = np.pad(prediction.pmf, (0, max(counts.shape[1] - len(prediction.pmf), 0)))

    degrees, beta = _mean_degrees(ensemble, prediction.mean_degree, limit.beta, shift, window)
    distribution = _distribution(counts, pmf)
    gamma = _gamma(counts, pmf, limit.gamma, k_min, shift)

    kind = kind_of(theory, prediction.method, ensemble.of, limit.tail)
    allowed = allowance(kind, ensemble, window, degrees.at)
    quantile = quantile_for(ensemble, 2 + len(degrees.at) + len(distribution.at))
    steepness = ((gamma.finite or 1) - 1) ** 2
    beta_test = _exponent_test("β", beta, allowed.beta, quantile)
    pmf_tests = _tests(distribution, allowed.pmf, quantile)
    degree_tests = _tests(
        degrees, allowed.degree * degrees.predicted, quantile, counts.shape[1] - 1
    )
    gamma_test = _exponent_test("γ", gamma, allowed.gamma * steepness, quantile)
    groups = [beta_test, gamma_test, degree_tests, pmf_tests]
    tests = [max(group, key=lambda test: test.margin_used) for group in groups if group]
    resolved = len(pmf_tests) > 1 and all(test.noise <= _COARSEST_PMF for test in pmf_tests)
    verdict, excuse = _verdict(tests, beta_test, resolved), None
    if verdict == "disagrees":
        excuse = _excuse(prediction.doubts, ensemble.t, degrees.at, degree_tests, pmf_tests)
    return Report(
        model=ensemble.model,
        theory=theory,
        of=ensemble.of,
        t=ensemble.t,
        runs=ensemble.runs,
        method=prediction.method,
        verdict="inconclusive" if excuse else verdict,
        excuse=excuse,
        beta=beta,
        gamma=gamma,
        shift=shift,
        tail=limit.tail,
        window=(float(window[0]), float(window[1])),
        tests=tuple(tests),
        mean_degree=degrees,
        distribution=distribution,
    )


def compare_equation(
    ensemble: "Ensemble", solution: Solution, window: tuple[float, float]
) -> Report:
    """Hold an ensemble against the solution of a rate equation, inside the window."""
    limit = Limit.of(solution.model, solution.of)
    degrees, beta = _mean_degrees(ensemble, solution.k, limit.beta, 0, window)
    allowed = equation_allowance(ensemble, window, degrees.at)
    quantile = quantile_for(ensemble, 1 + len(degrees.at))
    beta_test = _exponent_test("β", beta, allowed.beta, quantile)
    hub = ensemble.batches.degree_counts.shape[1] - 1
    degree_tests = _tests(degrees, allowed.degree * degrees.measured, quantile, hub)
    tests = [max(x, key=lambda test: test.margin_used) for x in (beta_test, degree_tests) if x]
    resolved = all(test.noise <= _COARSEST_DEGREE * test.measured for test in degree_tests)
    return Report(
        model=ensemble.model,
        theory=solution.model,
        of=ensemble.of,
        t=ensemble.t,
        runs=ensemble.runs,
        method="rate equation",
        verdict=_verdict(tests, beta_test, resolved),
        excuse=None,
        beta=beta,
        gamma=Exponent(limit.gamma, None, None, None),
        shift=0,
        tail=limit.tail,
        window=(float(window[0]), float(window[1])),
        tests=tuple(tests),
        mean_degree=degrees,
        distribution=None,
    )


def quantile_for(ensemble: "Ensemble", measurements: int) -> float:
    """Return the standard errors that so many measurements together exceed with the chance α."""
    groups = len(ensemble.batches.degree_counts)
    return float(-stdtrit(groups - 1, ALPHA / (2 * measurements)))


def _mean_degrees(
    ensemble: "Ensemble",
    theory: Callable[[Floats], Floats],
    asymptotic: float | None,
    shift: float,
    window: tuple[float, float],
) -> tuple[Profile, Exponent]:
    """Return k(s) in the bands that hold enough link ends, and β from those in the window."""
    ends, sites = replicates(ensemble.batches.band_degrees), replicates(ensemble.batches.band_sites)
    births = band_means(np.asarray, ensemble.bands, ensemble.survivors)
    predicted = band_means(theory, ensemble.bands, ensemble.survivors)
    means = ends / np.maximum(sites, 1)
    floor = max(0, -shift)
    rows = slice(None) if ensemble.runs > 1 else slice(1)  # without its one run, nothing is left
    gained = ends[0] - floor * sites[0]
    used = (gained >= LEAST_COUNT) & (means[rows] > floor).all(axis=0)
    profile = Profile(births[used], predicted[used], *jackknife(means[:, used]), sites[0, used])
    used &= (births > round(window[0] * ensemble.t)) & (predicted > floor)
    if used.sum() < _LEAST_BANDS:
        return profile, Exponent(asymptotic, None, None, None)
    finite = fit_beta(births[used], predicted[used], shift)
    measured = jackknife(fit_beta(births[used], means[rows, used], shift))
    return profile, Exponent.of(asymptotic, finite, *measured)


def _gamma(
    counts: Floats, pmf: Floats, asymptotic: float | None, k_min: int, shift: float
) -> Exponent:
    if k_min + shift <= 0 or counts[0, k_min:].sum() < LEAST_COUNT:
        return Exponent.of(asymptotic, None, None, None)
    measured = jackknife(fit_gamma(counts, k_min, shift))
    return Exponent.of(asymptotic, fit_gamma(pmf, k_min, shift), *measured)


def _distribution(counts: Floats, pmf: Floats) -> Profile:
    """Return P(k) in cells that cover every degree, each expected to hold enough sites."""
    starts = _cells(pmf * counts[0].sum())
    starts[0] = min(np.argmax(pmf > _ROUNDING), np.argmax(counts[0] > 0))
    padded = np.pad(counts, ((0, 0), (0, len(pmf) - counts.shape[1])))
    shares = np.add.reduceat(padded, starts, axis=1) / np.maximum(counts.sum(axis=1), 1)[:, None]
    widths = np.diff(starts, append=max(counts.shape[1], starts[-1] + 1))
    return Profile(
        starts.astype(float),
        np.add.reduceat(pmf, starts),
        *jackknife(shares),
        np.full(len(starts), counts[0].sum()),
        widths.astype(float),
    )


def _cells(expected: Floats) -> Integers:
    """Return the least degree of each cell: single degrees at first, then ever wider ranges."""
    below = np.concatenate([[0], np.cumsum(expected)])
    starts, degree = [0], 1
    while degree < len(expected) and below[-1] - below[degree] >= LEAST_COUNT:
        if below[degree] - below[starts[-1]] >= LEAST_COUNT:
            starts.append(degree)
        degree += 1 if degree < _SINGLE_DEGREES else degree // 4
    return np.array(starts)


def _exponent_test(name: str, exponent: Exponent, allowed: float, quantile: float) -> list[Test]:
    if exponent.finite is None or exponent.measured is None or exponent.stderr is None:
        return []
    noise = quantile * exponent.stderr + _ROUNDING
    return [Test(name, exponent.finite, exponent.measured, allowed, noise)]


def _tests(profile: Profile, allowed: Floats | float, quantile: float, hub: int = 0) -> list[Test]:
    """Return a test of each point of a profile. `hub` is the most that one site adds to a sum."""
    if not np.isfinite(quantile):
        return []
    # The error of a count grows as its root, so a low count understates the error to expect.
    understated = np.maximum(profile.predicted / np.maximum(profile.measured, _ROUNDING), 1)
    # A few runs may tie, and any number of them may miss a rare hub. Their spread shows neither.
    one_count = 1 / np.maximum(profile.sites, 1)
    noise = (
        quantile * np.maximum(profile.stderr, one_count) * np.sqrt(understated) + hub * one_count
    )
    columns = np.broadcast_arrays(profile.predicted, profile.measured, allowed, noise)
    return [Test(*row) for row in zip(profile.labels, *(x.tolist() for x in columns), strict=True)]


def _excuse(
    doubts: Doubts, t: int, births: Floats, degree_tests: list[Test], pmf_tests: list[Test]
) -> str | None:
    """Return why the theory may be at fault for a difference, or None if it cannot be.

    A theory that doubts itself still answers for each quantity that it does not refuse, as far as
    the promise of the default views goes.
    """
    scale = 3 if t < SMALL_NETWORK else 1
    shares = np.where(births <= 10, FIRST_SITES_SHARE, DEGREE_SHARE)
    promised = [(test, PMF_ERROR) for test in pmf_tests if not doubts.pmf]
    if not (doubts.mean_degree or doubts.narrow_bands):
        for test, share in zip(degree_tests, shares, strict=False):
            promised.append((test, share * test.measured + DEGREE_SLACK))
    for test, error in promised:
        if abs(test.measured - test.predicted) > test.noise + max(scale * error, test.allowance):
            return None
    return doubts.mean_degree or doubts.pmf or doubts.narrow_bands or doubts.strain


def _verdict(tests: list[Test], beta_test: list[Test], resolved: bool) -> Verdict:
    if any(test.margin_used > 1 for test in tests):
        return "disagrees"
    resolves_beta = any(
        test.margin <= _COARSEST_BETA * max(1, abs(test.predicted)) for test in beta_test
    )
    return "agrees" if resolves_beta and resolved else "inconclusive"
