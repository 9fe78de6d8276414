"""Random whole numbers: how a schedule draws one around its mean, and the law of a site's links."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from textwrap import shorten
from typing import Any, Self

import numpy as np
import sympy
from sympy import Expr

from continuum.model.distribution import KEYS, Distribution
from continuum.model.expressions import decimal_text, evaluate, parse, parse_argument
from continuum.support.arguments import Floats, Integers, shown
from continuum.support.errors import ModelError

MAX_COUNT = 10**6
_MAX_LISTED = 1000
_RAREST = 1e-17
_ROUNDING = 1e-9
_MOST_CUT_OFF = 1e-3  # roughly the share of the sites that may have their links cut to MAX_COUNT


def scheduled_chances(mean: float, schedule: str) -> tuple[Integers, Floats]:
    """Return the numbers that a schedule draws around a mean, and their chances.

    >>> scheduled_chances(1.25, "bernoulli")
    (array([1, 2]), array([0.75, 0.25]))
    """
    if schedule in ("poisson", "geometric") and mean > 0:
        from scipy import stats

        law = stats.poisson(mean) if schedule == "poisson" else stats.geom(1 / (1 + mean), loc=-1)
        return _chances_of(law)
    whole, rest = divmod(mean, 1)
    return _occurring(int(whole) + np.arange(2), np.array([1 - rest, rest]))


@dataclass(frozen=True)
class LinkLaw:
    """The law of the number of a new site's links: listed outcomes, or a SciPy distribution."""

    outcomes: tuple[tuple[Expr, Expr], ...] = ()
    """Each number of links with its chance. Both may hold parameters."""
    named: Distribution | None = None

    @staticmethod
    def suits(source: object) -> bool:
        """Whether an argument states a law, and not a mean."""
        return isinstance(source, LinkLaw | Mapping) or hasattr(source, "support")

    @classmethod
    def of(cls, source: Any, read: Callable[..., Expr]) -> Self:
        """Convert a SciPy law, or a mapping from numbers to chances, which `read` checks."""
        if isinstance(source, cls):
            return source
        if not isinstance(source, Mapping) or any(str(key).lower() in KEYS for key in source):
            named = Distribution.of(source, "links")
            settings = named.settings()
            if "values" not in settings:
                return cls(named=_checked(named))
            source = dict(zip(settings["values"], settings["probabilities"], strict=True))
        if len(source) > _MAX_LISTED:
            raise ModelError(f"{len(source)} numbers of links are too many; list {_MAX_LISTED}")
        outcomes = [(read("links", n), read("probability", p, most=1)) for n, p in source.items()]
        return cls(_merged(outcomes))

    @cached_property
    def mean(self) -> Expr:
        """The mean number of links."""
        if self.named is not None:
            mean = _mean_of(self.named.distribution)
            short = Fraction(mean).limit_denominator(10**4)
            return parse(short if math.isclose(short, mean, rel_tol=1e-14) else mean)
        return sympy.Add(*(links * chance for links, chance in self.outcomes))

    @cached_property
    def chances(self) -> tuple[Integers, Floats]:
        """The numbers that occur, rising, and their chances. They stop at `MAX_COUNT`."""
        if self.named is not None:
            return _chances_of(self.named.distribution)
        links, chances = np.array(self.outcomes, dtype=np.float64).T
        return links.astype(np.int64), chances

    def mapped(self, change: Callable[[Expr], Any]) -> Any:
        """Return the argument that makes this law, with `change` applied to each expression."""
        if self.named is not None:
            return self
        changed: dict[Any, Any] = {}
        for links, chance in self.outcomes:
            key, value = change(links), change(chance)
            changed[key] = value if changed.get(key) is None else changed[key] + value
        return changed


def _merged(outcomes: list[tuple[Expr, Expr]]) -> tuple[tuple[Expr, Expr], ...]:
    """Return the outcomes that can occur, in order and once each, if they make a law."""
    merged: dict[Expr, Expr] = {}
    for links, chance in outcomes:
        if links.is_number and not links.is_Integer:
            raise ModelError(f"a site cannot have {decimal_text(links)} links; list whole numbers")
        merged[links] = merged.get(links, 0) + chance
    total = parse_argument("the sum of the probabilities", sympy.Add(*merged.values()))
    # By value, because expanding the sum could take SymPy very long.
    names = sorted(map(str, total.free_symbols))
    trial = evaluate(total, **{name: 0.31 + index / 97 for index, name in enumerate(names)})
    if not abs(trial - 1) < _ROUNDING:
        raise ModelError(
            f"the probabilities of the links add up to {shorten(decimal_text(total), 60)}; they "
            'must add up to 1, as in {1: "p", 3: "1 - p"}'
        )
    scale = total if total.is_number else 1
    order = sorted(merged, key=sympy.default_sort_key)
    return tuple((links, merged[links] / scale) for links in order if merged[links] != 0)


def _checked(named: Distribution) -> Distribution:
    law = named.distribution
    low = law.support()[0]
    if not hasattr(law.dist, "pmf") or low < 0 or low % 1:
        raise ModelError(
            f"links needs a distribution of whole numbers from 0, such as scipy.stats.poisson(2), "
            f"not {shown(named)}"
        )
    if not (mean := _mean_of(law)) <= MAX_COUNT:
        raise ModelError(f"the mean of the links {named} is {mean:g}; use up to {MAX_COUNT}")
    if law.pmf(MAX_COUNT) * MAX_COUNT > _MOST_CUT_OFF:
        raise ModelError(f"the links {named} often pass the limit of {MAX_COUNT}; use fewer")
    return named


def _mean_of(law: Any) -> float:
    with np.errstate(all="ignore"):  # SciPy computes higher moments too, which may not exist
        return float(law.mean())


def _chances_of(law: Any) -> tuple[Integers, Floats]:
    """Tabulate a frozen law out to where its chances vanish; the last number takes the rest."""
    low, high = law.support()
    end = max(2 * int(_mean_of(law)), 64)
    while end < min(high, MAX_COUNT) and end * law.pmf(end) > _RAREST:
        end *= 2
    numbers = np.arange(int(low), int(min(end, high, MAX_COUNT)) + 1)
    chances = np.nan_to_num(law.pmf(numbers))
    if numbers[-1] == MAX_COUNT:
        chances[-1] += max(1 - chances.sum(), 0)
    return _occurring(numbers, chances / chances.sum())


def _occurring(numbers: Integers, chances: Floats) -> tuple[Integers, Floats]:
    occurs = chances * (1 + numbers) > _RAREST
    return numbers[occurs], chances[occurs]
