"""The arguments that every simulation shares, and the refusal of those that cannot be met."""

import os
import struct
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from continuum.model import Model, require_numbers, require_size
from continuum.support.arguments import shown, whole_number
from continuum.support.errors import ModelError
from continuum_validation.simulation.engine import Key
from continuum_validation.simulation.plan import MAX_EVENTS, MAX_LINKS, MAX_SITES, Plan, plan_for

MAX_RUNS = 10**9  # so that a sum of degrees over runs fits in 64 bits

_SURELY_FREE = 2**26
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def checked_plan(model: Model, t: Any) -> Plan:
    """Return the plan for t births, unless its sites or links would overflow an index."""
    model = require_numbers(model)
    plan = plan_for(model, require_size(model, t, high=1e100))
    if plan.t > MAX_SITES or plan.capacity > MAX_LINKS:
        raise ModelError(
            f"t={plan.t:.4g} needs room for {plan.capacity:.4g} links and "
            f"{_gibibytes(plan.run_bytes)}, past the engine's {MAX_SITES} sites and "
            f"{MAX_LINKS} links; use a smaller t"
        )
    if plan.events > MAX_EVENTS:
        raise ModelError(
            f"t={plan.t:.4g} takes about {plan.events:.2g} steps and events, past the engine's "
            f"{MAX_EVENTS:.0e} in a run; use a smaller t"
        )
    return plan


def checked_runs(runs: Any) -> int:
    """Return the number of runs."""
    return whole_number("runs", runs, low=1, high=MAX_RUNS)


def key_of(rng: Any) -> Key:
    """Return the key of all runs. A generator is advanced, so a second call gives other runs."""
    if type(rng) is int and rng >= 0:  # the same words as below, in half the time
        return tuple(np.random.PCG64(rng).random_raw(3).tolist())
    if rng is None:
        return struct.unpack("3Q", os.urandom(24))
    return tuple(checked_generator(rng).integers(2**64, size=3, dtype=np.uint64).tolist())


def checked_generator(rng: Any) -> np.random.Generator:
    """Return the generator that `rng` stands for."""
    with suppress(TypeError, ValueError):
        if not isinstance(rng, bool):
            return np.random.default_rng(rng)
    raise ModelError(
        f"rng must be None, a whole number from 0, a SeedSequence or a Generator, not {shown(rng)}"
    )


def fitting_threads(plan: Plan, threads: int, each: int, shared: int = 0) -> int:
    """Return how many of the threads fit in memory, given the bytes of each and of all together."""
    shared += plan.table_bytes
    if shared + threads * each < _SURELY_FREE:
        return threads
    free = free_memory()
    if shared + each > free:
        raise ModelError(
            f"this simulation at t={plan.t} needs {_gibibytes(shared + each)} of memory, and "
            f"{_gibibytes(free)} is available; ask for less"
        )
    return int(min(threads, (free - shared) / max(each, 1)))


def free_memory() -> float:
    """Return the bytes that this process can hope to get."""
    import psutil

    limits = [psutil.virtual_memory().available]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    with suppress(ImportError):
        import resource

        limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    return float(min(limit for limit in limits if limit > 0))


def _gibibytes(size: float) -> str:
    return f"{size / 2**30:.3g} GiB"
