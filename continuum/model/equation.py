"""A rate equation for the fields of the site born at s, as frozen data.

∂k(s,t)/∂t = rate,     k(s,s) = birth,     total(f) = ∫ f ds over the living sites.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
from sympy import Expr, Symbol

from continuum.model.distribution import Distribution
from continuum.model.expressions import (
    AGE,
    FITNESS,
    K_IN,
    K_OUT,
    MEAN_K,
    K,
    Quantity,
    S,
    T,
    Total,
    as_setting,
    decimal_text,
    evaluate,
    parse,
    parse_argument,
    substitute,
)
from continuum.model.stored import Stored
from continuum.support.arguments import one_of, shown
from continuum.support.errors import ModelError

ByField: TypeAlias = Quantity | Mapping[str, Quantity]

MAX_FIELDS = 8
MAX_TOTALS = 32
MAX_NESTED_TOTALS = 4  # each level multiplies the work of the solvers
EARLIEST_START, LATEST_START = 1e-6, 1e12
_OF_THE_SITE = frozenset({S, T, AGE, FITNESS})


@dataclass(frozen=True, init=False, repr=False)
class RateEquation(Stored):
    """A mean-field equation for one field of the sites, or for several. One site is born a step.

    Parameters
    ----------
    rate : number, str, SymPy expression, or a mapping of them by field
        ∂k/∂t. It may use the fields, `s`, `t`, `age`, `fitness` and `total(f)`, the integral of f
        over the living sites. `mean_k` is short for total(k)/total(1). Any other name is a
        parameter. A single field is named `k`.
    birth : the same
        k(s,s). It may use `s`, `fitness` and totals. A single value serves every field.
    start : number or str
        The first time.
    initial : the same as `birth`, optional
        What the sites 0 ≤ s ≤ `start` hold at that time. It may use `s` and `fitness`. By default
        it is the birth value at s = `start`.
    deaths : number or str
        The sites that are removed, uniformly, for each one that is born. It may use `t`.
    fitness : frozen scipy.stats distribution, optional
        The law of the `fitness` that a site draws at birth.

    Attributes
    ----------
    fields : tuple of str
    rates, births, initial : tuple of SymPy expressions
        One for each field.
    start, deaths : SymPy expression

    Examples
    --------
    >>> from continuum import RateEquation
    >>> developing = RateEquation("(1 + 2*c) * k / total(k)")
    >>> developing.bind(c=1)
    RateEquation('3*k/total(k)')
    """

    _noun = "equation"

    fields: tuple[str, ...]
    rates: tuple[Expr, ...]
    births: tuple[Expr, ...]
    start: Expr
    initial: tuple[Expr, ...]
    deaths: Expr
    fitness: Distribution | None

    def __init__(
        self,
        rate: ByField,
        birth: ByField = 1,
        *,
        start: Quantity = 1,
        initial: ByField | None = None,
        deaths: Quantity = 0,
        fitness: Any = None,
    ) -> None:
        vars(self).update(fields=_field_names(rate))
        first = self._read("start", start, ())
        births = self._by_field("birth", birth, {S, T, FITNESS, MEAN_K, Total})
        births = tuple(map(_at_birth, births))
        vars(self).update(
            rates=self._by_field("rate", rate, {*self._variables, Total}),
            births=births,
            start=first,
            deaths=self._read("deaths", deaths, {T}),
            fitness=None if fitness is None else Distribution.of(fitness),
        )
        self._check_numbers()
        given = self._default_initial() if initial is None else initial
        vars(self).update(initial=self._by_field("initial", given, {S, FITNESS}))
        self._check_fields()

    @cached_property
    def symbols(self) -> tuple[Symbol, ...]:
        """The fields as SymPy symbols."""
        return tuple(map(Symbol, self.fields))

    @cached_property
    def variables(self) -> frozenset[Symbol]:
        """The fields, `s`, `t`, `age` and `fitness`."""
        return _OF_THE_SITE | set(self.symbols)

    @property
    def _variables(self) -> frozenset[Symbol]:
        return self.variables | {MEAN_K}

    @property
    def _mentioned(self) -> set[Symbol]:
        return set().union(*(expression.free_symbols for expression in self._expressions))

    def field(self, of: str | None) -> str:
        """Return the field that a view's `of` names: by default the first."""
        return self.fields[0] if of is None else one_of("field", of, self.fields)

    def _substituted(self, values: dict[str, Expr]) -> Self:
        arguments = self._arguments(lambda expression: substitute(expression, values))
        return type(self)(**arguments, fitness=self.fitness)

    def settings(self) -> dict[str, Any]:
        """Return the arguments that make this equation, as whole numbers, text and mappings."""
        settings = self._arguments(as_setting)
        return settings | ({"fitness": self.fitness.settings()} if self.fitness else {})

    def __repr__(self) -> str:
        settings = self.settings()
        rate = repr(settings.pop("rate"))
        others = (f"{name}={value!r}" for name, value in settings.items())
        return f"RateEquation({', '.join([rate, *others])})"

    @property
    def _expressions(self) -> tuple[Expr, ...]:
        return (*self.rates, *self.births, *self.initial, self.start, self.deaths)

    def _arguments(self, change: Any) -> dict[str, Any]:
        """Return the arguments but the fitness and those at their defaults, each one changed."""

        def by_field(values: tuple[Expr, ...]) -> Any:
            changed = dict(zip(self.fields, map(change, values), strict=True))
            return changed[K.name] if self.fields == (K.name,) else changed

        try:
            usual = self.initial == tuple(self._default_initial().values())
        except ModelError:
            usual = False
        optional = {
            "birth": None if set(self.births) == {1} else by_field(self.births),
            "start": None if self.start == 1 else change(self.start),
            "initial": None if usual else by_field(self.initial),
            "deaths": None if self.deaths == 0 else change(self.deaths),
        }
        given = {name: value for name, value in optional.items() if value is not None}
        return {"rate": by_field(self.rates)} | given

    def _default_initial(self) -> dict[str, Expr]:
        if any(birth.has(Total) for birth in self.births):
            raise ModelError("birth uses a total, so the first sites need their own initial=...")
        try:
            values = [substitute(birth, {S.name: self.start}) for birth in self.births]
        except ModelError as error:
            raise ModelError(
                f"birth at s = {self.start}: {error}; give another start, or initial=..."
            ) from None
        return dict(zip(self.fields, values, strict=True))

    def _by_field(self, name: str, given: ByField, allowed: Collection[Any]) -> tuple[Expr, ...]:
        if not isinstance(given, Mapping):
            return (self._read(name, given, allowed),) * len(self.fields)
        for key in given:
            one_of(f"field of {name}", key, self.fields)
        if missing := [field for field in self.fields if field not in given]:
            raise ModelError(f"{name} has no value for the field {missing[0]}")
        return tuple(self._read(f"{name} of {x}", given[x], allowed) for x in self.fields)

    def _read(self, name: str, value: Quantity, allowed: Collection[Any]) -> Expr:
        expression = parse_argument(name, value, allowed, self._variables)
        expression = expression.xreplace({MEAN_K: Total(K) / Total(1)})
        for degree in {K, K_IN, K_OUT}.difference(self.symbols):
            if any(x.has(degree) and not x.has(*self.variables) for x in expression.atoms(Total)):
                raise ModelError(
                    f"{name} sums {degree} over the sites, and the fields are only "
                    f"{', '.join(self.fields)}; use one of these, or give {degree} a rate, as in "
                    f'{{"{degree}": ...}}'
                )
        return expression

    def _check_numbers(self) -> None:
        if self.start.is_number and not EARLIEST_START <= self.start <= LATEST_START:
            raise ModelError(
                f"start={decimal_text(self.start)} is out of range; use a time from "
                f"{EARLIEST_START:g} to {LATEST_START:g}, such as 1"
            )
        if self.deaths.free_symbols - {T}:
            return
        deaths = evaluate(self.deaths, t=np.geomspace(1, LATEST_START))
        if not ((deaths >= 0) & (deaths < 1)).any():
            raise ModelError(
                f"deaths={decimal_text(self.deaths)} is out of range; one site is born in a step, "
                "so use a value from 0 to below 1"
            )

    def _check_fields(self) -> None:
        for name, values in (("birth", self.births), ("initial", self.initial)):
            for field, value in zip(self.fields, values, strict=True):
                if value.is_number and value < 0:
                    raise ModelError(f"{name}={decimal_text(value)} makes {field} negative")
        if self.fitness is None and any(x.has(FITNESS) for x in self._expressions):
            raise ModelError(
                "the equation uses fitness; add its distribution, as fitness=scipy.stats.uniform()"
            )
        if len(set().union(*(x.atoms(Total) for x in self._expressions))) > MAX_TOTALS:
            raise ModelError(f"the equation has too many different totals; it takes {MAX_TOTALS}")
        if max(map(_nested_totals, self._expressions)) > MAX_NESTED_TOTALS:
            raise ModelError(f"the equation nests more than {MAX_NESTED_TOTALS} totals")


def _field_names(rate: ByField) -> tuple[str, ...]:
    if not isinstance(rate, Mapping):
        return (K.name,)
    if not 1 <= len(rate) <= MAX_FIELDS:
        raise ModelError(f"an equation takes 1 to {MAX_FIELDS} fields, not {len(rate)}")
    for name in rate:
        plain = isinstance(name, str) and name.isidentifier() and parse(name) == Symbol(name)
        if not plain or Symbol(name) in {*_OF_THE_SITE, MEAN_K}:
            raise ModelError(f"{shown(name)} cannot name a field; use a name such as k, x or k_in")
    return tuple(rate)


def _nested_totals(value: Expr) -> int:
    return int(value.func == Total) + max(map(_nested_totals, value.args), default=0)


def _at_birth(value: Expr) -> Expr:
    """Return a birth value with s for t, which is the same then, but not within its totals."""
    return value.xreplace({T: S} | {total: total for total in value.atoms(Total)})
