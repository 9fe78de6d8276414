"""`derive`: the algebra of `symbolic`, with the roots that `numeric` finds for its unknowns."""

from functools import lru_cache

from continuum.derivation.of_equations import derive_equation
from continuum.derivation.of_models import derive_model
from continuum.derivation.phases import Boundary
from continuum.derivation.result import Derivation
from continuum.model import Model, RateEquation, require_model
from continuum.symbolic.derivation.step import Step
from continuum.symbolic.solving.exponents import Crossover

__all__ = ["Boundary", "Crossover", "Derivation", "Step", "derive"]


def derive(model: Model | RateEquation, *, of: str | None = None) -> Derivation:
    """Derive the solution of a rate equation, its exponents and the tail of the degrees.

    Parameters
    ----------
    model : Model or RateEquation
        Its parameters may be symbolic.
    of : str, optional
        A field of an equation, by default the first. In a directed model `"k_in"` (the default),
        `"k_out"` or `"k"`.

    Returns
    -------
    Derivation
        With `k`, `beta`, `gamma`, `tail`, `conditions` and the `steps` that lead to them.

    Examples
    --------
    >>> from continuum import RateEquation, derive, models
    >>> derivation = derive(models.developing())
    >>> derivation.beta, derivation.gamma
    ((2*c + 1)/(2*(c + 1)), (4*c + 3)/(2*c + 1))
    >>> derive(RateEquation("k / total(k)", birth=3)).k
    3*(t/s)**(1/4)
    """
    if isinstance(model, RateEquation):
        return _derive(model, model.field(of))
    return _derive(model, require_model(model).degree_name(of))


@lru_cache(maxsize=64)
def _derive(model: Model | RateEquation, of: str) -> Derivation:
    return derive_model(model, of) if isinstance(model, Model) else derive_equation(model, of)
