"""How often the 95% intervals of `fit` cover the truth, on networks from plain Python.

python -m tests.studies.fit_coverage [WORD ...]     runs the cases whose names hold a word
"""

import sys
from collections import defaultdict
from functools import partial
from itertools import count, cycle, product

import numpy as np
from scipy import stats

from continuum import AddLinks, Grow, Model, models
from continuum.model import SCHEDULES
from continuum_validation import fit
from tests.checking import generators as made
from tests.checking.published import FAMILIES, price
from tests.checking.scheduled import evolving

SITES = 1000
TARGET = 0.92
THREE = Model(AddLinks("c", ("k**b", "k**b")), Grow(1, "k**a"))
DECAYING = models.decaying(schedule="bernoulli")
STARTS = made.clique(6), made.clique(12), made.star(10), made.path(15), made.clique(20)


def rate(schedule, declared):
    for seed, c in enumerate(cycle([0.3, 1, 1.5, -0.25, -0.7])):
        preset = models.developing if c > 0 else models.decaying
        model = preset(schedule=schedule if declared else None)
        yield evolving(SITES, seed, c, schedule=schedule), model, {"c": c}


def offset():
    for seed, A in enumerate(cycle([-0.5, 1, 5])):
        links = made.weighted(SITES, 1, seed, partial(np.add, A))
        yield links, models.attractiveness(), {"A": A}


def exponent():
    for seed, a in enumerate(cycle([0.5, 1, 1.3])):
        yield evolving(SITES, seed, 0, a), models.nonlinear(), {"a": a}


def large_start():
    for seed, start in enumerate(cycle(STARTS)):
        model = models.developing(schedule="bernoulli")
        yield evolving(SITES, seed, 0.5, start=start), model, {"c": 0.5}


def large_clique():
    """At a whole rate the link count is certain, so one site more or less in the clique matters."""
    for seed, sites in enumerate(cycle(range(6, 21))):
        model = models.developing(schedule="bernoulli")
        yield evolving(SITES, seed, 1, start=made.clique(sites)), model, {"c": 1}


def large(generator, family, **values):
    """From this size on, `fit` reuses the runs at its minimum for the ends of an interval."""
    for seed in count():
        yield generator(20_000, seed=seed), family, values


def three(sites, *truths):
    for seed, (schedule, (a, b, c)) in enumerate(cycle(product(SCHEDULES, truths))):
        yield evolving(sites, seed, c, a, b, schedule), THREE, {"a": a, "b": b, "c": c}


def published(name):
    generator, family, values = FAMILIES[name]
    for seed in count():
        yield generator(SITES, seed, **values), family, values


CASES = {
    **{
        f"rate, {schedule}, {'declared' if declared else 'open'}": (rate(schedule, declared), 150)
        for schedule, declared in product(SCHEDULES, (True, False))
    },
    "offset": (offset(), 150),
    "exponent": (exponent(), 150),
    "large start": (large_start(), 100),
    "large clique": (large_clique(), 105),
    "large data, exponent": (large(partial(made.growing, m=1), models.nonlinear(), a=1), 150),
    "large data, offset": (large(partial(price, A=1), models.price(m=1), A=1), 150),
    "large data, rate": (large(partial(made.decaying, c=-0.3), DECAYING, c=-0.3), 150),
    "three parameters": (three(500, (0.8, 0.7, 1.5), (1, 0, 0.5), (0.3, 0.9, 1)), 120),
    "three parameters, dense": (three(500, (1, 0.7, 6.3)), 24),
    **{f"published, {name}": (published(name), 40) for name in FAMILIES},
}


def coverage(name, cases, fits):
    """Print a row for each parameter, and return whether each coverage is as it should be."""
    rows, outcomes = defaultdict(list), []
    for _, (links, model, truths) in zip(range(fits), cases, strict=False):
        result = fit(links, model, sites=np.max(links) + 1, kind="links", workers=1)
        outcomes.append((result.verdict == "disagrees", not result.converged))
        for parameter, truth in truths.items():
            low, high = result.interval(parameter)
            # The unlimited interval of a failed search must not count as a success.
            covered = result.converged and low <= truth <= high
            rows[parameter].append((covered, high - low, parameter in result.undetermined))
    rejected, unconverged = np.sum(outcomes, axis=0)
    for parameter, found in rows.items():
        covered, widths, undetermined = np.transpose(found)
        cells = name, parameter, fits, f"{covered.mean():.1%}", f"{np.median(widths):.3g}"
        print(*cells, int(undetermined.sum()), rejected, unconverged, sep=" | ", flush=True)
    # Few fits cannot show the target, only that they are within chance of the level.
    least = TARGET if fits >= 100 else stats.binom.ppf(0.005, fits, 0.95) / fits
    return all(np.mean(found, axis=0)[0] >= least for found in rows.values())


def main(*words):
    print("case | parameter | fits | covered | median width | undetermined | rejected | failed")
    chosen = [name for name in CASES if not words or any(word in name for word in words)]
    return sum(not coverage(name, *CASES[name]) for name in chosen) == 0


if __name__ == "__main__":
    raise SystemExit(not main(*sys.argv[1:]))
