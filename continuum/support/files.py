"""Files that appear whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from continuum.support.arguments import shown
from continuum.support.errors import ModelError

FilePath: TypeAlias = str | os.PathLike[str]


def as_path(path: object) -> Path:
    """Return a path, or say that the argument is none."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise ModelError(f"expected the path of a file, not {shown(path)}")
    return Path(path)


def open_descriptor(path: FilePath) -> int | None:
    """Return the descriptor that a path such as /dev/stdout or /dev/fd/3 stands for, if any."""
    target = as_path(path)
    named = target.parent.name == "fd" and target.name.isdecimal()
    for descriptor in [int(target.name)] if named else [1, 2]:
        with suppress(OSError, OverflowError):
            if os.path.samestat(target.stat(), os.fstat(descriptor)):
                return descriptor
    return None


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Yield a draft with the same name as `path`, and move it there if the block succeeds."""
    target = as_path(path)
    try:
        if target.is_dir():
            raise ModelError(f"cannot write {path}: it is a folder; give the name of a file")
        if target.exists() and not target.is_file():
            yield target  # a pipe or a device must be written, not replaced
            return
        descriptor, target = open_descriptor(target), target.resolve()
        home = target.parent if descriptor is None else None
        with tempfile.TemporaryDirectory(dir=home, prefix=".draft-") as folder:
            draft = Path(folder, as_path(path).name)
            yield draft
            if descriptor is not None:  # opening that file anew would empty it
                print(end="", flush=True)  # what was printed comes first
                with draft.open("rb") as source, os.fdopen(os.dup(descriptor), "wb") as sink:
                    shutil.copyfileobj(source, sink)
                return
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ModelError(f"cannot write {path}: {error.strerror or error}") from error
