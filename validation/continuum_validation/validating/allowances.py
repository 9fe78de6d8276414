"""How far each approximate method may lie from a correct simulation.

    allowance = the method's lasting error + a small-size error / (1 + living sites)

The second term stands for the fluctuations of the total weight, which every closure leaves out and
which fade as the network grows. The figures come from `python -m tests.studies allowances`, which
measures them on other parameters than those of the test suite and of the paper.
"""

from dataclasses import astuple, dataclass
from typing import Any

from continuum import Model, derive
from continuum.support.arguments import Floats
from continuum.symbolic.rates import rate_terms
from continuum.symbolic.stationary.site import site_rates

FEW_SITES = "few sites"
# The share of the sites that shapes the tail of P(k), and the mean degree of a dense network.
_HUBS, _DENSE = 0.01, 6


@dataclass(frozen=True)
class Errors:
    """Errors in β, in 1/(γ−1), in k(s) as a share of it, and in each cell of P(k)."""

    beta: float
    gamma: float
    degree: float | Floats
    pmf: float


_SMALL_SIZE = Errors(0.3, 0.25, 1.0, 0.015)
_LASTING = {
    "master equation": Errors(0.001, 0.001, 0.005, 0.0005),
    "exclusion closure": Errors(0.002, 0.002, 0.015, 0.001),
    "pair closure": Errors(0.02, 0.005, 0.07, 0.007),
    FEW_SITES: Errors(0.04, 0.12, 0.15, 0.035),
}


def kind_of(model: Model, method: str) -> str:
    """Return the method, or `FEW_SITES` where so few sites hold the weight that it errs more."""
    fades_fast = any(gain.age_factor_summable for gain in site_rates(model).gains)
    few = method.endswith(FEW_SITES) or fades_fast or derive(model).tail == "condensate"
    return FEW_SITES if few and method != "exact" else method


def allowance(
    model: Model, method: str, t: int, window: tuple[float, float], births: Floats
) -> Errors:
    """Return the errors to allow at size t. That of k(s) is an array, for each of the births."""
    kind, terms = kind_of(model, method), rate_terms(model)
    if kind == "exact":
        return Errors(0, 0, 0, 0)
    living = float(1 - terms.deaths)
    # The hubs of a dense network crowd each other, as if it were smaller.
    hubs = living * _HUBS * t / max(1, float(terms.mean_degree) / _DENSE) ** 2
    sites: tuple[Any, ...] = (living * window[0] * t, hubs, living * births, hubs)
    parts = zip(astuple(_LASTING[kind]), astuple(_SMALL_SIZE), sites, strict=True)
    return Errors(*(lasting + small / (1 + count) for lasting, small, count in parts))
