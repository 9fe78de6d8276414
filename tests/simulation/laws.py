"""Runs of the engine held against an exact law."""

import numpy as np
from scipy import stats

from continuum_validation.simulation.engine import blocks
from continuum_validation.simulation.plan import Plan

# A correct engine fails one of a few hundred such tests under one seed in a few thousand.
LEVEL = 1e-6
KEY = (1, 2, 3)


def runs_of(model, t, runs, **settings):
    plan = Plan(model, t)
    vars(plan).update(settings)
    return blocks(plan, KEY, range(runs), np.zeros(1, np.int64), edges=True)


def p_value(observed, law):
    """Return the p-value of counts of outcomes, which is 0 if one of them is impossible."""
    if not observed.keys() <= law.keys():
        return 0.0
    counts = np.array([observed.get(outcome, 0) for outcome in law])
    expected = np.array(list(law.values())) * counts.sum()
    order = np.argsort(expected, kind="stable")
    # Rare outcomes merge into cells of at least 20 expected runs.
    cells, cell, filled = np.empty(len(law), int), 0, 0.0
    for index in order:
        if filled >= 20:
            cell, filled = cell + 1, 0.0
        cells[index], filled = cell, filled + expected[index]
    counts, expected = np.bincount(cells, counts), np.bincount(cells, expected)
    return stats.chi2.sf(((counts - expected) ** 2 / expected).sum(), cell) if cell else 1.0


def network_p_value(model, t, law, **settings):
    """Compare whole networks: every link, the living sites, the fitnesses and what was skipped."""
    rng = np.random.default_rng(0)
    pair_codes, site_codes = rng.integers(2**50, size=(t, t)), rng.integers(2**40, size=(2, t))
    if not model.directed:
        pair_codes += pair_codes.T

    def code(link_codes, degrees, fitness, skipped):
        fitness = (
            0 if model.fitness is None else (16 * np.asarray(fitness)).astype(int) @ site_codes[1]
        )
        return link_codes + np.asarray(degrees) @ site_codes[0] + fitness + skipped

    exact = {
        code(sum(pair_codes[link] for link in net.links), net.degrees, net.fitness, net.skipped): p
        for net, p in law.items()
    }
    codes, runs = [], min(40_000, 2 * 10**6 // (t + len(model.start.links)))
    for block in runs_of(model, t, runs, **settings):
        if model.directed:
            assert (np.maximum(block.in_degrees, 0).sum(axis=1) == block.links).all()
        edges = block.edges[:, : block.links.max()]
        used = np.arange(edges.shape[1]) < block.links[:, None]
        links = (pair_codes[edges[..., 0] * used, edges[..., 1] * used] * used).sum(axis=1)
        codes.append(code(links, block.degrees, block.fitness, block.skipped))
    return p_value(
        dict(zip(*np.unique(np.concatenate(codes), return_counts=True), strict=True)), exact
    )
