"""The master equation of a site's two degrees, on a lattice of nodes (k_in, k_out).

    ∂p/∂τ = (Σ_gains clock(τ) G + L) p,     P = ν ∫ e^−ντ p dτ.

Small degrees are whole, and the gaps then widen. A site crosses a gap at its rate divided by the
width, which keeps the mean degrees exact and errs in proportion to the spacing. Arrays have the
axes (fitness, k_in, k_out). The strengths are those of `joint.weights`, and last the flat loss.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from continuum.model import K_IN, K_OUT, evaluate
from continuum.numeric.grids.degrees import degree_nodes
from continuum.numeric.grids.fitness import fitness_nodes
from continuum.numeric.grids.panels import Mask
from continuum.numeric.stationary.births import BirthDegrees
from continuum.numeric.stationary.life import Life, life
from continuum.support.arguments import Floats
from continuum.support.errors import SolverError
from continuum.symbolic.stationary.joint import JointRates
from continuum.symbolic.stationary.site import SiteRates

if TYPE_CHECKING:
    from continuum.numeric.stationary.collocation import Jumps

FIELDS = (K_IN, K_OUT)
# From fine to coarse: the whole degrees above the mean, the spacing in ln k, and the last node.
RESOLUTIONS = (
    (1024, 0.02, 1e11),
    (256, 0.05, 1e11),
    (96, 0.1, 1e11),
    (48, 0.15, 1e8),
    (24, 0.2, 1e6),
    (12, 0.3, 1e6),
)
# The work of one solution, in nodes; losses and age make each node dearer.
_MOST_WORK, _MOST_SIZE, _COST_OF_LOSSES, _COST_OF_AGE = 3e7, 2.5e6, 6, 100
_FITNESSES, _STAGES = 32, 5
# By this τ every age factor is within 1e-7 of its limit, and the older sites are solved at once.
_OLD = 17.0


@dataclass(frozen=True, eq=False)
class Lattice:
    """The nodes of both degrees. `bins` are those of a degree that may have any value."""

    joint: JointRates
    bins: Floats

    @classmethod
    def graded(cls, joint: JointRates, whole: int, spacing: float, last: float) -> Self:
        nodes = degree_nodes(whole + int(4 * joint.mean_degree(K_IN)), spacing)
        return cls(joint, nodes[nodes < last])

    @classmethod
    def ladder(cls, joint: JointRates, work: float) -> list[Self]:
        """Return the finest lattice within some work, and those of 1.5 and 2 times its spacing."""
        for whole, spacing, last in RESOLUTIONS:
            if (fine := cls.graded(joint, whole, spacing, last)).work < work:
                break
        if fine.work > _MOST_WORK or fine.size > _MOST_SIZE:
            raise SolverError(
                "the joint law of k_in and k_out is too large to follow with these rates, ages and "
                "fitnesses; use a lower mean degree or fewer fitnesses, or simulate"
            )
        return [fine, *(cls.graded(joint, whole, x * spacing, last) for x in (1.5, 2))]

    @cached_property
    def fitness(self) -> tuple[Floats, Floats]:
        return fitness_nodes(self.joint.fitness, _FITNESSES)

    @cached_property
    def nodes(self) -> tuple[Floats, ...]:
        return tuple(self._reached(self.joint.sides[field]) for field in FIELDS)

    @property
    def degrees(self) -> tuple[Floats, Floats]:
        """The two degrees, shaped to broadcast."""
        return self.nodes[0][:, None], self.nodes[1][None, :]

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self.fitness[0]), *map(len, self.nodes)

    @property
    def at_the_edge(self) -> Mask:
        """Where the sites that cannot pass the last node cause a bias."""
        return np.asarray(np.maximum(*self.degrees) > self.bins[-1] / 300)

    @property
    def size(self) -> float:
        """The memory of one solution, in nodes."""
        losses = any(side.loses for side in self.joint.sides.values())
        return float(np.prod(self.shape) * _COST_OF_LOSSES**losses)

    @property
    def work(self) -> float:
        ages = any(side.ages for side in self.joint.sides.values())
        return self.size * (_COST_OF_AGE if ages else 1)

    def flows(self, strengths: Floats, least: float) -> tuple[Floats, list[Floats], list[Floats]]:
        """Return P, the rate of each gain times P, and the rate of each degree's loss times P.

        Shares of the sites below `least` may be dropped.
        """
        gains = [x * weight for x, weight in zip(strengths[:-1], self._weights, strict=True)]
        sides = (self.joint.sides[field] for field in FIELDS)
        losses = [
            float(side.loss) * k + strengths[-1] * (k > 0) * (side.flat_loss != 0)
            for side, k in zip(sides, self.degrees, strict=True)
        ]
        jumps, (course, lasting) = self._jumps(gains, losses), joint_life(self.joint)
        sums, cohort = course.laws(np.tile(self.born.T, (self.shape[0], 1, 1)), jumps, least)
        if jumps.losses_across.any():
            sums += np.multiply.outer(lasting, _old_sites(cohort, jumps, lasting, course.renewal))
        else:
            sums += Life.of_old_sites(lasting, course.renewal).laws(cohort, jumps, least)[0]
        *aged, sites = sums.mT * self.fitness[1][:, None, None]
        return sites, list(map(np.multiply, gains, aged)), [loss * sites for loss in losses]

    def _reached(self, side: SiteRates) -> Floats:
        """Return the nodes that one degree can reach."""
        if side.gains:
            return self.bins
        born = np.flatnonzero(BirthDegrees.of(side.births).on_nodes(self.bins))
        return self.bins[: born[-1] + 1] if side.loses else self.bins[born]

    @cached_property
    def _weights(self) -> list[Floats]:
        """Each weight apart from its age factor."""
        degrees = dict(zip(map(str, FIELDS), self.degrees, strict=True))
        tables = (
            evaluate(weight, fitness=self.fitness[0][:, None, None], **degrees)
            for weight in self.joint.ageless_weights
        )
        return [np.nan_to_num(table, posinf=0).clip(0) for table in tables]

    @cached_property
    def born(self) -> Floats:
        """The share of the births at each pair of degrees."""
        born = np.zeros(self.shape[1:])
        for birth in self.joint.births:
            axis = FIELDS.index(birth.field)
            shares = BirthDegrees.of([birth]).on_nodes(self.bins)
            np.moveaxis(born, axis, 0)[:, 0] += shares[np.isin(self.bins, self.nodes[axis])]
        return born

    def _jumps(self, gains: list[Floats], losses: list[Floats]) -> "Jumps":
        """Return the jumps of these rates, on lines along k_in: rewiring takes from it alone."""
        from continuum.numeric.stationary.collocation import Jumps

        gaps = [np.diff(nodes, prepend=-np.inf, append=np.inf) for nodes in self.nodes]
        axes = np.array([FIELDS.index(field) for field, _ in self.joint.weights], np.int64)
        rising = np.zeros((len(axes), self.shape[0], *self.born.T.shape))
        for rates, gain, axis in zip(rising, gains, axes, strict=True):
            rates.mT[:] = gain / np.expand_dims(gaps[axis][1:], 1 - axis)
        return Jumps(rising, axes, *(x.ravel() / y[:-1] for x, y in zip(losses, gaps, strict=True)))


def joint_life(joint: JointRates) -> tuple[Life, Floats]:
    """Return the ages at which age matters, and the factors of the older sites; last that of P."""
    side, leaders = joint.sides[K_IN], [gains[0] for _, gains in joint.weights]
    alphas = tuple(np.inf if gain.runaway else float(gain.alpha) for gain in leaders)
    fastest = float(side.renewal + side.loss + side.mean_degree)
    lasting = np.array([*(float(bool(gain.acts_on_old_sites)) for gain in leaders), 1.0])
    return life(alphas, float(side.renewal), fastest, _STAGES, _OLD), lasting


def _old_sites(cohort: Floats, jumps: "Jumps", lasting: Floats, renewal: float) -> Floats:
    """Return P of the old sites by a sparse solve: over all ages, sweeps would settle slowly."""
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import splu

    rising = [np.tensordot(lasting[:-1] * (jumps.axes == x), jumps.gains, 1) for x in (0, 1)]
    falling, strides = (jumps.losses, jumps.losses_across[:, None]), (1, cohort.shape[-1])
    matrix: Any = diags_array(np.full(cohort.size, renewal), format="csc")
    for stride, *rates in zip(strides, rising, falling, strict=True):
        up, down = (np.broadcast_to(x, cohort.shape).ravel() for x in rates)
        diagonals: Any = [-up[:-stride], up + down, -down[stride:]]
        matrix = matrix + diags_array(diagonals, offsets=[-stride, 0, stride], format="csc")
    # Without pivoting, the rare sites keep their digits.
    factors = splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, relax=1, panel_size=1)
    return np.asarray(factors.solve(renewal * cohort.ravel())).reshape(cohort.shape)
