"""A model: the rules of one step, and the options that say what a legal network is."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
import sympy
from sympy import Expr, Symbol

from continuum.model.distribution import Distribution
from continuum.model.expressions import FITNESS, VARIABLES, T, evaluate
from continuum.model.feasibility import check_feasible, constraints
from continuum.model.initial import InitialNetwork
from continuum.model.rule import Rule
from continuum.model.rules import Grow
from continuum.model.stored import Stored, require_values
from continuum.support.arguments import flag, one_of, shown, whole_number
from continuum.support.errors import ModelError

SCHEDULES = ("bernoulli", "even", "poisson", "geometric")
"""The schedules under which every rule has its turn in each step. "single" is the only other."""
DEGREE_WORDS = {"k_in": "in-degree", "k_out": "out-degree", "k": "degree"}
MAX_RULES = 32
_SUMMED = 4096  # births that a total adds one by one

Kind = TypeVar("Kind", bound=Rule)


@dataclass(frozen=True, init=False, repr=False)
class Model(Stored):
    """An evolving network, stated by the rules that fire in each step.

    Parameters
    ----------
    *rules : Grow, AddLinks, RemoveLinks, RemoveSites or Rewire
        They fire in this order. At least one is a `Grow`.
    directed : bool
        Whether a link runs from a source to a target. Weights may then use `k_in` and `k_out`, and
        `k` is their sum, whose mean is `mean_k`. A loop adds one to each.
    multilinks, loops : bool
        Whether two sites may share several links, and a site may link to itself.
    initial : graph, pairs of labels from 0, or mapping of "sites" and "links", optional
        The first network. By default the complete graph on m+1 sites, and one link for m ≤ 1.
        Its directed links run from younger sites to older ones, unless no `Grow` makes such links.
    fitness : frozen scipy.stats distribution, optional
        The law of the `fitness` that a site draws at birth.
    schedule : {"bernoulli", "even", "poisson", "geometric", "single"}, optional
        How the number of a rule's events in a step varies around its rate. Without one the model
        runs as under "bernoulli", and `fit` allows for any. Under "single" each step is one event,
        of a rule drawn in proportion to the rates, and a mean of links is drawn as by "bernoulli".

    Raises
    ------
    ModelError
        If no network can follow the rules.

    Examples
    --------
    >>> from continuum import AddLinks, Grow, Model
    >>> developing = Model(AddLinks("c"), Grow(1))
    >>> developing.bind(c=1)
    Model(AddLinks(rate=1, ends=('k', 'k')), Grow(links=1, weight='k'))
    """

    _noun = "model"

    rules: tuple[Rule, ...]
    directed: bool
    multilinks: bool
    loops: bool
    initial: InitialNetwork | None
    fitness: Distribution | None
    schedule: str
    # Declaring the default changes no network of the model, so the two are equal.
    declared_schedule: str | None = field(compare=False)

    def __init__(
        self,
        *rules: Rule,
        directed: bool = False,
        multilinks: bool = False,
        loops: bool = False,
        initial: Any = None,
        fitness: Any = None,
        schedule: str | None = None,
    ) -> None:
        for rule in rules:
            if not isinstance(rule, Rule):
                raise ModelError(f"Model takes rules such as Grow(1), not {shown(rule)}")
        check_rule_count(len(rules))
        vars(self).update(
            rules=rules,
            directed=flag("directed", directed),
            multilinks=flag("multilinks", multilinks),
            loops=flag("loops", loops),
            initial=None if initial is None else InitialNetwork.of(initial, directed),
            fitness=None if fitness is None else Distribution.of(fitness),
            schedule="bernoulli"
            if schedule is None
            else one_of("schedule", schedule, (*SCHEDULES, "single")),
            declared_schedule=schedule,
        )
        if fitness is None and any(FITNESS in rule.symbols for rule in rules):
            raise ModelError(
                "a weight uses fitness; add its distribution, as fitness=scipy.stats.uniform()"
            )
        self._check_initial()
        check_feasible(self)

    @property
    def _variables(self) -> frozenset[Symbol]:
        return VARIABLES

    @property
    def _mentioned(self) -> set[Symbol]:
        return set().union(*(rule.symbols for rule in self.rules))

    @property
    def constraints(self) -> tuple[Expr, ...]:
        """The inequalities that the rates put on the parameters."""
        return constraints(self)

    @cached_property
    def start(self) -> InitialNetwork:
        """The initial network: the one declared, or else the default."""
        if self.initial is not None:
            return self.initial
        complete = InitialNetwork.complete(self.first_sites)
        outward = any(rule.direction == "out" for rule in self.rules_of(Grow))
        return complete.reversed() if self.directed and outward else complete

    @cached_property
    def first_sites(self) -> int:
        """The number of initial sites.

        By default it is one more than the most links that a `Grow` lists, or than its mean of
        links, rounded up. A mean that depends on time is taken at t = 2.
        """
        if self.initial is not None:
            return self.initial.sites
        amounts = [
            links
            for rule in self.rules_of(Grow)
            for links, _ in (rule.law and rule.law.outcomes) or [(rule.mean_links, 1)]
        ]
        means = [float(evaluate(links, t=2)) for links in amounts]
        return max([1, *(math.ceil(mean) for mean in means if math.isfinite(mean))]) + 1

    @cached_property
    def active_rules(self) -> tuple[Rule, ...]:
        """The rules that can change the network."""
        return tuple(rule for rule in self.rules if rule.moves != 0)

    @cached_property
    def depends_on_time(self) -> bool:
        """Whether a rate, or a mean number of links, has `t` in it."""
        return any(rule.depends_on_time for rule in self.rules)

    @property
    def links_old_sites(self) -> bool:
        """Whether some rule makes links between old sites."""
        return any(rule.links_old_sites for rule in self.rules)

    @property
    def births(self) -> Expr:
        """The sites born in a step, on average."""
        return sympy.Add(*(rule.births for rule in self.rules))

    @property
    def deaths(self) -> Expr:
        """The sites removed in a step, on average."""
        return sympy.Add(*(rule.deaths for rule in self.rules))

    @property
    def links_made(self) -> Expr:
        """The links added in a step, less those removed by choice, on average."""
        return sympy.Add(*(rule.links_made for rule in self.rules))

    @property
    def moves(self) -> Expr:
        """The births, deaths and changes of one link in a step, on average."""
        return sympy.Add(*(rule.moves for rule in self.rules))

    def per_birth(self, amount: Expr) -> Expr:
        """Return an amount for a step, such as a rule's rate, as the amount for each new site."""
        return amount / self.births

    def total(self, amount: Expr, t: float) -> float:
        """Return the mean sum of an amount for a step, over the growth from the start to t sites.

        >>> from continuum import AddLinks, Grow, Model
        >>> model = Model(AddLinks("t"), Grow(1))
        >>> model.total(model.links_made, 5)  # 3 + 4 + 5 links, and 3 births
        15.0
        """
        each, first = self.per_birth(sympy.S.One * amount), self.first_sites
        if not each.has(T):
            return float(each) * (t - first)
        last = min(t, first + _SUMMED)
        total = evaluate(each, t=np.arange(first + 1, last + 1)).sum()
        if t > last:
            times = np.geomspace(last + 0.5, t + 0.5, _SUMMED)
            with np.errstate(all="ignore"):
                total += np.trapezoid(evaluate(each, t=times) * times, np.log(times))
        return float(total)

    @property
    def degree_names(self) -> tuple[str, ...]:
        """The degrees that a view's `of` may name, the default first."""
        return degree_names(self.directed)

    def degree_name(self, of: str | None = None) -> str:
        """Return the degree that a view's argument `of` names."""
        return degree_name(of, self.directed)

    def least_degree(self, of: str = "k") -> int:
        """Return the degree below which no site falls, unless a link of its birth is skipped."""
        if any(rule.lowers_degrees for rule in self.active_rules):
            return 0
        least = [
            rule.least_links(self.schedule) if of in ("k", f"k_{rule.direction}") else 0
            for rule in self.rules_of(Grow)
            if rule.rate != 0
        ]
        if self.initial is not None:
            return min(*least, int(self.initial.degrees_of(of).min()))
        # In the default start the oldest and the newest site have links of one direction only.
        return min(least) if of == "k" else 0

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of `Model` that differ from their defaults."""
        defaults = Model.__init__.__kwdefaults__ or {}
        given = vars(self) | {"schedule": self.declared_schedule}
        return {name: given[name] for name, default in defaults.items() if given[name] != default}

    def rules_of(self, kind: type[Kind]) -> tuple[Kind, ...]:
        """Return the rules of one kind, in their order."""
        return tuple(rule for rule in self.rules if isinstance(rule, kind))

    def _substituted(self, values: dict[str, Expr]) -> Self:
        return type(self)(*(rule.substituted(values) for rule in self.rules), **self.options)

    def replace(self, **options: Any) -> Self:
        """Return the same rules with other keywords of `Model`."""
        return type(self)(*self.rules, **(self.options | options))

    def __repr__(self) -> str:
        options = (f"{name}={value!r}" for name, value in self.options.items())
        return f"Model({', '.join([*map(repr, self.rules), *options])})"

    def _check_initial(self) -> None:
        links = self.initial.links if self.initial else ()
        if not self.loops and any(u == v for u, v in links):
            raise ModelError("the initial network has a loop; remove it or set loops=True")
        if not self.multilinks and len(set(links)) < len(links):
            raise ModelError("the initial network repeats a link; merge it or set multilinks=True")


def check_rule_count(rules: int) -> None:
    """Refuse more rules than a model takes."""
    if rules > MAX_RULES:
        raise ModelError(f"{rules} rules are too many; a model takes {MAX_RULES}")


def degree_names(directed: bool) -> tuple[str, ...]:
    """Return the degrees that a network has, the default first."""
    return tuple(DEGREE_WORDS) if directed else ("k",)


def degree_name(of: str | None, directed: bool) -> str:
    """Return the degree that the argument `of` names, in a network with or without directions."""
    if not directed and isinstance(of, str) and of in degree_names(True)[:2]:
        raise ModelError(f'of="{of}" needs a directed model; these links have no direction')
    names = degree_names(directed)
    return names[0] if of is None else one_of("degree", of, names)


def require_model(model: object) -> Model:
    """Return the argument if it is a model."""
    if not isinstance(model, Model):
        raise ModelError(f"expected a Model, such as models.developing(c=1), not {shown(model)}")
    return model


def require_numbers(model: object) -> Model:
    """Return the argument if it is a model in which every parameter has a value."""
    return require_values(require_model(model))


def require_size(model: Model, t: Any, high: float) -> int:
    """Return `t` as a number of births that the model can reach."""
    births = whole_number("t", t, low=1, high=high)
    if births < model.start.sites:
        raise ModelError(
            f"t={births} is below the size of the initial network; use {model.start.sites} or more"
        )
    return births
