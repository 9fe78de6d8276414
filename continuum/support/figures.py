"""What the plots of results share: points simulate, lines are finite and dashes the limit."""

import re
import textwrap
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LIMIT: dict[str, Any] = {"linestyle": "--", "linewidth": 0.9}
POINTS: dict[str, Any] = {"fmt": "o", "markersize": 3.5, "elinewidth": 0.8, "capsize": 1.5}
_TITLE_WIDTH, _TITLE_LINES = 72, 3


def name_plot(ax: "Axes", subject: object, t: float | None) -> None:
    """Give a plot its model and size as a title, which is never read as mathematics."""
    size = "" if t is None else "t → ∞" if t == float("inf") else f"t = {t:,.7g}"
    name = re.sub(r"^Model\((.*)\)", r"\1", str(subject))
    lines = textwrap.wrap(name, _TITLE_WIDTH, max_lines=_TITLE_LINES, placeholder=" …")
    joint = ",  " if len(lines[-1] + size) < _TITLE_WIDTH else "\n"
    ax.set_title("\n".join(lines) + joint * bool(size) + size, fontsize="medium", parse_math=False)
    ax.tick_params(which="both", direction="in", top=True, right=True)


def degree_symbol(of: str) -> str:
    """Return the name of a degree in LaTeX."""
    return "k" if of == "k" else rf"k_\mathrm{{{of.removeprefix('k_')}}}"


def label_degrees(ax: "Axes", of: str) -> None:
    """Label the axes of P(k), make them logarithmic, and add the legend of what is drawn."""
    k = degree_symbol(of)
    ax.set(
        xlabel=f"{'' if of == 'k' else of.removeprefix('k_') + '-'}degree ${k}$", ylabel=f"$P({k})$"
    )
    if any(len(line.get_xydata()) for line in ax.lines):  # type: ignore[arg-type]
        ax.set(xscale="log", yscale="log")
        ax.legend(frameon=False)
