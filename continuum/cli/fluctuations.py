"""The options that show a theory or an ensemble beyond the mean, and what they print."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from continuum.support.figures import POINTS, degree_symbol, name_plot
from continuum.support.results import Result, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHOWN_ROWS = 12
_DEGREES = np.unique(np.geomspace(1, 1e12, 121).round().astype(np.int64))
# A curve ends where the sites above it are this rare: in a network, and in the infinite one.
_FEW_SITES, _FEW_OF_ALL = 0.5, 1e-6
_SITE_TAIL = 1e-4


@dataclass(frozen=True)
class Estimate:
    """A number or a curve, with its standard error if it was measured."""

    value: Any
    stderr: Any = None

    def cells(self) -> list[str]:
        values = np.atleast_1d(self.value)
        errors = np.broadcast_to(np.nan if self.stderr is None else self.stderr, values.shape)
        pairs = zip(values, errors, strict=True)
        return [f"{x:.5g}" + f" ± {error:.2g}" * bool(error >= 0) for x, error in pairs]


@dataclass(frozen=True)
class Curve:
    """A function of the degree."""

    name: str
    k: Any
    values: Estimate


@dataclass(frozen=True, eq=False, repr=False)
class Fluctuations(Result):
    """A `DegreeDistribution` or an `Ensemble`, with more of what it knows."""

    base: Any
    numbers: dict[str, Estimate]
    curves: list[Curve]

    def _sections(self) -> list[str | Table]:
        rows = [(name, *x.cells()) for name, x in self.numbers.items()]
        sections = [*self.base._sections(), Table(rows)]
        for curve in self.curves:
            rows = list(zip(curve.k.tolist(), curve.values.cells(), strict=True))
            sections.append(Table(rows[:: len(rows) // _SHOWN_ROWS + 1], ("k", curve.name)))
        return sections

    def _data(self) -> Mapping[str, object]:
        curves = {x.name: {"k": x.k, **vars(x.values)} for x in self.curves}
        return {**self.base._data(), "fluctuations": self.numbers | curves}

    def _draw(self, ax: "Axes") -> None:
        neighbours = [curve for curve in self.curves if curve.name == "knn(k)"]
        for curve in (curves := neighbours or self.curves):
            drawn = (curve.k > 0) & (curve.values.value > 0) & np.isfinite(curve.values.value)
            points = curve.k[drawn], curve.values.value[drawn]
            if curve.values.stderr is None:
                ax.plot(*points, label=curve.name)
            else:
                ax.errorbar(*points, curve.values.stderr[drawn], label=curve.name, **POINTS)
            if drawn.any():
                ax.set(xscale="log", yscale="linear" if neighbours else "log")
        if not curves:
            self.base.plot(ax)
            return
        k = degree_symbol(self.base.of)
        ax.set(xlabel=f"${k}$", ylabel=r"$k_\mathrm{nn}(k)$" if neighbours else f"$P({k},s,t)$")
        if not neighbours:
            ax.legend(frameon=False)
        name_plot(ax, self.base.model, self.base.t)


def beyond_the_mean(base: Any, births: Sequence[int], moments: bool, correlations: bool) -> Result:
    """Return a result with what the options ask for."""
    if not (births or moments or correlations):
        return cast("Result", base)
    measured = hasattr(base, "runs")

    def ask(method: Callable[..., Any], *arguments: Any) -> Estimate:
        return (
            Estimate(*method(*arguments, stderr=True)) if measured else Estimate(method(*arguments))
        )

    numbers: dict[str, Estimate] = {}
    curves = []
    if moments:
        numbers |= {f"moment {n}": ask(base.moment, n) for n in (1, 2, 3)}
        numbers["expected largest degree"] = ask(base.expected_max)
    for s in births:
        numbers[f"variance of site {s}"] = ask(base.var, s)
        degrees = np.append(0, _DEGREES)
        if measured:
            degrees = np.arange(len(base.degree_counts))
        law = base.pmf(degrees, s)
        degrees = degrees[law > _SITE_TAIL * np.max(law)]
        curves.append(Curve(f"P(k, s={s})", degrees, ask(base.pmf, degrees, s)))
    if correlations:
        numbers["assortativity"] = ask(base.assortativity)
        degrees = _DEGREES[base.pmf(_DEGREES) > 0]
        if not measured:
            degrees = degrees[base.sf(degrees - 1) > (_FEW_SITES / base.t or _FEW_OF_ALL)]
        curves.append(Curve("knn(k)", degrees, ask(base.knn, degrees)))
    return Fluctuations(base, numbers, curves)
