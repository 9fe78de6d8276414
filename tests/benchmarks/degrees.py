"""The infinite network: the time to solve a model, and to read its P(k)."""

import itertools
import time
from functools import partial

import mpmath
import numpy as np
from scipy import stats

from continuum import AddLinks, Grow, Model, RemoveLinks, Rewire, degree_distribution, models
from tests.benchmarks.timing import Row, best_times

# Each takes a parameter that changes from call to call, so that no result comes from a cache.
MODELS = {
    "decaying, c near −1/2": lambda x: models.decaying(-x),
    "weight k^a": models.nonlinear,
    "aging": models.aging,
    "fitness": lambda x: models.fitness(fitness=stats.uniform(x, 1)),
    "rewiring by site": lambda x: Model(Rewire(x, "site", "k + 1"), Grow(2, "k + 1")),
    "age, fitness, losses and k^a": lambda x: Model(
        RemoveLinks(x), Grow(2, "fitness*sqrt(k/age)"), fitness=stats.uniform()
    ),
    "a power law of links": lambda x: Model(Grow(stats.zipf(2 + x), "k + sqrt(k)")),
    "age, fitness and rewiring": lambda x: Model(
        Rewire(x / 2, "site"), Grow(2, "k*fitness/sqrt(age)"), fitness=stats.uniform()
    ),
    "a weight that fades fast, with fitness": lambda x: Model(
        Grow(2, f"k*fitness*exp(-age/{60 * x})"), fitness=stats.uniform()
    ),
    "rewiring by a neighbour": lambda x: Model(Rewire(x / 2, "neighbour"), Grow(2)),
    "in-degree, with both degrees changing": lambda x: models.developing(x, directed=True),
    "the same, with age and fitness": lambda x: Model(
        AddLinks(x), Grow(2, "k*fitness/sqrt(age)"), fitness=stats.uniform(), directed=True
    ),
}


def rows():
    values = (0.5 + step * 1e-6 for step in itertools.count(1))
    for name, make in MODELS.items():
        (seconds,) = best_times(
            lambda make=make: degree_distribution(make(next(values))).pmf(2),
            repeats=2,
            clock=time.process_time,
        )
        yield Row(f"P(k) of the infinite network: {name}", "", seconds, unit="s")

    p = degree_distribution(models.decaying(-0.25))
    degrees = np.geomspace(1, 1e9, 10**6).round()
    few = degrees[::1000].tolist()

    def by_mpmath():
        return [1.5 * mpmath.beta(k, 4) * mpmath.hyp2f1(k, 3, k + 4, 0.5) for k in few]

    ours, theirs = best_times(partial(p.pmf, degrees), by_mpmath, repeats=3)
    yield Row("P(k) at 10⁶ degrees up to 10⁹", "", ours, unit="s")
    ratio = (theirs / len(few)) / (ours / len(degrees))
    yield Row("P(k), per degree", "the closed form in mpmath", ratio)

    views = {
        "P(K > k) at 10⁶ degrees": partial(p.sf, degrees),
        "⟨k²⟩ of the infinite network": partial(p.moment, 2),
        "its printed report": partial(str, p),
    }
    for name, seconds in zip(views, best_times(*views.values(), repeats=3), strict=True):
        yield Row(name, "", seconds, unit="s")

    precise = degree_distribution(models.decaying("-1/2 + 1e-6"), dps=50)
    (seconds,) = best_times(partial(precise.pmf, 10**9), repeats=3)
    yield Row("P(10⁹) to 50 digits, c within 10⁻⁶ of −1/2", "", seconds, unit="s")
