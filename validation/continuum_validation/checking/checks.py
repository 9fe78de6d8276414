"""`check` and `assert_follows`."""

from concurrent.futures import Executor
from typing import Any

import numpy as np
from sympy import Expr

from continuum import ModelError
from continuum.model import Model
from continuum.model.model import require_numbers
from continuum.support.arguments import Floats, counted, real_number
from continuum_validation.checking.comparison import Comparison, Evidence
from continuum_validation.checking.diagnosis.hints import explain
from continuum_validation.checking.invariants import broken_invariants
from continuum_validation.checking.judging import PILOT_RUNS, compare_from_starts
from continuum_validation.checking.power import POWER, least_fault, power_against, rival_weight
from continuum_validation.checking.report import CheckReport, measures_of
from continuum_validation.checking.starts import least_degree, possible_starts, start_name, started
from continuum_validation.checking.variants import weight_text
from continuum_validation.reading import read_networks
from continuum_validation.sampling import Network
from continuum_validation.sampling.requests import checked_generator
from continuum_validation.verdicts import Verdict

SEED = 0
LEAST_ALPHA = 1e-6


def check(
    data: Any,
    model: Model,
    *,
    alpha: float = 1e-3,
    sites: Any = None,
    births: Any = None,
    kind: str | None = None,
    merge: bool = False,
    columns: Any = None,
    rng: Any = SEED,
    workers: int | None = None,
    executor: Executor | None = None,
) -> CheckReport:
    """Test whether one network, or an ensemble, follows a model.

    Parameters
    ----------
    data : graph, array-like, path, or a list of these
        A `Network`, a graph of networkx, igraph, NetworKit or rustworkx, a sparse adjacency
        matrix, an (n, 2) array of links, a 1-D array of degrees, or a file that holds one.
    model : Model
        With a value for each parameter. Unless it declares `initial`, the data may have started
        from any star, path or clique of up to 2m+2 sites, and with growth first or last in a step.
    alpha : float
        The chance that correct data are rejected, from 1e-6 to 0.5. A rejection takes 1/alpha runs.
    sites : int, or one for each network, optional
        The living sites, isolated ones included. A list of links needs it if the model can leave
        sites isolated.
    births : True, array or mapping, or one for each network, optional
        True (or "labels") says that the labels rise in order of birth. An array gives a time for
        each site: in a graph's own order of nodes, or by rising label for a list of links.
        A mapping goes from label to time. False ignores the births that a `Network` carries.
    kind : {"links", "degrees", "histogram"}, optional
        What the columns hold, where that is ambiguous.
    merge : bool
        Whether to keep only one of each repeated link, as when a file lists both directions.
    columns : names, or positions from 0, optional
        The columns of a table or a frame that hold the two ends of a link, or the degrees.
    rng : seed or numpy.random.Generator
        Fixed by default, so that the same data always get the same report.
    workers, executor : optional
        As in `simulate`. They do not change the result.

    Returns
    -------
    CheckReport
        With `.verdict`, `.p_value` and `.hint`.

    Raises
    ------
    ModelError
        If the data cannot be read, are ambiguous, or may have lost isolated sites.

    Examples
    --------
    >>> from continuum import models
    >>> from continuum_validation import check, sample
    >>> network = sample(models.attractiveness(A=1), 5000, rng=1)
    >>> report = check(network, models.barabasi_albert())
    >>> report.verdict, report.hint.partition(".")[0]
    ('disagrees', 'The data fit weight k+1, not k')
    """
    model, alpha = require_numbers(model), require_alpha(alpha)
    evidence = gather(data, model, sites, births, kind, merge, columns, rng, workers, executor)
    return report_on(evidence, model, alpha, [rival_weight(model)])


def assert_follows(data: Any, model: Model, **options: Any) -> CheckReport:
    """Run `check`, and raise `AssertionError` with its report unless the verdict is "agrees".

    Data too small to show a fault do not pass. The keywords are those of `check`.

    Examples
    --------
    >>> from continuum import models
    >>> from continuum_validation import assert_follows, sample
    >>> model = models.barabasi_albert(m=3)
    >>> assert_follows(sample(model, 2000, rng=1), model).verdict
    'agrees'
    """
    __tracebackhide__ = True  # pytest then points at the caller's line
    report = check(data, model, **options)
    if report.verdict != "agrees":
        raise AssertionError(str(report))
    return report


def require_alpha(alpha: Any) -> float:
    return real_number("alpha", alpha, LEAST_ALPHA, 0.5)


def gather(
    data: Any,
    model: Model,
    sites: Any,
    births: Any,
    kind: str | None,
    merge: bool,
    columns: Any,
    rng: Any,
    workers: int | None,
    executor: Executor | None,
) -> Evidence:
    """Read the data, and refuse them if the model may have sites that they leave out."""
    generator = checked_generator(rng)
    networks = read_networks(
        data, sites=sites, births=births, kind=kind, merge=merge, columns=columns
    )
    least, start = least_degree(model), model.start
    if not least or (start.sites > least and not start.degrees.all()):
        for network in networks:
            if not network.complete:
                raise ModelError(
                    "a list of links leaves out isolated sites, and this model makes them; give "
                    "the number of all living sites as sites= (--sites on the command line): "
                    f"the links show {network.sites:,}{_label_range(network)}"
                )
    return Evidence(networks, generator, workers, executor)


def report_on(evidence: Evidence, model: Model, alpha: float, rivals: list[Expr]) -> CheckReport:
    """Judge the data. To agree, they must be able to tell the model from one of the `rivals`."""
    starts = possible_starts(model, evidence.networks)
    models = list(started(model, starts))
    faults = broken_invariants(evidence, model, bool(models))
    if faults:
        comparison = Comparison(evidence, model, PILOT_RUNS)
    else:
        comparison = compare_from_starts(
            evidence, models, alpha, start_is_open=model.initial is None
        )
    p_value = 0.0 if faults else comparison.p_value
    verdict: Verdict = "disagrees"
    sensitivity = power = None
    if p_value <= alpha:
        hint = explain(comparison, model, faults)
    else:
        for rival in rivals:
            power = power_against(comparison, rival, models, alpha)
            if power >= POWER:
                verdict, hint = "agrees", ""
                sensitivity = least_fault(comparison, alpha, len(models)) or _rival_name(rival)
                break
        else:
            verdict, hint = "inconclusive", _too_small(evidence, rivals[-1], power or 0)
    return CheckReport(
        verdict=verdict,
        p_value=p_value,
        hint=hint,
        sensitivity=sensitivity,
        power=power,
        model=model,
        alpha=alpha,
        runs=comparison.runs,
        start=_start_and_order(comparison.model, model),
        read=tuple(network.describe() for network in evidence.networks),
        measures=measures_of(comparison),
        _degrees=_sites_from_each_degree(evidence.networks),
    )


def _start_and_order(run: Model, stated: Model) -> str:
    order = "" if run.rules == stated.rules else f", with {type(run.rules[0]).__name__} first"
    return start_name(run.start) + order


def _label_range(network: Network) -> str:
    if not network.unused_labels or network.labels is None:
        return ""
    return f", with labels from {network.labels[0]} to {network.labels[-1]}"


def _rival_name(weight: Expr) -> str:
    return "uniform attachment" if weight == 1 else f"weight {weight_text(weight)}"


def _too_small(evidence: Evidence, rival: Expr, power: float) -> str:
    sites = counted(sum(network.sites for network in evidence.networks), "site")
    return (
        f"Nothing differs, but with {sites} that says little: {_rival_name(rival)} would be "
        f"caught in at most {power:.0%} of trials. Use a larger network, or a list of several."
    )


def _sites_from_each_degree(networks: list[Network]) -> Floats:
    degrees, counts = np.unique(np.concatenate([n.degrees for n in networks]), return_counts=True)
    at_least = np.cumsum(counts[::-1])[::-1] / len(networks)
    return np.array([degrees, at_least])[:, degrees > 0]
