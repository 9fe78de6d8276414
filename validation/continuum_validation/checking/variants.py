"""Models that differ from a given one in a single respect."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

from sympy import Expr, Float, Rational, sstr

from continuum.model import AddLinks, Model, Rule
from continuum.model.expressions import AGE, FITNESS, K, decimal_text
from continuum_validation.checking.starts import active_rules


def site_weights(model: Model) -> list[Expr]:
    """Return the different weights by which the model chooses sites, that of growth first."""
    rules = sorted(active_rules(model), key=lambda rule: rule.births == 0)
    choosing = [rule for rule in rules if getattr(rule, "links", 1) != 0] or rules
    return list(dict.fromkeys(weight for rule in choosing for weight in rule.site_weights))


def is_uniform(model: Model) -> bool:
    """Whether every site is as likely to be chosen as any other."""
    return not any(weight.has(K, AGE, FITNESS) for weight in site_weights(model))


def reweighted(model: Model, change: Callable[[Expr], Any]) -> Model:
    """Return the model with `change` applied to each weight of a site."""

    def changed(rule: Rule) -> Rule:
        if isinstance(rule, AddLinks):
            return _with(rule, ends=tuple(map(change, rule.ends)))
        return _with(rule, weight=change(*rule.site_weights)) if rule.site_weights else rule

    return Model(*map(changed, model.rules), **model.options)


def with_weight(model: Model, weight: Expr) -> Model:
    """Return the model with one weight for every choice of a site."""
    return reweighted(model, lambda _: weight)


def with_rule(model: Model, index: int, **settings: Any) -> Model:
    """Return the model with other settings for one rule."""
    rules = list(model.rules)
    rules[index] = _with(rules[index], **settings)
    return Model(*rules, **model.options)


def weight_text(weight: Expr) -> str:
    """Return a weight as one would type it, with decimals and no spaces.

    >>> weight_text((10 * K + 1) / 10)
    'k+0.1'
    """
    decimals = {n: Float(n) for n in weight.atoms(Rational) if "." in decimal_text(n)}
    return str(sstr(weight.xreplace(decimals), full_prec=False)).replace(" ", "")


def _with(rule: Rule, **settings: Any) -> Rule:
    return type(rule)(
        **{field.name: getattr(rule, field.name) for field in fields(rule)} | settings
    )
