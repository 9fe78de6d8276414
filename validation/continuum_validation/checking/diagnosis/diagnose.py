"""The order in which causes are tried, and the words for what differs."""

from collections.abc import Callable, Iterator

from continuum.model import Model
from continuum_validation.checking.comparison import Comparison
from continuum_validation.checking.diagnosis import (
    alternatives,
    in_data,
    in_directions,
    in_moves,
    in_start,
)
from continuum_validation.checking.diagnosis.causes import Cause
from continuum_validation.checking.invariants import link_difference
from continuum_validation.checking.measures import LINKS
from continuum_validation.checking.report import measures_of, rounded

Finder = Callable[[Comparison, Model], Iterator[Cause]]

# The cheap and specific ones come first. Causes in one row can look alike, so each is reported.
_FINDERS: tuple[tuple[Finder, ...], ...] = (
    (in_data.same_seed,),
    (in_directions.reversed_links,),
    (in_directions.mutual_links,),
    (in_directions.other_degree,),
    (in_data.both_directions,),
    (in_data.histogram,),
    (in_start.stray_links,),
    (in_moves.self_links,),
    (in_moves.shuffled_links,),
    (alternatives.illegal_links_allowed,),
    (in_moves.coins,),
    (in_moves.frozen_weights,),
    (in_data.isolated_sites,),
    (in_data.birth_order,),
    (in_start.other_than_declared,),
    (alternatives.other_chance,),
    (in_moves.triads,),
    (in_start.start_in_the_links,),
    (alternatives.other_schedule, in_moves.merged_targets, in_start.start_by_the_count),
    (alternatives.usual_mistake,),
    (
        alternatives.unseen_repeats,
        in_moves.one_end_redrawn,
        alternatives.fitted_numbers,
        in_start.large_tree,
    ),
    (in_start.first_sites,),
    (in_directions.lost_directions,),
)


def diagnose(rejected: Comparison, model: Model) -> tuple[Cause, ...]:
    """Return the first causes that the data bear out.

    `model` is as the user stated it. `rejected` is from its first possible start: the nearest one
    would hide a part of the fault.
    """
    for finders in _FINDERS:
        if causes := tuple(cause for find in finders for cause in find(rejected, model)):
            return causes
    return ()


def differences(rejected: Comparison) -> list[str]:
    """Return a sentence or two on where the data lie farthest from the model."""
    measures = measures_of(rejected)
    links, worst = measures[LINKS], max(measures, key=lambda measure: abs(measure.score))
    if rejected.evidence.networks[1:] and abs(worst.score) < 3:
        return ["the link count scatters between the networks unlike the model's"]
    sentences = []
    if worst is links or abs(links.score) > 4:
        sentences.append(link_difference(links.observed - links.expected))
    if worst is not links:
        sentences.append(
            f"the measure farthest out is {worst.name}: {rounded(worst.observed)}, against "
            f"{rounded(worst.low)} to {rounded(worst.high)} in the model"
        )
    return sentences
