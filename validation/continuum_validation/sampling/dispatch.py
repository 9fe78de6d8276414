"""Runs spread over threads or over an executor, in a way that Ctrl-C can stop.

Python handles a signal only in the main thread and between two of its own instructions. So compiled
code that may take long runs in other threads, and polls a flag that the main thread sets on its way
out.
"""

import math
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import ExitStack
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from continuum.support.arguments import Integers, shown, whole_number
from continuum.support.errors import ModelError, SolverError
from continuum.support.progress import tracking
from continuum_validation.sampling.requests import fitting_threads
from continuum_validation.simulation.plan import Plan

Outcome = TypeVar("Outcome")

MAX_WORKERS = 4096

_TICK = 0.1  # seconds; on Windows a wait without a timeout ignores Ctrl-C
_EXECUTOR_WORKERS = 16
_TASKS_A_WORKER = 4
_LEAST_EVENTS, _MOST_EVENTS = 5 * 10**5, 3 * 10**7  # in a task


def interruptibly(
    job: Callable[[], Outcome], stop: Integers, tick: Callable[[], None] = lambda: None
) -> Outcome:
    """Return the outcome of a job that polls `stop`, and call `tick` while waiting for it."""
    with ThreadPoolExecutor(1) as thread:
        try:
            future = thread.submit(job)
            while not wait([future], _TICK).done:
                tick()
        except BaseException:
            stop[0] = 1
            raise
    return future.result()


def spread(
    job: Callable[[range, Integers], Outcome],
    collect: Callable[[range, Outcome], None],
    plan: Plan,
    runs: int,
    workers: Any,
    executor: Any,
    memory: tuple[int, int],
) -> None:
    """Call `job(runs, stop)` on parts of the runs, and `collect` each outcome, in any order.

    `memory` holds the bytes of each thread, and those needed however many there are.
    """
    if workers is not None:
        workers = whole_number("workers", workers, low=1, high=MAX_WORKERS)
    stop = np.zeros(1, np.int64)
    events = runs * plan.events
    with ExitStack() as stack:
        if executor is None:
            workers = min(workers or _cores(), runs, events // _LEAST_EVENTS + 1)
            workers = fitting_threads(plan, workers, *memory)
            plan.prepare()
            if workers == 1 and runs <= plan.brief_runs:
                collect(range(runs), job(range(runs), stop))
                return
            executor = stack.enter_context(ThreadPoolExecutor(workers))
            tasks = (
                min(_TASKS_A_WORKER * workers, events // _LEAST_EVENTS + 1) if workers > 1 else 1
            )
        else:
            executor = _checked_executor(executor)
            fitting_threads(plan, 1, *memory)
            workers = workers or _EXECUTOR_WORKERS
            tasks = _TASKS_A_WORKER * workers
        tasks = min(max(tasks, workers * math.floor(events / _MOST_EVENTS / workers)), runs)
        parts = (range(runs * i // tasks, runs * (i + 1) // tasks) for i in range(tasks))
        advance = stack.enter_context(tracking("Simulating", runs))
        pending: dict[Future[Outcome], range] = {}
        stack.callback(_abandon, pending, stop)
        for part, outcome in _finished(executor, job, parts, stop, pending, 2 * workers):
            collect(part, outcome)
            advance(len(part))


def _finished(
    executor: Executor,
    job: Callable[[range, Integers], Outcome],
    parts: Iterator[range],
    stop: Integers,
    pending: dict[Future[Outcome], range],
    window: int,
) -> Iterator[tuple[range, Outcome]]:
    """Yield outcomes as they come. Only a window of tasks is out at once, which bounds memory."""
    try:
        while True:
            for part in islice(parts, window - len(pending)):
                pending[executor.submit(_task, job, part, stop)] = part
            if not pending:
                return
            for future in wait(pending, _TICK, FIRST_COMPLETED).done:
                yield pending.pop(future), future.result()
    except Exception as error:
        of_dask = type(error).__module__.startswith("distributed")
        if not of_dask and not isinstance(error, CancelledError | BrokenExecutor):
            raise
        raise SolverError(
            f"the executor lost the runs ({type(error).__name__}): its scheduler or a worker has "
            "stopped; start it again, or run without it"
        ) from error


def _task(job: Callable[[range, Integers], Outcome], part: range, stop: Integers) -> Outcome:
    if threading.current_thread() is not threading.main_thread():
        return job(part, stop)
    # The worker of a process pool gets the terminal's Ctrl-C for itself.
    own_stop = np.zeros(1, np.int64)
    return interruptibly(lambda: job(part, own_stop), own_stop)


def _abandon(pending: dict[Future[Outcome], range], stop: Integers) -> None:
    stop[0] = 1
    for future in pending:
        future.cancel()


def _checked_executor(executor: Any) -> Any:
    if hasattr(executor, "get_executor"):  # a Dask client
        return executor.get_executor(pure=False)
    if not isinstance(executor, Executor):
        raise ModelError(
            f"executor must be a concurrent.futures.Executor or Dask client, not {shown(executor)}"
        )
    return executor


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
