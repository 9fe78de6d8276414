"""The integrators against cohorts on a logarithmic grid, stepped by `solve_ivp`.

The peer gets the coarsest grid that meets its tolerance. Our time includes the answer at every
point of that grid. A second peer extrapolates from two grids, which makes it of fourth order.
"""

import itertools
import math
import time
from functools import partial

import numpy as np
from scipy import stats

from continuum import RateEquation, integrate, integrate_links, models
from tests.benchmarks.timing import Row, best_times
from tests.integrators import lines
from tests.integrators.published import EQUATIONS

T = 1e6
PLAIN = "cohorts with solve_ivp"
EXTRAPOLATED = "the same, extrapolated"


def coarsest(peer, error, tolerance, order):
    """Return the fewest intervals, to 5%, with which a peer meets a tolerance."""
    intervals = 30
    while (excess := error(*peer(T, intervals)) / tolerance) > 1:
        intervals = math.ceil(intervals * max(excess ** (1 / order), 1.05))
    return intervals


def against_lines(work, ours, solver, rule, tolerance, target, **options):
    def error(s, values):
        later = (slice(-len(s) + 1, None),) * values.ndim
        return np.abs(values[later] / ours(s[1:]) - 1).max()

    plain = partial(solver, rule, **options)
    extrapolated = partial(lines.extrapolated, solver, rule, **options)
    for name, peer, order, goal in (PLAIN, plain, 2, target), (EXTRAPOLATED, extrapolated, 4, None):
        intervals = coarsest(peer, error, tolerance, order)
        s = np.geomspace(2, T, intervals + 1)
        yield timed(work, f"{name}, to {tolerance:g}", peer, ours, s, goal)


def general_equations():
    """Equations without a fast path, against the extrapolated peer at the same error."""
    square_root = RateEquation("k**0.5/total(k**0.5)")
    cases = {
        "weight k^0.5": (square_root, lambda k, total, t: [k**0.5 / total(k**0.5)]),
        **{x: (EQUATIONS[x].equation, EQUATIONS[x].plain) for x in ("weighted", "fitness")},
    }
    for name, (equation, plain) in cases.items():
        values = {"birth": equation.births, "initial": equation.initial}
        options = {key: np.array(value, float) for key, value in values.items()}
        options["kinds"] = 2 if equation.fitness else 1
        peer = partial(lines.extrapolated, lines.fields_by_lines, plain, **options)
        exact = integrate(equation, T, rtol=1e-11).k

        def error(s, values, exact=exact):
            return np.abs(values[1:] / exact(s[1:]) - 1).max()

        for tolerance in 1e-6, 1e-8:

            def ours(s, equation=equation, tolerance=tolerance):
                return integrate(equation, T, rtol=tolerance).k(s)

            intervals = coarsest(peer, error, tolerance, 4)
            s = np.geomspace(1, T, intervals + 1)
            assert error(s, ours(s)) < tolerance
            work, goal = f"RateEquation, {name}", 20 if tolerance == 1e-8 else None
            yield timed(work, f"{EXTRAPOLATED}, to {tolerance:g}", peer, ours, s, goal)


def timed(work, name, peer, ours, s, goal):
    (slow,) = best_times(partial(peer, T, len(s) - 1), repeats=2, clock=time.process_time)
    (fast,) = best_times(partial(ours, s), repeats=9, clock=time.process_time)
    detail = f"{1e3 * fast:.2g} ms against {1e3 * slow:.0f} ms on {len(s) - 1} intervals"
    return Row(work, name, slow / fast, goal, detail=detail)


def degrees(model, closure, s):
    return integrate(model, T, closure=closure).k(s)


def links(model, s):
    return integrate_links(model, T, closure="asymptotic").n(s[:, None], s)


def plain_times():
    """The calls that have no peer here, each at a small and a large size."""
    stiff = RateEquation("sqrt(k)/total(sqrt(k)) - k/10")
    weight = "k*fitness/sqrt(age)"
    aging = RateEquation(f"{weight}/total({weight})", fitness=stats.uniform())
    s, model = np.geomspace(1, 1000, 100), models.developing(1)
    calls = {
        "a stiff equation": lambda t: integrate(stiff, t).k(s),
        "an equation with age and fitness, to 1e-6": lambda t: integrate(aging, t, rtol=1e-6).k(s),
        "k(s,t) at a given fitness": lambda t: integrate(
            models.fitness(), t, closure="asymptotic", rtol=1e-6
        ).k(s, fitness=0.5),
        "n(s,s′,t) of 10⁴ pairs, exclusion closure": lambda t: integrate_links(model, t).n(
            s[:, None], s
        ),
    }
    integrate_links(model, 300).n(1, 2)  # loads the compiled code
    for (name, call), t in itertools.product(calls.items(), (1e3, 1e30)):
        (seconds,) = best_times(partial(call, t), repeats=1, clock=time.process_time)
        yield Row(f"{name}, t={t:.0e}", "", seconds, unit="s")


def rows():
    developing, decaying = models.developing(c=1), models.decaying(c=-0.25)
    for number, closure, rule in (
        (2, "asymptotic", lines.equation_2),
        (1, "distinct", lines.equation_1),
    ):
        work, ours = f"k(s,t), Eq. {number}, to 1e-8", partial(degrees, developing, closure)
        yield from against_lines(work, ours, lines.degrees_by_lines, rule(1), 1e-6, 100)
    yield from general_equations()
    for name, model, rule in (
        ("decaying", decaying, lines.equation_10(-0.25)),
        ("developing", developing, lines.added_links(1)),
    ):
        work, ours, even = (
            f"n(s,s′,t), {name}, to 1e-6",
            partial(links, model),
            np.full((2, 2), 0.5),
        )
        yield from against_lines(work, ours, lines.links_by_lines, rule, 1e-3, 20, initial=even)
    for name, model, closure in (
        ("Eq. 2", developing, "asymptotic"),
        ("Eq. 1", developing, "distinct"),
        ("weight k^0.5", models.nonlinear(0.5), "asymptotic"),
        ("aging", models.aging(0.5), "asymptotic"),
        ("fitness", models.fitness(), "asymptotic"),
    ):
        jobs = [partial(integrate, model, t, closure=closure) for t in (1e6, 1e12)]
        short, long = best_times(*jobs, repeats=3, clock=time.process_time)
        detail = f"{1e3 * long:.3g} ms against {1e3 * short:.3g} ms"
        yield Row(f"integrate to 1e12, {name}", "to 1e6", long / short, 5, "times as long", detail)
    yield from plain_times()
