"""The exponent γ of the last network, beside the one that a model gives at the same size."""

from dataclasses import dataclass

import numpy as np

from continuum.model import Model
from continuum.support.arguments import Floats
from continuum.support.errors import ModelError, SolverError, Unsupported
from continuum_validation.sampling import Network

_LEAST_DEGREE, _LEAST_TAIL = 10, 30
_SIMULATED_SITES, _MOST_RUNS = 10**6, 200


@dataclass(frozen=True)
class PredictedExponent:
    """γ over the degrees from `k_min` on, by the likelihood estimator of `validate`.

    `error` is what independent sites would give to `measured`, and `method` says where `predicted`
    comes from. A value that cannot be had is NaN.
    """

    predicted: float
    measured: float
    error: float
    k_min: int
    of: str
    t: int
    method: str

    def __str__(self) -> str:
        if np.isnan(self.measured):
            return "The last network has too few sites of high degree to measure an exponent."
        predicted = f"predict γ = {self.predicted:.2f} ({self.method})"
        if np.isnan(self.predicted):
            predicted = f"give no γ ({self.method})"
        return (
            f"At t = {self.t:,} and over {self.of} ≥ {self.k_min}, the fitted rules {predicted}; "
            f"the last network has γ = {self.measured:.2f} ± {self.error:.2f}."
        )


def predict(model: Model, network: Network) -> PredictedExponent:
    """Return the exponents of a model and of a network, by one estimator."""
    from continuum_validation.validating.estimators import fit_gamma

    degrees, t = network.degrees, network.t or network.sites
    k_min = int(np.clip(np.sort(degrees)[-min(_LEAST_TAIL, len(degrees))], 2, _LEAST_DEGREE))
    tail = np.count_nonzero(degrees >= k_min)
    if tail < _LEAST_TAIL:
        return PredictedExponent(np.nan, np.nan, np.nan, k_min, network.of, t, "too few sites")
    measured = float(fit_gamma(np.bincount(degrees).astype(float), k_min))
    try:
        shares, method = _degree_shares(model, t)
        predicted = float(fit_gamma(shares, k_min))
    except (ModelError, SolverError, Unsupported) as error:
        predicted, method = np.nan, str(error)
    return PredictedExponent(
        predicted, measured, (measured - 1) / tail**0.5, k_min, network.of, t, method
    )


def _degree_shares(model: Model, t: int) -> tuple[Floats, str]:
    """Return P(k,t) from the theory, or from runs where no method vouches for it."""
    from continuum import degree_distribution
    from continuum_validation.sampling import simulate

    try:
        law = degree_distribution(model, t)
        return law.pmf(np.arange(int(law.largest_degree) + 1)), law.method
    except (SolverError, Unsupported):
        runs = int(np.clip(_SIMULATED_SITES // t, 1, _MOST_RUNS))
        return simulate(model, t, runs=runs, rng=0).batches.degree_counts.sum(
            axis=0
        ) / runs, f"{runs} runs"
