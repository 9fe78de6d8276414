"""The symbols of a derivation, chosen so that none is also a parameter of the model."""

from collections.abc import Collection

import sympy
from sympy import Symbol

DEGREE, LINKS, SCALED_LINKS = sympy.symbols("k n N", cls=sympy.Function)
PMF, COHORT, BORN, GAIN, LOSS = sympy.symbols("P p P_birth g l", cls=sympy.Function)
MEAN_DEGREE = sympy.Function("kbar")


class Notation:
    """Hands out symbols by their usual names, or with a suffix if parameters have all of those."""

    def __init__(self, parameters: Collection[str]) -> None:
        self._taken = set(parameters)

    def __call__(self, name: str, *others: str) -> Symbol:
        name = next((x for x in (name, *others) if x not in self._taken), name)
        while name in self._taken:
            name += "_0"
        return Symbol(name)
