"""What a model and a rate equation share: their files, and the binding of parameters."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self, TypeVar

from sympy import Expr

from continuum.model.expressions import Quantity
from continuum.support.errors import ModelError, suggestion
from continuum.support.files import FilePath
from continuum.support.results import plain

Bound = TypeVar("Bound")


def bound(
    noun: str,
    parameters: Sequence[str],
    values: Mapping[str, Quantity],
    read: Callable[[str, Quantity], Expr],
    rebuild: Callable[[dict[str, Expr]], Bound],
) -> Bound:
    """Read values for some of the parameters, and return what `rebuild` makes of them."""
    expressions = {}
    for name, value in values.items():
        if name not in parameters:
            remedy = suggestion(name, parameters) if parameters else "it has none"
            raise ModelError(f"the {noun} has no parameter {name!r}; {remedy}")
        expressions[name] = read(name, value)
    try:
        return rebuild(expressions)
    except ModelError as error:
        given = ", ".join(f"{name}={value}" for name, value in values.items())
        raise ModelError(f"with {given}, {error}") from None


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
