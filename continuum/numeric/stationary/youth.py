"""The first steps of a site, for weights that fade so fast that only the last few sites have any.

In each step a site has several draws, and wins one with the chance w/W. The sum W of so few weights
fluctuates however large the network, so this is a mean field: W is its mean, raised by the site's
own excess over a typical site of its age. An excess from fitness counts in full. One from degree
counts half, since those links would have gone to other young sites. Where a newborn site needs
several distinct targets, each draw is against the weight that the earlier draws have left.
"""

import math

import numpy as np

from continuum.numeric.stationary.kinetics import Kinetics
from continuum.support.arguments import Floats
from continuum.support.errors import SolverError

_ALMOST_ONE = 1 - 1e-16
_MAX_WORK = 2**20


def first_steps(
    kinetics: Kinetics, cohort: Floats, gains: Floats, steps: Floats
) -> tuple[Floats, Floats]:
    """Return the cohort after its discrete steps, and the ends that each gain delivered in them."""
    rates, delivered = kinetics.rates, np.zeros(gains.shape[:2])
    ends = np.array(
        [float(gain.rate / rates.renewal) * gain.age_factor_summable for gain in rates.gains]
    )
    if not ends.any():
        return cohort, delivered
    draws = math.ceil(ends.sum())
    if draws * cohort.size > _MAX_WORK:
        raise SolverError(
            f"{draws} links a step to the last few sites are too many to follow; "
            "use fewer, or a weight that fades more slowly than 1/age"
        )
    only_births = all(gain.only_births for gain in rates.gains if gain.age_factor_summable)
    distinct = draws > 1 and only_births and not rates.model.multilinks
    rivals = _rivals(ends @ steps / ends.sum(), draws)
    for factors, others in zip(steps.T, rivals, strict=True):
        offers = gains * factors[:, None, None] / draws
        weight = np.maximum(offers.sum(axis=0), 1e-300)
        if distinct:
            misses = sum(np.log1p(-_chance(weight, weight + other)) for other in others)
            chance, tries = -np.expm1(misses), 1
        else:
            by_fitness = (weight * cohort).sum(axis=1, keepdims=True)
            excess = (weight - by_fitness) / 2 + by_fitness - kinetics.fitness[1] @ by_fitness
            chance, tries = _chance(weight, 1 + excess), draws
        delivered += kinetics.renewal * (offers * (cohort * tries * chance / weight)).sum(axis=2)
        cohort = _gained(cohort, chance, tries)
    return cohort, delivered


def _chance(weight: Floats, total: Floats) -> Floats:
    return np.minimum(weight / np.maximum(total, weight), _ALMOST_ONE)


def _rivals(shares: Floats, draws: int) -> Floats:
    """Return, by age and draw, the share of the weight that the other sites still have.

    Drawing without repeats is a race of exponential clocks, each with its weight as its rate.
    """
    times = np.append(0, np.geomspace(1e-2, 1e200, 4000))
    older = 1 - shares.sum() if shares.sum() < 1 - 1e-12 else 0
    others, waiting = 1 - np.eye(len(shares)), np.exp(-np.outer(shares, times))
    drawn = others @ (1 - waiting) + older * times
    left = others @ (shares[:, None] * waiting) + older
    return np.array([np.interp(range(draws), *race) for race in zip(drawn, left, strict=True)])


def _gained(cohort: Floats, chance: Floats, tries: int) -> Floats:
    """Return the cohort after each site has won a binomial number of links."""
    result, size = np.zeros_like(cohort), cohort.shape[1]
    log_hit, log_miss = np.log(chance), np.log1p(-np.minimum(chance, _ALMOST_ONE))
    for won in range(min(tries + 1, size)):
        log_share = math.log(math.comb(tries, won)) + won * log_hit + (tries - won) * log_miss
        result[:, won:] += (cohort * np.exp(log_share))[:, : size - won]
    return result
