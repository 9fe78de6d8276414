"""`check` and `fit` of data that have times."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from continuum import ModelError, Unsupported
from continuum.model import Grow, Model
from continuum.model.expressions import T
from continuum_validation.checking.growth import growth
from continuum_validation.checking.report import CheckReport
from continuum_validation.histories import History, history
from continuum_validation.histories.estimate import Estimate
from continuum_validation.histories.fitting import replay_for, require_directions
from continuum_validation.histories.order_test import order_test, sentences
from continuum_validation.reading.sheets import checked_columns
from continuum_validation.sampling import Network


def as_history(data: Any, model: Model, reading: dict[str, Any], of: str | None) -> History | None:
    """Return the data as a history, if they are one or their `columns` name a time."""
    is_history = isinstance(data, History)
    if isinstance(data, list | tuple) and any(isinstance(item, History) for item in data[:1]):
        raise ModelError("give one history at a time, or their last networks, h.at(), as a list")
    if not is_history and len(checked_columns(reading["columns"], most=4)) < 3:
        return None
    unread = {"births": reading["births"], "kind": reading["kind"] not in (None, "links") or None}
    unread |= {"of": None if of in (None, model.degree_names[0]) else of}
    if is_history:
        unread |= {"columns": reading["columns"], "merge": reading["merge"] or None}
    for name in (name for name, value in unread.items() if value is not None):
        remedy = "give it to history()" if name in ("columns", "merge") else "leave it out"
        raise ModelError(f"{name}= has no meaning for a history; {remedy}")
    if not is_history:
        data = history(data, reading["columns"], merge=reading["merge"], directed=model.directed)
    require_directions(data, model)
    if reading["sites"] not in (None, data.sites) and not _hides_sites(data, model):
        raise ModelError(f"sites={reading['sites']}, but the history has {data.sites:,} sites")
    return data  # type: ignore[no-any-return]


def _hides_sites(history: History, model: Model) -> bool:
    """Whether sites may be born or removed without a row to show it."""

    def may_be_linkless(rule: Grow) -> bool:
        if rule.law and rule.law.outcomes:
            return 0 in dict(rule.law.outcomes)
        if rule.mean_links.free_symbols - {T}:
            return not rule.fixed_links
        return 0 in rule.link_chances(model.schedule, 9)[0]

    return not history.recorded and (model.deaths != 0 or any(map(may_be_linkless, growth(model))))


def check_history(
    history: History, model: Model, alpha: float, check: Callable[[Network, float], CheckReport]
) -> CheckReport:
    """Test the order of events, and `check` the last network, each at half the level."""
    last, read = history.at(), (history.describe(),)
    try:
        estimate = Estimate.of(model, replay_for(history, [model]))
    except (ModelError, Unsupported) as error:
        if _hides_sites(history, model):
            last = replace(last, complete=False, t=None).with_births(None)
        report = check(last, alpha)
        note = f"The order of events was not tested: {error}."
        return replace(report, read=read, notes=(*report.notes, note))
    test, report = order_test(estimate, history._void, False), check(last, alpha / 2)
    verdicts = test.verdict(alpha / 2), report.verdict
    order, network = ("is inconclusive" if v == "inconclusive" else v for v in verdicts)
    note = (
        f"The order of events {order} (p = {test.p_value:.3g}), and the last network "
        f"{network} (p = {report.p_value:.3g}); each has half of alpha."
    )
    p_value = min(1, 2 * min(test.p_value, report.p_value))
    report = replace(report, p_value=p_value, alpha=alpha, read=read, notes=(*report.notes, note))
    if verdicts[0] == "disagrees":
        hint = f"{sentences(test.findings(alpha / 2))} {report.hint * (verdicts[1] == 'disagrees')}"
        return replace(report, verdict="disagrees", hint=hint.strip(), sensitivity=None, power=None)
    if verdicts[0] == "agrees" and verdicts[1] != "disagrees":
        sensitivity = f"an error of {test.least_tilt(alpha / 2):.2g} in the exponent of the weight"
        return replace(report, verdict="agrees", hint="", sensitivity=sensitivity)
    return report
