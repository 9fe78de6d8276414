"""The engine against the enumeration of tiny networks."""

from itertools import combinations

import pytest
from scipy import stats

from continuum import AddLinks, Grow, Model, RemoveLinks, RemoveSites, Rewire, models
from continuum.model import SCHEDULES
from continuum.model.rules import LOSERS
from tests.simulation.enumeration import enumerate_networks, marginal
from tests.simulation.laws import LEVEL, network_p_value

LONE = {"sites": 1, "links": []}
SCATTERED = {"sites": 4, "links": [(0, 1)]}
PAW = [(0, 1), (0, 2), (1, 2), (2, 3)]
STAR = [(0, leaf) for leaf in range(1, 6)]
LONG_PATH = [(site, site + 1) for site in range(22)]
ALL_BUT_FOUR = [(u, v) for u, v in combinations(range(10), 2) if v < 9 or u > 2][1:]
NEARLY_COMPLETE = [pair for pair in combinations(range(7), 2) if sum(pair) % 4]
# Two linked hubs, whose degrees lie past the tables of link weights, and a tail.
HUBS = [(0, 1)] * 66 + [(1, 2)] * 9 + [(2, 3)] * 3 + [(3, 4)]
TWO_KINDS = stats.rv_discrete(values=([0.25, 1], [0.5, 0.5]))
DIRECTED = {"directed": True}
WEB = [(0, 1), (1, 0), (2, 0), (2, 1), (2, 3)]
MULTI, LOOPS = {"multilinks": True}, {"loops": True}

WEIGHTS = [
    *["k", 1, 0, "k + 2", "k - 1/2", "k**0.5", "log(1 + k)", "k/(1 + k)", "1/k", "k**2", "k**9"],
    *["max(0, 3 - k)", "max(0, k - 2)", "exp(k)", "exp(45*k)", "exp(-900*k)", "2**(-k)"],
    *["k + mean_k", "k/mean_k", "k/(2*mean_k) + 1/2", "max(0, k - mean_k)", "(k - mean_k)**2"],
    *["exp(-k/mean_k)", "k**mean_k", "atan(k/mean_k) + tanh(k)", "log(1 + min(k, mean_k))"],
    *["k/age", "k*age**2", "exp(-age)", "k*exp(age/2)", "exp(45*age)", "k*exp(-900*age)"],
    *["k*max(0, 3 - age)", "max(0, age - 4)", "(age - 3)**2", "(k + mean_k)/age"],
]

DIRECTED_WEIGHTS = [
    *["k", "k_in", "k_out", "k_out + mean_k", "sqrt(k_in + 1)", "k_out**3", "k_in*k_out"],
    *["k + 2*k_in", "(k_in + 1)/age", "k_in/age + k_out", "(k_in + mean_k)**2/age"],
]
SUMS = ["k + fitness", "k + 1 - fitness", "k**fitness", "log(age + k*fitness)", "k/mean_k + age"]

CASES = [
    # growth
    (models.barabasi_albert(), 7),
    (models.barabasi_albert(2), 6),
    (models.barabasi_albert(3), 7),
    (models.barabasi_albert(2, **MULTI), 5),
    (models.barabasi_albert(3, initial=LONE), 6),
    (models.barabasi_albert(2, initial=LONE, **MULTI), 5),
    (models.barabasi_albert(3, initial=SCATTERED), 6),
    (models.barabasi_albert(2, initial=SCATTERED), 7),
    (models.barabasi_albert(2, initial=[(0, 0), (0, 1)], **LOOPS), 5),
    (models.barabasi_albert(3, initial=HUBS, **MULTI), 7),
    (models.barabasi_albert(3, initial=[(0, 0), (0, 1), (1, 2)], **LOOPS), 6),
    (models.attractiveness("-19/10", 2), 6),
    (models.attractiveness(-2, 3), 7),
    (models.attractiveness("-1/2", initial=PAW), 7),
    (models.attractiveness("-3/2", 2, initial=[*PAW, (1, 3)], **MULTI), 6),
    (models.attractiveness(-1, 2, **DIRECTED), 6),
    (Model(AddLinks(1), Grow("3/2", "(k + 2)/age**2")), 5),
    (Model(Grow(1, "(k_in + 1)/age"), Grow(1, "k_out/age", direction="in"), **DIRECTED), 6),
    (models.nonlinear("1/2", initial=SCATTERED), 7),
    (models.aging(1, initial=LONG_PATH), 25),
    (
        Model(
            Grow(2, "exp(k)"), initial=[(0, 1), (1, 2), (2, 3), (0, 3)] * 400 + [(0, 2)], **MULTI
        ),
        6,
    ),
    (Model(Grow(2, "k*exp(age)"), initial={"sites": 800, "links": [(796, 797), (798, 799)]}), 801),
    (models.aging(-2, initial=LONG_PATH), 25),
    (Model(Grow(1), Grow(2, 1), Grow(0)), 7),
    (Model(Grow(1), AddLinks("1/2"), Grow(1), RemoveLinks("1/2")), 5),
    *((Model(Grow(2, weight), initial=PAW), 6) for weight in WEIGHTS),
    *((Model(Grow(2, weight), initial=PAW, **MULTI), 6) for weight in WEIGHTS[2::4]),
    # fitness
    (models.fitness(fitness=TWO_KINDS), 5),
    (models.fitness(2, fitness=stats.bernoulli(0.5)), 5),
    (Model(Grow(1, "k - k*fitness"), fitness=TWO_KINDS), 5),
    (Model(Grow(2, "k*exp(-2000*fitness)"), fitness=TWO_KINDS), 5),
    (Model(Grow(1, "(k + mean_k)*fitness*exp(age)"), fitness=TWO_KINDS), 5),
    (Model(AddLinks(1, ("fitness", "k/fitness")), Grow(1), fitness=TWO_KINDS), 5),
    # links between old sites
    (models.developing(1), 6),
    (models.developing("3/2", 2), 6),
    (models.developing(5), 6),
    (models.developing("1/2", **MULTI), 5),
    (models.developing(1, **LOOPS), 5),
    (models.developing(1, **MULTI, **LOOPS), 5),
    (models.developing(1, initial=LONE, **MULTI), 4),
    (models.developing(3, initial=NEARLY_COMPLETE), 8),
    (models.uniform_addition(1), 6),
    *(
        (Model(AddLinks(2, ends), Grow(0), initial=ALL_BUT_FOUR), 11)
        for ends in [("k", "k"), ("k + mean_k", 1), ("k**4", "age"), ("k", 0)]
    ),
    (Model(RemoveSites("1/2"), AddLinks(2), Grow(0), initial=ALL_BUT_FOUR), 11),
    (models.callaway("1/2", initial=LONE), 6),
    (Model(AddLinks(1), Grow(0), initial=SCATTERED), 7),
    (Model(AddLinks(2, (0, "k")), Grow(0), initial=PAW, **LOOPS), 5),
    (Model(AddLinks(2, ("k**9", "k**9")), Grow(0), initial=[*STAR, (1, 2)]), 7),
    (Model(AddLinks(2, ("k**40", "k**40")), Grow(0), initial=STAR, **MULTI), 7),
    (Model(AddLinks(4, ("1/age", "k**3")), Grow(0), initial=NEARLY_COMPLETE, **LOOPS), 8),
    *(
        (Model(AddLinks(2, (weight, "k + 1")), Grow(1), initial=PAW), 6)
        for weight in WEIGHTS[2::3]
        if "900" not in str(weight)
    ),
    (Model(AddLinks(3, ("exp(-400*age)", "exp(-400*age)")), Grow(0), initial=[(4, 5)]), 7),
    # removal of links
    (models.decaying("-1/4"), 6),
    (models.decaying("-3/4"), 6),
    (models.decaying("-3/2", 2), 6),
    (models.decaying("-1/2", 2, **MULTI), 5),
    (models.product_removal("-1/2"), 6),
    (models.product_removal("-3/2", 2), 6),
    (Model(RemoveLinks("3/4"), Grow(1, "k/mean_k + 1")), 5),
    (Model(RemoveLinks("1/2"), Grow(1, "k**0.5")), 6),
    (Model(AddLinks(1), RemoveLinks(1), Grow(1), **LOOPS), 5),
    (Model(RemoveLinks("1/2", "k1*k2"), RemoveLinks("1/2", "1/(k1*k2)"), Grow(2), initial=PAW), 6),
    *(
        (Model(RemoveLinks(2, weight), Grow(3, 1), initial=[*STAR, *PAW[2:]]), 7)
        for weight in [
            "k1 + k2",
            "k1**2 - 2*k1*k2 + k2**2",
            "max(0, k1*k2 - 9)",
            "exp(-900*k1*k2)",
            0,
        ]
    ),
    (Model(RemoveLinks(7, "1/(k1*k2)"), Grow(0), AddLinks(0), Grow(8), initial=HUBS, **MULTI), 6),
    # removal of sites
    (models.site_removal("1/2"), 6),
    (models.site_removal("1/2", 2), 6),
    (models.site_removal("3/4", 2, initial=LONE, **MULTI), 5),
    (models.chung_lu(1, "1/2", "1/4", "1/4", schedule="bernoulli"), 5),
    (Model(Grow(1), RemoveSites("3/2"), Grow(1, "k + 1")), 6),
    (Model(RemoveSites("1/2"), AddLinks(2), Grow(1), initial=PAW, **LOOPS), 5),
    (Model(RemoveSites("1/2"), RemoveLinks("1/2", "k1*k2"), Grow(2), initial=PAW), 6),
    *(
        (Model(RemoveSites("1/2"), Grow(1, weight), initial=PAW), 7)
        for weight in ["k**0.5", "k**2", "(k + 1)/age", "k + mean_k", "exp(age)"]
    ),
    # rewiring
    *(
        (Model(Rewire(1, loser, weight), Grow(1), initial=PAW, **options), 5 + (not options))
        for loser in ("link", "site")
        for weight, options in [("k", {}), ("k**2/age", {}), ("k + 1", MULTI), ("k", LOOPS)]
    ),
    (Model(Rewire(3, "site"), Grow(0), initial=[(0, 0), (0, 1), (2, 1)], **MULTI, **LOOPS), 4),
    (Model(Rewire(2, "link"), Grow(2)), 5),
    (models.albert_barabasi("1/20", "1/20", initial=PAW), 5),
    (Model(Rewire("1/2", "site"), RemoveLinks("1/2", "k1*k2"), RemoveSites("1/2"), Grow(1)), 5),
    # schedules
    *((models.developing("4/3", schedule=schedule), 5) for schedule in SCHEDULES),
    *((models.decaying("-2/5", schedule=schedule), 5) for schedule in SCHEDULES),
    (models.developing(1, schedule="poisson"), 5),
    (models.decaying("-1/3", schedule="even"), 8),
    (Model(RemoveSites("1/sqrt(2)"), Grow(1), schedule="even"), 8),
    # directed links
    *((model, 6) for model in (models.price(1), models.price("1/5", 2), models.price(0, 2))),
    (models.price(3, 3, initial=WEB, **MULTI), 6),
    (models.price(1, 3, initial=LONE), 6),
    (models.price(1e30, 2), 5),
    (Model(Grow(2, "k_out + 1", direction="in"), Grow(1, "k"), **DIRECTED), 6),
    *((Model(Grow(2, weight), initial=WEB, **DIRECTED), 6) for weight in DIRECTED_WEIGHTS),
    *(
        (Model(AddLinks(2, ends), Grow(0), initial=WEB, **DIRECTED, **options), 5)
        for ends, options in [
            (("k_out", "k_in + 1"), {}),
            (("k_out", "k_in"), LOOPS),
            (("k_in**9", "k_out**9"), {}),
            ((1, "k"), MULTI),
        ]
    ),
    (Model(AddLinks(3, ("k_out**30", "k_in**30")), Grow(1), **DIRECTED), 4),
    (Model(RemoveLinks(2, "k1**2/k2"), Grow(3, "k_in + 1"), initial=WEB, **DIRECTED), 5),
    (Model(RemoveSites("1/2"), AddLinks(1), Grow(1, "k_out**2"), initial=WEB, **DIRECTED), 6),
    *(
        (Model(Rewire(2, loser, "k_in + 1"), Grow(1), initial=WEB, **DIRECTED), 5)
        for loser in LOSERS
    ),
    # one event a step, and events of several links
    (models.bollobas("3/5", "1/20", "7/20", "1/5", 0), 3),
    (models.bollobas("1/2", 0, "1/2", 1, 2), 5),
    (Model(AddLinks("t/9"), Grow(1), Grow(2, 1, rate="3/t"), schedule="single"), 5),
    (Model(RemoveSites(1), Rewire(1, "neighbour"), Grow(1, rate=8), schedule="single"), 4),
    (Model(AddLinks("1/2", links=2), RemoveLinks("1/3", links=2), Grow(2)), 5),
    (Model(Rewire("1/2", "neighbour", links=2), Grow(1), initial=PAW), 5),
    # random births and links
    *((Model(Grow("3/2"), schedule=name), 5) for name in ("bernoulli", "even", "single")),
    *((Model(Grow("1/2"), schedule=name), 4) for name in ("poisson", "geometric")),
    *((Model(Grow(1, rate="2/3"), AddLinks("1/2"), schedule=name), 4) for name in SCHEDULES[:2]),
    *((Model(Grow(1, rate="2/3"), Grow(2), schedule=name), 6) for name in SCHEDULES[2:]),
    (Model(AddLinks(1), Grow(1, rate=2), RemoveLinks(1), schedule="poisson"), 3),
    (Model(Grow(1, rate="5/2"), AddLinks(1)), 6),
    (models.dual(1, 3, "1/3"), 6),
    (Model(Grow(stats.poisson(1))), 4),
    (Model(Grow(stats.binom(3, 0.5), "k + 1"), **MULTI), 5),
    # time
    *((models.accelerated("1/2", "2/3", schedule=name), 6) for name in SCHEDULES[:2]),
    *((Model(Grow("t/12"), schedule=name), 4) for name in SCHEDULES[2:]),
    (models.word_web("1/6"), 5),
    (Model(Grow(1), AddLinks("t/6"), RemoveSites("1/t"), schedule="even"), 6),
    # triads and redirection
    (models.holme_kim("1/2"), 7),
    (models.holme_kim("4/5", 3, initial=STAR), 8),
    (models.holme_kim("2/3", 3, initial=[(0, 0), (0, 1), (0, 1), (1, 2)], **MULTI, **LOOPS), 5),
    (Model(RemoveSites("1/2"), Rewire(1, "link"), Grow(2, "k**2", triads=1), initial=PAW), 6),
    (models.redirection("2/5"), 7),
    (models.redirection("2/5", initial=LONE), 6),
    (models.redirection("2/5", initial=WEB), 7),
    (Model(RemoveLinks(1), Grow(3, triads="1/2", redirect="1/2"), initial=WEB, **DIRECTED), 6),
    (Model(Grow(2, "k_out", direction="in", redirect="1/2"), initial=WEB, **DIRECTED), 6),
    # sums in a weight
    *((Model(Grow(2, weight), fitness=TWO_KINDS), 5) for weight in SUMS),
    *((Model(Grow(1, weight), initial=LONE), 7) for weight in ["k/age**3 + 1/9", "k + age**2"]),
    (Model(Grow(1, "k*exp(age) + exp(0.999*age)"), initial={"sites": 800, "links": PAW}), 801),
    (Model(RemoveSites("1/2"), AddLinks(1, ("k + 1/age", "k")), Grow(1), initial=PAW), 6),
]


@pytest.mark.parametrize(("model", "t"), CASES, ids=lambda value: str(value)[:120])
def test_networks_follow_the_exact_law(model, t):
    assert network_p_value(model, t, enumerate_networks(model, t)) > LEVEL


@pytest.mark.parametrize(
    ("rules", "options", "t"),
    [
        ([RemoveLinks(2, "(k1*k2)**3"), Grow(3, 1)], {"initial": [*STAR, *PAW[2:]]}, 7),
        ([RemoveLinks(2, "max(0, k1*k2 - 15)"), Grow(3)], {"initial": [*STAR, *PAW[2:]]}, 7),
        ([Rewire(2, "link", "k**4"), Grow(0)], {"initial": PAW}, 5),
        ([Grow(2, "k/sqrt(age)")], {}, 7),
        ([RemoveSites("1/2"), Grow(3, "k + 1")], {"initial": PAW}, 6),
        ([RemoveLinks(1, "k1**4/k2"), RemoveLinks(1, "k1*k2"), Grow(3)], DIRECTED, 6),
        ([AddLinks(2, ("k*exp(-age/2)", "k*age**3")), Grow(0)], {"initial": PAW}, 6),
        ([AddLinks(2, ("k**3", "k + age")), RemoveLinks(1), Grow(0)], {"initial": PAW}, 6),
        ([RemoveSites("1/2"), AddLinks(2, ("k", "k**mean_k")), Grow(0)], LOOPS, 4),
        ([AddLinks(2, ("k_out**3", "k_in + mean_k")), Grow(0)], {"initial": WEB} | DIRECTED, 5),
    ],
    ids=str,
)
def test_the_methods_for_large_networks_follow_the_exact_law(rules, options, t):
    # Without patience, even a tiny network uses floors, covers, queues and barred sites.
    model = Model(*rules, **options)
    assert network_p_value(model, t, enumerate_networks(model, t), patience=0) > LEVEL


@pytest.mark.parametrize(
    ("simulated", "enumerated"),
    [
        (models.attractiveness("1/5"), models.barabasi_albert()),
        (models.aging("1/2"), models.aging("2/5")),
        (models.decaying("-1/2"), models.product_removal("-1/2")),
        (Model(Rewire(1, "link"), Grow(1)), Model(Rewire(1, "site"), Grow(1))),
        (models.holme_kim("1/2", initial=PAW), models.holme_kim("2/3", initial=PAW)),
        (models.redirection("1/2"), models.redirection("2/5")),
    ],
    ids=str,
)
def test_the_comparison_tells_close_models_apart(simulated, enumerated):
    assert network_p_value(simulated, 5, enumerate_networks(enumerated, 5)) < LEVEL


def test_the_enumeration_gives_a_law_worked_out_by_hand():
    # The third site makes a path; the fourth takes its middle with the chance 2/4.
    law = enumerate_networks(models.barabasi_albert(), 4)
    assert marginal(law, lambda net: max(net.degrees)) == pytest.approx({2: 1 / 2, 3: 1 / 2})
