"""What `check` says of the growth generators of four libraries, over 20 seeds each.

python -m tests.studies.known_generators [WORD ...]     runs the rows whose names hold a word
"""

import random
import sys
from collections import Counter
from functools import partial

import igraph
import networkit
import networkx as nx
import rustworkx
from scipy import stats

from continuum import AddLinks, Grow, Model, models
from continuum_validation import check

SITES, SEEDS = 3000, 20
PLAIN = models.attractiveness(1, m=3)
LOOSE = {"multilinks": True, "loops": True}


def of_networkx(generator, *arguments):
    return lambda seed: generator(SITES, *arguments, seed=seed)


def of_igraph(generator, *arguments, **options):
    def make(seed):
        igraph.set_random_number_generator(random.Random(seed))
        try:
            return generator(SITES, *arguments, **options)
        finally:
            igraph.set_random_number_generator(random)

    return make


def of_networkit(generator, *arguments, **options):
    def make(seed):
        networkit.setNumberOfThreads(1)
        networkit.setSeed(seed, False)
        return generator(*arguments, **options).generate()

    return make


class DynamicDorogovtsevMendes:
    def generate(self):
        graph, source = networkit.Graph(), networkit.generators.DynamicDorogovtsevMendesGenerator()
        networkit.dynamics.GraphUpdater(graph).update(source.generate(SITES - 3))
        return graph


extended = partial(of_networkx, nx.extended_barabasi_albert_graph)
clustered = partial(of_networkx, nx.powerlaw_cluster_graph)
barabasi = partial(of_igraph, igraph.Graph.Barabasi, 3)
growing_random = partial(of_igraph, igraph.Graph.Growing_Random, 2, directed=True)
batagelj = partial(of_networkit, networkit.generators.BarabasiAlbertGenerator)
mendes = of_networkit(networkit.generators.DorogovtsevMendesGenerator, SITES)

# Each generator, its model, and whether its source departs from that model.
GENERATORS = {
    "networkx barabasi_albert_graph": (
        of_networkx(nx.barabasi_albert_graph, 3),
        models.barabasi_albert(3),
        False,
    ),
    "networkx dual": (
        of_networkx(nx.dual_barabasi_albert_graph, 1, 3, 0.5),
        models.dual(1, 3, 0.5),
        False,
    ),
    "networkx extended, p=q=0": (extended(3, 0, 0), models.albert_barabasi(0, 0, 3), False),
    "networkx extended, m=1, p=0.5": (extended(1, 0.5, 0), models.albert_barabasi(0.5, 0), True),
    "networkx extended, m=2, p=0.5": (extended(2, 0.5, 0), models.albert_barabasi(0.5, 0, 2), True),
    "networkx extended, m=2, p=0.3, q=0.2": (
        extended(2, 0.3, 0.2),
        models.albert_barabasi(0.3, 0.2, 2),
        True,
    ),
    "networkx powerlaw_cluster, m=2": (clustered(2, 0.5), models.holme_kim(0.5, 2), True),
    "networkx powerlaw_cluster, m=3": (clustered(3, 0.5), models.holme_kim(0.5, 3), True),
    "networkx scale_free_graph": (
        of_networkx(nx.scale_free_graph),
        models.bollobas(0.41, 0.54, 0.05, 0.2, 0),
        True,
    ),
    "networkx gn_graph": (of_networkx(nx.gn_graph), Model(Grow(1), directed=True), False),
    "networkx gnr_graph": (of_networkx(nx.gnr_graph, 0.4), models.redirection(0.4), False),
    "igraph Barabasi": (barabasi(), PLAIN, False),
    "igraph Barabasi, zero_appeal=0": (barabasi(zero_appeal=0), models.barabasi_albert(3), False),
    "igraph Barabasi, directed": (barabasi(directed=True), models.price(1, 3), False),
    "igraph Barabasi, directed, power=0.5": (
        barabasi(directed=True, power=0.5, zero_appeal=2),
        Model(Grow(3, "k_in**0.5 + 2"), directed=True),
        False,
    ),
    "igraph Barabasi, directed, outpref": (
        barabasi(directed=True, outpref=True),
        PLAIN.replace(directed=True),
        False,
    ),
    "igraph Barabasi, directed, bag": (
        barabasi(directed=True, implementation="bag"),
        models.price(1, 3, multilinks=True),
        False,
    ),
    "igraph Growing_Random, citation": (
        growing_random(citation=True),
        Model(Grow(2, 1), directed=True, multilinks=True),
        False,
    ),
    "igraph Growing_Random": (
        growing_random(),
        Model(Grow(0), AddLinks(2, (1, 1)), directed=True, **LOOSE),
        True,
    ),
    "igraph Establishment": (
        of_igraph(igraph.Graph.Establishment, 4, [1], [[0.5]]),
        Model(Grow(stats.binom(4, 0.5), 1)),
        False,
    ),
    "NetworKit BarabasiAlbert, m=3": (batagelj(3, SITES), models.barabasi_albert(3), False),
    "NetworKit BarabasiAlbert, m=2": (batagelj(2, SITES), models.barabasi_albert(2), True),
    "NetworKit BarabasiAlbert, m=1": (batagelj(1, SITES), models.barabasi_albert(1), True),
    "NetworKit BarabasiAlbert, m=5, parallel": (
        batagelj(5, SITES, sequential=False),
        models.barabasi_albert(5),
        True,
    ),
    "NetworKit DorogovtsevMendes": (mendes, models.holme_kim(1, 2), True),
    "NetworKit DorogovtsevMendes, as written": (mendes, Model(Grow(2, 1, triads=1)), False),
    "NetworKit DynamicDorogovtsevMendes": (
        of_networkit(DynamicDorogovtsevMendes),
        models.holme_kim(1, 2),
        False,
    ),
    "rustworkx barabasi_albert_graph": (
        partial(rustworkx.barabasi_albert_graph, SITES, 3),
        models.barabasi_albert(3),
        True,
    ),
}


def main(*words):
    held = True
    print("generator | agrees | disagrees | inconclusive | causes")
    for name, (generator, model, departs) in GENERATORS.items():
        if words and not any(word in name for word in words):
            continue
        reports = [check(generator(seed), model, births=True, workers=1) for seed in range(SEEDS)]
        verdicts = Counter(report.verdict for report in reports)
        causes = Counter(cause.kind for report in reports for cause in report.causes)
        counts = (verdicts[verdict] for verdict in ("agrees", "disagrees", "inconclusive"))
        print(name, *counts, dict(causes) or "", sep=" | ", flush=True)
        held &= departs or verdicts["agrees"] >= SEEDS - 1  # two false alarms: a chance of 2e-4
    return held


if __name__ == "__main__":
    raise SystemExit(not main(*sys.argv[1:]))
