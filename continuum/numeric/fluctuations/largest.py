"""The expected largest degree, from the laws of single sites.

    E max = Σ_k [1 − P(no site has more than k links)]

Sites are not independent, since they share one total. In a Pólya urn, and in a condensate, sites
i < j have the covariance −k_i k_j f_j. That form is taken here, with f from the sum rule
Σ_j cov(k_i, k_j) = 0. Regression on the degree turns it into the expected pairs of sites above k,
and the number of such sites is taken as binomial with those pairs. No constant is fitted.
"""

import numpy as np

from continuum.numeric.fluctuations.sites import SiteLaws
from continuum.support.arguments import Floats

_SURE = 1 - 1e-12


def expected_max(sites: SiteLaws) -> float:
    """Return the mean of the largest degree among the living sites."""
    cohorts, nodes = sites.cohorts, sites.nodes
    order = np.argsort(cohorts.births(), kind="stable")
    order = order[cohorts.living[order] > 0]
    runs = np.repeat(cohorts.sizes / cohorts.rules, cohorts.rules)
    born = np.maximum(np.append(np.bincount(cohorts.column_of), runs), cohorts.living)[order].clip(
        1
    )
    # A removed site counts as one without links.
    laws = sites.laws[:, order] * (cohorts.living[order] / born)
    means = nodes @ laws
    variances = np.maximum(nodes**2 @ laws - means**2, 1e-9 * means**2 + 1e-300)
    above, ends = (np.cumsum(x[:0:-1], axis=0)[::-1] for x in (laws, nodes[:, None] * laws))
    # By node and cohort: the change in the chance to lie above, for each relative one in degree.
    response = (ends - above * means) * means / variances
    older = np.cumsum(response * born, axis=1) - response * (born + 1) / 2
    # What a site gains by its fitness it takes from all later sites, and hardly from its rivals.
    spread = sites.fitness_spread[order] * cohorts.living[order] / born
    by_luck = (variances - spread) * means**2 / (means**2 + spread + 1e-300)
    lacking = 2 * (response * older) @ (born * _competition(born, means, by_luck))
    count = above @ born + 1e-300
    # Independent sites have this chance of success in a binomial law with the same pairs.
    chance = (above**2 @ born / count).clip(1e-12, _SURE)
    shared = np.minimum(chance + lacking.clip(0) / count, np.minimum(count, _SURE)).clip(chance)
    log_none = np.log1p(-above.clip(0, _SURE)) @ born
    log_none *= np.log1p(-shared) / shared / (np.log1p(-chance) / chance)
    return float(nodes[0] - np.diff(nodes) @ np.expm1(log_none))


def _competition(sites: Floats, means: Floats, variances: Floats) -> Floats:
    """Return f of each cohort. The sum rule gives it from the youngest to the oldest."""
    ends = sites * means
    others, found, of_younger = np.cumsum(ends) - means, np.zeros(len(sites)), 0.0
    for index in reversed(range(len(sites))):
        if means[index] > 0 and others[index] > 0:
            found[index] = max(variances[index] / means[index] - of_younger, 0) / others[index]
            of_younger += ends[index] * found[index]
    return found
