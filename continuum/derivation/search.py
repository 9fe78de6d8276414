"""An exponent as a function of a model's one parameter, where it has no closed form."""

import math
from contextlib import suppress
from itertools import pairwise

from continuum.model import Model
from continuum.numeric.stationary import long_time
from continuum.support.errors import ModelError, SolverError, Unsupported

# They crowd below 1, where the powers of the degree and of the age change the tail.
SCANNED = (-16, -4, -2, -1, -0.5, 0, 0.01, 0.25, 0.5, 0.75, 0.9, 0.99, 1, 1.5, 2, 3, 4, 16, 64)


def exponent_at(model: Model, name: str, value: float) -> float:
    """Return β or γ at one value of the parameter, and NaN where there is none."""
    try:
        exponent = getattr(long_time(model.bind(**{model.parameters[0]: value})), name)
    except (ModelError, SolverError, Unsupported):
        return math.nan
    return float(exponent) if exponent is not None and exponent.is_number else math.nan


def search(model: Model, name: str, wanted: float) -> list[float]:
    """Return the values of the parameter, among and between `SCANNED`, that give an exponent."""
    from scipy.optimize import brentq

    def excess(value: float) -> float:
        # The exponents are good to 11 digits. Rounding lets an exact hit count as one.
        return round(exponent_at(model, name, value) - wanted, 10)

    scan = [(value, excess(value)) for value in SCANNED]
    roots = [value for value, gap in scan if gap == 0]
    for (low, below), (high, above) in pairwise(scan):
        if below == above == 0:
            raise ModelError(
                f"{name} = {wanted:g} for a whole range of {model.parameters[0]}, "
                f"which includes {low} to {high}"
            )
        if below * above < 0:
            with suppress(ValueError):  # an impossible value lies between
                root = brentq(excess, low, high, xtol=1e-9)
                roots += [root] if abs(excess(root)) < 1e-6 * (1 + abs(wanted)) else []  # no jump
    return sorted(roots)
