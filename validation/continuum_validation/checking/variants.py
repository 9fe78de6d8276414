"""Models that differ from a given one in a single respect."""

from collections.abc import Callable
from typing import Any

from sympy import Expr, Float, Rational, Symbol, sstr

from continuum.model import AddLinks, Model, Rule
from continuum.model.expressions import AGE, FITNESS, K_IN, K_OUT, K, decimal_text

DEGREES = (K, K_IN, K_OUT)


def site_weights(model: Model) -> list[Expr]:
    """Return the different weights by which the model chooses sites, that of growth first."""
    rules = sorted(model.active_rules, key=lambda rule: rule.births == 0)
    choosing = [rule for rule in rules if rule.mean_links != 0 and rule.site_weights] or rules
    return list(dict.fromkeys(weight for rule in choosing for weight in rule.site_weights))


def weighed_degrees(model: Model) -> list[Symbol]:
    """Return the degrees on which the weights depend, that of growth first."""
    found = (degree for weight in site_weights(model) for degree in DEGREES if weight.has(degree))
    return list(dict.fromkeys(found))


def is_uniform(model: Model) -> bool:
    """Whether every site has the same weight."""
    return not any(weight.has(*DEGREES, AGE, FITNESS) for weight in site_weights(model))


def reweighted(model: Model, change: Callable[[Expr], Any]) -> Model:
    """Return the model with `change` applied to each weight of a site."""

    def changed(rule: Rule) -> Rule:
        if isinstance(rule, AddLinks):
            return rule.replace(ends=tuple(map(change, rule.ends)))
        return rule.replace(weight=change(*rule.site_weights)) if rule.site_weights else rule

    return Model(*map(changed, model.rules), **model.options)


def shifted(model: Model, degree: Symbol, amount: Expr) -> Model:
    """Return the model with an amount added to one of the degrees, in each weight."""
    return reweighted(model, lambda weight: weight.subs(degree, degree + amount))


def first_change(model: Model, other: Model) -> tuple[Expr, Expr]:
    """Return the first weight that `reweighted` has changed, before and after."""
    pairs = [
        pair
        for rules in sorted(
            zip(model.rules, other.rules, strict=True), key=lambda r: r[0].births == 0
        )
        for pair in zip(rules[0].site_weights, rules[1].site_weights, strict=True)
        if rules[0].rate * rules[0].mean_links != 0
    ]
    return next((pair for pair in pairs if pair[0] != pair[1]), (site_weights(model)[0],) * 2)


def with_weight(model: Model, weight: Expr) -> Model:
    """Return the model with one weight for every choice of a site."""
    return reweighted(model, lambda _: weight)


def with_rule(model: Model, index: int, **settings: Any) -> Model:
    """Return the model with other settings for one rule."""
    rules = list(model.rules)
    rules[index] = rules[index].replace(**settings)
    return Model(*rules, **model.options)


def weight_text(weight: Expr) -> str:
    """Return a weight as one would type it, with decimals and no spaces.

    >>> weight_text((10 * K + 1) / 10)
    'k+0.1'
    """
    decimals = {n: Float(n) for n in weight.atoms(Rational) if "." in decimal_text(n)}
    return str(sstr(weight.xreplace(decimals), full_prec=False)).replace(" ", "")
