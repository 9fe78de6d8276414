"""A rate equation as the solvers take it: compiled, and with the facts of its form.

Time is counted from the start t₀. A site is given by `born` = s − t₀, which is negative for the
initial sites, and by its age t − s, so that small differences keep their digits.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import sympy
from sympy import Expr

from continuum.model import AGE, FITNESS, RateEquation, S, T, Total
from continuum.model.expressions import array_function, evaluate
from continuum.numeric.grids.panels import Mesh
from continuum.numeric.mean_degree.program import Program
from continuum.support.arguments import Floats
from continuum.symbolic import corners
from continuum.symbolic.forms import LIVING, degree_in, sum_rule, with_ages

_TINY_AGES = np.array([1e-80, 1e-60])
# Values at which an expression is unlikely to vanish by accident.
_GENERIC = 1.2345 + np.sqrt(np.arange(64))


@dataclass(frozen=True, eq=False)
class Equations:
    """A rate equation without parameters, and what a model's rules add to it.

    Attributes
    ----------
    observed : tuple of expressions
        Functions of t and the totals, which a solution records.
    birth_law : tuple of (multiple, chance)
        Sites are born with these multiples of the birth value.
    cuts_fitness : bool
        Whether the law of the fitness ends at its fittest share 1/t.
    stops_at_corners : bool
        Whether a solver gives up where sites lie on both sides of a min or a max.
    remedy : str
        What a user can do if the tolerance is out of reach.
    """

    equation: RateEquation
    observed: tuple[Expr, ...] = ()
    birth_law: tuple[tuple[float, float], ...] = ((1.0, 1.0),)
    cuts_fitness: bool = False
    stops_at_corners: bool = True
    remedy: str = "use a larger rtol or a smaller t"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    @property
    def margin(self) -> float:
        """By how much an error may exceed its estimate, which assumes a smooth solution."""
        return 1 if self.stops_at_corners else 5

    @cached_property
    def start(self) -> float:
        return float(self.equation.start)

    @cached_property
    def program(self) -> Program:
        """Computes the rates, the birth values, the observed values and the `site_gaps`."""
        outputs = (*self._rates, *self._births, *self.observed, *self.site_gaps)
        return Program([x.xreplace({Total(1): LIVING}) for x in outputs], self.equation.symbols)

    def split(self, outputs: list[Any]) -> list[list[Any]]:
        """Return the outputs of the program in those four groups."""
        count = len(self._rates)
        edges = [0, count, 2 * count, 2 * count + len(self.observed), len(outputs)]
        return [outputs[low:high] for low, high in pairwise(edges)]

    def inputs(self, elapsed: Floats, living: Floats, **of_sites: Floats) -> dict[str, Floats]:
        """Return the variables of the program by name."""
        return {T.name: self.start + elapsed, LIVING.name: living, **of_sites}

    def initial(self, s: Floats, fitness: Floats) -> Floats:
        """Return the fields of the initial sites, with the fields on a new first axis."""
        return np.array([array_function(x)(s=s, fitness=fitness) for x in self.equation.initial])

    @cached_property
    def degree(self) -> float:
        """The highest degree in the fields of any rate or integrand."""
        return max(degree_in(x, self.equation.symbols) for x in self._of_sites)

    @cached_property
    def sum_rule(self) -> tuple[Any, Any] | None:
        """The coefficients of `forms.sum_rule`, as functions of the `inputs`."""
        found = sum_rule(self.equation)
        return found and (array_function(found[0]), array_function(found[1]))

    @cached_property
    def starts_undefined(self) -> bool:
        """Whether a rate is 0/0 at the start, as that of Eq. 1 is for a single site."""
        start, one = np.float64(self.start), np.ones(())
        inputs = self.inputs(
            0 * one, start * one, s=start / 2 * one, age=start / 2 * one, fitness=one
        )
        outputs = self.program.given(inputs)(
            [*self.initial(start / 2 * one, one)], lambda _, f: start * f
        )
        return bool(np.isnan(self.split(outputs)[0]).any())

    @cached_property
    def uses_age(self) -> bool:
        """Whether a rate or a total depends on the age or the birth time of a site."""
        return any(x.has(AGE, S) for x in self._of_sites)

    @cached_property
    def uses_s(self) -> bool:
        """Whether a rate, a total or an initial value depends on the birth time itself."""
        return any(x.has(S) for x in (*self._of_sites, *self.equation.initial))

    @cached_property
    def uses_fitness(self) -> bool:
        return any(x.has(FITNESS) for x in (*self._rates, *self._births, *self.equation.initial))

    @cached_property
    def starts_alike(self) -> bool:
        """Whether all initial sites of one fitness have the same history."""
        return not (self.uses_age or self.uses_s)

    @cached_property
    def age_powers(self) -> tuple[Floats, Floats]:
        """For each rate and each total, the α with which it grows as age^−α towards age 0."""
        integrands = [total.args[0] for total in self.program.totals]
        rates, totals = (np.array([age_power(x) for x in xs]) for xs in (self._rates, integrands))
        return rates, totals

    @cached_property
    def age_power(self) -> float:
        """The largest of the `age_powers`."""
        return float(np.concatenate(self.age_powers).max())

    @cached_property
    def site_gaps(self) -> tuple[Expr, ...]:
        """The expressions that change sign from site to site where a min or a max turns."""
        variables = (*self.equation.symbols, AGE, S)
        return tuple(gap for gap in self._gaps if degree_in(gap, variables))

    def turns(self, mesh: Mesh) -> Floats:
        """Return the ln(t − t₀) within a mesh at which a min or a max of t alone turns."""
        found, nodes = [np.empty(0)], mesh.nodes.ravel()
        for gap in (x for x in self._gaps if x.free_symbols == {T} and not x.has(Total)):
            from scipy.optimize.elementwise import find_root

            def value(x: Floats, gap: Expr = gap) -> Floats:
                return evaluate(gap, t=self.start + np.exp(x))

            (before,) = np.diff(value(nodes) > 0).nonzero()
            found.append(find_root(value, (nodes[before], nodes[before + 1])).x)
        return np.unique(np.concatenate(found).round(12))

    @cached_property
    def _gaps(self) -> list[Expr]:
        found = corners.gaps(sympy.Tuple(*self._rates, *self._births))
        return sorted(found, key=sympy.default_sort_key)

    @cached_property
    def _rates(self) -> tuple[Expr, ...]:
        return tuple(map(with_ages, self.equation.rates))

    @cached_property
    def _births(self) -> tuple[Expr, ...]:
        """The birth values of the site that is born at t."""
        return tuple(
            birth.xreplace({S: T} | {total: with_ages(total) for total in birth.atoms(Total)})
            for birth in self.equation.births
        )

    @cached_property
    def _of_sites(self) -> tuple[Expr, ...]:
        totals = sympy.Tuple(*self._rates, *self._births).atoms(Total)
        return (*self._rates, *(total.args[0] for total in totals))


def age_power(expression: Expr) -> float:
    """Return the α with which an expression grows as age^−α towards age 0; infinite if it fails.

    >>> age_power(AGE**-0.5 + 1)
    0.5
    """
    if not expression.has(AGE):
        return 0.0
    others = sorted(expression.free_symbols - {AGE}, key=str)
    run = Program([expression], [*others, AGE]).given({})
    with np.errstate(all="ignore"):
        values = run([*_GENERIC[: len(others)], _TINY_AGES], lambda index, _: 1e3 * _GENERIC[index])
    first, second = np.abs(np.broadcast_to(values[0], 2))
    if not np.isfinite(first):
        return np.inf
    if first <= 2 * second:
        return 0.0
    return round(float(np.log(first / second) / np.log(_TINY_AGES[1] / _TINY_AGES[0])), 14)
