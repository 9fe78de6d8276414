"""P(k) of the infinite network, from the master equation at the roots of its constants.

With age, the cohorts give P(k) as far as they can be trusted. Beyond that the sites are old, so the
ratios of the chain without age continue it.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from continuum.numeric.degrees.table import LogDistribution
from continuum.numeric.rates import rates_of
from continuum.numeric.stationary.births import UNLINKED
from continuum.numeric.stationary.chain import LOG_ZERO, Chain, solve_chain
from continuum.numeric.stationary.cohort import STAGES, AgeSums, follow_cohorts, last_degree
from continuum.numeric.stationary.consistency import COHORT_NODES, resolved, solve
from continuum.numeric.stationary.kinetics import FLOOR, Kinetics
from continuum.numeric.stationary.rates import LongTimeRates, long_time_rates
from continuum.numeric.stationary.youth import youth
from continuum.support.arguments import Floats, Integers
from continuum.support.errors import SolverError, Unsupported
from continuum.symbolic.stationary.site import SiteRates

_TOLERANCE = 1e-6
_LEAST_TRUSTED = 1e-13
_UNBOUNDED_NODES = 500
# Beyond these, tests/studies/infinite_network.py finds errors above 0.015 in P(k).
_MAX_CORRECTION, _MAX_DOMINANCE, _MAX_SUPERLINEAR_DOMINANCE = 0.025, 0.16, 0.035
_MAX_LOST_TOGETHER, _MAX_COLLISIONS, _MAX_BLOCKED = 0.06, 0.2, 0.5


@lru_cache(maxsize=32)
def stationary_table(site: SiteRates) -> LogDistribution:
    """Return the distribution of the finite degrees."""
    solution = solve(rates := long_time_rates(site))
    kinetics, mean = solution.kinetics, rates.mean_degree * (1 - solution.condensed)
    if rates.model.multilinks and kinetics.floors.any() and _overshoots(kinetics):
        raise Unsupported(
            "the sites fill up to a weight of zero, so all the links of a step pile up on the few "
            "that are not yet full, which no rate describes; set multilinks=False"
        )
    if any(gain.age_factor_summable and gain.runaway for gain in rates.gains):
        raise Unsupported(
            "a condensate forms only when a young site outruns its age by a rare streak of links, "
            "which can take any number of births; give a finite t, or simulate"
        )
    young = bool(rates.young_gains) and not rates.stuck and solution.condensed < 1
    if young:
        _require_weak_correlations(rates)
    if rates.ages and (young or kinetics.strengths.any()):
        kinetics = replace(kinetics, nodes=COHORT_NODES)
        return LogDistribution.of_chain(_with_age(kinetics), kinetics.fitness[1], mean)
    if not rates.bounded_fitness:
        kinetics = replace(kinetics, nodes=_UNBOUNDED_NODES)
    return LogDistribution.of_chain(resolved(kinetics)[1], kinetics.fitness[1], mean)


@lru_cache(maxsize=32)
def settled_table(site: SiteRates) -> LogDistribution:
    """Return the distribution under removal by a link weight."""
    from continuum.numeric.master.limit import settled_rates

    rates = long_time_rates(site)
    settled, panels = settled_rates(rates.model), rates.born.panels
    chain = solve_chain(
        lambda k: settled.gain(k)[None], settled.loss, rates.renewal, rates.born, panels
    )
    return LogDistribution.of_chain(chain, np.ones(1), rates.mean_degree)


def _require_weak_correlations(rates: LongTimeRates) -> None:
    """Refuse young sites that depend on each other beyond a first-order correction."""
    found = youth(rates, COHORT_NODES)
    superlinear = any(x.power > 1 for gain in rates.young_gains for x in gain.products)
    if found.dominance > (_MAX_SUPERLINEAR_DOMINANCE if superlinear else _MAX_DOMINANCE):
        raise Unsupported(
            "one of the last few sites takes most of the links for a while, which no mean field "
            "follows; use a weight that varies less with degree and fitness, or simulate"
        )
    if found.repeated * (rates.renewal - 1) / (2 * rates.renewal - 1) > _MAX_LOST_TOGETHER:
        raise Unsupported(
            "the last few sites link to each other repeatedly, so a removed site takes several "
            "links from one neighbour at once, which no rate describes; set multilinks=False"
        )
    if found.collisions > _MAX_COLLISIONS or found.blocked > _MAX_BLOCKED:
        raise Unsupported(
            "the new links use up the pairs among the last few sites, which no mean "
            "field follows; let the weight reach more ages, set multilinks=True, or simulate"
        )
    births = rates_of(rates.model).births
    # Bursts of repeated links from one birth make the higher orders larger.
    bursts = rates.model.multilinks and any(x.fixed_links is None for x in births)
    if found.correction > _MAX_CORRECTION / (1 + bursts):
        raise Unsupported(
            f"the last few sites depend on each other so much that P(k) shifts by "
            f"{found.correction:.2g}, which no mean field follows; let the weight reach more ages, "
            "set multilinks=True if links join such sites, or simulate"
        )


def _overshoots(kinetics: Kinetics) -> bool:
    """Whether a newborn site brings several links, and has more than the floor of a weight."""
    degrees = np.flatnonzero(kinetics.born.listed).astype(float)
    full = np.flatnonzero(kinetics.floors).tolist()
    is_open = any((kinetics.weights(index, degrees) > FLOOR).any() for index in full)
    return bool(is_open and degrees[-1] > 1)


@np.errstate(divide="ignore", invalid="ignore")
def _with_age(kinetics: Kinetics) -> Chain:
    shares = kinetics.fitness[1]
    last = last_degree(kinetics, 2048 if len(shares) == 1 else 256)
    kinetics = kinetics.with_head(last + 1)
    chain = kinetics.chain()
    coarse, fine = (follow_cohorts(kinetics, chain, last, size) for size in (STAGES, STAGES + 2))
    errors = np.abs(coarse.pmf - fine.pmf)
    if not (error := (shares @ errors).max()) < _TOLERANCE:
        raise SolverError(
            f"P(k) is uncertain by {error:.2g}, as the rates change too fast with age; "
            "use lower rates or a smoother weight"
        )
    trusted = (fine.pmf > _LEAST_TRUSTED) & (errors < 1e-4 * fine.pmf)
    joints = last - trusted[:, ::-1].argmax(axis=1)
    if not (kinetics.acts_on_old_sites @ kinetics.strengths):
        chain = _geometric(kinetics, fine.pmf, joints)
    return _joined(fine, chain, joints)


def _geometric(kinetics: Kinetics, pmf: Floats, joints: Integers) -> Chain:
    """Return a chain that keeps each row's last trusted ratio, for sites that stop gaining."""
    rows = np.arange(len(pmf))
    ratios = np.nan_to_num(pmf[rows, joints + 1 - (joints == pmf.shape[1] - 1)] / pmf[rows, joints])
    ratios = ratios.clip(0, 0.999)

    def gain(degrees: Floats) -> Floats:
        return np.asarray(np.multiply.outer(ratios / (1 - ratios), np.ones_like(degrees)))

    return solve_chain(gain, np.zeros_like, 1.0, UNLINKED, kinetics.panels)


def _joined(cohorts: AgeSums, chain: Chain, joints: Integers) -> Chain:
    """Return the chain with the cohorts' P(k) up to each row's joint, and scaled to fit beyond."""
    rows, last = np.arange(len(joints)), cohorts.pmf.shape[1] - 1
    log_cohorts = np.log(np.maximum(cohorts.pmf, 0))
    by_value = log_cohorts[rows, joints] - chain.log_pmf[rows, joints]
    # Where a noticeable share of the sites has escaped, the tail must hold exactly that share.
    by_share = np.log(cohorts.escaped) - chain.log_sf[:, last]
    shift = np.where((joints == last) & (cohorts.escaped > 1e-10), by_share, by_value)
    shift = np.where(np.isfinite(shift), shift, LOG_ZERO)[:, None]
    log_pmf = chain.log_pmf + shift
    head = np.arange(last + 1) <= joints[:, None]
    log_pmf[:, : last + 1][head] = log_cohorts[head]
    terms = np.append(chain.log_sf[:, -1:] + shift, log_pmf[:, :0:-1], axis=1)
    return replace(
        chain,
        log_pmf=np.where(log_pmf > LOG_ZERO / 2, log_pmf, -np.inf),
        log_sf=np.logaddexp.accumulate(terms, axis=1)[:, ::-1],
        far_log_pmf=chain.far_log_pmf + shift[..., None],
        far_log_sf=chain.far_log_sf + shift[..., None],
    )
