"""What a finished run shows of how few sites hold each weight, and how fast links are lost."""

import numpy as np

from continuum.numeric.master.stepper import Stepper
from continuum.numeric.rates import Weight


class RunMeasures:
    """The measures that the causes of doubt share.

    Attributes
    ----------
    repeats : dict
        For each gain by a nonlinear weight, the chance that two draws fall on the same site.
    lasting : dict
        The same for those weights that do not fade with age.
    turnover : float
        The link ends lost for each that the network gains.
    """

    def __init__(self, run: Stepper) -> None:
        self.run, self.rates, self.state = run, run.final, run.now()
        nonlinear = [flow for flow in self.rates.gains if not flow.weight.is_linear]
        self.repeats = {flow: self.same_site(flow.weight, flow.weight) for flow in nonlinear}
        self.lasting = {flow: x for flow, x in self.repeats.items() if not fades(flow.weight)}
        lost = self.rates.moved_ends(run.t, self.state.mean_k)[1]
        self.turnover = lost * self.state.sites / max(self.state.ends, 1) / (1 - self.rates.deaths)

    def same_site(self, first: Weight, second: Weight) -> float:
        """Return the chance that draws by two weights fall on the same site."""
        shares = (self.run.closure.shares(weight, self.state) for weight in (first, second))
        return float(np.vdot(self.state.counts, np.multiply(*shares)))


def fades(weight: Weight) -> bool:
    """Return whether a weight falls at least as fast as 1/age, so that young sites hold it."""
    logs = (part.age.log(age=[1e3, 1e6]) for part in weight.products)
    return all(old == -np.inf or young - old >= np.log(1e3) - 1e-9 for young, old in logs)


def power(weight: Weight, k: float = 20) -> float:
    """Return the largest power with which a part of a weight grows from a degree to twice that."""
    logs = (x.degree.log(k=[k, 2 * k], mean_k=1) for x in weight.in_one_degree.products)
    return max(float(np.diff(x.clip(-1e6))[0]) for x in logs) / float(np.log(2))
