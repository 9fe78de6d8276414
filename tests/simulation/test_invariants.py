"""What holds for every network, whatever its rules."""

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from continuum import AddLinks, Grow, Model, ModelError, RemoveLinks, RemoveSites, Rewire
from continuum.model import SCHEDULES
from continuum_validation import sample, simulate
from continuum_validation.simulation.engine import blocks
from continuum_validation.simulation.plan import Plan
from tests.simulation.executors import InPlace
from tests.simulation.laws import KEY

weights = st.sampled_from(
    [
        *["k", 1, 0, "k + 1/2", "sqrt(k)", "k**3", "max(0, 4 - k)", "exp(k)", "k/mean_k + 1"],
        *["(k + mean_k)**2", "k/age", "exp(age)", "max(0, 5 - age)", "k*fitness", "fitness**30"],
        *["k + fitness", "k/age + 1", "k_in + 1", "sqrt(k_out)", "k_in*k_out"],
    ]
)
rates = st.sampled_from([0, "1/10", "1/2", "9/10", 1, "5/2", "sqrt(t)/9", "20/t"])
chances = st.sampled_from([0, 0, "1/2", 1])
grows = st.builds(Grow, st.integers(0, 5), weights, triads=chances)
any_grows = st.builds(
    Grow,
    st.sampled_from([1, 3, "3/2", "sqrt(t)", {0: 0.5, 4: 0.5}, {"distribution": "zipf", "a": 9}]),
    weights,
    rate=rates,
    direction=st.sampled_from(["out", "in"]),
    triads=chances,
    redirect=chances,
)
gains = st.one_of(
    grows,
    st.builds(AddLinks, rates | st.just(40), st.tuples(weights, weights)),
    st.builds(Rewire, rates, st.sampled_from(["link", "site", "neighbour"]), weights),
)
losses = st.one_of(
    st.builds(
        RemoveLinks, rates, st.sampled_from([1, "k1*k2", "1/(k1 + k2)", "max(0, k1*k2 - 20)"])
    ),
    st.builds(RemoveSites, rates),
)
starts = st.sampled_from([None, {"sites": 1, "links": []}, {"sites": 5, "links": [(1, 3)]}])
sizes, seeds = st.integers(6, 150), st.integers(0, 2**32)


@st.composite
def any_model(draw, rules=gains | losses | any_grows, schedules=(*SCHEDULES, "single")):
    listed = draw(st.permutations([draw(grows), *draw(st.lists(rules, max_size=4))]))
    try:
        return Model(
            *listed,
            directed=any(rule.needs_directions for rule in listed) or draw(st.booleans()),
            multilinks=draw(st.booleans()),
            loops=draw(st.booleans()),
            initial=draw(starts),
            fitness={"distribution": "uniform"},
            schedule=draw(st.sampled_from(schedules)),
        )
    except ModelError:
        assume(False)


@settings(max_examples=100)
@given(any_model(), sizes, seeds)
def test_a_network_is_legal_and_its_parts_agree(model, t, seed):
    network = sample(model, t, rng=seed)
    edges, sites = network.edges if model.directed else np.sort(network.edges), network.sites
    ends = edges[:, 1] if model.directed else edges.ravel()
    assert np.array_equal(np.bincount(ends, minlength=sites), network.degrees)
    for of in model.degree_names[1:]:
        assert np.array_equal(sample(model, t, of=of, rng=seed).degrees, network.degrees_of(of))
    assert model.loops or (edges[:, 0] != edges[:, 1]).all()
    assert model.multilinks or len(np.unique(edges, axis=0)) == len(edges)
    assert len(network.births) == len(network.fitness) == sites
    assert (np.diff([0, *network.births, t + 1]) > 0).all()

    ensemble = simulate(model, t, rng=seed)
    assert np.array_equal(np.flatnonzero(ensemble.survivors) + 1, network.births)
    assert np.array_equal(ensemble.mean_degree[network.births - 1], network.degrees)
    assert ensemble.skipped == network.skipped


@given(
    any_model(gains.filter(lambda rule: not isinstance(rule, Rewire)), ["even"]), st.integers(1, 40)
)
def test_every_link_is_made_or_counted_as_skipped(model, steps):
    assume(not model.depends_on_time)
    # With a last Grow that has no links, the run ends after a whole step.
    model = Model(*model.rules, Grow(0), **model.options)
    network = sample(model, model.start.sites + steps * len(model.rules_of(Grow)), rng=0)
    due = len(model.start.links) + sum(int(steps * rule.links_made) for rule in model.rules)
    assert len(network.edges) + network.skipped == due


@settings(max_examples=50)
@given(
    st.builds(AddLinks, st.sampled_from(["1/10", 1, "5/2", 20]))
    | st.builds(RemoveLinks, st.floats(0.01, 0.99)),
    st.fixed_dictionaries({"multilinks": st.booleans(), "loops": st.booleans()}),
    st.sampled_from(SCHEDULES),
    st.integers(2, 1200),
    st.booleans(),
)
def test_a_tight_loop_makes_the_network_of_the_general_moves(rule, options, schedule, t, ahead):
    model = Model(rule, Grow(1), schedule=schedule, **options)
    tight, general = Plan(model, t), Plan(model, t)
    assert tight.shortcut
    general.shortcut = False
    if ahead and tight.pairs:
        tight.patience = general.patience = 0
    stop = np.zeros(1, np.int64)
    first, second = (next(blocks(plan, KEY, range(1), stop, True)) for plan in (tight, general))
    assert (first.links, first.skipped) == (second.links, second.skipped)
    assert np.array_equal(first.degrees, second.degrees)
    assert np.array_equal(first.edges[0, : first.links[0]], second.edges[0, : first.links[0]])


@given(any_model(), sizes, seeds)
def test_a_run_does_not_depend_on_those_before_it(model, t, seed):
    together = simulate(model, t, runs=4, rng=seed)
    apart = simulate(model, t, runs=4, rng=seed, executor=InPlace())
    assert together.to_dict() == apart.to_dict()


def test_a_shifted_power_with_many_digits_needs_no_exact_root():
    model = Model(Grow(2, "(k - 0.8681234567)**0.3788123456"))
    assert len(sample(model, 50, rng=1).edges) == 97
