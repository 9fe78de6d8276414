"""One product of a weight in the infinite network, and what it does to the hubs."""

from dataclasses import dataclass
from functools import cached_property

import sympy
from sympy import Basic, Expr, S

from continuum.model import AGE, Factors, K, products
from continuum.symbolic.flows import Channel, Flow
from continuum.symbolic.growth import PROPORTIONAL, Growth, growth
from continuum.symbolic.parameters.ranges import as_ranges
from continuum.symbolic.stationary.fittest import Spread


@dataclass(frozen=True)
class Gain:
    """One product of a weight.

    Attributes
    ----------
    parts : Factors
        Its factors in the degree, the age and the fitness.
    whole : expression
        The weight of which it is a term.
    fed : condition
        When the rules give that weight any link ends.
    lasts : condition
        When this product keeps a share of them in the long run.
    rate : expression
        Their number per living site.
    mean : expression or None
        The mean of the whole weight, if the sum rule gives it.
    """

    parts: Factors
    whole: Expr
    fed: Basic
    lasts: Basic
    rate: Expr
    mean: Expr | None
    spread: Spread
    flows: tuple[Flow, ...]
    constant: Expr = S.One

    @property
    def weight(self) -> Expr:
        return self.parts.expression

    @cached_property
    def acts(self) -> Basic:
        """When the weight has ends to share out."""
        return self.fed & self.lasts

    @property
    def only_births(self) -> bool:
        return all(flow.channel is Channel.BIRTH for flow in self.flows)

    @property
    def known(self) -> bool:
        """Whether the sum rule gives the constant."""
        return self.mean is not None

    @property
    def fills(self) -> bool:
        """Whether the whole weight falls to zero at some degree, and stays there."""
        return all(growth(x.degree, K).coefficient == 0 for x in products(self.whole))

    @property
    def growth(self) -> Growth:
        """The leading term of the weight in the degree."""
        return growth(self.parts.degree, K)

    @property
    def alpha(self) -> Expr:
        """The power of the age with which the weight fades."""
        return -growth(self.parts.age, AGE).power

    @property
    def acts_on_old_sites(self) -> Basic:
        """Whether the ends go to sites of an age that grows in proportion to t."""
        return self.alpha < 1

    @property
    def age_factor_summable(self) -> bool:
        """Whether the age factor has a finite sum, so that the ends go to sites of finite age."""
        fading = growth(self.parts.age, AGE)
        return S.true in (self.alpha > 1, sympy.And(sympy.Eq(self.alpha, 1), fading.logs < -1))

    @cached_property
    def linear(self) -> Basic:
        """Whether an old hub's weight is in proportion to its degree."""
        proportional = self.growth.matches(PROPORTIONAL)
        old = (
            self.acts_on_old_sites
            if self.lasts == S.true
            else as_ranges(self.lasts & self.acts_on_old_sites)
        )
        return sympy.And(proportional, old, self.spread.bounded)

    @cached_property
    def slope(self) -> Expr:
        """The weight per link of an old hub, apart from its fitness."""
        return sympy.Piecewise((self.growth.coefficient, self.linear), (0, True))

    @cached_property
    def runaway(self) -> Basic:
        """Whether a vanishing share of the sites ends up with all of this weight."""
        power = self.growth.power
        if power == S.Infinity or self.alpha == S.NegativeInfinity:
            return S.true
        logs = self.growth.logs
        marginal = (logs > 0) | (~self.spread.bounded & (logs >= 0))
        rare = (self.spread.lognormal > 0) | (self.spread.logs + logs > 0)
        marginal |= sympy.Eq(power, 1) & rare
        reach = power + sympy.Max(self.spread.power, 0)
        steep = sympy.Or(reach > 1, sympy.And(sympy.Eq(reach, 1), marginal))
        return sympy.Or(
            sympy.And(steep, self.acts_on_old_sites), sympy.And(power > 1, power > self.alpha)
        )
