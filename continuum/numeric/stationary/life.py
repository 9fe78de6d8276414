"""The life of a site, cut into stretches on which a Radau collocation follows it.

An age factor that fades as age^−α sets the ages at which its links arrive:

    α > 1   the first few steps, however large the network, which `youth` follows;
    α = 1   all scales of age alike, while τ = ln(t/s) is still 0;
    α < 1   finite τ, with the factor (1 − e^−τ)^−α. Stretches in ln τ absorb its pole at τ = 0.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Self

import numpy as np

from continuum.numeric.grids.panels import Mesh, radau
from continuum.support.arguments import Floats
from continuum.support.errors import SolverError

if TYPE_CHECKING:
    from continuum.numeric.stationary.collocation import Jumps

# By this τ every age factor has reached 1, and the older sites are below the rounding error.
OLD = 40.0
_YOUNG_STRETCHES = 8


@dataclass(frozen=True, eq=False)
class Life:
    """The first part of a life. Each stretch runs over the unit interval of its own variable.

    Its methods return sums over the living sites of these ages: one under each gain's age factor,
    and last a plain one. With them comes what is left for the older sites.

    Attributes
    ----------
    clocks : array by stretch, gain and stage
        The age factors, and last 1, times the derivative of τ.
    tau : array by stretch and stage
        The logarithmic age.
    integral : matrix
        It integrates from the start of a stretch to each stage. The last stage is the end.
    renewal : float
        ν: the share e^−ντ of the living sites is older than τ.
    """

    clocks: Floats
    tau: Floats
    integral: Floats
    renewal: float

    @classmethod
    def of_old_sites(cls, lasting: Floats, renewal: float) -> Self:
        """Return all ages under constant factors, which one implicit step of 1/ν sums exactly."""
        return cls(lasting[None, :, None] / renewal, np.zeros((1, 1)), np.ones((1, 1)), renewal)

    @property
    def measures(self) -> Floats:
        """The weights of the stages in the sums, with the axes of the clocks."""
        shares = self.renewal * np.exp(-self.renewal * self.tau) * self.integral[-1]
        return np.asarray(self.clocks * shares[:, None])

    @property
    def older(self) -> float:
        """The share of the living sites that are past the last stretch."""
        return float(np.exp(-self.renewal * self.tau.max(initial=0)))

    def laws(self, born: Floats, jumps: "Jumps", least: float) -> tuple[Floats, Floats]:
        """Follow the shares `born[row, line, node]` of the sites, for as long as above `least`."""
        from continuum.numeric.stationary.collocation import collocated

        cohort, sums = born.copy(), np.zeros((self.clocks.shape[1], *born.shape))
        derivative = np.linalg.inv(self.integral).astype(float)
        rule = self.clocks, self.measures, derivative, tuple(derivative.sum(axis=1).tolist())
        if len(self.tau) and not collocated(cohort, jumps, *rule, least, sums):
            raise SolverError("links come and go too fast to follow with age; use lower rates")
        return sums, cohort * self.older

    def means(self, born: Floats, rates: Floats) -> tuple[Floats, Floats]:
        """Follow `born[row]` = (sites, sums of their degrees), where the rates are linear.

        `rates[gain, row]` takes that vector to the change in the degrees; last come the losses.
        """
        (rows, size), stages = born[:, 1:].shape, len(self.integral)
        sums, degrees = np.zeros((len(rates), *born.shape)), born[:, 1:]
        sums[..., 0] = np.outer(self.measures.sum(axis=(0, 2)), born[:, 0])
        # As the degrees are followed times e^−ντ, they stay bounded wherever the sums converge.
        rates = np.append(rates[:-1], rates[-1:] - self.renewal * np.eye(size + 1)[1:], axis=0)
        for clocks, tau in zip(self.clocks, self.tau, strict=True):
            slopes = np.tensordot(rates, clocks, (0, 0))[:, :, None] * self.integral[:, None]
            inflow = slopes[:, :, :, 0] @ np.exp(-self.renewal * tau) * born[:, :1, None]
            matrices = np.eye(size * stages) - slopes[:, :, :, 1:].reshape(rows, size * stages, -1)
            known = (degrees[..., None] + inflow).reshape(rows, -1, 1)
            values = np.linalg.solve(matrices, known).reshape(rows, size, stages)
            sums[..., 1:] += np.inner(self.renewal * clocks * self.integral[-1], values)
            degrees = values[..., -1]
        return sums, np.column_stack([born[:, 0] * self.older, degrees])


@lru_cache(maxsize=32)
def life(
    fading: tuple[float, ...], renewal: float, fastest: float, stages: int, until: float = OLD
) -> Life:
    """Return the stretches that start before τ = `until`; none if no gain depends on age.

    `fading` is the α of each gain, or ∞ if it is not followed, and `fastest` a typical rate.
    """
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
    by_gain = np.concatenate([young[..., None] + still, clocks], axis=1)
    clocks = np.append(by_gain, [np.vstack([still, widths * tau])], axis=0).swapaxes(0, 1)
    tau = np.vstack([still, tau])
    kept = (tau[:, 0] < until) & any(0 != alpha <= 1 for alpha in fading)
    return Life(np.ascontiguousarray(clocks[kept]), tau[kept], mesh.rule.integral / 2, renewal)


def _edges(fastest: float, alphas: Floats) -> Floats:
    """Return the ends of the stretches in ln τ: even where the rates act, wider towards birth."""
    first = -np.log(fastest) - 2
    count = np.log(OLD / (1 - alphas.max(initial=0))) / np.log(1.6)
    early = first + 1 - 1.6 ** np.arange(np.ceil(count), 0, -1)
    middle = np.linspace(first, np.log(4), int((np.log(4) - first) / 0.5) + 1, endpoint=False)
    return np.concatenate([early, middle, np.log(np.arange(4, OLD + 1, 2))])
