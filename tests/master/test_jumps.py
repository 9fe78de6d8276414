"""The step of birth and death on the grid of degrees."""

import numpy as np
import pytest
from scipy import stats

from continuum.numeric.grids.degrees import degree_nodes, placed
from continuum.numeric.master.jumps import NO_SOURCE, advanced, fill_dips, jumps_of

NODES = degree_nodes(25, 1 / 24)[:220]


def step(counts, gain, loss, theta, seen=None):
    shape = (-1, 1, 1)
    seen = counts if seen is None else seen
    jumps = jumps_of(NODES, 0.0, gain.reshape(shape), loss[:, None], seen.reshape(shape), theta)
    after = advanced(counts.reshape(shape), jumps, theta, 0.0, NO_SOURCE)
    fill_dips(after, NODES)
    return after.ravel()


def yule_error(steps, duration=5.0):
    """Return the error in P(k ≤ 20) of a site that gains at the rate k, whose law is geometric."""
    counts = placed(NODES, 1).ravel()
    for _ in range(steps):
        counts = step(counts, NODES * duration / steps, 0 * NODES, 0.5)
    return counts[1:21] / stats.geom.pmf(np.arange(1, 21), np.exp(-duration)) - 1


def test_the_step_is_of_second_order():
    coarse, fine = (np.abs(yule_error(steps)).max() for steps in (100, 200))
    assert coarse / fine == pytest.approx(4, rel=0.05)


def test_one_event_is_a_coin_toss():
    gain = np.full_like(NODES, 0.25)
    after = step(placed(NODES, 3).ravel(), gain, gain / 2, 0.0)
    assert after[2:5] == pytest.approx([0.125, 0.625, 0.25])


def test_a_steep_front_keeps_its_sites_and_stays_positive():
    counts = placed(NODES, 1000).ravel()
    for _ in range(30):
        middle = counts
        for _ in range(2):  # as in the solver, the limiter looks at the middle of the step
            end = step(counts, 0.06 * NODES, 0 * NODES, 0.5, middle)
            middle = (counts + end) / 2
        counts = end
    assert counts.min() >= 0
    assert counts.sum() == pytest.approx(1)
    assert counts @ NODES == pytest.approx(1000 * np.exp(30 * 0.06), rel=0.02)
