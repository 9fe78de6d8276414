"""The theory of evolving networks: state the rules once, then derive and integrate."""

from typing import TYPE_CHECKING

from continuum.support.errors import ModelError, SolverError, Unsupported
from continuum.support.imports import lazy_names

if TYPE_CHECKING:
    from continuum import models
    from continuum.derivation import Derivation, Step, derive
    from continuum.derivation.phases import Boundary
    from continuum.model import (
        AddLinks,
        Grow,
        Model,
        RateEquation,
        RemoveLinks,
        RemoveSites,
        Rewire,
    )
    from continuum.numeric.degrees import DegreeDistribution, degree_distribution
    from continuum.numeric.links.solution import LinkSolution, integrate_links
    from continuum.numeric.mean_degree.solution import Solution, integrate
    from continuum.symbolic.clusters import mean_cluster_size
    from continuum.symbolic.solving.exponents import Crossover
else:
    __getattr__ = lazy_names(
        __name__,
        {
            "AddLinks": "continuum.model",
            "Boundary": "continuum.derivation.phases",
            "Crossover": "continuum.symbolic.solving.exponents",
            "Grow": "continuum.model",
            "Model": "continuum.model",
            "RateEquation": "continuum.model",
            "RemoveLinks": "continuum.model",
            "RemoveSites": "continuum.model",
            "Rewire": "continuum.model",
            "degree_distribution": "continuum.numeric.degrees",
            "derive": "continuum.derivation",
            "integrate": "continuum.numeric.mean_degree.solution",
            "Solution": "continuum.numeric.mean_degree.solution",
            "integrate_links": "continuum.numeric.links.solution",
            "LinkSolution": "continuum.numeric.links.solution",
            "DegreeDistribution": "continuum.numeric.degrees",
            "Derivation": "continuum.derivation",
            "Step": "continuum.derivation",
            "mean_cluster_size": "continuum.symbolic.clusters",
            "models": "continuum.models",
        },
    )

__all__ = [
    "AddLinks",
    "Boundary",
    "Crossover",
    "DegreeDistribution",
    "Derivation",
    "Grow",
    "LinkSolution",
    "Model",
    "ModelError",
    "RateEquation",
    "RemoveLinks",
    "RemoveSites",
    "Rewire",
    "Solution",
    "SolverError",
    "Step",
    "Unsupported",
    "degree_distribution",
    "derive",
    "integrate",
    "integrate_links",
    "mean_cluster_size",
    "models",
]


def __dir__() -> list[str]:
    return __all__
