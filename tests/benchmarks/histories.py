"""The time and the memory of a kernel and a fit, from an array of links with their times."""

import subprocess
import sys
import time
from functools import partial

import numpy as np

from continuum import AddLinks, Grow, Model, models
from continuum_validation import check, compare, fit, history, sample
from tests.benchmarks.timing import Row, best_times, peak_bytes

POWERS = Model(AddLinks("c", ("k**b", "k**b")), Grow(1, "k**a"))
AGED_PAIRS = Model(AddLinks(1, ("k * age**-a",) * 2), Grow(1))


def table(model, links, stamps=None):
    """Return the rows (u, v, time) of a run."""
    h = sample(model, links // model.links_made, rng=1, record=True).history
    times = h.times * stamps // (h.times[-1] + 1) if stamps else h.times
    return np.column_stack([h.edges, np.cumsum(np.diff(times, prepend=0) > 0)])


def measured(data, family, rule="Grow"):
    """Read the rows, find a kernel, and fit with every interval."""
    h = history(data, (0, 1, 2))
    h.kernel(rule)
    result = fit(h, family)
    return [result.interval(name) for name in result.values]


def large(m):
    """Print the seconds and the peak GiB of 10⁷ links, in a process that holds nothing else."""
    family = models.nonlinear(m=m)
    measured(table(family.bind(a=1), 1000), family)
    edges = sample(family.bind(a=1), 10**7 // m, rng=1).edges
    data = np.column_stack([edges, edges.max(axis=1)]).astype(np.int64)
    del edges
    start = time.process_time()
    measured(data, family)
    print(time.process_time() - start, peak_bytes() / 2**30)


def calls(links):
    """Yield the seconds of each public call in turn, on a history that has nothing cached."""
    model = POWERS.bind(a=1, b=0.7, c=1)
    data = table(model, links)
    jobs = {
        "history": lambda h: history(data, (0, 1, 2)),
        "rates": lambda h: h.rates(),
        "kernel of newcomers": lambda h: h.kernel("Grow"),
        "kernel of pairs": lambda h: h.kernel("AddLinks"),
        "at": lambda h: h.at(),
        "fit of three parameters": lambda h: fit(h, POWERS),
        "that fit's whole report": lambda h: fit(h, POWERS).to_dict(),
        "compare of two models": lambda h: compare(h, [POWERS, models.developing()]),
        "check": lambda h: check(h, model, rng=1, workers=1),
    }
    for name, job in jobs.items():
        fresh = partial(job, history(data, (0, 1, 2)))
        yield name, *best_times(fresh, repeats=1, clock=time.process_time)


def rows():
    list(calls(500))  # compiles and loads the code
    for links, words in (10**3, "10³"), (10**6, "10⁶"):
        for name, seconds in calls(links):
            yield Row(f"{name}, {words} links", "", seconds, unit="s")
    timed = partial(best_times, clock=time.process_time)
    for m, stamps in (1, None), (5, None), (5, 100):
        family = models.nonlinear(m=m)
        (seconds,) = timed(partial(measured, table(family.bind(a=0.8), 10**5, stamps), family))
        work = f"kernel and fit of kᵃ, 10⁵ links, m={m}" + ", 100 stamps" * bool(stamps)
        yield Row(work, "", seconds, 0.12, "s")
    for m in 1, 5:
        job = [sys.executable, "-c", f"from {__name__} import large; large({m})"]
        seconds, peak = map(float, subprocess.check_output(job, text=True).split())
        yield Row(f"the same, 10⁷ links, m={m}", "", seconds, 20, "s")
        yield Row(f"its peak memory, m={m}", "", peak, 2, "GiB", "with the data")
    cases = [
        ("links between old sites", POWERS, {"a": 1, "b": 1, "c": 1}, "AddLinks"),
        ("the same, c=6", POWERS, {"a": 1, "b": 1, "c": 6}, "AddLinks"),
        ("an age weight", models.aging(), {"alpha": 0.5}, "Grow"),
    ]
    for name, family, values, rule in cases:
        tables = [table(family.bind(**values), links) for links in (10**4, 10**5, 10**6)]
        seconds = timed(*(partial(measured, data, family, rule) for data in tables), repeats=1)
        detail = ", ".join(f"{each:.2g} s" for each in seconds)
        worst = max(seconds[1] / seconds[0], seconds[2] / seconds[1])
        yield Row(f"10⁴, 10⁵ and 10⁶ links: {name}", "a tenth of them", worst, 30, "fold", detail)
    tables = [table(AGED_PAIRS.bind(a=0.3), links) for links in (10**4, 10**5)]
    few, many = timed(*(partial(measured, data, AGED_PAIRS) for data in tables), repeats=1)
    work = "10⁴ and 10⁵ links: an age weight over unlinked pairs"
    yield Row(work, "a tenth of them", many / few, 30, "fold", f"{few:.2g} s, {many:.2g} s")
