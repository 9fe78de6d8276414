"""The master equation of the sites of one logarithmic age τ, for rates that depend on age:

    ∂p(k)/∂τ = g(k−1,τ) p(k−1) + l(k+1) p(k+1) − (g(k,τ) + l(k)) p(k),   P(k) = ν ∫ e^−ντ p(k) dτ.

Where the rates are linear in k, the mean of p obeys an equation of its own, which is enough to
find the constants.
"""

import math
from dataclasses import dataclass

import numpy as np

from continuum.numeric.stationary.chain import Chain
from continuum.numeric.stationary.kinetics import Kinetics
from continuum.numeric.stationary.life import OLD
from continuum.numeric.stationary.youth import youth
from continuum.support.arguments import Floats
from continuum.support.errors import SolverError

STAGES = 8
_MAX_CELLS = 2**17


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
    gain, source = np.moveaxis(np.array(lines), -1, 0) * kinetics.strengths[:, None]
    slopes, offsets = (
        np.pad(gain, ((0, 1), (0, 0)), constant_values=1),
        np.pad(source, ((0, 1), (0, 0))),
    )
    drain = renewal + rates.loss
    # The degree of a cohort, times the share of the living sites that are at least as old.
    degree = np.full(len(values), kinetics.born.mean)
    means, older = np.zeros((len(slopes), len(degree))), 1.0
    if rates.ages:
        course, older = rates.life(STAGES + 2), math.exp(-renewal * OLD)
        clocks, shares = np.append(course.clocks, [course.speed], 0), np.exp(-renewal * course.tau)
        growth = np.tensordot(gain.T, course.clocks, 1) - drain * course.speed
        inflow = (np.tensordot(source.T, course.clocks, 1) * shares) @ course.integral.T
        matrices = np.eye(len(course.integral)) - course.integral * growth[..., None, :]
        responses = np.linalg.solve(matrices, np.stack([np.ones_like(inflow), inflow], axis=-1))
        for stretch, share in enumerate(shares):
            stages = degree[:, None] * responses[:, stretch, :, 0] + responses[:, stretch, :, 1]
            measure = renewal * clocks[:, stretch] * course.integral[-1]
            means += slopes * (measure @ stages.T) + offsets * (measure @ share)[:, None]
            degree = stages[:, -1]
    gap = np.maximum(drain - kinetics.acts_on_old_sites @ gain, 1e-15 * drain)
    old_degree = (renewal * degree + older * kinetics.acts_on_old_sites @ source) / gap
    old = np.append(kinetics.acts_on_old_sites, 1)[:, None]
    return np.asarray(means + old * (slopes * old_degree + offsets * older))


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
    course, renewal = kinetics.rates.life(stages), kinetics.rates.renewal
    degrees = np.arange(last + 1.0)
    gains, losses = kinetics.gains(degrees), kinetics.loss(degrees)
    old = kinetics.old_gain(degrees[-1:])[:, 0]
    with np.errstate(invalid="ignore", divide="ignore"):
        leaving = renewal * np.exp(chain.log_sf[:, last] - chain.log_pmf[:, last]) / old
    gains[..., -1] *= np.where((leaving > 0) & (old > 0), leaving, 1)
    cohort, delivered = np.zeros(gains.shape[1:]), np.zeros(gains.shape[:2])
    grown = kinetics.born.up_to(last)[None]
    if kinetics.rates.young_gains:
        grown = youth(kinetics.rates, kinetics.nodes).pmf[:, : last + 1]
    cohort[:, : grown.shape[1]] = grown
    pmf, escaped = np.zeros_like(cohort), 1 - cohort.sum(axis=1)
    escaped[escaped < 1e-14] = 0
    derivative = np.linalg.inv(course.integral).astype(float)
    for stretch, (tau, speed) in enumerate(zip(course.tau, course.speed, strict=True)):
        if renewal * tau[0] > OLD:
            break
        clocks = course.clocks[:, stretch]
        gain = np.tensordot(gains, clocks, (0, 0))
        values = _collocate(cohort, gain, np.outer(losses, speed), derivative)
        measure = np.exp(-renewal * tau) * course.integral[-1]
        pmf += values @ (renewal * measure * speed)
        escaped += (values[:, -1] * gain[:, -1]) @ measure
        delivered += renewal * np.einsum("grk,rkg->gr", gains, values @ (clocks * measure).T)
        cohort = values[..., -1]
    return AgeSums(pmf, np.maximum(escaped, 0), delivered)


def _collocate(start: Floats, gain: Floats, loss: Floats, derivative: Floats) -> Floats:
    """Return the cohort at the stages of one stretch, by row, degree and stage."""
    from scipy.linalg import solve_banded

    stages = len(derivative)
    bands = np.zeros((2 * stages + 1, *gain.shape))
    for column in range(stages):
        bands[stages - column : 2 * stages - column, ..., column] = derivative[
            :, column, None, None
        ]
    bands[0] = -loss
    bands[stages] += gain + loss
    bands[-1, :, :-1] = -gain[:, :-1]
    known = np.multiply.outer(start, derivative.sum(axis=1)).ravel()
    solved = solve_banded(
        (stages, stages), bands.reshape(len(bands), -1), known, check_finite=False
    )
    return np.asarray(solved).reshape(gain.shape)
