"""P(k) and P(K > k) in logarithms: listed for small degrees, and interpolated for large ones."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from continuum.numeric.prediction import Prediction
from continuum.numeric.stationary.chain import LOG_ZERO, Chain
from continuum.numeric.stationary.large_degrees import LargeDegrees
from continuum.support.arguments import Floats, Integers

# A logarithm below this is `LOG_ZERO`, or was interpolated from it.
_NOTHING = -1e100


@dataclass(frozen=True, eq=False)
class Curve:
    """The logarithm of a function of the degree. Without `far`, it is zero beyond the list."""

    listed: Floats
    far: Floats | None = None

    def __call__(self, degrees: Integers) -> Floats:
        last = len(self.listed) - 1
        values = np.array(self.listed[degrees.clip(0, last)])
        if (beyond := degrees > last).any():
            if self.far is None or self.listed[last] == -np.inf:
                values[beyond] = -np.inf
            else:
                values[beyond] = LargeDegrees(last).interpolate(
                    self.far, degrees[beyond].astype(float)
                )
        return np.where(values < _NOTHING, -np.inf, values)


@dataclass(frozen=True, eq=False)
class LogDistribution:
    """A degree distribution and its mean."""

    log_pmf: Curve
    log_sf: Curve
    mean: float

    def moment(self, order: float, spare: float = np.inf) -> float:
        """Return ⟨kⁿ⟩. Under a power law, `spare` is how much higher an order would diverge."""
        listed, far = self.log_pmf.listed, self.log_pmf.far
        total = np.exp(listed) @ np.arange(len(listed), dtype=np.float64) ** order
        if far is not None and listed[-1] > -np.inf:
            grid = LargeDegrees(len(listed) - 1)
            terms = np.exp(far + order * np.log(grid.degrees))
            total += np.vdot(grid.weights, terms) + terms[-1, -1] * grid.degrees[-1, -1] / spare
        return float(total)

    @classmethod
    @np.errstate(divide="ignore")
    def of_prediction(cls, prediction: Prediction) -> Self:
        """Return the table of a finite network, with the hubs that its array leaves out."""
        hubs, size = prediction.hubs, len(prediction.pmf)
        beyond = hubs.above[0] if hubs else 0.0
        # In place, as there may be millions of degrees.
        pmf, sf = np.maximum(prediction.pmf, 0), np.zeros(size)
        mean = hubs.overall_mean if hubs else float(pmf @ np.arange(size))
        pmf *= 1 - beyond
        np.cumsum(pmf[:0:-1], out=sf[-2::-1])
        sf += beyond
        log_pmf, log_sf = np.log(pmf, out=pmf), np.log(sf, out=sf)
        if hubs is None:
            return cls(Curve(log_pmf), Curve(log_sf), mean)
        far = LargeDegrees(size - 1).degrees
        pmf, sf = (np.fmax(np.log(values(far)), LOG_ZERO) for values in (hubs.pmf, hubs.sf))
        return cls(Curve(np.fmax(log_pmf, LOG_ZERO, out=log_pmf), pmf), Curve(log_sf, sf), mean)

    @classmethod
    def of_chain(cls, chain: Chain, shares: Floats, mean: float) -> Self:
        """Return the table of a mixture of the chain's rows."""

        def mixed(logs: Floats) -> Floats:
            return np.asarray(np.logaddexp.reduce(logs.T + np.log(shares), axis=-1).T)

        def curve(listed: Floats, far: Floats) -> Curve:
            return Curve(mixed(listed), mixed(np.maximum(far, LOG_ZERO)))

        log_pmf = curve(chain.log_pmf, chain.far_log_pmf)
        return cls(log_pmf, curve(chain.log_sf, chain.far_log_sf), mean)
