"""Random models of the kind that people write: all rules, weights, fitness laws and starts."""

import networkx as nx
import numpy as np
from scipy import stats

from continuum import AddLinks, Grow, Model, ModelError, RemoveLinks, RemoveSites, Rewire, models

SIZES = (300, 1000, 2000, 5000)
LAWS = (
    stats.uniform(),
    stats.uniform(1, 1),
    stats.expon(),
    stats.beta(2, 3),
    stats.lognorm(0.5),
    stats.gamma(3),
    stats.pareto(4),
    stats.rv_discrete(values=([1, 3], [0.8, 0.2])),
)


def ordinary_presets():
    """Yield each preset across its ordinary range, with a size."""
    for m in 1, 3:
        chosen = [
            models.barabasi_albert(m),
            *(models.developing(c, m) for c in (0.3, 2, 10)),
            *(models.developing(c, m, multilinks=True) for c in (1, 5, 10)),
            *(models.decaying(round(share * m, 2), m) for share in (-0.3, -0.6, -0.9)),
            *(models.uniform_addition(c, m) for c in (0.5, 5)),
            *(models.product_removal(share * m, m) for share in (-0.25, -0.5, -0.75)),
            *(models.attractiveness(A, m) for A in (-0.75 * m, 1, 10)),
            *(models.nonlinear(a, m) for a in (0, 0.5, 1.2, 1.5, 2, 3)),
            *(models.aging(alpha, m) for alpha in (-1, 0.5, 1, 1.5, 2, 3)),
            *(models.fitness(m, fitness=law) for law in LAWS[:4]),
            *(models.mixed(u, m) for u in (0.3, 0.9)),
            *(models.site_removal(r, m) for r in (0.2, 0.5, 0.8)),
            *(models.albert_barabasi(p, q, m) for p, q in ((0.5, 0), (0.3, 0.3), (0.1, 0.7))),
            models.albert_barabasi(0.2, 0.4, m, "link"),
            *(models.chung_lu(0.5, *rest, m) for rest in ((0.3, 0.1, 0.1), (0.1, 0.2, 0.2))),
            models.callaway(0.2 * m),
        ]
        yield from ((model, t) for model in chosen for t in (300, 10_000))


def plausible_model(seed):
    """Return a model and a size."""
    rng = np.random.default_rng(seed)
    while True:
        try:
            return _draw(rng), int(rng.choice(SIZES))
        except ModelError:  # such as a weight that is negative at degree 0
            continue


def _draw(rng):
    def pick(*options):
        return options[rng.integers(len(options))]

    def between(low, high):
        return float(f"{np.exp(rng.uniform(np.log(low), np.log(high))):.2g}")

    def new_weight():
        degree = pick(
            *["k"] * 5,
            "1",
            f"k + {between(0.2, 5)}",
            f"k + {between(0.2, 5)}",
            f"k - {between(0.2, 0.9)}",
            f"k**{between(0.3, 0.95)}",
            f"(k + 1)**{between(0.5, 1.3)}",
            f"k**{between(1.05, 2)}",
            pick("log(2 + k)", f"min(k, {pick(5, 20)})", "k/mean_k + 0.5"),
        )
        age = pick(
            f"age**-{between(0.2, 1)}",
            f"age**-{between(0.2, 2)}",
            f"exp(-age/{between(3, 300)})",
            f"age**{between(0.2, 1)}",
        )
        aged, fit = rng.random(2) < (0.2, 0.2)
        return "*".join([f"({degree})", *[age] * int(aged), *["fitness"] * int(fit)])

    main = new_weight()

    def weight():
        return pick(main, main, "k", "1", "k + 1", new_weight())

    links = pick(1, 1, 1, 2, 2, 3, 5)
    rules = [Grow(links, main)]
    if rng.random() < 0.12:
        rules.append(Grow(pick(0, 1, 2, 4), weight()))
    if rng.random() < 0.4:
        rules.insert(0, AddLinks(between(0.1, 5), (weight(), weight())))
    if rng.random() < 0.3:
        made = sum(float(rule.links_made) for rule in rules)
        by_ends = pick("k1*k2", "k1 + k2", "1/(k1*k2)", "min(k1, k2)") if rng.random() < 0.3 else 1
        rules.insert(0, RemoveLinks(round(made * rng.uniform(0.05, 0.8), 2), by_ends))
    if rng.random() < 0.2:
        rules.insert(0, RemoveSites(between(0.05, 0.6)))
    if rng.random() < 0.22:
        rules.insert(0, Rewire(between(0.1, 3), pick("link", "site"), weight()))
    if rng.random() < 0.25:
        rng.shuffle(rules)
    starts = (
        nx.star_graph(pick(5, 20, 49)),
        nx.cycle_graph(pick(6, 30)),
        nx.path_graph(pick(6, 15)),
        nx.complete_graph(pick(6, 12)),
        nx.barabasi_albert_graph(100, 2, seed=1),
    )
    return Model(
        *rules,
        multilinks=bool(rng.random() < 0.3),
        loops=bool(rng.random() < 0.2),
        initial=pick(*starts) if rng.random() < 0.3 else None,
        fitness=pick(*LAWS) if "fitness" in str(rules) else None,
        schedule=pick("bernoulli", "bernoulli", "bernoulli", "even", "poisson", "geometric"),
    )
