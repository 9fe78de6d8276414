"""Causes in the directions of links, or in which degree was counted."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from continuum.model import Model
from continuum.model.model import DEGREE_WORDS
from continuum.support.arguments import counted
from continuum_validation.checking.comparison import Comparison
from continuum_validation.checking.diagnosis.causes import Cause
from continuum_validation.checking.diagnosis.trial import fits
from continuum_validation.checking.growth import least_degree
from continuum_validation.checking.invariants import possible_models
from continuum_validation.checking.judging import FAR_SIGMAS, SCREEN_RUNS
from continuum_validation.reading.directions import IGNORED
from continuum_validation.sampling import Network


def reversed_links(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """With another fault beside it, the reversed links must at least be much nearer the model."""
    evidence = rejected.evidence
    if not evidence.directed:
        return
    turned = evidence.of([_reversed(network) for network in evidence.networks])
    if not (possible := next(possible_models(model, turned.networks), None)):
        return
    if fits(turned, model):
        finding = "the data fit the model once every link is reversed"
    elif not _is_possible(model, evidence.networks) or rejected.distance > max(
        FAR_SIGMAS, 3 * Comparison(turned, possible, SCREEN_RUNS).distance
    ):
        finding = (
            "the data come much nearer to the model once every link is reversed, but do not fit"
        )
    else:
        return
    remedy = "give each link as (source, target), and a matrix with the sources as rows"
    yield Cause("reversed", finding, "sources and targets are exchanged", remedy)


def _reversed(network: Network) -> Network:
    assert network.edges is not None
    return replace(network, edges=np.ascontiguousarray(network.edges[:, ::-1]))


def _is_possible(model: Model, networks: list[Network]) -> bool:
    return any(possible_models(model, networks))


def lost_directions(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """The directions must break an invariant, and all else must fit."""
    evidence = rejected.evidence
    if evidence.directed and not _is_possible(model, evidence.networks):
        plain = [replace(network, directed=False) for network in evidence.networks]
        if fits(evidence.of(plain), model):
            yield Cause(
                "directions",
                "the data fit the model, but not with these directions",
                "the links of an undirected graph are listed",
                'if so, give of="k" (--of k on the command line)',
            )


def mutual_links(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """Without their directions, two opposite links repeat each other."""
    given = [network for network in rejected.evidence.networks if IGNORED in network.notes]
    pairs = sum(network.repeated - replace(network, directed=True).repeated for network in given)
    if pairs and not (model.directed or model.multilinks):
        yield Cause(
            "directions",
            f"the data are directed, with {counted(pairs, 'pair')} of sites linked both ways, "
            "and the model is not",
            remedy="give the model directed=True, or keep one link of each pair with merge=True",
        )


def other_degree(rejected: Comparison, model: Model) -> Iterator[Cause]:
    """Bare degrees may be those of another direction, or of one where the model has none."""
    evidence = rejected.evidence
    if evidence.has_links or any(network.edges is not None for network in evidence.networks):
        return
    if not model.directed and (not least_degree(model) or model.initial is not None):
        return  # only sites without links, where the model has none, suggest a direction
    other = model.replace(directed=True)
    for of in (name for name in other.degree_names if name != evidence.degree):
        if fits(evidence.of([replace(network, of=of) for network in evidence.networks]), other):
            remedy = f'give of="{of}" (--of {of} on the command line)'
            right, wrong = DEGREE_WORDS[of], DEGREE_WORDS[evidence.degree]
            yield Cause(
                "other degree",
                f"the data fit the model as {right}s, not as {wrong}s",
                remedy=remedy + ", and the model directed=True" * (not model.directed),
            )
            return
