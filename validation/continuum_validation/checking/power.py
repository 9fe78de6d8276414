"""What a check that passed could have seen, found by simulating faulty models."""

import math
from collections.abc import Iterable
from statistics import NormalDist

import numpy as np
from sympy import Expr, S

from continuum.model import Model
from continuum.model.expressions import K, parse
from continuum_validation.checking.comparison import Comparison
from continuum_validation.checking.judging import SCREEN_RUNS, full_runs
from continuum_validation.checking.variants import (
    is_uniform,
    reweighted,
    site_weights,
    weight_text,
    with_weight,
)

POWER = 0.9
_RIVAL_RUNS = 400
_LARGEST_SHIFT = 100.0


def rival_weight(model: Model) -> Expr:
    """Return the weight from which the data must be able to tell the model."""
    return K if is_uniform(model) else S.One


def power_against(passed: Comparison, weight: Expr, models: Iterable[Model], alpha: float) -> float:
    """Return the chance that data of this size and this weight are rejected by all `models`."""
    evidence, rival = passed.evidence, with_weight(passed.model, weight)
    glance = Comparison(evidence, rival, SCREEN_RUNS).totals
    if np.quantile(passed.scores.distances(glance), 0.05) > 2 * _usual_threshold(alpha):
        return 1.0
    totals = Comparison(evidence, rival, _RIVAL_RUNS).totals
    caught = np.ones(len(totals), bool)
    for model in models:
        # Past 10⁴ runs the threshold is extrapolated, as for a normal distribution.
        reached = max(alpha, 1e-4)
        reference = Comparison(evidence, model, 2 * full_runs(reached))
        threshold = np.quantile(reference.scores.distances(reference.totals), 1 - reached)
        threshold *= _usual_threshold(alpha) / _usual_threshold(reached)
        caught &= reference.scores.distances(totals) > threshold
        if caught.mean() < POWER:
            break
    return float(caught.mean())


def least_fault(passed: Comparison, alpha: float, starts: int) -> str | None:
    """Return about the nearest weight that is caught nine times in ten, if one is found.

    It must be caught from each of `starts` initial networks, which acts like a smaller alpha.
    """
    evidence, model = passed.evidence, passed.model
    needed = _usual_threshold(alpha / starts) + NormalDist().inv_cdf(POWER)
    sites = sum(network.sites for network in evidence.networks)
    shift = 15 * max(passed.measures.links, 1) / math.sqrt(sites)
    for _ in range(5):
        faulty = Comparison(evidence, _shifted(model, shift), SCREEN_RUNS)
        ratio = needed / max(float(passed.scores.distances(faulty.expected)), needed / 4)
        shift *= ratio
        if shift > _LARGEST_SHIFT:
            break
        if 0.8 < ratio < 1.25:
            old, new = site_weights(model)[0], site_weights(_shifted(model, shift))[0]
            return f"weight {weight_text(new)} in place of {weight_text(old)}"
    return None


def _shifted(model: Model, shift: float) -> Model:
    """Return the model with k + shift for k, or with a slope in k where it has no k."""
    amount = parse(float(f"{shift:.2g}"))
    if any(weight.has(K) for weight in site_weights(model)):
        return reweighted(model, lambda weight: weight.subs(K, K + amount))
    return reweighted(model, lambda weight: weight * (1 + amount * K))


def _usual_threshold(alpha: float) -> float:
    """Return about the distance at which data are rejected.

    The measures act like ten independent ones, with tails a little heavier than normal.
    """
    return -1.15 * NormalDist().inv_cdf(alpha / 20)
