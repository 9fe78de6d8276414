"""SciPy's distributions in the one form that the engine and the theory read: frozen, old style."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from continuum.support.arguments import Floats

FAMILIES: dict[str, Any] = {
    name: family
    for name, family in vars(stats).items()
    if isinstance(family, stats.rv_continuous | stats.rv_discrete)
}
HEAD = 32
"""The lowest values of a discrete law that stay single where the rest count as continuous."""

_SUMMED, _FARTHEST = 10**4, 1e9


def shape_names(family: Any) -> list[str]:
    """Return the names of a family's parameters, other than loc and scale."""
    return str(family.shapes or "").replace(",", " ").split()


def old_style(law: Any) -> Any:
    """Return a new-style distribution as a frozen one: of a named family if it belongs to one."""
    low, high = law.support()
    discrete = any(base.__name__ == "DiscreteDistribution" for base in type(law).__mro__)
    with warnings.catch_warnings(action="ignore"):
        points = max(low, -4) + np.arange(9) if discrete else law.icdf(np.linspace(0.1, 0.9, 9))
        density = "pmf" if discrete else "pdf"
        heights = getattr(law, density)(points)
        for frozen in _namesakes(law, discrete):
            alike = np.allclose(frozen.support(), (low, high), rtol=1e-12, atol=0)
            if (
                alike
                and heights.any()
                and np.allclose(getattr(frozen, density)(points), heights, 1e-10, 0)
            ):
                return frozen
    return (_Discrete if discrete else _Continuous)(a=low, b=high, name=type(law).__name__)._of(law)


def _namesakes(law: Any, discrete: bool) -> Iterator[Any]:
    """Yield the members of the named families whose parameters the law has too."""
    known = {}
    for name in {"loc", "scale", "sigma"}.union(*map(shape_names, FAMILIES.values())):
        with suppress(AttributeError, KeyError):
            known[name] = float(getattr(law, name))
    loc, scale = known.get("loc", 0), known.get("scale", 1)
    if not discrete:
        low, high = law.support()
        yield stats.norm(loc + scale * known.get("mu", 0), abs(scale) * known.get("sigma", 1))
        yield stats.uniform(low, high - low)
    placement = {} if discrete else {"loc": loc, "scale": scale}
    title = repr(law).lower()
    for name in sorted(FAMILIES, key=lambda name: name not in title):
        family, shapes = FAMILIES[name], shape_names(FAMILIES[name])
        if hasattr(family, "pmf") == discrete and known.keys() >= set(shapes):
            yield family(*map(known.get, shapes), **placement)


class _Wrapped:
    """The methods by which an old-style family defers to a new-style distribution."""

    law: Any

    def _of(self: Any, law: Any) -> Any:
        frozen = self()
        frozen.dist.law = law  # freezing makes a copy of the family
        return frozen

    def _cdf(self, x: Floats) -> Any:
        return self.law.cdf(x)

    def _sf(self, x: Floats) -> Any:
        return self.law.ccdf(x)

    def _ppf(self, share: Floats) -> Any:
        return self.law.icdf(share)

    def _isf(self, share: Floats) -> Any:
        return self.law.iccdf(share)

    def _rvs(self, size: Any = None, random_state: Any = None) -> Any:
        return self.law.sample(size, rng=random_state)


class _Continuous(_Wrapped, stats.rv_continuous):  # type: ignore[misc]
    def _pdf(self, x: Any, *shapes: Any) -> Any:
        return self.law.pdf(x)


class _Discrete(_Wrapped, stats.rv_discrete):  # type: ignore[misc]
    def _pmf(self, x: Floats) -> Any:
        return self.law.pmf(x)


class PowerTailed:
    """A frozen discrete law whose tail is a power, such as zipf, with quantiles that are quick.

    SciPy finds a quantile by summing every chance below it. Here the first 10⁴ are summed, and the
    rest integrated as powers between points of a geometric grid. Past the `HEAD` lowest values the
    quantiles are smooth, as if each value k filled the range from k − ½ to k + ½.
    """

    def __init__(self, frozen: Any, unshifted: Any) -> None:
        self._frozen, self._low = frozen, frozen.support()[0]
        low = unshifted.support()[0]
        # x is the place of a value in the support, from 1.
        far = np.round(np.geomspace(_SUMMED + 1, _FARTHEST, 400))
        heights = unshifted.pmf(far + low - 1)
        powers = -np.diff(np.log(heights)) / np.diff(np.log(far))
        self._power = powers[-40:].mean() - 1
        pieces = -np.diff(heights * far) / (powers - 1)
        beyond = np.cumsum([heights[-1] * far[-1] / self._power, *pieces[::-1]])[::-1]
        near = unshifted.pmf(low + np.arange(_SUMMED, 0, -1.0))
        summed = (beyond[0] - heights[0] / 2 + np.cumsum(near))[::-1]
        self._places = np.log(np.r_[np.arange(_SUMMED) + 1.5, far])
        self._rarities = -np.log(np.r_[summed, beyond])  # of the sites above each place

    @staticmethod
    def suits(unshifted: Any) -> bool:
        """Whether chances remain far out, and the family has no quantiles of its own."""
        low, high = unshifted.support()
        summing = type(unshifted.dist)._ppf is stats.rv_discrete._ppf
        return bool(
            summing and low > -np.inf and high == np.inf and unshifted.pmf(low + _FARTHEST) > 0
        )

    def isf(self, share: ArrayLike) -> Any:
        """Return the value that this share of the sites exceeds."""
        with np.errstate(divide="ignore", over="ignore"):
            rarity = -np.log(share)
            past = np.maximum(rarity - self._rarities[-1], 0) / self._power
            smooth = np.exp(np.interp(rarity, self._rarities, self._places) + past) - 1
        step = np.searchsorted(self._rarities, rarity)
        return (self._low + np.where(step < HEAD, step, smooth))[()]

    def ppf(self, share: ArrayLike) -> Any:
        """Return the value that this share of the sites stays within."""
        return self.isf(1 - np.asarray(share))

    def median(self) -> Any:
        return self.isf(0.5)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # pickle asks before there is a law
            raise AttributeError(name)
        return getattr(self._frozen, name)
