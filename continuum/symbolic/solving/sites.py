"""The solution for one site, once the totals are known and ∂k/∂t = F(k, s, t) is closed.

A linear equation has an integrating factor. A separable or a Bernoulli equation is linear in a
function of k. Coupled fields are solved one after another, or by the modes of their matrix.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import sympy
from sympy import Add, Expr, Matrix, Mul, Symbol

from continuum.model import S, T
from continuum.symbolic.algebra import factored
from continuum.symbolic.solving.integrals import antiderivative, at_end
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

_TIMES = (S, T)


@dataclass(frozen=True)
class Solved:
    """A field's solution, and the way to it.

    Attributes
    ----------
    factor : expression or None
        The solution of a linear equation without its source, for a value of 1 at birth.
    linear_in : expression or None
        The function of the field that obeys a linear equation, if the field itself does not.
    modes : tuple of expressions
        The rates at which the modes grow, if the field was solved together with others.
    """

    value: Expr
    factor: Expr | None = None
    linear_in: Expr | None = None
    modes: tuple[Expr, ...] = ()


def solve_sites(
    rates: Mapping[Symbol, Expr], births: Mapping[Symbol, Expr], signs: Signs
) -> dict[Symbol, Solved]:
    """Return each field's solution, in the order in which they are found, and prove them."""
    solved: dict[Symbol, Solved] = {}
    while len(solved) < len(rates):
        known = {x: found.value for x, found in solved.items()}
        pending = {x: rate.xreplace(known) for x, rate in rates.items() if x not in known}
        block = min((coupled_to([x], pending) for x in pending), key=len)
        if len(block) == 1:
            solved[block[0]] = _one_field(block[0], pending[block[0]], births[block[0]], signs)
        else:
            solved |= _by_modes({x: pending[x] for x in block}, births, signs)
    values = {x: found.value for x, found in solved.items()}
    for x, value in values.items():
        residuals = (
            value.diff(T) - rates[x].xreplace(values),
            at_end(value, T, S, signs) - births[x],
        )
        if not all(map(vanishes, residuals)):
            raise NoClosedForm("the candidate for a solution could not be proved")
    return solved


def coupled_to(fields: list[Symbol], rates: Mapping[Symbol, Expr]) -> list[Symbol]:
    """Return some fields and all those on which their rates depend."""
    wider = [x for x in rates if x in fields or any(rates[y].has(x) for y in fields)]
    return wider if len(wider) == len(fields) else coupled_to(wider, rates)


def integrating_factor(slope: Expr) -> Expr:
    """Return a solution of ∂G/∂t = slope · G."""
    terms = terms_of(antiderivative(slope, T), [T])
    powers = (
        x.args[0] ** power if isinstance(x, sympy.log) else sympy.exp(power * x)
        for x, power in terms.items()
    )
    return product_of(powers_of(Mul(*powers)))


def linear_parts(rate: Expr, x: Expr) -> tuple[Expr, Expr] | None:
    """Return a and b of a rate a·x + b, or None if it has another form."""
    for form in (rate, factored(rate)) if not rate.is_polynomial(x) else (rate,):
        if form.is_polynomial(x) and not (slope := form.diff(x)).has(x):
            return slope, form.xreplace({x: sympy.S.Zero})
    return None


def _linear(slope: Expr, source: Expr, birth: Expr, signs: Signs) -> Solved:
    growth = integrating_factor(slope)
    primitive = tidy(antiderivative(source / growth, T), [T])
    at_birth = at_end(growth, T, S, signs)
    if at_birth == 0:
        raise NoClosedForm("one of its integrals diverges")
    factor = growth / at_birth
    gained = Add.make_args(primitive) + Add.make_args(-at_end(primitive, T, S, signs))
    value = tidy(birth * factor + Add(*(growth * term for term in gained)), _TIMES)
    return Solved(value, product_of(powers_of(factor)))


def _one_field(x: Symbol, rate: Expr, birth: Expr, signs: Signs) -> Solved:
    if parts := linear_parts(rate, x):
        return _linear(*parts, birth, signs)
    if rate.xreplace({x: birth}) == 0:
        return Solved(birth)
    for shape in _shapes(rate, x):
        try:
            y = antiderivative(1 / shape, x).as_independent(x, as_Add=False)[1]
        except NoClosedForm:
            continue
        change = tidy(y.diff(x) * rate, [x])
        change = change if (compact := simple(y.diff(x) * rate)).has(x) else compact
        slope = tidy(change.diff(x) / y.diff(x), [x])
        if slope.has(x) or (source := tidy(change - slope * y, [x])).has(x):
            continue
        found = _linear(slope, source, at_end(y, x, birth, signs), signs)
        if (value := _inverse(y, x, found.value)) is not None:
            return replace(found, value=value, factor=None, linear_in=y)
    raise NoClosedForm(f"no function of {x} that can be inverted obeys a linear equation")


def _shapes(rate: Expr, x: Symbol) -> list[Expr]:
    """Return functions g for which ∫dx/g may obey a linear equation."""
    whole = factored(rate).as_independent(x, as_Add=False)[1]
    terms = [term.as_independent(x, as_Add=False)[1] for term in Add.make_args(rate)]
    lines = [base**2 for base in powers_of(whole) if base.has(x) and linear_parts(base, x)]
    shapes = dict.fromkeys([*terms_of(rate, [x]), *terms, *lines, whole])
    return [shape for shape in shapes if shape.has(x) and not shape.has(T)]


def _inverse(function: Expr, x: Symbol, value: Expr) -> Expr | None:
    """Return the x at which a function has a value, if x stands in it once."""
    if function == x:
        return value
    inner = [argument for argument in function.args if argument.has(x)]
    if len(inner) != 1:
        return None
    (part,) = inner
    if function.is_Add or function.is_Mul:
        return _inverse(
            part, x, value - (function - part) if function.is_Add else value * part / function
        )
    if function.is_Pow and part == function.base:
        return _inverse(part, x, value ** simple(1 / function.exp))
    undo = {sympy.exp: sympy.log, sympy.log: sympy.exp}.get(function.func)
    return None if undo is None else _inverse(part, x, undo(value))


def _by_modes(
    rates: dict[Symbol, Expr], births: Mapping[Symbol, Expr], signs: Signs
) -> dict[Symbol, Solved]:
    """Solve ∂x/∂t = h(t)·A x + b for a constant matrix A, by the projectors on its modes."""
    fields, names = list(rates), ", ".join(map(str, rates))
    jacobian = Matrix(list(rates.values())).jacobian(fields).applyfunc(simple)
    if jacobian.has(*fields):
        raise NoClosedForm(f"the coupled equations of {names} are not linear")
    clock = next(x for x in jacobian if x != 0).as_independent(*_TIMES, as_Add=False)[1]
    matrix = (jacobian / clock).applyfunc(simple)
    if matrix.has(*_TIMES):
        raise NoClosedForm(f"the couplings of {names} depend on the time in different ways")
    modes = _eigenvalues(matrix, signs)
    source = Matrix([rate.xreplace(dict.fromkeys(fields, sympy.S.Zero)) for rate in rates.values()])
    values = sympy.zeros(len(fields), 1)
    for mode in modes:
        projector = sympy.eye(len(fields))
        for other in (x for x in modes if x != mode):
            projector *= (matrix - other * sympy.eye(len(fields))) / simple(mode - other)
        starts, sources = projector * Matrix([births[x] for x in fields]), projector * source
        parts = zip(sources, starts, strict=True)
        values += Matrix([_linear(mode * clock, b, x, signs).value for b, x in parts])
    return {
        x: Solved(tidy(value, _TIMES), modes=tuple(mode * clock for mode in modes))
        for x, value in zip(fields, values, strict=True)
    }


def _eigenvalues(matrix: Matrix, signs: Signs) -> list[Expr]:
    z = sympy.Dummy()
    modes = []
    for base, power in powers_of(factored((z * sympy.eye(matrix.rows) - matrix).det())).items():
        if not base.has(z):
            continue
        a, *others = coefficients = sympy.Poly(base, z).all_coeffs()
        if power != 1 or len(coefficients) > 3:
            raise NoClosedForm("the modes of its matrix repeat, or need the roots of a cubic")
        if len(others) == 1:
            modes.append(simple(-others[0] / a))
            continue
        middle = simple(-others[0] / (2 * a))
        square = simple(middle**2 - others[1] / a)
        signs.require(square, "its fields oscillate")
        modes += [middle + sympy.sqrt(square), middle - sympy.sqrt(square)]
    return modes
