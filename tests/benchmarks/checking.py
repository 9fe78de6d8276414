"""The time to check, fit, read and write a network."""

import tempfile
from functools import partial
from pathlib import Path

from continuum import models
from continuum_validation import check, fit, sample
from continuum_validation.reading import read_networks, write_network
from tests.benchmarks.timing import Row, best_times

SITES = 10**4
FILE_SITES = 10**6


def rows():
    ba, developing = models.barabasi_albert(m=3), models.developing(1)
    cases = [
        ("BA, m=3", ba, ba),
        ("developing, c=1", developing, developing),
        ("decaying, c=−1/4", models.decaying(-0.25), models.decaying(-0.25)),
        ("weight k^0.5", models.nonlinear(0.5), models.nonlinear(0.5)),
        ("weight k+1 against BA, m=3", models.attractiveness(1, m=3), ba),
        ("uniform addition against developing", models.uniform_addition(1), developing),
    ]
    for name, source, model in cases:
        job = partial(check, sample(source, SITES, rng=1).edges, model, sites=SITES)
        verdict = job().verdict
        (seconds,) = best_times(job, repeats=3)
        yield Row(f"check of 10⁴ sites: {name}", "", seconds, 1, "s", verdict)

    for name, model in ("BA, m=3", ba), ("developing, c=1", developing):
        job = partial(check, sample(model, 10**6, rng=1).edges, model, workers=1)
        (seconds,) = best_times(job, repeats=1)
        yield Row(f"check of 10⁶ sites, one thread: {name}", "", seconds, unit="s")

    network = sample(models.developing(0.5), SITES, rng=1)
    (seconds,) = best_times(partial(fit, network, models.developing()), repeats=2)
    yield Row("fit of c, 10⁴ sites", "", seconds, unit="s")

    network = sample(models.barabasi_albert(), FILE_SITES, rng=1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "links.csv")
        jobs = partial(write_network, network, path), partial(read_networks, path)
        writing, reading = best_times(*jobs, repeats=2)
    yield Row("write 10⁶ links as CSV", "", writing, unit="s")
    yield Row("read 10⁶ links from CSV", "", reading, unit="s")
