"""The structure of a site's weight: w = Σ f(degrees, mean_k) g(age) h(fitness)."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import sympy
from sympy import Expr

from continuum.model.expressions import AGE, FITNESS, K_IN, K_OUT, MEAN_K, K
from continuum.support.errors import Unsupported

MAX_PRODUCTS = 16
_GROUPS = ({K, K_IN, K_OUT, MEAN_K}, {AGE}, {FITNESS})
_MAX_FACTORED_DEGREE = 6


@dataclass(frozen=True)
class Factors:
    """The three factors of a weight. Constants and `mean_k` go with the degree."""

    degree: Expr
    age: Expr
    fitness: Expr

    @property
    def expression(self) -> Expr:
        """Their product."""
        return self.degree * self.age * self.fitness


@lru_cache(maxsize=256)
def products(weight: Expr) -> tuple[Factors, ...]:
    """Write a weight as a sum of products, and as a single one wherever it factors.

    A product may be negative where the sum is not, as the second one of `k + 1 - fitness` is.

    >>> products(K / AGE + 2)
    (Factors(degree=k, age=1/age, fitness=1), Factors(degree=2, age=1, fitness=1))
    """
    try:
        return tuple(Factors(*parts) for parts in _products(weight))
    except Unsupported as error:
        raise Unsupported(f"the weight {weight} {error}") from None


def factors(weight: Expr) -> Factors:
    """Split a weight that is a single product into its factors in degree, age and fitness.

    >>> factors(K * FITNESS + FITNESS)
    Factors(degree=k + 1, age=1, fitness=fitness)
    """
    first, *others = products(weight)
    if others:
        raise Unsupported(
            f"the weight {weight} does not factor into a function of degree, "
            "one of age and one of fitness"
        )
    return first


@lru_cache(maxsize=256)
def linear_form(weight: Expr) -> tuple[Expr, Expr] | None:
    """Return (slope, offset) if the weight is slope*k + offset, and None otherwise.

    Both may hold `mean_k` and parameters. A weight with age or fitness is not linear.

    >>> linear_form(2 * K / MEAN_K + 1)
    (2/mean_k, 1)
    """
    if weight.has(AGE, FITNESS):
        return None
    slope = weight.diff(K)
    return None if slope.has(K) else (slope, weight.subs(K, 0))


def _products(weight: Expr) -> list[list[Expr]]:
    """Return the factors of each product, with the mixed sums among them multiplied out."""
    found = [[sympy.S.One] * len(_GROUPS)]
    for piece in sympy.Mul.make_args(weight):
        for factor in sympy.Mul.make_args(_separated(piece)):
            for terms in _sums(factor):
                pairs = product(found, terms)
                found = _collected([list(map(sympy.Mul, *pair)) for pair in pairs])
    return found


def _sums(factor: Expr) -> list[list[list[Expr]]]:
    """Return the sums of products that multiply to one factor of a weight."""
    groups = _groups(factor) or [0]
    if len(groups) == 1:
        return [[[factor if groups == [index] else sympy.S.One for index in range(len(_GROUPS))]]]
    base, power = factor.as_base_exp()
    if not (base.is_Add and power.is_Integer and power > 0):
        raise Unsupported(
            "is no sum of products of a function of degree, one of age and one of fitness"
        )
    return [[parts for term in base.args for parts in _products(term)]] * int(power)


def _collected(terms: list[list[Expr]]) -> list[list[Expr]]:
    """Add up the products that differ in one factor only."""
    for index in range(len(_GROUPS)):
        sums: dict[tuple[Expr, ...], Expr] = {}
        for parts in terms:
            others = (*parts[:index], *parts[index + 1 :])
            sums[others] = sums.get(others, 0) + parts[index]
        terms = [[*others[:index], total, *others[index:]] for others, total in sums.items()]
    if len(terms) > MAX_PRODUCTS:
        raise Unsupported(f"is a sum of more than {MAX_PRODUCTS} products")
    return [parts for parts in terms if 0 not in parts] or terms[:1]


def _groups(expression: Expr) -> list[int]:
    return [index for index, group in enumerate(_GROUPS) if expression.free_symbols & group]


def _separated(piece: Expr) -> Expr:
    """Rewrite one factor of a weight as a product, if it mixes kinds of variables."""
    if len(_groups(piece)) < 2:
        return piece
    if piece.is_Add:
        # SymPy would take k**0.999 for a polynomial of degree 999, so such parts are masked.
        masks = {
            part: sympy.Dummy()
            for part in piece.atoms(sympy.Pow, sympy.Function)
            if not _is_low_power(part)
        }
        unmasked = {mask: part for part, mask in masks.items()}
        piece = sympy.factor_terms(sympy.factor(piece.xreplace(masks)).xreplace(unmasked))
    return sympy.expand_power_exp(sympy.expand_power_base(piece, force=True))


def _is_low_power(part: Expr) -> bool:
    if not (part.is_Pow and part.base.is_Symbol and part.exp.is_Integer):
        return False
    return bool(abs(part.exp) <= _MAX_FACTORED_DEGREE)
