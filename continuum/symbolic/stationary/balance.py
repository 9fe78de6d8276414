"""The self-consistency equations with their sums done, for rates that end linear in the degree.

A share S(k) of the sites reaches the degree k. Without losses P(k) = ν S(k)/(ν + g(k)), degree by
degree. From the degree n on, where g = A k + B and the loss is d·k, the mean degree is all that
counts:

    Σ_{k ≥ n} k P(k) = S(n) (ν n + B)/(ν + d − A).
"""

from collections.abc import Sequence

import sympy
from sympy import Basic, Expr, S

from continuum.model import AGE, FITNESS, K
from continuum.symbolic.algebra import at_value, factored
from continuum.symbolic.parameters.ranges import as_ranges
from continuum.symbolic.parameters.signs import pruned, sign_of
from continuum.symbolic.stationary.averages import average, few_atoms
from continuum.symbolic.stationary.fittest import support
from continuum.symbolic.stationary.gain import Gain
from continuum.symbolic.stationary.site import SiteRates

_MAX_CHANGED = 6
_BEYOND = sympy.Dummy("y", nonnegative=True)


def delivered(
    gain: Gain, rates: SiteRates, domain: Sequence[Basic], constant: Expr | None = None
) -> Expr | None:
    """Return the share of its link ends that a gain gives to finite degrees, in the constants.

    It falls as the gain's constant rises, and is 1 at the root. `constant` gives that a value.
    None means no closed form.

    >>> from continuum import Grow, Model
    >>> from continuum.symbolic.stationary.site import site_rates
    >>> rates = site_rates(Model(Grow(1, "min(k, 2)")))
    >>> delivered(rates.gains[0], rates, [])
    (mu + 2)/(mu*(mu + 1))
    """
    mean = gain.whole
    if mean.has(K):
        if rates.ages or rates.flat_loss != 0 or rates.by_link or gain.lasts != S.true:
            return None
        means = [_mean_weight(gain, rates, birth.degree, domain) for birth in rates.births]
        if None in means:
            return None
        mean = sympy.Add(*(birth.share * x for birth, x in zip(rates.births, means, strict=True)))
    if mean.has(AGE):
        return None
    share = (mean / (gain.rate * gain.constant)).xreplace(
        {gain.constant: constant or gain.constant}
    )
    return average(factored(share), rates.model.fitness)


def no_negative_weight(rates: SiteRates, domain: Sequence[Basic]) -> list[Basic]:
    """Return what keeps the weights from being negative, at the first degrees and any fitness."""
    law, fitnesses = rates.model.fitness, [FITNESS]
    if law is not None:
        fitnesses = [value for value, _ in few_atoms(law)] or list(support(law))
    least = rates.least_degree
    weights = {
        factored(at_value(at_value(gain.whole, K, least + step), FITNESS, fitness))
        for gain in rates.unknown
        for step in range(_MAX_CHANGED)
        for fitness in fitnesses
        if not fitness.is_infinite
    }
    signs = []
    for weight in (x for x in weights if not x.has(AGE, sympy.zoo, S.NaN)):
        parts = sympy.Mul.make_args(weight)
        rest = sympy.Mul(
            *(x for x in parts if not x.has(AGE) and sign_of(x, domain, weak=True) != 1)
        )
        if len(rest.free_symbols) == 1 and rest.is_rational_function():
            signs.append(rest >= 0)
    return [x for x in sympy.And.make_args(as_ranges(sympy.And(*signs), domain)) if x != S.true]


def _mean_weight(gain: Gain, rates: SiteRates, born: Expr, domain: Sequence[Basic]) -> Expr | None:
    """Return the mean of a weight over the sites of one fitness that are born at one degree."""
    varies = rates.loses or any(birth.law for birth in rates.births)
    if (found := _lines(rates, S.Zero if varies else born, domain)) is None:
        return None
    changed, lines = found
    if changed and varies:
        return None
    renewal, mean, reached = rates.renewal, S.Zero, S.One
    total = sympy.Add(*(part.weight / part.constant for part in rates.gains))
    for step in range(changed):
        rate, weight = (pruned(at_value(x, K, born + step), domain) for x in (total, gain.whole))
        mean += reached * weight * renewal / (renewal + rate)
        reached *= rate / (renewal + rate)
    line = sympy.Add(*(x / part.constant for x, part in zip(lines, rates.gains, strict=True)))
    slope, offset = line.diff(K), line.xreplace({K: S.Zero})
    degree = (renewal * (born + changed) + offset) / (renewal + rates.loss - slope)
    own = (x for x, part in zip(lines, rates.gains, strict=True) if part.whole == gain.whole)
    return mean + reached * sympy.Add(*own).xreplace({K: degree})


def _lines(rates: SiteRates, least: Expr, domain: Sequence[Basic]) -> tuple[int, list[Expr]] | None:
    """Return how many degrees from the least on are changed, and each weight beyond them."""
    kinked = any(gain.weight.has(sympy.Min, sympy.Max) for gain in rates.gains)
    for changed in range(_MAX_CHANGED + 1 if kinked else 1):
        first = least + changed
        lines = [pruned(x.weight.xreplace({K: first + _BEYOND}), domain) for x in rates.gains]
        kinks = [x for line in lines for x in line.atoms(sympy.Min, sympy.Max) if x.has(_BEYOND)]
        if not kinks and not any(line.diff(_BEYOND).has(_BEYOND) for line in lines):
            return changed, [line.xreplace({_BEYOND: K - first}) for line in lines]
    return None
