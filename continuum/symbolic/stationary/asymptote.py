"""The form of P(k) at large degrees, from the WKB solution of the stationary master equation.

With the gain g(k), the loss l(k) and the renewal ν, and up to a constant factor,

    P(k) = (g² D)^(−1/4) exp ∫ ln[2g/(ν + g + l + √D)] dk,
    D = (ν + g − l)² + 4νl + 2(g′l − gl′).

That one formula holds every kind of tail. The integrand is expanded, and the terms that fall no
faster than 1/k are kept. With a fitness the fittest sites make the tail, and Laplace's method tells
how many of them count.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product, takewhile

import numpy as np
import sympy
from sympy import Basic, Expr, S, Symbol

from continuum.model import FITNESS, K
from continuum.symbolic.algebra import factored
from continuum.symbolic.budget import TooLong, within
from continuum.symbolic.growth import CONSTANT, growth
from continuum.symbolic.parameters.points import Points, among, scatter, unknowns, values
from continuum.symbolic.parameters.radicals import by_radicals, cleared, compact
from continuum.symbolic.parameters.ranges import as_ranges
from continuum.symbolic.parameters.signs import pruned
from continuum.symbolic.stationary.averages import crowding, summits
from continuum.symbolic.stationary.births import birth_support
from continuum.symbolic.stationary.gain import Gain
from continuum.symbolic.stationary.limit import LongTime
from continuum.symbolic.stationary.regimes import CUT_OFF, POWER_LAW, TAILS
from continuum.symbolic.stationary.series import LOG_K, Expansion, NoSeries, Series
from continuum.symbolic.stationary.site import SiteRates
from continuum.symbolic.stationary.tails import heaviest, of_births

Case = tuple[Expr, Basic]
Member = Callable[[Mapping[str, Expr]], Iterable[Case]]

_MAX_CASES, _SECONDS, _MAX_OVERRUNS = 2, 1.5, 2
_TRIED, _FEW_TERMS = 6, (2, 3)


def asymptotes(rates: SiteRates, limit: LongTime, valid: Basic, member: Member) -> tuple[Case, ...]:
    """Return P(k) at large k up to a constant factor, for each range of the `valid` parameters.

    `member` gives the forms at a single value of a parameter, where more roots may be known.
    """
    births = heaviest([of_births(birth) for birth in rates.births], []).conditions
    if births.get(POWER_LAW) == S.true:
        return _with_heavy_births(rates, limit)
    if rates.by_link or rates.stuck:
        return ()
    # A law of the degree at birth must be of a lighter kind than the tail.
    unbounded = any(birth_support(birth)[1].is_infinite for birth in rates.births)
    if not rates.gains:
        return () if unbounded else ((S.Zero, S.true),)
    served = [*takewhile(lambda x: not unbounded or births.get(x) != S.true, TAILS)]
    domain = sympy.And.make_args(valid)
    found: dict[Expr, Basic] = {}

    def add(part: Basic, cases: Iterable[Case]) -> None:
        for form, assumed in cases:
            form = pruned(form, [*domain, *sympy.And.make_args(part)])
            when = found.get(form, S.false) | (part & pruned(assumed, domain))
            found[form] = as_ranges(when, domain)

    regimes = [x for x in limit.regimes or [(str(limit.tail), S.true)] if x[0] in served]
    parts = [
        (tail, part)
        for tail, regime in regimes
        for part in sympy.Or.make_args(sympy.to_dnf(regime))
    ]
    overruns = 0
    for tail, part in parts:
        try:
            fixed = within(_SECONDS, partial(_equalities, part, rates))
            own = {x.name: y for x, y in fixed if x.name in rates.model.parameters}
            known = rates.unknown and own and all(value.is_Rational for value in own.values())
            # A member may compile its solver, which must not count as work, nor be cut short.
            cases = member(own) if known else _cases(rates, limit, tail, part & valid)
            within(_SECONDS, partial(add, part, cases))
        except TooLong:  # many free parameters can make a form too long to be of use
            if (overruns := overruns + 1) == _MAX_OVERRUNS:
                break
    return tuple(case for case in found.items() if case[1] != S.false)


def _with_heavy_births(rates: SiteRates, limit: LongTime) -> tuple[Case, ...]:
    """Return the power law of linear rates if the degree at birth has one too."""
    if rates.unknown or rates.model.parameters or limit.gamma is None:
        return ()
    born = min(y for birth in rates.births if (y := of_births(birth).gamma) is not None)
    resonant = limit.beta > 0 and born == 1 + rates.renewal / limit.beta
    return ((K**-limit.gamma * (sympy.log(K) if resonant else 1), S.true),)


def _cases(rates: SiteRates, limit: LongTime, tail: str, regime: Basic) -> Iterator[Case]:
    """Yield the forms within one regime, each with what it assumes beyond that."""
    constants = {Symbol(name): root for name, root in limit.constants.items()}
    fixed = _equalities(regime, rates)
    # An added fitness of a light tail changes only the factor in front of a power law.
    gains = [x for x in rates.gains if not (tail == POWER_LAW and _only_adds(x))]
    gain = sympy.Add(*(x.parts.degree * x.parts.fitness / x.constant for x in gains))
    loss = rates.loss * K + rates.flat_loss / (1 - rates.symbol("P_0"))
    # Exact cancellations must be seen, and long roots are best put in last.
    early = {x: root for x, root in constants.items() if root.is_Rational or fixed}
    gain, loss, renewal, rest = (
        x.xreplace(early).subs(fixed) for x in (gain, loss, rates.renewal, regime)
    )
    late = {x: root.subs(fixed) for x, root in constants.items() if x not in early}
    symbols = sympy.Tuple(gain, loss, renewal, *late.values()).free_symbols - {K, FITNESS, *late}
    symbols |= set(map(Symbol, rates.model.parameters)) - set(dict(fixed))
    free = symbols - set(map(Symbol, rates.model.parameters))
    if unknowns(rest, rest.free_symbols) or rates.symbol("overflow") in regime.free_symbols:
        return
    inside = sympy.And(rest, *(x > 0 for x in free), *(x < 1 for x in free & {rates.symbol("P_0")}))
    points, edges = (
        {**found, **{x: values(root, found) for x, root in late.items()}}
        for found in (scatter(inside, symbols | {LOG_K}, ties) for ties in (False, True))
    )

    def everywhere(condition: Basic) -> bool:
        condition = condition.subs(fixed)
        return not unknowns(condition, points) and bool(values(condition, points).all())

    if not points[LOG_K].size or not all(np.isfinite(points[x]).any() for x in late):
        return
    if not all(everywhere(~x.acts | x.spread.bounded) for x in gains):
        # The rarest fitnesses make the tail. It is a pure power if theirs is one.
        if limit.gamma and tail == POWER_LAW and all(x.spread.logs == 0 for x in gains):
            yield K ** -limit.gamma.subs(fixed), S.true
        return
    young = not all(everywhere(x.acts_on_old_sites & x.lasts) for x in rates.gains)
    if young or (rates.ages and loss != 0 and tail != POWER_LAW):
        return  # the sites of large degree need not be old
    covered = S.false
    left: Points = points
    for _ in range(_MAX_CASES):
        if (case := _shortest(gain, loss, renewal, rates, left)) is None:
            break
        needed = sympy.And(*(_essence(x, edges) for x in case[1] if not values(x, edges).all()))
        if case[0] != S.NegativeInfinity or tail == CUT_OFF:  # or else the full sites gain on
            yield _written(case[0], late), needed.xreplace(late)
        covered |= needed.xreplace(late)
        if not (left := among(left, ~values(needed, left)))[LOG_K].size:
            return
    if not gain.has(FITNESS) and (form := _unexpanded(gain, loss, renewal, rates, left)):
        yield form.xreplace(late), ~covered


def _essence(relation: Basic, points: Points) -> Basic:
    """Return a relation without the factors that are positive at all the points."""
    parts = sympy.Mul.make_args(factored(relation.lhs - relation.rhs))
    return relation.func(sympy.Mul(*(x for x in parts if not (values(x, points) > 0).all())), 0)


def _only_adds(gain: Gain) -> bool:
    return gain.weight.has(FITNESS) and not gain.weight.has(K) and gain.spread.power == 0


def _equalities(regime: Basic, rates: SiteRates) -> list[tuple[Symbol, Expr]]:
    """Return the values that the equalities of a regime give to some of its symbols."""
    fixed: list[tuple[Symbol, Expr]] = []
    for part in sympy.And.make_args(regime):
        gap = (part.lhs - part.rhs).subs(fixed) if isinstance(part, sympy.Eq) else S.Zero
        # An unknown constant goes first, since its value is news.
        for x in sorted(gap.free_symbols, key=lambda x: (x.name in rates.model.parameters, x.name)):
            if len(lines := cleared(gap, x)) == 1 and lines[0].degree() == 1:
                fixed.append((x, by_radicals(lines[0])[0]))
                break
    return fixed


def _shortest(
    gain: Expr, loss: Expr, renewal: Expr, rates: SiteRates, points: Points
) -> tuple[Expr, set[Basic]] | None:
    """Return the form at one point, with its assumptions; a short one if the powers are free."""
    free = any(x.exp.free_symbols and x.base.has(K) for x in gain.atoms(sympy.Pow))
    tried = range(min(_TRIED if free else 1, len(points[LOG_K])))
    for order, index, depth in product(_FEW_TERMS if free else [Expansion.order], tried, (1, 2)):
        point = {symbol: float(column[index]) for symbol, column in points.items()}
        with suppress(NoSeries):
            expansion = Expansion(point, depth, order)
            logarithm = _logarithm(gain, loss, renewal, rates, expansion)
            if S.false not in expansion.assumed:
                return logarithm, expansion.assumed - {S.true}
    return None


def _wkb(gain: Expr, loss: Expr, renewal: Expr) -> tuple[Expr, Expr]:
    """Return the factor in front, and the ratio P(k+1)/P(k) without it."""
    if loss == 0:
        return 1 / sympy.sqrt(gain * (renewal + gain)), 1 / (1 + renewal / gain)
    twist = gain.diff(K) * loss - gain * loss.diff(K)
    discriminant = (renewal + gain - loss) ** 2 + 4 * renewal * loss + 2 * twist
    ratio = 2 * gain / (renewal + gain + loss + sympy.sqrt(discriminant))
    return (gain**2 * discriminant) ** -sympy.Rational(1, 4), ratio


def _logarithm(
    gain: Expr, loss: Expr, renewal: Expr, rates: SiteRates, expansion: Expansion
) -> Expr:
    """Return ln P(k), in k and `LOG_K`."""
    law = rates.model.fitness
    expansion.point = {**expansion.point, FITNESS: float(law.distribution.median()) if law else 0}
    if (gain := expansion.at_large_k(gain)) == 0:
        return S.NegativeInfinity
    if any(x.has(FITNESS) for x in expansion.assumed):
        raise NoSeries
    place, theta = _fittest(gain, rates, expansion)
    expansion.point = {**expansion.point, FITNESS: expansion.number(place)}
    front, ratio = _wkb(gain, loss, renewal)
    power, scale = expansion.leading(expansion.series(front))
    terms = {S.Zero: power * LOG_K + _log_of_growing(scale)}
    for exponent, coefficient in _lasting(expansion.series(sympy.log(ratio)), expansion).items():
        terms[exponent + 1] = terms.get(exponent + 1, 0) + _integral(
            exponent, coefficient, expansion
        )
    logarithm = sympy.Add(*(x * K**exponent for exponent, x in terms.items()))
    # The sites that count lie within 1/(∂ ln P/∂η) of the top.
    varying = {p: x.diff(FITNESS) for p, x in terms.items() if x.has(FITNESS)}
    if theta != 0 and varying:
        power, scale = expansion.leading(varying)
        logarithm -= theta * (power * LOG_K + _log_of_growing(scale))
    expansion.assumed = {x.xreplace({FITNESS: place}) for x in expansion.assumed}
    return logarithm.xreplace({FITNESS: place})


def _fittest(gain: Expr, rates: SiteRates, expansion: Expansion) -> tuple[Expr, Expr]:
    """Return the fitness at which a hub gains fastest, and how the sites crowd towards it."""
    law = rates.model.fitness
    if law is None or not gain.has(FITNESS):
        return S.Zero, S.Zero
    series = {p: x for p, x in expansion.series(gain).items() if x.has(FITNESS)}
    rate = expansion.leading(series)[1].xreplace({LOG_K: S.One})
    if not (tops := summits(rate, law)):
        raise NoSeries
    place = max(tops, key=lambda place: expansion.number(tops[place]))
    expansion.assumed |= {factored(tops[place] - top) >= 0 for top in tops.values()}
    if (theta := crowding(rate, law, place)) is None:
        raise NoSeries
    if theta != 0:
        expansion.sign(factored(rate.diff(FITNESS)).as_independent(FITNESS, as_Add=False)[0])
    return place, theta


def _lasting(series: Series, expansion: Expansion) -> Series:
    """Return the terms whose integrals do not vanish."""
    kept = {power: x for power, x in series.items() if expansion.sign(power + 1) >= 0}
    if any(x is S.NaN for x in kept.values()):
        raise NoSeries
    return {power: y for power, x in kept.items() if (y := factored(x)) != 0}


def _integral(power: Expr, coefficient: Expr, expansion: Expansion) -> Expr:
    """Return ∫ coefficient · k^power dk over k^(power+1), where the coefficient holds ln k."""
    if not coefficient.has(LOG_K):
        return coefficient * LOG_K if power == -1 else factored(coefficient / (power + 1))
    if power == -1:  # this is an integral over ln k, of which again the lasting terms count
        in_logs = replace(expansion, depth=3).series(coefficient.xreplace({LOG_K: K}))
        terms = _lasting(in_logs, expansion).items()
        if any(x.has(LOG_K) for _, x in terms):
            raise NoSeries
        return sympy.Add(
            *(x * (sympy.log(LOG_K) if n == -1 else LOG_K ** (n + 1) / (n + 1)) for n, x in terms)
        )
    if not coefficient.is_polynomial(LOG_K):
        raise NoSeries
    by_parts = range(sympy.degree(coefficient, LOG_K) + 1)
    total = sympy.Add(*(-coefficient.diff(LOG_K, n) / (-power - 1) ** (n + 1) for n in by_parts))
    return sympy.collect(sympy.expand_mul(total), LOG_K, factored)


def _log_of_growing(scale: Expr) -> Expr:
    """Return the logarithm of a function of ln k, without the part that tends to a constant."""
    order = growth(scale, LOG_K)
    return order.power * sympy.log(LOG_K) + order.logs * sympy.log(sympy.log(LOG_K))


def _written(logarithm: Expr, constants: dict[Symbol, Expr]) -> Expr:
    """Return the exponential as powers of k and of ln k, a ratio to the k, and the rest."""
    if logarithm == S.NegativeInfinity:
        return S.Zero
    bases = {LOG_K: K, sympy.log(LOG_K): sympy.log(K)}
    powers, rest, form = dict.fromkeys(bases, S.Zero), S.Zero, S.One
    terms = (x * outer for outer, inner in _by_power(logarithm) for x in sympy.Add.make_args(inner))
    for term in terms:
        scale, variable = term.as_independent(K, LOG_K, as_Add=False)
        if variable in bases:
            powers[variable] += scale
        elif variable == K and isinstance((parts := scale.as_coeff_Mul())[1], sympy.log):
            form *= compact(parts[1].args[0].xreplace(constants) ** parts[0]) ** K
        elif variable != 1:
            rest += scale.xreplace(constants) * variable
    form *= sympy.Mul(*(bases[x] ** compact(n.xreplace(constants)) for x, n in powers.items()))
    return form * sympy.exp(rest.xreplace({LOG_K: sympy.log(K)}))


def _by_power(logarithm: Expr) -> Iterator[Sequence[Expr]]:
    for term in sympy.Add.make_args(logarithm):
        inner, outer = term.as_independent(K, as_Add=False)
        yield outer, sympy.expand_mul(inner, deep=False) if inner.has(LOG_K) else inner


def _unexpanded(
    gain: Expr, loss: Expr, renewal: Expr, rates: SiteRates, points: Points
) -> Expr | None:
    """Return the form with its integral, for the series that have too many terms or none."""
    point = {symbol: float(column[0]) for symbol, column in points.items()}
    try:
        gain = (expansion := Expansion(point, 2)).at_large_k(gain)
    except NoSeries:
        return None
    if gain == 0 or not all(values(x, points).all() for x in expansion.assumed):
        return None
    (front, ratio), j = _wkb(gain, loss, renewal), rates.symbol("j")
    first = growth(gain, K)
    if loss == 0 and not first.power.is_infinite and values(first.given, points).all():
        leading = K**first.power * sympy.log(K) ** first.logs
        grows = values(first.exceeds(CONSTANT), points)
        front = 1 / leading if grows.all() else front if grows.any() else leading**-S.Half
        front = sympy.powdenest(front, force=True)
    start = sympy.Max(1, *(birth.degree for birth in rates.births))
    return front * sympy.exp(-sympy.Integral(sympy.log(1 / ratio).xreplace({K: j}), (j, start, K)))
