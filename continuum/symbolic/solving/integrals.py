"""Integrals of sums of powers. SymPy's own hedge on every exponent, so they serve only the rest."""

import sympy
from sympy import Add, Expr, Symbol

from continuum.symbolic.algebra import factored
from continuum.symbolic.budget import TooLong, within
from continuum.symbolic.solving.powers import (
    NoClosedForm,
    powers_of,
    product_of,
    simple,
    terms_of,
    tidy,
    vanishes,
)
from continuum.symbolic.solving.signs import Signs

_NO_INTEGRAL = "one of its integrals is not elementary"
_SECONDS = 0.3


def antiderivative(integrand: Expr, x: Symbol) -> Expr:
    """Return an integral over x, for exponents at which no denominator vanishes.

    >>> c, t = sympy.symbols("c t")
    >>> antiderivative(t**c + 1 / (t * (1 + c * t)), t)
    t**(c + 1)/(c + 1) + log(t) - log(c*t + 1)
    """
    terms = terms_of(integrand, [x])
    found = {monomial: _by_chain_rule(monomial, x) for monomial in terms}
    rest = Add(*(terms[monomial] * monomial for monomial, value in found.items() if value is None))
    known = Add(
        *(terms[monomial] * value for monomial, value in found.items() if value is not None)
    )
    if rest == 0:
        return known
    if (value := _by_partial_fractions(rest, x)) is not None:
        return known + value
    hard = (monomial for monomial, value in found.items() if value is None)
    return known + Add(*(terms[monomial] * _by_parts(monomial, x) for monomial in hard))


def at_end(expression: Expr, x: Symbol, end: Expr, signs: Signs) -> Expr:
    """Return the value at the end of an integral, where a base that vanishes needs a power > 0."""
    total = sympy.S.Zero
    for term in Add.make_args(expression):
        powers = powers_of(term)
        zeros = [base for base in powers if base.has(x) and simple(base.xreplace({x: end})) == 0]
        for base in zeros:
            signs.require(powers[base], "one of its integrals diverges")
        total += 0 if zeros else term.xreplace({x: end})
    if total.has(sympy.zoo, sympy.nan, sympy.oo, -sympy.oo):
        raise NoClosedForm("one of its integrals diverges")
    return total


def integral(integrand: Expr, x: Symbol, low: Expr, high: Expr, signs: Signs) -> Expr:
    """Return a definite integral, and assume that it converges."""
    primitive = tidy(antiderivative(integrand, x), [x])
    return at_end(primitive, x, high, signs) - at_end(primitive, x, low, signs)


def integrated(expression: Expr) -> Expr:
    """Work out the derivatives and the integrals in an expression, as if those converge."""
    if isinstance(expression, sympy.Integral):
        result = integrated(expression.function)
        for x, low, high in expression.limits:
            result = integral(result, x, low, high, Signs())
        return result
    if isinstance(expression, sympy.Derivative):
        return expression.doit()
    if expression.has(sympy.Integral, sympy.Derivative):
        return expression.func(*map(integrated, expression.args))
    return expression


def _by_chain_rule(monomial: Expr, x: Symbol) -> Expr | None:
    """Return the integral of f′ f^p or of f′ e^f."""
    powers = powers_of(monomial)
    for base, power in [*powers.items(), (x, sympy.S.Zero)]:
        exponential = base is sympy.E
        if not (power if exponential else base).has(x) or (power.has(x) and not exponential):
            continue
        slope = tidy((power if exponential else base).diff(x), [x])
        scale = product_of(powers_of(product_of(powers | {base: sympy.S.Zero}) / slope))
        if not scale.has(x) or (slope.is_Add and not (scale := simple(scale)).has(x)):
            if exponential:
                return scale * base**power
            higher = simple(power + 1)
            return scale * (_log(base, x) if higher == 0 else base**higher / higher)
    return None


def _by_partial_fractions(integrand: Expr, x: Symbol) -> Expr | None:
    """Return the integral over ln x of a rational function of x, or of one power of x."""
    roots = {power.exp for power in integrand.atoms(sympy.Pow) if power.base == x}
    steps = {simple(root + shift) for root in roots if not root.is_Integer for shift in (0, 1, -1)}
    u, y = sympy.Dummy("u"), sympy.Dummy("y")
    for step in [sympy.S.One, *sorted(steps - {0}, key=_plainest)]:
        powers = {x**root: _in_steps(root, step, u, y) for root in roots}
        rational = (x * integrand).xreplace(powers | {x: u if step == 1 else y})
        if rational.has(x) or not rational.is_rational_function(u, y):
            continue
        rational = factored(rational / (step * u))
        constants = {part: sympy.Dummy() for part in _irrational(rational, u)}
        if rational.has(y):
            continue
        parts = Add.make_args(sympy.apart(rational.xreplace(constants), u))
        back = {dummy: part for part, dummy in constants.items()}
        total = sympy.S.Zero
        for part in parts:
            scale, monomial = factored(part.xreplace(back)).as_independent(u, as_Add=False)
            value = _by_chain_rule(monomial, u)
            total += scale * (_by_sympy(monomial, u) if value is None else value)
        return total.xreplace({sympy.log(u): step * sympy.log(x), u: x**step})
    return None


def _plainest(step: Expr) -> tuple[bool, int, str]:
    return step.could_extract_minus_sign(), sympy.count_ops(step), str(step)


def _in_steps(power: Expr, step: Expr, u: Symbol, y: Symbol) -> Expr:
    """Return x^power in terms of u = x^step and y = x."""
    if step == 1:
        return u**power
    multiples = sorted(range(-4, 5), key=abs)
    count = next((n for n in multiples if simple(power - n * step).is_Integer), 0)
    return u**count * y ** simple(power - count * step)


def _irrational(expression: Expr, x: Symbol) -> set[Expr]:
    roots = {power for power in expression.atoms(sympy.Pow) if not power.exp.is_Integer}
    return {part for part in roots | expression.atoms(sympy.Function) if not part.has(x)}


def _by_parts(monomial: Expr, x: Symbol) -> Expr:
    """Return the integral of a product with a whole power of a logarithm or of a polynomial."""
    powers = powers_of(monomial)
    for base, power in powers.items():
        lowers = isinstance(base, sympy.log) or (base.has(x) and base.is_polynomial(x))
        if not (lowers and power.is_Integer and power > 0):
            continue
        first = _by_chain_rule(product_of(powers | {base: sympy.S.Zero}), x)
        if first is not None and not first.has(sympy.log):
            return first * base**power - antiderivative(first * (base**power).diff(x), x)
    return _by_sympy(monomial, x)


def _by_sympy(monomial: Expr, x: Symbol) -> Expr:
    positive = {name: sympy.Dummy(positive=True) for name in monomial.free_symbols}
    if monomial.has(sympy.Min, sympy.Max):
        raise NoClosedForm("it has a minimum or a maximum")
    try:
        value = within(
            _SECONDS,
            lambda: sympy.integrate(
                monomial.xreplace(positive), positive[x], conds="none", manual=True
            ),
        )
    except (TooLong, NotImplementedError, sympy.PolynomialError):
        raise NoClosedForm(_NO_INTEGRAL) from None
    value = value.xreplace({dummy: name for name, dummy in positive.items()})
    functions = {type(part) for part in value.atoms(sympy.Function)}
    elementary = functions <= {sympy.log, sympy.exp, sympy.atan}
    if (
        not elementary
        or value.has(sympy.Integral, sympy.I)
        or not vanishes(value.diff(x) - monomial)
    ):
        raise NoClosedForm(_NO_INTEGRAL)
    return value


def _log(base: Expr, x: Symbol) -> Expr:
    """Return the logarithm of a base, with the sign that it has at large x."""
    terms = [term for term in Add.make_args(base) if term.has(x)]
    return sympy.log(-base if all(term.could_extract_minus_sign() for term in terms) else base)
