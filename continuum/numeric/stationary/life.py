"""The life of a site, cut into stretches on which a Radau collocation follows it.

An age factor that fades as age^−α sets the ages at which its links arrive:

    α > 1   the first few steps, however large the network, and they stay discrete;
    α = 1   all scales of age alike, while τ = ln(t/s) is still 0;
    α < 1   finite τ, with the factor (1 − e^−τ)^−α. Stretches in ln τ absorb its pole at τ = 0.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from sympy import S

from continuum.model import evaluate
from continuum.numeric.grids.panels import Mesh, radau
from continuum.support.arguments import Floats
from continuum.symbolic.stationary.site import Gain, SiteRates

# By this τ every age factor has reached 1, and the older sites are below the rounding error.
OLD = 40.0
_DISCRETE_AGES = 64
_YOUNG_STRETCHES = 8


@dataclass(frozen=True, eq=False)
class Life:
    """Values by stretch and stage. Each stretch runs over the unit interval of its own variable.

    Attributes
    ----------
    steps : array by gain and age
        The age factors in the first steps of a site.
    clocks : array by gain, stretch and stage
        The age factors, times the speed of the stretch.
    tau, speed : arrays by stretch and stage
        The logarithmic age and its derivative.
    integral : matrix
        It integrates from the start of a stretch to each stage. The last stage is the end.
    """

    steps: Floats
    clocks: Floats
    tau: Floats
    speed: Floats
    integral: Floats


@lru_cache(maxsize=32)
def life(rates: SiteRates, stages: int) -> Life:
    """Return the stretches for a model whose parameters are numbers."""
    lasting = np.array(
        [gain.acts_on_old_sites == gain.runaway.negated == S.true for gain in rates.gains]
    )
    alphas = np.where(lasting, [float(gain.alpha) for gain in rates.gains], 0)
    mesh = Mesh(_edges(rates, alphas), radau(stages))
    log_tau, widths = mesh.nodes, 2 * mesh.halves
    tau = np.exp(log_tau)
    small = np.maximum(tau, 1e-30)
    bend = np.log(-np.expm1(-small) / small)
    powers = alphas[:, None, None]
    clocks = lasting[:, None, None] * widths * np.exp((1 - powers) * log_tau - powers * bend)
    steps, young = _youth(rates.gains)
    still = np.zeros((young.shape[1], stages))
    return Life(
        steps=steps,
        clocks=np.concatenate([young[..., None] + still, clocks], axis=1),
        tau=np.concatenate([still, tau]),
        speed=np.concatenate([still, widths * tau]),
        integral=mesh.rule.integral / 2,
    )


def _edges(rates: SiteRates, alphas: Floats) -> Floats:
    """Return the ends of the stretches in ln τ: even where the rates act, wider towards birth."""
    fastest = float(rates.renewal + rates.loss + rates.flat_loss + rates.mean_degree)
    first = -np.log(fastest) - 2
    count = np.log(OLD / (1 - alphas.max(initial=0))) / np.log(1.6)
    early = first + 1 - 1.6 ** np.arange(np.ceil(count), 0, -1)
    middle = np.linspace(first, np.log(4), int((np.log(4) - first) / 0.5) + 1, endpoint=False)
    return np.concatenate([early, middle, np.log(np.arange(4, OLD + 1, 2))])


def _youth(gains: tuple[Gain, ...]) -> tuple[Floats, Floats]:
    """Return the age factors in the first steps, and their sums over the stretches that follow."""
    steps, stretches = np.zeros((len(gains), 0)), np.zeros((len(gains), 0))
    if any(gain.age_factor_summable for gain in gains):
        shares = np.array([_shares_by_age(gain) for gain in gains])
        steps = shares[:, :_DISCRETE_AGES]
        later = shares.cumsum(axis=1)[:, _DISCRETE_AGES - 1 :]
        progress = later.sum(axis=0)
        marks = np.linspace(progress[0], progress[-1], _YOUNG_STRETCHES + 1)
        stretches = np.diff([np.interp(marks, progress, row) for row in later])
    marginal = [gain.alpha == 1 and not gain.age_factor_summable for gain in gains]
    if any(marginal):
        even = np.outer(marginal, np.full(_YOUNG_STRETCHES, 1 / _YOUNG_STRETCHES))
        stretches = np.append(stretches, even, axis=1)
    return steps, stretches


def _shares_by_age(gain: Gain) -> Floats:
    """Return the share of a brief age factor at each age: one by one, then in wider bins."""
    edges = np.append(np.arange(2**14), np.geomspace(2**14, 1e16, 2**14)) + 0.5
    if not gain.age_factor_summable:
        return np.zeros(len(edges))
    terms = evaluate(gain.parts.age, age=(edges[1:] + edges[:-1]) / 2) * np.diff(edges)
    terms = np.nan_to_num(terms, posinf=0)
    # The last bins fall as a geometric series.
    ratio = terms[-1] / terms[-2] if 0 < terms[-1] < terms[-2] else 0
    terms = np.append(terms, terms[-1] * ratio / (1 - ratio))
    return np.asarray(terms / (terms.sum() or 1))
