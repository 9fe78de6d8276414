"""The rate terms of directed, accelerating and one-event rules, against equations typed by hand."""

import pytest
import sympy
from scipy import stats

from continuum import AddLinks, Grow, Model, RemoveLinks, RemoveSites, Rewire, Unsupported, models
from continuum.model import K, T, parse
from continuum.numeric.rates import Kind, rates_of
from continuum.symbolic.linear import linear_rates
from continuum.symbolic.rates import degree_terms, rate_terms


def gamma(model, of=None):
    rates = linear_rates(degree_terms(model, of))
    return 1 + (1 + rates.death) / rates.beta


@pytest.mark.parametrize(
    ("model", "of", "published"),
    [
        (models.price(m="m"), None, "2 + A/m"),
        (models.redirection(), "k_in", "1 + 1/r"),
        (models.krapivsky_rodgers_redner(), "k_in", "2 + p*lam"),
        (models.krapivsky_rodgers_redner(), "k_out", "1 + (1 + p*mu)/(1 - p)"),
        (models.bollobas("a", "1 - a - c", "c", "d", "e"), "k_in", "1 + (1 + d*(a + c))/(1 - c)"),
        (models.bollobas("a", "1 - a - c", "c", "d", "e"), "k_out", "1 + (1 + e*(a + c))/(1 - a)"),
        (models.holme_kim(m="m"), None, "3"),
        (models.dual(1, 3), None, "3"),
        (models.barabasi_albert(2, directed=True), "k_in", "3"),
        (models.site_removal(directed=True), "k", "(3 - r)/(1 - r)"),
        (
            Model(AddLinks("c", links=2), Grow(2, rate="b"), schedule="single"),
            None,
            "2 + b/(b + 2*c)",
        ),
    ],
    ids=str,
)
def test_a_degree_that_evolves_by_itself_has_the_published_exponent(model, of, published):
    assert sympy.cancel(gamma(model, of) - parse(published)) == 0


def test_a_degree_that_needs_the_other_has_no_terms_of_its_own():
    assert degree_terms(models.bollobas(), "k") is None
    assert degree_terms(models.developing(directed=True), "k_in") is None
    assert degree_terms(Model(Rewire(1, "link"), Grow(2), directed=True), "k") is None
    assert degree_terms(Model(RemoveLinks(0.2, "k1"), Grow(2), directed=True), "k") is None
    with pytest.raises(Unsupported, match="by itself"):
        rates_of(models.developing(1, directed=True), "k_in")


def test_sources_with_equally_many_links_give_up_a_uniform_one():
    def model(loser):
        return Model(Rewire(1, loser, "k_in + 1"), Grow(2, "k_in + 1"), directed=True)

    assert degree_terms(model("neighbour")) == degree_terms(model("link"))


def test_a_mean_of_links_is_drawn_by_the_schedule():
    def law(links, schedule, t=1):
        return rates_of(Model(Grow(links), schedule=schedule)).births[0].link_law(t)

    assert law(1.25, "bernoulli") == pytest.approx([0, 0.75, 0.25])
    assert law(1.25, "poisson")[:9] == pytest.approx(stats.poisson(1.25).pmf(range(9)))
    assert law("sqrt(t)/4", "single", t=100) == pytest.approx([0, 0, 0.5, 0.5])
    assert law(2, "poisson") == pytest.approx([0, 0, 1])


def test_rates_in_time_have_no_long_run_but_hold_at_each_time():
    terms = rate_terms(models.word_web(c=2))
    assert sum(flow.rate for flow in terms.gains) == 4 * T + 1
    with pytest.raises(Unsupported, match="depend on t"):
        _ = terms.mean_degree
    assert rates_of(models.word_web(c=2)).at(10).moved_ends(10, 0) == (41, 0)


def test_single_events_come_in_geometric_numbers_before_each_birth():
    model = Model(Grow(1, rate=1), AddLinks(3, links=2), schedule="single")
    links, birth = rates_of(model).events
    assert (links.kind, birth.kind) == (Kind.LINK, Kind.BIRTH)
    assert links.chances(0, 1)[:5] == pytest.approx([1 / 4, 0, 3 / 16, 0, 9 / 64])


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ([Grow(1, "k_in + 1", redirect=0.5)], "not chosen uniformly"),
        ([AddLinks(1, (1, 1)), Grow(1, 1, redirect=0.5)], "history"),
        ([RemoveSites(0.1), Grow(1, 1, redirect=0.5)], "history"),
        ([Grow(2, "k + 1", triads=0.5)], "in proportion to k"),
        ([RemoveLinks(0.5), Grow(3, triads=0.5)], "too few neighbours"),
        ([Grow({1: 0.5, 3: 0.5}, triads=0.5)], "too few neighbours"),
    ],
    ids=str,
)
def test_triads_and_redirection_without_a_rate_equation_are_unsupported(rules, cause):
    with pytest.raises(Unsupported, match=cause):
        rate_terms(Model(*rules, directed=True))


def test_one_triad_needs_only_one_neighbour():
    assert rate_terms(Model(RemoveLinks(0.5), Grow(2, triads=0.5))).gains[0].weight == K


@pytest.mark.parametrize(
    ("schedule", "count"),
    [
        ("bernoulli", stats.bernoulli(0.4, loc=1)),
        ("poisson", stats.poisson(1.4)),
        ("geometric", stats.geom(1 / 2.4, loc=-1)),
    ],
)
def test_the_events_of_a_step_scatter_as_their_schedule_does(schedule, count):
    links, _ = rates_of(Model(AddLinks(1.4, links=3), Grow(1), schedule=schedule)).events
    assert (links.mean(9), links.variance(9)) == pytest.approx((3 * count.mean(), 9 * count.var()))
