"""The exponents and the tail of a degree that depends on a site's other degree, or of their sum."""

from collections.abc import Iterator

import sympy
from sympy import Basic, Expr, S, Symbol

from continuum.model import K_IN, K_OUT
from continuum.support.errors import Unsupported
from continuum.symbolic.flows import FAR_END
from continuum.symbolic.growth import CONSTANT
from continuum.symbolic.parameters.ranges import as_ranges
from continuum.symbolic.stationary.births import birth_support
from continuum.symbolic.stationary.equations import joint_equations
from continuum.symbolic.stationary.joint import JointRates
from continuum.symbolic.stationary.limit import LongTime, Roots, Solver, limit_of
from continuum.symbolic.stationary.regimes import CONDENSATE, CUT_OFF
from continuum.symbolic.stationary.sums import is_linear
from continuum.symbolic.stationary.tails import Tail, heaviest, inherited


def joint_limit(joint: JointRates, solve: Solver, roots: Roots | None) -> LongTime:
    """Return the limit. `solve` serves a degree that evolves by itself, and `roots` the others."""
    model, fields = joint.model, joint.fields
    drivers = {field: joint.drivers(field) for field in joint.sides}
    needed = {*fields, *(FAR_END[field] for field in fields if drivers[field])}
    limits = {
        field: [
            limit_of(view, (lambda _: roots) if roots and view.other else solve)
            for view in joint.views(field)
        ]
        for field in joint.sides
        if field in needed
    }
    every = [limit for views in limits.values() for limit in views]
    given = [x for limit in every for x in limit.given]
    assumed = (gain.acts & order.given for field in limits for gain, order in drivers[field])
    given += [x for x in sympy.And.make_args(sympy.And(*assumed)) if _is_on_parameters(x, joint)]
    domain = [*model.constraints, *given]
    own = {field: _of_views(joint, field, views, domain) for field, views in limits.items()}
    tails = [own[field] for field in fields]
    for field in fields:
        other = FAR_END[field]
        for gain, order in drivers[field]:
            given += _feeds_plainly(joint, field, order.power, own)
            if own[other].when(CUT_OFF) != S.true or _is_unbounded(joint, other):
                loses = joint.sides[field].loses
                tails.append(
                    inherited(own[other], order, gain.acts_on_old_sites & gain.lasts, loses)
                )
    tail = heaviest(tails, domain)
    kind = next(iter(tail.conditions)) if len(tail.conditions) == 1 else None
    by_fitness = {x.beta_by_fitness for field in fields for x in limits[field]}
    closed = all(side.other is None for side in joint.sides.values())
    notes = [*(note for limit in every for note in limit.notes), *_notes(joint)]
    return LongTime(
        equations=tuple(joint_equations(joint)),
        constants={name: x for limit in every for name, x in limit.constants.items()},
        beta=tail.beta,
        gamma=tail.gamma,
        beta_by_fitness=by_fitness.pop() if len(by_fitness) == 1 and not closed else None,
        tail=kind,
        regimes=() if kind else tuple(tail.conditions.items()),
        given=tuple(x for x in dict.fromkeys(given) if _is_on_parameters(x, joint)),
        notes=tuple(dict.fromkeys(notes)),
    )


def _notes(joint: JointRates) -> Iterator[str]:
    unknown = any(side.other and side.unknown for side in joint.sides.values())
    if unknown and not all(map(is_linear, joint.ageless_weights)):
        yield "Roots that need the joint law of both degrees are good to about four digits."
    if len(joint.fields) > 1:
        yield "The total degree has the heavier of the tails of k_in and k_out."
    elif any(order.exceeds(CONSTANT) != S.false for _, order in joint.drivers(joint.of)):
        yield f"{joint.of} also grows with {FAR_END[joint.of]}, which can lend it its tail."


def _of_views(joint: JointRates, field: Symbol, views: list[LongTime], domain: list[Basic]) -> Tail:
    """Return the tail that a degree has by its own rates. Old sites keep no degree that fades."""
    tails = [Tail(dict(x.regimes or [(x.tail or "", S.true)]), x.beta, x.gamma) for x in views]
    tail = heaviest(tails, domain)
    return (
        Tail(tail.conditions, views[0].beta, tail.gamma)
        if joint.sides[FAR_END[field]].loses
        else tail
    )


def _is_unbounded(joint: JointRates, field: Symbol) -> bool:
    side = joint.sides[field]
    grows = any(not gain.fills for gain in side.gains)
    return grows or any(birth_support(birth)[1].is_infinite for birth in side.births)


def _is_on_parameters(condition: Basic, joint: JointRates) -> bool:
    names = {symbol.name for symbol in condition.free_symbols}
    of_a_held_degree = any(
        power.base.is_Integer and power.exp.free_symbols for power in condition.atoms(sympy.Pow)
    )
    return bool(names) and names <= set(joint.model.parameters) and not of_a_held_degree


def _feeds_plainly(
    joint: JointRates, field: Symbol, power: Expr, own: dict[Symbol, Tail]
) -> list[Basic]:
    """Return when a gain with this power of the other degree passes on that degree's tail."""
    other = FAR_END[field]
    back = sympy.Max(0, *(order.power for _, order in joint.drivers(other)))
    doubts = {
        f"{field} follows a power below 1 of {other}, which condenses": (
            own[other].when(CONDENSATE) & (power > 0) & (power < 1)
        ),
        f"{K_IN} and {K_OUT} feed each other faster than linearly": (
            (sympy.Max(power, back) > 1) & (power * back >= 1)
        ),
    }
    given = []
    for cause, doubt in doubts.items():
        doubt = as_ranges(doubt & ~own[field].when(CONDENSATE))
        if doubt == S.true:
            raise Unsupported(f"{cause}, so the tail of {field} is unknown; simulate the model")
        given.append(as_ranges(~doubt))
    return given
