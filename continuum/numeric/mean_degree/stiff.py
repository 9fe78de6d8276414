"""A panel in time for fields that relax much faster than the network grows, as under −λk.

Each site's own fields are implicit: with J the Jacobian of its slopes at fixed totals, an iterate
solves k′ − J k′ = slopes(k) − J k. Anderson mixing settles the feedback through the totals.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from continuum.numeric.grids.panels import INTEGRAL, ORDER, WEIGHTS
from continuum.numeric.mean_degree.step import PanelStep
from continuum.numeric.mean_degree.young import transport
from continuum.support.arguments import Floats

# The rate of relaxation, per unit of ln t, from which implicit panels cost less than narrow ones.
_STIFF = 40
_MEMORY = 12
# J holds the totals, which the first iterates have wrong.
_FRESH_JACOBIANS = (1, 5, 10, 20, 35)


def jacobian(step: PanelStep) -> Floats:
    """Return ∂ slope/∂ field at fixed totals, with the axes (time, slope, field, kind, cohort)."""
    slopes, columns = step.cohorts.slopes(step.k), []
    for field in range(step.k.shape[1]):
        moved, shift = step.k.copy(), 1e-7 * (np.abs(step.k[:, field]) + step.floor[field])
        moved[:, field] = np.maximum(moved[:, field], 0) + shift
        shift = moved[:, field] - step.k[:, field]
        columns.append((step.cohorts.slopes(moved, frozen=True) - slopes) / shift[:, None])
    return np.stack(columns, axis=2)


def is_stiff(step: PanelStep) -> bool:
    """Return whether a field changes too fast, or a young one too much, for the plain iteration."""
    assert step.state.layer
    own = np.diagonal(jacobian(step)[-1], axis1=0, axis2=1).transpose(0, 2, 1)
    pull = own * (step.ages / step.elapsed[-1]).clip(0, 1)
    youth = np.abs(pull[..., step.new.stop :]) @ (step.state.layer.mesh.halves * WEIGHTS).ravel()
    return bool(pull.min() < -_STIFF or youth.max() > _STIFF / 3)


class ImplicitStep(PanelStep):
    """The same collocation as that of `PanelStep`, by another iteration. It needs the layer."""

    cost = 4
    _iterates: tuple[Floats, list[Floats], list[Floats]]

    def _improved(self) -> Floats:
        assert self.state.layer
        if self.iterations in _FRESH_JACOBIANS:
            self._linearised, self._iterates = (
                self._linearise(),
                (np.abs(self.k) + self.floor, [], []),
            )
        gradient, responses, stiff = self._linearised
        self.slopes = self.cohorts.slopes(self.k)
        sources = self.slopes - np.einsum("tfgkc,tgkc->tfkc", gradient, self.k)
        young = self.state.layer.advanced(
            sources[..., self.new.stop :], self.cohorts.births, self.half, stiff
        )
        followed = self._followed(sources, young)
        by_cohort = followed.reshape(-1, *followed.shape[2:]).transpose(1, 2, 0)
        followed = np.vecdot(responses, by_cohort[:, :, None]).transpose(2, 0, 1)
        k = np.concatenate([followed.reshape(*young.shape[:-1], -1), young], axis=-1)
        return self._mixed(k)

    def _linearise(self) -> tuple[Floats, Floats, dict[int, Callable[[Floats], Floats]]]:
        """Return J, the solvers of the followed cohorts, and those of the stiff rectangles."""
        layer, gradient, stop = self.state.layer, jacobian(self), self.new.stop
        assert layer
        _, fields, _, kinds, _ = gradient.shape
        integrals = np.repeat(self.half * INTEGRAL[None], stop, axis=0)
        integrals[self.new] -= self.half * INTEGRAL[:, None]
        coupling = np.einsum("cij,jfgkc->kcifjg", integrals, gradient[..., :stop])
        size = ORDER * fields
        responses = np.linalg.inv(np.eye(size) - coupling.reshape(kinds, stop, size, size))
        stiff = {}
        for panel, (low, high) in enumerate(pairwise(layer.mesh.edges)):
            nodes = slice(panel * ORDER, (panel + 1) * ORDER)
            local = gradient[..., stop:][..., nodes]
            pull = local * layer.age_shares[nodes]
            if np.abs(pull).max() * (high - low) < 0.1:
                local[:] = 0
            else:
                stiff[panel] = _rectangle(transport(low, high, self.half), pull)
        return gradient, responses, stiff

    def _mixed(self, improved: Floats) -> Floats:
        """Return the mix of the last iterates that leaves the least change."""
        scale, iterates, changes = self._iterates
        iterates[:] = [*iterates[-_MEMORY:], improved.ravel()]
        changes[:] = [*changes[-_MEMORY:], ((improved - self.k) / scale).ravel()]
        if len(iterates) < 2 or not np.isfinite(changes[-1]).all():
            return improved
        weights = np.linalg.lstsq(np.diff(changes, axis=0).T, changes[-1], rcond=1e-10)[0]
        return np.asarray(improved - (weights @ np.diff(iterates, axis=0)).reshape(improved.shape))


def _rectangle(transported: Floats, pull: Floats) -> Callable[[Floats], Floats]:
    """Return the solver of a rectangle of the layer, in which φJ is `pull`."""
    from scipy.linalg import lu_factor, lu_solve

    _, fields, _, kinds, _ = pull.shape
    nodes, factors = np.arange(ORDER**2), []
    for kind in range(kinds):
        matrix = np.kron(transported, np.eye(fields))
        local = pull[:, :, :, kind].transpose(0, 3, 1, 2).reshape(-1, fields, fields)
        matrix.reshape(len(nodes), fields, len(nodes), fields)[nodes, :, nodes] -= local
        factors.append(lu_factor(matrix, check_finite=False))

    def solve(sources: Floats) -> Floats:
        columns = sources.reshape(-1, kinds).T
        solved = [
            lu_solve(*pair, check_finite=False) for pair in zip(factors, columns, strict=True)
        ]
        return np.transpose(solved).reshape(sources.shape)

    return solve
