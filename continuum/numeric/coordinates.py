"""The numbers by which the theory of a finite network describes a site.

A degree that evolves by itself is the only one, and is then called k. Otherwise a directed network
is followed in both k_in and k_out. Under redirection the initial sites also have a `lead`: the
redirections that reach them beyond those that their in-degree would bring a later site.
"""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from sympy import Symbol

from continuum.model import InitialNetwork, Model
from continuum.numeric.rates import Event, Flow, Kind, Rates, Weight, rates_of
from continuum.support.arguments import Floats
from continuum.support.errors import Unsupported
from continuum.symbolic.rates import rate_terms

LEAD = "lead"


@dataclass(frozen=True, eq=False)
class Coordinates:
    """What is followed for the degree `of` of a model, and the rates in those terms.

    `initial` has the values of the initial sites, by the names that the weights use.
    """

    model: Model
    of: str
    rates: Rates
    initial: dict[str, Floats]

    @cached_property
    def degrees(self) -> tuple[str, ...]:
        """The coordinates that are degrees."""
        return tuple(name for name in self.initial if name != LEAD)

    @property
    def joint(self) -> bool:
        """Whether both degrees of a directed network are followed."""
        return len(self.degrees) > 1

    @property
    def shown(self) -> tuple[str, ...]:
        """The coordinates that add up to the degree `of`."""
        return self.degrees if self.of == "k" else self.degrees[:1]

    @property
    def ends_per_link(self) -> int:
        """The ends of a link that add to the degrees followed."""
        return 2 if self.joint or self.of == "k" else 1

    def most_degree(self, sites: float) -> float:
        """Return the most that one of the degrees can be among so many sites, if links differ."""
        model = self.model
        if not model.directed:
            return sites - 1 + 2 * model.loops
        return (sites - 1 + model.loops) * self.ends_per_link / len(self.degrees)

    def at_birth(self, t: float, sites: float) -> tuple[float, ...]:
        """Return the mean degree `of` of a site born among so many, for each birth of a step."""
        most, means = np.inf if self.model.multilinks else max(sites, 0), []
        for event in self.rates.births:
            links, chances = event.link_chances(t)
            mean = float(chances @ np.minimum(links, most))
            means.append(event.mean(t) * mean * (event.fills in self.shown))
        return tuple(means) if self.rates.period > 1 else (sum(means),)


@lru_cache(maxsize=64)
def coordinates_of(model: Model, of: str) -> Coordinates:
    """Return the fewest coordinates in which a site's degree `of` can be followed.

    >>> from continuum import models
    >>> model = models.bollobas(0.4, 0.5, 0.1, 1, 1)
    >>> coordinates_of(model, "k_in").degrees, coordinates_of(model, "k").degrees
    (('k',), ('k_in', 'k_out'))
    """
    start = model.start
    if _is_alone(model, of):
        rates, initial = rates_of(model, of), {"k": start.degrees_of(of)}
    else:
        names = ("k_out", "k_in") if of == "k_out" else ("k_in", "k_out")
        rates, initial = rates_of(model), {name: start.degrees_of(name) for name in names}
        if any(event.kind is Kind.CUT and event.losses[0].link_weight for event in rates.events):
            raise Unsupported(
                f"under removal by a link weight a site's {of} depends on both degrees of its "
                "neighbours, which no method here follows; simulate the model instead"
            )
    values = {name: degrees.astype(np.float64) for name, degrees in initial.items()}
    redirected = [flow for flow in rates_of(model).gains if flow.redirect]
    if any(flow.redirect for flow in rates.gains) and (lead := _leads(start, redirected[0])).any():
        rates = replace(rates, events=tuple(map(_with_lead, rates.events)))
        values[LEAD] = lead
    return Coordinates(model, of, rates, values)


def _is_alone(model: Model, of: str) -> bool:
    """Return whether a degree evolves by itself in a finite network, too."""
    if not model.directed:
        return True
    if rate_terms(model).onto(Symbol(of), {}) is None:
        return False
    rates = rates_of(model, of)
    several = [event for event in rates.births if event.link_chances(1e9)[0].max() > 1]
    # Whether a redirection finds a legal target depends on the out-degree of its site.
    if not model.multilinks and any(flow.redirect for event in several for flow in event.gains):
        return False
    # Whether a death takes several of a site's links depends on the degrees of their far ends.
    if model.multilinks and rates.has(Kind.DEATH) and not all(event.gains for event in several):
        return False
    # Whether a link between old sites is legal depends on the degrees at both its ends.
    free = model.multilinks and (model.loops or of == "k")
    return free or not rates.has(Kind.LINK, Kind.MOVE)


def _leads(start: InitialNetwork, flow: Flow) -> Floats:
    sources, targets = np.array(start.links, dtype=np.int64).reshape(-1, 2).T
    k_in, k_out = start.degrees_of("k_in"), start.degrees_of("k_out")
    reaching = np.bincount(targets, 1 / k_out[sources], start.sites) + (k_out == 0)
    as_later = (flow.weight(k_in + k_out, k_in=k_in, k_out=k_out) - 1) / flow.redirect + 1
    return np.asarray(np.round(reaching - as_later, 9))


def _with_lead(event: Event) -> Event:
    gains = (
        replace(flow, weight=Weight(flow.weight.expression + flow.redirect * Symbol(LEAD)))
        for flow in event.gains
    )
    return replace(event, gains=tuple(gains))
