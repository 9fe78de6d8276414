"""The three verdicts on a model."""

from typing import TYPE_CHECKING, Literal, TypeAlias

from continuum.support.results import Result

Verdict: TypeAlias = Literal["agrees", "disagrees", "inconclusive"]


class Judged(Result):
    """A result with a verdict. It is true only if that is "agrees", so that `assert` can fail."""

    if TYPE_CHECKING:  # a field of some results, and a property of others

        @property
        def verdict(self) -> Verdict: ...

    def __bool__(self) -> bool:
        return self.verdict == "agrees"
