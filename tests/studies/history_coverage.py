"""How often the 95% intervals of a fit to a history cover the truth, and its verdict is false.

python -m tests.studies.history_coverage [HISTORIES [SITES [WORD ...]]]

The histories come from plain loops. Each is fitted with its exact times, and again with 100 stamps,
shuffled rows and shuffled labels.
"""

import sys

import numpy as np

from continuum import AddLinks, Grow, Model, RemoveLinks, models
from continuum_validation import fit, history
from tests.histories.generators import grown, stamped, web

HISTORIES, SITES, STAMPS = 400, 1000, 100
TARGET = 0.92, 0.98
LEVEL = 0.05  # of the verdict
POWERS = Model(AddLinks("c", ("k**b", "k**b")), Grow(1, "k**a"))


def power(exponent):
    return lambda sites: sites.k**exponent


CASES = {
    "power 0.5": (models.nonlinear(), {"a": 0.5}, {"weight": power(0.5)}),
    "power 1.2, m=3": (models.nonlinear(m=3), {"a": 1.2}, {"weight": power(1.2), "m": 3}),
    "shift, m=2": (models.attractiveness(m=2), {"A": 1}, {"weight": lambda s: s.k + 1, "m": 2}),
    "aging": (
        Model(Grow(2, "k**a * age**-alpha")),
        {"a": 1, "alpha": 0.8},
        {"weight": lambda s: s.k * s.age**-0.8, "m": 2},
    ),
    "old sites": (
        POWERS,
        {"a": 1, "b": 0.3, "c": 1.5},
        {"add": 1.5, "ends": (power(0.3),) * 2},
    ),
    "removal": (
        Model(RemoveLinks("r", "(k1*k2)**b"), Grow(1, "k**a")),
        {"a": 1, "b": 0, "r": 0.4},
        {"remove": 0.4},
    ),
    "directed": (
        models.price(m=3),
        {"A": 1.5},
        {"weight": lambda s: s.k_in + 1.5, "m": 3, "directed": True},
    ),
    "directed, both ways": (
        models.bollobas(),
        {"alpha": 0.4, "beta": 0.45, "gamma": 0.15, "delta_in": 0.5, "delta_out": 1},
        None,
    ),
    "accelerated": (
        models.accelerated(m="m"),
        {"m": 1, "theta": 0.15},
        {"m": lambda rng, t: int(t**0.15 + rng.random())},
    ),
    "old sites, dense, Poisson": (
        POWERS,
        {"a": 0.5, "b": 0.8, "c": 4},
        {"weight": power(0.5), "add": 4, "ends": (power(0.8),) * 2, "draw": "poisson"},
    ),
}


def rows_of(name, sites, seed):
    _, truth, process = CASES[name]
    if process is None:
        return web(sites, seed, *(truth[key] for key in ("alpha", "beta", "delta_in", "delta_out")))
    return grown(sites, seed, **process)


def coverage(name, histories, sites):
    """Print a row for each parameter, and return the coverages."""
    model, truth, _ = CASES[name]
    found, p_values = np.empty((2, len(truth), histories, 3)), np.empty((2, histories))
    for seed in range(histories):
        exact = rows_of(name, sites, seed)
        for coarse, rows in enumerate([exact, stamped(exact, STAMPS, seed)]):
            result = fit(history(rows, range(4), directed=model.directed), model)
            p_values[coarse, seed] = result.p_value
            for at, (key, value) in enumerate(truth.items()):
                low, high = result.interval(key)
                covered = result.converged and low <= value <= high
                found[coarse, at, seed] = covered, result.values[key] - value, high - low
    for at, key in enumerate(truth):
        cells = [
            f"{covered.mean():.1%} | {errors.mean() / errors.std():+.2f} | {np.median(widths):.3g}"
            for covered, errors, widths in found[:, at].transpose(0, 2, 1)
        ]
        rejected = (f"{share:.1%}" for share in (p_values <= LEVEL).mean(axis=1) if not at)
        print(name, key, *cells, *rejected, sep=" | ", flush=True)
    return found[..., 0].mean(axis=2).ravel()


def main(histories=HISTORIES, sites=SITES, *words):
    columns = "covered | bias in standard errors | median width"
    print(f"case | parameter | {columns} | with stamps: {columns} | rejected at 5% | with stamps")
    chosen = [name for name in CASES if not words or any(word in name for word in words)]
    shares = np.concatenate([coverage(name, int(histories), int(sites)) for name in chosen])
    return TARGET[0] <= shares.min() and shares.max() <= TARGET[1]


if __name__ == "__main__":
    raise SystemExit(not main(*sys.argv[1:]))
