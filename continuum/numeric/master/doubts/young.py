"""Doubts where a weight fades with age so fast that the last few sites hold it."""

from collections.abc import Iterator

import numpy as np

from continuum.numeric.master.doubts.evidence import RunMeasures, fades, power
from continuum.numeric.prediction import Doubts
from continuum.numeric.rates import Weight

_CROWDED_PAIRS, _UNEVEN, _UNLIKE_TURNS = 0.05, 0.25, 0.015
_MANY_LINKS = 4


def doubts(evidence: RunMeasures) -> Iterator[Doubts]:
    young = {flow: x for flow, x in evidence.repeats.items() if flow not in evidence.lasting}
    # The cohorts of the grid average the sites of several Grow rules.
    takes_turns = evidence.rates.period > 1
    if (
        len(evidence.rates.births) > 1
        and not takes_turns
        and evidence.run.model.schedule != "single"
    ):
        yield Doubts(narrow_bands="the first sites nearly take turns among the Grow rules")
    if evidence.rates.uses_age and takes_turns:
        yield Doubts(strain="sites of nearly the same age come from different Grow rules")
    if any(x * (_spread(evidence, flow.weight) - 1) > _UNEVEN for flow, x in young.items()):
        yield Doubts(pmf="one of the last few sites takes most of the links for a while")
    if takes_turns and any(x > _UNLIKE_TURNS for x in young.values()):
        yield Doubts(pmf="new links go to the last few sites, which several Grow rules make unlike")
    # This strains the sites born while a span was about as long as their youth, so it fades with t.
    for flow, repeats in young.items():
        links = float(flow.rate(evidence.run.t, evidence.state.mean_k))
        if links > _MANY_LINKS and 2 < evidence.run.t * repeats < 5 * links:
            yield Doubts(strain="young sites gain many links within the width of their cohort")
    pairs = [(flow.weight, flow.partner) for flow in young if flow.partner and fades(flow.partner)]
    if pairs:
        yield Doubts(links="new links join only sites of nearly the same age")
    crowded = any(evidence.same_site(*pair) > _CROWDED_PAIRS for pair in pairs)
    if crowded and not evidence.run.model.multilinks:
        yield Doubts(pmf="new links join the last few sites, which are mostly linked already")


def _spread(evidence: RunMeasures, weight: Weight) -> float:
    """Return by what factor fitness and a steep degree factor raise the variance of a weight."""
    classes, k = evidence.run.network.classes, max(evidence.rates.mean_degree, 1)
    factors = np.nan_to_num(weight.in_one_degree(k, 1, classes.fitness, k))
    factors /= factors.max() + 1e-300
    by_fitness = classes.chances @ factors**2 / (classes.chances @ factors + 1e-150) ** 2
    steepest = max(power(weight), power(weight, k), 1)
    return float(by_fitness) * min(steepest, 1e3) ** 2
