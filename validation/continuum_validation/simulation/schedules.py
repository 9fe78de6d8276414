"""How many events a step has, which rule makes a single one, and how many links a new site gets."""

import math

from continuum_validation.simulation.state import (
    BERNOULLI,
    COIN,
    EVEN,
    FIXED,
    GEOMETRIC,
    LISTED,
    OWED,
    POISSON,
    Count,
    State,
    called,
    inline,
    poll,
)
from continuum_validation.simulation.stream import below, uniform

COIN_BITS = 62
_ROUNDING = 1e-9  # so that thirds add up to a whole


@inline
def _mean(net: State, count: Count) -> float:
    return count.by_birth[net.born] if count.by_birth.size else count.mean


@inline
def draw_count(net: State, count: Count) -> int:
    """Return the next number of a count."""
    if count.law == FIXED:
        return count.whole
    if count.law != BERNOULLI:
        return _other_count(net, count)
    coins = count.carry if count.carry > 1 else _toss_coins(net, count.numerator)
    count.carry = coins >> 1
    return count.whole + (coins & 1)


@inline
def draw_move(net: State) -> int:
    """Return the index of a move, by its rate."""
    point, chosen = uniform(net), 0
    if net.shares.size:
        for index in range(net.shares.size):  # counting needs no unpredictable branch
            chosen += point >= net.shares[index]
        return chosen
    total = covered = 0.0
    for index in range(len(net.moves)):
        total += _mean(net, net.moves[index].events)
    for index in range(len(net.moves) - 1):
        covered += _mean(net, net.moves[index].events)
        chosen += point * total >= covered
    return chosen


@called
def _toss_coins(net: State, numerator: int) -> int:
    """Return COIN_BITS coins below a leading 1, each set with the chance numerator/2**COIN_BITS.

    Each coin compares a random number with the chance, digit by digit until the two differ. All
    coins do so at once, which takes about eight random words.
    """
    coins = digit = 1 << COIN_BITS
    tied = coins - 1
    while tied and digit > 1:
        digit >>= 1
        differs = tied & below(net, 1 << COIN_BITS)
        coins |= differs if numerator & digit else 0
        tied ^= differs
    return coins


@called
def _other_count(net: State, count: Count) -> int:
    mean, number = _mean(net, count), 0
    if count.law == EVEN:
        count.carry += count.numerator
        due = count.carry >= count.denominator
        count.carry -= due * count.denominator
        number = count.whole + due
    elif count.law == OWED:
        number = int(count.owed + mean + _ROUNDING)
        count.owed += mean - number
    elif count.law == COIN:
        number = int(mean) + (uniform(net) < mean - int(mean))
    elif count.law == GEOMETRIC:
        number = int(-math.log(1 - uniform(net)) / math.log1p(1 / mean))
    elif count.law == POISSON:
        clock = -math.log(1 - uniform(net))
        while clock < mean:
            poll(net)
            clock -= math.log(1 - uniform(net))
            number += 1
    elif count.law == LISTED:
        point, index = uniform(net), 0
        while point < count.beyond[index]:  # no longer than it takes to make the links
            index += 1
        number = count.numbers[index]
    return number
