"""The models behind the manual's table of errors, each with its size."""

import networkx as nx
from scipy import stats

from continuum import AddLinks, Grow, Model, RemoveLinks, RemoveSites, Rewire, models

FADING = "k*exp(-age/3)"
REFERENCE = {
    "barabasi_albert(1)": (models.barabasi_albert(), 10_000),
    "barabasi_albert(3)": (models.barabasi_albert(3), 10_000),
    "BA from a star of 50": (models.barabasi_albert(initial=nx.star_graph(49)), 10_000),
    "developing(1)": (models.developing(1), 10_000),
    "developing(5)": (models.developing(5), 10_000),
    "developing(30)": (models.developing(30), 1000),
    "developing(2), multilinks": (models.developing(2, multilinks=True), 2000),
    "decaying(-0.25)": (models.decaying(-0.25), 1000),
    "decaying(-1, 2)": (models.decaying(-1, 2), 2000),
    "decaying(-1.9, 2)": (models.decaying(-1.9, 2), 2000),
    "uniform_addition(1)": (models.uniform_addition(1), 2000),
    "product_removal(-0.25)": (models.product_removal(-0.25), 2000),
    "product_removal(-0.5)": (models.product_removal(-0.5), 2000),
    "product_removal(-1.5, 2)": (models.product_removal(-1.5, 2), 2000),
    "attractiveness(2, 2)": (models.attractiveness(2, 2), 2000),
    "attractiveness(-2.5, 3)": (models.attractiveness(-2.5, 3), 2000),
    "nonlinear(0.5)": (models.nonlinear(0.5), 10_000),
    "nonlinear(1.5, 3) from a star": (models.nonlinear(1.5, 3, initial=nx.star_graph(3)), 10_000),
    "nonlinear(2)": (models.nonlinear(2), 2000),
    "aging(0.5)": (models.aging(0.5), 10_000),
    "aging(2, 2)": (models.aging(2, 2), 2000),
    "fitness()": (models.fitness(), 10_000),
    "fitness(2), exponential": (models.fitness(2, fitness=stats.expon()), 2000),
    "mixed(0.5, 2)": (models.mixed(0.5, 2), 2000),
    "site_removal(0.5, 2)": (models.site_removal(0.5, 2), 2000),
    "albert_barabasi(0.3, 0.3, 2)": (models.albert_barabasi(0.3, 0.3, 2), 2000),
    "chung_lu(0.5, 0.3, 0.1, 0.1)": (models.chung_lu(0.5, 0.3, 0.1, 0.1), 2000),
    "callaway(0.4)": (models.callaway(0.4), 2000),
    "price(1, 3)": (models.price(1, 3), 2000),
    "bollobas(0.41, 0.54, 0.05, 0.2, 0)": (models.bollobas(0.41, 0.54, 0.05, 0.2, 0), 2000),
    "krapivsky_rodgers_redner(2/15, 0.75, 3.55)": (
        models.krapivsky_rodgers_redner("2/15", 0.75, 3.55),
        2000,
    ),
    "redirection(0.4)": (models.redirection(0.4), 2000),
    "holme_kim(0.5, 3)": (models.holme_kim(0.5, 3), 2000),
    "dual(1, 3, 0.5)": (models.dual(1, 3, 0.5), 2000),
    "accelerated(0.3)": (models.accelerated(0.3), 2000),
    "word_web(0.01)": (models.word_web(0.01), 2000),
    "additive_fitness()": (models.additive_fitness(), 2000),
    "developing(1), directed": (models.developing(1, directed=True), 2000),
    "site removal, k^1.5": (Model(RemoveSites(0.5), Grow(2, "k**1.5")), 2000),
    "site removal, fitness": (
        Model(
            RemoveSites(0.3),
            Grow(1, "k*fitness"),
            fitness=stats.uniform(),
            multilinks=True,
            loops=True,
        ),
        1000,
    ),
    "Rewire(2, link)": (Model(Rewire(2, "link"), Grow(1)), 10_000),
    "links made and cut": (Model(AddLinks(2), RemoveLinks(1), Grow(1)), 2000),
    "new links, two Grow rules": (Model(AddLinks(1), Grow(1), Grow(5)), 2000),
    "new links, k/age^0.5": (
        Model(AddLinks(1, ("k/sqrt(age)",) * 2), Grow(1, "k/sqrt(age)")),
        1000,
    ),
    "new links, k*exp(-age/3)": (Model(Grow(3, FADING), AddLinks(1, (FADING, FADING))), 2000),
}
