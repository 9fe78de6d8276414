"""How far each finite-size method lies from simulation: the source of the validator's allowances.

None of these parameters is among those of the test suite, the manual or `continuum paper`.
"""

from collections import Counter, defaultdict
from dataclasses import astuple
from itertools import product

import numpy as np
import scipy.stats

from continuum import AddLinks, Grow, Model, RemoveLinks, RemoveSites, Rewire, models
from continuum_validation import validate
from continuum_validation.validating.allowances import kind_of

SIZES = (150, 1500, 15000)
SITES_IN_ALL = 6e6
# An error counts only by what it exceeds this many standard errors.
NOISE = 3
MODELS = [
    models.barabasi_albert(4),
    models.decaying(-1.3, m=2),
    models.decaying(-0.7, m=3),
    models.attractiveness(-1.2, m=2),
    models.nonlinear(0.7),
    models.nonlinear(-0.6, m=2),
    models.aging(0.3),
    models.aging(-0.8, m=2),
    models.aging(1.4),
    models.aging(2.5, m=2),
    models.nonlinear(1.3),
    models.nonlinear(1.7, m=2),
    models.fitness(fitness=scipy.stats.expon()),
    Model(AddLinks(0.8), Grow(2, "k*exp(-age/6)")),
    Model(AddLinks(0.6, ("k**1.4", "k")), Grow(1, "k**1.4")),
    models.developing(12),
    models.decaying(-0.85),
    models.fitness(2),
    models.fitness(fitness=scipy.stats.rv_discrete(values=([1, 3], [0.7, 0.3]))),
    models.site_removal(0.35, m=3),
    models.site_removal(0.65),
    models.developing(0.8, multilinks=True),
    models.developing(3.5, m=2, multilinks=True),
    models.albert_barabasi(0.25, 0.15, m=2, multilinks=True),
    Model(Rewire(0.6, "link"), Grow(2, "k + 2")),
    Model(RemoveSites(0.15), Rewire(0.4, "site", "sqrt(k) + 1"), Grow(1, "k + 3")),
    models.product_removal(-0.15),
    models.product_removal(-0.55),
    models.product_removal(-0.8, m=2),
    Model(RemoveLinks(0.35, "k1 + k2"), Grow(2, "k + 1")),
    models.developing(0.35),
    models.developing(1.4),
    models.developing(3.5),
    models.developing(2.5, m=3),
    models.uniform_addition(1.7),
    models.callaway(0.6),
    models.albert_barabasi(0.35, 0.2, m=2),
    models.chung_lu(0.55, 0.25, 0.08, 0.12),
    Model(AddLinks(0.9, ("k**0.6", "k")), Grow(2, "k/age**0.4")),
    Model(AddLinks(0.7), Grow(1, "k*fitness"), fitness=scipy.stats.uniform(0.5, 1)),
]


def excess(predicted, measured, stderr):
    return np.maximum(np.abs(measured - predicted) - NOISE * stderr, 0)


def errors(report):
    """Return the errors that the simulation can resolve, in the units of the allowances."""
    beta, gamma = (
        0 if None in astuple(x)[1:] else excess(*astuple(x)[1:])
        for x in (report.beta, report.gamma)
    )
    degrees, cells = (
        excess(x.predicted, x.measured, x.stderr) for x in (report.mean_degree, report.distribution)
    )
    steepness = ((report.gamma.finite or 2) - 1) ** 2
    return beta, gamma / steepness, (degrees / report.mean_degree.predicted).max(), cells.max()


def main():
    found, verdicts = defaultdict(list), Counter()
    for model, t in product(MODELS, SIZES):
        report = validate(model, t, runs=round(SITES_IN_ALL / t), rng=t)
        found[kind_of(model, report.method, report.of, report.tail), t].append(errors(report))
        verdicts[report.verdict] += 1
        if report.verdict == "disagrees":
            print(report)
    print(f"| Theory | Sites | Models | β | 1/(γ−1) | k(s) | P(k) |\n|{' --- |' * 7}")
    for (kind, t), rows in sorted(found.items()):
        cells = " | ".join(f"{error:.4f}" for error in np.max(rows, axis=0))
        print(f"| {kind} | {t:,} | {len(rows)} | {cells} |")
    print(dict(verdicts))
    return "disagrees" not in verdicts
