"""A panel in time for fields that relax much faster than the network grows, as under −λk.

Each site's own fields are implicit: with J the Jacobian of its slopes at fixed totals, an iterate
solves k′ − J k′ = slopes(k) − J k. Anderson mixing settles the feedback through the totals.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from continuum.numeric.grids.panels import INTEGRAL, ORDER, WEIGHTS
from continuum.numeric.mean_degree.step import CohortState, GrowingSites, PanelStep
from continuum.numeric.mean_degree.young import transport
from continuum.numeric.mixing import AndersonMixing
from continuum.support.arguments import Floats

# The rate of relaxation, per unit of ln t, from which implicit panels cost less than narrow ones.
_STIFF = 40
_MEMORY = 12
# J holds the totals, which the first iterates have wrong.
_FRESH_JACOBIANS = (1, 5, 10, 20, 35)
_CLOSE = 0.01

Solver = Callable[[Floats], Floats]


def jacobian(step: PanelStep) -> Floats:
    """Return ∂ slope/∂ field at fixed totals, with the axes (time, slope, field, kind, cohort)."""
    slopes, columns = step.cohorts.slopes(step.k), []
    for field in range(step.k.shape[1]):
        moved, shift = step.k.copy(), 1e-7 * (np.abs(step.k[:, field]) + step.floor[field])
        moved[:, field] = np.maximum(moved[:, field], 0) + shift
        shift = moved[:, field] - step.k[:, field]
        columns.append((step.cohorts.slopes(moved, frozen=True) - slopes) / shift[:, None])
    return np.stack(columns, axis=2)


def relaxes(step: PanelStep) -> bool:
    """Return whether a field relaxes several times as fast as the network grows."""
    return bool(np.diagonal(jacobian(step)[-1]).min() < -_STIFF / 10)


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

    def __init__(self, network: GrowingSites, state: CohortState, start: float, end: float) -> None:
        super().__init__(network, state, start, end)
        # By rectangle of the layer, and () for the followed cohorts: a J and its solver.
        self._solvers: dict[tuple[float, ...], tuple[Floats, Solver]] = {}

    def start_like(self, other: PanelStep) -> None:
        super().start_like(other)
        if isinstance(other, ImplicitStep) and other.new == self.new:
            self._solvers = other._solvers if other.half == self.half else {}

    def _improved(self) -> Floats:
        assert self.state.layer
        if self.iterations in _FRESH_JACOBIANS:
            self._linearised, self._scale = self._linearise(), np.abs(self.k) + self.floor
            self._mixing = AndersonMixing(_MEMORY)
        gradient, respond, stiff = self._linearised
        self.slopes = self.cohorts.slopes(self.k)
        sources = self.slopes - np.einsum("tfgkc,tgkc->tfkc", gradient, self.k)
        young = self.state.layer.advanced(
            sources[..., self.new.stop :], self.cohorts.births, self.half, stiff
        )
        k = np.concatenate([respond(self._followed(sources, young)), young], axis=-1)
        return k - self._mixing.correction(k, (k - self.k) / self._scale)

    def _linearise(self) -> tuple[Floats, Solver, dict[int, Solver]]:
        """Return J, the solver of the followed cohorts, and those of the stiff rectangles."""
        layer, gradient, stop = self.state.layer, jacobian(self), self.new.stop
        assert layer
        stiff = {}
        for panel, (low, high) in enumerate(pairwise(layer.mesh.edges.tolist())):
            nodes = slice(panel * ORDER, (panel + 1) * ORDER)
            local, shares = gradient[..., stop:][..., nodes], layer.age_shares[nodes]
            if np.abs(local * shares).max() * (high - low) < 0.1:
                local[:] = 0
            else:
                build = partial(_rectangle, low, high, self.half, shares)
                stiff[panel] = self._solver((low, high), local, build)
        return gradient, self._solver((), gradient[..., :stop], self._of_followed), stiff

    def _solver(
        self, key: tuple[float, ...], gradient: Floats, build: Callable[[Floats], Solver]
    ) -> Solver:
        """Return the solver of a part of J. An earlier J takes its place, if that is close."""
        earlier = self._solvers.get(key)
        if not (
            earlier and (np.abs(gradient - earlier[0]) <= _CLOSE * (np.abs(gradient) + 1)).all()
        ):
            earlier = self._solvers[key] = gradient.copy(), build(gradient)
        gradient[:] = earlier[0]
        return earlier[1]

    def _of_followed(self, gradient: Floats) -> Solver:
        _, fields, _, kinds, stop = gradient.shape
        integrals = np.repeat(self.half * INTEGRAL[None], stop, axis=0)
        integrals[self.new] -= self.half * INTEGRAL[:, None]
        coupling = np.einsum("cij,jfgkc->kcifjg", integrals, gradient)
        size = ORDER * fields
        responses = np.linalg.inv(np.eye(size) - coupling.reshape(kinds, stop, size, size))

        def solve(k: Floats) -> Floats:
            by_cohort = k.reshape(size, kinds, stop).transpose(1, 2, 0)
            return np.asarray(
                (responses @ by_cohort[..., None])[..., 0].transpose(2, 0, 1).reshape(k.shape)
            )

        return solve


def _rectangle(low: float, high: float, half: float, shares: Floats, gradient: Floats) -> Solver:
    """Return the solver of a rectangle of the layer, in which φ is `shares`."""
    from scipy.linalg.lapack import dgetrf, dgetrs

    transported, pull = transport(low, high, half), gradient * shares
    _, fields, _, kinds, _ = pull.shape
    nodes, own, factors = np.arange(ORDER**2), np.arange(fields), []
    for local in pull.transpose(3, 0, 4, 1, 2).reshape(kinds, -1, fields, fields):
        matrix = np.zeros((len(nodes), fields, len(nodes), fields))
        matrix[:, own, :, own] = transported
        matrix[nodes, :, nodes] -= local
        # The transpose is in the order of Fortran, which spares a copy.
        factors.append(dgetrf(matrix.reshape(len(nodes) * fields, -1).T, overwrite_a=True)[:2])

    def solve(sources: Floats) -> Floats:
        columns = zip(factors, sources.reshape(-1, kinds).T, strict=True)
        solved = [dgetrs(*factor, column, trans=1)[0] for factor, column in columns]
        return np.array(solved).T.reshape(sources.shape)

    return solve
