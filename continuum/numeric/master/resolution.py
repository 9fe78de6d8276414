"""How fine the grids of the master equation are."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from continuum.model import Model
from continuum.numeric.rates import rates_of

_MOST_WHOLE_DEGREES = 2000
# An exponential tail is right in relative terms only where every degree is a node.
_TAIL_DEGREES = 256


@dataclass(frozen=True)
class Resolution:
    """The grids of one solve. All errors are of second order in the relative lengths.

    Attributes
    ----------
    step : float
        The length of a span in ln t.
    single_births : int
        Up to this size, the rules take their turns one by one.
    whole_degrees, spacing
        Every degree up to the first is a node, and large ones lie the second apart in ln k.
    least_degrees : int
        The nodes reach at least this far, however few sites are there.
    width : float
        The most that a cohort spans of its birth time, and of its age where that matters.
    pair_degrees, pair_spacing
        The same two for the pair table.
    classes : int
        The most values of the fitness.
    """

    step: float
    single_births: int
    whole_degrees: int
    spacing: float
    least_degrees: int
    width: float
    pair_degrees: int
    pair_spacing: float
    classes: int

    @classmethod
    def of(cls, model: Model, t: int, fineness: float = 1) -> Self:
        """Return grids for t births, which are coarser for a large t and with age or fitness."""
        rates = rates_of(model)
        kinds = rates.uses_age + rates.uses_fitness
        coarseness = max(1, math.log(t) / (28, 16, 10)[kinds]) / fineness
        links = min(max(rates.birth_degrees), _MOST_WHOLE_DEGREES)
        # Initial sites of one degree can be a peak of P(k).
        common = np.flatnonzero(np.bincount(model.start.degrees) > max(t / 100, 3))
        initial = min(int(common.max(initial=0)), _MOST_WHOLE_DEGREES)
        # A dense network is nearly complete at first, with all its degrees close together.
        dense = min(round(2 * rates.mean_degree), _TAIL_DEGREES)
        tail = _TAIL_DEGREES if t > 10**5 and not kinds else 0
        turnover = rates.moved_ends(t, rates.mean_degree)[1] / rates.net_ends
        return cls(
            step=min(0.04 * (1.5 if kinds else 1) * coarseness, 0.12 / fineness),
            single_births=round(128 * fineness),
            whole_degrees=max(max(links, initial) + round(24 * fineness), tail, dense),
            spacing=min(1 / 24 * (1.5 if kinds else 1) * coarseness, 0.16 / fineness),
            least_degrees=tail,
            width=min(max(0.25 / max(1, turnover / 2), 0.05) * coarseness, 0.5 / fineness),
            pair_degrees=min(links, 32) + round(8 * fineness),
            pair_spacing=0.08 * min(max(math.log(t) / 12, 1), 2.5) / fineness,
            classes=round((32, 32, 16)[kinds] * fineness),
        )
