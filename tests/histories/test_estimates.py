"""Kernels, rates, fits, rankings and checks, on histories from plain loops."""

import json
import math
import pickle
import re
from functools import cache

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from continuum import AddLinks, Grow, Model, ModelError, RemoveLinks, Unsupported, models
from continuum.cli import main
from continuum.model import evaluate
from continuum_validation import check, compare, fit, history, sample
from continuum_validation.histories import estimate, order_test
from continuum_validation.histories.likelihood import Likelihood
from continuum_validation.histories.passes.codes import LINK
from tests.histories.generators import grown, stamped
from tests.studies.history_coverage import CASES, POWERS, power, rows_of

SURE = 1 - 1e-4


@cache
def made(name, sites=1200):
    return rows_of(name, sites, 1)


def read(rows, directed=False):
    return history(rows, range(4), directed=directed)


@pytest.mark.parametrize("stamps", [None, 100])
@pytest.mark.parametrize("name", [name for name in CASES if "dense" not in name])
def test_the_truth_lies_in_narrow_intervals(name, stamps):
    model, truth, _ = CASES[name]
    result = fit(read(stamped(made(name), stamps) if stamps else made(name), model.directed), model)
    for key, value in truth.items():
        low, high = result.interval(key, SURE)
        assert low < value < high < low + (2 if key in ("A", "delta_out") else 0.5)
    assert result.verdict == "agrees"


def plain_log_likelihood(rows, weight):
    """Return that of a tree, by summing the weights anew at each birth."""
    k, total = np.zeros(len(rows) + 1), 0.0
    k[:2] = 1
    for site, target in rows[1:, :2]:
        weights = weight(k[:site], np.arange(site, 0.0, -1))
        total += math.log(weights[target] / weights.sum())
        k[[site, target]] += 1
    return total


@pytest.mark.parametrize(
    ("text", "weight"),
    [
        ("k**1.5 * age**-2.5", lambda k, age: k**1.5 * age**-2.5),
        ("k * exp(-age/40) + age/1000", lambda k, age: k * np.exp(-age / 40) + age / 1000),
        ("k * min(age, 100)", lambda k, age: k * np.minimum(age, 100)),
    ],
)
def test_weights_of_age_are_summed_exactly(text, weight):
    rows = made("power 0.5")
    found = fit(read(rows), Model(Grow(1, text))).log_likelihood
    assert found == pytest.approx(plain_log_likelihood(rows, weight), abs=1e-5)


@pytest.mark.parametrize(
    ("directed", "ends"),
    [
        (False, ("k/sqrt(age)", "k/sqrt(age)")),
        (False, ("k * exp(-age/90)", "k + 1")),
        (True, ("sqrt(k) * min(age, 100)", "k * log(1 + age)")),
    ],
)
def test_weights_of_age_are_summed_exactly_over_the_unlinked_pairs(directed, ends):
    rules = [AddLinks(1.5, ends), RemoveLinks(0.5), Grow(1, 1)]
    model = Model(*rules, directed=directed, loops=directed)
    h = sample(model, 1100, rng=1, record=True).history
    pairs = Likelihood.of(model, h._replay([model])).choosers[LINK]
    rows = pairs.choices.at - model.start.sites  # the replay has a row for each initial site
    for row, found in list(zip(rows, pairs.logs({}), strict=True))[::-97]:
        edges, (u, v) = h.edges[:row], h.edges[row]
        sites, linked = edges.max() + 1, np.zeros((edges.max() + 1,) * 2)
        np.add.at(linked, tuple(edges.T), h.changes[:row])
        k, age = linked.sum(axis=0) + linked.sum(axis=1), np.arange(sites, 0, -1)
        weights = np.outer(*(evaluate(end, k=k, age=age) for end in rules[0].ends))
        if not directed:
            weights, linked = np.tril(weights + weights.T, -1), np.tril(linked + linked.T)
        assert found == pytest.approx(
            math.log(weights[u, v] / weights[linked == 0].sum()), abs=1e-8
        )


def test_age_is_tested_on_the_first_of_many_links_between_old_sites(monkeypatch):
    monkeypatch.setattr(order_test, "_AGED_PAIRS", 1000)
    source = Model(AddLinks(2, ("k / sqrt(age)",) * 2), Grow(1))
    result = fit(sample(source, 1000, rng=1, record=True).history, POWERS)
    assert "between old sites choose old sites less often" in result.hint


def test_a_start_from_the_first_events_moves_no_estimate(monkeypatch):
    h = read(made("old sites"))
    plain = fit(h, POWERS)
    monkeypatch.setattr(estimate, "_LONG", 0)
    assert fit(h, POWERS).values == pytest.approx(plain.values, abs=1e-3)


def test_an_interval_ends_where_the_likelihood_has_fallen():
    rows = made("power 0.5")
    result = fit(read(rows), models.nonlinear())
    for a in result.interval("a"):
        height = plain_log_likelihood(rows, lambda k, age, a=a: k**a)
        assert result.log_likelihood - height == pytest.approx(1.96**2 / 2, abs=0.01)
    assert result.aic == pytest.approx(2 - 2 * result.log_likelihood)


@settings(max_examples=4)
@given(st.integers(0, 10**6), st.sampled_from([12, 60, 10**6]))
def test_the_order_of_rows_moves_nothing(seed, stamps):
    rows = stamped(grown(150, 1, m=2, add=1, ends=(power(0.5),) * 2, remove=0.7), stamps)
    other = np.random.default_rng(seed).permutation(rows)
    other[::2, :2] = other[::2, 1::-1]
    model, found = Model(AddLinks("c"), RemoveLinks("r"), Grow(2, "k + A")), []
    for each in rows, other, rows[rows[:, 1].argsort()]:
        h = history([(f"site {u}", f"site {v}", *rest) for u, v, *rest in each], range(4))
        result = fit(h, model)
        found.append((result.values, result.aic, h.kernel().to_dict(), h.rates().to_dict()))
    assert found[0] == found[1] == found[2]


def test_a_random_order_within_stamps_would_not_do():
    """A site that loses its last link and gains one in a stamp must have gained first."""
    model = models.decaying(-0.6)
    run = sample(model, 20_000, rng=1, record=True).history
    h = read(stamped(np.c_[run.edges, run.times * 4 // 1, run.changes].astype(int), 100))
    low, high = fit(h, Model(RemoveLinks(0.6), Grow(1, "k + A"))).interval("A", SURE)
    assert low < 1e-6 < high < 0.01


@pytest.mark.parametrize(
    ("stamps", "model"), [(1, models.nonlinear()), (2, models.nonlinear()), (4, models.aging())]
)
def test_too_few_stamps_are_refused(stamps, model):
    with pytest.raises(ModelError, match="too coarse"):
        fit(read(stamped(made("power 0.5"), stamps)), model)


@pytest.mark.parametrize(
    ("name", "rule", "end", "weight"),
    [
        ("shift, m=2", "Grow", None, lambda k: k + 1),
        ("old sites", "AddLinks", None, lambda k: k**0.3),
        ("removal", "RemoveLinks", None, lambda k: k**0),
        ("directed, both ways", "Grow", "source", lambda k: k + 1),
        ("directed, both ways", "AddLinks", "target", lambda k: k + 0.5),
    ],
)
def test_a_kernel_has_the_true_weight_in_its_band(name, rule, end, weight):
    kernel = read(made(name), end is not None).kernel(rule, end=end)
    common = kernel.hits >= 10
    k, found, high = kernel.degrees[common], kernel.weights[common], kernel.high[common]
    gaps = np.log(found / weight(k))
    scores = (gaps - np.average(gaps, weights=kernel.hits[common])) / np.log(high / found) * 1.96
    assert len(scores) > 3
    assert 0.3 < abs(scores).max() < 4


def test_a_kernel_allows_for_the_pairs_that_are_linked():
    h = sample(models.developing(6), 400, rng=1, record=True).history
    kernel, result = h.kernel("AddLinks"), fit(h, POWERS)
    assert kernel.exponent == pytest.approx(result.values["b"], abs=kernel.error)
    assert kernel.exponent == pytest.approx(1, abs=4 * kernel.error)


def test_rates_and_their_trends():
    steady = read(stamped(made("old sites"), 100)).rates()
    assert (steady.m, steady.changing) == (1, ())
    assert steady.c == pytest.approx(1.5, abs=4 * steady["c"].error)
    assert read(made("removal")).rates().c == pytest.approx(-0.4, abs=0.06)
    assert read(made("accelerated")).rates().changing == ("m",)


def test_the_true_family_ranks_first():
    rivals = [models.barabasi_albert(), models.developing(), POWERS, models.uniform_addition()]
    ranking = compare(read(stamped(made("old sites"), 100)), rivals)
    assert (ranking[0].family, ranking[-1].family) == (POWERS, rivals[0])
    assert ranking[0].aic + 10 < ranking[1].aic < ranking.baseline.aic < ranking[-1].aic < np.inf
    assert ranking[0].gamma.predicted == pytest.approx(ranking[0].gamma.measured, abs=0.8)
    assert pickle.loads(pickle.dumps(ranking))[0].interval("b") == ranking[0].interval("b")


def test_runs_predict_the_exponent_where_the_theory_has_none():
    model = Model(Grow(3, "k**0.9", triads=0.5))
    gamma = fit(sample(model, 5000, rng=1, record=True).history, model).gamma
    assert "runs" in gamma.method
    assert gamma.predicted == pytest.approx(gamma.measured, abs=4 * gamma.error)


def test_edges_and_plateaus_of_the_likelihood():
    h = read(made("shift, m=2"))
    idle = fit(h, Model(AddLinks("c", ("k**b", 1)), Grow(2, "min(k + 1, top)")))
    assert (idle.values["c"], idle.interval("c")[0]) == pytest.approx((0, 0), abs=1e-6)
    assert "b" in idle.undetermined
    assert idle.values["top"] > 20
    barred = fit(read(made("directed"), True), models.price(0, m=3))
    assert (barred.log_likelihood, barred.verdict) == (-np.inf, "disagrees")


@pytest.mark.parametrize(
    ("model", "error", "cause"),
    [
        (models.fitness(), Unsupported, "fitness"),
        (models.albert_barabasi(), Unsupported, "Rewire"),
        (models.site_removal(), Unsupported, "when a site goes"),
        (models.callaway(), Unsupported, "without links"),
        (Model(Grow(1), Grow(1, 1)), Unsupported, "does not tell"),
        (models.price(), ModelError, "directed=True"),
    ],
)
def test_what_a_history_cannot_show_is_refused(model, error, cause):
    with pytest.raises(error, match=cause):
        fit(read(made("power 0.5")), model)


def test_check_sees_what_the_last_network_hides():
    rows, model = grown(1500, 1, m=2, add=1, ends=(power(1),) * 2), models.developing(1, m=2)
    assert check(stamped(rows, 100), model, columns=(0, 1, 2)).verdict == "agrees"
    # Each link between old sites comes as early as its ends allow.
    late = np.flatnonzero(rows[:, :2].max(axis=1) < np.maximum.accumulate(rows[:, :2].max(axis=1)))
    born = dict(zip(rows[::-1, :2].max(axis=1), rows[::-1, 2], strict=True))
    times = rows[:, 2].astype(float)
    times[late] = [born[site] + 0.5 for site in rows[late, :2].max(axis=1)]
    h = history({"from": rows[:, 0], "to": rows[:, 1], "time": times})
    report = check(h, model, alpha=0.01)
    assert check(h.at(), model).verdict == "agrees"
    assert report.verdict == "disagrees"
    assert "links between old sites" in report.hint


@pytest.mark.parametrize(
    ("source", "finding"),
    [
        (models.holme_kim(0.1), "linked to each other"),
        (models.aging(0.3, m=2), "old sites less often"),
        (models.dual(2, 3, 0.99), "another number"),
    ],
)
def test_a_fit_of_the_wrong_family_is_rejected(source, finding):
    result = fit(sample(source, 1500, rng=1, record=True).history, models.nonlinear(m=2))
    assert result.verdict == "disagrees"
    assert finding in result.hint


@pytest.mark.parametrize(
    ("words", "path"),
    [
        ("measure FILE", ["kernels", "Grow", "exponent"]),
        ("compare barabasi_albert nonlinear m=1 --data FILE", ["fits", 0, "values", "a"]),
        ("fit nonlinear --data FILE --columns 0,1,2", ["values", "a"]),
    ],
)
def test_the_commands(tmp_path, words, path):
    np.savetxt(file := tmp_path / "links.txt", made("power 0.5")[:, :3], "%d")
    arguments = [str(file) if word == "FILE" else word for word in words.split()]
    run = CliRunner().invoke(main, [*arguments, "--json", "--plot", str(tmp_path / "figure.svg")])
    found = json.loads(run.stdout)
    for key in path:
        found = found[key]
    assert (run.exit_code, found) == (0, pytest.approx(0.5, abs=0.15))
    assert "<svg" in (tmp_path / "figure.svg").read_text()


def test_the_p_value_of_a_history_allows_for_its_two_tests():
    report = check(read(made("power 0.5")), models.nonlinear(0.55), rng=1)
    parts = [float(p) for p in re.findall(r"\(p = (.*?)\)", report.notes[-1])]
    assert len(parts) == 2
    assert report.p_value == pytest.approx(min(1, 2 * min(parts)), rel=0.01)


def test_rates_whose_sum_is_fixed_have_one_parameter_less():
    def model(births, links):
        return Model(Grow(1, rate=births), AddLinks(links), schedule="single", multilinks=True)

    h = sample(model(1, 2), 300, rng=1, record=True).history
    assert fit(h, model("a", "b")).aic == pytest.approx(fit(h, model(1, "b")).aic, abs=1e-3)
