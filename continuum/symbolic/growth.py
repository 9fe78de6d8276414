"""The leading term of a weight at a large degree or age x: coefficient · x^power · (ln x)^logs.

It is read off the expression's tree, because SymPy's limits are slow and cannot keep an exponent
symbolic. Where the sign of a parameter matters, as in exp(−age/tau), the term holds for one sign
and says which.
"""

from dataclasses import dataclass, field, replace
from functools import cmp_to_key, lru_cache

import sympy
from sympy import Basic, Expr, S, Symbol

from continuum.support.errors import Unsupported
from continuum.symbolic.algebra import at_value


@dataclass(frozen=True)
class Growth:
    """A leading term. Its power is ±∞ for what outruns every power, and −∞ for zero.

    It holds for the parameters that meet `given`.
    """

    coefficient: Expr
    power: Expr = S.Zero
    logs: Expr = S.Zero
    given: Basic = field(default=S.true, repr=False)

    def exceeds(self, other: "Growth") -> Basic:
        """Return when the ratio of this term to the other grows without bound."""
        tie = sympy.Eq(self.power, other.power) & (self.logs > other.logs)
        return (self.power > other.power) | tie

    def matches(self, other: "Growth") -> Basic:
        """Return when the ratio of the two terms levels off."""
        return sympy.Eq(self.power, other.power) & sympy.Eq(self.logs, other.logs)


CONSTANT, PROPORTIONAL = Growth(S.One), Growth(S.One, S.One)


class Cancellation(Exception):
    """The leading terms of the parts do not give that of the whole."""


@lru_cache(maxsize=256)
def growth(expression: Expr, x: Symbol) -> Growth:
    """Return the leading term of an expression as x grows.

    >>> k, a = sympy.symbols("k a")
    >>> growth(3 * k * sympy.log(1 + k) + sympy.sqrt(k), k)
    Growth(coefficient=3, power=1, logs=1)
    >>> growth((k + 1) ** a, k).power
    a
    >>> growth(k / (1 + a * k), k).given
    a > 0
    """
    reader = GrowthReader(x)
    term = reader.leading(expression)
    reader.sign(term.coefficient)
    return replace(term, given=sympy.And(*reader.assumed))


def nonzero(value: Expr) -> Basic:
    """Return a condition under which a value is not zero: that each factor keeps one sign."""
    reader = GrowthReader(sympy.Dummy())
    return sympy.And(reader.sign(value) != 0, *reader.assumed)


@dataclass
class GrowthReader:
    """Reads leading terms in x, and records each sign that it had to assume."""

    x: Symbol
    assumed: list[Basic] = field(default_factory=list)

    def leading(self, expression: Expr) -> Growth:
        if not expression.has(self.x):
            return Growth(expression, S.NegativeInfinity if expression == 0 else S.Zero)
        if expression == self.x:
            return PROPORTIONAL
        try:
            return self._of_node(expression)
        except Cancellation:
            return self._by_limits(expression)

    def sign(self, value: Expr) -> int:
        """Return the sign where the parameters are positive, and assume + if that is open."""
        if value.is_number or value.has(S.Infinity, S.NegativeInfinity):
            return 0 if value.is_zero else -1 if _with_positive(value).is_extended_negative else 1
        if value.is_Mul:
            return int(sympy.prod(map(self.sign, value.args)))
        if value.is_Pow or isinstance(value, sympy.exp):
            base, exponent = value.as_base_exp()
            return 1 if self.sign(base) > 0 or exponent.is_even else -1
        sign = -1 if _with_positive(value).is_negative else 1
        if not value.has(sympy.Piecewise):  # whose branches have been assumed one by one
            self.assumed.append(sign * value > 0)
        return sign

    def _of_node(self, node: Expr) -> Growth:
        if node.is_Pow and node.exp.has(self.x):
            return self._exponential(self.leading(node.exp * sympy.log(node.base)))
        parts = [self.leading(argument) for argument in node.args]
        if node.is_Add:
            return self._sum(parts)
        if node.is_Mul:
            return _product(parts)
        inner = parts[0]
        if node.is_Pow:
            power = inner.power * (self.sign(node.exp) if inner.power.is_infinite else node.exp)
            coefficient = at_value(self.x**node.exp, self.x, inner.coefficient)
            return Growth(coefficient, power, inner.logs * node.exp)
        if isinstance(node, sympy.Min | sympy.Max):
            return self._extreme(node.func, parts)
        if isinstance(node, sympy.exp):
            return self._exponential(inner)
        trend = self._trend(inner)
        if isinstance(node, sympy.log):
            if inner.power != 0 and not inner.power.is_infinite:
                return Growth(inner.power, S.Zero, S.One)
            if trend != 0 or inner.coefficient == 1:
                raise Cancellation
        # What is left, tanh and atan, is linear at zero and level at infinity.
        if trend < 0:
            return inner
        end = self.sign(inner.coefficient) * S.Infinity if trend else inner.coefficient
        return Growth(node.func(end))

    def _trend(self, term: Growth) -> int:
        """Return 1 for a term that grows, −1 for one that fades, and 0 for a constant."""
        trend = self.sign(term.power) or self.sign(term.logs)
        return trend and trend * abs(self.sign(term.coefficient))

    def _by_order(self, first: Growth, second: Growth) -> int:
        if first.power == second.power:
            return self.sign(first.logs - second.logs)
        return self.sign(first.power - second.power)

    def _sum(self, terms: list[Growth]) -> Growth:
        terms = [term for term in terms if term.coefficient != 0] or terms
        if self._is_open(terms):
            power = sympy.Max(*(term.power for term in terms))
            return Growth(sympy.Add(*_at_power(terms, power, S.Zero)), power, terms[0].logs)
        top = max(terms, key=cmp_to_key(self._by_order))
        coefficient = sympy.Add(*(x.coefficient for x in terms if self._by_order(x, top) == 0))
        if self.sign(coefficient) == 0 and top.coefficient != 0:
            raise Cancellation
        return Growth(coefficient, top.power, top.logs)

    def _extreme(self, function: type[sympy.Min | sympy.Max], terms: list[Growth]) -> Growth:
        if self._is_open(terms):
            power = function(*(term.power for term in terms))
            neutral = S.Infinity if function is sympy.Min else S.Zero
            return Growth(function(*_at_power(terms, power, neutral)), power, terms[0].logs)

        def by_value(first: Growth, second: Growth) -> int:
            signs = self.sign(first.coefficient), self.sign(second.coefficient)
            return (
                signs[0] - signs[1]
                or signs[0] * self._by_order(first, second)
                or self.sign(first.coefficient - second.coefficient)
            )

        return (max if function is sympy.Max else min)(terms, key=cmp_to_key(by_value))

    def _is_open(self, terms: list[Growth]) -> bool:
        """Whether the terms are positive, and the parameters in their powers say which leads."""
        powers = [term.power for term in terms if not term.power.is_infinite]
        return (
            any((power - powers[0]).free_symbols for power in powers)
            and len({term.logs for term in terms}) == 1
            and all(self.sign(term.coefficient) >= 0 for term in terms)
        )

    def _exponential(self, exponent: Growth) -> Growth:
        trend = self._trend(exponent)
        if trend <= 0:
            return Growth(S.One if trend else sympy.exp(exponent.coefficient))
        if exponent.power == 0:
            raise Cancellation
        return Growth(S.One, self.sign(exponent.coefficient) * S.Infinity)

    def _by_limits(self, expression: Expr) -> Growth:
        positive = {name: sympy.Dummy(positive=True) for name in expression.free_symbols}
        plain = {dummy: name for name, dummy in positive.items()}
        x = positive[self.x]
        self.assumed += [name > 0 for name in positive if name != self.x]

        def limit(value: Expr) -> Expr:
            found = sympy.limit(value, x, S.Infinity)
            if found.has(sympy.Limit, sympy.nan, sympy.AccumBounds):
                raise ValueError
            return found

        def settled(node: Expr) -> Expr:
            """Return the branch that a minimum or maximum takes in the end."""
            terms = [self.leading(argument) for argument in node.args]
            return node.args[terms.index(self._extreme(node.func, terms))]

        try:
            smooth = expression.replace(lambda y: isinstance(y, sympy.Min | sympy.Max), settled)
            if (smooth := smooth.xreplace(positive)) == 0:
                return Growth(S.Zero, S.NegativeInfinity)
            power = limit(x * smooth.diff(x) / smooth)
            if power.is_infinite:
                return Growth(S.One, power)
            coefficient, logs = limit(smooth / x**power), S.Zero
            if coefficient == 0 or coefficient.is_infinite:
                # A factor that is slower than every power counts as one logarithm.
                logs = S.One if coefficient else S.NegativeOne
                coefficient = sympy.sign(coefficient) or S.One
        except (ValueError, TypeError, NotImplementedError, RecursionError):
            raise Unsupported(
                f"cannot tell how {expression} behaves at large {self.x}; write it so that its "
                "leading terms do not cancel"
            ) from None
        return Growth(coefficient.xreplace(plain), power.xreplace(plain), logs)


def _with_positive(value: Expr) -> Expr:
    return value.xreplace({name: sympy.Dummy(positive=True) for name in value.free_symbols})


def _at_power(terms: list[Growth], power: Expr, otherwise: Expr) -> list[Expr]:
    """Return each term's coefficient, where the term has the given power."""
    return [
        sympy.Piecewise((term.coefficient, sympy.Eq(term.power, power)), (otherwise, True))
        for term in terms
    ]


def _product(terms: list[Growth]) -> Growth:
    coefficient = sympy.Mul(*(term.coefficient for term in terms))
    if coefficient == 0:
        return Growth(S.Zero, S.NegativeInfinity)
    infinite = {term.power for term in terms if term.power.is_infinite}
    if len(infinite) > 1:
        raise Cancellation
    power = infinite.pop() if infinite else sympy.Add(*(term.power for term in terms))
    return Growth(coefficient, power, sympy.Add(*(term.logs for term in terms)))
