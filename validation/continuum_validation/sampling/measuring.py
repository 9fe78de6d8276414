"""A statistic of each run, for tests that calibrate themselves by simulation."""

from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from continuum.model import Model
from continuum.support.arguments import Floats, Integers, shown
from continuum.support.errors import ModelError
from continuum_validation.sampling.dispatch import spread
from continuum_validation.sampling.requests import checked_plan, checked_runs, key_of
from continuum_validation.simulation.engine import Key, blocks
from continuum_validation.simulation.plan import plan_for
from continuum_validation.simulation.results import Runs


def measure_runs(
    model: Model,
    t: float,
    statistic: Callable[[Runs], ArrayLike],
    *,
    runs: float,
    rng: Any,
    edges: bool = False,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Floats:
    """Return a statistic of each run that `simulate` makes from the same arguments.

    Parameters
    ----------
    statistic : callable
        Maps a block of `Runs` to an array with a row of d numbers for each, which depends on that
        run alone. Several threads call it at once, and an executor may have to pickle it.
    edges : bool
        Whether the statistic needs the links. They are always kept under multilinks or loops.

    Returns
    -------
    ndarray, shape (runs, d)

    Examples
    --------
    >>> from continuum import models
    >>> measure_runs(models.barabasi_albert(), 100, lambda block: block.links, runs=2, rng=1)
    array([[99.],
           [99.]])
    """
    plan = checked_plan(model, t)
    if not callable(statistic):
        raise ModelError(f"statistic must be a function of a block of runs, not {shown(statistic)}")
    count = checked_runs(runs)
    job = partial(
        _measure, model, plan.t, key_of(rng), edges or model.multilinks or model.loops, statistic
    )
    parts: dict[int, Floats] = {}
    spread(
        job,
        lambda part, values: parts.update({part.start: values}),
        plan,
        count,
        workers,
        executor,
        (plan.run_bytes + 8 * plan.capacity + 16 * plan.t, 16 * count),
    )
    return np.concatenate([parts[start] for start in sorted(parts)])


def _measure(
    model: Model,
    t: int,
    key: Key,
    edges: bool,
    statistic: Callable[[Runs], ArrayLike],
    runs: range,
    stop: Integers,
) -> Floats:
    rows = []
    for block in blocks(plan_for(model, t), key, runs, stop, edges):
        values = np.array(statistic(block), dtype=np.float64)
        if values.shape[:1] != block.links.shape or values.ndim > 2:
            raise ModelError(
                f"the statistic gave the shape {values.shape} for {len(block.links)} runs; "
                "it must give a row for each run"
            )
        rows.append(values if values.ndim == 2 else values[:, None])
    return np.concatenate(rows)
