"""Closed forms of P(k), chosen by the family of the rates.

Without losses, P(k) = ν ∏ g(j) / ∏ (ν + g(j)) from the degree of birth on. With the gain a·k + b
and the loss d·k, a site born with m links has the Green's function

    P(k) = U(m) V(k) ∏_{j=m}^{k−1} g(j)   for k ≥ m,     U(k) V(m) ∏_{j=k+1}^{m} l(j)   for k < m,

where U is a Meixner polynomial and V(n) = (ν/n!) ∫ e^−ντ E^n (1 + aE)^(−n−b/a) dτ, with
E = (e^βτ − 1)/β. V is a hypergeometric function, whose kind changes with the sign of β = a − d.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import sympy
from sympy import Expr, Piecewise, Product, S, exp, hyper

from continuum.model import K, linear_form
from continuum.symbolic.algebra import factored
from continuum.symbolic.flows import Birth
from continuum.symbolic.notation import Notation
from continuum.symbolic.stationary.births import birth_chance, birth_support
from continuum.symbolic.stationary.joint import JointRates
from continuum.symbolic.stationary.site import SiteRates

# Sums and products of more terms stay unexpanded.
_MAX_EXPANDED = 8


class hyperu(sympy.Function):  # type: ignore[misc]
    """Tricomi's function U(a, b, z). SymPy lacks it, and evaluates it by this name in mpmath."""

    nargs = 3

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        arguments = ", ".join(map(printer.doprint, self.args))
        return rf"U{f'^{{{exp}}}' if exp else ''}\left({arguments}\right)"


class gamma(sympy.gamma):  # type: ignore[misc]
    """Γ of a large argument, which SymPy's own would write out as a factorial."""

    @classmethod
    def eval(cls, argument: Expr) -> None:
        return None


@dataclass(frozen=True)
class Linear:
    """The gain slope·k + offset, the loss loss·k, and the renewal ν of the sites."""

    slope: Expr
    offset: Expr
    loss: Expr
    renewal: Expr

    @classmethod
    def of(cls, rates: SiteRates) -> Self | None:
        """Return the coefficients, or None for rates that are not of this family."""
        forms = [linear_form(gain.whole) for gain in rates.gains]
        if None in forms or rates.flat_loss != 0 or rates.by_link or rates.mean_only:
            return None
        if rates.stuck:
            return cls(S.Zero, S.Zero, S.Zero, rates.renewal)
        gain = sympy.Add(*(gain.weight / gain.constant for gain in rates.gains))
        return cls(factored(gain.diff(K)), factored(gain.subs(K, 0)), rates.loss, rates.renewal)

    @property
    def beta(self) -> Expr:
        return factored(self.slope - self.loss)

    def keeps(self, m: Expr) -> bool:
        """Return whether a site with m links neither gains nor loses any."""
        return bool(self.loss * m == self.slope * m + self.offset == 0)

    def mean(self, m: Expr) -> Expr:
        """Return the mean degree of the sites born with m links."""
        return m if self.keeps(m) else (self.renewal * m + self.offset) / (self.renewal - self.beta)

    def gains(self, first: Expr, last: Expr) -> Expr:
        """Return the product of g(j) for j from `first` up to, but not including, `last`."""
        if self.slope == 0:
            return self.offset ** (last - first) if self.offset != 0 else _only(first).subs(K, last)
        return self.slope ** (last - first) * _rising(first + self._shift, last - first)

    def polynomial(self, n: Expr) -> Expr:
        """Return U(n), the solution of the backward equation that is regular at degree 0."""
        i, j = sympy.symbols("i j", cls=sympy.Dummy)
        total = sympy.Sum(
            sympy.binomial(n, i)
            * Product(self.renewal - j * self.beta, (j, 0, i - 1))
            * Product(self.slope * j + self.offset, (j, i, n - 1)),
            (i, 0, n),
        )
        if not (n.is_Integer and n <= _MAX_EXPANDED):
            return total
        terms = [total.function.xreplace({i: S(index)}).doit() for index in range(n + 1)]
        return factored(sympy.Add(*terms))

    def decaying(self, n: Expr) -> Expr:
        """Return V(n), the solution of the forward equation that vanishes at large degrees."""
        a, b, d, nu, beta = self.slope, self.offset, self.loss, self.renewal, self.beta
        if a == 0:
            sigma = factored(nu / d)
            kummer = exp(-b / d) * hyper([sigma], [n + 1 + sigma], b / d) if b != 0 else 1
            return nu * _power(d, -n - 1) * _gamma(sigma) / _gamma(n + 1 + sigma) * kummer
        r = self._shift

        def gauss(larger: Expr, smaller: Expr, first: Expr) -> Expr:
            z = factored(smaller / larger)
            series = hyper([n + r, first], [n + 1 + first], z) / _gamma(n + 1 + first)
            return (
                nu
                * _power(larger, -n - 1)
                * _power(factored(1 - z), r - 1)
                * _gamma(first)
                * series
            )

        branches = []
        if (beta > 0) != S.false:
            branches.append((gauss(a, d, factored(r + nu / beta)), beta > 0))
        if (beta < 0) != S.false:
            branches.append((gauss(d, a, factored(-nu / beta)), beta < 0))
        if beta == 0 or not beta.is_number:
            tricomi = hyperu(n + r, r, factored(nu / a))
            branches.append((_power(a, -n) * _power(nu / a, r) * tricomi, S.true))
        return Piecewise(*branches)

    def pmf(self, m: Expr) -> Expr:
        """Return P(k) of the sites born with m links; without losses, for k ≥ m."""
        if self.keeps(m):
            return _only(m)
        if self.loss != 0:
            return self._with_losses(m)
        if self.slope == 0:
            ratio = factored(self.offset / (self.renewal + self.offset))
            return factored(1 - ratio) * ratio ** (K - m)
        r, sigma = self._shift, factored(self.renewal / self.slope)
        return sigma * _rising(m + r, sigma) / _rising(K + r, sigma + 1)

    @property
    def _shift(self) -> Expr:
        return factored(self.offset / self.slope)

    def _with_losses(self, m: Expr) -> Expr:
        def below(k: Expr) -> Expr:
            falls = self.loss ** (m - k) * _gamma(m + 1) / _gamma(k + 1)
            return self.polynomial(k) * falls * self.decaying(m)

        above = sympy.powsimp(self.polynomial(m) * self.gains(m, K) * self.decaying(K))
        if m.is_Integer and m <= _MAX_EXPANDED:
            return Piecewise(*((below(S(k)), sympy.Eq(K, k)) for k in range(m)), (above, True))
        return Piecewise((below(K), m > K), (above, True))


def linear_births(rates: SiteRates | JointRates) -> list[tuple[Birth, Linear]] | None:
    """Return each kind of birth with the rates of its sites, or None unless all are linear."""
    found = []
    for kind in (rates.classes() if isinstance(rates, JointRates) else [rates]) or ():
        if (linear := Linear.of(kind)) is None or not _has_formulas(kind):
            return None
        found += [(birth, linear) for birth in kind.births]
    return found or None


def closed_form(rates: SiteRates | JointRates) -> Expr | None:
    """Return P(k) in the constants of the rates, or None where no closed form is known.

    >>> from continuum import models
    >>> from continuum.symbolic.stationary.site import site_rates
    >>> closed_form(site_rates(models.barabasi_albert(m="m")))
    2*m*(m + 1)/(k*(k + 1)*(k + 2))
    """
    if (births := linear_births(rates)) is None:
        return None if isinstance(rates, JointRates) or rates.has_fitness else product_form(rates)
    index = Notation(rates.model.parameters)("n")
    return _mixture([(birth, x.pmf, x.loss == 0) for birth, x in births], index)


def product_form(rates: SiteRates) -> Expr | None:
    """Return P(k) at one fitness as a product, or None if the sites age or lose links."""
    if rates.loses or rates.ages or rates.mean_only or not _has_formulas(rates):
        return None
    j = rates.symbol("j")
    gain = sympy.Add(*(gain.weight / gain.constant for gain in rates.gains)).subs(K, j)

    def pmf(m: Expr) -> Expr:
        return Product(1 / (1 + 1 / gain), (j, m, K - 1)) / (1 + gain.subs(j, K))

    return _mixture([(birth, pmf, True) for birth in rates.births], rates.symbol("n"))


def _has_formulas(rates: SiteRates) -> bool:
    return all(birth_chance(birth, K) is not None for birth in rates.births)


def _mixture(laws: list[tuple[Birth, Callable[[Expr], Expr], bool]], index: Expr) -> Expr:
    """Return the mean of a law over the degree of birth. A flag says if it holds from there on."""
    terms = []
    for birth, law, from_birth in laws:
        if birth.law:
            low, high = birth_support(birth)
            # The formula in m does not cover sites that keep the degree of their birth.
            idle = law(low) == _only(low)
            limits = index, low + int(idle), sympy.Min(high, K) if from_birth else high
            term = sympy.Sum(birth_chance(birth, index) * law(index), limits)
            if idle or (from_birth and len(laws) > 1):
                term = Piecewise((term, limits[1] <= K if from_birth else True), (0, True))
            term += birth_chance(birth, low) * _only(low) if idle else 0
        else:
            term = law(birth.degree)
            if from_birth and any(x.law or x.degree != birth.degree for x, *_ in laws):
                term = Piecewise((term, birth.degree <= K), (0, True))
        terms.append(term)
    if len(set(terms)) == 1:
        return terms[0]
    return sympy.Add(*(birth.share * term for (birth, *_), term in zip(laws, terms, strict=True)))


def _rising(start: Expr, count: Expr) -> Expr:
    if count.is_Integer and count <= _MAX_EXPANDED:
        return sympy.rf(start, count)
    return _gamma(start + count) / _gamma(start)


def _gamma(value: Expr) -> Expr:
    return gamma(value) if value.as_coeff_Add()[0] > 20 else sympy.gamma(value)


def _power(base: Expr, exponent: Expr) -> Expr:
    """Return a power. SymPy would write out a long one, but leaves its binomial series alone."""
    long = base.is_number and exponent.is_Rational and max(abs(exponent.p), exponent.q) > 100
    return hyper([-exponent], [], 1 - base) if long else base**exponent


def _only(m: Expr) -> Expr:
    return Piecewise((1, sympy.Eq(K, m)), (0, True))
