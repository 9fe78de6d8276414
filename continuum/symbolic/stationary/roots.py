"""The roots of the self-consistency equations in closed form, and what follows from them.

The share of its ends that a gain delivers falls from the least constant at which no hub outgrows
the network. So the root that counts is the largest, and the constant lies below a value just if
the share there is below 1. That turns a condition on the constant into one on the parameters.

The equation is a polynomial, solved up to the third degree, for weights that are linear beyond a
few changed degrees, or linear with a few values of the fitness. A fitness with a polynomial density
leaves one logarithm, which Lambert's W undoes if it is uniform from 0.
Any other leaves an integral.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import sympy
from sympy import Basic, Expr, S, Symbol
from sympy.core.relational import Relational

from continuum.model import FITNESS, K
from continuum.symbolic.algebra import factored, is_zero
from continuum.symbolic.budget import TooLong, within
from continuum.symbolic.parameters.points import Points, among, scatter, unknowns, values
from continuum.symbolic.parameters.radicals import (
    by_lambert,
    by_radicals,
    by_scan,
    cleared,
    compact,
)
from continuum.symbolic.parameters.ranges import as_ranges, is_solvable
from continuum.symbolic.parameters.signs import pruned, sign_of
from continuum.symbolic.stationary.averages import crowding, summits
from continuum.symbolic.stationary.balance import delivered, no_negative_weight
from continuum.symbolic.stationary.gain import Gain
from continuum.symbolic.stationary.limit import LongTime, of_the_fittest
from continuum.symbolic.stationary.regimes import CONDENSATE, POWER_LAW
from continuum.symbolic.stationary.site import SiteRates

_AGREEMENT, _SECONDS = 1e-7, 3


def solved(rates: SiteRates, limit: LongTime) -> LongTime:
    """Return the limit with each constant that has a closed form in the place of its symbol.

    >>> from continuum import Grow, Model
    >>> from continuum.numeric.stationary import long_time
    >>> from continuum.symbolic.stationary.site import site_rates
    >>> model = Model(Grow(1, "k + (a - 1)*max(2 - k, 0)"))
    >>> solved(site_rates(model), long_time(model)).gamma
    (sqrt(8*a + 1) + 3)/2
    """
    if not rates.unknown or rates.stuck:
        return limit
    try:
        return within(_SECONDS, lambda: _solved(rates, limit))
    except TooLong:
        return limit


def _solved(rates: SiteRates, limit: LongTime) -> LongTime:
    domain = _domain(rates, limit)
    signs = no_negative_weight(rates, domain) if rates.model.parameters else []
    domain, limit = [*domain, *signs], replace(limit, given=(*limit.given, *signs))
    roots: dict[Expr, Expr] = {}
    # The constant of a weight without the degree depends on no other, so it comes first.
    for gain in sorted({x.whole: x for x in rates.unknown}.values(), key=lambda x: x.whole.has(K)):
        share = delivered(gain, rates, domain) if gain.constant.is_Symbol else None
        if share is None:
            continue
        share = share.xreplace(roots)
        limit = replace(limit, equations=(*limit.equations, *_summed(share, gain, limit)))
        if share.free_symbols - set(map(Symbol, rates.model.parameters)) != {gain.constant}:
            continue
        plain, thresholds = _without_constant(limit, gain, rates, share, domain)
        general = _rewritten(limit, plain, rates, domain) if plain else limit
        if (
            root := _root(share, gain.constant, general, rates.model.parameters, domain)
        ) is not None:
            roots[gain.constant] = pruned(root, domain)
            exact = {x: x.xreplace(roots) for x in plain if is_solvable(x.xreplace(roots))}
            general = _rewritten(limit, plain | exact, rates, domain) if exact else general
        limit = replace(general, equations=(*limit.equations, *thresholds))
    return _with_roots(limit, rates, roots, domain)


def share_where(gap: Expr, rates: SiteRates, limit: LongTime) -> Expr | None:
    """Return the share that the one unknown gain delivers if its constant makes `gap` vanish."""
    constants = {gain.constant for gain in rates.unknown}
    if len(constants) != 1 or not (constant := constants.pop()).is_Symbol:
        return None
    domain = _domain(rates, limit)
    lines = cleared(pruned(gap, domain), constant)
    if len(lines) != 1 or lines[0].degree() != 1:
        return None
    return delivered(rates.unknown[0], rates, domain, by_radicals(lines[0])[0])


def _domain(rates: SiteRates, limit: LongTime) -> list[Basic]:
    """Return what holds of the parameters. A fixed number of links is whole."""
    whole = [x.degree >= 1 for x in rates.births if not x.law and (x.degree > 0) in limit.given]
    return [*rates.model.constraints, *limit.given, *whole]


def _summed(share: Expr, gain: Gain, limit: LongTime) -> Iterator[tuple[str, Basic]]:
    shown = [x.lhs for name, x in limit.equations if name == "self-consistency"]
    plain = [x for x in shown if not x.has(sympy.Sum, sympy.Integral)]
    if share not in shown and not any(is_zero(x - share) for x in plain):
        yield "summed self-consistency", sympy.Eq(_upright(share, gain.constant), 1, evaluate=False)
    parts = cleared(share - 1, gain.constant)
    if parts and (polynomial := sympy.prod(parts)).degree() > 1:
        terms = (factored(x) * gain.constant**n for (n,), x in polynomial.terms())
        yield "polynomial", sympy.Eq(sympy.Add(*terms), 0, evaluate=False)


def _root(
    share: Expr, constant: Symbol, limit: LongTime, parameters: Sequence[str], domain: list[Basic]
) -> Expr | None:
    """Return the largest root, if one formula gives it wherever the model is possible."""
    parts = cleared(share - 1, constant)
    found = [x for part in parts for x in by_radicals(part)] or by_lambert(share, constant)
    if constant.name in limit.constants:
        number = float(limit.constants[constant.name])
        return next((x for x in found if np.isclose(values(x, {}), number, _AGREEMENT, 0)), None)
    # Where sites fill up or condense, the finite degrees do not take all the ends.
    overflows = any(unknowns(x, [constant, *map(Symbol, parameters)]) for _, x in limit.regimes)
    if overflows or (not parts and CONDENSATE in (limit.tail, *dict(limit.regimes))):
        return None
    points = scatter(sympy.And(*domain), map(Symbol, parameters), ties=False)
    return next((x for x in found if _is_largest_root(x, share, constant, points)), None)


def _is_largest_root(root: Expr, share: Expr, constant: Symbol, points: Points) -> bool:
    """Whether the share passes 1 at a root, and stays below 1 above it."""
    order = np.argsort(np.max([np.maximum(abs(x), 0.1 / abs(x)) for x in points.values()], axis=0))
    points, size = among(points, order), len(order)
    factors = 1 + np.r_[-1e-6, np.geomspace(1e-6, 100, 40)][:, None]
    roots = values(root, points)
    shares = values(share, {**points, constant: roots * factors})
    below = (shares > 0) & (shares < 1)
    passes = ~below[0] & below[1:].all(axis=0)
    # At extreme parameters the root is all but a pole, and rounding decides.
    return bool(passes[: size // 2].all() and np.isfinite(roots[: 3 * size // 4]).all())


def _without_constant(
    limit: LongTime, gain: Gain, rates: SiteRates, share: Expr, domain: list[Basic]
) -> tuple[dict[Basic, Basic], list[tuple[str, Basic]]]:
    """Return each condition on a constant as one on the parameters, and the thresholds."""
    formulas = [limit.beta, limit.gamma or S.One, *(when for _, when in limit.regimes)]
    relations = {x for formula in formulas for x in formula.atoms(Relational)}
    plain, equations = {}, {}
    for relation in (x for x in relations if x.has(gain.constant)):
        if (found := _by_share(relation, gain, rates, share, domain)) is not None:
            plain[relation], threshold = found
            equations.update(dict.fromkeys(threshold))
    return plain, list(equations)


def _by_share(
    relation: Relational, gain: Gain, rates: SiteRates, share: Expr, domain: list[Basic]
) -> tuple[Basic, list[tuple[str, Basic]]] | None:
    """Return a condition on a constant as one on the parameters, and the threshold if it is one."""
    constant, gap = gain.constant, pruned(relation.lhs - relation.rhs, domain)
    slope = sign_of(gap.diff(constant), [*domain, constant > 0], weak=True)
    parts = cleared(gap, constant)
    if not slope or len(parts) != 1 or parts[0].degree() != 1 or gap.has(sympy.Piecewise):
        return None
    edge = factored(-parts[0].nth(0) / parts[0].nth(1))
    if edge.free_symbols - share.free_symbols or sign_of(1 / edge, domain, weak=True) != 1:
        return None
    # A constant is compared only where its gain is linear, which is the first case of its slope.
    linear = rates.beta_by_fitness.replace(sympy.Piecewise, lambda first, *_: first.expr)
    rate, law = linear.xreplace({constant: edge}), rates.model.fitness
    hubs = pruned(of_the_fittest(linear, rates, None), domain)
    if hubs.free_symbols - share.free_symbols:
        return None
    condenses, finite = is_zero(hubs.xreplace({constant: edge}) - rates.renewal), S.true
    if condenses and law is not None and rate.has(FITNESS):
        tops = summits(rate, law) or {}
        places = [x for x, top in tops.items() if is_zero(pruned(top, domain) - rates.renewal)]
        if len(places) != 1 or (theta := crowding(rate, law, places[0])) is None:
            return None
        finite = as_ranges(theta > 1, domain)
    if finite == S.false:  # the fittest sites take any share, so the constant stays above the edge
        return relation.func(slope, 0), []
    at_edge = delivered(gain, rates, domain, edge)
    assert at_edge is not None
    sides = (at_edge, S.One) if slope > 0 else (S.One, at_edge)
    compared = by_scan(relation.func(*sides, evaluate=False), sympy.And(finite, *domain))
    threshold = [("condensation threshold", sympy.Eq(at_edge, 1, evaluate=False))]
    return (finite & compared) | (
        ~finite & relation.func(slope, 0)
    ), threshold if condenses and at_edge.free_symbols else []


def _with_roots(
    limit: LongTime, rates: SiteRates, roots: dict[Expr, Expr], domain: Sequence[Basic]
) -> LongTime:
    constants = {**limit.constants, **{str(name): root for name, root in roots.items()}}
    limit = replace(limit, constants=constants)
    if rates.model.parameters:
        return _rewritten(limit, roots, rates, domain)
    hubs = of_the_fittest(rates.beta_by_fitness, rates, None).xreplace(roots) if roots else S.NaN

    def exactly(number: Expr | None, formula: Expr) -> Expr | None:
        same = number is not None and number.is_Float and formula.is_number
        return compact(formula) if same and abs(values(formula / number, {}) - 1) < 1e-6 else number

    gamma = exactly(limit.gamma, 1 + rates.renewal / hubs)
    return replace(limit, beta=exactly(limit.beta, hubs), gamma=gamma)


def _rewritten(
    limit: LongTime, changes: dict[Basic, Basic], rates: SiteRates, domain: Sequence[Basic]
) -> LongTime:
    domain = [*domain, *(gain.constant > 0 for gain in rates.unknown)]

    def condition(when: Basic) -> Basic:
        return as_ranges(pruned(when.xreplace(changes), domain), domain)

    def formula(value: Expr) -> Expr:
        if isinstance(value, sympy.Piecewise):
            *first, last = [(formula(x), condition(when)) for x, when in value.args]
            # Where the hubs do not grow, their rate is not positive anyway.
            fades = isinstance(value.args[-1].expr, sympy.Min) and len(value.args) > 1
            if fades and set(value.args[-1].expr.args) == {0, value.args[-2].expr}:
                last = first.pop()[0], S.true
            return sympy.Piecewise(*first, last)
        changed = pruned(value.xreplace(changes), domain)
        return compact(changed) if any(value.has(x) for x in changes if x.is_Symbol) else changed

    regimes = [(tail, x) for tail, when in limit.regimes if (x := condition(when)) != S.false]
    single = len(regimes) == 1
    return replace(
        limit,
        beta=formula(limit.beta),
        gamma=None
        if regimes and POWER_LAW not in dict(regimes)
        else limit.gamma and formula(limit.gamma),
        tail=regimes[0][0] if single else limit.tail,
        regimes=() if single else tuple(regimes),
    )


def _upright(value: Expr, constant: Symbol) -> Expr:
    """Return a formula with C − 1 where it had 1 − C."""

    def turned(product: Expr) -> Expr:
        powers = [part.as_base_exp() for part in product.args]
        signs = [
            -1 if x.is_Add and n.is_Integer and x.diff(constant).could_extract_minus_sign() else 1
            for x, n in powers
        ]
        scale = sympy.Mul(*(sign**n for sign, (_, n) in zip(signs, powers, strict=True)))
        return sympy.Mul(
            scale, *((sign * x) ** n for sign, (x, n) in zip(signs, powers, strict=True))
        )

    return value.replace(lambda node: node.is_Mul, turned)
