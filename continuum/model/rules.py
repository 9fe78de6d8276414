"""The rules of an evolving network, as frozen data.

In a rate or in `links`, `t` is the number of the next site to be born: one more than the births so
far, those of the initial sites included. So site s is born with the `links` of t = s.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sympy import Expr

from continuum.model.counts import LinkLaw, scheduled_chances
from continuum.model.expressions import (
    K_IN,
    K_OUT,
    LINK_VARIABLES,
    SITE_VARIABLES,
    Quantity,
    evaluate,
)
from continuum.model.rule import TIME, Rule, is_whole
from continuum.support.arguments import Floats, Integers, one_of, shown
from continuum.support.errors import ModelError

LOSERS = ("link", "site", "neighbour")
DIRECTIONS = ("out", "in")
_OF_A_SITE = SITE_VARIABLES | {K_IN, K_OUT}


@dataclass(frozen=True, init=False, repr=False)
class Grow(Rule):
    """A site is born, with links to old sites chosen by weight.

    All its links are chosen in the network as it was before the birth, one after another. An old
    site is legal unless an earlier link of this birth took it; under `multilinks` every one is.

    Parameters
    ----------
    links : number, str, mapping or discrete scipy.stats distribution
        The links of the new site. A whole number is exact. Any other number, and any expression
        in `t`, is a mean around which the model's schedule draws, as it does around a rate. A
        mapping from whole numbers to their chances, or a distribution, is drawn from
        independently at each birth.
    weight : number, str or SymPy expression
        A function of `k`, `mean_k`, `age`, `fitness` and parameters; in a directed model also of
        `k_in` and `k_out`.
    rate : number, str or SymPy expression
        Births in a step: exact if whole, and otherwise a mean, as for `links`. Under the schedule
        "single" it is the rule's share of the events.
    direction : {"out", "in"}
        In a directed model, whether the new site is the source of its links or their target.
    triads : number or str
        The chance that a link after the first goes to a legal neighbour of the site reached by the
        last link that was chosen by weight. The neighbour is at the far end of a uniform link of
        that site, in either direction. If no neighbour is legal, the link is chosen by weight.
    redirect : number or str
        In a directed model, the chance that a link chosen by weight goes on from the chosen site,
        along a uniform one of its outgoing links that have a legal target, if there is one.

    Examples
    --------
    >>> Grow(2, "k + A")
    Grow(links=2, weight='A + k')
    >>> Grow({1: "p", 3: "1 - p"}).mean_links
    3 - 2*p
    """

    links: Expr | LinkLaw
    weight: Expr
    direction: str
    triads: Expr
    redirect: Expr

    def __init__(
        self,
        links: Any = 1,
        weight: Quantity = "k",
        *,
        rate: Quantity = 1,
        direction: str = "out",
        triads: Quantity = 0,
        redirect: Quantity = 0,
    ) -> None:
        if LinkLaw.suits(links):
            law = LinkLaw.of(links, self._amount)
            self._set(links=law.outcomes[0][0] if len(law.outcomes) == 1 else law)
        else:
            self._set(links=self._amount("links", links, TIME))
        self._set(
            weight=self._expression("weight", weight, _OF_A_SITE),
            rate=self._amount("rate", rate, TIME),
            direction=one_of("Grow direction", direction, DIRECTIONS),
            triads=self._amount("triads", triads, most=1),
            redirect=self._amount("redirect", redirect, most=1),
        )

    @property
    def law(self) -> LinkLaw | None:
        return self.links if isinstance(self.links, LinkLaw) else None

    @property
    def fixed_rate(self) -> bool:
        return is_whole(self.rate)

    def link_chances(self, schedule: str, t: float = 1) -> tuple[Integers, Floats]:
        """Return the numbers of links that site t can be born with, rising, and their chances."""
        if self.law is not None:
            return self.law.chances
        mean = float(evaluate(self.mean_links, t=t))
        return scheduled_chances(mean, "even" if self.fixed_links else schedule)

    def least_links(self, schedule: str) -> int:
        """Return the fewest links that a site can be born with; 0 if that depends on time."""
        if self.law is None:
            return 0 if self.mean_links.has(*TIME) else int(self.link_chances(schedule)[0][0])
        if self.law.named is not None:
            return int(self.law.named.distribution.support()[0])
        return min(int(links) for links, _ in self.law.outcomes)

    def most_links(self, schedule: str, t: float = 1) -> float:
        """Return the most links that site t can be born with, which may be infinite."""
        if self.law is not None and self.law.named is not None:
            return float(self.law.named.distribution.support()[1])
        numbers = self.link_chances(schedule, t)[0]
        drawn = self.law is None and not self.fixed_links and numbers[-1] > 0
        return np.inf if drawn and schedule in ("poisson", "geometric") else float(numbers[-1])

    @property
    def site_weights(self) -> tuple[Expr, ...]:
        return (self.weight,)

    @property
    def mean_links(self) -> Expr:
        return self.links.mean if isinstance(self.links, LinkLaw) else self.links

    @property
    def links_made(self) -> Expr:
        return self.rate * self.mean_links

    @property
    def births(self) -> Expr:
        return self.rate

    @property
    def needs_directions(self) -> str | None:
        if self.direction != "out":
            return f"direction={self.direction!r}"
        return "redirect" if self.redirect != 0 else super().needs_directions

    @property
    def bounded(self) -> tuple[Expr, ...]:
        links = sum(self.law.outcomes, ()) if self.law else (self.mean_links,)
        return (self.rate, *links, self.triads, 1 - self.triads, self.redirect, 1 - self.redirect)


@dataclass(frozen=True, init=False, repr=False)
class _LinkRule(Rule):
    """A rule whose event changes a fixed number of links, one after another."""

    links: Expr

    def _set_amounts(self, rate: Quantity, links: Quantity) -> None:
        count = self._amount("links", links)
        if count.is_number and not count.is_Integer:
            raise ModelError(
                f"{self._with('links', count)} is not a whole number; put the fraction in the rate"
            )
        self._set(rate=self._amount("rate", rate, TIME), links=count)

    @property
    def mean_links(self) -> Expr:
        return self.links


@dataclass(frozen=True, init=False, repr=False)
class AddLinks(_LinkRule):
    """Two old sites are linked, the pair chosen by the product of two weights.

    In a directed model u → v and v → u are different links, so one does not bar the other.

    Parameters
    ----------
    rate : number, str or SymPy expression
        Events in a step, on average.
    ends : pair of weights
        The weight of each end, as in `Grow`. In a directed model they are (source, target).
    links : int or str
        The links that one event adds. Each is chosen in the network that the last one left.

    Examples
    --------
    >>> AddLinks(0.5, ends=(1, "k"))
    AddLinks(rate='1/2', ends=(1, 'k'))
    """

    ends: tuple[Expr, Expr]

    def __init__(
        self, rate: Quantity, ends: Sequence[Quantity] = ("k", "k"), *, links: Quantity = 1
    ) -> None:
        if not isinstance(ends, tuple | list) or len(ends) != 2:
            raise ModelError(f'AddLinks needs two ends, such as ("k", "k"), not {shown(ends)}')
        self._set(ends=tuple(self._expression("ends", end, _OF_A_SITE) for end in ends))
        self._set_amounts(rate, links)

    @property
    def site_weights(self) -> tuple[Expr, ...]:
        return self.ends

    @property
    def links_made(self) -> Expr:
        return self.moves

    @property
    def links_old_sites(self) -> bool:
        return True


@dataclass(frozen=True, init=False, repr=False)
class RemoveLinks(_LinkRule):
    """A link is removed, chosen by a weight of the degrees at its ends.

    Parameters
    ----------
    rate : number, str or SymPy expression
        Events in a step, on average.
    link_weight : number, str or SymPy expression
        A symmetric function of `k1` and `k2`. The default makes the choice uniform. In a directed
        model they are the total degrees of the source and of the target, and any function will do.
    links : int or str
        The links that one event removes, one after another.

    Examples
    --------
    >>> RemoveLinks("r", "k1*k2")
    RemoveLinks(rate='r', link_weight='k1*k2')
    """

    link_weight: Expr

    def __init__(self, rate: Quantity, link_weight: Quantity = 1, *, links: Quantity = 1) -> None:
        self._set(link_weight=self._expression("link_weight", link_weight, LINK_VARIABLES))
        self._set_amounts(rate, links)

    @property
    def link_weights(self) -> tuple[Expr, ...]:
        return (self.link_weight,)

    @property
    def links_made(self) -> Expr:
        return -self.moves

    @property
    def lowers_degrees(self) -> bool:
        return True

    @property
    def needs_directions(self) -> str | None:
        # By value, because expanding both forms could take SymPy very long.
        names = sorted(map(str, self.link_weight.free_symbols - LINK_VARIABLES))
        values = {name: 1.5 + index / 7 for index, name in enumerate(names)}
        degrees = np.array([1, 2, 3, 5, 17, 101, 1009])
        table = evaluate(self.link_weight, k1=degrees[:, None], k2=degrees, **values)
        symmetric = np.allclose(table, table.T, rtol=1e-9, atol=0, equal_nan=True)
        return None if symmetric else "a link_weight that is not symmetric, as k1*k2 is,"


@dataclass(frozen=True, init=False, repr=False)
class RemoveSites(Rule):
    """A uniformly chosen site is removed with its links.

    Parameters
    ----------
    rate : number, str or SymPy expression
        Events in a step, on average. It must be below the births in a step.

    Examples
    --------
    >>> RemoveSites(0.25)
    RemoveSites(rate='1/4')
    """

    def __init__(self, rate: Quantity) -> None:
        self._set(rate=self._amount("rate", rate, TIME))

    @property
    def deaths(self) -> Expr:
        return self.rate

    @property
    def lowers_degrees(self) -> bool:
        return True


@dataclass(frozen=True, init=False, repr=False)
class Rewire(_LinkRule):
    """One end of a link moves to a site chosen by weight.

    In a directed model the end that moves is always the target, so no out-degree changes.

    Parameters
    ----------
    rate : number, str or SymPy expression
        Events in a step, on average.
    loser : {"link", "site", "neighbour"}
        Which end moves. "link": a uniform one. "site": a uniform end at a uniform site that has
        links (incoming ones, if directed). "neighbour": a uniform site that has links (outgoing
        ones, if directed) keeps a uniform one of them, and its far end moves.
    weight : number, str or SymPy expression
        The weight of the site that gains the end, as in `Grow`.
    links : int or str
        The links that one event moves, one after another.

    Examples
    --------
    >>> Rewire("q", "site", "k + 1")
    Rewire(rate='q', loser='site', weight='k + 1')
    """

    loser: str
    weight: Expr

    def __init__(
        self, rate: Quantity, loser: str, weight: Quantity = "k", *, links: Quantity = 1
    ) -> None:
        self._set_amounts(rate, links)
        self._set(
            loser=one_of("Rewire loser", loser, LOSERS),
            weight=self._expression("weight", weight, _OF_A_SITE),
        )

    @property
    def site_weights(self) -> tuple[Expr, ...]:
        return (self.weight,)

    @property
    def lowers_degrees(self) -> bool:
        return True

    @property
    def file_format(self) -> int:
        return 2 if self.loser == "neighbour" else super().file_format


RULES: dict[str, type[Rule]] = {
    rule.__name__: rule for rule in (Grow, AddLinks, RemoveLinks, RemoveSites, Rewire)
}
