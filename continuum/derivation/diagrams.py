"""The plots of a derivation: its exponents against one parameter, and its phase diagram in two."""

import re
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy
from sympy import Symbol
from sympy.core.alphabets import greeks

from continuum.derivation import phases
from continuum.derivation.search import bound
from continuum.support.arguments import Floats, one_of, real_number, shown
from continuum.support.errors import ModelError, Unsupported
from continuum.support.imports import optional
from continuum.symbolic.parameters import ranges
from continuum.symbolic.parameters.points import scatter, values
from continuum.symbolic.stationary import regimes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from continuum.derivation.result import Derivation

Span = tuple[float, float]

# Light tints that differ in grey too, and for readers who mix up red and green.
_COLOURS = {
    regimes.POWER_LAW: "#cfe3f5",
    regimes.LOGNORMAL: "#c9b8de",
    regimes.STRETCHED: "#9fd6c0",
    regimes.EXPONENTIAL: "#fdf0c4",
    regimes.CUT_OFF: "#d9d9d9",
    regimes.CONDENSATE: "#f0a98c",
}
_OTHER, _INK = "#f2f2f2", "#1f4e79"
_CURVES: dict[str, Any] = {"beta": {"color": _INK}, "gamma": {"color": "#a33b12", "ls": "--"}}
_DASHES = ("-", "--", ":")
_GAMMAS = (1.5, 2.25, 2.5, 3, 4, 6, 10)
_HIGHEST = 8
# Points along an axis: where formulas give the values, and where each takes a solution.
_LINE, _SOLVED_LINE, _GRID, _SOLVED_GRID = 400, 30, 161, 15


def plot(d: "Derivation", ax: "Axes | None", given: Mapping[str, Any]) -> "Axes":
    """Draw against the free parameters. `given` holds a range or a value for some of them."""
    for name in given:
        if not d.model.parameters:
            raise ModelError(f"the model has no parameter {name!r}; it has none")
        one_of("parameter", name, d.model.parameters)
    spans = {name: _span(name, x) for name, x in given.items() if isinstance(x, tuple | list)}
    if fixed := {name: x for name, x in given.items() if name not in spans}:
        d = bound(d, fixed)
    axes = [Symbol(name) for name in dict.fromkeys([*spans, *d.model.parameters])]
    if len(axes) > 2:
        raise ModelError(
            f"a plot has two axes, but {', '.join(map(str, axes))} are free; "
            f"give the others a value, as {axes[-1]}=1"
        )
    ends = {x: spans.get(x.name) or _whole_span(d, x) for x in axes}
    if ax is None:
        _, ax = optional("matplotlib.pyplot", "plot").subplots(layout="constrained")
    assert ax is not None
    if len(axes) == 2:
        _draw_phases(d, ax, ends)
    elif axes:
        _draw_exponents(d, ax, axes[0], ends[axes[0]])
    elif d.beta is not None and d.beta.is_number:
        ratios = np.geomspace(1e-3, 1)
        ax.loglog(ratios, ratios ** -float(d.beta), label=f"β = {float(d.beta):.4g}")
        ax.set(xlabel="$s/t$", ylabel=r"$(s/t)^{-\beta}$")
        ax.legend()
    else:
        raise Unsupported("β is not known as a number; plot integrate(model, t) instead")
    return ax


def _span(name: str, ends: Any) -> Span:
    numbers = [real_number(name, end) for end in ends]
    if len(numbers) != 2 or not -np.inf < numbers[0] < numbers[1] < np.inf:
        raise ModelError(f"{name} needs a rising range such as (0, 1), not {shown(ends)}")
    return numbers[0], numbers[1]


def _whole_span(d: "Derivation", x: Symbol) -> Span:
    """Return the possible values of a parameter; without an end, well past each boundary."""
    valid = phases.possible(d)
    points = scatter(valid, phases.parameters(d))[x]
    if not points.size:
        raise ModelError(f"no value of {x} makes the model possible")
    marks = [
        float(b.equation.rhs)
        for b in d.boundaries
        if b.equation.lhs == x and b.equation.rhs.is_number
    ]
    edges = np.array([0, 1, *map(float, ranges.boundaries([valid], x))])
    ends = [
        edges[np.abs(edges - end).argmin()] if abs(end) < 1e4 + abs(edges).max() else None
        for end in (points.min(), points.max())
    ]
    known = [*marks, *(end for end in ends if end is not None)] or [0]
    margin = 2 * np.ptp(known) or max(abs(known[0]), 2 if ends == [None, None] else 4)
    low, high = ends
    return min(known) - margin if low is None else low, max(
        known
    ) + margin if high is None else high


def _label(x: Symbol) -> str:
    """Return a name as a mathematical symbol if it is one, and otherwise as it stands."""
    match = re.fullmatch(r"([A-Za-z]+)(\d*|_[A-Za-z0-9]+)", x.name)
    return f"${sympy.latex(x)}$" if match and (len(match[1]) == 1 or match[1] in greeks) else x.name


def _legend(ax: "Axes", tails: list[str], lines: list[Any]) -> None:
    from matplotlib.patches import Patch

    areas = [Patch(fc=_COLOURS.get(x, _OTHER), ec="0.3", lw=0.5, label=x) for x in tails]
    columns = len(handles := [*lines, *areas])
    ax.legend(
        handles=handles,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=columns if columns < 5 else 3 + (columns > 6),
        frameon=False,
        fontsize="small",
        columnspacing=1.2,
        handlelength=1.5,
    )


def _draw_exponents(d: "Derivation", ax: "Axes", x: Symbol, span: Span) -> None:
    """Draw β and γ over the tinted phases, with a break and a mark at each boundary."""
    marks = sorted({float(b.equation.rhs) for b in d.boundaries})
    marks = [mark for mark in marks if span[0] <= mark <= span[1]]
    edges = map(float, ranges.boundaries([phases.possible(d), *d.conditions.values()], x))
    cuts = sorted({*span, *marks, *(edge for edge in edges if span[0] < edge < span[1])})
    pieces, tails = [], {}
    for low, high in pairwise(cuts):
        middle = {x: np.array([(low + high) / 2])}
        if (tail := str(phases.tails_at(d, middle)[0])) != phases.IMPOSSIBLE:
            tails[tail] = ax.axvspan(low, high, fc=_COLOURS.get(tail, _OTHER), alpha=0.6, lw=0)
            pieces.append((low, high, middle))
    if not pieces:
        raise ModelError(f"no {x} from {span[0]:g} to {span[1]:g} makes the model possible")
    lines, heights = [], [0.0, 1.0]
    for name, style in _CURVES.items():
        formula, holds, curve = getattr(d, name), d.conditions[name], []
        closed = formula is not None and phases.is_closed(d, formula, holds)
        for low, high, middle in pieces:
            size = _LINE if closed and values(holds, middle)[0] else _SOLVED_LINE
            shares = (1 - np.cos(np.linspace(0.01, np.pi - 0.01, size))) / 2
            curve += [*(low + (high - low) * shares), np.nan]
        places = np.array(curve)
        found = phases.exponents_at(d, name, {x: places})
        at_marks = phases.exponents_at(d, name, {x: np.array(marks)})
        if np.isfinite([*found, *at_marks]).any():
            # A dot stands at each boundary, where an exponent may have a value of its own.
            dots = [*range(len(places), len(places) + 2 * len(marks), 2)]
            places, found = (
                np.r_[y, np.c_[z, np.full(len(marks), np.nan)].ravel()]
                for y, z in ((places, marks), (found, at_marks))
            )
            lines += ax.plot(
                places, found, marker="o", ms=4, markevery=dots, label=f"$\\{name}$", **style
            )
            heights += [*found[np.isfinite(found)]]
    for mark in marks:
        ax.axvline(mark, color="0.3", lw=0.8, ls=":")
        ax.annotate(
            f"{mark:.4g}".replace("-", "−"),
            (mark, 1),
            (3, -3),
            xycoords=ax.get_xaxis_transform(),
            textcoords="offset points",
            va="top",
            size="small",
        )
    top = min(max(heights), max(_HIGHEST, 2 * min((y for y in heights if y > 2), default=0)))
    bottom = max(min(heights), -3)
    ax.set(xlim=span, ylim=(bottom - 0.04 * (top - bottom), top + 0.08 * (top - bottom)))
    ax.set(xlabel=_label(x), ylabel="exponent")
    _legend(ax, list(tails), lines)


def _draw_phases(d: "Derivation", ax: "Axes", spans: Mapping[Symbol, Span]) -> None:
    """Draw the area of each tail, the tails that hold on a line only, and lines of equal γ."""
    from matplotlib.patches import PathPatch

    (x, y), closed = spans, phases.is_closed(d)
    size, ends = _GRID if closed else _SOLVED_GRID, np.array(list(spans.values()))

    def place(indices: Floats) -> Floats:
        # Off the frame and off round numbers, where a phase may be a mere line.
        margins = np.array([np.e, np.pi]) * 1e-5
        shares = margins + indices / (size - 1) * (1 - 2.7 * margins)
        return np.asarray(ends[:, 0] + np.ptp(ends, axis=1) * shares)

    def tails_at(indices: Floats) -> Any:
        return phases.tails_at(d, dict(zip(spans, np.moveaxis(place(indices), -1, 0), strict=True)))

    indices = np.stack(np.meshgrid(*2 * [np.arange(size, dtype=float)]), axis=-1)
    grid = tails_at(indices)
    if not (tails := sorted(set(grid.ravel()) - {phases.IMPOSSIBLE})):
        raise ModelError(f"no {x} and {y} in these ranges make the model possible")
    for tail in tails:
        outline = _outline(tail, grid, tails_at, 12 if closed else 6)
        outline.vertices = place(outline.vertices)
        ax.add_patch(
            PathPatch(outline, fc=_COLOURS.get(tail, _OTHER), ec="0.15", lw=0.8, label=tail)
        )
    points = dict(zip(spans, np.moveaxis(place(indices), -1, 0), strict=True))
    lines = _draw_thin_phases(d, ax, spans, tails) if closed else []
    if d.gamma is not None and phases.is_closed(d, d.gamma, d.conditions["gamma"]):
        gammas = np.ma.masked_invalid(phases.exponents_at(d, "gamma", points))
        if gammas.count() and (levels := [z for z in _GAMMAS if gammas.min() < z < gammas.max()]):
            contours = ax.contour(*points.values(), gammas, levels, colors=_INK, linewidths=0.6)
            ax.clabel(contours, fmt=lambda level: f"$\\gamma = {level:g}$", fontsize="small")
    ax.set(xlim=spans[x], ylim=spans[y], xlabel=_label(x), ylabel=_label(y))
    _legend(ax, list(tails), lines)


def _outline(tail: str, grid: Any, tails_at: Callable[[Floats], Any], halvings: int) -> Any:
    """Return the path around one tail's nodes of a grid, with each crossing found by bisection."""
    from contourpy import contour_generator
    from matplotlib.path import Path

    inside = grid == tail
    filled: Any = contour_generator(z=inside * 1.0, fill_type="OuterCode").filled(0.5, 1.5)
    parts, codes = filled
    vertices = np.concatenate(parts)
    crossing = (vertices % 1 != 0).any(axis=1)
    low, high = np.floor(vertices[crossing]), np.ceil(vertices[crossing])
    starts_inside = inside[low[:, 1].astype(int), low[:, 0].astype(int)]
    for _ in range(halvings if crossing.any() else 0):
        middle = (low + high) / 2
        same = ((tails_at(middle) == tail) == starts_inside)[:, None]
        low, high = np.where(same, middle, low), np.where(same, high, middle)
    vertices[crossing] = (low + high) / 2
    return Path(vertices, np.concatenate(codes))


def _draw_thin_phases(
    d: "Derivation", ax: "Axes", spans: Mapping[Symbol, Span], wide: list[str]
) -> list[Any]:
    """Draw each tail that holds on a line only, and return one line of each for the legend."""
    from contourpy import contour_generator

    ends = np.array(list(spans.values()))
    wider = ends + 1e-4 * np.ptp(ends, axis=1)[:, None] * [-1, 1]
    xs, ys = np.meshgrid(*np.linspace(wider[:, 0], wider[:, 1], _GRID).T)
    lines: dict[str, Any] = {}
    for tail, when in d.regimes:
        dashes = _DASHES[len(lines) % len(_DASHES)]
        for equality in sorted(when.atoms(sympy.Eq), key=str) if tail not in wide else ():
            # The line belongs to this tail where the regime holds on it, and not beside it.
            on, beside = (when.xreplace({equality: z}) for z in (sympy.true, sympy.false))
            gap = sympy.together(equality.lhs - equality.rhs).as_numer_denom()[0]
            heights = np.ma.masked_invalid(values(gap, dict(zip(spans, (xs, ys), strict=True))))
            paths: Any = contour_generator(xs, ys, heights, line_type="Separate").lines(0)
            for path in (points.clip(*ends.T).T for points in paths):
                if (own := values(on & ~beside, dict(zip(spans, path, strict=True)))).sum() > 2:
                    x, y = np.where(own, path, np.nan)
                    (lines[tail],) = ax.plot(
                        x, y, "k", ls=dashes, lw=2.2, label=tail, clip_on=False, zorder=3
                    )
    return list(lines.values())
