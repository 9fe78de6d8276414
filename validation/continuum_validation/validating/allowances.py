"""How far each approximate method may lie from a correct simulation.

    allowance = the method's lasting error + a small-size error / (1 + living sites)

The second term stands for the fluctuations of the total weight, which every closure leaves out and
which fade as the network grows. The figures come from `python -m tests.studies allowances`, which
measures them on other parameters than those of the test suite and of the paper.
"""

from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING, Any

from continuum import Model
from continuum.support.arguments import Floats
from continuum.support.errors import Unsupported
from continuum.symbolic.stationary.site import site_rates

if TYPE_CHECKING:
    from continuum_validation.sampling import Ensemble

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

# Not a measured error, but what it means here that an equation describes the rules.
_EQUATION = Errors(0.005, 0, 0.02, 0)


def kind_of(model: Model, method: str, of: str, tail: str | None) -> str:
    """Return the method, or `FEW_SITES` where so few sites hold the weight that it errs more."""
    try:
        fades_fast = any(gain.age_factor_summable for gain in site_rates(model, of).gains)
    except Unsupported:  # it has no infinite network
        fades_fast = False
    few = method.endswith(FEW_SITES) or fades_fast or tail == "condensate"
    return FEW_SITES if few and method != "exact" else method


def allowance(
    kind: str, ensemble: "Ensemble", window: tuple[float, float], births: Floats
) -> Errors:
    """Return the errors to allow a kind of theory. That of k(s) is an array, for the births."""
    if kind == "exact":
        return Errors(0, 0, 0, 0)
    return _at_size(_LASTING[kind], ensemble, window, births)


def equation_allowance(ensemble: "Ensemble", window: tuple[float, float], births: Floats) -> Errors:
    """Return the errors to allow a rate equation, which does not know the initial network."""
    return _at_size(
        _EQUATION, ensemble, window, births, unit=max(ensemble.model.start.sites / 2, 1)
    )


def _at_size(
    lasting: Errors,
    ensemble: "Ensemble",
    window: tuple[float, float],
    births: Floats,
    unit: float = 1,
) -> Errors:
    """Add the errors of a small network, whose sites count in groups of `unit`."""
    model, t = ensemble.model, ensemble.t
    living = (t - model.total(model.deaths, t)) / t / unit
    ends = 2 * (len(model.start.links) + model.total(model.links_made, t))
    # The hubs of a dense network crowd each other, as if it were smaller.
    hubs = living * _HUBS * t / max(1, ends / (t + model.total(model.deaths, t)) / _DENSE) ** 2
    sites: tuple[Any, ...] = (living * window[0] * t, hubs, living * births, hubs)
    parts = zip(astuple(lasting), astuple(_SMALL_SIZE), sites, strict=True)
    return Errors(*(least + small / (1 + count) for least, small, count in parts))
