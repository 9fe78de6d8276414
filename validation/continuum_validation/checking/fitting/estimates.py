"""Estimates of a model's free parameters, and a verdict on the fitted model."""

import math
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import islice, product
from typing import TYPE_CHECKING, Any

import numpy as np
from sympy import S

from continuum import ModelError
from continuum.model import Grow, Model
from continuum.model.expressions import K
from continuum.model.model import require_model
from continuum.support.arguments import Floats, one_of, real_number
from continuum.support.results import Result, Table
from continuum_validation.checking.checks import SEED, gather, report_on, require_alpha
from continuum_validation.checking.fitting.belt import NeymanBelt, climb
from continuum_validation.checking.fitting.search import DECIMALS, Family
from continuum_validation.checking.report import CheckReport
from continuum_validation.checking.starts import only_grows, possible_starts, started
from continuum_validation.verdicts import Verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_PARAMETERS = 4
# Large values can be slow to simulate, so they are tried only if no small one is possible.
_GUESSES = ((-0.75, -0.3, 0.05, 0.2, 0.45, 0.85), (-8.5, -2.5, 0.45, 1.5, 2.5, 8.5))
_MOST_GUESSES = 30
_ESTIMATOR_RUNS = 150


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    """The fitted parameters, and whether the fitted model describes the data.

    Attributes
    ----------
    values : mapping
        The estimate of each free parameter.
    model : Model
        The model with these values.
    report : CheckReport
        The check of the data against it. Unless it agrees, the values mean little.
    """

    values: Mapping[str, float]
    model: Model
    report: CheckReport
    _ladders: Mapping[str, NeymanBelt]

    @property
    def verdict(self) -> Verdict:
        return self.report.verdict

    @property
    def p_value(self) -> float:
        return self.report.p_value

    @property
    def hint(self) -> str:
        return self.report.hint

    def interval(self, name: str, level: float = 0.95) -> tuple[float, float]:
        """Return the confidence interval of a parameter, at a level from 0.5 to 0.99.

        An end is infinite if the data set no limit on that side.
        """
        ladder = self._ladders[one_of("parameter", name, self.values)]
        return ladder.interval(real_number("level", level, 0.5, 0.99))

    def _sections(self) -> list[str | Table]:
        rows = [(name, value, *self.interval(name)) for name, value in self.values.items()]
        title = "Fit: " + ", ".join(f"{name} = {value:.6g}" for name, value in self.values.items())
        table = Table(rows, ("parameter", "estimate", "95% from", "to"))
        sections: list[str | Table] = [title, table]
        if not only_grows(self.model):
            sections.append(
                "An interval for a rate holds only if the data have the model's schedule, "
                f"{self.model.schedule!r}, which one network cannot show."
            )
        return sections + self.report._sections()

    def _data(self) -> Mapping[str, object]:
        intervals = {name: self.interval(name) for name in self.values}
        return {"values": self.values, "intervals": intervals, **self.report._data()}

    def _draw(self, ax: "Axes") -> None:
        self.report._draw(ax)


def fit(
    data: Any,
    model: Model,
    *,
    alpha: float = 1e-3,
    sites: Any = None,
    births: Any = None,
    kind: str | None = None,
    merge: bool = False,
    columns: Any = None,
    rng: Any = SEED,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Fit:
    """Estimate a model's free parameters from one network or an ensemble.

    The arguments are those of `check`, except that `model` has one to four free parameters.

    Returns
    -------
    Fit
        With `.values`, `.interval(name)`, and the `.verdict` on the fitted model.

    Examples
    --------
    >>> from continuum import models
    >>> from continuum_validation import fit, sample
    >>> result = fit(sample(models.developing(c=0.5), 3000, rng=1), models.developing())
    >>> round(result.values["c"], 1), result.verdict
    (0.5, 'agrees')
    """
    _require_free(require_model(model))
    alpha = require_alpha(alpha)
    evidence = gather(data, model, sites, births, kind, merge, columns, rng, workers, executor)
    guess = _first_guess(Family(evidence, model))
    guessed = model.bind(**dict(zip(model.parameters, guess.tolist(), strict=True)))
    start = next(started(guessed, possible_starts(guessed, evidence.networks)), guessed).initial
    family = Family(evidence, model.replace(initial=start))
    centre, errors = family.search(guess)
    spans = np.minimum(3 * errors, np.maximum(np.abs(centre), 1) / 2)
    estimator = family.linearised(centre, spans, _ESTIMATOR_RUNS)
    ladders = {
        name: climb(family, estimator, index, start_is_open=model.initial is None)
        for index, name in enumerate(model.parameters)
    }
    best = family.towards(centre, np.array([ladder.estimate for ladder in ladders.values()]))
    # Three digits past the standard error keep the fitted model readable.
    digits = 3 - math.floor(math.log10(estimator.errors.min()))
    best = np.round(best, digits if family.at(np.round(best, digits)) else DECIMALS)
    values = dict(zip(model.parameters, best.tolist(), strict=True))
    fitted = model.bind(**values)
    # A fitted weight may come out uniform, which the data can then tell only from k.
    report = report_on(evidence, fitted, alpha, rivals=[S.One, K])
    return Fit(values, fitted, report, ladders)


def _require_free(model: Model) -> None:
    for rule in model.rules_of(Grow):
        if rule.links.free_symbols:
            raise ModelError(f"fit cannot vary the whole number {rule.links}; give it a value")
    if not model.parameters:
        raise ModelError(
            "the model has no free parameter; leave one out, as in models.developing(), "
            "or use check"
        )
    if len(model.parameters) > MAX_PARAMETERS:
        raise ModelError(
            f"fit takes at most {MAX_PARAMETERS} free parameters; "
            f"give values to some of {', '.join(model.parameters)}"
        )


def _first_guess(family: Family) -> Floats:
    """Return the point of a coarse grid whose measures are relatively nearest to the data's."""
    for guesses in _GUESSES:
        grid = np.array(list(product(guesses, repeat=len(family.model.parameters))))
        possible = (point for point in family.evidence.rng.permutation(grid) if family.at(point))
        if points := list(islice(possible, _MOST_GUESSES)):
            return np.array(min(points, key=partial(_misfit, family)))
    raise ModelError(
        f"found no possible values of {', '.join(family.model.parameters)} from "
        f"{guesses[0]} to {guesses[-1]}; rescale the parameters to about 1"
    )


def _misfit(family: Family, values: Floats) -> float:
    near = family.compare(values, runs=4)
    return float(np.sum(np.log((10 + near.expected) / (10 + near.observed)) ** 2))
