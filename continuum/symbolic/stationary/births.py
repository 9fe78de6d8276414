"""The law of a newborn site's degree, where that is no short list: its tail and its formula."""

from collections.abc import Callable

import sympy
from sympy import Expr, S, binomial, exp, factorial

from continuum.model import FITNESS, Distribution, parse
from continuum.symbolic.flows import Birth
from continuum.symbolic.stationary.fittest import Spread, spread

# The chance of the number j, in SciPy's names for the families and their parameters.
_CHANCES: dict[str, Callable[..., Expr]] = {
    "bernoulli": lambda j, p: p**j * (1 - p) ** (1 - j),
    "binom": lambda j, n, p: binomial(n, j) * p**j * (1 - p) ** (n - j),
    "geom": lambda j, p: p * (1 - p) ** (j - 1),
    "logser": lambda j, p: -(p**j) / (j * sympy.log(1 - p)),
    "nbinom": lambda j, n, p: binomial(j + n - 1, j) * p**n * (1 - p) ** j,
    "poisson": lambda j, mu: exp(-mu) * mu**j / factorial(j),
    "randint": lambda j, low, high: 1 / (high - low),
    "yulesimon": lambda j, alpha: alpha * sympy.beta(j, alpha + 1),
    "zipf": lambda j, a: j**-a / sympy.zeta(a, evaluate=False),
}
_SCHEDULED_TAILS = {"poisson": Spread(logs=S.Half), "geometric": Spread(logs=S.One)}


def birth_law(birth: Birth) -> Distribution | None:
    """Return the law of a birth whose parameters are numbers, or None for a fixed degree."""
    if not isinstance(birth.law, str):
        return None if birth.law is None else birth.law.named
    name, values = _scheduled(birth.law, birth.degree)
    return Distribution.of({"distribution": name} | {key: float(x) for key, x in values.items()})


def birth_tail(birth: Birth) -> Spread:
    """Return how the degree at birth grows as sites get rarer."""
    if isinstance(birth.law, str):
        return _SCHEDULED_TAILS[birth.law]
    return spread(FITNESS, birth_law(birth))


def birth_support(birth: Birth) -> tuple[Expr, Expr]:
    """Return the least and the largest degree at birth."""
    if isinstance(birth.law, str):
        return S.Zero, S.Infinity
    if (law := birth_law(birth)) is None:
        return birth.degree, birth.degree
    low, high = law.distribution.support()
    return S(int(low)), S(int(high)) if high < S.Infinity else S.Infinity


def birth_chance(birth: Birth, j: Expr) -> Expr | None:
    """Return the chance of a degree j within the support, or None if it has no formula here.

    >>> birth_chance(Birth(S.One, S(2), law="poisson"), S(3))
    4*exp(-2)/3
    """
    if isinstance(birth.law, str):
        name, values = _scheduled(birth.law, birth.degree)
    elif (law := birth_law(birth)) is None:
        return S.One
    else:
        name, values = law.name, {key: parse(x) for key, x in law.parameters}
    return _CHANCES[name](j - values.pop("loc"), **values) if name in _CHANCES else None


def _scheduled(schedule: str, mean: Expr) -> tuple[str, dict[str, Expr]]:
    return {
        "poisson": ("poisson", {"mu": mean, "loc": S.Zero}),
        "geometric": ("geom", {"p": 1 / (1 + mean), "loc": S.NegativeOne}),
    }[schedule]
