"""`integrate` and its result."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from continuum.model import InitialNetwork, Model, RateEquation, require_numbers, require_size
from continuum.model.stored import require_values
from continuum.numeric.mean_degree.solver import FieldSolution, solve_equation
from continuum.numeric.methods import CLOSURES, mean_degrees
from continuum.numeric.prediction import MeanDegrees
from continuum.numeric.rates import rates_of
from continuum.support.arguments import Floats, one_of, real_array, real_number
from continuum.support.errors import ModelError, SolverError, Unsupported
from continuum.support.figures import LIMIT, name_plot
from continuum.support.results import Result, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_TIME = 1e30
_CHUNK = 2**13
_SHOWN_SITES = 9
_DRAWN_SITES = 200


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Result):
    """The mean degree k(s,t) of the site born at s, for all times up to `t`.

    Attributes
    ----------
    model : Model or RateEquation
    t : float
        The final time.
    rtol : float or None
        The tolerance that was asked for.
    of : str
        The degree or the field that it shows by default.
    """

    model: Model | RateEquation
    t: float
    rtol: float | None
    of: str
    _closure: str | None
    _degrees: MeanDegrees

    @classmethod
    def _solve(
        cls, model: Any, t: Any, closure: Any, rtol: Any, of: Any = None, links: bool = False
    ) -> Self:
        """Check the arguments that both integrators take, and solve."""
        tolerance = None if rtol is None else real_number("rtol", rtol, high=0.1)
        if tolerance is not None and tolerance <= 0:
            raise ModelError(f"rtol={rtol} is not positive; use a value such as 1e-8")
        if isinstance(model, RateEquation):
            if links:
                raise Unsupported("n(s,s′,t) needs a model's rules; a rate equation has no links")
            if closure is not None:
                raise ModelError("closure picks the equation of a model; leave it out for your own")
            t = real_number("t", t, low=float(require_values(model).start), high=MAX_TIME)
            of = model.field(of)
            return cls(model, t, tolerance, of, None, solve_equation(model, t, tolerance, of))
        model, t = require_numbers(model), real_number("t", t, low=1, high=MAX_TIME)
        require_size(model, int(t), MAX_TIME)
        closure = None if closure is None else one_of("closure", closure, CLOSURES)
        of = model.degree_name(of)
        degrees = mean_degrees(model, t, closure, tolerance, links, of)
        return cls(model, t, tolerance, of, closure, degrees)

    @property
    def closure(self) -> str:
        """The equation that was solved, by the name that `integrate` takes, or "equation"."""
        return self._degrees.closure

    @property
    def error(self) -> float:
        """The estimated relative error made in solving that equation."""
        return float(self._degrees.error)

    @property
    def notes(self) -> tuple[str, ...]:
        """What the equation assumes of this model."""
        return self._degrees.notes

    def k(
        self,
        s: ArrayLike,
        t: ArrayLike | None = None,
        *,
        fitness: float | None = None,
        of: str | None = None,
    ) -> Any:
        """Return the mean degree of the site born at s, if it lives, at time t.

        Parameters
        ----------
        s, t : float or array
            They broadcast, with 0 ≤ s ≤ t. By default t is the final time.
        fitness : float, optional
            The fitness of the site. By default the degree is a mean over its law.
        of : str, optional
            Another field of the equation, or another degree of a directed model.

        Returns
        -------
        float or array
        """
        degrees = self._degrees if of in (None, self.of) else self._other(of)
        if fitness is None:
            return evaluated(degrees, *self._checked(t, s=s))
        if self.model.fitness is None:
            raise ModelError(f"fitness={fitness} has no meaning, as the model has no fitness law")
        value = real_number("fitness", fitness, *self.model.fitness.distribution.support())
        matters = isinstance(self.model, RateEquation) or rates_of(self.model).uses_fitness
        return evaluated(degrees.of_fitness(value) if matters else degrees, *self._checked(t, s=s))

    @cached_property
    def _others(self) -> dict[str, MeanDegrees]:
        return {}

    def _other(self, of: str | None) -> MeanDegrees:
        if isinstance(self.model, RateEquation) and isinstance(self._degrees, FieldSolution):
            return replace(self._degrees, fields=(self.model.fields.index(self.model.field(of)),))
        assert isinstance(self.model, Model)
        if (of := self.model.degree_name(of)) not in self._others:
            self._others[of] = mean_degrees(self.model, self.t, self._closure, self.rtol, of=of)
        return self._others[of]

    @property
    def _first(self) -> float:
        start = self.model.start
        return start.sites if isinstance(start, InitialNetwork) else float(start)

    @property
    def _shown(self) -> tuple[str, ...]:
        """The fields of a table or a plot: all of an equation's, the default one first."""
        fields = self.model.fields if isinstance(self.model, RateEquation) else ()
        return (self.of, *(name for name in fields if name != self.of))

    def _checked(self, t: ArrayLike | None, **sites: ArrayLike) -> list[Floats]:
        """Return birth times and then a time as arrays of one shape, within this solution."""
        times = np.asarray(self.t) if t is None else real_array("t", t)
        first = self._first
        if (outside := (times < first) | (times > self.t)).any():
            raise ModelError(
                f"t={times[outside][0]:g} is outside this solution; use {first:g} to {self.t:g}"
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
        return np.unique(np.geomspace(1, max(self.t, 1), count).round().clip(max=self.t))

    def _heading(self, quantity: str) -> list[str | Table]:
        facts = [("model", repr(self.model)), ("closure", self.closure)]
        if isinstance(self.model, RateEquation):
            facts = [("equation", repr(self.model))]
        error = ("numerical error", f"{self.error:.0e}")
        return [f"{quantity} at t = {self.t:g}", Table([*facts, error])]

    def _sections(self) -> list[str | Table]:
        sites, names = self._sites(_SHOWN_SITES), [f"{name}(s,t)" for name in self._shown]
        columns = [self.k(sites, of=name) for name in self._shown]
        table = Table(list(zip(sites, *columns, strict=True)), ("s", *names))
        what = "Solution" if isinstance(self.model, RateEquation) else "Mean degree"
        return [*self._heading(f"{what} {', '.join(names)}"), table, *self.notes]

    def _data(self) -> Mapping[str, object]:
        sites = self._sites(_DRAWN_SITES)
        facts = {"model": self.model, "t": self.t, "closure": self.closure, "rtol": self.rtol}
        fields = {name: self.k(sites, of=name) for name in self._shown}
        found = {"error": self.error, "notes": self.notes, "of": self.of, "s": sites}
        return (
            facts
            | found
            | {"k": fields[self.of]}
            | ({"fields": fields} if fields.keys() - {self.of} else {})
        )

    def _draw(self, ax: "Axes") -> None:
        sites = self._sites(_DRAWN_SITES)
        fields = {name: self.k(sites, of=name) for name in self._shown}
        own = isinstance(self.model, RateEquation)
        for name, k in fields.items():
            label = f"{name}(s,t)" if own else f"{self.closure} closure"
            ax.plot(sites, k, label=label.lstrip("_"))  # a legend would hide it
        self._draw_limit(ax, sites, fields[self.of])
        ax.set(xscale="log", yscale="log" if np.any(list(fields.values())) else "linear")
        quantity = "field" if own else f"mean degree {self.of}(s,t)"
        ax.set(xlabel="birth time $s$", ylabel=quantity)
        ax.legend(frameon=False)
        name_plot(ax, self.model, self.t)

    def _draw_limit(self, ax: "Axes", sites: Floats, k: Floats) -> None:
        """Draw the asymptotic power of s through the middle of the curve, if a model has one."""
        from continuum.numeric.stationary import long_time

        with suppress(Unsupported, SolverError):
            limit = long_time(self.model, self.of) if isinstance(self.model, Model) else None
            if limit and limit.tail == "power law" and limit.beta > 0:
                beta, middle = float(limit.beta), sites.searchsorted(np.sqrt(self.t))
                power = k[middle] * (sites / sites[middle]) ** -beta
                label = rf"$t \to \infty$, $\beta = {beta:.3g}$"
                ax.plot(sites, power, color="0.3", label=label, **LIMIT)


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
    model: Model | RateEquation,
    t: float,
    *,
    closure: str | None = None,
    rtol: float | None = None,
    of: str | None = None,
) -> Solution:
    """Solve for the mean degree k(s,t) of a model, or for the fields of a rate equation.

    Parameters
    ----------
    model : Model or RateEquation
        With numbers for all its parameters.
    t : float
        The final time, in births, up to 1e30.
    closure : str, optional
        A model's equation. "asymptotic" is the continuum equation (Eq. 2 of the paper), and
        "distinct" the same with no link from a site to itself (Eq. 1). "master" is the master
        equation, which is named "exclusion" or "pairs" where it also follows the pairs of sites,
        and "exact" the exact chain. The default is the most accurate one, or the continuum
        equation where that is close.
    rtol : float, optional
        The relative error allowed in solving it. By default the continuum equation is solved to
        1e-8, and the master equation on its usual grids.
    of : str, optional
        The field to show, by default the first; for a directed model "k_in", "k_out" or "k".

    Returns
    -------
    Solution

    Raises
    ------
    SolverError
        If the tolerance cannot be met, a field blows up or turns negative, or a total vanishes.
    Unsupported
        If no method can vouch for the result, or the closure does not fit the model.

    Examples
    --------
    >>> from continuum import integrate, models
    >>> solution = integrate(models.barabasi_albert(), 1e12)
    >>> round(solution.k(1e8), 4)
    100.0
    """
    return Solution._solve(model, t, closure, rtol, of)
