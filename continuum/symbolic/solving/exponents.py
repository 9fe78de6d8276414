"""The exponents of a solution k(s,t), read from its leading term for the oldest sites.

For 1 ≪ s ≪ t, k ∝ s^−β t^β_t. The sites above a degree k are those born before some s, and make up
a share (s/t)^ν of the living ones, so γ = 1 + ν/β. P(k) is stationary only if β_t = β.
"""

from dataclasses import dataclass, replace

import sympy
from sympy import Expr

from continuum.model import FITNESS, Distribution, S, T
from continuum.symbolic.algebra import factored
from continuum.symbolic.solving.powers import NoClosedForm, neat, powers_of, product_of, simple
from continuum.symbolic.solving.signs import Signs
from continuum.symbolic.solving.sum_rules import Totals
from continuum.symbolic.stationary.fittest import peaks, spread

_RATIO = sympy.Dummy("x")


@dataclass(frozen=True)
class Crossover:
    """Where the power law of the oldest sites gives way to that of the younger ones.

    Attributes
    ----------
    s : SymPy expression
        The time of birth at which the two meet.
    beta, gamma : SymPy expression
        The exponents of the sites born much later. `gamma` is None without a power law.
    """

    s: Expr
    beta: Expr
    gamma: Expr | None


@dataclass(frozen=True)
class Exponents:
    """What the leading term tells.

    Attributes
    ----------
    logs : expression
        The power of ln t in the leading term.
    slow : bool
        Whether a logarithm of s or t multiplies the power law.
    renewal : expression or None
        ν, if the share of the older sites is a power of s/t.
    by_fitness : expression or None
        β at each fitness, if it depends on that. `beta` is then the largest, at `fittest`.
    of_fitness : expression or None
        The γ that a heavy tail of the fitness lends to the degrees.
    """

    beta: Expr
    beta_t: Expr
    logs: Expr
    slow: bool
    stationary: bool
    renewal: Expr | None
    crossover: Crossover | None = None
    by_fitness: Expr | None = None
    fittest: Expr | None = None
    of_fitness: Expr | None = None

    def gamma(self, beta: Expr) -> Expr | None:
        """Return the γ of sites with the exponent β, for β > 0."""
        if self.renewal is None or beta == 0:
            return None
        return neat(1 + self.renewal / beta)


def exponents_of(value: Expr, totals: Totals, first: Expr | None) -> Exponents:
    """Return the exponents of a solution that holds from the site `first` on, or only late."""
    signs, law = totals.signs, totals.equation.fitness
    if value == 0:
        raise NoClosedForm("the sites born after the start stay at 0")
    if first is not None:
        require_regular(value, signs, first)
    late = signs.leading(value.xreplace({T: _RATIO * S}), _RATIO)
    if late.power.is_infinite:
        raise NoClosedForm("it changes faster than any power of t")
    old = signs.leading(late.coefficient, S)
    if old.power.is_infinite:
        raise NoClosedForm("it changes faster than any power of s")
    signs.require(old.coefficient, "it turns negative at long times")
    bulk = _aside(signs).leading(value.xreplace({T: 2 * S}), S)
    removal = signs.leading(totals.hazard * T, T)
    renewal = {-1: sympy.S.One, 0: simple(1 + removal.coefficient), 1: None}
    found = Exponents(
        beta=simple(late.power - old.power),
        beta_t=late.power,
        logs=late.logs,
        slow=(late.logs, old.logs) != (0, 0),
        stationary=old.power == 0 and (bulk.power, bulk.logs) == (0, 0),
        renewal=renewal[signs.sign(removal.power)],
    )
    if law is not None and value.has(FITNESS):
        return _of_the_fittest(found, old.coefficient, law)
    steady = found.stationary and (
        found.renewal is None or signs.likely(found.beta - found.renewal) != 1
    )
    return (
        found if steady or first is None else _with_crossover(found, late.coefficient, signs, first)
    )


def _aside(signs: Signs) -> Signs:
    return Signs((*signs.given, *signs.assumed))


def require_regular(value: Expr, signs: Signs, first: Expr) -> None:
    """Assume that no sum under a root or in a denominator passes through zero."""
    inner = {x.base for x in value.atoms(sympy.Pow)} | {x.args[0] for x in value.atoms(sympy.log)}
    for base in sorted((x for x in inner if x.is_Add and x.has(S, T)), key=sympy.default_sort_key):
        early = simple(base.xreplace({T: first, S: first}))
        late = signs.leading(base.xreplace({T: _RATIO * S}), _RATIO).coefficient
        late = signs.leading(late, S).coefficient
        if early != 0 and early.is_finite:
            signs.require(
                late * signs.sign(early), "it blows up, or reaches zero, at a finite time"
            )


def _with_crossover(found: Exponents, amplitude: Expr, signs: Signs, first: Expr) -> Exponents:
    """Put first the power law of the sites that were born while the growth was still steady."""
    trial = _aside(signs)
    try:
        early = trial.leading(amplitude.xreplace({S: 1 / _RATIO}), _RATIO)
        late = trial.leading(amplitude, S)
        gap, beta = simple(late.power + early.power), simple(found.beta_t + early.power)
        if gap == 0 or gap.is_infinite or found.renewal is None or early.logs != 0 or found.slow:
            return found
        # Such a regime is a scaling network of its own, with a finite mean degree.
        trial.require(early.coefficient, "")
        trial.require(beta, "")
        trial.require(found.renewal - beta, "")
        ratio = powers_of(early.coefficient / late.coefficient)
        meeting = product_of({base: simple(power / gap) for base, power in ratio.items()})
    except NoClosedForm:
        return found
    if trial.known(meeting - first) == -1:
        return found
    signs.assumed += [*trial.assumed, factored(meeting - first) >= 0]
    later = found.gamma(found.beta) if signs.likely(found.beta) == 1 else None
    crossover = Crossover(meeting, found.beta, later)
    return replace(found, beta=beta, stationary=False, crossover=crossover)


def _of_the_fittest(found: Exponents, amplitude: Expr, law: Distribution) -> Exponents:
    if not found.beta.has(FITNESS):
        heavy = spread(amplitude, law).power
        known = heavy.is_number and heavy > 0
        return replace(found, of_fitness=1 + 1 / heavy if known else None)
    unbounded = spread(found.beta, law).bounded == sympy.false
    tops = None if unbounded else peaks(found.beta, law)
    if not tops:
        raise NoClosedForm("its exponent depends on the fitness, and no largest one was found")
    beta = neat(sympy.Max(*tops.values()))
    return replace(
        found,
        beta=beta,
        beta_t=simple(found.beta_t - found.beta) + beta,
        slow=found.slow or law.atoms is None,
        by_fitness=found.beta,
        fittest=next(iter(tops)) if len(tops) == 1 else None,
    )
