"""The solution of the long-time rate equation, and the exponents (Eqs. 4–7).

A linear model has t ∂k/∂t = βk + b, which a shifted power of s/t solves. Any other model needs
the constants of its self-consistency equations.
"""

import sympy
from sympy import Basic, Expr

from continuum.symbolic.algebra import factored
from continuum.symbolic.derivation.degree_equations import GROWTH, survival
from continuum.symbolic.derivation.step import Step, equation, prove
from continuum.symbolic.linear import LinearRates
from continuum.symbolic.notation import DEGREE, Notation, S, T
from continuum.symbolic.rates import RateTerms
from continuum.symbolic.stationary.limit import LongTime

# A β of more operations stands as a symbol in the closed equation.
_MAX_INLINED = 20


def linear_steps(
    terms: RateTerms,
    rates: LinearRates,
    exponent: Expr,
    notation: Notation,
    valid: Basic,
    has_gamma: Basic,
) -> tuple[list[Step], Expr | None]:
    """Return the steps from the closed equation to the exponents, and γ if there is one.

    `exponent` is β: the hubs' rate of growth, or 0 if the oldest sites settle on a plateau.
    """
    beta, gamma, degree = notation("beta"), notation("gamma"), DEGREE(S, T)
    source = rates.offset - rates.flat_loss / (1 - notation("P_0"))
    shift = notation("b") if source != 0 else source
    settles = exponent != rates.beta
    slope = rates.beta if settles or sympy.count_ops(rates.beta) <= _MAX_INLINED else beta
    growth = (slope * degree + shift) / T
    power = rates.beta if exponent == 0 else beta
    solution = _solution(terms.birth_degree, power, shift)
    prove("closed equation", solution.diff(T) - (power * solution + shift) / T)
    prove("boundary condition", solution.xreplace({S: T}) - terms.birth_degree)
    isolated = ", where P0 is the share of sites without links" if rates.flat_loss != 0 else ""
    steps = [
        Step("closed equation", equation(GROWTH, growth), 4),
        *([Step(f"its constant term{isolated}", equation(shift, source))] if source != 0 else []),
        Step("solution", equation(degree, solution), proved=True),
    ]
    if settles and source != 0:
        steps.append(Step("plateau of the oldest sites", equation(DEGREE(0, T), -shift / power)))
    steps.append(Step("exponent of the mean degree", equation(beta, exponent), 5, valid))
    if has_gamma is sympy.false:
        return steps, None
    # The sites above a large degree are the survivors among the oldest. Their share, a power of
    # s/t, must equal k^(1−γ) at k ∝ (s/t)^−β.
    older = factored(1 + S * survival(terms).diff(S) / survival(terms))
    relation = equation(sympy.Mul(beta, gamma - 1, evaluate=False), older)
    value = factored(1 + older / rates.beta)
    prove("scaling relation", (relation.lhs - older).xreplace({beta: rates.beta, gamma: value}))
    return [
        *steps,
        Step("scaling relation", relation, 6, has_gamma),
        Step("exponent of the degree distribution", equation(gamma, value), 7, has_gamma, True),
    ], value


def self_consistent_steps(
    limit: LongTime, notation: Notation, valid: Basic, has_gamma: Basic
) -> list[Step]:
    """Return the self-consistency equations, their roots where known, and the exponents."""
    exponents = {
        notation("beta"): ("mean degree", limit.beta, valid),
        notation("gamma"): ("degree distribution", limit.gamma, has_gamma),
    }
    roots = {sympy.Symbol(name): value for name, value in limit.constants.items()}
    return [
        *(Step(name, relation) for name, relation in limit.equations),
        *(Step("root", equation(x, value)) for x, value in roots.items() if x not in exponents),
        # An exponent may itself be the unknown of the equations above.
        *(
            Step(f"exponent of the {what}", equation(x, value), condition=condition)
            for x, (what, value, condition) in exponents.items()
            if value is not None and not value.has(x)
        ),
    ]


def _solution(start: Expr, beta: Expr, source: Expr) -> Expr:
    """Return the solution of t ∂k/∂t = βk + source that starts at t = s."""
    if beta == 0:
        return start + source * sympy.log(T / S)
    return (start + source / beta) * (S / T) ** -beta - source / beta
