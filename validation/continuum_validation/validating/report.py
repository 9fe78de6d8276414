"""What `validate` found, and the ways to show it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from continuum.model import Model, RateEquation
from continuum.numeric.degrees.drawing import with_limit
from continuum.numeric.methods import continuum_is_close
from continuum.support.arguments import Floats, counted
from continuum.support.figures import LIMIT, POINTS, degree_symbol, name_plot
from continuum.support.results import Table
from continuum_validation.validating.scaling import (
    CLOSE_ENOUGH,
    Convergence,
    convergence,
    power_law_shift,
)
from continuum_validation.verdicts import Judged, Verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Exponent:
    """An exponent, three ways. A value is None where it does not exist or the data are too few.

    Attributes
    ----------
    asymptotic : float or None
        The derived exponent of the infinite network.
    finite : float or None
        The estimator applied to the theory at the simulated size.
    measured, stderr : float or None
        The estimator applied to the simulation, and its standard error across runs.
    """

    asymptotic: float | None
    finite: float | None
    measured: float | None
    stderr: float | None

    @classmethod
    def of(cls, *values: Any) -> Self:
        """Make the exponent from numbers of any kind, with None for NaN."""
        return cls(*(None if x is None or math.isnan(x) else float(x) for x in values))


@dataclass(frozen=True, eq=False)
class Profile:
    """A predicted and a measured curve. For P(k), a point sums `widths` degrees from `at` on."""

    at: Floats
    predicted: Floats
    measured: Floats
    stderr: Floats
    sites: Floats  # behind each point, in all runs
    widths: Floats | None = None

    @property
    def labels(self) -> list[str]:
        """The name of each point."""
        if self.widths is None:
            return [f"k(s ≈ {birth:.0f})" for birth in self.at]
        cells = zip(self.at[:-1], self.at[1:] - 1, strict=True)
        closed = [
            f"P({low:.0f})" if low == high else f"P({low:.0f}…{high:.0f})" for low, high in cells
        ]
        return [*closed, f"P(k ≥ {self.at[-1]:.0f})"]

    def draw(self, ax: "Axes", **style: Any) -> None:
        """Draw the theory as a line and the simulation as points, on logarithmic axes."""
        widths = np.ones_like(self.at) if self.widths is None else self.widths
        places = np.sqrt(self.at * (self.at + widths - 1))
        shown = (self.at > 0) & (self.measured > 0)
        if self.widths is not None:
            shown[-1] = False  # the last cell has no upper end
        measured, predicted, errors = (
            (values / widths)[shown] for values in (self.measured, self.predicted, self.stderr)
        )
        (line,) = ax.plot(places[shown], predicted, **style)
        ax.errorbar(places[shown], measured, errors, fmt="o", ms=3, color=line.get_color())
        if shown.any():
            ax.set(xscale="log", yscale="log")


@dataclass(frozen=True)
class Test:
    """One measurement against its prediction. They may differ by `allowance` plus `noise`."""

    quantity: str
    predicted: float
    measured: float
    allowance: float
    noise: float

    @property
    def margin(self) -> float:
        """The largest difference that passes."""
        return self.allowance + self.noise

    @property
    def margin_used(self) -> float:
        """The difference as a share of the margin. Above 1 the test fails."""
        return abs(self.measured - self.predicted) / self.margin


@dataclass(frozen=True, eq=False, repr=False)
class Report(Judged):
    """A simulation against the theory at its size.

    Attributes
    ----------
    verdict : {"agrees", "disagrees", "inconclusive"}
    excuse : str or None
        Why the theory's own error may explain a difference, which is then inconclusive.
    of : str
        The degree that was measured.
    beta, gamma : Exponent
    method : str
        How the finite-size theory was found.
    shift : float
        Both exponents are fitted to k + shift. It is not 0 for a shifted power law.
    tail : str
        The derived kind of tail of P(k).
    window : pair of float
        The range of s/t in which β was fitted.
    tests : tuple of Test
        β, γ, and the worst point of k(s), of P(k), and of all that `correlations` adds.
    mean_degree, distribution : Profile
        k(s) by age band, and P(k) by cell of degrees. An equation has no P(k).
    not_compared : tuple of str
        What `correlations` asked for and could not judge, with the cause.
    """

    model: Model
    theory: Model | RateEquation
    of: str
    t: int
    runs: int
    method: str
    verdict: Verdict
    excuse: str | None
    beta: Exponent
    gamma: Exponent
    shift: float
    tail: str | None
    window: tuple[float, float]
    tests: tuple[Test, ...]
    mean_degree: Profile
    distribution: Profile | None
    not_compared: tuple[str, ...] = ()

    @cached_property
    def convergence(self) -> Convergence | None:
        """The size at which the fitted β nears the asymptotic one, found on first use.

        It is None where k(s,t) is not a pure power, or there was no fit.
        """
        asymptotic, finite = self.beta.asymptotic, self.beta.finite
        if asymptotic is None or finite is None or not isinstance(self.theory, Model):
            return None
        if power_law_shift(self.theory, self.of) is None:
            return None
        beyond = 1 if abs(finite - asymptotic) <= CLOSE_ENOUGH else self.t
        return convergence(self.theory, self.of, asymptotic, self.shift, self.window, beyond)

    def _sections(self) -> list[str | Table]:
        against = "" if self.theory == self.model else f"\nagainst the theory of {self.theory}"
        degree = f", {self.of}" if self.model.directed else ""
        exponents = Table(
            [
                (name, _rounded(x.asymptotic), _rounded(x.finite), _with_error(x))
                for name, x in (("β", self.beta), ("γ", self.gamma))[: 1 + bool(self.distribution)]
            ],
            header=("", "asymptotic", "finite-size", "measured"),
        )
        tests = Table(
            [
                (
                    test.quantity,
                    *(f"{x:.4g}" for x in (test.predicted, test.measured)),
                    *(f"{x:.2g}" for x in (test.allowance, test.noise)),
                    "ok" if test.margin_used <= 1 else "differs",
                )
                for test in self.tests
            ],
            header=("worst points", "theory", "simulation", "allowance", "noise", ""),
        )
        return [
            f"{self.model}{against}\n{self.runs:,} runs of {self.t:,} sites{degree}",
            exponents,
            *([tests] if self.tests else []),
            "\n".join(self._remarks()),
            f"Verdict: {self.verdict}",
        ]

    def _remarks(self) -> list[str]:
        low, high = self.window
        remarks = [f"Judged: β and k(s) of the equation, for {low:g} < s/t ≤ {high:g}."]
        if isinstance(self.theory, Model):
            remarks = self._on_the_theory(self.theory)
        remarks += [f"Not compared, {what}." for what in self.not_compared]
        if self.excuse:
            remarks.append(f"The theory itself may be at fault for what differs: {self.excuse}.")
        elif self.verdict == "inconclusive":
            remarks.append("There is too little data to confirm the theory: add runs or sites.")
        return remarks

    def _on_the_theory(self, theory: Model) -> list[str]:
        of = f', of="{self.of}"' if theory.directed else ""
        curve = f"degree_distribution(model, {self.t}{of})"
        remarks = [f"Judged: k(s) and P(k) of {curve}, method: {self.method}."]
        if continuum_is_close(theory):
            remarks.append("For this model integrate gives the continuum equation, which is close.")
        else:
            remarks.append(f"integrate(model, {self.t}{of}) gives the same k(s).")
        if self.tail:
            remarks.append(f"Tail of P(k): {self.tail}.")
        if self.shift:
            sign = "+" if self.shift > 0 else "−"
            remarks.append(f"A shifted power law: both fits are to k {sign} {abs(self.shift):.4g}.")
        near = f"The fitted β comes within {CLOSE_ENOUGH} of the asymptotic one"
        if self.convergence is not None and self.convergence.size is not None:
            remarks.append(f"{near} by {self.convergence.size:.0e} sites.")
        elif self.convergence is not None:
            remarks.append(
                f"{near} only beyond the solver's reach, {self.convergence.reach:.0e} sites."
            )
        elif self.beta.finite is not None:
            remarks.append("k(s,t) is not a pure power, so a fit need not near the asymptotic β.")
        return remarks

    def _data(self) -> Mapping[str, object]:
        names = [*(field.name for field in fields(self)), "convergence"]
        return {name: getattr(self, name) for name in names}

    def _draw(self, ax: "Axes") -> None:
        self.mean_degree.draw(ax, label="theory at this size")
        ax.errorbar(
            [], [], [], color="C0", label=f"simulation, {counted(self.runs, 'run')}", **POINTS
        )
        self._draw_power(
            ax, color="0.3", label=rf"$t \to \infty$, $\beta = {self.beta.asymptotic or 0:.3g}$"
        )
        k, falls = degree_symbol(self.of), (self.beta.measured or 0) >= 0
        ax.set(xlabel="birth time $s$", ylabel=rf"$\bar {k}(s,t)$")
        ax.legend(frameon=False, loc="lower left" if falls else "upper left")
        name_plot(ax, self.model, self.t)
        if self.distribution is None:
            return
        inset = ax.inset_axes((0.62, 0.6 if falls else 0.13, 0.35, 0.36))
        self.distribution.draw(inset, color="C1")
        if isinstance(self.theory, Model):
            with_limit(inset, self.theory, self.of)
        inset.set(xlabel=f"${k}$", ylabel=f"$P({k})$")
        inset.tick_params(which="both", direction="in", labelsize="small")

    def _draw_power(self, ax: "Axes", **style: Any) -> None:
        """Draw the asymptotic power of s/t that ends at the theory's newest sites, in dashes."""
        profile = self.mean_degree
        if self.beta.asymptotic is not None and profile.at.size:
            births = np.geomspace(profile.at[0], profile.at[-1])
            power = (births / births[-1]) ** -self.beta.asymptotic
            ax.plot(
                births, (profile.predicted[-1] + self.shift) * power - self.shift, **LIMIT | style
            )


def _rounded(value: float | None) -> str:
    return "none" if value is None else f"{value:.4f}"


def _with_error(exponent: Exponent) -> str:
    if exponent.measured is None:
        return "too little data"
    error = "" if exponent.stderr is None else f" ± {exponent.stderr:.4f}"
    return f"{exponent.measured:.4f}{error}"
