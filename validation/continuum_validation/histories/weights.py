"""Weights as tables, and their totals over the sites, the legal pairs and the links of a replay."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from sympy import Expr

from continuum.model import AGE, FITNESS, K1, K2, MEAN_K, K, evaluate, products
from continuum.support.arguments import Floats, Integers
from continuum.support.errors import Unsupported
from continuum_validation.histories.passes.sums import (
    NODES,
    aged_link_sums,
    aged_sums,
    link_sums,
    site_sums,
)
from continuum_validation.histories.replay import Choices
from continuum_validation.histories.rows import count

Values: TypeAlias = Mapping[str, float]

MOST_WORK = 3e9  # steps in one evaluation of a likelihood, about three seconds
_NARROWEST, _WIDENING = 64, 4
_TESTS = 48
_EXACT = np.zeros(1, np.int64), np.ones((1, 1))  # the node of a block of one birth, and its matrix
_RELATIVE, _ABSOLUTE = 1e-8, 1e-12


class Infeasible(Exception):
    """At these values a weight or a rate is negative or not finite."""


@dataclass(frozen=True)
class WeightTable:
    """A table by state, times one by age if any, times a factor for each event."""

    table: Floats
    aging: Floats | None = None
    scale: Floats | float = 1.0

    def __mul__(self, other: "WeightTable") -> "WeightTable":
        agings = [aging for aging in (self.aging, other.aging) if aging is not None]
        aging = np.prod(agings, axis=0) if agings else None
        return WeightTable(self.table * other.table, aging, self.scale * other.scale)

    def picked(self, choices: Choices, side: int) -> Floats:
        """Return the weight of each chosen site."""
        weights = self.table.take(choices.states[:, side])
        if self.aging is not None:
            weights *= self.aging.take(choices.ages[:, side])
        if isinstance(self.scale, np.ndarray):
            weights *= choices.by_pick(self.scale)
        return weights

    def over_sites(self, choices: Choices) -> Floats:
        """Return the total over the sites on offer, at each event."""
        replay, totals = choices.replay, np.empty(len(choices))
        if self.aging is None:
            site_sums(replay.before, replay.after, self.table, choices.at, totals)
        else:
            widths = _smooth_widths(self.aging, len(replay.births))
            nodes, inverses = (np.empty((0, NODES), np.int64), np.empty((0, NODES, NODES)))
            if widths:
                nodes, inverses, *_ = map(np.array, zip(*map(_interpolation, widths), strict=True))
            aged_sums(
                *(replay.edges, replay.before, replay.after, self.table, replay.births),
                *(self.aging[::-1].copy(), np.array(widths, np.int64), nodes, inverses),
                *(choices.at, choices.clock, totals),
            )
        return totals * self.scale if isinstance(self.scale, np.ndarray) else totals

    def over_links(self, target: "WeightTable", choices: Choices, loop_share: float) -> Floats:
        """Return the total of this weight at the source times another at the target."""
        replay, totals = choices.replay, np.zeros(len(choices))
        firsts, partners, changes, loops = replay.ownership
        counts = np.where(loops, loop_share, 1.0) * changes.astype(float)
        tables = np.column_stack([self.table, target.table])
        links = replay.edges, replay.changes, replay.after, firsts, partners, counts, tables
        if self.aging is None and target.aging is None:
            link_sums(*links, choices.at, totals)
            return totals * self.scale * target.scale
        ages = (1.0 if end.aging is None else end.aging for end in (self, target))
        aging, sites = np.array(np.broadcast_arrays(*ages)), len(replay.births)
        widths = min((_smooth_widths(each, sites) for each in (*aging, aging.prod(0))), key=len)
        direct = 2 * widths[0] if widths else sites / 2
        clocks = count(np.diff(choices.clock))
        require_affordable(
            5.0 * direct * clocks * len(partners) / sites, "a corner in age over pairs"
        )
        for width, wider in pairwise([1, *widths, 2 * sites]):
            nodes, inverse, *_ = _interpolation(width) if width > 1 else _EXACT
            level = np.array([width, wider]), nodes, inverse
            aged_link_sums(*links, replay.births, aging, *level, choices.at, choices.clock, totals)
        return totals * self.scale * target.scale


def require_affordable(work: float, what: str) -> None:
    if work > MOST_WORK:
        raise Unsupported(
            f"summing {what} would take {work:.0e} steps for each value tried, past the limit of "
            f"{MOST_WORK:.0e}; use an earlier part of the history, coarser times, multilinks=True, "
            "or a weight that is a product"
        )


def tabled_ages(choices: Choices) -> Floats:
    """Return the ages that a table needs. Interpolation looks beyond the oldest site's."""
    sites = choices.replay.events.rows.sites
    return np.arange(sites + sites // _WIDENING + 1.0)


def site_products(weight: Expr, choices: Choices, values: Values) -> list[WeightTable]:
    """Return a site's weight as a sum of products, up to a constant factor."""
    replay = choices.replay
    sites, degrees = replay.events.rows.sites, replay.degrees
    ages = tabled_ages(choices) if weight.has(AGE) else np.empty(0)
    means = choices.mean_degree if weight.has(MEAN_K) else np.empty(0)

    def by_age(factor: Expr, **given: Any) -> Floats | None:
        if not factor.has(AGE):
            return None
        aging = evaluate(factor, age=ages, **given)
        aging[0] = 0
        unreached = aging[sites + 1 :]
        unreached[~np.isfinite(unreached)] = 0
        return _finite(aging)

    def by_event(factor: Expr, name: str, **given: Any) -> Floats | float:
        if name not in map(str, factor.free_symbols):
            return 1.0
        scale = evaluate(factor, **{name: means}, **given)
        return _finite(np.where((means == 0) & ~np.isfinite(scale), 0, scale))

    if (parts := _parts(weight.xreplace({MEAN_K: FITNESS}))) is not None:
        found = [
            WeightTable(
                replay.by_state(_finite(evaluate(degree, **degrees, **values))),
                by_age(age, **values),
                by_event(mean, "fitness", **values),
            )
            for degree, age, mean in parts
        ]
    elif weight.has(AGE) and weight.has(MEAN_K):
        raise Unsupported(f"the weight {weight} must be a sum of products to hold age and mean_k")
    else:
        found = [
            WeightTable(
                table, by_age(weight, **own, **values), by_event(weight, "mean_k", **own, **values)
            )
            for table, own in _each_degree(choices, weight)
        ]
    if len(found) == 1:
        return [_normalised(found[0], sites)]
    corners = {"age": [[[1]], [[sites**0.5]], [[sites - 1]]], "mean_k": 1.0}
    if means.any():
        corners["mean_k"] = [[means[means > 0].min()], [means.max()]]
    if (evaluate(weight, **degrees, **corners, **values) < 0).any():  # type: ignore[arg-type]
        raise Infeasible
    return found


def link_products(
    weight: Expr, choices: Choices, values: Values
) -> list[tuple[WeightTable, WeightTable]]:
    """Return a link's weight as a sum of products of its two ends."""
    replay = choices.replay
    k = replay.degrees["k"]

    def end(factor: Expr, **given: Any) -> WeightTable:
        table = evaluate(factor, **given, **values)
        return WeightTable(replay.by_state(_finite(np.where(k > 0, table, 0))))

    probes = np.unique(np.quantile(k.clip(1), np.linspace(0, 1, 20), method="nearest"))
    if not (evaluate(weight, k1=probes[:, None], k2=probes, **values) >= 0).all():
        raise Infeasible
    if (parts := _parts(weight.xreplace({K1: K, K2: AGE}))) is not None:
        return [(end(first, k=k), end(second, age=k)) for first, second, _ in parts]
    return [
        (WeightTable(table), end(weight, k1=max(own["k"], 1), k2=k))
        for table, own in _each_degree(choices, K)
    ]


@cache
def _parts(weight: Expr) -> list[tuple[Expr, Expr, Expr]] | None:
    try:
        return [(part.degree, part.age, part.fitness) for part in products(weight)]
    except Unsupported:
        return None


def _each_degree(choices: Choices, weight: Expr) -> Iterator[tuple[Floats, dict[str, float]]]:
    """Yield a table that marks each degree, with that degree. Any weight is a sum over them."""
    replay = choices.replay
    names = [name for name in replay.degrees if name in map(str, weight.free_symbols)] or ["k"]
    columns = np.column_stack([replay.degrees[name] for name in names])
    distinct, which = np.unique(columns, axis=0, return_inverse=True)
    require_affordable(100.0 * len(distinct) * len(replay.changes), f"{weight} for each degree")
    for index, degrees in enumerate(distinct.tolist()):
        yield replay.by_state(1.0 * (which == index)), dict(zip(names, degrees, strict=True))


def _finite(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise Infeasible
    return values


def _normalised(product: WeightTable, sites: int) -> WeightTable:
    """Return a lone product with its largest factors at 1, so that a pair's cannot overflow."""
    sign = 1.0

    def scaled(factor: Floats, used: Floats) -> Floats:
        nonlocal sign
        low, high = used.min(initial=0), used.max(initial=0)
        if low < 0 < high:
            raise Infeasible
        sign *= -1 if low < 0 else 1
        return factor / (low or high or 1)

    table, aging, scale = product.table, product.aging, product.scale
    result = WeightTable(
        scaled(table, table),
        None if aging is None else scaled(aging, aging[: sites + 1]),
        scaled(scale, scale) if isinstance(scale, np.ndarray) else scale,
    )
    if sign < 0:
        raise Infeasible
    return result


@cache
def _interpolation(width: int) -> tuple[Integers, Floats, Integers, Floats]:
    """Return a block's nodes, the matrix from their values to powers, and one to test points."""
    nodes = np.rint((1 - np.cos(np.linspace(0, np.pi, NODES))) * (width - 1) / 2).astype(np.int64)
    tests = np.linspace(0, width - 1, _TESTS).astype(np.int64)
    inverse = np.linalg.inv(np.vander(2 * nodes / (width - 1) - 1, NODES))
    return nodes, inverse, tests, np.vander(2 * tests / (width - 1) - 1, NODES) @ inverse


def _smooth_widths(aging: Floats, sites: int) -> list[int]:
    """Return the widths of block, up to the widest, over which a table by age is a polynomial."""
    widths: list[int] = []
    width, largest = _NARROWEST, np.maximum.accumulate(np.abs(aging))
    while _WIDENING * width <= sites:
        nodes, _, tests, to_tests = _interpolation(width)
        oldest = min(2 * _WIDENING * width, sites) if _WIDENING**2 * width <= sites else sites
        ages = np.linspace(width + 1, oldest, 64).astype(np.int64)[:, None]
        exact = aging[ages + tests]
        allowed = _RELATIVE * np.abs(exact).max(axis=1, keepdims=True) + _ABSOLUTE * largest[ages]
        smooth = (np.abs(aging[ages + nodes] @ to_tests.T - exact) <= allowed).all()
        widths = [*widths, width] if smooth else []
        width *= _WIDENING
    direct = widths[0] if widths else sites / 4
    require_affordable(direct * sites / 4, "a weight with a corner in age")
    return widths
