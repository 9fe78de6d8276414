"""The long-time rates and the self-consistency equations, written out from the rate terms.

Here x = s/t, a site gains links at the rate g/t and loses them at l/t, ρ is the density of the
fitness, and the living sites are spread over x with the density ν x^(ν−1).
"""

import sympy
from sympy import Basic, Expr, Function, Integral, S, Sum, oo

from continuum.model import AGE, FITNESS, K1, K2, K_IN, K_OUT, K
from continuum.symbolic.algebra import factored
from continuum.symbolic.flows import FAR_END, HAS_LINKS, Birth
from continuum.symbolic.notation import BORN, COHORT, GAIN, LINKS, LOSS, MEAN_DEGREE, PMF
from continuum.symbolic.stationary.averages import written_average
from continuum.symbolic.stationary.closed_forms import product_form
from continuum.symbolic.stationary.gain import Gain
from continuum.symbolic.stationary.joint import JointRates
from continuum.symbolic.stationary.site import SiteRates

Equations = list[tuple[str, Basic]]


def equations(rates: SiteRates) -> Equations:
    """Return the named equations that define the infinite network."""
    gain = sympy.Add(*(_scaled(part, rates) / part.constant for part in _old_gains(rates)))
    variables = [K, *(name for name in (rates.symbol("x"), FITNESS) if gain.has(name))]
    found = [("long-time gain, per unit of ln t", _equal(GAIN(*variables), gain))]
    found = found if _old_gains(rates) else []
    if rates.loses:
        found.append(("long-time loss, per unit of ln t", _equal(LOSS(K), _loss(rates))))
    if rates.renewal != 1:
        removal = _equal(rates.symbol("r_site"), factored(rates.renewal - 1))
        found.append(("removal of the site, per unit of ln t", removal))
    if rates.by_link:
        return found + _pair_equations(rates)
    young = [part for part in rates.gains if part not in _old_gains(rates)]
    if young:
        found += _young_equations(rates, young)
    if rates.linear_in_degree and not young:
        return found + _mean_equations(rates, gain)
    return found + _master_equations(rates, variables, after_youth=bool(young))


def joint_equations(joint: JointRates) -> Equations:
    """Return the named equations that define the joint law of the two degrees."""
    rates, x = joint.sides[K_IN], joint.sides[K_IN].symbol("x")
    ages = any(side.ages for side in joint.sides.values())
    variables = [K_IN, K_OUT, *[x] * ages, *[FITNESS] * (joint.fitness is not None)]
    pmf = (COHORT if ages else PMF)(*variables)
    found, closing, flux = [], [], S.Zero
    for field, side in joint.sides.items():
        gain, loss = (Function(f"{name}{field.name[1:]}") for name in "gl")
        upward = S.Zero
        if _old_gains(side):
            rate = sympy.Add(*(_scaled(part, side) / part.constant for part in _old_gains(side)))
            name = f"long-time gain of {field}, per unit of ln t"
            found.append((name, _equal(gain(*variables), rate.xreplace({K: field}))))
            upward += gain(*variables) * pmf
        if side.loses:
            name = f"long-time loss of {field}, per unit of ln t"
            found.append((name, _equal(loss(field), _loss(side).xreplace({K: field}))))
            upward -= (loss(field) * pmf).xreplace({field: field + 1})
        flux += upward.xreplace({field: field - 1}) - upward
        for weight, wanted in _unknown_weights(side):
            mean = Sum(weight.xreplace({K: field}) * pmf, (K_IN, 0, oo), (K_OUT, 0, oo))
            mean = _over_fitness(_over_births(mean, side) if ages else mean, side)
            closing.append(("self-consistency", _equal(mean, wanted)))
    born = sympy.Add(
        *(
            _born_at(birth, birth.field) * sympy.KroneckerDelta(FAR_END[birth.field], 0)
            for birth in joint.births
        )
    )
    change = -x * sympy.Derivative(pmf, x) if ages else rates.renewal * (pmf - born)
    return [*found, ("master equation", _equal(change, flux)), *closing]


def _equal(left: Expr, right: Expr | int) -> Basic:
    return sympy.Eq(left, right, evaluate=False)


def _old_gains(rates: SiteRates) -> list[Gain]:
    return [gain for gain in rates.gains if gain.acts_on_old_sites != S.false]


def _scaled(gain: Gain, rates: SiteRates) -> Expr:
    """Return a weight with its age factor in the scaling form."""
    if gain.alpha == -oo:
        return gain.weight
    scaled = gain.parts.degree * gain.parts.fitness * (1 - rates.symbol("x")) ** -gain.alpha
    return sympy.Piecewise((scaled, gain.lasts), (0, True))


def _unknown_weights(rates: SiteRates) -> list[tuple[Expr, Expr]]:
    """Return each weight of old sites whose constant is unknown, and what its mean must be."""
    return [
        (sympy.Add(*(_scaled(x, rates) for x in gains)), gains[0].rate * gains[0].constant)
        for gains in rates.sums.values()
        if not gains[0].known and any(gain in _old_gains(rates) for gain in gains)
    ]


def _loss(rates: SiteRates) -> Expr:
    flat = rates.flat_loss * HAS_LINKS / (1 - rates.symbol("P_0"))
    by_link = sympy.Add(
        *(flow.rate * flow.link_weight / _mean_link(flow.link_weight) for flow in rates.by_link)
    )
    neighbours = Sum(by_link.subs(K1, K) * LINKS(K, K2), (K2, 1, oo)) / PMF(K)
    return rates.loss * K + flat + (rates.renewal * neighbours if rates.by_link else 0)


def _mean_link(weight: Expr) -> Expr:
    return Sum(weight * LINKS(K1, K2), (K1, 1, oo), (K2, 1, oo))


def _pair_equations(rates: SiteRates) -> Equations:
    ends = _equal(Sum(LINKS(K, K2), (K2, 1, oo)), K * PMF(K))
    return [
        ("link ends by the degrees at both ends", ends),
        (
            "master equation",
            _equal(rates.renewal * (PMF(K) - born_at_k(rates)), _flux(rates, PMF, [K])),
        ),
    ]


def _over_fitness(value: Expr, rates: SiteRates) -> Expr:
    return written_average(value, rates.model.fitness)


def _over_births(value: Expr, rates: SiteRates) -> Expr:
    x = rates.symbol("x")
    return Integral(rates.renewal * x ** (rates.renewal - 1) * value, (x, 0, 1))


def born_at_k(rates: SiteRates) -> Expr:
    """Return the share of the sites that are born with the degree k."""
    return sympy.Add(*(_born_at(birth, K) for birth in rates.births))


def _born_at(birth: Birth, k: Expr) -> Expr:
    """Return the share of all sites that one kind of birth gives the degree k."""
    return birth.share * (BORN(k) if birth.law else sympy.KroneckerDelta(k, birth.degree))


def _flux(rates: SiteRates, pmf: type[Function], variables: list[Expr]) -> Expr:
    """Return the net rate at which sites arrive at the degree k."""

    def upward(k: Expr) -> Expr:
        lost = LOSS(k + 1) * pmf(k + 1, *variables[1:]) if rates.loses else 0
        return GAIN(k, *variables[1:]) * pmf(k, *variables[1:]) - lost

    return upward(K - 1) - upward(K)


def _mean_equations(rates: SiteRates, gain: Expr) -> Equations:
    """Return the equations of rates that are linear in the degree."""
    if not rates.unknown:
        return []
    x, y, z = map(rates.symbol, "xyz")
    slope, offset = gain.diff(K) - rates.loss, gain.subs(K, 0)
    start = sympy.Add(*(birth.share * birth.degree for birth in rates.births))
    variables = [name for name in (x, FITNESS) if gain.has(name)]
    if rates.ages:

        def growth(birth: Expr) -> Expr:
            outside, inside = (slope.subs(x, z) / z).as_independent(z, as_Add=False)
            return sympy.exp(outside * Integral(inside, (z, x, birth)))

        mean = start * growth(S.One)
        if offset != 0:
            mean += Integral(offset.subs(x, y) * growth(y) / y, (y, x, 1))
    else:
        mean = sympy.together((rates.renewal * start + offset) / (rates.renewal - slope))
    found = [("mean degree", _equal(MEAN_DEGREE(*variables), mean))]
    if rates.ages and len(_unknown_weights(rates)) == 1:
        # With one unknown the sum rule says as much as the mean weight, and is simpler.
        unit = start if offset == 0 and start != 0 else 1
        total = _over_fitness(_over_births(mean / unit, rates), rates)
        return [*found, ("self-consistency", _equal(total, rates.mean_degree / unit))]
    for weight, wanted in _unknown_weights(rates):
        share = weight.subs(K, mean) / wanted
        share = _over_births(share, rates) if rates.ages else share
        found.append(("self-consistency", _equal(_over_fitness(share, rates), 1)))
    return found


def _master_equations(rates: SiteRates, variables: list[Expr], after_youth: bool) -> Equations:
    """Return the equations of rates that need the whole distribution."""
    x = rates.symbol("x")
    if not _old_gains(rates) and not rates.loses:
        return []
    if x in variables or after_youth:
        variables = [K, x, *(name for name in variables if name == FITNESS)]
        pmf = COHORT(*variables)
        flux = _flux(rates, COHORT, variables)
        found = [("master equation", _equal(-x * sympy.Derivative(pmf, x), flux))]
    elif (product := product_form(rates)) is not None:
        pmf = PMF(*variables)
        found = [("degree distribution", _equal(pmf, product))]
    else:
        pmf = PMF(*variables)
        flux = _flux(rates, PMF, variables)
        found = [("master equation", _equal(rates.renewal * (pmf - born_at_k(rates)), flux))]

    def over_sites(value: Expr) -> Expr:
        return _over_fitness(_over_births(value, rates) if pmf.has(x) else value, rates)

    for weight, wanted in _unknown_weights(rates):
        mean = over_sites(Sum(weight * pmf, (K, rates.least_degree, oo)))
        found.append(("self-consistency", _equal(mean, wanted)))
    if rates.flat_loss != 0:
        found.append(("self-consistency", _equal(over_sites(pmf.subs(K, 0)), rates.symbol("P_0"))))
    return found


def _young_equations(rates: SiteRates, young: list[Gain]) -> Equations:
    """Return the equations of the gains that end while a site is young compared with t."""
    variables = [K, AGE, *([FITNESS] if rates.has_fitness else [])]
    cohort = Function("p_young")(*variables)
    young = list({gain.whole: gain for gain in young}.values())

    def share(gain: Gain) -> Expr:
        return gain.whole / Function("W" + gain.constant.name.lstrip("muC"))(sympy.Symbol("t"))

    chance = sympy.Add(*(gain.rate / rates.renewal * share(gain) for gain in young))
    found = [("gain of a young site, per step", _equal(Function("g_young")(*variables), chance))]
    for gain in young:
        total = Sum(share(gain) * cohort, (K, rates.least_degree, oo), (AGE, 1, sympy.Symbol("t")))
        found.append(("self-consistency", _equal(_over_fitness(total, rates), 1)))
    return found
