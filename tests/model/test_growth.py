"""Directed, accelerating and one-event models as data."""

import networkx
import numpy as np
import pytest
import scipy.stats
import sympy

from continuum import AddLinks, Grow, Model, ModelError, RemoveLinks, RemoveSites, Rewire, models
from continuum.model import RateEquation, T
from continuum_validation import sample


def test_a_law_of_links_takes_any_form():
    listed = scipy.stats.rv_discrete(values=([3, 1], [0.5, 0.5]))
    assert Grow({1: 0.5, 3: "1/2", 7: 0}) == Grow(listed) == models.dual(3, 1, 0.5).rules[0]
    assert models.dual(2, 2) == models.dual(2, 5, 1) == models.barabasi_albert(2)
    assert Grow({1: 1 / 3, 2: 1 / 3, 3: 1 / 3}).mean_links == 2
    assert Grow(scipy.stats.geom(0.3)).mean_links == sympy.Rational(10, 3)
    assert Grow(scipy.stats.yulesimon(1.5)).mean_links == 3


@pytest.mark.parametrize(
    ("links", "schedule", "law"),
    [
        (2, "poisson", scipy.stats.randint(2, 3)),
        (1.25, "single", scipy.stats.bernoulli(0.25, loc=1)),
        (1.5, "poisson", scipy.stats.poisson(1.5)),
        ("t/5", "geometric", scipy.stats.geom(1 / 3, loc=-1)),
        (scipy.stats.binom(6, 0.3), "even", scipy.stats.binom(6, 0.3)),
        (scipy.stats.zipf(4), "even", scipy.stats.zipf(4)),
    ],
)
def test_a_birth_knows_its_chances(links, schedule, law):
    rule = Grow(links)
    numbers, chances = rule.link_chances(schedule, t=10)
    np.testing.assert_allclose(chances, law.pmf(numbers), rtol=1e-9, atol=1e-14)
    assert numbers @ chances == pytest.approx(float(rule.mean_links.subs(T, 10)))
    assert (rule.least_links(schedule), rule.most_links(schedule, 10)) == law.support()


def test_a_directed_start_keeps_its_directions():
    assert models.price(1, 2).start.links == ((1, 0), (2, 0), (2, 1))
    assert Model(Grow(direction="in"), directed=True).start.links == ((0, 1),)
    both_ways = models.price(1, initial=networkx.DiGraph([(0, 1), (1, 0), (2, 0)]))
    assert both_ways.start.degrees_of("k_in").tolist() == [2, 1, 0]


def test_a_total_sums_the_births():
    model, sites = Model(AddLinks("sqrt(t)"), Grow(1, rate=0.5)), np.arange(3, 10**5 + 1)
    assert model.total(model.links_made, 1e5) == pytest.approx((2 * sites**0.5 + 1).sum(), 1e-6)


def test_the_constraints_have_no_time_in_them():
    c, p = sympy.symbols("c p")
    assert models.word_web().constraints == (c >= 0,)
    assert set(models.holme_kim().constraints) == {p >= 0, 1 - p >= 0}


def test_removals_are_judged_by_their_total():
    assert Model(RemoveLinks("5/t"), RemoveSites("2/sqrt(t)"), Grow(1)).depends_on_time


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Model(Grow(1, "k_in + 1")), "k_in needs directed"),
        (lambda: Model(Grow(direction="in")), "directed=True"),
        (lambda: Model(Grow(redirect=0.5)), "redirect needs directed"),
        (lambda: models.price(-0.5), "negative at k_in=0"),
        (lambda: models.price(1, initial=networkx.path_graph(3)), "no directions"),
        (lambda: models.price(1, initial=sample(models.dual(p=1), 5)), "no directions"),
        (lambda: models.price(1).degree_name("in"), "unknown degree"),
        (lambda: models.developing().degree_name("k_in"), "directed model"),
        (lambda: models.holme_kim(1.5), "from 0 to 1"),
        (lambda: models.dual(p=2), "from 0 to 1"),
        (lambda: Grow({1: 0.5, 2: 0.4}), "add up to 0.9"),
        (lambda: Grow({1: "p", 2: "q"}), "add up to p"),
        (lambda: Grow({1.5: 1}), "whole numbers"),
        (lambda: Grow({1: 1.5, 2: -0.5}), r"probability=1.5\) is too large"),
        (lambda: Grow({n: f"1/{10**20 + n}" for n in range(9)}), "100 digits"),
        (lambda: Grow(dict.fromkeys(range(1001), 0)), "too many"),
        (lambda: Grow({"values": [1, 2], "probabilities": [1]}), "each one probability"),
        (lambda: Grow({"distribution": "poisson", "mu": "m"}), "mu must be a number"),
        (lambda: Grow({"distribution": "zipfian", "a": 1.5, "n": 1e12}), "too large"),
        (lambda: Grow(scipy.stats.randint(0, 1.9e6)), "pass the limit"),
        (lambda: models.accelerated(50), "too many links"),
        (lambda: Grow({}), "add up to 0"),
        (lambda: Grow(scipy.stats.expon()), "whole numbers from 0"),
        (lambda: Grow(scipy.stats.skellam(1, 1)), "whole numbers from 0"),
        (lambda: Grow(scipy.stats.zipf(1.5)), "mean of the links"),
        (lambda: Grow(scipy.stats.poisson), "links must be a scipy.stats distribution"),
        (lambda: Grow(1, "k*t"), "cannot depend on t"),
        (lambda: AddLinks("s"), "cannot depend on s"),
        (lambda: Model(Grow(rate=0)), "time counts births"),
        (lambda: Model(Grow(rate="max(10 - t, 0)")), "no site is born at t=10"),
        (lambda: Model(AddLinks("10 - t"), Grow()), "negative at t=11"),
        (lambda: Model(AddLinks("1/(t - 4)**2"), Grow()), "not finite at t=4"),
        (lambda: Model(RemoveLinks("t/1000"), Grow()), "at least as fast"),
        (lambda: Model(RemoveLinks(0.5, links=2), Grow()), "at least as fast"),
        (lambda: Model(RemoveSites(0.5), Grow(rate=0.4)), "below 0.4"),
    ],
)
def test_an_impossible_model_names_its_cause(make, message):
    with pytest.raises(ModelError, match=message):
        make()


@pytest.mark.parametrize(
    "stated",
    [
        Model(Grow(scipy.stats.poisson(2))),
        Model(Grow(1.5)),
        Model(Rewire(1, "neighbour"), Grow()),
        Model(AddLinks(1, links="m"), Grow()),
        Model(Grow({"m": "p", 3: "1 - p"}, triads=0.5)),
        models.price(initial=[(1, 0), (0, 1)]),
        models.word_web(),
        RateEquation("m * t**theta * k / total(k)", birth="m * s**theta"),
        RateEquation(
            {"X": "fitness * X / total(X)", "y": "1/t"},
            {"X": 1, "y": 0},
            fitness=scipy.stats.expon(),
        ),
    ],
    ids=repr,
)
def test_what_is_new_is_saved_in_the_second_format(stated, tmp_path):
    stated.save(tmp_path / "model.toml")
    assert type(stated).load(tmp_path / "model.toml") == stated
    assert stated.to_dict()["format"] == 2


def test_a_file_holds_an_equation_with_its_parameters(tmp_path):
    path = tmp_path / "equation.toml"
    path.write_text('[equation]\nrate = "a*k/t"\n[parameters]\na = 0.5')
    assert RateEquation.load(path) == RateEquation("k/(2*t)")
    with pytest.raises(ModelError, match=r"RateEquation\.load"):
        Model.load(path)


def test_the_first_format_may_name_a_parameter_k_in(tmp_path):
    path = tmp_path / "old.toml"
    path.write_text(
        'format = 1\n[parameters]\nk_in = 2\n[[rules]]\nrule = "Grow"\nweight = "k+k_in"'
    )
    assert Model.load(path) == models.attractiveness(2)


def test_a_binomial_number_of_links_may_have_very_many_trials():
    links = Grow({"distribution": "binom", "n": 10**9, "p": 2e-9}).mean_links
    assert float(links) == pytest.approx(2)
