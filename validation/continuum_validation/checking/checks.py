"""`check` and `assert_follows`."""

from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np
from sympy import Expr

from continuum import ModelError
from continuum.model import Model
from continuum.model.model import DEGREE_WORDS, require_numbers
from continuum.support.arguments import Floats, counted, real_number
from continuum_validation.checking.comparison import Comparison
from continuum_validation.checking.diagnosis.causes import Cause, hint
from continuum_validation.checking.diagnosis.diagnose import diagnose, differences
from continuum_validation.checking.evidence import Evidence
from continuum_validation.checking.growth import (
    growth,
    is_fixed_at_birth,
    least_degree,
    varies_links,
)
from continuum_validation.checking.invariants import (
    broken_invariants,
    illegal_links,
    link_difference,
    possible_models,
)
from continuum_validation.checking.judging import (
    SCREEN_RUNS,
    compare_from_starts,
    pilot,
    unexplained_links,
)
from continuum_validation.checking.power import POWER, least_fault, power_against, rival_weight
from continuum_validation.checking.report import CheckReport, measures_of
from continuum_validation.checking.snapshots import later_states
from continuum_validation.checking.starts import conventions
from continuum_validation.checking.timed import as_history, check_history
from continuum_validation.checking.variants import weight_text
from continuum_validation.reading import read_networks
from continuum_validation.sampling import Network
from continuum_validation.sampling.requests import checked_generator
from continuum_validation.verdicts import Verdict

SEED = 0
LEAST_ALPHA = 1e-6
_NO_WIRING = "The wiring was not tested: that takes the links, and the data hold only degrees."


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
    of: str | None = None,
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
        A `History` is tested on the order of its events as well.
    model : Model
        With a value for each parameter. Unless it declares `initial`, the data may have started
        from any ring, star, path or clique of up to 20 sites, with growth first or last in a step.
    alpha : float
        The chance that correct data are rejected, from 1e-6 to 0.5. A rejection takes 1/alpha runs.
    sites : int, or one for each network, optional
        The living sites, isolated ones included. A list of links needs it if the model can leave
        sites isolated.
    births : True, array or mapping, or one for each network, optional
        True (or "labels") says that the labels rise in order of birth. An array gives a time for
        each site: in a graph's own order of nodes, or by rising label for a list of links.
        A mapping goes from label to time. Times may be tied, as years are. False ignores the
        births that a `Network` carries.
    kind : {"links", "degrees", "histogram"}, optional
        What the columns hold, where that is ambiguous.
    merge : bool
        Whether to keep only one of each repeated link, as when a file lists both directions.
    columns : names, or positions from 0, optional
        The columns of a table or a frame that hold the two ends of a link, or the degrees.
        A third column holds the times, and makes the data a history, as in `history`.
    of : {"k_in", "k_out", "k"}, optional
        Under a directed model, the degree that a list of degrees holds; by default the first. Links
        run from source to target and are tested whole, but "k" ignores their directions.
    rng : seed or numpy.random.Generator
        Fixed by default, so that the same data always get the same report.
    workers, executor : optional
        As in `simulate`. They do not change the result.

    Returns
    -------
    CheckReport
        With `.verdict`, `.p_value`, and for a rejection its `.hint` and `.causes`.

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
    reading = {"sites": sites, "births": births, "kind": kind, "merge": merge, "columns": columns}
    history = as_history(data, model, reading, of)

    def judged(networks: Any, level: float) -> CheckReport:
        options = reading if history is None else {"sites": sites}
        evidence = gather(networks, model, options, of, rng, workers, executor)
        return report_on(evidence, model, level, [rival_weight(model)])

    return judged(data, alpha) if history is None else check_history(history, model, alpha, judged)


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
    reading: dict[str, Any],
    of: str | None,
    rng: Any,
    workers: int | None,
    executor: Executor | None,
) -> Evidence:
    """Read the data, and refuse them if the model may have sites that they leave out."""
    generator, of = checked_generator(rng), model.degree_name(of)
    networks = read_networks(data, **reading, directed=model.directed, of=of)
    if not varies_links(model):
        require_all_sites(networks, model)
    if model.directed and any(network.edges is None for network in networks):
        networks = [replace(n.counting(of), edges=None, directed=False) for n in networks]
    # To leave out a network with illegal links would hide them.
    legal = not any(any(illegal_links(network, model)) for network in networks)
    series = later_states(networks, step=len(growth(model))) if legal else {}
    earlier = {place for places in series.values() for place in places}
    independent = [network for place, network in enumerate(networks) if place not in earlier]
    notes = (_snapshots(len(networks), series),) if series else ()
    return Evidence(independent, generator, workers, executor, notes, of)


def require_all_sites(networks: list[Network], model: Model) -> None:
    """Refuse lists of links if the model may have isolated sites."""
    least, start = least_degree(model), model.initial
    if not least or (start and start.sites > least and not start.degrees.all()):
        for network in networks:
            if not network.complete:
                raise ModelError(
                    "a list of links leaves out isolated sites, and this model makes them; give "
                    "the number of all living sites as sites= (--sites on the command line): "
                    f"the links show {network.sites:,}{_label_range(network)}"
                )


def report_on(evidence: Evidence, model: Model, alpha: float, rivals: list[Expr]) -> CheckReport:
    """Judge the data. To agree, they must be able to tell the model from one of the `rivals`."""
    models = possible_models(model, evidence.networks)
    if first := next(models, None):
        comparison = compare_from_starts(evidence, first, models, alpha, model)
        p_value, faults = comparison.p_value, []
        if excess := unexplained_links(comparison, model):
            p_value, faults = (
                0.0,
                [f"{link_difference(excess)}, and no small start accounts for that"],
            )
    else:
        comparison = Comparison(evidence, model, SCREEN_RUNS, wiring=True)
        p_value, faults = 0.0, broken_invariants(model, evidence.networks)
    verdict: Verdict = "disagrees"
    causes: tuple[Cause, ...] = ()
    sensitivity = power = None
    if p_value <= alpha:
        causes = diagnose(pilot(evidence, first, alpha) if first else comparison, model)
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
        _of=comparison.measures.of,
    )


def _snapshots(networks: int, series: dict[int, list[int]]) -> str:
    earlier = sum(map(len, series.values()))
    growing = f"network {min(series) + 1}" if len(series) == 1 else f"{len(series)} others"
    return (
        f"Left out {earlier} of the {networks} networks, as earlier snapshots of {growing}: "
        "the states of one growing network are no ensemble, so only the last is tested."
    )


def _label_range(network: Network) -> str:
    if not network.unused_labels or network.labels is None:
        return ""
    return f", with labels from {network.labels[0]} to {network.labels[-1]}"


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
