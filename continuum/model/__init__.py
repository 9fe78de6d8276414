"""Models as frozen data: rules, weights, initial networks and model files."""

from continuum.model.distribution import Distribution
from continuum.model.equation import RateEquation
from continuum.model.expressions import (
    AGE,
    FITNESS,
    K1,
    K2,
    K_IN,
    K_OUT,
    MEAN_K,
    K,
    S,
    T,
    Total,
    evaluate,
    parse,
    parse_argument,
)
from continuum.model.initial import InitialNetwork
from continuum.model.model import SCHEDULES, Model, require_model, require_numbers, require_size
from continuum.model.rule import Rule
from continuum.model.rules import AddLinks, Grow, RemoveLinks, RemoveSites, Rewire
from continuum.model.stored import require_values
from continuum.model.weights import Factors, factors, linear_form, products

__all__ = [
    "AGE",
    "FITNESS",
    "K1",
    "K2",
    "K_IN",
    "K_OUT",
    "MEAN_K",
    "SCHEDULES",
    "AddLinks",
    "Distribution",
    "Factors",
    "Grow",
    "InitialNetwork",
    "K",
    "Model",
    "RateEquation",
    "RemoveLinks",
    "RemoveSites",
    "Rewire",
    "Rule",
    "S",
    "T",
    "Total",
    "evaluate",
    "factors",
    "linear_form",
    "parse",
    "parse_argument",
    "products",
    "require_model",
    "require_numbers",
    "require_size",
    "require_values",
]
