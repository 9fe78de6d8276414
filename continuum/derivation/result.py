"""A finished derivation: its exponents, its steps, and the ways to show them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from sympy import Basic, Expr

from continuum.derivation import cutoff, diagrams, inversion, layout, phases, tails
from continuum.model import Model, RateEquation
from continuum.model.expressions import Quantity
from continuum.support.arguments import shown
from continuum.support.errors import ModelError
from continuum.support.results import Result, Table
from continuum.symbolic.derivation.step import Step, condition_text
from continuum.symbolic.solving.exponents import Crossover

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Derivation(Result):
    """What `derive` found.

    Attributes
    ----------
    model : Model or RateEquation
    of : str
        The degree or the field that the results are about.
    equation : RateEquation or None
        The model's equation at long times. A loss that depends on the neighbours has none.
    k : SymPy expression or None
        The solution in the symbols `s` and `t`, if it has a closed form.
    beta, beta_t : SymPy expression or None
        The exponents of k(s,t) ∝ s^−β t^β_t for the oldest sites. Only an equation, or a model
        whose rates grow with t, can lack them.
    gamma : SymPy expression or None
        The exponent of P(k) ∝ k^−γ, or None where there is no power law.
    stationary : bool or None
        Whether P(k) tends to a limit. The two β are then equal.
    crossover : Crossover or None
        The exponents of the later sites, if they differ from those of the oldest.
    tail : str or None
        The kind of tail of P(k), or None while that depends on a symbolic parameter, or if
        a rate equation cannot tell it.
    regimes : tuple of (str, SymPy condition)
        Each kind of tail, with the parameters that give it.
    conditions : mapping
        The parameters for which `"beta"` and `"gamma"` hold, as SymPy conditions.
    steps : tuple of Step
    notes : tuple of str
    """

    model: Model | RateEquation
    of: str
    equation: RateEquation | None
    k: Expr | None
    beta: Expr | None
    beta_t: Expr | None
    gamma: Expr | None
    stationary: bool | None
    crossover: Crossover | None
    tail: str | None
    regimes: tuple[tuple[str, Basic], ...]
    conditions: Mapping[str, Basic]
    steps: tuple[Step, ...]
    notes: tuple[str, ...]

    @cached_property
    def asymptote(self) -> Expr | None:
        """P(k) at large `Symbol("k")`, up to a constant factor; None where it is not known.

        Across several regimes it is a `Piecewise`.

        Examples
        --------
        >>> from continuum import derive, models
        >>> derive(models.decaying(c=-0.5)).asymptote
        exp(-2*sqrt(k))/k**(3/4)
        """
        return tails.asymptote(self)

    @cached_property
    def cutoff(self) -> Expr | None:
        """The exponent with which the largest degree grows as t → ∞; None where it is not known.

        It is 0 where that degree grows more slowly than any power, and across several regimes it
        is a `Piecewise`.

        Examples
        --------
        >>> from continuum import derive, models
        >>> derive(models.developing()).cutoff
        (2*c + 1)/(2*(c + 1))
        """
        return cutoff.cutoff(self)

    @cached_property
    def boundaries(self) -> tuple[phases.Boundary, ...]:
        """The equations in the parameters at which the tail changes its kind.

        Examples
        --------
        >>> from continuum import derive, models
        >>> derive(models.decaying()).boundaries
        (c = −1/2: exponential | stretched exponential | power law,)
        """
        return phases.boundaries(self)

    def solve(self, *, for_: str | None = None, **target: Quantity) -> list[dict[str, Expr]]:
        """Return the values of a parameter that give an exponent, in terms of any others.

        `for_` names the parameter where several are free.

        Examples
        --------
        >>> from continuum import derive, models
        >>> derive(models.developing()).solve(gamma="5/2")
        [{'c': 1/2}]
        >>> derive(models.decaying(m="m")).solve(beta=0, for_="c")
        [{'c': -m/2}]
        """
        return inversion.solve(self, for_, target)

    def plot(self, ax: "Axes | None" = None, **ranges: Quantity | tuple[float, float]) -> "Axes":
        """Draw the exponents against one free parameter, or the phase diagram of two.

        A keyword gives a parameter its range, as `r=(0, 1)`, or one value. The first is horizontal.
        """
        return diagrams.plot(self, ax, ranges)

    def step(self, label: int | str) -> Step:
        """Return the first step with a number, as it is printed, or with a name.

        The equations that the paper has go by its numbers, and the others of such a derivation by
        `"A1"`, `"A2"` and so on.

        Examples
        --------
        >>> from continuum import derive, models
        >>> derive(models.developing()).step(5).equation
        Eq(beta, (2*c + 1)/(2*(c + 1)))
        """
        for step in self.steps:
            if str(label).lower() in (step.label.lower(), step.name):
                return step
        labels = ", ".join(dict.fromkeys(step.label for step in self.steps))
        raise ModelError(f"this derivation has no step {shown(label)}; its steps are {labels}")

    def latex(self) -> str:
        """Return the steps and the result as LaTeX, for a document that loads amsmath."""
        return layout.document(self)

    def _sections(self) -> list[str | Table]:
        return layout.sections(self)

    def _data(self) -> Mapping[str, object]:
        exponents = {"beta": self.beta, "gamma": self.gamma}
        return {
            "model": self.model,
            "of": self.of,
            "k": self.k,
            **exponents,
            "values": {
                name: float(value) if value is not None and value.is_number else None
                for name, value in exponents.items()
            },
            "beta_t": self.beta_t,
            "cutoff": self.cutoff,
            "stationary": self.stationary,
            "crossover": self.crossover,
            "tail": self.tail,
            "regimes": [{"tail": tail, "condition": condition_text(c)} for tail, c in self.regimes],
            "asymptote": self.asymptote,
            "boundaries": self.boundaries if phases.is_closed(self) else None,
            "conditions": {name: condition_text(c) for name, c in self.conditions.items()},
            "steps": self.steps,
            "notes": [str(note) for note in self.notes],
        }

    def _draw(self, ax: "Axes") -> None:
        self.plot(ax)

    def _repr_html_(self) -> None:
        """Leave the display to `_repr_latex_`, because not every notebook typesets HTML."""

    def _repr_latex_(self) -> str:
        return layout.notebook(self)
