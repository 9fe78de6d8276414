"""The libraries that only an extra installs."""

from importlib import import_module
from typing import Any

from continuum.support.errors import Unsupported


def optional(module: str, extra: str) -> Any:
    """Import a module that one of the extras installs."""
    try:
        return import_module(module)
    except ImportError as error:
        raise Unsupported(
            f"this needs {module.partition('.')[0]}, which the {extra!r} extra installs: "
            f'run pip install ".[{extra}]" in a clone of continuum'
        ) from error
