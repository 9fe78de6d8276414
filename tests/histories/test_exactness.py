"""The likelihood of every history of a tiny network, against the enumeration of its rules."""

import math
from collections import Counter, namedtuple
from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from continuum import AddLinks, Grow, Model, RemoveLinks, RemoveSites, models
from continuum_validation import history
from continuum_validation.histories import fit_history
from continuum_validation.histories.passes.draws import log_set_chances
from continuum_validation.histories.source import recorded
from tests.simulation import enumeration

PATH = [(0, 1), (1, 2)]
TWO_WAYS = [Grow(1, "k_in + 1", rate=2), Grow(2, "k_out + 1/2", direction="in")]


class Traced(
    namedtuple("Traced", [*enumeration.Outcome._fields, "log"], defaults=[()]), enumeration.Outcome
):
    """An outcome with the way to it, as entries of a journal: a change, two sites and a tag."""


def traced(move):
    def with_log(model, rule, net, *links):
        for after, chance in move(model, rule, net, *links):
            old, new = Counter(net.links), Counter(after.links)
            entries = [(1, *link) for link in (new - old).elements()]
            entries += [(-1, *link) for link in (old - new).elements()]
            entries += [(3, site, site) for site in set(net.living) - set(after.living)]
            if after.born > net.born and not entries:
                entries = [(2, net.born, net.born)]
            log = net.log + tuple((*entry, len(net.log)) for entry in entries)
            yield after._replace(log=log), chance

    return with_log


@pytest.fixture
def all_histories(monkeypatch):
    monkeypatch.setattr(enumeration, "Outcome", Traced)
    for name in "_move", "_grow":
        monkeypatch.setattr(enumeration, name, traced(getattr(enumeration, name)))
    return lambda model, t: enumeration.marginal(
        enumeration.enumerate_networks(model, t), lambda net: net.log
    )


CASES = [
    (models.nonlinear(0.7), 5),
    (models.attractiveness(-1.5, m=2), 5),
    (models.aging(0.8, m=2), 5),
    (models.mixed(0.3, m=2, multilinks=True), 5),
    (Model(Grow(3, "k/age + 1")), 6),
    (Model(Grow(1, "sqrt(k + age)")), 5),
    (Model(Grow(1, "(1 + k/mean_k)**1.5")), 5),
    (Model(Grow(2, "max(k - 1, 0)"), initial=PATH), 5),
    (Model(Grow({1: 0.3, 3: 0.7}), initial=[(0, 1)]), 4),
    (Model(Grow(stats.poisson(1.2), "k + 1"), initial=PATH), 4),
    (Model(Grow(1.5), schedule="geometric", initial=[(0, 1)]), 3),
    (models.accelerated(0.3), 5),
    (models.developing(0.5), 4),
    (Model(Grow(1), AddLinks(1.5, (1, "k**2")), initial=PATH), 4),
    (Model(AddLinks(0.7, ("k/age", "k + 1")), Grow(1), schedule="poisson", initial=PATH), 4),
    (Model(AddLinks(1, ("k", "age")), Grow(1), loops=True), 4),
    (Model(AddLinks(1), Grow(1), loops=True, multilinks=True, initial=PATH), 4),
    (Model(AddLinks("t/8"), Grow(1), multilinks=True), 4),
    (models.developing(0.5, schedule="even"), 5),
    (models.callaway(0.5), 5),
    (models.decaying(-0.5), 4),
    (Model(RemoveLinks(0.6, "k1*k2"), Grow(1, "k + 1"), schedule="geometric"), 4),
    (Model(RemoveLinks(1, "min(k1, k2)"), Grow(2), multilinks=True, initial=PATH), 4),
    (Model(RemoveLinks(0.5, "k1 + k2"), AddLinks(0.5), Grow(1), initial=PATH), 4),
    (models.site_removal(0.5), 4),
    (Model(RemoveSites(0.5), AddLinks(1), Grow(1, "k/mean_k + 1"), initial=PATH), 4),
    (models.price(0.5, m=2), 5),
    (Model(Grow(2, "k**2/age", triads=0.6), initial=PATH), 5),
    (Model(Grow(3, triads=0.3), initial=[*PATH, (2, 3), (1, 3), (3, 4)]), 6),
    (models.redirection(0.4), 5),
    (Model(Grow(1, "k_in + 1", redirect=0.7), directed=True, initial=[*PATH, (0, 2)]), 5),
    (Model(AddLinks(1, ("k_out + 1", "k_in")), Grow(1, "k_in * k_out + 1"), directed=True), 4),
    (Model(RemoveLinks(0.5, "k1**2/k2"), Grow(1, direction="in"), directed=True, initial=PATH), 5),
    (Model(*TWO_WAYS, directed=True, schedule="single", initial=[(1, 0)]), 4),
    (Model(AddLinks(0.8, links=2), Grow(1), schedule="single", initial=[*PATH, (2, 3)]), 5),
    (Model(RemoveLinks(0.4), Grow(1), schedule="single"), 4),
]


@pytest.mark.parametrize(("model", "t"), CASES, ids=repr)
def test_every_history_has_its_enumerated_chance(all_histories, model, t):
    chances = all_histories(model, t)
    found = [
        math.exp(fit_history(recorded(model, np.array(log, np.int32)), model).log_likelihood)
        for log in chances
    ]
    assert len(found) > 3
    assert found == pytest.approx(list(chances.values()), rel=1e-8)
    assert sum(found) == pytest.approx(1, abs=1e-8)


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize(
    "model", [models.aging(0.8), models.nonlinear(0.5, m=3), models.developing(0.5)], ids=repr
)
def test_so_has_every_list_of_links(all_histories, model, timed):
    for log, chance in all_histories(model, model.start.sites + 2).items():
        rows = [(u, v, -1) for u, v in model.start.links] + [entry[1:] for entry in log]
        h = history(rows, (0, 1, 2) if timed else (0, 1))
        assert fit_history(h, model).log_likelihood == pytest.approx(math.log(chance))


@pytest.mark.parametrize("count", [2, 5, 9])
@pytest.mark.parametrize("rest", [1e-6, 1, 30, 300, 1e5])
def test_the_chance_of_a_set_is_the_sum_over_its_orders(count, rest):
    weights = np.array([40, 3, 0.01, *[1] * 6])[:count]
    orders = np.array(sorted(set(permutations(weights))))
    left = rest + np.cumsum(orders[:, ::-1], axis=1)[:, ::-1]
    expected = (orders / left).prod(axis=1).sum() * math.factorial(max(count - 3, 0))
    logs = np.empty(1)
    log_set_chances(weights, np.array([0, count]), np.array([rest + weights.sum()]), logs)
    assert logs[0] == pytest.approx(math.log(expected), abs=1e-7)
