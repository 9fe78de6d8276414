"""`check` and `fit` under directed, accelerating and one-event rules."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from continuum import AddLinks, Grow, Model, ModelError, RemoveSites, Rewire, models
from continuum_validation import assert_follows, check, fit, sample
from continuum_validation.checking.invariants import possible_starts
from continuum_validation.checking.kernels.wiring import mutual_pairs
from continuum_validation.checking.measures import Measures
from continuum_validation.checking.starts import allowed_starts
from continuum_validation.reading import read_networks
from continuum_validation.reading.building import of_graph
from tests.checking import published as made

N = 1000
LINKS = {"sites": N, "kind": "links"}
PRICE, CITATIONS = models.price(1, 3), np.array(made.price(N, 1, 1, 3))


def kinds(report):
    assert report.verdict == "disagrees"
    return [cause.kind for cause in report.causes]


@pytest.mark.parametrize("name", made.FAMILIES)
def test_right_generators_pass(name):
    generator, family, values = made.FAMILIES[name]
    report = check(generator(N, 1, **values), family.bind(**values), births=True, **LINKS)
    assert report.verdict != "disagrees"


@pytest.mark.parametrize("name", made.WRONG_VALUES)
def test_a_wrong_parameter_is_named(name):
    (generator, family, values), (wrong, kind) = made.FAMILIES[name], made.WRONG_VALUES[name]
    data = generator(N, 1, **values | wrong)
    assert kind in kinds(check(data, family.bind(**values), alpha=0.01, **LINKS))


def test_two_chances_that_changed_together_are_named():
    data = made.web(N, 1, **made.WEB | {"alpha": 0.65, "beta": 0.2})
    cause, *_ = check(data, models.bollobas(**made.WEB), alpha=0.01).causes
    rates = [float(rule.rate) for rule in cause.model.rules]
    assert rates == pytest.approx([0.2, 0.65, 0.15], abs=0.06)  # four standard errors


def test_a_schedule_that_draws_the_links_gets_a_fit_of_its_own():
    network = sample(Model(Grow(2.5, "k + 1"), schedule="poisson"), 300, rng=1)
    result = fit(network, Model(Grow("m", "k + 1")), alpha=0.01)
    assert (result.verdict, result.model.schedule) == ("agrees", "poisson")
    assert result.values["m"] == pytest.approx(network.links / 300, abs=0.3)  # three errors
    assert not check(network, Model(Grow(2.5, "k - 1")), alpha=0.01)  # impossible under "poisson"


def test_only_the_wiring_shows_the_chance_of_triads():
    links, model = made.holme_kim(N, 1, 0.2), models.holme_kim(0.5)
    assert check(np.bincount(np.ravel(links)), model).notes
    (cause,) = check(links, model, alpha=0.01).causes
    assert 0.1 <= cause.model.rules[0].triads <= 0.3


def test_a_reversed_graph_is_named():
    assert kinds(check(CITATIONS[:, ::-1], PRICE)) == ["reversed"]
    assert "reversed, but do not fit" in check(CITATIONS[:, ::-1], models.price(9, 3)).hint
    web = nx.MultiDiGraph(made.web(N, 1, **made.WEB))
    assert kinds(check(web.reverse(), models.bollobas(**made.WEB), alpha=0.01)) == ["reversed"]
    assert "reversed" in fit(CITATIONS[:300, ::-1], models.price(m=3)).hint


def test_links_without_their_directions():
    with pytest.raises(ModelError, match='of="k"'):
        check(nx.Graph(CITATIONS.tolist()), PRICE)
    assert check(nx.Graph(CITATIONS.tolist()), PRICE, of="k")
    mixed = np.random.default_rng(1).permuted(CITATIONS, axis=1)
    assert kinds(check(mixed, PRICE)) == ["directions"]
    model = Model(AddLinks(2, ("k", "k")), Grow(1), directed=True)
    network = sample(model, 300, rng=1)
    assert check(network, model, of="k")
    assert kinds(check(network, model.replace(directed=False))) == ["directions"]


def test_lists_of_one_degree():
    k_out, k_in = (np.bincount(ends, minlength=N) for ends in CITATIONS.T)
    assert check(k_in, PRICE)
    assert check([k_in + k_out, made.price(N, 2, 1, 3)], PRICE, of="k")
    assert check([k_in, made.price(N, 2, 1, 3)], PRICE).notes
    assert "keeps the out-degree of its birth" in check(k_out, PRICE, of="k_out").hint
    assert 'give of="k"' in check(k_in + k_out, PRICE).hint
    assert "directed=True" in check(k_in, models.attractiveness(-2, m=3)).hint
    assert "has k_in = 0" in check(k_in[k_in > 0], PRICE).hint
    assert check(CITATIONS, PRICE).plot().get_xlabel() == "in-degree $k$"


@pytest.mark.parametrize(
    "start",
    [nx.cycle_graph(7, nx.DiGraph), nx.complete_graph(5, nx.DiGraph), nx.path_graph(9, nx.DiGraph)],
)
def test_a_start_may_point_any_way(start):
    report = assert_follows(made.price(N, 1, 1, 3, start.edges), PRICE, births=True)
    assert f"of {len(start)} sites" in report.start


def test_a_new_site_that_links_to_itself_is_named():
    links = [*made.web(N, 1, **made.WEB), (N, N)]
    assert kinds(check(links, models.bollobas(**made.WEB))) == ["self links"]


def test_a_generator_may_count_time_from_zero():
    data, model = [made.accelerated(40, s, 0.5, lag=1) for s in range(40)], models.accelerated(0.5)
    assert "with t counted from 0" in assert_follows(data, model).start
    assert not check(data, model.replace(initial=made.LINK), alpha=0.01)
    assert not check(made.accelerated(200, 1, 0.25), models.accelerated(0.2), alpha=0.01)


@pytest.mark.parametrize("name", ["Price", "Bollobás", "Holme–Kim", "mean of links", "accelerated"])
def test_fit_recovers_the_parameters(name):
    generator, family, values = made.FAMILIES[name]
    result = fit(generator(500, 1, **values), family, kind="links")
    assert (result.verdict, result.values.keys()) == ("agrees", values.keys())
    for parameter, truth in values.items():
        low, high = result.interval(parameter, 0.99)
        assert low < truth < high < 5 * truth


GROW = st.builds(
    Grow,
    st.sampled_from([0, 1, 2, 3, 1.5, {1: 0.5, 4: 0.5}, stats.poisson(2), "t**0.4", "3/t"]),
    st.sampled_from([1, "k", "k_in", "k_out + 1"]),
    rate=st.sampled_from([1, 1, 0.5, 2]),
    direction=st.sampled_from(["out", "out", "in"]),
    triads=st.sampled_from([0, 0.7]),
    redirect=st.sampled_from([0, 0.7]),
)
OTHER = st.sampled_from([AddLinks("t/20"), Rewire(1, "neighbour"), RemoveSites("1/(t + 3)")])


@settings(max_examples=100)
@given(st.lists(GROW, min_size=1, max_size=2), st.lists(OTHER, max_size=1), st.data())
def test_no_run_breaks_an_invariant(births, others, data):
    schedule = data.draw(st.sampled_from(["bernoulli", "even", "poisson", "single"]))
    multilinks = data.draw(st.booleans())
    model = Model(*births, *others, directed=True, multilinks=multilinks, schedule=schedule)
    start = data.draw(st.sampled_from(allowed_starts(model)[:40]))
    network = sample(
        model.replace(initial=start), start.sites + data.draw(st.integers(0, 20)), rng=1
    )
    for of in model.degree_names:
        for given_as in network, network.degrees_of(of):
            networks = read_networks(given_as, directed=True, of=of) if network.sites else []
            assert not networks or start in possible_starts(model, networks, [start])


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=1, max_size=30))
def test_directed_measures_match_networkx(links):
    graph = nx.empty_graph(8, nx.MultiDiGraph)
    graph.add_edges_from(links)
    run = of_graph(8, links, directed=True).as_run()
    measures = Measures(1, of="k_in", other="k_out", directed=True)
    got = dict(zip(measures.names(8), measures.in_plain_units(measures(run))[0], strict=True))
    k_in, k_out = (np.array([k for _, k in view]) for view in (graph.in_degree, graph.out_degree))
    expected = {
        "links": len(links),
        "largest k_in": k_in.max(),
        "sum of k_out²": k_out @ k_out,
        "sites with k_out ≥ 2": (k_out >= 2).sum(),
        "sites with links in and out": np.count_nonzero(k_in * k_out),
        "sum of k_in k_out": max(k_in @ k_out, 1),
    }
    assert {name: got[name] for name in expected} == pytest.approx(expected)
    mutual = {(u, v) for u, v in links if u < v and (v, u) in links}
    assert mutual_pairs(run.degrees, run.edges, run.links) == len(mutual)
