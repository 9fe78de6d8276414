"""Draw how c changes the largest degree and knn(k), and hold the theory to the drawn points."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from continuum import degree_distribution, derive, models
from continuum.numeric.fluctuations.doubts import LARGEST_ERROR
from continuum_validation import simulate

PICTURE = Path(__file__).parents[2] / "docs" / "figures" / "correlations.png"
T, SIZES = 10_000, np.logspace(3, 6, 4)


def draw(left, right, c, colour):
    """Draw one model, and return the relative error of its largest degree."""
    model = models.decaying(c) if c < 0 else models.developing(c)
    points = {"fmt": "o", "markersize": 3, "color": colour}
    p = degree_distribution(model, T)
    ensemble = simulate(model, T, runs=400, rng=1, correlations=True)

    largest = [degree_distribution(model, t).expected_max() for t in SIZES]
    left.loglog(SIZES, largest, color=colour, label=f"$c = {c}$")
    if exponent := float(derive(model).cutoff):
        power = largest[-1] * (SIZES / SIZES[-1]) ** exponent
        left.loglog(SIZES, power, "--", color=colour, linewidth=0.8)
    left.errorbar(T, *ensemble.expected_max(stderr=True), **points)

    k = np.unique(np.geomspace(1, ensemble.expected_max(), 60).round())
    right.loglog(k, p.knn(k), color=colour)
    right.errorbar(k[::3], *ensemble.knn(k[::3], stderr=True), **points)
    return p.expected_max() / ensemble.expected_max() - 1


def main():
    figure = Figure(figsize=(8, 3.6), layout="constrained")
    left, right = figure.subplots(1, 2)
    errors = [draw(left, right, c, f"C{index}") for index, c in enumerate((-0.5, -0.25, 0, 2))]
    left.set(xlabel="$t$", ylabel="largest degree", title=r"Dashes: $t^\beta$")
    right.set(xlabel="$k$", ylabel=r"$k_\mathrm{nn}(k)$", title="$t = 10^4$; points: 400 runs")
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(PICTURE, dpi=150)
    print("Errors of the largest degree:", ", ".join(f"{error:+.1%}" for error in errors))
    return np.abs(errors).max() <= LARGEST_ERROR
