"""A model with free parameters: which values it can take, and how its runs differ from the data."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from continuum import ModelError
from continuum.model import Model
from continuum.support.arguments import Floats
from continuum_validation.checking.evidence import Evidence, births_needed
from continuum_validation.checking.growth import growth
from continuum_validation.checking.measures import Measures

DECIMALS = 10
# Events in a run for each site or link of the data. Data that fit badly can lead the search to
# rates at which nearly all that is made is removed again, at a cost without bound.
_MOST_CHURN = 100
_MOST_GROWTH = 5  # likewise, where a power of t soon leads to far more links than the data have
_EDGE_TOLERANCE = 1e-4
_LARGE_DATA, _LINEAR_REACH = 20_000, 0.1  # sites, and a share of the scale


def scale(values: Floats) -> Floats:
    """Return the unit in which a change of each parameter counts as large."""
    return np.maximum(np.abs(values), 1.0)


def needs_wiring(model: Model) -> bool:
    """Whether a free parameter steers links along other links, which the degrees hardly show."""
    return any((rule.triads + rule.redirect).free_symbols for rule in growth(model))


def free_chances(model: Model) -> tuple[str, ...]:
    """Return the rates of single events, if each is a parameter that stands nowhere else.

    Only their ratios have an effect then, so they are taken to be chances that add up to 1.
    """
    rates = [rule.rate for rule in model.active_rules]
    if model.schedule != "single" or not all(rate.is_Symbol for rate in rates):
        return ()
    elsewhere = set().union(*(rule.replace(rate=1).symbols for rule in model.rules))
    names = sorted({rate.name for rate in rates if rate not in elsewhere} & {*model.parameters})
    return tuple(names) if len(names) == len(rates) > 1 else ()


@dataclass(frozen=True, eq=False)
class Family:
    """A model with free parameters, to be matched to the data.

    Of free `chances`, the last is 1 less the others, and is no coordinate of the values.
    """

    evidence: Evidence
    model: Model
    wiring: bool = False  # whether its costly measures count too
    chances: tuple[str, ...] = ()
    like: Model | None = None  # whose measures it takes, if not its own
    _members: dict[tuple[float, ...], Model | None] = field(default_factory=dict, init=False)

    @property
    def names(self) -> tuple[str, ...]:
        """The parameters that are varied."""
        return tuple(name for name in self.model.parameters if name not in self.chances[-1:])

    @cached_property
    def measures(self) -> Measures:
        return self.evidence.measures(self.like or self.model, self.wiring)

    @cached_property
    def observed(self) -> Floats:
        """The measures of the data, as totals over the networks."""
        observed: Floats = np.concatenate(self.evidence.measured(self.measures)).sum(axis=0)
        return observed

    @property
    def linear_reach(self) -> float:
        """The change of the parameters, in their scale, over which the measures may be linear.

        In large data it spans many standard errors, which saves runs. Small data do not rely on it.
        """
        return _LINEAR_REACH if self.evidence.sites >= _LARGE_DATA else 0

    def of(self, model: Model) -> "Family":
        """Return the family of another model, for the same data and measures."""
        return replace(self, model=model, like=self.like or self.model)

    def named(self, values: Floats) -> dict[str, float]:
        """Return the values by the names of their parameters."""
        named = dict(zip(self.names, _key(values), strict=True))
        for last in self.chances[-1:]:
            named[last] = round(1 - sum(named[name] for name in self.chances[:-1]), DECIMALS)
        return {name: named[name] for name in self.model.parameters}

    def at(self, values: Floats) -> Model | None:
        """Return the model with these values, or None if it is impossible or too costly."""
        key = _key(values)
        if key not in self._members:
            try:
                model = self.model.bind(**self.named(values))
                self._members[key] = model if self._is_affordable(model) else None
            except ModelError:
                self._members[key] = None
        return self._members[key]

    def residuals(self, values: Floats, count: int) -> Floats:
        """Return the measures of simulated data sets less the data's; shape (count, measure).

        Raises `ModelError` if the values are impossible, which may show only in a run.
        """
        model, evidence = self.at(values), self.evidence
        if model is None:
            raise ModelError(f"{self.named(values)} is impossible")
        groups = evidence.simulated(model, self.measures, count * len(evidence.networks))
        totals = [
            rows[: count * len(group)].reshape(count, len(group), -1).sum(axis=1)
            for rows, group in zip(groups, evidence.groups, strict=True)
        ]
        residuals: Floats = np.sum(totals, axis=0) - self.observed
        return residuals

    def edge(self, origin: Floats, goal: Floats) -> Floats:
        """Return where the possible values end, on the way to an impossible goal."""
        way, moving = goal - origin, goal != origin
        distance = np.abs(way).max()
        tolerance = min(_EDGE_TOLERANCE / distance, 0.01)  # as a share of the way
        # A model is slow to make, so the bisection first asks where most edges are: at the origin,
        # or at the next whole number.
        whole = (np.where(way > 0, np.ceil(origin), np.floor(origin)) - origin)[moving] / way[
            moving
        ]
        likely = [tolerance, *(whole - tolerance / 3), *(whole + tolerance / 3)]
        inside, outside = 0.0, 1.0
        while outside - inside > tolerance:
            share = next((s for s in likely if inside < s < outside), (inside + outside) / 2)
            inside, outside = (share, outside) if self.at(origin + share * way) else (inside, share)
        if not inside:
            return origin
        end = origin + outside * way
        rounded = np.where(moving, np.round(end, 3) + 0.0, end)  # adding 0 clears a −0
        return rounded if np.abs(rounded - end).max() <= tolerance * distance else end

    def towards(self, origin: Floats, goal: Floats) -> Floats:
        """Return `goal`, or else possible values near it: one parameter's edge stops no other."""
        if self.at(goal) is not None:
            return goal
        alone = np.where(np.eye(len(goal), dtype=bool), goal, origin)
        return self._along(origin, np.diag([self._along(origin, end) for end in alone]).copy())

    def _along(self, origin: Floats, goal: Floats) -> Floats:
        if self.at(goal) is not None:
            return goal
        edge = self.edge(origin, goal)
        # Right beside an edge that is itself impossible, a rate and its cost may have no bound.
        options = edge, origin + 0.75 * (edge - origin)
        return next((values for values in options if self.at(values) is not None), origin)

    def _is_affordable(self, model: Model) -> bool:
        network = self.evidence.networks[0]
        size = (network.t or network.sites) + network.links
        churns = any(rule.lowers_degrees for rule in model.rules)
        most = _MOST_GROWTH if model.depends_on_time and not churns else _MOST_CHURN
        return model.total(model.moves, births_needed(model, network)) <= most * size


def _key(values: Floats) -> tuple[float, ...]:
    return tuple(np.round(values, DECIMALS).tolist())
