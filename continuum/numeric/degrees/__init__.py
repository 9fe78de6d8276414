"""The degree distribution P(k), of the infinite network or at a finite size."""

import math
from numbers import Real

from continuum.model import Model, require_model
from continuum.numeric.degrees.distribution import DegreeDistribution
from continuum.numeric.methods import finite_size, refusal
from continuum.support.arguments import whole_number
from continuum.support.errors import Unsupported
from continuum.symbolic.stationary.closed_forms import Linear
from continuum.symbolic.stationary.site import site_rates

__all__ = ["DegreeDistribution", "degree_distribution"]

MAX_DPS = 1000


def degree_distribution(
    model: Model, t: float = math.inf, *, dps: int | None = None
) -> DegreeDistribution:
    """Return the distribution of the degrees of the living sites.

    Parameters
    ----------
    model : Model
        With symbolic parameters, the result has its `expr` but no values.
    t : int, optional
        The number of births. By default the network is infinite.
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
        If a weight does not factor into degree, age and fitness, `dps` has no closed form, or
        no method can vouch for the result.

    Examples
    --------
    >>> from continuum import degree_distribution, models
    >>> p = degree_distribution(models.barabasi_albert())
    >>> p.expr
    4/(k*(k + 1)*(k + 2))
    >>> p.pmf([1, 2, 3]).round(6)
    array([0.666667, 0.166667, 0.066667])
    """
    model = require_model(model)
    infinite = isinstance(t, Real) and t == math.inf
    if dps is not None:
        dps = whole_number("dps", dps, low=1, high=MAX_DPS)
        if not (infinite and Linear.of(site_rates(model))):
            raise Unsupported(
                f"dps={dps} needs a closed form, which exists for the infinite network of a "
                'linear model without Rewire(loser="site"); leave dps out for floats'
            )
    if infinite:
        site_rates(model)  # refuses at once a weight that does not factor
        return DegreeDistribution(model, math.inf, dps)
    prediction = finite_size(model, t)
    if prediction.doubts.pmf:
        raise refusal("P(k,t)", prediction.doubts.pmf)
    return DegreeDistribution(model, prediction.t, None, prediction)
