"""The exact law of a tiny network, by listing every way in which each step can go.

It follows the stated rules as plainly as it can, and shares no code with the engine or the theory.
"""

import math
from collections import Counter, defaultdict
from functools import cache
from itertools import chain, product
from typing import NamedTuple

import sympy

from continuum.model import AddLinks, Grow, RemoveLinks, RemoveSites, Rewire

# Unbounded schedules are cut where the chance of more events falls below this.
NEGLIGIBLE = 1e-13


class Outcome(NamedTuple):
    """A network. Sites are indexes from 0 by birth, and links are pairs in sorted order."""

    born: int
    living: tuple
    links: tuple
    fitness: tuple
    skipped: int

    def degree(self, site):
        return list(chain(*self.links)).count(site)

    def in_degree(self, site):
        return sum(target == site for _, target in self.links)

    @property
    def degrees(self):
        """By birth, and −1 for a removed site."""
        ends = Counter(chain(*self.links))
        degrees = {site: ends[site] for site in self.living}
        return tuple(degrees.get(site, -1) for site in range(self.born))

    def linked(self, model, u, v):
        return self._replace(links=tuple(sorted([*self.links, _link(model, u, v)])))

    def unlinked(self, index):
        return self._replace(links=self.links[:index] + self.links[index + 1 :])

    def skipping(self, count=1):
        return self._replace(skipped=self.skipped + count)


def enumerate_networks(model, t):
    """Return the chance of each `Outcome` after t births. A fitness law must be discrete."""
    start = model.start
    law = {Outcome(0, (), tuple(sorted(start.links)), (), 0): 1.0}
    for _ in range(start.sites):
        law = _then(law, lambda net: _births(model, net))
    # The schedule "even" needs the running sums of the means, so they are part of the state.
    law = {(net, (0,) * 2 * len(model.rules)): chance for net, chance in law.items()}
    ended = defaultdict(float)
    bounded = model.schedule != "single" and model.births.is_Integer  # in the number of steps
    while law:
        if model.schedule == "single":
            law = _then(law, lambda state: _single_step(model, state))
        else:
            for index in range(len(model.rules)):
                law = _turn(model, t, index, law, ended)
        for state in [state for state in law if state[0].born == t]:
            ended[state[0]] += law.pop(state)
        law = {state: chance for state, chance in law.items() if chance > NEGLIGIBLE or bounded}
    _event.cache_clear()
    return dict(ended)


def _single_step(model, state):
    rates = [_at(rule.rate, state[0]) for rule in model.rules]
    for index, rate in enumerate(rates):
        for after, chance in _event(model, index, state) if rate else ():
            yield after, chance * float(rate / sum(rates))


def _turn(model, t, index, law, ended):
    """Fire one rule as often as its schedule says. A birth beyond t moves a run to `ended`."""
    rule, after = model.rules[index], defaultdict(float)
    pending = _then(
        law, lambda state: _drawn(model, rule.rate, state, 2 * index, isinstance(rule, Grow))
    )
    while pending:
        for events, state in list(pending):
            if events == 0:
                after[state] += pending.pop((events, state))
            elif isinstance(rule, Grow) and state[0].born == t:
                ended[state[0]] += pending.pop((events, state))
        pending = _then(
            pending, lambda due: [((due[0] - 1, new), p) for new, p in _event(model, index, due[1])]
        )
    return after


def _at(amount, net):
    return amount.xreplace({sympy.Symbol("t"): sympy.S(net.born + 1)})


def _drawn(model, amount, state, place, exact_if_whole):
    """Yield each number around a mean, with the state that drawing it leaves, and its chance."""
    (net, sums), mean = state, _at(amount, state[0])
    if exact_if_whole and amount.is_Integer:
        yield (int(amount), state), 1
    elif model.schedule == "even":
        total = sums[place] + mean
        sums = (*sums[:place], total - sympy.floor(total), *sums[place + 1 :])
        yield (int(sympy.floor(total)), (net, sums)), 1
    else:
        chances = enumerate(_schedule(model.schedule, mean))
        yield from (((number, state), chance) for number, chance in chances if chance)


@cache
def _event(model, index, state):
    rule, (net, sums) = model.rules[index], state
    if net.skipped:  # which changes no chance, so the work is shared
        law = _event(model, index, (net._replace(skipped=0), sums))
        return [((new.skipping(net.skipped), rest), chance) for (new, rest), chance in law]
    if not isinstance(rule, Grow):
        law = {net: 1.0}
        for _ in range(getattr(rule, "links", 1)):
            law = _then(law, lambda net: _move(model, rule, net))
        return [((net, sums), chance) for net, chance in law.items()]
    if isinstance(rule.links, sympy.Expr):
        counts = _drawn(model, rule.links, state, 2 * index + 1, True)
    else:
        listed = rule.links.outcomes or [
            (n, rule.links.named.distribution.pmf(n)) for n in range(30)
        ]
        counts = [((int(links), state), float(chance)) for links, chance in listed if chance]
    return [
        ((grown, sums), chance * share)
        for (links, (_, sums)), chance in counts
        for grown, share in _grow(model, rule, net, links)
    ]


def _move(model, rule, net):
    return list(_MOVES[type(rule)](model, rule, net)) or [(net.skipping(), 1)]


def marginal(law, view):
    """Return the chance of each value of `view(outcome)`."""
    return _then(law, lambda net: [(view(net), 1)])


def _then(law, move):
    after = defaultdict(float)
    for before, chance in law.items():
        for outcome, share in move(before):
            after[outcome] += chance * share
    return dict(after)


@cache
def _schedule(name, rate):
    """Return the chances of 0, 1, 2, ... events."""
    if name in ("bernoulli", "single"):
        rest = float(rate - sympy.floor(rate))
        return [0] * int(rate) + [1 - rest, rest]
    r, chances = float(rate), []
    while 1 - sum(chances) > NEGLIGIBLE:
        n = len(chances)
        poisson = math.exp(-r) * r**n / math.factorial(n)
        chances.append(poisson if name == "poisson" else r**n / (1 + r) ** (n + 1))
    return chances


@cache
def _value(weight, **values):
    """Return a weight as an exact number, or one of 30 digits that cannot overflow."""
    value = weight.xreplace({sympy.Symbol(name): sympy.S(x) for name, x in values.items()})
    if not value.is_finite and values.get("mean_k") == 0:
        return 0
    return value.evalf(30)._to_mpmath(100)


def _weight(weight, net, site):
    values = {
        "k": lambda: net.degree(site),
        "k_in": lambda: net.in_degree(site),
        "k_out": lambda: net.degree(site) - net.in_degree(site),
        "mean_k": lambda: sympy.Rational(2 * len(net.links), len(net.living)),
        "age": lambda: net.born - site,
        "fitness": lambda: net.fitness[site],
    }
    return _value(weight, **{symbol.name: values[symbol.name]() for symbol in weight.free_symbols})


def _chances(weights):
    """Return the legal choices with their chances: uniform if none has a positive weight."""
    total = sum(weights.values())
    if total == 0:
        return [(choice, 1 / len(weights)) for choice in weights]
    return [(choice, float(weight / total)) for choice, weight in weights.items() if weight > 0]


def _link(model, u, v):
    return (u, v) if model.directed else (min(u, v), max(u, v))


def _legal(model, net, u, v):
    repeated = _link(model, u, v) in net.links
    return (model.loops or u != v) and (model.multilinks or not repeated)


def _births(model, net):
    for value, chance in zip(*(model.fitness.atoms if model.fitness else ([1], [1])), strict=True):
        living, fitness = (*net.living, net.born), (*net.fitness, float(value))
        yield net._replace(born=net.born + 1, living=living, fitness=fitness), float(chance)


def _grow(model, rule, net, links):
    weights = {site: _weight(rule.weight, net, site) for site in net.living}
    triads, redirects = float(rule.triads), float(rule.redirect)

    def one_more(choice):
        targets, last = choice
        legal = {site: w for site, w in weights.items() if model.multilinks or site not in targets}
        both_ways = [*net.links, *((v, u) for u, v in net.links)]
        near = [v for u, v in both_ways if u == last and v in legal]
        triad = triads if near else 0
        found = [(site, last, triad / len(near)) for site in near]
        for site, p in _chances(legal):
            onward = [v for u, v in net.links if u == site and v in legal]
            redirect = redirects if onward else 0
            found.append((site, site, (1 - triad) * p * (1 - redirect)))
            found += [(v, v, (1 - triad) * p * redirect / len(onward)) for v in onward]
        return [((tuple(sorted([*targets, v])), last), p) for v, last, p in found if p] or [
            (choice, 1)
        ]

    choices = {((), None): 1.0}
    for _ in range(links):
        choices = _then(choices, one_more)
    choices = marginal(choices, lambda choice: choice[0])
    for (targets, chance), (grown, share) in product(choices.items(), _births(model, net)):
        for target in targets:
            ends = (net.born, target) if rule.direction == "out" else (target, net.born)
            grown = grown.linked(model, *ends)
        yield grown._replace(skipped=net.skipped + links - len(targets)), chance * share


def _add_link(model, rule, net):
    first, second = ({site: _weight(end, net, site) for site in net.living} for end in rule.ends)
    pairs = (pair for pair in product(net.living, repeat=2) if _legal(model, net, *pair))
    for pair, chance in _chances({(u, v): first[u] * second[v] for u, v in pairs}):
        yield net.linked(model, *pair), chance


def _remove_link(model, rule, net):
    weights = {
        index: _value(rule.link_weight, k1=net.degree(u), k2=net.degree(v))
        for index, (u, v) in enumerate(net.links)
    }
    for index, chance in _chances(weights):
        yield net.unlinked(index), chance


def _remove_site(model, rule, net):
    for site in net.living:
        living = tuple(other for other in net.living if other != site)
        links = tuple(link for link in net.links if site not in link)
        yield net._replace(living=living, links=links), 1 / len(net.living)


def _rewire(model, rule, net):
    ends = [(index, v, u) for index, (u, v) in enumerate(net.links)]  # the loser, and who stays
    ends += [] if model.directed else [(index, v, u) for index, u, v in ends]
    # First a uniform group of ends, and then a uniform end within it.
    groups = [
        {"link": 0, "site": loser, "neighbour": staying}[rule.loser] for _, loser, staying in ends
    ]
    for (index, _, staying), group in zip(ends, groups, strict=True):
        share = 1 / len(set(groups)) / groups.count(group)
        legal = [site for site in net.living if _legal(model, net, staying, site)]
        if not legal:
            yield net.skipping(), share
        for site, chance in _chances({site: _weight(rule.weight, net, site) for site in legal}):
            yield net.unlinked(index).linked(model, staying, site), chance * share


_MOVES = {
    AddLinks: _add_link,
    RemoveLinks: _remove_link,
    RemoveSites: _remove_site,
    Rewire: _rewire,
}
