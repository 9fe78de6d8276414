"""Whether networks made elsewhere follow a model, judged against our own engine's runs."""

from continuum_validation.checking.checks import assert_follows, check
from continuum_validation.checking.diagnosis.causes import Cause
from continuum_validation.checking.fitting.estimates import fit
from continuum_validation.checking.fitting.result import Fit
from continuum_validation.checking.report import CheckReport

__all__ = ["Cause", "CheckReport", "Fit", "assert_follows", "check", "fit"]
