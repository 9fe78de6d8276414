"""The record of an explanation, and its one rendering."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from continuum.model import Model

Kind = Literal[
    "same seed",
    "both directions",
    "reversed",
    "directions",
    "other degree",
    "histogram",
    "isolated sites",
    "birth order",
    "start",
    "first sites",
    "stray links",
    "self links",
    "illegal links",
    "merged targets",
    "one end redrawn",
    "coins",
    "frozen weights",
    "triads",
    "redirect",
    "loser",
    "shuffled links",
    "weight",
    "links",
    "rate",
    "schedule",
]


@dataclass(frozen=True)
class Cause:
    """An explanation of a rejection that the data bear out.

    Attributes
    ----------
    kind : str
        Such as "weight", "start" or "merged targets". The manual lists them all.
    finding : str
        What was found in the data.
    suspect, remedy : str
        The mistake that has this effect, and what to do about it. Either may be empty.
    model : Model or None
        A model that the data fit as they are, if the cause rests on one.
    """

    kind: Kind
    finding: str
    suspect: str = ""
    remedy: str = ""
    model: Model | None = None

    def __str__(self) -> str:
        suspect = f", as when {self.suspect}" if self.suspect else ""
        return self.finding + suspect + (f"; {self.remedy}" if self.remedy else "")


def hint(causes: Sequence[Cause], differences: Sequence[str]) -> str:
    """Return the causes, and then what differs, as sentences.

    >>> hint([Cause("weight", "the data fit weight k+1, not k")], ["3 links are missing"])
    'The data fit weight k+1, not k. 3 links are missing.'
    """
    sentences = [f"{'or else ' * (rank > 0)}{cause}" for rank, cause in enumerate(causes)]
    sentences += differences
    if not causes:
        sentences.append("none of the causes that were tried explains this")
    return " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in sentences)
