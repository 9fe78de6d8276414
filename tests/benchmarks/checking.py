"""The time to check, fit and validate: CPU time on one thread."""

import io
import time
from functools import partial

from matplotlib.figure import Figure

from continuum import AddLinks, Grow, Model, RemoveLinks, models
from continuum_validation import assert_follows, check, fit, sample, validate
from tests.benchmarks.timing import Row, best_times

POWERS = {1000: "1,000", 10**4: "10⁴", 10**5: "10⁵", 10**6: "10⁶"}
BA, DEVELOPING = models.barabasi_albert(m=3), models.developing(1)
RIGHT = {
    "BA, m=3": BA,
    "developing, c=1": DEVELOPING,
    "decaying, c=−1/4": models.decaying(-0.25),
    "weight k^0.5": models.nonlinear(0.5),
}
WRONG = {
    "weight k+1 against BA, m=3": (models.attractiveness(1, m=3), BA),
    "uniform addition against developing": (models.uniform_addition(1), DEVELOPING),
}
THREE = {
    "two powers and a rate": Model(AddLinks("c", ("k**b", "k**b")), Grow(1, "k**a")),
    "an offset and two rates": Model(Grow(2, "k + a"), AddLinks("c"), RemoveLinks("b")),
    "an offset, aging and a rate": Model(Grow(2, "(k + a) * age**(-b)"), AddLinks("c")),
}
# Each family with its true values, the sites, and the target in seconds.
FITS = [
    ("c", models.developing(), {"c": 0.5}, 10**4, None),
    ("a in k^a", models.nonlinear(), {"a": 0.7}, 10**5, 2),
    ("A in k+A, m=2", models.attractiveness(m=2), {"A": 2}, 10**5, 2),
    ("the exponent of aging", models.aging(), {"alpha": 0.5}, 10**5, 2),
    *((name, model, {"a": 0.8, "b": 0.7, "c": 1.5}, 1000, 10) for name, model in THREE.items()),
]


def timed(work, job, target=None, repeats=1):
    results = []
    (seconds,) = best_times(
        lambda: results.append(job(workers=1)), repeats=repeats, clock=time.process_time
    )
    return Row(work, "", seconds, target, "s", results[0].verdict)


def checking(source, model, sites):
    return partial(check, sample(source, sites, rng=1).edges, model, sites=sites)


def show(result):
    figure = Figure()
    result.plot(figure.subplots())
    figure.savefig(io.BytesIO())
    return str(result), result._repr_html_(), result.to_dict()


def rows():
    for name, (source, model) in ({n: (m, m) for n, m in RIGHT.items()} | WRONG).items():
        yield timed(f"check of 10⁴ sites: {name}", checking(source, model, 10**4), 1, repeats=3)
    for name, model in RIGHT.items():
        yield timed(f"check of 10⁶ sites: {name}", checking(model, model, 10**6), 6)
    for name, (source, model) in WRONG.items():
        yield timed(f"check of 10⁵ sites: {name}", checking(source, model, 10**5))

    for name, family, values, sites, target in FITS:
        model = family.bind(**values)
        check(sample(model, 100, rng=1), model)  # loads the compiled code
        job = partial(fit, sample(model, sites, rng=1).edges, family, sites=sites)
        yield timed(f"fit of {name}, {POWERS[sites]} sites", job, target)

    for sites, runs in (1000, 1000), (10**6, 20):
        size, network = f"{POWERS[sites]} sites", sample(BA, sites, rng=1)
        yield timed(f"assert_follows, BA, m=3, {size}", partial(assert_follows, network, BA))
        job = partial(validate, BA, sites, runs=runs, rng=1)
        yield timed(f"validate, BA, m=3, {runs:,} runs of {size}", job, repeats=2)
        for call, result in ("check", check(network, BA)), ("validate", job()):
            (seconds,) = best_times(partial(show, result), repeats=2, clock=time.process_time)
            yield Row(f"print and plot the result of {call}, {size}", "", seconds, unit="s")
