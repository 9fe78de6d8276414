"""Numba compilation with a cache that cannot go stale.

Numba checks only the file of the function that it caches, and so misses a change to a helper in
another file. Here the cache is keyed by every source file in the function's folder, so a compiled
function may call compiled functions of its own folder, and no others.
"""

import hashlib
import inspect
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _cache_folder(sources: Path) -> Path | None:
    """Return where to keep the machine code of these sources, if anywhere is writable."""
    digest = hashlib.sha256(str(numba.config.BOUNDSCHECK).encode())
    for source in [Path(__file__), *sorted(sources.glob("*.py"))]:
        digest.update(source.read_bytes())
    root = Path(numba.config.CACHE_DIR or user_cache_path("continuum-networks"))
    folder = root / digest.hexdigest()[:16]
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else None


@contextmanager
def _configured(**settings: Any) -> Iterator[None]:
    """Change Numba's settings for our functions alone.

    NUMBA_DISABLE_JIT is for a user's own code: ours is too slow without it, or cannot run at all.
    """
    with global_compiler_lock:
        users = {name: getattr(numba.config, name) for name in (*settings, "DISABLE_JIT")}
        vars(numba.config).update(settings, DISABLE_JIT=0)
        try:
            yield
        finally:
            vars(numba.config).update(users)


@cache
def _explain_the_pause() -> None:
    print("continuum: compiling for this machine; later runs reuse it", file=sys.stderr)


class _Cache(FunctionCache):  # type: ignore[misc]
    """A cache whose faults cost only the time to compile."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        code = None
        try:
            code = super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
        if code is None:
            _explain_the_pause()
        return code

    def save_overload(self, signature: Any, code: Any) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            super().save_overload(signature, code)


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    """A function that Python calls."""

    def compile(self, signature: Any) -> Any:
        with _configured():
            return super().compile(signature)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        try:
            return super().__call__(*arguments, **keywords)
        except SystemError as error:
            # A signal's handler runs while Numba builds a tuple of results, which hides its error.
            cause: BaseException = error
            while isinstance(cause, SystemError) and cause.__cause__ is not None:
                cause = cause.__cause__
            raise cause from None


def jitted(function: Function, **options: Any) -> Function:
    """Return `numba.njit` of a function, even where the user has switched it off."""
    with _configured():
        return cast(Function, numba.njit(**options)(function))


def compiled(function: Function) -> Function:
    """Compile a function on its first call, keep the code on disk, and release the GIL."""
    kernel: Any = jitted(function, nogil=True, error_model="numpy")
    kernel.__class__ = _Kernel
    if folder := _cache_folder(Path(inspect.getfile(function)).parent):
        with _configured(CACHE_DIR=str(folder)):
            kernel._cache = _Cache(function)
    return cast(Function, kernel)


def inlined(function: Function) -> Function:
    """Compile a helper into the compiled functions that call it."""
    return jitted(function, forceinline=True, error_model="numpy")
