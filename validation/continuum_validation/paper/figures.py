"""The figures. Points are simulations, solid lines the theory at their size, dashes the limit."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from continuum import degree_distribution, derive, mean_cluster_size, models
from continuum.model import evaluate
from continuum.support.figures import LIMIT
from continuum_validation.paper.experiments import (
    ADDITION,
    PRODUCT_REMOVAL,
    REMOVAL,
    UNIFORM_ADDITION,
    Experiments,
)
from continuum_validation.validating import Report

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

STYLE = {
    "font.family": "STIXGeneral",
    "mathtext.fontset": "stix",
    "font.size": 10,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "xtick.direction": "in",
    "ytick.direction": "in",
    "xtick.top": True,
    "ytick.right": True,
    "savefig.dpi": 220,
    "pdf.fonttype": 42,
}
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_ACROSS_THE_BALANCE = (-0.75, -0.5, -0.4, -0.25, 0.0)


def _figure(panels: int = 1) -> tuple["Figure", Sequence["Axes"]]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.8 if panels == 1 else 7.4, 3.4), layout="constrained")
    return figure, list(figure.subplots(1, panels, squeeze=False)[0])


def _key(ax: "Axes", limit: str, **placing: Any) -> None:
    """Add the legend, with the meaning of points, lines and dashes after the other entries."""
    ax.plot([], [], "o", ms=3, color="0.35", label="simulation")
    ax.plot([], [], color="0.35", label="finite size")
    ax.plot([], [], color="0.35", label=limit, **LIMIT)
    if placing:
        ax.legend(**placing)
    else:
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def _mean_degrees(experiments: Experiments, rates: Sequence[float]) -> "Figure":
    figure, (ax,) = _figure()
    for c, colour in zip(rates, _COLOURS, strict=False):
        report = experiments.reports[c]
        _draw_mean_degree(ax, report, color=colour, label=f"$c={c:g}$")
    ax.set(xlabel="$s$", ylabel=r"$\bar k(s,t)$", title=_size(report))
    _key(ax, "Eq. 4")
    return figure


def _draw_mean_degree(ax: "Axes", report: Report, **style: Any) -> None:
    report.mean_degree.draw(ax, **style)
    births = np.geomspace(report.mean_degree.at[0], report.t)
    power = (births / report.t) ** -(report.beta.asymptotic or 0)
    ax.plot(births, (1 + report.shift) * power - report.shift, color=style["color"], **LIMIT)


def _draw_distribution(ax: "Axes", report: Report, degrees: int, **style: Any) -> None:
    assert report.distribution
    report.distribution.draw(ax, **style)
    k = np.unique(np.rint(np.geomspace(1, degrees, 80)))
    ax.plot(k, degree_distribution(report.model).pmf(k), color=style["color"], **LIMIT)
    ax.set(xlabel="$k$", ylabel="$P(k)$")


def _draw_exponent(ax: "Axes", experiments: Experiments, name: str, rates: Any) -> None:
    limit = getattr(derive(models.developing()), name)
    ax.plot(rates, evaluate(limit, c=rates), color="0.35", **LIMIT)
    for group, colour, kind in (
        (REMOVAL, _COLOURS[0], "decaying"),
        (ADDITION, _COLOURS[1], "developing"),
    ):
        found = {c: getattr(experiments.reports[c], name) for c in group}
        shown = {c: x for c, x in found.items() if None not in (x.asymptotic, x.finite, x.stderr)}
        measured, errors, finite = (
            [getattr(x, part) for x in shown.values()] for part in ("measured", "stderr", "finite")
        )
        ax.plot(
            list(shown),
            finite,
            color=colour,
            label=f"{kind}, $t={_power(experiments.reports[group[0]].t)}$",
        )
        ax.errorbar(list(shown), measured, errors, fmt="o", ms=3.5, color=colour, capsize=2)
    ax.set_xscale("asinh", linear_width=0.8)
    ticks = [-1, -0.5, 0, 0.5, 1, 2, 5]
    ax.set_xticks(ticks, [f"${tick:g}$" for tick in ticks])
    ax.set_xticks([], minor=True)
    ax.set(xlabel="$c$", ylabel=f"$\\{name}$", xlim=(-1, 6))
    ax.axvline(-0.5, color="0.8", linewidth=0.6, zorder=0)


def draw_beta(ax: "Axes", experiments: Experiments) -> None:
    """Draw β against c."""
    _draw_exponent(ax, experiments, "beta", np.linspace(-0.91, 6, 1500))
    ax.set_yscale("asinh", linear_width=1)
    ticks = [-4, -2, -1, -0.5, 0, 0.5, 1]
    ax.set_yticks(ticks, [f"${tick:g}$" for tick in ticks])
    ax.set_yticks([], minor=True)
    ax.set_ylim(-5, 1.5)
    ax.axhline(0, color="0.8", linewidth=0.6, zorder=0)
    _key(ax, "Eqs. 5 and 7", loc="lower right")


def _exponents(experiments: Experiments) -> "Figure":
    figure, (left, right) = _figure(2)
    draw_beta(left, experiments)
    _draw_exponent(right, experiments, "gamma", np.linspace(-0.42, 6, 1500))
    right.set_ylim(1.5, 5.5)
    return figure


def _distributions(experiments: Experiments) -> "Figure":
    figure, (ax,) = _figure()
    for c, colour in zip(_ACROSS_THE_BALANCE, _COLOURS, strict=False):
        _draw_distribution(ax, experiments.reports[c], 1000, color=colour, label=f"$c={c:g}$")
    ax.set(ylim=(1e-10, 1), title="$P(k)$ across $c=-1/2$")
    _key(ax, r"$t\to\infty$")
    return figure


def _variants(experiments: Experiments) -> "Figure":
    figure, (left, right) = _figure(2)
    variants = (
        (experiments.uniform_addition, f"uniform addition, $c={UNIFORM_ADDITION:g}$"),
        (experiments.product_removal, f"removal by $k_ik_j$, $c={PRODUCT_REMOVAL:g}$"),
    )
    for (report, label), colour in zip(variants, _COLOURS, strict=False):
        if report.tail == "power law":
            _draw_mean_degree(left, report, color=colour, label=label)
        else:
            report.mean_degree.draw(left, color=colour, label=label)
        _draw_distribution(right, report, 300, color=colour)
    left.set(xlabel="$s$", ylabel=r"$\bar k(s,t)$")
    left.set_ylim(top=4 * left.get_ylim()[1])
    right.set_ylim(1e-8, 1)
    _key(left, r"$t\to\infty$", loc="upper right")
    return figure


def _clusters(experiments: Experiments) -> "Figure":
    figure, (mean, largest) = _figure(2)
    rates = np.linspace(-0.99, -0.085, 300)
    limit = evaluate(mean_cluster_size(models.decaying()), c=rates)
    mean.plot(rates, limit, color="0.35", label=r"$t\to\infty$", **LIMIT)
    for (t, ensembles), colour, marker in zip(
        experiments.clusters.items(), _COLOURS, "os", strict=False
    ):
        style: dict[str, Any] = {
            "fmt": marker,
            "ms": 3.5,
            "color": colour,
            "label": f"$t={_power(t)}$",
        }
        for ax, name, scale in ((mean, "mean", 1), (largest, "largest", t)):
            values, errors = (
                [getattr(x.clusters, part) / scale for x in ensembles.values()]
                for part in (name, f"{name}_stderr")
            )
            ax.errorbar(list(ensembles), values, errors, **style)
    for ax, label in (
        (mean, r"mean cluster size $\chi$"),
        (largest, "share of the largest cluster"),
    ):
        ax.set(xlabel="$c$", ylabel=label, yscale="log", xlim=(-1, 0))
        ax.axvline(-0.5, color="0.8", linewidth=0.6, zorder=0)
        ax.legend(loc="upper left")
    return figure


def _power(number: int) -> str:
    exponent = np.log10(number)
    return f"10^{{{exponent:g}}}" if exponent.is_integer() else str(number)


def _size(report: Report) -> str:
    return f"$t={_power(report.t)}$, ${_power(report.runs)}$ runs"


FIGURES: dict[str, Callable[[Experiments], "Figure"]] = {
    "fig1a": partial(_mean_degrees, rates=REMOVAL[1:]),
    "fig1b": partial(_mean_degrees, rates=ADDITION),
    "fig2": _exponents,
    "degree_distribution": _distributions,
    "variants": _variants,
    "clusters": _clusters,
}
