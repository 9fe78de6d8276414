"""`check` and `assert_follows`."""

from concurrent.futures import Executor
from typing import Any

from continuum.model import Model
from continuum.model.model import require_numbers
from continuum.support.arguments import real_number
from continuum_validation.checking.gathering import gather
from continuum_validation.checking.power import rival_weight
from continuum_validation.checking.report import CheckReport
from continuum_validation.checking.timed import as_history, check_history
from continuum_validation.checking.verdict import report_on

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
    kind : str, optional
        What the columns hold, where that is ambiguous: "links", "degrees" or "histogram".
    merge : bool
        Whether to keep only one of each repeated link, as when a file lists both directions.
    columns : names, or positions from 0, optional
        The columns of a table or a frame that hold the two ends of a link, or the degrees.
        A third column holds the times, and makes the data a history, as in `history`.
    of : str, optional
        Under a directed model, the degree that a list of degrees holds: "k_in", the default,
        "k_out" or "k". Links run from source to target and are tested whole, but "k" ignores their
        directions.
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
