"""A distribution from which each site draws its fitness, or its number of links, at birth."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from continuum.model.expressions import parse
from continuum.support.arguments import Floats, one_of, real_array, real_number, shown
from continuum.support.errors import ModelError

KEYS = _NAME, _LISTED, _CHANCES = "distribution", "values", "probabilities"
"""The keys that tell a mapping which states a distribution."""

# For most discrete laws, SciPy sums or searches as many terms as a parameter says.
_MAX_SHAPE, _MAX_SHAPES = 10**7, dict.fromkeys(("binom", "nbinom", "randint"), 10**12)
_MAX_ATOMS = 10**4
_RAREST = 1e-15
_STEP = 0.2
_RARITIES = np.exp(np.arange(-14, 3.6, _STEP))


@dataclass(frozen=True)
class Distribution:
    """A frozen `scipy.stats` distribution that compares by its name and parameters."""

    distribution: Any = field(compare=False)
    name: str
    parameters: tuple[tuple[str, Any], ...]

    @classmethod
    def of(cls, source: Any, role: str = "fitness") -> Self:
        """Convert a SciPy distribution of either style, or a mapping as in a model file."""
        if isinstance(source, cls):
            return source
        from scipy import stats

        from continuum.model import laws

        if isinstance(source, Mapping):
            source = _from_settings(source, role)
        elif hasattr(source, "icdf") and hasattr(source, "sample") and not isinstance(source, type):
            if np.ndim(source.support()[0]) or np.isnan(source.support()).any():
                raise ModelError(f"the {role} {source} needs one possible value for each parameter")
            source = laws.old_style(source)
        families = (stats.rv_continuous, stats.rv_discrete)
        if isinstance(source, families) and not source.shapes:
            source = source()
        if not isinstance(getattr(source, "dist", None), families):
            raise ModelError(
                f"{role} must be a scipy.stats distribution with values for its parameters, such "
                f"as scipy.stats.uniform(0, 1) or scipy.stats.Normal(mu=5), not {shown(source)}"
            )
        fitness = cls(source, *_identity(source, role))
        if np.isnan(source.support()).any():
            raise ModelError(f"the {role} distribution {fitness} has impossible parameters")
        if fitness._lattice and laws.PowerTailed.suits(fitness._lattice[0]):
            return replace(fitness, distribution=laws.PowerTailed(source, fitness._lattice[0]))
        return fitness

    @cached_property
    def atoms(self) -> tuple[Floats, Floats] | None:
        """The values and their probabilities, or None if they are too many to list.

        That holds for a continuous law, and for a discrete one with a power tail or a wide range.
        """
        from continuum.model.laws import PowerTailed

        if self.name == _LISTED:
            values, chances = (np.array(column) for _, column in self.parameters)
        elif self._lattice is None or isinstance(self.distribution, PowerTailed):
            return None
        else:
            law, loc = self._lattice
            low, high = law.ppf(_RAREST), law.isf(_RAREST)
            if not high - low < _MAX_ATOMS:
                return None
            whole = np.arange(low, high + 1)
            values, chances = whole + loc, law.pmf(whole)
        return values[chances > 0], chances[chances > 0] / chances.sum()

    def nodes(self, rarest: float = _RAREST) -> tuple[Floats, Floats] | None:
        """Rising values and chances over which to average a discrete law; None if continuous.

        They are the atoms, or else the lowest ones and the trapezoid rule in ln(−ln u), where u
        is the share of the rest that is fitter, out to the fittest share `rarest` of the sites.
        """
        from continuum.model.laws import HEAD

        if self._lattice is None or self.atoms is not None:
            return self.atoms
        law, loc = self._lattice
        whole = law.support()[0] + np.arange(HEAD, dtype=float)
        head = np.nan_to_num(law.pmf(whole))
        rest = max(1 - head.sum(), 0)
        shares = rest * np.exp(-_RARITIES)
        tail = shares > max(rarest, _RAREST)
        values = np.r_[whole + loc, self.distribution.isf(shares[tail])]
        chances = np.r_[head, (shares * _RARITIES * _STEP)[tail]]
        values, places = np.unique(values[chances > 0], return_inverse=True)
        return values, np.bincount(places, chances[chances > 0] / chances.sum()).astype(float)

    def draw(self, size: int, generator: np.random.Generator) -> Floats:
        """Return the fitness of so many sites."""
        law, loc = self._lattice or (self.distribution, 0.0)
        values: Floats = law.rvs(size=size, random_state=generator) + loc
        return values

    @cached_property
    def _lattice(self) -> tuple[Any, float] | None:
        """A law of whole numbers and its shift, apart, since SciPy rounds a shifted draw."""
        family, shapes = self.distribution.dist, dict(self.parameters)
        if self.name == _LISTED or not hasattr(family, "pmf"):
            return None
        loc = shapes.pop("loc")
        # SciPy draws from binom only if its n is an int.
        whole = {name: int(x) if x.is_integer() else x for name, x in shapes.items()}
        return family(**whole) if shapes or loc else self.distribution, loc

    def settings(self) -> dict[str, Any]:
        """Return the mapping that a model file holds."""
        named = {} if self.name == _LISTED else {"distribution": self.name}
        return named | dict(self.parameters)

    def __repr__(self) -> str:
        return repr(self.settings())


def _identity(frozen: Any, role: str) -> tuple[str, tuple[tuple[str, Any], ...]]:
    """Return the name and the named parameters of a frozen distribution."""
    from continuum.model.laws import FAMILIES, shape_names

    family: Any = frozen.dist
    placement = {"loc": 0.0} if hasattr(family, "pmf") else {"loc": 0.0, "scale": 1.0}
    names = [*shape_names(family), *placement]
    given = placement | dict(zip(names, frozen.args, strict=False)) | frozen.kwds
    numbers = {name: real_number(f"{role} {name}", given[name]) for name in names}
    if hasattr(family, "xk"):
        values = tuple((family.xk + numbers["loc"]).tolist())
        return _LISTED, ((_LISTED, values), ("probabilities", tuple(family.pk.tolist())))
    for name in shape_names(family) if hasattr(family, "pmf") else ():
        real_number(f"{role} {name}", numbers[name], high=_MAX_SHAPES.get(family.name, _MAX_SHAPE))
    if isinstance(FAMILIES.get(family.name), type(frozen.dist)):
        return family.name, tuple(numbers.items())
    # Two distributions of a user's own making are equal only if they are the same object.
    own = getattr(family, "law", frozen)
    name = f"{type(getattr(family, 'law', family)).__name__} at {id(own):#x}"
    return name, tuple(numbers.items())


def spelled(word: Any, known: Collection[str]) -> Any:
    """Return the known word that differs from this one only in letter case, if any does."""
    alike = [name for name in known if name.lower() == str(word).lower()]
    return alike[0] if len(alike) == 1 else word


def _unquoted(value: Any) -> Any:
    """Return the number for one that a model file holds in quotes, such as "1/3"."""
    return float(number) if isinstance(value, str) and (number := parse(value)).is_number else value


def _from_settings(settings: Mapping[str, Any], role: str) -> Any:
    from scipy import stats

    from continuum.model.laws import FAMILIES, shape_names

    given = {spelled(key, KEYS): value for key, value in settings.items()}
    try:
        if set(given) == {_LISTED, _CHANCES}:
            values, chances = (
                real_array(key, np.vectorize(_unquoted, "O")(np.asarray(given[key], object)))
                for key in (_LISTED, _CHANCES)
            )
            if values.shape != chances.shape or np.unique(values).size < values.size:
                raise ModelError("list each value once, and give each one probability")
            if (chances < 0).any() or not np.isclose(chances.sum(), 1):
                raise ModelError("the probabilities must add up to 1, and none be negative")
            return stats.rv_discrete(values=(values, chances))
        if _NAME not in given:
            raise ModelError('give distribution = "uniform", or only values and probabilities')
        family = FAMILIES[one_of(_NAME, spelled(given.pop(_NAME), FAMILIES), FAMILIES)]
        known = [*shape_names(family), "loc", *["scale"] * hasattr(family, "pdf")]
        numbers = {
            one_of("key", spelled(key, known), known): real_number(key, _unquoted(value))
            for key, value in given.items()
        }
        if missing := [name for name in shape_names(family) if name not in numbers]:
            raise ModelError(f"{family.name} is missing a value for {', '.join(missing)}")
        return family(**numbers)
    except (TypeError, ValueError, RuntimeError) as error:
        raise ModelError(f"cannot use the {role} {shown(settings)}: {error}") from None
