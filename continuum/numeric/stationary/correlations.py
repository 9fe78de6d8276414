"""How the young sites depend on each other, to first order in their fluctuations.

A draw gives the site of age a the chance p_a. If the logarithms of the weights change by x, the
chances change by J·x, with J = diag(v) − v vᵀ/Σv. Here v = p for one winner and p(1 − p) for
several, and J is also the covariance of the wins. Only the first `AGES` ages are correlated.
"""

from dataclasses import dataclass, replace

import numpy as np

from continuum.model import Model
from continuum.numeric.rates import Kind
from continuum.numeric.stationary.draws import AGES, Draw, YoungStep, YoungTurn
from continuum.support.arguments import Floats

_TINY = 1e-300
_SELF = np.eye(AGES)


@dataclass(frozen=True, eq=False)
class DrawMeans:
    """The means of a draw, by age.

    Attributes
    ----------
    chance, chance_square : array
        The mean of p and of p².
    weight : array
    slope : array
        The regression of the weight on the degree, at a given fitness.
    fitness_square : array
        The mean square, over the fitness, of the mean weight at each.
    """

    chance: Floats
    chance_square: Floats
    weight: Floats
    slope: Floats
    fitness_square: Floats

    @staticmethod
    def moments(sites: Floats, weights: Floats, shares: Floats, chances: Floats) -> Floats:
        """Return the means at one age. The chances belong to these shares of the sites."""
        degrees, by_row = np.arange(sites.shape[1]), sites.sum(axis=1) + _TINY
        extra, held = degrees - (sites @ degrees / by_row)[:, None], sites * weights
        slope = (held * extra).sum() / ((sites * extra**2).sum() + 1e-12)
        square = (held.sum(axis=1) ** 2 / by_row).sum()
        return np.array([shares @ chances, shares @ chances**2, held.sum(), slope, square])

    @property
    def dominance(self) -> float:
        """The variance of the chances that comes from degree and fitness, over all ages."""
        return float((self.chance_square - self.chance**2).sum())

    def response(self, winners: int) -> tuple[Floats, float]:
        """Return v at the first ages, and its sum over all."""
        v = self.chance - self.chance_square * (winners > 1)
        return v[:AGES], float(v.sum()) + _TINY

    def competition(self, winners: int) -> Floats:
        """Return, by age and rival's age, how much of the competition that rival is."""
        v, total = self.response(winners)
        return np.asarray((1 - _SELF) * v / (total - v).clip(1e-9)[:, None])


MeansByDraw = dict[Draw, DrawMeans]


def corrected(step: YoungStep, outcomes: MeansByDraw, model: Model) -> YoungStep:
    """Return the step, with weights that make independent sites act as the correlated ones do.

    With fitness each row comes twice: with light neighbours for life, and with heavy ones.
    """
    rivals = _rivals_per_link(step, outcomes)
    partners, together, blocked = _legal_partners(step, outcomes, model)
    spread = _neighbourhood(step, outcomes)
    luck = np.exp([-spread, spread]) if spread else np.ones(1)

    def adjusted(draw: Draw) -> Draw:
        older = (0, len(draw.by_age) - AGES)
        legal, barred = partners.get(draw, (np.ones(AGES), np.zeros(AGES)))
        return replace(
            draw,
            weights=np.concatenate([factor * draw.weights for factor in luck]),
            by_age=draw.by_age * np.pad(legal, older, mode="edge")[:, None],
            rivals=np.pad(rivals[draw], older),
            barred=np.pad(barred, older),
        )

    turns = (
        replace(
            turn,
            draws=tuple(map(adjusted, turn.draws)),
            blocked=blocked.get(turn, 0.0),
            together=np.append(together.get(turn, turn.together[:AGES]), turn.together[AGES:]),
        )
        for turn in step.turns
    )
    return replace(step, turns=tuple(turns))


def _aged(table: Floats) -> Floats:
    """Return a table by the ages of two sites, one birth later."""
    return np.pad(table[:-1, :-1], (1, 0))


def _rivals_per_link(step: YoungStep, outcomes: MeansByDraw) -> dict[Draw, Floats]:
    """Return by what share the rivals of a site are heavier for each extra link that it has.

    It is negative where that link would else have gone to them. The covariance of the degrees
    follows the draws until it is stationary.
    """
    covariance, found, period = np.zeros((AGES, AGES)), {}, len(step.births)
    for birth in range(AGES + period):
        born = step.births[(birth + 1) % period]
        mean, square = (born @ np.arange(len(born)) ** n for n in (1, 2))
        with_newborn = np.zeros(AGES)
        for slot in (slot for slot in step.slots if slot[0].phase == birth % period):
            won, spread = np.zeros(AGES), np.zeros((AGES, AGES))
            for turn in slot:
                for draw, outcome in ((draw, outcomes[draw]) for draw in turn.draws):
                    per_link = (outcome.slope / (outcome.weight + _TINY))[:AGES]
                    shared = (outcome.competition(draw.winners) * per_link * covariance).sum(axis=1)
                    found[draw] = shared / (covariance.diagonal() + 1e-12)
                    v, total = outcome.response(draw.winners)
                    noise = turn.count * (np.diag(v) - np.outer(v, v) / total)
                    growth = _SELF + noise * per_link
                    covariance = growth @ covariance @ growth.T + noise
                chances = sum(outcomes[draw].chance[:AGES] for draw in turn.draws)
                won += turn.count * chances
                spread += turn.count_square * np.outer(chances, chances)
                if turn.kind is Kind.BIRTH:
                    with_newborn += (turn.fills * turn.count_square - mean * turn.count) * chances
            covariance += spread - np.outer(won, won)
        covariance = _aged(covariance)
        covariance[0] = covariance[:, 0] = np.append(square - mean**2, with_newborn[:-1])
    return found


def _legal_partners(
    step: YoungStep, outcomes: MeansByDraw, model: Model
) -> tuple[dict[Draw, tuple[Floats, Floats]], dict[YoungTurn, Floats], dict[YoungTurn, float]]:
    """Return the share of its young partners that a site may link to, and its fall per extra link.

    With them come each turn's `together`, as loops are more common where other pairs are illegal,
    and its `blocked`. The chance that two sites are linked follows the draws until it settles.
    """
    linked, born_with = np.zeros((AGES, AGES)), np.zeros((AGES, AGES))
    found, together, blocked, period = {}, {}, {}, len(step.births)
    for birth in range(AGES + period):
        newest = np.zeros(AGES)
        for turn in (turn for turn in step.turns if turn.phase == birth % period):
            first, last = turn.draws[0], turn.draws[-1]
            if turn.kind is Kind.BIRTH:
                newest += turn.count * outcomes[first].chance[:AGES] * (not model.multilinks)
            elif len(turn.draws) * first.winners == 2:
                shares = {
                    x: outcomes[x].weight[:AGES] / outcomes[x].weight.sum() for x in turn.draws
                }
                illegal = np.maximum(linked, _SELF * (not model.loops))
                # The number of links that a site is born with does not vary.
                varying = (linked - born_with) * (1 - illegal)
                for draw, other in ((first, shares[last]), (last, shares[first])):
                    legal = (1 - illegal @ other).clip(1e-9)
                    barred = varying @ other / (varying.sum(axis=1) + 1e-9) / legal.clip(1e-3)
                    # A race of two winners already keeps a site from itself.
                    found[draw] = legal / (1 - other * (draw.winners - 1)).clip(1e-9), barred
                pairs = np.outer(shares[first], shares[last])
                allowed = (1 - (pairs * illegal).sum()).clip(1e-9)
                blocked[turn] = float((pairs * linked).sum() / ((pairs * linked).sum() + allowed))
                partners = (found[first][0] * found[last][0]).clip(1e-9)
                together[turn] = allowed * (1 - illegal.diagonal()) / partners
                rate = turn.count * (not model.multilinks) / allowed
                linked = 1 - (1 - linked) * np.exp(-rate * (pairs + pairs.T - _SELF * pairs))
        linked, born_with = _aged(linked), _aged(born_with)
        linked[0, 1:] = linked[1:, 0] = born_with[0, 1:] = newest[:-1]
    return found, together, blocked


def _neighbourhood(step: YoungStep, outcomes: MeansByDraw) -> float:
    """Return the standard deviation, in ln w, of the luck that a site has with its rivals' fitness.

    A race allows for that luck in each draw, but not for the same rivals being in all of them.
    """
    by_rival, within_draws, total = np.zeros(2 * AGES - 1), 0.0, 0.0
    for count, draw in ((turn.count, draw) for turn in step.turns for draw in turn.draws):
        outcome = outcomes[draw]
        ratios = outcome.fitness_square / (outcome.weight**2).clip(_TINY)
        deviation = np.sqrt(np.log(ratios.clip(1)))[:AGES]
        v, all_ages = outcome.response(draw.winners)
        felt = v[:, None] * outcome.competition(draw.winners) * deviation
        by_rival += count * np.array([felt.trace(gap) for gap in range(1 - AGES, AGES)])
        within_draws += count * (felt**2).sum()
        total += count * all_ages
    variance = (by_rival @ by_rival - within_draws) / max(total, 1e-9) ** 2
    return float(np.sqrt(variance)) if variance > 2e-3 else 0.0
