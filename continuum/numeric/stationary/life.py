"""The life of a site, cut into stretches on which a Radau collocation follows it.

An age factor that fades as age^−α sets the ages at which its links arrive:

    α > 1   the first few steps, however large the network, which `youth` follows;
    α = 1   all scales of age alike, while τ = ln(t/s) is still 0;
    α < 1   finite τ, with the factor (1 − e^−τ)^−α. Stretches in ln τ absorb its pole at τ = 0.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from continuum.numeric.grids.panels import Mesh, radau
from continuum.support.arguments import Floats

# By this τ every age factor has reached 1, and the older sites are below the rounding error.
OLD = 40.0
_YOUNG_STRETCHES = 8


@dataclass(frozen=True, eq=False)
class Life:
    """Values by stretch and stage. Each stretch runs over the unit interval of its own variable.

    Attributes
    ----------
    clocks : array by gain, stretch and stage
        The age factors, times the speed of the stretch.
    tau, speed : arrays by stretch and stage
        The logarithmic age and its derivative.
    integral : matrix
        It integrates from the start of a stretch to each stage. The last stage is the end.
    """

    clocks: Floats
    tau: Floats
    speed: Floats
    integral: Floats


@lru_cache(maxsize=32)
def life(fading: tuple[float, ...], fastest: float, stages: int) -> Life:
    """Return the stretches for the α of each gain, ∞ if it is not followed, and a typical rate."""
    old = np.less(fading, 1)
    alphas = np.where(old, fading, 0)
    mesh = Mesh(_edges(fastest, alphas), radau(stages))
    log_tau, widths = mesh.nodes, 2 * mesh.halves
    tau = np.exp(log_tau)
    small = np.maximum(tau, 1e-30)
    bend = np.log(-np.expm1(-small) / small)
    powers = alphas[:, None, None]
    clocks = old[:, None, None] * widths * np.exp((1 - powers) * log_tau - powers * bend)
    marginal = np.equal(fading, 1)
    young = np.outer(marginal, np.ones(_YOUNG_STRETCHES * any(marginal))) / _YOUNG_STRETCHES
    still = np.zeros((young.shape[1], stages))
    return Life(
        clocks=np.concatenate([young[..., None] + still, clocks], axis=1),
        tau=np.concatenate([still, tau]),
        speed=np.concatenate([still, widths * tau]),
        integral=mesh.rule.integral / 2,
    )


def _edges(fastest: float, alphas: Floats) -> Floats:
    """Return the ends of the stretches in ln τ: even where the rates act, wider towards birth."""
    first = -np.log(fastest) - 2
    count = np.log(OLD / (1 - alphas.max(initial=0))) / np.log(1.6)
    early = first + 1 - 1.6 ** np.arange(np.ceil(count), 0, -1)
    middle = np.linspace(first, np.log(4), int((np.log(4) - first) / 0.5) + 1, endpoint=False)
    return np.concatenate([early, middle, np.log(np.arange(4, OLD + 1, 2))])
