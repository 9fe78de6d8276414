"""Doubts where a few old sites hold the weight, so that chance decides which."""

from collections.abc import Iterator

import numpy as np

from continuum.numeric.master.doubts.evidence import RunMeasures, power
from continuum.numeric.master.stepper import Stepper
from continuum.numeric.prediction import Doubts
from continuum.numeric.rates import Weight

_RACE, _ONE_WINNER = 0.2, 0.5
_LATE_WINNERS, _RARE_HUB = 0.3, 0.01
# The death of one hub changes the weight of every other, so a closer race counts.
_MORTAL_RACE = 0.11
# Hubs that die at this rate in ln t are replaced before their history counts.
_SHORT_LIVES = 0.95
# The link ends lost for each that the network gains, below which a hub hardly notices.
_SLOW_TURNOVER, _RARE_DEATHS = 0.15, 0.05


def doubts(evidence: RunMeasures) -> Iterator[Doubts]:
    run, rates, lasting = evidence.run, evidence.rates, evidence.lasting
    race, deaths = max(lasting.values(), default=0), rates.deaths
    if race * max(evidence.turnover, 1) > (_MORTAL_RACE if deaths else _RACE):
        cause = "a few sites race for most of the weight, and a late one may win by chance"
        yield Doubts(narrow_bands=cause)
        if evidence.turnover > _SLOW_TURNOVER or deaths > _RARE_DEATHS:
            cause = (
                "a few sites hold most of the weight, and removal or rewiring can overthrow them"
            )
            only_deaths = len({flow.channel for flow in rates.losses}) == 1
            steady = deaths >= _SHORT_LIVES * (1 - deaths) and only_deaths
            yield Doubts(pmf=cause, mean_degree=None if steady else cause)
    if any(x > _ONE_WINNER and _is_fit_and_steep(flow.weight) for flow, x in lasting.items()):
        cause = "one site wins by its fitness and its head start, and holds most of the weight"
        yield Doubts(mean_degree=cause)
    if race > _ONE_WINNER and _late_winners(run) > _LATE_WINNERS:
        cause = "sites 11–100 owe much of their mean degree to a rare chance to be the hub"
        yield Doubts(mean_degree=cause)
    if any(x > _RACE and not run.weighs_newborn(flow.weight) for flow, x in lasting.items()):
        cause = "newborn sites have no weight, and the first site to gain one takes all the links"
        yield Doubts(pmf=cause)
    shut_out = not any(run.weighs_newborn(flow.weight) for flow in rates.gains)
    bare = not any(event.fills for event in rates.births)
    if rates.gains and shut_out and bare and evidence.state.ends:
        cause = "newborn sites never gain a link, so the first few sites hold them all"
        yield Doubts(pmf=cause, mean_degree=cause)


def _is_fit_and_steep(weight: Weight) -> bool:
    fit = [part for part in weight.in_one_degree.products if not part.fitness.is_one]
    return any(part.degree.slope is None and power(part) > 1 for part in fit)


def _late_winners(run: Stepper) -> float:
    """Return the share of the link ends of sites 11–100 that is held by a hub among them.

    It counts where that hub is rare, since the closure then understates its chance.
    """
    network, cohorts = run.network, run.network.cohorts
    band = (cohorts.births() > 10) & (cohorts.births() <= 100)
    counts = cohorts.laws[..., band] @ cohorts.living[band] * network.chances
    degrees, sites = network.degrees(run.coordinates.shown), network.by_cell()
    hubs = degrees > np.vdot(sites, degrees**2) / (np.vdot(sites, degrees) + 1e-300) / 2
    share = counts[hubs] @ degrees[hubs] / (np.vdot(counts, degrees) + 1e-300)
    return float(share) if counts[hubs].sum() < _RARE_HUB else 0.0
