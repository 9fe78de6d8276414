"""The engine beside NetworKit, igraph and networkx, on one thread, with the degrees on both sides.

Times are per link, or per event where a model also removes or moves something.
"""

import subprocess
import sys
import time
from functools import partial
from itertools import product
from operator import attrgetter

import igraph
import networkit
import networkx

from continuum import AddLinks, Grow, Model, RemoveLinks, Rewire, models
from continuum_validation import sample, simulate
from continuum_validation.sampling import measure_runs
from tests.benchmarks.timing import Row, best_times

# Linux only. The peak that getrusage reports would include that of the parent process.
PEAK = """
{setup}
from tests.benchmarks.timing import peak_bytes
t = 100
{job}
before = peak_bytes()
t = {t}
{job}
print(before, peak_bytes())
"""
OUR_SETUP = "from continuum import models; from continuum_validation import sample, simulate"
NETWORKIT_JOB = """
graph = networkit.generators.BarabasiAlbertGenerator(1, t).generate()
degrees = networkit.centrality.DegreeCentrality(graph).run().scores()
"""


def networkit_graph(t, m=1):
    return networkit.generators.BarabasiAlbertGenerator(m, t).generate()


def networkit_degrees(t, m=1):
    graph = networkit_graph(t, m)
    return networkit.centrality.DegreeCentrality(graph).run().scores()


def igraph_degrees(t, power=0.5, appeal=0):
    return igraph.Graph.Barabasi(t, 1, power=power, zero_appeal=appeal).degree()


def each(job, arguments):
    for argument in arguments:
        job(argument)


def ratio(work, against, target, ours, our_events, theirs, their_events):
    ours()
    repeats = 5 if their_events < 5e6 else 2
    mine, peers = best_times(ours, theirs, repeats=repeats, clock=time.process_time)
    mine, peers = 1e9 * mine / our_events, 1e9 * peers / their_events
    return Row(work, against, peers / mine, target, detail=f"{mine:.1f} ns against {peers:.0f} ns")


def ensemble(
    work,
    model,
    t,
    events,
    against,
    peer,
    target,
    peer_links=1,
    sites=4 * 10**6,
    peer_sites=2 * 10**5,
):
    """Compare ensembles. `events` and `peer_links` are counts for one birth."""
    runs, peer_runs = (1, 1) if t >= 10**6 else (sites // t, max(peer_sites // t, 1))
    return ratio(
        f"{work}, {t:,} sites",
        against,
        target,
        lambda: simulate(model, t, runs=runs, rng=1, workers=1),
        runs * t * events,
        lambda: [peer(t) for _ in range(peer_runs)],
        peer_runs * t * peer_links,
    )


def networkit_rows():
    networkit.setNumberOfThreads(1)
    plain, peer = models.barabasi_albert(), ("NetworKit", networkit_degrees)
    for t, target in [(10**3, 15), (10**4, 15), (10**6, 10), (10**7, 10)]:
        yield ensemble("BA, m=1", plain, t, 1, *peer, target)
    triple = models.barabasi_albert(3)
    yield ensemble(
        "BA, m=3", triple, 10**4, 3, "NetworKit", lambda t: networkit_degrees(t, 3), 5, 3
    )
    for t, target in [(10**3, 1), (10**4, 4), (10**6, 5)]:
        seeds = range(max(10**5 // t, 1))
        yield ratio(
            f"sample with its links, {t:,} sites",
            "NetworKit, generation alone",
            target,
            partial(each, lambda seed, t=t: sample(plain, t, rng=seed).edges, seeds),
            t * len(seeds),
            partial(each, networkit_graph, [t] * len(seeds)),
            t * len(seeds),
        )
    yield ensemble("decaying, c=−1/4", models.decaying(-0.25), 10**4, 1.25, *peer, 8)
    yield ensemble("decaying, c=−1/2", models.decaying(-0.5), 10**4, 1.5, *peer, 8)
    yield ensemble("developing, c=1", models.developing(1), 10**4, 2, *peer, 5)


def igraph_rows():
    shifted, root = ("igraph", lambda t: igraph_degrees(t, 1, 2)), ("igraph", igraph_degrees)
    for t in (10**4, 10**6):
        yield ensemble("weight k+2", models.attractiveness(2), t, 1, *shifted, 8)
        yield ensemble("weight k^0.5", models.nonlinear(0.5), t, 1, *root, 8)
    others = [
        ("aging, α=1/2", models.aging(0.5), 1, 2),
        ("aging, exp(−age/50), m=3", Model(Grow(3, "k*exp(-age/50)")), 3, 2),
        ("uniform fitness", models.fitness(), 1, 1),
        ("site removal, r=1/2", models.site_removal(0.5), 1.5, 1),
        ("rewiring", Model(Rewire(0.5, "site", "k + 1"), Grow(1, "k + 1")), 1.5, 1),
        ("removal by k1·k2, c=−1/4", models.product_removal(-0.25), 1.25, 2),
        ("removal by k1+k2, c=−1/4", Model(RemoveLinks(0.25, "k1 + k2"), Grow(1)), 1.25, 2),
    ]
    for t in (10**4, 10**6):
        for work, model, events, at_a_million in others:
            target = at_a_million if t == 10**6 else 1
            yield ensemble(work, model, t, events, "igraph at k^0.5", root[1], target, sites=10**6)


def generator_rows():
    def bag(t, m):
        graph = igraph.Graph.Barabasi(t, m, directed=True, implementation="bag")
        return graph.indegree()

    for t, m in product((10**4, 10**6), (1, 3)):
        price = models.price(1, m, multilinks=True)  # the bag repeats targets
        yield ensemble(f"Price, m={m}", price, t, m, "igraph's bag", partial(bag, m=m), 8, m)
    shifted = Model(Grow(3, "k - 2"))
    yield ensemble("weight k−2, m=3", shifted, 10**6, 3, "igraph's bag", partial(bag, m=3), 8, 3)
    web = (0.41, 0.54, 0.05, 0.2, 0)
    peers = [
        ("Bollobás", models.bollobas(*web), 1 / 0.46, networkx.scale_free_graph, web, 100),
        ("redirection, r=0.4", models.redirection(0.4), 1, networkx.gnr_graph, (0.4,), 100),
        ("Holme–Kim, m=2", models.holme_kim(0.5), 2, networkx.powerlaw_cluster_graph, (2, 0.5), 50),
    ]
    for t, (work, model, links, generator, arguments, target) in product((10**4, 10**5), peers):

        def peer(t, generator=generator, arguments=arguments):
            return [k for _, k in generator(t, *arguments, seed=1).degree()]

        yield ensemble(work, model, t, links, "networkx", peer, target, links, 10**6, 10**4)


def scaling_rows():
    """Time models in which nearly every pair that the weights propose is linked already."""
    for weight, birth in ("k*exp(-age/50)", Grow(0)), ("k", Grow(0)), ("k**3", Grow(1, "k**3")):
        model = Model(AddLinks(1, (weight, weight)), birth)
        small, large = best_times(
            partial(each, lambda seed, model=model: sample(model, 10**3, rng=seed), range(10)),
            partial(sample, model, 10**4, rng=1),
            repeats=3,
            clock=time.process_time,
        )
        work = f"sample of AddLinks by {weight}, {birth.links} links at birth, 10,000 sites"
        detail = f"{1e3 * large:.0f} ms against {1e2 * small:.1f} ms"
        yield Row(work, "1,000 sites", 10 * large / small, 20, "fold", detail)


def small_call_rows():
    """Time calls in which nothing but the set-up counts."""
    calls = {
        "sample": partial(sample, t=100, rng=1),
        "simulate": partial(simulate, t=100, rng=1),
        "measure_runs": partial(measure_runs, t=100, statistic=attrgetter("links"), runs=1, rng=1),
    }
    for index, (name, call) in enumerate(calls.items()):
        new = [models.developing(1 + (100 * index + step) / 1000) for step in range(101)]
        call(new.pop())
        for kind, given in ("a new model", new), ("the same model", new[-1:] * 100):
            (best,) = best_times(partial(each, call, given), repeats=1, clock=time.process_time)
            yield Row(f"{name} of 100 sites, {kind}", "", 1e4 * best, unit="µs")


def result_rows():
    """Time what is measured on runs, and what is asked of a result."""
    model, options = models.developing(1), ("clusters", "band_links", "correlations")
    for t, runs in (10**3, 100), (10**6, 2):
        network = sample(model, t, rng=1)
        everything = partial(simulate, model, t, runs=runs, rng=1, **dict.fromkeys(options, True))
        result, k = everything(), [1, 2, 10]
        jobs = {
            f"simulate, {runs} runs with {', '.join(options)}": everything,
            "its pmf, knn and assortativity": lambda result=result, k=k: [
                result.pmf(k, stderr=True),
                result.knn(k, stderr=True),
                result.assortativity(stderr=True),
            ],
            "its first var(s)": partial(result.var, 10),
            "Network.describe": network.describe,
            "Network.to_networkx": network.to_networkx,
        }
        for work, job in jobs.items():
            (best,) = best_times(job, repeats=1, clock=time.process_time)
            yield Row(f"{work}, {t:,} sites", "", best, unit="s")


def peak_memory(setup, job, t):
    """Return the peak bytes of a fresh process, once warm and after the job."""
    code = PEAK.format(setup=setup, job=job, t=t)
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    return [int(size) for size in output.split()]


def memory_rows():
    jobs = {name: f"{name}(models.barabasi_albert(), t, rng=1)" for name in ("sample", "simulate")}
    their_base, theirs = peak_memory("import networkit", NETWORKIT_JOB, 10**7)
    base, ours = peak_memory(OUR_SETUP, jobs["sample"], 10**7)
    yield Row(
        "BA, memory for a network of 10,000,000 sites",
        "NetworKit",
        (theirs - their_base) / (ours - base),
        4,
        detail=f"{(ours - base) >> 20} MiB against {(theirs - their_base) >> 20} MiB, "
        f"above {base >> 20} and {their_base >> 20} MiB of libraries",
    )
    for name, job in jobs.items():
        peak = peak_memory(OUR_SETUP, job, 10**8)[1]
        yield Row(f"BA, {name} at 100,000,000 sites", "the whole process", peak / 2**30, 2, "GiB")


def thread_rows():
    for work, model, runs in [
        ("BA", models.barabasi_albert(), 10**4),
        ("developing, c=1", models.developing(1), 2000),
    ]:
        one, two = best_times(
            *(
                lambda model=model, runs=runs, workers=workers: simulate(
                    model, 10**4, runs=runs, rng=1, workers=workers
                )
                for workers in (1, 2)
            ),
            repeats=3,
        )
        yield Row(f"two threads, {work}, 10,000 sites", "one thread", one / two, 1.8)


def rows():
    yield from networkit_rows()
    yield from igraph_rows()
    yield from generator_rows()
    yield from scaling_rows()
    yield from small_call_rows()
    yield from result_rows()
    yield from memory_rows()
    yield from thread_rows()
