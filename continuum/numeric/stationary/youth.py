"""The first steps of a site, for weights that fade so fast that only the last few sites have any.

All of this happens while ln(t/s) is still 0, before any other rate acts. The sum of so few weights
fluctuates however large the network, so each draw is a `Race` among sites whose degrees have the
law that the races themselves produce. The sites are first taken as independent, and then solved
again with the corrections of `correlations`.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from continuum.numeric.rates import Kind
from continuum.numeric.stationary.correlations import DrawMeans, MeansByDraw, corrected
from continuum.numeric.stationary.draws import NEGLIGIBLE, Draw, YoungStep, YoungTurn, step_of
from continuum.numeric.stationary.race import Race
from continuum.numeric.stationary.rates import LongTimeRates
from continuum.support.arguments import Floats, Integers
from continuum.support.errors import SolverError

_MAX_SWEEPS = 60
_TOLERANCE = 1e-5


@dataclass(frozen=True, eq=False)
class Youth:
    """The degrees that sites have when they stop being young, and how far to trust them.

    Attributes
    ----------
    pmf : array by row and degree
    correction : float
        The most by which the correlations change a P(k).
    dominance : float
        The most by which differences of degree and fitness raise the chance that two draws take
        the same site.
    repeated : float
        With multilinks, about how many other links join the same two sites as a given one.
    collisions : float
        Without them, about how many other events of a step ask for the same pair as a given one.
    blocked : float
        Without them, the chance that a step asks for a pair that is linked already.
    """

    pmf: Floats
    correction: float = 0.0
    dominance: float = 0.0
    repeated: float = 0.0
    collisions: float = 0.0
    blocked: float = 0.0


@lru_cache(maxsize=16)
def youth(rates: LongTimeRates, nodes: int) -> Youth:
    """Return the outcome of the gains whose age factors have a finite sum."""
    values, shares = rates.fitness(nodes)
    step = step_of(rates, values)
    independent, outcomes = _settle(step, shares, 100 * _TOLERANCE)
    step = corrected(step, outcomes, rates.model)
    copies = len(step.turns[0].draws[0].weights) // len(shares)
    pmf, outcomes = _settle(step, np.tile(shares, copies) / copies, _TOLERANCE)
    pmf = pmf.reshape(copies, len(shares), -1).mean(axis=0)
    dominance = max(outcome.dominance / draw.winners for draw, outcome in outcomes.items())
    correction = float(np.abs(shares @ (pmf - independent)).max())
    if rates.model.multilinks:
        return Youth(pmf, correction, dominance, repeated=_repeated(step, outcomes))
    blocked = max(turn.blocked * min(turn.count, 1) for turn in step.turns)
    collisions = max(_collisions(turn, outcomes) for turn in step.turns)
    return Youth(pmf, correction, dominance, collisions=collisions, blocked=blocked)


def _collisions(turn: YoungTurn, outcomes: MeansByDraw) -> float:
    """Estimate them from how often each end of two events takes the same site."""
    first, last = turn.draws[0], turn.draws[-1]
    if turn.kind is not Kind.LINK or len(turn.draws) * first.winners < 2:
        return 0.0
    same_sites = [outcomes[x].chance_square.sum() / x.winners**2 for x in (first, last)]
    return float(2 * math.prod(same_sites) * (turn.count_square / turn.count - 1))


def _repeated(step: YoungStep, outcomes: MeansByDraw) -> float:
    """Estimate the repeats of a link from how often two draws take the same site."""
    ends = by_births = by_pairs = 0.0
    for turn in step.turns:
        draw = turn.draws[0]
        same_site = outcomes[draw].chance_square.sum() / draw.winners**2
        ends += (made := turn.count * draw.winners * len(turn.draws))
        if turn.kind is Kind.BIRTH:
            by_births += made * same_site * (turn.count_square / turn.count - 1)
        elif made > turn.count:  # both ends are young
            by_pairs += made * same_site
    return by_births / ends + by_pairs


def _settle(step: YoungStep, shares: Floats, tolerance: float) -> tuple[Floats, MeansByDraw]:
    """Return the final degrees, and each draw's outcome, once the races reproduce their rivals."""
    races, silent = {}, {}
    for draw in (draw for turn in step.turns for draw in turn.draws):
        newborn = np.mean([law @ draw.weights[:, : len(law)] for law in step.births], axis=0)
        at_birth = (draw.by_age @ newborn.T).clip(0)
        if not at_birth.any():
            raise _too_few_sites()
        races[draw], silent[draw] = Race.among(at_birth, shares, draw.winners)
    pace, change = 0.8, math.inf
    for _ in range(_MAX_SWEEPS):
        pmf, outcomes, images = _grow_up(step, shares, races, silent)
        gaps = {draw: images[draw] - silent[draw] for draw in races}
        before, change = change, max(np.abs(gap.sum(axis=0)).max() for gap in gaps.values())
        if change < tolerance:
            if any(x.chance.sum() < 0.99 * draw.winners for draw, x in outcomes.items()):
                raise _too_few_sites()
            return pmf, outcomes
        pace *= 1 if change < 0.7 * before or pace < 0.2 else 0.8
        silent = {draw: silent[draw] + pace * gaps[draw] for draw in races}
    raise SolverError(
        "the degrees of the young sites do not settle, as one of them takes most links; "
        "use a weight that grows more slowly with the degree, or simulate"
    )


def _grow_up(
    step: YoungStep,
    shares: Floats,
    races: dict[Draw, Race],
    rivals: dict[Draw, Floats],
) -> tuple[Floats, MeansByDraw, dict[Draw, Floats]]:
    """Take a site of each birth through all ages. Return also when it is silent in each race."""
    first = step.turns[0].draws[0]
    final, ages = np.zeros_like(first.weights[..., 0]), len(first.by_age)
    still_open = {draw: race.still_open(rivals[draw]) for draw, race in races.items()}
    moments = {draw: np.zeros((5, ages)) for draw in races}
    silent = {draw: np.ones_like(rivals[draw]) for draw in races}
    period = len(step.births)
    for place, born in enumerate(step.births):
        cohort = np.tile(born, (len(shares), 1))
        for age, slot in product(range(ages), step.slots):
            if slot[0].phase != (place + age) % period:
                continue
            sites, degrees = cohort * shares[:, None], np.arange(cohort.shape[1])
            live, extra = np.nonzero(sites > NEGLIGIBLE), degrees - sites.sum(axis=0) @ degrees
            laws = []
            for turn in slot:
                chances = np.zeros((len(turn.draws), len(live[0])))
                for end, draw in enumerate(turn.draws):
                    weights = draw.effective(age, extra)
                    chances[end], silent[draw][age] = races[draw].run(
                        weights[live], sites[live], still_open[draw][age]
                    )
                    moments[draw][:, age] = DrawMeans.moments(
                        sites, weights, sites[live], chances[end]
                    )
                laws.append(turn.wins(age, chances))
            cohort = _raised(cohort, live, _one_of(laws))[:, : final.shape[1]]
        final[:, : cohort.shape[1]] += cohort / period
    return final, {draw: DrawMeans(*by_age) for draw, by_age in moments.items()}, silent


def _one_of(laws: list[Floats]) -> Floats:
    """Return the law of the wins in turns that exclude each other."""
    wins = np.zeros((max(map(len, laws)), laws[0].shape[1]))
    for law in laws:
        wins[: len(law)] += law
    wins[0] = (wins[0] + 1 - len(laws)).clip(0)
    return wins


def _raised(cohort: Floats, live: tuple[Integers, ...], wins: Floats) -> Floats:
    """Return a cohort after the sites in some of its cells have won links, by the law `wins`."""
    (rows, degrees), moved = live, wins * cohort[live]
    width = max(cohort.shape[1], degrees.max() + len(wins))
    targets = rows * width + degrees + np.arange(len(wins))[:, None]
    arrived = np.bincount(targets.ravel(), moved.ravel(), len(cohort) * width)
    raised = np.pad(cohort, ((0, 0), (0, width - cohort.shape[1])))
    raised[live] = 0
    return np.asarray(raised + arrived.reshape(-1, width))


def _too_few_sites() -> SolverError:
    return SolverError(
        "the young sites that have any weight cannot take all the new links; "
        "let the weight reach more ages and degrees, or set multilinks=True"
    )
