"""The degree distribution P(k), of the infinite network or at a finite size."""

import math
from numbers import Real

from continuum.model import Model, require_model
from continuum.numeric.degrees.distribution import DegreeDistribution
from continuum.numeric.methods import finite_size, refusal
from continuum.support.arguments import whole_number
from continuum.support.errors import Unsupported
from continuum.symbolic.stationary.closed_forms import linear_births
from continuum.symbolic.stationary.joint import limit_rates

__all__ = ["DegreeDistribution", "degree_distribution"]

MAX_DPS = 1000


def degree_distribution(
    model: Model, t: float = math.inf, *, of: str | None = None, dps: int | None = None
) -> DegreeDistribution:
    """Return the distribution of the degrees of the living sites.

    Parameters
    ----------
    model : Model
        With symbolic parameters, the result has its `expr` but no values.
    t : int, optional
        The number of births. By default the network is infinite.
    of : {"k_in", "k_out", "k"}, optional
        Which degree of a directed model; by default "k_in".
    dps : int, optional
        Give values as `mpmath.mpf` numbers with so many correct digits, up to 1000. It needs the
        closed form of a linear model's infinite network.

    Returns
    -------
    DegreeDistribution
        With `pmf(k)`, `logpmf(k)`, `sf(k)`, `mean()` and `expr`.

    Raises
    ------
    Unsupported
        If the rates do not settle as t → ∞, a weight is no sum of products, `dps` has no closed
        form, or no method can vouch for the result.

    Examples
    --------
    >>> from continuum import degree_distribution, models
    >>> p = degree_distribution(models.barabasi_albert())
    >>> p.expr
    4/(k*(k + 1)*(k + 2))
    >>> p.pmf([1, 2, 3]).round(6)
    array([0.666667, 0.166667, 0.066667])
    """
    of = require_model(model).degree_name(of)
    infinite = isinstance(t, Real) and t == math.inf
    if dps is not None:
        dps = whole_number("dps", dps, low=1, high=MAX_DPS)
        if not (infinite and linear_births(limit_rates(model, of))):
            raise Unsupported(
                f"dps={dps} needs a closed form, which exists for the infinite network of a "
                "linear model in which the degree evolves by itself, loses each link at one rate, "
                "and starts from a listed or a common law; leave dps out for floats"
            )
    if infinite:
        limit_rates(model, of)  # refuses at once what has no stationary rates
        return DegreeDistribution(model, math.inf, of, dps)
    prediction = finite_size(model, t, of)
    if prediction.doubts.pmf:
        raise refusal("P(k,t)", prediction.doubts.pmf)
    return DegreeDistribution(model, prediction.t, of, None, prediction)
