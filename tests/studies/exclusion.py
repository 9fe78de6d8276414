"""The errors of the exclusion closure against simulation."""

import numpy as np

from continuum import AddLinks, Grow, Model, RemoveLinks, models
from tests.master.comparison import degree_errors, link_errors

TARGETS = {"beta": 0.005, "gamma": 0.02, "bands": 0.04}
PAPER = [(f"c={c}", models.developing(c), 10_000, 10_000) for c in (0.5, 1, 2, 5)]


def _weighted(weight, **options):
    return Model(AddLinks(1, (weight, weight)), Grow(1, weight), **options)


OTHERS = [
    ("c=0.2", models.developing(0.2), 3000, 20_000),
    ("c=0.7", models.developing(0.7), 300, 100_000),
    ("c=1.5", models.developing(1.5), 50_000, 1500),
    ("c=3", models.developing(3), 3000, 10_000),
    ("c=10", models.developing(10), 3000, 2000),
    ("c=30", models.developing(30), 1000, 500),
    ("c=4, m=3", models.developing(4, m=3), 3000, 5000),
    ("c=2, loops", models.developing(2, loops=True), 3000, 10_000),
    ("uniform ends", models.uniform_addition(2), 3000, 5000),
    ("ends 1 and k", Model(AddLinks(2, (1, "k")), Grow(1)), 3000, 5000),
    ("k^0.5", _weighted("k**0.5"), 3000, 3000),
    ("k^1.5", _weighted("k**1.5"), 1000, 5000),
    ("k age^-0.5", _weighted("k * age**-0.5"), 1000, 5000),
    ("k age^-2", _weighted("k * age**-2"), 1000, 2000),
    ("k fitness", _weighted("k * fitness", fitness={"distribution": "uniform"}), 1000, 10_000),
    ("links removed", Model(AddLinks(2), RemoveLinks(1), Grow(1)), 2000, 10_000),
    ("chung_lu", models.chung_lu(0.5, 0.3, 0.1, 0.1), 2000, 20_000),
    ("albert_barabasi", models.albert_barabasi(0.3, 0.3, m=2), 2000, 5000),
]
LINK_BANDS = np.array([0, 3, 10, 30, 100, 300, 1000])


def _largest(errors, stderrs):
    index = np.argmax(np.abs(errors))
    return np.ravel(errors)[index], np.ravel(stderrs)[index]


def _report(name, model, t, runs):
    errors = degree_errors(model, t, runs)
    errors["window"] = tuple(column[-14:] for column in errors["bands"])
    errors = {key: _largest(*errors[key]) for key in ("beta", "gamma", "bands", "window", "pmf")}
    cells = (f"{error:+.4f} ± {stderr:.4f}" for error, stderr in errors.values())
    print(f"| {name} | {t} | {' | '.join(cells)} |", flush=True)
    return all(abs(errors[key][0]) <= target for key, target in TARGETS.items())


def main():
    print("| Model | t | β | γ | k, any band | k, s > t/100 | P(k) |\n" + "|---" * 7 + "|")
    held = [_report(*case) for case in PAPER]
    for case in OTHERS:
        _report(*case)
    print("\n| c | links between two bands |\n|---|---|")
    for c in (0.5, 1, 2, 5):
        error, stderr = _largest(*link_errors(models.developing(c), LINK_BANDS, 10_000))
        print(f"| {c} | {error:+.3f} ± {stderr:.3f} |", flush=True)
    return all(held)
