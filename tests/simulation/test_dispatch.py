"""Seeds, workers, executors, interruption and the refusal of bad requests."""

import multiprocessing
import signal
import threading
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster

from continuum import AddLinks, Grow, Model, ModelError, models
from continuum_validation import sample, simulate
from continuum_validation.sampling import age_bands, measure_runs, requests
from continuum_validation.simulation import moves
from continuum_validation.simulation.engine import Engine
from tests.simulation.executors import InPlace, degrees

BA = models.barabasi_albert()
MODEL = models.chung_lu(0.5, 0.25, 0.1, 0.1)
OPTIONS = {"runs": 333, "rng": 7, "clusters": True, "band_links": True, "correlations": True}


def everything(model=MODEL, **where):
    ensemble = simulate(model, 1500, **OPTIONS, **where)
    sums = [*vars(ensemble.batches).values(), ensemble.var([700, 1400])]
    return ensemble.to_dict(), [values.tolist() for values in sums]


@pytest.mark.parametrize("model", [MODEL, models.fitness(2), models.barabasi_albert(3)], ids=str)
def test_threads_do_not_change_the_result(model):
    alone = everything(model, workers=1)
    assert everything(model, workers=3) == alone
    with ThreadPoolExecutor(2) as threads:
        assert everything(model, executor=threads) == alone


def test_processes_do_not_change_the_result():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        assert everything(executor=processes) == everything(workers=1)
        measured = measure_runs(MODEL, 50, degrees, runs=99, rng=1, executor=processes)
    assert np.array_equal(measured, measure_runs(MODEL, 50, degrees, runs=99, rng=1))


def test_a_dask_worker_lost_midway_does_not_change_the_result():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        executor, submitted = client.get_executor(pure=False), []
        submit = executor.submit

        def submit_and_kill(*arguments):
            submitted.append(submit(*arguments))
            if len(submitted) == 12:  # some tasks are done, and both workers hold others
                psutil.Process(cluster.workers[0].pid).kill()
            return submitted[-1]

        executor.submit = submit_and_kill
        survived = everything(executor=executor, workers=4)
        assert len(submitted) > 12
        assert survived == everything(workers=1) == everything(executor=client)


def test_seeds_follow_scipy():
    def edges(rng):
        return sample(BA, 100, rng=rng).edges.tolist()

    generator = np.random.default_rng(3)
    assert edges(3) == edges(np.random.SeedSequence(3)) == edges(generator)
    assert edges(generator) != edges(3) != edges(4)
    assert edges(None) != edges(None)


def test_a_new_model_compiles_nothing():
    kernels = (moves.run_plain, moves.run_tracked)
    for weight in ("k", "log(2 + k)", "k**1.5/age"):
        for m in (1, 2):
            sample(Model(Grow(m, weight)), 50)
    assert [len(kernel.signatures) for kernel in kernels] == [1, 1]


def test_memory_does_not_grow_with_the_runs():
    def peak(runs):
        tracemalloc.start()
        simulate(BA, 1000, runs=runs, rng=0, workers=1)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    simulate(BA, 1000)
    assert peak(40_000) < 1.2 * peak(1000)


@pytest.mark.parametrize(
    "endless",
    [
        lambda: sample(Model(Grow(1, "exp(k)")), 10**6),
        lambda: simulate(models.developing(10**4), 10**4),
        lambda: simulate(BA, 10**6, runs=10**9, workers=2),
        lambda: simulate(BA, 10**5, runs=10**9, executor=InPlace()),
    ],
)
def test_ctrl_c_stops_a_job_of_hours(endless, monkeypatch):
    run, threads = Engine.run, set(threading.enumerate())
    ctrl_c = threading.Timer(0.1, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    first = threading.Lock()

    def run_and_press(*arguments, **keywords):
        if first.acquire(blocking=False):
            ctrl_c.start()
        return run(*arguments, **keywords)

    monkeypatch.setattr(Engine, "run", run_and_press)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        endless()
    signal.signal(signal.SIGINT, handler)
    # A pool cannot wait for a thread that it was starting when the signal came.
    for thread in set(threading.enumerate()) - threads:
        thread.join(60)
    assert set(threading.enumerate()) <= threads


def test_an_error_in_a_statistic_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        measure_runs(BA, 10**4, lambda block: 1 / 0, runs=10**6, rng=0)
    with pytest.raises(ModelError, match="a row for each run"):
        measure_runs(BA, 10, lambda block: block.degrees.T, runs=3, rng=0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *(({"t": t}, "t") for t in (np.nan, np.inf, 0, -5, 1, 2.5, "10", None, True, 10**400)),
        *(({"runs": runs}, "runs") for runs in (0, -1, 1.5, np.nan, 10**10, "3")),
        *(({"rng": rng}, "rng") for rng in (-1, 0.5, "seed", True)),
        *(({"workers": workers}, "workers") for workers in (0, -1, 1.5, 10**6)),
        *(
            ({"bands": bands}, "bands")
            for bands in ([], [5, 5], [-1, 5], [0, 11], [0.5], [[1, 2]], 3)
        ),
        ({"executor": 4}, "executor"),
        ({"clusters": "yes"}, "clusters"),
        ({"model": "developing"}, "expected a Model"),
        ({"model": models.developing()}, "c must have a value"),
        ({"t": 2 * 10**9}, r"2e\+09 links and 22.4 GiB, past the engine's"),
        ({"t": 1e30}, "past the engine's"),
        ({"model": models.developing(1000), "t": 10**7}, "past the engine's"),
        ({"t": 10**6, "bands": np.arange(10**6), "band_links": True}, "GiB of memory"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_request_is_refused_by_name(arguments, message):
    with pytest.raises(ModelError, match=message):
        simulate(**{"model": BA, "t": 10} | arguments)


@pytest.mark.parametrize("window", [(0, 1), (0.5, 0.5), (0.1, 2), (np.nan, 1), 0.5, "ab"])
def test_a_bad_window_is_refused(window):
    with pytest.raises(ModelError, match="window"):
        age_bands(100, window)


def test_a_network_larger_than_memory_is_refused(monkeypatch):
    monkeypatch.setattr(requests, "free_memory", lambda: 2**30)
    for job in (sample, simulate):
        with pytest.raises(ModelError, match=r"needs 1\.\d+ GiB of memory, and 1 GiB is available"):
            job(BA, 10**8)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Model(Grow(1, "k + (age - 20)*(age - 30)")), r"not finite at k=\d+, age=2\d"),
        (Model(Grow(1, "k_in + 1/(k_in - 20)**2"), directed=True), "at k_in=20"),
        (Model(AddLinks("(t - 100)**2 - 1/2"), Grow(0)), "at t=100"),
        (Model(AddLinks("exp(t)"), Grow(1)), "steps and events"),
        (Model(AddLinks("exp(t)"), Grow(1), multilinks=True), "needs room"),
        (Model(Grow(1, rate="1e-12")), "steps and events"),
    ],
    ids=str,
)
def test_what_only_a_size_shows_is_refused(model, message):
    with pytest.raises(ModelError, match=message):
        sample(model, 1000, rng=1)
