"""The errors of the integrators, and of their equations against a simulation."""

import numpy as np

from continuum import integrate, integrate_links, models
from continuum_validation import simulate
from tests.integrators.exact import exact_degree, exact_links, paper_model

RATES = (-0.9, -0.75, -0.5, -0.25, 0, 0.5, 1, 2, 5, 10)
TIMES = (10, 1e3, 1e6, 1e9, 1e12)
BANDS = (0, 10, 100, 1000, 10000)


def worst(found, expected):
    return np.abs(found / expected - 1).max()


def solver_errors():
    """Yield each quantity with its largest relative error at the default tolerance."""
    k_errors, n_errors = [], []
    for c in RATES:
        for t in TIMES:
            s, model = np.geomspace(0.5, t, 300), paper_model(c)
            k = integrate(model, t, closure="asymptotic").k(s)
            n = integrate_links(model, t, closure="asymptotic").n(s[:, None], s)
            k_errors.append(worst(k, exact_degree(c, s, t)))
            n_errors.append(worst(n, exact_links(c, s[:, None], s, t)))
    yield "k(s,t) under Eq. 2, against the exact solution", max(k_errors), 1e-8
    yield "n(s,s′,t) under Eq. 10, against the exact solution", max(n_errors), 1e-6
    s = np.geomspace(1, 1e12, 300)
    for name, model in (
        ("Eq. 1, c = 10", models.developing(10)),
        ("weight k^0.5", models.nonlinear(0.5)),
        ("aging, α = 0.5", models.aging(0.5)),
        ("aging, α = 2", models.aging(2)),
        ("uniform fitness", models.fitness()),
    ):
        k, finer = (integrate(model, 1e12, closure="distinct", rtol=r).k(s) for r in (1e-8, 1e-11))
        yield f"k(s,t) for {name}, against rtol=1e-11", worst(k, finer), 1e-8


def by_band(k):
    return np.add.reduceat(k, BANDS[:-1]) / np.diff(BANDS)


def main():
    held = True
    for name, error, target in solver_errors():
        print(f"{name:55}{error:9.1e}  (target {target:g})")
        held &= bool(error <= target)
    print(f"\nTheory over simulation, in bands of birth up to {BANDS[1:]}")
    s = np.arange(1, BANDS[-1] + 1)
    for name, model in (
        ("barabasi_albert()", models.barabasi_albert()),
        ("nonlinear(0.5)", models.nonlinear(0.5)),
        ("aging(0.5)", models.aging(0.5)),
        ("fitness()", models.fitness()),
        ("site_removal(0.25, 2)", models.site_removal(0.25, 2)),
        ('albert_barabasi(0, 0.4, 2, "site")', models.albert_barabasi(0, 0.4, 2, "site")),
    ):
        simulated = by_band(simulate(model, BANDS[-1], runs=2000, rng=1).mean_degree)
        ratios = by_band(integrate(model, BANDS[-1], closure="asymptotic").k(s)) / simulated
        print(f"{name:28}", *(f"{ratio:6.2f}" for ratio in ratios))
    return held
