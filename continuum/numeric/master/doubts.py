"""Where the closures of the master equation fail, as read from its own solution.

They work with expected numbers, so they fail where one site or one link decides a total. Its
measure is the chance that two draws fall on the same site. The limits here are those beyond which
`python -m tests.studies promise` finds errors above the promised ones.
"""

import numpy as np

from continuum.numeric.master.state import MidpointState
from continuum.numeric.master.stepper import Stepper
from continuum.numeric.prediction import SMALL_NETWORK, Doubts
from continuum.numeric.rates import Flow, Kind, Weight
from continuum.symbolic.rates import Channel

_FEW_SITES, _RACE, _ONE_WINNER = 0.04, 0.2, 0.5
_LATE_WINNERS, _RARE_HUB = 0.3, 0.01
_YOUNG_PAIRS, _UNEVEN_YOUNG, _YOUNG_TURNS = 0.05, 0.25, 0.015
_UNEVEN_LINKS, _LINKED_HUBS, _SPARED_TURNOVER = 2.85, 0.02, 0.7
# The death of one hub changes the weight of every other, so a closer race counts.
_MORTAL_RACE = 0.11
# Hubs that die at this rate in ln t are replaced before their history counts.
_SHORT_LIVES = 0.95
# The relative variance of the number of links at t = 30.
_FEW_LINKS = 0.005
# The size of a tiny network, and that variance at which a small one is in doubt.
_TINY, _ERRATIC_LINKS = 20, 0.09
# The link ends lost for each that the network gains, below which a hub hardly notices.
_SLOW_TURNOVER, _RARE_DEATHS = 0.15, 0.05


def doubts_about(run: Stepper) -> Doubts:
    """Return what is in doubt about the network that a run has reached."""
    rates, state = run.final, run.now()
    nonlinear = [flow for flow in rates.gains if not flow.weight.is_linear]
    repeats = {flow: _same_site(run, state, flow.weight, flow.weight) for flow in nonlinear}
    lasting = {flow: x for flow, x in repeats.items() if not _fades(flow.weight)}
    race, few = max(lasting.values(), default=0), max(repeats.values(), default=0) > _FEW_SITES
    turnover = rates.moved_ends(run.t, state.mean_k)[1] * state.sites / max(state.ends, 1)
    turnover /= 1 - rates.deaths

    pmf = mean_degree = narrow_bands = None
    if race * max(turnover, 1) > (_MORTAL_RACE if rates.deaths else _RACE):
        narrow_bands = "a few sites race for most of the weight, and a late one may win by chance"
        if turnover > _SLOW_TURNOVER or rates.deaths > _RARE_DEATHS:
            pmf = "a few sites hold most of the weight, and removal or rewiring can overthrow them"
            steady = rates.deaths >= _SHORT_LIVES * (1 - rates.deaths) and len(rates.losses) == 1
            mean_degree = None if steady else pmf
    if any(x > _ONE_WINNER and _is_fit_and_steep(flow.weight) for flow, x in lasting.items()):
        mean_degree = (
            "one site wins by its fitness and its head start, and holds most of the weight"
        )
    if race > _ONE_WINNER and _late_winners(run) > _LATE_WINNERS:
        mean_degree = "sites 11–100 owe much of their mean degree to a rare chance to be the hub"
    if any(x > _RACE and not run.weighs_newborn(flow.weight) for flow, x in lasting.items()):
        pmf = "newborn sites have no weight, and the first site to gain one takes all the links"
    if _is_too_small(run):
        pmf = "the network is so small that single events shape it"
    if cause := _closed_core(run, state) or _link_weight_doubt(run, state, turnover):
        pmf = mean_degree = cause
    young = [flow for flow in repeats if flow not in lasting]
    if any(repeats[flow] * (_spread(run, flow.weight) - 1) > _UNEVEN_YOUNG for flow in young):
        pmf = "one of the last few sites takes most of the links for a while"
    if _takes_turns(run) and any(repeats[flow] > _YOUNG_TURNS for flow in young):
        pmf = "new links go to the last few sites, which several Grow rules make unlike"
    close_pairs = [flow for flow in young if flow.partner and _fades(flow.partner)]
    if not run.model.multilinks and any(_is_crowded(run, state, flow) for flow in close_pairs):
        pmf = "new links join the last few sites, which are mostly linked already"
    links = "new links join only sites of nearly the same age" if close_pairs else None
    return Doubts(pmf, mean_degree, links, narrow_bands, _strain(run, state, few, turnover), few)


def _same_site(run: Stepper, state: MidpointState, first: Weight, second: Weight) -> float:
    """Return the chance that draws by two weights fall on the same site."""
    shares = run.closure.shares(first, state) * run.closure.shares(second, state)
    return float(np.vdot(state.counts, shares))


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


def _fades(weight: Weight) -> bool:
    """Whether the weight falls at least as fast as 1/age, so that young sites hold it."""
    logs = (part.age.log(age=[1e3, 1e6]) for part in weight.products)
    return all(old == -np.inf or young - old >= np.log(1e3) - 1e-9 for young, old in logs)


def _takes_turns(run: Stepper) -> bool:
    """Whether several Grow rules make the sites, which the cohorts of the grid then average."""
    return run.rates.period > 1


def _power(weight: Weight, k: float = 20) -> float:
    """Return the power with which a weight grows from one degree to twice that."""
    logs = (x.degree.log(k=[k, 2 * k], mean_k=1) for x in weight.in_one_degree.products)
    return max(float(np.diff(x.clip(-1e6))[0]) for x in logs) / float(np.log(2))


def _is_fit_and_steep(weight: Weight) -> bool:
    fit = [part for part in weight.in_one_degree.products if not part.fitness.is_one]
    return any(part.degree.slope is None and _power(part) > 1 for part in fit)


def _spread(run: Stepper, weight: Weight) -> float:
    """Return by what factor fitness and a steep degree factor raise the variance of a weight."""
    classes, k = run.network.classes, max(run.final.mean_degree, 1)
    factors = np.nan_to_num(weight.in_one_degree(k, 1, classes.fitness, k))
    by_fitness = classes.chances @ factors**2 / (classes.chances @ factors + 1e-150) ** 2
    steepest = max(_power(weight), _power(weight, k), 1)
    return float(by_fitness) * min(steepest, 1e3) ** 2


def _is_crowded(run: Stepper, state: MidpointState, flow: Flow) -> bool:
    assert flow.partner is not None
    return _same_site(run, state, flow.weight, flow.partner) > _YOUNG_PAIRS


def _link_scatter(run: Stepper, t: float) -> float:
    """Return the relative variance of the number of links that t births bring."""
    return (
        run.rates.link_variance(t) / (run.final.net_ends / run.coordinates.ends_per_link) ** 2 / t
    )


def _is_too_small(run: Stepper) -> bool:
    only_grows = all(event.kind is Kind.BIRTH for event in run.rates.events)
    if only_grows or not run.model.start.sites < run.t < SMALL_NETWORK:
        return False
    return run.t < _TINY or _link_scatter(run, run.t) > _ERRATIC_LINKS


def _closed_core(run: Stepper, state: MidpointState) -> str | None:
    rates = run.rates
    shut_out = not any(run.weighs_newborn(flow.weight) for flow in rates.gains)
    if rates.gains and shut_out and not any(event.fills for event in rates.births) and state.ends:
        return "newborn sites never gain a link, so the first few sites hold them all"
    return None


def _link_weight_doubt(run: Stepper, state: MidpointState, turnover: float) -> str | None:
    weights = [
        x.link_weight for x in run.rates.losses if x.link_weight and x.channel is Channel.PAIR
    ]
    if not (run.table and weights and state.ends > 2 and run.t > run.model.start.sites):
        return None
    if max(map(run.table.unevenness, weights)) > _UNEVEN_LINKS:
        return "the link weight is so uneven that the links which it removes run out"
    spares_hubs = any(weight(k1=20, k2=20) < weight(k1=2, k2=2) / 2 for weight in weights)
    if spares_hubs and turnover > _SPARED_TURNOVER:
        return "the link weight spares the hubs, whose links then gather in a dense core"
    # In a small network every site is a large part of the whole.
    if state.by_degree @ state.nodes**2 / state.ends**2 > _LINKED_HUBS + 2 / state.sites:
        return "a few hubs hold most links, and their removal by a link weight depends on which"
    return None


def _strain(run: Stepper, state: MidpointState, few: bool, turnover: float) -> str | None:
    """Return why errors may exceed the usual ones of the method, if there is a reason."""
    rates = run.final
    if few:
        return "a few sites hold most of the weight"
    if rates.uses_age and _takes_turns(run):
        return "sites of nearly the same age come from different Grow rules"
    if _link_scatter(run, 30) > _FEW_LINKS:
        return "the number of links varies much from one network to the next"
    if rates.deaths or turnover > 1 or rates.uses_link_weight:
        return "removals tie a site's degree to those of its neighbours"
    return None
