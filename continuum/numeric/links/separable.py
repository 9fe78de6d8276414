"""New links between old sites, where the integral over time can be shared by all pairs.

Under Eq. 2 a linear weight is u(s) α(t) + β(t). If no link is ever removed, a pair gains

    u(s) u(s′) ∫ Σ scale·α α′  +  (u(s) + u(s′)) ∫ Σ scale·α β′  +  ∫ Σ scale·β β′.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from continuum.numeric.grids.panels import clock, tail
from continuum.numeric.links.flows import SolvedFlows
from continuum.numeric.mean_degree.linear import LinearProfile
from continuum.support.arguments import Floats


@dataclass(frozen=True, eq=False)
class SeparableGains:
    """The three integrals on the mesh of a solution."""

    profile: LinearProfile
    integrals: Floats

    @classmethod
    def of(cls, flows: SolvedFlows, rtol: float) -> Self | None:
        """Return the integrals, or None if they do not apply or the mesh does not resolve them."""
        profile, mesh = flows.profile, flows.profile.mesh
        if not isinstance(profile, LinearProfile) or profile.equations.degree > 1:
            return None
        if flows.hazard.any():
            return None
        elapsed = np.exp(mesh.nodes)
        growth, particular = profile.integrals
        probes = np.array([particular, 0 * elapsed, 0 * elapsed + 1])
        beta, at_zero, at_one = np.swapaxes(
            [
                flows.ageless(weight, probes, np.ones(()), elapsed)
                for ((weight, _),) in flows.factors
            ],
            0,
            1,
        )
        alpha = np.exp(growth) * (at_one - at_zero)
        rates = np.zeros((3, *elapsed.shape))
        for one, other in (*flows.pairs, *(pair[::-1] for pair in flows.pairs)):
            products = alpha[one] * alpha[other], alpha[one] * beta[other], beta[one] * beta[other]
            rates += elapsed * profile.observed[one] * np.array(products)
        late = mesh.edges[1:] > 0
        # Integrating from the end where the rate is small keeps differences from cancelling.
        rising = np.abs(rates[:, -1, -1]) > np.abs(rates[:, late][:, 0, 0])
        integrals = np.array(
            [
                mesh.integral(rate) if up else -mesh.remainder(rate)
                for rate, up in zip(rates, rising, strict=True)
            ]
        )
        sizes = np.abs(rates).max(axis=2)
        sizes[:, ~late] = sizes[:, ~late].max(axis=1, keepdims=True)
        return cls(profile, integrals) if (tail(integrals) <= rtol * sizes).all() else None

    def __call__(self, born: Floats, elapsed: Floats) -> Floats:
        """Return the links gained by pairs of birth times, the younger in the second row."""
        u, v = self.profile.amplitude(born)
        times = clock(born[1]), clock(elapsed)
        both, one, neither = self.profile.mesh.change(self.integrals, *times)
        return np.asarray(u * v * both + (u + v) * one + neither)
