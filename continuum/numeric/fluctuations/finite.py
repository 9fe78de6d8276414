"""The results beyond the mean for a network of t births: each is solved for, or refused."""

import numpy as np

from continuum.model import Model
from continuum.numeric.coordinates import coordinates_of
from continuum.numeric.degrees.table import LogDistribution
from continuum.numeric.fluctuations import largest
from continuum.numeric.fluctuations.neighbours import Neighbours, neighbours
from continuum.numeric.fluctuations.sites import SiteLaws, site_laws
from continuum.numeric.fluctuations.survivors import corrected_laws
from continuum.numeric.methods import refusal
from continuum.numeric.prediction import Prediction
from continuum.numeric.rates import rates_of
from continuum.support.arguments import Integers
from continuum.support.errors import Unsupported


def single_sites(model: Model, t: int, of: str, births: Integers) -> SiteLaws:
    """Return the laws of single sites, if they hold for those of these births."""
    laws = corrected_laws(coordinates_of(model, of), t)
    if laws.caveats.site:
        raise refusal("the law of one site", laws.caveats.site)
    if np.any(births <= (crowded := laws.caveats.crowded_births)):
        cause = "they were born while the network was nearly complete"
        raise refusal(f"the laws of sites 1–{crowded}", cause, "or ask for later sites")
    if (blurred := births.ravel()[laws.is_blurred(births.ravel())]).size:
        cause = "its degree varies too little for the solver's grid"
        raise refusal(f"the law of site {blurred[0]}", cause)
    return laws


def expected_max(model: Model, t: int, of: str) -> float:
    """Return the mean of the largest degree."""
    laws = site_laws(coordinates_of(model, of), t)
    if laws.caveats.largest:
        raise refusal("the largest degree", laws.caveats.largest)
    return largest.expected_max(laws)


def moment(
    model: Model, of: str, prediction: Prediction, table: LogDistribution, order: float
) -> float:
    """Return ⟨kⁿ⟩. Above the first, the moments rest on the hubs and share their doubts."""
    if order == 1:
        return table.mean
    if prediction.method == "exact" or (order < 1 and not prediction.hubs):
        return table.moment(order)
    laws = site_laws(coordinates_of(model, of), prediction.t)
    if order > 1 and laws.caveats.largest:
        raise refusal(f"the moment of order {order:g}", laws.caveats.largest)
    if prediction.hubs:  # only the solver's own grid resolves them
        return float(np.average(laws.nodes**order, weights=laws.laws @ laws.cohorts.living))
    return table.moment(order)


def link_ends(model: Model, t: int, of: str) -> Neighbours:
    """Return the degrees at the ends of the links."""
    require_pair_table(model, of)
    found = neighbours(coordinates_of(model, of), t)
    if found.caveats.neighbours:
        raise refusal("the degrees of neighbours", found.caveats.neighbours)
    return found


def require_pair_table(model: Model, of: str) -> None:
    """Refuse a model whose links the pair table cannot describe."""
    if of != "k":
        raise Unsupported(
            f"a directed link joins four pairs of degrees, so {of} names no one correlation; "
            'use of="k", which ignores the directions'
        )
    cause = None
    if any(flow.redirect for flow in rates_of(model).gains):
        cause = "a redirected link depends on the links of its target's neighbours"
    elif coordinates_of(model, of).joint:
        cause = "a site's future depends on both its degrees, and pairs are followed by one"
    if cause:
        raise refusal("the degrees of neighbours", cause)
