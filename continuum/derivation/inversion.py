"""The values of one parameter that give an exponent.

Algebra proposes roots: those of the self-consistency equation at the constant that gives the
exponent, those of each branch of the exponent, and the ends of the regimes. Substitution keeps the
true ones.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import sympy
from sympy import Basic, Expr, S, Symbol

from continuum.derivation import phases
from continuum.derivation.search import FARTHEST, search, share_at
from continuum.model.expressions import Quantity, parse_argument
from continuum.support.arguments import one_of
from continuum.support.errors import ModelError, Unsupported
from continuum.symbolic.algebra import is_zero
from continuum.symbolic.derivation.step import where
from continuum.symbolic.parameters import ranges
from continuum.symbolic.parameters.points import scatter, values
from continuum.symbolic.parameters.radicals import branches, inverted, rounded, zeros
from continuum.symbolic.stationary.regimes import POWER_LAW

if TYPE_CHECKING:
    from continuum.derivation.result import Derivation


def solve(
    d: "Derivation", for_: str | None, target: Mapping[str, Quantity]
) -> list[dict[str, Expr]]:
    """Return the values of a parameter that give an exponent, in terms of the other parameters."""
    if len(target) != 1:
        raise ModelError("solve takes one exponent, such as gamma=5/2 or beta=0.6")
    ((name, given),) = target.items()
    name, wanted, free = (
        one_of("exponent", name, ("beta", "gamma")),
        parse_argument(name, given),
        d.model.parameters,
    )
    if not free:
        raise ModelError("every parameter has a value; leave free the one to solve for")
    if for_ is None and len(free) > 1:
        raise ModelError(f"{', '.join(free)} are free; say which to solve for, as for_={free[0]!r}")
    x = Symbol(free[0] if for_ is None else one_of("parameter", str(for_), free))
    if (
        name == "gamma"
        and d.gamma is None
        and (d.tail or d.regimes)
        and POWER_LAW not in dict(d.regimes)
    ):
        raise ModelError(f"this model has no gamma: its tail is {d.tail or 'no power law'}")
    exponent, holds = getattr(d, name), d.conditions[name]
    closed = exponent is not None and phases.is_closed(d, exponent, holds)
    alone = len(free) == 1 and wanted.is_number
    proposed, complete = _proposed(d, name, wanted, x, closed)
    roots = _confirmed(d, name, wanted, x, proposed) if closed or not alone else []
    if closed and not roots:
        _refuse_a_range(d, name, wanted, x)
        gaps = phases.critical_factors(sympy.Tuple(exponent, holds))
        edges = [(root, S.true) for gap in gaps for root in inverted(gap, x) or ()]
        roots = _confirmed(d, name, wanted, x, edges)
    if alone and not (closed and complete):
        roots = _as_numbers(d, name, wanted, x, roots if closed else [y for y, _ in proposed])
    if roots:
        return [{x.name: root} for root in roots]
    if alone and not closed:
        raise ModelError(
            f"no {x} gives {name} = {wanted}, in a search from {-FARTHEST:,} to {FARTHEST:,}"
        )
    if not (alone or complete):
        others = ", ".join(other for other in free if other != x.name) or name
        raise Unsupported(f"{name} cannot be solved for {x} in closed form; give {others} a value")
    raise ModelError(f"no {x} gives {name} = {wanted}: {name} = {exponent} holds {where(holds)}")


def _proposed(
    d: "Derivation", name: str, wanted: Expr, x: Symbol, closed: bool
) -> tuple[list[tuple[Expr, Basic]], bool]:
    """Return roots, each with the condition of its branch, and whether no other can exist."""
    equations = [(getattr(d, name) - wanted, S.true)] if closed else []
    if (share := share_at(d, name, wanted)) is not None:
        # The share is 1 at one constant only, short of its pole at γ = 2.
        equations.insert(0, (share - 1, wanted > 2 if name == "gamma" else S.true))
    for equation, valid in equations:
        found = [(inverted(gap, x), when & valid) for gap, when in branches(equation, x)]
        if all(roots is not None for roots, _ in found):
            return [(root, when) for roots, when in found for root in roots or ()], True
    return [], False


def _confirmed(
    d: "Derivation", name: str, wanted: Expr, x: Symbol, proposed: list[tuple[Expr, Basic]]
) -> list[Expr]:
    """Return the roots that give the exponent. One that does so only in part gets its condition."""
    exponent, holds = getattr(d, name), phases.without_unknowns(d, d.conditions[name])
    points = scatter(
        wanted > 1 if name == "gamma" and not wanted.is_number else S.true,
        {*phases.parameters(d), *wanted.free_symbols},
        ties=False,
    )
    found: dict[Expr, Expr] = {}
    for root, when in proposed:
        at_root = {
            **points,
            x: np.where(np.isinf(found_at := values(root, points)), np.nan, found_at),
        }
        # β may come down to 0 at the very edge of its range.
        steps = np.array([[-1], [0], [1]]) * (1e-9 if wanted == 0 else 0)
        inside = values(holds, {**points, x: at_root[x] * (1 + steps) + steps}).any(axis=0)
        inside, own = inside & np.isfinite(at_root[x]), values(when, at_root)
        if phases.is_closed(d, exponent):
            hits = np.isclose(values(exponent, at_root), values(wanted, points), 1e-6, 1e-8)
        else:
            hits = own
        # Rounding may spoil a few extreme points.
        if (hits & inside).sum() > 0.02 * inside.sum():
            rare = 0.02 * (hits & inside).sum()
            if (inside & own & ~hits).sum() > rare:
                when = sympy.Eq(exponent, wanted, evaluate=False)
            partial = (inside & ~hits).sum() > rare
            found[root] = (
                sympy.Piecewise(
                    (root, ranges.as_ranges(when.xreplace({x: root}), sympy.And.make_args(holds)))
                )
                if partial
                else root
            )
    roots = list(found.values())
    return sorted(roots, key=float) if all(root.is_number for root in roots) else roots


def _refuse_a_range(d: "Derivation", name: str, wanted: Expr, x: Symbol) -> None:
    for gap, when in branches(getattr(d, name) - wanted, x):
        if is_zero(gap) and scatter(when & d.conditions[name], [x], ties=False)[x].size:
            inside = where(ranges.as_ranges(when & d.conditions[name]))
            raise ModelError(f"{name} = {wanted} for a whole range of {x}: it holds {inside}")


def _as_numbers(
    d: "Derivation", name: str, wanted: Expr, x: Symbol, exact: list[Expr]
) -> list[Expr]:
    """Return the roots of one parameter from a scan, with an exact value where one is known."""
    exponent, holds = getattr(d, name), d.conditions[name]
    edges = ranges.boundaries([holds, *(when for _, when in d.regimes)], x)
    if exponent is not None and phases.is_closed(d, exponent, holds):
        numbers = [*zeros(exponent - wanted, x, holds), *map(float, exact)]
    elif name == "beta" and wanted == 0 and (ends := _where_growth_ends(d, x)):
        return ends
    else:
        numbers = search(d, name, float(wanted), map(float, edges))
        numbers = [y for y in numbers if values(phases.possible(d), {x: y})]

    def best(number: float) -> Expr:
        same = (y for y in (*exact, *edges) if np.isclose(values(y, {}), number, 1e-7, 1e-9))
        return next(same, S(number) if isinstance(number, int) else rounded(number))

    return sorted({best(number) for number in numbers}, key=float)


def _where_growth_ends(d: "Derivation", x: Symbol) -> list[Expr]:
    """Return the ends of the power law at which β comes down to 0 without a jump."""
    ends = [boundary.equation.rhs for boundary in d.boundaries if POWER_LAW in boundary.tails]
    beside = {end: {x: float(end) + np.array([-1e-4, 1e-4])} for end in ends}
    return [
        end for end in ends if 0 < np.nanmax(phases.exponents_at(d, "beta", beside[end])) < 0.01
    ]
