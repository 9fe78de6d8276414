"""What a model and a rate equation share: their files, and the binding of parameters."""

import unicodedata
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, ClassVar, Self, TypeVar

from sympy import Expr, Symbol

from continuum.model.expressions import Quantity, parse_argument
from continuum.support.arguments import shown
from continuum.support.errors import ModelError, suggestion
from continuum.support.files import FilePath
from continuum.support.results import plain

Stated = TypeVar("Stated", bound="Stored")


class Stored(ABC):
    """Base of `Model` and `RateEquation`."""

    _noun: ClassVar[str]

    @property
    @abstractmethod
    def _variables(self) -> frozenset[Symbol]:
        """The symbols that are not parameters."""

    @property
    @abstractmethod
    def _mentioned(self) -> set[Symbol]:
        """The variables and parameters that occur."""

    @abstractmethod
    def _substituted(self, values: dict[str, Expr]) -> Self:
        """Return it with expressions in the place of parameters."""

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """The names that have no value yet, in alphabetical order."""
        return tuple(sorted(symbol.name for symbol in self._mentioned - self._variables))

    def bind(self, /, **values: Quantity) -> Self:
        """Return it with values for some of its parameters."""
        expressions = {}
        for typed, value in values.items():
            # The parser, like Python, reads the micro sign as the Greek letter.
            name = typed if typed in self.parameters else unicodedata.normalize("NFKC", typed)
            if name not in self.parameters:
                remedy = suggestion(name, self.parameters) if self.parameters else "it has none"
                raise ModelError(f"the {self._noun} has no parameter {shown(name)}; {remedy}")
            expressions[name] = parse_argument(name, value, (), self._variables)
        try:
            return self._substituted(expressions) if expressions else self
        except ModelError as error:
            given = ", ".join(f"{name}={value}" for name, value in values.items())
            raise ModelError(f"with {given}, {error}") from None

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


def require_values(stated: Stated) -> Stated:
    """Return a model or an equation, if every parameter has a value."""
    if stated.parameters:
        name = stated.parameters[0]
        variables = suggestion(name, map(str, stated._variables))
        misspelt = f"; or {variables}" if len(name) > 2 and variables.endswith("?") else ""
        raise ModelError(
            f"{', '.join(stated.parameters)} must have a value here: use "
            f"{stated._noun}.bind({name}=...), or {name}=... on the command line{misspelt}"
        )
    return stated
