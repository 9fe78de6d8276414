"""The degree distribution as a result: its values, its closed form, and how it was found."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy
from numpy.typing import ArrayLike
from sympy import Expr

from continuum.model import Model, require_numbers
from continuum.numeric.degrees.drawing import LEAST_DRAWN, draw_law, with_limit
from continuum.numeric.degrees.precise import Precise
from continuum.numeric.degrees.table import LogDistribution
from continuum.numeric.methods import limit, limit_method, refusal
from continuum.numeric.prediction import Prediction
from continuum.numeric.stationary import long_time
from continuum.support import results
from continuum.support.arguments import (
    Integers,
    birth_numbers,
    broadcast,
    moment_order,
    real_array,
    shown,
    whole_array,
)
from continuum.support.errors import ModelError, SolverError, Unsupported
from continuum.support.figures import label_degrees, name_plot
from continuum.symbolic.stationary.closed_forms import closed_form, linear_births
from continuum.symbolic.stationary.joint import limit_rates
from continuum.symbolic.stationary.settled import settles

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from continuum.numeric.fluctuations.sites import SiteLaws

_LISTED = 11
_NO_SITE = "an infinite network has no s-th site; give a finite t"


@dataclass(frozen=True, eq=False, repr=False)
class DegreeDistribution(results.Result):
    """The share P(k) of the living sites that have k links.

    Attributes
    ----------
    model : Model
    t : int or float
        The number of births, or infinity.
    of : str
        The degree: "k", or in a directed model also "k_in" or "k_out".
    dps : int or None
        With it, values are `mpmath.mpf` numbers good to so many digits.
    """

    model: Model
    t: float
    of: str = "k"
    dps: int | None = None
    _finite: Prediction | None = None

    def pmf(self, k: ArrayLike, s: ArrayLike | None = None) -> Any:
        """Return P(k), for a whole number or an array of them.

        With `s` it is P(k,s,t): the chance that the site born s-th has k links, if it lives.

        Examples
        --------
        >>> from continuum import degree_distribution, models
        >>> degree_distribution(models.barabasi_albert(), 4).pmf([1, 2, 3], s=1).round(3)
        array([0.375, 0.375, 0.25 ])
        """
        if s is not None:
            degrees, births = broadcast(k=whole_array("k", k), s=self._births(s))
            found = self._sites(births).pmf(degrees.ravel(), births.ravel())
            return found.reshape(degrees.shape)[()]
        if self._precise:
            return _each(self._precise.pmf, k)
        return np.exp(self.logpmf(k))

    def logpmf(self, k: ArrayLike) -> Any:
        """Return ln P(k), which stays accurate where P(k) is too small for a float."""
        if self._precise:
            return _each(self._precise.logpmf, k)
        degrees = whole_array("k", k)
        return np.where(degrees < 0, -np.inf, self._table.log_pmf(degrees).clip(max=0))[()]

    def sf(self, k: ArrayLike) -> Any:
        """Return P(K > k), the share of the sites with more than k links."""
        if self._precise:
            return _each(self._precise.sf, k)
        degrees = whole_array("k", k)
        return np.exp(np.where(degrees < 0, 0, self._table.log_sf(degrees).clip(max=0)))[()]

    def mean(self) -> Any:
        """Return the mean degree. It leaves out the link ends of a condensate."""
        return self._precise.mean() if self._precise else self._table.mean

    def mean_degree(self, s: ArrayLike) -> Any:
        """Return the mean degree of the site born s-th, if it lives, at a finite t."""
        if self._finite is None:
            raise Unsupported(_NO_SITE)
        if self._finite.doubts.mean_degree:
            raise refusal("k(s,t)", self._finite.doubts.mean_degree)
        births = real_array("s", s)
        if ((births < 1) | (births > self.t)).any():
            raise ModelError(f"s must be from 1 to t={self.t}, not {shown(s)}")
        return self._finite.mean_degree(births.ravel()).reshape(births.shape)[()]

    def var(self, s: ArrayLike) -> Any:
        """Return the variance of the degree of the site born s-th, if it lives, at a finite t.

        Examples
        --------
        >>> from continuum import degree_distribution, models
        >>> degree_distribution(models.barabasi_albert(), 10_000).var([100, 2500]).round()
        array([91.,  2.])
        """
        births = self._births(s)
        return self._sites(births).var(births.ravel()).reshape(births.shape)[()]

    def moment(self, n: float) -> float:
        """Return the mean of kⁿ for 0 ≤ n ≤ 12, which is infinity where it diverges.

        Examples
        --------
        >>> from continuum import degree_distribution, models
        >>> [round(degree_distribution(models.mixed(u)).moment(2), 6) for u in (1, 0)]
        [6.0, inf]
        """
        from continuum.numeric.fluctuations import finite, infinite

        order = moment_order(n)
        if self._finite is None:
            return infinite.moment(self.model, self.of, self._table, order)
        return finite.moment(self.model, self.of, self._finite, self._table, order)

    def expected_max(self) -> float:
        """Return the mean of the largest degree in a network.

        Examples
        --------
        >>> from continuum import degree_distribution, models
        >>> round(degree_distribution(models.barabasi_albert(), 10_000).expected_max())
        198
        """
        from continuum.numeric.fluctuations import finite, infinite

        if self._finite is None:
            return infinite.expected_max(self._table)
        return finite.expected_max(self.model, self._finite.t, self.of)

    def knn(self, k: ArrayLike) -> Any:
        """Return the mean degree of the neighbours of a site of degree k.

        It is NaN where no site has that degree, or k = 0. In the infinite network it diverges
        with ⟨k²⟩. A directed model needs `of="k"`.

        Examples
        --------
        >>> from continuum import degree_distribution, models
        >>> degree_distribution(models.developing(1), 10_000).knn([1, 10, 100]).round()
        array([72., 60., 52.])
        """
        from continuum.numeric.fluctuations import finite, infinite

        degrees = whole_array("k", k)
        occurs = (degrees > 0) & (self._table.log_pmf(degrees) > -np.inf)
        found = np.full(degrees.shape, np.nan)
        if self._finite is None:
            found[occurs] = infinite.knn(self.model, self.of, self._table, degrees[occurs])
        else:
            found[occurs] = finite.link_ends(self.model, self._finite.t, self.of).knn(
                degrees[occurs]
            )
        return found[()]

    def assortativity(self) -> float:
        """Return Pearson's correlation of the degrees at the two ends of a link.

        It is taken over the links of many networks together, and is NaN if all ends are alike.

        Examples
        --------
        >>> from continuum import degree_distribution, models
        >>> round(degree_distribution(models.callaway(0.5)).assortativity(), 2)
        0.25
        """
        from continuum.numeric.fluctuations import finite, infinite

        if self._finite is None:
            return infinite.assortativity(self.model, self.of, self._table)
        return finite.link_ends(self.model, self._finite.t, self.of).assortativity

    def _births(self, s: ArrayLike) -> Integers:
        if self._finite is None:
            raise Unsupported(_NO_SITE)
        return birth_numbers(s, self._finite.t)

    def _sites(self, births: Integers) -> "SiteLaws":
        from continuum.numeric.fluctuations.finite import single_sites

        return single_sites(self.model, int(self.t), self.of, births)

    @cached_property
    def expr(self) -> Expr | None:
        """P(k) of the infinite network in the symbol `k`, or None without a closed form.

        Where no link is lost, it holds from the degree of a newborn site on.
        """
        form = None if self._finite else closed_form(limit_rates(self.model, self.of))
        if form is None:
            return None
        constants = long_time(self.model, self.of).constants
        if self.tail == "condensate" and constants:
            return None
        return form.xreplace({sympy.Symbol(name): root for name, root in constants.items()})

    @property
    def tail(self) -> str | None:
        """The kind of tail of the infinite network, or None if it has no single one."""
        # A finite network has its P(k) even where the infinite one is out of reach.
        with suppress(*(Unsupported, SolverError) if self._finite else ()):
            return long_time(self.model, self.of).tail if settles(self.model) else None
        return None

    @property
    def method(self) -> str:
        """How the values are found."""
        return self._finite.method if self._finite else limit_method(self.model, self.of)

    @property
    def exact(self) -> bool:
        """Whether the values rest on no closure."""
        return self.method in (("exact",) if self._finite else ("closed form", "master equation"))

    @property
    def largest_degree(self) -> float:
        """The degree above which P(k) is negligible at a finite t, and otherwise infinity."""
        return len(self._finite.pmf) - 1 if self._finite else math.inf

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of the infinite network's P(k) should know."""
        if self._finite:
            return ()
        finite = ("This is the distribution of the finite degrees.",) * (self.tail == "condensate")
        return long_time(self.model, self.of).notes + finite

    @cached_property
    def _table(self) -> LogDistribution:
        if self._finite:
            return LogDistribution.of_prediction(self._finite)
        return limit(self.model, self.of)

    @cached_property
    def _precise(self) -> Precise | None:
        if self.dps is None:
            return None
        births = linear_births(limit_rates(require_numbers(self.model), self.of))
        return Precise(births, self.dps) if births else None

    def _listed(self) -> Integers:
        """Return the first degrees that matter, then powers of ten."""
        first = int(np.argmax(self._table.log_pmf.listed > math.log(LEAST_DRAWN)))
        degrees = np.union1d(first + np.arange(_LISTED), 10 ** np.arange(2, 7))
        return np.asarray(degrees[self._table.log_pmf(degrees) > -700])

    def _summary(self) -> dict[str, object]:
        known = {} if self.model.parameters else {"mean": self._shown(self.mean())}
        return {"method": self.method, "exact": self.exact, "tail": self.tail} | known

    def _columns(self) -> dict[str, Any]:
        if self.model.parameters:
            return {}
        k = self._listed()
        pmf, sf = ([self._shown(x) for x in function(k)] for function in (self.pmf, self.sf))
        return {"k": k.tolist(), "pmf": pmf, "sf": sf}

    def _shown(self, value: Any) -> float | str:
        return str(sympy.Float(value, self.dps)) if self._precise else float(value)

    def _sections(self) -> list[str | results.Table]:
        size = f"t = {self.t:,}" if self._finite else "the infinite network"
        summary = self._summary() | {"exact": "yes" if self.exact else "no"}
        if self._finite:
            summary["tail as t → ∞"] = summary.pop("tail")
        rows = [(name, value) for name, value in summary.items() if value is not None]
        name = f"Degrees {self.of}" if self.model.directed else "Degrees"
        sections: list[str | results.Table] = [f"{name} of {self.model}, {size}"]
        sections += [results.Table(rows), *self.notes]
        if self.expr is not None:
            sections.append(f"P(k) = {self.expr}")
        if columns := self._columns():
            values = list(zip(*columns.values(), strict=True))
            sections.append(results.Table(values, ("k", "P(k)", "P(K > k)")))
        return sections

    def _data(self) -> Mapping[str, object]:
        about = {"model": self.model, "t": self.t, "expr": self.expr, "notes": self.notes}
        about |= {"of": self.of} if self.model.directed else {}
        return about | self._summary() | self._columns()

    def _draw(self, ax: "Axes") -> None:
        # Far below one site in a hundred networks, a finite network has nothing to show.
        least = max(0.01 / self.t, LEAST_DRAWN) ** 1.25 if self._finite else LEAST_DRAWN
        label = f"finite size, {self.method}" if self._finite else self.method
        draw_law(ax, self._table, least, label=label)
        if self._finite:
            ax.set(xscale="log", yscale="log")
            with_limit(ax, self.model, self.of)
        label_degrees(ax, self.of)
        name_plot(ax, self.model, self.t)


def _each(function: Callable[[int], Any], k: ArrayLike) -> Any:
    degrees = whole_array("k", k)
    values = [function(degree) for degree in degrees.ravel().tolist()]
    return np.array(values, dtype=object).reshape(degrees.shape)[()]
