"""The closure's errors against a simulation, each with the simulation's standard error."""

import numpy as np

from continuum import integrate_links
from continuum.numeric.methods import finite_size
from continuum_validation import simulate
from continuum_validation.sampling.jackknife import jackknife, replicates
from continuum_validation.validating.estimators import (
    band_means,
    fit_beta,
    fit_gamma,
)


def degree_errors(model, t, runs):
    """Return (error, standard error) of β, γ, the relative band means and P(k)."""
    window = np.rint(np.geomspace(t / 100, t, 15)).astype(int)
    oldest = [edge for edge in (0, 1, 2, 4, 8, 16, 40) if edge < window[0]]
    edges = np.unique([*oldest, *window])
    ensemble = simulate(model, t, runs=runs, rng=1, bands=edges)
    prediction = finite_size(model, t)

    batches, alive = ensemble.batches, ensemble.survivors
    measured = replicates(batches.band_degrees) / replicates(batches.band_sites)
    predicted = band_means(prediction.mean_degree, edges, alive)
    fitted = slice(len(oldest), None)
    births = band_means(lambda s: s, edges, alive)[fitted]
    counts = replicates(batches.degree_counts)
    pmf = np.pad(prediction.pmf, (0, counts.shape[1]))[: counts.shape[1]]
    return {
        "beta": jackknife(
            fit_beta(births, predicted[fitted]) - fit_beta(births, measured[:, fitted])
        ),
        "gamma": jackknife(fit_gamma(prediction.pmf, 10) - fit_gamma(counts, 10)),
        "bands": jackknife(predicted / measured - 1),
        "pmf": jackknife(pmf - counts / counts.sum(axis=1, keepdims=True)),
    }


def link_errors(model, edges, runs):
    """Return (relative error, standard error) of the links between each two age bands."""
    t, firsts = edges[-1], edges[:-1]
    ensemble = simulate(model, t, runs=runs, rng=1, bands=edges, band_links=True)
    births = np.arange(1.0, t + 1)
    chances = np.triu(integrate_links(model, t).n(births[:, None], births), 1)
    predicted = np.add.reduceat(np.add.reduceat(chances, firsts), firsts, axis=1)
    upper = np.triu_indices(len(firsts))
    measured = ensemble.band_links[upper]
    return predicted[upper] / measured - 1, ensemble.band_links_stderr[upper] / measured
