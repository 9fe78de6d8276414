"""The numbers behind the figures, as CSV, and the table of claims."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, fields

from continuum import mean_cluster_size
from continuum_validation.paper.claims import Claim
from continuum_validation.paper.experiments import PRODUCT_REMOVAL, UNIFORM_ADDITION, Experiments
from continuum_validation.validating import Exponent, Report

CLAIM_COLUMNS = ("claim", "status", "finding")


def claim_rows(claims: Sequence[Claim]) -> list[tuple[str, str, str]]:
    """Return the rows of the table of claims."""
    return [(x.statement, "confirmed" if x.holds else "corrected", x.finding) for x in claims]


def _csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue()


def _labelled(experiments: Experiments) -> list[tuple[tuple[str, float, int, int], Report]]:
    """Return each report with its model's name, c, sites and runs."""
    named = [("decaying" if c < 0 else "developing", c, x) for c, x in experiments.reports.items()]
    named.append(("uniform_addition", UNIFORM_ADDITION, experiments.uniform_addition))
    named.append(("product_removal", PRODUCT_REMOVAL, experiments.product_removal))
    return [((name, c, report.t, report.runs), report) for name, c, report in named]


_LABELS = ("model", "c", "sites", "runs")


def _exponents(experiments: Experiments, claims: Sequence[Claim]) -> str:
    columns = [f"{name}_{field.name}" for name in ("beta", "gamma") for field in fields(Exponent)]
    rows = (
        (
            *label,
            *astuple(report.beta),
            *astuple(report.gamma),
            report.shift,
            report.method,
            report.verdict,
        )
        for label, report in _labelled(experiments)
    )
    return _csv((*_LABELS, *columns, "shift", "method", "verdict"), rows)


def _mean_degrees(experiments: Experiments, claims: Sequence[Claim]) -> str:
    rows = (
        (*label, *point)
        for label, report in _labelled(experiments)
        for point in zip(*astuple(report.mean_degree)[:4], strict=True)
    )
    return _csv((*_LABELS, "mean_s", "k_finite", "k_measured", "k_stderr"), rows)


def _distributions(experiments: Experiments, claims: Sequence[Claim]) -> str:
    rows = (
        (*label, int(start), int(start + width - 1), *values)
        for label, report in _labelled(experiments)
        if report.distribution
        for start, *values, _, width in zip(*astuple(report.distribution), strict=True)
    )
    return _csv((*_LABELS, "k_from", "k_to", "p_finite", "p_measured", "p_stderr"), rows)


def _clusters(experiments: Experiments, claims: Sequence[Claim]) -> str:
    rows = (
        (
            c,
            t,
            x.runs,
            float(mean_cluster_size(x.model)),
            sizes.mean,
            sizes.mean_stderr,
            sizes.largest,
            sizes.largest_stderr,
        )
        for t, by_rate in experiments.clusters.items()
        for c, x in by_rate.items()
        if (sizes := x.clusters) is not None
    )
    columns = ("mean_asymptotic", "mean_measured", "mean_stderr", "largest", "largest_stderr")
    return _csv((*_LABELS[1:], *columns), rows)


def _claims_as_markdown(experiments: Experiments, claims: Sequence[Claim]) -> str:
    rows = [CLAIM_COLUMNS, ("---",) * len(CLAIM_COLUMNS), *claim_rows(claims)]
    return "".join(f"| {' | '.join(row)} |\n".replace("*", r"\*") for row in rows)


TABLES: dict[str, Callable[[Experiments, Sequence[Claim]], str]] = {
    "exponents.csv": _exponents,
    "mean_degree.csv": _mean_degrees,
    "degree_distribution.csv": _distributions,
    "clusters.csv": _clusters,
    "claims.md": _claims_as_markdown,
}
