"""P(k) of a degree that depends on a site's other degree, or of their sum.

Summed over the other degree, the fitness and the age, the master equation is that of `chain`, with
the mean rates of the sites that have the degree k. The lattice gives those means. They vary far
more slowly than P(k), so the chain carries them to degrees that no lattice resolves.
"""

from functools import lru_cache

import numpy as np
from scipy.interpolate import PchipInterpolator

from continuum.numeric.degrees.table import LogDistribution
from continuum.numeric.grids.degrees import scattered
from continuum.numeric.stationary.births import BirthDegrees
from continuum.numeric.stationary.chain import Chain, Rate, solve_chain
from continuum.numeric.stationary.joint_roots import joint_roots, require_old_sites
from continuum.numeric.stationary.lattice import FIELDS, Lattice
from continuum.support.arguments import Floats
from continuum.support.errors import SolverError
from continuum.symbolic.stationary.joint import JointRates

_WORK = 8e5
_LEAST_SHARE = 1e-250
# The means are continued from where this share of the sites is near the last node of a degree.
_MOST_AT_THE_EDGE, _ALWAYS_TRUSTED = 0.1, 30
_TOLERANCE = 2e-3


@lru_cache(maxsize=32)
def joint_table(joint: JointRates, condenses: bool) -> LogDistribution:
    """Return the distribution of the finite degrees."""
    require_old_sites(joint)
    strengths, born = joint_roots(joint), BirthDegrees.of(joint.own_births)
    fine, *coarser = (_mean_rates(x, strengths) for x in Lattice.ladder(joint, _WORK))

    def chain(gain: Rate, loss: Rate) -> Chain:
        renewal = float(joint.sides[FIELDS[0]].renewal)
        return solve_chain(lambda k: gain(k)[None], loss, renewal, born, born.panels)

    found = chain(*map(_extrapolated, fine, *coarser))
    error = np.abs(np.exp(found.log_pmf) - np.exp(chain(*fine).log_pmf)).max()
    if not error < _TOLERANCE:
        raise SolverError(
            f"P(k) is uncertain by {error:.2g}, as the joint law of k_in and k_out is too wide for "
            "its lattice; use a lower mean degree or fewer fitnesses, or simulate"
        )
    mean = found.mean(lambda k: k)[0] if condenses else joint.mean_degree(joint.of)
    return LogDistribution.of_chain(found, np.ones(1), float(mean))


def _mean_rates(lattice: Lattice, strengths: Floats) -> tuple[Rate, Rate]:
    """Return the mean gain and the mean loss of the sites of each degree."""
    joint, (sites, gains, losses) = lattice.joint, lattice.flows(strengths, _LEAST_SHARE)
    axes = [FIELDS.index(field) for field in joint.fields]
    degrees = sum((lattice.degrees[axis] for axis in axes), np.zeros(sites.shape[1:]))
    own = (x for (field, _), x in zip(joint.weights, gains, strict=True) if field in joint.fields)
    rates = (np.sum(x, axis=0) for x in (sum(own, 0 * sites), sum(losses[axis] for axis in axes)))
    sites = sites.sum(axis=0)
    parts = sites, sites * degrees, *rates, sites * lattice.at_the_edge
    sums = np.array([scattered([lattice.bins], [degrees], x)[:, 0] for x in parts])
    sums, edge = sums[:-1], sums[-1]
    trusted = np.logical_and.accumulate(edge <= _MOST_AT_THE_EDGE * sums[0])
    sums = sums[:, (sums[0] > _LEAST_SHARE) & (trusted | (lattice.bins < _ALWAYS_TRUSTED))]
    places, first = np.unique((sums[1] / sums[0]).round(9), return_index=True)
    gain, loss = sums[2:, first] / sums[0, first]
    return _continued(places, gain), _continued(places, loss)


def _continued(degrees: Floats, rates: Floats) -> Rate:
    """Return a rate between some degrees, and beyond them as a power that is at most linear."""
    if len(degrees) == 1:
        return lambda k: np.full_like(k, rates[0])
    x, start = np.log1p(degrees), np.searchsorted(degrees[:-2], degrees[-1] / 3)
    with np.errstate(divide="ignore", invalid="ignore"):
        power = np.nan_to_num(np.log(rates[-1] / rates[start]) / (x[-1] - x[start])).clip(-9, 1)
    per_link = PchipInterpolator(x, rates / (1 + degrees))

    def rate(k: Floats) -> Floats:
        within = np.log1p(k).clip(x[0], x[-1])
        beyond = (np.log1p(k) - x[-1]).clip(0)
        return np.asarray(per_link(within).clip(0) * np.exp(within + power * beyond))

    return rate


def _extrapolated(fine: Rate, middle: Rate, coarse: Rate) -> Rate:
    """Return a rate at a spacing of zero, by the parabola through those of the ladder."""
    return lambda k: np.maximum(6 * fine(k) - 8 * middle(k) + 3 * coarse(k), fine(k) / 2)
