"""What the solvers hand to the views: k(s,t), and the degrees of a network of t births."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from continuum.numeric.grids.degrees import on_whole_degrees
from continuum.support.arguments import Floats

# The promise: the error of a band's mean degree as a share of it, for the first ten sites, and in
# links beside that; and the error of P(k). Below SMALL_NETWORK sites each may be three times that.
DEGREE_SHARE, FIRST_SITES_SHARE, DEGREE_SLACK, PMF_ERROR = 0.1, 0.25, 0.05, 0.015
SMALL_NETWORK = 300
MAX_PMF_LENGTH = 2**22
_HUB_DEGREES = np.geomspace(MAX_PMF_LENGTH - 1, 1e19, 600)


@dataclass(frozen=True)
class Doubts:
    """Why a result may be further from simulation than is promised; None where it is not.

    The promise is for bands of a decade in s; `narrow_bands` is why narrower ones may miss it. A
    `strain` is a reason for errors within the promise, but above a method's usual ones.
    """

    pmf: str | None = None
    mean_degree: str | None = None
    links: str | None = None
    narrow_bands: str | None = None
    strain: str | None = None
    few_sites: bool = False


class MeanDegrees(ABC):
    """k(s,t) by one method, as a function of flat arrays.

    A subclass names its `closure`, and gives the numerical `error` of k, relative to k.
    """

    if TYPE_CHECKING:

        @property
        def closure(self) -> str: ...
        @property
        def error(self) -> float: ...

    @abstractmethod
    def __call__(self, s: Floats, t: Floats) -> Floats:
        """Return the mean degree at time t of the site born at s, if it lives."""

    @property
    @abstractmethod
    def notes(self) -> tuple[str, ...]:
        """What the method assumes of this model."""

    @abstractmethod
    def of_fitness(self, fitness: float) -> Callable[[Floats, Floats], Floats]:
        """Return k(s,t) of a site that has this fitness."""

    @abstractmethod
    def links(self) -> Callable[[Floats, Floats, Floats], Floats]:
        """Return n(s,s′,t)."""


@dataclass(frozen=True, eq=False)
class Hubs:
    """The sites whose degrees lie beyond the longest array of P(k).

    `above` is P(K > k) on a geometric ladder that starts at the array's last degree, and
    `overall_mean` is the mean degree of all sites.
    """

    above: Floats
    overall_mean: float

    @classmethod
    def of(cls, nodes: Floats, sites: Floats) -> Self | None:
        """Return the hubs among the sites on a grid of degrees, or None if there are none."""
        if sites[nodes >= MAX_PMF_LENGTH].sum() < 1e-12:
            return None
        shares = sites / sites.sum()
        above, middles = np.cumsum(shares[:0:-1])[::-1], np.sqrt(nodes[:-1] * nodes[1:])
        logs = np.interp(np.log1p(_HUB_DEGREES), np.log1p(middles), np.log(above + 1e-300))
        return cls(np.exp(logs.clip(max=0)) * (nodes[-1] > _HUB_DEGREES), float(nodes @ shares))

    def sf(self, degrees: Floats) -> Floats:
        """Return P(K > k)."""
        return np.asarray(np.interp(degrees, _HUB_DEGREES, self.above))

    def pmf(self, degrees: Floats) -> Floats:
        """Return P(k)."""
        density = np.maximum(-np.gradient(self.above, _HUB_DEGREES), 0)
        return np.asarray(np.interp(degrees, _HUB_DEGREES, density))


@dataclass(frozen=True, eq=False)
class Prediction:
    """The degrees of the living sites at one size.

    Attributes
    ----------
    pmf : array
        P(k,t) for k = 0, 1, ... up to where the rest is negligible, or to `MAX_PMF_LENGTH`
        entries. It sums to 1.
    degrees : MeanDegrees
    t : int
    method : str
        "exact", "master equation", "master equation, few sites", "pair closure" or
        "exclusion closure".
    hubs : Hubs or None
        The sites beyond the end of `pmf`, which leaves them out.
    """

    pmf: Floats
    degrees: MeanDegrees
    t: int
    method: str
    hubs: Hubs | None = None
    doubts: Doubts = Doubts()

    @classmethod
    def on_nodes(
        cls,
        nodes: Floats,
        counts: Floats,
        degrees: MeanDegrees,
        t: int,
        method: str,
        doubts: Doubts,
    ) -> Self:
        """Return the prediction of these numbers of sites on a grid of degrees."""
        # Between wide nodes, the last traces are those of the stepper and not of the network.
        wide = np.append(False, np.diff(nodes) > 1)
        size = np.flatnonzero(counts > np.where(wide, 1e-14, 1e-100))[-1] + 1
        pmf = on_whole_degrees(nodes, counts, min(int(nodes[size - 1]) + 1, MAX_PMF_LENGTH))
        if not pmf.sum() > 0:  # every site lies beyond the array, which then has no weight
            pmf[-1] = 1
        pmf /= pmf.sum()
        return cls(pmf, degrees, t, method, Hubs.of(nodes, counts), doubts)

    def mean_degree(self, s: Floats) -> Floats:
        """Return the mean degree of the site born s-th, if it lives, for an array of s."""
        births = np.asarray(s, dtype=np.float64)
        return self.degrees(births, np.full_like(births, self.t))
