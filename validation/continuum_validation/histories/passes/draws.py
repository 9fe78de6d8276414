"""The chance that draws by weight, without repeats, give a set of sites in any order.

With R the weight of the other sites, it is ∫₀^∞ e^−y Π (1 − exp(−y w/R)) dy over the set's weights.
"""

import math

import numpy as np

from continuum.support.arguments import Floats, Integers
from continuum.support.compiled import compiled, inlined

_SERIES = 1e-3  # the first correction, up to which two of them give nine digits
MOST_LISTED = 8


@inlined
def _by_subsets(weights: Floats, first: int, count: int, rest: float, chances: Floats) -> float:
    """Sum over the orders. `chances` of a subset is that of drawing it when it alone is left."""
    chances[0] = 1.0
    for subset in range(1, 1 << count):
        ways, left = 0.0, rest
        for index in range(count):
            if subset >> index & 1:
                ways += weights[first + index] * chances[subset ^ 1 << index]
                left += weights[first + index]
        chances[subset] = ways / left
    return math.log(chances[(1 << count) - 1])


@inlined
def _by_quadrature(weights: Floats, first: int, count: int, rest: float) -> float:
    """Take the trapezoid rule in ln y, from above the peak down to where nothing is left."""
    step, y = 0.7 / math.sqrt(count + 8), count + 12 * math.sqrt(count) + 30
    peak, total, value = -math.inf, 0.0, 0.0
    while value > peak - 25:
        value = math.log(y) - y
        for index in range(first, first + count):
            value += math.log(-math.expm1(-y * weights[index] / rest))
        if value > peak:
            total, peak = total * math.exp(peak - value), value
        total += math.exp(value - peak)
        y *= math.exp(-step)
    return peak + math.log(total * step)


@compiled
def log_set_chances(weights: Floats, starts: Integers, totals: Floats, logs: Floats) -> None:
    """Fill in ln of the chance of each set, whose weights run from its start to the next."""
    chances = np.empty(1 << MOST_LISTED)
    for event in range(totals.size):
        first, count = starts[event], starts[event + 1] - starts[event]
        drawn, least = 0.0, math.inf
        for index in range(first, first + count):
            drawn, least = drawn + weights[index], min(least, weights[index])
        rest = totals[event] - drawn
        if not least > 0 or rest <= 0:
            logs[event] = 0.0 if least > 0 else -math.inf
            continue
        middle = rest + drawn / 2
        squares, fourths, product, logged = 0.0, 0.0, rest / middle, 0.0
        for index in range(count):
            share = weights[first + index] / middle
            squares, fourths = squares + share**2 / 4, fourths + share**4 / 16
            product *= (index + 1) * share
            if product < 1e-100:
                product, logged = 1.0, logged + math.log(product)
        correction = squares * (count + 1) * (count + 2) / 6
        if correction < _SERIES:
            second = (squares / 12 - fourths / squares / 30) * (count + 3) * (count + 4)
            series = correction * (1 + second) if correction > 0 else 0.0
            logs[event] = logged + math.log(product * (1 + series))
        elif count <= MOST_LISTED:
            logs[event] = _by_subsets(weights, first, count, rest, chances)
        else:
            logs[event] = _by_quadrature(weights, first, count, rest)


@compiled
def log_triad_chances(
    weights: Floats,
    starts: Integers,
    totals: Floats,
    degrees: Floats,
    neighbours: Integers,
    triads: float,
    logs: Floats,
) -> None:
    """The same, where a later draw takes a free neighbour of the last site that came by weight.

    It does so with the chance `triads`, if there is one. Bit j of `neighbours` says whether a site
    is linked to the j-th of its set.
    """
    chances = np.empty((1 << MOST_LISTED, MOST_LISTED))  # by the sites taken, and that last site
    for event in range(totals.size):
        first, count = starts[event], starts[event + 1] - starts[event]
        everyone, total = (1 << count) - 1, 0.0
        for taken in range(everyone + 1):
            for last in range(count):
                alone = taken == 1 << last
                chances[taken, last] = weights[first + last] / totals[event] if alone else 0.0
        for taken in range(1, everyone):
            left = totals[event]
            for index in range(count):
                left -= weights[first + index] * (taken >> index & 1)
            for last in range(count):
                near, free = neighbours[first + last], degrees[first + last]
                for index in range(count):
                    free -= (near & taken) >> index & 1
                chance, closing = chances[taken, last], triads * (free > 0)
                for index in range(count if chance else 0):
                    if not taken >> index & 1:
                        more, weight = taken | 1 << index, weights[first + index]
                        chances[more, index] += chance * (1 - closing) * weight / max(left, weight)
                        if near >> index & 1:
                            chances[more, last] += chance * closing / free
        for last in range(count):
            total += chances[everyone, last]
        logs[event] = math.log(total) if total > 0 else -math.inf
