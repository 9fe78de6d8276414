"""The parameters at which a model's measures match the data's.

This is the method of simulated moments, by Gauss–Newton steps

    θ ← θ + W (observed − expected),     W = (Jᵀ C⁻¹ J)⁻¹ Jᵀ C⁻¹,

with the covariance C of the measures and their derivatives J taken from runs.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from continuum import ModelError
from continuum.model import Model
from continuum.support.arguments import Floats
from continuum_validation.checking.comparison import Comparison, Evidence, births_needed
from continuum_validation.checking.judging import SCREEN_RUNS
from continuum_validation.checking.scores import RESOLUTION

_MOST_STEPS = 24
_SHRINKAGE = 0.05  # of C towards its diagonal, since it comes from few runs
# Events in a run for each site or link of the data. Data that fit badly can lead the search to
# rates at which nearly all that is made is removed again, at a cost without bound.
_MOST_CHURN = 100
DECIMALS = 10
_EDGE_TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class Estimator:
    """The linear estimate of the parameters that is best near `centre`."""

    centre: Floats
    weights: Floats
    covariance: Floats
    step: Floats

    @property
    def errors(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))


@dataclass(frozen=True, eq=False)
class Family:
    """A model with free parameters, to be matched to the data."""

    evidence: Evidence
    model: Model

    def at(self, values: Floats) -> Model | None:
        """Return the model with these values, or None if it is impossible or too costly."""
        model = _bound(self.model, tuple(np.round(values, DECIMALS).tolist()))
        if model is None:
            return None
        network = self.evidence.networks[0]
        events = sum(float(getattr(rule, "rate", rule.links_made)) for rule in model.rules)
        size = (network.t or network.sites) + network.links
        return model if events * births_needed(model, network) <= _MOST_CHURN * size else None

    def compare(self, values: Floats, runs: int) -> Comparison:
        model = self.at(values)
        assert model is not None
        return Comparison(self.evidence, model, runs)

    def edge(self, origin: Floats, goal: Floats) -> Floats:
        """Return where the possible values end, on the way to an impossible goal."""
        while np.abs(goal - origin).max() > _EDGE_TOLERANCE:
            middle = (origin + goal) / 2
            origin, goal = (origin, middle) if self.at(middle) is None else (middle, goal)
        rounded = np.round(goal, 3) + 0.0  # most edges are round numbers; adding 0 clears a −0
        return rounded if np.abs(rounded - goal).max() <= _EDGE_TOLERANCE else goal

    def towards(self, origin: Floats, goal: Floats) -> Floats:
        """Return `goal`, or else possible values on the way there."""
        if self.at(goal) is not None:
            return goal
        edge = self.edge(origin, goal)
        # Right beside an edge that is itself impossible, a rate and its cost may have no bound.
        options = edge, origin + 0.75 * (edge - origin)
        return next((values for values in options if self.at(values) is not None), origin)

    def linearised(self, centre: Floats, spans: Floats, runs: int) -> Estimator:
        """Return the estimator from differences over `spans` on each side of `centre`."""
        here = self.compare(centre, runs)
        slopes = []
        for index, offset in enumerate(np.diag(spans)):
            ends = [end for end in (centre - offset, centre + offset) if self.at(end) is not None]
            ends = ends or [self.towards(centre, centre + sign * offset) for sign in (-1, 1)]
            means = [self.compare(end, runs).expected for end in ends]
            if len(ends) == 1:
                ends, means = [*ends, centre], [*means, here.expected]
            slopes.append((means[1] - means[0]) / ((ends[1] - ends[0])[index] or np.inf))
        noise = np.cov(here.totals.T)
        noise += np.diag(_SHRINKAGE * np.diag(noise) + RESOLUTION**2)
        weighted = np.linalg.solve(noise, np.transpose(slopes)).T
        # A faint prior keeps the step finite where the data say nothing of a parameter.
        prior = np.diag(1 / (10 * _scale(centre)) ** 2)
        covariance = np.linalg.inv(weighted @ np.transpose(slopes) + prior)
        weights = covariance @ weighted
        return Estimator(centre, weights, covariance, weights @ (here.observed - here.expected))

    def search(self, guess: Floats) -> tuple[Floats, Floats]:
        """Return the values that match the data best, and their rough standard errors."""
        values, spans = guess, _scale(guess) / 10
        reach, move = _scale(guess) / 2, np.zeros_like(guess)
        for _ in range(_MOST_STEPS):
            estimator = self.linearised(values, spans, SCREEN_RUNS)
            errors, step = estimator.errors, estimator.step
            reach = np.where(
                step * move < 0, np.abs(move) / 2, np.minimum(2 * reach, _scale(values))
            )
            step = step / max(1, (np.abs(step) / reach).max())
            move = self.towards(values, values + step) - values
            values = values + move
            if (np.abs(move) < errors).all() and (spans < 12 * errors).all():
                break
            spans = np.minimum(np.maximum(4 * errors, np.abs(move) / 2), _scale(values) / 2)
        return values, errors


@lru_cache(maxsize=64)
def _bound(model: Model, values: tuple[float, ...]) -> Model | None:
    try:
        return model.bind(**dict(zip(model.parameters, values, strict=True)))
    except ModelError:
        return None


def _scale(values: Floats) -> Floats:
    return np.maximum(np.abs(values), 1.0)
