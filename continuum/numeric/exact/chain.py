"""The exact finite network, from the Markov chain of one site's degree k and the link count L.

A linear weight sums to a function of L and the number of sites, and a uniform link belongs to a
site with the chance k/L, so the expected numbers N(k, L) of sites obey a closed linear recursion.
Its sum over L is t·P(k,t). The mean degree by birth comes from one pass of the adjoint recursion.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from continuum.model import Model
from continuum.numeric.coordinates import Coordinates
from continuum.numeric.exact.stages import ADD, GROW, GROW_DISTINCT, REMOVE, Stages
from continuum.numeric.rates import Event, Kind, Rates, rates_of
from continuum.support.arguments import Floats, Integers

# The reach, in updates of one N(k, L): about two seconds.
MAX_WORK = 2.5e9
_MAX_STAGES = 10**6
_MAX_VARYING_STAGES = 2 * 10**4
_MAX_EVENTS = 64
_MAX_OUTCOMES = 4096
_MAX_STORED = 2 * 10**7
_WORK_PER_ROW = 60
_WORK_PER_CALL = 2e7

Coefficients = tuple[float, float, float]


@dataclass(frozen=True)
class _Move:
    """What the chain needs of one rule."""

    kind: int
    event: Event
    weights: tuple[Coefficients, Coefficients] = ((0, 1, 0), (0, 1, 0))

    @property
    def varies(self) -> bool:
        return bool(self.event.rate.variables) or self.event.links_vary

    def chances(self, step: int, t: int) -> Floats:
        """Return the chances of 0, 1, 2, ... events in a step, or of links at a birth."""
        return self.event.link_law(t) if self.kind < ADD else self.event.chances(step, t)


@lru_cache(maxsize=8)
def exact_chain(coordinates: Coordinates, t: int) -> tuple[Floats, Floats] | None:
    """Return the numbers of sites by degree and the mean degrees by birth, if within reach."""
    model, rates = coordinates.model, coordinates.rates
    if len(coordinates.initial) > 1 or not _fires_independently(model, rates):
        return None
    times = model.start.sites + 1, t
    if any(max(x.mean(t), x.mean_links(t)) > _MAX_EVENTS for x in rates.events for t in times):
        return None
    found = [_move(model, event, t) for event in rates.events]
    moves = [move for move in found if move is not None]
    most_stages = _MAX_VARYING_STAGES if rates.terms.varies else _MAX_STAGES
    if len(moves) < len(found) or rates.turns_until(t - model.start.sites) > most_stages:
        return None
    if any(move.kind == REMOVE for move in moves) and _has_loops(model, moves):
        return None  # a removed loop takes two ends from one site
    return _solve(coordinates, moves, t)


def _fires_independently(model: Model, rates: Rates) -> bool:
    """Return whether each turn draws its number by itself, from the law that its event has."""
    if model.schedule == "single":
        return len(rates.births) == 1 and len(rates.events) <= 2
    drawn = any(len(event.links) > 1 or event.links[0].law for event in rates.births)
    by_running_sum = model.schedule == "even" and (drawn or rates.terms.varies)
    return model.births == rates.period == len(rates.births) and not by_running_sum


def _move(model: Model, event: Event, t: int) -> _Move | None:
    if event.kind is Kind.CUT and event.losses[0].link_weight is None:
        return _Move(REMOVE, event)
    weights = [flow.weight.coefficients for flow in event.gains]
    known = [weight for weight in weights if weight is not None]
    if len(known) < len(weights) or any(flow.triads or flow.mean_only for flow in event.gains):
        return None
    if event.kind is Kind.BIRTH:
        single = len(event.link_law(t)) <= 2 and not event.links_vary
        if known and (single or model.multilinks):
            return _Move(GROW, event, (known[0], known[0]))
        if not known:
            return _Move(GROW if model.multilinks else GROW_DISTINCT, event)
        uniform = known[0][0] == 0 and not event.gains[0].redirect
        return _Move(GROW_DISTINCT, event) if uniform else None
    if event.kind is Kind.LINK and model.multilinks and model.loops:
        # If the weight of the end that is not followed sums to zero, both ends are uniform.
        others = [flow.weight.is_linear for flow in rates_of(model).gains if flow.partner]
        if len(known) == 2 or (model.start.links and all(others)):
            return _Move(ADD, event, (known[0], known[-1]))
    return None


def _has_loops(model: Model, moves: list[_Move]) -> bool:
    return any(move.kind == ADD for move in moves) or any(u == v for u, v in model.start.links)


def _stages(coordinates: Coordinates, moves: list[_Move], first: int, last: int) -> Stages:
    steps, order = np.divmod(np.arange(first, last), len(moves))
    born = np.cumsum([0, *(move.kind < ADD for move in moves)])
    sites = coordinates.model.start.sites + steps * born[-1] + born[order]
    laws: list[tuple[Integers | int, Floats]] = []
    for turn, move in enumerate(moves):
        own = np.flatnonzero(order == turn)
        if move.varies or (move.event.schedule == "even" and move.kind >= ADD):
            laws += [(x, move.chances(int(steps[x]), int(sites[x]) + 1)) for x in own.tolist()]
        else:
            laws.append((own, move.chances(0, 1)))
    chances = np.zeros((last - first, max(len(law) for _, law in laws)))
    for stages, law in laws:
        chances[stages, : len(law)] = law
    return Stages(
        kinds=np.array([move.kind for move in moves])[order],
        draws=np.array([len(move.event.gains) for move in moves])[order],
        fills=np.array([int(bool(move.event.fills)) for move in moves])[order],
        weights=np.array([move.weights for move in moves], dtype=np.float64)[order],
        sites=sites,
        chances=chances,
        ends_per_link=coordinates.ends_per_link,
    )


def _passes(move: _Move, t: int) -> float:
    """Return the passes over the table that a turn takes."""
    chances, draws = move.chances(0, t), max(len(move.event.gains), 1)
    if move.kind >= ADD:
        return float((len(chances) - 1) * draws**1.5)
    links = np.flatnonzero(chances) * len(move.event.gains) * (move.kind == GROW)
    return float(np.sum(np.maximum(links, 1) ** 1.5))


def _solve(coordinates: Coordinates, moves: list[_Move], t: int) -> tuple[Floats, Floats] | None:
    from continuum.numeric.exact.kernels import backward, forward

    start, (degrees,) = coordinates.model.start, coordinates.initial.values()
    total = coordinates.rates.turns_until(t - start.sites)
    counts = np.bincount(degrees.astype(np.int64)).astype(np.float64)[None]
    sizes, law, low = np.array([counts.size]), np.ones(1), len(start.links)
    outcomes = max(len(move.chances(0, x)) for move in moves for x in (start.sites + 1, t))
    if outcomes > _MAX_OUTCOMES:
        return None
    passes = float(np.mean([_passes(move, t) for move in moves]))
    history, done, spent, stored = [], 0, 0.0, 0
    while done < total:
        work, left = passes * float(sizes.sum() + _WORK_PER_ROW * len(law)), total - done
        # The table keeps growing: take √t for its area, which is on the low side.
        growth = (2 * math.sqrt(total / max(done, 64)) + 1) / 3
        if spent + work * left * max(growth, 1) > MAX_WORK or stored > _MAX_STORED:
            return None
        count = int(min(left, 4 + done // 2, 1 + _WORK_PER_CALL // work, _MAX_OUTCOMES // outcomes))
        stages = _stages(coordinates, moves, done, done + count)
        widest = count * stages.chances.shape[1]
        laws, nodes = (
            np.zeros((count, len(law) + widest)),
            np.arange(counts.shape[1] + 2.0 * widest),
        )
        counts, sizes, law, low, ranges = forward(stages, counts, sizes, law, low, laws, nodes)
        laws = laws[:, : ranges[:, 1].max()].copy()
        history.append((stages, laws, ranges))
        done, spent, stored = done + count, spent + work * count, stored + laws.size
    means, final = np.zeros(t), np.array([[1.0, 0.0]])
    for stages, laws, ranges in reversed(history):
        final, low = backward(stages, laws, ranges, final, low, means)
    means[: len(degrees)] = final[0, 0] * degrees + final[0, 1]
    return np.maximum(np.trim_zeros(counts.sum(axis=0), "b"), 0), means
