"""The links between cohorts, which removal by a link weight φ needs in order to close:

    ∂n(s,s′)/∂t = links made − scale · φ(k, k′) n,     ∂k(s)/∂t = gains − scale · ∫ φ n ds′.

n has a kink at s = s′. So n[i, j] is its smooth branch on which cohort i is the older, continued
across the diagonal within a panel, and an integral over partners is split at the diagonal.
"""

import numpy as np

from continuum.model import evaluate
from continuum.numeric.grids.panels import INTEGRAL, ORDER, WEIGHTS
from continuum.numeric.mean_degree.cohorts import Crowd
from continuum.support.arguments import Floats
from continuum.symbolic.rates import Channel


class Bonds:
    """n over one panel in time, with the axes (time, kind, cohort, kind, cohort)."""

    def __init__(self, crowd: Crowd, before: Floats, density: Floats, steps: Floats) -> None:
        """`density` is the living sites per unit of a panel's variable, and `steps` is dt."""
        self.crowd, self.steps = crowd, steps[:, None, None, None, None]
        self.before = np.pad(before, [(0, 0), (0, ORDER)] * 2)
        self.n = np.repeat(self.before[None], ORDER, axis=0)
        panels = density.shape[1] // ORDER
        older = np.kron(np.tri(panels, k=-1), np.tile(WEIGHTS, (ORDER, 1)))
        older += np.kron(np.eye(panels), INTEGRAL)
        self.older = (
            older[:, None] * (density[:, None] * crowd.kinds.chances[:, None])[:, None, None]
        )
        self.younger = crowd.masses[:, None, None] - self.older

    def _over_partners(self, values: Floats) -> Floats:
        younger = np.einsum("taibj,tibj->tai", values, self.younger[:, 0])
        return np.asarray(younger + np.einsum("tbjai,tibj->tai", values, self.older[:, 0]))

    def iterate(
        self, k: Floats, weights: list[Floats], flows: list[Floats], scales: list[Floats]
    ) -> None:
        """Put the losses by link weight into `flows` and `scales`, and improve n."""
        crowd, terms = self.crowd, self.crowd.equations.terms
        change = np.zeros_like(self.n)
        newborn = np.zeros((*k.shape[1:], k.shape[1], ORDER))
        for index, term in enumerate(terms):
            if term.link_weight != 1:
                taken = self.n * evaluate(term.link_weight, k1=_first(k), k2=_second(k))
                by_site = self._over_partners(taken)
                if crowd.equations.distinct:
                    # The integral of n holds a site's own share, which is no part of its degree.
                    by_site *= _ratio(k, self._over_partners(self.n))
                scales[index] = crowd.rates[index] / crowd.total(by_site)
                flows[index] = scales[index] * by_site
                change -= _first(scales[index]) * taken
            elif term.channel is Channel.BIRTH:
                kinds = crowd.equations.kinds_born_by(index)
                newborn += np.moveaxis(flows[index], 0, -1)[:, :, None] * kinds[:, None]
            elif term.partner is not None:
                change += _first(scales[index] * weights[index]) * _second(weights[term.partner])
            elif term.channel is Channel.PAIR:
                change -= _first(scales[index]) * self.n
        change += self._rewired(k, flows)
        gained = np.tensordot(INTEGRAL, self.steps * change, 1)
        self.n = self.before + gained
        fresh = gained[..., -ORDER:]
        self.n[..., -ORDER:] = newborn + fresh - np.diagonal(fresh, axis1=0, axis2=-1)

    def _rewired(self, k: Floats, flows: list[Floats]) -> Floats | float:
        """Return the change of n by ends that move: the far end of each keeps its site."""
        terms = self.crowd.equations.terms
        moves = [
            (t.sign, f) for t, f in zip(terms, flows, strict=True) if t.channel is Channel.MOVE
        ]
        if not moves:
            return 0.0
        lost, gained = (np.sum([f for sign, f in moves if sign == side], 0) for side in (-1, 1))
        hazard = _ratio(lost, k)
        leaving = self.n * (_first(hazard) + _second(hazard))
        staying = (self._over_partners(leaving) - lost) / self.crowd.total(gained)
        return _first(gained) * _second(staying) + _first(staying) * _second(gained) - leaving


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.asarray(np.divide(part, whole, out=np.zeros_like(whole), where=whole != 0))


def _first(values: Floats) -> Floats:
    return values[..., None, None]


def _second(values: Floats) -> Floats:
    return values[:, None, None]
