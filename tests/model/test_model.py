import dataclasses
import pickle

import igraph
import networkx
import pytest
import scipy.stats

from continuum import AddLinks, Grow, Model, ModelError, RemoveLinks, RemoveSites, Rewire, models
from continuum.model import require_numbers


def test_a_preset_is_a_model_that_a_user_could_type():
    typed = Model(AddLinks(rate="c", ends=("k", "k")), Grow(links=1, weight="k"))
    assert typed == models.developing()
    assert typed.bind(c=0.5) == models.developing(c="1/2")
    assert hash(typed.bind(c=1)) == hash(models.developing(c=1.0))
    assert typed != models.developing(multilinks=True)


@pytest.mark.parametrize("preset", models.PRESETS.values())
def test_a_model_survives_repr_and_pickle(preset):
    model = preset(loops=True, initial=[(0, 1), (1, 2)], schedule="even")
    rules = {x.__name__: x for x in (Model, Grow, AddLinks, RemoveLinks, RemoveSites, Rewire)}
    assert eval(repr(model), rules) == model
    assert pickle.loads(pickle.dumps(model)) == model


def test_models_are_frozen():
    with pytest.raises(dataclasses.FrozenInstanceError):
        models.developing().loops = True


def test_binding_is_partial_and_simultaneous():
    model = models.chung_lu(p1=0.5).bind(p2="p3", p3="p2")
    assert model.parameters == ("p2", "p3", "p4")
    assert model == models.chung_lu(0.5, "p3", "p2")


@pytest.mark.parametrize(("m", "sites", "links"), [(0, 2, 1), (1, 2, 1), (3, 4, 6)])
def test_the_default_start_is_complete(m, sites, links):
    start = models.barabasi_albert(m).start
    assert (start.sites, len(start.links)) == (sites, links)


def test_an_initial_network_may_take_any_form():
    links = [(0, 1), (0, 2)]
    forms = [links, networkx.star_graph(2), igraph.Graph(links), {"sites": 3, "links": links}]
    assert len({models.barabasi_albert(initial=form) for form in forms}) == 1
    assert list(Model(Grow(), initial={"sites": 4, "links": links}).start.degrees) == [2, 1, 1, 0]


def test_fitness_compares_by_its_parameters():
    assert models.fitness() == models.fitness(fitness=scipy.stats.uniform(0, scale=1))
    assert models.fitness() == models.fitness(fitness=scipy.stats.Uniform(a=0, b=1))
    assert models.fitness() != models.fitness(fitness=scipy.stats.uniform(0, 2))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: models.decaying(-1.2), r"RemoveLinks\(rate=1.2\).*use a rate below 1"),
        (lambda: models.decaying(-2, m=2), "use a rate below 2"),
        (lambda: models.decaying(0.5), r"c=0.5.*RemoveLinks\(rate=-0.5\) is negative"),
        (lambda: models.developing(-1), r"AddLinks\(rate=-1\) is negative"),
        (lambda: models.developing(1e9), "too large"),
        (lambda: models.developing(float("nan")), "c: nan is not a finite number"),
        (lambda: models.developing("k"), "c=k cannot depend on k"),
        (lambda: models.developing(1, multilink=True), "did you mean 'multilinks'"),
        (lambda: models.developing(1, loops="yes"), "True or False"),
        (lambda: models.developing(1, schedule="poison"), "did you mean 'poisson'"),
        (lambda: models.site_removal(1), "use a rate below 1"),
        (lambda: models.attractiveness(-2), "negative at k=1"),
        (lambda: models.albert_barabasi(0.5, 0.5), "time counts births"),
        (lambda: AddLinks(1, links=1.5), "not a whole number"),
        (lambda: models.nonlinear(1e6), "exponent"),
        (lambda: models.fitness(fitness=scipy.stats.norm()), "negative at fitness"),
        (lambda: models.fitness(fitness=scipy.stats.beta(-1, 1)), "impossible parameters"),
        (lambda: models.fitness(fitness=0.5), "scipy.stats distribution"),
        (lambda: models.developing().bind(C=1), "did you mean 'c'"),
        (lambda: Model(), "needs a Grow"),
        (lambda: Model("Grow"), "takes rules"),
        (lambda: Model(*[Grow()] * 33), "too many"),
        (lambda: Model(Grow(1, "fitness")), "add its distribution"),
        (lambda: Model(RemoveLinks(0.5), Grow(1, "1/k")), "not finite at k=0"),
        (lambda: Model(RemoveLinks(0.5), Grow(2, "k-1")), "negative at k=0"),
        (lambda: Model(Grow(), initial=[(0, 0)]), "loops=True"),
        (lambda: Model(Grow(), initial=[(0, 1), (1, 0)]), "multilinks=True"),
        (lambda: Model(Grow(), initial=[0, 1]), "pairs of labels"),
        (lambda: Model(Grow(), initial=[(0, 10**9)]), "past the limit"),
        (lambda: Model(Grow(10**5)).start, "past the limit"),
        (lambda: AddLinks("k"), "cannot depend on k"),
        (lambda: AddLinks(1, "kk"), "two ends"),
        (lambda: Model(RemoveLinks(0.1, "k1"), Grow()), "symmetric"),
        (lambda: Grow(1, "k1"), "cannot depend on k1"),
        (lambda: Rewire(1, "sites"), "did you mean 'site'"),
        (lambda: require_numbers(models.developing()), r"model.bind\(c=...\)"),
        (lambda: require_numbers(Model(Grow(1, "k*fitnes"))), "did you mean 'fitness'"),
        (lambda: require_numbers(models.developing), "expected a Model"),
    ],
)
def test_an_impossible_model_names_the_value_and_the_remedy(make, message):
    with pytest.raises(ModelError, match=message):
        make()


def test_a_weight_need_only_be_valid_at_degrees_that_occur():
    assert models.attractiveness(-1.5, m=2).parameters == ()
    assert models.nonlinear(-1).parameters == ()


def test_a_link_weight_may_be_symmetric_in_value_only():
    assert RemoveLinks(0.1, "(k1 - k2)**2 + a").needs_directions is None
    assert "not symmetric" in RemoveLinks(0.1, "(k1 - k2)**3 + a").needs_directions
