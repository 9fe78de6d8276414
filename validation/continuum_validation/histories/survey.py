"""All that a history shows without a model, as the command `measure` prints it."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

from continuum.support.errors import ModelError
from continuum.support.results import Result, Table
from continuum_validation.histories.kernel import RULES, Kernel
from continuum_validation.histories.rates import EventRates
from continuum_validation.histories.record import History

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Survey(Result):
    """The counts, the rates, and the kernel of each kind of event that the history has."""

    history: History
    rates: EventRates
    kernels: Mapping[str, Kernel]

    @classmethod
    def of(cls, history: History) -> "Survey":
        kernels, errors = {}, []
        for rule, end in product(RULES, ("target", "source") if history.directed else (None,)):
            try:
                kernels[f"{rule} {end or ''}".strip()] = history.kernel(rule, end=end)
            except ModelError as error:
                errors.append(error)
        if not kernels:
            raise errors[0]
        return cls(history, history.rates(), kernels)

    def _sections(self) -> list[str | Table]:
        parts = self.history, self.rates, *self.kernels.values()
        return [section for part in parts for section in part._sections()]

    def _data(self) -> Mapping[str, object]:
        return {"history": self.history, "rates": self.rates, "kernels": self.kernels}

    def _draw(self, ax: "Axes") -> None:
        for kernel in self.kernels.values():
            kernel._draw(ax, shift=int(any(other._has_zero for other in self.kernels.values())))
        ax.set(xlabel=ax.get_xlabel().replace("k_in", "k").replace("k_out", "k"))
