"""The chance that an old site still has a link, from the exact chain where there is one.

The master equation follows the mean number of links. In a decaying network that number varies much
at first, which changes how many of the first sites keep a link, and hardly what becomes of those.
So the law of a site that mostly has no link is scaled above k = 0 to the exact mean.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from continuum.numeric.coordinates import Coordinates
from continuum.numeric.exact.chain import exact_chain
from continuum.numeric.fluctuations.sites import SiteLaws, site_laws
from continuum.numeric.rates import Kind

# Beyond the chain's reach the factor is taken at this size, by which it has nearly settled.
_EARLY = 2000


@lru_cache(maxsize=8)
def corrected_laws(coordinates: Coordinates, t: int) -> SiteLaws:
    """Return the laws of single sites, corrected where links are removed and the chain applies."""
    laws = site_laws(coordinates, t)
    unlinked = laws.laws[0] > 0.5
    if not (coordinates.rates.has(Kind.CUT) and unlinked.any()):
        return laws
    sizes = (x for x in (t, min(t, _EARLY)) if x > coordinates.model.start.sites)
    exact = next(filter(None, (exact_chain(coordinates, size) for size in sizes)), None)
    if exact is None:
        return laws
    births = np.arange(1, len(exact[1]) + 1)
    ratios = (exact[1] + 1e-300) / (site_laws(coordinates, len(births)).mean(births) + 1e-300)
    factors = np.interp(laws.cohorts.births(), births, ratios, right=1)
    linked = laws.laws[1:].sum(axis=0) + 1e-300
    above = laws.laws[1:] * np.where(unlinked, np.minimum(factors, 1 / linked), 1)
    return replace(
        laws,
        laws=np.vstack([np.where(unlinked, 1 - above.sum(axis=0), laws.laws[0]).clip(0), above]),
    )
