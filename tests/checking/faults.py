"""Faulty generators and mistaken calls, each with the causes that are true of it."""

from collections.abc import Callable
from dataclasses import dataclass

import networkx as nx
import numpy as np

from continuum import AddLinks, Grow, Model, models
from continuum_validation import check, sample
from continuum_validation.reading import read_networks
from tests.checking import generators as made

BA1, BA2, BA3 = (models.barabasi_albert(m) for m in (1, 2, 3))
DEVELOPING, DECAYING = models.developing(1), models.decaying(-0.5)


@dataclass(frozen=True)
class Fault:
    """`make(n, seed)` returns links labelled by birth, or else data that go in with `options`.

    `kinds` is empty if `check` knows no cause that is true, so that any is false.
    """

    make: Callable
    model: Model
    kinds: tuple[str, ...]
    options: dict | None = None
    counts_sites: bool = False


def run_of(model):
    return lambda n, seed: sample(model, n, rng=seed).edges


def grown(m, **options):
    return lambda n, seed: made.growing(n, m, seed, **options)


def developed(c, *arguments, **options):
    return lambda n, seed: made.developing(n, c, seed, *arguments, **options)


def from_random_graph(n, seed):
    start = nx.connected_watts_strogatz_graph(40, 6, 0.5, seed=seed)
    return made.growing(n, 2, seed, list(start.edges))


def with_random_links(n, seed):
    """Twenty links between uniform sites, after the growth."""
    graph = nx.Graph(made.growing(n, 2, seed))
    graph.add_edges_from(np.random.default_rng(seed).permutation(n)[:40].reshape(-1, 2).tolist())
    return list(graph.edges)


def one_or_two_links(n, seed):
    return list(nx.dual_barabasi_albert_graph(n, 1, 2, 0.42, seed).edges)


def counts_by_degree(m):
    return lambda n, seed: np.bincount(sample(models.barabasi_albert(m), n, rng=seed).degrees)


def without_isolated(convert):
    return lambda n, seed: convert(made.decaying(n, -0.5, seed))


def linked_degrees(links):
    return np.unique(links, return_counts=True)[1]


def relabelled(make):
    return lambda n, seed: np.random.default_rng(seed).permutation(n)[make(n, seed)]


def as_text_sorts(n, seed):
    return np.argsort(np.argsort(np.arange(n).astype(str)))[made.growing(n, 2, seed)]


def ghost_at_the_first_site(n, seed):
    return [made.growing(10, 1, 1000 * seed + run, ghosts=[0]) for run in range(500)]


def poisson_ensemble(n, seed):
    return [made.developing(300, 1, 10 * seed + run, schedule=made.poisson) for run in range(8)]


WEIGHT, START, MERGED = ("weight",), ("start",), ("merged targets",)
BY_BIRTH = {"births": True, "kind": "links"}
FAULTS = {
    "k+1, m=1": Fault(run_of(models.attractiveness(1)), BA1, WEIGHT),
    "k+2, m=3": Fault(run_of(models.attractiveness(2, m=3)), BA3, WEIGHT),
    "k−0.6": Fault(run_of(models.attractiveness(-0.6)), BA1, WEIGHT),
    "k^0.5, m=2": Fault(run_of(Model(Grow(2, "k**0.5"))), BA2, WEIGHT),
    "k^3": Fault(run_of(models.nonlinear(3)), BA1, WEIGHT),
    "k^2, m=2": Fault(run_of(Model(Grow(2, "k**2"))), BA2, WEIGHT),
    "weights fixed at birth": Fault(grown(1, update="newcomers"), BA1, WEIGHT),
    "uniform addition": Fault(developed(1, uniform=True), DEVELOPING, WEIGHT),
    "removal by product": Fault(run_of(models.product_removal(-0.5)), DECAYING, WEIGHT),
    "m=2 for 3": Fault(grown(2), BA3, ("links",)),
    "m=2 for 1": Fault(grown(2), BA1, ("links",)),
    "rate 1.5 for 1": Fault(developed(1.5), DEVELOPING, ("rate",)),
    "removal at 0.3 for 0.5": Fault(run_of(models.decaying(-0.3)), DECAYING, ("rate",)),
    "merged, m=2": Fault(grown(2, merge=True), BA2, MERGED),
    "merged, m=3": Fault(grown(3, merge=True), BA3, MERGED),
    "merged, m=5": Fault(grown(5, merge=True), models.barabasi_albert(5), MERGED),
    "dropped pairs": Fault(developed(1, "dropped"), DEVELOPING, MERGED),
    "coins, m=1": Fault(lambda n, seed: made.coins(n, 1, seed), BA1, ("coins",)),
    "coins, m=2": Fault(lambda n, seed: made.coins(n, 2, seed), BA2, ("coins",)),
    "coins, m=3": Fault(lambda n, seed: made.coins(n, 3, seed), BA3, ("coins",)),
    "frozen weights": Fault(grown(3, update=False), BA3, ("frozen weights",)),
    "repeated pairs": Fault(developed(1, "kept"), DEVELOPING, ("illegal links",)),
    "repeated targets": Fault(run_of(BA3.replace(multilinks=True)), BA3, ("illegal links",)),
    "second end redrawn": Fault(
        developed(2, "redraw second"), models.developing(2), ("one end redrawn",)
    ),
    "loop at the start": Fault(grown(1, start=[(0, 0)]), BA1, ("stray links",)),
    "doubled link at the start": Fault(grown(2, start=[(0, 1), (0, 1)]), BA2, ("stray links",)),
    "clique of 30, m=1": Fault(grown(1, start=made.clique(30)), BA1, START),
    "clique of 30, m=2": Fault(grown(2, start=made.clique(30)), BA2, START),
    "ring of 50, m=1": Fault(grown(1, start=made.ring(50)), BA1, START),
    "ring of 30, m=2": Fault(grown(2, start=made.ring(30)), BA2, START),
    "path of 40, m=3": Fault(grown(3, start=made.path(40)), BA3, START),
    "star of 40, m=2": Fault(grown(2, start=made.star(40)), BA2, START),
    "star of 100, m=1": Fault(grown(1, start=made.star(100)), BA1, START),
    "random start of 40": Fault(from_random_graph, BA2, START),
    "developing from a clique of 30": Fault(developed(1, start=made.clique(30)), DEVELOPING, START),
    "another start than declared": Fault(
        grown(3, start=made.ring(8)), BA3.replace(initial=made.clique(4)), START
    ),
    "shuffled tree": Fault(
        lambda n, seed: made.shuffled(made.growing(n, 1, seed), seed, 3), BA1, ("shuffled links",)
    ),
    "shuffled, m=2": Fault(
        lambda n, seed: made.shuffled(made.growing(n, 2, seed), seed, 3), BA2, ("shuffled links",)
    ),
    "shuffled developing": Fault(
        lambda n, seed: made.shuffled(made.developing(n, 1, seed), seed, 3),
        DEVELOPING,
        ("shuffled links",),
    ),
    "triads, 0.2": Fault(lambda n, seed: made.triadic(n, 2, seed, 0.2), BA2, ("triads",)),
    "triads, 1": Fault(lambda n, seed: made.triadic(n, 2, seed, 1), BA2, ("triads",)),
    # This one also loses links to repeated targets.
    "powerlaw_cluster_graph": Fault(
        lambda n, seed: list(nx.powerlaw_cluster_graph(n, 3, 0.5, seed).edges),
        BA3,
        ("triads", *MERGED),
    ),
    "aging": Fault(run_of(models.aging(0.5)), BA1, WEIGHT, BY_BIRTH),
    "random labels": Fault(relabelled(grown(1)), BA1, ("birth order",), BY_BIRTH),
    "random labels, decaying": Fault(
        relabelled(run_of(models.decaying(-0.25))),
        models.decaying(-0.25),
        ("birth order",),
        BY_BIRTH,
        counts_sites=True,
    ),
    "labels sorted as text": Fault(as_text_sorts, BA2, ("birth order",), BY_BIRTH),
    "ghost weight": Fault(ghost_at_the_first_site, BA1, ("first sites",), BY_BIRTH),
    "Poisson schedule": Fault(poisson_ensemble, DEVELOPING, ("schedule",), {}),
    "same seed": Fault(lambda n, seed: [made.growing(300, 1, seed)] * 100, BA1, ("same seed",), {}),
    "histogram, m=1": Fault(counts_by_degree(1), BA1, ("histogram",), {}),
    "histogram, m=3": Fault(counts_by_degree(3), BA3, ("histogram",), {}),
    "graph from links": Fault(without_isolated(nx.Graph), DECAYING, ("isolated sites",), {}),
    "degrees from links": Fault(
        without_isolated(linked_degrees), DECAYING, ("isolated sites",), {}
    ),
    "one or two links": Fault(one_or_two_links, BA1, ("links",)),
    "two links for one in two": Fault(run_of(Model(Grow(2), Grow(3))), BA2, ("links",)),
    "links between old sites": Fault(run_of(Model(AddLinks(0.5), Grow(1))), BA1, ()),
    "twenty random links": Fault(with_random_links, BA2, ()),
    "growth alone, as a graph": Fault(
        lambda n, seed: nx.barabasi_albert_graph(n, 1, seed), DECAYING, ("rate",), {}
    ),
    "Watts–Strogatz": Fault(
        lambda n, seed: list(nx.watts_strogatz_graph(n, 4, 0.1, seed).edges), BA2, ()
    ),
    "Erdős–Rényi": Fault(
        lambda n, seed: list(nx.gnm_random_graph(n, 2 * n - 3, seed).edges), BA2, ()
    ),
}


def as_given(fault, n, seed, form):
    """Return the data and the options of a call: as "links", with "births", or as "degrees"."""
    data = fault.make(n, seed)
    if fault.options is not None:
        return data, fault.options | ({"sites": n} if fault.counts_sites else {})
    if form == "degrees":
        return np.bincount(np.ravel(data), minlength=n), {}
    return data, {"sites": n, "kind": "links", "births": form == "births"}


def contradictions(report, data, options):
    """Return the causes that the data refute, by networkx or by a full check of their own."""
    networks = read_networks(data, **options)
    network, model = networks[0], report.model
    degrees, m = network.degrees, int(model.rules_of(Grow)[0].links)
    graph = None if network.edges is None else network.to_networkx()

    def passes(data, model, **more):
        return check(data, model, **options | more, rng=1, workers=1).verdict != "disagrees"

    def lacks_links():
        (links,) = (measure for measure in report.measures if measure.name == "links")
        if len(model.rules) > 1:
            return links.observed < (1 + model.rules[0].rate) * network.sites - 4
        return (degrees < m).any() and network.links < m * network.sites - m * (m + 1) / 2

    def is_shuffled():
        swapped = nx.Graph(made.shuffled(graph.edges(), 1, swaps=3))
        counts = [
            sum(max(degrees[u], degrees[v]) <= m + 1 for u, v in g.edges())
            for g in (graph, swapped)
        ]
        return abs(counts[0] - counts[1]) < 6 * np.sqrt(max(counts))

    def run():
        return sample(model, network.sites, rng=1)

    holds = {
        "same seed": lambda: len({tuple(each.degrees) for each in networks}) == 1,
        "histogram": lambda: passes(data, model, kind="histogram"),
        "isolated sites": lambda: degrees.all() and ("sites=" in report.hint) == (graph is None),
        "birth order": lambda: passes(data, model, births=False),
        "first sites": lambda: network.births is not None,
        "stray links": lambda: network.loops + network.repeated,
        "merged targets": lambda: lacks_links() and not network.repeated,
        "one end redrawn": lambda: degrees @ degrees > (run().degrees ** 2).sum(),
        "coins": lambda: (degrees < m).any() or not network.complete,
        "frozen weights": lambda: (degrees > m).sum() <= 20,
        "triads": lambda: (
            nx.average_clustering(graph) > 2 * nx.average_clustering(run().to_networkx())
        ),
        "shuffled links": is_shuffled,
    }
    return [
        cause
        for cause in report.causes
        if not (passes(data, cause.model) if cause.model else holds[cause.kind]())
    ]
