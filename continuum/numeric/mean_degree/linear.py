"""Linear weights without age or fitness, where all cohorts follow from two integrals in time.

The sum rule gives every normalisation, so Eq. 2 reads ∂k/∂t = a(t) k + b(t). With E = exp ∫ₛᵗ a
and any one solution p(t),

    k(s,t) = (k(s,s) − p(s)) E + p(t).

Eq. 1 reads ∂k/∂t = a(t) k − b(t) k², which is linear in 1/k. With p(s) = ∫ₛ b E up to the end,

    k(s,t) = k(s,s) E / (1 + k(s,s) (p(s) − E p(t))),

and a and b hold ∫k² ds, which is iterated until it reproduces itself.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from continuum.numeric.grids.panels import INTEGRAL, ORDER, WEIGHTS, Mesh, tail
from continuum.numeric.mean_degree.equations import Equations
from continuum.numeric.mean_degree.profile import SMALL_DEGREE, DegreeProfile, clock, out_of_reach
from continuum.support.arguments import Floats

_MAX_PANELS = 150
_MAX_ITERATIONS = 40


@dataclass(frozen=True, eq=False)
class LinearProfile(DegreeProfile):
    """A solution held as `integrals`: ∫a and p on the mesh."""

    integrals: Floats

    def degree(self, born: Floats, age: Floats) -> Floats:
        times = clock(np.array([born, born + age]))
        (early, late), (before, after) = self.mesh.interpolate(self.integrals, times)
        growth, first = np.exp(late - early), self._first(born)
        if self.equations.distinct:
            return np.asarray(first * growth / (1 + first * (before - growth * after)))
        return np.asarray((first - before) * growth + after)

    def weight(self, flow: int, born: Floats, age: Floats) -> Floats:
        k, mean_k = self.degree(born, age), self.equations.mean_k(born + age)
        return self.equations.flows[flow].weight.degree(k=k, mean_k=mean_k)

    def amplitude(self, born: Floats) -> Floats:
        """Return the u(s) with which Eq. 2 gives k(s,t) = u(s) exp(∫a) + p(t)."""
        early, before = self.mesh.interpolate(self.integrals, clock(born))
        return np.asarray((self._first(born) - before) * np.exp(-early))

    def _first(self, born: Floats) -> Floats:
        return np.where(born > 0, self.equations.birth_degrees.mean(), self.equations.start_degree)


Method = Callable[[Equations, Mesh, float], tuple[LinearProfile, Floats]]


def linear_method(equations: Equations) -> Method | None:
    """Return the method that solves these equations on a mesh, if one here does."""
    if not all(flow.weight.is_linear for flow in equations.flows):
        return None
    if not equations.distinct:
        return _affine
    proportional = all(flow.sign > 0 and flow.weight.degree.is_degree for flow in equations.flows)
    return _bernoulli if proportional and len(equations.birth_degrees) == 1 else None


def solve_linear(
    method: Method, equations: Equations, duration: float, rtol: float
) -> DegreeProfile:
    """Apply a method, and halve the panels that it finds too coarse until none is left."""
    mesh = Mesh.logarithmic(duration)
    while len(mesh) <= _MAX_PANELS:
        profile, errors = method(equations, mesh, rtol)
        if (fine := errors < rtol).all():
            return profile
        mesh = mesh.split(~fine)
    raise out_of_reach(rtol, f"the rates need more than {_MAX_PANELS} panels in time")


def _affine(equations: Equations, mesh: Mesh, rtol: float) -> tuple[LinearProfile, Floats]:
    elapsed = np.exp(mesh.nodes)
    mean_k, living = equations.mean_k(elapsed), equations.living(elapsed)
    slope, offset = np.zeros((2, *elapsed.shape))
    scales = np.empty((len(equations.flows), *elapsed.shape))
    totals = np.empty_like(scales)
    probes = np.array([0 * mean_k, mean_k])
    for index, flow in enumerate(equations.flows):
        at_zero, at_mean = flow.weight.degree(k=probes, mean_k=mean_k)
        totals[index] = living * at_mean
        scales[index] = flow.rate(equations.start + elapsed, mean_k) / totals[index]
        pull = flow.sign * elapsed * scales[index]
        slope += pull * (at_mean - at_zero) / mean_k
        offset += pull * at_zero
    for index, partner in equations.partners.items():
        scales[index] /= totals[partner]
    growth = mesh.integral(slope)
    particular = _bounded_solution(mesh, slope, offset, growing=growth[-1, -1] > 0)
    size = np.abs(particular).max(axis=1) + SMALL_DEGREE
    errors = np.maximum(tail(growth), tail(particular) / size)
    return LinearProfile(
        equations, mesh, scales, errors.max(), np.array([growth, particular])
    ), errors


def _bounded_solution(mesh: Mesh, slope: Floats, offset: Floats, growing: bool) -> Floats:
    """Solve p′ = slope·p + offset in the direction in which it is stable, from p = 0."""
    if not offset.any():
        return offset
    integrals = mesh.halves[:, :, None] * INTEGRAL
    sources = np.stack([np.ones_like(offset), np.vecdot(integrals, offset[:, None])], axis=-1)
    free, forced = np.linalg.solve(np.eye(ORDER) - integrals * slope[:, None], sources).T
    edges = np.zeros(len(mesh) + 1)
    if growing:
        for panel in reversed(range(len(mesh))):
            edges[panel] = (edges[panel + 1] - forced[-1, panel]) / free[-1, panel]
    else:
        for panel in range(len(mesh)):
            edges[panel + 1] = edges[panel] * free[-1, panel] + forced[-1, panel]
    return np.asarray((edges[:-1] * free + forced).T)


def _bernoulli(equations: Equations, mesh: Mesh, rtol: float) -> tuple[LinearProfile, Floats]:
    elapsed = np.exp(mesh.nodes)
    total = equations.living(elapsed) * equations.mean_k(elapsed)
    rates = np.array([flow.rate(equations.start + elapsed) for flow in equations.flows])
    paired = np.array([flow.partner is not None for flow in equations.flows])
    by_birth, by_pairs = (rates[kind].sum(axis=0) * elapsed / total for kind in (~paired, paired))
    first = np.append(equations.start_degree, np.full(elapsed.size, equations.birth_degrees[0]))
    masses = _masses(mesh, equations.start)
    overlap = 1 / equations.living(elapsed)  # ∫k² over (∫k)², as if all degrees were equal
    for _ in range(_MAX_ITERATIONS):
        pull = by_pairs / (1 - overlap)
        growth = mesh.integral(by_birth + pull)
        factor = np.exp(growth)
        remainder = mesh.remainder(pull / total * factor)
        # 1/k is a term of the birth time less a term of the present time, times a common factor.
        cohorts = np.append(1.0, factor) / first + np.append(remainder[0, 0], remainder)
        k = np.reciprocal(cohorts - remainder.reshape(-1, 1))
        sums = np.vecdot(masses, k)
        update = (np.vecdot(masses, np.square(k, out=k)) / sums**2).reshape(elapsed.shape)
        change, overlap = np.abs(update - overlap).max(), update
        if change < rtol / 10:
            break
    else:
        raise out_of_reach(rtol, "the sum over pairs of distinct sites does not settle")
    scales = rates / np.where(paired[:, None, None], total**2 * (1 - overlap), total)
    integrals = np.array([growth, remainder / factor])
    errors = np.maximum(tail(growth), first[-1] * tail(integrals[1]))
    return LinearProfile(equations, mesh, scales, max(errors.max(), change), integrals), errors


def _masses(mesh: Mesh, initial: float) -> Floats:
    """Return the weights, one row a node, that sum over the initial sites and the later ones."""
    panels = np.arange(len(mesh))
    earlier = (panels[:, None] > panels)[:, None, :, None] * WEIGHTS
    blocks = earlier + np.eye(len(mesh))[:, None, :, None] * INTEGRAL[:, None]
    later = (blocks * (mesh.halves * np.exp(mesh.nodes))).reshape(mesh.nodes.size, -1)
    return np.column_stack([np.full(len(later), initial), later])
