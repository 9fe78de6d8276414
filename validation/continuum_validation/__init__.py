"""Evidence for the theory: simulate a model, validate its predictions, check other generators."""

from typing import TYPE_CHECKING

from continuum.support.imports import lazy_names

if TYPE_CHECKING:
    from continuum_validation.checking import Cause, CheckReport, Fit, assert_follows, check, fit
    from continuum_validation.histories import (
        EventRates,
        History,
        HistoryFit,
        Kernel,
        Ranking,
        Survey,
        compare,
        history,
    )
    from continuum_validation.paper import Reproduction
    from continuum_validation.sampling import Batches, Clusters, Ensemble, Network, sample, simulate
    from continuum_validation.validating import Exponent, Report, validate
else:
    _NAMES = {
        "checking": ("Cause", "CheckReport", "Fit", "assert_follows", "check", "fit"),
        "histories": (
            *("EventRates", "History", "HistoryFit", "Kernel", "Ranking", "Survey"),
            *("compare", "history"),
        ),
        "paper": ("Reproduction",),
        "sampling": ("Batches", "Clusters", "Ensemble", "Network", "sample", "simulate"),
        "validating": ("Exponent", "Report", "validate"),
    }
    __getattr__ = lazy_names(
        __name__, {name: f"{__name__}.{home}" for home, names in _NAMES.items() for name in names}
    )

__all__ = [
    "Batches",
    "Cause",
    "CheckReport",
    "Clusters",
    "Ensemble",
    "EventRates",
    "Exponent",
    "Fit",
    "History",
    "HistoryFit",
    "Kernel",
    "Network",
    "Ranking",
    "Report",
    "Reproduction",
    "Survey",
    "assert_follows",
    "check",
    "compare",
    "fit",
    "history",
    "sample",
    "simulate",
    "validate",
]


def __dir__() -> list[str]:
    return __all__
