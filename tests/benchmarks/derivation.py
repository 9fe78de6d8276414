"""`derive`, and what one then asks of it. Each is a first call, in a process of its own."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module

from scipy import stats

from continuum import (
    AddLinks,
    Grow,
    Model,
    RateEquation,
    RemoveLinks,
    RemoveSites,
    Rewire,
    derive,
    mean_cluster_size,
    models,
)
from tests.benchmarks.timing import Row

UNIFORM = stats.uniform()
NUMBERS = {"m": 2, "alpha": 0.5, "q": 0.3, "A": 1}
REWIRING = Rewire("q", "site")
FAMILIES = {
    "age": Model(Grow("m", "(k + A)*age**-alpha")),
    "fitness": Model(Grow("m", "(k + A)*fitness"), fitness=UNIFORM),
    "rewiring": Model(Rewire("q", "site", "k + A"), Grow("m", "k + A")),
    "age and fitness": Model(Grow("m", "k*fitness*age**-alpha"), fitness=UNIFORM),
    "age and rewiring": Model(REWIRING, Grow("m", "k*age**-alpha")),
    "fitness and rewiring": Model(REWIRING, Grow("m", "k*fitness"), fitness=UNIFORM),
    "age, fitness and rewiring": Model(
        REWIRING, Grow("m", "k*fitness*age**-alpha"), fitness=UNIFORM
    ),
    "the same, rewiring by link": Model(
        Rewire("q", "link", "(k + A)*fitness"),
        Grow("m", "(k + A)*fitness*age**-alpha"),
        fitness=UNIFORM,
    ),
}
EQUATIONS = {
    "Eq. 1": RateEquation("k/total(k) + 2*c*k*(total(k) - k)/(total(k)**2 - total(k**2))"),
    "two coupled fields": RateEquation({"x": "p*y/total(y)", "y": "q*x/total(x)"}),
    "fitness": RateEquation("fitness*k/total(fitness*k)", fitness=UNIFORM),
    "age, by integration": RateEquation("k*age**-0.5/total(k*age**-0.5)"),
    "age and fitness, which has no exponents": RateEquation(
        "fitness*k*age**-0.5/total(fitness*k*age**-0.5)", fitness=UNIFORM
    ),
}
FIVE_RULES = Model(
    AddLinks("c", ("k + A", "k + B")),
    RemoveLinks("r"),
    Rewire("q", "link", "k + D"),
    RemoveSites("d"),
    Grow("m", "k + A"),
)
REMOVAL = Model(RemoveLinks("r"), Grow(1, "k + A"))
BOSE = Model(Grow(1, "k*exp(-fitness/T)"), fitness=stats.beta(2, 1))
NO_FORMULA = Model(RemoveLinks("r"), Grow(1, "k + a*sqrt(k)"))


def _read(model):
    d = derive(model)
    return d.beta, d.gamma, str(d), d.latex()


def _bound(family):
    return family.bind(**{name: NUMBERS[name] for name in family.parameters})


def _axes():
    return import_module("matplotlib.figure").Figure().subplots()


# The work, and its target in seconds.
CALLS = {
    **{
        f"derive, print and LaTeX: {name}, {kind}": (lambda model=model: _read(model), 3)
        for name, family in FAMILIES.items()
        for kind, model in (("symbols", family), ("numbers", _bound(family)))
    },
    **{
        f"the same for an equation: {name}": (lambda equation=equation: _read(equation), 3)
        for name, equation in EQUATIONS.items()
    },
    "the same for BA": (lambda: _read(models.barabasi_albert()), None),
    "the same for five linear rules in eight symbols": (lambda: _read(FIVE_RULES), None),
    "asymptote, weight k^a": (lambda: derive(models.nonlinear()).asymptote, None),
    "to_dict, Chung and Lu": (lambda: derive(models.chung_lu()).to_dict(), None),
    "boundaries, in closed form": (lambda: derive(REMOVAL).boundaries, None),
    "boundaries, of the Bose gas": (lambda: derive(BOSE).boundaries, None),
    "boundaries, by bisection": (lambda: derive(NO_FORMULA.bind(a=1)).boundaries, None),
    "solve, in closed form": (lambda: derive(REMOVAL).solve(beta=0, for_="r"), None),
    "solve, by a scan": (lambda: derive(models.aging()).solve(beta=0.3), None),
    "plot of exponents, in closed form": (lambda: derive(models.decaying()).plot(_axes()), None),
    "plot of exponents, by roots": (lambda: derive(BOSE).plot(_axes(), T=(0.5, 2)), None),
    "phase diagram, in closed form": (
        lambda: derive(REMOVAL).plot(_axes(), r=(0, 1), A=(0, 5)),
        None,
    ),
    "phase diagram, by roots": (
        lambda: derive(NO_FORMULA).plot(_axes(), r=(0, 1), a=(0, 2)),
        None,
    ),
    "mean_cluster_size": (lambda: mean_cluster_size(models.decaying()), None),
}


def _seconds(name):
    start = time.process_time()
    CALLS[name][0]()
    return time.process_time() - start


def rows():
    # Each fork starts from a server that has imported everything, and derived nothing.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "matplotlib.figure"])
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        for name, (_, target) in CALLS.items():
            yield Row(name, "", pool.submit(_seconds, name).result(), target, "s")
