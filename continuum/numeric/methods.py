"""The only place that picks a method for a view of a model, or refuses it.

Every view of a finite network shows one theory: the exact chain where it exists, and otherwise the
master equation. The continuum equation stands in for them only where it is known to be close. What
no method can vouch for, to within the accuracy that the manual promises, is `Unsupported`.
"""

from typing import TYPE_CHECKING

from continuum.model import Model, require_numbers, require_size
from continuum.numeric.mean_degree.rules import solve_continuum
from continuum.numeric.mean_degree.validity import continuum_is_close
from continuum.numeric.prediction import MeanDegrees, Prediction
from continuum.numeric.rates import Kind, rates_of
from continuum.support.errors import Unsupported

if TYPE_CHECKING:
    from continuum.numeric.degrees.table import LogDistribution

__all__ = ["continuum_is_close", "finite_size", "limit", "limit_method", "mean_degrees", "refusal"]

CLOSURES = ("asymptotic", "distinct", "exact", "exclusion", "master", "pairs")
MAX_SIZE = 10**12
# At this many times its initial size, a network shows whether the pair closure holds in the limit.
_SETTLING = 10**4


def finite_size(model: Model, t: float, of: str | None = None) -> Prediction:
    """Return the best prediction of the degrees after t births, with its doubts.

    >>> from continuum import models
    >>> prediction = finite_size(models.barabasi_albert(), 4)
    >>> prediction.method, prediction.pmf
    ('exact', array([0.   , 0.625, 0.25 , 0.125]))
    """
    from continuum.numeric.exact import solve_exact
    from continuum.numeric.master.solution import solve_master

    births = require_size(require_numbers(model), t, MAX_SIZE)
    of = model.degree_name(of)
    return (solve_exact(model, births, of=of) or solve_master(model, births, of=of)).prediction()


def limit_method(model: Model, of: str | None = None) -> str:
    """Return the name of the method for P(k) of the infinite network."""
    from continuum.symbolic.stationary.closed_forms import linear_births
    from continuum.symbolic.stationary.joint import JointRates, limit_rates

    rates = limit_rates(model, of)
    if isinstance(rates, JointRates):
        return "master equation"
    if rates.by_link:
        return "pair closure"
    if any(gain.age_factor_summable for gain in rates.gains):
        return "mean field"
    return "closed form" if linear_births(rates) else "master equation"


def limit(model: Model, of: str | None = None) -> "LogDistribution":
    """Return P(k) of the infinite network."""
    from continuum.numeric.stationary.distribution import settled_table, stationary_table
    from continuum.numeric.stationary.rates import require_pair_closure
    from continuum.symbolic.stationary.joint import JointRates, limit_rates

    rates = limit_rates(require_numbers(model), of)
    if rates.mean_only:
        raise refusal("P(k)", f"{rates.mean_only}, so the rates hold for the mean degree only")
    if isinstance(rates, JointRates):
        from continuum.numeric.stationary import long_time
        from continuum.numeric.stationary.marginal import joint_table

        return joint_table(rates, long_time(model, of).tail == "condensate")
    if not rates.by_link:
        return stationary_table(rates)
    require_pair_closure(rates)
    if doubt := finite_size(model, _SETTLING * model.start.sites).doubts.pmf:
        raise refusal("P(k)", doubt)
    return settled_table(rates)


def mean_degrees(
    model: Model,
    t: float,
    closure: str | None,
    rtol: float | None,
    links: bool = False,
    of: str | None = None,
) -> MeanDegrees:
    """Return k(s,t) up to the time t, under the closure given or by the default method."""
    of, rates = model.degree_name(of), rates_of(model)
    if links and (cause := _without_links(model)):
        raise Unsupported(f"n(s,s′,t) is not available {cause}; integrate gives k(s,t)")
    if closure is None and continuum_is_close(model):
        closure = "distinct" if rates.has(Kind.LINK) and not model.loops else "asymptotic"
    _check_fit(model, closure)
    if closure in ("asymptotic", "distinct"):
        return solve_continuum(model, t, closure, rtol, links, of)

    from continuum.numeric.exact import solve_exact
    from continuum.numeric.master.solution import solve_master

    whole = closure in (None, "exact") and t == int(t)
    if whole and (exact := solve_exact(model, int(t), rtol, of)):
        return exact
    if closure == "exact":
        raise Unsupported(f"this model has no exact chain that reaches t={t:g}; leave closure out")
    solution = solve_master(model, t, rtol, of)
    doubt = solution.doubts.mean_degree or (solution.doubts.links if links else None)
    if closure is None and doubt:
        raise refusal("k(s,t)", doubt, 'or take the estimate as it is with closure="master"')
    return solution


def refusal(quantity: str, cause: str, otherwise: str = "") -> Unsupported:
    """Return the error for a result that may be further from simulation than is promised."""
    remedy = ", ".join(filter(None, ["simulate the model", otherwise]))
    return Unsupported(f"no method here can vouch for {quantity}: {cause}; {remedy}")


def _without_links(model: Model) -> str | None:
    """Return where n(s,s′,t) is not available, if the model is such a one."""
    rates = rates_of(model)
    if rates.has(Kind.DEATH, Kind.MOVE):
        return "under site removal or rewiring"
    if any(flow.triads for flow in rates.gains):
        return "under triads"
    return "for directed links" if model.directed else None


def _check_fit(model: Model, closure: str | None) -> None:
    by_link = rates_of(model).uses_link_weight
    if closure == "pairs" and not by_link:
        raise Unsupported('closure="pairs" is for removal by a link weight; leave closure out')
    if closure == "exclusion" and model.multilinks:
        raise Unsupported(
            "the exclusion closure forbids repeated links, which this model allows; "
            "leave closure out, or use multilinks=False"
        )
