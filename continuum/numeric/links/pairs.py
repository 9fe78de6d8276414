"""The links of one pair of sites s ≤ s′, once the degrees are known (Eq. 10 and its extensions):

    n(s,s′,s′) = Σ_births scale · w(s),
    ∂n/∂t = Σ_new links scale · w(s) w′(s′) − Σ_removals scale · n.

The equation is linear in n, so each pair is a quadrature along its own history.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from continuum.numeric.grids.panels import INTEGRAL, NODES, WEIGHTS, clock, tail
from continuum.numeric.links.flows import SolvedFlows
from continuum.numeric.links.initial import InitialLinks
from continuum.numeric.links.separable import SeparableGains
from continuum.support.arguments import Floats
from continuum.support.errors import SolverError

_MAX_DEPTH = 24
# Age factors change on all scales after a birth, down to about this.
_SHORTEST_AGE = 1e-6


@dataclass(frozen=True, eq=False)
class PairHistories:
    """n(s,s′,t) from a solution for the degrees."""

    flows: SolvedFlows
    rtol: float

    def __call__(self, s: Floats, s2: Floats, t: Floats) -> Floats:
        equations = self.flows.profile.equations
        older, younger = np.minimum(s, s2), np.maximum(s, s2)
        met = np.maximum(younger, equations.start)
        # A row each: the two birth times, the two ages when both first exist, and a time scale.
        scale = np.full_like(met, _SHORTEST_AGE) if equations.uses_age else met
        births = np.array([older, younger])
        pairs = np.vstack([births - equations.start, met - births, scale])
        n = self._at_birth(pairs)
        if (initial := younger <= equations.start).any():
            n[initial] = self._initial(older[initial], younger[initial])
            n *= self.flows.rules.opening(t)
        if not self.flows.pairs:
            times = clock(pairs[1]), clock(t - equations.start)
            n *= np.exp(-self.flows.profile.mesh.change(self._common_hazard, *times))
        elif self._separable:
            n += self._separable(pairs[:2], t - equations.start)
        else:
            span = np.log1p(np.maximum(t - met, 0) / scale)
            hazard, made = self._history(pairs, 0 * span, span, np.zeros_like(n), 0)
            n = n * np.exp(-hazard) + made
        return np.asarray(np.maximum(n, 0))

    @cached_property
    def _separable(self) -> SeparableGains | None:
        return SeparableGains.of(self.flows, self.rtol)

    @cached_property
    def _initial(self) -> InitialLinks:
        return InitialLinks(self.flows.rules)

    @cached_property
    def _common_hazard(self) -> Floats:
        """The integral over time of the rate at which any one link is removed."""
        mesh = self.flows.profile.mesh
        return mesh.integral(self.flows.hazard * np.exp(mesh.nodes))

    def _at_birth(self, pairs: Floats) -> Floats:
        flows, n = self.flows, np.zeros(pairs.shape[1])
        for flow in flows.births:
            n += flows.scale(flow, pairs[1]) * flows.weight(flow, pairs[0], pairs[2])
        return n

    def _rates(self, pairs: Floats, since: Floats) -> tuple[Floats, Floats]:
        """Return the rates at which a link is removed and at which links are made."""
        flows = self.flows
        ages = pairs[2:4, :, None] + since
        born = np.broadcast_to(pairs[:2, :, None], ages.shape)
        elapsed = born[1] + ages[1]
        hazard, source = np.zeros((2, *since.shape))
        for flow in range(len(flows.rules.terms.gains), len(flows.rules.flows)):
            hazard += flows.scale(flow, elapsed)
        for one, other in flows.pairs:
            first = second = flows.weight(one, born, ages)
            if flows.factors[one] != flows.factors[other]:
                second = flows.weight(other, born, ages)
            source += flows.scale(one, elapsed) * (first[0] * second[1] + second[0] * first[1])
        return hazard, source

    def _history(
        self, pairs: Floats, low: Floats, high: Floats, slack: Floats, depth: int
    ) -> tuple[Floats, Floats]:
        """Return the integrated hazard over an interval, and the links made in it that remain.

        The variable is ln(1 + time since both exist / scale). An error of `slack` is allowed, as
        links made later outnumber it.
        """
        half = (high - low)[:, None] / 2
        since = pairs[4, :, None] * np.expm1(low[:, None] + half * (NODES + 1))
        steps = half * (since + pairs[4, :, None])
        hazards, sources = (rate * steps for rate in self._rates(pairs, since))
        passed = hazards @ INTEGRAL.T
        remaining = sources * np.exp(passed - passed[..., -1:])
        hazard, made = passed[:, -1].copy(), remaining @ WEIGHTS
        # The rule has twice the order of the polynomial whose last terms are measured.
        tolerance = 10 * self.rtol
        fine = (tail(hazards) <= tolerance) & (tail(remaining) <= tolerance * np.abs(made) + slack)
        if (rough := ~fine).any():
            if depth == _MAX_DEPTH:
                raise SolverError(
                    f"cannot reach rtol={self.rtol:g}: the links of a pair change too sharply; "
                    "use a larger rtol or a smaller t"
                )
            pairs, low, high, slack = pairs[:, rough], low[rough], high[rough], slack[rough]
            middle = (low + high) / 2
            late, late_made = self._history(pairs, middle, high, slack, depth + 1)
            slack = (slack + self.rtol * late_made + 1e-300) * np.exp(np.minimum(late, 700))
            early, early_made = self._history(pairs, low, middle, slack, depth + 1)
            hazard[rough] = early + late
            made[rough] = early_made * np.exp(-late) + late_made
        return hazard, made
