"""Values of the parameters that state the same rules, which no data can tell apart."""

from collections import Counter
from collections.abc import Iterator
from itertools import permutations, product

import numpy as np

from continuum.model import Model
from continuum.support.arguments import Floats
from continuum_validation.checking.fitting.family import Family, scale


def symmetries(family: Family, values: Floats) -> Iterator[list[tuple[int, int]]]:
    """Yield each exchange of parameters and change of signs that leaves the rules as they are.

    An item holds the index and the sign of the value that each parameter takes.
    """
    count = len(values)
    # Values that are equal or 0 by chance must not pass for a symmetry.
    nearby = (values + scale(values) * np.arange(1, count + 1) * step for step in (1e-7, -1e-7))
    probe = next((probe for probe in nearby if family.at(probe)), values)
    rules = _unordered(family.at(probe))
    flips = product((1, -1), repeat=count)
    signs = [flip for flip in flips if _unordered(family.at(probe * flip)) == rules]
    for order in permutations(range(count)):
        if _unordered(family.at(probe[list(order)])) == rules:
            for chosen in signs:
                yield list(zip(order, chosen, strict=True))


def _unordered(model: Model | None) -> Counter[tuple[object, ...]]:
    """Return the rules without their order, or that of the two ends of an undirected link."""
    ends = tuple if model and model.directed else frozenset
    return Counter(
        (type(rule), *(ends(v) if isinstance(v, tuple) else v for v in vars(rule).values()))
        for rule in (model.rules if model else ())
    )
