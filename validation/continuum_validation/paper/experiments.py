"""The simulations of the paper, each beside its theory."""

from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np

from continuum import Model, models
from continuum.numeric.methods import finite_size
from continuum.support.progress import tracking
from continuum_validation.sampling import Ensemble, age_bands, simulate
from continuum_validation.sampling.requests import key_of
from continuum_validation.validating import Report
from continuum_validation.validating.comparison import compare_model

REMOVAL = (-0.9, -0.75, -0.6, -0.5, -0.4, -0.25, -0.1)
ADDITION = (0.0, 0.25, 0.5, 1.0, 2.0, 5.0)
UNIFORM_ADDITION, PRODUCT_REMOVAL = 1.0, -0.25
WINDOW, K_MIN = (0.01, 1.0), 10

# Sites and runs. The first two are the paper's own statistics.
_DECAYING, _DEVELOPING = (10**3, 10**5), (10**4, 10**4)
_VARIANT_SHARE = 0.2
_LARGE_CLUSTERS = (10**5, 100)
_QUICK_SHARE, _LEAST_RUNS = 0.01, 10


@dataclass(frozen=True)
class Experiments:
    """The reports for each c and for the two variants, and cluster sizes by size and then c."""

    reports: dict[float, Report]
    uniform_addition: Report
    product_removal: Report
    clusters: dict[int, dict[float, Ensemble]]


def paper_model(c: float) -> Model:
    """Return the paper's model for a rate of either sign."""
    return models.decaying(c) if c < 0 else models.developing(c)


def run_experiments(
    *, quick: bool, rng: Any, workers: int | None, executor: Executor | None
) -> Experiments:
    """Run every simulation, each from its own stream of random numbers."""
    seeds = np.random.default_rng(key_of(rng))

    def run(model: Model, size: tuple[int, int], share: float = 1, **options: Any) -> Ensemble:
        t, runs = size
        runs = max(round(runs * share * (_QUICK_SHARE if quick else 1)), _LEAST_RUNS)
        # The figures show the sites before the window of the fit too.
        older = np.rint(np.geomspace(1, WINDOW[0] * t, round(3 * np.log10(WINDOW[0] * t)) + 1))
        bands = np.union1d([0, *older], age_bands(t, WINDOW)).astype(np.int64)
        ensemble = simulate(
            model,
            t,
            runs=runs,
            rng=seeds,
            workers=workers,
            executor=executor,
            bands=bands,
            **options,
        )
        advance(1)
        return ensemble

    def against_theory(ensemble: Ensemble) -> Report:
        model = ensemble.model
        return compare_model(ensemble, model, finite_size(model, ensemble.t), WINDOW, K_MIN)

    with tracking("the paper", 2 * len(REMOVAL) + len(ADDITION) + 2) as advance:
        small = {c: run(paper_model(c), _DECAYING, clusters=True) for c in REMOVAL}
        large = {c: run(paper_model(c), _LARGE_CLUSTERS, clusters=True) for c in REMOVAL}
        reports = {c: against_theory(ensemble) for c, ensemble in small.items()}
        reports |= {c: against_theory(run(paper_model(c), _DEVELOPING)) for c in ADDITION}
        uniform = run(models.uniform_addition(UNIFORM_ADDITION), _DEVELOPING, _VARIANT_SHARE)
        product = run(models.product_removal(PRODUCT_REMOVAL), _DECAYING, _VARIANT_SHARE)
        clusters = {_DECAYING[0]: small, _LARGE_CLUSTERS[0]: large}
        return Experiments(reports, against_theory(uniform), against_theory(product), clusters)
