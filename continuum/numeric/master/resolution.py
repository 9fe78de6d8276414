"""How fine the grids of the master equation are.

The first 128 births go event by event, and spans of 0.04 in ln t follow. Degrees are whole up to 24
above those at birth, and then lie 4% apart; those of the pairs lie 8% to 20% apart. Age, fitness
and a second degree make the grids 1.5 times as coarse, and a very large t up to four times.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from continuum.numeric.coordinates import Coordinates
from continuum.numeric.rates import Event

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
    other_degrees, other_spacing
        The same two for a degree that is followed but not asked for.
    classes : int
        The most values of the fitness.
    horizon : float
        A time at which the cohorts are to be narrow beside their age too.
    """

    step: float
    single_births: int
    whole_degrees: int
    spacing: float
    least_degrees: int
    width: float
    pair_degrees: int
    pair_spacing: float
    other_degrees: int
    other_spacing: float
    classes: int
    horizon: float = math.inf

    @classmethod
    def of(cls, coordinates: Coordinates, t: int, fineness: float = 1) -> Self:
        """Return grids for t births, which are coarser for a large t and with more variables."""
        model, rates = coordinates.model, coordinates.rates.at(t)
        degrees = model.start.degrees_of(coordinates.of)
        both = len({flow.field for flow in rates.flows}) > 1
        kinds = rates.uses_age + rates.uses_fitness + both
        coarseness = max(1, math.log(t) / (28, 16, 10, 5)[kinds]) / fineness
        births = [event for event in rates.births if event.fills]
        links = max([_usual_links(x, t) for x in births if x.fills in coordinates.shown], default=0)
        others = max((_usual_links(event, t) for event in births), default=0)
        # Initial sites of one degree can be a peak of P(k).
        common = np.flatnonzero(np.bincount(degrees) > max(t / 100, 3))
        initial = min(int(common.max(initial=0)), _MOST_WHOLE_DEGREES)
        # A dense network is nearly complete at first, with all its degrees close together.
        dense = min(round(2 * rates.mean_degree / len(coordinates.degrees)), _TAIL_DEGREES)
        tail = _TAIL_DEGREES if t > 10**5 and not (kinds or coordinates.joint) else 0
        # Two degrees that both change, and are both asked for, share the work between them.
        halved = 1 + (both and coordinates.of == "k")
        turnover = rates.moved_ends(t, rates.mean_degree)[1] / rates.net_ends
        return cls(
            step=min(0.04 * (1.5 if kinds else 1) * coarseness, 0.12 / fineness),
            single_births=round(128 * fineness),
            whole_degrees=max(max(links, initial) + round(24 / halved * fineness), tail, dense),
            spacing=min(
                math.sqrt(halved) / 24 * (1.5 if kinds else 1) * coarseness, 0.16 / fineness
            ),
            least_degrees=tail,
            width=min(max(0.25 / max(1, turnover / 2), 0.05) * coarseness, 0.5 / fineness),
            pair_degrees=min(links, 32) + round(8 * fineness),
            pair_spacing=0.08 * min(max(math.log(t) / 12, 1), 2.5) / fineness,
            other_degrees=min(others, 32) + round(4 * fineness),
            other_spacing=min(0.25 * coarseness, 0.4 / fineness),
            classes=round((32, 32, 16, 8)[kinds] * fineness),
        )


def _usual_links(event: Event, t: int) -> int:
    """Return the most links at birth that are common enough to be a peak of P(k)."""
    links, chances = event.link_chances(t)
    common = links[chances > 0.005].max(initial=0)
    # Links that change with t leave no peak beyond their own edge, which is as low as 1/links.
    return min(int(common), _TAIL_DEGREES if event.links_vary else _MOST_WHOLE_DEGREES)
