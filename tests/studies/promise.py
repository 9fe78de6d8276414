"""Do the default views keep their promise on random models, and does each agree with itself?

The seed of the first model is the environment's FIRST_SEED, so that a fresh sample is one call.
"""

import os
import time
from collections import Counter

import numpy as np

from continuum import SolverError, Unsupported, degree_distribution, integrate, integrate_links
from continuum.model import Grow, RemoveSites, Rewire
from continuum.numeric.coordinates import coordinates_of
from continuum_validation import simulate, validate
from tests.master.promise import broken, decades, octaves, used_by_degrees, used_by_pmf
from tests.studies.plausible import ordinary_presets, plausible_model

MODELS = 300
FIRST_SEED = int(os.environ.get("FIRST_SEED", 30_000))
SITES_IN_ALL = 1_500_000
MOST_SECONDS = 1.0


def runs_for(model, t):
    """Return fewer runs for the models whose simulation takes a time of order t²."""
    simulate(model, model.start.sites + 5, rng=0)
    start = time.process_time()
    simulate(model, t, runs=2, rng=0, workers=1)
    affordable = 2 * MOST_SECONDS / (time.process_time() - start)
    return max(min(SITES_IN_ALL // t, 2 ** int(np.log2(affordable + 1))), 64)


def examine(model, t, of, seed):
    """Return the share of the promise that each view uses, or None where it is refused."""
    runs = runs_for(model, t)
    edges = np.union1d(decades(t), octaves(t))
    ensemble = simulate(model, t, of=of, runs=runs, rng=seed, workers=1, bands=edges)
    curves = {
        "integrate": lambda: integrate(model, t, of=of).k,
        "degree_distribution": lambda: degree_distribution(model, t, of=of).mean_degree,
    }
    triads = any(rule.triads for rule in model.rules_of(Grow))
    if not (model.rules_of(RemoveSites) or model.rules_of(Rewire) or model.directed or triads):
        curves["integrate_links"] = lambda: integrate_links(model, t).k
    views = {
        name: lambda f=f: used_by_degrees(f(), ensemble, decades(t)) for name, f in curves.items()
    }
    views["P(k)"] = lambda: used_by_pmf(degree_distribution(model, t, of=of).pmf, ensemble)
    views["octaves"] = lambda: used_by_degrees(integrate(model, t, of=of).k, ensemble, octaves(t))
    views["verdict"] = lambda: validate(model, t, of=of, runs=runs, rng=seed, workers=1).verdict
    found = {}
    for name, view in views.items():
        try:
            found[name] = view()
        except (Unsupported, SolverError):
            found[name] = None
    return found


def has_rate_equation(model, of):
    """Return whether a degree can be followed without more of a site's neighbours than pairs."""
    try:
        coordinates_of(model, of)
    except Unsupported:
        return False
    return True


def survey(cases):
    """Print each model that is refused or breaks the promise, and return the counts."""
    counts, worst = Counter(), Counter()
    for seed, (model, t, of) in cases:
        if not has_rate_equation(model, of):
            counts.update(["models", "no rate equation"])
            continue
        found = examine(model, t, of, seed)
        verdict, narrow = found.pop("verdict"), found.pop("octaves")
        faults = {
            "refused": None in found.values(),
            "broken": any(map(broken, found.values())),
            "broken in octaves": broken(narrow),
            "disagrees": verdict == "disagrees",
        }
        counts.update(["models", f"verdict {verdict}", *(name for name in faults if faults[name])])
        worst |= Counter({name: used for name, used in found.items() if used})
        if any(faults.values()):
            shares = {name: used and round(used, 2) for name, used in found.items()}
            print(
                seed, *(name for name in faults if faults[name]), t, of, model, shares, flush=True
            )
    print(dict(counts), "\nthe largest share of the promise that was used:")
    print({name: round(used, 2) for name, used in worst.items()}, "\n")
    return counts


def main():
    seeds = range(FIRST_SEED, FIRST_SEED + MODELS)
    random = survey((seed, plausible_model(seed)) for seed in seeds)
    usual = survey(enumerate(ordinary_presets()))
    faults = sum(counts[fault] for counts in (random, usual) for fault in ("broken", "disagrees"))
    unserved = usual["refused"] + usual["no rate equation"]
    return not faults and random["refused"] <= MODELS / 10 and not unserved
