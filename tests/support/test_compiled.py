"""Compiled code as a guest in a program that has its own use for Numba."""

import importlib.util
import os
import signal
import subprocess
import sys

import numba
import pytest
import sympy

from continuum import degree_distribution, models

KERNELS = """
from continuum.support.compiled import compiled, inlined

@inlined
def twice(x):
    return 2 * x

@compiled
def kernel(x):
    return twice(x) + 1
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Return a function that imports a kernel anew, as a later run would."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "kernels.py").write_text(KERNELS)

    def load():
        spec = importlib.util.spec_from_file_location("kernels", tmp_path / "kernels.py")
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "kernels", module)
        spec.loader.exec_module(module)
        return module.kernel

    return load


def test_a_users_own_compilation_is_left_alone(load, tmp_path, capsys):
    load()
    x = sympy.Symbol("x")
    assert numba.njit(sympy.lambdify(x, x**2))(3) == 9
    assert not capsys.readouterr().err
    assert str(tmp_path / "cache") == numba.config.CACHE_DIR


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_truncated_cache_mends_itself(load, tmp_path, pattern, share):
    load()(1)
    (file,) = tmp_path.rglob(pattern)
    os.truncate(file, int(share * file.stat().st_size))
    assert load()(3) == 7
    later = load()
    assert (later(3), later.stats.cache_hits.total()) == (7, 1)


def test_kernels_compile_where_the_user_has_switched_numba_off(load, monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", 1)
    kernel = load()
    assert (kernel(3), len(kernel.signatures), numba.config.DISABLE_JIT) == (7, 1, 1)


def test_the_engine_runs_under_disable_jit():
    command = [sys.executable, "-m", "continuum", "simulate", "barabasi_albert", "--sites", "50"]
    done = subprocess.run(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, capture_output=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.skipif(os.name != "posix", reason="needs a timer's signal")
def test_ctrl_c_in_the_exact_chain_is_a_keyboard_interrupt():
    def solve_until_stopped():
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
        for t in range(3000, 3100):
            degree_distribution(model, t)

    model = models.decaying(c=-0.5)
    degree_distribution(model, 10)
    handler = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            solve_until_stopped()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)
