"""P(k) of the infinite network against simulation: presets, fading weights, and mixed rules."""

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
from tests.degrees.cases import PRESETS, distance, preset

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


def fading_with_laws(rng):
    """Draw a fading model whose births vary, or whose steps are single events."""
    model = fading_model(rng)
    laws = [1.5, {1: 0.5, 3: 0.5}, {1: 0.9, 6: 0.1}, stats.binom(3, 0.5, loc=1)]
    rules = [x.replace(links=laws[rng.integers(4)]) if x.births else x for x in model.rules]
    return Model(*rules, **model.options | {"schedule": ["bernoulli", "single"][rng.integers(2)]})


def mixed_model(rng):
    """Draw a model from directions, laws of the links, sums, single events and rates in t."""

    def pick(*options):
        return options[rng.integers(len(options))]

    directed = pick(True, True, False)
    own = ["k_in + 1", "k_out + 1", "k_in + k_out/2 + 1", "sqrt(k_in + 1)", "min(k_out, 3) + 1"]
    sums = ["k + fitness", "sqrt(k) + fitness", "k*fitness + 2", "k/age + 5", "(k + 1)*sqrt(age)"]

    def weight():
        return pick(1, "k + 1", "k + 1", "sqrt(k + 1)", pick(*sums), *own * directed)

    def grow(**options):
        laws = [1, 2, 1.5, {1: 0.5, 4: 0.5}, stats.poisson(2), stats.zipf(3.5), "2 + 1/t"]
        return Grow(
            pick(*laws), weight(), direction=pick("out", "out", *["in"] * directed), **options
        )

    others = [
        AddLinks(pick(0.3, 1, "t/(t + 5)"), (weight(), weight()), links=pick(1, 1, 2)),
        Rewire(0.3, pick("link", "site", "neighbour"), weight()),
        RemoveLinks(0.3),
        RemoveSites(0.2),
        grow(rate=0.5),
    ]
    rules = [grow(), *(others[index] for index in rng.permutation(5)[: pick(0, 1, 2, 2, 3)])]
    return Model(
        *rules,
        directed=directed,
        multilinks=True,
        fitness=pick(stats.uniform(), {"values": [1, 2], "probabilities": [0.5, 0.5]}),
        schedule=pick("bernoulli", "single", "poisson"),
    )


def gaps(cases):
    """Return the distance from simulation of each model that is not refused, in one degree."""
    found = {}
    for model in cases:
        names = model.degree_names
        try:
            found[model] = distance(model, RUNS, names[len(found) % len(names)])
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
    varied = [x for x in (fading_with_laws(rng) for _ in range(60)) if "k**" not in repr(x)]
    mixed = [mixed_model(rng) for _ in range(DRAWN)]
    held = True
    for name, cases, may_refuse in [
        ("presets", [preset(name) for name in PRESETS], 0),
        ("aging", aging, 0),
        ("drawn, at most linear in k", mild, len(mild) // 8),
        # One site often takes over, which the mean field must then refuse.
        ("drawn, superlinear", steep, len(steep)),
        ("drawn, fading with laws of the links", varied, len(varied) // 4),
        ("drawn, mixed rules", mixed, len(mixed) // 5),
    ]:
        found = gaps(dict.fromkeys(cases))
        worst, refused = max(found, key=found.get), len(set(cases)) - len(found)
        median = np.median(list(found.values()))
        print(f"{name}: {len(found)} served, {refused} refused, median gap {median:.4f}")
        print(f"  largest gap {found[worst]:.4f} for {worst}", flush=True)
        held &= found[worst] < PROMISE and refused <= may_refuse
    return held
