"""The mean size of a site's cluster in a growing forest, from the number of its paths.

In a forest, one path joins each two sites of a cluster. A new leaf at a site of degree k, which
arrives at the rate (slope·k + offset)/t, extends every path that ends there, and a path of l links
is lost with any of its links or sites. So the paths of length l from an average site number

    D(l) (1 − 2·slope + death + l·loss) = 2 (slope + offset) D(l−1),     D(1) = the mean degree,

and the mean cluster size is 1 + Σ D(l).
"""

import sympy
from sympy import Expr

from continuum.model import Model, require_model
from continuum.support.errors import Unsupported
from continuum.symbolic.algebra import factored
from continuum.symbolic.linear import linear_rates
from continuum.symbolic.rates import Channel, degree_terms

_FORESTS_ONLY = (
    "the mean cluster size is known only for a forest with linear weights and steady rates: Grow "
    "with one link at most, and uniform removal; simulate(..., clusters=True) measures any other"
)


def mean_cluster_size(model: Model) -> Expr:
    """Return the mean size of the cluster of a random site in the infinite network.

    Parameters
    ----------
    model : Model
        A forest with linear weights: new sites bring one link at most, and no other rule adds or
        moves links. Its parameters may be symbolic.

    Returns
    -------
    SymPy expression
        It is `sympy.oo` where the mean diverges.

    Examples
    --------
    >>> from continuum import mean_cluster_size, models
    >>> mean_cluster_size(models.decaying())
    2*(c + 1)*exp(-1/c) + 1
    >>> round(float(mean_cluster_size(models.decaying(c=-0.5))), 3)
    8.389
    """
    terms = degree_terms(require_model(model), "k")
    if terms is None or terms.varies or any(birth.law for birth in terms.births):
        raise Unsupported(_FORESTS_ONLY)
    degrees = [birth.degree for birth in terms.births]
    if not terms.losses and all(degree.is_positive for degree in degrees):
        return sympy.oo  # every site joins an old cluster, and stays there
    rates = linear_rates(terms)
    grows_as_forest = all(x.channel is Channel.BIRTH and x.redirect == 0 for x in terms.gains)
    if rates is None or not grows_as_forest or not set(degrees) <= {0, 1}:
        raise Unsupported(_FORESTS_ONLY)
    extension = 2 * (rates.slope + rates.offset)
    dilution = 1 - 2 * rates.slope + rates.death
    if rates.loss == 0:
        margin, total = dilution - extension, dilution / (dilution - extension)
    else:
        margin = factored(dilution / rates.loss + 2)
        total = sympy.hyper([1], [margin], factored(extension / rates.loss))
        if margin in (1, 2):
            total = sympy.hyperexpand(total)
        elif not model.parameters and margin > 0:
            total = total.evalf()  # as a function, SymPy would not compare it with a number
    return sympy.Piecewise((1 + terms.mean_degree * total, margin > 0), (sympy.oo, True))
