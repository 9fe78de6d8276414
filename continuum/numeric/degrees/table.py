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
    def of_pmf(cls, pmf: Floats) -> Self:
        """Return the table of the probabilities of the degrees from 0 on."""
        pmf = np.maximum(pmf, 0)
        above = np.append(np.cumsum(pmf[:0:-1])[::-1], 0)
        return cls(Curve(np.log(pmf)), Curve(np.log(above)), float(pmf @ np.arange(len(pmf))))

    @classmethod
    @np.errstate(divide="ignore")
    def of_prediction(cls, prediction: Prediction) -> Self:
        """Return the table of a finite network, with the hubs that its array leaves out."""
        table, hubs = cls.of_pmf(prediction.pmf), prediction.hubs
        if hubs is None:
            return table
        far = LargeDegrees(len(prediction.pmf) - 1).degrees
        pmf, sf = (np.fmax(np.log(values(far)), LOG_ZERO) for values in (hubs.pmf, hubs.sf))
        rest = np.log1p(-hubs.above[0])
        log_sf = np.logaddexp(table.log_sf.listed + rest, np.log(hubs.above[0]))
        log_pmf = np.fmax(table.log_pmf.listed + rest, LOG_ZERO)
        return cls(Curve(log_pmf, pmf), Curve(log_sf, sf), hubs.overall_mean)

    @classmethod
    def of_chain(cls, chain: Chain, shares: Floats, mean: float) -> Self:
        """Return the table of a mixture of the chain's rows."""

        def mixed(logs: Floats) -> Floats:
            return np.asarray(np.logaddexp.reduce(logs.T + np.log(shares), axis=-1).T)

        def curve(listed: Floats, far: Floats) -> Curve:
            return Curve(mixed(listed), mixed(np.maximum(far, LOG_ZERO)))

        log_pmf = curve(chain.log_pmf, chain.far_log_pmf)
        return cls(log_pmf, curve(chain.log_sf, chain.far_log_sf), mean)
