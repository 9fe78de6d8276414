"""What every rule is: checked, frozen data that answers questions about itself."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import sympy
from sympy import Expr, Symbol

from continuum.model.counts import MAX_COUNT, LinkLaw
from continuum.model.expressions import (
    Quantity,
    T,
    as_setting,
    decimal_text,
    parse_argument,
    substitute,
)
from continuum.support.errors import ModelError

TIME = frozenset({T})


def is_whole(amount: Expr) -> bool:
    """Whether an amount is a whole number, or may become one when its parameters get values."""
    return bool(amount.is_Integer or not (amount.is_number or amount.has(T)))


@dataclass(frozen=True, init=False, repr=False)
class Rule:
    """Base of the rules. Its fields are its arguments: expressions, tuples of them, or words.

    Amounts are means for one step. Under the schedule "single" only their ratios count, so under
    any schedule `Model.per_birth` turns one into the amount for each new site.
    """

    rate: Expr

    @property
    def site_weights(self) -> tuple[Expr, ...]:
        """The weights by which the rule chooses sites that gain a link."""
        return ()

    @property
    def link_weights(self) -> tuple[Expr, ...]:
        """The weights by which the rule chooses a link."""
        return ()

    @property
    def mean_links(self) -> Expr:
        """The links that one event makes, moves or removes by choice, on average."""
        return sympy.S.Zero

    @property
    def law(self) -> LinkLaw | None:
        """The law of the links of an event, unless they are one number or a mean."""
        return None

    @property
    def fixed_links(self) -> bool:
        """Whether every event has `mean_links` exactly. A parameter counts as whole."""
        return self.law is None and is_whole(self.mean_links)

    @property
    def fixed_rate(self) -> bool:
        """Whether the events of a step are `rate` exactly, under every schedule but "single"."""
        return False

    @property
    def links_made(self) -> Expr:
        """The links that the rule adds in a step; negative if it removes them by choice."""
        return sympy.S.Zero

    @property
    def births(self) -> Expr:
        """The sites that the rule adds in a step."""
        return sympy.S.Zero

    @property
    def deaths(self) -> Expr:
        """The sites that the rule removes in a step."""
        return sympy.S.Zero

    @property
    def moves(self) -> Expr:
        """The births, deaths and changes of one link that the rule makes in a step."""
        return self.births + self.deaths + self.rate * self.mean_links

    @property
    def lowers_degrees(self) -> bool:
        """Whether a site can lose a link by this rule."""
        return False

    @property
    def links_old_sites(self) -> bool:
        """Whether the rule makes links between old sites."""
        return False

    @property
    def file_format(self) -> int:
        """The earliest format of model files that can hold the rule."""
        arguments = inspect.signature(type(self)).parameters
        plain = all(
            arguments[name].kind != inspect.Parameter.KEYWORD_ONLY for name in self.settings()
        )
        return 1 if plain and self.fixed_links and not self.depends_on_time else 2

    @property
    def needs_directions(self) -> str | None:
        """The part of the rule that has no meaning unless links are directed, if any."""
        names = sorted({"k_in", "k_out"} & set(map(str, self.symbols)))
        return names[0] if names else None

    @property
    def bounded(self) -> tuple[Expr, ...]:
        """The expressions that must not be negative, other than weights."""
        return (self.rate, self.mean_links)

    @property
    def symbols(self) -> set[Symbol]:
        """The variables and parameters that the rule mentions."""
        found: set[Symbol] = set()
        self._mapped(lambda expression: found.update(expression.free_symbols))
        return found

    @property
    def depends_on_time(self) -> bool:
        """Whether the rate, or the mean number of links, has `t` in it."""
        return T in self.symbols

    def settings(self) -> dict[str, Any]:
        """Return the arguments that make this rule, as whole numbers and text.

        An argument that is given by keyword only is left out at its default.
        """
        given = self._mapped(as_setting)
        return {
            name: value.named.settings() if isinstance(value, LinkLaw) and value.named else value
            for name, argument in inspect.signature(type(self)).parameters.items()
            if (value := given[name]) != argument.default or argument.kind != argument.KEYWORD_ONLY
        }

    def replace(self, **arguments: Any) -> Self:
        """Return the rule with other values for some of its arguments."""
        return type(self)(
            **{field.name: getattr(self, field.name) for field in fields(self)} | arguments
        )

    def substituted(self, values: Mapping[str, Expr]) -> Self:
        """Return the rule with values in the place of parameters."""
        try:
            arguments = self._mapped(lambda expression: substitute(expression, values))
        except ModelError as error:
            raise ModelError(f"{self}: {error}") from None
        return type(self)(**arguments)

    def _mapped(self, change: Callable[[Expr], Any]) -> dict[str, Any]:
        def apply(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(apply, value))
            if isinstance(value, LinkLaw):
                return value.mapped(change)
            return value if isinstance(value, str) else change(value)

        return {field.name: apply(getattr(self, field.name)) for field in fields(self)}

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self.settings().items())
        return f"{type(self).__name__}({settings})"

    def _set(self, **values: object) -> None:
        for name, value in values.items():
            object.__setattr__(self, name, value)

    def _expression(self, name: str, value: Quantity, allowed: frozenset[Symbol]) -> Expr:
        return parse_argument(f"{type(self).__name__} {name}", value, allowed)

    def _amount(
        self,
        name: str,
        value: Quantity,
        allowed: frozenset[Symbol] = frozenset(),
        most: int = MAX_COUNT,
    ) -> Expr:
        amount = self._expression(name, value, allowed)
        if amount.is_number and not 0 <= amount <= most:
            fault = "negative" if amount < 0 else "too large"
            raise ModelError(f"{self._with(name, amount)} is {fault}; use a value from 0 to {most}")
        return amount

    def _with(self, name: str, value: Expr) -> str:
        return f"{type(self).__name__}({name}={decimal_text(value)})"
