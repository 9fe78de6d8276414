"""Whole commands, each in a new process: start-up, imports and printing included."""

import os
import signal
import subprocess
import sys
import tempfile
import time

import numpy as np

from continuum.models import PRESETS, nonlinear
from tests.benchmarks.histories import table
from tests.benchmarks.timing import Row, best_times

MAIN_JOB = "validate developing c=1 --sites 1e4 --runs 1000 --seed 1"
NUMBERS = {"nonlinear": "a=1/2", "aging": "alpha=1/2", "product_removal": "c=-1/4"}
# Each runs at a small and a large N. A file is written before the command that reads it.
SIZED_JOBS = [
    ("solve decaying c=-1/4 --sites N", "1e3", "1e12"),
    ("solve decaying c=-1/4 --sites N --links", "1e3", "1e12"),
    ("solve developing c=1 --sites N", "1e3", "1e12"),
    ("solve --equation sqrt(k)/total(sqrt(k)) --sites N", "1e3", "1e12"),
    ("degrees decaying c=-1/2 --sites N", "1e3", "1e12"),
    ("degrees developing c=1 --sites N --moments --correlations", "1e3", "1e9"),
    ("simulate developing c=1 --sites N --runs 100 --seed 1", "1e3", "1e6"),
    ("simulate developing c=1 --sites N --seed 1 --out N.csv", "1e3", "1e6"),
    ("simulate decaying c=-1/4 --sites N --seed 1 --out decaying-N.csv", "1e3", "1e6"),
    ("validate aging alpha=1/2 --sites N --runs 200 --seed 1", "1e3", "1e5"),
    ("check developing c=1 --data N.csv --seed 1", "1e3", "1e6"),
    ("fit decaying --data decaying-N.csv --seed 1", "1e3", "1e6"),
    ("measure timed-N.csv", "1e3", "1e6"),
    ("fit nonlinear m=2 --data timed-N.csv --columns u,v,time", "1e3", "1e6"),
    ("compare nonlinear m=2 attractiveness m=2 --data timed-N.csv", "1e3", "1e6"),
]
LONG_JOBS = [
    "simulate barabasi_albert --sites 1e8",
    "simulate aging alpha=1/2 --sites 2e7",
    "validate developing c=2 --sites 1e5 --runs 1e5",
    "paper",
]


def _words(command):
    return [sys.executable, "-m", "continuum", *command.split()]


def _seconds(command, folder, repeats=3, **variables):
    def run():
        environment = os.environ | variables
        done = subprocess.run(_words(command), cwd=folder, env=environment, capture_output=True)
        assert done.returncode in (0, 3), (command, done.stderr)  # 3 is a verdict too

    return best_times(run, repeats=repeats)[0]


def _seconds_to_stop(command, folder):
    def listen():  # a shell starts background jobs with the signal ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        _words(command), cwd=folder, stderr=subprocess.DEVNULL, preexec_fn=listen
    ) as process:
        time.sleep(2)
        start = time.perf_counter()
        process.send_signal(signal.SIGINT)
    return time.perf_counter() - start


def _write_histories(folder):
    for size in "1e3", "1e6":
        links = table(nonlinear(0.8, m=2), int(float(size)))
        np.savetxt(f"{folder}/timed-{size}.csv", links, "%d", ",", header="u,v,time", comments="")


def rows():
    with tempfile.TemporaryDirectory() as folder:

        def timed(command, target=None, repeats=3):
            return Row(f"`{command}`", "", _seconds(command, folder, repeats), target, "s")

        yield timed("--help", 0.3)
        yield timed("models")
        derivations = [f"derive {name}" for name in PRESETS]
        derivations += [f"derive {name} {values}" for name, values in NUMBERS.items()]
        slowest = max((_seconds(command, folder, 2), command) for command in derivations)
        yield Row("`derive`, the slowest preset", "", slowest[0], 2, "s", f"`{slowest[1]}`")
        yield timed("derive --equation (1+2*c)*k/total(k)", repeats=2)
        yield timed("degrees decaying c=-1/2", repeats=2)
        yield timed(MAIN_JOB, 3)
        cold = _seconds(MAIN_JOB, folder, 1, NUMBA_CACHE_DIR=f"{folder}/cache")
        yield Row("the same, compiling", "", cold, 20, "s")
        _write_histories(folder)
        for command, *sizes in SIZED_JOBS:
            small, large = (_seconds(command.replace("N", n), folder, 2) for n in sizes)
            yield Row(
                f"`{command}`, N={sizes[1]}", "", large, None, "s", f"{small:.2g} s at N={sizes[0]}"
            )
        yield timed("paper --quick --seed 1", repeats=2)
        yield timed("paper --seed 1", 60, repeats=1)
        slowest = max((_seconds_to_stop(command, folder), command) for command in LONG_JOBS)
        yield Row("Ctrl-C, the slowest to stop", "", slowest[0], 1, "s", f"`{slowest[1]}`")
