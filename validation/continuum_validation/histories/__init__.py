"""Links with their times: the rates, the attachment kernel and the likelihood of a model."""

from continuum_validation.histories.exponent import PredictedExponent
from continuum_validation.histories.fitting import HistoryFit, fit_history
from continuum_validation.histories.kernel import Kernel
from continuum_validation.histories.ranking import Ranking, compare
from continuum_validation.histories.rates import EventRate, EventRates
from continuum_validation.histories.record import History
from continuum_validation.histories.source import history
from continuum_validation.histories.survey import Survey

__all__ = [
    "EventRate",
    "EventRates",
    "History",
    "HistoryFit",
    "Kernel",
    "PredictedExponent",
    "Ranking",
    "Survey",
    "compare",
    "fit_history",
    "history",
]
