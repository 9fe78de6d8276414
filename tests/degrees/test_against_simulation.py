"""The infinite network against the engine. With 8 runs, a standard error is below 0.0007."""

import pytest

from continuum import models
from tests.degrees.cases import FEW_YOUNG_SITES, OTHERS, PRESETS, distance, preset


@pytest.mark.parametrize("name", PRESETS)
def test_presets(name):
    assert distance(preset(name), runs=8) < 0.005


@pytest.mark.parametrize("model", OTHERS, ids=repr)
def test_other_models(model):
    assert distance(model.replace(multilinks=True), runs=8) < 0.005


def test_rewiring_by_a_neighbour():
    assert distance(models.albert_barabasi(0, 0.4, 2, "neighbour"), runs=8) < 0.005


@pytest.mark.parametrize("model", FEW_YOUNG_SITES, ids=repr)
def test_weights_that_fade_fast(model):
    assert distance(model, runs=4) < 0.0075
