"""Equations whose totals a sum rule gives, so that all cohorts follow from integrals in time.

One kind reads ∂k/∂t = a(t) k + b(t), as Eq. 2 does. With E = exp ∫ₛᵗ a and any one solution p(t),

    k(s,t) = (k(s,s) − p(s)) E + p(t).

The other reads ∂k/∂t = a(t) k − b(t) k², as Eq. 1 does, and is linear in 1/k. With p(s) = ∫ₛ b E up
to the end,

    k(s,t) = k(s,s) E / (1 + k(s,s) (p(s) − E p(t))),

and a and b hold ∫k² ds, which is iterated until it reproduces itself.

Where a solution is singular or its terms cancel, these methods leave it to the general one.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from continuum.numeric.grids.panels import INTEGRAL, ORDER, WEIGHTS, Mesh, clock, tail
from continuum.numeric.mean_degree.equations import Equations
from continuum.numeric.mean_degree.population import Population
from continuum.numeric.mean_degree.profile import LARGEST, SMALL, Profile, SiteFunction
from continuum.support.arguments import Floats

_MAX_PANELS = 200
_MAX_ITERATIONS = 40
_MOST_CANCELLED = 1e6
_ROUNDING = 1e-16
# The multiples of a field's scale at which a polynomial rate shows its coefficients.
_PROBES = np.array([0.0, 1.0, -1.0])[:, None, None]


@dataclass(frozen=True, eq=False)
class LinearProfile(Profile):
    """A solution held as `integrals`: ∫a and p on the mesh, and k(s,s) unless that is constant."""

    integrals: Floats
    birth: Floats
    initial: float

    def field(self, index: int, born: Floats, age: Floats) -> Floats:
        times = clock(np.array([born, born + age]))
        (early, late), (before, after) = self.mesh.interpolate(self.integrals, times)
        growth, first = np.exp(late - early), self._first(born)
        if self.equations.degree == 2:
            return np.asarray(first * growth / (1 + first * (before - growth * after)))
        return np.asarray((first - before) * growth + after)

    def mean(self, function: SiteFunction, born: Floats, age: Floats) -> Floats:
        return function(self.field(0, born, age), np.ones(()), born + age)

    def amplitude(self, born: Floats) -> Floats:
        """Return the u(s) with which a linear equation gives k(s,t) = u(s) exp(∫a) + p(t)."""
        early, before = self.mesh.interpolate(self.integrals, clock(born))
        return np.asarray((self._first(born) - before) * np.exp(-early))

    def _first(self, born: Floats) -> Floats:
        birth = self.mesh.interpolate(self.birth, clock(born)) if self.birth.ndim else self.birth
        return np.where(born > 0, birth, self.initial)


def solve_linear(
    equations: Equations, population: Population, mesh: Mesh, rtol: float
) -> LinearProfile | None:
    """Return the solution, with the panels halved that are too coarse; or None."""
    if equations.sum_rule is None:
        return None
    method = None
    while len(mesh) <= _MAX_PANELS:
        method = LinearMethod(equations, population, mesh, method)
        found = method.solve(rtol)
        if found is None or not np.isfinite(errors := found[1]).all():
            return None
        if (fine := errors < rtol).all():
            return found[0]
        mesh = mesh.split(~fine)
    return None


class LinearMethod:
    """Both methods on one mesh. They start from the mean of the field, by the sum rule."""

    def __init__(
        self, equations: Equations, population: Population, mesh: Mesh, coarser: Self | None = None
    ) -> None:
        assert equations.sum_rule is not None
        self.equations, self.population, self.mesh = equations, population, mesh
        self.elapsed = np.exp(mesh.nodes)
        self.living = population.living(self.elapsed)
        self.initial = float(equations.equation.initial[0])
        inputs = equations.inputs(self.elapsed, self.living)
        slope, offset = (f(**inputs) * self.elapsed / self.living for f in equations.sum_rule)
        self.mean = _solution(mesh, slope, offset, first=self.initial)
        self.run = equations.program.given(inputs)
        self.excess = np.zeros_like(self.elapsed)  # ⟨k²⟩/⟨k⟩² − 1
        if coarser and coarser.excess.any():
            self.excess = np.expm1(coarser.mesh.interpolate(np.log1p(coarser.excess), mesh.nodes))

    def solve(self, rtol: float) -> tuple[LinearProfile, Floats] | None:
        """Return the solution and the error of each panel."""
        if not (self.mean >= 0).all():
            return None
        found = self._bernoulli(rtol) if self.equations.degree == 2 else self._affine()
        if found is None:
            return None
        integrals, errors, birth, observed = found
        # Both times of a young site are rounded, and with them the difference of ∫a.
        steepest = np.max(np.ptp(integrals[0], axis=1) / self.mesh.halves[:, 0])
        if steepest * _ROUNDING * np.abs(self.mesh.edges[-1]) > rtol:
            return None
        errors = np.maximum(errors, tail(integrals[0]))
        for values in (self.mean, birth + 0 * self.mean):
            floor = SMALL * min(1, values.max()) if values[0, 0] < 1e-9 * values.max() else 0
            errors = np.maximum(errors, tail(values) / (values.min(axis=1) + floor + 1e-300))
        profile = LinearProfile(
            self.equations, self.mesh, observed, errors.max(), integrals, birth, self.initial
        )
        return profile, errors

    def _coefficients(self, spread: Floats | float) -> tuple[Floats, Floats, Floats]:
        """Return the terms of degree 0, 1 and 2 in ∂k/∂ln(t − t₀), k(s,s) and the observed values.

        Two sites, a standard deviation `spread` above and below the mean, have the right totals.
        """
        scale = (self.mean + 1) * self.living
        k = np.concatenate([_PROBES * scale, [self.mean - spread, self.mean + spread]])

        def integral(_: int, values: Floats) -> Floats:
            mean = (values[-1] + values[-2]) / 2 if np.ndim(values) == 3 else values
            return np.asarray(self.living * mean)

        (rate,), (birth,), observed, _ = self.equations.split(self.run([k], integral))
        zero, above, below = (rate * self.elapsed + 0 * k)[:3]
        terms = [zero, (above - below) / (2 * scale), ((above + below) / 2 - zero) / scale**2]
        seen = np.reshape([value + 0 * scale for value in observed], (-1, *scale.shape))
        return np.array(terms), np.asarray(birth), seen

    def _affine(self) -> tuple[Floats, Floats, Floats, Floats] | None:
        (offset, slope, _), birth, observed = self._coefficients(0.0)
        growth = self.mesh.integral(slope)
        # Anchored where the source weighs least against the growth, p stays as small as k.
        source = (np.log(np.abs(offset) + 1e-300) - growth)[self.elapsed >= self.elapsed.max() / 9]
        particular = _solution(self.mesh, slope, offset, 0.0 if source[-1] >= source[0] else None)
        size = np.abs(particular).max(axis=1)
        scale = (birth + 0 * slope).min(axis=1) + np.minimum(size, 1)
        scale += SMALL * min(1, self.mean.max()) + 1e-300
        if (size > _MOST_CANCELLED * scale).any() or growth.max() > np.log(LARGEST):
            return None
        if (offset < 0).any() or (birth < 0).any():
            amplitudes = ((birth - particular) * np.exp(-growth)).ravel()
            lowest = np.minimum(np.minimum.accumulate(amplitudes), self.initial - particular[0, 0])
            if not (lowest * np.exp(growth.ravel()) + particular.ravel() > -1e-12).all():
                return None
        return np.array([growth, particular]), tail(particular) / scale, birth, observed

    def _bernoulli(self, rtol: float) -> tuple[Floats, Floats, Floats, Floats] | None:
        mesh, elapsed = self.mesh, self.elapsed
        born = np.append(0, elapsed)
        masses = _masses(mesh, self.equations.start)
        masses *= self.population.survival(born, elapsed.reshape(-1, 1))
        before = np.zeros_like(elapsed)
        for _ in range(_MAX_ITERATIONS):
            terms, birth, observed = self._coefficients(self.mean * np.sqrt(np.abs(self.excess)))
            if terms[0].any() or (terms[2] * self.mean > 1e-12).any() or (birth <= 0).any():
                return None
            growth = mesh.integral(terms[1])
            factor = np.exp(growth)
            remainder = mesh.remainder(-terms[2] * factor)
            # 1/k is a term of the birth time less a term of the present time, times a common one.
            cohorts = np.append(1 / self.initial + remainder[0, 0], factor / birth + remainder)
            k = np.reciprocal(cohorts - remainder.reshape(-1, 1))
            outcome = growth + np.log(k[:, 0]).reshape(elapsed.shape)  # ln k of the first sites
            change, before = np.abs(outcome - before).max(), outcome
            sums = np.vecdot(masses, k).reshape(elapsed.shape)
            if change < rtol / 10:
                integrals = np.array([growth, remainder / factor])
                missed = np.abs(sums * factor / (self.living * self.mean) - 1)[:, -1]
                errors = (birth + 0 * growth).max(axis=1) * tail(integrals[1])
                return integrals, np.maximum(errors, missed), birth, observed
            squares = np.vecdot(masses, np.square(k, out=k)).reshape(elapsed.shape)
            self.excess = np.maximum(squares / sums**2 * self.living - 1, 0)
        return None


def _solution(mesh: Mesh, slope: Floats, offset: Floats, first: float | None) -> Floats:
    """Solve p′ = slope·p + offset from its `first` value, or else backwards from 0."""
    if not first and not offset.any():
        return offset
    integrals = mesh.halves[:, :, None] * INTEGRAL
    sources = np.stack([np.ones_like(offset), np.vecdot(integrals, offset[:, None])], axis=-1)
    free, forced = np.linalg.solve(np.eye(ORDER) - integrals * slope[:, None], sources).T
    edges = np.zeros(len(mesh) + 1)
    if first is None:
        for panel in reversed(range(len(mesh))):
            edges[panel] = (edges[panel + 1] - forced[-1, panel]) / free[-1, panel]
    else:
        edges[0] = first
        for panel in range(len(mesh)):
            edges[panel + 1] = edges[panel] * free[-1, panel] + forced[-1, panel]
    return np.asarray((edges[:-1] * free + forced).T)


def _masses(mesh: Mesh, initial: float) -> Floats:
    """Return the weights, one row a node, that sum over the initial sites and the later ones."""
    panels = np.arange(len(mesh))
    earlier = (panels[:, None] > panels)[:, None, :, None] * WEIGHTS
    blocks = earlier + np.eye(len(mesh))[:, None, :, None] * INTEGRAL[:, None]
    later = (blocks * (mesh.halves * np.exp(mesh.nodes))).reshape(mesh.nodes.size, -1)
    return np.column_stack([np.full(len(later), initial), later])
