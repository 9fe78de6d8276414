"""Long-time rates of a model whose weights are all linear in the degree.

The sum rule fixes every normalisation, so a site of degree k gains links at the rate
(slope·k + offset)/t, loses them at loss·k/t, and is removed at death/t.
"""

from dataclasses import dataclass
from functools import lru_cache

import sympy
from sympy import Expr

from continuum.model import MEAN_K, K, linear_form
from continuum.symbolic.algebra import factored
from continuum.symbolic.rates import HAS_LINKS, Flow, RateTerms


@dataclass(frozen=True)
class LinearRates:
    """The coefficients of the rates of one site, per unit of ln t.

    `flat_loss` counts the link ends, per living site, that are taken evenly from the sites that
    have any: each such site loses one at the rate flat_loss/(1 − P(0)).
    """

    slope: Expr
    offset: Expr
    loss: Expr
    flat_loss: Expr
    death: Expr

    @property
    def beta(self) -> Expr:
        """The rate at which a large degree grows."""
        return factored(self.slope - self.loss)


@lru_cache(maxsize=256)
def linear_rates(terms: RateTerms) -> LinearRates | None:
    """Return the rates of one degree under linear weights and constant rates, or else None.

    >>> from continuum import models
    >>> from continuum.symbolic.rates import rate_terms
    >>> linear_rates(rate_terms(models.attractiveness(m="m"))).beta
    m/(A + 2*m)
    """
    flat = [flow for flow in terms.losses if flow.weight == HAS_LINKS]
    losses = [flow for flow in terms.losses if flow not in flat]
    if terms.varies or terms.fields != (K,):
        return None
    if any(
        flow.link_weight != 1 or linear_form(flow.weight) is None
        for flow in (*terms.gains, *losses)
    ):
        return None
    living = 1 - terms.deaths

    def site_rate(flow: Flow) -> Expr:
        weight = terms.in_the_long_run(flow.weight)
        mean = factored(weight.xreplace({K: terms.mean_degree}))
        # Where no site has any weight, the choice is uniform.
        share = 1 if mean == 0 else weight / mean
        return (flow.rate * share / living).xreplace({MEAN_K: terms.mean_degree})

    gain = sympy.Add(*map(site_rate, terms.gains))
    loss = sympy.Add(*map(site_rate, losses))
    return LinearRates(
        slope=factored(gain.diff(K)),
        offset=factored(gain.subs(K, 0)),
        loss=factored(loss.diff(K)),
        flat_loss=factored(sympy.Add(*(flow.rate for flow in flat)) / living),
        death=factored(terms.deaths / living),
    )
