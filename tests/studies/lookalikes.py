"""How often a test that knows the fault could tell it from the starts that `check` admits.

By the Neyman–Pearson lemma, no test does better against one start than the likelihood ratio. It is
estimated here by logistic regression on the sites below m and the 20 largest degrees, for each
start that has the data's link count. A fault is caught if all such starts are rejected.

python -m tests.studies.lookalikes
"""

from unittest.mock import patch

import numpy as np
from scipy.special import expit

from continuum import models
from continuum_validation import check, sample
from continuum_validation.checking.growth import is_fixed_growth
from continuum_validation.checking.starts import allowed_starts, reordered
from continuum_validation.sampling import measure_runs
from tests.checking import generators as made

SITES, ALPHA = 3000, 0.001
FAULTY, RUNS, CHECKS = 2000, 2000, 100


def features(degrees, m):
    """Return the links, the sites below m and the logarithms of the largest degrees, by row."""
    hubs = np.log(np.sort(degrees)[:, -20:], dtype=float)
    return np.column_stack([degrees.sum(axis=1) / 2, (degrees < m).sum(axis=1), hubs])


def log_ratio(null, faulty):
    """Return the weights of the logistic regression between two sets of rows."""
    rows = np.column_stack([np.vstack([null, faulty]), np.ones(len(null) + len(faulty))])
    is_faulty, weights = np.arange(len(rows)) >= len(null), np.zeros(rows.shape[1])
    for _ in range(15):
        chance = expit(rows @ weights)
        curvature = rows.T * chance * (1 - chance) @ rows + 0.1 * np.eye(len(weights))
        weights += np.linalg.solve(curvature, rows.T @ (is_faulty - chance) - 0.1 * weights)
    return weights[:-1]


def best_power(model, m, degrees, rng):
    """Return the share of the networks with an admitted link count, and the share caught."""
    faulty = features(degrees, m)
    admitted, passed = np.zeros((2, len(faulty)), bool)
    starts = [model.replace(initial=start) for start in allowed_starts(model)]
    for start in starts if is_fixed_growth(model) else [*starts, *map(reordered, starts)]:
        gap = np.abs(faulty[:, 0] - sample(start, SITES, rng=rng).links)
        if gap.min() == 0:
            options = {"runs": RUNS, "rng": rng, "workers": 1}
            null = measure_runs(start, SITES, lambda run: features(run.degrees, m), **options)
            # Networks with nearly this link count show what the fault looks like at it.
            weights = log_ratio(null[:, 1:], faulty[gap.argsort()[: FAULTY // 4], 1:])
            threshold = np.quantile(null[:, 1:] @ weights, 1 - ALPHA)
            admitted |= gap == 0
            passed |= (gap == 0) & (faulty[:, 1:] @ weights <= threshold)
    return admitted.mean(), 1 - passed.mean()


def main():
    rng, held = np.random.default_rng(1), True
    cases = {
        f"merged targets, m={m}": (
            models.barabasi_albert(m),
            m,
            lambda seed, m=m: made.growing(SITES, m, seed, merge=True),
        )
        for m in (2, 3)
    }
    poisson = models.developing(1, schedule="poisson")
    cases["Poisson"] = models.developing(1), 1, lambda seed: sample(poisson, SITES, rng=seed).edges
    print("fault | link count admitted | caught at best | caught by check")
    for name, (model, m, links) in cases.items():
        degrees = np.array([np.bincount(np.ravel(links(seed))) for seed in range(FAULTY)])
        admitted, best = best_power(model, m, degrees, rng)
        with patch("continuum_validation.checking.verdict.diagnose", return_value=()):
            verdicts = [check(row, model, workers=1).verdict for row in degrees[:CHECKS]]
        caught = verdicts.count("disagrees")
        print(f"{name} | {admitted:.0%} | {best:.0%} | {caught} of {CHECKS}", flush=True)
        held &= caught >= CHECKS * (best - 0.1)
    return held


if __name__ == "__main__":
    raise SystemExit(not main())
