"""One simulated network, with all its links."""

from functools import lru_cache
from typing import Any

import numpy as np

from continuum.model import Model
from continuum.support.arguments import flag
from continuum.support.progress import tracking
from continuum_validation.sampling.dispatch import interruptibly
from continuum_validation.sampling.network import Network
from continuum_validation.sampling.requests import checked_plan, fitting_threads, key_of
from continuum_validation.simulation.engine import Engine, Key
from continuum_validation.simulation.journal import ADD
from continuum_validation.simulation.plan import Plan
from continuum_validation.simulation.results import Runs
from continuum_validation.simulation.state import Indexes

_PIECE = 2**16  # large arrays are converted in pieces, to save memory and to let Ctrl-C through
_KEPT_BYTES = 2**20
_ENTRY_BYTES = 64  # in the journal, and in the history that is made of it


def sample(
    model: Model, t: float, *, of: str | None = None, rng: Any = None, record: bool = False
) -> Network:
    """Simulate one network: the first run of `simulate` with the same seed.

    Parameters
    ----------
    model : Model
        With a value for every parameter.
    t : int
        The births, those of the initial network included.
    of : {"k_in", "k_out", "k"}, optional
        The degree that `.degrees` holds in a directed model, by default `k_in`.
    rng : None, int, SeedSequence or Generator
        The source of randomness, as in SciPy.
    record : bool
        Whether to keep every event, as the network's `.history`. The network is the same.

    Raises
    ------
    ModelError
        If an argument is wrong, or the network cannot fit in memory.

    Examples
    --------
    >>> from continuum import models
    >>> network = sample(models.barabasi_albert(m=2), 1000, rng=1)
    >>> network.edges.shape, int(network.degrees.min())
    ((1997, 2), 2)
    """
    plan = checked_plan(model, t)
    of = model.degree_name(of)
    entries = int(1.1 * plan.events) + 100 if flag("record", record) else 0
    fitting_threads(plan, 1, plan.run_bytes + 4 * plan.t + _ENTRY_BYTES * entries)
    degrees = np.empty(plan.t, np.int64)
    narrow = degrees.view(np.int32)[None, : plan.t]
    block, journal = _run(plan, key_of(rng), narrow, 0 if plan.in_order else entries)
    # Squares of 32-bit degrees would overflow in a user's hands. They widen in place, last first.
    counted = block.degrees_of(of)[0]
    for start in reversed(range(0, plan.t, _PIECE)):
        degrees[start : start + _PIECE] = counted[start : start + _PIECE].copy()
    assert block.edges is not None
    edges = block.edges[0, : block.links[0]]
    fitness = None if block.fitness is None else block.fitness[0]
    survivors = None
    if record and plan.in_order:
        made = edges[len(model.start.links) :]
        journal = np.column_stack([np.full(len(made), ADD, np.int32), made, made.max(axis=1)])
    if plan.mortal:
        living = degrees >= 0
        survivors, label = np.flatnonzero(living), np.cumsum(living, dtype=np.int32) - 1
        for start in range(0, len(edges), _PIECE):
            edges[start : start + _PIECE] = label[edges[start : start + _PIECE]]
        degrees, fitness = degrees[living], None if fitness is None else fitness[living]
    skipped = int(block.skipped[0])
    births = range(1, plan.t + 1) if survivors is None else survivors + 1
    return Network(
        degrees,
        edges,
        "simulation",
        t=plan.t,
        model=model,
        fitness=fitness,
        skipped=skipped,
        directed=model.directed,
        of=of,
        _births=births,
        _journal=journal,
    )


def _run(plan: Plan, key: Key, degrees: Indexes, entries: int) -> tuple[Runs, Indexes | None]:
    # A small network takes less time than an engine takes to build, so engines are kept for it.
    idle = _idle_engines(plan) if plan.run_bytes < _KEPT_BYTES and not entries else []
    try:
        engine = idle.pop()
    except IndexError:
        engine = Engine(plan, np.zeros(1, np.int64), entries)
        plan.prepare(engine.kernel)
    block = engine.run(key, 0, degrees, True) if plan.brief_runs else _watched(engine, key, degrees)
    idle.append(engine)
    if not entries:
        return block, None
    journal, needed = engine.journal
    return (block, journal) if needed <= entries else _run(plan, key, degrees, needed)


@lru_cache(maxsize=8)
def _idle_engines(plan: Plan) -> list[Engine]:
    return []


def _watched(engine: Engine, key: Key, degrees: Indexes) -> Runs:
    """Make a run in a thread that Ctrl-C can stop, and report its progress."""
    with tracking("Simulating", degrees.size) as advance:
        reported = 0

        def report() -> None:
            nonlocal reported
            born = engine.born
            advance(born - reported)
            reported = born

        return interruptibly(lambda: engine.run(key, 0, degrees, True), engine.stop, report)
