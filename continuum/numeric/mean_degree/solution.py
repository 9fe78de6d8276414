"""`integrate`: the choice of closure and solver, and the result."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from continuum.model import FITNESS, Model, require_numbers, require_size
from continuum.numeric.closures import CLOSURES, default_closure, removes_by_weight
from continuum.numeric.mean_degree.equations import Equations, equations_of
from continuum.numeric.mean_degree.linear import linear_method, solve_linear
from continuum.numeric.mean_degree.profile import Profile
from continuum.support.arguments import Floats, one_of, real_array, real_number
from continuum.support.errors import ModelError, SolverError, Unsupported
from continuum.support.results import Result, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_TIME = 1e30
_CHUNK = 2**13
_SHOWN_SITES = 9
_DRAWN_SITES = 200


def checked_request(model: Any, t: Any, closure: Any, rtol: Any) -> tuple[Model, float, str, float]:
    """Return the arguments that both integrators take, checked and with the default closure."""
    model = require_numbers(model)
    time = real_number("t", t, low=1, high=MAX_TIME)
    require_size(model, int(time), MAX_TIME)
    closure = default_closure(model) if closure is None else one_of("closure", closure, CLOSURES)
    if closure == "pairs" and not removes_by_weight(model):
        raise Unsupported('closure="pairs" is for removal by a link weight; leave closure out')
    if closure in ("asymptotic", "distinct") and removes_by_weight(model):
        raise Unsupported(
            "removal by a link weight depends on the degrees of a site's neighbours, which the "
            "continuum equation does not have; leave closure out"
        )
    tolerance = real_number("rtol", rtol, high=0.1)
    if tolerance <= 0:
        raise ModelError(f"rtol={rtol} is not positive; use a value such as 1e-8")
    return model, time, closure, tolerance


def solve(equations: Equations, t: float, rtol: float, tracer: float | None = None) -> Profile:
    """Return the solution up to time t, by the fastest method that applies."""
    duration = t - equations.start
    # A trial step may leave the range of floats; it then fails its error test.
    with np.errstate(all="ignore"):
        if method := linear_method(equations):
            try:
                return solve_linear(method, equations, duration, rtol)
            except SolverError:
                # The iteration for Eq. 1 spans all times at once, and fails at very large rates.
                if not equations.distinct:
                    raise
        from continuum.numeric.mean_degree.marching import solve_cohorts

        return solve_cohorts(equations, duration, rtol, tracer)


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Result):
    """The mean degree k(s,t) of the site born at s, for all times up to `t`.

    Attributes
    ----------
    model : Model
    t : float
        The final time.
    closure : {"asymptotic", "distinct", "exclusion", "pairs"}
    rtol : float
        The tolerance to which the equations are solved.
    notes : tuple of str
        What the equations of this model assume, beyond the continuum limit and the closure.
    """

    model: Model
    t: float
    closure: str
    rtol: float
    notes: tuple[str, ...]
    _degrees: Callable[[Floats, Floats], Floats]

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
        if not any(FITNESS in rule.symbols for rule in self.model.rules):
            return self._degrees
        if self.closure == "exclusion":
            raise Unsupported(
                'the closure "exclusion" gives only the mean over fitness; use closure="distinct"'
            )
        return _traced(equations_of(self.model, self.closure), self.t, self.rtol, value)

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
        facts = [("model", repr(self.model)), ("closure", self.closure), ("rtol", self.rtol)]
        return [f"{quantity} at t = {self.t:g}", Table(facts)]

    def _sections(self) -> list[str | Table]:
        sites = self._sites(_SHOWN_SITES)
        table = Table(list(zip(sites, self.k(sites), strict=True)), ("s", "k(s,t)"))
        return [*self._heading("Mean degree k(s,t)"), table, *self.notes]

    def _data(self) -> Mapping[str, object]:
        sites = self._sites(_DRAWN_SITES)
        facts = {"model": self.model, "t": self.t, "closure": self.closure, "rtol": self.rtol}
        return facts | {"notes": self.notes, "s": sites, "k": self.k(sites)}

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


def degrees_of(profile: Profile) -> Callable[[Floats, Floats], Floats]:
    """Return k(s,t) of a solution."""
    equations = profile.equations
    start = equations.start

    def degrees(s: Floats, t: Floats) -> Floats:
        k = np.maximum(profile.degree(s - start, t - s), 0)
        k[(s == t) & (s > start)] = equations.birth_degrees.mean()
        if (early := t <= start).any():
            k[early] = equations.start_degree * equations.opening(t[early])
        return k

    return degrees


@lru_cache(maxsize=4)
def _traced(
    equations: Equations, t: float, rtol: float, fitness: float
) -> Callable[[Floats, Floats], Floats]:
    return degrees_of(solve(equations, t, rtol, tracer=fitness))


def integrate(
    model: Model, t: float, *, closure: str | None = None, rtol: float = 1e-8
) -> Solution:
    """Integrate the continuum equation for the mean degree k(s,t).

    Parameters
    ----------
    model : Model
        With numbers for all its parameters.
    t : float
        The final time, in births, up to 1e30.
    closure : {"asymptotic", "distinct", "exclusion", "pairs"}, optional
        Which pairs a new link between old sites may join: all (Eq. 2 of the paper), two different
        sites (Eq. 1), or two that are not linked yet. By default, those that the model allows.
        "pairs" is for removal by a link weight, and follows the degrees at both ends of each link.
    rtol : float
        The relative error allowed in the solution of the equation.

    Returns
    -------
    Solution

    Raises
    ------
    SolverError
        If the tolerance cannot be met.
    Unsupported
        For a weight that does not factor, or a link weight together with age or fitness.

    Examples
    --------
    >>> from continuum import integrate, models
    >>> solution = integrate(models.barabasi_albert(), 1e12)
    >>> round(solution.k(1e8), 4)
    100.0
    """
    model, t, closure, rtol = checked_request(model, t, closure, rtol)
    if closure == "exclusion":
        from continuum.numeric.exclusion import solve_exclusion

        solved = solve_exclusion(model, t, rtol)
        return Solution(model, t, closure, rtol, solved.notes, solved.k)
    if closure == "pairs":
        from continuum.numeric.pairs import PairDegrees

        return Solution(model, t, closure, rtol, PairDegrees.notes, PairDegrees(model, t))
    profile = solve(equations_of(model, closure), t, rtol)
    return Solution(model, t, closure, rtol, tuple(profile.notes()), degrees_of(profile))
