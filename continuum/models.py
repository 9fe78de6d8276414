"""Published models, each a `Model` that a user could have typed.

A parameter left out stays symbolic, and other keywords pass on to `Model`. The first line of a
preset's docstring describes it and the last gives its source; `continuum models` lists both.

>>> developing(c=1) == developing().bind(c=1)
True
"""

from collections.abc import Callable, Mapping
from typing import Any

from continuum.model import AddLinks, Grow, Model, RemoveLinks, RemoveSites, Rewire, Rule
from continuum.model.expressions import Quantity
from continuum.support.arguments import one_of

_DIRECTED = {"directed": True}
_SINGLE = {"schedule": "single"}
_WEB = _DIRECTED | _SINGLE | {"multilinks": True, "loops": True}
_UNIFORM = {"fitness": {"distribution": "uniform"}}


def _preset(rules: list[Rule], options: Mapping[str, Any], **values: Quantity) -> Model:
    for name in options:
        one_of("keyword", name, [*values, *(Model.__init__.__kwdefaults__ or {})])
    return Model(*rules, **options).bind(**values)


def barabasi_albert(m: Quantity = 1, **options: Any) -> Model:
    """Each new site links to m old ones in proportion to their degrees.

    Barabási and Albert (1999)
    """
    return _preset([Grow("m")], options, m=m)


def developing(c: Quantity = "c", m: Quantity = 1, **options: Any) -> Model:
    """Growth, and c ≥ 0 new links a step between old sites, by the product of their degrees.

    Dorogovtsev and Mendes (2000)
    """
    return _preset([AddLinks("c"), Grow("m")], options, c=c, m=m)


def decaying(c: Quantity = "c", m: Quantity = 1, **options: Any) -> Model:
    """Growth, and |c| uniformly chosen links removed a step, for −m < c ≤ 0.

    Dorogovtsev and Mendes (2000)
    """
    return _preset([RemoveLinks("-c"), Grow("m")], options, c=c, m=m)


def uniform_addition(c: Quantity = "c", m: Quantity = 1, **options: Any) -> Model:
    """Growth, and c ≥ 0 new links a step between uniformly chosen old sites.

    Dorogovtsev and Mendes (2000)
    """
    return _preset([AddLinks("c", (1, 1)), Grow("m")], options, c=c, m=m)


def product_removal(c: Quantity = "c", m: Quantity = 1, **options: Any) -> Model:
    """Growth, and |c| links removed a step by the product of their ends' degrees, for c ≤ 0.

    Dorogovtsev and Mendes (2000)
    """
    return _preset([RemoveLinks("-c", "k1*k2"), Grow("m")], options, c=c, m=m)


def attractiveness(A: Quantity = "A", m: Quantity = 1, **options: Any) -> Model:
    """Growth by the weight k + A, for A > −m.

    Dorogovtsev, Mendes and Samukhin (2000)
    """
    return _preset([Grow("m", "k + A")], options, A=A, m=m)


def nonlinear(a: Quantity = "a", m: Quantity = 1, **options: Any) -> Model:
    """Growth by the weight k to the power a.

    Krapivsky, Redner and Leyvraz (2000)
    """
    return _preset([Grow("m", "k**a")], options, a=a, m=m)


def aging(alpha: Quantity = "alpha", m: Quantity = 1, **options: Any) -> Model:
    """Growth by the degree times the age to the power −alpha.

    Dorogovtsev and Mendes (2000)
    """
    return _preset([Grow("m", "k * age**-alpha")], options, alpha=alpha, m=m)


def fitness(m: Quantity = 1, **options: Any) -> Model:
    """Growth by the degree times a fitness, uniform on 0 to 1 unless `fitness=` gives its law.

    Bianconi and Barabási (2001)
    """
    return _preset([Grow("m", "fitness * k")], _UNIFORM | options, m=m)


def mixed(u: Quantity = "u", m: Quantity = 1, **options: Any) -> Model:
    """Growth in which a link's target is uniform with probability u, and otherwise by degree.

    Liu, Lai, Ye and Dasgupta (2002)
    """
    return _preset([Grow("m", "(1 - u) * k / mean_k + u")], options, u=u, m=m)


def site_removal(r: Quantity = "r", m: Quantity = 1, **options: Any) -> Model:
    """Growth, and r < 1 uniformly chosen sites removed a step.

    Moore, Ghoshal and Newman (2006)
    """
    return _preset([RemoveSites("r"), Grow("m")], options, r=r, m=m)


def albert_barabasi(
    p: Quantity = "p", q: Quantity = "q", m: Quantity = 1, loser: str = "neighbour", **options: Any
) -> Model:
    """With probability p, m new links; with q, m rewirings; otherwise a new site. Weight k + 1.

    Albert and Barabási (2000)
    """
    rules = [
        AddLinks("p", (1, "k + 1"), links="m"),
        Rewire("q", loser, "k + 1", links="m"),
        Grow("m", "k + 1", rate="1 - p - q"),
    ]
    return _preset(rules, _SINGLE | options, p=p, q=q, m=m)


def chung_lu(
    p1: Quantity = "p1",
    p2: Quantity = "p2",
    p3: Quantity = "p3",
    p4: Quantity = "p4",
    m: Quantity = 1,
    **options: Any,
) -> Model:
    """Each step a new site (p1), m new links (p2), a site removed (p3) or m links removed (p4).

    Chung and Lu (2004)
    """
    rules = [
        AddLinks("p2", links="m"),
        RemoveSites("p3"),
        RemoveLinks("p4", links="m"),
        Grow("m", rate="p1"),
    ]
    return _preset(rules, _SINGLE | options, p1=p1, p2=p2, p3=p3, p4=p4, m=m)


def callaway(delta: Quantity = "delta", **options: Any) -> Model:
    """Sites are born without links, and delta links a step join uniformly chosen sites.

    Callaway, Hopcroft, Kleinberg, Newman and Strogatz (2001)
    """
    return _preset([AddLinks("delta", (1, 1)), Grow(0)], options, delta=delta)


def price(A: Quantity = "A", m: Quantity = 1, **options: Any) -> Model:
    """Each new site cites m old ones in proportion to their in-degree plus A.

    Price (1976)
    """
    return _preset([Grow("m", "k_in + A")], _DIRECTED | options, A=A, m=m)


def bollobas(
    alpha: Quantity = "alpha",
    beta: Quantity = "beta",
    gamma: Quantity = "gamma",
    delta_in: Quantity = "delta_in",
    delta_out: Quantity = "delta_out",
    **options: Any,
) -> Model:
    """One link a step: new site to old (alpha), old to old (beta), or old to new (gamma).

    Bollobás, Borgs, Chayes and Riordan (2003)
    """
    source, target = "k_out + delta_out", "k_in + delta_in"
    rules = [
        AddLinks("beta", (source, target)),
        Grow(1, target, rate="alpha"),
        Grow(1, source, rate="gamma", direction="in"),
    ]
    chances = {"alpha": alpha, "beta": beta, "gamma": gamma}
    return _preset(rules, _WEB | options, **chances, delta_in=delta_in, delta_out=delta_out)


def krapivsky_rodgers_redner(
    p: Quantity = "p", lam: Quantity = "lam", mu: Quantity = "mu", **options: Any
) -> Model:
    """One link a step, to a site by k_in + lam: from a new site (p), or an old one by k_out + mu.

    Krapivsky, Rodgers and Redner (2001)
    """
    rules = [AddLinks("1 - p", ("k_out + mu", "k_in + lam")), Grow(1, "k_in + lam", rate="p")]
    return _preset(rules, _WEB | options, p=p, lam=lam, mu=mu)


def redirection(r: Quantity = "r", **options: Any) -> Model:
    """Each new site links to a uniform old one or, with probability r, to that one's target.

    Krapivsky and Redner (2001)
    """
    return _preset([Grow(1, 1, redirect="r")], _DIRECTED | options, r=r)


def holme_kim(p: Quantity = "p", m: Quantity = 2, **options: Any) -> Model:
    """Growth by degree, in which each link after the first closes a triangle with probability p.

    Holme and Kim (2002)
    """
    return _preset([Grow("m", triads="p")], options, p=p, m=m)


def dual(m1: Quantity = 1, m2: Quantity = 2, p: Quantity = "p", **options: Any) -> Model:
    """Growth by degree, with m1 links for a share p of the new sites and m2 for the others.

    Moshiri (2018)
    """
    return _preset([Grow({"m1": "p", "m2": "1 - p"})], options, m1=m1, m2=m2, p=p)


def accelerated(theta: Quantity = "theta", m: Quantity = 1, **options: Any) -> Model:
    """Growth by degree, in which site t is born with m t^theta links on average.

    Dorogovtsev and Mendes (2001)
    """
    return _preset([Grow("m * t**theta")], options, theta=theta, m=m)


def word_web(c: Quantity = "c", m: Quantity = 1, **options: Any) -> Model:
    """Growth, and c t new links a step between old sites, by the product of their degrees.

    Dorogovtsev and Mendes (2001)
    """
    return _preset([AddLinks("c * t"), Grow("m")], {"multilinks": True} | options, c=c, m=m)


def additive_fitness(m: Quantity = 1, **options: Any) -> Model:
    """Growth by the degree plus a fitness, uniform on 0 to 1 unless `fitness=` gives its law.

    Ergün and Rodgers (2002)
    """
    return _preset([Grow("m", "k + fitness")], _UNIFORM | options, m=m)


PRESETS: dict[str, Callable[..., Model]] = {
    preset.__name__: preset
    for preset in (
        barabasi_albert,
        developing,
        decaying,
        uniform_addition,
        product_removal,
        attractiveness,
        nonlinear,
        aging,
        fitness,
        mixed,
        site_removal,
        albert_barabasi,
        chung_lu,
        callaway,
        price,
        bollobas,
        krapivsky_rodgers_redner,
        redirection,
        holme_kim,
        dual,
        accelerated,
        word_web,
        additive_fitness,
    )
}
