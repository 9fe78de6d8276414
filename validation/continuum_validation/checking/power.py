"""What a check that passed could have seen, found by simulating faulty models.

The wiring is left out here: it would add little against a wrong weight, at several times the cost.
"""

import math
from statistics import NormalDist

import numpy as np
from sympy import Expr, S

from continuum.model import Model
from continuum.model.expressions import K, parse
from continuum.support.arguments import Floats
from continuum_validation.checking.comparison import Comparison
from continuum_validation.checking.invariants import possible_starts
from continuum_validation.checking.judging import SCREEN_RUNS, full_runs
from continuum_validation.checking.starts import allowed_starts, shape_of, started
from continuum_validation.checking.variants import (
    first_change,
    is_uniform,
    reweighted,
    shifted,
    weighed_degrees,
    weight_text,
    with_weight,
)

POWER = 0.9
_RIVAL_RUNS = 400
_LARGEST_SHIFT = 100.0
_LINEAR_SHIFT = 0.1  # times m: up to here, the effect of a shift is in proportion to it
_FACTORS = np.geomspace(1 / 10, 4, 100)
_SIMULATED_SITES, _LEAST_RUNS = 2 * 10**5, 2  # for the mean of a faulty model
_STEPS = 9  # from the start that passed to the one that hides a fault best


def rival_weight(model: Model) -> Expr:
    """Return the weight from which the data must be able to tell the model."""
    return K if is_uniform(model) else S.One


def power_against(passed: Comparison, weight: Expr, usual: Model, alpha: float) -> float:
    """Return the chance that data of this size and this weight fail the test that was passed.

    They may have the start that passed or the `usual` one: a long path makes up for a flat weight.
    """
    passed, evidence = passed.without_wiring, passed.evidence
    rivals = [with_weight(model, weight) for model in dict.fromkeys([passed.model, usual])]
    screens = np.vstack([_few_runs(passed, rival).totals for rival in rivals])
    if np.quantile(passed.scores.distances(screens), 0.05) > 2 * _usual_threshold(alpha):
        return 1.0
    # Past 10⁴ runs the threshold is extrapolated, as for a normal distribution.
    reached = max(alpha, 1e-4)
    reference = Comparison(evidence, passed.model, 2 * full_runs(reached), earlier=passed)
    threshold = np.quantile(reference.scores.distances(reference.totals), 1 - reached)
    threshold *= _usual_threshold(alpha) / _usual_threshold(reached)
    faulty = (
        Comparison(evidence, rival, _RIVAL_RUNS, like=passed.model).totals for rival in rivals
    )
    return min(float(np.mean(reference.scores.distances(rows) > threshold)) for rows in faulty)


def least_fault(passed: Comparison, stated: Model, alpha: float) -> str | None:
    """Return about the nearest weight that is caught nine times in ten, if one is found.

    It must be caught from every start that the `stated` model allows.
    """
    passed, model = passed.without_wiring, passed.model
    means = _means_from_other_starts(passed, stated)
    needed = _usual_threshold(alpha / len(means)) + NormalDist().inv_cdf(POWER)
    m = max(passed.measures.links, 1)
    shift, linear = 15 * m / math.sqrt(passed.evidence.sites), _LINEAR_SHIFT * m
    for _ in range(5):
        # A fault that is larger than needed stands out of the noise of a few runs.
        probe = float(f"{max(shift, min(2 * shift, linear)):.2g}")
        effect = _few_runs(passed, _shifted(model, probe)).expected - passed.expected
        scores = passed.beside(passed.expected + _FACTORS[:, None, None] * effect, means)
        missed = np.abs(scores).max(axis=2).min(axis=1) < needed
        factor = _FACTORS[missed].max(initial=_FACTORS[0])
        shift = probe * factor
        if shift > _LARGEST_SHIFT:
            break
        if (_FACTORS[0] if probe <= linear else 0.8) < factor < 1.25:
            old, new = first_change(model, _shifted(model, shift))
            return f"weight {weight_text(new)} in place of {weight_text(old)}"
    return None


def _means_from_other_starts(passed: Comparison, stated: Model) -> Floats:
    """A long path or ring passes for a flatter weight, and a large star for a steeper one."""
    shapes = ("star",) if is_uniform(stated) else ("path", "ring")
    hiding = (start for start in reversed(allowed_starts(stated)) if shape_of(start) in shapes)
    extreme = next(started(stated, possible_starts(stated, passed.evidence.networks, hiding)), None)
    if extreme is None or extreme.start == passed.model.start:
        return passed.expected[None]
    return np.linspace(passed.expected, _few_runs(passed, extreme).expected, _STEPS)


def _few_runs(passed: Comparison, model: Model) -> Comparison:
    """A fault of several standard deviations shows in the mean of a few runs."""
    runs = min(max(_SIMULATED_SITES // passed.evidence.sites, _LEAST_RUNS), SCREEN_RUNS)
    return Comparison(passed.evidence, model, runs, like=passed.model)


def _shifted(model: Model, shift: float) -> Model:
    """Return the model with k + shift for k, or with a slope in k where it has no k."""
    amount = parse(float(f"{shift:.2g}"))
    for degree in weighed_degrees(model)[:1]:
        return shifted(model, degree, amount)
    return reweighted(model, lambda weight: weight * (1 + amount * K))


def _usual_threshold(alpha: float) -> float:
    """Return about the distance at which data are rejected.

    The measures act like ten independent ones, with tails a little heavier than normal.
    """
    return -1.15 * NormalDist().inv_cdf(alpha / 20)
