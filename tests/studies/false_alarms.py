"""How often `check` rejects correct networks, or finds them too small to judge.

python -m tests.studies.false_alarms
"""

import numpy as np
from scipy import sparse, stats

from continuum import AddLinks, Grow, Model, RemoveLinks, RemoveSites, Rewire, models
from continuum_validation import check, sample
from continuum_validation.checking.starts import allowed_starts
from tests.checking import generators as made
from tests.checking.published import FAMILIES

ALPHAS = (0.05, 0.01, 0.001)
MODELS = [
    models.barabasi_albert(),
    models.barabasi_albert(m=2),
    models.barabasi_albert(m=3),
    models.developing(0.5),
    models.developing(2),
    models.decaying(-0.25),
    models.decaying(-0.75),
    models.uniform_addition(1),
    models.nonlinear(0.5),
    models.site_removal(0.3, m=2),
    models.fitness(m=2),
]
# Their rules fix the link count, so that a large start must bear its marks.
STEADY = [
    models.barabasi_albert(m=2),
    models.barabasi_albert(m=4),
    models.developing(1),
    Model(Grow(3), RemoveLinks(1)),
]
# Directed, accelerating and one-event rules. Their number shares no factor with that of the forms.
LATER = [family.bind(**values) for _, family, values in FAMILIES.values()] + [
    Model(Grow(stats.poisson(2), "k_in + 1"), AddLinks(0.5, ("k_out + 1", "k")), directed=True),
    Model(Grow(2, "k_in + 1", redirect=0.3, triads=0.3), Rewire(0.5, "neighbour"), directed=True),
    Model(Grow(2, "k_out + 1", direction="in"), RemoveSites("0.3 + 1/t"), directed=True),
]
FORMS = ("degrees", "links", "births", "years", "days")
# The sizes of the networks in one check, the checks, whether the start is declared, and models.
# A declared start leaves the test the least slack.
CASES = [
    ([100], 600, False, MODELS),
    ([1000], 1000, False, MODELS),
    ([10**4], 120, False, MODELS),
    ([10**5], 10, False, MODELS),
    ([1000], 600, False, STEADY),
    ([300], 600, True, MODELS),
    ([200] * 5, 110, False, MODELS),
    ([200] * 5, 200, True, MODELS),
    ([100, 300, 1000], 200, True, MODELS),
    ([1000], 390, False, LATER),
    ([300], 390, True, LATER),
    ([200] * 5, 65, False, LATER),
]


def in_form(network, form, rng):
    """Return a network as a user may hold it, and its births. Labels tell nothing of a tie."""
    sites = network.sites
    if form == "degrees":
        return network.degrees, False
    if form == "births":
        return network, True
    times = made.years(sites) if form == "years" else made.days(sites, rng)
    links, times = made.relabelled(network.edges, times, rng)
    ends = links if network.directed else np.sort(links)
    graph = sparse.coo_array((np.ones(len(links)), ends.T), shape=(sites, sites))
    return graph, form != "links" and times


def one_trial(model, sizes, declared, form, rng):
    """Return the data, from a random start, the model to check them against, and their births."""
    starts = allowed_starts(model)
    started = model.replace(initial=starts[rng.integers(len(starts))])
    data, births = zip(
        *(in_form(sample(started, n, rng=rng), form, rng) for n in sizes), strict=True
    )
    tied = form in ("years", "days")
    return list(data), started if declared else model, list(births) if tied else births[0]


def verdicts(data, model, births, rng):
    """Return the verdict at each alpha.

    With the same runs, data that pass at one alpha pass at a smaller one. So that is checked only
    now and then, to see whether they become inconclusive.
    """
    found, thorough = [], rng.random() < 0.1
    for alpha in ALPHAS:
        skip = found and found[-1] != "disagrees" and not thorough
        found.append(
            "passes" if skip else check(data, model, alpha=alpha, births=births, workers=1).verdict
        )
    return found


def row(name, results):
    """Print the rates of a set of checks, and return whether they are within chance of alpha."""
    results = np.array(results)
    rejected = (results == "disagrees").sum(axis=0)
    rates = (f"{count / len(results):.2%}" for count in rejected)
    unsure = (results == "inconclusive").any(axis=1).sum()
    print(name, len(results), *rates, unsure, sep=" | ", flush=True)
    return bool((rejected <= stats.binom.isf(1e-3, len(results), ALPHAS)).all())


def main(seed=1, scale=1, cases=CASES):
    rng = np.random.default_rng(seed)
    print("data | checks | " + " | ".join(f"at {a}" for a in ALPHAS) + " | inconclusive")
    held, by_form = True, {form: [] for form in FORMS}
    for sizes, trials, declared, kinds in cases:
        results = []
        for trial in range(round(scale * trials)):
            model, form = kinds[trial % len(kinds)], FORMS[trial % len(FORMS)]
            results.append(verdicts(*one_trial(model, sizes, declared, form, rng), rng))
            by_form[form].append(results[-1])
        start = "declared" if declared else "open, steady" if kinds is STEADY else "open"
        held &= row(f"{sizes} sites, start {start}{', later rules' * (kinds is LATER)}", results)
        # The in-degrees of sites that are born as targets show nothing of a weight.
        shown = [r for trial, r in enumerate(results) if kinds is not LATER or trial % len(FORMS)]
        held &= min(sizes) < 1000 or "inconclusive" not in np.ravel(shown)
    for form, results in by_form.items():
        held &= row(form, results)
    return row("all", [result for results in by_form.values() for result in results]) and held


if __name__ == "__main__":
    raise SystemExit(not main())
