"""n(s,s′) at the start of the equations.

Site i of the initial network is the cell i − 1 < s ≤ i. The equations start with the mean degree k̄
in every cell, so a declared network with degrees d and link counts A gives

    n = θ A + e eᵀ / Σe,     θ = k̄ / max d,     e = k̄ − θ d.

That is A itself if all degrees are equal, and otherwise as much of A as equal degrees leave room
for. The default network, which has no structure, is spread evenly: n = k̄/t₀.
"""

import numpy as np

from continuum.model import InitialNetwork
from continuum.numeric.mean_degree.rules import ModelEquations
from continuum.support.arguments import Floats


class InitialLinks:
    """The links between the sites that exist at the start."""

    def __init__(self, rules: ModelEquations) -> None:
        model, degree = rules.model, float(rules.equations.equation.initial[0])
        self.sites = int(rules.equations.start)
        self.declared = model.start if model.initial else InitialNetwork(self.sites, ())
        degrees = np.pad(self.declared.degrees, (0, self.sites - self.declared.sites))
        self.kept = degree / max(int(degrees.max()), 1)
        self.lacking = degree * (1 - degrees / max(int(degrees.max()), 1))

    def __call__(self, s: Floats, s2: Floats) -> Floats:
        i, j = (np.ceil(births).clip(1, self.sites) - 1 for births in (s, s2))
        counts = self.declared.links_between(i, j) * (np.maximum(i, j) < self.declared.sites)
        spread = (
            self.lacking[i.astype(int)] * self.lacking[j.astype(int)] / (self.lacking.sum() or 1)
        )
        return np.asarray(self.kept * counts + spread)
