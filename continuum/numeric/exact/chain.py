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
from continuum.numeric.exact.stages import ADD, GROW, GROW_DISTINCT, REMOVE, Stages
from continuum.numeric.rates import Event, Kind, rates_of
from continuum.support.arguments import Floats, Integers

# The reach, in updates of one N(k, L): about two seconds.
MAX_WORK = 2.5e9
_MAX_STAGES = 10**6
_MAX_EVENTS = 64
_MAX_STORED = 2 * 10**7
_WORK_PER_ROW = 60
_WORK_PER_CALL = 2e7

Weight = tuple[float, float, float]


@dataclass(frozen=True)
class _Move:
    """What the chain needs of one rule."""

    kind: int
    links: int
    event: Event
    weights: tuple[Weight, Weight] = ((0, 1, 0), (0, 1, 0))


@lru_cache(maxsize=8)
def solve_chain(model: Model, t: int) -> tuple[Floats, Floats] | None:
    """Return the numbers of sites by degree and the mean degrees by birth, if within reach."""
    rates = rates_of(model)
    found = [_move(model, event) for event in rates.events]
    moves = [move for move in found if move is not None]
    if len(moves) < len(found) or rates.turns_until(t - model.start.sites) > _MAX_STAGES:
        return None
    if any(move.kind == REMOVE for move in moves) and _has_loops(model, moves):
        return None  # a removed loop takes two ends from one site
    if any(move.event.count > _MAX_EVENTS or move.links > _MAX_EVENTS for move in moves):
        return None
    return _solve(model, moves, t)


def _move(model: Model, event: Event) -> _Move | None:
    if event.kind is Kind.CUT and event.losses[0].link_weight is None:
        return _Move(REMOVE, -1, event)
    weights = [flow.weight.coefficients for flow in event.gains]
    known, links = [weight for weight in weights if weight is not None], event.birth_degree
    if len(known) < len(weights):
        return None
    if event.kind is Kind.BIRTH:
        if not links:
            return _Move(GROW, 0, event)
        if links == 1 or model.multilinks:
            return _Move(GROW, links, event, (known[0], known[0]))
        return _Move(GROW_DISTINCT, links, event) if known[0][0] == 0 else None
    if event.kind is Kind.LINK and model.multilinks and model.loops:
        return _Move(ADD, 1, event, (known[0], known[1]))
    return None


def _has_loops(model: Model, moves: list[_Move]) -> bool:
    return any(move.kind == ADD for move in moves) or any(u == v for u, v in model.start.links)


def _event_chances(move: _Move, schedule: str, steps: Integers) -> Floats:
    """Return the chances of 0, 1, 2, ... events in each of the steps, which count from 0."""
    if schedule == "even" and len(steps):
        return np.array([move.event.chances(step, 1) for step in steps.tolist()])
    return np.tile(move.event.chances(0, 1), (len(steps), 1))


def _stages(model: Model, moves: list[_Move], first: int, last: int) -> Stages:
    steps, order = np.divmod(np.arange(first, last), len(moves))
    laws = [_event_chances(move, model.schedule, steps[order == i]) for i, move in enumerate(moves)]
    chances = np.zeros((last - first, max(law.shape[1] for law in laws)))
    for turn, law in enumerate(laws):
        chances[order == turn, : law.shape[1]] = law
    born = np.cumsum([0, *(move.kind < ADD for move in moves)])
    return Stages(
        kinds=np.array([move.kind for move in moves])[order],
        links=np.array([move.links for move in moves])[order],
        weights=np.array([move.weights for move in moves], dtype=np.float64)[order],
        sites=model.start.sites + steps * born[-1] + born[order],
        chances=chances,
    )


def _solve(model: Model, moves: list[_Move], t: int) -> tuple[Floats, Floats] | None:
    from continuum.numeric.exact.kernels import backward, forward

    degrees, total = model.start.degrees, rates_of(model).turns_until(t - model.start.sites)
    counts = np.bincount(degrees).astype(np.float64)[None]
    sizes, law, low = np.array([counts.size]), np.ones(1), len(model.start.links)
    most = [_event_chances(move, model.schedule, np.arange(1)).shape[1] - 1 for move in moves]
    draws = [{GROW: max(move.links, 1), ADD: 2}.get(move.kind, 1) for move in moves]
    events, passes = max(most), float(np.mean(most * np.array(draws) ** 1.5))
    history, done, spent, stored = [], 0, 0.0, 0
    while done < total:
        work, left = passes * float(sizes.sum() + _WORK_PER_ROW * len(law)), total - done
        # The table keeps growing: take √t for its area, which is on the low side.
        growth = (2 * math.sqrt(total / max(done, 64)) + 1) / 3
        if spent + work * left * max(growth, 1) > MAX_WORK or stored > _MAX_STORED:
            return None
        count = int(min(left, 4 + done // 2, 1 + _WORK_PER_CALL // work, 4096 // events))
        stages = _stages(model, moves, done, done + count)
        laws = np.zeros((count, len(law) + count * events))
        nodes = np.arange(counts.shape[1] + count * events * max(draws) + _MAX_EVENTS + 1.0)
        counts, sizes, law, low, ranges = forward(stages, counts, sizes, law, low, laws, nodes)
        laws = laws[:, : ranges[:, 1].max()].copy()
        history.append((stages, laws, ranges))
        done, spent, stored = done + count, spent + work * count, stored + laws.size
    means, final = np.zeros(t), np.array([[1.0, 0.0]])
    for stages, laws, ranges in reversed(history):
        final, low = backward(stages, laws, ranges, final, low, means)
    means[: len(degrees)] = final[0, 0] * degrees + final[0, 1]
    return np.maximum(np.trim_zeros(counts.sum(axis=0), "b"), 0), means
