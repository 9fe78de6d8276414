"""Doubts where events come so few or so many at once that their mean numbers mislead."""

from collections.abc import Iterator

from continuum.model import evaluate
from continuum.numeric.master.doubts.evidence import RunMeasures
from continuum.numeric.prediction import SMALL_NETWORK, Doubts
from continuum.numeric.rates import Kind

# The relative variance of the number of links at t = 30.
_FEW_LINKS = 0.005
# The size of a tiny network, and that variance at which one is in doubt.
_TINY, _ERRATIC_LINKS = 20, 0.09
# In a larger network: that variance from new and removed links; from removals alone, times the
# links of a site that they can take; and that of the moves which the network still remembers.
_BURSTS, _CUT_BURSTS, _MOVE_BURSTS = 0.06, 0.05, 0.02
# The births of one step, at the start and as a share of all.
_BROOD, _BROOD_SHARE = 8, 1 / 30


def doubts(evidence: RunMeasures) -> Iterator[Doubts]:
    run, rates, mean_k = evidence.run, evidence.rates, evidence.state.mean_k
    model, t, ends_per_link = run.model, run.t, run.coordinates.ends_per_link
    # Where the rates change, the links so far may differ much from what the last ones would make.
    net_ends = evidence.state.ends / t if run.rates.terms.varies else rates.net_ends
    squared = max(net_ends / ends_per_link, 1e-9) ** 2

    def scatter(*kinds: Kind) -> float:
        variance = sum(event.variance(t) for event in rates.events if event.kind in kinds)
        return variance / rates.period / squared / t

    of_links = rates.link_variance(t) / squared
    if of_links / 30 > _FEW_LINKS:
        yield Doubts(strain="the number of links varies much from one network to the next")
    if t == model.start.sites:
        return
    only_grows = all(event.kind is Kind.BIRTH for event in rates.events)
    if not only_grows and t < SMALL_NETWORK and (t < _TINY or of_links / t > _ERRATIC_LINKS):
        yield Doubts(pmf="the network is so small that single events shape it")
    elif t >= SMALL_NETWORK and (
        scatter(Kind.LINK, Kind.CUT) * min(mean_k, 1) > _BURSTS
        or scatter(Kind.CUT) * min(mean_k * 2 / ends_per_link, 2) > _CUT_BURSTS
        or scatter(Kind.MOVE) / (1 + evidence.turnover) ** 2 > _MOVE_BURSTS
    ):
        yield Doubts(pmf="links change in bursts that are a large part of them all")
    first, last = evaluate(model.births, t=[model.start.sites + 1, t])
    averaged = model.schedule != "single" and rates.period == 1 and len(rates.events) > 1
    if averaged and (first > _BROOD or last > max(_BROOD_SHARE * t, _BROOD)):
        cause = "so many sites are born in one step that the order of the rules shapes the network"
        yield Doubts(pmf=cause, mean_degree=cause)
