"""Where the results beyond the mean may miss their bounds, as read from the solution itself.

The limits are those beyond which `python -m tests.studies fluctuations` finds larger errors.
"""

from dataclasses import dataclass

import numpy as np

from continuum.numeric.master.doubts import doubts_about
from continuum.numeric.master.doubts.evidence import RunMeasures, fades
from continuum.numeric.master.state import MidpointState
from continuum.numeric.master.stepper import Stepper
from continuum.numeric.rates import Kind, Weight

# The promise: the relative errors of a site's variance, the largest degree and knn(k), and the
# absolute one of the assortativity.
VARIANCE_ERROR, LARGEST_ERROR, KNN_ERROR, ASSORTATIVITY_ERROR = 0.1, 0.08, 0.08, 0.05
# The chance that two draws by a nonlinear weight fall on one site, and the same if it fades fast.
_RACE, _RACE_OF_THE_YOUNG = 0.1, 0.02
_OPEN, _DECIDED = 0.2, 0.9
# The chance that two link ends are at one site, beyond that in any small network, and under a
# nonlinear weight.
_SHARED_HUB, _SHARED_RACING_HUB, _SMALL_HUBS = 0.01, 0.003, 3
# The relative variance of a weight among the sites of one degree.
_HIDDEN_WEIGHT = 0.02
# The share of a newborn site's links that close triangles.
_TRIADS = 0.4
# The mean degree of a dense network, and the multiple of it up to which that is nearly complete.
_DENSE, _FILLING = 7.5, 3.5


@dataclass(frozen=True)
class Caveats:
    """Why each result is in doubt, or None. So are the sites born up to `crowded_births`."""

    site: str | None
    largest: str | None
    neighbours: str | None
    crowded_births: int


def caveats_of(run: Stepper) -> Caveats:
    """Return what is in doubt about the network that a run has reached."""
    doubts, repeats, state = doubts_about(run), RunMeasures(run).repeats, run.now()
    largest = neighbours = doubts.pmf
    site = doubts.pmf or doubts.mean_degree or doubts.narrow_bands
    race = "a few sites hold much of the weight, and each one's luck is the others' loss"
    links = max(1, *(event.mean_links(run.t) for event in run.rates.births))
    for flow, same_site in repeats.items():
        if fades(flow.weight) and same_site > _RACE_OF_THE_YOUNG:
            largest = site = "the last few sites compete for every link"
        elif same_site > _RACE:
            site = race
            if any(not part.fitness.is_one for part in flow.weight.products):
                largest = "the largest degree goes to the fittest of a few early sites"
        # Each of a newborn site's links has a race of its own.
        if doubts.few_sites and not fades(flow.weight) and _OPEN / links < same_site < _DECIDED:
            largest = "the race for the weight is still open"
    for event in run.rates.births:
        later_links = 1 - 1 / max(event.mean_links(run.t), 1)
        if any(flow.triads * later_links > _TRIADS for flow in event.gains):
            largest = "most links close triangles, so a hub's gain depends on its neighbours"
    linked = max(state.by_degree[1:].sum(), 1)
    shared = state.by_degree @ state.nodes**2 / max(state.ends, 1) ** 2 - _SMALL_HUBS / linked
    if shared > (_SHARED_RACING_HUB if repeats else _SHARED_HUB):
        neighbours = race
    if any(_hidden(run, state, flow.weight) > _HIDDEN_WEIGHT for flow in repeats):
        neighbours = "sites of one degree differ much by age or fitness, which pairs do not follow"
    usual = run.network.usual_degree()
    excludes = run.rates.has(Kind.LINK, Kind.MOVE) and not run.model.multilinks
    return Caveats(site, largest, neighbours, int(_FILLING * usual * (excludes and usual > _DENSE)))


def _hidden(run: Stepper, state: MidpointState, weight: Weight) -> float:
    """Return the relative variance of a weight at a given degree, as a mean over the link ends."""
    shares = run.closure.shares(weight, state)
    relative = shares / (state.mean_by_node(shares)[:, None] + 1e-300)
    return float(state.nodes @ np.vecdot(state.counts, (relative - 1) ** 2) / (state.ends + 1e-300))
