"""Models whose infinite network is held against simulation, and the measure of their distance."""

import numpy as np
from scipy import stats

from continuum import (
    AddLinks,
    Grow,
    Model,
    RemoveLinks,
    RemoveSites,
    Rewire,
    degree_distribution,
    models,
)
from continuum_validation import simulate

PRESETS = {
    "barabasi_albert": {"m": 2},
    "developing": {"c": 1},
    "decaying": {"c": -0.5},
    "uniform_addition": {"c": 1},
    "product_removal": {"c": -0.25},
    "attractiveness": {"A": 1, "m": 2},
    "nonlinear": {"a": 0.5},
    "aging": {"alpha": 0.5},
    "fitness": {},
    "mixed": {"u": 0.5},
    "site_removal": {"r": 0.5, "m": 2},
    "albert_barabasi": {"p": 0.2, "q": 0.3, "m": 2},
    "chung_lu": {"p1": 0.5, "p2": 0.3, "p3": 0.1, "p4": 0.1},
    "callaway": {"delta": 0.1},
    "price": {"A": 1, "m": 3},
    "bollobas": {"alpha": 0.41, "beta": 0.54, "gamma": 0.05, "delta_in": 0.2, "delta_out": 1},
    "krapivsky_rodgers_redner": {"p": 0.4, "lam": 2, "mu": 3},
    "redirection": {"r": 0.4},
    "holme_kim": {"p": 0.5, "m": 2},
    "dual": {"m1": 1, "m2": 3, "p": 0.5},
    "additive_fitness": {"m": 2},
}
OTHERS = [
    models.aging(2),
    Model(Grow(2, "k*exp(-age/10)")),
    Model(Grow(2, "max(10 - k, 0)")),
    Model(AddLinks(0.1, ("k**2", 1)), Grow(1, "k + sqrt(k)")),
    Model(RemoveLinks(0.5), RemoveSites(0.2), Grow(2, "k*sqrt(age)")),
    Model(Rewire(0.5, "site", "sqrt(k)"), Grow(1, "log(2 + k)"), Grow(3)),
    Model(RemoveLinks(0.5), Grow(2, "fitness*sqrt(k)"), fitness=stats.expon()),
]
FADING = "k*exp(-age/3)"
FEW_YOUNG_SITES = [
    models.aging(2, m=2),
    models.aging(4, m=2),
    Model(Grow(1), Grow(3, "k/age**2")),
    Model(Grow(3, FADING), AddLinks(1, (FADING, FADING))),
    Model(Rewire(0.5, "link", FADING), Grow(2, FADING), schedule="poisson"),
    Model(Grow(1, "fitness*k/age**3"), fitness={"values": [1, 4], "probabilities": [0.5, 0.5]}),
    Model(Grow({1: 0.5, 3: 0.5}, "k/age**3")),
    Model(
        Grow(1, "k_in + 1", rate=0.5),
        Grow(3, "(k_in + 1)/age**2", rate=0.5),
        schedule="single",
        directed=True,
    ),
]


def preset(name):
    return models.PRESETS[name](**PRESETS[name], multilinks=True)


def distance(model, runs, of=None):
    """Return the largest gap in P(k) between the infinite network and 10⁵ simulated sites."""
    degrees = np.arange(100)
    predicted = degree_distribution(model, of=of).pmf(degrees)
    simulated = simulate(model, 10**5, runs=runs, rng=1, workers=1, of=of).pmf(degrees)
    return np.abs(simulated - predicted).max()
