"""P(k) of the infinite network against simulation: the presets, then weights that fade fast."""

import numpy as np
from scipy import stats

from continuum import (
    AddLinks,
    Grow,
    Model,
    RemoveLinks,
    RemoveSites,
    Rewire,
    SolverError,
    Unsupported,
    models,
)
from tests.degrees.cases import distance, preset

RUNS, DRAWN, SEED = 4, 100, 5
PROMISE = 0.015
DEGREE_FACTORS = [
    "k",
    "k",
    "k",
    "(k + 1)",
    "(k + 5)",
    "1",
    "sqrt(k)",
    "k**1.5",
    "k**2",
    "min(k, 8)",
]
AGE_FACTORS = [
    *(f"age**-{alpha}" for alpha in (1.7, 2, 3, 5)),
    *(f"exp(-age/{tau})" for tau in (1, 2, 5, 10, 30, 100)),
    "max(12 - age, 0)",
]
LAWS = [stats.uniform(), stats.uniform(1, 1), stats.expon(), stats.lognorm(0.7), stats.pareto(3)]


def fading_model(rng):
    """Draw a model in which the last few sites get the links of some rules."""

    def pick(*options):
        return options[rng.integers(len(options))]

    law = pick(*LAWS) if rng.random() < 0.3 else None
    weight = f"{pick(*DEGREE_FACTORS)}*{pick(*AGE_FACTORS)}" + ("*fitness" if law else "")
    rate = pick(0.3, 0.5, 1, 2)
    others = [
        AddLinks(rate, (weight, weight)),
        AddLinks(rate, (weight, pick(1, "k + 5", f"(k + 1)*{pick(*AGE_FACTORS)}"))),
        Rewire(min(rate, 1), pick("link", "site"), weight),
        RemoveLinks(0.3),
        RemoveSites(0.2),
        Grow(pick(1, 2), pick(weight, "k + 1")),
    ]
    rules = [Grow(pick(1, 1, 2, 3, 5), weight)]
    rules += [others[index] for index in rng.permutation(len(others))[: pick(0, 1, 1, 2)]]
    return Model(
        *(rules[index] for index in rng.permutation(len(rules))),
        multilinks=pick(False, False, True),
        loops=pick(False, False, False, True),
        fitness=law,
        schedule=pick("bernoulli", "bernoulli", "even", "poisson", "geometric"),
    )


def gaps(cases):
    """Return the distance from simulation of each model that is not refused."""
    found = {}
    for model in cases:
        try:
            found[model] = distance(model, RUNS)
        except (Unsupported, SolverError) as error:
            print(f"  refused {model}: {error}")
    return found


def main():
    rng = np.random.default_rng(SEED)
    aging = [
        models.aging(alpha, m, multilinks=repeats)
        for alpha in (1.5, 2, 3, 8)
        for m, repeats in ((1, False), (2, False), (3, False), (3, True), (6, False))
    ]
    drawn = [fading_model(rng) for _ in range(DRAWN)]
    steep = [model for model in drawn if "k**" in repr(model)]
    mild = [model for model in drawn if model not in steep]
    held = True
    for name, cases, may_refuse in [
        ("presets", [preset(name) for name in models.PRESETS], 0),
        ("aging", aging, 0),
        ("drawn, at most linear in k", mild, len(mild) // 10),
        # One site often takes over, which the mean field must then refuse.
        ("drawn, superlinear", steep, len(steep)),
    ]:
        found = gaps(dict.fromkeys(cases))
        worst, refused = max(found, key=found.get), len(set(cases)) - len(found)
        median = np.median(list(found.values()))
        print(f"{name}: {len(found)} served, {refused} refused, median gap {median:.4f}")
        print(f"  largest gap {found[worst]:.4f} for {worst}", flush=True)
        held &= found[worst] < PROMISE and refused <= may_refuse
    return held
