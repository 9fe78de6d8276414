"""Single sites with link ends of their own, where a link weight chooses the ends that are lost.

An old site has other neighbours than a young one of the same degree, since it has lost the heavy
ones. A few sites are therefore followed with a table of their ends by near and far degree, and each
cohort loses links at the rate of the followed sites around it.
"""

import numpy as np

from continuum.numeric.grids.degrees import placed
from continuum.numeric.master.jumps import NO_SOURCE, advanced
from continuum.numeric.master.pair_kernels import raised
from continuum.numeric.master.pair_step import PairStep
from continuum.numeric.master.pairs import TRACE, PairTable
from continuum.numeric.master.state import Hazards
from continuum.support.arguments import Floats

# The gap in ln s between followed sites at their birth, and later as a share of ln(t/s).
_GAP = 0.3


class TrackedSites:
    """The link ends of the sites born at `births`, with the axes (site, near node, far node).

    The first is an average initial site, and the last is always the newest.
    """

    def __init__(self, table: PairTable, initial_sites: int) -> None:
        self._table = table
        self.births, self.ends = (
            np.array([float(initial_sites)]),
            table.linked[None] / initial_sites,
        )

    def advance(self, step: PairStep, hazards: Hazards, cohorts: Floats, born: int) -> Floats:
        """Cross a span that ends at `born`, and return the ends lost by node and cohort in it."""
        table = self._table
        more = len(table.nodes) - self.ends.shape[1]
        ends = np.pad(self.ends, ((0, 0), (0, more), (0, more))) if more else self.ends
        loss = self._losses(ends, hazards)
        by_cohort = loss.T @ placed(np.log(self.births), np.log(cohorts))
        near = step.jumps_of_ends(np.column_stack([table.per_end(own) for own in loss]))

        def move(ends: Floats) -> Floats:
            ends = np.ascontiguousarray(ends.transpose(1, 0, 2))
            ends = np.ascontiguousarray(advanced(ends, near, step.theta, 0.0, NO_SOURCE).T)
            ends = advanced(
                ends.reshape(len(ends), 1, -1), step.of_ends, step.theta, 0.0, NO_SOURCE
            )
            return ends.reshape(len(ends), -1, len(ends)).transpose(1, 2, 0)

        hazard, gained = step.cut + step.death, self._offspring(step, ends)
        self.ends = step.carried(ends, hazard, gained, move)
        if step.theta:
            gained += step.theta * (self._offspring(step, self.ends) - gained)
            self.ends = step.carried(ends, hazard, gained, move)
        if step.targets.any():
            self._follow_newborn(
                np.outer(step.newborn_ends, step.targets / step.targets.sum()), born
            )
        return np.asarray(by_cohort)

    def _losses(self, ends: Floats, hazards: Hazards) -> Floats:
        """Return the ends that each followed site loses, by degree."""
        table, loss = self._table, np.tile(hazards.loss, (len(ends), 1))
        for outcome in hazards.outcomes:
            if (hazard := outcome.hazard) is not None:
                average = table.loss_by(table.linked, hazard) + 1e-300
                for site, own in enumerate(ends + TRACE * table.linked):
                    loss[site] += outcome.losses[0] * (table.loss_by(own, hazard) / average - 1)
        return loss

    def _offspring(self, step: PairStep, ends: Floats) -> Floats:
        """Return the link ends that the sites gain, given those that they have."""
        table = self._table
        laws = np.ascontiguousarray((ends.sum(axis=-1) / np.maximum(table.nodes, 1)).T)
        laws[0] = np.maximum(1 - laws[1:].sum(axis=0), 0)
        near = [raised(laws * table.per_site(x)[:, None], table.nodes).T for x, _ in step.offspring]
        near += [np.vecdot(ends, hazard) for hazard, _ in step.turned]
        far = np.array([law for _, law in (*step.offspring, *step.turned)])
        return np.stack(near, axis=-1) @ far if near else np.zeros_like(ends)

    def _follow_newborn(self, newborn: Floats, born: int) -> None:
        """Follow the newest site, and drop one that its neighbours in time make needless."""
        births = np.append(self.births, float(born))
        ends = np.concatenate([self.ends, newborn[None]])
        ages = np.log(float(born) / births)
        # The first later site stays, since it may be quite unlike the initial ones.
        crowded = np.flatnonzero(ages[1:-2] - ages[3:] < np.maximum(2 * _GAP * ages[3:], _GAP))
        self.births, self.ends = (np.delete(x, crowded[:1] + 2, axis=0) for x in (births, ends))
