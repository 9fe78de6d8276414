"""How often `check` catches a wrong generator at alpha = 0.001, and names the cause.

python -m tests.studies.check_power
"""

from collections import Counter
from unittest.mock import patch

import networkx as nx
import numpy as np

from continuum import Grow, Model, models
from continuum_validation import check, sample
from tests.checking import generators as made
from tests.checking.published import FAMILIES, WRONG_VALUES
from tests.checking.test_generators import RIGHT, WRONG

BA = models.barabasi_albert()


def slight_faults(trials=20):
    held = True
    for weight in "k+0.1", "k**0.95":
        faulty = Model(Grow(1, weight))
        networks = (sample(faulty, 10**5, rng=seed).degrees for seed in range(trials))
        # At this size the hints take most of the time, and the verdict comes before them.
        with patch("continuum_validation.checking.verdict.diagnose", return_value=()):
            caught = sum(check(degrees, BA).verdict == "disagrees" for degrees in networks)
        print(f"{weight} at 100,000 sites: caught {caught} of {trials}", flush=True)
        held &= caught >= 0.95 * trials
    return held


def stated_faults(trials=40):
    """The fault that a report says it would catch, nine times in ten."""
    caught = total = 0
    for model, sites in (BA, 1000), (models.barabasi_albert(m=3), 3000), (BA, 10**4):
        count = 0
        for seed in range(trials):
            report = check(sample(model, sites, rng=seed).degrees, model)
            if report.sensitivity:
                faulty = Model(Grow(model.rules[0].links, report.sensitivity.split()[1]))
                count += not check(sample(faulty, sites, rng=trials + seed).degrees, model)
        print(f"the stated fault of {model} at {sites:,} sites: caught {count} of {trials}")
        caught, total = caught + count, total + trials
    return caught >= 0.85 * total


def known_generators(trials=10, sites=4000):
    held = True
    for name, (generator, model) in RIGHT.items():
        passed = sum(bool(check(generator(sites, s), model, sites=sites)) for s in range(trials))
        print(f"{name}: passed {passed} of {trials}", flush=True)
        held &= passed == trials
    for name, (generator, model, hint) in WRONG.items():
        reports = [check(generator(sites, seed), model) for seed in range(trials)]
        caught = sum(report.verdict == "disagrees" for report in reports)
        named = sum(hint in report.hint for report in reports)
        print(f"{name}: caught {caught} of {trials}, with the right hint {named}", flush=True)
        held &= caught == trials and named >= 0.9 * trials
    return held


def wrong_wiring(trials=20, sites=3000):
    ba2 = models.barabasi_albert(2)
    cases = {
        "shuffled links, m=1": (lambda s: made.shuffled(made.growing(sites, 1, s), s, 3), BA),
        "shuffled links, m=2": (lambda s: made.shuffled(made.growing(sites, 2, s), s, 3), ba2),
        "shuffled links, developing": (
            lambda s: made.shuffled(made.developing(sites, 1, s), s, 3),
            models.developing(1),
        ),
        "powerlaw_cluster_graph": (lambda s: nx.powerlaw_cluster_graph(sites, 2, 0.2, s), ba2),
        "triads at 0.2, no link lost": (lambda s: made.triadic(sites, 2, s, 0.2), ba2),
    }
    held = True
    for name, (generator, model) in cases.items():
        reports = (check(generator(seed), model, kind="links") for seed in range(trials))
        caught = sum(report.verdict == "disagrees" for report in reports)
        print(f"{name}: caught {caught} of {trials}", flush=True)
        held &= caught == trials
    return held


def faults_like_a_start(trials=40, sites=3000):
    """Merged targets lose as many links as a large start. `lookalikes` tries bare degrees."""
    held = True
    for m in 2, 3:
        model, caught = models.barabasi_albert(m), Counter()
        for seed in range(trials):
            links = made.growing(sites, m, seed, merge=True)
            caught["births"] += check(links, model, births=True).verdict == "disagrees"
            caught["links"] += check(links, model).verdict == "disagrees"
        print(f"merged targets, m={m}: of {trials}, caught {dict(caught)}", flush=True)
        held &= caught["births"] == trials and caught["links"] >= 0.9 * trials
    return held


def wrong_parameters(trials=10, sites=3000):
    """Directed, accelerating and one-event generators with one wrong value, or reversed."""
    held = True
    for name, (changes, kind) in [
        *WRONG_VALUES.items(),
        ("Price", ({}, "reversed")),
        ("Bollobás", ({}, "reversed")),
    ]:
        generator, family, values = FAMILIES[name]
        data = (np.array(generator(sites, seed, **values | changes)) for seed in range(trials))
        data = (links if changes else links[:, ::-1] for links in data)
        reports = [check(links, family.bind(**values), kind="links", workers=1) for links in data]
        caught = sum(report.verdict == "disagrees" for report in reports)
        named = sum(kind in (cause.kind for cause in report.causes) for report in reports)
        print(f"{name}, {changes or kind}: caught {caught} of {trials}, named {named}", flush=True)
        held &= caught == trials and named >= 0.8 * trials
    return held


def main():
    parts = (
        wrong_parameters,
        wrong_wiring,
        faults_like_a_start,
        known_generators,
        stated_faults,
        slight_faults,
    )
    return sum(not part() for part in parts) == 0


if __name__ == "__main__":
    raise SystemExit(not main())
