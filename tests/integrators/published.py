"""Rate equations from the literature: as text, as plain NumPy, and with their exponents.

A plain rate takes the fields, `total` and t. β is that of the first field.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import stats

from continuum import RateEquation


@dataclass(frozen=True)
class Published:
    equation: RateEquation
    plain: Callable
    beta: float
    gamma: float | None


DELTA, MIX, REMOVED, REPAIR, UNIFORM = 0.5, 0.3, 0.25, 0.5, 0.4

EQUATIONS = {
    # Barrat, Barthélemy and Vespignani (2004): the degree k follows the strength w.
    "weighted": Published(
        RateEquation({"k": "2*w/total(w)", "w": "2*(1 + 2*delta)*w/total(w)"}, 2).bind(delta=DELTA),
        lambda k, w, total, t: [2 * w / total(w), 2 * (1 + 2 * DELTA) * w / total(w)],
        (2 * DELTA + 1) / (2 * DELTA + 2),
        (4 * DELTA + 3) / (2 * DELTA + 1),
    ),
    # Nicosia, Bianconi, Latora and Barthelemy (2013): two layers attach by each other's degrees.
    "multiplex": Published(
        RateEquation(
            {
                "x": "(c*x + (1 - c)*y)/total(c*x + (1 - c)*y)",
                "y": "3*(c*y + (1 - c)*x)/total(c*y + (1 - c)*x)",
            },
            {"x": 1, "y": 3},
        ).bind(c=MIX),
        lambda x, y, total, t: [
            links * (weight := MIX * own + (1 - MIX) * other) / total(weight)
            for links, own, other in ((1, x, y), (3, y, x))
        ],
        1 / 2,
        3,
    ),
    # Sarshar and Roychowdhury (2004): the neighbours of a removed site replace their lost links.
    "compensation": Published(
        RateEquation(
            "(2 + n*c*mean_k)*k/total(k) - c*k/total(1) + n*c*k/total(1)", 2, deaths="c"
        ).bind(c=REMOVED, n=REPAIR),
        lambda k, total, t: [2 * k / total(k) + (2 * REPAIR - 1) * REMOVED * k / total(1 + 0 * k)],
        (1 - REMOVED + 2 * REPAIR * REMOVED) / (2 * (1 - REMOVED)),
        1 + 2 / (1 - REMOVED + 2 * REPAIR * REMOVED),
    ),
    # Pennock, Flake, Lawrence, Glover and Giles (2002): both ends attach, some of them uniformly.
    "winners": Published(
        RateEquation("2*(1 - u)*k/total(k) + 2*u/t", 0, initial=2).bind(u=UNIFORM),
        lambda k, total, t: [2 * (1 - UNIFORM) * k / total(k) + 2 * UNIFORM / t],
        1 - UNIFORM,
        1 + 1 / (1 - UNIFORM),
    ),
    # Krapivsky and Redner (2005): a new site copies all the links of its target.
    "copying": Published(RateEquation("(k + 1)/t", 0), lambda k, total, t: [(k + 1) / t], 1, 2),
    # Albert and Barabási (2000), with p = 0.3, q = 0.2 and m = 2, per new site.
    "rewiring": Published(
        RateEquation("(0.3 - 0.2)*4/t + 4*(k + 1)/total(k + 1)", 2),
        lambda k, total, t: [0.4 / t + 4 * (k + 1) / total(k + 1)],
        2 / (2 * 2 * (1 - 0.2) + 0.5),
        1 + (2 * 2 * (1 - 0.2) + 0.5) / 2,
    ),
    # Bianconi and Barabási (2001), with the fitness 1 or 2: 2C² − 9C + 8 = 0.
    "fitness": Published(
        RateEquation("fitness*k/total(fitness*k)", fitness=stats.bernoulli(0.5, loc=1)),
        lambda k, total, t: [(weight := np.array([[1], [2]]) * k) / total(weight)],
        8 / (9 + 17**0.5),
        2.6403882,
    ),
}
