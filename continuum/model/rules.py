"""The rules of an evolving network, as frozen data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from sympy import Expr, Symbol

from continuum.model.expressions import (
    LINK_VARIABLES,
    SITE_VARIABLES,
    VARIABLES,
    Quantity,
    Total,
    as_source,
    decimal_text,
    evaluate,
    parse,
    substitute,
)
from continuum.support.arguments import one_of, shown
from continuum.support.errors import ModelError

MAX_RATE = 10**6
LOSERS = ("link", "site")


@dataclass(frozen=True, init=False, repr=False)
class Rule:
    """Base of the rules. Its fields hold expressions, tuples of them, or words."""

    @property
    def site_weights(self) -> tuple[Expr, ...]:
        """The weights by which the rule chooses sites that gain a link."""
        return ()

    @property
    def links_made(self) -> Expr | int:
        """The links that the rule adds in a step on average; negative if it removes them."""
        return 0

    @property
    def lowers_degrees(self) -> bool:
        """Whether a site can lose a link by this rule."""
        return False

    @property
    def symbols(self) -> set[Symbol]:
        """The variables and parameters that the rule mentions."""
        found: set[Symbol] = set()
        self._mapped(lambda expression: found.update(expression.free_symbols))
        return found

    def settings(self) -> dict[str, Any]:
        """Return the arguments that make this rule, as whole numbers and text."""
        return self._mapped(lambda value: int(value) if value.is_Integer else as_source(value))

    def substituted(self, values: Mapping[str, Expr]) -> Self:
        """Return the rule with values in the place of parameters."""
        try:
            arguments = self._mapped(lambda expression: substitute(expression, values))
        except ModelError as error:
            raise ModelError(f"{self}: {error}") from None
        return type(self)(**arguments)

    def _mapped(self, change: Any) -> dict[str, Any]:
        def apply(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(apply, value))
            return value if isinstance(value, str) else change(value)

        return {field.name: apply(getattr(self, field.name)) for field in fields(self)}

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self.settings().items())
        return f"{type(self).__name__}({settings})"

    def _set(self, **values: object) -> None:
        for name, value in values.items():
            object.__setattr__(self, name, value)

    def _expression(self, name: str, value: Quantity, allowed: frozenset[Symbol]) -> Expr:
        try:
            expression = parse(value)
        except ModelError as error:
            raise ModelError(f"{type(self).__name__} {name}: {error}") from None
        misplaced = sorted(map(str, expression.free_symbols & (VARIABLES - allowed)))
        if misplaced or expression.has(Total):
            usable = ", ".join([*sorted(map(str, allowed)), "numbers"])
            raise ModelError(
                f"{self._with(name, expression)} cannot depend on {[*misplaced, 'a total'][0]}; "
                f"use {usable} and parameters"
            )
        return expression

    def _amount(self, name: str, value: Quantity) -> Expr:
        amount = self._expression(name, value, frozenset())
        if amount.is_number and not 0 <= amount <= MAX_RATE:
            fault = "negative" if amount < 0 else "too large"
            raise ModelError(
                f"{self._with(name, amount)} is {fault}; use a value from 0 to {MAX_RATE}"
            )
        return amount

    def _with(self, name: str, value: Expr) -> str:
        return f"{type(self).__name__}({name}={decimal_text(value)})"


@dataclass(frozen=True, init=False, repr=False)
class Grow(Rule):
    """A site is born, with links to old sites chosen by weight.

    Parameters
    ----------
    links : int or str
        The links of the new site, 0 or more, or the name of a parameter.
    weight : number, str or SymPy expression
        A function of `k`, `mean_k`, `age`, `fitness` and parameters.

    Examples
    --------
    >>> Grow(2, "k + A")
    Grow(links=2, weight='A + k')
    """

    links: Expr
    weight: Expr

    def __init__(self, links: Quantity = 1, weight: Quantity = "k") -> None:
        count = self._amount("links", links)
        if count.is_number and not count.is_Integer:
            raise ModelError(
                f"{self._with('links', count)} is not a whole number; "
                "to mix sites of different degrees, list one Grow for each"
            )
        self._set(links=count, weight=self._expression("weight", weight, SITE_VARIABLES))

    @property
    def site_weights(self) -> tuple[Expr, ...]:
        return (self.weight,)

    @property
    def links_made(self) -> Expr:
        return self.links


@dataclass(frozen=True, init=False, repr=False)
class AddLinks(Rule):
    """Two old sites are linked, the pair chosen by the product of two weights.

    Parameters
    ----------
    rate : number, str or SymPy expression
        Events in a step, on average.
    ends : pair of weights
        The weight of each end, as in `Grow`.

    Examples
    --------
    >>> AddLinks(0.5, ends=(1, "k"))
    AddLinks(rate='1/2', ends=(1, 'k'))
    """

    rate: Expr
    ends: tuple[Expr, Expr]

    def __init__(self, rate: Quantity, ends: Sequence[Quantity] = ("k", "k")) -> None:
        if not isinstance(ends, tuple | list) or len(ends) != 2:
            raise ModelError(f'AddLinks needs two ends, such as ("k", "k"), not {shown(ends)}')
        weights = tuple(self._expression("ends", end, SITE_VARIABLES) for end in ends)
        self._set(rate=self._amount("rate", rate), ends=weights)

    @property
    def site_weights(self) -> tuple[Expr, ...]:
        return self.ends

    @property
    def links_made(self) -> Expr:
        return self.rate


@dataclass(frozen=True, init=False, repr=False)
class RemoveLinks(Rule):
    """A link is removed, chosen by a weight of the degrees at its ends.

    Parameters
    ----------
    rate : number, str or SymPy expression
        Events in a step, on average.
    link_weight : number, str or SymPy expression
        A symmetric function of `k1` and `k2`. The default makes the choice uniform.

    Examples
    --------
    >>> RemoveLinks("r", "k1*k2")
    RemoveLinks(rate='r', link_weight='k1*k2')
    """

    rate: Expr
    link_weight: Expr

    def __init__(self, rate: Quantity, link_weight: Quantity = 1) -> None:
        weight = self._expression("link_weight", link_weight, LINK_VARIABLES)
        if not _is_symmetric(weight):
            raise ModelError(
                f"{self._with('link_weight', weight)} tells k1 from k2, but links have no "
                "direction; use a symmetric form such as k1*k2"
            )
        self._set(rate=self._amount("rate", rate), link_weight=weight)

    @property
    def links_made(self) -> Expr:
        return -self.rate

    @property
    def lowers_degrees(self) -> bool:
        return True


def _is_symmetric(link_weight: Expr) -> bool:
    """Compare by value, because expanding both forms could take SymPy very long."""
    names = sorted(map(str, link_weight.free_symbols - LINK_VARIABLES))
    values = {name: 1.5 + index / 7 for index, name in enumerate(names)}
    degrees = np.array([1, 2, 3, 5, 17, 101, 1009])
    table = evaluate(link_weight, k1=degrees[:, None], k2=degrees, **values)
    return np.allclose(table, table.T, rtol=1e-9, atol=0, equal_nan=True)


@dataclass(frozen=True, init=False, repr=False)
class RemoveSites(Rule):
    """A uniformly chosen site is removed with its links.

    Parameters
    ----------
    rate : number, str or SymPy expression
        Events in a step, on average. It must be below the births in a step.

    Examples
    --------
    >>> RemoveSites(0.25)
    RemoveSites(rate='1/4')
    """

    rate: Expr

    def __init__(self, rate: Quantity) -> None:
        self._set(rate=self._amount("rate", rate))

    @property
    def lowers_degrees(self) -> bool:
        return True


@dataclass(frozen=True, init=False, repr=False)
class Rewire(Rule):
    """One end of a link moves to a site chosen by weight.

    Parameters
    ----------
    rate : number, str or SymPy expression
        Events in a step, on average.
    loser : {"link", "site"}
        Which end moves: a uniform link end, or an end at a uniform site that has links.
    weight : number, str or SymPy expression
        The weight of the site that gains the end, as in `Grow`.

    Examples
    --------
    >>> Rewire("q", "site", "k + 1")
    Rewire(rate='q', loser='site', weight='k + 1')
    """

    rate: Expr
    loser: str
    weight: Expr

    def __init__(self, rate: Quantity, loser: str, weight: Quantity = "k") -> None:
        self._set(
            rate=self._amount("rate", rate),
            loser=one_of("Rewire loser", loser, LOSERS),
            weight=self._expression("weight", weight, SITE_VARIABLES),
        )

    @property
    def site_weights(self) -> tuple[Expr, ...]:
        return (self.weight,)

    @property
    def lowers_degrees(self) -> bool:
        return True


RULES: dict[str, type[Rule]] = {
    rule.__name__: rule for rule in (Grow, AddLinks, RemoveLinks, RemoveSites, Rewire)
}
