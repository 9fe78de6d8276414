"""Which sets of rules a network can follow."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import sympy
from sympy import Expr

from continuum.model.counts import MAX_COUNT
from continuum.model.expressions import VARIABLES, T, decimal_text, evaluate
from continuum.model.rule import Rule
from continuum.model.rules import Grow
from continuum.support.arguments import Floats
from continuum.support.errors import ModelError

if TYPE_CHECKING:
    from continuum.model.model import Model

# Offsets from a variable's least value at which expressions are probed.
_PROBES = np.concatenate([np.arange(16.0), 2.0 ** np.arange(4, 32)])
_QUANTILES = np.array([1e-9, 1e-3, 0.1, 0.5, 0.9, 1 - 1e-3, 1 - 1e-9])
_HORIZON = 2**31  # the size at which removals must not have outrun additions


def constraints(model: "Model") -> tuple[Expr, ...]:
    """Return the inequalities on the parameters that `check_feasible` cannot decide yet."""
    amounts = [amount for rule in model.rules for amount in rule.bounded]
    conditions = [amount >= 0 for amount in _timeless(amounts)]
    surplus = [model.births - model.deaths]
    if any(rule.lowers_degrees and rule.links_made != 0 for rule in model.rules):
        surplus.insert(0, model.links_made)
    conditions += [amount > 0 for amount in _timeless(surplus)]
    return tuple(dict.fromkeys(item for item in conditions if item is not sympy.true))


def _timeless(amounts: Iterable[Expr]) -> list[Expr]:
    """Return the amounts without their powers of t, leaving out those whose sign may vary."""
    found = []
    for amount in amounts:
        constant, varying = amount.as_independent(T, as_Add=False)
        positive = varying.subs(T, sympy.Dummy(positive=True)).is_positive
        if not amount.has(T):
            found.append(amount)
        elif positive or varying.as_base_exp()[0] == T:
            found.append(constant)
    return found


def check_feasible(model: "Model") -> None:
    """Raise `ModelError` if the numbers in the rules make them impossible."""
    if not model.rules_of(Grow):
        raise ModelError("a model needs a Grow rule, because time counts births; Grow(0) will do")
    if model.births == 0:
        raise ModelError("every Grow has the rate 0, but time counts births; give one a rate")
    if not model.directed:
        for rule in model.rules:
            if part := rule.needs_directions:
                raise ModelError(f"{rule}: {part} needs directed links; set directed=True")
    known_links = not _has_parameters(*(rule.mean_links for rule in model.rules_of(Grow)))
    if model.depends_on_time and (known_links or model.initial is not None):
        if model.first_sites > MAX_COUNT + 1:
            raise ModelError(f"the first sites have too many links; the limit is {MAX_COUNT}")
        _check_times(model, model.first_sites + 1 + _PROBES)
    removed = -sympy.Add(*(rule.links_made for rule in model.rules if rule.lowers_degrees))
    _check_balance(model, "RemoveLinks", "links", removed, model.links_made)
    _check_balance(model, "RemoveSites", "sites", model.deaths, model.births - model.deaths)
    if not known_links:
        return
    for rule in model.rules:
        for weight in rule.site_weights:
            _check_weight(rule, weight, _site_probes(model, weight))
        for weight in rule.link_weights:
            _check_weight(rule, weight, {"k1": 1 + _PROBES, "k2": 1 + _PROBES})


def _has_parameters(*amounts: Expr) -> bool:
    return any(amount.free_symbols - {T} for amount in amounts)


def _check_times(model: "Model", times: Floats) -> None:
    """Check the amounts that depend on t. Far out one may overflow, which a size refuses."""
    for rule in model.rules:
        for amount in (rule.rate, rule.mean_links):
            if not _has_parameters(amount):
                values = evaluate(amount, t=times)
                faulty = ~(values >= 0) | (np.isinf(values) & (times < times[0] + 16))
                if faulty.any():
                    negative = values[faulty][0] < 0
                    raise ModelError(
                        f"{rule}: {amount} is {'negative' if negative else 'not finite'} at "
                        f"t={times[faulty][0]:.0f}; "
                        + ("use max(..., 0)" if negative else "shift it, as in t+1")
                    )
    if not _has_parameters(model.births):
        barren = times[evaluate(model.births, t=times) == 0]
        if barren.size:
            raise ModelError(
                f"no site is born at t={barren[0]:.0f}, but time counts births; "
                "keep the rate of a Grow above 0"
            )


def _check_balance(model: "Model", kind: str, things: str, removed: Expr, net: Expr) -> None:
    if removed == 0 or _has_parameters(net):
        return
    if net.is_number:
        exhausted = net <= 0
    else:
        known = not _has_parameters(model.births, *(r.mean_links for r in model.rules_of(Grow)))
        exhausted = known and model.total(net, _HORIZON) <= 0
    if exhausted:
        raise ModelError(
            f"{kind}(rate={decimal_text(removed)}) removes {things} at least as fast as "
            f"the other rules add them; use a rate below {decimal_text(net + removed)}"
        )


def _site_probes(model: "Model", weight: Expr) -> dict[str, Floats]:
    probes = {name: model.least_degree(name) + _PROBES for name in model.degree_names}
    probes["age"] = 1 + _PROBES
    mean_degree = 2 * model.links_made / (model.births + model.deaths)
    if mean_degree.is_number and mean_degree > 0:
        probes["mean_k"] = np.array([float(mean_degree)])
    if (fitness := model.fitness) is not None and "fitness" in map(str, weight.free_symbols):
        atoms = fitness.atoms
        probes["fitness"] = atoms[0][[0, -1]] if atoms else fitness.distribution.ppf(_QUANTILES)
    return probes


def _check_weight(rule: Rule, weight: Expr, probes: dict[str, Floats]) -> None:
    names = sorted(map(str, weight.free_symbols))
    if not weight.free_symbols <= VARIABLES or not set(names) <= set(probes):
        return
    tied = "k" in names and not {"k_in", "k_out"}.isdisjoint(names)
    free = sorted({*names, "k_in", "k_out"} - {"k"}) if tied else names
    axes = np.meshgrid(*(probes[name] for name in free), indexing="ij")
    grid = {name: axis.ravel() for name, axis in zip(free, axes, strict=True)}
    if tied:
        grid["k"] = grid["k_in"] + grid["k_out"]
        possible = grid["k"] >= probes["k"][0]
        grid = {name: grid[name][possible] for name in names}
    values = evaluate(weight, **grid).ravel()
    # Far out a steep weight may overflow; only a pole among small values is the user's fault.
    small = np.all([axis < 16 for axis in grid.values()], axis=0)
    undefined = ~np.isfinite(values) & small
    faults = np.flatnonzero((values < 0) | undefined)
    if faults.size:
        place = ", ".join(f"{name}={axis[faults[0]]:g}" for name, axis in grid.items())
        fault = "not finite" if np.broadcast_to(undefined, values.shape)[faults[0]] else "negative"
        remedy = "shift it, as in k+1" if fault == "not finite" else "raise it, or use max(..., 0)"
        raise ModelError(
            f"the weight {weight} of {type(rule).__name__} is {fault}"
            f"{' at ' + place if place else ''}; {remedy}"
        )
