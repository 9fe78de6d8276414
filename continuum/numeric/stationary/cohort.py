"""The master equation of the sites of one logarithmic age τ, for rates that depend on age:

    ∂p(k)/∂τ = g(k−1,τ) p(k−1) + l(k+1) p(k+1) − (g(k,τ) + l(k)) p(k),   P(k) = ν ∫ e^−ντ p(k) dτ.

Where the rates are linear in k, the mean of p obeys an equation of its own, which is enough to
find the constants.
"""

from dataclasses import dataclass

import numpy as np

from continuum.numeric.stationary.chain import Chain
from continuum.numeric.stationary.kinetics import Kinetics
from continuum.numeric.stationary.life import Life
from continuum.numeric.stationary.youth import youth
from continuum.support.arguments import Floats
from continuum.support.errors import SolverError

STAGES = 8
_MAX_CELLS = 2**17
# By this τ every age factor is within 1e-10 of its limit, and the older sites are solved at once.
_OLD = 24.0
_NEGLIGIBLE = 1e-30


@dataclass(frozen=True, eq=False)
class AgeSums:
    """Sums over all ages, by row. `escaped` is the share of the sites beyond the last degree."""

    pmf: Floats
    escaped: Floats
    delivered: Floats


def linear_means(kinetics: Kinetics) -> Floats:
    """Return the mean rate of each gain, and last the mean degree, by row."""
    rates, renewal, values = kinetics.rates, kinetics.rates.renewal, kinetics.fitness[0]
    lines = [x.by_fitness((p.line or () for p in x.products), values) for x in rates.gains]
    # Each gain's rate, and last the degree itself, as rows that act on (1, k).
    gains = np.array(lines)[..., ::-1] * kinetics.strengths[:, None, None]
    rows = np.append(gains, np.tile([0, 1], (1, len(values), 1)), axis=0)
    changes = np.append(gains, -rates.loss * rows[-1:], axis=0)
    born = np.tile([1, kinetics.born.mean], (len(values), 1))
    sums, old = rates.life(STAGES + 2).means(born, changes[:, :, None])
    lasting = np.append(kinetics.acts_on_old_sites, 1)
    source, growth = np.tensordot(lasting, changes, 1).T
    gap = np.maximum(renewal - growth, 1e-15 * (renewal + rates.loss))
    old[:, 1] = (renewal * old[:, 1] + source * old[:, 0]) / gap
    return np.asarray(np.vecdot(rows, sums + np.multiply.outer(lasting, old)))


def last_degree(kinetics: Kinetics, least: int) -> int:
    """Return the degree up to which the cohorts are followed."""
    last = least + int(8 * kinetics.rates.mean_degree) + kinetics.born.bulk() + 1
    if last * len(kinetics.fitness[0]) > _MAX_CELLS:
        raise SolverError(
            f"a weight with age needs {last} degrees for each of {len(kinetics.fitness[0])} "
            f"fitnesses, and {_MAX_CELLS} fit; use a lower mean degree or fewer fitnesses"
        )
    return last


def follow_cohorts(kinetics: Kinetics, chain: Chain, last: int, stages: int = STAGES) -> AgeSums:
    """Integrate the master equation for the degrees up to `last`.

    Sites leave the last degree for good as often as they do in `chain`, the solution for old ones.
    """
    from continuum.numeric.stationary.collocation import Jumps

    renewal, degrees = kinetics.rates.renewal, np.arange(last + 1.0)
    gains, losses = kinetics.gains(degrees), kinetics.loss(degrees)
    old = kinetics.old_gain(degrees[-1:])[:, 0]
    with np.errstate(invalid="ignore", divide="ignore"):
        leaving = renewal * np.exp(chain.log_sf[:, last] - chain.log_pmf[:, last]) / old
    gains[..., -1] *= np.where((leaving > 0) & (old > 0), leaving, 1)
    cohort, grown = np.zeros(gains.shape[1:]), kinetics.born.up_to(last)[None]
    if kinetics.rates.young_gains:
        grown = youth(kinetics.rates, kinetics.nodes).pmf[:, : last + 1]
    cohort[:, : grown.shape[1]] = grown
    escaped = 1 - cohort.sum(axis=1)
    escaped[escaped < 1e-14] = 0
    jumps = Jumps(gains[:, :, None], np.zeros(len(gains), np.int64), losses, np.zeros(1))
    young, cohort = kinetics.rates.life(stages, _OLD).laws(cohort[:, None], jumps, _NEGLIGIBLE)
    later = Life.of_old_sites(np.append(kinetics.acts_on_old_sites, 1), renewal)
    sums = (young + later.laws(cohort, jumps, _NEGLIGIBLE)[0])[:, :, 0]
    flows = gains * sums[:-1]
    escaped += flows[..., -1].sum(axis=0) / renewal
    return AgeSums(sums[-1], np.maximum(escaped, 0), flows.sum(axis=-1))
