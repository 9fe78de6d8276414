"""`integrate` and its result."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from continuum.model import Model, require_numbers, require_size
from continuum.numeric.methods import CLOSURES, mean_degrees
from continuum.numeric.prediction import MeanDegrees
from continuum.numeric.rates import rates_of
from continuum.support.arguments import Floats, one_of, real_array, real_number
from continuum.support.errors import ModelError, SolverError
from continuum.support.results import Result, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_TIME = 1e30
_CHUNK = 2**13
_SHOWN_SITES = 9
_DRAWN_SITES = 200


def solved(
    model: Any, t: Any, closure: Any, rtol: Any, links: bool = False
) -> tuple[Model, float, float | None, MeanDegrees]:
    """Check the arguments that both integrators take, and return them with the mean degrees."""
    model = require_numbers(model)
    time = real_number("t", t, low=1, high=MAX_TIME)
    require_size(model, int(time), MAX_TIME)
    closure = None if closure is None else one_of("closure", closure, CLOSURES)
    tolerance = None if rtol is None else real_number("rtol", rtol, high=0.1)
    if tolerance is not None and tolerance <= 0:
        raise ModelError(f"rtol={rtol} is not positive; use a value such as 1e-8")
    return model, time, tolerance, mean_degrees(model, time, closure, tolerance, links)


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Result):
    """The mean degree k(s,t) of the site born at s, for all times up to `t`.

    Attributes
    ----------
    model : Model
    t : float
        The final time.
    rtol : float or None
        The tolerance that was asked for.
    """

    model: Model
    t: float
    rtol: float | None
    _degrees: MeanDegrees

    @property
    def closure(self) -> str:
        """The equation that was solved, by the name that `integrate` takes for it."""
        return self._degrees.closure

    @property
    def error(self) -> float:
        """The estimated relative error made in solving that equation."""
        return float(self._degrees.error)

    @property
    def notes(self) -> tuple[str, ...]:
        """What the equation assumes of this model."""
        return self._degrees.notes

    def k(self, s: ArrayLike, t: ArrayLike | None = None, *, fitness: float | None = None) -> Any:
        """Return the mean degree of the site born at s, if it lives, at time t.

        Parameters
        ----------
        s, t : float or array
            They broadcast, with 0 ≤ s ≤ t. By default t is the final time.
        fitness : float, optional
            The fitness of the site. By default the degree is a mean over its law.

        Returns
        -------
        float or array
        """
        degrees = self._degrees if fitness is None else self._degrees_at(fitness)
        return evaluated(degrees, *self._checked(t, s=s))

    def _degrees_at(self, fitness: float) -> Callable[[Floats, Floats], Floats]:
        if self.model.fitness is None:
            raise ModelError(f"fitness={fitness} has no meaning, as the model has no fitness law")
        value = real_number("fitness", fitness, *self.model.fitness.distribution.support())
        return (
            self._degrees.of_fitness(value) if rates_of(self.model).uses_fitness else self._degrees
        )

    def _checked(self, t: ArrayLike | None, **sites: ArrayLike) -> list[Floats]:
        """Return birth times and then a time as arrays of one shape, within this solution."""
        times = np.asarray(self.t) if t is None else real_array("t", t)
        first = self.model.start.sites
        if (outside := (times < first) | (times > self.t)).any():
            raise ModelError(
                f"t={times[outside][0]:g} is outside this solution; use {first} to {self.t:g}"
            )
        births = [real_array(name, values) for name, values in sites.items()]
        try:
            *births, times = np.broadcast_arrays(*births, times)
        except ValueError:
            shapes = ", ".join(str(array.shape) for array in (*births, times))
            raise ModelError(f"the shapes {shapes} do not broadcast") from None
        for name, values in zip(sites, births, strict=True):
            if (outside := (values < 0) | (values > times)).any():
                raise ModelError(
                    f"{name}={values[outside][0]:.15g} is no birth time at "
                    f"t={times[outside][0]:.15g}; use 0 ≤ {name} ≤ t"
                )
        return [*births, times]

    def _sites(self, count: int) -> Floats:
        return np.unique(np.geomspace(1, self.t, count).round().clip(max=self.t))

    def _heading(self, quantity: str) -> list[str | Table]:
        facts = [
            ("model", repr(self.model)),
            ("closure", self.closure),
            ("numerical error", f"{self.error:.0e}"),
        ]
        return [f"{quantity} at t = {self.t:g}", Table(facts)]

    def _sections(self) -> list[str | Table]:
        sites = self._sites(_SHOWN_SITES)
        table = Table(list(zip(sites, self.k(sites), strict=True)), ("s", "k(s,t)"))
        return [*self._heading("Mean degree k(s,t)"), table, *self.notes]

    def _data(self) -> Mapping[str, object]:
        sites = self._sites(_DRAWN_SITES)
        facts = {"model": self.model, "t": self.t, "closure": self.closure, "rtol": self.rtol}
        return facts | {"error": self.error, "notes": self.notes, "s": sites, "k": self.k(sites)}

    def _draw(self, ax: "Axes") -> None:
        sites = self._sites(_DRAWN_SITES)
        k = self.k(sites)
        ax.plot(sites, k, label=f"{self.closure} closure")
        ax.set(xscale="log", yscale="log" if k.any() else "linear")
        ax.set(xlabel="birth time $s$", ylabel="mean degree $k(s,t)$", title=f"$t$ = {self.t:g}")
        ax.legend()


def evaluated(function: Callable[..., Floats], *arrays: Floats) -> Any:
    """Return a function of flat arrays in the shape of its arguments, or as a float."""
    shape, flat = arrays[0].shape, [array.ravel() for array in arrays]
    found = np.empty(arrays[0].size)
    with np.errstate(all="ignore"):
        for low in range(0, len(found), _CHUNK):
            part = slice(low, low + _CHUNK)
            found[part] = function(*(array[part] for array in flat))
    if np.isnan(found).any():
        raise SolverError("the solution leaves the range of floats here; use a smaller t")
    return found.reshape(shape) if shape else float(found[0])


def integrate(
    model: Model, t: float, *, closure: str | None = None, rtol: float | None = None
) -> Solution:
    """Solve for the mean degree k(s,t).

    Parameters
    ----------
    model : Model
        With numbers for all its parameters.
    t : float
        The final time, in births, up to 1e30.
    closure : str, optional
        The equation to solve. "asymptotic" is the continuum equation (Eq. 2 of the paper), and
        "distinct" the same with no link from a site to itself (Eq. 1). "master" is the master
        equation, which is named "exclusion" or "pairs" where it also follows the pairs of sites,
        and "exact" the exact chain. The default is the most accurate one, or the continuum
        equation where that is close.
    rtol : float, optional
        The relative error allowed in solving it. By default the continuum equation is solved to
        1e-8, and the master equation on its usual grids.

    Returns
    -------
    Solution

    Raises
    ------
    SolverError
        If the tolerance cannot be met.
    Unsupported
        If no method can vouch for the result, or the closure does not fit the model.

    Examples
    --------
    >>> from continuum import integrate, models
    >>> solution = integrate(models.barabasi_albert(), 1e12)
    >>> round(solution.k(1e8), 4)
    100.0
    """
    return Solution(*solved(model, t, closure, rtol))
