"""Random models of the kind that people write: all rules, weights, fitness laws and starts."""

import re
from itertools import product

import networkx as nx
import numpy as np
from scipy import stats

from continuum import AddLinks, Grow, Model, ModelError, RemoveLinks, RemoveSites, Rewire, models
from continuum.model import evaluate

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
    """Yield each preset across its ordinary range, with a size and the degree to look at."""
    for model in (*_undirected_presets(), *_directed_presets()):
        for t, of in product((300, 10_000), model.degree_names):
            yield model, t, of


def _undirected_presets():
    for m in 1, 3:
        yield from [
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
            *(models.holme_kim(p, m + 1) for p in (0.3, 1)),
            *(models.dual(m, most, p) for most, p in ((m + 1, 0.5), (10, 0.8))),
            *(models.accelerated(theta, m) for theta in (0.1, 0.3, 0.5)),
            models.accelerated(0.5, m, multilinks=True),
            *(models.word_web(c, m) for c in (0.001, 0.03)),
            models.word_web(0.003, m, multilinks=False),
            *(models.additive_fitness(m, fitness=law) for law in (LAWS[0], stats.expon(scale=5))),
            Model(Grow(m + 0.5)),
            Model(Grow(stats.poisson(m), "k + 1")),
        ]


def _directed_presets():
    webs = (0.41, 0.54, 0.05, 0.2, 0), (0.3, 0.4, 0.3, 1, 1), (0.1, 0.8, 0.1, 2, 2)
    return [
        *(models.price(A, m) for A, m in ((1, 1), (1, 3), (0.1, 3), (10, 10))),
        *(models.bollobas(*values) for values in webs),
        models.bollobas(*webs[0], initial=[(0, 1), (1, 2), (2, 0)]),
        *(models.bollobas(*values, multilinks=False, loops=False) for values in webs[:2]),
        models.krapivsky_rodgers_redner(2 / 15, 0.75, 3.55),
        models.krapivsky_rodgers_redner(0.6, 1, 1),
        *(models.redirection(r) for r in (0.1, 0.5, 0.9)),
        Model(Grow(3, 1, redirect=0.5), directed=True),
        models.barabasi_albert(2, directed=True),
        models.developing(1, directed=True),
        models.decaying(-0.5, directed=True),
        models.site_removal(0.3, 2, directed=True),
        models.aging(0.5, 2, directed=True),
        models.fitness(2, directed=True),
        models.accelerated(0.3, directed=True),
        models.dual(1, 3, 0.5, directed=True),
        models.holme_kim(0.5, directed=True),
    ]


def plausible_model(seed):
    """Return a model, a size and the degree to look at."""
    rng = np.random.default_rng(seed)
    while True:
        try:
            model = _draw(rng)
            return model, int(rng.choice(SIZES)), str(rng.choice(model.degree_names))
        except ModelError:  # such as a weight that is negative at degree 0
            continue


def _draw(rng):
    def pick(*options):
        return options[rng.integers(len(options))]

    def between(low, high):
        return float(f"{np.exp(rng.uniform(np.log(low), np.log(high))):.2g}")

    directed = bool(rng.random() < 0.35)

    def new_weight(name):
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
        if directed:  # a newborn site has no links of one direction, so people shift that degree
            own = name if "+" in degree or rng.random() < 0.1 else f"({name} + 1)"
            degree = re.sub(r"\bk\b", pick(own, own, own, "k"), degree)
        factors = [f"({degree})", *[age] * int(aged), *["fitness"] * int(fit)]
        if rng.random() < 0.1:
            added = "fitness", f"{between(0.1, 3)}", f"{between(1, 10)}*{age}"
            return f"{'*'.join(factors)} + {pick(*added)}"
        return "*".join(factors)

    def weight(name="k_in"):
        own = name if directed else "k"
        usual = main if name == "k_in" else new_weight(name)
        return pick(usual, usual, "k", "1", f"{own} + 1", new_weight(name))

    def new_links():
        mean = pick(1, 1, 1, 2, 2, 3, 5)
        if rng.random() < 0.7:
            return mean
        share = round(rng.uniform(0.1, 0.9), 1)
        return pick(
            mean + share,
            {mean: share, pick(0, mean + 1, mean + 2, 3 * mean): round(1 - share, 1)},
            pick(
                stats.poisson(mean), stats.geom(1 / (1 + mean)), stats.zipf(4), stats.randint(1, 6)
            ),
            f"{mean}*t**{between(0.1, 0.4)}",
            pick(f"{mean} + log(t)/2", f"{mean}*t**{between(0.1, 0.4)}"),
        )

    def in_time(rate):
        shape = pick("t/1000", "(t/300)**0.5", "300/(t + 300)", "log(t)/6")
        return f"{rate}*{shape}" if rng.random() < 0.15 else rate

    def batch():
        return pick(1, 1, 1, 1, 2, 3)

    main, kind = new_weight("k_in"), rng.random()
    if kind < 0.06:
        main = "k"
        rules = [Grow(pick(2, 2, 3, 5), main, triads=round(rng.uniform(0.1, 1), 1))]
    elif kind < 0.15 and directed:
        rules = [Grow(pick(1, 1, 2, 3, 1.5), 1, redirect=round(rng.uniform(0.1, 0.9), 1))]
    else:
        rules = [Grow(new_links(), main, rate=between(0.3, 3) if rng.random() < 0.1 else 1)]
    # Triads and redirection mostly come alone, and beside other rules often have no rate equation.
    often = 0.3 if rules[0].triads or rules[0].redirect else 1
    if rng.random() < (0.25 if directed else 0.12) * often:
        inward = directed and rng.random() < 0.6
        rate, direction = pick(1, between(0.1, 1)), "in" if inward else "out"
        chosen_by = weight("k_out" if inward else "k_in")
        rules.append(Grow(pick(0, 1, 2, 4), chosen_by, rate=rate, direction=direction))
    births = sum(float(rule.rate) for rule in rules)
    if rng.random() < 0.4 * often:
        links, ends = batch(), (weight("k_out"), weight())
        rules.insert(0, AddLinks(in_time(round(between(0.1, 5) / links, 3)), ends, links=links))
    if rng.random() < 0.3 * often:
        made = sum(min(evaluate(rule.links_made, t=[2, 5000])) for rule in rules)
        by_ends = pick("k1*k2", "k1 + k2", "1/(k1*k2)", "min(k1, k2)") if rng.random() < 0.3 else 1
        links = batch()
        rate = round(made * rng.uniform(0.05, 0.8) / links, 2)
        rules.insert(0, RemoveLinks(rate, by_ends, links=links))
    if rng.random() < 0.2 * often:
        rules.insert(0, RemoveSites(round(between(0.05, 0.6) * min(births, 1), 3)))
    if rng.random() < 0.22 * often:
        links, loser = batch(), pick("link", "site", "neighbour")
        rate = in_time(round(between(0.1, 3) / links, 3))
        rules.insert(0, Rewire(rate, loser, weight(), links=links))
    if rng.random() < 0.25:
        rng.shuffle(rules)
    start = pick(
        nx.star_graph(pick(5, 20, 49)),
        nx.cycle_graph(pick(6, 30)),
        nx.path_graph(pick(6, 15)),
        nx.complete_graph(pick(6, 12)),
        nx.barabasi_albert_graph(100, 2, seed=1),
    )
    links = [sorted(link, reverse=True) for link in start.edges]
    return Model(
        *rules,
        directed=directed,
        multilinks=bool(rng.random() < 0.3),
        loops=bool(rng.random() < 0.2),
        initial=links if rng.random() < 0.3 else None,
        fitness=pick(*LAWS) if "fitness" in str(rules) else None,
        schedule=pick(*["bernoulli"] * 3, "even", "poisson", "geometric", "single", "single"),
    )
