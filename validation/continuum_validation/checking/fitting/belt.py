"""The confidence interval of one parameter θ, by Neyman's construction.

The search ends in a linear estimate u of θ. Fresh runs on a ladder of values of θ give the
distribution of u at each, and the interval holds the θ at which the data's u is in neither tail.
So it does not rest on u being normal or unbiased.
"""

import math
from dataclasses import dataclass

import numpy as np

from continuum.support.arguments import Floats
from continuum_validation.checking.comparison import Comparison
from continuum_validation.checking.fitting.search import Estimator, Family
from continuum_validation.checking.measures import LINKS
from continuum_validation.checking.starts import only_grows, usual_starts

_RUNS = 300
_FIRST_RUNG = 1.9  # standard errors from the centre; each further rung is twice as far
_MOST_RUNGS = 8
_TIE = 1e-11
_FARTHEST = 20  # times the size of the parameter


@dataclass(frozen=True, eq=False)
class NeymanBelt:
    """Rising values of θ, and at each the runs' u less the data's u.

    `limits` are the ends of an interval that the ladder does not close, and `slack` widens each.
    """

    rungs: Floats
    excess: Floats
    limits: tuple[float, float]
    slack: float

    @property
    def estimate(self) -> float:
        """The θ at which the data's u is the median."""
        return self._crossing(0.5, self.rungs[0], self.rungs[-1])

    def interval(self, level: float) -> tuple[float, float]:
        tail = (1 - level) / 2
        low, high = self.limits
        return (
            max(self._crossing(1 - tail, low, self.rungs[-1]) - self.slack, low),
            min(self._crossing(tail, self.rungs[0], high) + self.slack, high),
        )

    def _crossing(self, share: float, below: float, above: float) -> float:
        """Return the θ at which this share of the runs lies below the data."""
        quantiles = np.quantile(self.excess, share, axis=1, method="weibull")
        quantiles += _TIE * np.sign(share - 0.5)  # runs equal to the data are not beyond them
        # Noise may break the rise with θ; mend it so that the interval only gains.
        if share < 0.5:
            rising = np.minimum.accumulate(quantiles[::-1])[::-1]
        else:
            rising = np.maximum.accumulate(quantiles)
        return float(np.interp(0, rising, self.rungs, left=below, right=above))


def climb(family: Family, estimator: Estimator, index: int, start_is_open: bool) -> NeymanBelt:
    """Simulate outwards from the centre until the data are far in the tail, on each side."""
    centre, weights = estimator.centre, estimator.weights[index]
    # The other parameters follow as they do in the estimates' own scatter.
    stride = estimator.covariance[index] / estimator.errors[index]
    stride /= max(1, 4 * (np.abs(stride) / np.maximum(np.abs(centre), 1)).max())
    middle = family.compare(centre, _RUNS)
    excess = {centre[index]: (middle.totals - middle.observed) @ weights}
    limits = []
    for side in -1, 1:
        limit, values, blocked = side * math.inf, centre, 0
        for rung in range(_MOST_RUNGS):
            goal = centre + side * _FIRST_RUNG * 2**rung * stride
            if (np.abs(goal) > _FARTHEST * np.maximum(np.abs(centre), 1)).any():
                break
            if family.at(goal) is None:
                limit, blocked = float(family.edge(values, goal)[index]), blocked + 1
            values = family.towards(values, goal)
            if values[index] not in excess:
                here = family.compare(values, _RUNS)
                excess[values[index]] = (here.totals - here.observed) @ weights
            if blocked == 2 or np.mean(side * excess[values[index]] <= _TIE) < 0.003:
                break
        limits.append(limit)
    rungs = sorted(excess)
    slack = abs(weights[LINKS]) * _links_in_doubt(middle) if start_is_open else 0.0
    table = np.array([excess[rung] for rung in rungs])
    return NeymanBelt(np.array(rungs), table, (limits[0], limits[1]), float(slack))


def _links_in_doubt(middle: Comparison) -> float:
    """Return the links that an unknown initial network can add or take, if above the noise."""
    model, networks = middle.model, middle.evidence.networks
    if only_grows(model):
        return 0.0
    rate = middle.expected[LINKS] / sum(network.t or network.sites for network in networks)
    starts = usual_starts(model.replace(initial=None))
    offsets = np.array([len(start.links) - rate * start.sites for start in starts])
    doubt = len(networks) * float(np.abs(offsets - offsets[0]).max())
    return doubt if doubt > middle.totals[:, LINKS].std() else 0.0
