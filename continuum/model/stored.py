"""The methods of what a model file can hold."""

from typing import Any, Self

from continuum.support.errors import ModelError
from continuum.support.files import FilePath
from continuum.support.results import plain


class Stored:
    """Base of `Model` and `RateEquation`."""

    def to_dict(self) -> dict[str, Any]:
        """Return the plain data of its model file."""
        from continuum.model.file import to_document

        return {name: plain(value) for name, value in to_document(self).items()}

    def save(self, path: FilePath) -> None:
        """Write it as a TOML file."""
        from continuum.model.file import write_model

        write_model(self, path)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read it from a TOML file."""
        from continuum.model.file import read_model

        stated = read_model(path)
        if not isinstance(stated, cls):
            kind = type(stated).__name__
            raise ModelError(f"the model file {path} holds a {kind}; read it with {kind}.load")
        return stated
