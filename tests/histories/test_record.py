"""The engine's own history, and snapshots of a history."""

import numpy as np
import pytest

from continuum import Grow, Model, ModelError, RemoveSites, models
from continuum_validation import fit, history, sample
from tests.histories.generators import grown, stamped

MODELS = [
    models.barabasi_albert(m=3),
    models.price(1, m=2),
    models.developing(0.5),
    models.decaying(-0.4),
    models.callaway(0.7),
    models.albert_barabasi(0.2, 0.3, m=2),
    models.bollobas(0.4, 0.5, 0.1, 0.2, 0.3),
    models.holme_kim(0.5),
    Model(RemoveSites(0.8), Grow(9, "k + 1")),  # its deaths outrun the first journal
]


def links_of(network):
    edges = network.edges if network.directed else np.sort(network.edges)
    return sorted(map(tuple, edges.tolist()))


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_a_record_replays_to_the_same_network(model):
    plain, network = (sample(model, 300, rng=3, record=record) for record in (False, True))
    last = network.history.at(301)
    assert np.array_equal(plain.edges, network.edges)
    assert links_of(last) == links_of(plain)
    assert np.array_equal(last.degrees, plain.degrees)
    assert np.array_equal(last.births, plain.births)


def test_the_time_of_a_record_counts_births():
    model = models.developing(0.5, m=2)
    earlier = sample(model, 400, rng=1, record=True).history.at(150)
    assert links_of(earlier) == links_of(sample(model, 150, rng=1))


def test_a_record_gives_back_rules_that_no_list_of_links_shows():
    family = models.chung_lu(1, "c", "d", "r", m=2)
    truth = {"c": 0.4, "d": 0.2, "r": 0.1}
    result = fit(sample(family.bind(**truth), 2000, rng=1, record=True).history, family)
    for name, value in truth.items():
        low, high = result.interval(name, 0.999)
        assert value - 0.1 < low < value < high < value + 0.1


def test_a_snapshot_keeps_labels_and_tied_births():
    rows = stamped(grown(200, 1, remove=0.3), 10)
    network = history(rows, range(4)).at(4)
    early = rows[rows[:, 2] <= 4]
    degrees = np.bincount(early[:, :2].ravel(), early[:, 3].repeat(2))
    assert np.array_equal(network.degrees, degrees[network.labels])
    assert len(set(network.births)) == 5


def test_what_has_no_history_says_so():
    with pytest.raises(ModelError, match="record=True"):
        _ = sample(models.barabasi_albert(), 10).history
    with pytest.raises(ModelError, match="begins at 5"):
        history([(0, 1, 5), (2, 1, 6)]).at(4)
    with pytest.raises(ModelError, match="must be a date"):
        history([(0, 1, "2001-01-01"), (2, 1, "2002-01-01")]).at(4)
