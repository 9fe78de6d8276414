"""Reading and writing each format of file, and stating a model."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from continuum import AddLinks, Grow, Model, RateEquation, models
from continuum_validation import history, sample
from continuum_validation.reading import read_networks, write_network
from tests.benchmarks.timing import Row, best_times

SUFFIXES = ".csv", ".csv.gz", ".graphml", ".gml", ".net", ".mtx"
TABLES = {
    "numbers": ("", "{u} {v} {time}"),
    "dates": ("from,to,date", "{u},{v},{date}"),
    "dates with zones": ("from,to,date", "{u},{v},{date}+02:00"),
    "text labels": ("from,to,time", "user {u},user {v},{time}"),
}


def timed(work, job, repeats=3):
    (seconds,) = best_times(job, repeats=repeats, clock=time.process_time)
    return Row(work, "", seconds, unit="s")


def table(edges, head, line):
    times = 10**9 + 37 * edges.max(axis=1).astype(np.int64)
    cells = zip(*edges.T.tolist(), times.tolist(), times.astype("M8[s]").astype(str), strict=True)
    return "\n".join([head, *(line.format(u=u, v=v, time=t, date=d) for u, v, t, d in cells)])


def of_networks(folder, links, name):
    network, repeats = sample(models.barabasi_albert(2), links // 2, rng=1), 1 + 2 * (links < 1e5)
    for suffix in SUFFIXES:
        path = folder / f"network{suffix}"
        yield timed(f"write {name} as {suffix}", partial(write_network, network, path), repeats)
        yield timed(f"read {name} from {suffix}", partial(read_networks, path), repeats)
    np.savetxt(path := folder / "degrees.txt", network.degrees, "%d")
    yield timed(f"read the degrees of {name}", partial(read_networks, path, kind="degrees"))
    for form, (head, line) in TABLES.items():
        (path := folder / "history.txt").write_text(table(network.edges, head, line))
        yield timed(f"history of {name}, from a file of {form}", partial(history, path), repeats)


def of_models(folder):
    ring = [(site, site + 1) for site in range(10**5)]
    makers = {
        "a model": lambda: Model(AddLinks("c*t"), Grow({1: 0.5, 3: 0.5}, "k**a / age")),
        "an equation": lambda: RateEquation({"x": "c*(x + a)/total(x + a)", "y": "y/total(y)"}),
        "10⁵ initial links": lambda: Model(AddLinks("c"), Grow(1, "k + a"), initial=ring),
    }
    for name, make in makers.items():
        stated, path = make(), folder / "model.toml"
        yield timed(f"state {name}", make)
        yield timed(f"bind {name}", partial(stated.bind, a=0.5, c=0.1))
        yield timed(f"save {name}", partial(stated.save, path), 1)
        yield timed(f"load {name}", partial(stated.load, path), 1)


def rows():
    with tempfile.TemporaryDirectory() as folder:
        yield from of_networks(Path(folder), 10**3, "10³ links")
        yield from of_networks(Path(folder), 10**6, "10⁶ links")
        yield from of_models(Path(folder))
