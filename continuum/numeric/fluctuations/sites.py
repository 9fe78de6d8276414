"""P(k,s,t), the law of one site's degree, from the cohorts of the master equation."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from continuum.numeric.coordinates import Coordinates
from continuum.numeric.fluctuations.doubts import Caveats, caveats_of
from continuum.numeric.grids.cohorts import Cohorts
from continuum.numeric.grids.degrees import between, scattered, widths
from continuum.numeric.grids.panels import Mask
from continuum.numeric.master.network import ExpectedNetwork
from continuum.numeric.master.resolution import Resolution
from continuum.numeric.master.stepper import Stepper
from continuum.support.arguments import Floats, Integers

# The most that a cohort spans of its birth time and of its final age.
_WIDTH = 0.08
_SUMMED_DEGREES = 2**16
# The nodes that a standard deviation must span, and the factor by which grids are refined.
_LEAST_NODES, _FINER = 3.5, 3


@dataclass(frozen=True, eq=False)
class SiteLaws:
    """The law of the degree in each cohort at t, given that the site lives: `laws[node, column]`.

    `fitness_spread` is the part of each cohort's variance that lies between the values of fitness.
    """

    nodes: Floats
    laws: Floats
    fitness_spread: Floats
    cohorts: Cohorts
    t: int
    caveats: Caveats

    def pmf(self, degrees: Integers, births: Integers) -> Floats:
        """Return P(k,s), for flat arrays."""
        older, younger, part = self._around(births)
        below, above = between(self.nodes, degrees)
        found = np.zeros(len(degrees))
        for node, share in ((below, 1 - above), (below + 1, above)):
            found += share * (1 - part) * self._densities[node, older]
            found += share * part * self._densities[node, younger]
        return np.where((degrees >= 0) & (degrees <= self.nodes[-1]), found, 0)

    def mean(self, births: Integers) -> Floats:
        """Return the mean of that law."""
        older, younger, part = self._around(births)
        return np.asarray((1 - part) * self.means[older] + part * self.means[younger])

    def var(self, births: Integers) -> Floats:
        """Return the variance of that law."""
        older, younger, part = self._around(births)
        apart = (self.means[older] - self.means[younger]) ** 2
        within = (1 - part) * self.variances[older] + part * self.variances[younger]
        return np.asarray(within + part * (1 - part) * apart)

    def is_blurred(self, births: Integers) -> Mask:
        """Return which of these sites have a law that is too narrow for the nodes."""
        older, younger, _ = self._around(births)
        return np.minimum(self.nodes_wide[older], self.nodes_wide[younger]) < _LEAST_NODES

    @cached_property
    def nodes_wide(self) -> Floats:
        """Each cohort's standard deviation in nodes; infinity where nearly every degree is one."""
        gaps = np.interp(self.means, self.nodes[:-1], np.diff(self.nodes))
        return np.where(gaps > 1.2, np.sqrt(self.variances) / gaps, np.inf)

    @cached_property
    def means(self) -> Floats:
        """The mean degree in each cohort."""
        return np.asarray(self.nodes @ self.laws)

    @cached_property
    def variances(self) -> Floats:
        """The variance of the degree in each cohort."""
        return np.asarray(((self.nodes[:, None] - self.means) ** 2 * self.laws).sum(axis=0))

    @cached_property
    def _densities(self) -> Floats:
        """P(k) at the nodes, such that its straight lines add up to 1 over the whole degrees."""
        nodes, wide = self.nodes, widths(self.nodes)
        whole = np.arange(min(nodes[-1], _SUMMED_DEGREES) // 1 + 1)
        summed = scattered([nodes], [whole], np.ones_like(whole))[:, 0] / wide
        summed[np.append(nodes[1:], nodes[-1]) > _SUMMED_DEGREES] = 1
        return np.asarray(self.laws / wide[:, None] / (summed @ self.laws + 1e-300))

    def _around(self, births: Integers) -> tuple[Integers, Integers, Floats]:
        """Return the cohorts on either side of each birth, and the share of the younger."""
        cohorts, initial = self.cohorts, len(self.cohorts.column_of)
        older = cohorts.column_of[np.minimum(births, initial) - 1]
        younger, part = older.copy(), np.zeros(len(births))
        for rule in range(cohorts.rules):
            own = (births > initial) & ((births - initial - 1) % cohorts.rules == rule)
            if own.any():
                columns = np.arange(cohorts.first + rule, len(cohorts.living), cohorts.rules)
                columns = columns[cohorts.living[columns] > 0]
                places = np.log(cohorts.births() / cohorts.ages())[columns]
                wanted = np.log(births[own] / (self.t + 1 - births[own]))
                position = np.interp(wanted, places, np.arange(len(columns)))
                older[own] = columns[np.floor(position).astype(np.int64)]
                younger[own], part[own] = columns[np.ceil(position).astype(np.int64)], position % 1
        return older, younger, part


@lru_cache(maxsize=8)
def site_laws(coordinates: Coordinates, t: int) -> SiteLaws:
    """Solve the master equation with cohorts that stay narrow up to the newest sites.

    Where a law comes out only a few nodes wide, solve it again on finer ones.
    """
    grids = Resolution.of(coordinates, t)
    grids = replace(grids, width=min(grids.width, _WIDTH), horizon=t)
    laws = _solved(coordinates, t, grids)
    if laws.nodes_wide.min() >= 2 * _LEAST_NODES:
        return laws
    finer = {name: getattr(grids, name) / _FINER for name in ("step", "spacing", "pair_spacing")}
    return _solved(coordinates, t, replace(grids, **finer))


def _solved(coordinates: Coordinates, t: int, grids: Resolution) -> SiteLaws:
    run = Stepper(coordinates, t, grids=grids).finish()
    network = run.network
    return SiteLaws(
        *_by_degree(network), _fitness_spread(network), network.cohorts, t, caveats_of(run)
    )


def _fitness_spread(network: ExpectedNetwork) -> Floats:
    chances, laws = network.classes.chances, network.cohorts.laws
    ends = network.degrees(network.coordinates.shown)[..., None] * laws
    means = ends.reshape(-1, len(chances), laws.shape[-1]).sum(axis=0)
    return np.asarray(chances @ (means - chances @ means) ** 2)


def _by_degree(network: ExpectedNetwork) -> tuple[Floats, Floats]:
    """Return the nodes of the degree that is asked for, and its law in each cohort."""
    nodes, shown = network.by_degree()[0], network.coordinates.shown
    cells = network.cohorts.laws * network.chances[:, None]
    if len(shown) == 1:
        laws = cells.sum(axis=1)[: len(nodes)]
    else:
        degrees = [network.degrees(shown).ravel()]
        columns = cells.reshape(-1, cells.shape[-1]).T
        laws = np.hstack([scattered([nodes], degrees, column) for column in columns])
    laws = laws.clip(0)
    return nodes, laws / np.maximum(laws.sum(axis=0), 1e-300)
