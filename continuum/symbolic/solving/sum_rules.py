"""Sum rules: the equations that the totals obey, and their solutions (Eq. 3).

    d/dt ∫g = g(newborn) − hazard · ∫g + ∫ dg/dt

The last term is written in totals again. Where only known ones and ∫g itself remain, the equation
is solved. Its constant of integration is the memory of the start, and is left out if that fades.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

import sympy
from sympy import Add, Expr, Symbol

from continuum.model import AGE, Distribution, RateEquation, S, T, Total
from continuum.symbolic.algebra import factored
from continuum.symbolic.solving.integrals import antiderivative, at_end, integral
from continuum.symbolic.solving.powers import NoClosedForm, simple, terms_of, tidy, vanishes
from continuum.symbolic.solving.signs import Signs
from continuum.symbolic.solving.sites import integrating_factor, linear_parts
from continuum.symbolic.stationary.averages import finite_average

# How often a sum rule may call for those of further totals.
_DEPTH = 2


@dataclass(frozen=True)
class SumRule:
    """The total of `summand`: what the old sites add to it in a step, and its value.

    `remembers` tells whether the value depends on the start.
    """

    summand: Expr
    flux: Expr
    value: Expr
    remembers: bool


@dataclass
class Totals:
    """The totals of an equation that are known as functions of t, and the rules that gave them."""

    equation: RateEquation
    signs: Signs
    rules: list[SumRule] = field(default_factory=list)
    known: dict[Expr, Expr] = field(default_factory=dict)
    hazard: Expr = sympy.S.Zero
    survival: Expr = sympy.S.One

    def __post_init__(self) -> None:
        sites = self._solve(sympy.S.One, sympy.S.Zero, 1 - self.equation.deaths)
        self.known[Total(1)] = sites.value
        self.hazard = factored(self.equation.deaths / sites.value)
        decay = integrating_factor(-self.hazard)
        self.survival = decay / decay.xreplace({T: S})

    def close(self, rates: dict[Symbol, Expr]) -> None:
        """Find all the sum rules that can be solved, beginning with those of the fields."""
        births = [self._births[x] for x in rates]
        written = {x.args[0] for part in (*rates.values(), *births) for x in part.atoms(Total)}
        candidates = [*(x for x in rates if any(y.has(x) for y in written)), *_in_order(written)]
        for _ in range(_DEPTH + 1):
            changes = {x: y for x in candidates if (y := self._change(x, rates)) is not None}
            while any(self._try(summand, *change) for summand, change in changes.items()):
                pass
            if not any(self.inserted(Total(x)).has(Total) for x in written):
                return
            needed = {
                y for pair in changes.values() for x in pair for y in self.inserted(x).atoms(Total)
            }
            candidates = [*changes, *_in_order({x.args[0] for x in needed} - set(changes))]

    def inserted(self, expression: Expr) -> Expr:
        """Return an expression with the known totals put in, and the others as simple as can be."""
        return expression.xreplace({x: self._total(x.args[0]) for x in expression.atoms(Total)})

    @property
    def _births(self) -> dict[Symbol, Expr]:
        return dict(zip(self.equation.symbols, self.equation.births, strict=True))

    def _total(self, summand: Expr) -> Expr:
        """Return the total of a sum as the sum of the totals of its terms."""
        inner = self.inserted(summand)
        masks = {x: sympy.Dummy() for x in inner.atoms(Total)}
        back = {mask: x for x, mask in masks.items()}
        terms = terms_of(inner.xreplace(masks), self.equation.variables - {T})
        return Add(*(x * self._moment(term) for term, x in terms.items())).xreplace(back)

    def _moment(self, term: Expr) -> Expr:
        if Total(term) not in self.known and not term.has(*self.equation.symbols, sympy.Dummy):
            self.known[Total(term)] = self._without_fields(term)
        return self.known.get(Total(term), Total(term))

    def _without_fields(self, term: Expr) -> Expr:
        try:
            mean = mean_over(term, self.equation.fitness).xreplace({AGE: T - S})
            return tidy(integral(mean * self.survival, S, sympy.S.Zero, T, self.signs), [T])
        except NoClosedForm:
            return Total(term)

    def _change(self, summand: Expr, rates: dict[Symbol, Expr]) -> tuple[Expr, Expr] | None:
        """Return what a newborn site and the old ones add to a total, if it can have a sum rule."""
        if summand.has(Total, sympy.Min, sympy.Max) or not summand.has(*rates):
            return None
        newborn = summand.xreplace(self._births).xreplace({AGE: sympy.S.Zero, S: T})
        if newborn.has(sympy.zoo, sympy.nan) or any(x.base == 0 for x in newborn.atoms(sympy.Pow)):
            return None
        slopes = [summand.diff(x) * rate for x, rate in rates.items()]
        return newborn, Total(Add(summand.diff(T), summand.diff(AGE), *slopes))

    def _try(self, summand: Expr, newborn: Expr, old: Expr) -> bool:
        """Solve the sum rule of a total that is not yet known, if it is linear in that alone."""
        total = self.inserted(Total(summand))
        moments = _in_order(total.atoms(Total))
        if not moments or (parts := linear_parts(total, moments[0])) is None:
            return False
        unknown = sympy.Dummy()
        elimination = {moments[0]: (unknown - parts[1]) / parts[0]}
        flux = _cancelled(self.inserted(old).xreplace(elimination))
        try:
            born = mean_over(self.inserted(newborn).xreplace(elimination), self.equation.fitness)
            rate = born + flux - self.hazard * unknown
            if rate.has(Total) or (coefficients := linear_parts(rate, unknown)) is None:
                return False
            rule = self._solve(summand, *coefficients)
        except NoClosedForm:
            return False
        value = {moments[0]: elimination[moments[0]].xreplace({unknown: rule.value})}
        self.known = {x: y.xreplace(value) for x, y in self.known.items()} | value
        flux = flux.xreplace({unknown: Total(summand)})
        self.rules.append(SumRule(summand, flux, rule.value, rule.remembers))
        return True

    def _solve(self, summand: Expr, slope: Expr, source: Expr) -> SumRule:
        growth = integrating_factor(slope)
        primitive = tidy(antiderivative(source / growth, T), [T])
        fades = primitive != 0 and self.signs.sign(self.signs.leading(primitive, T).power) > 0
        if not fades:
            start = self.equation.start
            at_start = self.at_start(summand) / growth.xreplace({T: start})
            primitive += at_start - at_end(primitive, T, start, self.signs)
        value = tidy(growth * primitive, [T])
        if not vanishes(value.diff(T) - slope * value - source):
            raise NoClosedForm("the solution of a sum rule could not be proved")
        return SumRule(summand, source, value, remembers=not fades)

    def at_start(self, summand: Expr) -> Expr:
        """Return a total over the first sites."""
        equation = self.equation
        first = dict(zip(equation.symbols, equation.initial, strict=True))
        value = summand.xreplace(first | {AGE: equation.start - S, T: equation.start})
        mean = mean_over(value, equation.fitness)
        return integral(mean, S, sympy.S.Zero, equation.start, self.signs)


def mean_over(value: Expr, law: Distribution | None) -> Expr:
    """Return the mean over the fitness, for a short list of values or a polynomial."""
    if (mean := finite_average(value, law)) is None:
        raise NoClosedForm("a mean over the fitness diverges, or has no closed form")
    return mean


def _cancelled(flux: Expr) -> Expr:
    """Return a sum in which the shares w/∫w have added up."""
    by_divisor: dict[frozenset[Expr], Expr] = {}
    for term in Add.make_args(flux):
        key = frozenset(term.as_numer_denom()[1].atoms(Total, sympy.Dummy))
        by_divisor[key] = by_divisor.get(key, 0) + term
    total = Add(*(simple(part) for part in by_divisor.values()))
    return simple(total) if total.has(Total) else total


def _in_order(expressions: Iterable[Expr]) -> list[Expr]:
    return sorted(expressions, key=lambda x: (sympy.count_ops(x), sympy.default_sort_key(x)))
