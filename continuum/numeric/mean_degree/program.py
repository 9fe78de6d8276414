"""The expressions of a rate equation as one list of array operations.

Each subexpression is computed once. Those without a field or a total are computed before a solver
iterates, and each product takes its small arrays first.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Symbol

from continuum.model import AGE, FITNESS, S, Total
from continuum.model.expressions import ARRAY_OPERATIONS
from continuum.support.arguments import Floats

Integral = Callable[[int, Floats], Floats]
"""Given the number of a total and its integrand, returns its value."""

_OPERATIONS: dict[Any, Callable[..., Any]] = ARRAY_OPERATIONS | {sympy.Pow: operator.pow}


class Program:
    """Computes `outputs` from the fields. `totals` lists their totals, the inner ones first."""

    def __init__(self, outputs: Sequence[Expr], fields: Sequence[Symbol]) -> None:
        self.totals: list[Expr] = []
        self._places = {field: place for place, field in enumerate(fields)}
        self._values: list[Any] = [None] * len(fields)
        self._varying, self._by_site = set(self._places.values()), set(self._places.values())
        self._inputs: dict[str, int] = {}
        self._fixed_steps: list[tuple[int, Any, list[int]]] = []
        self._steps: list[tuple[int, Any, list[int]]] = []
        self._outputs = [self._place(output) for output in outputs]

    def given(self, inputs: Mapping[str, Any]) -> Callable[[Sequence[Any], Integral], list[Any]]:
        """Return the function of the fields, once the other variables have these values."""
        values = self._values.copy()
        for name, place in self._inputs.items():
            values[place] = inputs[name]
        for place, function, arguments in self._fixed_steps:
            values[place] = function(*[values[argument] for argument in arguments])

        def run(fields: Sequence[Any], integral: Integral) -> list[Any]:
            values[: len(fields)] = fields
            for place, function, arguments in self._steps:
                if isinstance(function, int):
                    values[place] = integral(function, values[arguments[0]])
                else:
                    values[place] = function(*[values[argument] for argument in arguments])
            return [values[place] for place in self._outputs]

        return run

    def _place(self, node: Expr) -> int:
        if node not in self._places:
            self._places[node] = self._compile(node)
        return self._places[node]

    def _compile(self, node: Expr) -> int:
        if node.is_Atom:
            self._values.append(None if node.is_Symbol else np.float64(node))
            place = len(self._values) - 1
            if node.is_Symbol:
                self._inputs[node.name] = place
            if node in (S, AGE, FITNESS):
                self._by_site.add(place)
            return place
        arguments = [self._place(argument) for argument in node.args]
        if node.func == Total:
            self.totals.append(node)
            return self._step(len(self.totals) - 1, arguments)
        function = _OPERATIONS[node.func]
        if node.is_Add or node.is_Mul:
            arguments.sort(key=lambda place: (place in self._by_site, place in self._varying))
            fixed = [place for place in arguments if place in self._by_site - self._varying]
            if len(fixed) > 1:
                first = arguments.index(fixed[0])
                arguments[first : first + len(fixed)] = [self._step(function, fixed)]
        return self._step(function, arguments)

    def _step(self, function: Any, arguments: list[int]) -> int:
        place, is_total = len(self._values), isinstance(function, int)
        self._values.append(None)
        if not is_total and self._by_site.intersection(arguments):
            self._by_site.add(place)
        if is_total or self._varying.intersection(arguments):
            self._varying.add(place)
        steps = self._steps if place in self._varying else self._fixed_steps
        steps.append((place, function, arguments))
        return place
