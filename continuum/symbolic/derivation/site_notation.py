"""A rate as the paper writes it: k(s,t) for a field, t − s for the age, ∫du for a total."""

from dataclasses import dataclass

import sympy
from sympy import Derivative, Expr, Function, Integral, Symbol

from continuum.model import AGE, FITNESS, MEAN_K, K, S, T, Total
from continuum.symbolic.algebra import factored
from continuum.symbolic.derivation.ordering import InOrder
from continuum.symbolic.derivation.prose import say
from continuum.symbolic.derivation.step import Script
from continuum.symbolic.stationary.closed_forms import hyperu

_DEGREES = {"k": "degree", "k_in": "in-degree", "k_out": "out-degree"}


@dataclass
class SiteNotation:
    """Writes the rates of some fields, and tells a script what their symbols mean."""

    script: Script
    fields: tuple[Symbol, ...]
    deaths: Expr

    def __post_init__(self) -> None:
        self.survival = Function(self.script.notation("D").name)
        self.fitness = Function(self.script.notation("eta", "phi").name)
        self.script.define(
            {
                T: "One site is born in each step, and s is the time of its birth.",
                **{self(x).func: self._meaning(x) for x in (*self.fields, K) if self(x) != x},
                sympy.KroneckerDelta: "The function δ is Kronecker's.",
                sympy.hyper: "The function F is hypergeometric.",
                hyperu: "The function U is Tricomi's.",
                sympy.LambertW: "The function W is Lambert's.",
                self.fitness: say("Site s has the fitness {}.", self.fitness(S)),
                self.survival: say(
                    "Site s still lives at time t with the chance {}.", self.survival(S, T)
                ),
                MEAN_K: say("The mean degree of the living sites is {}.", MEAN_K),
                FITNESS: say("The fitness of a site is {}.", FITNESS),
            }
        )

    def __call__(self, rate: Expr, site: Expr = S, depth: int = 0) -> Expr:
        if isinstance(rate, InOrder):
            return InOrder.of([self(term) for term in rate.args])
        other = self.other_site(depth)
        totals = {x: self.total(x.args[0], other, depth + 1) for x in rate.atoms(Total)}
        degrees = {K} if any(x.name in _DEGREES for x in self.fields) else set()
        fields = {x: Function(x.name)(site, T) for x in {*self.fields, *degrees}}
        return rate.xreplace(
            totals | fields | {AGE: T - site, FITNESS: self.fitness(site), S: site}
        )

    def other_site(self, depth: int = 0) -> Symbol:
        """Return the variable of an integral over the sites, within so many others."""
        return self.script.notation(*("uv", "wz")[depth] if depth < 2 else [f"u{depth}"])

    def total(self, summand: Expr, site: Symbol = S, depth: int = 0) -> Expr:
        """Return the integral of a summand over the living sites."""
        if summand == 1 and not self.deaths.has(T):
            return factored(1 - self.deaths) * T
        alive = self.survival(site, T) if self.deaths != 0 else 1
        return Integral(self(summand, site, depth) * alive, (site, 0, T))

    def change(self, field: Symbol) -> Expr:
        """Return the left side of a field's rate equation."""
        return Derivative(self(field), T)

    def _meaning(self, field: Symbol) -> str:
        if field not in self.fields:
            return say("The sum of the two degrees is {}.", self(field))
        if field.name not in _DEGREES:
            return say("Site s holds the field {} at time t.", self(field))
        return say("The mean {} of site s at time t is {}.", _DEGREES[field.name], self(field))


def at_birth(value: Expr) -> Expr:
    """Return what is written for site s as it holds for the newborn site t."""
    return sympy.S(value).xreplace({S: T})
