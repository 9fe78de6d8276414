"""How often the order of a correct history is rejected, and a kernel's band holds the true weight.

python -m tests.studies.history_alarms [HISTORIES]
"""

import sys

import numpy as np
from scipy.stats import binom

from continuum import models
from continuum_validation import fit, history, sample
from tests.histories.generators import stamped

HISTORIES, SITES = 600, 500
LEVELS = np.array([0.1, 0.01, 0.001])
MODELS = [
    models.barabasi_albert(m=3),
    models.aging(0.5),
    models.developing(0.5),
    models.decaying(-0.4),
    models.price(1, m=2),
]


def main(histories=HISTORIES):
    p_values, held = np.empty((2, int(histories))), ([], [])
    for seed in range(int(histories)):
        model = MODELS[seed % len(MODELS)]
        run = sample(model, SITES, rng=seed, record=True).history
        rows = np.c_[run.edges, np.unique(run.times, return_inverse=True)[1], run.changes]
        coarse = history(stamped(rows, 100, seed), range(4), directed=model.directed)
        for at, h in enumerate([run, coarse]):
            p_values[at, seed] = fit(h, model).p_value
            if model != models.aging(0.5):
                held[at].extend(in_band(h.kernel(), shift=model.directed))
    print("times | rejected at", *LEVELS, "| weights in their band")
    alarms = (p_values[..., None] <= LEVELS).sum(axis=1)
    for name, counts, inside in zip(("exact", "100 stamps"), alarms, held, strict=True):
        print(name, *(f"{n} of {histories}" for n in counts), f"{np.mean(inside):.1%}", sep=" | ")
    calibrated = (alarms <= binom.ppf(0.999, int(histories), LEVELS)).all()
    return calibrated and all(0.92 <= np.mean(inside) <= 0.98 for inside in held)


def in_band(kernel, shift):
    kept = (kernel.hits > 0) & (kernel.degrees + shift > 0)
    gaps = np.log(kernel.weights[kept] / (kernel.degrees[kept] + shift))
    gaps -= np.average(gaps, weights=kernel.hits[kept])
    return abs(gaps) <= np.log(kernel.high[kept] / kernel.weights[kept])


if __name__ == "__main__":
    raise SystemExit(not main(*sys.argv[1:]))
