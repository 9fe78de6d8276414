"""What `check` says of the Barabási–Albert generators of four libraries.

python -m tests.studies.known_generators
"""

import networkx as nx
import numpy as np
import rustworkx

from continuum import models
from continuum_validation import check
from continuum_validation.reading import read_networks
from tests.checking.test_generators import by_igraph, by_networkit

SITES = 10**4


def by_rustworkx(n, m, seed):
    # At m=1 it needs to be given an initial graph.
    start = rustworkx.generators.path_graph(2) if m == 1 else None
    return rustworkx.barabasi_albert_graph(n, m, seed, initial_graph=start)


# Each generator, with the verdict that its algorithm should get, where that is clear.
GENERATORS = {
    "networkx barabasi_albert_graph": (nx.barabasi_albert_graph, "agrees"),
    "networkx extended, p=q=0": (
        lambda n, m, seed: nx.extended_barabasi_albert_graph(n, m, 0, 0, seed),
        "disagrees",
    ),
    "igraph Barabasi": (by_igraph, "disagrees"),
    "igraph Barabasi, zero_appeal=0": (
        lambda n, m, seed: by_igraph(n, m, seed, zero_appeal=0),
        "agrees",
    ),
    "NetworKit": (by_networkit, None),
    "NetworKit, sequential=False": (
        lambda n, m, seed: by_networkit(n, m, seed, sequential=False),
        None,
    ),
    "rustworkx": (by_rustworkx, None),
}


def main():
    held = True
    print("generator | m | links | P(m) | verdict | start or hint")
    for name, (generator, expected) in GENERATORS.items():
        for m in 1, 2, 3, 5:
            graph = generator(SITES, m, 1)
            (network,) = read_networks(graph)
            report = check(graph, models.barabasi_albert(m))
            cells = name, m, network.links, f"{np.mean(network.degrees == m):.3f}", report.verdict
            print(*cells, report.hint or f"from {report.start}", sep=" | ", flush=True)
            held &= expected in (None, report.verdict)
    return held


if __name__ == "__main__":
    raise SystemExit(not main())
