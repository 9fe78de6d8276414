"""The short test that an explanation must pass: the data fit once it is allowed for."""

from itertools import islice

from continuum.model import Model
from continuum_validation.checking.comparison import Comparison
from continuum_validation.checking.evidence import Evidence
from continuum_validation.checking.invariants import possible_models
from continuum_validation.checking.judging import FAR_SIGMAS, SCREEN_RUNS, pilot

_FITS = 0.01  # p-value
_NEAR = 3.8  # standard deviations
_STARTS_TRIED = 4


def fits(evidence: Evidence, model: Model) -> Comparison | None:
    """Return a comparison in which the data fit the model, wiring and all, if one is found."""
    for candidate in islice(possible_models(model, evidence.networks), _STARTS_TRIED):
        distance = Comparison(evidence, candidate, SCREEN_RUNS).distance
        if distance > FAR_SIGMAS:
            break
        if distance < FAR_SIGMAS / 2:
            found = pilot(evidence, candidate, _FITS)
            # So few runs give no p-value below 0.01; the distance reaches further.
            close = not evidence.networks[1:] and found.distance < _NEAR
            if close or (found.p_value > _FITS and found.distance < FAR_SIGMAS / 2):
                return found
    return None
