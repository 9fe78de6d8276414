"""The verdict on data, with its explanation or with the faults that it would have seen."""

import numpy as np
from sympy import Expr

from continuum.model import Model
from continuum.model.model import DEGREE_WORDS
from continuum.support.arguments import Floats, counted
from continuum_validation.checking.comparison import Comparison
from continuum_validation.checking.diagnosis.causes import Cause, hint
from continuum_validation.checking.diagnosis.diagnose import diagnose, differences
from continuum_validation.checking.evidence import Evidence
from continuum_validation.checking.growth import (
    is_fixed_at_birth,
)
from continuum_validation.checking.invariants import (
    broken_invariants,
    link_difference,
    possible_models,
)
from continuum_validation.checking.judging import (
    SCREEN_RUNS,
    compare_from_starts,
    pilot,
    unexplained_links,
)
from continuum_validation.checking.power import POWER, least_fault, power_against
from continuum_validation.checking.report import CheckReport, measures_of
from continuum_validation.checking.starts import conventions
from continuum_validation.checking.variants import weight_text
from continuum_validation.sampling import Network
from continuum_validation.verdicts import Verdict

_NO_START = "and no small start accounts for that"
_NO_WIRING = "The wiring was not tested: that takes the links, and the data hold only degrees."


def report_on(evidence: Evidence, model: Model, alpha: float, rivals: list[Expr]) -> CheckReport:
    """Judge the data. To agree, they must be able to tell the model from one of the `rivals`."""
    models = possible_models(model, evidence.networks)
    if first := next(models, None):
        opening = pilot(evidence, first, alpha, model)
        comparison = compare_from_starts(opening, models, alpha, model)
        p_value, faults = comparison.p_value, []
        if excess := unexplained_links(comparison, model):
            p_value, faults = 0.0, [f"{link_difference(excess)}, {_NO_START}"]
    else:
        opening = comparison = Comparison(evidence, model, SCREEN_RUNS, wiring=True)
        p_value, faults = 0.0, broken_invariants(model, evidence.networks)
    verdict: Verdict = "disagrees"
    causes: tuple[Cause, ...] = ()
    sensitivity = power = None
    if p_value <= alpha:
        causes = diagnose(opening, model)
        words = hint(causes, faults or differences(comparison))
    else:
        for rival in rivals:
            power = power_against(comparison, rival, first or model, alpha)
            if power >= POWER:
                verdict, words = "agrees", ""
                sensitivity = least_fault(comparison, model, alpha) or _rival_name(rival)
                break
        else:
            verdict, words = "inconclusive", _too_little(evidence, model, rivals[-1], power or 0)
    return CheckReport(
        verdict=verdict,
        p_value=p_value,
        hint=words,
        causes=causes,
        notes=evidence.notes + (() if evidence.has_links else (_NO_WIRING,)),
        sensitivity=sensitivity,
        power=power,
        model=model,
        alpha=alpha,
        runs=comparison.runs,
        start=conventions(comparison.model, model),
        read=tuple(network.describe() for network in evidence.networks),
        measures=measures_of(comparison),
        _degrees=_sites_from_each_degree(evidence.networks, comparison.measures.of),
        _taken=comparison.measures,
    )


def _rival_name(weight: Expr) -> str:
    return "uniform attachment" if weight == 1 else f"weight {weight_text(weight)}"


def _too_little(evidence: Evidence, model: Model, rival: Expr, power: float) -> str:
    if not evidence.has_links and is_fixed_at_birth(model, evidence.degree):
        return (
            f"Nothing differs, but each site keeps the {DEGREE_WORDS[evidence.degree]} of its "
            "birth, which shows nothing of the weights. Give the links, or the other degree."
        )
    sites = counted(evidence.sites, "site")
    return (
        f"Nothing differs, but with {sites} that says little: {_rival_name(rival)} would be "
        f"caught in at most {power:.0%} of trials. Use a larger network, or a list of several."
    )


def _sites_from_each_degree(networks: list[Network], of: str) -> Floats:
    pooled = np.concatenate([network.degrees_of(of) for network in networks])
    degrees, counts = np.unique(pooled, return_counts=True)
    at_least = np.cumsum(counts[::-1])[::-1] / len(networks)
    return np.array([degrees, at_least])[:, degrees > 0]
