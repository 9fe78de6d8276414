"""What every benchmark shares: a way to time two jobs side by side, and a row of the report."""

import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Row:
    """One measurement. `target` is a floor for a ratio, and a ceiling for any other unit."""

    work: str
    against: str
    value: float
    target: float | None = None
    unit: str = "×"
    detail: str = ""

    @property
    def met(self):
        if self.target is None:
            return None
        return self.value >= self.target if self.unit == "×" else self.value <= self.target


def peak_bytes():
    """Return the most memory that this process has held. `getrusage` counts its parent's too."""
    return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])


def best_times(*jobs, repeats=5, clock=time.perf_counter):
    """Return each job's best time in seconds. They take turns, so a busy spell slows them alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(repeats):
        for index, job in enumerate(jobs):
            start = clock()
            job()
            best[index] = min(best[index], clock() - start)
    return best
