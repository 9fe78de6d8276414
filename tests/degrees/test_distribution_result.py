"""The result of `degree_distribution`: its arguments, its reports and its limits."""

import json
import math

import mpmath
import numpy as np
import pytest

from continuum import (
    AddLinks,
    Grow,
    Model,
    ModelError,
    RemoveSites,
    SolverError,
    Unsupported,
    degree_distribution,
    models,
)

BA = models.barabasi_albert()


@pytest.mark.parametrize("options", [{}, {"t": 50}, {"dps": 20}], ids=str)
def test_shapes_and_edges(options):
    p = degree_distribution(BA, **options)
    assert p.pmf([[1, 2], [3, 4]]).shape == (2, 2)
    assert p.pmf([]).shape == (0,)
    assert isinstance(p.pmf(1), mpmath.mpf if "dps" in options else float)
    assert (p.pmf(-1), p.pmf(0), p.logpmf(0)) == (0, 0, -math.inf)
    assert [p.sf(-5), p.sf(0)] == pytest.approx([1, 1])
    assert float(p.sf(1)) == pytest.approx(1 - float(p.pmf(1)))
    assert 0 <= p.pmf(2**53) < 1e-40


@pytest.mark.parametrize("k", [1.5, math.nan, math.inf, 1e300, "3", None, 1j])
def test_bad_degrees(k):
    for p in (degree_distribution(BA), degree_distribution(BA, dps=20)):
        with pytest.raises(ModelError, match="k must"):
            p.pmf(k)


@pytest.mark.parametrize("t", [math.nan, -math.inf, 0, -3, 1, 10.5, "inf", None, [10, 20]])
def test_bad_sizes(t):
    with pytest.raises(ModelError, match=r"^t"):
        degree_distribution(BA, t)


@pytest.mark.parametrize("dps", [0, -1, 1.5, 10**6, math.nan, "30", True])
def test_bad_precision(dps):
    with pytest.raises(ModelError, match="dps"):
        degree_distribution(BA, dps=dps)


def test_refusals():
    with pytest.raises(ModelError, match="expected a Model"):
        degree_distribution("decaying")
    with pytest.raises(ModelError, match="c must have a value"):
        degree_distribution(models.decaying()).pmf(1)
    with pytest.raises(Unsupported, match="no sum of products"):
        degree_distribution(Model(Grow(1, "sqrt(k + age)")))
    with pytest.raises(Unsupported, match="closed form"):
        degree_distribution(models.aging(0.5), dps=30)
    with pytest.raises(Unsupported, match="finite t"):
        degree_distribution(BA).mean_degree(1)
    with pytest.raises(Unsupported, match="pile up"):
        degree_distribution(Model(Grow(6, "max(10 - k, 0)"), multilinks=True)).pmf(12)
    with pytest.raises(Unsupported, match="takes most of the links"):
        degree_distribution(Model(Grow(1, "k**2*exp(-age/30)"))).pmf(1)
    with pytest.raises(Unsupported, match="use up the pairs"):
        degree_distribution(Model(Grow(1, "k/age**5"), AddLinks(3, ["k/age**5"] * 2))).pmf(1)
    with pytest.raises(Unsupported, match="rare streak"):
        degree_distribution(Model(Grow(2, "k**2/age**1.7"))).pmf(2)
    with pytest.raises(Unsupported, match="several links from one neighbour"):
        degree_distribution(Model(RemoveSites(0.5), Grow(2, "k/age**3"), multilinks=True)).pmf(2)
    with pytest.raises(SolverError, match="too many"):
        degree_distribution(models.aging(2, 1000)).pmf(1000)
    with pytest.raises(SolverError, match="cannot take"):
        degree_distribution(Model(Grow(3, "max(2 - age, 0)"))).pmf(4)


def test_a_finite_network():
    p = degree_distribution(BA, 1e2)
    assert (p.t, p.method, p.exact, p.expr) == (100, "exact", True, None)
    assert p.mean() == pytest.approx(1.98)
    assert p.mean_degree(np.arange(1, 101)).sum() == pytest.approx(198)
    assert p.mean_degree(100) == pytest.approx(1)
    assert p.pmf(np.arange(p.largest_degree + 1)).sum() == pytest.approx(1)
    for s in (0, 101, math.nan):
        with pytest.raises(ModelError, match="s must"):
            p.mean_degree(s)


@pytest.mark.parametrize(
    ("model", "options", "method", "exact"),
    [
        (models.decaying(-0.5), {}, "closed form", True),
        (models.decaying(-0.25), {"dps": 30}, "closed form", True),
        (models.decaying(), {}, "closed form", True),
        (models.nonlinear(2), {}, "master equation", True),
        (Model(Grow(1, "exp(-age)")), {}, "mean field", False),
        (models.product_removal(-0.25, multilinks=True), {}, "pair closure", False),
        (models.developing(1), {"t": 100}, "exclusion closure", False),
        (Model(Grow(0)), {}, "closed form", True),
    ],
    ids=str,
)
def test_reports(model, options, method, exact):
    p = degree_distribution(model, **options)
    data = json.loads(json.dumps(p.to_dict(), allow_nan=False))
    assert (data["method"], data["exact"]) == (method, exact)
    assert method in repr(p)
    assert method in p._repr_html_()
    if not model.parameters:
        assert float(data["pmf"][0]) == pytest.approx(float(p.pmf(data["k"][0])))


def test_plot_draws_the_distribution():
    from matplotlib.figure import Figure

    degrees, values = degree_distribution(BA).plot(Figure().subplots()).lines[0].get_data()
    np.testing.assert_allclose(values, 4 / (degrees * (degrees + 1.0) * (degrees + 2)))
