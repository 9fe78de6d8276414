"""The plot of P(k): that of a finite network as a line, and its limit in dashes."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from continuum.model import Model
from continuum.numeric.degrees.table import LogDistribution
from continuum.numeric.methods import limit
from continuum.support.errors import SolverError, Unsupported
from continuum.support.figures import LIMIT

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LEAST_DRAWN = 1e-12


def draw_law(ax: "Axes", table: LogDistribution, least: float, **style: Any) -> None:
    """Draw P(k) where it exceeds a least value."""
    degrees = np.unique(np.geomspace(1, 1e12, 1200).round().astype(np.int64))
    values = np.exp(table.log_pmf(degrees))
    if (drawn := np.flatnonzero(values > least)).size:
        span = slice(drawn[0], drawn[-1] + 1)
        marker = "." if len(drawn) < 3 else ""
        ax.plot(
            degrees[span], np.where(values > least, values, np.nan)[span], marker=marker, **style
        )


def with_limit(ax: "Axes", model: Model, of: str) -> None:
    """Add P(k) of the infinite network, if the model has one, down to the foot of the axes."""
    with suppress(Unsupported, SolverError):
        least = ax.dataLim.minposy if ax.has_data() else LEAST_DRAWN
        draw_law(ax, limit(model, of), least, color="0.3", label=r"$t \to \infty$", **LIMIT)
