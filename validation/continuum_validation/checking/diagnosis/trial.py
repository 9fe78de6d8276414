"""The short test that an explanation must pass: the data fit once it is allowed for."""

from itertools import islice

from continuum.model import Model
from continuum_validation.checking.comparison import Comparison
from continuum_validation.checking.evidence import Evidence
from continuum_validation.checking.invariants import possible_models
from continuum_validation.checking.judging import FAR_SIGMAS, NEAR_SIGMAS, SCREEN_RUNS, pilot

_FITS = 0.01  # p-value
_FIRST_RUNS, _CONFIRMING_RUNS = 8, 500
_STARTS_TRIED = 4


def fits(evidence: Evidence, model: Model) -> Comparison | None:
    """Return a comparison in which the data fit the model, wiring and all, if one is found."""
    for candidate in islice(possible_models(model, evidence.networks), _STARTS_TRIED):
        screen = Comparison(evidence, candidate, _FIRST_RUNS)
        if screen.distance < 4 * FAR_SIGMAS:
            screen = Comparison(evidence, candidate, SCREEN_RUNS, earlier=screen)
        distance = screen.distance
        if distance > FAR_SIGMAS:
            break
        if distance < FAR_SIGMAS / 2:
            found = pilot(evidence, candidate, _FITS)
            if NEAR_SIGMAS <= found.distance < FAR_SIGMAS / 2:
                found = Comparison(evidence, candidate, _CONFIRMING_RUNS, True, earlier=found)
            if found.p_value > _FITS and found.distance < FAR_SIGMAS / 2:
                return found
    return None
