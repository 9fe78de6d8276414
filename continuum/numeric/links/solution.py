"""`integrate_links` and its result."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from continuum.model import Model
from continuum.numeric.mean_degree.solution import Solution, evaluated
from continuum.support.arguments import Floats
from continuum.support.figures import name_plot
from continuum.support.results import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHOWN_SITES = 5
_LISTED_SITES = 25
_DRAWN_SITES = 60


@dataclass(frozen=True, eq=False, repr=False)
class LinkSolution(Solution):
    """The mean number of links n(s,s′,t) between two sites, and the degrees k(s,t) of Eq. 8."""

    def n(self, s: ArrayLike, s2: ArrayLike, t: ArrayLike | None = None) -> Any:
        """Return the mean number of links at time t between the sites born at s and at s2.

        Parameters
        ----------
        s, s2, t : float or array
            They broadcast, with s and s2 from 0 to t in either order. By default t is the final
            time.

        Returns
        -------
        float or array
        """
        s, s2, t = self._checked(t, s=s, s2=s2)
        if s.ndim != 2 or not (np.array_equal(s, s2.T) and np.array_equal(t, t.T)):
            return evaluated(self._links, s, s2, t)
        # A symmetric matrix of pairs takes half the work.
        n, half = np.zeros(s.shape), np.tri(len(s), dtype=bool)
        n[half] = evaluated(self._links, s[half], s2[half], t[half])
        return np.where(half, n, n.T)

    @cached_property
    def _links(self) -> Callable[[Floats, Floats, Floats], Floats]:
        return self._degrees.links()

    def _square(self, count: int) -> tuple[Floats, Floats]:
        sites = self._sites(count)
        return sites, self.n(sites[:, None], sites)

    def _sections(self) -> list[str | Table]:
        sites, n = self._square(_SHOWN_SITES)
        header = ("s", "k(s,t)", *(f"s′ = {site:g}" for site in sites))
        table = Table(np.column_stack([sites, self.k(sites), n]).tolist(), header)
        return [*self._heading("Links n(s,s′,t)"), table, *self.notes]

    def _data(self) -> Mapping[str, object]:
        sites, n = self._square(_LISTED_SITES)
        return {**super()._data(), "s": sites, "k": self.k(sites), "n": n}

    def _draw(self, ax: "Axes") -> None:
        sites, n = self._square(_DRAWN_SITES)
        drawn = np.ma.masked_invalid(np.where(n > 0, n, np.nan))
        image = ax.pcolormesh(
            sites, sites, drawn, norm="log" if drawn.count() else None, shading="gouraud"
        )
        ax.figure.colorbar(image, ax=ax, label="links $n(s,s',t)$")
        ax.set(xscale="log", yscale="log", xlabel="birth time $s$", ylabel="birth time $s'$")
        name_plot(ax, f"{self.model}, {self.closure} closure", self.t)


def integrate_links(
    model: Model, t: float, *, closure: str | None = None, rtol: float | None = None
) -> LinkSolution:
    """Solve for the links n(s,s′,t) between two sites.

    The arguments are those of `integrate`. By default the continuum equations are solved to 1e-6.

    Returns
    -------
    LinkSolution

    Raises
    ------
    SolverError
        If the tolerance cannot be met.
    Unsupported
        For a model that removes sites or rewires links, and wherever `integrate` raises it.

    Examples
    --------
    >>> from continuum import integrate_links, models
    >>> links = integrate_links(models.decaying(c=-0.5), 1e6)
    >>> print(f"{links.n(1e4, 1e5):.4g}")
    1e-06
    """
    return LinkSolution._solve(model, t, closure, rtol, links=True)
