"""Signs and leading terms, with a record of what they assume of the parameters."""

from dataclasses import dataclass, field
from functools import cmp_to_key

import sympy
from sympy import Basic, Expr, Symbol

from continuum.model import S, T
from continuum.support.errors import Unsupported
from continuum.symbolic.algebra import factored
from continuum.symbolic.growth import Cancellation, Growth, GrowthReader
from continuum.symbolic.parameters.signs import sign_of, split_sign
from continuum.symbolic.solving.powers import NoClosedForm, simple


class Undecided(NoClosedForm):
    """The algebra cannot tell a sign or a leading term."""


@dataclass
class Signs:
    """Decides signs from the `given` conditions and those `assumed` so far, or assumes one more."""

    given: tuple[Basic, ...] = ()
    assumed: list[Basic] = field(default_factory=list)
    # Those under which a leading term leads, with the ties, at which only a logarithm is added.
    leads: list[Basic] = field(default_factory=list)

    def known(self, value: Expr) -> int | None:
        """Return the sign of a value, or None if it is open."""
        return sign_of(value, (*self.given, *self.assumed))

    def likely(self, value: Expr) -> int | None:
        """Return the sign for positive parameters, or None if it is open even then."""
        if (sign := self.known(value)) is not None:
            return sign
        free = sorted((x for x in value.free_symbols if self.known(x) is None), key=str)
        return sign_of(value, (*self.given, *self.assumed, *(x > 0 for x in free)))

    def sign(self, value: Expr) -> int:
        """Return the sign of a value. An open one is assumed to be the likely one, or else +."""
        if value.is_infinite:
            return 1 if value.is_extended_positive else -1
        if (sign := self.known(value)) is None:
            sign = self.likely(value) or 1
            self._assume(sign * value)
        return sign

    def require(self, value: Expr, otherwise: str) -> None:
        """Assume that a value is positive, unless it is known not to be."""
        if (sign := self.known(value)) is None:
            self._assume(value)
        elif sign <= 0:
            raise NoClosedForm(otherwise)

    def _assume(self, positive: Expr) -> None:
        sign, open_factors = split_sign(positive, (*self.given, *self.assumed))
        if (part := sign * sympy.Mul(*open_factors)).has(S, T):
            raise Undecided("the sign of one of its terms depends on the site")
        if part.is_number or part.is_extended_real is False:
            raise NoClosedForm("it takes the root of a negative number")
        self.assumed.append(part > 0)

    def leading(self, expression: Expr, x: Symbol) -> Growth:
        """Return the leading term of an expression as x grows."""
        try:
            term = _Reader(x, self.assumed, self).leading(expression)
        except Unsupported:
            raise Undecided("its behaviour at long times is beyond the algebra") from None
        power = term.power if term.power.is_infinite else simple(term.power)
        return Growth(term.coefficient, power, simple(term.logs))


@dataclass
class _Reader(GrowthReader):
    signs: Signs = field(default_factory=Signs)

    def sign(self, value: Expr) -> int:
        return self.signs.sign(value)

    def _trend(self, term: Growth) -> int:
        return self.sign(term.power) or self.sign(term.logs)

    def _is_open(self, terms: list[Growth]) -> bool:
        return False

    def _sum(self, terms: list[Growth]) -> Growth:
        terms = [term for term in terms if term.coefficient != 0] or terms

        def order(first: Growth, second: Growth) -> int:
            """Compare two terms, and assume nothing yet. In doubt, a parameter beats a number."""
            if (gap := _gap(first, second)).is_infinite or gap == 0:
                return self.sign(gap) or self.sign(first.logs - second.logs)
            return self.signs.likely(gap) or second.power.is_number - first.power.is_number

        top = max(terms, key=cmp_to_key(order))
        rivals = [term for term in terms if order(term, top) == 0]
        power = sympy.Max(*{simple(term.power) for term in rivals})
        for term in terms:
            if term not in rivals and not _gap(top, term).is_infinite:
                if sign_of(power - term.power, self.signs.given) != 1:
                    self.signs.leads.append(power - term.power >= 0)
                self.sign(power - term.power)
        coefficient = sympy.Add(*(term.coefficient for term in rivals))
        if isinstance(power, sympy.Max):
            # Either may lead, so neither may be absent. Their sum keeps what they share.
            for term in rivals:
                self.signs.assumed.append(
                    sympy.Ne(factored(term.coefficient).as_numer_denom()[0], 0)
                )
            parts = {x.coefficient.as_independent(S, T, as_Add=False)[1] for x in rivals}
            coefficient = sympy.Add(*parts)
        elif simple(coefficient) == 0 and top.coefficient != 0:
            raise Cancellation
        return Growth(coefficient, power, top.logs)


def _gap(first: Growth, second: Growth) -> Expr:
    return sympy.S.Zero if first.power == second.power else simple(first.power - second.power)
