"""The time that each finite-size method takes."""

import time
from functools import partial

from continuum import models
from continuum.numeric.exact.chain import exact_chain
from continuum.numeric.master.solution import _solve
from continuum.numeric.methods import finite_size
from tests.benchmarks.timing import Row, best_times

# The name, the model, its size and the ceiling in seconds.
CASES = [
    ("decaying, c=-1/4", models.decaying(-0.25), 10**3, 0.2),
    ("decaying, c=-3/4", models.decaying(-0.75), 10**4, 2),
    ("BA, m=1", models.barabasi_albert(), 10**4, 0.2),
    ("BA, m=1", models.barabasi_albert(), 10**5, 1),
    ("BA, m=3", models.barabasi_albert(3), 10**6, 1),
    ("BA, m=3", models.barabasi_albert(3), 10**12, None),
    ("decaying, c=-1, m=2", models.decaying(-1, m=2), 10**6, None),
    ("developing, c=1", models.developing(1), 10**4, None),
    ("developing, c=1", models.developing(1), 10**12, None),
    ("weight k^0.5", models.nonlinear(0.5), 10**6, 1),
    ("site removal", models.site_removal(0.5, m=2), 10**6, 1),
    ("fitness", models.fitness(), 10**6, 1),
    ("aging", models.aging(0.5), 10**6, 1.5),
    ("aging", models.aging(0.5), 10**9, None),
    ("Price, m=3", models.price(1, 3), 10**6, 1),
    ("accelerated, θ=1/2", models.accelerated(0.5), 10**6, 1),
    ("developing, c=1, in both degrees", models.developing(1, directed=True), 10**6, None),
    ("removal by k1*k2, c=-1/4", models.product_removal(-0.25), 10**6, None),
]


def solve_afresh(model, t):
    exact_chain.cache_clear()
    _solve.cache_clear()
    return finite_size(model, t)


def rows():
    for name, model, t, ceiling in CASES:
        method = finite_size(model, t).method
        (seconds,) = best_times(partial(solve_afresh, model, t), repeats=2, clock=time.process_time)
        yield Row(
            f"finite-size P(k) and k(s), {name}, t={t:.0e}", "", seconds, ceiling, "s", method
        )
