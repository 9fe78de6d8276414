"""The time of the first call of each view beyond the mean, and what correlations cost a run."""

import time
from functools import partial

from continuum import degree_distribution, models
from continuum.numeric.fluctuations.neighbours import neighbours
from continuum.numeric.fluctuations.sites import site_laws
from continuum.numeric.fluctuations.survivors import corrected_laws
from continuum_validation import simulate
from tests.benchmarks.timing import Row, best_times

CASES = [
    ("BA, m=1", models.barabasi_albert(), 10**4),
    ("BA, m=3", models.barabasi_albert(3), 10**9),
    ("developing, c=1", models.developing(1), 10**4),
    ("developing, c=1", models.developing(1), 10**9),
]


def afresh(view):
    site_laws.cache_clear()
    corrected_laws.cache_clear()
    neighbours.cache_clear()
    return view()


def rows():
    degree_distribution(models.developing(1), 300).assortativity()  # loads the compiled code
    for name, model, t in CASES:
        p = degree_distribution(model, t)
        # The two calls of a row make the same solve.
        views = {
            "expected_max or moment": p.expected_max,
            "var(s) or pmf(k, s)": partial(p.var, 100),
            "assortativity or knn": p.assortativity,
        }
        for call, view in views.items():
            (seconds,) = best_times(partial(afresh, view), repeats=1, clock=time.process_time)
            yield Row(f"{call}, {name}, t={t:.0e}", "", seconds, None, "s")
    run = partial(simulate, models.barabasi_albert(), 30_000, runs=300, rng=1, workers=1)
    off, on = best_times(run, partial(run, correlations=True), repeats=2, clock=time.process_time)
    yield Row("simulate BA with correlations, t=3e+04", "without", on / off, None)
