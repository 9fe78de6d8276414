"""What the paper claims, each held against a derivation, a simulation or both.

This is the one module of the package that holds the paper's answers.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import sympy
from sympy import Expr

from continuum import derive, mean_cluster_size, models
from continuum.derivation import Derivation
from continuum.symbolic.derivation.step import condition_text
from continuum.symbolic.notation import SCALED_LINKS
from continuum.symbolic.solving.integrals import integrated
from continuum_validation.paper.experiments import ADDITION, REMOVAL, Experiments
from continuum_validation.validating import Report
from continuum_validation.validating.scaling import CLOSE_ENOUGH

c, m, xi, xi2 = sympy.symbols("c m xi xiprime")
_EQ_5 = (1 + 2 * c) / (2 * (1 + c))
_EQ_7 = 2 + 1 / (1 + 2 * c)
_EQ_18 = {"a": 1 - 1 / (2 * (1 + c)), "b": 1 - 1 / (2 * (1 + c)), "B": 1 / (2 * (1 + c))}
_BALANCE = sympy.Rational(-1, 2)


@dataclass(frozen=True)
class Claim:
    """A statement of the paper, whether the computation bears it out, and what it found."""

    statement: str
    holds: bool
    finding: str


def claims_of(experiments: Experiments) -> tuple[Claim, ...]:
    """Return every claim with its outcome."""
    developing, decaying = derive(models.developing()), derive(models.decaying())
    return (
        *_developing_claims(developing, experiments),
        *_decaying_claims(decaying, experiments),
        *_ansatz_claims(decaying),
        *_limit_claims(developing, decaying),
        *_variant_claims(experiments),
        *_cluster_claims(experiments),
    )


def _developing_claims(derivation: Derivation, experiments: Experiments) -> Iterator[Claim]:
    reports = [experiments.reports[rate] for rate in ADDITION]
    yield Claim(
        "Eq. 5: β = (1+2c)/(2(1+c)) for c ≥ 0",
        _equal(derivation.beta, _EQ_5) and _none_disagrees(reports),
        f"derived β = {derivation.beta}; {_tally(reports)}",
    )
    yield Claim(
        "Eqs. 6, 7: P(k) is a power law with γ = 2 + 1/(1+2c) for c ≥ 0",
        _equal(derivation.gamma, _EQ_7) and _none_disagrees(reports),
        f"derived γ = {derivation.gamma} for {condition_text(derivation.conditions['gamma'])}",
    )
    general = sympy.S(derive(models.developing(m="m")).beta)
    per_link = sympy.factor(general.subs(c, m * c))
    yield Claim(
        "The exponents do not depend on the number of links of a new site",
        not general.has(m),
        f"β = {general}; with c counted per link of the new site, {per_link}",
    )
    report = experiments.reports[1.0]
    size = report.convergence.size if report.convergence else None
    yield Claim(
        "Multiplying of links is not essential at long times",
        size is not None,
        f"at c = 1 the fit comes within {CLOSE_ENOUGH} of Eq. 5 "
        + (f"by {size:.0e} sites" if size else "at no size within reach"),
    )
    yield Claim(
        "Simulations of 10⁴ sites agree with Eq. 5 quantitatively",
        all(_gap(report) <= CLOSE_ENOUGH for report in reports),
        f"at c = 1 the fit is {_measured_beta(report)}, against {report.beta.asymptotic:g}",
    )


def _decaying_claims(derivation: Derivation, experiments: Experiments) -> Iterator[Claim]:
    reports = [experiments.reports[rate] for rate in REMOVAL]
    yield Claim(
        "k(s,t) is a power law with the β of Eq. 5 for all −1 < c < 0",
        _equal(derivation.beta, _EQ_5) and _none_disagrees(reports),
        f"derived for {condition_text(derivation.conditions['beta'])}; {_tally(reports)}",
    )
    (root,), report = derivation.solve(beta=0), experiments.reports[float(_BALANCE)]
    yield Claim(
        "β changes sign at c = −1/2, where k(s,t) = 1",
        root["c"] == _BALANCE and _none_disagrees([report]),
        f"β = 0 at c = {root['c']}, where gain and loss balance; measured {_measured_beta(report)}",
    )
    power_law = derivation.conditions["gamma"]
    yield Claim(
        "For c < 0, P(k) is a power law only in a narrow region near c = 0",
        not power_law.subs(c, _BALANCE / 2),
        "; ".join(f"{tail} for {condition_text(where)}" for tail, where in derivation.regimes),
    )


def _ansatz_claims(derivation: Derivation) -> Iterator[Claim]:
    equations = {step.name: step.equation for step in derivation.steps}
    constants = {name: equations[f"constant {name} of the ansatz"].rhs for name in _EQ_18}
    yield Claim(
        "Eq. 18: a = b = 1 − 1/(2(1+c)) and B = 1/(2(1+c))",
        all(_equal(constants[name], value) for name, value in _EQ_18.items()),
        ", ".join(f"{name} = {value}" for name, value in constants.items()),
    )
    solution = equations["ansatz"].rhs
    printed = solution - xi * solution.diff(xi) - xi2 * solution.diff(xi2)
    source = equations["old links in scaling form"].rhs
    right = integrated(source.replace(SCALED_LINKS, sympy.Lambda((xi, xi2), solution)))
    ratio = sympy.expand((printed - right) / solution)
    residual = sympy.factor(
        ratio.xreplace({sympy.Symbol(x): value for x, value in constants.items()})
    )
    yield Claim(
        "Eq. 14: the operator is 1 − ξ∂ξ − ξ′∂ξ′",
        residual == 0,
        f"Eq. 18 leaves the residual {residual}·N in it, and none in the derived equation",
    )


def _limit_claims(developing: Derivation, decaying: Derivation) -> Iterator[Claim]:
    falling = sympy.limit(decaying.beta, c, -1, "+")
    yield Claim("β → −∞ as c → −1", falling == -sympy.oo, f"the limit of β is {falling}")
    beta, gamma = (sympy.limit(x, c, sympy.oo) for x in (developing.beta, developing.gamma))
    yield Claim(
        "β → 1 and γ → 2 as c → ∞", (beta, gamma) == (1, 2), f"the limits are {beta} and {gamma}"
    )


def _variant_claims(experiments: Experiments) -> Iterator[Claim]:
    uniform, report = derive(models.uniform_addition()), experiments.uniform_addition
    yield Claim(
        "Adding links uniformly breaks the scaling",
        report.tail != "power law",
        f"β = {uniform.beta} and γ = {uniform.gamma}; at c = 1 the fit to k + {report.shift:g} "
        f"gives {_measured_beta(report)}",
    )
    report = experiments.product_removal
    yield Claim(
        "Removing links by the product of degrees breaks the scaling",
        report.tail != "power law" and _none_disagrees([report]),
        f"the tail is {report.tail}; {_tally([report])}",
    )


def _cluster_claims(experiments: Experiments) -> Iterator[Claim]:
    size = mean_cluster_size(models.decaying())
    peculiar = sympy.singularities(size, c, sympy.Interval(-1, 0))
    yield Claim(
        "The clusters show no peculiarity at c = −1/2",
        _BALANCE not in peculiar,
        f"their mean size is {size}, singular only at c = {', '.join(map(str, peculiar))}",
    )
    largest = max(experiments.clusters)
    measured = experiments.clusters[largest][min(REMOVAL)].clusters
    assert measured is not None
    yield Claim(
        "At high rates of removal there are no large clusters",
        bool(size.subs(c, min(REMOVAL)).is_finite) and measured.largest < largest**0.5,
        f"at c = {min(REMOVAL)} the largest holds {measured.largest:.0f} of {largest} sites",
    )


def _equal(derived: Expr, printed: Expr) -> bool:
    return derived is not None and sympy.cancel(derived - printed) == 0


def _none_disagrees(reports: Iterable[Report]) -> bool:
    return all(report.verdict != "disagrees" for report in reports)


def _tally(reports: list[Report]) -> str:
    agreeing = sum(report.verdict == "agrees" for report in reports)
    return f"{agreeing} of {len(reports)} simulations agree with the theory at their size"


def _gap(report: Report) -> float:
    return abs((report.beta.measured or 0) - (report.beta.asymptotic or 0))


def _measured_beta(report: Report) -> str:
    return f"{report.beta.measured:.4f} ± {report.beta.stderr:.4f}"
