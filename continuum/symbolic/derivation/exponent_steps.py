"""The steps from a solution to its exponents (Eqs. 5–7)."""

import math
from dataclasses import dataclass

import sympy
from sympy import Basic, Expr, Symbol

from continuum.model import K, S, T
from continuum.symbolic.algebra import factored
from continuum.symbolic.derivation.printing import as_text
from continuum.symbolic.derivation.prose import say
from continuum.symbolic.derivation.site_notation import SiteNotation
from continuum.symbolic.derivation.step import Script, Step, prove
from continuum.symbolic.notation import PMF, Notation
from continuum.symbolic.solving.exponents import Exponents

BETA, GAMMA = "exponent of the mean degree", "exponent of the degree distribution"


@dataclass(frozen=True)
class ExponentNames:
    """The symbols of the exponents of one field."""

    beta: Symbol
    beta_t: Symbol
    gamma: Symbol

    @classmethod
    def of(cls, field: str, notation: Notation) -> "ExponentNames":
        index = {"k_in": "_in", "k_out": "_out"}.get(field, "")
        return cls(
            notation(f"beta{index}", "beta_k"),
            notation("beta_t"),
            notation(f"gamma{index}", "gamma_k"),
        )

    def define(self, script: Script, field: Expr, stationary: bool) -> None:
        """Tell a script what the exponents mean."""
        law = (S / T) ** -self.beta if stationary else S**-self.beta * T**self.beta_t
        oldest = say("For the oldest sites, let {} be in proportion to {}.", field, law)
        tail = say("Let the distribution {} fall as {}.", PMF(K), K**-self.gamma)
        script.define({self.beta: oldest, self.beta_t: oldest, self.gamma: tail})


def beta_steps(
    found: Exponents, source: Step, names: ExponentNames, valid: Basic, written: SiteNotation
) -> None:
    """Write the exponents that the leading term of a solution has."""
    script = written.script
    if found.crossover is not None:
        meeting = script.notation("s_c")
        reason = say("The dependence of {} on s passes from one power to another near", source)
        script.define({meeting: say("Let {} mark a crossover.", meeting)})
        script.add("crossover", meeting, found.crossover.s, reason)
        reason = say("For sites born long before {}, {} gives", meeting, source)
    elif found.by_fitness is not None:
        reason = say(
            "In {} a site has the exponent {}, and the largest is", source, found.by_fitness
        )
    elif found.beta == 0 and found.beta_t == 0:
        how = "grow only as a logarithm" if found.logs != 0 else "settle on a plateau"
        reason = say(
            "By {} the oldest sites {}, so",
            source,
            how if not found.logs.is_negative else "fade as a logarithm",
        )
    else:
        reason = say("The leading term of {} gives", source)
    script.add(BETA, names.beta, found.beta, reason, 5, condition=valid)
    if not found.stationary:
        script.add(
            "exponent in time", names.beta_t, found.beta_t, "At a fixed s, the same term gives"
        )


def gamma_steps(
    found: Exponents, gamma: Expr, names: ExponentNames, holds: Basic, script: Script
) -> None:
    """Write the relation between the exponents, and γ."""
    hubs = found.gamma(found.beta)
    if hubs is not None and holds != sympy.false:
        assert found.renewal is not None
        share = (S / T) ** found.renewal
        reason = say(
            "For {} the degree falls with s. So{} the sites with more than k links are those born "
            "before some s, and make up the share {} of the living ones. That share falls as {}, "
            "and it is also the integral of {}, which falls as {}. Equal powers give",
            names.beta > 0,
            "" if found.stationary else ", at one time t,",
            share,
            K ** (-found.renewal / names.beta),
            PMF(K),
            K ** (1 - names.gamma),
        )
        left = sympy.Mul(names.beta, names.gamma - 1, evaluate=False)
        relation = script.add("scaling relation", left, found.renewal, reason, 6)
        if hubs == gamma:
            if not gamma.has(sympy.Float):
                prove("scaling relation", found.beta * (gamma - 1) - found.renewal)
            reason = say("Put {} into {}:", names.beta, relation)
            script.add(
                GAMMA, names.gamma, whole_part_first(gamma), reason, 7, condition=holds, proved=True
            )
    if hubs != gamma:
        reason = (
            "What the sites are born with has a heavy tail of its own. The heavier tail decides:"
        )
        script.add(GAMMA, names.gamma, gamma, reason, condition=holds)
    if (later := found.crossover) is not None:
        beta, gamma = script.notation("beta_late"), script.notation("gamma_late")
        script.define(
            {beta: say("Let {} and {} be the exponents beyond the crossover.", beta, gamma)}
        )
        script.add(
            "exponent of the later sites", beta, later.beta, "For those sites the solution gives"
        )
        if later.gamma is not None:
            reason = "They make up the smaller degrees, for which the same relation gives"
            script.add(
                "exponent of the smaller degrees", gamma, whole_part_first(later.gamma), reason
            )


def measured_steps(
    found: Exponents, error: float, source: str, names: ExponentNames, script: Script
) -> None:
    """Write the exponents that an integration has measured."""
    reason = say(
        "Integrate {} numerically, and take the slope of the oldest sites against s as t grows to "
        "{}. It converges to within {}, at",
        source,
        sympy.Float(1e30),
        sympy.Float(10.0 ** math.ceil(math.log10(error))),
    )
    script.add(BETA, names.beta, found.beta, reason)
    if not found.stationary:
        script.add(
            "exponent in time", names.beta_t, found.beta_t, "The slope against t converges to"
        )


def whole_part_first(value: Expr) -> Expr:
    """Return an exponent as a whole number and the rest, if that is shorter: 2 + 1/(1+2c)."""
    if value.is_number or not value.is_rational_function():
        return value
    forms = [value, *(whole + factored(value - whole) for whole in (3, 2, 1))]
    counts = {form: form.count(Symbol) for form in forms}
    fewest = [form for form, count in counts.items() if count == min(counts.values())]
    return min(fewest, key=lambda form: len(as_text(form))) if len(fewest) > 1 else fewest[0]
